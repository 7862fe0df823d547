"""Each gate's models, slices and samples, with the estimate and the rows that the rule is given."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import get_args

from reportgen.checks.gates.against import start_of
from reportgen.checks.gates.rule import GateRows, Leeway, Unseen, decide
from reportgen.checks.gates.unlabelled import missing_labels
from reportgen.checks.registry import CheckContext
from reportgen.config.gate import Gate, same_sample
from reportgen.config.names import PSI
from reportgen.config.segments import OUTSIDE
from reportgen.core.estimate import Estimate, undefined
from reportgen.evaluation.gates.cases import (
    are_tested_together,
    emptied_slices,
    known_groups,
    small_slices,
)
from reportgen.inference.unpaired import unpaired_difference
from reportgen.metrics.registry import split_name
from reportgen.result.breakdowns import GroupFairness, reference_of
from reportgen.result.cases import Cases, GatedCases
from reportgen.result.data import RepeatedUnits
from reportgen.result.judgement import GateKind, GateResult, MissingEvidence, SkippedSlice
from reportgen.result.model import ModelResult, Slice
from reportgen.result.report import ModelInSample
from reportgen.tasks.missing.slices import unnamed_slices
from reportgen.tasks.registry import gated_metric


@dataclass(frozen=True)
class GatedRows:
    """One model on the rows that a gate tests: all of them, a slice or a sample."""

    measured: ModelResult | Slice | GroupFairness | ModelInSample | None
    slice_value: str | None = None
    sample: str | None = None
    missing: MissingEvidence | None = None  # set if the slice has no row in the tables
    pooled: list[str] | None = None  # the small slices, which are tested together
    is_only_slice: bool = False
    counted: GatedCases | None = None
    named: Sequence["GatedRows"] = ()  # if this slice has no name: those that have one


Selection = tuple[list[GatedRows], dict[str, int]]  # to test; and the rows of each slice too small


def apply_gates(context: CheckContext) -> tuple[list[GateResult], list[SkippedSlice]]:
    """Tests each limit on each of its models and slices; also gives the slices that it skipped."""
    results: list[GateResult] = []
    skipped: list[SkippedSlice] = []
    counted = {(c.gate, c.model, c.slice_value): c for c in context.evaluation.gated_cases}
    for number, gate in enumerate(context.config.gates):
        metric = gated_metric(gate, context.config, context.evaluation.task)
        for name in context.config.models_under(gate):
            newest = _in_newest_period(context, number, name)
            places, small = newest or _gated_rows(context, gate, name)
            if gate.slice in context.config.segments and not gate.compares_groups:
                places = [place for place in places if place.slice_value != OUTSIDE]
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
            # A reference group has cases only if its gaps could matter.
            if gate.compares_groups and not any(place.counted for place in places):
                tested = {place.slice_value for place in places} | set(small)
                cases = (c for c in counted.values() if (c.gate, c.model) == (number, name))
                places += [
                    GatedRows(None, each.slice_value)
                    for each in cases
                    if each.estimate and not each.period and each.slice_value not in tested
                ]
            # With no slice left to test, the gate has shown nothing.
            places = [
                replace(each, counted=each.counted or counted.get((number, name, each.slice_value)))
                for each in places or [GatedRows(None)]
            ]
            for place in _beside_named(places):
                results += _results(context, gate, metric, name, place)
    return with_skips_marked(results, skipped), skipped


def with_skips_marked(gates: list[GateResult], skipped: list[SkippedSlice]) -> list[GateResult]:
    """Sets `every_slice_skipped` on the gates that were left with no slice to test."""
    affected = {(each.model, each.metric, each.slice) for each in skipped}
    return [
        gate.replacing(every_slice_skipped=True)
        if gate.slice_value is None
        and not gate.pooled_slices
        and (gate.model, gate.metric, gate.slice) in affected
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
    return [GatedRows(model)], {}


def _in_newest_period(context: CheckContext, number: int, model: str) -> Selection | None:
    """Monitoring: the places of a gate that needs no label, if they have been measured."""
    gate, every = context.config.gates[number], context.evaluation.gated_cases
    own = [each for each in every if each.period and (each.gate, each.model) == (number, model)]
    if not own:
        return None
    sizes = {each.slice_value: each.cases[0].rows for each in own if each.slice_value is not None}
    small = {each.slice_value or "": each.cases[0].rows for each in own if each.estimate is None}
    places = [
        GatedRows(None, each.slice_value, pooled=each.pooled_slices, counted=each)
        for each in own
        if each.estimate
    ]
    has_no_group = any(each.estimate == Estimate(value=None) for each in own)
    if has_no_group or (sizes and not (gate.compares_groups or _divide_the_rows(places, sizes))):
        places = [replace(place, is_only_slice=True) for place in places]
    return places, small


def _in_groups(context: CheckContext, gate: Gate, column: str, model: ModelResult) -> Selection:
    """As `_in_slices`, less the reference group, on whose rows all the others' results rest."""
    groups = known_groups((model.fairness or {}).get(column, {}))
    reference = reference_of(groups)
    places, small = _in_slices(context, gate, column, groups, reference)
    others = [place for place in places if place.slice_value != reference or place.pooled]
    if places and not (others or small):
        others = [GatedRows(None, is_only_slice=True)]
    return others, small


