"""The metrics of TP, FN, FP and TN: their formulas, intervals, paired tests and entries.

A formula takes arrays, so it serves one threshold, every threshold, every class and every
resample alike. NaN stands for undefined.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np

from reportgen.core.estimate import Estimate, undefined
from reportgen.core.weights import Bools, Floats, WeightedCounts, ratio
from reportgen.inference import intervals
from reportgen.inference.design import SamplingDesign, resample_table
from reportgen.inference.distributions import Confidence
from reportgen.inference.paired import PairedTest, RaoTest, rate_test
from reportgen.metrics.metric import (
    Metric,
    constant,
    largest_share,
    one_over_classes,
    positive_share,
)

TP, FN, FP, TN = range(4)  # the order of the cells in a flat table


@dataclass(frozen=True, kw_only=True)
class MetricParameters:
    """The config's `beta` and `costs`."""

    beta: float = 1.0
    false_positive_cost: float = 0.0
    false_negative_cost: float = 0.0

    @property
    def has_costs(self) -> bool:
        return bool(self.false_positive_cost or self.false_negative_cost)


@dataclass(frozen=True)
class ConfusionCounts:
    """Sums of weights, for one class against the rest."""

    tp: Floats
    fn: Floats
    fp: Floats
    tn: Floats
    parameters: MetricParameters

    @classmethod
    def of(cls, tables: Floats, parameters: MetricParameters) -> "ConfusionCounts":
        """From an array that has TP, FN, FP and TN along its last axis."""
        return cls(tables[..., TP], tables[..., FN], tables[..., FP], tables[..., TN], parameters)

    @property
    def total(self) -> Floats:
        return self.tp + self.fn + self.fp + self.tn

    def of_classes(self, which: Bools) -> "ConfusionCounts":
        """Only these of the classes along the last axis."""
        if which.all():
            return self
        tp, fn, fp, tn = (cell[..., which] for cell in (self.tp, self.fn, self.fp, self.tn))
        return ConfusionCounts(tp, fn, fp, tn, self.parameters)

    def pooled(self) -> "ConfusionCounts":
        """Summed over the classes along the last axis, as a micro average wants."""
        tp, fn, fp, tn = (cell.sum(axis=-1) for cell in (self.tp, self.fn, self.fp, self.tn))
        return ConfusionCounts(tp, fn, fp, tn, self.parameters)


CountFormula = Callable[[ConfusionCounts], Floats]


def precision(c: ConfusionCounts) -> Floats:
    """TP / (TP + FP): the share of flagged rows that are positive.

    >>> print(precision(counts(tp=3, fp=1)))
    0.75
    """
    return ratio(c.tp, c.tp + c.fp)


def recall(c: ConfusionCounts) -> Floats:
    """TP / (TP + FN): the share of positives that are flagged.

    >>> print(recall(counts(tp=3, fn=1)))
    0.75
    """
    return ratio(c.tp, c.tp + c.fn)


def specificity(c: ConfusionCounts) -> Floats:
    """TN / (TN + FP): the share of negatives that are not flagged.

    >>> print(specificity(counts(tn=3, fp=1)))
    0.75
    """
    return ratio(c.tn, c.tn + c.fp)


def fpr(c: ConfusionCounts) -> Floats:
    """FP / (TN + FP): the share of negatives that are flagged.

    >>> print(fpr(counts(tn=3, fp=1)))
    0.25
    """
    return ratio(c.fp, c.tn + c.fp)


def fnr(c: ConfusionCounts) -> Floats:
    """FN / (TP + FN): the share of positives that are missed.

    >>> print(fnr(counts(tp=3, fn=1)))
    0.25
    """
    return ratio(c.fn, c.tp + c.fn)


def selection_rate(c: ConfusionCounts) -> Floats:
    """The share of all rows that are flagged.

    >>> print(selection_rate(counts(tp=1, fn=1, fp=1, tn=7)))
    0.2
    """
    return ratio(c.tp + c.fp, c.total)


