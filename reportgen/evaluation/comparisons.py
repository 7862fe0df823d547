"""Paired differences between models, and whether each is better, worse or inconclusive."""

import math
from collections.abc import Iterable, Iterator, Mapping

import numpy as np

from reportgen.config.gate import Gate
from reportgen.config.schema import Config
from reportgen.core.estimate import Estimate
from reportgen.core.weights import WeightedCounts, whole_if_possible
from reportgen.evaluation.slices import has_weight
from reportgen.inference.distributions import POWER, Confidence, normal_quantile, student_tail
from reportgen.inference.from_influence import cautious_margin
from reportgen.inference.paired import PairedTest
from reportgen.inference.unpaired import holm
from reportgen.metrics.metric import Metric
from reportgen.result.comparison import Changes, ClassChange, Comparison, GatedDifference, Outcome
from reportgen.result.model import Metrics, ModelResult
from reportgen.sample.fields import SliceValue
from reportgen.sample.partition import Partition
from reportgen.tasks.registry import gated_metric
from reportgen.tasks.task import Measurement, Pairing, Settings

ROUNDING = 1e-13


def difference(
    metric: Metric,
    before: Estimate,
    after: Estimate,
    test: PairedTest | None,
    confidence: Confidence,
) -> Comparison:
    """`after` minus `before`, with the interval and the p-value that the paired test gives."""
    if before.value is None or after.value is None or test is None:
        return Comparison(value=None, reason="undefined-for-a-model")
    value, se, method = after.value - before.value, test.se, test.method
    confidence = confidence.with_degrees(test.degrees)
    too_few = test.has_few_rows or "wilson-conservative" in (before.method, after.method)
    if (se < ROUNDING or metric.has_own_scale) and None in (before.low, after.low):
        return Comparison(value=value)  # an unbounded metric that shows no spread has no interval
    if se < ROUNDING and (too_few or abs(value) > ROUNDING):
        # The rows show no spread, which on little data proves nothing: use each model's own.
        se, method = math.hypot(before.margin, after.margin) / confidence.z, "wilson-conservative"
    p_value = _p_value(value, se, test.degrees)
    low, high = test.interval or (value - confidence.z * se, value + confidence.z * se)
    if test.rao_test:
        score_low, score_high = test.rao_test.interval(value, confidence.z)
        low, high = min(low, score_low), max(high, score_high)
        p_value = max(p_value, test.rao_test.p_value(value))
    if test.exact_p_value is not None:
        p_value = test.exact_p_value
    low, high = min(low, value), max(high, value)
    if test.tuning_error:
        low, high = test.tuning_error.widened(value, low, high)
        # The side that faces zero decides, so that the p-value agrees with the interval.
        se = max(se, (value - low if value > 0 else high - value) / confidence.z)
        p_value, method = max(p_value, _p_value(value, se, test.degrees)), "bootstrap-tuned"
    cautious_low = None
    if test.worst_row is not None:
        margin = cautious_margin(
            value - low, confidence.z, worst_row=test.worst_row, skew=test.skew
        )
        cautious_low = max(value - margin, -metric.span)
    p_value = max(p_value, test.swap_p_value)
    if test.swap_p_value >= 1 - confidence.level:  # the interval must not claim more than the test
        low, high = min(low, 0.0), max(high, 0.0)
        cautious_low = cautious_low and min(cautious_low, low)
    return Comparison(
        value=value,
        low=max(low, -metric.span),
        high=min(high, metric.span),
        cautious_low=cautious_low,
        se=se,
        method=method,
        p_value=p_value,
    )


def _p_value(value: float, se: float, degrees: float) -> float:
    return 2 * student_tail(abs(value) / se, degrees) if se > 0 and abs(value) > ROUNDING else 1.0


def compare(name: str, first: Measurement, second: Measurement) -> Comparison:
    """The second model minus the first, in one metric."""
    if not has_weight(first.sample):  # as for a multilabel class that these rows have no label for
        return Comparison(value=None, reason="no-labels")
    test = first.pair(second).tests.get(name)
    metric, confidence = first.settings.metrics[name], first.settings.confidence
    return difference(metric, first.metrics[name], second.metrics[name], test, confidence)


def reversed_comparison(comparison: Comparison) -> Comparison:
    """The first model minus the second. No gate tests it, so it has no cautious bound."""
    ends = {"value": comparison.value, "low": comparison.high, "high": comparison.low}
    turned = {key: 0.0 - end for key, end in ends.items() if end is not None}
    return comparison.replacing(**turned, cautious_low=None)


def differences(
    before: Metrics, after: Metrics, tests: Mapping[str, PairedTest], settings: Settings
) -> dict[str, Comparison]:
    """`difference`, for each metric in `before`."""
    return {
        name: difference(
            settings.metrics[name], before[name], after[name], tests.get(name), settings.confidence
        )
        for name in before
    }


def with_outcome(
    metric: Metric,
    comparison: Comparison,
    corrected_p: float,
    *,
    tests: int,
    rows: int,
    level: float,
) -> Comparison:
    """Adds better, worse or inconclusive and, for the last, the rows that would settle it."""
    assert comparison.value is not None
    if not metric.has_direction:
        return comparison
    outcome: Outcome = "inconclusive"
    needed = None
    if corrected_p < 1 - level:
        improved = (comparison.value > 0) == metric.higher_is_better
        outcome = "better" if improved else "worse"
    elif abs(comparison.value) > ROUNDING and comparison.se and not comparison.is_pooled:
        deviates = normal_quantile(1 - (1 - level) / tests / 2) + normal_quantile(POWER)
        growth = max((deviates * comparison.se / comparison.value) ** 2, 1.2)
        needed = int(float(f"{min(rows * growth, 1e15):.2g}") + 0.5)
    return comparison.replacing(outcome=outcome, rows_needed=needed)


