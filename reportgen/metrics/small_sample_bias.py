"""How far a metric of the scores is off, on average, when it is measured on few rows.

AP counts each positive in its own precision, KS takes the luckiest cut, and ECE sums gaps that
are mostly chance. A mean over small groups keeps that bias, however many groups there are. It is
found by simulation, from calibrated scores that are normal in each class and have the model's AUC.
"""

import math
from collections.abc import Callable
from functools import cache, partial

import numpy as np

from reportgen.core.weights import Floats, SampleWeights, WeightedCounts
from reportgen.inference.distributions import normal_quantile, normal_tail
from reportgen.metrics.calibration import ece
from reportgen.metrics.count_formulas import MetricParameters
from reportgen.metrics.forecast import Forecast, ProbabilityMetric
from reportgen.metrics.metric import Metric
from reportgen.metrics.partial_roc import OperatingMetric
from reportgen.metrics.ranking import RankingMetric, gini, roc_auc
from reportgen.metrics.tally import SortedScores, Tally
from reportgen.metrics.thresholds import tune

KINDS_OF_SAMPLE = 12
DRAWS_OF_A_KIND = 16
MANY_ROWS = 10_000  # of one class; so many stand for its whole distribution
HIGHEST_AUC = 0.9999


def is_biased_on_few_rows(metric: Metric) -> bool:
    """Of the metrics of the ranking, only the AUC is a plain mean, over pairs of rows."""
    if isinstance(metric, RankingMetric):
        return metric.formula not in (roc_auc, gini)
    if isinstance(metric, OperatingMetric):
        return metric.rule != "fixed"
    return isinstance(metric, ProbabilityMetric) and metric.formula is ece


def small_sample_bias(
    metric: Metric, parameters: MetricParameters, auc: float, sizes: WeightedCounts, shares: Floats
) -> float:
    """The mean excess of the metric over its true value, in samples that have these `shares`.

    `sizes` has the shape (samples, 2): the positives and the negatives of each. Without skill, a
    single positive among ten rows has an AP of (1 + 1/2 + … + 1/10) / 10 = 0.29, and not 0.1:

    >>> from reportgen.metrics.ranking import RANKING_METRICS
    >>> metric, sizes = RANKING_METRICS["average_precision"], WeightedCounts.unweighted([[1, 9]])
    >>> round(small_sample_bias(metric, MetricParameters(), 0.5, sizes, np.ones(1)), 1)
    0.2
    """
    kept = np.flatnonzero(sizes.weight.all(axis=1) & (shares > 0))
    if not len(kept):
        return 0.0
    # A few samples, evenly spaced by size, stand for all.
    kept = kept[np.argsort(sizes.rows[kept].min(axis=1), kind="stable")]
    places = (np.arange(KINDS_OF_SAMPLE) + 0.5) / KINDS_OF_SAMPLE * shares[kept].sum()
    picked = np.bincount(np.searchsorted(np.cumsum(shares[kept]), places), minlength=len(kept))
    gap = math.sqrt(2) * normal_quantile(min(max(auc, 0.501), HIGHEST_AUC))
    value_of, rng = partial(_value, metric, parameters), np.random.default_rng(0)
    biases = (
        times * _bias(value_of, gap, sizes[at], times * DRAWS_OF_A_KIND, rng)
        for at, times in zip(kept, picked.tolist(), strict=True)
        if times
    )
    return float(sum(biases) / KINDS_OF_SAMPLE)


def _bias(
    value_of: Callable[[Tally], float],
    gap: float,
    size: WeightedCounts,
    draws: int,
    rng: np.random.Generator,
) -> float:
    """The metric's mean excess over its true value, in simulated samples of this size.

    Each class's quantiles are shared out among the draws, so that first-order errors cancel.
    """
    rows = [max(round(size[side].effective_rows), 1) for side in (0, 1)]
    if min(rows) >= MANY_ROWS:
        return 0.0
    odds = math.log(size.weight[0] / size.weight[1])

    def scores(side: int, normal: Floats) -> SortedScores:
        chances = 1 / (1 + np.exp(-odds - gap * (normal + gap * (0.5 - side))))
        count, weight = (
            np.full(len(normal), n / len(normal)) for n in (rows[side], size.weight[side])
        )
        return SortedScores(np.sort(chances), SampleWeights(count, weight, weight**2 / count))

    def dealt(side: int) -> list[SortedScores]:
        if rows[side] >= MANY_ROWS:
            return [whole.sides[side]] * draws
        hands = rng.permutation(_normal_scores(draws * rows[side])).reshape(draws, -1)
        return [scores(side, hand) for hand in hands]

    whole = Tally(*(scores(side, _normal_scores(MANY_ROWS)) for side in (0, 1)))
    excess = np.array([*map(value_of, map(Tally, dealt(0), dealt(1)))]) - value_of(whole)
    known = excess[np.isfinite(excess)]
    return float(known.mean()) * draws / (draws - 1) if len(known) else 0.0


def _value(metric: Metric, parameters: MetricParameters, tally: Tally) -> float:
    if isinstance(metric, OperatingMetric):
        counts = tally.confusion_counts(tune(tally, metric.goal(tally, parameters)), parameters)
        return float(metric.base.formula(counts))
    assert isinstance(metric, RankingMetric | ProbabilityMetric)
    if isinstance(metric, RankingMetric):
        return getattr(metric.formula(tally.steps), "value", math.nan)
    return getattr(metric.formula(Forecast(tally)), "value", math.nan)


def _normal_scores(count: int) -> Floats:
    """The middles of `count` equally likely parts of the standard normal distribution."""
    return np.asarray(np.interp((np.arange(count) + 0.5) / count, *_normal_table()))


@cache
def _normal_table() -> tuple[Floats, Floats]:
    deviates = np.linspace(-6, 6, 2401)
    return np.array([normal_tail(-z) for z in deviates]), deviates
