"""Whether probabilities match the observed rates, bin by bin."""

import numpy as np

from reportgen.estimate import Estimate
from reportgen.inference.confidence import Confidence
from reportgen.inference.distributions import beta_cdf, chi_square_tail
from reportgen.inference.intervals import NO_SPREAD, conservative
from reportgen.inference.significance import deviance
from reportgen.metrics.forecast import Forecast, ForecastStatistic, ProbabilityMetric
from reportgen.weights import Floats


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


def hosmer_lemeshow(forecast: Forecast, inflation: float) -> float:
    """The p-value of perfect calibration, by likelihood ratio, which suits bins of few positives.

    Hosmer and Lemeshow (1980), Goodness of fit tests for the multiple logistic regression model.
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
