"""The periods' records in order, and each watched value as a series with its reference."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Literal

import numpy as np

from reportgen.config.monitor import Monitor
from reportgen.core.estimate import Estimate
from reportgen.core.weights import Floats, WeightedCounts
from reportgen.inference.intervals import proportion
from reportgen.metrics.registry import split_name
from reportgen.monitoring import periods
from reportgen.monitoring.control_limits import SHARES, Observation, Scale, Series
from reportgen.monitoring.drift import DriftSeries, reference_edges
from reportgen.monitoring.maturity import are_alike, complete_periods
from reportgen.monitoring.monitored_task import MonitoredTask
from reportgen.monitoring.record import (
    FEWEST_TESTED_ROWS,
    UNKNOWN,
    Flagged,
    HistorySchema,
    ModelRecord,
    PeriodRecord,
    ReferenceRecord,
    SliceKey,
    SliceRecord,
    pooled_decisions,
    pooled_scores,
)
from reportgen.monitoring.stored_sample import same_threshold
from reportgen.sample.rows import class_sizes
from reportgen.tasks.task import Settings

# AUC from m rows of the rarer class is about as sure as a share of 3m rows. More is a fluke.
MOST_ROWS_PER_RARE_ROW = 4
MOST_FLAGGED_CLASSES = 20
AUC_BY_GUESSING = 0.5
VOLUME_OUTAGE = 5  # row counts are compared as logarithms, on which an outage lies further out


@dataclass(frozen=True)
class ScoreDistributions:
    """How one model's scores, or else its predictions, are distributed."""

    edges: Floats | None
    reference: WeightedCounts
    periods: dict[date, WeightedCounts]


