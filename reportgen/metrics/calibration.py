"""Whether probabilities match the observed rates: bin by bin, and as a line or a smooth curve."""

import math
from dataclasses import dataclass

import numpy as np

from reportgen.core.estimate import Estimate, Reason
from reportgen.core.weights import Floats, weighted_quantiles
from reportgen.inference.design import SamplingDesign
from reportgen.inference.distributions import Confidence, beta_cdf, chi_square_tail
from reportgen.inference.intervals import NO_SPREAD, conservative
from reportgen.inference.unpaired import deviance
from reportgen.metrics.forecast import (
    FineBins,
    Forecast,
    ForecastStatistic,
    LogisticFit,
    ProbabilityMetric,
    expit,
    fit_logistic,
    logit,
)

# Whether probabilities match the observed rates, bin by bin.


def ece(forecast: Forecast) -> ForecastStatistic:
    """The mean absolute gap between probability and observed rate.

    Naeini, Cooper and Hauskrecht (2015), Obtaining well calibrated probabilities using Bayesian
    binning.

    >>> ece(forecast(positives=[0.75], negatives=[0.25])).value
    0.25
    """
    signs = np.sign(forecast.observed - forecast.predicted)

    def signed_error(scores: Floats, *, positive: bool) -> Floats:
        """Signed as its bin's, so that the rows' mean is the bins' mean absolute error."""
        sign: Floats = signs[forecast.bins.locate(scores)]
        return sign * ((positive - forecast.offset) - scores)

    return forecast.known_mean(signed_error, forecast.mean_gap)


def ece_interval(statistic: ForecastStatistic, se: float, confidence: Confidence) -> Estimate:
    """The interval of the ECE. Its low end discounts the gap that noise alone gives each bin.

    That gap is about 0.8 of the bin's standard error.
    """
    forecast = statistic.forecast
    value, total = statistic.value, forecast.tally.total
    spread = np.maximum(*(rate * (1 - rate) for rate in (forecast.observed, forecast.predicted)))
    noise = np.sqrt(np.maximum(spread, 0) * forecast.sizes.squares * statistic.design_effect)
    gaps = np.abs(forecast.observed - forecast.predicted) * forecast.sizes.weight
    floor = float(np.maximum(gaps - 0.8 * noise, 0).sum() / total.weight)
    se = max(se, float(np.linalg.norm(noise) / total.weight))
    if se < NO_SPREAD:
        return conservative(value, total.effective_rows / statistic.design_effect, confidence)
    low, high = max(floor - confidence.z * se, 0.0), min(value + confidence.z * se, 1.0)
    return Estimate(value=value, low=low, high=max(high, value), se=se, method="delta")


def g_test(forecast: Forecast, inflation: float) -> float:
    """The p-value of perfect calibration, by the likelihood-ratio (G) test of the bins.

    It suits bins of few positives better than Hosmer and Lemeshow's Pearson statistic. Nothing was
    fitted to these rows, so each bin has a degree of freedom.
    `inflation` is how many rows are worth one independent row.
    """
    bins = zip(forecast.observed, forecast.predicted, strict=True)
    statistic = sum(
        deviance(observed, predicted, _effective_rows(forecast, index))
        for index, (observed, predicted) in enumerate(bins)
    )
    return chi_square_tail(statistic / inflation, len(forecast.observed))


def bias_p_value(forecast: Forecast, inflation: float) -> float:
    """The two-sided p-value of the observed total, if every probability were right.

    It is the exact binomial test, at the number of rows that gives the total its variance.
    """
    shares = forecast.sizes.weight / forecast.sizes.weight.sum()
    observed, expected = float(shares @ forecast.observed), float(shares @ forecast.predicted)
    in_bins = np.array([_effective_rows(forecast, index) for index in range(len(shares))])
    variance = float(shares**2 @ (forecast.predicted * (1 - forecast.predicted) / in_bins))
    if variance <= 0:
        return float(abs(observed - expected) < 1e-12)
    rows = expected * (1 - expected) / (variance * inflation)
    seen, rest = observed * rows, max(1 - observed, 0) * rows
    as_many = beta_cdf(expected, seen, rest + 1) if seen else 1.0
    as_few = beta_cdf(1 - expected, rest, seen + 1) if rest else 1.0
    return min(2 * as_many, 2 * as_few, 1.0)


