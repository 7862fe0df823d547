"""A payoff's value, interval and paired test, for two classes or many."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from reportgen.core.estimate import Estimate
from reportgen.core.weights import Floats, Ints, WeightedCounts
from reportgen.inference.means import MeanOfAmounts
from reportgen.inference.paired import PairedTest
from reportgen.metrics.arithmetic import evaluate, names_in
from reportgen.metrics.own import PayoffMetric
from reportgen.result.model import Metrics
from reportgen.sample.facts import Facts
from reportgen.sample.fields import Worth
from reportgen.sample.rows import GroupedRows, Sample
from reportgen.sources.spelling import class_key
from reportgen.tasks.binary.decision_rule import DecisionRule
from reportgen.tasks.designs import design_of_rows, rows_for_design
from reportgen.tasks.task import Settings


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
    if facts.positive is not None and len(facts.classes) > 2:  # one of many against the rest
        return
    for name, metric in settings.metrics.of_kind(PayoffMetric).items():
        if name in facts.row_metrics or not metric.columns:
            yield name, Worths.of(name, metric, facts)


def payoff_estimates(sample: Sample, rule: DecisionRule, settings: Settings) -> Metrics:
    """One model's mean and total in each payoff, with the interval of the mean."""
    estimates = {}
    for name, worths in measurable_payoffs(sample.facts, settings):
        mean = _mean(sample, worths, [rule], settings)
        estimates[name] = Estimate(value=mean.value, total=mean.total)
        if ends := mean.interval(settings.confidence):
            estimates[name] = estimates[name].replacing(
                low=ends[0], high=ends[1], se=mean.se, method="score"
            )
    return estimates


def payoff_tests(
    sample: Sample, first: DecisionRule, second: DecisionRule, settings: Settings
) -> dict[str, PairedTest]:
    """The paired test of each payoff: the second model's minus the first's, row by row."""
    tests = {}
    for name, worths in measurable_payoffs(sample.facts, settings):
        mean = _mean(sample, worths, [first, second], settings)
        tests[name] = PairedTest(
            se=mean.se,
            method="score",
            degrees=mean.degrees,
            interval=mean.interval(settings.confidence),
            exact_p_value=mean.p_value,
        )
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
        reach = float(abs(_by_class(ends[1] - ends[0], rows.label, counts)).max())
        unseen = -reach, reach
    else:  # the constants also stand for a class that the rows lack
        usual = [worths.constants.ravel(), *(_usual_range(e, rows.label, counts) for e in ends)]
        unseen = float(np.concatenate(usual).min()), float(np.concatenate(usual).max())
    design = design_of_rows(sample, settings, rows)
    return MeanOfAmounts.of(
        amounts, counts, outcomes, unseen, design, is_difference=len(rules) == 2
    )


def _by_class(values: Floats, label: Ints, counts: WeightedCounts) -> Floats:
    """The mean in each class that has weight."""
    sizes, sums = np.bincount(label, counts.weight), np.bincount(label, counts.weight * values)
    return np.asarray(sums[sizes > 0] / sizes[sizes > 0], np.float64)


def _usual_range(values: Floats, label: Ints, counts: WeightedCounts) -> Floats:
    """Each class's mean less and plus one standard deviation, within the range of the values."""
    means = _by_class(values, label, counts)
    spreads = np.sqrt(np.maximum(_by_class(values**2, label, counts) - means**2, 0))
    spreads[spreads < 1e-6 * abs(means)] = 0  # less is rounding
    return np.clip(np.append(means - spreads, means + spreads), values.min(), values.max())
