"""What is kept of a period: counts and estimates, and never a row."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

import numpy as np

from reportgen.config.monitor import Every
from reportgen.config.schema import TaskName
from reportgen.core.estimate import Frozen, omitted_when_none
from reportgen.core.privacy import FEWEST_ROWS
from reportgen.core.weights import Floats, Ints, SampleWeights, WeightedCounts
from reportgen.evaluation.slices import has_weight
from reportgen.metrics.tally import SortedScores, Tally
from reportgen.result.model import Metrics, ScoreKind, Threshold
from reportgen.sample.facts import FeatureRecord
from reportgen.sample.fields import IsLabelled
from reportgen.sample.rows import Sample, total_size
from reportgen.tasks.registry import TASKS
from reportgen.tasks.task import Settings

POSITIVE, NEGATIVE, UNKNOWN = 1, 0, -1
ABSTAINED = -2  # as an answer
SliceKey = tuple[str, str]  # the column and the value
FEWEST_TESTED_ROWS = 30  # of a slice; a smaller one is pooled over periods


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
    metrics: Metrics  # exact; empty if under five rows have a label
    decisions: StoredCounts  # actual class, predicted class (-1: an answer that is no class)
    # Outcome (positive or, among many classes, right), and the lowest score of a quantile bin.
    binned: StoredCounts
    # Multilabel: sets of classes. Both keys of `decisions` are then positions in this list.
    label_sets: list[list[int]] | None = omitted_when_none()
    # How the config defined each of its own metrics, when `metrics` were measured.
    definitions: dict[str, str] | None = omitted_when_none()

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


class Flagged(Frozen):
    """How often each class is predicted, among rows with a label or without."""

    shares: dict[int, float]  # by the history's number; those never predicted are left out
    rows: float  # effective sample size
    weight: float

    @classmethod
    def of(cls, weights: Floats, numbers: Iterable[int], total: WeightedCounts) -> "Flagged":
        whole, own = float(total.weight), zip(numbers, weights.tolist(), strict=True)
        shares = {number: weight / whole for number, weight in own if weight}
        return cls(shares=shares, rows=total.effective_rows, weight=whole)


class SliceModel(Frozen):
    metrics: dict[str, SliceMetric]  # only those that are watched
    # Independent rows, between `PeriodRecord.score_edges` or by answer. None if they are too few.
    score_rows: list[float] | None
    flagged: Flagged | None = None  # None if it was stored without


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
    unscored: PeriodSize = PeriodSize(0, 0)  # left out for want of some model's output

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
    unaveraged: list[str] | None = omitted_when_none()  # the classes of `average_without`
    every: Every
    timezone: str

    @property
    def unaveraged_numbers(self) -> frozenset[int]:
        return frozenset(map(self.classes.index, self.unaveraged or ()))

    @property
    def positive_class(self) -> str | None:
        return None if self.positive is None else self.classes[self.positive]

    @property
    def positive(self) -> int | None:
        """The number of the positive class; None among many classes."""
        return 0 if self.task == "binary" else None


# From a period's rows to the counts, bins and metrics that its record keeps.

QUANTILES = 120  # of each outcome


def labelled_metrics(part: Sample, model: str, threshold: Threshold, settings: Settings) -> Metrics:
    """The model's metrics on the labelled rows, as `build` gives them; empty if under five."""
    labelled = part.subset(IsLabelled(), [True])
    if not has_weight(labelled) or total_size(labelled).rows < FEWEST_ROWS:
        return {}
    task = TASKS[part.facts.task]
    return task.measure(labelled, model, settings, threshold=threshold).metrics


def size_of(part: Sample) -> PeriodSize:
    rows = part.grouped_rows()
    unlabelled, labelled = rows.weights.by((rows.label != UNKNOWN).astype(np.int8), 2).rows
    return PeriodSize(round(unlabelled + labelled), round(labelled))


def decisions_of(part: Sample, model: str, threshold: Threshold, numbers: Ints) -> StoredCounts:
    """Counts by label and answer. `numbers` are the history's, for the sample's classes."""
    rows, answers = TASKS[part.facts.task].answers(part, model, threshold)
    size = int(numbers.max()) + 3  # the classes, and below them UNKNOWN and ABSTAINED
    said = np.append(numbers, ABSTAINED)[answers]
    counts = rows.weights.by((numbers[rows.label] + 2) * size + said + 2, size**2)
    actual, answer = np.divmod(np.arange(len(counts.rows)), size)
    return StoredCounts.of(actual - 2, answer - 2, counts)


def binned_scores(part: Sample, model: str, threshold: float | None) -> StoredCounts:
    """The scores in quantile bins, by outcome. No bin straddles the oriented threshold."""
    facts = part.facts
    if facts.outputs[model].scores == "none":
        return StoredCounts()
    rows, scores, is_positive = TASKS[facts.task].main_scores(part, model, threshold)
    outcome = np.where(rows.label == UNKNOWN, UNKNOWN, is_positive.astype(np.int8))
    return _quantile_table(scores, outcome, rows.weights, threshold)


def _quantile_table(
    scores: Floats, outcome: Ints, weights: SampleWeights, threshold: float | None
) -> StoredCounts:
    outcomes = (POSITIVE, NEGATIVE, UNKNOWN)
    sides = [SortedScores.pick(scores, weights, outcome == each) for each in outcomes]
    # Rows of each outcome get their own quantiles, densest at the top, where rows are flagged.
    thresholds = np.concatenate([Tally(side, side).coarse_thresholds(QUANTILES) for side in sides])
    if not len(thresholds):
        return StoredCounts()
    if threshold is not None and np.isfinite(threshold):
        thresholds = np.append(thresholds, threshold)
    edges = np.append(np.unique(thresholds), np.inf)
    reaching = [side.reaching(edges) for side in sides]
    counts = WeightedCounts.concatenate(*(each[:-1] - each[1:] for each in reaching))
    return StoredCounts.of(
        np.repeat(outcomes, len(edges) - 1), np.tile(edges[:-1], len(sides)), counts
    )
