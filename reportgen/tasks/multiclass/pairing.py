"""The paired tests of two models of many classes."""

import math
from dataclasses import replace

import numpy as np

from reportgen.fields import Prediction
from reportgen.inference.design import rows_per_cluster
from reportgen.inference.missed_rows import skew_of_drop
from reportgen.inference.paired import FEW_ROWS, PairedTest, rate_test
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
    tests = _count_tests(first, second, joint, changes) | _ranking_tests(first, second)
    tests |= _with_worst_rows(tests, first, second) | _loss_tests(first, second)
    tests |= answer_tests(sample, first.model, second.model, joint.counts.sum(), settings)
    tests |= requested_tests(sample, first.rule, second.rule, settings)
    return Pairing(tests, fixed, broken)


def _count_tests(
    first: MulticlassEstimates,
    second: MulticlassEstimates,
    joint: ConfusionTable,
    changes: WeightedCounts,
) -> Tests:
    """By the bootstrap, or McNemar's on the `changes`: the rows fixed, broken, and neither."""
    settings, confidence = first.settings, first.settings.confidence
    in_average = [first.in_average, second.in_average]
    designs = CountDesigns(first.sample, [first.model, second.model], joint, in_average, settings)
    before, after = resampled_class_metrics(
        settings.metrics, joint, in_average, settings.parameters, confidence
    )
    accuracy = rate_test(changes.deflated(designs.inflation("accuracy")), 0.0, confidence)
    tests = {}
    for name in before:
        se = float(np.nanstd(after[name] - before[name])) * math.sqrt(designs.inflation(name))
        bootstrapped = PairedTest(se=se, method="bootstrap")
        tests[name] = (
            replace(accuracy, se=se) if is_accuracy(name, joint, settings.metrics) else bootstrapped
        )
    return tests


def _with_worst_rows(
    tests: Tests, first: MulticlassEstimates, second: MulticlassEstimates
) -> Tests:
    """All but the tests with a score interval, which allows for missed rows already."""
    design = design_of_rows(first.sample, first.settings, rows_for_design(first.sample))
    missed_rows = rows_per_cluster(design, first.table.counts.effective_rows)
    sizes, worst = first.table.class_sizes, {}
    for name, test in tests.items():
        if first.ranking and second.ranking and name in first.ranking.averages:
            worst[name] = worst_row_in_ranking(
                name, first.ranking, second.ranking, sizes, first.settings
            )
        elif test.method == "bootstrap":
            worst[name] = worst_row_in_counts(name, sizes, first.counts, first.settings)
    return {name: replace(tests[name], worst_row=worst[name] * missed_rows) for name in worst}


def _ranking_tests(first: MulticlassEstimates, second: MulticlassEstimates) -> Tests:
    if not (first.ranking and second.ranking):
        return {}
    rows = rows_for_design(first.sample)
    design = design_of_rows(first.sample, first.settings, rows)
    independent_rows = design.independent_rows(first.table.counts.effective_rows)
    tests = {}
    for name, old in first.ranking.averages.items():
        new = second.ranking.averages[name]
        if old.influence is None or new.influence is None:
            tests[name] = PairedTest(se=old.se_bound + new.se_bound, method="delta-conservative")
            continue
        changes = [(rows.weights, new.influence - old.influence)]
        variance = design.variance(changes)
        tests[name] = PairedTest(
            se=variance.se,
            degrees=variance.degrees,
            method="delta",
            has_few_rows=independent_rows < FEW_ROWS * first.table.classes,
            skew=skew_of_drop(changes) * variance.design_effect,
        )
    return tests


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
