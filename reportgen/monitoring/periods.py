"""Days, weeks and months. A period is identified by its first day."""

from collections.abc import Iterator, Sequence
from datetime import date, timedelta

from reportgen.config.monitor import DateRange, Every, Monitor
from reportgen.core.errors import InputError, quoted

DAY = timedelta(days=1)


def date_from_text(text: str) -> date:
    """Parses `--as-of`. Raises InputError unless it is an ISO date."""
    try:
        day = date.fromisoformat(text.strip())
    except ValueError:
        day = None
    if day is None or not 1900 <= day.year <= 9000:
        raise InputError(f"--as-of {quoted(text)} is not a date. Write it as in 2026-03-30.")
    return day


def start_of(day: date, every: Every) -> date:
    """The first day of the period that holds `day`. Weeks start on Monday."""
    if every == "month":
        return day.replace(day=1)
    return day - DAY * day.weekday() if every == "week" else day


def following(start: date, every: Every) -> date:
    """The first day of the next period."""
    return start_of(start + DAY * {"day": 1, "week": 7, "month": 31}[every], every)


def length(start: date, every: Every) -> int:
    """The number of days in the period."""
    return (following(start, every) - start).days


def last_ended(as_of: date, every: Every) -> date:
    """The first day of the latest period that ended before `as_of`."""
    return start_of(start_of(as_of, every) - DAY, every)


def are_labels_due(start: date, as_of: date, monitor: Monitor) -> bool | None:
    """Whether the period's labels should all have come; None if the config does not say when."""
    if monitor.labels_due is None:
        return None
    return (as_of - following(start, monitor.every)).days >= monitor.labels_due


def name_of(start: date, every: Every) -> str:
    """The period's name in reports: 2026-03-30, 2026-W14 or 2026-03."""
    if every == "week":
        year, week, _ = start.isocalendar()
        return f"{year}-W{week:02}"
    return start.isoformat()[: 7 if every == "month" else 10]


def between(first: date, last: date, every: Every) -> Iterator[date]:
    """The first day of each period from `first` to `last`, both included."""
    while first <= last:
        yield first
        first = following(first, every)


def reference_periods(starts: Sequence[date], monitor: Monitor) -> list[date]:
    """Those of `starts` that make the reference: the first N, or those mostly inside its dates."""
    reference, every = monitor.reference, monitor.every
    if not isinstance(reference, DateRange):
        return list(starts[:reference])
    return [
        start
        for start in starts
        if reference.from_ <= start + DAY * (length(start, every) // 2) <= reference.to
    ]
