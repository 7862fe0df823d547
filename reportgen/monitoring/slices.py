"""Each slice over time: against its own reference, and against the column's other slices."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property

import numpy as np

from reportgen.core.weights import WeightedCounts
from reportgen.monitoring.control_limits import Observation, Series
from reportgen.monitoring.drift import Drift, DriftSeries
from reportgen.monitoring.record import FEWEST_TESTED_ROWS, SliceKey, SliceMetric, SliceModel
from reportgen.monitoring.timeline import Timeline
from reportgen.result.monitoring import Alert, ChangeSplit

FAR_OUT = 4  # standard deviations from its own reference
MOVED_MIX = 0.1  # the share of the weight that has changed slices
FEWEST_COUNTED = 5  # effective rows under a rate
FEWEST_FOR_AUC = 12  # effective rows, which is about five of the rarer class
FEWEST_IN_AN_OUTAGE = 20  # effective rows; fewer may be one group of like rows, as will come again
SHARED = 1 / 3  # of a slice's change: if the other slices changed by more, it lies in them too


def pooled(parts: list[SliceMetric]) -> SliceMetric:
    """The weighted mean of several periods or slices, with its effective sample size."""
    weight = sum(part.weight for part in parts)
    value = sum(part.value * part.weight for part in parts) / weight
    return SliceMetric(value, weight**2 / sum(part.weight**2 / part.rows for part in parts), weight)


@dataclass(frozen=True)
class SliceMetrics:
    """One metric of one model, in the slices of one column."""

    column: str
    values: Mapping[str, Mapping[date, SliceMetric]]  # by slice
    timeline: Timeline
    direction: int  # of a change that is a fault; 0 for either
    fewest: float = FEWEST_COUNTED

    def _blocks(self, name: str, reference: list[date]) -> dict[date, list[SliceMetric]]:
        """A slice's periods in runs that have rows enough to be tested, by the last of each.

        Most runs are one period. None holds periods from both the reference and outside it.
        """
        blocks: dict[date, list[SliceMetric]] = {}
        parts: list[SliceMetric] = []
        rows = 0
        for start, part in self.values[name].items():
            if start == reference[0]:
                parts, rows = [], 0
            parts.append(part)
            rows += self.timeline.records[start].slices[self.column][name].rows
            is_enough = rows >= FEWEST_TESTED_ROWS and sum(p.rows for p in parts) >= self.fewest
            if start == reference[-1] and not is_enough:
                earlier = [s for s in blocks if s in reference]
                parts, is_enough = [*(blocks.pop(earlier[-1]) if earlier else ()), *parts], True
            if is_enough:
                blocks[start], parts, rows = parts, [], 0
        return blocks

    @cached_property
    def own(self) -> dict[str, Series]:
        """Each slice's series against its own reference, for the slices that have one."""
        series = {}
        for name, parts in self.values.items():
            if reference := self.timeline.reference_among(parts):
                centre = pooled([parts[start] for start in reference])
                if centre.rows < self.fewest:
                    continue
                each = {
                    start: replace(Observation.of_share(*pooled(block)[:2]), periods=len(block))
                    for start, block in self._blocks(name, reference).items()
                }
                usual = Observation.of_share(centre.value, centre.rows)
                whole = Series(each, usual, reference, is_counted=True)
                series[name] = whole.without_outages(
                    self.direction, fewest_rows=FEWEST_IN_AN_OUTAGE
                )
        return series

    @cached_property
    def against_the_rest(self) -> dict[str, Series]:
        """A slice's change minus the others', which cancels what hits all slices alike."""
        apart: dict[str, dict[date, Observation]] = {name: {} for name in self.own}
        for start in self.timeline.records:
            for name, observation in self._contrasts(start):
                apart[name][start] = observation
        contrasts = {}
        for name, series in self.own.items():
            observations = apart[name]
            variances = [observations[s].variance for s in series.reference if s in observations]
            if variances:
                centre = Observation(series.centre.value, 0, 1 / sum(1 / v for v in variances))
                contrasts[name] = Series(observations, centre, series.reference)
        return contrasts

    def _contrasts(self, start: date) -> Iterator[tuple[str, Observation]]:
        seen = {
            n: each.observations[start]
            for n, each in self.own.items()
            if start in each.observations
        }
        changes = {
            name: each.position - self.own[name].centre.position for name, each in seen.items()
        }

        def is_far_out(name: str) -> bool:
            bound, variance = (changes[name] / FAR_OUT) ** 2, seen[name].variance
            limits = self.own[name].limits_before
            return variance < bound and variance + limits(start).excess_variance < bound

        # A broken slice among the others would make a healthy one stand out.
        steady = {name: 1 / seen[name].variance for name in seen if not is_far_out(name)}
        weights = steady or {name: 1 / each.variance for name, each in seen.items()}
        total = sum(weights.values())
        change = sum(weight * changes[name] for name, weight in weights.items())
        for name, each in seen.items():
            own = weights.get(name, 0.0)
            if len(weights) > bool(own):
                position = changes[name] - (change - own * changes[name]) / (total - own)
                variance = each.variance + 1 / (total - own)
                yield name, replace(each, position=position, variance=variance)

    def tested_values(self, name: str) -> dict[date, float]:
        """A slice's value in each period, or run of periods, that has rows enough."""
        own = self.own.get(name)
        alone = {
            start: part.value
            for start, part in self.values.get(name, {}).items()
            if part.rows >= self.fewest
            and self.timeline.records[start].slices[self.column][name].rows >= FEWEST_TESTED_ROWS
        }
        return alone | {s: each.value for s, each in own.observations.items()} if own else alone

    def lies_in(self, names: Collection[str], starts: list[date], change: float) -> bool:
        """Whether these slices make up half of a `change` on all rows, and the others held."""
        weights, changes = np.zeros(2), np.zeros(2)
        for name, series in self.own.items():
            if parts := [self.values[name][s] for s in starts if s in self.values[name]]:
                now, side = pooled(parts), int(name in names)
                weights[side] += now.weight
                changes[side] += now.weight * (now.value - series.centre.value)
        if not (weights.all() and change):
            return False
        others, own = changes / weights / change
        return bool(own * weights[1] > weights.sum() / 2 and others < SHARED * own)

    def of_the_rest(self, name: str) -> dict[date, float]:
        """The mean of the other slices, by period."""
        parts: dict[date, list[SliceMetric]] = {start: [] for start in self.values[name]}
        for other, values in self.values.items():
            for start in values.keys() & parts.keys() if other != name else ():
                parts[start].append(values[start])
        means = {start: pooled(each) for start, each in parts.items() if each}
        return {start: mean.value for start, mean in means.items() if mean.rows >= self.fewest}

    def split(self, starts: list[date], change: float) -> ChangeSplit | None:
        """Splits `change` into a part from the mix of slices and a part from within them.

        Kitagawa (1955), Components of a difference between two rates. A slice that only one side
        has counts as mix. AUC is no mean over the slices, so the two parts leave some of `change`
        over. That goes to the mix only if the mix has moved.
        """
        then, now = (
            {
                name: pooled(own)
                for name, parts in self.values.items()
                if (own := [parts[start] for start in side if start in parts])
            }
            for side in (self.timeline.reference, starts)
        )
        if not then.keys() & now.keys():
            return None
        totals = [sum(part.weight for part in side.values()) for side in (then, now)]
        mix = within = moved = 0.0
        for name in sorted(then.keys() | now.keys()):
            before, after = (then.get(name) or now[name]).value, (now.get(name) or then[name]).value
            old, new = (
                side[name].weight / total if name in side else 0.0
                for side, total in zip((then, now), totals, strict=True)
            )
            mix += (new - old) * (before + after) / 2
            within += (after - before) * (old + new) / 2
            moved += abs(new - old) / 2
        if moved >= MOVED_MIX:
            mix = change - within
        return ChangeSplit(slice=self.column, mix=mix, within=change - mix)


