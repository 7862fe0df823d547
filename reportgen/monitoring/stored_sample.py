"""Stored periods as a Sample, so that the usual evaluation serves once their rows are gone."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reportgen.core.weights import Bools, Floats, Ints, WeightedCounts
from reportgen.monitoring.record import (
    ABSTAINED,
    POSITIVE,
    UNKNOWN,
    HistorySchema,
    ModelRecord,
    PooledCounts,
    StoredCounts,
    pooled_decisions,
    pooled_scores,
)
from reportgen.result.data import RowAccount
from reportgen.result.model import Metrics, Threshold
from reportgen.sample.facts import Facts, ModelOutput
from reportgen.sample.fields import (
    AnswerCode,
    Category,
    Field,
    HasClass,
    Prediction,
    PredictsClass,
    Score,
    TrueClasses,
)
from reportgen.sample.partition import Partition
from reportgen.sample.rows import GroupedRows, Sample
from reportgen.tasks.binary.decision_rule import BY_PREDICTION
from reportgen.tasks.multilabel.estimates import answer_fields, predicted_classes
from reportgen.tasks.multilabel.outcomes import Outcomes
from reportgen.tasks.registry import TASKS
from reportgen.tasks.task import Measurement, Settings

# Multilabel history: rows counted by their true and their predicted set of classes.


def set_decisions(
    part: Sample, model: str, threshold: Threshold, numbers: Ints, settings: Settings
) -> tuple[StoredCounts, list[list[int]]]:
    """Counts by true and predicted set, and the sets that they number, as the history's classes."""
    rows, outcomes = set_outcomes(part, model, threshold, settings)
    sets = np.concatenate([outcomes.true, outcomes.predicted])
    invented = np.append(np.zeros(len(outcomes.true), np.uint32), outcomes.invented).astype(">u4")
    keys = np.column_stack([np.packbits(sets, axis=1), invented.view(np.uint8).reshape(-1, 4)])
    _, first, which = np.unique(keys, axis=0, return_index=True, return_inverse=True)
    true, predicted = np.split(which.ravel(), 2)
    true = np.where(rows.label == UNKNOWN, UNKNOWN, true)
    cells, cell = np.unique(true * len(first) + predicted, return_inverse=True)
    counts = StoredCounts.of(*np.divmod(cells, len(first)), rows.weights.by(cell, len(cells)))
    # A set lists UNKNOWN once for each name that is no class.
    return counts, [
        [UNKNOWN] * int(invented[at]) + sorted(numbers[np.flatnonzero(sets[at])].tolist())
        for at in first
    ]


def set_outcomes(
    part: Sample, model: str, threshold: Threshold, settings: Settings
) -> tuple[GroupedRows, Outcomes]:
    """The rows, and what the model gets right and wrong in each."""
    said = predicted_classes(model, threshold, part.facts)
    rows = part.grouped_rows(TrueClasses(), *answer_fields(said, part.facts))
    kept = part.facts.is_averaged
    return rows, Outcomes.of(rows, said, settings.parameters, settings.metrics, kept)


@dataclass(frozen=True)
class StoredSets:
    """One model's stored rows as a Sample, judged by the sets that it predicted."""

    facts: Facts
    true: Bools  # as `_sets_of` gives them
    predicted: Bools
    counts: WeightedCounts
    invented: Ints

    in_memory = False
    binning = None

    @classmethod
    def of(cls, records: Sequence[ModelRecord], facts: Facts) -> "StoredSets":
        """The labelled rows of several periods as one."""
        classes = len(facts.classes)
        true, predicted = ([np.zeros((0, classes + 1), bool)] for _ in range(2))
        invented = [np.zeros(0, np.intp)]
        for record in records:
            sets, table = _sets_of(record, classes), PooledCounts.of([record.decisions]).labelled()
            true.append(sets[table.outcome])
            predicted.append(sets[table.value.astype(np.intp)])
            by_set = np.array([each.count(UNKNOWN) for each in record.label_sets or []], np.intp)
            invented.append(by_set[table.value.astype(np.intp)])
        counts = pooled_decisions(records).labelled().counts
        return cls(
            facts, np.concatenate(true), np.concatenate(predicted), counts, np.concatenate(invented)
        )

    def grouped_rows(self, *fields: Field) -> GroupedRows:
        values = {field: self._values(field) for field in fields}
        return GroupedRows(np.zeros(len(self.true), np.int8), values, self.counts)

    def _values(self, field: Field) -> NDArray[Any]:
        if isinstance(field, AnswerCode):
            return self.invented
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