def jeffreys_p_value(probability: float, rate: float, rows: float) -> float:
    """The one-sided p-value that `probability` is too low for the `rate` seen in `rows`.

    Brown, Cai and DasGupta (2001), Interval estimation for a binomial proportion.
    """
    return beta_cdf(probability, rate * rows + 0.5, (1 - rate) * rows + 0.5)


def _effective_rows(forecast: Forecast, index: int) -> float:
    """The rows that would give a bin's rate its variance, if the forecast were right."""
    rate, whole = float(forecast.predicted[index]), forecast.sizes[index]
    in_bin = (forecast.bins.positives[index], forecast.bins.negatives[index])
    typical = 0.0
    for own, side, share in zip(in_bin, forecast.tally.sides, (1 - rate, rate), strict=True):
        # A bin's few rows of a class often lack its heavy ones, so the whole class is a floor.
        alike = (own, side.total)
        typical += share * max(float(like.squares / (like.weight or 1)) for like in alike)
    return float(whole.weight) / typical if typical > 0 else whole.effective_rows


CALIBRATION_METRICS: dict[str, ProbabilityMetric] = {
    "ece": ProbabilityMetric(formula=ece, interval=ece_interval, higher_is_better=False),
}


# Observed over expected, and the line that would recalibrate the log-odds.
#
# Cox (1958), Two further applications of a model for binary regression. Van Calster and others
# (2016), A calibration hierarchy for risk models was defined.


def observed_expected(forecast: Forecast) -> ForecastStatistic | Reason:
    """The positives, over the sum of the probabilities.

    >>> observed_expected(forecast(positives=[0.5], negatives=[0.5, 0.5, 0.5])).value
    0.5
    """
    observed, expected = float(forecast.tally.positives.total.weight), forecast.expected
    if expected <= 0:
        return "certain-and-wrong" if observed else "no-positives"
    value = observed / expected

    def on_rows(scores: Floats, *, positive: bool) -> Floats:
        return (positive - value * (scores + forecast.offset)) / expected

    return ForecastStatistic(value, forecast, on_rows, is_smooth=True)


def ratio_interval(statistic: ForecastStatistic, se: float, confidence: Confidence) -> Estimate:
    """On the log scale or, with one class only, from Wilson's bound on the observed rate."""
    value, forecast = statistic.value, statistic.forecast
    if se > NO_SPREAD and forecast.tally.has_both_classes:
        factor = math.exp(min(_critical(statistic, confidence) * se / value, 200))
        return Estimate(
            value=value, low=value / factor, high=value * factor, se=se, method="delta-log"
        )
    total = forecast.tally.total
    mean = forecast.expected / float(total.weight)
    rate = conservative(value * mean, total.effective_rows / statistic.design_effect, confidence)
    low, high = ((end or 0.0) / mean for end in (rate.low, rate.high))
    return rate.replacing(value=value, low=min(low, value), high=max(high, value))


