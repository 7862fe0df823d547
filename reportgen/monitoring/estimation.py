"""Performance expected from the scores while labels are missing.

It assumes that a score still means what it meant in the reference. So it follows a shift in the
population, and is blind to a model that has gone wrong.
"""

import numpy as np

from reportgen.monitoring.monitored_task import MonitoredTask
from reportgen.monitoring.record import (
    NEGATIVE,
    POSITIVE,
    UNKNOWN,
    ModelRecord,
    PooledCounts,
)
from reportgen.result.model import Metrics
from reportgen.weights import Floats, WeightedCounts

IsotonicCurve = tuple[Floats, Floats]


def isotonic_curve(reference: PooledCounts) -> IsotonicCurve | None:
    """The chance of a positive at each score: isotonic regression (pool adjacent violators)."""
    known = reference.labelled()
    scores, place = np.unique(known.value, return_inverse=True)
    weight = known.counts.weight
    positives = np.bincount(place, weight * (known.outcome == POSITIVE))
    if not 0 < positives.sum() < weight.sum():
        return None
    blocks: list[tuple[float, float, int]] = []  # positives, weight, scores
    for block in zip(positives, np.bincount(place, weight), np.ones(len(scores), int), strict=True):
        found, size, span = block
        while blocks and blocks[-1][0] * size >= found * blocks[-1][1]:
            before = blocks.pop()
            found, size, span = found + before[0], size + before[1], span + before[2]
        blocks.append((found, size, span))
    rates = [found / size for found, size, _ in blocks]
    return scores, np.repeat(rates, [span for _, _, span in blocks])


def estimated_metrics(record: ModelRecord, curve: IsotonicCurve, task: MonitoredTask) -> Metrics:
    """Labelled rows count as they are, and each other row as its chance of either outcome."""
    table = PooledCounts.of([record.binned])
    if (is_labelled := table.outcome != UNKNOWN).all():
        return {}
    chance = np.where(is_labelled, table.outcome, np.interp(table.value, *curve))
    positives = WeightedCounts.combine(lambda part: part * chance, table.counts)
    negatives = WeightedCounts.combine(lambda part: part * (1 - chance), table.counts)
    expected = PooledCounts(
        np.repeat([POSITIVE, NEGATIVE], len(chance)),
        np.tile(table.value, 2),
        WeightedCounts.concatenate(positives, negatives),
    )
    return task.expected_metrics(record, expected)
