"""What a finding or a metric means. `reportgen explain` and docs/findings.md both read this."""

from reportgen.checks.registry import CHECKS
from reportgen.config.metric_names import DISPARITIES, PSI, built_in_names, usual_name
from reportgen.config.schema import Language
from reportgen.config.suggestions import safe_suggestion
from reportgen.document.locale import Locale
from reportgen.errors import InputError, quoted
from reportgen.metrics.registry import built_in_metrics, split_name


def explain(code: str, language: Language) -> str:
    """What `reportgen explain` prints for a finding's code or a metric's name."""
    say = Locale(language)
    typed = code.strip().lower()
    if (name := typed.replace("_", "-")) in CHECKS:
        title, parts = explained_finding(name, say)
    elif (name := usual_name(typed.replace("-", "_"))) in DISPARITIES:
        title, parts = _explained_disparity(name, say)
    elif name == PSI:
        title, parts = say("gates.psi"), [(say("common.part.definition"), say("samples.psi.intro"))]
    elif name in built_in_metrics():
        title, parts = _explained_metric(name, say)
    else:
        hint = safe_suggestion(code, [*CHECKS, *built_in_names(), *DISPARITIES, PSI], 120)
        raise InputError(f"{quoted(code)} is neither a finding's code nor a metric. {hint}")
    lines = [say("common.labelled", label=label, text=text) for label, text in parts]
    return "\n\n".join([say("common.labelled", label=name, text=title), *lines])


def explained_finding(code: str, say: Locale) -> tuple[str, list[tuple[str, str]]]:
    """The title, then labelled paragraphs."""
    parts = [
        (say("common.part.severity"), say(f"common.status.{CHECKS[code].severity}")),
        *(
            (say(f"common.part.{part}"), say(f"findings.{code}.{part}"))
            for part in ("when", "why", "fix")
        ),
    ]
    return say(f"findings.{code}.title"), parts


def _explained_disparity(name: str, say: Locale) -> tuple[str, list[tuple[str, str]]]:
    meaning = say(f"fairness.means.{name}", label=say("fairness.positive"))
    return say.metric(name), [
        (say("common.part.definition"), meaning),
        (say("common.part.reading"), say("fairness.trade_off")),
    ]


def _explained_metric(name: str, say: Locale) -> tuple[str, list[tuple[str, str]]]:
    base, average = split_name(name)
    metric, rules_of_thumb = built_in_metrics()[name], f"metrics.{base}.rules_of_thumb"
    direction = "higher" if metric.higher_is_better else "lower"
    reading = say.joined(
        say(f"common.better.{direction}") if metric.has_direction else None,
        say(f"metrics.{base}.reading"),
        say(rules_of_thumb) if say.has(rules_of_thumb) else None,
    )
    parts = [
        (say("common.part.question"), say(f"metrics.{base}.question")),
        (say("common.part.definition"), say(f"metrics.{base}.definition")),
        (say("common.part.reading"), reading),
    ]
    if average:
        parts.append((say("common.part.average"), say(f"common.average_means.{average}")))
    return say.metric(name), parts
