"""Gates. A value that is undefined never passes, nor does one whose rows are missing."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import get_args

from reportgen.checks.context import ROUNDING, CheckContext
from reportgen.checks.missing_evidence import emptied_slices, much_unscored, unscored_in
from reportgen.config.gate import Gate, same_sample
from reportgen.config.metric_names import PSI
from reportgen.estimate import Estimate, undefined
from reportgen.metrics.registry import MetricSet
from reportgen.result.fairness import GroupFairness, reference_of
from reportgen.result.judgement import GateKind, GateResult, MissingEvidence, SkippedSlice
from reportgen.result.model import ModelResult, Slice
from reportgen.result.samples import ModelInSample
from reportgen.tasks.registry import gated_metric


@dataclass(frozen=True)
class GatedRows:
    """One model on the rows that a gate tests: all of them, a slice or a sample."""

    measured: ModelResult | Slice | GroupFairness | ModelInSample | None
    slice_value: str | None = None
    sample: str | None = None
    missing: MissingEvidence | None = None


Selection = tuple[list[GatedRows], dict[str, int]]  # to test; and the rows of each slice too small


def apply_gates(context: CheckContext) -> tuple[list[GateResult], list[SkippedSlice]]:
    """Tests each limit on each of its models and slices; also gives the slices that it skipped."""
    results: list[GateResult] = []
    skipped: list[SkippedSlice] = []
    for gate in context.config.gates:
        metric = gated_metric(gate, context.config, context.evaluation.task)
        for name in context.config.models_under(gate):
            places, small = _gated_rows(context, gate, name)
            skipped += [
                SkippedSlice(
                    metric=metric,
                    model=name,
                    slice=gate.slice or "",
                    slice_value=value,
                    rows=rows,
                    min_rows=gate.min_rows or 0,
                )
                for value, rows in small.items()
            ]
            # With every slice skipped, the gate has shown nothing, and fails.
            for place in places or [GatedRows(None)]:
                results += _results(context, gate, metric, name, place)
    return with_skips_marked(results, skipped), skipped


def clears(gate: GateResult, value: float, metrics: MetricSet) -> bool:
    """Whether the value meets the gate's limit, allowing for floating-point rounding."""
    return gate.margin_of(value, metrics) >= -ROUNDING * max(abs(gate.limit), 1e-3)


def with_skips_marked(gates: list[GateResult], skipped: list[SkippedSlice]) -> list[GateResult]:
    """Sets `every_slice_skipped` on the gates that were left with no slice to test."""
    affected = {(each.model, each.metric, each.slice) for each in skipped}
    return [
        gate.replacing(every_slice_skipped=True)
        if gate.slice_value is None and (gate.model, gate.metric, gate.slice) in affected
        else gate
        for gate in gates
    ]


def _gated_rows(context: CheckContext, gate: Gate, name: str) -> Selection:
    model = context.models.get(name)
    if model and gate.slice and gate.compares_groups:
        return _in_groups(context, gate, gate.slice, model)
    if model and gate.slice:
        return _in_slices(context, gate, gate.slice, model.slices.get(gate.slice, {}))
    if gate.sample or gate.metric == PSI:
        return list(_in_sample(context, gate, name)), {}
    return [GatedRows(model, missing=much_unscored(context, gate, context.data.account))], {}


def _in_groups(context: CheckContext, gate: Gate, column: str, model: ModelResult) -> Selection:
    """As `_in_slices`, less the reference group, on whose rows all the others' results rest."""
    groups = (model.fairness or {}).get(column, {})
    places, small = _in_slices(context, gate, column, groups)
    reference = reference_of(groups)
    lost = next((place.missing for place in places if place.slice_value == reference), None)
    others = [
        replace(place, missing=place.missing or lost)
        for place in places
        if place.slice_value != reference
    ]
    return others, {value: rows for value, rows in small.items() if value != reference}


