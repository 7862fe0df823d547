"""Measures a gate within each group and pools it, where pooled values lead the report.

Its worst case is pooled likewise, from the worst case of each group.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial

from reportgen.core.estimate import Estimate
from reportgen.evaluation.gates.worst_case import GatedModel
from reportgen.evaluation.pooling import Groups, Pooling, groups_of
from reportgen.evaluation.slices import has_weight
from reportgen.result.breakdowns import Pooled
from reportgen.result.cases import GatedCases
from reportgen.sample.rows import Sample, scored_rows
from reportgen.tasks.missing.outputs import Limit


def gate_pooling(gated: GatedModel) -> Pooling | None:
    """How the gate's value is pooled; None if it is of all its rows together.

    So it is for fairness and flips, and where it is set against a part of an earlier report.
    """
    gate, pooling = gated.gate, Pooling.of(gated.review, gated.settings)
    is_of_part = gate.slice or gate.class_ or gate.sample
    is_of_all = gate.compares_groups or gate.counts_flips
    if pooling is None or is_of_all or (gate.against == "previous" and is_of_part):
        return None
    return pooling if all(pooling.covers(each.name) for each in gated.limits.values()) else None


@dataclass(frozen=True)
class PooledLimit:
    """One limit of a gate, on the gate's rows, whatever those lack."""

    gated: GatedModel
    pooling: Pooling
    kind: str
    rows: Sample
    overall: GatedCases  # with the estimates on all those rows together

    @property
    def limit(self) -> Limit:
        return self.gated.limits[self.kind]

    @property
    def key(self) -> str:
        """The field of GatedCases that it tests."""
        return "difference" if self.gated.is_paired(self.kind) else "estimate"

    @property
    def folds(self) -> Pooling | None:
        """The pooling inside each group, if there is one."""
        return self.pooling.in_a_group(self.limit.name)

    @property
    def unpooled(self) -> Estimate:
        found: Estimate = getattr(self.overall, self.key)
        return found

    @cached_property
    def groups(self) -> Groups:
        models = self.gated.models if self.key == "difference" else [self.gated.model]
        return Groups(self.pooling, scored_rows(self.gated.tested_rows(self.rows), *models))

    @cached_property
    def within(self) -> dict[int, Estimate]:
        def measure(rows: Sample) -> Estimate:
            counted = self.gated.with_estimates(self.overall, rows, is_whole=False)
            found: Estimate = getattr(counted, self.key)
            return found

        limit, is_difference = self.limit, self.key == "difference"
        return self.groups.each(limit.name, measure, limit.of_class, is_difference=is_difference)

    @property
    def used(self) -> list[int]:
        """The groups that the pooled value rests on."""
        return [at for at, each in self.within.items() if each.value is not None]

    @cached_property
    def estimate(self) -> Estimate:
        name, overall = self.limit.name, self.unpooled
        if len(self.groups.rows) < 2:  # such as a slice that is one of the groups
            return overall
        if self.key == "estimate":
            return self._of_models[0]
        after, before = (each.value for each in self._of_models)
        if before is None or after is None:
            return Estimate(value=None, reason="undefined-for-a-model")
        return self.groups.difference(name, self.within, overall, after - before)

    @property
    def bias(self) -> float:
        """How far small groups may put the estimate above the truth."""
        if len(self.groups.rows) < 2:
            return 0.0
        own, *baseline = (each.bias or 0.0 for each in self._of_models)
        return round(own - sum(baseline), 4)

    @cached_property
    def _of_models(self) -> list[Pooled]:
        """The model's pooled value and, for a difference, the baseline's."""

        def measure(model: str, name: str, rows: Sample) -> Estimate:
            if (self.key, name) == ("estimate", self.limit.name) and rows is self.groups.whole:
                return self.unpooled
            return replace(self.limit, name=name).estimate(self.gated.measured[model].on(rows))

        models = self.gated.models if self.key == "difference" else [self.gated.model]
        name, of_class = self.limit.name, self.limit.of_class
        return [self.groups.of_model(name, partial(measure, each), of_class) for each in models]

    def at_worst(self, worst_in: Callable[[int], Estimate | None]) -> Estimate | None:
        """The pooled estimate, moved to where the groups' worst cases put it. None: no bound."""
        measured, worst = self.estimate, {at: worst_in(at) for at in self.groups.rows}
        if measured.value is None or any(worst[at] is None for at in self.used):
            return None
        known = {at: each for at, each in worst.items() if each and each.value is not None}
        name, overall = self.limit.name, self.unpooled
        pool = self.groups.pooled if self.key == "estimate" else self.groups.difference
        found, start = pool(name, known, overall), pool(name, self.within, overall)
        if found.value is None or start.value is None:
            return None
        worse = min if self.limit.is_floor else max
        harm = worse(found.value - start.value, 0.0)
        ends = measured.model_dump(include={"low", "high", "cautious_low"}, exclude_none=True)
        own = found.model_dump(include=set(ends), exclude_none=True)
        ends = {key: worse(end + harm, own.get(key, end + harm)) for key, end in ends.items()}
        return Estimate(value=measured.value + harm, **ends)