def flagged_weights(record: ModelRecord, classes: int) -> Floats:
    """The weight of the rows, labelled or not, for which each class is predicted."""
    sets, table = _sets_of(record, classes)[:, :-1], PooledCounts.of([record.decisions])
    return table.counts.by(table.value.astype(np.intp), len(sets)).weight @ sets


STORED_MODEL = "stored"


@dataclass(frozen=True)
class StoredSample:
    """One model's labelled rows, grouped by label and answer, or else by label and binned score."""

    facts: Facts
    answers: PooledCounts
    scores: PooledCounts
    sets: StoredSets | None = None  # multilabel: these serve in place of both

    in_memory = False
    binning = None

    @classmethod
    def of(cls, records: Sequence[ModelRecord], schema: HistorySchema) -> "StoredSample":
        """Several periods as one, without `sets`: `MonitoredTask.stored_sample` adds those."""
        scores = pooled_scores(records).labelled()
        # Bins keep the ranking, but not the probabilities. Of many classes' scores only the top
        # one is kept.
        can_rank = schema.positive is not None and any(record.can_rank for record in records)
        decisions = pooled_decisions(records).labelled()
        listed = (names for record in records for names in record.label_sets or [])
        has_invalid = (decisions.value == UNKNOWN).any() or any(UNKNOWN in each for each in listed)
        facts = Facts(
            task=schema.task,
            classes=tuple(schema.classes),
            positive=schema.positive,
            outputs={
                STORED_MODEL: ModelOutput("ranks" if can_rank else "none", has_prediction=True)
            },
            inputs=(),
            account=RowAccount(read=0),
            pooled=tuple(schema.pooled),
            unaveraged=schema.unaveraged_numbers,
            invalid_answers={STORED_MODEL: None} if has_invalid else {},
        )
        return cls(facts, decisions, scores)

    def grouped_rows(self, *fields: Field) -> GroupedRows:
        if self.sets:
            return self.sets.grouped_rows(*fields)
        if any(isinstance(field, Score) for field in fields):
            table, label = self.scores, np.where(self.scores.outcome == POSITIVE, 0, 1)
            return GroupedRows(label, dict.fromkeys(fields, table.value), table.counts)
        answers = dict.fromkeys(fields, answer_indices(self.answers, len(self.facts.classes)))
        return GroupedRows(self.answers.outcome, answers, self.answers.counts)

    def subset(self, category: Category, values: Collection[int]) -> Sample:
        return Partition(self, category).subset(values)

    def measure(self, settings: Settings, threshold: Threshold = BY_PREDICTION) -> Measurement:
        """By the answers that were stored, unless another threshold is given."""
        task = TASKS[self.facts.task]
        return task.measure(self, STORED_MODEL, settings, threshold=threshold)


def answer_indices(decisions: PooledCounts, classes: int) -> Ints:
    """The class index of each stored answer. Invalid is `classes`, and abstained one more."""
    value = decisions.value
    return np.where(value < 0, classes + (value == ABSTAINED), value).astype(np.intp)


def same_threshold(first: Threshold, second: Threshold) -> bool:
    """Whether the two flag the same rows."""

    def effect(threshold: Threshold) -> object:
        if threshold.per_class:
            return {name: effect(each) for name, each in threshold.per_class.items()}
        return threshold.rule == "prediction" or (threshold.value, threshold.flags)

    return effect(first) == effect(second)


def metrics_of_scores(sample: StoredSample, threshold: Threshold, settings: Settings) -> Metrics:
    """The metrics from the binned scores. With a prediction column, only those of ranking."""
    measured = sample.measure(settings, threshold)
    counted = {} if threshold.rule == "prediction" else measured.count_estimates
    return counted | measured.score_estimates