@dataclass(frozen=True)
class Timeline:
    records: Mapping[date, PeriodRecord]  # in order; only periods that have rows
    reference: Sequence[date]
    references: Mapping[str, ReferenceRecord]  # for each model
    task: MonitoredTask
    monitor: Monitor
    as_of: date

    @property
    def schema(self) -> HistorySchema:
        return self.task.schema

    @property
    def settings(self) -> Settings:
        return self.task.settings

    @property
    def last(self) -> date:
        """The last period that has ended."""
        return periods.last_ended(self.as_of, self.monitor.every)

    def name(self, start: date) -> str:
        return periods.name_of(start, self.monitor.every)

    @cached_property
    def starts(self) -> dict[str, date]:
        """The first day of each period that has rows, by its name."""
        return {self.name(start): start for start in self.records}

    def reference_among(self, starts: Iterable[date]) -> list[date]:
        """The reference of something that exists only in these periods, such as a new slice.

        It is those in the config's reference if they are at least half of it, and else as many of
        the first ones. It is empty until there are that many.
        """
        starts, wanted = list(starts), len(self.reference)
        own = [start for start in starts if start in self.reference]
        if 2 * len(own) >= wanted:
            return own
        first = [start for start in starts if start >= self.reference[0]][:wanted]
        return first if len(first) == wanted else []

    def worse_direction(self, metric: str) -> int:
        """The sign of a change for the worse."""
        return -1 if self.settings.metrics[metric].higher_is_better else 1

    def is_own(self, metric: str) -> bool:
        """Whether the config defines the metric."""
        return split_name(metric)[0] in self.settings.config.metrics

    def unit(self, metric: str, usual: float) -> float:
        """What a change is measured in: the usual value, if the metric's range has no ends."""
        return max(abs(usual), 1e-12) if math.isinf(self.settings.metrics[metric].span) else 1.0

    def by_guessing(self, metric: str) -> float:
        """A watched metric of a model that guesses, other than recall and FPR."""
        return self._by_guessing.get(metric, AUC_BY_GUESSING)

    @cached_property
    def _by_guessing(self) -> dict[str, float]:
        return self.task.by_guessing(self.class_shares(self.reference))

    def labels_are_due(self, start: date) -> bool | None:
        return periods.are_labels_due(start, self.as_of, self.monitor)

    def of_model(self, model: str) -> dict[date, ModelRecord]:
        return {start: r.models[model] for start, r in self.records.items() if model in r.models}

    def slice_records(self) -> Iterator[tuple[SliceKey, date, SliceRecord]]:
        """Period by period, every slice of the config's columns."""
        for start, record in self.records.items():
            for column in self.settings.config.slice_columns:
                for value, each in record.slices.get(column, {}).items():
                    yield (column, value), start, each

    def in_reference(self, model: str) -> list[ModelRecord]:
        return [record for start, record in self.of_model(model).items() if start in self.reference]

    def threshold_differs(self, record: ModelRecord, model: str) -> bool:
        """Whether the record was stored under another threshold than today's."""
        return not same_threshold(record.threshold, self.references[model].threshold)

    def is_comparable(self, start: date, model: str, metric: str) -> bool:
        """Whether the period has the model, labels that can be tested, and today's threshold."""
        record = self.records[start].models.get(model)
        if record is None or start not in self._testable:
            return False
        needs_threshold = self.settings.metrics[metric].needs == "predictions"
        return not (needs_threshold and self.threshold_differs(record, model))

    def labels_complete(self, start: date) -> bool:
        """Whether the period's labels are due or, without `labels_due`, have nearly all come."""
        return start in self._complete

    def labels_look_fair(self, start: date) -> bool:
        """Whether the labelled rows have the usual classes, and the answers of the other rows."""
        table = pooled_decisions(list(self.records[start].models.values())[:1])
        answers, answer = np.unique(table.value, return_inverse=True)
        sides = (table.outcome != UNKNOWN, table.outcome == UNKNOWN)
        labelled, others = (table.counts[side].by(answer[side], len(answers)) for side in sides)
        has_usual_classes = are_alike(self.class_sizes[start], self.reference_sizes)
        return has_usual_classes and are_alike(labelled, others)

    @cached_property
    def _complete(self) -> set[date]:
        sizes = {start: record.size for start, record in self.records.items()}
        return set(complete_periods(sizes, self.labels_are_due, self.labels_look_fair))

    @cached_property
    def _testable(self) -> set[date]:
        """Young labels that look like a fair sample can show a fall, though never a recovery."""
        return self._complete | {
            start
            for start, record in self.records.items()
            if start not in self._complete and record.labelled
            if self.labels_are_due(start) is not False and self.labels_look_fair(start)
        }

    @cached_property
    def judged(self) -> date | None:
        """The period that findings and gates are about: the latest whose labels are complete."""
        return max(self._complete, default=None)

    @cached_property
    def latest_labelled(self) -> list[date]:
        """The judged period and the later ones whose labels can be tested, newest first."""
        return sorted((s for s in self._testable if s >= (self.judged or date.min)), reverse=True)

    @cached_property
    def usually_labelled(self) -> float:
        """The share of the reference's rows that have a label."""
        own = [self.records[start] for start in self.reference]
        return sum(each.labelled for each in own) / sum(each.rows for each in own)

    @cached_property
    def class_sizes(self) -> dict[date, WeightedCounts]:
        return {
            start: class_sizes(self.task.stored_sample(list(record.models.values())[:1]))
            for start, record in self.records.items()
        }

    @cached_property
    def labelled_sizes(self) -> dict[date, WeightedCounts]:
        """Each period's labelled rows. With one class a row, its `class_sizes` add up to this."""
        return {
            start: pooled_decisions(list(record.models.values())[:1]).labelled().counts.sum()
            for start, record in self.records.items()
        }

    def class_shares(self, starts: Sequence[date]) -> Floats:
        """Each class's share of the weight of these periods' labelled rows."""
        sizes = WeightedCounts.total_of(self.class_sizes[start] for start in starts)
        labelled = sum(float(self.labelled_sizes[start].weight) for start in starts)
        return np.minimum(sizes.weight / (labelled or 1.0), 1.0)

    @cached_property
    def reference_sizes(self) -> WeightedCounts:
        return WeightedCounts.total_of(self.class_sizes[start] for start in self.reference)

    def _series(
        self, read: Callable[[date], Observation | None], centre: Observation | None, scale: Scale
    ) -> Series | None:
        if centre is None:
            return None
        observations = {
            start: observation for start in self.records if (observation := read(start))
        }
        return Series(observations, centre, self.reference, scale)

    def metric(self, model: str, name: str) -> Series | None:
        """One metric by period; None if the reference has no value."""
        records, metric = self.of_model(model), self.settings.metrics[name]
        scale = Scale(metric.lowest, metric.highest)

        def most_rows(sizes: WeightedCounts) -> float:
            rare = sizes.rows.min() if name == "roc_auc" else sizes.rows.sum()
            return MOST_ROWS_PER_RARE_ROW * float(rare)

        def read(start: date) -> Observation | None:
            if not self.is_comparable(start, model, name):
                return None
            record = records[start]
            level, limit = self.records[start].level, most_rows(self.class_sizes[start])
            return scale.observation(record.metrics.get(name), level, limit)

        if self.is_own(name):  # it may grow with the rows, or need rows that are gone
            observations = {start: each for start in records if (each := read(start))}
            series = Series.of_periods(observations, self.reference, scale)
        else:
            pooled, level = self.references[model].metrics.get(name), self.settings.confidence.level
            centre = scale.observation(pooled, level, most_rows(self.reference_sizes))
            series = self._series(read, centre, scale)
        if series and metric.has_direction and metric.span < math.inf:
            return series.without_outages(self.worse_direction(name))
        return series

    def _share(
        self,
        parts: Mapping[date, WeightedCounts],
        share_of: Callable[[WeightedCounts], Estimate | None],
    ) -> Series | None:
        def observed(counts: WeightedCounts) -> Observation | None:
            return SHARES.observation(share_of(counts), self.settings.confidence.level)

        own = [parts[start] for start in self.reference if start in parts]
        centre = observed(WeightedCounts.total_of(own)) if own else None
        series = self._series(lambda s: observed(parts[s]) if s in parts else None, centre, SHARES)
        return series.without_outages(0) if series else None

    def class_share(self, index: int) -> Series | None:
        """The share of the labelled rows that have this class, by period."""

        def share_of(counts: WeightedCounts) -> Estimate | None:
            confidence = self.settings.confidence
            return proportion(counts[0], counts[1], confidence) if counts.weight.any() else None

        with_and_without = {
            start: WeightedCounts.stack(sizes[index], self.labelled_sizes[start] - sizes[index])
            for start, sizes in self.class_sizes.items()
        }
        return self._share(with_and_without, share_of)

    def positive_rate(self) -> Series | None:
        """By period; None if the task has no positive class."""
        return self._share(self.class_sizes, self.task.positive_share)

    @cached_property
    def _flagged(self) -> dict[str, dict[date, Flagged]]:
        """By model, in the periods that were recorded at today's threshold."""
        return {
            model: {
                start: flagged
                for start, record in self.of_model(model).items()
                if not self.threshold_differs(record, model)
                if (flagged := self.task.flagged(record)).weight
            }
            for model in self.references
        }

    def flagged_classes(self, model: str) -> dict[str | None, int]:
        """The classes whose share flagged is watched, each by an alert's `label`, with its number.

        They are the positive class, which needs no name, or those that the reference predicts most.
        """
        if self.schema.positive is not None:
            return {None: self.schema.positive}
        every, classes = self._flagged[model], self.schema.classes
        usual = [every[start].shares for start in self.reference_among(every)]
        order = sorted(range(len(classes)), key=lambda n: -sum(each.get(n, 0) for each in usual))
        return {classes[number]: number for number in order[:MOST_FLAGGED_CLASSES]}

    def flagged_shares(self, model: str) -> dict[str | None, Series]:
        """For each of `flagged_classes`, the share of all rows for which it is predicted."""
        every = self._flagged[model]
        if not (reference := self.reference_among(every)):
            return {}
        return {
            label: Series.of_shares(
                {start: (each.shares.get(number, 0.0), each.rows) for start, each in every.items()},
                reference,
            ).without_outages(0)
            for label, number in self.flagged_classes(model).items()
        }

    @cached_property
    def volume(self) -> Series:
        """Rows a period, months being scaled to the reference's mean length."""
        days = {start: periods.length(start, self.monitor.every) for start in self.records}
        usual_days = sum(days[start] for start in self.reference) / len(self.reference)
        observations = {
            start: Observation.of_count(record.rows, usual_days / days[start])
            for start, record in self.records.items()
        }
        own = self.reference
        values = [observations[start].value for start in own]
        # A log seldom starts on the first day of a period.
        if len(own) > 2 and values[0] < min(values[1:]):
            del observations[own[0]]
            own, values = own[1:], values[1:]
        series = Series(observations, Observation.of_count(sum(values), 1 / len(own)), own)
        return series.without_outages(0, VOLUME_OUTAGE)

    def score_drift(self, model: str) -> DriftSeries | None:
        counts = self.distributions[model].periods
        own = [start for start in self.reference if start in counts]
        return DriftSeries(counts, own) if own else None

    @cached_property
    def distributions(self) -> dict[str, ScoreDistributions]:
        outputs = {}
        for model in self.references:
            own = self.in_reference(model)
            edges = reference_edges(own)
            each = {
                start: self._distribution([record], edges)
                for start, record in self.of_model(model).items()
            }
            starts = [start for start in self.reference if start in each]
            usual = DriftSeries(each, starts).pooled if starts else self._distribution([], edges)
            outputs[model] = ScoreDistributions(edges, usual, each)
        return outputs

    def _distribution(self, records: Sequence[ModelRecord], edges: Floats | None) -> WeightedCounts:
        if edges is None:
            return self.task.answers(records)
        pooled = pooled_scores(records)
        return pooled.counts.by(np.searchsorted(edges, pooled.value, "right"), len(edges) + 1)


