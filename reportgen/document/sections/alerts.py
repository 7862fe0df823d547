"""Monitoring: each incident with its alerts, the open ones first, and their likely causes."""

from reportgen.checks.conclusions import version_behind
from reportgen.document import numbers
from reportgen.document.blocks import (
    Cell,
    Column,
    Heading,
    Paragraph,
    Section,
    Table,
    present,
    text_column,
)
from reportgen.document.context import Context
from reportgen.document.evidence import alert_number, anchored
from reportgen.document.locale import shortened
from reportgen.document.monitor.incidents import ToldIncident, incidents, standing
from reportgen.document.monitor.watched import (
    lead_cause,
    quantity_name,
    quantity_value,
    slice_clause,
)
from reportgen.result.monitoring import Alert, Cause, Monitoring, Period, Version

# Monitoring's alerts in words.


def alert_subject(context: Context, alert: Alert) -> str:
    """The quantity that the alert is about."""
    if alert.label:
        key = "flagged_as" if alert.kind == "flag_rate" else "share_of"
        return context.say(f"monitor.{key}", label=alert.label)
    return quantity_name(context, alert.metric or "rows")


def alert_sentence(context: Context, alert: Alert) -> str:
    """What changed, where and since when, and why that is accepted if it is."""
    say, answer = context.say, None
    if alert.acknowledged is not None:
        reason = shortened(alert.acknowledged, 300)
        answer = say("monitor.alert.acknowledged", until=alert.acknowledged_until, reason=reason)
    lost_lead = say("monitor.alert.lost_lead") if alert.lost_lead else None
    kept = say("monitor.alert.kept") if alert.kept else None
    return say.joined(_change(context, alert), lost_lead, _since(context, alert), kept, answer)


def _change(context: Context, alert: Alert) -> str:
    say, name = context.say, alert.metric or "rows"
    if alert.metric == "scores":
        text = say("monitor.alert.history_scores_differ", period=alert.period)
        return context.phrases.about(alert.model, text)
    if alert.kind == "no_data":
        facts = alert.model_dump(include={"period", "model", "feature", "value", "reference"})
        cause = "history_labels_differ" if alert.metric == "labelled" else alert.cause
        return _placed(context, alert, say(f"monitor.alert.{cause or 'no_data'}", **facts))
    key = {"score_drift": "score_drift", "feature": name}.get(alert.kind, "change")
    if alert.span > 1 and key == "change":
        key = "slide" if alert.shape in ("slide", None) and alert.kind == "performance" else "mean"
    monitor, period = context.result.monitor, alert.period
    needs_labels = alert.kind in ("performance", "prevalence")
    if monitor and needs_labels and _may_change_much(monitor.periods[period]):
        period = say("common.aside", text=period, aside=say("monitor.periods.provisional"))
    text = say(
        f"monitor.alert.{key}",
        what=alert_subject(context, alert),
        period=period,
        value=quantity_value(context, name, alert.value),
        reference=quantity_value(context, name, alert.reference),
        span=alert.span,
        feature=shortened(alert.feature or "", 40),
    )
    return context.phrases.about(alert.model, _placed(context, alert, text))


def _placed(context: Context, alert: Alert, text: str) -> str:
    if alert.slice is None:
        return text
    rows = slice_clause(context, alert.slice, alert.slice_value)
    return context.say("monitor.alert.in_slice", where=rows, sentence=text)


def _may_change_much(period: Period) -> bool:
    """Whether so many labels are still to come, over 5%, that an alert should say so."""
    return period.provisional and period.labelled < 0.95 * period.rows


def _since(context: Context, alert: Alert) -> str | None:
    """Since when the alert has stood, unless it began in the period that it already names."""
    if alert.since in (None, alert.period):
        is_untold_slide = alert.shape == "slide" and alert.span == 1
        return context.say("monitor.since.new_slide") if is_untold_slide else None
    return context.say(f"monitor.since.{alert.shape or 'unclear'}", since=alert.since)


# The likeliest cause of the current alerts, in words: evidence, and not proof.


def likely_cause(context: Context, monitor: Monitoring) -> str:
    """For page 1: the lead cause, and whether the model or the population is at fault."""
    say, cause = context.say, lead_cause(context, monitor)
    diagnosis = say(f"monitor.diagnosis.{monitor.diagnosis}") if monitor.diagnosis else None
    if cause is None:
        return diagnosis or ""
    if monitor.diagnosis == "mix_moved" and cause.split:  # features then move with the mix
        moved = movement(context, monitor.alerts[cause.alert])
        column = shortened(cause.split.slice, 40)
        text = say("monitor.cause.mix", moved=moved, since=cause.since, column=column)
        told = context.phrases.about(monitor.alerts[cause.alert].model, text)
        return say.joined(told, split_sentence(context, monitor, cause), diagnosis)
    if monitor.diagnosis == "labels_changed":
        return say.joined(cause_sentence(context, monitor, cause), diagnosis)
    is_explained = cause.shift or version_behind(monitor, cause)
    return say.joined(
        cause_sentence(context, monitor, cause),
        say("monitor.cause.evidence") if is_explained else _no_feature(context),
        split_sentence(context, monitor, cause),
        None
        if monitor.diagnosis in ("model_worse", "feed_broken")
        else diagnosis,  # the box says as much
    )


def _no_feature(context: Context) -> str:
    settings = context.config.monitor
    return context.say(f"monitor.cause.{'none' if settings and settings.features else 'unlisted'}")