def _in_slices(
    context: CheckContext,
    gate: Gate,
    column: str,
    slices: Mapping[str, Slice | GroupFairness],
    reference: str | None = None,
) -> Selection:
    """The slices to test, with those under `min_rows` as one, and the sizes of the latter."""
    account, sizes = context.data.account, {value: each.rows for value, each in slices.items()}
    emptied = emptied_slices(gate, sizes, account)
    small = small_slices(gate, sizes, account, but=reference)
    places = [
        GatedRows(None, value, missing=MissingEvidence(rows=rows))
        for value, rows in emptied.items()
    ]
    places += [GatedRows(each, value) for value, each in slices.items()]
    places = [place for place in places if place.slice_value not in small]
    if are_tested_together(gate, small, account):
        places.append(GatedRows(None, pooled=list(small)))
    labelled = Counter(sizes) + Counter(account.unscored_by_slice.get(column, {}))
    if not _divide_the_rows(places, labelled):
        places = [replace(place, is_only_slice=True) for place in places]
    return places, small


def _divide_the_rows(places: list[GatedRows], sizes: Mapping[str, int]) -> bool:
    """Whether two of the tested slices have a value, and most rows do."""
    values = [place.pooled or [place.slice_value or ""] for place in places]
    unnamed = unnamed_slices({*sizes, *(value for own in values for value in own)})
    named = sum(any(value not in unnamed for value in own) for own in values)
    return named > 1 and 2 * sum(sizes.get(value, 0) for value in unnamed) <= sum(sizes.values())


def _beside_named(places: list[GatedRows]) -> list[GatedRows]:
    """Gives each slice that has no name the list of the named ones."""
    slices = {place.slice_value: place for place in places if place.slice_value is not None}
    unnamed = unnamed_slices(slices)
    named = [place for value, place in slices.items() if value not in unnamed]
    return [replace(each, named=named) if each.slice_value in unnamed else each for each in places]


def _could_hide_a_slice(context: CheckContext, limit: GateResult, place: GatedRows) -> bool:
    """Whether the rows with no value are as many as some slice has, or clearly worse than all."""

    def size(rows: GatedRows) -> int:
        return rows.counted.cases[0].rows if rows.counted and rows.counted.cases else 0

    if not place.named:
        return False
    if size(place) >= min(filter(None, map(size, place.named)), default=math.inf):
        return True
    own, *others = (
        _estimate(context, limit.replacing(slice_value=each.slice_value), each)
        for each in (place, *place.named)
    )
    values = [each.value for each in others if each.value is not None]
    if not values or own.low is None or own.high is None:
        return False
    return own.high < min(values) if limit.is_floor(context.metrics) else own.low > max(values)


