"""What a model gets right and wrong in each row, and the metrics that need only that.

A row's influence on an average is the sum of its influence through each class, so classes that go
together are one draw. Through a class it is the jackknife's (Efron 1982, The Jackknife, the
Bootstrap and Other Resampling Plans), which does not understate the spread of a rare class.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from reportgen.core.weights import Bools, Floats, Ints, SampleWeights, WeightedCounts, ratio
from reportgen.inference.distributions import Confidence
from reportgen.metrics.confusion import AveragedClasses, class_metrics
from reportgen.metrics.count_formulas import (
    FN,
    FP,
    TN,
    TP,
    ConfusionCounts,
    CountMetric,
    MetricParameters,
)
from reportgen.metrics.losses import LabelSetMetric, is_exact
from reportgen.metrics.registry import AVERAGES, MetricSet
from reportgen.sample.facts import Facts
from reportgen.sample.fields import AnswerCode, IsMasked, PredictedClasses, TrueClasses
from reportgen.sample.rows import GroupedRows
from reportgen.tasks.swap_test import Disagreements, SwappedDifference, are_few, swapped_mean


def mask_fields(facts: Facts) -> tuple[IsMasked, ...]:
    """The fields that mark the cells with no label, in rows that have some."""
    return tuple(map(IsMasked, facts.masked_classes))


def masked_cells(rows: GroupedRows) -> Bools | None:
    """Those cells, in the shape of TrueClasses. `rows` must have that, and the `mask_fields`."""
    fields = [each for each in rows.fields if isinstance(each, IsMasked) and each.index is not None]
    if not fields:
        return None
    masked = np.zeros_like(rows[TrueClasses()])
    for each in fields:
        masked[:, each.index] = rows[each]
    return masked


def judged_answers(rows: GroupedRows, predicted: PredictedClasses) -> Bools:
    """The predicted classes, less those that a row has no label for."""
    masked = masked_cells(rows)
    return rows[predicted] if masked is None else rows[predicted] & ~masked


@dataclass(frozen=True)
class RowStatistic:
    value: float  # NaN: undefined
    influence: Floats  # of each grouped row
    worst_row: float  # how far it would fall if one right row lost all its classes


@dataclass(frozen=True)
class Outcomes:
    """Each row's true and predicted classes, as booleans of shape (grouped rows, classes)."""

    true: Bools
    predicted: Bools
    weights: SampleWeights
    parameters: MetricParameters
    metrics: MetricSet
    invented: Ints  # how many names each row's answer lists that are no class
    is_averaged: Bools  # of each class
    masked: Bools | None = None  # cells with no label: neither true nor predicted, and in no count

    @classmethod
    def of(
        cls,
        rows: GroupedRows,
        predicted: PredictedClasses,
        parameters: MetricParameters,
        metrics: MetricSet,
        is_averaged: Bools,
    ) -> "Outcomes":
        """`rows` must have TrueClasses and the `answer_fields`."""
        true = rows[TrueClasses()]
        code = AnswerCode(predicted.model, "invented")
        is_listed = predicted.thresholds is None and code in rows.fields
        invented = rows[code] if is_listed else np.zeros(len(true), np.intp)
        said, masked = judged_answers(rows, predicted), masked_cells(rows)
        return cls(true, said, rows.weights, parameters, metrics, invented, is_averaged, masked)

    @cached_property
    def _masked_entries(self) -> tuple[Ints, Ints]:
        """The row and the class of each cell with no label."""
        row, index = np.nonzero(self.true[:0] if self.masked is None else self.masked)
        return row, index

    @cached_property
    def _entries(self) -> tuple[Ints, Ints, Ints]:
        """The row, the class and the cell of all but the true negatives, which are most."""
        row, index = np.nonzero(self.true | self.predicted)
        true, predicted = self.true[row, index], self.predicted[row, index]
        return row, index, np.where(true, np.where(predicted, TP, FN), FP)

    @cached_property
    def total(self) -> WeightedCounts:
        return self.weights.counts(len(self.true)).sum()

    @cached_property
    def counts(self) -> WeightedCounts:
        """TP, FN, FP and TN down the first axis; the classes along the second."""
        (row, index, cell), classes = self._entries, self.true.shape[1]
        found = self.weights.take(row).by(cell * classes + index, 3 * classes).reshape(3, classes)
        row, index = self._masked_entries
        others = found.sum(axis=0) + self.weights.take(row).by(index, classes)
        return WeightedCounts.stack(found[TP], found[FN], found[FP], self.total - others)

    @property
    def class_sizes(self) -> WeightedCounts:
        return self.counts[TP] + self.counts[FN]

    @cached_property
    def class_shares(self) -> Floats:
        """Among the averaged classes; equal if none has a row."""
        sizes = self.class_sizes.weight * self.is_averaged
        sizes = sizes if sizes.any() else self.is_averaged.astype(np.float64)
        return np.asarray(sizes / sizes.sum())

    @cached_property
    def averaged_counts(self) -> Floats:
        """The weights of `counts`, with the invented names as false alarms.

        They belong to no class, so the classes share them in proportion to their sizes.
        """
        weight = self.counts.weight.copy()
        if self.invented.any():
            weight[FP] += self.weights.weighted_sum(self.invented.astype(float)) * self.class_shares
        return weight

    @cached_property
    def of_rows(self) -> ConfusionCounts:
        """How many of each row's classes are TP, FN, FP and TN."""
        return self._of_rows_among(np.ones_like(self.is_averaged))

    def _of_rows_among(self, classes: Bools) -> ConfusionCounts:
        row, index, cell = self._entries
        table = np.bincount(row * 4 + cell, classes[index], 4 * len(self.true)).reshape(-1, 4)
        known = classes.sum() if self.masked is None else (classes & ~self.masked).sum(axis=1)
        table[:, TN] = known - table.sum(axis=1)
        return ConfusionCounts.of(table.astype(np.float64), self.parameters)

    @property
    def is_right(self) -> Bools:
        return np.asarray((is_exact(self.of_rows) == 1) & (self.invented == 0))

    def by_row(self, metric: LabelSetMetric) -> Floats:
        """Each row's value of the metric."""
        is_partial = metric.is_average and not self.is_averaged.all()
        counts = self._of_rows_among(self.is_averaged) if is_partial else self.of_rows
        if self.invented.any():
            left = np.maximum(counts.tn - self.invented, 0)
            counts = replace(counts, fp=counts.fp + self.invented, tn=left)
        return metric.of_row(counts)

    @cached_property
    def statistics(self) -> dict[str, RowStatistic]:
        """The averages over the classes, and the means over the rows."""
        found = {
            f"{name}_{average}": self._average(metric, average)
            for name, metric in self.metrics.averaged_of_kind(CountMetric).items()
            for average in AVERAGES
        }
        for name, of_sets in self.metrics.of_kind(LabelSetMetric).items():
            values, weight = self.by_row(of_sets), float(self.total.weight)
            mean = min(self.weights.weighted_sum(values) / weight, of_sets.highest)
            worst = float(self.total.squares) / weight**2
            found[name] = RowStatistic(mean, (values - mean) / weight, worst)
        return found

    def summed_by_row(self, effects: Floats) -> Floats:
        """For each row, the sum over the classes of `effects[its cell, class]`."""
        row, index, cell = self._entries
        beyond = np.bincount(row, effects[cell, index] - effects[TN, index], len(self.true))
        row, index = self._masked_entries
        masked = np.bincount(row, effects[TN, index], len(self.true))
        return np.asarray(beyond + effects[TN].sum() - masked)

    def _average(self, metric: CountMetric, average: str) -> RowStatistic:
        weight, typical = self.averaged_counts, self.total.typical_weight
        value = float(self._if_changed(metric, average, weight)[0])

        def slope(cell: int, step: Floats | float) -> Floats:
            changed = weight.copy()
            changed[cell] = np.maximum(weight[cell] + step, 0)
            return (self._if_changed(metric, average, changed) - value) / step

        # One row leaves each cell in turn. An empty cell gains one instead.
        counted = self.counts.weight
        steps = np.where(counted > 0, -ratio(self.counts.squares, counted), typical)
        slopes = np.zeros(weight.shape)
        for cell in (TP, FN, FP, TN):
            slopes[cell] = slope(cell, steps[cell])
            if not metric.is_share:  # a ratio has no value once its denominator's last row leaves
                slopes[cell] = np.where(np.isnan(slopes[cell]), slope(cell, typical), slopes[cell])
        slopes = np.nan_to_num(slopes)
        influence = self.summed_by_row(slopes) + self.invented * (slopes[FP] @ self.class_shares)
        influence -= self.weights.weighted_sum(influence) / float(self.total.weight)
        losses = np.zeros(weight.shape)
        losses[[TP, FN]] = slopes[TP] - slopes[FN]
        return RowStatistic(value, influence, float(self.summed_by_row(losses).max()) * typical)

    def counts_with_invented(self) -> ConfusionCounts:
        """Each class's counts, and then the invented names as the false alarms of a last one."""
        last = np.zeros(4)
        last[FP] = self.weights.weighted_sum(self.invented.astype(np.float64))
        return ConfusionCounts.of(np.vstack([self.counts.weight.T, last]), self.parameters)

    def averages_of(self, draws: ConfusionCounts) -> dict[str, Floats]:
        """The averages of `statistics`, for each of many draws of `counts_with_invented`."""
        tp, fn, fp, tn = (cell[:, :-1] for cell in (draws.tp, draws.fn, draws.fp, draws.tn))
        fp, has_rows = fp + draws.fp[:, -1:] * self.class_shares, self.class_sizes.weight > 0
        counts = ConfusionCounts(tp, fn, fp, tn, self.parameters)
        values = class_metrics(self.metrics, counts, AveragedClasses(self.is_averaged, has_rows))
        for name, metric in self.metrics.averaged_of_kind(CountMetric).items():
            by_class = metric.formula(counts)
            is_in = self.is_averaged & (has_rows | ((fp > 0) & ~np.isnan(by_class)))
            each = np.where(has_rows, metric.in_average(by_class, has_rows), by_class)
            values[f"{name}_macro"] = ratio(np.sum(each, axis=-1, where=is_in), is_in.sum(axis=-1))
        return values

    def _if_changed(self, metric: CountMetric, average: str, changed: Floats) -> Floats:
        """For each class, the average if only that class had its `changed` counts.

        Macro is over the classes that have rows, or a value: one that is only ever wrongly
        predicted has a precision of 0, and no recall.
        """
        weight, changed = self.averaged_counts * self.is_averaged, changed * self.is_averaged
        if average == "micro":
            pooled = weight.sum(axis=1, keepdims=True) + (changed - weight)
            return metric.of_tables(self.parameters, pooled.T)
        old_share, new_share = (table[TP] + table[FN] for table in (weight, changed))
        by_class = metric.of_tables(self.parameters, weight.T)
        if average == "macro":
            is_alarmed = (weight[FP] > 0) & ~np.isnan(by_class)
            old_share = new_share = ((old_share > 0) | is_alarmed) * 1.0
        old = metric.in_average(by_class, old_share)
        new = metric.in_average(metric.of_tables(self.parameters, changed.T), new_share)
        total = old @ old_share + (new * new_share - old * old_share)
        return np.minimum(ratio(total, old_share.sum() + (new_share - old_share)), metric.highest)


