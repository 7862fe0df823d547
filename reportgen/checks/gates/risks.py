"""Which gate is in most danger, which ones the baseline would miss, and why one is not met."""

import math
from collections.abc import Iterator

from reportgen.checks.gates.rule import clears
from reportgen.config.names import DISPARITIES, PSI
from reportgen.core.estimate import Estimate
from reportgen.metrics.registry import MetricSet, split_name
from reportgen.result.judgement import BaselineMiss, Finding, GateResult, OperatingPoint
from reportgen.result.model import Sweep
from reportgen.result.report import Result

# Which gate is in most danger.


def gates_by_danger(result: Result) -> list[int]:
    """The gates' positions: those that fail, amber ones, then those that are met.

    Within each, those not met come before those not shown, and the least to spare comes first.
    """
    metrics = result.config.metric_set

    def place(index: int) -> tuple[float, ...]:
        gate = result.gates[index]
        state = gate.passed, not gate.fails(result.fail_on), gate.outcome == "not_shown"
        return (*state, *(() if gate.outcome == "not_shown" else _spare(gate, metrics)))

    return sorted(range(len(result.gates)), key=place)


def closest_gate(result: Result) -> int | None:
    """When every gate passes, the position of the one in most danger."""
    if not (result.gates and all(gate.passed for gate in result.gates)):
        return None
    return gates_by_danger(result)[0]


def _spare(gate: GateResult, metrics: MetricSet) -> tuple[float, float]:
    """The margin in units of the gate's own noise and, for ties, on a scale that metrics share.

    The noise is the distance from the value to its interval's worse end. A gate with no interval
    counts as one whose interval just touches the limit.
    """
    margin, end = gate.margin_of(gate.tested or 0.0, metrics), _worse_end(gate, metrics)
    if end is None or gate.value is None:
        in_noise = 1.0 if gate.passed else -1.0
    else:
        noise = abs(gate.value - end)
        in_noise = margin / noise if noise else math.copysign(math.inf, margin)
    # An amount is not on the others' scale of 0 to 1, so its margin is a share of its limit.
    metric = metrics.get(gate.metric)
    return in_noise, margin / (abs(gate.limit) or 1) if metric and metric.has_own_scale else margin


def _worse_end(gate: GateResult, metrics: MetricSet) -> float | None:
    return gate.low if gate.is_floor(metrics) else gate.high


def is_met_within_noise(gate: GateResult, metrics: MetricSet) -> bool:
    """Whether the gate is met, though its interval crosses the limit."""
    end = _worse_end(gate, metrics)
    return gate.passed and end is not None and not clears(gate, end, metrics)


# The limits that the baseline would miss, though no gate holds it to them.


def baseline_misses(result: Result) -> list[BaselineMiss]:
    """One for each such limit and slice, in the order of `gates_by_danger`."""
    metrics, misses = result.config.metric_set, []
    seen = {_limit(gate) for gate in result.gates if gate.model == result.baseline}
    for index in gates_by_danger(result):
        gate = result.gates[index]
        if gate.kind == "max_drop" or gate.lacking or _limit(gate) in seen:
            continue
        if (estimate := _of_baseline(result, gate)) is None or estimate.value is None:
            continue
        seen.add(_limit(gate))
        end = estimate.low if gate.is_floor(metrics) else estimate.high
        if not clears(gate, estimate.value, metrics):
            misses.append(BaselineMiss(gate=index, value=estimate.value))
        elif gate.bound == "interval" and end is not None and not clears(gate, end, metrics):
            misses.append(BaselineMiss(gate=index, value=estimate.value, interval_end=end))
    return misses


def _limit(gate: GateResult) -> tuple[object, ...]:
    rows = gate.class_, gate.slice, gate.slice_value, gate.sample
    return gate.metric, gate.kind, gate.limit, gate.bound, *rows


def _of_baseline(result: Result, gate: GateResult) -> Estimate | None:
    """The baseline's estimate, from the table that holds the very value that the gate tested.

    None if no table does, as for small slices that were tested together.
    """
    if gate.value is None or gate.pooled_slices or not result.models:
        return None
    pairs = zip(*(_estimates(result, gate, m) for m in (gate.model, result.baseline)), strict=True)
    return next((theirs for own, theirs in pairs if own and own.value == gate.value), None)


