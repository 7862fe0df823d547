"""The monitor's books: which alerts are open, which were reported, and their incidents.

An alert stays open until a later period shows that its value is back. One that is over, but that
no run has told of, fails one run.
"""

import json
from bisect import bisect_right
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from itertools import islice

from reportgen.monitoring import periods
from reportgen.monitoring.history.records import Books, History
from reportgen.monitoring.timeline import Timeline
from reportgen.result.monitoring import NEED_LABELS, Alert, Incident, Monitoring, Topic

ABOUT_THE_FEED = ("no_data", "volume")  # the other kinds are about what the model does
# Whether a period is evidence that the value of an alert is back.
RecoveryTest = Callable[[Alert, date], bool]


def key_of(alert: Alert) -> str:
    """The alert's period and watched value, as a history lists it."""
    return json.dumps([alert.period, *alert.topic])


@dataclass(frozen=True)
class EarlierRuns:
    """What the runs before this one told, and the alerts that they left open."""

    have_told: Callable[[date, Alert], bool]
    left_open: Sequence[Alert] = ()

    @classmethod
    def in_history(
        cls, history: History, timeline: Timeline, restated: Collection[date]
    ) -> "EarlierRuns":
        if books := history.books:
            told, names = set(books.told), {timeline.name(start) for start in restated}
            kept = [each for each in books.open if each.period not in names]
            is_same = books.basis == _basis(timeline)
            return cls(lambda _, alert: key_of(alert) in told, kept if is_same else ())
        if not history.periods:  # a first run, or one with no history, answers only for the present
            return cls(lambda *_: True)
        # Format 1 kept no books. Its runs have seen the periods that are as they were stored.
        last, now = max(history.periods), timeline.records
        seen = {s for s, each in history.periods.items() if s in now and each.size == now[s].size}
        return cls(lambda start, _: start in seen or (start not in now and start < last))

    @classmethod
    def in_report(cls, monitor: Monitoring) -> "EarlierRuns":
        """As the run that wrote this report found them. The history has moved on since."""
        untold = {key_of(alert) for alert in monitor.alerts if alert.untold}
        kept = [alert for alert in monitor.alerts if alert.kept]
        return cls(lambda _, alert: key_of(alert) not in untold, kept)


def _basis(timeline: Timeline) -> str:
    """The settings that alerts rest on, as JSON. Changing one tests the periods anew."""
    monitor = timeline.monitor
    return json.dumps(
        [
            list(map(str, timeline.reference)),
            monitor.alerts.model_dump(exclude={"act_on"}),
            monitor.model_dump(include={"labels_due", "features", "version"}),
            timeline.settings.config.slice_columns,
            {name: each.threshold.value for name, each in timeline.references.items()},
            *(key + each.definition for key, each in timeline.settings.config.metrics.items()),
        ]
    )


@dataclass(frozen=True)
class Bookkeeper:
    timeline: Timeline
    earlier: EarlierRuns
    has_recovered: RecoveryTest

    def booked(self, raised: Iterable[tuple[date, Alert]]) -> list[tuple[date, Alert]]:
        """The alerts by period, each marked as open, or as recovered and told or untold."""
        by_topic: dict[Topic, list[tuple[date, Alert]]] = {}
        for start, alert in sorted(raised, key=lambda each: each[0]):
            by_topic.setdefault(alert.topic, []).append((start, alert))
        booked = []
        for own in by_topic.values():
            run = []
            for (start, alert), following in zip(
                own, [*(s for s, _ in own[1:]), None], strict=True
            ):
                run.append((start, alert))
                recovered = self._recovery(alert, start, following)
                if recovered or following is None:
                    booked += self._marked(run, recovered)
                    run = []
        return sorted(booked, key=lambda each: each[0])

    def kept(self, booked: Sequence[tuple[date, Alert]]) -> list[tuple[date, Alert]]:
        """Alerts that were open, that this run no longer raises, and that nothing shows to be over.

        Late labels restate a period and its reference, so a p-value can drift back over its line.
        """
        starts = {self.timeline.name(start): start for start in self.timeline.records}
        return [
            (start, alert.replacing(kept=True))
            for alert in self.earlier.left_open
            if (start := starts.get(alert.period))
            if not any(
                each.topic == alert.topic and (each.current or later >= start)
                for later, each in booked
            )
            if not self._recovery(alert, start - periods.DAY, None)  # its own period counts too
        ]

    @cached_property
    def _starts(self) -> list[date]:
        return list(self.timeline.records)

    def _recovery(self, alert: Alert, after: date, before: date | None) -> date | None:
        """The first period between the two that closes the alert."""
        if alert.cause and alert.current:  # a blind spot that this run finds to last
            return None
        for start in islice(self._starts, bisect_right(self._starts, after), None):
            if before and start >= before:
                break
            if self._closes(alert, start):
                return start
        return None

    def _closes(self, alert: Alert, start: date) -> bool:
        record = self.timeline.records[start]
        if alert.slice in record.ranged_slices and alert.slice_value not in record.slices.get(
            alert.slice or "", {}
        ):
            return True  # the column is now cut into other ranges, so this one cannot be followed
        may_close = alert.kind not in NEED_LABELS or self.timeline.labels_complete(start)
        return may_close and self.has_recovered(alert, start)

    def _marked(
        self, run: list[tuple[date, Alert]], recovered: date | None
    ) -> list[tuple[date, Alert]]:
        """One value's alerts, with no recovery between them."""
        since, (latest, last) = min(alert.since or alert.period for _, alert in run), run[-1]
        if (
            last.kind in NEED_LABELS
        ):  # one from young labels does not replace one from complete ones
            latest = max((s for s, _ in run if self.timeline.labels_complete(s)), default=latest)
        return [
            (
                start,
                alert.replacing(
                    since=since,
                    current=not recovered
                    and (start >= latest or bool(alert.cause and alert.current)),
                    recovered=self.timeline.name(recovered) if recovered else None,
                    untold=bool(recovered) and not self.earlier.have_told(start, alert),
                ),
            )
            for start, alert in run
        ]