# Shares the false alarm rate out among everything that is watched.
#
# So it holds for the report as a whole, however many models, classes and slices there are.

AlertTest = Literal[
    "sudden", "slide", "lost_lead", "flag_rate", "score_drift", "feature", "prevalence", "volume"
]
# The fifth left over is a margin: a spread that is learnt from few periods has longer tails.
BUDGET: dict[AlertTest, float] = {
    "sudden": 0.37,
    "slide": 0.15,
    "lost_lead": 0.01,
    "flag_rate": 0.06,
    "score_drift": 0.12,
    "feature": 0.01,
    "prevalence": 0.04,
    "volume": 0.04,
}
FOR_SLICES = 0.4  # of all but the last two, where there are slices
FEATURE_FAULTS = 2  # constant and missing
SLIDE_SPANS = (4, 8)
# Once an alert stands, the next period needs less evidence to keep it, or it would flicker.
KEEPS_AN_ALERT = 0.01


@dataclass(frozen=True)
class Budget:
    timeline: Timeline

    @property
    def metrics(self) -> tuple[str, ...]:
        return self.timeline.task.watched_metrics

    @cached_property
    def slices(self) -> float:
        """The most slices that any one period has watched. A pooled one is tested less often."""
        columns = self.timeline.settings.config.slice_columns
        return max(
            sum(
                min(each.rows / FEWEST_TESTED_ROWS, 1)
                for name in columns
                for each in record.slices.get(name, {}).values()
                if each.models
            )
            for record in self.timeline.records.values()
        )

    def rate(self, test: AlertTest, *, in_slice: bool = False) -> float:
        """The p-value under which one test of this kind raises an alert."""
        models, classes = len(self.timeline.references), len(self.timeline.schema.classes)
        is_binary = self.timeline.schema.positive is not None
        tests = {
            "sudden": models * len(self.metrics),
            "slide": models * len(self.metrics) * len(SLIDE_SPANS),
            "lost_lead": models * len(self.metrics),
            "flag_rate": models * (1 if is_binary else min(classes, MOST_FLAGGED_CLASSES)),
            "score_drift": models,
            "feature": FEATURE_FAULTS * len(self.timeline.monitor.features),
            "prevalence": classes if classes > 2 else 1,
            "volume": 1,
        }
        rate = self.timeline.monitor.alerts.false_alarm_rate * BUDGET[test] / tests[test]
        if not self.slices or test in ("prevalence", "volume"):
            return rate
        return rate * (FOR_SLICES / max(self.slices, 1) if in_slice else 1 - FOR_SLICES)
