"""What monitoring does differently for each task. The rest of it never asks which task it has."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar

import numpy as np

from reportgen.config.schema import TaskName
from reportgen.core.estimate import Estimate
from reportgen.core.weights import Floats, Ints, WeightedCounts
from reportgen.evaluation.slices import has_weight
from reportgen.inference.intervals import proportion
from reportgen.metrics.count_formulas import (
    FN,
    FP,
    TN,
    TP,
    ConfusionCounts,
    CountMetric,
    ProportionMetric,
)
from reportgen.metrics.partial_roc import OperatingMetric
from reportgen.metrics.registry import MetricSet
from reportgen.monitoring.record import (
    NEGATIVE,
    POSITIVE,
    UNKNOWN,
    Flagged,
    HistorySchema,
    ModelRecord,
    PooledCounts,
    SliceMetric,
    StoredCounts,
    decisions_of,
    pooled_decisions,
)
from reportgen.monitoring.reference import ReferenceRows
from reportgen.monitoring.stored_sample import (
    StoredSample,
    StoredSets,
    answer_indices,
    flagged_weights,
    metrics_of_scores,
    predicted_counts,
    same_threshold,
    set_decisions,
    set_outcomes,
)
from reportgen.result.model import Metrics, Threshold
from reportgen.sample.facts import Facts
from reportgen.sample.fields import IsLabelled
from reportgen.sample.rows import Sample, total_size
from reportgen.tasks.binary.decision_rule import BY_PREDICTION
from reportgen.tasks.multilabel.estimates import predicted_classes
from reportgen.tasks.registry import TASKS
from reportgen.tasks.task import Settings

# A slice's watched metrics, by the registry's formulas, each with its effective sample size.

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
    for at in np.flatnonzero(sizes.weight):
        cells = {TP, FN} if at == part.facts.positive else {FP, TN}
        for name, metric in metrics.items():
            if isinstance(metric, ProportionMetric) and {*metric.counted, *metric.rest} == cells:
                value = float(metric.of_tables(settings.parameters, table.weight))
                rates[name] = SliceMetric(value, sizes[at].effective_rows, float(sizes.weight[at]))
    if own.can_rank and sizes.weight.all():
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


@dataclass(frozen=True)
class MonitoredTask(ABC):
    """How one task's periods are recorded and read back. The defaults are for one class a row."""

    schema: HistorySchema
    settings: Settings

    # The task to read the files as, where a short file could be taken for another.
    read_as: ClassVar[TaskName | None] = None

    @cached_property
    def watched_metrics(self) -> tuple[str, ...]:
        """The task's, and each of the config's own that has a better and a worse direction."""
        task, config, metrics = TASKS[self.schema.task], self.settings.config, self.settings.metrics
        own = (
            task.averaged(key, config.average) if key in metrics.averaged else key
            for key in config.metrics
            if metrics[key].has_direction
        )
        return (*task.watched_metrics, *own)

    def needs_every_class(self, facts: Facts) -> bool:
        """Whether the results change if a class that the history knows is not in the files."""
        return bool(facts.invalid_answers)

    @abstractmethod
    def threshold(self, reference: ReferenceRows, model: str) -> Threshold:
        """The threshold at which every period is recorded."""

    def decisions(
        self, part: Sample, model: str, threshold: Threshold, numbers: Ints
    ) -> tuple[StoredCounts, list[list[int]] | None]:
        """A record's `decisions` and `label_sets`. `numbers` are the history's for the classes."""
        return decisions_of(part, model, threshold, numbers), None

    @abstractmethod
    def slice_rates(self, part: Sample, model: str, own: ModelRecord) -> dict[str, SliceMetric]:
        """The watched metrics that a slice keeps. One that needs scores has NaN for its value."""

    def could_be_part_of(self, part: Sample, model: str, own: ModelRecord, numbers: Ints) -> bool:
        """Whether no count of a label and an answer is higher than late labels could make it."""
        new, old = decisions_of(part, model, own.threshold, numbers), own.decisions
        stored = dict(zip(zip(old.outcome, old.value, strict=True), old.rows, strict=True))
        return all(
            rows <= stored.get((label, answer), 0) + stored.get((UNKNOWN, answer), 0)
            for label, answer, rows in zip(new.outcome, new.value, new.rows, strict=True)
            if label != UNKNOWN
        )

    def stored_sample(self, records: Sequence[ModelRecord]) -> StoredSample:
        """The labelled rows of one model's periods, as one Sample."""
        return StoredSample.of(records, self.schema)

    def answers(self, records: Sequence[ModelRecord]) -> WeightedCounts:
        """All rows, labelled or not, by predicted class, and last those with no class."""
        pooled, classes = pooled_decisions(records), len(self.schema.classes)
        return pooled.counts.by(np.minimum(answer_indices(pooled, classes), classes), classes + 1)

    def flagged(self, record: ModelRecord) -> Flagged:
        """The share of a period's rows, labelled or not, for which each class is predicted."""
        answers = self.answers([record])
        return Flagged.of(answers.weight[:-1], range(len(self.schema.classes)), answers.sum())

    def flagged_in(self, part: Sample, model: str, threshold: Threshold, numbers: Ints) -> Flagged:
        """The same from the rows. `numbers` are the history's for the classes."""
        rows, answers = TASKS[part.facts.task].answers(part, model, threshold)
        classes = len(part.facts.classes)
        counts = rows.weights.by(np.minimum(answers, classes).astype(np.intp), classes + 1)
        return Flagged.of(counts.weight[:-1], numbers[:-1].tolist(), counts.sum())

    def pooled_metrics(self, records: Sequence[ModelRecord], threshold: Threshold) -> Metrics:
        """The metrics of several periods as one. What needs scores is as exact as their bins."""
        sample = self.stored_sample(records)
        if not len(sample.answers.outcome):
            return {}
        own = self.settings.metrics.of_kind(OperatingMetric)
        pooled = {name: metric.over(len(records)) for name, metric in own.items()}
        settings = replace(
            self.settings, metrics=MetricSet({**self.settings.metrics.entries, **pooled})
        )
        if not all(same_threshold(record.threshold, threshold) for record in records):
            return replace(self, settings=settings)._at_another_threshold(sample, threshold)
        measured = sample.measure(settings)
        return measured.count_estimates | measured.score_estimates

    def _at_another_threshold(self, sample: StoredSample, threshold: Threshold) -> Metrics:
        has_scores = len(sample.scores.value)
        return metrics_of_scores(sample, threshold, self.settings) if has_scores else {}

    @abstractmethod
    def expected_metrics(self, record: ModelRecord, expected: PooledCounts) -> Metrics:
        """What follows from the outcomes that are `expected` at each of a period's scores."""

    def positive_share(self, by_class: WeightedCounts) -> Estimate | None:
        """The positive class's share of these counts; None if there is no such class."""
        return None

    def watched_shares(self) -> list[dict[str, str]]:
        """For each class whose share is watched, from the first on, how an alert names it."""
        return [{"metric": "class_share", "label": name} for name in self.schema.classes]

    def by_guessing(self, class_shares: Floats) -> dict[str, float]:
        """The watched metrics of a model that guesses each class as often as it occurs."""
        return {}


