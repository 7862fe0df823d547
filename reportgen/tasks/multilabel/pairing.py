"""The paired tests of two multilabel models."""

from dataclasses import replace

import numpy as np

from reportgen.fields import TrueClasses
from reportgen.inference.design import SamplingDesign, rows_per_cluster
from reportgen.inference.paired import FEW_ROWS, PairedTest, rate_test
from reportgen.inference.tuning_error import TuningError
from reportgen.metrics.registry import split_name
from reportgen.tasks.answers import answer_tests
from reportgen.tasks.designs import design_of_rows, rows_for_design
from reportgen.tasks.multilabel.estimates import MultilabelEstimates
from reportgen.tasks.multilabel.outcomes import Outcomes
from reportgen.tasks.task import Pairing
from reportgen.weights import Bools, Floats, WeightedCounts


def pair(first: MultilabelEstimates, second: MultilabelEstimates) -> Pairing:
    """The tests of the second model minus the first, and the rows that it fixes and breaks."""
    rows = rows_for_design(first.sample, TrueClasses(), *first.answer_fields, *second.answer_fields)
    design = design_of_rows(first.sample, first.settings, rows)
    before, after = first.outcomes_in(rows), second.outcomes_in(rows)
    tests = _delta_tests(first, second, before, after, design)
    was_right, is_right = (each.is_right for each in (before, after))
    kinds = np.where(was_right == is_right, 2, was_right)
    changes = rows.weights.by(kinds, 3)  # fixed, broken, and neither
    effects = np.array([1.0, -1, 0]) - (changes.weight[0] - changes.weight[1]) / before.total.weight
    inflation = design.inflation(lambda: effects[kinds])
    se = tests["subset_accuracy"].se
    tests["subset_accuracy"] = rate_test(changes.deflated(inflation), se, first.settings.confidence)
    for name in before.statistics:
        tests[name] = _allowing_for_tuning(tests[name], name, first, second)
    tests |= answer_tests(first.sample, first.model, second.model, before.total, first.settings)
    fixed, broken = (_by_class(before, kinds == kind) for kind in (0, 1))
    return Pairing(tests, fixed, broken, changed_rows=changes[:2])


def _delta_tests(
    first: MultilabelEstimates,
    second: MultilabelEstimates,
    before: Outcomes,
    after: Outcomes,
    design: SamplingDesign,
) -> dict[str, PairedTest]:
    """From each row's change of influence. The outcomes are the two models' on the same rows."""
    independent_rows = design.independent_rows(before.total.effective_rows)
    missed_rows = rows_per_cluster(design, before.total.effective_rows)

    def delta_test(name: str, change: Floats, worst_row: float) -> PairedTest:
        variance = design.variance([(before.weights, change)])
        return PairedTest(
            se=variance.se,
            degrees=variance.degrees,
            method="delta",
            has_few_rows=independent_rows < FEW_ROWS * len(first.classes),
            worst_row=worst_row * missed_rows
            if first.settings.metrics[name].higher_is_better
            else None,
        )

    tests = {
        name: delta_test(name, after.statistics[name].influence - old.influence, old.worst_row)
        for name, old in before.statistics.items()
    }
    for name, old_ranking in first.ranking.items():
        if new_ranking := second.ranking.get(name):
            # A row that falls to the bottom costs a ranking at most what it costs the recall.
            worst_row = before.statistics[f"recall_{split_name(name)[1]}"].worst_row
            if old_ranking.influence is None or new_ranking.influence is None:
                se = old_ranking.se_bound + new_ranking.se_bound
                tests[name] = PairedTest(
                    se=se, method="delta-conservative", worst_row=worst_row * missed_rows
                )
            else:
                change = new_ranking.influence - old_ranking.influence
                tests[name] = delta_test(name, change, worst_row)
    return tests


def _allowing_for_tuning(
    test: PairedTest, name: str, first: MultilabelEstimates, second: MultilabelEstimates
) -> PairedTest:
    """Each end moves by the second model's allowance, and by the first's on the other side."""
    (old_below, old_above), (below, above) = (m.tuning_allowance(name) for m in (first, second))
    if not (old_below or old_above or below or above):
        return test
    margin = first.settings.confidence.t(test.degrees) * test.se
    error = TuningError(below=margin + below + old_above, above=margin + above + old_below)
    return replace(test, tuning_error=error)


def _by_class(outcomes: Outcomes, which: Bools) -> WeightedCounts:
    row, index = np.nonzero(outcomes.true & which[:, None])
    return outcomes.weights.take(row).by(index, outcomes.true.shape[1])