def npv(c: ConfusionCounts) -> Floats:
    """TN / (TN + FN): the share of unflagged rows that are negative.

    >>> print(npv(counts(tn=3, fn=1)))
    0.75
    """
    return ratio(c.tn, c.tn + c.fn)


def f1(c: ConfusionCounts) -> Floats:
    """The harmonic mean of precision and recall.

    >>> print(f1(counts(tp=3, fn=2, fp=0)))
    0.75
    """
    return _f_score(c, 1.0)


def f_beta(c: ConfusionCounts) -> Floats:
    """The harmonic mean in which recall counts β times as much as precision.

    >>> print(f_beta(counts(tp=2, fn=1, fp=6, beta=2)))
    0.5
    """
    return _f_score(c, c.parameters.beta)


def _f_score(c: ConfusionCounts, beta: float) -> Floats:
    square = beta**2
    return ratio((1 + square) * c.tp, (1 + square) * c.tp + c.fp + square * c.fn)


def cost(c: ConfusionCounts) -> Floats:
    """The total cost of the errors.

    >>> print(cost(counts(fp=2, fn=1, false_positive_cost=1, false_negative_cost=5)))
    7.0
    """
    return c.fp * c.parameters.false_positive_cost + c.fn * c.parameters.false_negative_cost


def balanced_accuracy(c: ConfusionCounts) -> Floats:
    """The mean of recall and specificity.

    >>> print(balanced_accuracy(counts(tp=3, fn=1, fp=1, tn=1)))
    0.625
    """
    return (recall(c) + specificity(c)) / 2


# The formulas below see every class at once, along the last axis.


def of_two_classes(formula: CountFormula) -> CountFormula:
    """Turns a formula of every class's counts into one of the positive class's alone."""

    def on_both(c: ConfusionCounts) -> Floats:
        cells = np.array([[c.tp, c.tn], [c.fn, c.fp], [c.fp, c.fn], [c.tn, c.tp]])
        tp, fn, fp, tn = cells.transpose(0, *range(2, cells.ndim), 1)  # the classes go last
        return formula(ConfusionCounts(tp, fn, fp, tn, c.parameters))

    return on_both


def accuracy(c: ConfusionCounts) -> Floats:
    """The share of rows that are answered with their class.

    >>> print(accuracy(counts(tp=[5, 1], fn=[1, 1])))
    0.75
    """
    return recall(c.pooled())


def mean_recall(c: ConfusionCounts) -> Floats:
    """The mean recall of the classes that have rows.

    >>> print(mean_recall(counts(tp=[3, 1, 0], fn=[1, 1, 0])))
    0.625
    """
    mean: Floats = np.nanmean(recall(c), axis=-1)
    return mean


def mcc(c: ConfusionCounts) -> Floats:
    """Matthews' correlation between the labels and the answers.

    Gorodkin (2004), Comparing two K-category assignments by a K-category correlation.

    The answers that are no class are one more category, which no row belongs to.

    >>> print(of_two_classes(mcc)(counts(tp=3, fn=1, fp=1, tn=3)).round(3))
    0.5
    """
    actual = ((c.tp + c.fn) * (c.fp + c.tn)).sum(axis=-1)
    predicted = ((c.tp + c.fp) * (c.fn + c.tn)).sum(axis=-1)
    missed = c.fn.sum(axis=-1)
    no_class = missed - c.fp.sum(axis=-1)
    no_class = np.where(abs(no_class) > 1e-12 * missed, no_class, 0)  # less is rounding
    predicted = np.maximum(predicted + no_class * (c.tp + c.fp).sum(axis=-1), 0)
    return np.clip(ratio(_agreement(c), np.sqrt(actual) * np.sqrt(predicted)), -1, 1)


