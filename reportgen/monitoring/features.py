"""The features over time: how they differ from the reference, and whether their feed has broken."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from functools import cached_property, partial
from itertools import pairwise

import numpy as np

from reportgen.core.weights import WeightedCounts
from reportgen.metrics.psi import filled_shares
from reportgen.monitoring.blind_spots import PeriodAlerts, alert_in, alert_runs
from reportgen.monitoring.control_limits import FEWEST_TO_OUTVOTE, Series, angle
from reportgen.monitoring.drift import Drift, DriftSeries
from reportgen.monitoring.record import SliceKey
from reportgen.monitoring.timeline import KEEPS_AN_ALERT, Budget, Timeline
from reportgen.result.monitoring import Alert, FeatureShift
from reportgen.sample.facts import MISSING, OTHER, FeatureCounts, FeatureRecord
from reportgen.sources.spelling import slice_key

# How the features differ from the reference, on all rows or in one slice. Drift raises no alert.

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

    def aligned(self, start: date, counts: FeatureCounts) -> WeightedCounts:
        if self.records[start].edges is not None:
            return WeightedCounts.unweighted(counts.rows)
        rows = np.zeros(len(self._categories) + 2)
        rows[self._places[start]] = counts.rows
        return WeightedCounts.unweighted(rows)

    def counts(self, key: SliceKey | None) -> Mapping[date, FeatureCounts]:
        return {
            start: counts
            for start, record in self.records.items()
            if (counts := record.slices.get(key[0], {}).get(key[1]) if key else record.whole)
        }

    def series(self, key: SliceKey | None = None) -> DriftSeries | None:
        """None if there is no reference to compare with."""
        periods = {start: self.aligned(start, each) for start, each in self.counts(key).items()}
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

    def shift(self, key: SliceKey | None, start: date) -> FeatureShift | None:
        """How the period differs from the reference, however little."""
        series = self.series(key)
        drift = series.drift(start) if series else None
        return self._shift(key, series, start, drift.psi) if series and drift else None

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
        counts, bins = self.counts(key), self._bins(start)
        now, then = series.periods[start].shares, series.pooled.shares
        used = np.flatnonzero(now + then)
        filled = filled_shares(series.periods[start]), filled_shares(series.pooled)
        parts = np.where(now > then, (filled[0] - filled[1]) * np.log(filled[0] / filled[1]), 0)
        # A category too rare to be named in the reference lies in its OTHER, and is not new.
        is_new = (then == 0) & (now > then[OTHER]) & (self.records[start].edges is None)
        is_new[OTHER:] = False
        constant = counts[start].constant
        facts: dict[str, object] = {"change": "distribution"}
        varied = (counts[s].constant is None for s in series.reference if s != series.outage)
        if constant is not None and all(varied):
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


# A feature that has become constant or missing, which is a broken feed and no drift.

NEWLY_MISSING = 0.25  # of the rows that used to have a value
FEWEST_POINTS = 0.05  # of all rows, so that a feature that was nearly always missing stays quiet
WELL_BELOW_ALL = 0.75  # a share that was never higher does not reach 1 by ordinary drift
UNLIKE_THE_REST = 2  # a slice's rise in missing values, over that of the other rows


@dataclass(frozen=True)
class FeatureFaults:
    feature: FeatureTimeline
    budget: Budget

    def alerts(self) -> PeriodAlerts:
        """On all rows, and in each slice whose fault the other rows do not share."""
        timeline, records = self.feature.timeline, self.feature.records.values()
        slices = dict.fromkeys(
            (column, value)
            for record in records
            for column in timeline.settings.config.slice_columns
            for value in record.slices.get(column, ())
        )
        for key in (None, *slices):
            counts = self.feature.counts(key)
            if reference := timeline.reference_among(counts):
                later = [start for start in counts if start > reference[-1]]
                for test in (self._missing, self._constant):
                    own = partial(test, key, counts, reference)
                    yield from alert_runs(timeline, later, own, self.has_recovered)

    def has_recovered(self, alert: Alert, start: date) -> bool:
        """Whether the period `start` is evidence that the feed is mended."""
        counts = self.feature.counts(alert.slice_key)
        then = self.feature.timeline.starts.get(alert.period, date.min)
        if start not in counts:
            return False
        place = MISSING
        if alert.metric == "commonest_share":
            if counts[start].constant is not None:
                return False
            known = then if then in counts else start
            place = self._commonest(known, counts[known])
        series = self._shares(counts, place)
        fault = angle(alert.value or 0.0) - angle(alert.reference or 0.0)
        return bool(series and series.is_back(fault, then, start))

    def _commonest(self, start: date, counts: FeatureCounts) -> int:
        return int(self.feature.aligned(start, counts).rows[:OTHER].argmax())

    def _shares(self, counts: Mapping[date, FeatureCounts], place: int) -> Series | None:
        """By period, the share that is MISSING, or that of one bin among the rows with a value."""
        shares = {}
        for start, each in counts.items():
            rows = self.feature.aligned(start, each).rows
            if total := float((rows if place == MISSING else rows[:MISSING]).sum()):
                shares[start] = float(rows[place]) / total, total
        reference = self.feature.timeline.reference_among(shares)
        return Series.of_shares(shares, reference).without_outages(1) if reference else None

    def _missing(
        self,
        key: SliceKey | None,
        counts: Mapping[date, FeatureCounts],
        reference: list[date],
        start: date,
        since: date,
    ) -> Alert | None:
        rows = counts[start].rows
        if rows[MISSING] < NEWLY_MISSING * sum(rows) or not (
            series := self._shares(counts, MISSING)
        ):
            return None
        seen, usual = series.observations[start], series.centre.value
        rise = seen.value - usual
        if seen.value < 1 and rise < max(NEWLY_MISSING * (1 - usual), FEWEST_POINTS):
            return None
        if key:
            now, then = (self._missing_in_the_rest(counts, each) for each in ([start], reference))
            if now is None or now == 1 or UNLIKE_THE_REST * (now - (then or 0.0)) > rise:
                return None
        return self._alert(key, "missing_share", series, start, since)

    def _missing_in_the_rest(
        self, counts: Mapping[date, FeatureCounts], starts: list[date]
    ) -> float | None:
        rest = [np.subtract(self.feature.records[s].whole.rows, counts[s].rows) for s in starts]
        total = sum(int(each.sum()) for each in rest)
        return sum(int(each[MISSING]) for each in rest) / total if total else None

    def _constant(
        self,
        key: SliceKey | None,
        counts: Mapping[date, FeatureCounts],
        reference: list[date],
        start: date,
        since: date,
    ) -> Alert | None:
        if counts[start].constant is None or (key and self.feature.records[start].whole.constant):
            return None
        # One constant period in the reference may be an outage. More are the feature's nature.
        were_constant = sum(counts[each].constant is not None for each in reference)
        if were_constant > (len(reference) >= FEWEST_TO_OUTVOTE):
            return None
        series = self._shares(counts, self._commonest(start, counts[start]))
        if series is None or start <= series.reference[-1]:
            return None
        return self._alert(key, "commonest_share", series, start, since)

    def _alert(
        self, key: SliceKey | None, metric: str, series: Series, start: date, since: date
    ) -> Alert | None:
        """An alert if the share has risen significantly, or reached 1 from well below it."""
        seen, rate = series.observations[start], self.budget.rate("feature", in_slice=bool(key))
        p_value = series.limits_before(since).p_value([seen], 1)
        # Rows come in groups that share their values, so the nearest earlier period sets the odds.
        nearest = max(
            each.value
            for earlier, each in series.observations.items()
            if earlier in series.reference or (earlier < since and each.value < 1)
        )
        is_total = seen.value == 1 and nearest**seen.rows < rate
        is_plain = since < start or (is_total and nearest <= WELL_BELOW_ALL)
        if p_value >= (max(rate, KEEPS_AN_ALERT) if is_plain else rate):
            return None
        if metric == "commonest_share" and not (is_total or since < start):
            return None
        column, value = key or (None, None)
        facts = {"feature": self.feature.name, "slice": column, "slice_value": value}
        numbers = {"value": seen.value, "reference": series.centre.value, "p_value": p_value}
        return alert_in(self.feature.timeline, start, "feature", metric=metric, **facts, **numbers)
