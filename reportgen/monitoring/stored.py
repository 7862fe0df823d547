"""Stored periods as a Sample, so that the usual evaluation serves once their rows are gone."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.facts import Facts, ModelOutput
from reportgen.fields import Category, Field, Score
from reportgen.monitoring.label_sets import StoredSets
from reportgen.monitoring.record import (
    ABSTAINED,
    POSITIVE,
    UNKNOWN,
    HistorySchema,
    ModelRecord,
    PooledCounts,
    pooled_decisions,
    pooled_scores,
)
from reportgen.result.data import RowAccount
from reportgen.result.model import Metrics, Threshold
from reportgen.sample import GroupedRows, Sample
from reportgen.subsets import Partition
from reportgen.tasks.binary.decision_rule import BY_PREDICTION
from reportgen.tasks.registry import TASKS
from reportgen.tasks.settings import Settings
from reportgen.tasks.task import Measurement
from reportgen.weights import Ints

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
            invalid_answers={STORED_MODEL: []} if has_invalid else {},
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
