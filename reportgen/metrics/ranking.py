"""The metrics of the ranking: formulas with their influence functions, intervals and entries.

The sampling design turns the influence into a variance (for AUC this is DeLong's), and its
row-by-row difference between two models gives a paired test, all with no resampling.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from reportgen.core.estimate import Estimate, undefined
from reportgen.core.weights import BLOCK, Bools, Floats, Ints, ratio
from reportgen.inference import intervals
from reportgen.inference.design import Influence, SamplingDesign, bessel_factor
from reportgen.inference.distributions import Confidence
from reportgen.inference.intervals import logit_interval, wilson
from reportgen.inference.paired import InfluenceTest, delong_test, influence_test
from reportgen.metrics.metric import Metric, constant, mean_positive_share, positive_share
from reportgen.metrics.tally import ScoreCounts, Tally


@dataclass(frozen=True)
class RankStatistic:
    """A metric's value, and the influence of a positive and of a negative in each bin."""

    value: float
    bins: ScoreCounts
    on_positives: Floats
    on_negatives: Floats

    @property
    def influence(self) -> Influence:
        """The positives' bins, then the negatives', scaled so that the variance is unbiased."""
        sides = ((self.bins.positives, self.on_positives), (self.bins.negatives, self.on_negatives))
        return [(side, values * bessel_factor(side) ** 0.5) for side, values in sides]

    def rescaled(self, factor: float, shift: float) -> "RankStatistic":
        """The statistic factor × value + shift."""
        on_positives, on_negatives = factor * self.on_positives, factor * self.on_negatives
        return RankStatistic(factor * self.value + shift, self.bins, on_positives, on_negatives)

    def on_rows(self, bin_of_row: Ints, is_positive: Bools) -> Floats:
        """The influence of each row."""
        values = self.on_negatives[bin_of_row]
        values[is_positive] = self.on_positives[bin_of_row[is_positive]]
        return values


def roc_auc(bins: ScoreCounts) -> RankStatistic | None:
    """The chance that a positive outranks a negative, ties counting half.

    >>> print(roc_auc(ranked(positives=[0.9, 0.4], negatives=[0.6, 0.1])).value)
    0.75
    """
    positives, negatives = bins.tp[-1], bins.fp[-1]
    if not (positives and negatives):
        return None
    outranks = (negatives - bins.fp + bins.negatives.weight / 2) / negatives
    outranked_by = (bins.tp - bins.positives.weight / 2) / positives
    value = bins.positives.weighted_sum(outranks) / positives
    return RankStatistic(
        value, bins, (outranks - value) / positives, (outranked_by - value) / negatives
    )


def roc_auc_of_negatives(tally: Tally) -> RankStatistic | None:
    """The AUC with the other class as the positive one, without sorting again."""
    return roc_auc(tally.steps.mirrored())


def gini(bins: ScoreCounts) -> RankStatistic | None:
    """2 × AUC − 1: the accuracy ratio of credit scoring, which is Somers' D.

    >>> print(gini(ranked(positives=[0.9, 0.4], negatives=[0.6, 0.1])).value)
    0.5
    """
    auc = roc_auc(bins)
    return auc and auc.rescaled(2, -1)


def _precision_steps(gained: Floats, tp: Floats, fp: Floats) -> tuple[Floats, float]:
    """The precision at each step, and its sum over the positives that the steps gain."""
    precision = np.nan_to_num(ratio(tp, tp + fp))
    return precision, float(np.einsum("i,i", gained, precision))


def average_precision(bins: ScoreCounts) -> RankStatistic | None:
    """The precision at each positive, averaged: the step sum, never the trapezoid.

    >>> print(average_precision(ranked(positives=[0.9, 0.4], negatives=[0.6, 0.5])).value)
    0.75
    """
    positives = bins.tp[-1]
    if not positives:
        return None
    precision, total = _precision_steps(bins.positives.weight, bins.tp, bins.fp)
    value = total / positives
    # A row also changes the precision at every positive from its own bin down.
    reach = np.nan_to_num(ratio(bins.positives.weight, bins.tp + bins.fp))[::-1]
    raises = np.cumsum(reach * (1 - precision[::-1]))[::-1]
    lowers = np.cumsum(reach * precision[::-1])[::-1]
    return RankStatistic(value, bins, (precision - value + raises) / positives, -lowers / positives)


def average_precision_of_negatives(tally: Tally) -> RankStatistic | None:
    """The average precision with the other class as the positive one.

    Every negative is then a step, so the steps are made block by block to spare memory.
    """
    negatives, positives, steps = tally.negatives, tally.positives, tally.steps
    # The influence is well served by the merged runs of negatives.
    merged = average_precision(steps.mirrored())
    if merged is None:
        return None
    total, found, groups = 0.0, np.zeros(1), len(negatives.scores)
    for start in range(0, groups, BLOCK):
        scores = negatives.scores[start : start + BLOCK + 1]
        rises = np.append(scores[1:] != scores[:-1], True)[:BLOCK]
        last_of_ties = start + np.flatnonzero(rises)
        higher = negatives.top(groups - 1 - last_of_ties)
        found = np.append(found[-1], negatives.total.weight - higher.weight)
        just_above = np.nextafter(negatives.scores[last_of_ties], np.inf)
        wrong = positives.total.weight - positives.reaching(just_above).weight
        total += _precision_steps(np.diff(found), found[1:], wrong)[1]
    return replace(merged, value=total / float(negatives.total.weight))


