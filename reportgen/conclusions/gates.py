"""Which gate came closest to failing, and what would mend one that failed."""

from reportgen.checks.gates import clears
from reportgen.metrics.registry import MetricSet
from reportgen.result.conclusions import NextStep, OperatingPoint
from reportgen.result.judgement import GateResult
from reportgen.result.model import Sweep
from reportgen.result.report import Result


def closest_gate(result: Result) -> int | None:
    """When every gate passes, the position of the one with the least to spare."""
    if not (result.gates and all(gate.passed for gate in result.gates)):
        return None
    metrics = result.config.metric_set
    margins = [comparable_margin(gate, metrics) for gate in result.gates]
    return margins.index(min(margins))


def comparable_margin(gate: GateResult, metrics: MetricSet) -> float:
    """What the gate has to spare, on a scale that all metrics share."""
    margin = gate.margin_of(gate.tested or 0.0, metrics)
    # Cost is not on the others' scale of 0 to 1, so its margin is taken as a share of its limit.
    return margin / (abs(gate.limit) or 1) if gate.metric == "cost" else margin


def step_after_failure(result: Result, gate: GateResult) -> NextStep:
    """The smallest step that could pass a failed gate: more rows, a threshold, a better model."""
    if gate.tested is None or gate.value is None:
        return NextStep(action="undefined")
    metrics = result.config.metric_set
    if gate.bound == "interval" and clears(gate, gate.value, metrics):
        return NextStep(action="more_rows")
    if point := _point_that_passes(gate, result.models[gate.model].sweep, metrics):
        return NextStep(action="other_threshold", operating_point=point)
    return NextStep(action="improve")


def _point_that_passes(
    gate: GateResult, sweep: Sweep | None, metrics: MetricSet
) -> OperatingPoint | None:
    """For a plain gate on recall or precision: the threshold that costs the other one least."""
    is_plain = (
        gate.kind == "min"
        and gate.bound == "value"
        and not (gate.slice or gate.class_ or gate.sample)
    )
    if not (sweep and is_plain and gate.metric in ("recall", "precision")):
        return None
    points = zip(sweep.cuts, sweep.precision, sweep.recall, strict=True)
    passing = [
        OperatingPoint(threshold=threshold, precision=precision, recall=recall)
        for threshold, precision, recall in points
        if precision
        and recall
        and clears(gate, recall if gate.metric == "recall" else precision, metrics)
    ]
    return passing[0 if gate.metric == "recall" else -1] if passing else None