def _in_slices(
    context: CheckContext, gate: Gate, column: str, slices: Mapping[str, Slice | GroupFairness]
) -> Selection:
    """The slices to test, and the sizes of those skipped for having under `min_rows`.

    Rows that were left out count towards a slice's size, so that losing them cannot skip it.
    """
    emptied = emptied_slices(context, column, slices) if slices else {}
    sizes = emptied | {
        value: each.rows + unscored_in(context, column, value) for value, each in slices.items()
    }
    places = [
        GatedRows(None, value, missing=MissingEvidence(rows=rows))
        for value, rows in emptied.items()
    ]
    for value, each in slices.items():
        missing = much_unscored(
            context, gate, context.data.account, slice_value=value, rows=each.rows
        )
        places.append(GatedRows(each, value, missing=missing))
    small = {value: rows for value, rows in sizes.items() if rows < (gate.min_rows or 0)}
    return [place for place in places if place.slice_value not in small], small


def _in_sample(context: CheckContext, gate: Gate, model: str) -> Iterator[GatedRows]:
    samples = context.evaluation.samples or {}
    references = [each for each in samples.values() if each.role == "reference"]
    for name, sample in samples.items():
        if same_sample(gate.sample, name) if gate.sample else sample.role == "judged":
            losses = (
                much_unscored(context, gate, each.account or context.data.account)
                for each in [sample, *(references if gate.metric == PSI else [])]
            )
            missing = next(filter(None, losses), None)
            yield GatedRows(sample.models.get(model), sample=name, missing=missing)


def _results(
    context: CheckContext, gate: Gate, metric: str, model: str, place: GatedRows
) -> Iterator[GateResult]:
    for kind in get_args(GateKind):
        if (limit := getattr(gate, kind)) is None:
            continue
        untested = GateResult.model_validate(
            {
                "metric": metric,
                "model": model,
                "class": context.data.gated_classes.get(gate.class_ or ""),
                "slice": gate.slice,
                "slice_value": place.slice_value,
                "sample": place.sample or gate.sample,
                "kind": kind,
                "bound": gate.bound,
                "value": None,
                "tested": None,
                "limit": limit,
                "passed": False,
            }
        )
        estimate = _estimate(context, untested, place)
        untested = untested.replacing(value=estimate.value)
        if place.missing:
            yield untested.replacing(reason="rows-missing", missing=place.missing)
        else:
            yield _tested(untested, estimate, context.metrics)


def _estimate(context: CheckContext, gate: GateResult, place: GatedRows) -> Estimate:
    measured = place.measured
    if measured is None:
        model = context.models.get(gate.model)
        is_from_history = gate.slice and model and not (model.slices or model.fairness)
        return undefined("rows-gone" if is_from_history else "no-labels")
    if isinstance(measured, GroupFairness):
        disparity: Estimate = getattr(measured, gate.metric)
        return disparity
    if gate.kind == "max_drop":
        return _difference(context, gate)
    if gate.metric == PSI and isinstance(measured, ModelInSample):
        return measured.psi or undefined("no-labels")
    metrics = (measured.per_class or {}).get(gate.class_, {}) if gate.class_ else measured.metrics
    return metrics.get(gate.metric, undefined("no-labels"))


def _tested(gate: GateResult, estimate: Estimate, metrics: MetricSet) -> GateResult:
    if gate.bound == "value":
        tested = estimate.value
    elif gate.is_floor(metrics) and estimate.cautious_low is not None:
        tested, gate = estimate.cautious_low, gate.replacing(interval_end=estimate.low)
    else:
        tested = estimate.low if gate.is_floor(metrics) else estimate.high
    if tested is None:
        return gate.replacing(reason=estimate.reason or "no-interval")
    return gate.replacing(tested=tested, passed=clears(gate, tested, metrics))


def _difference(context: CheckContext, gate: GateResult) -> Estimate:
    evaluation = context.evaluation
    differences = evaluation.gated_differences
    if gate.sample and evaluation.samples:
        differences = evaluation.samples[gate.sample].gated_differences
    elif gate.class_ is None and gate.slice is None:
        return evaluation.comparisons.get(gate.model, {}).get(gate.metric, undefined("rows-gone"))
    wanted = (gate.model, gate.metric, gate.class_, gate.slice, gate.slice_value)
    matches = (
        each.difference
        for each in differences
        if (each.model, each.metric, each.label, each.slice, each.slice_value) == wanted
    )
    return next(matches, undefined("no-labels"))