def with_outcomes(
    comparisons: dict[str, dict[str, Comparison]], rows: int, settings: Settings
) -> dict[str, dict[str, Comparison]]:
    """Adds the outcomes to comparisons by challenger and metric.

    Each metric's p-values are Holm-corrected across the challengers.
    """
    level = settings.confidence.level
    result = {model: dict(each) for model, each in comparisons.items()}
    for name in next(iter(comparisons.values()), {}):
        tested = {
            model: p_value
            for model, each in comparisons.items()
            if (p_value := each[name].p_value) is not None
        }
        for model, corrected in zip(tested, holm(list(tested.values())), strict=True):
            comparison = comparisons[model][name]
            result[model][name] = with_outcome(
                settings.metrics[name],
                comparison,
                corrected,
                tests=len(tested),
                rows=rows,
                level=level,
            )
    return result


def changes_of(pairing: Pairing, classes: tuple[str, ...]) -> Changes:
    """The weight of the rows that the second model fixes and breaks."""
    fixed, broken = (
        dict(zip(classes, map(whole_if_possible, counts.weight), strict=True))
        for counts in (pairing.fixed, pairing.broken)
    )
    totals = pairing.changed_rows or WeightedCounts.stack(pairing.fixed.sum(), pairing.broken.sum())
    return Changes(
        fixed=whole_if_possible(totals.weight[0]),
        broken=whole_if_possible(totals.weight[1]),
        fixed_by_class=fixed,
        broken_by_class=broken,
        is_weighted=None if np.array_equal(totals.weight, totals.rows) else True,
    )


# Paired comparisons within a class, a slice or a sample, for the gates on `max_drop`.


def gated_differences(
    measured: Mapping[str, Measurement], config: Config
) -> Iterator[GatedDifference]:
    """Each gated model minus the baseline, wherever a gate names a class or a slice column."""
    for gate in config.gates:
        if not gate.sample and (gate.class_ or gate.slice):
            yield from differences_under(gate, measured, config)


def differences_under(
    gate: Gate, measured: Mapping[str, Measurement], config: Config
) -> Iterator[GatedDifference]:
    """The differences from the baseline that one `max_drop` gate tests, by model and slice."""
    if gate.counts_flips or not gate.is_paired:
        return
    baseline = measured[config.baseline_model]
    facts = baseline.sample.facts
    metric = gated_metric(gate, config, facts.task)
    index = facts.named[gate.class_] if gate.class_ else None
    for model in config.models_under(gate):
        for value, first, second in _in_each_slice(baseline, measured[model], gate.slice):
            if index is not None:
                first, second = first.both_for_class(second, index)
            yield GatedDifference(
                model=model,
                metric=metric,
                label=None if index is None else facts.classes[index],
                slice=gate.slice,
                slice_value=value,
                difference=compare(metric, first, second),
            )


def _in_each_slice(
    first: Measurement, second: Measurement, column: str | None
) -> Iterator[tuple[str | None, Measurement, Measurement]]:
    if column is None:
        yield None, first, second
        return
    for value, subset in Partition(first.sample, SliceValue(column)).subsets():
        if has_weight(subset):
            yield first.sample.facts.slices[column][value], first.on(subset), second.on(subset)


# Which classes got worse: each class's paired difference from the baseline.


def with_class_changes(
    models: Mapping[str, ModelResult],
    by_challenger: Mapping[str, Iterable[ClassChange]],
    settings: Settings,
) -> dict[str, ModelResult]:
    """Adds to each challenger its change from the baseline in each class.

    P-values are Holm-corrected across classes and challengers. Classes that got worse come first,
    then by the size of the fall.
    """
    level = settings.confidence.level
    found = [
        (name, change)
        for name, own in by_challenger.items()
        for change in own
        if change.difference.p_value is not None
    ]
    corrected = holm([change.difference.p_value or 0.0 for _, change in found])
    by_model: dict[str, list[ClassChange]] = {}
    for (name, change), p_value in zip(found, corrected, strict=True):
        metric = settings.metrics[change.metric]
        judged = with_outcome(
            metric, change.difference, p_value, tests=len(found), rows=0, level=level
        )
        judged = judged.replacing(rows_needed=None)
        by_model.setdefault(name, []).append(change.replacing(difference=judged))
    for changes in by_model.values():
        changes.sort(key=lambda each: (each.difference.outcome != "worse", each.difference.value))
    return {name: each.replacing(class_changes=by_model.get(name)) for name, each in models.items()}


def class_changes(
    first: Measurement, second: Measurement, *results: ModelResult
) -> Iterator[ClassChange]:
    """The second model minus the first, in each class. Their `results` spare measuring them."""
    settings, by_class = first.settings, [each.per_class for each in results]
    for label, metric, test in first.class_tests(second):
        by_class = by_class or [first.per_class(), second.per_class()]
        before, after = (each[label][metric] for each in by_class)
        change = difference(settings.metrics[metric], before, after, test, settings.confidence)
        yield ClassChange(label=label, metric=metric, difference=change)
