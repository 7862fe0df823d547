"""`no_data` alerts for data that is there but cannot be watched, which would otherwise pass."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import date
from functools import cached_property, partial

from reportgen.config.monitor import AlertKind
from reportgen.core import privacy
from reportgen.core.findings import GRAVE_UNSCORED_SHARE
from reportgen.monitoring import periods
from reportgen.monitoring.record import PeriodRecord, PeriodSize, SliceKey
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
    timeline: Timeline,
    starts: Iterable[date],
    test: Callable[[date, date], Alert | None],
    has_recovered: Callable[[Alert, date], bool],
) -> PeriodAlerts:
    """Calls `test(start, since)` for each period, and yields the alerts that it returns.

    `since` is the first period of the alerts that have not recovered, or else `start`.
    """
    since, standing = None, None
    for start in starts:
        if alert := test(start, since or start):
            since = since or start
            standing = alert.replacing(since=timeline.name(since))
            yield start, standing
        elif standing and has_recovered(standing, start):
            since, standing = None, None


# Slices that have appeared or vanished since the reference.

FEWEST_ROWS = 20  # expected or found; with fewer, a slice comes and goes by chance
LARGE_SHARE = 0.05  # of the reference's rows; such a slice raises an alert when it vanishes
FEWEST_GATED_ROWS = 10  # expected of a gated slice since it was last seen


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
        """Whether it has missed many rows since it was last seen, even at its lowest share."""
        if rows[start] or not all(rows[each] for each in reference):
            return False
        lowest = min(self._share(rows, [each]) for each in reference)
        return lowest * self._traffic_without(rows, start) >= FEWEST_ROWS

    def _traffic_without(self, rows: dict[date, int], start: date) -> int:
        """All the rows that have come since the slice's last, up to this period."""
        seen = max((each for each in rows if rows[each] and each <= start), default=start)
        return sum(self.timeline.records[each].rows for each in rows if seen < each <= start)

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
            if self._share(rows, reference) >= LARGE_SHARE and not self._is_gated(column, name):
                later = (start for start in rows if start > reference[-1])
                test = partial(self._vanished, (column, name), rows, reference)
                yield from alert_runs(self.timeline, later, test, self.has_recovered)

    def _is_gated(self, column: str, name: str) -> bool:
        # Rows with no value are no group that a gate was meant to protect.
        return bool(name) and any(g.slice == column for g in self.timeline.settings.config.gates)

    def gated_alerts(self) -> PeriodAlerts:
        """A gate shows nothing of a slice that has vanished, however small it was."""
        for column, name, rows, reference in self._rows():
            if self._is_gated(column, name):
                later = (start for start in rows if start > reference[-1])
                test = partial(self._gated_is_gone, (column, name), rows, reference)
                yield from alert_runs(self.timeline, later, test, self.has_recovered)

    def has_recovered(self, alert: Alert, start: date) -> bool:
        """Whether the slice has rows again."""
        return alert.slice_value in self.timeline.records[start].slices.get(alert.slice or "", {})

    def _gated_is_gone(
        self, key: SliceKey, rows: dict[date, int], reference: list[date], start: date, since: date
    ) -> Alert | None:
        records = self.timeline.records
        if rows[start] or not all(map(rows.get, reference)) or _is_empty(records[start], key[0]):
            return None
        if self._share(rows, reference) * self._traffic_without(rows, start) < FEWEST_GATED_ROWS:
            return None
        usual = sum(rows[each] for each in reference) / len(reference)
        facts = {"slice": key[0], "slice_value": key[1], "value": 0, "reference": usual}
        return alert_in(self.timeline, start, "no_data", cause="gated_slice_gone", **facts)

    def _vanished(
        self, key: SliceKey, rows: dict[date, int], reference: list[date], start: date, since: date
    ) -> Alert | None:
        if not self._is_gone(rows, reference, start):
            return None
        usual = sum(rows[each] for each in reference) / len(reference)
        facts = {"slice": key[0], "slice_value": key[1], "value": 0, "reference": usual}
        return alert_in(self.timeline, start, "volume", metric="rows", **facts)


def _is_empty(record: PeriodRecord, column: str) -> bool:
    return record.slices.get(column, {}).keys() == {""}


