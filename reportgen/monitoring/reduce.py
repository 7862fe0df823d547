"""From a period's rows to the counts, bins and metrics that its record keeps."""

import numpy as np

from reportgen.evaluation.subset_metrics import has_weight
from reportgen.fields import IsLabelled
from reportgen.metrics.tally import SortedScores, Tally
from reportgen.monitoring.record import (
    ABSTAINED,
    NEGATIVE,
    POSITIVE,
    UNKNOWN,
    PeriodSize,
    StoredCounts,
)
from reportgen.result.model import Metrics, Threshold
from reportgen.sample import Sample
from reportgen.tasks.registry import TASKS
from reportgen.tasks.settings import Settings
from reportgen.weights import Floats, Ints, SampleWeights, WeightedCounts

QUANTILES = 120  # of each outcome


def labelled_metrics(part: Sample, model: str, threshold: Threshold, settings: Settings) -> Metrics:
    """The model's metrics on the labelled rows, as `build` gives them; empty if there are none."""
    labelled = part.subset(IsLabelled(), [True])
    if not has_weight(labelled):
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
