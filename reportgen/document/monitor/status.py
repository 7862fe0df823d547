"""The box at the head of a monitoring report, and the monitor's own state."""

from reportgen.checks.conclusions import references_in_force, version_behind
from reportgen.config.monitor import DateRange
from reportgen.document.blocks import Callout
from reportgen.document.context import Context
from reportgen.document.evidence import to_alert, to_incident, to_trends
from reportgen.document.locale import shortened
from reportgen.document.monitor.incidents import pressing_incidents, standing
from reportgen.document.monitor.watched import (
    current_alerts,
    lead_cause,
    quantity_name,
    quantity_value,
    slice_clause,
)
from reportgen.document.sections.alerts import (
    alert_sentence,
    alert_subject,
    movement,
    new_version_name,
)
from reportgen.document.verdict import gates_standing, remaining_findings, verdict
from reportgen.result.monitoring import NEED_LABELS, Alert, Monitoring, Version

# The box at the head of a monitoring report.

MOST_TOLD = 3
MOVED = {"flag_rate": "flags", "score_drift": "scores", "prevalence": "classes"}
WITHOUT_A_FALL = tuple(MOVED)


def status_box(context: Context, monitor: Monitoring) -> Callout:
    """Whether the period needs action, with the numbers that decided it."""
    say, status = context.say, context.monitor_conclusions.status
    if status == "alerts":
        return _with_alerts(context, monitor)
    quiet = say("monitor.status.quiet", period=monitor.current)
    if status == "review_fails":
        review = verdict(context)
        detail = say.joined(review.detail, quiet + say("common.stop"))
        return Callout("fail", review.headline, detail)
    if status == "collecting":
        detail = say("monitor.status.collecting_detail", period=monitor.current)
        return Callout("info", say("monitor.status.collecting"), detail)
    untested = "incomplete" if monitor.periods[monitor.current].labelled else "untested"
    watched = next(iter(context.monitor_conclusions.nearly_blind or context.config.models))
    detail = say.joined(
        to_trends(say(f"monitor.status.{status}_detail"), watched),
        say(f"monitor.status.{untested}", period=monitor.current)
        if monitor.judged != monitor.current
        else None,
        gates_standing(context) if context.result.gates else None,
        remaining_findings(context),
    )
    headline = say(f"monitor.status.{status}", period=monitor.current)
    return Callout("pass" if status == "quiet" else "warning", headline, detail)


def told_alerts(context: Context, monitor: Monitoring) -> list[Alert]:
    """The alerts that the box spells out: the first of each of the most urgent incidents."""
    return [each.lead for each in pressing_incidents(context, monitor)[:MOST_TOLD]]


def _with_alerts(context: Context, monitor: Monitoring) -> Callout:
    say, alerts, conclusions = context.say, current_alerts(context), context.monitor_conclusions
    incidents = pressing_incidents(context, monitor)
    sentences: list[str] = []
    for incident in incidents[:MOST_TOLD]:
        lead, others = incident.lead, len(incident.pressing) - 1
        is_early = _is_early(monitor, lead)
        told = _early(context, lead) if is_early else alert_sentence(context, lead)
        sentences.append(to_alert(told, monitor, lead))
        if incident.closed or incident.opened != lead.since:
            sentences.append(to_incident(standing(context, incident), incident.number))
        elif lead.cause is None and lead.period < _latest_tested(monitor, lead):
            sentences.append(to_incident(say("monitor.incident.no_recovery"), incident.number))
        if others:
            sentences.append(
                to_incident(say("monitor.status.same_story", count=others), incident.number)
            )
    if rest := incidents[MOST_TOLD:]:
        sentences.append(to_incident(say("monitor.incident.more", count=len(rest)), rest[0].number))
    failing = [alert for alert in alerts if alert.fails and context.result.fail_on != "never"]
    if conclusions.review_fails:
        review = verdict(context)
        if not failing:
            return Callout("fail", review.headline, say.joined(review.detail, *sentences))
        sentences += [review.headline + say("common.stop"), review.detail]
    elif still_open := remaining_findings(context):
        sentences.append(still_open)
    if failing:
        key = "count" if any(alert.current for alert in failing) else "untold"
        count = sum(each.lead.fails for each in incidents)
        what = _diagnosis(context, monitor) or say(f"monitor.status.{key}", count=count)
        return Callout("fail", say("monitor.status.fail", what=what), say.joined(*sentences))
    unanswered = [alert for alert in alerts if alert.acknowledged is None]
    if not unanswered:
        headline = say("monitor.status.acknowledged", count=len(alerts))
    elif diagnosis := _diagnosis(context, monitor):
        headline = say("monitor.status.warn_story", what=diagnosis)
    else:
        headline = say(
            "monitor.status.warn", count=sum(each.lead.acknowledged is None for each in incidents)
        )
    if any(not alert.acted_on for alert in unanswered):
        sentences.append(say("monitor.status.not_acted_on"))
    return Callout("warning", headline, say.joined(*sentences))


