"""ROC and PR curves, thinned for drawing, and their bands."""

import numpy as np

from reportgen.core.weights import Floats, Ints, WeightedCounts, ratio
from reportgen.inference.design import SamplingDesign, pseudo_counts
from reportgen.inference.distributions import Confidence
from reportgen.metrics.count_formulas import ConfusionCounts, MetricParameters, precision
from reportgen.metrics.ranking import RankStatistic, average_precision
from reportgen.metrics.tally import ScoreCounts

Points = tuple[Floats, Floats]
Envelope = tuple[Floats, Floats, Floats]  # x, low, high
BAND_RESAMPLES = 1000


def thin(progress: Floats, y: Floats, stretches: int) -> Ints:
    """The indices of the points that are enough to draw a curve.

    `progress` rises from 0 to 1 and is cut into `stretches`. Of each, the first, last, lowest and
    highest point is kept.
    """
    starts = np.unique(np.searchsorted(progress, np.arange(stretches) / stretches))
    starts = starts[starts < len(y)]
    kept = set()
    for start, end in zip(starts, np.append(starts[1:], len(y)), strict=True):
        part = y[start:end]
        kept |= {start, end - 1, start + part.argmin(), start + part.argmax()}
    return np.array(sorted(kept))


def roc_curve(bins: ScoreCounts, stretches: int) -> Points:
    """The false positive rate and the recall, at up to four points a stretch."""
    fpr, recall = np.append(0, bins.fp / bins.fp[-1]), np.append(0, bins.tp / bins.tp[-1])
    kept = thin((fpr + recall) / 2, recall, stretches)
    return fpr[kept], recall[kept]


def pr_curve(bins: ScoreCounts, stretches: int) -> Points:
    """The recall and the precision of the steps whose area is the average precision."""
    found = bins.positives.weight > 0
    tp, fp = bins.tp[found], bins.fp[found]
    recall = np.repeat(np.append(0, tp / tp[-1]), 2)[1:-1]
    precision = np.repeat(tp / (tp + fp), 2)
    kept = thin(recall, precision, stretches)
    return recall[kept], precision[kept]


def bands(
    bins: ScoreCounts, design: SamplingDesign, confidence: Confidence
) -> tuple[Envelope, Envelope]:
    """Pointwise intervals for the ROC and the PR curve, by the bootstrap.

    The design must leave one cell free at either end of each class's bins.
    """

    def padded(side: WeightedCounts) -> WeightedCounts:
        # Half a row at either end: a sample in perfect order does not prove a perfect model.
        ends = pseudo_counts(side.sum().reshape(1), 0.5)
        return WeightedCounts.concatenate(ends, side, ends)

    sides = [padded(bins.positives), padded(bins.negatives)]
    draws = design.resample(sides, confidence.generator(), BAND_RESAMPLES)
    tp, fp = (np.pad(np.cumsum(each, axis=1), ((0, 0), (1, 0))) for each in draws)
    recall, fpr = tp / tp[:, -1:], fp / fp[:, -1:]
    fpr_grid, recall_grid = np.linspace(0, 1, 41) ** 2, np.linspace(0, 1, 41)
    roc = np.array([np.interp(fpr_grid, x, y) for x, y in zip(fpr, recall, strict=True)])
    # Each recall is met at the end of a bin, as in the step sum.
    least = np.maximum(recall_grid, 1e-9) - 1e-12
    reached = np.array([x.searchsorted(least) for x in recall])
    tp, fp = (np.take_along_axis(each, reached, axis=1) for each in (tp, fp))
    precision = ratio(tp, tp + fp)
    return (
        (fpr_grid, *confidence.percentiles(roc)),
        (recall_grid[1:-1], *confidence.percentiles(precision[:, 1:-1])),
    )


# Precision and average precision at another share of positives than the sample's.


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
