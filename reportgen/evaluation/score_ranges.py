"""Whether a slice column is merely ranges of a model's score, as a rating grade is.

Such a slice lies on one side of the threshold, so its recall and FPR are 0 or 1 by construction.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from reportgen.evaluation.slices import SMALL_SLICE
from reportgen.sample import Sample
from reportgen.subsets import Partition
from reportgen.tasks.registry import TASKS

OVERRIDDEN = 0.025  # of a grade's rows at each end, which may lie outside its range
LEAST_SEPARATION = 0.2  # of the two outcomes, by the slices alone, as a Gini coefficient


@dataclass(frozen=True, order=True)
class _Range:
    low: float
    high: float
    events: float
    others: float


def is_ranges_of_score(partition: Partition, column: str, model: str) -> bool:
    """True if the slices' scores do not overlap, and the outcome follows their order.

    Without the second condition, a region whose scores have collapsed would pass for a grade.
    """
    facts = partition.whole.facts
    if TASKS[facts.task].classes_overlap or not facts.outputs[model].can_rank:
        return False
    named = (subset for value, subset in partition.subsets() if facts.slices[column][value])
    ranges = sorted(filter(None, (_range_of(subset, model) for subset in named)))
    if len(ranges) < 2 or any(lower.high > upper.low for lower, upper in pairwise(ranges)):
        return False
    events, others = np.array([(each.events, each.others) for each in ranges]).T
    concordant = events @ (np.cumsum(others) - others / 2)
    return bool(2 * concordant > (1 + LEAST_SEPARATION) * events.sum() * others.sum())


def _range_of(subset: Sample, model: str) -> _Range | None:
    rows, scores, came_about = TASKS[subset.facts.task].main_scores(subset, model)
    distinct, position = np.unique(scores, return_inverse=True)
    below = np.cumsum(rows.weights.by(position, len(distinct)).rows)
    if below[-1] < SMALL_SLICE:
        return None
    low, high = distinct[np.searchsorted(below / below[-1], [OVERRIDDEN, 1 - OVERRIDDEN])]
    others, events = rows.weights.by(came_about.astype(np.intp), 2).weight
    return _Range(low, high, events, others)
