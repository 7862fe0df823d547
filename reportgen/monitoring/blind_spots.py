"""`no_data` alerts for data that is there but cannot be watched, which would otherwise pass."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date

from reportgen.facts import Gap
from reportgen.findings import GRAVE_UNSCORED_SHARE
from reportgen.monitoring.alert_runs import PeriodAlerts, alert_in, alert_runs
from reportgen.monitoring.record import PeriodSize, SliceKey
from reportgen.monitoring.slice_changes import LARGE_SHARE
from reportgen.monitoring.timeline import Timeline
from reportgen.result.monitoring import Alert, BlindSpot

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
