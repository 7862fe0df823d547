"""The paired tests of two models of two classes."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from reportgen.inference.design import SamplingDesign, bessel_factor, rows_per_cluster
from reportgen.inference.missed_rows import skew_of_drop
from reportgen.inference.paired import PairedTest
from reportgen.metrics.forecast import ProbabilityMetric
from reportgen.metrics.ranking import RankingMetric
from reportgen.metrics.worst_rows import WorstRows
from reportgen.sample import GroupedRows
from reportgen.tasks.answers import answer_tests
from reportgen.tasks.binary.estimates import BinaryEstimates
from reportgen.tasks.designs import design_of_rows, design_of_table, rows_for_design
from reportgen.tasks.on_request import requested_tests
from reportgen.tasks.task import Pairing
from reportgen.weights import Floats, WeightedCounts

# In the joint table, the positives' and the negatives' cell that only one model gets right.
ONLY_SECOND_RIGHT, ONLY_FIRST_RIGHT = np.array([2, 5]), np.array([1, 6])


def joint_table(
    first: BinaryEstimates, second: BinaryEstimates
) -> tuple[WeightedCounts, SamplingDesign]:
    """The flat table of actual × first × second model's answer, and its sampling design."""
    settings, positive = first.settings, first.sample.facts.positive
    fields = (first.rule.field, second.rule.field)

    def cells(rows: GroupedRows) -> NDArray[np.int8]:
        cell: NDArray[np.int8] = (rows.label != positive) * np.int8(4)
        cell += ~first.rule.flags(rows, positive) * np.int8(2)
        cell += ~second.rule.flags(rows, positive)
        return cell

    rows = first.sample.grouped_rows(*fields)
    joint = rows.weights.by(cells(rows), 8)
    return joint, design_of_table(first.sample, settings, fields, cells)


def pair(first: BinaryEstimates, second: BinaryEstimates) -> Pairing:
    """The tests of the second model minus the first, and the rows that it fixes and breaks."""
    settings, positive = first.settings, first.sample.facts.positive
    joint, design = joint_table(first, second)
    tests = {
        name: metric.paired_test(joint, settings.parameters, design, settings.confidence)
        for name, metric in settings.count_metrics.items()
    }
    tests |= answer_tests(first.sample, first.rule.model, second.rule.model, joint.sum(), settings)
    tests |= requested_tests(first.sample, first.rule, second.rule, settings)
    if first.output.can_rank and second.output.can_rank:
        tests |= _score_tests(first, second)
    order = [1, 0] if positive else [0, 1]
    return Pairing(tests, joint[ONLY_SECOND_RIGHT[order]], joint[ONLY_FIRST_RIGHT[order]])


def _score_tests(first: BinaryEstimates, second: BinaryEstimates) -> dict[str, PairedTest]:
    """Tests the metrics of the scores, from each row's difference of influence between models."""
    both = rows_for_design(first.sample, first.rule.score, second.rule.score)
    is_positive = both.label == first.sample.facts.positive
    sides = {positive: both.take(is_positive == positive) for positive in (True, False)}
    bins = {
        (model.rule.model, positive): model.tally.steps.locate(rows[model.rule.score])
        for model in (first, second)
        for positive, rows in sides.items()
    }

    def influence(model: BinaryEstimates, name: str, *, positive: bool) -> Floats:
        if ranked := model.rank_statistics.get(name):
            by_bin = ranked.on_positives if positive else ranked.on_negatives
            unbiasing = bessel_factor(first.tally.sides[not positive].total) ** 0.5
            return np.take(by_bin * unbiasing, bins[model.rule.model, positive])
        scores = sides[positive][model.rule.score]
        return model.forecast_statistics[name].on_rows(scores, positive=positive)

    def change(name: str, *, positive: bool) -> Floats:
        return influence(second, name, positive=positive) - influence(
            first, name, positive=positive
        )

    def is_defined(model: BinaryEstimates, name: str) -> bool:
        return bool(model.rank_statistics.get(name) or model.forecast_statistics.get(name))

    tests, settings = {}, first.settings
    design = design_of_rows(first.sample, settings, *sides.values())
    scarcer_rows = design.independent_rows(first.tally.steps.scarcer_rows)
    missed_rows = rows_per_cluster(design, first.tally.steps.scarcer_rows)
    metrics = settings.metrics.of_kind(RankingMetric) | settings.metrics.of_kind(ProbabilityMetric)
    for name, metric in metrics.items():
        if not (is_defined(first, name) and is_defined(second, name)):
            continue
        changes = [(rows.weights, change(name, positive=side)) for side, rows in sides.items()]
        variance = design.variance(changes)
        test = metric.paired_test(variance.value, scarcer_rows, settings.confidence)
        tests[name] = replace(test, degrees=variance.degrees)
        if (old := first.rank_statistics.get(name)) and (new := second.rank_statistics[name]):
            tests[name] = replace(
                tests[name],
                worst_row=max(WorstRows.of(old, new)) * missed_rows,
                skew=skew_of_drop(changes) * variance.design_effect,
            )
    return tests