def _estimates(result: Result, gate: GateResult, name: str) -> Iterator[Estimate | None]:
    """The model's estimates of the gate's metric and rows, in an order that all models share."""
    model, value = result.models[name], gate.slice_value or ""
    if gate.period:
        period = result.monitor.periods[gate.period].models.get(name) if result.monitor else None
        yield period.flagged_share if period and not gate.slice else None
        return
    if gate.metric in DISPARITIES:
        group = (model.fairness or {}).get(gate.slice or "", {}).get(value)
        yield getattr(group, gate.metric, None)
        return
    sample = (result.samples or {}).get(gate.sample or "")
    in_sample = sample.models.get(name) if sample else None
    if gate.metric == PSI:
        yield in_sample.psi if in_sample else None
        return
    yield model.pooled.get(gate.metric) if gate.groups else None
    yield (model.at_expected_prevalence or {}).get(gate.metric) if gate.prevalence else None
    rows = model.slices.get(gate.slice, {}).get(value) if gate.slice else in_sample or model
    if rows is not None:
        metrics = (rows.per_class or {}).get(gate.class_, {}) if gate.class_ else rows.metrics
        yield metrics.get(gate.metric)


# The findings that say why a gate is not met, or not shown.

BEHIND_REASON = {
    "too-few-rows": ("few-examples", "few-clusters"),
    "rows-repeated": ("rows-repeated",),
    "labels-not-random": ("labels-not-random", "rows-dropped"),
    "rows-missing": ("rows-unscored", "rows-dropped"),
    "hard-labels": ("hard-labels-as-scores",),
    "not-probabilities": ("score-out-of-range", "scores-not-normalised"),
    "nothing-flagged": ("class-never-predicted",),
}


def findings_behind_gates(result: Result, order: list[int]) -> list[int]:
    """The positions of the open findings that account for a gate that is not met, in `order`."""
    unmet = result.unmet_gates
    return [
        index
        for index in order
        if any(accounts_for(result, result.findings[index], gate) for gate in unmet)
    ]


def accounts_for(result: Result, finding: Finding, gate: GateResult) -> bool:
    """Whether the finding is open, and is about the very fault that this unmet gate measures."""
    if not finding.is_open or finding.model not in (None, gate.model):
        return False
    if gate.outcome == "not_shown":
        return finding.code in BEHIND_REASON.get(gate.reason or "", ())
    code, facts, metrics = finding.code, finding.facts, result.config.metric_set
    base, entry = split_name(gate.metric)[0], metrics.get(gate.metric)
    needs, label = entry.needs if entry else None, gate.class_ or result.data.positive_label
    match code:
        case "slice-underperforms" | "slice-miscalibrated":
            return (facts.get("column"), facts.get("slice")) == (gate.slice, gate.slice_value)
        case "disparate-impact":
            return gate.metric == "selection_ratio" and facts.get("column") == gate.slice
        case "miscalibrated":
            return needs == "probabilities"
        case "no-better-than-chance":
            return needs == "scores"
        case "overfit":
            is_elsewhere = gate.kind != "max_drop" and gate.sample != facts.get("reference")
            return gate.against == "sample" or (is_elsewhere and facts.get("metric") == gate.metric)
        case "segment-regressed":
            return gate.is_paired
        case "class-never-predicted":
            classes = facts.get("classes")
            is_named = label is None or (isinstance(classes, list) and label in classes)
            return is_named and base in ("recall", "f1", "f_beta", "balanced_accuracy")
        case "average-hides-class":
            return facts.get("label") == gate.class_
        case "precision-recall-gap":
            rates = {
                m: rate for m in ("precision", "recall") if isinstance(rate := facts[m], float)
            }
            return facts.get("label") == label and rates.get(base) == min(rates.values())
        case "threshold-default":
            return point_that_passes(gate, result.models[gate.model].sweep, metrics) is not None
        case "prediction-not-a-class":
            return base == "invalid_rate"
    return False


def point_that_passes(
    gate: GateResult, sweep: Sweep | None, metrics: MetricSet
) -> OperatingPoint | None:
    """For a plain gate on recall or precision: the threshold that costs the other one least."""
    is_plain = (
        gate.kind == "min"
        and gate.bound == "value"
        and not (gate.slice or gate.class_ or gate.sample or gate.groups)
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
