"""The records of this run's periods, with version, slices and features in the history's bins."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import TypeVar

import numpy as np

from reportgen.config.monitor import Monitor
from reportgen.core.privacy import FEWEST_ROWS
from reportgen.metrics.ranking import RankingMetric
from reportgen.metrics.tally import Tally
from reportgen.monitoring.control_limits import SHARES
from reportgen.monitoring.drift import reference_edges
from reportgen.monitoring.history.agreement import class_numbers
from reportgen.monitoring.monitored_task import MonitoredTask
from reportgen.monitoring.record import (
    FEWEST_TESTED_ROWS,
    UNKNOWN,
    ModelRecord,
    PeriodRecord,
    PeriodSize,
    SliceMetric,
    SliceModel,
    SliceRecord,
    StoredCounts,
    binned_scores,
    labelled_metrics,
    size_of,
)
from reportgen.result.model import Threshold
from reportgen.sample.facts import Facts, FeatureCounts, FeatureRecord
from reportgen.sample.fields import SliceValue
from reportgen.sample.partition import Partition
from reportgen.sample.rows import Sample
from reportgen.sources.spelling import slice_key, sort_key
from reportgen.tasks.binary.decision_rule import DecisionRule
from reportgen.tasks.registry import TASKS

# From a period's rows to its slices' records. Only what is watched is computed.

MOST_SLICES = 100  # of one column: the largest


def slice_records(
    part: Sample,
    record: PeriodRecord,
    watched: Sequence[str],
    edges: Mapping[str, list[float] | None],
    task: MonitoredTask,
) -> dict[str, dict[str, SliceRecord]]:
    """The slices' records, by `watched` column and value. `edges` are each model's score bins."""
    if not watched:
        return {}
    efficiency = {name: _row_efficiency(part, name, record, task) for name in edges}
    columns = {}
    for column in watched:
        names = part.facts.slices[column]
        subsets = dict(Partition(part, SliceValue(column)).subsets())
        sizes = {code: size_of(subset) for code, subset in subsets.items()}
        rows = {code: size.rows for code, size in sizes.items()}
        largest = sorted(rows, key=lambda code: -rows[code])[:MOST_SLICES]
        columns[column] = {
            names[code]: SliceRecord(
                rows=rows[code],
                labelled=sizes[code].labelled,
                models={
                    name: _slice_model(
                        subset, name, record.models[name], edges[name], efficiency[name], task
                    )
                    for name in edges
                    if rows[code] >= FEWEST_ROWS and code in largest
                },
            )
            for code, subset in subsets.items()
        }
    return columns


def _row_efficiency(
    part: Sample, model: str, record: PeriodRecord, task: MonitoredTask
) -> dict[str, float]:
    """By metric, the factor by which clusters and the like shrink the effective rows.

    It is taken from the whole period's interval, and applied to each of its slices.
    """
    own = record.models[model]
    return {
        name: observation.rows / rate.rows
        for name, rate in task.slice_rates(part, model, own).items()
        if (observation := SHARES.observation(own.metrics.get(name), record.level, rate.rows))
    }


def _slice_model(
    part: Sample,
    model: str,
    own: ModelRecord,
    edges: list[float] | None,
    efficiency: dict[str, float],
    monitored: MonitoredTask,
) -> SliceModel:
    task, rates = TASKS[part.facts.task], monitored.slice_rates(part, model, own)
    if edges is None or own.scores == "none":
        rows, answers = task.answers(part, model, own.threshold)
        is_first = answers == (part.facts.positive or 0)
        counts = rows.weights.by(is_first.astype(np.intp), 2)
        if len(part.facts.classes) != 2:  # more are numbered anew in each run, so none is kept
            counts = counts[:0]
    else:
        threshold = DecisionRule.of(model, own.threshold).threshold
        rows, scores, is_positive = task.main_scores(part, model, threshold)
        counts = rows.weights.by(np.searchsorted(edges, scores, "right"), len(edges) + 1)
        if "roc_auc" in rates:
            known = rows.label != UNKNOWN
            tally = Tally.of(scores[known], is_positive[known], rows.weights.take(known))
            metric = monitored.settings.metrics["roc_auc"]
            assert isinstance(metric, RankingMetric)
            auc = metric.formula(tally.steps)
            assert auc, "both classes have weight"
            rates["roc_auc"] = rates["roc_auc"]._replace(value=float(auc.value))
    scale = counts.effective_rows / (float(counts.weight.sum()) or 1.0)
    can_drift = counts.rows.sum() >= FEWEST_TESTED_ROWS or not len(counts.rows)
    numbers = class_numbers(monitored.schema, part.facts)
    flagged = monitored.flagged_in(part, model, own.threshold, numbers)
    return SliceModel(
        metrics={
            name: SliceMetric(
                round(value, 6), max(round(size * efficiency.get(name, 1), 1), 1), weight
            )
            for name, (value, size, weight) in rates.items()
            if not np.isnan(value)
        },
        score_rows=(counts.weight * scale).round(2).tolist() if can_drift else None,
        flagged=flagged if flagged.weight else None,
    )


SMALLEST_VERSION = 0.05  # of a period's rows
T = TypeVar("T")


def record_of(
    start: date,
    part: Sample,
    size: PeriodSize,
    thresholds: Mapping[str, Threshold],
    task: MonitoredTask,
) -> PeriodRecord:
    """A period's record of each model on all rows. `PeriodDetails` adds the rest."""
    numbers, models = class_numbers(task.schema, part.facts), {}
    for model, threshold in thresholds.items():
        decisions, sets = task.decisions(part, model, threshold, numbers)
        models[model] = ModelRecord(
            definitions={key: each.definition for key, each in task.settings.config.metrics.items()}
            or None,
            threshold=threshold,
            scores=part.facts.outputs[model].scores,
            metrics=labelled_metrics(part, model, threshold, task.settings),
            decisions=decisions,
            binned=binned_scores(part, model, DecisionRule.of(model, threshold).threshold),
            label_sets=sets,
        )
    if size.rows < FEWEST_ROWS:  # only its size is kept
        blank = {"decisions": StoredCounts(), "binned": StoredCounts(), "label_sets": None}
        models = {name: each.replacing(**blank) for name, each in models.items()}
    level = task.settings.confidence.level
    return PeriodRecord(
        start=start, rows=size.rows, labelled=size.labelled, level=level, models=models
    )