def swapped_differences(
    before: Outcomes, after: Outcomes, confidence: Confidence
) -> dict[str, SwappedDifference]:
    """What the swap test needs of each metric. Both models' Outcomes are of the same rows."""
    weights, in_average = before.weights.counts(len(before.true)), before.class_sizes.weight > 0
    differs, invented = (
        before.predicted != after.predicted,
        after.invented.astype(np.intp) - before.invented,
    )
    rows = np.flatnonzero((differs.any(axis=1) | (invented != 0)) & (weights.weight > 0))
    if not (len(rows) and in_average.any()):
        return {}
    groups, found = weights[rows], {}
    if are_few(groups, len(in_average)):
        for name, metric in before.metrics.of_kind(LabelSetMetric).items():
            changes = (after.by_row(metric) - before.by_row(metric))[rows]
            found[name] = swapped_mean(changes, groups, float(before.total.weight), confidence)
        # Like rows form one group, so that the draws do not depend on the order of the rows.
        sets = [each[rows] & differs[rows] for each in (before.true, before.predicted, differs)]
        kinds = np.column_stack([np.packbits(np.hstack(sets), axis=1), invented[rows]])
        _, first, kind = np.unique(kinds, axis=0, return_index=True, return_inverse=True)
        rows, groups = rows[first], groups.by(kind.ravel(), len(first))
    group, index = np.nonzero(differs[rows])
    at = (rows[group], index)
    # Invented names are swapped as the false alarms of one more class.
    inventing = np.repeat(np.arange(len(rows)), np.abs(invented[rows]))
    changed = Disagreements(
        groups,
        np.append(group, inventing),
        np.append(index, np.full(len(inventing), len(in_average))),
        np.append(before.true[at], np.zeros(len(inventing), bool)),
        np.append(after.predicted[at], invented[rows[inventing]] > 0),
    )
    counts = [each.counts_with_invented() for each in (before, after)]
    return found | changed.differences(counts, before.averages_of, confidence)
