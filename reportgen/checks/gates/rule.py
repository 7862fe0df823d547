"""The one rule that says whether a gate is met, not met or not shown.

A gate starts out as not shown, and is met only if nothing in the account of its rows leaves a
doubt. Reviews and monitors, classes, slices, samples and fairness groups all come through `decide`.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from reportgen.checks.registry import ROUNDING
from reportgen.core.estimate import Estimate
from reportgen.metrics.registry import MetricSet
from reportgen.result.cases import Cases
from reportgen.result.comparison import MOST_GROWTH
from reportgen.result.judgement import GateReason, GateResult, MissingEvidence

FEWEST_CASES = 10
# With twice the rows at which a 95% interval just clears the limit, it does so in 80% of samples.
GROWTH_FOR_POWER = 2


@dataclass(frozen=True)
class Unseen:
    """Rows that a gate is about and that its estimate leaves out, or counts twice."""

    reason: GateReason  # what the gate says if they could decide it
    missing: MissingEvidence | None  # which rows they are, unless the reason says it
    # The estimate if they all fell in the worst way for this limit. None: there is no bound.
    worst: Estimate | None = None


@dataclass(frozen=True)
class Leeway:
    """How far the way of measuring may have put an estimate off, which no interval shows."""

    reason: GateReason  # what the gate says if that could decide it
    too_high: float
    too_low: float


@dataclass(frozen=True)
class GateRows:
    """The account of every row that one limit is about."""

    cases: Sequence[Cases]  # those that the estimate rests on; with none, nothing is shown
    min_cases: int | None = None  # the author's floor of evidence
    unseen: Sequence[Unseen] = ()  # without an output, a slice or a label; or a few copies
    is_only_slice: bool = False  # the gate's column does not really divide the rows
    are_repeated: bool = False  # copies make the interval too narrow
    are_unevenly_copied: bool = False  # which moves the value too
    leeway: Sequence[Leeway] = ()


def decide(gate: GateResult, estimate: Estimate, rows: GateRows, metrics: MetricSet) -> GateResult:
    """The gate, which comes untested, with its outcome and the reason if it is not shown."""
    cases = [each.replacing(needed=_needed(gate, each, rows.min_cases)) for each in rows.cases]
    gate = _measured(gate, estimate, metrics).replacing(cases=cases)
    if unbounded := next((each for each in rows.unseen if each.worst is None), None):
        return gate.replacing(tested=None, reason=unbounded.reason, missing=unbounded.missing)
    if gate.tested is None or gate.value is None:
        cause = estimate.reason or "no-interval"
        return gate.replacing(reason="one-slice" if rows.is_only_slice else cause)
    if not cases or gate.lacking:
        return gate.replacing(reason="too-few-rows" if cases else "rows-gone")
    down, up = -sum(each.too_high for each in rows.leeway), sum(e.too_low for e in rows.leeway)
    worse, better = (down, up) if gate.is_floor(metrics) else (up, down)
    if not clears(gate, gate.value + better, metrics):
        return gate.replacing(outcome="not_met")
    if not clears(gate, gate.value, metrics):
        return gate.replacing(reason=rows.leeway[0].reason)
    if rows.is_only_slice:
        return gate.replacing(reason="one-slice")
    if rows.are_unevenly_copied or (rows.are_repeated and gate.bound == "interval"):
        return gate.replacing(reason="rows-repeated")
    if not clears(gate, gate.tested, metrics):
        spare = gate.margin_of(gate.value, metrics)
        if not gate.groups:  # more rows in the same groups need not narrow it
            cases = _to_settle(cases, abs(gate.value - gate.tested), spare)
        return gate.replacing(reason="too-few-rows", cases=cases)
    if not clears(gate, gate.tested + worse, metrics):
        return gate.replacing(reason=rows.leeway[0].reason, worst=gate.tested + worse)
    for unseen in rows.unseen:
        assert unseen.worst is not None
        worst = _measured(gate, unseen.worst, metrics).tested
        worst = None if worst is None else worst + worse
        if worst is None or not clears(gate, worst, metrics):
            return gate.replacing(reason=unseen.reason, missing=unseen.missing, worst=worst)
    return gate.replacing(outcome="met", passed=True)


def _needed(gate: GateResult, cases: Cases, min_cases: int | None) -> int | None:
    """The floor of evidence for one kind of row."""
    if not cases.is_denominator:
        return min_cases or max(FEWEST_CASES, cases.needed or 0)
    if gate.kind == "max_drop":
        return None
    needed = rows_for_one_error(1 - gate.limit if gate.kind == "min" else gate.limit)
    return min(needed, min_cases or needed)


def rows_for_one_error(allowed: float) -> int:
    """The fewest rows in which one error is no more than the allowed share.

    No number of rows serves a share of 0, which needs only the usual floor.

    >>> rows_for_one_error(1 - 0.99), rows_for_one_error(0.03), rows_for_one_error(0)
    (100, 34, 10)
    """
    return math.ceil(round(1 / allowed, 6)) if allowed > ROUNDING else FEWEST_CASES


def _to_settle(cases: list[Cases], reach: float, spare: float) -> list[Cases]:
    """Adds how many cases would shrink an interval's `reach` to the `spare` that the value has."""
    if spare <= 0 or (reach / spare) ** 2 > MOST_GROWTH:
        return cases
    growth = GROWTH_FOR_POWER * (reach / spare) ** 2
    return [
        each.replacing(would_settle=math.ceil(float(f"{each.worth * growth:.2g}")))
        for each in cases
    ]


def clears(gate: GateResult, value: float, metrics: MetricSet) -> bool:
    """Whether the value meets the gate's limit, allowing for floating-point rounding."""
    return gate.margin_of(value, metrics) >= -ROUNDING * max(abs(gate.limit), 1e-3)


def _measured(gate: GateResult, estimate: Estimate, metrics: MetricSet) -> GateResult:
    """The gate with the estimate's value and interval, and the number that must clear the limit."""
    gate = gate.replacing(value=estimate.value, low=estimate.low, high=estimate.high)
    if gate.bound == "value":
        return gate.replacing(tested=estimate.value)
    if not gate.is_floor(metrics):
        return gate.replacing(tested=estimate.high)
    if estimate.cautious_low is None:
        return gate.replacing(tested=estimate.low)
    return gate.replacing(tested=estimate.cautious_low, interval_end=estimate.low)