def pooled_limits(
    gated: GatedModel, pooling: Pooling, counted: GatedCases, rows: Sample, *, is_whole: bool
) -> dict[str, PooledLimit]:
    """The gate's limits by kind. `is_whole` says that these are all the judged rows."""
    overall = gated.with_estimates(counted, rows, is_whole=is_whole)
    limits = {kind: PooledLimit(gated, pooling, kind, rows, overall) for kind in gated.limits}
    first = next(iter(limits.values()))
    if first.folds and len(first.groups.rows) < 2:
        return {kind: replace(each, pooling=first.folds) for kind, each in limits.items()}
    return limits


def with_pooled_estimates(counted: GatedCases, limits: dict[str, PooledLimit]) -> GatedCases:
    """Adds what the limits test. Groups that seem to hold the same rows count as one test set."""
    by_key = {each.key: each for each in limits.values()}
    counted = counted.replacing(**{key: each.estimate for key, each in by_key.items()})
    first = next(iter(by_key.values()))
    if (groups := len(first.used)) < 2:
        return counted
    if first.pooling.same_rows and first.gated.review.data.hints.repeated is None:
        distinct = [
            c.replacing(worth=c.worth // groups, unit="distinct_rows") for c in counted.cases
        ]
        counted = counted.replacing(cases=distinct)
    bias = {kind: each.bias for kind, each in limits.items() if each.bias}
    return counted.replacing(groups=groups, bias=bias or None)


def with_pooled_bounds(
    bounded: GatedCases, limits: dict[str, PooledLimit], unlabelled: Sample
) -> GatedCases:
    """Replaces the worst cases of all the rows together by the pooled ones.

    `unlabelled` holds the rows whose labels could matter. There is no bound if all of a group's
    rows lack something, or if such rows name no group: they could be a whole group, at any value.
    """
    first = next(iter(limits.values()))
    if len(first.groups.rows) < 2:
        return bounded
    gated, by = first.gated, first.pooling.by
    rows, others = groups_of(first.rows, by), groups_of(unlabelled, by)
    blank = bounded.replacing(unscored=None, unlabelled=None)
    parts = {at: GatedModel.with_bounds(gated, blank, rows[at], others[at]) for at in rows}
    if first.folds:
        for at in first.groups.rows:
            inner = pooled_limits(gated, first.folds, blank, rows[at], is_whole=False)
            parts[at] = with_pooled_bounds(parts[at], inner, others[at])

    def over_gaps(kind: str, own: PooledLimit) -> Estimate | None:
        def worst_in(at: int) -> Estimate | None:
            bound = (parts[at].unscored or {}).get(kind)
            return bound.worst if bound else own.within.get(at)

        emptied = (gated.tested_rows(rows[at]) for at in rows if at not in own.groups.rows)
        return None if any(map(has_weight, emptied)) else own.at_worst(worst_in)

    def over_labels(kind: str, own: PooledLimit) -> Estimate | None:
        if any(has_weight(others[at]) for at in others if at not in own.groups.rows):
            return None
        return own.at_worst(lambda at: (parts[at].unlabelled or {}).get(kind))

    return bounded.replacing(
        unscored=bounded.unscored
        and {k: b.replacing(worst=over_gaps(k, limits[k])) for k, b in bounded.unscored.items()},
        unlabelled=bounded.unlabelled
        and {k: over_labels(k, limits[k]) for k in bounded.unlabelled},
    )


def with_pooled_strays(
    bounded: GatedCases, limits: dict[str, PooledLimit], rows: Sample, slices: list[int]
) -> GatedCases:
    """Pools the worst cases of the `rows` that have no slice, and so could be in these `slices`."""
    first = next(iter(limits.values()))
    if len(first.groups.rows) < 2 or not bounded.unsliced:
        return bounded
    blank, groups = bounded.replacing(unsliced=None), groups_of(rows, first.pooling.by)
    parts = {at: GatedModel.with_strays(first.gated, blank, groups[at], slices) for at in groups}
    if first.folds:
        for at, own in first.groups.rows.items():
            inner = pooled_limits(first.gated, first.folds, blank, own, is_whole=False)
            parts[at] = with_pooled_strays(parts[at], inner, groups[at], slices)

    def worst(kind: str, own: PooledLimit) -> Estimate | None:
        bounds = {at: each.unsliced[kind].worst for at, each in parts.items() if each.unsliced}
        if bounds.keys() - own.groups.rows.keys():
            return None
        return own.at_worst(lambda at: bounds.get(at, own.within.get(at)))

    unsliced = {k: b.replacing(worst=worst(k, limits[k])) for k, b in bounded.unsliced.items()}
    return bounded.replacing(unsliced=unsliced)
