"""The most that one row could add to a drop in an average over many classes."""

from collections.abc import Iterable

import numpy as np

from reportgen.metrics.count_formulas import FN, TP, ConfusionCounts, CountMetric, recall
from reportgen.metrics.ranking import RankingMetric
from reportgen.metrics.registry import split_name
from reportgen.metrics.tally import ScoreCounts
from reportgen.metrics.worst_rows import WorstRows
from reportgen.tasks.multiclass.ranking import ClassRanking
from reportgen.tasks.settings import Settings
from reportgen.weights import WeightedCounts


def worst_row_in_ranking(
    name: str, old: ClassRanking, new: ClassRanking, sizes: WeightedCounts, settings: Settings
) -> float:
    """The largest drop in an average of AUC or AP that one row could cause.

    That row falls to the bottom for its own class, and rises to the top for one other.
    """
    base, average = split_name(name)
    formula = settings.metrics.of_kind(RankingMetric)[base].formula
    if average == "micro":
        parts = [(1.0, _pooled(old.steps.values()), _pooled(new.steps.values()))]
    else:
        shares = sizes.weight / sizes.weight.sum()
        parts = [
            (1 / len(old.steps) if average == "macro" else shares[index], bins, new.steps[index])
            for index, bins in old.steps.items()
        ]
    effects = [
        share * np.array(WorstRows.of(before, after))
        for share, old_bins, new_bins in parts
        if (before := formula(old_bins)) and (after := formula(new_bins))
    ]
    return float(np.max(effects, axis=0).sum())


def worst_row_in_counts(
    name: str, sizes: WeightedCounts, counts: WeightedCounts, settings: Settings
) -> float:
    """The largest drop in a metric of the counts if one right answer turned wrong.

    It is exact for recall, and close for the others.

    `counts` are each class's TP, FN, FP and TN.
    """
    metric = settings.metrics.of_kind(CountMetric)[split_name(name)[0]]
    if metric.is_share or metric.overall:
        return _worst_row_in_share(name, sizes)
    # How many times as far as the recall it moves, in the class where it moves most.
    tables = counts.weight.T[counts.weight[TP] > 0]
    missed = tables + 1e-6 * tables[:, [TP]] * (np.eye(4)[FN] - np.eye(4)[TP])
    before, after = (ConfusionCounts.of(each, settings.parameters) for each in (tables, missed))
    slopes = (metric.formula(after) - metric.formula(before)) / (recall(after) - recall(before))
    return _worst_row_in_share(name, sizes) * float(np.nanmax(abs(slopes), initial=1.0))


def _worst_row_in_share(name: str, sizes: WeightedCounts) -> float:
    present = sizes[sizes.weight > 0]
    average, total = split_name(name)[1], float(present.weight.sum())
    typical = present.squares / present.weight
    if average == "macro" or name == "balanced_accuracy":
        return float((typical / present.weight).max()) / len(typical)
    # MCC and kappa measure accuracy against the room that chance leaves.
    room = 1.0 if average else 1 - float(np.sum((present.weight / total) ** 2))
    return float(typical.max()) / total / (room or 1.0)


def _pooled(classes: Iterable[ScoreCounts]) -> ScoreCounts:
    """All classes' bins as one ranking. It is rough, since a run of negatives stays in one bin."""
    bins = list(classes)
    thresholds = np.concatenate([each.thresholds for each in bins])
    order = np.argsort(-thresholds, kind="stable")
    positives = WeightedCounts.concatenate(*(each.positives for each in bins))
    negatives = WeightedCounts.concatenate(*(each.negatives for each in bins))
    return ScoreCounts(thresholds[order], positives[order], negatives[order])