def kappa(c: ConfusionCounts) -> Floats:
    """The agreement beyond chance, as a share of the most that is possible.

    Cohen (1960), A coefficient of agreement for nominal scales.

    >>> print(of_two_classes(kappa)(counts(tp=1, fn=3, fp=3, tn=1)))
    -0.5
    """
    return ratio(_agreement(c), ((c.tp + c.fn) * (c.fn + c.tn)).sum(axis=-1))


def _agreement(c: ConfusionCounts) -> Floats:
    """Agreement beyond chance, times the squared total."""
    beyond_chance: Floats = (c.tp * c.tn - c.fp * c.fn).sum(axis=-1)
    return beyond_chance


@dataclass(frozen=True, kw_only=True)
class CountMetric(Metric):
    """A metric of TP, FN, FP and TN, with a bootstrap interval and Rao's paired test."""

    needs = "predictions"

    formula: CountFormula
    overall: CountFormula | None = None  # of many classes at once, along the counts' last axis
    # With one class a row, these of its values are the accuracy, and share its exact methods.
    is_accuracy_as: tuple[Literal["overall", "micro", "weighted"], ...] = ()

    @property
    def has_overall_value(self) -> bool:
        return self.overall is not None

    def of_tables(self, parameters: MetricParameters, tables: Floats) -> Floats:
        """The value in each table, whose last axis holds TP, FN, FP and TN."""
        return self.formula(ConfusionCounts.of(tables, parameters))

    def estimate(
        self,
        table: WeightedCounts,
        parameters: MetricParameters,
        design: SamplingDesign,
        confidence: Confidence,
    ) -> Estimate:
        """The value and its interval, from the table of TP, FN, FP and TN."""
        statistic = partial(self.of_tables, parameters)
        value = float(statistic(table.weight))
        if math.isnan(value):
            return undefined(self.undefined)
        table = design.effective_counts(table, statistic)
        if exact := self._exact_interval(table, confidence):
            return exact
        draws = statistic(resample_table(table, confidence))
        if np.isnan(draws).mean() > (1 - confidence.level) / 2:  # as a config's formula may be
            return Estimate(value=value)
        return intervals.percentile_interval(value, draws, confidence)

    def paired_test(
        self,
        joint: WeightedCounts,
        parameters: MetricParameters,
        design: SamplingDesign,
        confidence: Confidence,
    ) -> PairedTest:
        """`joint` is the flat table of actual × first × second model's answer, positive first."""

        def change(tables: Floats) -> Floats:
            first = tables[..., ::2] + tables[..., 1::2]
            second = tables[..., [0, 1, 4, 5]] + tables[..., [2, 3, 6, 7]]
            before, after = (self.of_tables(parameters, t.reshape(-1, 4)) for t in (first, second))
            return after - before

        joint = design.effective_counts(joint, change)
        draws = change(resample_table(joint, confidence))
        se = 0.0 if np.isnan(draws).all() else float(np.nanstd(draws))
        return self._exact_test(joint, se, confidence) or PairedTest(
            se=se, method="bootstrap-score", rao_test=RaoTest.of(joint, change)
        )

    def _exact_interval(self, table: WeightedCounts, confidence: Confidence) -> Estimate | None:
        return None

    def _exact_test(
        self, joint: WeightedCounts, se: float, confidence: Confidence
    ) -> PairedTest | None:
        return None


