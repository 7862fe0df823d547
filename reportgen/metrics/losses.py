"""The metrics that are a mean over the rows: of a loss, of a set's score, or of invalid answers."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reportgen.core.estimate import Estimate
from reportgen.core.weights import Bools, Floats
from reportgen.inference import intervals
from reportgen.inference.distributions import Confidence
from reportgen.metrics.count_formulas import ConfusionCounts, CountFormula, f1
from reportgen.metrics.forecast import (
    EPSILON,
    Forecast,
    ForecastStatistic,
    Loss,
    ProbabilityMetric,
    RowProbabilities,
)
from reportgen.metrics.metric import Metric, NoSkill, brier_of_shares

# The metrics that are the mean of a loss of each row's probabilities, of two classes or many.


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


# Multilabel: metrics that score each row's set of classes, and are the mean over the rows.
#
# Godbole and Sarawagi (2004), Discriminative methods for multi-labeled classification.


@dataclass(frozen=True, kw_only=True)
class LabelSetMetric(Metric):
    """The mean of a value in [0, 1] that each row has. Only a multilabel task reports it."""

    needs = "predictions"

    of_row: CountFormula  # of the row's own TP, FN, FP and TN, which count classes
    is_average: bool = False  # so that it leaves out the classes of `average_without`


def is_exact(row: ConfusionCounts) -> Floats:
    """1 for each row whose predicted classes are exactly its true ones, else 0.

    >>> is_exact(counts(tp=[2, 2], fn=[0, 1])).tolist()
    [1.0, 0.0]
    """
    return np.asarray(row.fn + row.fp == 0, dtype=np.float64)


def wrong_share(row: ConfusionCounts) -> Floats:
    """The share of each row's classes that are wrongly given or left out.

    >>> print(wrong_share(counts(tp=2, fn=1, fp=1, tn=4)))
    0.25
    """
    return (row.fn + row.fp) / row.total


def f1_of_row(row: ConfusionCounts) -> Floats:
    """Each row's F1. A row with no true and no predicted class scores 1.

    >>> f1_of_row(counts(tp=[1, 0], fn=[2, 0])).tolist()
    [0.5, 1.0]
    """
    return np.nan_to_num(f1(row), nan=1.0)


LABEL_SET_METRICS: dict[str, LabelSetMetric] = {
    "subset_accuracy": LabelSetMetric(of_row=is_exact, denominator="all", undefined="no-labels"),
    "hamming_loss": LabelSetMetric(
        of_row=wrong_share, higher_is_better=False, undefined="no-labels"
    ),
    "f1_samples": LabelSetMetric(of_row=f1_of_row, is_average=True, undefined="no-labels"),
}


# Metrics of what a model answered, whatever the label.


@dataclass(frozen=True, kw_only=True)
class AnswerMetric(Metric):
    """The share of rows with some kind of answer. It has Wilson's interval and McNemar's test."""

    needs = "predictions"

    is_counted: Callable[[NDArray[Any], int], Bools]  # of the answers and the number of classes

    @property
    def has_overall_value(self) -> bool:
        return True


def is_invalid(answers: NDArray[Any], classes: int) -> Bools:
    """Whether each answer is no class. Such an answer has the first index past the classes.

    >>> is_invalid(np.array([0, 2, 3]), classes=3).tolist()
    [False, False, True]
    """
    return np.asarray(answers == classes)


ANSWER_METRICS: dict[str, AnswerMetric] = {
    "invalid_rate": AnswerMetric(
        is_counted=is_invalid, rests_on=("all",), denominator="all", higher_is_better=False
    ),
}


# The metric of a model's answers beside the baseline's.

NEGATIVE_FLIP_RATE = "negative_flip_rate"


@dataclass(frozen=True, kw_only=True)
class FlipMetric(Metric):
    """The share of all rows that the baseline gets right and the model wrong.

    Yan and others (2021), Positive-congruent training: towards regression-free model updates.
    """

    needs = "predictions"


FLIP_METRICS: dict[str, FlipMetric] = {
    NEGATIVE_FLIP_RATE: FlipMetric(
        higher_is_better=False, rests_on=("all",), denominator="all", undefined="no-labels"
    ),
}
