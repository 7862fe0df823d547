"""The paired tests of two models of many classes."""

import math
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from reportgen.core.weights import Floats, WeightedCounts
from reportgen.inference.from_influence import skew_of_resampled_drop
from reportgen.inference.paired import PairedTest, rate_test
from reportgen.metrics.confusion import ConfusionTable, class_metrics, resampled_class_metrics
from reportgen.metrics.count_formulas import FN, TP, ConfusionCounts, CountMetric, recall
from reportgen.metrics.forecast import ProbabilityMetric
from reportgen.metrics.ranking import RankingMetric
from reportgen.metrics.registry import split_name
from reportgen.metrics.tally import ScoreCounts
from reportgen.sample.fields import Prediction
from reportgen.tasks.counts import answer_tests
from reportgen.tasks.designs import design_of_rows, rows_for_design
from reportgen.tasks.function_metrics import function_tests
from reportgen.tasks.multiclass.estimates import (
    ClassRanking,
    CountDesigns,
    MulticlassEstimates,
    is_accuracy,
    loss_fields,
    mean_and_variance,
    row_losses,
)
from reportgen.tasks.on_request import requested_tests
from reportgen.tasks.payoffs import payoff_tests
from reportgen.tasks.rank_averages import PairedRows
from reportgen.tasks.swap_test import Disagreements, SwappedDifference
from reportgen.tasks.task import Pairing, Settings

# The most that one row could add to a drop in an average over many classes.


def worst_row_in_ranking(
    name: str, old: ClassRanking, new: ClassRanking, sizes: Floats, settings: Settings
) -> float:
    """The largest drop in an average of AUC or AP that one row could cause.

    That row falls to the bottom for its own class, and rises to the top for one other.
    `sizes` are the classes' weights in the average.
    """
    base, average = split_name(name)
    metric = settings.metrics.of_kind(RankingMetric)[base]
    classes = np.flatnonzero(sizes).tolist()
    if average == "micro":
        old_pooled, new_pooled = (_pooled(each.steps[at] for at in classes) for each in (old, new))
        parts = [(1.0, old_pooled, new_pooled)]
    else:
        shares = (sizes > 0) / len(classes) if average == "macro" else sizes / sizes.sum()
        parts = [(shares[at], old.steps[at], new.steps[at]) for at in classes]
    effects = [
        share * np.array(metric.worst_rows(before, after))
        for share, old_bins, new_bins in parts
        if (before := metric.formula(old_bins)) and (after := metric.formula(new_bins))
    ]
    return float(np.max(effects, axis=0).sum()) if effects else metric.span  # of one class, say


def worst_row_in_counts(
    name: str, sizes: WeightedCounts, counts: WeightedCounts, settings: Settings
) -> float:
    """The largest drop in a metric of the counts if one right answer turned wrong.

    It is exact for recall, and close for the others.

    `counts` are each class's TP, FN, FP and TN.
    """
    metric = settings.metrics.of_kind(CountMetric)[split_name(name)[0]]
    if metric.is_share or metric.overall:
        return _worst_row_in_share(name, sizes)
    # How many times as far as the recall it moves, in the class where it moves most.
    tables = counts.weight.T[counts.weight[TP] > 0]
    missed = tables + 1e-6 * tables[:, [TP]] * (np.eye(4)[FN] - np.eye(4)[TP])
    before, after = (ConfusionCounts.of(each, settings.parameters) for each in (tables, missed))
    slopes = (metric.formula(after) - metric.formula(before)) / (recall(after) - recall(before))
    return _worst_row_in_share(name, sizes) * float(np.nanmax(abs(slopes), initial=1.0))


def _worst_row_in_share(name: str, sizes: WeightedCounts) -> float:
    present = sizes[sizes.weight > 0]
    if not len(present.weight):
        return 1.0
    average, total = split_name(name)[1], float(present.weight.sum())
    typical = present.squares / present.weight
    if average == "macro" or name == "balanced_accuracy":
        return float((typical / present.weight).max()) / len(typical)
    # MCC and kappa measure accuracy against the room that chance leaves.
    room = 1.0 if average else 1 - float(np.sum((present.weight / total) ** 2))
    return float(typical.max()) / total / (room or 1.0)


def _pooled(classes: Iterable[ScoreCounts]) -> ScoreCounts:
    """All classes' bins as one ranking. It is rough, since a run of negatives stays in one bin."""
    bins = list(classes)
    thresholds = np.concatenate([each.thresholds for each in bins])
    order = np.argsort(-thresholds, kind="stable")
    positives = WeightedCounts.concatenate(*(each.positives for each in bins))
    negatives = WeightedCounts.concatenate(*(each.negatives for each in bins))
    return ScoreCounts(thresholds[order], positives[order], negatives[order])


Tests = dict[str, PairedTest]


