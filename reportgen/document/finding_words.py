"""Findings in words: the evidence, why it matters and what to change."""

from dataclasses import dataclass

from reportgen.checks.conclusions import ON_PURPOSE
from reportgen.checks.registry import CHECKS
from reportgen.config.names import DISPARITIES, PSI, built_in_names, safe_suggestion, usual_name
from reportgen.config.schema import Language
from reportgen.core.errors import InputError, quoted
from reportgen.document import numbers
from reportgen.document.locale import Locale
from reportgen.document.names import with_class_names
from reportgen.metrics.registry import built_in_metrics, split_name
from reportgen.result.judgement import Finding
from reportgen.result.report import Result

# Facts that a sentence sets against each other, so they must not round to the same text.
CONTRASTED = {
    "accuracy-trap": ("accuracy", "baseline"),
    "slice-underperforms": ("value", "others"),
}


@dataclass(frozen=True)
class FindingWords:
    title: str
    evidence: str
    why: str
    fix: str


def with_messages(result: Result) -> Result:
    """A copy in which every finding has its message, in the report's language."""
    config = result.config
    say = Locale(config.language, config.other_metric_names, result.task, config.metrics)
    findings = []
    for finding, named in zip(result.findings, with_class_names(result).findings, strict=True):
        words = words_for(named, say)
        message = say.joined(words.evidence, words.why, words.fix)
        findings.append(finding.model_copy(update={"message": message}))
    return result.model_copy(update={"findings": findings})


def words_for(finding: Finding, say: Locale) -> FindingWords:
    """The finding's title, evidence, reason and fix, from its facts."""
    key = _key(finding)
    on_purpose = finding.code in ON_PURPOSE and finding.severity == "info"
    return FindingWords(
        title=say(f"{key}.title"),
        evidence=_evidence(finding, say),
        why=say(f"{key}.why"),
        fix=say("common.on_purpose" if on_purpose else f"{key}.fix"),
    )


def _key(finding: Finding) -> str:
    """A gap that a slice's own risks explain is no fault, and has words of its own."""
    is_explained = (
        finding.code == "slice-underperforms" and finding.facts.get("expected") is not None
    )
    return f"findings.{finding.code}{'.explained' * is_explained}"


def _evidence(finding: Finding, say: Locale) -> str:
    key, facts = _key(finding), _readable_facts(finding, say)
    # A finding about no class in particular, or with no threshold, has a sentence of its own.
    lacking = next((name for name, fact in facts.items() if fact is None), None)
    variant = f"{key}.without_{lacking}"
    if finding.code == "few-examples" and facts.get("clusters") is not None:
        variant = f"{key}.of_clusters"
    sentence = say(variant if say.has(variant) else f"{key}.evidence", **facts)
    # Facts that only some occurrences have add a sentence each.
    additions = [
        say(f"{key}.with_{name}", **facts)
        for name, fact in facts.items()
        if fact and say.has(f"{key}.with_{name}")
    ]
    if additions:
        sentence = say.joined(sentence, *additions)
    count = finding.facts.get("count")
    if isinstance(count, int) and count > 1 and say.has(f"{key}.several"):
        return say.joined(sentence, say(f"{key}.several", count=count))
    return sentence


def _readable_facts(finding: Finding, say: Locale) -> dict[str, object]:
    facts: dict[str, object] = dict(finding.facts)
    contrasted = {
        name: fact
        for name in CONTRASTED.get(finding.code, ())
        if isinstance(fact := facts[name], float)
    }
    digits = min(numbers.digits_apart(*contrasted.values()), 8)
    facts |= {name: numbers.decimal(fact, digits) for name, fact in contrasted.items()}
    if "metric" in facts:
        facts["metric"] = say.metric(str(facts["metric"]))
    if "rule" in facts:
        facts["rule"] = say(f"threshold.rules.{facts['rule']}.name")
    if "average" in facts:
        facts["average"] = say(f"common.average.{facts['average']}")
    facts |= {name: say("common.empty") for name in ("slice", "group") if facts.get(name) == ""}
    if finding.code == "labels-not-random":
        facts["kind"] = _kind_of_row(facts, say)
    if finding.code == "rows-dropped":
        facts["causes"] = say.listed(
            say(f"findings.rows-dropped.{cause}", rows=facts[cause])
            for cause in ("unlabelled", "unmatched", "totals")
            if facts[cause]
        )
    return facts


def _kind_of_row(facts: dict[str, object], say: Locale) -> str:
    if facts.get("payoff"):
        key = "no_amount" if facts["from_stake"] is None else "from_stake"
        return say(f"findings.labels-not-random.kind.{key}", **facts)
    conditions = ("slice", "label", "from_score", "to_score")
    key = "_and_".join(name for name in conditions if facts[name] is not None) or "unscored"
    ends = {end: numbers.exact(at) for end in conditions[2:] if isinstance(at := facts[end], float)}
    return say(f"findings.labels-not-random.kind.{key}", **facts | ends)


# What a finding or a metric means. `reportgen explain` prints this.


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
        hint = safe_suggestion(code, [*CHECKS, *built_in_names(), *DISPARITIES, PSI])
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
