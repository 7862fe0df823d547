"""From a period's rows to its slices' records. Only what is watched is computed."""

from collections.abc import Mapping, Sequence

import numpy as np

from reportgen.fields import SliceValue
from reportgen.metrics.ranking import RankingMetric
from reportgen.metrics.tally import Tally
from reportgen.monitoring.control_limits import SHARES
from reportgen.monitoring.monitored_task import MonitoredTask
from reportgen.monitoring.record import (
    UNKNOWN,
    ModelRecord,
    PeriodRecord,
    SliceMetric,
    SliceModel,
    SliceRecord,
)
from reportgen.monitoring.reduce import size_of
from reportgen.sample import Sample
from reportgen.subsets import Partition
from reportgen.tasks.binary.decision_rule import DecisionRule
from reportgen.tasks.registry import TASKS

FEWEST_WATCHED_ROWS = 30  # of a slice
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
                    if rows[code] >= FEWEST_WATCHED_ROWS and code in largest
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
    return SliceModel(
        metrics={
            name: SliceMetric(
                round(value, 6), max(round(size * efficiency.get(name, 1), 1), 1), weight
            )
            for name, (value, size, weight) in rates.items()
            if not np.isnan(value)
        },
        score_rows=(counts.weight * scale).round(2).tolist(),
    )
