"""The paired tests of two models of many classes."""

import math
from dataclasses import replace

import numpy as np

from reportgen.fields import Prediction
from reportgen.inference.paired import PairedTest, rate_test
from reportgen.metrics.confusion import ConfusionTable, resampled_class_metrics
from reportgen.metrics.forecast import ProbabilityMetric
from reportgen.tasks.answers import answer_tests
from reportgen.tasks.designs import design_of_rows, rows_for_design
from reportgen.tasks.multiclass.count_designs import CountDesigns
from reportgen.tasks.multiclass.estimates import (
    MulticlassEstimates,
    is_accuracy,
    loss_fields,
    mean_and_variance,
    row_losses,
)
from reportgen.tasks.multiclass.worst_rows import worst_row_in_counts, worst_row_in_ranking
from reportgen.tasks.on_request import requested_tests
from reportgen.tasks.rank_averages import PairedRows
from reportgen.tasks.task import Pairing
from reportgen.weights import WeightedCounts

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
    """By the bootstrap, or McNemar's on the `changes`: the rows fixed, broken, and neither."""
    settings, confidence = first.settings, first.settings.confidence
    in_average = [first.in_average, second.in_average]
    designs = CountDesigns(first.sample, [first.model, second.model], joint, in_average, settings)
    before, after = resampled_class_metrics(
        settings.metrics, joint, in_average, settings.parameters, confidence
    )
    accuracy = rate_test(changes.deflated(designs.inflation("accuracy")), 0.0, confidence)
    sizes, tests = first.table.class_sizes, {}
    for name in before:
        se = float(np.nanstd(after[name] - before[name])) * math.sqrt(designs.inflation(name))
        if is_accuracy(name, joint, settings.metrics):  # its interval allows for unseen rows
            tests[name] = replace(accuracy, se=se)
        else:
            worst_row = worst_row_in_counts(name, sizes, first.counts, settings)
            tests[name] = paired.with_worst_row(PairedTest(se=se, method="bootstrap"), worst_row)
    return tests


def _ranking_tests(
    first: MulticlassEstimates, second: MulticlassEstimates, paired: PairedRows
) -> Tests:
    old, new, sizes = first.ranking, second.ranking, first.table.class_sizes
    if not (old and new):
        return {}
    return {
        name: paired.with_worst_row(
            paired.test_of_ranking(average, new.averages[name], with_skew=True),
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
