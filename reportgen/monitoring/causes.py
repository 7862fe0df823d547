"""Where the current alerts' changes lie, and what else changed there: evidence, not proof."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from itertools import pairwise

import numpy as np

from reportgen.core.weights import WeightedCounts
from reportgen.metrics.psi import filled_shares
from reportgen.monitoring.drift import Drift, DriftSeries
from reportgen.monitoring.record import SliceKey
from reportgen.monitoring.slices import SliceTimeline
from reportgen.monitoring.timeline import Budget, Timeline
from reportgen.monitoring.versions import Baseline, Tenure
from reportgen.result.monitoring import Alert, Cause, ChangeSplit, Diagnosis, FeatureShift
from reportgen.sample.facts import MISSING, OTHER, FeatureCounts, FeatureRecord
from reportgen.sources.spelling import slice_key

# How the features differ from the reference, on all rows or in one slice. This raises no alert.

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


KINDS = ("performance", "score_drift", "prevalence")  # those that can have a cause, gravest first
MOST_CAUSES = 5
SHARED = 1 / 3  # of a slice's change: if the other slices changed by more, it lies in them too
DOUBT = 0.025  # a fall with a smaller p-value raises no alert, but forbids saying "the model holds"


@dataclass(frozen=True)
class Candidate:
    """An alert, and the rows on which its change may lie."""

    index: int
    alert: Alert
    start: date
    baseline: Baseline
    key: SliceKey | None

    @property
    def slices(self) -> SliceTimeline:
        return self.baseline.slices[self.alert.model or next(iter(self.baseline.slices))]

    @property
    def since(self) -> date:
        timeline = self.baseline.timeline
        return next(start for start in timeline.records if timeline.name(start) == self.alert.since)

    @property
    def starts(self) -> list[date]:
        """The periods whose mean the alert is about."""
        return [s for s in self.baseline.timeline.records if s <= self.start][-self.alert.span :]

    def strength(self) -> float:
        """χ² by sampling noise alone: greatest for the slice that holds the changed rows best."""
        if self.key is None:
            return -(self.alert.p_value or 0.0)
        if self.alert.kind == "score_drift":
            drift = self.slices.drifts[self.key].drift(self.start)
            return drift.distance / drift.noise - drift.degrees if drift else 0.0
        series = self.slices.metrics[self.key[0], self.alert.metric or ""].own[self.key[1]]
        return series.deviation(series.among(self.starts)) ** 2

    def values(self) -> tuple[dict[date, float], dict[date, float]]:
        """The alert's metric by period, in the slice and in the other slices."""
        if self.key is None:
            return {}, {}
        if self.alert.kind == "score_drift":
            series = self.slices.drifts[self.key]
            own = {start: drift.psi for start in series.periods if (drift := series.drift(start))}
            rest = {start: self.slices.drift_of_the_rest(self.key, start) for start in own}
            return own, {start: drift.psi for start, drift in rest.items() if drift}
        metrics = self.slices.metrics[self.key[0], self.alert.metric or ""]
        own = {start: part.value for start, part in metrics.values[self.key[1]].items()}
        return own, metrics.of_the_rest(self.key[1])

    def is_shared(self) -> bool:
        """Whether the other slices have changed too, if by less."""
        if self.key is None or self.alert.kind == "score_drift":
            return False
        metrics = self.slices.metrics[self.key[0], self.alert.metric or ""]
        own, apart = metrics.own[self.key[1]], metrics.against_the_rest[self.key[1]]
        starts = [start for start in self.starts if start in apart.observations]
        change = sum(own.observations[start].position - own.centre.position for start in starts)
        rest = change - sum(apart.observations[start].position for start in starts)
        return rest * change > SHARED * change**2

    def split(self) -> ChangeSplit | None:
        """The fall's mix and within parts, by the slice's column or the one that explains most."""
        alert, timeline = self.alert, self.baseline.timeline
        if alert.kind != "performance" or not (alert.model and alert.metric):
            return None
        series = timeline.metric(alert.model, alert.metric)
        if not (series and (seen := series.among(self.starts))):
            return None
        starts = [start for start in self.starts if start in series.observations]
        value = sum(each.value for each in seen) / len(seen)
        change = (value if alert.slice else alert.value or 0.0) - series.centre.value
        splits = [
            split
            for (column, metric), each in self.slices.metrics.items()
            if metric == alert.metric and (self.key is None or column == self.key[0])
            if (split := each.split(starts, change))
        ]
        return max(splits, key=lambda split: split.mix * change, default=None)

    def cause(self) -> Cause:
        timeline, (column, slice_value) = self.baseline.timeline, self.key or (None, None)
        # A change that is seen in a mean began before its first alert.
        found = likeliest_feature(
            timeline, self.key, (self.since, self.start), min(self.since, self.starts[0])
        )
        feature, shift = found or (None, None)
        own, others = ({timeline.name(s): v for s, v in each.items()} for each in self.values())
        return Cause(
            alert=self.index,
            slice=column,
            slice_value=slice_value,
            since=self.alert.since or self.alert.period,
            feature=feature,
            shift=shift,
            values=own,
            other_values=others,
            split=self.split(),
        )