def _is_early(monitor: Monitoring, alert: Alert) -> bool:
    """Whether the alert rests on young labels. Page 1 tells of it, but not of its value."""
    period = monitor.periods.get(alert.period)
    return alert.kind == "performance" and period is not None and not period.labels_complete


def _early(context: Context, alert: Alert) -> str:
    text = context.say(
        "monitor.alert.early", period=alert.period, what=alert_subject(context, alert)
    )
    if alert.slice is not None:
        where = slice_clause(context, alert.slice, alert.slice_value)
        text = context.say("monitor.alert.in_slice", where=where, sentence=text)
    return context.phrases.about(alert.model, text)


def _latest_tested(monitor: Monitoring, alert: Alert) -> str:
    return (monitor.judged or "") if alert.kind in NEED_LABELS else monitor.current


def _diagnosis(context: Context, monitor: Monitoring) -> str | None:
    """The diagnosis in a few words, if it is about the most urgent alert."""
    say, first, cause = context.say, current_alerts(context)[0], lead_cause(context, monitor)
    about_performance = monitor.diagnosis in ("model_worse", "mix_moved")
    kinds: tuple[str, ...] = ("performance",) if about_performance else WITHOUT_A_FALL
    if monitor.diagnosis in ("feed_broken", "labels_changed"):
        kinds = ("performance", "feature", *WITHOUT_A_FALL)
    if monitor.diagnosis is None or first.untold or first.kind not in kinds:
        return None
    if about_performance and _is_early(monitor, first):
        return say("monitor.story.early")
    if cause and about_performance and (version := version_behind(monitor, cause)):
        moved = movement(context, monitor.alerts[cause.alert])
        return say("monitor.story.version", moved=moved, name=new_version_name(version))
    if monitor.diagnosis == "population_moved" and context.monitor_conclusions.nearly_blind:
        return say("monitor.story.population_moved_unseen")
    place = ""
    has_place = monitor.diagnosis in ("model_worse", "unclear", "feed_broken")
    if cause and cause.slice is not None and has_place:
        alike = [alert for alert in told_alerts(context, monitor) if alert.kind in kinds]
        rows = slice_clause(context, cause.slice, cause.slice_value)
        place = say(f"monitor.story.{'place' if len(alike) == 1 else 'chief_place'}", where=rows)
    what = MOVED.get(first.kind, "classes")
    return say(
        f"monitor.story.{monitor.diagnosis}",
        place=place,
        moved=say(f"monitor.story.{what}"),
        model=say(
            "monitor.story.a_model" if len(context.config.models) > 1 else "common.the_model"
        ),
    )


# The monitor's own state: its labels, sensitivity, versions, slices and history.

NEW_FOR_PERIODS = 13  # how long page 1 speaks of a version that has a reference of its own
MOST_NAMED = 3
LONG_WAIT = 4  # periods with no labels to judge


def labels(context: Context, monitor: Monitoring) -> str:
    """How far the labels have come, and so which period the judgement rests on."""
    say, period = context.say, monitor.periods[monitor.current]
    facts = {"period": monitor.current, "rows": period.rows, "labelled": period.labelled}
    judged = None
    if monitor.judged is None:
        judged = say("monitor.labels.never")
    elif monitor.judged != monitor.current:
        judged = say("monitor.labels.judged", period=monitor.judged)
    recent = list(monitor.periods)[-LONG_WAIT:]
    is_long_wait = len(recent) == LONG_WAIT and monitor.judged not in recent and period.rows > 0
    hint = say("monitor.labels.set_due") if is_long_wait and period.labels_are_due is None else None
    how = "recalled" if context.models else "outdated"
    source = (
        say(f"monitor.labels.{how}", period=monitor.judged) if monitor.judged_from_history else None
    )
    return say.joined(
        say(f"monitor.labels.{context.monitor_conclusions.labels}", **facts), judged, source, hint
    )