def found_in_top(bins: ScoreCounts, weights: Floats) -> Floats:
    """The positives among the highest-scored `weights` of rows, a tie being shared pro rata."""
    return np.asarray(np.interp(weights, np.append(0, bins.tp + bins.fp), np.append(0, bins.tp)))


def break_even(bins: ScoreCounts) -> RankStatistic | None:
    """The precision of the top P rows, where it equals recall.

    >>> print(break_even(ranked(positives=[0.9, 0.4], negatives=[0.6, 0.1])).value)
    0.5
    """
    positives, flagged = bins.tp[-1], bins.tp + bins.fp
    if not positives:
        return None
    window = np.minimum(positives * np.array([0.75, 1, 1.25]), flagged[-1])
    before, found, after = found_in_top(bins, window)
    value = found / positives
    at_threshold = (after - before) / (window[2] - window[0])
    sizes = bins.positives.weight + bins.negatives.weight
    inside = np.clip(np.nan_to_num(ratio(positives - (flagged - sizes), sizes)), 0, 1)
    on_positives = inside + at_threshold * (1 - inside) - value
    return RankStatistic(value, bins, on_positives / positives, -at_threshold * inside / positives)


def ks(bins: ScoreCounts) -> RankStatistic | None:
    """The largest |TPR - FPR|.

    >>> print(ks(ranked(positives=[0.9, 0.4], negatives=[0.6, 0.1])).value)
    0.5
    """
    positives, negatives = bins.tp[-1], bins.fp[-1]
    if not (positives and negatives):
        return None
    gaps = bins.tp / positives - bins.fp / negatives
    widest = int(np.argmax(np.abs(gaps) >= np.abs(gaps).max() - 1e-12))
    inside, sign = np.arange(len(gaps)) <= widest, np.sign(gaps[widest])
    return RankStatistic(
        abs(gaps[widest]),
        bins,
        sign * (inside - bins.tp[widest] / positives) / positives,
        -sign * (inside - bins.fp[widest] / negatives) / negatives,
    )


# 2 in theory. The rarest rows are often missing from a sample, and simulation puts it here.
DEGREES_FACTOR = 1.7
DEGREES_FACTOR_OF_PLAIN_AUC = 2.3  # also by simulation: it serves only where few rows are misranked
# The normal approximation to a count wants five expected rows: Cochran (1954), Some methods for
# strengthening the common χ² tests.
FEW_MISRANKED = 5


def delta_logit(statistic: RankStatistic, se: float, confidence: Confidence) -> Estimate:
    """The interval value ± t·se on the logit scale, with Student's t."""
    return logit_interval(statistic.value, se, confidence, "delta-logit", _degrees(statistic))


def delong_logit(statistic: RankStatistic, se: float, confidence: Confidence) -> Estimate:
    """The logit interval for AUC, with DeLong's normal critical value where that holds.

    It does not with uneven weights, nor where the misranked pairs amount to a few rows.
    """
    sides = (statistic.bins.positives, statistic.bins.negatives)
    is_weighted = any(side.effective_rows < side.rows.sum() * (1 - 1e-9) for side in sides)
    misranked = min(statistic.value, 1 - statistic.value) * statistic.bins.scarcer_rows
    degrees = math.inf
    if is_weighted:
        degrees = _degrees(statistic)
    elif misranked < FEW_MISRANKED:
        degrees = _degrees(statistic, DEGREES_FACTOR_OF_PLAIN_AUC)
    return logit_interval(statistic.value, se, confidence, "delong-logit", degrees)


def delta_wilson(statistic: RankStatistic, se: float, confidence: Confidence) -> Estimate:
    """Wilson's interval, at the number of rows that has this standard error."""
    value = statistic.value
    estimate = wilson(value, value * (1 - value) / se**2, confidence, "delta-wilson")
    return estimate.replacing(se=se)


def delta_wilson_of_maximum(
    statistic: RankStatistic, se: float, confidence: Confidence
) -> Estimate:
    """As `delta_wilson`, with a lower low end: a maximum such as KS is biased upwards.

    The bias is a share of the standard error that fades as rows^(-1/6).
    """
    value, rows = statistic.value, statistic.bins.scarcer_rows
    plain = wilson(value, min(value * (1 - value) / se**2, 1.5 * rows), confidence, "delta-wilson")
    low = max((plain.low or 0.0) - se * rows ** (-1 / 6), 0.0)
    return plain.replacing(low=low, se=se)


