"""Page 1 in words and tables, which Markdown and the terminal also print."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from reportgen.checks.conclusions import version_behind
from reportgen.document.blocks import Callout, Table, block_id, linked
from reportgen.document.checklist import checklist_table
from reportgen.document.context import Context
from reportgen.document.evidence import cell_id, to_errors, to_quality
from reportgen.document.finding_words import words_for
from reportgen.document.gates import gates_table, missed_by_baseline
from reportgen.document.key_results import key_results, quality_sentence
from reportgen.document.locale import shortened
from reportgen.document.monitor.status import (
    labels,
    new_history,
    new_version,
    sensitivity,
    slice_changes,
    status_box,
)
from reportgen.document.monitor.tables import dates_of_weeks, latest_period
from reportgen.document.monitor.watched import (
    current_alerts,
    lead_cause,
    models_by_urgency,
    slice_clause,
)
from reportgen.document.sections.across import across_notes
from reportgen.document.sections.alerts import likely_cause, new_version_name
from reportgen.document.sections.folds import fold_notes
from reportgen.document.sections.previous import since_last_release
from reportgen.document.sections.samples import overfitting
from reportgen.document.sections.segments import gravest_segment
from reportgen.document.verdict import finding_evidence, finding_title, open_findings, verdict
from reportgen.result.monitoring import Alert, Monitoring

# The line under the title: what was evaluated, and on which rows.


def facts(context: Context) -> list[str]:
    """The short phrases of the line under the title, in reading order."""
    document, monitor = context.config.document, context.result.monitor
    found = [
        context.names.kind if context.config.title else None,
        document.ticket,
        document.author,
        context.names.date,
        *(_of_period(context, monitor) if monitor else _of_review(context)),
    ]
    return [shortened(fact, 140) for fact in found if fact]


def _of_period(context: Context, monitor: Monitoring) -> Iterator[str]:
    say, period = context.say, monitor.periods[monitor.current]
    days = say("common.signed_range", low=period.start, high=period.end)
    named = say("common.aside", text=monitor.current, aside=days)
    yield monitor.current if monitor.every == "day" else named
    if context.data.positive_label:
        yield say("summary.facts.positive", label=context.names.positive)
    yield _thresholds_in_use(context, monitor)
    if context.data.clusters is not None:
        yield _independence(context)


def _thresholds_in_use(context: Context, monitor: Monitoring) -> str:
    """Those of the last period that has rows. Empty for models that give only predictions."""
    say, periods = context.say, reversed(monitor.periods.values())
    models = next((period.models for period in periods if period.models), {})
    known = {name: own.threshold for name, own in models.items() if own.threshold is not None}
    if not known:
        return ""
    if len(known) == len(models) and len(values := set(known.values())) == 1:
        return say("summary.facts.threshold", value=values.pop())
    each = (say("summary.facts.for_model", value=at, model=name) for name, at in known.items())
    return say("summary.facts.thresholds", each=say.listed(each, MOST_MODELS))


def _of_review(context: Context) -> Iterator[str]:
    say, data = context.say, context.data
    for name, sample in (context.result.samples or {}).items():
        if sample.role == "judged":
            yield say("summary.facts.sample", name=name)
    label, classes = context.names.positive, len(data.classes)
    count = data.counts.get(label, 0)
    positives = {"label": label, "count": count, "share": count / data.rows}
    yield say("summary.facts.rows", rows=data.rows, classes=classes, **positives)
    yield from _other_rows(context)
    if data.weighted:
        yield say("summary.facts.weighted")
    thresholds = {model.threshold.value for model in context.models.values()}
    if all(model.threshold.per_class for model in context.models.values()):
        yield say("multilabel.thresholds")
    elif len(thresholds) > 1:
        yield say("summary.facts.own_thresholds")
    elif None not in thresholds:
        yield say("summary.facts.threshold", value=thresholds.pop())
    yield _independence(context)
    if context.config.monitor:
        yield say("summary.facts.not_monitored")


def _other_rows(context: Context) -> Iterator[str]:
    say, account = context.say, context.data.account
    set_aside = {
        "tuning": account.tuning,
        "other_samples": account.other_samples,
        "filtered": account.filtered,
    }
    yield from (say(f"summary.facts.{why}", rows=rows) for why, rows in set_aside.items() if rows)
    if left_out := account.read - context.data.rows - sum(set_aside.values()):
        yield say("summary.facts.left_out", rows=left_out)
    elif not account.filtered:
        yield say("summary.facts.all")


def _independence(context: Context) -> str:
    say, data = context.say, context.data
    if data.clusters is None:
        return say("summary.facts.independent")
    key = "hashed_clusters" if data.cluster_groups else "clusters"
    counts = {"rows": data.rows, "clusters": data.clusters, "groups": data.cluster_groups}
    return say(f"summary.facts.{key}", **counts)


# What to do next, after a review or a monitored period.


def next_step(context: Context) -> str:
    say, step = context.say, context.conclusions.next_step
    if point := step.operating_point:
        return say(
            "verdict.next.other_cut",
            cut=point.threshold,
            recall=context.format.number("recall", point.recall),
            precision=context.format.number("precision", point.precision),
        )
    if step.action not in ("fix_error", "fix_warning"):
        return say(f"verdict.next.{step.action}")
    first = open_findings(context)[0]
    if step.finding is not None:
        first = context.result.findings[step.finding]
    fix = words_for(first, say).fix
    if step.action == "fix_error":
        return say.joined(say("verdict.next.errors_first"), finding_title(context, first), fix)
    return say.joined(finding_evidence(context, first), fix)


def monitoring_next_step(context: Context, monitor: Monitoring) -> str:
    say, conclusions = context.say, context.monitor_conclusions
    alerts = current_alerts(context)
    unanswered = [alert for alert in alerts if alert.acknowledged is None]
    if unanswered and (unanswered[0].fails or not conclusions.review_fails):
        return _about_alert(context, monitor, unanswered[0])
    if context.result.verdict == "fail":
        return next_step(context)
    if conclusions.status == "nearly_blind":
        return say("monitor.next.nearly_blind")
    if ends := [alert.acknowledged_until for alert in alerts if alert.acknowledged_until]:
        return say("monitor.next.acknowledged", until=min(ends))
    if open_findings(context):
        return say.joined(say("monitor.next.no_alert"), next_step(context))
    return say(f"monitor.next.{'nothing' if monitor.judged == monitor.current else 'labels'}")


def _about_alert(context: Context, monitor: Monitoring, alert: Alert) -> str:
    say, cause = context.say, lead_cause(context, monitor)
    if alert.untold:
        return say("monitor.next.untold", since=alert.since)
    if alert.cause == "history_differs":
        differing = {each.period for each in monitor.alerts if each.cause == alert.cause}
        return say(
            "monitor.next.history_differs", period="all" if len(differing) > 1 else alert.period
        )
    if alert.kind in ("no_data", "volume"):
        return say(f"monitor.next.{alert.cause or alert.kind}", period=alert.period)
    if monitor.diagnosis in ("mix_moved", "population_moved", "labels_changed"):
        return say(f"monitor.next.{monitor.diagnosis}")
    is_feed_broken = cause and cause.shift and cause.shift.change != "distribution"
    if cause and not is_feed_broken and (version := version_behind(monitor, cause)):
        return say("monitor.next.version", name=new_version_name(version))
    if cause is None or (cause.feature is None and cause.slice is None):
        return say(f"monitor.next.{alert.kind}")
    known = [name for name in ("feature", "slice") if getattr(cause, name) is not None]
    return say(
        f"monitor.next.{'_and_'.join(known)}",
        feature=shortened(cause.feature or "", 40),
        where=slice_clause(context, cause.slice or "", cause.slice_value),
        since=cause.since,
    )


MOST_GATES = 3
MOST_MODELS = 4


@dataclass(frozen=True)
class Overview:
    facts: list[str]  # the line under the title
    verdict: Callout
    in_short: list[tuple[str, str]]  # heading and sentence
    beyond_the_table: list[tuple[str, str]]  # those of them that the results do not show
    results: Table
    checklist: Table | None
    checklist_title: str  # a key of the locale
    gates: Table | None


def overview(
    context: Context, *, most_gates: int = MOST_GATES, most_models: int = MOST_MODELS
) -> Overview:
    """The verdict, key results, gates and checklist. The default limits are what fits page 1."""
    if monitor := context.result.monitor:
        box, results = status_box(context, monitor), latest_period(context, monitor)
        in_short = _monitoring_in_short(context, monitor)
        in_short[-1:-1] = missed_by_baseline(context)
        dates = dates_of_weeks(context, monitor, [box.detail, *(text for _, text in in_short)])
        results = replace(results, notes=[dates, *results.notes])
    else:
        box, results = verdict(context), key_results(context, most_models)
        in_short = _review_in_short(context)
    notes = [
        *results.notes,
        context.caveats.binning(),
        *across_notes(context),
        *fold_notes(context),
    ]
    gates = gates_table(context, most_gates, id="summary-gates") if context.result.gates else None
    return Overview(
        facts=facts(context),
        verdict=box,
        in_short=in_short,
        beyond_the_table=_beyond_the_table(context),
        results=replace(results, notes=notes),
        checklist=checklist_table(context),
        checklist_title="checklist.of_monitor" if monitor else "checklist.title",
        gates=gates,
    )


def _beyond_the_table(context: Context) -> list[tuple[str, str]]:
    return [*missed_by_baseline(context), *overfitting(context), *since_last_release(context)]


def _review_in_short(context: Context) -> list[tuple[str, str]]:
    say, focus = context.say, context.lineup.focus
    quality = to_quality(say(f"summary.{'best' if context.lineup.several else 'quality'}"), context)
    return [
        (quality, quality_sentence(context)),
        (to_errors(say("errors.title"), focus), context.wording.errors(focus)),
        *_beyond_the_table(context),
        *gravest_segment(context),
        (say("summary.next_step"), next_step(context)),
    ]


def _monitoring_in_short(context: Context, monitor: Monitoring) -> list[tuple[str, str]]:
    model = models_by_urgency(context)[0]
    texts = {
        "monitor.cause.heading": likely_cause(context, monitor),
        "monitor.version.heading": new_version(context, monitor, model),
        "monitor.slices.heading": slice_changes(context, monitor),
        "monitor.history.heading": new_history(context, monitor),
        "monitor.labels.heading": labels(context, monitor),
        "monitor.sight.heading": sensitivity(context, monitor, model),
        "summary.next_step": monitoring_next_step(context, monitor),
    }
    seeing = next(iter(context.monitor_conclusions.nearly_blind), model)
    evidence = {
        "monitor.cause.heading": ("summary-cause", "alerts-causes", "alerts-table"),
        "monitor.version.heading": ("trends-versions",),
        "monitor.slices.heading": ("trends-slices-table",),
        "monitor.labels.heading": (cell_id("period", monitor.current),),
        "monitor.sight.heading": (block_id("trends-model", seeing),),
    }
    return [
        (linked(context.say(key), *evidence.get(key, ())), text)
        for key, text in texts.items()
        if text
    ]
