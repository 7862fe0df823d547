"""How the features differ from the reference, on all rows or in one slice. This raises no alert."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from itertools import pairwise

import numpy as np

from reportgen.features import MISSING, OTHER, FeatureCounts, FeatureRecord
from reportgen.metrics.psi import filled_shares
from reportgen.monitoring.drift import Drift, DriftSeries
from reportgen.monitoring.record import SliceKey
from reportgen.monitoring.timeline import Timeline
from reportgen.result.monitoring import FeatureShift
from reportgen.sources.spelling import slice_key
from reportgen.weights import WeightedCounts

SMALLEST_PSI, LARGEST_P_VALUE = 0.1, 0.01  # of a shift that is offered as a cause
AT_FIRST = 0.05  # its p-value in the first period of the alerts
LEADING_PART = 0.3  # of PSI: missing values or new categories name a shift that owes them this much
STANDS_OUT = 2  # a feature's PSI in the slice, over that in the other rows


@dataclass(frozen=True)
class FeatureTimeline:
    """One feature in the periods that hold it, in bins that they share."""

    timeline: Timeline
    name: str

    @cached_property
    def records(self) -> dict[date, FeatureRecord]:
        every = self.timeline.records.items()
        own = {
            start: each.features[self.name] for start, each in every if self.name in each.features
        }
        edges = own[max(own)].edges if own else None
        return {start: each for start, each in own.items() if each.edges == edges}

    @cached_property
    def _categories(self) -> dict[str, str]:
        """Each category's name by its key, those of the reference first."""
        starts = sorted(self.records, key=lambda start: start not in self.timeline.reference)
        names: dict[str, str] = {}
        for name in dict.fromkeys(n for start in starts for n in self.records[start].categories):
            names.setdefault(slice_key(name), name)
        return names

    @cached_property
    def _places(self) -> dict[date, list[int]]:
        place = {key: at for at, key in enumerate(self._categories)}
        return {
            start: [*(place[slice_key(name)] for name in record.categories), OTHER, MISSING]
            for start, record in self.records.items()
        }

    def _aligned(self, start: date, counts: FeatureCounts) -> WeightedCounts:
        if self.records[start].edges is not None:
            return WeightedCounts.unweighted(counts.rows)
        rows = np.zeros(len(self._categories) + 2)
        rows[self._places[start]] = counts.rows
        return WeightedCounts.unweighted(rows)

    def _counts(self, key: SliceKey | None) -> Mapping[date, FeatureCounts]:
        return {
            start: counts
            for start, record in self.records.items()
            if (counts := record.slices.get(key[0], {}).get(key[1]) if key else record.whole)
        }

    def series(self, key: SliceKey | None = None) -> DriftSeries | None:
        """None if there is no reference to compare with."""
        periods = {start: self._aligned(start, each) for start, each in self._counts(key).items()}
        reference = self.timeline.reference_among(periods)
        return DriftSeries(periods, reference) if reference else None

    def evidence(
        self, key: SliceKey | None, run: tuple[date, date], before: date
    ) -> tuple[tuple[bool, float], FeatureShift] | None:
        """A shift that is large and unusual, with its rank: peculiar to the slice, and its size."""
        series, whole, (first, start) = self.series(key), self.series(), run
        drift = series.drift(start) if series else None
        if not (series and drift) or drift.psi < SMALLEST_PSI:
            return None
        # A feature that moved only after the alerts began did not cause them.
        for each, tail in ((drift, LARGEST_P_VALUE), (series.drift(first) or drift, AT_FIRST)):
            if series.p_value(each, before) >= tail / len(self.timeline.monitor.features):
                return None
        is_peculiar = True
        if key and whole:
            others = whole.periods[start] - series.periods[start]
            rest = Drift.between(others, whole.pooled - series.pooled)
            is_peculiar = rest is None or drift.psi >= STANDS_OUT * rest.psi
        rank = is_peculiar, series.times_usual(drift, before)
        return rank, self._shift(key, series, start, drift.psi)

    def _bins(self, start: date) -> list[str]:
        edges = self.records[start].edges
        names = list(self._categories.values())
        if edges is not None:
            shown = [f"{edge:.15g}" for edge in edges]
            between = (f"[{low}, {high})" for low, high in pairwise(shown))
            names = [f"< {shown[0]}", *between, f"≥ {shown[-1]}"] if edges else ["(−∞, ∞)"]
        return [*names, "(other)", "(missing)"]

    def _shift(
        self, key: SliceKey | None, series: DriftSeries, start: date, psi: float
    ) -> FeatureShift:
        counts, bins = self._counts(key), self._bins(start)
        now, then = series.periods[start].shares, series.pooled.shares
        used = np.flatnonzero(now + then)
        filled = filled_shares(series.periods[start]), filled_shares(series.pooled)
        parts = np.where(now > then, (filled[0] - filled[1]) * np.log(filled[0] / filled[1]), 0)
        # A category too rare to be named in the reference lies in its OTHER, and is not new.
        is_new = (then == 0) & (now > then[OTHER]) & (self.records[start].edges is None)
        is_new[OTHER:] = False
        constant = counts[start].constant
        facts: dict[str, object] = {"change": "distribution"}
        if constant is not None and all(counts[s].constant is None for s in series.reference):
            facts = {"change": "constant", "value": constant}
        elif parts[MISSING] >= LEADING_PART * psi:
            facts = {"change": "missing", "share": now[MISSING], "reference_share": then[MISSING]}
        elif parts[is_new].sum() >= LEADING_PART * psi:
            facts = {"change": "new_category", "value": bins[int((now * is_new).argmax())]}
            facts |= {"share": now[is_new].sum(), "reference_share": 0.0}
        figure = {"shares": now[used].tolist(), "reference_shares": then[used].tolist()}
        return FeatureShift.model_validate(
            facts | figure | {"psi": psi, "bins": [bins[at] for at in used]}
        )


def likeliest_feature(
    timeline: Timeline, key: SliceKey | None, run: tuple[date, date], before: date
) -> tuple[str, FeatureShift] | None:
    """The feature that has moved furthest beyond what was usual in the periods before `before`.

    `run` is the first and the last period of the alerts.
    """
    found = {
        name: evidence
        for name in timeline.monitor.features
        if (evidence := FeatureTimeline(timeline, name).evidence(key, run, before))
    }
    name = max(found, key=lambda name: found[name][0], default=None)
    return (name, found[name][1]) if name else None