def _degrees(statistic: RankStatistic, factor: float = DEGREES_FACTOR) -> float:
    """The variance's degrees of freedom: few, when a handful of rows make up most of it.

    Satterthwaite (1946), An approximate distribution of estimates of variance components.
    """
    bins = statistic.bins
    sides = ((bins.positives, statistic.on_positives), (bins.negatives, statistic.on_negatives))
    parts = [(side.squares * values**2, np.maximum(side.rows, 1)) for side, values in sides]
    total = sum(part.sum() for part, _ in parts)
    return float(factor * total**2 / sum((part**2 / n).sum() for part, n in parts))


# The most that one row could add to a drop in a metric of the ranking.


class WorstRows(NamedTuple):
    """The largest drop that one positive, and one negative, of typical weight could add."""

    positive: float
    negative: float

    @classmethod
    def of(cls, old: RankStatistic, new: RankStatistic) -> "WorstRows":
        """From a row that the old model ranks best and the new one worst."""
        positives, negatives = new.bins.positives, new.bins.negatives
        return cls(
            float(old.on_positives.max() - new.on_positives.min()) * positives.typical_weight,
            float(old.on_negatives.max() - new.on_negatives.min()) * negatives.typical_weight,
        )


MISSED_ROWS = 3.5  # about as many of one kind as a sample can lack by chance


def worst_rows_of_average_precision(old: RankStatistic, new: RankStatistic) -> WorstRows:
    """The mean effect of MISSED_ROWS such rows at the very top.

    The first moves AP far more than the next, so its influence would overstate their sum.
    """

    def reach(bins: ScoreCounts, row: float) -> tuple[Floats, Floats]:
        precision, _ = _precision_steps(bins.positives.weight, bins.tp, bins.fp)
        return precision, bins.positives.weight / (bins.tp + bins.fp + MISSED_ROWS * row)

    positive, negative = new.bins.positives.typical_weight, new.bins.negatives.typical_weight
    precision, share = reach(old.bins, positive)
    at_top = (1 - old.value + share @ (1 - precision)) / (old.bins.tp[-1] + MISSED_ROWS * positive)
    precision, share = reach(new.bins, negative or positive)
    return WorstRows(
        float(at_top - new.on_positives.min()) * positive,
        float(share @ precision / new.bins.tp[-1]) * negative,
    )


@dataclass(frozen=True, kw_only=True)
class RankingMetric(Metric):
    """A metric of the order of the scores. Its influence gives its interval and paired test."""

    needs = "scores"

    formula: Callable[[ScoreCounts], RankStatistic | None]
    # Of the value as a share of its range: Gini's interval is the AUC's, stretched.
    interval: Callable[[RankStatistic, float, Confidence], Estimate] = delta_logit
    paired_test: InfluenceTest = influence_test
    worst_rows: Callable[[RankStatistic, RankStatistic], WorstRows] = WorstRows.of
    # A quicker way to its value for the other class of two than the formula on a mirrored tally.
    of_negatives: Callable[[Tally], RankStatistic | None] | None = None

    def estimate(
        self, statistic: RankStatistic | None, design: SamplingDesign, confidence: Confidence
    ) -> Estimate:
        """The value and its interval, from what the formula gave."""
        if statistic is None:
            return undefined(self.undefined)
        rows, variance = statistic.bins.scarcer_rows, design.variance(statistic.influence)

        def of_share(share: float, se: float) -> Estimate:
            if rows <= 1.5 or not intervals.has_spread(share, se):
                return intervals.conservative(share, design.independent_rows(rows), confidence)
            rescaled = statistic.rescaled(1 / self.span, -self.lowest / self.span)
            return self.interval(rescaled, se, student)

        student = confidence.with_degrees(variance.degrees)
        return self.in_range(statistic.value, variance.se, student, of_share)


RANKING_METRICS: dict[str, RankingMetric] = {
    "roc_auc": RankingMetric(
        formula=roc_auc,
        of_negatives=roc_auc_of_negatives,
        interval=delong_logit,
        paired_test=delong_test,
        averaged=True,
        no_skill=constant(0.5),
    ),
    "gini": RankingMetric(
        formula=gini,
        interval=delong_logit,
        paired_test=delong_test,
        lowest=-1,
        only_if_named=True,
        no_skill=constant(0.0),
    ),
    "average_precision": RankingMetric(
        formula=average_precision,
        of_negatives=average_precision_of_negatives,
        worst_rows=worst_rows_of_average_precision,
        averaged=True,
        undefined="no-positives",
        no_skill=mean_positive_share,
    ),
    "break_even": RankingMetric(
        formula=break_even,
        interval=delta_wilson,
        undefined="no-positives",
        no_skill=positive_share,
    ),
    "ks": RankingMetric(
        formula=ks,
        interval=delta_wilson_of_maximum,
        no_skill=constant(0.0),
    ),
}
