"""The monitor's own state: its labels, sensitivity, versions, slices and history."""

from reportgen.conclusions.monitoring import references_in_force
from reportgen.config.monitor import DateRange
from reportgen.document.context import Context
from reportgen.document.locale import shortened
from reportgen.document.sentences.quantities import quantity_name, quantity_value, slice_clause
from reportgen.result.monitoring import Monitoring, Version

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
    if version.first not in recent and (version.reference_periods or version.last not in recent):
        return ""
    names = {"name": shortened(version.name, 40), "previous": shortened(version.previous or "", 40)}
    own = version.reference_periods
    if version.last != monitor.current:
        reference = None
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
    """A notice that this run started a new history, lest a lost one go unnoticed; else empty."""
    say, settings, periods = context.say, context.config.monitor, monitor.reference.periods
    if not (monitor.new_history and settings):
        return ""
    if isinstance(settings.reference, DateRange) or not periods:
        return say("monitor.history.new")
    counted = say("monitor.history.counted", first=periods[0], last=periods[-1])
    return say.joined(say("monitor.history.new"), counted, say("monitor.history.use_dates"))