class TwoClasses(MonitoredTask):
    def threshold(self, reference: ReferenceRows, model: str) -> Threshold:
        return reference.kept_threshold(model) or reference.one_threshold(model)

    def slice_rates(self, part: Sample, model: str, own: ModelRecord) -> dict[str, SliceMetric]:
        return two_class_rates(part, model, own, self.settings)

    def expected_metrics(self, record: ModelRecord, expected: PooledCounts) -> Metrics:
        sample = replace(self.stored_sample([record]), scores=expected)
        return metrics_of_scores(sample, record.threshold, self.settings)

    def positive_share(self, by_class: WeightedCounts) -> Estimate | None:
        if not by_class.weight.any():
            return None
        return proportion(by_class[0], by_class[1:].sum(), self.settings.confidence)

    def watched_shares(self) -> list[dict[str, str]]:
        return [{"metric": "positive_rate"}]


class ManyClasses(MonitoredTask):
    read_as = "multiclass"

    def threshold(self, reference: ReferenceRows, model: str) -> Threshold:
        return BY_PREDICTION

    def slice_rates(self, part: Sample, model: str, own: ModelRecord) -> dict[str, SliceMetric]:
        return many_class_rates(part, model, own, self.settings)

    def expected_metrics(self, record: ModelRecord, expected: PooledCounts) -> Metrics:
        """The outcome of the top score is whether the answer is right."""
        right, wrong = (expected.counts[expected.outcome == n].sum() for n in (POSITIVE, NEGATIVE))
        return {"accuracy": proportion(right, wrong, self.settings.confidence)}

    def by_guessing(self, class_shares: Floats) -> dict[str, float]:
        accuracy = float(class_shares @ class_shares)
        return {"accuracy": accuracy, "balanced_accuracy": 1 / len(class_shares)}