def intercept(forecast: Forecast) -> ForecastStatistic | Reason:
    """What must be added to every log-odds for the expected total to equal the observed one.

    >>> round(intercept(forecast(positives=[0.5], negatives=[0.5, 0.5, 0.5])).value, 3)
    -1.099
    """
    if not forecast.tally.has_both_classes:
        return "one-class"
    bins = forecast.fine_bins
    observed = float(forecast.tally.positives.total.weight)
    # No shift moves a probability of 0 or 1.
    fewest, most = (
        bins.weight @ each for each in (bins.probabilities >= 1, bins.probabilities > 0)
    )
    if not fewest < observed < most:
        return "no-finite-fit"
    fit = fit_logistic(bins, np.ones((len(bins.weight), 1)), logit(bins.probabilities))
    if fit is None:
        return "no-finite-fit"
    shift, inverse = float(fit.coefficients[0]), float(fit.inverse_information[0, 0])

    def on_rows(scores: Floats, *, positive: bool) -> Floats:
        probability = scores + forecast.offset
        raised = probability * math.exp(shift)
        return inverse * (positive - raised / (raised + (1 - probability)))

    return ForecastStatistic(shift, forecast, on_rows, is_smooth=True)


def slope(forecast: Forecast) -> ForecastStatistic | Reason:
    """The coefficient of the log-odds in a logistic regression of the label on them.

    >>> round(slope(forecast(positives=[0.2, 0.8, 0.8], negatives=[0.2, 0.2, 0.8])).value, 3)
    0.5
    """
    if not forecast.tally.has_both_classes:
        return "one-class"
    positives, negatives = (side.scores[[0, -1]] + forecast.offset for side in forecast.tally.sides)
    if positives[0] >= negatives[1] or negatives[0] >= positives[1]:
        return "no-finite-fit"
    # Such a row has infinite log-odds, and the slope would only reflect where they were clipped.
    if positives[0] <= 0 or negatives[1] >= 1:
        return "certain-and-wrong"
    bins = forecast.fine_bins
    logits = logit(bins.probabilities)
    centre = float(np.average(logits, weights=bins.weight))
    fit = fit_logistic(bins, np.column_stack([np.ones(len(logits)), logits - centre]))
    if fit is None:
        return "no-finite-fit"
    (level, value), (by_level, by_slope) = fit.coefficients, fit.inverse_information[1]

    def on_rows(scores: Floats, *, positive: bool) -> Floats:
        centred = logit(scores + forecast.offset) - centre
        residuals = positive - expit(level + value * centred)
        return np.asarray((by_level + by_slope * centred) * residuals)

    return ForecastStatistic(float(value), forecast, on_rows, is_smooth=True)


def coefficient_interval(
    statistic: ForecastStatistic, se: float, confidence: Confidence
) -> Estimate:
    """value ± t·se, with the sandwich error of Huber (1967), The behavior of maximum likelihood
    estimates under nonstandard conditions.
    """
    value, margin = statistic.value, _critical(statistic, confidence) * se
    return Estimate(value=value, low=value - margin, high=value + margin, se=se, method="delta")


def _critical(statistic: ForecastStatistic, confidence: Confidence) -> float:
    """Student's t: the variance comes from the smaller class."""
    return confidence.t(max(statistic.forecast.fine_bins.counts.scarcer_rows - 1, 1))


RECALIBRATION_METRICS: dict[str, ProbabilityMetric] = {
    "observed_expected": ProbabilityMetric(
        formula=observed_expected,
        interval=ratio_interval,
        has_direction=False,
        ideal=1.0,
        highest=math.inf,
        only_if_named=True,
    ),
    "calibration_slope": ProbabilityMetric(
        formula=slope,
        interval=coefficient_interval,
        has_direction=False,
        ideal=1.0,
        lowest=-math.inf,
        highest=math.inf,
        only_if_named=True,
    ),
    "calibration_intercept": ProbabilityMetric(
        formula=intercept,
        interval=coefficient_interval,
        has_direction=False,
        ideal=0.0,
        lowest=-math.inf,
        highest=math.inf,
        only_if_named=True,
    ),
}


# The observed rate as a smooth function of the probability, with its pointwise band.
#
# It is a logistic regression on a restricted cubic spline of the log-odds: Harrell (2015),
# Regression Modeling Strategies, sections 2.4.5 and 10.11.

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
    return weighted_quantiles(logits, balanced, np.array(shares))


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