def _slices_lead(in_slices: Sequence[Candidate], overall: Sequence[Candidate]) -> bool:
    """Whether the strongest slice, which comes first, accounts for the alerts about all rows."""
    if not in_slices:
        return False
    leader = in_slices[0]
    # A slice that fell first leads, even in a period that was hard on all.
    if all(leader.since < each.since for each in overall):
        return True
    metrics = {each.alert.metric for each in in_slices if each.key == leader.key}
    return any(each.alert.metric in metrics for each in overall) and not leader.is_shared()


@dataclass(frozen=True)
class Causes:
    alerts: Sequence[tuple[date, Alert]]
    tenure_of: Mapping[date, Tenure]
    budget: Budget

    def ranked(self) -> list[Cause]:
        """The likeliest first, and one for each slice and model."""
        candidates = []
        for index, (start, alert) in enumerate(self.alerts):
            if alert.current and alert.kind in KINDS:
                tenure = self.tenure_of[start]
                baseline = tenure.baseline(start, needs_labels=alert.kind != "score_drift")
                key = (alert.slice, alert.slice_value or "") if alert.slice else None
                candidates.append(Candidate(index, alert, start, baseline or tenure.latest, key))
        candidates.sort(key=lambda candidate: -candidate.strength())

        def rank(candidate: Candidate) -> tuple[bool, int, bool]:
            alert = candidate.alert
            topic = alert.kind, alert.model
            peers = [each for each in candidates if (each.alert.kind, each.alert.model) == topic]
            overall = [each for each in peers if not each.key]
            slices_lead = _slices_lead([each for each in peers if each.key], overall)
            return not alert.fails, KINDS.index(alert.kind), bool(candidate.key) != slices_lead

        chosen: dict[object, Candidate] = {}
        for candidate in sorted(candidates, key=rank):
            chosen.setdefault((candidate.alert.model, candidate.key), candidate)
        return [candidate.cause() for candidate in list(chosen.values())[:MOST_CAUSES]]

    def diagnosis(self, causes: Sequence[Cause]) -> Diagnosis | None:
        """Whether the model got worse, or the population moved."""
        current = [(s, each) for s, each in self.alerts if each.current and each.kind in KINDS]
        if not current:
            return None
        falls = [alert for _, alert in current if alert.kind == "performance"]
        if not falls:
            return "population_moved" if all(self._holds(s) for s, _ in current) else "unclear"
        splits = [each.split for each in causes if self.alerts[each.alert][1] in falls]
        is_mix = [
            each and abs(each.within) < SHARED * abs(each.mix + each.within) for each in splits
        ]
        is_within_slices = any(alert.slice for alert in falls)
        return "mix_moved" if splits and all(is_mix) and not is_within_slices else "model_worse"

    def _holds(self, start: date) -> bool:
        """Whether the period has its labels, and they show no sign of a fall."""
        baseline = self.tenure_of[start].baseline(start, needs_labels=True)
        if baseline is None or start > (baseline.timeline.judged or date.min):
            return False
        timeline, tests = baseline.timeline, []
        for model, slices in baseline.slices.items():
            drifting = [
                (alert.slice, alert.slice_value or "")
                for _, alert in self.alerts
                if alert.current and alert.kind == "score_drift" and alert.slice
            ]
            tests += [(name, timeline.metric(model, name)) for name in self.budget.metrics]
            tests += [
                (n, each.own[key[1]]) for key in drifting for n, each in slices.metrics_of(key)
            ]
        fallen = [
            timeline.worse_direction(name) * (seen.value - series.centre.value)
            >= timeline.monitor.alerts.performance
            and series.limits_before(start).p_value([seen], timeline.worse_direction(name)) < DOUBT
            for name, series in tests
            if series and (seen := series.observations.get(start))
        ]
        return bool(fallen) and not any(fallen)
