"""Sampling designs: what is taken to be independent, and so how much a statistic could vary.

A statistic's influence says how far one more unit of weight in a cell of the data would move it
(Hampel 1974, The influence curve and its role in robust estimation). Given that, one design serves
every metric, as in Lumley (2004), Analysis of complex survey samples.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from reportgen.inference.bootstrap import resample
from reportgen.inference.confidence import Confidence
from reportgen.weights import Floats, SampleWeights, WeightedCounts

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
