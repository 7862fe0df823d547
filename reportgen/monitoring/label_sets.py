"""Multilabel history: rows counted by their true and their predicted set of classes."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reportgen.facts import Facts
from reportgen.fields import (
    Category,
    Field,
    HasClass,
    Prediction,
    PredictsClass,
    TrueClasses,
)
from reportgen.monitoring.record import (
    UNKNOWN,
    ModelRecord,
    PooledCounts,
    StoredCounts,
    pooled_decisions,
)
from reportgen.result.model import Threshold
from reportgen.sample import GroupedRows, Sample
from reportgen.subsets import Partition
from reportgen.tasks.multilabel.outcomes import Outcomes
from reportgen.tasks.multilabel.thresholds import answer_fields, predicted_classes
from reportgen.tasks.settings import Settings
from reportgen.weights import Bools, Ints, WeightedCounts


def set_decisions(
    part: Sample, model: str, threshold: Threshold, numbers: Ints, settings: Settings
) -> tuple[StoredCounts, list[list[int]]]:
    """Counts by true and predicted set, and the sets that they number, as the history's classes."""
    rows, outcomes = set_outcomes(part, model, threshold, settings)
    # A last column, which `numbers` turns into UNKNOWN, stands for the names that are no class.
    answers = np.column_stack([outcomes.predicted, outcomes.invalid])
    both = np.concatenate([np.pad(outcomes.true, ((0, 0), (0, 1))), answers])
    _, first, which = np.unique(
        np.packbits(both, axis=1), axis=0, return_index=True, return_inverse=True
    )
    true, predicted = np.split(which.ravel(), 2)
    true = np.where(rows.label == UNKNOWN, UNKNOWN, true)
    cells, cell = np.unique(true * len(first) + predicted, return_inverse=True)
    counts = StoredCounts.of(*np.divmod(cells, len(first)), rows.weights.by(cell, len(cells)))
    return counts, [sorted(numbers[np.flatnonzero(each)].tolist()) for each in both[first]]


def set_outcomes(
    part: Sample, model: str, threshold: Threshold, settings: Settings
) -> tuple[GroupedRows, Outcomes]:
    """The rows, and what the model gets right and wrong in each."""
    said = predicted_classes(model, threshold, part.facts)
    rows = part.grouped_rows(TrueClasses(), *answer_fields(said, part.facts))
    return rows, Outcomes.of(rows, said, settings.parameters, settings.metrics)


@dataclass(frozen=True)
class StoredSets:
    """One model's stored rows as a Sample, judged by the sets that it predicted."""

    facts: Facts
    true: Bools  # as `_sets_of` gives them
    predicted: Bools
    counts: WeightedCounts

    in_memory = False
    binning = None

    @classmethod
    def of(cls, records: Sequence[ModelRecord], facts: Facts) -> "StoredSets":
        """The labelled rows of several periods as one."""
        classes = len(facts.classes)
        true, predicted = ([np.zeros((0, classes + 1), bool)] for _ in range(2))
        for record in records:
            sets, table = _sets_of(record, classes), PooledCounts.of([record.decisions]).labelled()
            true.append(sets[table.outcome])
            predicted.append(sets[table.value.astype(np.intp)])
        counts = pooled_decisions(records).labelled().counts
        return cls(facts, np.concatenate(true), np.concatenate(predicted), counts)

    def grouped_rows(self, *fields: Field) -> GroupedRows:
        values = {field: self._values(field) for field in fields}
        return GroupedRows(np.zeros(len(self.true), np.int8), values, self.counts)

    def _values(self, field: Field) -> NDArray[Any]:
        if isinstance(field, Prediction):
            return self.predicted[:, UNKNOWN] * len(self.facts.classes)
        sets = (self.true if isinstance(field, HasClass | TrueClasses) else self.predicted)[:, :-1]
        return (
            sets[:, field.index].astype(np.int8)
            if isinstance(field, HasClass | PredictsClass)
            else sets
        )

    def subset(self, category: Category, values: Collection[int]) -> Sample:
        return Partition(self, category).subset(values)


def _sets_of(record: ModelRecord, classes: int) -> Bools:
    """A column for each class, and a last one for the names that are no class."""
    sets = np.zeros((len(record.label_sets or []), classes + 1), bool)
    for row, members in zip(sets, record.label_sets or [], strict=True):
        row[members] = True
    return sets


def predicted_counts(records: Sequence[ModelRecord], classes: int) -> WeightedCounts:
    """How often each class is predicted, labelled or not, and last how often none is.

    A row's weight is shared among its classes, so that it counts once.
    """
    total = WeightedCounts.unweighted(np.zeros(classes + 1))
    for record in records:
        sets, table = _sets_of(record, classes)[:, :-1], PooledCounts.of([record.decisions])
        by_set = table.counts.by(table.value.astype(np.intp), len(sets))
        answers = np.column_stack([sets, ~sets.any(axis=1)])
        shares = answers / answers.sum(axis=1, keepdims=True)
        total += WeightedCounts(
            by_set.rows @ shares, by_set.weight @ shares, by_set.squares @ shares
        )
    return total