@dataclass(frozen=True, kw_only=True)
class ProportionMetric(CountMetric):
    """A share of rows, with Wilson's interval.

    Where the labels alone fix its denominator, it has McNemar's test and Tango's interval too.
    """

    counted: tuple[int, ...]  # the cells in the numerator
    rest: tuple[int, ...]  # the other cells in the denominator

    def split(self, table: WeightedCounts) -> tuple[WeightedCounts, WeightedCounts]:
        """The totals of the counted cells, and of the rest of the denominator."""
        return table[list(self.counted)].sum(), table[list(self.rest)].sum()

    def _exact_interval(self, table: WeightedCounts, confidence: Confidence) -> Estimate:
        return intervals.proportion(*self.split(table), confidence)

    def _exact_test(
        self, joint: WeightedCounts, se: float, confidence: Confidence
    ) -> PairedTest | None:
        inside = np.isin(range(4), self.counted + self.rest)
        if inside[TP] != inside[FN] or inside[FP] != inside[TN]:
            return None
        actual, first, second = np.unravel_index(np.arange(8), (2, 2, 2))
        before, after = (np.isin(2 * actual + answer, self.counted) for answer in (first, second))
        kinds = (after & ~before, before & ~after, inside[2 * actual] & (before == after))
        return rate_test(WeightedCounts.stack(*(joint[k].sum() for k in kinds)), se, confidence)


SELECTION_RATE = "selection_rate"

COUNT_METRICS: dict[str, CountMetric] = {
    "accuracy": ProportionMetric(
        formula=of_two_classes(accuracy),
        overall=accuracy,
        counted=(TP, TN),
        rest=(FP, FN),
        denominator="all",
        is_accuracy_as=("overall",),
        undefined="no-labels",
        no_skill=largest_share,
    ),
    "balanced_accuracy": CountMetric(
        formula=balanced_accuracy,
        overall=mean_recall,
        no_skill=one_over_classes,
    ),
    "precision": ProportionMetric(
        formula=precision,
        counted=(TP,),
        rest=(FP,),
        denominator="flagged",
        averaged=True,
        is_accuracy_as=("micro",),
        undefined="nothing-flagged",
        no_skill=positive_share,
    ),
    "recall": ProportionMetric(
        formula=recall,
        counted=(TP,),
        rest=(FN,),
        rests_on=("positives",),
        denominator="positives",
        averaged=True,
        is_accuracy_as=("micro", "weighted"),
        undefined="no-positives",
    ),
    "specificity": ProportionMetric(
        formula=specificity,
        counted=(TN,),
        rest=(FP,),
        rests_on=("negatives",),
        denominator="negatives",
        undefined="no-negatives",
    ),
    "fpr": ProportionMetric(
        formula=fpr,
        counted=(FP,),
        rest=(TN,),
        rests_on=("negatives",),
        denominator="negatives",
        higher_is_better=False,
        undefined="no-negatives",
    ),
    "fnr": ProportionMetric(
        formula=fnr,
        counted=(FN,),
        rest=(TP,),
        rests_on=("positives",),
        denominator="positives",
        higher_is_better=False,
        only_if_named=True,
        undefined="no-positives",
    ),
    "selection_rate": ProportionMetric(
        formula=selection_rate,
        counted=(TP, FP),
        rest=(FN, TN),
        rests_on=("all",),
        denominator="all",
        has_direction=False,
        only_if_named=True,
        undefined="no-labels",
    ),
    "npv": ProportionMetric(
        formula=npv,
        counted=(TN,),
        rest=(FN,),
        denominator="unflagged",
        undefined="everything-flagged",
    ),
    "f1": CountMetric(
        formula=f1,
        averaged=True,
        is_accuracy_as=("micro",),
        undefined="no-positives-or-flags",
    ),
    "f_beta": CountMetric(
        formula=f_beta,
        averaged=True,
        is_accuracy_as=("micro",),
        undefined="no-positives-or-flags",
    ),
    "mcc": CountMetric(
        formula=of_two_classes(mcc),
        overall=mcc,
        lowest=-1,
        undefined="one-class-or-one-answer",
        no_skill=constant(0.0),
    ),
    "kappa": CountMetric(
        formula=of_two_classes(kappa),
        overall=kappa,
        lowest=-1,
        no_skill=constant(0.0),
    ),
}


COST_METRICS: dict[str, CountMetric] = {
    "cost": CountMetric(
        formula=cost, needs_costs=True, higher_is_better=False, highest=math.inf, has_own_scale=True
    ),
}