@dataclass(frozen=True)
class PeriodDetails:
    records: Mapping[date, PeriodRecord]  # all that the history holds
    fresh: Mapping[date, Sample]  # the periods that this run has read
    reference: Sequence[date]
    facts: Facts
    monitor: Monitor
    task: MonitoredTask

    @property
    def columns(self) -> Sequence[str]:
        return self.task.settings.config.slice_columns

    def added(self) -> dict[date, PeriodRecord]:
        """The fresh periods' records, with their version, slices and features filled in."""
        if not self.fresh:
            return {}
        kept = [self.records[start] for start in sorted(self.records) if start not in self.fresh]
        versions = self._versions(kept)
        edges = {
            version: self._score_edges(version, versions, kept) if self.columns else {}
            for version in set(versions.values())
        }
        features = {name: self._feature(name, kept) for name in self.monitor.features}
        spelt = {
            column: _by_key(value for each in kept for value in each.slices.get(column, ()))
            for column in self.columns
        }

        def respelt(columns: Mapping[str, Mapping[str, T]]) -> dict[str, dict[str, T]]:
            return {
                column: {
                    spelt[column].get(slice_key(name), name): each for name, each in own.items()
                }
                for column, own in columns.items()
                if column in self.columns
            }

        return {
            start: self.records[start].replacing(
                version=versions[start],
                slices=respelt(
                    slice_records(
                        part, self.records[start], self.columns, edges[versions[start]], self.task
                    )
                ),
                ranged_slices=list(self.facts.ranged_slices),
                score_edges=edges[versions[start]],
                unscored=self._unscored(start),
                features={
                    name: own[start].replacing(slices=respelt(_watched(own[start])))
                    for name, own in features.items()
                    if start in own and self.records[start].rows >= FEWEST_ROWS
                },
            )
            for start, part in self.fresh.items()
        }

    def _unscored(self, start: date) -> PeriodSize:
        if (gap := self.facts.gaps.get(start)) is None:
            return PeriodSize(0, 0)
        labelled = self.facts.period_accounts[start].unscored
        return PeriodSize(gap.unlabelled + labelled, labelled)

    def _versions(self, kept: Sequence[PeriodRecord]) -> dict[date, str | None]:
        counts = self.facts.features.versions() if self.facts.features else {}
        spelt = _by_key(each.version for each in kept if each.version)
        versions: dict[date, str | None] = {}
        for start in self.fresh:
            rows = counts.get(start, {})
            least = min(SMALLEST_VERSION * sum(rows.values()), max(rows.values(), default=0))
            name = " + ".join(sorted((name for name in rows if rows[name] >= least), key=sort_key))
            versions[start] = spelt.get(slice_key(name), name) or None
        return versions

    def _in_reference_first(self, starts: Iterable[date]) -> list[date]:
        starts = sorted(starts)
        return [s for s in starts if s in self.reference] or starts[: len(self.reference)]

    def _score_edges(
        self, version: str | None, versions: Mapping[date, str | None], kept: Sequence[PeriodRecord]
    ) -> dict[str, list[float] | None]:
        """Each model's score bins. Stored ones are kept, as periods compare only in like bins."""
        first = self._in_reference_first(s for s in self.fresh if versions[s] == version)
        alike = [each for wanted in (version, None) for each in kept if each.version == wanted]
        edges = {}
        for model in self.facts.outputs:
            stored = [each.score_edges[model] for each in alike if model in each.score_edges]
            if stored:
                edges[model] = stored[0]
            else:
                own = reference_edges([self.records[start].models[model] for start in first])
                edges[model] = None if own is None else own.tolist()
        return edges

    def _feature(self, name: str, kept: Sequence[PeriodRecord]) -> Mapping[date, FeatureRecord]:
        rows = self.facts.features
        assert rows, "the config names features"
        stored = [each.features[name].edges for each in kept if name in each.features]
        largest = max(self._in_reference_first(self.fresh), key=lambda s: self.records[s].rows)
        return rows.records(name, stored[0] if stored else rows.edges(name, largest), self.fresh)


def _watched(record: FeatureRecord) -> dict[str, dict[str, FeatureCounts]]:
    """The counts of the slices that are large enough to be watched."""
    watched = {}
    for column, own in record.slices.items():
        largest = sorted(own, key=lambda name: -sum(own[name].rows))[:MOST_SLICES]
        watched[column] = {n: own[n] for n in largest if sum(own[n].rows) >= FEWEST_TESTED_ROWS}
    return watched


def _by_key(names: Iterable[str]) -> dict[str, str]:
    """The history's spelling of each value, which this run's files may spell otherwise."""
    return {slice_key(name): name for name in dict.fromkeys(names)}