# What a run leaves in the history for the next one.


def with_open_alerts(history: History, monitor: Monitoring, timeline: Timeline) -> History:
    """The history with the alerts that are open, unless this run is a backfill."""
    over = [key_of(each) for each in monitor.alerts if each.recovered and not each.untold]
    books = history.books or Books(told=over)
    if timeline.last >= max(history.periods):
        tested = [a for a in monitor.alerts if a.current and a.kind not in ABOUT_THE_FEED]
        books = Books(told=books.told, open=tested, basis=_basis(timeline))
    return replace(history, books=books)


def with_told(history: History, monitor: Monitoring) -> History:
    """The history with this report's alerts as told."""
    if not (history.books and history.periods):
        return history
    # A run with a mistyped date tells of empty periods that are yet to come.
    horizon = max(monitor.current, periods.name_of(max(history.periods), monitor.every))
    earlier = (key for key in history.books.told if json.loads(key)[0] <= horizon)
    told = sorted({*earlier, *map(key_of, monitor.alerts)})
    return replace(history, books=history.books.model_copy(update={"told": told}))


# Alerts as incidents.


def incidents_of(alerts: Sequence[Alert]) -> list[Incident]:
    """Each value's run of alerts joins an open incident that may share its cause, or opens one.

    Of several, it joins the one that began in its slice, or else the newest.
    """
    runs: dict[tuple[str, Topic], list[int]] = {}
    for index, alert in enumerate(alerts):
        runs.setdefault((alert.since or alert.period, alert.topic), []).append(index)
    found: list[tuple[Alert, Incident]] = []  # each with the alert that says where it began

    def order(key: tuple[str, Topic]) -> tuple[str, bool, float]:
        first = alerts[runs[key][0]]
        return key[0], first.slice is None, first.p_value or 0.0

    still_open: list[int] = []
    for key in sorted(runs, key=order):
        since, own = key[0], [alerts[index] for index in runs[key]]
        # A report of 0.2.0 or earlier says that an alert is over, but not when it recovered.
        end = None if any(each.current for each in own) else own[-1].recovered or own[-1].period
        still_open = [at for at in still_open if (found[at][1].closed or since) >= since]
        nearness = {
            at: (bool(first.slice) and first.slice_key == own[0].slice_key, incident.opened)
            for at in still_open
            for first, incident in [found[at]]
            if _may_share_a_cause(first, own[0])
        }
        at = max(nearness, key=nearness.__getitem__, default=None)
        if at is None:
            still_open.append(len(found))
            found.append((own[0], Incident(opened=since, closed=end, alerts=runs[key])))
            continue
        first, incident = found[at]
        members = sorted([*incident.alerts, *runs[key]], key=lambda i: (alerts[i].period, i))
        closed = max(end, incident.closed) if end and incident.closed else None
        first = first if first.model else first.replacing(model=own[0].model)
        found[at] = first, incident.replacing(closed=closed, alerts=members)
    return [incident for _, incident in found]


def _may_share_a_cause(first: Alert, later: Alert) -> bool:
    if first.kind in ABOUT_THE_FEED or later.kind in ABOUT_THE_FEED:
        return (first.kind, first.cause) == (later.kind, later.cause)
    if first.model and later.model and first.model != later.model:
        return False
    # Two slices of one column share no row; those of two columns may.
    return first.slice != later.slice or first.slice_value == later.slice_value
