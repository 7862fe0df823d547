"""`no_data` alerts for data that is there but cannot be watched, which would otherwise pass."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import date
from functools import partial

from reportgen.config.monitor import AlertKind
from reportgen.core.findings import GRAVE_UNSCORED_SHARE
from reportgen.monitoring.record import PeriodSize, SliceKey
from reportgen.monitoring.timeline import Timeline
from reportgen.result.monitoring import Alert, BlindSpot, SliceChange
from reportgen.sample.facts import Gap

# Alerts by period, and since when each has stood.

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


# Slices that have appeared or vanished since the reference.

FEWEST_ROWS = 20  # expected or found; with fewer, a slice comes and goes by chance
LARGE_SHARE = 0.05  # of the reference's rows; such a slice raises an alert when it vanishes


@dataclass(frozen=True)
class SliceChanges:
    timeline: Timeline

    def _rows(self) -> Iterator[tuple[str, str, dict[date, int], list[date]]]:
        """Each slice's column and value, its rows in each period, and the reference."""
        timeline = self.timeline
        for column in timeline.settings.config.slice_columns:
            # The names of ranges follow the data, so a new name is no new slice.
            slices = {
                start: record.slices[column]
                for start, record in timeline.records.items()
                if column in record.slices and column not in record.ranged_slices
            }
            if reference := timeline.reference_among(slices):
                for name in dict.fromkeys(name for own in slices.values() for name in own):
                    rows = {s: own[name].rows if name in own else 0 for s, own in slices.items()}
                    yield column, name, rows, reference

    def _share(self, rows: dict[date, int], starts: list[date]) -> float:
        return sum(rows[s] for s in starts) / sum(self.timeline.records[s].rows for s in starts)

    def _is_gone(self, rows: dict[date, int], reference: list[date], start: date) -> bool:
        expected = self._share(rows, reference) * self.timeline.records[start].rows
        return not rows[start] and expected >= FEWEST_ROWS and all(rows[s] for s in reference)

    def changes(self) -> list[SliceChange]:
        """In the last period, the largest first."""
        found, last = [], self.timeline.last
        for column, name, rows, reference in self._rows():
            if last not in rows or last <= reference[-1]:
                continue
            is_new = rows[last] >= FEWEST_ROWS and not any(rows[start] for start in reference)
            if is_new or self._is_gone(rows, reference, last):
                before = max(start for start in rows if bool(rows[start]) != is_new)
                change = SliceChange(
                    slice=column,
                    slice_value=name,
                    change="appeared" if is_new else "vanished",
                    since=self.timeline.name(min(start for start in rows if start > before)),
                    share=self._share(rows, [last] if is_new else reference),
                )
                found.append(change)
        return sorted(found, key=lambda change: -change.share)

    def alerts(self) -> PeriodAlerts:
        """A large slice that has vanished is a feed that has stopped."""
        for column, name, rows, reference in self._rows():
            if self._share(rows, reference) >= LARGE_SHARE:
                later = (start for start in rows if start > reference[-1])
                test = partial(self._vanished, (column, name), rows, reference)
                yield from alert_runs(self.timeline, later, test)

    def _vanished(
        self, key: SliceKey, rows: dict[date, int], reference: list[date], start: date, since: date
    ) -> Alert | None:
        if not self._is_gone(rows, reference, start):
            return None
        usual = sum(rows[each] for each in reference) / len(reference)
        facts = {"slice": key[0], "slice_value": key[1], "value": 0, "reference": usual}
        return alert_in(self.timeline, start, "volume", metric="rows", **facts)


OVERDUE_UNDER = 0.5  # of the reference's labelled share
FEWEST_LABELS_DUE = 50  # in a slice; with fewer, a sample of the rows can miss half by chance


