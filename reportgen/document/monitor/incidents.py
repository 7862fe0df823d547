"""The incidents in the order of their urgency, and how each one stands."""

from dataclasses import dataclass

from reportgen.document.context import Context
from reportgen.result.monitoring import Alert, Monitoring, Topic


@dataclass(frozen=True)
class ToldIncident:
    number: int  # from 1, oldest first
    opened: str
    closed: str | None
    alerts: list[Alert]  # the latest about each value, those that press first

    @property
    def lead(self) -> Alert:
        return self.alerts[0]

    @property
    def pressing(self) -> list[Alert]:
        return [alert for alert in self.alerts if alert.is_pressing]


def incidents(context: Context, monitor: Monitoring) -> list[ToldIncident]:
    """Those that are open or untold, most urgent first, and then the others, newest first."""
    urgency = {at: n for n, at in enumerate(context.monitor_conclusions.current_alerts)}
    ranked = []
    for number, incident in enumerate(monitor.incidents, 1):
        # The alerts about one value differ only in their period and numbers.
        order = sorted(incident.alerts, key=lambda at: (urgency.get(at, len(urgency)), -at))
        latest: dict[tuple[Topic, str | None], Alert] = {}
        for alert in (monitor.alerts[at] for at in order):
            latest.setdefault((alert.topic, alert.since), alert)
        told = ToldIncident(number, incident.opened, incident.closed, list(latest.values()))
        ranked.append(((urgency.get(order[0], len(urgency)), -number), told))
    return [told for _, told in sorted(ranked, key=lambda each: each[0])]


def pressing_incidents(context: Context, monitor: Monitoring) -> list[ToldIncident]:
    """The incidents that this run must tell of, most urgent first."""
    return [each for each in incidents(context, monitor) if each.lead.is_pressing]


def standing(context: Context, incident: ToldIncident) -> str:
    """Since when the incident is open, or when it ended and whether that has been told."""
    state = "open"
    if incident.closed:
        state = (
            "untold" if incident.lead.untold else "closed" if incident.lead.recovered else "ended"
        )
    return context.say(f"monitor.incident.{state}", opened=incident.opened, closed=incident.closed)
