"""The metrics that are the mean of a loss of each row's probabilities, of two classes or many."""

import math

import numpy as np

from reportgen.estimate import Estimate
from reportgen.inference import intervals
from reportgen.inference.confidence import Confidence
from reportgen.metrics.forecast import (
    Forecast,
    ForecastStatistic,
    Loss,
    ProbabilityMetric,
    RowProbabilities,
)
from reportgen.metrics.logistic import EPSILON
from reportgen.metrics.no_skill import NoSkill, brier_of_shares
from reportgen.weights import Floats


def squared_error(rows: RowProbabilities) -> Floats:
    """Each row's squared error, whose mean is the Brier score.

    Brier (1950), Verification of forecasts expressed in terms of probability.

    >>> squared_error(RowProbabilities(np.array([0.75, 0.5]))).tolist()
    [0.0625, 0.25]
    """
    return np.maximum(np.square(1 - rows.of_label) + rows.others_squared, 0)


def log_loss(rows: RowProbabilities) -> Floats:
    """Minus the natural logarithm of the true class's probability.

    >>> log_loss(RowProbabilities(np.array([0.5, 1.0]))).round(3).tolist()
    [0.693, 0.0]
    """
    return -np.log(np.clip(rows.of_label, EPSILON, 1 - EPSILON))


def mean_loss(loss: Loss, *, highest: float, no_skill: NoSkill | None = None) -> ProbabilityMetric:
    """The metric that is the mean of a loss over the rows. Lower is better."""
    # A row's worst case is to be sure of a wrong class.
    worst_of_two, worst_of_many = (
        float(loss(RowProbabilities(np.zeros(1), others))[0]) for others in (0.0, 1.0)
    )

    def formula(forecast: Forecast) -> ForecastStatistic:
        def of_rows(scores: Floats, *, positive: bool) -> Floats:
            return loss(RowProbabilities(forecast.of_label(scores, positive=positive)))

        return forecast.mean(of_rows)

    def interval(statistic: ForecastStatistic, se: float, confidence: Confidence) -> Estimate:
        rows = statistic.forecast.tally.total.effective_rows / statistic.design_effect
        return intervals.mean_loss_interval(
            statistic.value, se, confidence, rows=rows, worst=worst_of_two
        )

    return ProbabilityMetric(
        formula=formula,
        interval=interval,
        loss=loss,
        worst_loss=worst_of_many,
        higher_is_better=False,
        highest=highest,
        no_skill=no_skill,
    )


LOSS_METRICS: dict[str, ProbabilityMetric] = {
    # Summed over many classes, Brier reaches 2.
    "brier": mean_loss(squared_error, highest=2, no_skill=brier_of_shares),
    "log_loss": mean_loss(log_loss, highest=math.inf),
}