def _in_sample(context: CheckContext, gate: Gate, model: str) -> Iterator[GatedRows]:
    samples = context.evaluation.samples or {}
    for name, sample in samples.items():
        if same_sample(gate.sample, name) if gate.sample else sample.role == "judged":
            yield GatedRows(sample.models.get(model), sample=name)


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
                "pooled_slices": place.pooled,
                "sample": place.sample or gate.sample,
                "groups": place.counted.groups if place.counted else None,
                "period": place.counted.period if place.counted else None,
                "prevalence": place.counted.prevalence if place.counted else None,
                "kind": kind,
                "bound": gate.bound,
                "value": None,
                "tested": None,
                "limit": limit,
                "level": gate.level,
                "outcome": "not_shown",
                "passed": False,
            }
        )
        if kind == "max_drop" and gate.against:
            untested = _with_against(context, gate, untested)
        estimate = _estimate(context, untested, place)
        unseen = _unseen(context, gate, untested, place)
        cases = place.counted.cases if place.counted else []
        bias = ((place.counted and place.counted.bias) or {}).get(kind, 0.0)
        if untested.against:
            start = start_of(context, gate, untested, place.counted)
            untested = untested.replacing(against_value=start.estimate.value)
            cases, unseen = cases and [*cases, *start.cases], start.unseen_in_fall(estimate, unseen)
            estimate, bias = unpaired_difference(start.estimate, estimate), bias - start.bias
        repeats = [
            None
            if each.of_previous
            else _repeats_in(context, None if gate.compares_groups else each.among, place)
            for each in cases
        ]
        if few := next((each for each in repeats if each and each.are_few), None):
            unseen += _few_copies(context, untested, estimate, few)
        repeats = [None if each and each.are_few else each for each in repeats]
        rows = GateRows(
            cases=list(map(_distinct, cases, repeats)),
            min_cases=gate.min_cases,
            unseen=unseen,
            is_only_slice=place.is_only_slice or _could_hide_a_slice(context, untested, place),
            are_repeated=any(repeats),
            are_unevenly_copied=any(each.are_uneven for each in repeats if each),
            leeway=list(_leeway(context, untested, bias)),
        )
        result = _with_counts(decide(untested, estimate, rows, context.metrics), place.counted)
        yield result.replacing(low=None, high=None) if context.config.intervals == "off" else result


def _leeway(context: CheckContext, limit: GateResult, bias: float) -> Iterator[Leeway]:
    """From the `bias` that small groups give a pooled value, and from binned scores."""
    too_high, too_low = max(bias, 0.0), max(-bias, 0.0)
    if limit.bound == "interval" and not limit.is_paired:  # its ends allow for the bias already
        too_high, too_low = (0.0, too_low) if limit.is_floor(context.metrics) else (too_high, 0.0)
    if too_high or too_low:
        yield Leeway("small-groups", too_high, too_low)
    if error := _binning_error(context, limit.metric) * (2 if limit.kind == "max_drop" else 1):
        yield Leeway("scores-binned", error, error)


def _binning_error(context: CheckContext, metric: str) -> float:
    """The most that the unknown order inside the bins could move an area; 0 for other metrics."""
    if (binning := context.data.binning) is None:
        return 0.0
    name, auc = split_name(metric)[0], binning.roc_auc_error
    if (own := context.config.metrics.get(name)) and own.max_fpr:
        return auc / (own.max_fpr * (2 - own.max_fpr))  # by McClish's scaling
    errors = {"roc_auc": auc, "gini": 2 * auc, "average_precision": binning.average_precision_error}
    return errors.get(name, 0.0)


def _with_against(context: CheckContext, gate: Gate, limit: GateResult) -> GateResult:
    if (typed := gate.against_sample) is None:
        return limit.replacing(against="previous")
    names = (name for name in context.evaluation.samples or () if same_sample(typed, name))
    return limit.replacing(against="sample", against_sample=next(names, typed))


def _repeats_in(
    context: CheckContext, reference: str | None, place: GatedRows
) -> RepeatedUnits | None:
    """What repeats among the rows of the reference sample or, with none, those of the place."""
    hints, samples = context.data.hints, context.evaluation.samples or {}
    name = reference or place.sample
    if name is None or samples[name].role == "judged":
        return hints.repeated
    return hints.repeated_in_samples.get(name)


