"""A payoff's value, interval and paired test, for two classes or many."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from reportgen.core.estimate import Estimate
from reportgen.core.weights import Bools, Floats, Ints, WeightedCounts
from reportgen.inference.means import MeanOfAmounts, largest_to_expect
from reportgen.inference.paired import PairedTest
from reportgen.metrics.arithmetic import evaluate, names_in
from reportgen.metrics.user_defined import PayoffMetric
from reportgen.result.model import Metrics
from reportgen.sample.facts import Facts
from reportgen.sample.fields import Stake, Worth
from reportgen.sample.rows import GroupedRows, Sample
from reportgen.sources.spelling import class_key
from reportgen.tasks.binary.decision_rule import DecisionRule
from reportgen.tasks.designs import design_of_rows, rows_for_design
from reportgen.tasks.task import Settings

MOST_IN_A_DIFFERENCE = 10  # rows whose tail is allowed for; by simulation, more is too cautious


@dataclass(frozen=True)
class Worths:
    """What each answer is worth in a row: a number for each class, or a field of the rows."""

    constants: Floats  # by actual class and answer
    fields: dict[int, Worth]  # by answer; these stand in place of the constants
    sign: int  # 1 if higher is better, else -1

    @classmethod
    def of(cls, name: str, metric: PayoffMetric, facts: Facts) -> "Worths":
        constants = np.zeros((len(facts.classes),) * 2)
        for cell, term in metric.cells(facts.classes, facts.positive, class_key).items():
            if not names_in(term):
                constants[cell] = evaluate(term, {})
        answers = metric.answers_with_columns(facts.classes, facts.positive, class_key)
        fields = {answer: Worth(name, answer) for answer in answers}
        return cls(constants, fields, 1 if metric.higher_is_better else -1)

    def of_answers(self, rows: GroupedRows, answers: Ints) -> Floats:
        """Each row's worth. An answer that is no class counts as the worst of the wrong ones."""
        if (is_invalid := answers >= len(self.constants)).any():
            answers = np.where(is_invalid, self.worst_answers(rows, only_wrong=True), answers)
        values: Floats = self.constants[rows.label, answers]
        for answer, field in self.fields.items():
            values = np.where(answers == answer, rows[field], values)
        return values

    def worst_answers(self, rows: GroupedRows, *, only_wrong: bool = False) -> Ints:
        """For each row, the answer that is worth least."""
        merits = self.sign * self.constants
        merits[:, list(self.fields)] = np.inf
        if only_wrong:
            np.fill_diagonal(merits, np.inf)
        answers, least = merits.argmin(axis=1)[rows.label], merits.min(axis=1)[rows.label]
        for answer, field in self.fields.items():
            merit = self.sign * rows[field]
            is_worse = (merit < least) & ((rows.label != answer) | (not only_wrong))
            answers, least = np.where(is_worse, answer, answers), np.where(is_worse, merit, least)
        return np.asarray(answers)

    def best_answers(self, rows: GroupedRows) -> Ints:
        return Worths(self.constants, self.fields, -self.sign).worst_answers(rows)


def measurable_payoffs(facts: Facts, settings: Settings) -> Iterator[tuple[str, Worths]]:
    """Each payoff that these rows can give. One of numbers alone needs only the counts."""
    is_one_of_many = facts.positive is not None and len(facts.classes) > 2
    if is_one_of_many or facts.is_multilabel:
        return
    for name, metric in settings.metrics.of_kind(PayoffMetric).items():
        if name in facts.row_metrics or not metric.columns:
            yield name, Worths.of(name, metric, facts)


def stakes_of(sample: Sample, name: str) -> tuple[GroupedRows, Floats, Floats]:
    """The rows, with the least and the most that each could be worth. See `Stake`."""
    rows = sample.grouped_rows(least := Stake(name, True), most := Stake(name, False))
    return rows, rows[least], rows[most]


def payoff_estimates(sample: Sample, rule: DecisionRule, settings: Settings) -> Metrics:
    """One model's mean and total in each payoff, with the interval of the mean."""
    estimates = {}
    for name, worths in measurable_payoffs(sample.facts, settings):
        estimates[name] = estimate_of(_mean(sample, worths, [rule], settings), settings)
    return estimates


