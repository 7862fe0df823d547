"""Metrics and confusion matrices from counts of TP, FN, FP and TN, for every task."""

import numpy as np

from reportgen.inference.design import SamplingDesign
from reportgen.result.model import Confusion, Metrics
from reportgen.tasks.settings import Settings
from reportgen.weights import Floats, WeightedCounts


def estimate_counts(
    table: WeightedCounts,
    design: SamplingDesign,
    settings: Settings,
    *,
    only_averaged: bool = False,
) -> Metrics:
    """The metrics of a table of TP, FN, FP and TN, with their intervals."""
    return {
        name: metric.estimate(table, settings.parameters, design, settings.confidence)
        for name, metric in settings.count_metrics.items()
        if metric.averaged or not only_averaged
    }


def answer_names(classes: tuple[str, ...]) -> tuple[str, ...]:
    """The classes, and then a name for the answers that are none of them."""
    name = "(invalid)"
    while name in classes:
        name = f"({name})"
    return (*classes, name)


def confusion_of(classes: tuple[str, ...], weights: Floats) -> Confusion:
    """A matrix for report.json, in whole numbers where the weights are."""
    is_whole = np.array_equal(weights, np.round(weights)) and weights.max() < 2**53
    matrix = weights.astype(np.int64) if is_whole else weights
    return Confusion.model_construct(
        labels=list(answer_names(classes)[: len(matrix)]), matrix=matrix.tolist()
    )
