"""Observed over expected, and the line that would recalibrate the log-odds.

Cox (1958), Two further applications of a model for binary regression. Van Calster and others
(2016), A calibration hierarchy for risk models was defined.
"""

import math

import numpy as np

from reportgen.estimate import Estimate, Reason
from reportgen.inference.confidence import Confidence
from reportgen.inference.intervals import NO_SPREAD, conservative
from reportgen.metrics.forecast import Forecast, ForecastStatistic, ProbabilityMetric
from reportgen.metrics.logistic import expit, fit_logistic, logit
from reportgen.weights import Floats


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
