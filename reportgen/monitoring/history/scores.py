"""Whether the files still hold the outputs that a period was stored with.

The history has no rows, only counts in bins of the score. So the files' rows are counted in the
same bins: late rows and late labels can add to a count, but only other scores take from one.
"""

from dataclasses import dataclass

import numpy as np

from reportgen.core.weights import Floats, Ints
from reportgen.monitoring.history.agreement import class_numbers
from reportgen.monitoring.monitored_task import MonitoredTask
from reportgen.monitoring.record import (
    NEGATIVE,
    POSITIVE,
    UNKNOWN,
    ModelRecord,
    PeriodRecord,
    PooledCounts,
)
from reportgen.sample.rows import Sample
from reportgen.tasks.binary.decision_rule import DecisionRule
from reportgen.tasks.registry import TASKS

BINS = 20
# Scores that were binned past memory, or saved with fewer digits, move a few rows across an edge.
TOLERATED = 0.01  # of the rows
ROUNDING = 1e-6  # relative; that of single precision


@dataclass(frozen=True)
class Recount:
    """One model's rows in like cells: as the history has them, and as the files do."""

    stored: Floats  # by label or outcome, with "no label" last, then by bin or answer
    now: Floats
    has_same_labels: bool  # as many of each class

    def lost(self) -> float:
        """The share of the stored rows that the files no longer have.

        >>> Recount(np.array([[5, 5]]), np.array([[9, 3]]), False).lost()
        0.2
        """
        # With other labels, a row's outcome may have changed though its score has not.
        change = self.stored - self.now
        lost = change if self.has_same_labels else change.sum(axis=0)
        return float(lost.clip(0).sum() / (self.stored.sum() or 1))

    def gained(self) -> float:
        """The share of the files' rows that the history never had."""
        return float((self.now - self.stored).sum(axis=0).clip(0).sum() / (self.now.sum() or 1))


def rescored_models(part: Sample, stored: PeriodRecord, task: MonitoredTask) -> list[str]:
    """The models whose outputs in `part`, a whole period, are not those that were stored."""
    return [
        model
        for model, recounts in _recounts(part, stored, task).items()
        if recounts and all(each.lost() > TOLERATED for each in recounts)
    ]


def is_remainder(part: Sample, stored: PeriodRecord, task: MonitoredTask) -> bool:
    """Whether `part` has only outputs that were stored, as the end of a period in a rolling log."""
    return all(
        not recounts or any(each.gained() <= TOLERATED for each in recounts)
        for recounts in _recounts(part, stored, task).values()
    )


def _recounts(part: Sample, stored: PeriodRecord, task: MonitoredTask) -> dict[str, list[Recount]]:
    """For each model, the ways in which the files could agree with the history."""
    known = {name: [stored.models[name]] for name in part.facts.outputs if name in stored.models}
    # With no name in common, the first model must be one of the stored ones under a new name.
    candidates = known or {next(iter(part.facts.outputs)): list(stored.models.values())}
    return {
        model: [recount for own in records for recount in _of_model(part, model, own, task)]
        for model, records in candidates.items()
    }


def _of_model(part: Sample, model: str, own: ModelRecord, task: MonitoredTask) -> list[Recount]:
    has_scores = part.facts.outputs[model].scores != "none"
    if has_scores != (own.scores != "none"):
        return []
    numbers = class_numbers(task.schema, part.facts)
    if not has_scores:
        return [_of_answers(part, model, own, task, numbers)]
    then = PooledCounts.of([own.binned])
    if not len(then.value):
        return []
    threshold = DecisionRule.of(model, own.threshold).threshold
    rows, scores, is_positive = TASKS[part.facts.task].main_scores(part, model, threshold)
    outcome = np.where(rows.label == UNKNOWN, UNKNOWN, np.where(is_positive, POSITIVE, NEGATIVE))

    order = np.argsort(then.value)
    passed = np.cumsum(then.counts.rows[order])
    places = np.searchsorted(passed, np.arange(1, BINS) * passed[-1] / BINS)
    edges = np.unique(then.value[order][places])
    size = len(edges) + 1

    def table(cells: Ints) -> Floats:
        return rows.weights.by(outcome % 3 * size + cells, 3 * size).rows.reshape(3, size)

    cells = then.outcome % 3 * size + np.searchsorted(edges, then.value, "right")
    stored = then.counts.by(cells, 3 * size).rows.reshape(3, size)
    tables = (
        table(np.searchsorted(each, scores, "right"))
        for each in (edges, edges * (1 - ROUNDING * np.sign(edges)))
    )
    return [Recount(stored, now, _have_same_labels(stored, now)) for now in tables]


def _of_answers(
    part: Sample, model: str, own: ModelRecord, task: MonitoredTask, numbers: Ints
) -> Recount:
    decisions, sets = task.decisions(part, model, own.threshold, numbers)
    records = own, own.replacing(decisions=decisions, label_sets=sets)
    if sets is not None:  # each record numbers its sets anew, so only the classes compare
        stored, now = (task.answers([each]).rows[None] for each in records)
        return Recount(stored, now, has_same_labels=False)
    size = len(task.schema.classes) + 2
    tables = (PooledCounts.of([each.decisions]) for each in records)
    stored, now = (
        each.counts.by(
            each.outcome % size * size + each.value.astype(np.intp) % size, size**2
        ).rows.reshape(size, size)
        for each in tables
    )
    return Recount(stored, now, _have_same_labels(stored, now))


def _have_same_labels(stored: Floats, now: Floats) -> bool:
    return bool(np.array_equal(stored.sum(axis=1), now.sum(axis=1)))
