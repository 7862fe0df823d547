"""Probabilities of the positive class, and the statistics that are taken over all their rows."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Protocol

import numpy as np

from reportgen.core.estimate import Estimate, Reason
from reportgen.core.weights import BLOCK, Floats, SampleWeights, WeightedCounts
from reportgen.inference import intervals
from reportgen.inference.design import Influence, SamplingDesign, rows_per_cluster
from reportgen.inference.distributions import Confidence
from reportgen.inference.paired import InfluenceTest, influence_test
from reportgen.metrics.metric import Metric
from reportgen.metrics.tally import ScoreCounts, Tally

# Logistic regression of the label on functions of the probability, from a fine summary.

EPSILON = float(np.finfo(np.float64).eps)  # where scikit-learn clips a probability
FINE_BINS = 4096  # of even width in log-odds; they move a coefficient by about 1e-6
MOST_STEPS = 60
SETTLED = 1e-9


def logit(probabilities: Floats) -> Floats:
    """The log-odds, with 0 and 1 clipped at machine epsilon as in log loss."""
    inside = np.clip(probabilities, EPSILON, 1 - EPSILON)
    logits: Floats = np.log(inside / (1 - inside))
    return logits


def expit(logits: Floats) -> Floats:
    """The probability that has these log-odds."""
    probabilities: Floats = 1 / (1 + np.exp(-np.maximum(logits, -700)))
    return probabilities


@dataclass(frozen=True)
class FineBins:
    """Bins of the probabilities so narrow that a fit to them equals a fit to the rows."""

    counts: ScoreCounts
    probabilities: Floats  # the mean in each cell: the positives' bins, then the negatives'

    @classmethod
    def of(cls, tally: Tally, offset: float) -> "FineBins":
        """`offset` turns the tally's scores into probabilities."""
        if sum(len(side.scores) for side in tally.sides) <= FINE_BINS:
            thresholds = np.concatenate([side.scores for side in tally.sides])
        else:
            lowest, highest = logit(np.array(tally.extremes) + offset)
            thresholds = expit(np.linspace(lowest, highest, FINE_BINS)[1:]) - offset
        counts = tally.bins(thresholds)
        means = [side.means_between(counts.thresholds) for side in tally.sides]
        return cls(counts, np.concatenate(means) + offset)

    @property
    def labels(self) -> Floats:
        return np.repeat([1.0, 0.0], len(self.counts.thresholds))

    @property
    def weight(self) -> Floats:
        return np.append(self.counts.positives.weight, self.counts.negatives.weight)

    @property
    def squares(self) -> Floats:
        return np.append(self.counts.positives.squares, self.counts.negatives.squares)


@dataclass(frozen=True)
class LogisticFit:
    coefficients: Floats
    # Times a row's terms and its residual, it gives the row's influence on the coefficients.
    inverse_information: Floats


def fit_logistic(bins: FineBins, terms: Floats, fixed: Floats | float = 0.0) -> LogisticFit | None:
    """Maximum likelihood by Newton's method; None if no finite maximum is found.

    `terms` has a row for each cell, and `fixed` is added to the log-odds as it is.
    """
    labels, weight = bins.labels, bins.weight

    def loss(coefficients: Floats) -> float:
        return float(weight @ np.logaddexp(0, (1 - 2 * labels) * (terms @ coefficients + fixed)))

    coefficients = np.zeros(terms.shape[1])
    current = loss(coefficients)
    for _ in range(MOST_STEPS):
        fitted = expit(terms @ coefficients + fixed)
        information = (terms.T * (weight * fitted * (1 - fitted))) @ terms
        if np.linalg.matrix_rank(information) < len(information):
            return None
        inverse = np.asarray(np.linalg.inv(information), np.float64)
        step = inverse @ (terms.T @ (weight * (labels - fitted)))
        if np.abs(step).max() < SETTLED * (1 + np.abs(coefficients).max()):
            return LogisticFit(coefficients + step, inverse)
        # Far from the maximum, a whole step can overshoot.
        while (after := loss(coefficients + step)) > current * (1 + 1e-12):
            step = step / 2
        coefficients, current = coefficients + step, after
    return None


CALIBRATION_BINS = 10


class RowFunction(Protocol):
    def __call__(self, scores: Floats, *, positive: bool) -> Floats:
        """A number for each of some rows, all positive or all negative."""


