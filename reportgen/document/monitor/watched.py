"""What monitoring watches: how it is looked up and named, and what is most urgent."""

from collections.abc import Callable

from reportgen.checks.conclusions import references_in_force
from reportgen.core.estimate import Estimate
from reportgen.document import numbers
from reportgen.document.context import Context
from reportgen.document.locale import shortened
from reportgen.result.monitoring import Alert, Cause, Monitoring, Period, UsualRange, WatchedSlice

# Looks up what monitoring watches: a model's metric or, with no model, a fact about the rows.

SliceOrWhole = tuple[str | None, str | None]  # the column and its value
ALL_ROWS: SliceOrWhole = (None, None)


def measured(period: Period, model: str | None, quantity: str) -> Estimate | None:
    if quantity == "rows":
        return Estimate(value=period.rows)
    if quantity == "labelled_share":
        return Estimate(value=period.labelled / period.rows) if period.rows else None
    if quantity == "positive_rate":
        return period.positive_rate
    if model not in period.models:
        return None
    own = period.models[model or ""]
    if quantity == "psi":
        return None if own.psi is None else Estimate(value=own.psi)
    return own.flagged_share if quantity == "flagged_share" else own.metrics.get(quantity)


def is_young(period: Period, quantity: str) -> bool:
    """Whether the quantity rests on labels that are not complete in this period."""
    needs_labels = quantity not in FORMATS or quantity in ("positive_rate", "class_share")
    return needs_labels and not period.labels_complete


def estimated(
    monitor: Monitoring, period: Period, model: str | None, quantity: str
) -> Estimate | None:
    """A quantity as estimated from scores; None while a performance alert discredits them."""
    if any(a.current and a.kind == "performance" and a.model == model for a in monitor.alerts):
        return None
    own = period.models.get(model or "")
    return own.estimated.get(quantity) if own else None


def usual(monitor: Monitoring, model: str | None, quantity: str, period: str) -> UsualRange | None:
    """The range that this period is held to, which a new version may have changed."""
    own = references_in_force(monitor, period).get(model or "")
    return (own.usual if own else monitor.reference.usual).get(quantity)


def alerts_on(
    monitor: Monitoring, model: str | None, quantity: str, where: SliceOrWhole = ALL_ROWS
) -> list[Alert]:
    """The alerts of every period about this quantity, on all rows or in one slice."""
    return [
        alert
        for alert in monitor.alerts
        if (alert.model, alert.metric or "rows") == (model, quantity)
        and (alert.slice, alert.slice_value) == where
        and alert.cause is None
    ]


def slice_named(monitor: Monitoring, where: SliceOrWhole) -> WatchedSlice | None:
    return next((each for each in monitor.slices if (each.slice, each.slice_value) == where), None)


# Monitoring's alerts, causes, models, metrics and slices, the most urgent first.


def current_alerts(context: Context) -> list[Alert]:
    """The alerts that are open or untold; none in a review."""
    if (monitor := context.result.monitor) is None:
        return []
    return [monitor.alerts[index] for index in context.monitor_conclusions.current_alerts]


def lead_cause(context: Context, monitor: Monitoring) -> Cause | None:
    """The likely cause that page 1 reports."""
    position = context.monitor_conclusions.lead_cause
    return None if position is None else monitor.causes[position]


def models_by_urgency(context: Context) -> list[str]:
    """The models, starting with those that have a current alert, most urgent first."""
    alerted = (alert.model for alert in current_alerts(context) if alert.model)
    return list(dict.fromkeys([*alerted, *context.config.models]))


def metrics_by_urgency(monitor: Monitoring, name: str) -> list[str]:
    return sorted(
        monitor.trend_metrics, key=lambda m: not any(a.current for a in alerts_on(monitor, name, m))
    )


def slices_by_urgency(context: Context, monitor: Monitoring) -> list[WatchedSlice]:
    """The slices with a current alert, then those that have had one, then the largest."""
    alerted = dict.fromkeys(
        (a.slice, a.slice_value) for a in (*current_alerts(context), *monitor.alerts)
    )
    places = {where: place for place, where in enumerate(alerted)}
    return sorted(
        monitor.slices,
        key=lambda s: (places.get((s.slice, s.slice_value), len(places)), -sum(s.rows.values())),
    )


# The names and values of what monitoring watches, and of its slices.

# How the quantities that are not metrics are written.
FORMATS: dict[str, Callable[[float], str]] = {
    "rows": numbers.amount,
    "labelled_share": numbers.percent,
    "positive_rate": numbers.percent,
    "class_share": numbers.percent,
    "flagged_share": numbers.percent,
    "missing_share": numbers.percent,
    "commonest_share": numbers.percent,
    "psi": numbers.decimal,
}


def quantity_name(context: Context, name: str) -> str:
    return (
        context.say(f"monitor.quantity.{name}") if name in FORMATS else context.names.metric(name)
    )


def quantity_value(context: Context, name: str, value: float | None) -> str:
    if value is None:
        return context.say("common.nothing")
    if name == "rows":
        value = max(0, round(value))
    return FORMATS[name](value) if name in FORMATS else context.format.number(name, value)


def slice_name(context: Context, column: str, value: str | None, longest: int = 40) -> str:
    """A slice as a label, as in "origin: LGA"."""
    text = context.names.group(value or "", longest)
    return context.say("common.labelled", label=shortened(column, longest), text=text)


def slice_clause(context: Context, column: str, value: str | None) -> str:
    """A slice within a sentence, as in "origin is LGA"."""
    key = "monitor.where.value" if value else "monitor.where.empty"
    return context.say(key, column=shortened(column, 40), value=shortened(value or "", 40))
