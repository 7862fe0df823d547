"""The observed rate as a smooth function of the probability, with its pointwise band.

It is a logistic regression on a restricted cubic spline of the log-odds: Harrell (2015), Regression
Modeling Strategies, sections 2.4.5 and 10.11.
"""

from dataclasses import dataclass

import numpy as np

from reportgen.inference.confidence import Confidence
from reportgen.inference.design import SamplingDesign
from reportgen.metrics.logistic import FineBins, LogisticFit, expit, fit_logistic, logit
from reportgen.weights import Floats

POINTS = 30  # on each of two scales
FEWEST_OF_A_CLASS = 20
FEWEST_SCORES = 5
# Harrell's quantiles, by the rows of the smaller class from which each set is used.
KNOTS = {500: (0.05, 0.275, 0.5, 0.725, 0.95), 100: (0.05, 0.35, 0.65, 0.95), 0: (0.1, 0.5, 0.9)}
DRAWN_BETWEEN = (0.005, 0.98)


@dataclass(frozen=True)
class SmoothRates:
    probabilities: Floats  # rising
    rates: Floats
    low: Floats
    high: Floats


def smooth_rates(
    bins: FineBins, design: SamplingDesign, confidence: Confidence
) -> SmoothRates | None:
    """The observed rate at a grid of probabilities, with its band. `design` is of the bins.

    None where the rows or the distinct scores are too few.
    """
    sides = (bins.counts.positives, bins.counts.negatives)
    rows = min(side.effective_rows for side in sides)
    uncertain = (bins.weight > 0) & (bins.probabilities > 0) & (bins.probabilities < 1)
    distinct = np.unique(bins.probabilities[uncertain].round(14))
    if rows < FEWEST_OF_A_CLASS or len(distinct) < FEWEST_SCORES:
        return None
    # 0 and 1 have no log-odds, and join the nearest score that has.
    logits = logit(np.clip(bins.probabilities, distinct[0], distinct[-1]))
    for shares in (shares for fewest, shares in KNOTS.items() if rows >= fewest):
        knots = np.unique(_quantiles(bins, logits, shares))
        if len(knots) >= 3 and (fit := fit_logistic(bins, spline_terms(logits, knots))):
            return _curve_with_band(bins, logits, knots, fit, design, confidence)
    return None


def spline_terms(logits: Floats, knots: Floats) -> Floats:
    """A column for the constant, the line and each bend. Past the outer knots all are straight."""
    x, at = ((each - knots[0]) / (knots[-1] - knots[0]) for each in (logits, knots))
    cubes = np.maximum(x[:, None] - at, 0) ** 3
    bends = (cubes[:, :-1] - cubes[:, -1:]) / (1 - at[:-1])
    return np.column_stack([np.ones(len(x)), x, bends[:, :-1] - bends[:, -1:]])


def _quantiles(bins: FineBins, logits: Floats, shares: tuple[float, ...]) -> Floats:
    """Both classes count the same, so that the curve reaches the scores of a rare one."""
    by_class = bins.weight.reshape(2, -1)
    balanced = (by_class / by_class.sum(axis=1, keepdims=True)).ravel() / 2
    order = np.argsort(logits)
    places = np.searchsorted(np.cumsum(balanced[order]), np.array(shares) - 1e-9)
    quantiles: Floats = logits[order[places]]
    return quantiles


def _curve_with_band(
    bins: FineBins,
    logits: Floats,
    knots: Floats,
    fit: LogisticFit,
    design: SamplingDesign,
    confidence: Confidence,
) -> SmoothRates:
    ends = _quantiles(bins, logits, DRAWN_BETWEEN)
    even = logit(np.linspace(expit(ends)[0], expit(ends)[1], POINTS))
    grid = np.sort(np.append(even, np.linspace(ends[0], ends[1], POINTS)[1:-1]))
    terms, at = spline_terms(logits, knots), spline_terms(grid, knots)
    residuals = bins.labels - expit(terms @ fit.coefficients)
    influence = (terms * residuals[:, None]) @ fit.inverse_information
    sandwich = (influence.T * bins.squares) @ influence
    # Where a class has no row the sandwich sees no error, and the model's own variance stands in.
    sides = (bins.counts.positives, bins.counts.negatives)
    by_model = fit.inverse_information * min(side.typical_weight for side in sides)
    variance = np.maximum(*(((at @ each) * at).sum(axis=1) for each in (sandwich, by_model)))
    at_knots = (np.split(influence @ point, 2) for point in spline_terms(knots, knots))
    variances = (design.variance(zip(sides, each, strict=True)) for each in at_knots)
    inflations = [each.inflation(confidence) for each in variances]
    centre = at @ fit.coefficients
    margin = confidence.z * np.sqrt(variance * np.interp(grid, knots, inflations))
    return SmoothRates(expit(grid), expit(centre), expit(centre - margin), expit(centre + margin))