def _few_copies(
    context: CheckContext, limit: GateResult, estimate: Estimate, copies: RepeatedUnits
) -> list[Unseen]:
    """The estimate without the copies, if they all suit the limit as well as a row can."""
    metric = context.metrics.get(limit.metric)
    if metric is None or not metric.has_direction:
        return []
    lowest, highest = metric.lowest, metric.highest
    if limit.kind == "max_drop":
        lowest, highest = -metric.span, metric.span
    best = highest if limit.is_floor(context.metrics) else lowest
    # Squared, since a ranking rests on pairs of rows.
    distinct = min([copies.units / copies.lines, *copies.distinct_shares.values()]) ** 2
    ends = estimate.model_dump(include={"value", "low", "high", "cautious_low"}, exclude_none=True)
    if not (ends and math.isfinite(best)):
        return []
    worst = Estimate(**{name: best + (end - best) / distinct for name, end in ends.items()})
    return [Unseen("rows-repeated", None, worst)]


def _distinct(cases: Cases, repeated: RepeatedUnits | None) -> Cases:
    """The cases, less the share of them that only repeats other rows."""
    if repeated is None:
        return cases
    label = cases.label if cases.of == "positives" else None
    share = repeated.distinct_shares.get(label or "", repeated.units / repeated.lines)
    distinct = round(cases.rows * share)
    return (
        cases.replacing(worth=distinct, unit="distinct_rows") if distinct < cases.worth else cases
    )


def _with_counts(gate: GateResult, counted: GatedCases | None) -> GateResult:
    """Adds a rate's rows, unless weights make its value another than their share."""
    own = counted.counts if counted else None
    before = counted.baseline_counts if counted and gate.kind == "max_drop" else None
    if gate.value is None or gate.against or not (own and own.rows) or (before and not before.rows):
        return gate
    share = own.counted / own.rows - (before.counted / before.rows if before else 0)
    is_plain = abs(share - gate.value) < 1e-9
    return gate.replacing(counts=own, baseline_counts=before) if is_plain else gate


def _unseen(context: CheckContext, gate: Gate, limit: GateResult, place: GatedRows) -> list[Unseen]:
    """The rows that this limit is about and that its estimate leaves out."""
    if place.counted is None:
        emptied = [Unseen("rows-missing", place.missing)] if place.missing else []
        return emptied + missing_labels(context, gate, limit, None)
    unseen = []
    if gaps := (place.counted.unscored or {}).get(limit.kind):
        unseen.append(Unseen("rows-missing", MissingEvidence(unscored=gaps.rows), gaps.worst))
    if strays := (place.counted.unsliced or {}).get(limit.kind):
        unseen.append(Unseen("one-slice", MissingEvidence(unsliced=strays.rows), strays.worst))
    if unchecked := (place.counted.unchecked or {}).get(limit.kind):
        missing = MissingEvidence(unlabelled=unchecked.rows)
        unseen.append(Unseen("labels-not-random", missing, unchecked.worst))
    is_reference_group = gate.compares_groups and place.counted.estimate and not place.pooled
    if is_reference_group or limit.period:  # the newest period's gates need no label
        return unseen
    worst = (place.counted.unlabelled or {}).get(limit.kind)
    return unseen + missing_labels(context, gate, limit, worst)


def _estimate(context: CheckContext, gate: GateResult, place: GatedRows) -> Estimate:
    measured = place.measured
    if (own := place.counted) and (found := own.difference if gate.is_paired else own.estimate):
        return found
    if measured is None:
        model = context.models.get(gate.model)
        is_from_history = gate.slice and model and not (model.slices or model.fairness)
        return undefined("rows-gone" if is_from_history else "no-labels")
    if isinstance(measured, GroupFairness):
        disparity: Estimate = getattr(measured, gate.metric)
        return disparity
    if gate.is_paired:
        return _difference(context, gate)
    if gate.metric == PSI and isinstance(measured, ModelInSample):
        return measured.psi or undefined("no-labels")
    metrics = (measured.per_class or {}).get(gate.class_, {}) if gate.class_ else measured.metrics
    return metrics.get(gate.metric, undefined("no-labels"))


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