def estimate_of(mean: MeanOfAmounts, settings: Settings) -> Estimate:
    found = Estimate(value=mean.value, total=mean.total)
    ends = mean.interval(settings.confidence)
    return found.replacing(low=ends[0], high=ends[1], se=mean.se, method="score") if ends else found


def paired_test_of(difference: MeanOfAmounts, settings: Settings) -> PairedTest:
    return PairedTest(
        se=difference.se,
        method="score",
        degrees=difference.degrees,
        interval=difference.interval(settings.confidence),
        exact_p_value=difference.p_value,
    )


def payoff_tests(
    sample: Sample, first: DecisionRule, second: DecisionRule, settings: Settings
) -> dict[str, PairedTest]:
    """The paired test of each payoff: the second model's minus the first's, row by row."""
    tests = {}
    for name, worths in measurable_payoffs(sample.facts, settings):
        tests[name] = paired_test_of(_mean(sample, worths, [first, second], settings), settings)
    return tests


def _mean(
    sample: Sample, worths: Worths, rules: list[DecisionRule], settings: Settings
) -> MeanOfAmounts:
    """The mean worth of one model's answers, or of the second's less the first's."""
    rows = rows_for_design(sample, *(rule.field for rule in rules), *worths.fields.values())
    counts, outcomes = rows.weights.counts(len(rows.label)), rows.label.astype(np.intp)
    amounts = np.zeros(len(outcomes))
    for rule in rules:
        answers = rule.answers(rows, sample.facts.positive).astype(np.intp)
        amounts = worths.of_answers(rows, answers) - amounts
        outcomes = outcomes * (len(worths.constants) + 2) + answers
    ends = [
        worths.of_answers(rows, pick(rows)) for pick in (worths.worst_answers, worths.best_answers)
    ]
    if len(rules) == 2:
        stakes = ends[1] - ends[0]
        usual = [_by_class(stakes, rows.label, counts)]
        usual += [_tails(stakes, rows.label, counts, amounts != 0)] if worths.fields else []
        reach = float(abs(np.concatenate(usual)).max())
        unseen = -reach, reach
    else:  # the constants also stand for a class that the rows lack
        usual = [worths.constants.ravel(), *(_usual_range(e, rows.label, counts) for e in ends)]
        usual += [_tails(each, rows.label, counts, None) for each in ends if worths.fields]
        unseen = float(np.concatenate(usual).min()), float(np.concatenate(usual).max())
    design = design_of_rows(sample, settings, rows)
    return MeanOfAmounts.of(
        amounts, counts, outcomes, unseen, design, is_difference=len(rules) == 2
    )


def _by_class(values: Floats, label: Ints, counts: WeightedCounts) -> Floats:
    """The mean in each class that has weight."""
    sizes, sums = np.bincount(label, counts.weight), np.bincount(label, counts.weight * values)
    return np.asarray(sums[sizes > 0] / sizes[sizes > 0], np.float64)


def _tails(values: Floats, label: Ints, counts: WeightedCounts, matters: Bools | None) -> Floats:
    """The far values that a class with a heavy tail, on either side, might well have had.

    To a difference, only a row in which the models differ `matters`.
    """
    found = []
    for index in np.flatnonzero(np.bincount(label, counts.weight)):
        inside = (label == index) & (counts.weight > 0)
        rows = counts.rows[inside]
        among = rows.sum() if matters is None else min(rows @ matters[inside], MOST_IN_A_DIFFERENCE)
        for side in (1, -1):
            own = side * values[inside]
            if (far := largest_to_expect(own, rows, float(among))) > own.min():
                found.append(side * far)
    return np.array(found, np.float64)


def _usual_range(values: Floats, label: Ints, counts: WeightedCounts) -> Floats:
    """Each class's mean less and plus one standard deviation, within the range of the values."""
    means = _by_class(values, label, counts)
    spreads = np.sqrt(np.maximum(_by_class(values**2, label, counts) - means**2, 0))
    spreads[spreads < 1e-6 * abs(means)] = 0  # less is rounding
    return np.clip(np.append(means - spreads, means + spreads), values.min(), values.max())
