"""Alerts by period, and since when each has stood."""

from collections.abc import Callable, Iterable, Iterator
from datetime import date

from reportgen.config.monitor import AlertKind
from reportgen.monitoring.timeline import Timeline
from reportgen.result.monitoring import Alert

PeriodAlerts = Iterator[tuple[date, Alert]]


def alert_in(timeline: Timeline, start: date, kind: AlertKind, **facts: object) -> Alert:
    """An alert about one period. It names a model or a metric only if `facts` do."""
    blank = {"period": timeline.name(start), "kind": kind, "model": None, "metric": None}
    return Alert.model_validate(blank | facts)


def alert_runs(
    timeline: Timeline, starts: Iterable[date], test: Callable[[date, date], Alert | None]
) -> PeriodAlerts:
    """Calls `test(start, since)` for each period, and yields the alerts that it returns.

    `since` is the first period of the unbroken run of alerts that `start` would continue.
    """
    since = None
    for start in starts:
        since = since or start
        if alert := test(start, since):
            yield start, alert.replacing(since=timeline.name(since))
        else:
            since = None
