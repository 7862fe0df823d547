"""The intervals that a metric of the ranking can have, given its standard error."""

import math

import numpy as np

from reportgen.estimate import Estimate
from reportgen.inference.confidence import Confidence
from reportgen.inference.intervals import logit_interval, wilson
from reportgen.metrics.ranking import RankStatistic

# 2 in theory. The rarest rows are often missing from a sample, and simulation puts it here.
DEGREES_FACTOR = 1.7
DEGREES_FACTOR_OF_PLAIN_AUC = 2.3  # also by simulation: it serves only where few rows are misranked
# The normal approximation to a count wants five expected rows: Cochran (1954), Some methods for
# strengthening the common χ² tests.
FEW_MISRANKED = 5


def delta_logit(statistic: RankStatistic, se: float, confidence: Confidence) -> Estimate:
    """On the logit scale, with Student's t."""
    return logit_interval(statistic.value, se, confidence, "delta-logit", _degrees(statistic))


def delong_logit(statistic: RankStatistic, se: float, confidence: Confidence) -> Estimate:
    """The same for AUC, which keeps DeLong's normal critical value where that holds.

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
    """A maximum is biased upwards, by a share of its error that fades as rows^(-1/6)."""
    value, rows = statistic.value, statistic.bins.scarcer_rows
    plain = wilson(value, min(value * (1 - value) / se**2, 1.5 * rows), confidence, "delta-wilson")
    low = max((plain.low or 0.0) - se * rows ** (-1 / 6), 0.0)
    return plain.replacing(low=low, se=se)


def _degrees(statistic: RankStatistic, factor: float = DEGREES_FACTOR) -> float:
    """Few, when a handful of rows make up most of the variance.

    Satterthwaite (1946), An approximate distribution of estimates of variance components.
    """
    bins = statistic.bins
    sides = ((bins.positives, statistic.on_positives), (bins.negatives, statistic.on_negatives))
    parts = [(side.squares * values**2, np.maximum(side.rows, 1)) for side, values in sides]
    total = sum(part.sum() for part, _ in parts)
    return float(factor * total**2 / sum((part**2 / n).sum() for part, n in parts))