def sensitivity(context: Context, monitor: Monitoring, model: str) -> str:
    """How large a worsening would be seen at once, and which models are nearly blind."""
    say, blind = context.say, context.monitor_conclusions.nearly_blind
    if not monitor.reference.complete:
        return ""
    name = blind[0] if blind else model
    reference = references_in_force(monitor, monitor.current).get(name)
    changes = [
        say(
            f"monitor.sight.{_way_of_worsening(context, metric)}",
            what=quantity_name(context, metric),
            size=quantity_value(context, metric, size),
        )
        for metric, size in (reference.smallest_fall if reference else {}).items()
    ]
    seen = say("monitor.sight.seen", changes=say.listed(changes)) if changes else None
    return say.joined(
        context.phrases.about_all(blind, say("monitor.sight.blind")) if blind else None,
        seen and context.phrases.about(name, seen),
    )


def _way_of_worsening(context: Context, metric: str) -> str:
    return "fall" if context.metrics[metric].higher_is_better else "rise"


def new_version(context: Context, monitor: Monitoring, model: str) -> str:
    """The latest version against the one before it, while that is news."""
    say, recent = context.say, list(monitor.periods)[-NEW_FOR_PERIODS:]
    changed = [version for version in monitor.versions if version.previous is not None]
    if not changed:
        return ""
    version = max(reversed(changed), key=lambda each: each.last)
    is_settled = version.reference_periods and version.accepted
    if version.first not in recent and (is_settled or version.last not in recent):
        return ""
    names = {"name": shortened(version.name, 40), "previous": shortened(version.previous or "", 40)}
    own = version.reference_periods
    if version.last != monitor.current:
        reference = None
    elif own and not version.accepted:
        changes = (each for by_metric in version.comparison.values() for each in by_metric.values())
        is_worse = any(each.outcome == "worse" for each in changes)
        reference = say(f"monitor.version.{'held_back' if is_worse else 'awaits_labels'}")
    elif own:
        reference = say("monitor.version.own_reference", first=own[0], last=own[-1])
    else:
        reference = say("monitor.version.old_reference")
    how = "began" if version.last == monitor.current else "ran"
    if " + " in version.name:
        how, reference = "shared", None
    return say.joined(
        say(f"monitor.version.{how}", first=version.first, last=version.last, **names),
        _compared(context, version, model),
        reference,
    )


def _compared(context: Context, version: Version, model: str) -> str:
    say = context.say
    changes = [
        say(
            "monitor.version.change",
            what=quantity_name(context, metric),
            value=quantity_value(context, metric, change.value),
            previous=quantity_value(context, metric, change.previous),
            outcome=say(f"monitor.version.{change.outcome}"),
        )
        for metric, change in version.comparison.get(model, {}).items()
    ]
    if not changes:
        return say("monitor.version.no_labels")
    return context.phrases.about(
        model, say("monitor.version.compared", changes=say.listed(changes))
    )


def slice_changes(context: Context, monitor: Monitoring, most: int = MOST_NAMED) -> str:
    """The slices that have appeared or vanished, largest first."""
    say, sentences = context.say, []
    for change in ("vanished", "appeared"):
        found = [each for each in monitor.slice_changes if each.change == change]
        named = [
            say(
                f"monitor.slices.{change}_one",
                where=slice_clause(context, each.slice, each.slice_value),
                since=each.since,
                share=each.share,
            )
            for each in sorted(found, key=lambda each: -each.share)
        ]
        if named:
            sentences.append(say(f"monitor.slices.{change}", slices=say.listed(named, most)))
    return say.joined(*sentences)


def new_history(context: Context, monitor: Monitoring) -> str:
    """What is lost without a history, or that this run began one, lest a loss go unnoticed."""
    say, settings, periods = context.say, context.config.monitor, monitor.reference.periods
    if settings and not settings.history:
        return say("monitor.history.none")
    if not (monitor.new_history and settings):
        return ""
    if isinstance(settings.reference, DateRange) or not periods:
        return say("monitor.history.new")
    counted = say("monitor.history.counted", first=periods[0], last=periods[-1])
    return say.joined(say("monitor.history.new"), counted, say("monitor.history.use_dates"))
