"""The sampling design in which clusters are independent, and the rows of one cluster are not.

A statistic's influence is summed within each cluster, and the variance is that of those sums. For
AUC this is Obuchowski (1997), Nonparametric analysis of clustered ROC curve data. The sums are
unbiased by their leverage, and Student's t allows for their number, after Bell and McCaffrey
(2002), Bias reduction in standard errors for linear regression with multi-stage samples.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from operator import add
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reportgen.core.weights import BLOCK, Floats, Ints, SampleWeights, WeightedCounts, ratio
from reportgen.inference.design import (
    JEFFREYS_PRIOR,
    Influence,
    TableStatistic,
    Variance,
    pseudo_counts,
    resample,
    rows_per_cluster,
)
from reportgen.inference.distributions import Confidence

# More clusters are hashed into this many groups, which moves a standard error by about 0.3%.
MOST_CLUSTERS = 1 << 16
MOST_RESAMPLED_CLUSTERS = 1 << 11
MOST_TABULATED_CELLS = 32
LEVERAGE_OF_A_SOLE_CLUSTER = 0.99
FEWEST_TABLE_DEGREES = 8

ClusterNumbers = NDArray[np.integer[Any]]  # from 0, and below MOST_CLUSTERS, so 16 bits will do


def hashed(cluster: NDArray[Any], groups: int) -> ClusterNumbers:
    """Hashes each cluster number to a group in range(groups). `groups` is a power of two."""
    hashes = np.empty(len(cluster), np.uint16)
    for start in range(0, len(cluster), BLOCK):
        mixed = cluster[start : start + BLOCK].astype(np.uint32) * np.uint32(0x9E3779B1)
        mixed ^= mixed >> 15
        mixed *= np.uint32(0x85EBCA6B)
        hashes[start : start + BLOCK] = mixed >> (33 - groups.bit_length())
    return hashes


@dataclass(frozen=True)
class Members:
    """The cell, cluster and weights of each group of rows in one stratum, such as a class."""

    cell: NDArray[Any] | slice  # a slice: these rows are themselves the cells
    cluster: ClusterNumbers
    weights: SampleWeights

    def in_blocks(self) -> Iterator[tuple[NDArray[Any], Ints, SampleWeights]]:
        for start in range(0, len(self.cluster), BLOCK):
            block = slice(start, start + BLOCK)
            cluster = self.cluster[block].astype(np.intp)
            if isinstance(self.cell, slice):
                cell = np.arange(len(cluster)) + (self.cell.start + start)
            else:
                cell = self.cell[block]
            yield cell, cluster, self.weights.take(block)


@dataclass(frozen=True)
class ClusteredRows:
    """The SamplingDesign for rows in clusters, with a cluster-robust (sandwich) variance.

    The mean of four clusters, each of two equal rows, varies as that of the four values 1, 1, 0 and
    0 does: by s²/n = 1/12, on 3 degrees of freedom.

    >>> rows = Members(slice(0, 8), np.repeat([0, 1, 2, 3], 2), SampleWeights())
    >>> influence = (np.repeat([1, 1, 0, 0], 2) - 0.5) / 8
    >>> variance = ClusteredRows([rows], Confidence()).variance([(rows.weights, influence)])
    >>> round(variance.value, 4), variance.degrees
    (0.0833, 3)
    """

    strata: Sequence[Members]  # a statistic is centred in each, so each has its own leverage
    confidence: Confidence

    @cached_property
    def _clusters(self) -> int:
        return 1 + max(int(members.cluster.max(initial=0)) for members in self.strata)

    def variance(self, influence: Influence) -> Variance:
        runs = list(influence)
        values = np.concatenate([values for _, values in runs])
        independent = sum(weights.sum_of_squares(values) for weights, values in runs)
        sums, sizes = self._cluster_sums(values)
        if not sizes.any():
            return Variance(0.0)
        # Binned scores leave the influence a little off centre, which large clusters magnify.
        value, degrees = _variance_of_sums(sums - sizes * (sums.sum() / sizes.sum()), sizes)
        return Variance(value, degrees, value / independent if independent else 1.0)

    def inflation(self, influence: Callable[[], Floats]) -> float:
        values = np.nan_to_num(influence())
        counts = self._cell_counts(len(values))
        independent = counts.sum_of_squares(values)
        if not independent:  # as for two models that never differ: a cluster counts as one row
            return max(rows_per_cluster(self, counts.effective_rows), 1.0)
        sums, sizes = self._cluster_sums(values)
        value, degrees = _variance_of_sums(sums, sizes)
        # The methods for counts allow for a cell of few rows themselves.
        degrees = max(
            degrees, min(int(np.count_nonzero(sizes.any(axis=0))) - 1, FEWEST_TABLE_DEGREES)
        )
        return Variance(value, degrees, value / independent).inflation(self.confidence)

    def effective_counts(self, table: WeightedCounts, statistic: TableStatistic) -> WeightedCounts:
        # With the prior, a rate of exactly 0 or 1 still has an influence. All of a cluster's rows
        # then share it, and the cluster rightly counts as one row.
        observed = self._cell_counts(len(table.weight))
        padded = (observed + pseudo_counts(observed, JEFFREYS_PRIOR)).weight
        return table.deflated(self.inflation(lambda: _gradient(statistic, padded)))

    def independent_rows(self, rows: float) -> float:
        return min([rows, *self._effective_clusters]) or 1.0

    @cached_property
    def _effective_clusters(self) -> list[float]:
        sizes = [each.weights.by(each.cluster, self._clusters).weight for each in self.strata]
        return [float(n.sum() ** 2 / (n @ n)) for n in sizes if n.any()]

    def resample(
        self, runs: Sequence[WeightedCounts], generator: np.random.Generator, times: int
    ) -> list[Floats]:
        """For each run, weights (times, cells). All rows of a cluster share one random factor."""
        whole = WeightedCounts.concatenate(*runs)
        table = self._tabulate(len(whole.weight), MOST_RESAMPLED_CLUSTERS).sum(axis=0).T
        table = table[table.any(axis=1)]
        others = max(len(table) - 1, 1)
        spread = Variance(1, others).widening(self.confidence) ** 2 * len(table) / others
        multipliers = generator.gamma(1 / spread, spread, (times, len(table)))
        draws = np.maximum(multipliers, 1e-12) @ table
        starts = np.cumsum([len(run.weight) for run in runs])[:-1]
        by_run, are_empty = np.split(draws, starts, axis=1), np.split(~table.any(axis=0), starts)
        for run, drawn, is_empty in zip(runs, by_run, are_empty, strict=True):
            # A cell with no member is a prior, in rows that are worth an independent one.
            effect = _design_effect_of_median(run, drawn)
            drawn[:, is_empty] = resample(run[is_empty], generator, times) * effect
        return by_run

    def _cluster_sums(self, values: Floats) -> tuple[Floats, Floats]:
        """By stratum and cluster: the sum of the influence, and of its absolute value."""
        if len(values) <= MOST_TABULATED_CELLS:  # a small table serves many statistics
            tables = self._small_tables
            values = np.pad(values, (0, MOST_TABULATED_CELLS))[: tables.shape[1]]
            return values @ tables, np.abs(values) @ tables
        # As the two parts of a complex number, both sums take one pass over the rows.
        both = np.zeros((len(self.strata), self._clusters), complex)
        for sums, members in zip(both, self.strata, strict=True):
            for cell, cluster, weights in members.in_blocks():
                own, of_rows = values.take(cell), np.empty(len(cell), complex)
                of_rows.real = own if weights.weight is None else own * weights.weight
                np.abs(of_rows.real, out=of_rows.imag)
                np.add.at(sums, cluster, of_rows)
        return both.real.copy(), both.imag.copy()

    @cached_property
    def _small_tables(self) -> Floats:
        cells = len(self._totals.weight)
        return self._tabulate(cells, MOST_CLUSTERS)

    def _tabulate(self, cells: int, most: int) -> Floats:
        """For each stratum, the weight in each cell (a row) of each cluster (a column)."""
        groups = min(self._clusters, most)
        tables = np.zeros((len(self.strata), groups * cells))
        for table, members in zip(tables, self.strata, strict=True):
            for cell, cluster, weights in members.in_blocks():
                group = cluster if self._clusters <= most else hashed(cluster, most)
                weight = 1.0 if weights.weight is None else weights.weight
                np.add.at(table, cell.astype(np.intp) * groups + group, weight)
        return tables.reshape(-1, cells, groups)

    @cached_property
    def _totals(self) -> WeightedCounts:
        """The counts in each cell, up to the last cell that has a member."""
        cells = 1 + max(int(cell.max()) for each in self.strata for cell, _, _ in each.in_blocks())
        blocks = (block for members in self.strata for block in members.in_blocks())
        return reduce(add, (weights.by(cell, cells) for cell, _, weights in blocks))

    def _cell_counts(self, cells: int) -> WeightedCounts:
        return WeightedCounts.combine(
            lambda part: np.pad(part, (0, cells - len(part))), self._totals
        )


def _design_effect_of_median(run: WeightedCounts, draws: Floats) -> float:
    """The design effect, at least 1, of the share of weight in the first half of `run`.

    It is that share's variance over `draws`, divided by its variance for independent rows.
    """
    in_first_half = np.cumsum(run.weight) <= run.weight.sum() / 2
    shares = np.nan_to_num(ratio(draws @ in_first_half, draws.sum(axis=1)))
    independent = shares.mean() * (1 - shares.mean()) / (run.effective_rows or 1)
    return max(float(shares.var() / independent), 1.0) if independent > 0 else 1.0


def _gradient(statistic: TableStatistic, table: Floats) -> Floats:
    """The influence in each cell, by central differences at the same total weight."""
    steps = table * 1e-4
    moved = (table + sign * np.diag(steps) for sign in (1, -1))
    up, down = (statistic(each * table.sum() / each.sum(axis=1, keepdims=True)) for each in moved)
    # A cell that the statistic ignores must not show rounding as an influence.
    change = np.where(np.abs(up - down) > 1e-14 * np.abs(up), up - down, 0.0)
    return change / (2 * steps)


def _variance_of_sums(sums: Floats, sizes: Floats) -> tuple[float, float]:
    """The variance and its degrees of freedom. A cluster's leverage is its share of `sizes`."""
    totals = sizes.sum(axis=1, keepdims=True)
    leverage = sizes / np.where(totals > 0, totals, 1)
    # One cluster's sum is centred to 0 and says nothing, so the worst is assumed of it.
    is_sole = leverage > LEVERAGE_OF_A_SOLE_CLUSTER
    unbiased = np.where(is_sole, sizes, sums / np.sqrt(1 - np.where(is_sole, 0, leverage)))
    squares = unbiased.sum(axis=0) ** 2
    variance, clusters = float(squares.sum()), int(np.count_nonzero(sizes.sum(axis=0)))
    if not variance:
        return 0.0, max(clusters - 1, 1)
    # Satterthwaite's: fewer, when a handful of clusters make up most of the variance.
    unevenness = float(np.sum((squares / variance) ** 2)) - 1 / clusters
    degrees = min(2 / max(unevenness, 1e-12), clusters - 1)
    return variance, max(degrees, 1)
