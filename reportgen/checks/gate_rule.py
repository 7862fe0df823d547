"""The one rule that says whether a gate is met, not met or not shown.

A gate starts out as not shown, and is met only if nothing in the account of its rows leaves a
doubt. Reviews and monitors, classes, slices, samples and fairness groups all come through `decide`.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from reportgen.checks.registry import ROUNDING
from reportgen.core.estimate import Estimate
from reportgen.metrics.registry import MetricSet
from reportgen.result.judgement import GateReason, GateResult, MissingEvidence


@dataclass(frozen=True)
class Unseen:
    """Rows that a gate is about and that its estimate leaves out."""

    reason: GateReason  # what the gate says if they could decide it
    missing: MissingEvidence  # which rows they are
    # The estimate if they all fell in the worst way for this limit. None: there is no bound.
    worst: Estimate | None = None


@dataclass(frozen=True)
class GateRows:
    """The account of every row that one limit is about."""

    unseen: Sequence[Unseen] = ()  # without an output, or without a label and unlike the others
    is_only_slice: bool = False  # the gate's column has no other value
    are_repeated: bool = False  # copies make the interval too narrow


def decide(gate: GateResult, estimate: Estimate, rows: GateRows, metrics: MetricSet) -> GateResult:
    """The gate, which comes untested, with its outcome and the reason if it is not shown."""
    gate = _measured(gate, estimate, metrics)
    if unbounded := next((each for each in rows.unseen if each.worst is None), None):
        return gate.replacing(tested=None, reason=unbounded.reason, missing=unbounded.missing)
    if gate.tested is None:
        return gate.replacing(reason=estimate.reason or "no-interval")
    if not clears(gate, gate.tested, metrics):
        return gate.replacing(outcome="not_met")
    for unseen in rows.unseen:
        assert unseen.worst is not None
        worst = _measured(gate, unseen.worst, metrics).tested
        if worst is None or not clears(gate, worst, metrics):
            return gate.replacing(reason=unseen.reason, missing=unseen.missing, worst=worst)
    if rows.is_only_slice:
        return gate.replacing(reason="one-slice")
    if rows.are_repeated and gate.bound == "interval":
        return gate.replacing(reason="rows-repeated")
    return gate.replacing(outcome="met", passed=True)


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
