"""Monitoring's alerts in words."""

from reportgen.document.context import Context
from reportgen.document.locale import shortened
from reportgen.document.sentences.quantities import quantity_name, quantity_value, slice_clause
from reportgen.result.monitoring import Alert, Period


def alert_subject(context: Context, alert: Alert) -> str:
    """The quantity that the alert is about."""
    if alert.label:
        return context.say("monitor.share_of", label=alert.label)
    return quantity_name(context, alert.metric or "rows")


def alert_sentence(context: Context, alert: Alert) -> str:
    """What changed, where and since when, and why that is accepted if it is."""
    say, answer = context.say, None
    if alert.acknowledged is not None:
        reason = shortened(alert.acknowledged, 300)
        answer = say("monitor.alert.acknowledged", until=alert.acknowledged_until, reason=reason)
    return say.joined(_change(context, alert), _since(context, alert), answer)


def _change(context: Context, alert: Alert) -> str:
    say, name = context.say, alert.metric or "rows"
    if alert.kind == "no_data":
        facts = alert.model_dump(include={"period", "model", "value", "reference"})
        cause = "history_labels_differ" if alert.metric == "labelled" else alert.cause
        return _placed(context, alert, say(f"monitor.alert.{cause or 'no_data'}", **facts))
    key = "score_drift" if alert.kind == "score_drift" else "change"
    if alert.span > 1 and key == "change":
        key = "slide" if alert.shape in ("slide", None) else "mean"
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
