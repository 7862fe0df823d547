"""A slice's watched metrics, by the registry's formulas, each with its effective sample size."""

import numpy as np

from reportgen.evaluation.subset_metrics import has_weight
from reportgen.fields import IsLabelled
from reportgen.metrics.count_formulas import (
    FN,
    FP,
    TN,
    TP,
    ConfusionCounts,
    CountMetric,
    ProportionMetric,
)
from reportgen.monitoring.label_sets import set_outcomes
from reportgen.monitoring.record import UNKNOWN, ModelRecord, SliceMetric
from reportgen.sample import Sample
from reportgen.tasks.registry import TASKS
from reportgen.tasks.settings import Settings
from reportgen.weights import WeightedCounts

FEWEST_COUNTED = 5  # rows under a rate, or of AUC's rarer class
AUC_ROWS_PER_RARE_ROW = 3


def _class_tables(part: Sample, model: str, own: ModelRecord) -> WeightedCounts:
    """TP, FN, FP and TN of each class against the rest, in the shape (4, classes)."""
    rows, answers = TASKS[part.facts.task].answers(part, model, own.threshold)
    classes, is_labelled = len(part.facts.classes), rows.label != UNKNOWN
    is_right = answers == rows.label
    cell = (rows.label.astype(np.intp) - UNKNOWN) * 2 + is_right
    by_label = rows.weights.by(cell, 2 * classes + 2).reshape(classes + 1, 2)[1:]
    missed, found = by_label[:, 0], by_label[:, 1]
    is_mistaken = is_labelled & ~is_right & (answers >= 0) & (answers < classes)
    mistaken = rows.weights.take(is_mistaken).by(answers[is_mistaken], classes)
    rest = by_label.sum() - (found + missed + mistaken)
    cells = {TP: found, FN: missed, FP: mistaken, TN: rest}
    return WeightedCounts.stack(*(cells[at] for at in range(4)))


def _inverse_rows(sizes: WeightedCounts) -> list[float]:
    """One over the effective rows of each class that has weight."""
    return [1 / sizes[at].effective_rows for at in np.flatnonzero(sizes.weight)]


def two_class_rates(
    part: Sample, model: str, own: ModelRecord, settings: Settings
) -> dict[str, SliceMetric]:
    """The rates within one class and, if both have one, the size that AUC will have."""
    tables, watched = _class_tables(part, model, own), TASKS[part.facts.task].watched_metrics
    table, sizes = tables[:, part.facts.positive], tables[TP] + tables[FN]
    metrics = {name: settings.metrics[name] for name in watched}
    rates = {}
    for at in np.flatnonzero((sizes.weight > 0) & (sizes.rows >= FEWEST_COUNTED)):
        cells = {TP, FN} if at == part.facts.positive else {FP, TN}
        for name, metric in metrics.items():
            if isinstance(metric, ProportionMetric) and {*metric.counted, *metric.rest} == cells:
                value = float(metric.of_tables(settings.parameters, table.weight))
                rates[name] = SliceMetric(value, sizes[at].effective_rows, float(sizes.weight[at]))
    if own.can_rank and sizes.weight.all() and sizes.rows.min() >= FEWEST_COUNTED:
        rows = AUC_ROWS_PER_RARE_ROW / sum(_inverse_rows(sizes))
        rates["roc_auc"] = SliceMetric(np.nan, rows, float(sizes.weight.sum()))
    return rates


def many_class_rates(
    part: Sample, model: str, own: ModelRecord, settings: Settings
) -> dict[str, SliceMetric]:
    """Accuracy, which is a mean over the rows, and balanced accuracy, a mean over the classes."""
    tables = _class_tables(part, model, own)
    sizes = tables[TP] + tables[FN]
    if not (inverse := _inverse_rows(sizes)):
        return {}
    counts = ConfusionCounts.of(tables.weight.T, settings.parameters)
    rows = {"accuracy": sizes.effective_rows, "balanced_accuracy": len(inverse) ** 2 / sum(inverse)}
    rates = {}
    for name, size in rows.items():
        metric = settings.metrics[name]
        assert isinstance(metric, CountMetric)
        assert metric.overall
        rates[name] = SliceMetric(float(metric.overall(counts)), size, float(sizes.weight.sum()))
    return rates


def set_rates(
    part: Sample, model: str, own: ModelRecord, settings: Settings
) -> dict[str, SliceMetric]:
    """A multilabel model's averages that need no scores, sized by the rows' influence on them."""
    labelled = part.subset(IsLabelled(), [True])
    if not has_weight(labelled):
        return {}
    rows, outcomes = set_outcomes(labelled, model, own.threshold, settings)
    rates, most = {}, outcomes.total.effective_rows
    for name in TASKS[part.facts.task].watched_metrics:
        if (found := outcomes.statistics.get(name)) and not np.isnan(found.value):
            variance = rows.weights.sum_of_squares(found.influence)
            spread = found.value * (1 - found.value)
            size = spread / variance if spread > 0 and variance > 0 else most
            rates[name] = SliceMetric(found.value, size, float(outcomes.total.weight))
    return rates
