"""What is kept of a period: counts and estimates, and never a row."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

import numpy as np

from reportgen.config.monitor import Every
from reportgen.config.schema import TaskName
from reportgen.estimate import Frozen, omitted_when_none
from reportgen.features import FeatureRecord
from reportgen.metrics.tally import Tally
from reportgen.result.model import Metrics, ScoreKind, Threshold
from reportgen.weights import Floats, Ints, WeightedCounts

POSITIVE, NEGATIVE, UNKNOWN = 1, 0, -1
ABSTAINED = -2  # as an answer
SliceKey = tuple[str, str]  # the column and the value


class PeriodSize(NamedTuple):
    rows: int
    labelled: int


class StoredCounts(Frozen):
    """Counts by two keys. The first is a class or an outcome, and -1 where there is no label."""

    outcome: list[int] = []
    value: list[float] = []
    rows: list[float] = []
    weight: list[float] | None = None  # None: the same as rows
    squares: list[float] | None = None

    @classmethod
    def of(cls, outcome: Ints, value: Floats | Ints, counts: WeightedCounts) -> "StoredCounts":
        kept = counts.weight > 0
        counts = counts[kept]
        is_plain = all(np.array_equal(counts.rows, n) for n in (counts.weight, counts.squares))
        return cls(
            outcome=outcome[kept].tolist(),
            value=value[kept].tolist(),
            rows=counts.rows.tolist(),
            weight=None if is_plain else counts.weight.tolist(),
            squares=None if is_plain else counts.squares.tolist(),
        )


@dataclass(frozen=True)
class PooledCounts:
    """One stored table or several, as arrays."""

    outcome: Ints
    value: Floats
    counts: WeightedCounts

    @classmethod
    def of(cls, tables: Sequence[StoredCounts]) -> "PooledCounts":
        def joined(parts: Sequence[Sequence[float]]) -> Floats:
            return np.array([number for part in parts for number in part], dtype=np.float64)

        counts = WeightedCounts(
            joined([table.rows for table in tables]),
            joined([table.weight or table.rows for table in tables]),
            joined([table.squares or table.rows for table in tables]),
        )
        outcome = joined([table.outcome for table in tables]).astype(np.intp)
        return cls(outcome, joined([table.value for table in tables]), counts)

    def labelled(self) -> "PooledCounts":
        known = self.outcome != UNKNOWN
        return PooledCounts(self.outcome[known], self.value[known], self.counts[known])

    def tally(self) -> Tally:
        """Of the labelled rows in a table of scores."""
        known = self.labelled()
        return Tally.of(known.value, known.outcome == POSITIVE, known.counts)


class ModelRecord(Frozen):
    threshold: Threshold
    scores: ScoreKind
    metrics: Metrics  # exact; empty if no row has a label
    decisions: StoredCounts  # actual class, predicted class (-1: an answer that is no class)
    # Outcome (positive or, among many classes, right), and the lowest score of a quantile bin.
    binned: StoredCounts
    # Multilabel: sets of classes. Both keys of `decisions` are then positions in this list.
    label_sets: list[list[int]] | None = omitted_when_none()

    @property
    def can_rank(self) -> bool:
        return self.scores in ("probabilities", "ranks")


def pooled_decisions(records: Iterable[ModelRecord]) -> PooledCounts:
    """The `decisions` of several periods as one table."""
    return PooledCounts.of([record.decisions for record in records])


def pooled_scores(records: Iterable[ModelRecord]) -> PooledCounts:
    """The `binned` scores of several periods as one table."""
    return PooledCounts.of([record.binned for record in records])


class SliceMetric(NamedTuple):
    """A watched metric in one slice. Every watched metric is a share, from 0 to 1."""

    value: float
    rows: float  # effective sample size: a share of so many independent rows has its variance
    weight: float  # of the rows that it is a mean over


class SliceModel(Frozen):
    metrics: dict[str, SliceMetric]  # only those that are watched
    score_rows: list[float]  # independent rows, between `PeriodRecord.score_edges` or by answer


class SliceRecord(Frozen):
    rows: int
    labelled: int | None = None  # None if it was stored without
    models: dict[str, SliceModel] = {}  # empty if the slice is too small to watch


class PeriodRecord(Frozen):
    start: date
    rows: int
    labelled: int
    level: float  # of the intervals
    models: dict[str, ModelRecord]
    # A period that was stored without one of these is not compared on it.
    version: str | None = None
    slices: dict[str, dict[str, SliceRecord]] = {}  # by column and value
    ranged_slices: list[str] = []  # the columns that were cut into ranges
    score_edges: dict[str, list[float] | None] = {}  # of the slices' bins, by model
    features: dict[str, FeatureRecord] = {}

    @property
    def size(self) -> PeriodSize:
        return PeriodSize(self.rows, self.labelled)


class ReferenceRecord(Frozen):
    """One model on the reference, exact, with the rows and settings that it came from."""

    tuning_basis: str  # what the threshold depends on
    basis: str  # what else the metrics depend on
    threshold: Threshold
    metrics: Metrics


class HistorySchema(Frozen):
    """What a history is about. Its records number the classes in this order."""

    task: TaskName
    classes: list[str]  # of two, the positive one comes first
    pooled: list[str] = []
    every: Every
    timezone: str

    @property
    def positive_class(self) -> str | None:
        return None if self.positive is None else self.classes[self.positive]

    @property
    def positive(self) -> int | None:
        """The number of the positive class; None among many classes."""
        return 0 if self.task == "binary" else None
