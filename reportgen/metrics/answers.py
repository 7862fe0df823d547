"""Metrics of what a model answered, whatever the label."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reportgen.metrics.metric import Metric
from reportgen.weights import Bools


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
    "invalid_rate": AnswerMetric(is_counted=is_invalid, higher_is_better=False),
}
