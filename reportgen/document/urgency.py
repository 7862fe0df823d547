"""Monitoring's alerts, causes, models, metrics and slices, the most urgent first."""

from reportgen.document.context import Context
from reportgen.document.watched import alerts_on
from reportgen.result.monitoring import Alert, Cause, Monitoring, WatchedSlice


def current_alerts(context: Context) -> list[Alert]:
    """The alerts that stand now; none in a review."""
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
