"""Measures a gate within each group and pools it, where pooled values lead the report.

Its worst case is pooled likewise, from the worst case of each group.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from reportgen.core.estimate import Estimate
from reportgen.evaluation.groups import Groups, Pooling, groups_of
from reportgen.evaluation.slices import has_weight
from reportgen.evaluation.worst_case import GatedModel
from reportgen.result.cases import GatedCases
from reportgen.sample.rows import Sample, scored_rows
from reportgen.tasks.missing_outputs import Limit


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
    def unpooled(self) -> Estimate:
        found: Estimate = getattr(self.overall, self.key)
        return found

    @cached_property
    def groups(self) -> Groups:
        models = self.gated.models if self.key == "difference" else [self.gated.model]
        return Groups(self.pooling, scored_rows(self.gated.tested_rows(self.rows), *models))

    @cached_property
    def within(self) -> dict[int, Estimate]:
        return {
            at: getattr(self.gated.with_estimates(self.overall, rows, is_whole=False), self.key)
            for at, rows in self.groups.having(self.limit.of_class).items()
        }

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
            return self.groups.pooled(name, self.within, overall)
        after, before = map(self._value_of, self.gated.models)
        if before is None or after is None:
            return Estimate(value=None, reason="undefined-for-a-model")
        return self.groups.difference(name, self.within, overall, after - before)

    def _value_of(self, model: str) -> float | None:
        whole, limit = self.gated.measured[model], self.limit
        own = {at: limit.estimate(whole.on(self.groups.rows[at])) for at in self.within}
        overall = limit.estimate(whole.on(self.groups.whole))
        return self.groups.pooled(limit.name, own, overall).value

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
    return {kind: PooledLimit(gated, pooling, kind, rows, overall) for kind in gated.limits}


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
    return counted.replacing(groups=groups)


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
    """Likewise for those of `rows` that have no slice, and so could be in these `slices`."""
    first = next(iter(limits.values()))
    if len(first.groups.rows) < 2 or not bounded.unsliced:
        return bounded
    blank, groups = bounded.replacing(unsliced=None), groups_of(rows, first.pooling.by)
    parts = {at: GatedModel.with_strays(first.gated, blank, groups[at], slices) for at in groups}

    def worst(kind: str, own: PooledLimit) -> Estimate | None:
        bounds = {at: each.unsliced[kind].worst for at, each in parts.items() if each.unsliced}
        if bounds.keys() - own.groups.rows.keys():
            return None
        return own.at_worst(lambda at: bounds.get(at, own.within.get(at)))

    unsliced = {k: b.replacing(worst=worst(k, limits[k])) for k, b in bounded.unsliced.items()}
    return bounded.replacing(unsliced=unsliced)
