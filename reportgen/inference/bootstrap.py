"""The Bayesian bootstrap (Rubin 1981, The Bayesian bootstrap), drawn for whole cells of a table."""

from functools import lru_cache

import numpy as np

from reportgen.inference.confidence import Confidence
from reportgen.weights import Floats, WeightedCounts

RESAMPLES = 2000
JEFFREYS_PRIOR = 0.5  # rows in each cell


def resample(
    counts: WeightedCounts, generator: np.random.Generator, times: int = RESAMPLES
) -> Floats:
    """Draws each cell's weight `times` times, in the shape (times, *counts.weight.shape).

    The weight of a cell of n unweighted rows is Gamma(n), with mean n, so the cost does not depend
    on the number of rows. An empty cell stays empty.

    >>> draws = resample(WeightedCounts.unweighted([50, 10, 0]), np.random.default_rng(0))
    >>> draws.shape, draws.mean(axis=0).round().tolist()
    ((2000, 3), [50.0, 10.0, 0.0])
    """
    occupied = counts.weight > 0
    typical = np.divide(counts.squares, counts.weight, out=np.zeros(occupied.shape), where=occupied)
    size = np.divide(counts.weight, typical, out=np.zeros(occupied.shape), where=typical > 0)
    # Rounded, so that scaling all weights gives the very same draws.
    return generator.standard_gamma(np.round(size, 6), (times, *size.shape)) * typical


def pseudo_counts(like: WeightedCounts, rows: float) -> WeightedCounts:
    """A prior in the shape of `like`: `rows` rows in each cell, at its typical weight.

    Without one, a cell that happens to be empty would stay empty in every resample.

    >>> pseudo_counts(WeightedCounts.unweighted([8, 0]).scaled(4), 0.5).weight.tolist()
    [2.0, 2.0]
    """
    typical = np.full(np.shape(like.weight), like.typical_weight)
    np.divide(like.squares, like.weight, out=typical, where=like.weight > 0)
    return WeightedCounts(np.full(typical.shape, rows), rows * typical, rows * typical**2)


def with_prior(table: WeightedCounts) -> WeightedCounts:
    """Adds half a row to each cell, at the typical weight of the cell's class.

    `table` is flat: the cells of the positives, then as many for the negatives.

    >>> with_prior(WeightedCounts.unweighted([8, 2, 0, 10])).weight.tolist()
    [8.5, 2.5, 0.5, 10.5]
    """
    by_class = table.reshape(2, -1)
    return (by_class + pseudo_counts(by_class.sum(axis=1), JEFFREYS_PRIOR)[:, None]).reshape(-1)


def resample_table(table: WeightedCounts, confidence: Confidence) -> Floats:
    """Resamples of `with_prior(table)`, in the shape (RESAMPLES, cells).

    Each is scaled to the table's total weight. The result is cached: do not write to it.

    >>> draws = resample_table(WeightedCounts.unweighted([8, 2, 0, 10]), Confidence())
    >>> draws.shape, np.allclose(draws.sum(axis=1), 20)
    ((2000, 4), True)
    """
    return _resample_table(tuple(table.weight), tuple(table.squares), confidence)


@lru_cache(maxsize=4)  # the metrics of one table share its resamples
def _resample_table(
    weight: tuple[float, ...], squares: tuple[float, ...], confidence: Confidence
) -> Floats:
    table = WeightedCounts(np.array(weight), np.array(weight), np.array(squares))
    draws = resample(with_prior(table), confidence.generator())
    scaled: Floats = draws * (table.weight.sum() / draws.sum(axis=1, keepdims=True))
    return scaled
