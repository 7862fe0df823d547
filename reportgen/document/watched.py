"""Looks up what monitoring watches: a model's metric or, with no model, a fact about the rows."""

from reportgen.conclusions.monitoring import references_in_force
from reportgen.estimate import Estimate
from reportgen.result.monitoring import Alert, Monitoring, Period, UsualRange, WatchedSlice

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
