"""Precision and average precision at another share of positives than the sample's."""

import numpy as np

from reportgen.metrics.count_formulas import ConfusionCounts, MetricParameters, precision
from reportgen.metrics.ranking import RankStatistic, average_precision
from reportgen.metrics.tally import ScoreCounts
from reportgen.weights import Floats


def precision_at(tables: Floats, prevalence: Floats | float) -> Floats:
    """Precision if recall and FPR stayed as they are and this share of the rows were positive.

    `tables` has TP, FN, FP and TN along its last axis.

    >>> print(precision_at(np.array([9.0, 1, 1, 9]), 0.1).round(3))
    0.5
    """
    tp, fn, fp, tn = np.moveaxis(tables, -1, 0)
    positives, negatives = prevalence / (tp + fn), (1 - prevalence) / (fp + tn)
    counts = (tp * positives, fn * positives, fp * negatives, tn * negatives)
    return precision(ConfusionCounts(*counts, MetricParameters()))


def average_precision_at(bins: ScoreCounts, prevalence: float) -> RankStatistic:
    """Average precision with the negatives reweighted. Both classes must have rows."""
    factor = bins.tp[-1] / bins.fp[-1] * (1 - prevalence) / prevalence
    negatives = bins.negatives.scaled(factor)
    free = average_precision(ScoreCounts(bins.thresholds, bins.positives, negatives))
    assert free
    # The class sizes are now given, so only what happens within each class is left to chance.
    on_positives = free.on_positives - bins.positives.weighted_sum(free.on_positives) / bins.tp[-1]
    on_negatives = free.on_negatives - bins.negatives.weighted_sum(free.on_negatives) / bins.fp[-1]
    return RankStatistic(free.value, bins, on_positives, on_negatives * factor)