class SetsOfClasses(MonitoredTask):
    """Of a row's scores only the top one is stored, so nothing can be recounted from them."""

    def needs_every_class(self, facts: Facts) -> bool:
        return True  # or the Hamming loss would be over fewer classes than in other periods

    def threshold(self, reference: ReferenceRows, model: str) -> Threshold:
        return reference.kept_threshold(model) or reference.thresholds_of_classes(model)

    def decisions(
        self, part: Sample, model: str, threshold: Threshold, numbers: Ints
    ) -> tuple[StoredCounts, list[list[int]] | None]:
        return set_decisions(part, model, threshold, numbers, self.settings)

    def slice_rates(self, part: Sample, model: str, own: ModelRecord) -> dict[str, SliceMetric]:
        return set_rates(part, model, own, self.settings)

    def could_be_part_of(self, part: Sample, model: str, own: ModelRecord, numbers: Ints) -> bool:
        return True  # each period numbers its sets anew, so the counts cannot be compared

    def stored_sample(self, records: Sequence[ModelRecord]) -> StoredSample:
        sample = super().stored_sample(records)
        return replace(sample, sets=StoredSets.of(records, sample.facts))

    def answers(self, records: Sequence[ModelRecord]) -> WeightedCounts:
        return predicted_counts(records, len(self.schema.classes))

    def flagged(self, record: ModelRecord) -> Flagged:
        classes, total = len(self.schema.classes), pooled_decisions([record]).counts.sum()
        return Flagged.of(flagged_weights(record, classes), range(classes), total)

    def flagged_in(self, part: Sample, model: str, threshold: Threshold, numbers: Ints) -> Flagged:
        rows = part.grouped_rows(predicted := predicted_classes(model, threshold, part.facts))
        weights = np.array([rows.weights.weighted_sum(1.0 * each) for each in rows[predicted].T])
        return Flagged.of(weights, numbers[:-1].tolist(), total_size(part))

    def _at_another_threshold(self, sample: StoredSample, threshold: Threshold) -> Metrics:
        return {}

    def expected_metrics(self, record: ModelRecord, expected: PooledCounts) -> Metrics:
        return {}

    def by_guessing(self, class_shares: Floats) -> dict[str, float]:
        class_shares = np.delete(class_shares, list(self.schema.unaveraged_numbers))
        of_all_labels = class_shares / (float(class_shares.sum()) or 1.0)
        return {
            "f1_micro": float(class_shares @ of_all_labels),
            "recall_macro": float(class_shares.mean()),
        }


MONITORED_TASKS: dict[TaskName, type[MonitoredTask]] = {
    "binary": TwoClasses,
    "multiclass": ManyClasses,
    "multilabel": SetsOfClasses,
}


def monitored_task(schema: HistorySchema, settings: Settings) -> MonitoredTask:
    """The task of a history with this schema."""
    return MONITORED_TASKS[schema.task](schema, settings)