def cause_sentence(context: Context, monitor: Monitoring, cause: Cause) -> str:
    """What moved, where and since when, and the feature that changed there."""
    say, alert = context.say, monitor.alerts[cause.alert]
    scope = "all_rows" if cause.slice is None else "slice"
    feature = _feature_clause(context, cause)
    text = say(
        f"monitor.cause.{scope}{'_and_feature' if feature else ''}",
        moved=movement(context, alert),
        where=slice_clause(context, cause.slice or "", cause.slice_value),
        since=cause.since,
        feature=feature,
    )
    version = version_behind(monitor, cause)
    return say.joined(
        context.phrases.about(alert.model, text),
        say("monitor.cause.version", name=new_version_name(version)) if version else None,
    )


def new_version_name(version: Version) -> str:
    """The version's name or, in a period that two versions shared, that of the newer."""
    names = [name for name in version.name.split(" + ") if name != version.previous]
    return shortened(" + ".join(names), 40)


def movement(context: Context, alert: Alert) -> str:
    """The alert's subject and direction, as in "Recall fell"."""
    way = "rose" if (alert.value or 0) > (alert.reference or 0) else "fell"
    key = {"score_drift": "drifted", "feature": "broke"}.get(alert.kind, way)
    return context.say(f"monitor.cause.{key}", what=alert_subject(context, alert))


def _feature_clause(context: Context, cause: Cause) -> str | None:
    if cause.feature is None or (shift := cause.shift) is None:
        return None
    return context.say(
        f"monitor.shift.{shift.change}",
        feature=shortened(cause.feature, 40),
        value=shortened(shift.value or context.say("common.empty"), 40),
        psi=shift.psi,
        share=shift.share,
        before=shift.reference_share,
    )


def split_sentence(context: Context, monitor: Monitoring, cause: Cause) -> str | None:
    """How much of the change on all rows is due to the mix of slices, and how much lies within."""
    split, alert = cause.split, monitor.alerts[cause.alert]
    change = (alert.value or 0) - (alert.reference or 0)
    if split is None or (split.mix + split.within) * change <= 0:  # all rows went the other way
        return None
    # Rounded first, so that the two parts add up to the whole as it is printed.
    mix, within = round(split.mix, numbers.DECIMALS), round(split.within, numbers.DECIMALS)
    return context.say(
        "monitor.cause.split",
        what=alert_subject(context, alert),
        column=shortened(split.slice, 40),
        total=_signed(mix + within),
        mix=_signed(mix),
        within=_signed(within),
    )


def _signed(change: float) -> str:
    """A change in a metric, to three decimals."""
    change = round(change, numbers.DECIMALS)
    return numbers.with_sign(numbers.decimal(change), change)


PLACE = 20
MOST_ALERTS = 30
MOST_CAUSES = 5


def wanted(context: Context) -> bool:
    """Incidents that have ended, and have been told, are history."""
    monitor = context.result.monitor
    told = incidents(context, monitor) if monitor else []
    return any(each.closed is None or each.pressing for each in told)


def section(context: Context) -> Section | None:
    monitor = context.result.monitor
    if not (monitor and monitor.alerts):
        return None
    say = context.say
    blocks = present(
        Paragraph(say("monitor.alerts.intro")),
        table(context, incidents(context, monitor)),
        _causes(context, monitor),
    )
    return Section("alerts", Heading(say("monitor.alerts.title")), blocks)


def _causes(context: Context, monitor: Monitoring) -> Table | None:
    say, causes = context.say, monitor.causes
    if not causes:
        return None
    rows = [
        [
            Cell(numbers.amount(rank)),
            Cell(
                say.joined(
                    cause_sentence(context, monitor, cause), split_sentence(context, monitor, cause)
                )
            ),
        ]
        for rank, cause in enumerate(causes[:MOST_CAUSES], 1)
    ]
    columns = [text_column("#", 5), text_column(say("checklist.evidence"))]
    notes = [say("monitor.cause.note"), *context.caveats.only_first(len(rows), len(causes))]
    return Table(columns, rows, say("monitor.cause.title"), notes, id="alerts-causes")


def _period_cell(alert: Alert) -> Cell:
    if not alert.is_pressing:
        return Cell(alert.period, muted=True)
    return Cell(alert.period, status="alert" if alert.acknowledged is None else "acknowledged")


def table(context: Context, found: list[ToldIncident]) -> Table:
    """A row for each incident, and under it the latest alert about each of its values."""
    say, monitor, shown, headings = context.say, context.result.monitor, 0, []
    assert monitor
    rows: list[list[Cell]] = []
    for incident in found:
        if not (alerts := incident.alerts[: MOST_ALERTS - shown]):
            break
        name = Cell(say("monitor.incident.name", number=incident.number), strong=True)
        state = Cell(
            say(f"monitor.incident.is_{'over' if incident.closed else 'open'}"), strong=True
        )
        headings.append(len(rows))
        rows.append(
            [
                anchored(name, "incident", incident.number),
                state,
                Cell(standing(context, incident), strong=True),
                Cell(),
            ]
        )
        rows += [
            [
                anchored(_period_cell(alert), "alert", alert_number(monitor, alert)),
                Cell(say(f"monitor.kinds.{alert.kind}")),
                Cell(alert_sentence(context, alert)),
                Cell("" if alert.p_value is None else numbers.p_value(alert.p_value)),
            ]
            for alert in alerts
        ]
        shown += len(alerts)
    columns = [
        text_column(say("monitor.period"), 14),
        text_column(say("monitor.alerts.kind"), 14),
        text_column(say("checklist.evidence")),
        Column("p", 9),
    ]
    notes = context.caveats.only_first(shown, sum(len(each.alerts) for each in found))
    title = say("monitor.alerts.table_title")
    return Table(columns, rows, title, notes, fixed_rows=headings, id="alerts-table")