@dataclass(frozen=True)
class SliceTimeline:
    """One model in every slice that is watched."""

    timeline: Timeline
    model: str

    @cached_property
    def records(self) -> dict[SliceKey, dict[date, SliceModel]]:
        found: dict[SliceKey, dict[date, SliceModel]] = {}
        for key, start, each in self.timeline.slice_records():
            if self.model in each.models:
                found.setdefault(key, {})[start] = each.models[self.model]
        return found

    @cached_property
    def metrics(self) -> dict[tuple[str, str], SliceMetrics]:
        """By column and metric."""
        values: dict[tuple[str, str], dict[str, dict[date, SliceMetric]]] = {}
        for (column, name), records in self.records.items():
            for start, record in records.items():
                for metric, part in record.metrics.items():
                    if self.timeline.is_comparable(start, self.model, metric):
                        values.setdefault((column, metric), {}).setdefault(name, {})[start] = part
        return {
            (column, metric): SliceMetrics(
                column,
                own,
                self.timeline,
                self.timeline.worse_direction(metric),
                FEWEST_FOR_AUC if metric == "roc_auc" else FEWEST_COUNTED,
            )
            for (column, metric), own in values.items()
        }

    @cached_property
    def flagged(self) -> dict[tuple[str, str | None], SliceMetrics]:
        """The share flagged, by column and by the `label` that an alert gives the class."""
        timeline, classes = self.timeline, self.timeline.flagged_classes(self.model)
        values: dict[tuple[str, str | None], dict[str, dict[date, SliceMetric]]] = {}
        for (column, name), records in self.records.items():
            for start, record in records.items():
                whole = timeline.records[start].models[self.model]
                if (flagged := record.flagged) and not timeline.threshold_differs(
                    whole, self.model
                ):
                    for label, number in classes.items():
                        share = flagged.shares.get(number, 0.0)
                        part = SliceMetric(share, flagged.rows, flagged.weight)
                        values.setdefault((column, label), {}).setdefault(name, {})[start] = part
        return {key: SliceMetrics(key[0], own, timeline, 0) for key, own in values.items()}

    def of(self, alert: Alert, column: str) -> SliceMetrics | None:
        """What the alert is about, in the slices of a column. None if they do not keep it."""
        if alert.kind == "flag_rate":
            return self.flagged.get((column, alert.label))
        return self.metrics.get((column, alert.metric or ""))

    def metrics_of(self, key: SliceKey) -> Iterator[tuple[str, SliceMetrics]]:
        """The metrics on which this slice can be tested."""
        for (column, metric), each in self.metrics.items():
            if column == key[0] and key[1] in each.against_the_rest:
                yield metric, each

    @cached_property
    def drifts(self) -> dict[SliceKey, DriftSeries]:
        edges = {
            start: record.score_edges.get(self.model)
            for start, record in self.timeline.records.items()
        }
        series = {}
        for key, every in self.records.items():
            records = {start: each for start, each in every.items() if each.score_rows is not None}
            if reference := self.timeline.reference_among(records):
                counts = {
                    start: WeightedCounts.unweighted(record.score_rows or [])
                    for start, record in records.items()
                    if edges[start] == edges[reference[-1]]
                    and len(record.score_rows or []) == len(records[reference[-1]].score_rows or [])
                }
                series[key] = DriftSeries(counts, [start for start in reference if start in counts])
        return series

    def drift_of_the_rest(self, key: SliceKey, start: date) -> Drift | None:
        """The score drift of the column's other slices together, at this period's mix of them."""
        others = [
            (each.periods[start], each.pooled)
            for other, each in self.drifts.items()
            if other[0] == key[0] and other != key and start in each.periods
            if each.pooled.weight.any()
        ]
        if not others:
            return None
        now = WeightedCounts.total_of(own for own, _ in others)
        then = np.sum([usual.shares * own.weight.sum() for own, usual in others], axis=0)
        return Drift.between(now, WeightedCounts.unweighted(then))
