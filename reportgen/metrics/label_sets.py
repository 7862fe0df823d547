"""Multilabel: metrics that score each row's set of classes, and are the mean over the rows.

Godbole and Sarawagi (2004), Discriminative methods for multi-labeled classification.
"""

from dataclasses import dataclass

import numpy as np

from reportgen.metrics.count_formulas import ConfusionCounts, CountFormula, f1
from reportgen.metrics.metric import Metric
from reportgen.weights import Floats


@dataclass(frozen=True, kw_only=True)
class LabelSetMetric(Metric):
    """The mean of a value in [0, 1] that each row has. Only a multilabel task reports it."""

    needs = "predictions"

    of_row: CountFormula  # of the row's own TP, FN, FP and TN, which count classes
    judges_answer: bool = True  # as a whole, so that a name that is no class is one more FP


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
    "subset_accuracy": LabelSetMetric(of_row=is_exact, undefined="no-labels"),
    "hamming_loss": LabelSetMetric(
        of_row=wrong_share, judges_answer=False, higher_is_better=False, undefined="no-labels"
    ),
    "f1_samples": LabelSetMetric(of_row=f1_of_row, undefined="no-labels"),
}
