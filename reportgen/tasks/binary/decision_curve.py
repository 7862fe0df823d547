"""Net benefit: Vickers and Elkin (2006), Decision curve analysis."""

import math

import numpy as np

from reportgen.estimate import Estimate
from reportgen.inference.intervals import NO_SPREAD
from reportgen.metrics.count_formulas import MetricParameters
from reportgen.metrics.forecast import Forecast
from reportgen.result.model import DecisionCurve, NetBenefit
from reportgen.tasks.binary.estimates import BinaryEstimates
from reportgen.tasks.plot_data import for_drawing
from reportgen.weights import Floats

SMALL_THRESHOLDS = [float(f"{size}e-{power}") for power in range(2, 9) for size in (5, 2, 1)]
MOST_SMALL_THRESHOLDS = 6


def decision_curve_of(measured: BinaryEstimates, forecast: Forecast) -> DecisionCurve | None:
    """Net benefit by threshold, with intervals at round ones. None if a class has no row."""
    tally = forecast.tally
    total, prevalence = float(tally.total.weight), tally.prevalence
    if not 0 < prevalence < 1:
        return None
    # For a rare class, the thresholds that anyone would use are small too.
    top = min(1.0, float(f"{30 * prevalence:.1g}"))
    thresholds = np.array(for_drawing(np.arange(1, 50) / 50 * top))
    odds = thresholds / (1 - thresholds)
    at = tally.confusion_counts(_as_scores(thresholds, forecast), MetricParameters())
    return DecisionCurve(
        thresholds=thresholds.tolist(),
        model=for_drawing((at.tp - at.fp * odds) / total),
        flag_all=for_drawing(prevalence - (1 - prevalence) * odds),
        points=_at_round_thresholds(measured, forecast, prevalence),
    )


def _as_scores(thresholds: Floats, forecast: Forecast) -> Floats:
    return np.round(thresholds - forecast.offset, 15)


def _at_round_thresholds(
    measured: BinaryEstimates, forecast: Forecast, prevalence: float
) -> list[NetBenefit]:
    small = [each for each in SMALL_THRESHOLDS if each >= prevalence / 10]
    small = small[:: math.ceil(len(small) / MOST_SMALL_THRESHOLDS) or 1]
    thresholds = np.array([*small[::-1], *np.arange(1, 10) / 10])
    scores, total = _as_scores(thresholds, forecast), float(forecast.tally.total.weight)
    bins = forecast.tally.bins(scores)
    design, points = measured.designs.of_bins(bins), []
    for threshold, score in zip(thresholds.tolist(), scores, strict=True):
        odds, flagged = threshold / (1 - threshold), (bins.thresholds >= score).astype(float)
        gains = ((bins.positives, flagged), (bins.negatives, -odds * flagged))
        value = sum(side.weighted_sum(gain) for side, gain in gains) / total
        variance = design.variance([(side, (gain - value) / total) for side, gain in gains])
        estimate = Estimate(value=value)
        if variance.se > NO_SPREAD:
            margin = measured.settings.confidence.t(variance.degrees) * variance.se
            estimate = Estimate(
                value=value, low=value - margin, high=value + margin, se=variance.se, method="delta"
            )
        flag_all = prevalence - (1 - prevalence) * odds
        points.append(NetBenefit(threshold=threshold, model=estimate, flag_all=flag_all))
    return points
