"""The paired tests of two multilabel models."""

from dataclasses import replace

import numpy as np

from reportgen.fields import TrueClasses
from reportgen.inference.design import SamplingDesign
from reportgen.inference.paired import PairedTest, rate_test
from reportgen.inference.tuning_error import TuningError
from reportgen.metrics.registry import split_name
from reportgen.tasks.answers import answer_tests
from reportgen.tasks.designs import design_of_rows, rows_for_design
from reportgen.tasks.multilabel.estimates import MultilabelEstimates
from reportgen.tasks.multilabel.outcomes import Outcomes
from reportgen.tasks.rank_averages import PairedRows
from reportgen.tasks.task import Pairing
from reportgen.weights import Bools, WeightedCounts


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
    """Tests each metric from the rows' change of influence between the two models' outcomes."""
    paired = PairedRows(before.weights, design, before.total.effective_rows, len(first.classes))
    tests, worst_rows = {}, {}
    for name, old in before.statistics.items():
        tests[name] = paired.test(after.statistics[name].influence - old.influence)
        worst_rows[name] = old.worst_row
    for name, old_ranking in first.ranking.items():
        if new_ranking := second.ranking.get(name):
            tests[name] = paired.test_of_ranking(old_ranking, new_ranking)
            # A row that falls to the bottom costs a ranking at most what it costs the recall.
            worst_rows[name] = worst_rows[f"recall_{split_name(name)[1]}"]
    for name, worst_row in worst_rows.items():
        if first.settings.metrics[name].higher_is_better:
            tests[name] = paired.with_worst_row(tests[name], worst_row)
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
