"""Sampling designs: what is taken to be independent, and so how much a statistic could vary.

A statistic's influence says how far one more unit of weight in a cell of the data would move it
(Hampel 1974, The influence curve and its role in robust estimation). Given that, one design serves
every metric, as in Lumley (2004), Analysis of complex survey samples.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Protocol

import numpy as np

from reportgen.core.weights import Floats, SampleWeights, WeightedCounts
from reportgen.inference.distributions import Confidence

# The Bayesian bootstrap (Rubin 1981, The Bayesian bootstrap), drawn for whole cells of a table.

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
    draws = generator.standard_gamma(np.round(size, 6), (times, *size.shape))
    draws *= typical
    return draws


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


# The cells of the data, in one run or several: their weights, and the influence in each.
Influence = Iterable[tuple[SampleWeights, Floats]]
# A statistic of a table of counts. It takes a stack of tables, each with its cells in one row.
TableStatistic = Callable[[Floats], Floats]


@dataclass(frozen=True)
class Variance:
    """A statistic's estimated variance, with its degrees of freedom and design effect."""

    value: float
    degrees: float = math.inf  # of freedom; few when it rests on few clusters
    design_effect: float = 1.0  # its ratio to the variance that independent rows would have

    @property
    def se(self) -> float:
        return math.sqrt(self.value)

    def widening(self, confidence: Confidence) -> float:
        """Student's t over the normal's z: how much wider an estimated variance makes intervals.

        >>> round(Variance(1.0, degrees=9).widening(Confidence()), 3)  # 2.262 / 1.960
        1.154
        """
        return confidence.t(self.degrees) / confidence.z

    def widened_se(self, confidence: Confidence) -> float:
        """The standard error times `widening`, so that it can be used with z in place of t."""
        return self.se * self.widening(confidence)

    def inflation(self, confidence: Confidence) -> float:
        """How many rows are worth one independent row: design effect × (t/z)², at least 1.

        Korn and Graubard (1998), Confidence intervals for proportions with small expected number of
        positive counts estimated from survey data.

        >>> round(Variance(1.0, degrees=9, design_effect=2).inflation(Confidence()), 3)
        2.664
        """
        return max(self.design_effect * self.widening(confidence) ** 2, 1.0)


class SamplingDesign(Protocol):
    """How the rows in the cells of one table were drawn: independently, or in clusters.

    The cells may come in several arrays ("runs"), such as one for each class. They are numbered
    through all the runs, in order.
    """

    def variance(self, influence: Influence) -> Variance:
        """The variance of the statistic that has this influence."""

    def inflation(self, influence: Callable[[], Floats]) -> float:
        """How many rows are worth one independent row, at least 1, for one statistic.

        `influence` gives its influence in each cell, and is called only if the design needs it.
        """

    def effective_counts(self, table: WeightedCounts, statistic: TableStatistic) -> WeightedCounts:
        """A small, flat table, deflated so that methods for independent rows can run on it.

        The weights stay, and the effective rows shrink until `statistic` has its true variance.
        Wilson's interval, the bootstrap and the exact tests are all run on this table.
        """

    def independent_rows(self, rows: float) -> float:
        """`rows`, capped at the effective number of clusters in the stratum that has fewest.

        It is the sample size to use when the data show no spread to estimate a variance from.
        """

    def resample(
        self, runs: Sequence[WeightedCounts], generator: np.random.Generator, times: int
    ) -> list[Floats]:
        """Bayesian bootstrap weights: for each run, an array of the shape (times, its cells)."""


class IndependentRows:
    """The SamplingDesign in which every row was drawn on its own.

    The mean of 1, 1, 0 and 0 has the variance p(1 - p)/n = 1/16:

    >>> import numpy as np
    >>> influence = (np.array([1, 1, 0, 0]) - 0.5) / 4
    >>> IndependentRows().variance([(SampleWeights(), influence)]).value
    0.0625
    """

    def variance(self, influence: Influence) -> Variance:
        return Variance(sum(weights.sum_of_squares(values) for weights, values in influence))

    def inflation(self, influence: Callable[[], Floats]) -> float:
        return 1.0

    def effective_counts(self, table: WeightedCounts, statistic: TableStatistic) -> WeightedCounts:
        return table

    def independent_rows(self, rows: float) -> float:
        return rows

    def resample(
        self, runs: Sequence[WeightedCounts], generator: np.random.Generator, times: int
    ) -> list[Floats]:
        return [resample(run, generator, times) for run in runs]


def rows_per_cluster(design: SamplingDesign, rows: float) -> float:
    """`rows` over the independent rows that they are worth: 1 if they are independent."""
    return rows / design.independent_rows(rows)


def bessel_factor(counts: WeightedCounts) -> float:
    """n / (n - 1) for n effective rows, which unbiases a variance; 1 for a single row.

    >>> bessel_factor(WeightedCounts.unweighted([2, 3]))
    1.25
    """
    rows = counts.effective_rows
    return rows / (rows - 1) if rows > 1.5 else 1.0