# A reference is too thin with fewer labelled rows than this in its largest class or outside it,
FEWEST_OF_A_CLASS = 10
FEW_LABELS, FEW_LABELLED = 100, 0.1  # or with under both this number and this share of labels.
FEWEST_UNSCORED = 5  # labelled rows
DUE_BY_DEFAULT = 11  # without `labels_due`, labels are due once so many later periods have ended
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
            *self._while_they_last(self._runs(self._watched, self._unscored)),
            *self._while_they_last(self._runs(self._watched, self._too_few_rows)),
            *self._while_they_last(SliceChanges(self.timeline).gated_alerts()),
            *self._while_they_last(self._empty_columns()),
            *self._history_differs(),
            *self._while_they_last(self._labels_overdue()),
        ]

    def has_recovered(self, alert: Alert, start: date) -> bool:
        """Whether the period `start` shows that what the alert missed can be seen again."""
        if (record := self.timeline.records.get(start)) is None:
            return False
        if alert.cause == "unscored":
            return self._unscored(start, start) is None
        if alert.cause == "too_few_rows":
            return self._too_few_rows(start, start) is None
        if alert.cause == "gated_slice_gone":
            return SliceChanges(self.timeline).has_recovered(alert, start)
        if alert.cause == "gated_column_empty":
            return not _is_empty(record, alert.feature or "")
        if alert.cause == "labels_overdue":
            sizes, _ = self._labelling.get(alert.slice_key, ({}, 0.0))
            may_count = start in sizes and self.timeline.labels_are_due(start) is not False
            return may_count and self._overdue(alert.slice_key, start, start) is None
        return True  # the other causes are states of a run, which raises them while they hold

    def _runs(
        self, starts: Iterable[date], test: Callable[[date, date], Alert | None]
    ) -> PeriodAlerts:
        return alert_runs(self.timeline, starts, test, self.has_recovered)

    def _while_they_last(self, alerts: PeriodAlerts) -> PeriodAlerts:
        """Marks as current the latest alert about each thing, unless it has recovered."""
        found = list(alerts)
        latest = {(alert.slice_key, alert.feature): start for start, alert in found}
        for start, alert in found:
            later = (each for each in self.timeline.records if each > start)
            lasts = start == latest[alert.slice_key, alert.feature] and not any(
                self.has_recovered(alert, each) for each in later
            )
            yield start, alert.replacing(current=lasts)

    @property
    def _watched(self) -> list[date]:
        """The periods after the reference or, while that is collected, the last."""
        timeline = self.timeline
        return [s for s in timeline.records if s > timeline.reference[-1] or s == self.last]

    def _empty_columns(self) -> PeriodAlerts:
        def test(column: str, start: date, since: date) -> Alert | None:
            if not _is_empty(self.timeline.records[start], column):
                return None
            return self._alert("gated_column_empty", start, feature=column)[1]

        for column in dict.fromkeys(
            g.slice for g in self.timeline.settings.config.gates if g.slice
        ):
            yield from self._runs(self._watched, partial(test, column))

    def _alert(self, cause: BlindSpot, start: date, **facts: object) -> tuple[date, Alert]:
        return start, alert_in(self.timeline, start, "no_data", cause=cause, current=True, **facts)

    def _no_reference(self) -> PeriodAlerts:
        """Alerts, once later periods have labels, if the reference has too few to compare."""
        timeline = self.timeline
        if max(timeline.latest_labelled, default=date.min) <= timeline.reference[-1]:
            return
        by_class = timeline.reference_sizes.rows
        labelled = sum(timeline.records[start].labelled for start in timeline.reference)
        is_thin = min(labelled / 2, by_class.sum() - by_class.max()) < FEWEST_OF_A_CLASS or (
            labelled < FEW_LABELS and timeline.usually_labelled < FEW_LABELLED
        )
        for model, reference in timeline.references.items():
            if is_thin or not reference.metrics:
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

    def _unscored(self, start: date, since: date) -> Alert | None:
        """Alerts if many of the rows, or of the labelled rows, were left out with no score."""
        record = self.timeline.records[start]
        lost, lost_labelled = record.unscored
        if "rows-unscored" in self.timeline.settings.config.acknowledge:
            lost, lost_labelled = lost - lost_labelled, 0
        rows = record.rows + record.unscored.rows
        is_grave = lost > GRAVE_UNSCORED_SHARE * rows or (
            lost_labelled >= FEWEST_UNSCORED
            and lost_labelled > GRAVE_UNSCORED_SHARE * (record.labelled + lost_labelled)
        )
        return self._alert("unscored", start, value=lost, reference=rows)[1] if is_grave else None

    def _too_few_rows(self, start: date, since: date) -> Alert | None:
        if (rows := self.timeline.records[start].rows) >= privacy.FEWEST_ROWS:
            return None
        return self._alert("too_few_rows", start, value=rows)[1]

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
        timeline, overall = self.timeline, set()
        due = [start for start in timeline.records if timeline.labels_are_due(start)]
        if timeline.monitor.labels_due is None:
            later = list(periods.between(timeline.reference[-1], self.last, timeline.monitor.every))
            due = [start for start in later[:-DUE_BY_DEFAULT] if start > timeline.reference[-1]]
        for key, (sizes, _) in self._labelling.items():
            starts = (start for start in due if start in sizes)
            for start, alert in self._runs(starts, partial(self._overdue, key)):
                if key is None:
                    overall.add(start)
                if key is None or start not in overall:
                    yield start, alert

    def _overdue(self, key: SliceKey | None, start: date, since: date) -> Alert | None:
        sizes, usually_labelled = self._labelling[key]
        (rows, labelled), (column, value) = sizes[start], key or (None, None)
        is_judged = start <= (self.timeline.judged or date.min) or rows < privacy.FEWEST_ROWS
        if labelled > OVERDUE_UNDER * usually_labelled * rows and (key or is_judged):
            return None
        facts = {"value": labelled, "reference": rows, "slice": column, "slice_value": value}
        return self._alert("labels_overdue", start, **facts)[1]

    @cached_property
    def _labelling(self) -> dict[SliceKey | None, tuple[dict[date, PeriodSize], float]]:
        """For all rows, then each large slice: the sizes by period, and the share labelled."""
        timeline = self.timeline
        sizes = {start: each.size for start, each in timeline.records.items()}
        found: dict[SliceKey | None, tuple[dict[date, PeriodSize], float]] = {
            None: (sizes, timeline.usually_labelled)
        }
        slices: dict[SliceKey, dict[date, PeriodSize]] = {}
        for key, start, each in timeline.slice_records():
            if each.labelled is not None:
                slices.setdefault(key, {})[start] = PeriodSize(each.rows, each.labelled)
        for key, own in slices.items():
            reference = timeline.reference_among(own)
            rows = sum(own[start].rows for start in reference)
            labelled = sum(own[start].labelled for start in reference)
            if labelled and rows >= LARGE_SHARE * sum(sizes[start].rows for start in reference):
                share = labelled / rows
                many = {
                    s: size for s, size in own.items() if size.rows * share >= FEWEST_LABELS_DUE
                }
                found[key] = many, share
        return found