@dataclass(frozen=True)
class BlindSpots:
    timeline: Timeline
    # The periods in which the stored record was kept, though the files hold something else.
    overruled: Mapping[date, PeriodSize]
    cut_short: date | None  # the one of them that is only the end of a rolling log
    gaps: Mapping[date, Gap]

    @property
    def last(self) -> date:
        return self.timeline.last

    def alerts(self) -> list[tuple[date, Alert]]:
        return [
            *self._no_reference(),
            *self._reference_moved(),
            *self._unscored(),
            *self._history_differs(),
            *self._labels_overdue(),
        ]

    def _alert(self, cause: BlindSpot, start: date, **facts: object) -> tuple[date, Alert]:
        return start, alert_in(self.timeline, start, "no_data", cause=cause, current=True, **facts)

    def _no_reference(self) -> PeriodAlerts:
        judged = max(self.timeline.latest_labelled, default=None)
        if judged and judged > self.timeline.reference[-1]:
            for model, reference in self.timeline.references.items():
                if not reference.metrics:
                    yield self._alert("no_reference", self.last, model=model)

    def _reference_moved(self) -> PeriodAlerts:
        """Alerts if a model's missing scores dropped early periods, and so moved the reference."""
        timeline = self.timeline
        lost = [
            (start, gap)
            for start, gap in sorted(self.gaps.items())
            if start < timeline.reference[-1] and start not in timeline.records
            if 0 < len(gap.absent) < len(timeline.references)
        ]
        if lost and isinstance(timeline.monitor.reference, int):
            start, gap = lost[0]
            yield self._alert("reference_moved", start, model=gap.absent[0], value=len(lost))

    def _unscored(self) -> PeriodAlerts:
        """Alerts on unlabelled rows with no score; `rows-unscored` covers the labelled ones."""
        gap, is_kept = self.gaps.get(self.last), self.last in self.timeline.records
        if gap and is_kept and gap.unlabelled > GRAVE_UNSCORED_SHARE * gap.read:
            yield self._alert("unscored", self.last, value=gap.unlabelled, reference=gap.read)

    def _history_differs(self) -> PeriodAlerts:
        judged = self.timeline.judged or date.min
        for start, (rows, labelled) in self.overruled.items():
            stored = self.timeline.records[start]
            if start >= judged and labelled > stored.labelled:
                yield self._alert("labels_not_taken", start, value=rows, reference=stored.rows)
            elif rows < stored.rows and start != self.cut_short:
                yield self._alert("history_differs", start, value=rows, reference=stored.rows)
            elif rows >= stored.rows:
                numbers = {"metric": "labelled", "value": labelled, "reference": stored.labelled}
                yield self._alert("history_differs", start, **numbers)

    def _labels_overdue(self) -> PeriodAlerts:
        """Alerts on periods short of due labels: overall or, failing that, in a large slice."""
        timeline = self.timeline
        if timeline.monitor.labels_due is None:
            return
        sizes = {start: each.size for start, each in timeline.records.items()}
        whole = dict(self._overdue(sizes, timeline.usually_labelled))
        yield from whole.items()
        for (column, value), own in self._slice_sizes().items():
            if not (reference := timeline.reference_among(own)):
                continue
            rows = sum(own[start].rows for start in reference)
            labelled = sum(own[start].labelled for start in reference)
            is_large = rows >= LARGE_SHARE * sum(sizes[start].rows for start in reference)
            if is_large and labelled:
                many = {
                    s: n for s, n in own.items() if n.rows * labelled / rows >= FEWEST_LABELS_DUE
                }
                for start, alert in self._overdue(many, labelled / rows):
                    if start not in whole:
                        yield start, alert.replacing(slice=column, slice_value=value)

    def _slice_sizes(self) -> dict[SliceKey, dict[date, PeriodSize]]:
        sizes: dict[SliceKey, dict[date, PeriodSize]] = {}
        for key, start, each in self.timeline.slice_records():
            if each.labelled is not None:
                sizes.setdefault(key, {})[start] = PeriodSize(each.rows, each.labelled)
        return sizes

    def _overdue(self, sizes: Mapping[date, PeriodSize], usually_labelled: float) -> PeriodAlerts:
        timeline = self.timeline
        due = [start for start in timeline.records if timeline.labels_are_due(start)]

        def test(start: date, since: date) -> Alert | None:
            rows, labelled = sizes[start]
            if labelled > OVERDUE_UNDER * usually_labelled * rows:
                return None
            _, alert = self._alert("labels_overdue", start, value=labelled, reference=rows)
            return alert.replacing(current=start == due[-1])

        return alert_runs(timeline, (start for start in due if start in sizes), test)