@dataclass(frozen=True)
class Forecast:
    """A tally whose scores, plus `offset`, are probabilities of the positive class."""

    tally: Tally
    offset: float = 0.0  # 1 for a probability of the other class, which comes negated

    def of_label(self, scores: Floats, *, positive: bool) -> Floats:
        """The probability that these rows' true class was given."""
        return scores + self.offset if positive else (1 - self.offset) - scores

    def in_blocks(self, function: RowFunction) -> Iterator[tuple[SampleWeights, Floats]]:
        """The function's value on every row of the tally, the positives first."""
        for side, positive in zip(self.tally.sides, (True, False), strict=True):
            for start in range(0, len(side.scores), BLOCK):
                block = slice(start, start + BLOCK)
                yield side.weights.take(block), function(side.scores[block], positive=positive)

    def mean(self, function: RowFunction) -> "ForecastStatistic":
        """The function's weighted mean over the rows."""
        total = float(self.tally.total.weight)
        sums = (weights.weighted_sum(values) for weights, values in self.in_blocks(function))
        return self.known_mean(function, sum(sums) / total)

    def known_mean(self, function: RowFunction, mean: float) -> "ForecastStatistic":
        """As `mean`, for a mean that is already known, so that no pass over the rows is needed."""
        total = float(self.tally.total.weight)

        def on_rows(scores: Floats, *, positive: bool) -> Floats:
            return (function(scores, positive=positive) - mean) / total

        return ForecastStatistic(mean, self, on_rows)

    @cached_property
    def bins(self) -> ScoreCounts:
        """Up to ten bins of equal weight, ties kept together."""
        amounts = np.arange(1, CALIBRATION_BINS) / CALIBRATION_BINS * self.tally.total.weight
        return self.tally.bins(self.tally.thresholds_flagging(amounts, "weight"))

    @cached_property
    def fine_bins(self) -> FineBins:
        return FineBins.of(self.tally, self.offset)

    @property
    def expected(self) -> float:
        """The sum of the probabilities: how many positives they expect."""
        return float(self.fine_bins.weight @ self.fine_bins.probabilities)

    @cached_property
    def sizes(self) -> WeightedCounts:
        return self.bins.positives + self.bins.negatives

    @cached_property
    def predicted(self) -> Floats:
        """The mean probability in each bin."""
        sums = np.zeros(len(self.bins.thresholds))
        for side in self.tally.sides:
            starts = np.searchsorted(side.scores, np.append(np.inf, self.bins.thresholds))
            for index, inside in enumerate(map(slice, starts[1:], starts[:-1])):
                sums[index] += side.weights.take(inside).weighted_sum(side.scores[inside])
        return sums / self.sizes.weight + self.offset

    @cached_property
    def observed(self) -> Floats:
        """The share of positives in each bin."""
        return self.bins.positives.weight / self.sizes.weight

    @property
    def mean_gap(self) -> float:
        """The bins' absolute gaps between the two, averaged by weight."""
        gaps = np.abs(self.observed - self.predicted)
        return self.sizes.weighted_sum(gaps) / float(self.tally.total.weight)


@dataclass(frozen=True)
class ForecastStatistic:
    """A metric's value, and the influence of a row as a function of its score and class."""

    value: float
    forecast: Forecast
    on_rows: RowFunction
    design_effect: float = 1.0  # how many rows are worth one independent row to it
    # Its influence barely varies within a fine bin, so those stand in for the rows as its cells.
    is_smooth: bool = False

    @property
    def influence(self) -> Influence:
        if not self.is_smooth:
            return self.forecast.in_blocks(self.on_rows)
        bins = self.forecast.fine_bins
        of_positives, of_negatives = np.split(bins.probabilities - self.forecast.offset, 2)
        return [
            (bins.counts.positives, self.on_rows(of_positives, positive=True)),
            (bins.counts.negatives, self.on_rows(of_negatives, positive=False)),
        ]


@dataclass(frozen=True)
class RowProbabilities:
    of_label: Floats  # the probability that each row's true class was given
    # The squared probabilities of its other classes, summed. With two classes the second says
    # nothing new, and by convention this is 0.
    others_squared: Floats | float = 0.0


Loss = Callable[[RowProbabilities], Floats]


@dataclass(frozen=True, kw_only=True)
class ProbabilityMetric(Metric):
    """A metric of probabilities. Its influence gives its interval and paired test."""

    needs = "probabilities"

    formula: Callable[[Forecast], ForecastStatistic | Reason]  # or why it has no value
    interval: Callable[[ForecastStatistic, float, Confidence], Estimate]
    paired_test: InfluenceTest = influence_test
    loss: Loss | None = None  # if it is the mean of this, it serves many classes too
    worst_loss: float = math.inf

    @property
    def has_overall_value(self) -> bool:
        return self.loss is not None

    def estimate(
        self, statistic: ForecastStatistic, design: SamplingDesign, confidence: Confidence
    ) -> Estimate:
        """The value and its interval, from what the formula gave."""
        variance = design.variance(statistic.influence)
        rows = statistic.forecast.tally.total.effective_rows
        has_spread = variance.se > intervals.NO_SPREAD
        effect = variance.design_effect if has_spread else rows_per_cluster(design, rows)
        statistic = replace(statistic, design_effect=max(effect, 1.0))
        return self.interval(statistic, variance.se, confidence.with_degrees(variance.degrees))