def pair(first: MulticlassEstimates, second: MulticlassEstimates) -> Pairing:
    """The tests of the second model minus the first, and the rows that it fixes and breaks."""
    sample, settings, classes = first.sample, first.settings, len(first.sample.facts.classes)
    answers = (Prediction(first.model), Prediction(second.model))
    rows = sample.grouped_rows(*answers)
    joint = ConfusionTable.count(
        classes, rows.label, [rows[each] for each in answers], rows.weights
    )
    was_right, is_right = (answer == joint.actual for answer in joint.answers)
    fixed, broken, same = (
        joint.counts[which].by(joint.actual[which], classes)
        for which in (is_right & ~was_right, was_right & ~is_right, was_right == is_right)
    )
    changes = WeightedCounts.stack(fixed.sum(), broken.sum(), same.sum())
    paired = _paired_rows(first)
    tests = _count_tests(first, second, joint, changes, paired)
    tests |= _ranking_tests(first, second, paired) | _loss_tests(first, second)
    tests |= answer_tests(sample, first.model, second.model, joint.counts.sum(), settings)
    tests |= requested_tests(sample, first.rule, second.rule, settings)
    tests |= payoff_tests(sample, first.rule, second.rule, settings)
    tests |= function_tests(first.functions, second.functions)
    return Pairing(tests, fixed, broken)


def _paired_rows(measured: MulticlassEstimates) -> PairedRows:
    rows, table = rows_for_design(measured.sample), measured.table
    design = design_of_rows(measured.sample, measured.settings, rows)
    return PairedRows(rows.weights, design, table.counts.effective_rows, table.classes)


def _count_tests(
    first: MulticlassEstimates,
    second: MulticlassEstimates,
    joint: ConfusionTable,
    changes: WeightedCounts,
    paired: PairedRows,
) -> Tests:
    """By the bootstrap and the swap test, or McNemar's on the rows fixed, broken, and neither."""
    settings, confidence = first.settings, first.settings.confidence
    in_average = [first.in_average, second.in_average]
    designs = CountDesigns(first.sample, [first.model, second.model], joint, in_average, settings)
    before, after = resampled_class_metrics(
        settings.metrics, joint, in_average, settings.parameters, confidence
    )
    accuracy = rate_test(changes.deflated(designs.inflation("accuracy")), 0.0, confidence)
    sizes, swapped, tests = first.table.class_sizes, _swapped(first, second, joint), {}
    for name in before:
        draws, inflation = after[name] - before[name], designs.inflation(name)
        if np.isnan(draws).all():  # as for MCC in a slice of one class
            continue
        se = float(np.nanstd(draws)) * math.sqrt(inflation)
        if is_accuracy(name, joint, settings.metrics, first.sample.facts):
            # Its interval allows for unseen rows.
            tests[name] = replace(accuracy, se=se)
            continue
        test = PairedTest(se=se, method="bootstrap", skew=skew_of_resampled_drop(draws) * inflation)
        if swap := swapped.get(name):
            # The bootstrap understates the spread of a class of few rows.
            se = max(se, swap.se(joint.counts.effective_rows) * math.sqrt(inflation))
            test = replace(test, se=se, swap_p_value=swap.p_value(inflation))
        inside = first.in_average.kept if split_name(name)[1] else slice(None)
        worst_row = worst_row_in_counts(name, sizes[inside], first.counts[:, inside], settings)
        tests[name] = paired.with_worst_row(test, worst_row)
    return tests


def _swapped(
    first: MulticlassEstimates, second: MulticlassEstimates, joint: ConfusionTable
) -> dict[str, SwappedDifference]:
    settings, differ = first.settings, joint.answers[0] != joint.answers[1]
    answers = np.stack(joint.answers)[:, differ]
    model, group = np.nonzero(answers < joint.classes)
    said = answers[model, group]
    rows = Disagreements(
        joint.counts[differ], group, said, said == joint.actual[differ][group], model == 1
    )
    return rows.differences(
        [ConfusionCounts.of(each.counts.weight.T, settings.parameters) for each in (first, second)],
        lambda counts: class_metrics(settings.metrics, counts, first.in_average),
        settings.confidence,
    )


def _ranking_tests(
    first: MulticlassEstimates, second: MulticlassEstimates, paired: PairedRows
) -> Tests:
    old, new = first.ranking, second.ranking
    sizes = first.table.class_sizes.weight * first.in_average.kept
    if not (old and new):
        return {}
    return {
        name: paired.with_worst_row(
            paired.test_of_ranking(average, new.averages[name]),
            worst_row_in_ranking(name, old, new, sizes, first.settings),
        )
        for name, average in old.averages.items()
    }


def _loss_tests(first: MulticlassEstimates, second: MulticlassEstimates) -> Tests:
    if not first.output.scores == second.output.scores == "probabilities":
        return {}
    rows = rows_for_design(first.sample, *loss_fields(first.model), *loss_fields(second.model))
    design, tests = design_of_rows(first.sample, first.settings, rows), {}
    for name, metric in first.settings.metrics.of_kind(ProbabilityMetric).items():
        if metric.loss:
            old, new = (row_losses(metric.loss, rows, each.model) for each in (first, second))
            _, variance = mean_and_variance(new - old, rows, design)
            tests[name] = PairedTest(se=variance.se, degrees=variance.degrees, method="delta")
    return tests
