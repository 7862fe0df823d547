"""Rows, their weights and their squared weights: all that a count and its variance need."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Bools = NDArray[np.bool_]

BLOCK = 1 << 16  # rows at a time, so that temporary arrays stay in the processor's cache
FEW_CELLS = 4


def ratio(part: Floats | float, whole: Floats | float) -> Floats:
    """part / whole, and NaN (undefined) where the whole is 0."""
    is_defined = np.greater(whole, 0)
    with np.errstate(divide="ignore", invalid="ignore"):
        quotient = np.asarray(np.divide(part, whole))
    if np.count_nonzero(is_defined) < is_defined.size:
        np.copyto(quotient, np.nan, where=~is_defined)
    return quotient


def whole_if_possible(weight: Floats | float) -> int | float:
    """A sum of weights for report.json: an int if it is whole, as a count of rows is."""
    amount = float(weight)
    return int(amount) if amount.is_integer() else amount


def _rows_by(cell: NDArray[Any], cells: int) -> Ints:
    if cells <= FEW_CELLS:  # bincount would first copy the cells to 64 bits
        rows = np.array([np.count_nonzero(cell == each) for each in range(cells)], np.intp)
        if rows.sum() == len(cell):
            return rows
    return np.bincount(cell, minlength=cells)


@dataclass(frozen=True)
class SampleWeights:
    """For each group of rows: their number, their total weight and their total squared weight.

    n rows of weight w have rows n, weight n·w and squares n·w². None means 1 in every group, which
    spares three long arrays in the usual case; all three are None or none is.
    """

    rows: Floats | None = None
    weight: Floats | None = None
    squares: Floats | None = None

    def take(self, which: NDArray[Any] | slice) -> "SampleWeights":
        if self.rows is None or self.weight is None or self.squares is None:
            return self
        return SampleWeights(self.rows[which], self.weight[which], self.squares[which])

    def counts(self, groups: int) -> "WeightedCounts":
        """These weights as arrays of length `groups`, with ones in place of None."""
        if self.rows is None or self.weight is None or self.squares is None:
            return WeightedCounts.unweighted(np.ones(groups))
        return WeightedCounts(self.rows, self.weight, self.squares)

    def weighted_sum(self, values: Floats) -> float:
        return float(values.sum() if self.weight is None else np.einsum("i,i", values, self.weight))

    def sum_of_squares(self, values: Floats) -> float:
        """The sum over rows of (weight × value)²."""
        if self.squares is None:
            return float(np.einsum("i,i", values, values))
        return float(np.einsum("i,i,i", values, values, self.squares))

    def by(self, cell: NDArray[Any], cells: int) -> "WeightedCounts":
        """Sums the groups into counts of the shape (cells,). `cell` has each group's cell.

        >>> SampleWeights().by(np.array([0, 2, 2]), 3).rows.tolist()
        [1.0, 0.0, 2.0]
        """
        if self.rows is None:
            return WeightedCounts.unweighted(_rows_by(cell, cells))
        parts = (self.rows, self.weight, self.squares)
        return WeightedCounts(
            *(np.bincount(cell, part, cells).astype(np.float64) for part in parts)
        )


@dataclass(frozen=True)
class WeightedCounts(SampleWeights):
    """A table of counts, of any shape, that is indexed and added like an array."""

    rows: Floats
    weight: Floats
    squares: Floats

    @staticmethod
    def unweighted(rows: ArrayLike) -> "WeightedCounts":
        """These numbers of rows, each of the weight 1."""
        array = np.asarray(rows, dtype=np.float64)
        return WeightedCounts(array, array, array)

    @staticmethod
    def combine(operation: Callable[..., Any], *operands: "WeightedCounts") -> "WeightedCounts":
        """Applies an operation on arrays to the rows, the weights and the squares alike."""
        rows = operation(*(each.rows for each in operands))
        # Without weights the three arrays are one, and stay one.
        if all(each.rows is each.weight is each.squares for each in operands):
            return WeightedCounts(rows, rows, rows)
        weight = operation(*(each.weight for each in operands))
        return WeightedCounts(rows, weight, operation(*(each.squares for each in operands)))

    @staticmethod
    def stack(*operands: "WeightedCounts") -> "WeightedCounts":
        return WeightedCounts.combine(lambda *parts: np.stack(parts), *operands)

    @staticmethod
    def concatenate(*operands: "WeightedCounts") -> "WeightedCounts":
        return WeightedCounts.combine(lambda *parts: np.concatenate(parts), *operands)

    @staticmethod
    def total_of(tables: Iterable["WeightedCounts"]) -> "WeightedCounts":
        """The sum, cell by cell, of at least one table."""
        return WeightedCounts.stack(*tables).sum(axis=0)

    def __getitem__(self, which: Any) -> "WeightedCounts":
        return WeightedCounts.combine(lambda part: part[which], self)

    def __add__(self, other: "WeightedCounts") -> "WeightedCounts":
        return WeightedCounts.combine(np.add, self, other)

    def __sub__(self, other: "WeightedCounts") -> "WeightedCounts":
        # Rounding must not leave a trace of weight where there is no row.
        some = self.rows > other.rows
        return WeightedCounts.combine(
            lambda a, b: np.where(some & (a > b), a - b, 0.0), self, other
        )

    def sum(self, axis: int | None = None) -> "WeightedCounts":
        return WeightedCounts.combine(lambda part: part.sum(axis), self)

    def reshape(self, *shape: int) -> "WeightedCounts":
        return WeightedCounts.combine(lambda part: part.reshape(shape), self)

    def cumulative(self) -> "WeightedCounts":
        """Entry n is the sum of the first n entries."""
        return WeightedCounts.combine(lambda part: np.append(0.0, np.cumsum(part)), self)

    def scaled(self, factor: float) -> "WeightedCounts":
        """The same rows, with every weight multiplied by `factor`."""
        return WeightedCounts(self.rows, self.weight * factor, self.squares * factor**2)

    def deflated(self, inflation: float | Floats) -> "WeightedCounts":
        """The same totals with `inflation` times the variance, and so fewer effective rows.

        >>> WeightedCounts.unweighted([60, 40]).deflated(4).effective_rows
        25.0
        """
        return WeightedCounts(self.rows, self.weight, self.squares * inflation)

    @property
    def shares(self) -> Floats:
        """Each cell's share of the weight; all 0 if there is none."""
        return self.weight / (float(self.weight.sum()) or 1.0)

    @property
    def effective_rows(self) -> float:
        """(Σw)² / Σw²: the unweighted rows that are as informative (Kish 1965, Survey Sampling)."""
        squares = float(self.squares.sum())
        return float(self.weight.sum()) ** 2 / squares if squares else 0.0

    @property
    def typical_weight(self) -> float:
        """Σw² / Σw: the total weight over `effective_rows`, or 0 if there is no weight."""
        weight = float(self.weight.sum())
        return float(self.squares.sum()) / weight if weight else 0.0


def weighted_quantiles(values: Floats, weight: Floats | None, shares: Floats) -> Floats:
    """For each share, the lowest value at or below which that share of the weight lies.

    With no `weight`, the rows count alike. The result is empty if nothing has any weight.

    >>> values, half = np.array([4.0, 3, 2, 1]), np.array([0.5])
    >>> weighted_quantiles(values, None, half).tolist()
    [2.0]
    >>> weighted_quantiles(values, np.array([5.0, 1, 1, 1]), half).tolist()
    [4.0]
    """
    if weight is None:
        ordered, below = np.sort(values), np.arange(1.0, len(values) + 1)
    else:
        order = np.argsort(values)
        ordered, below = values[order], np.cumsum(weight[order])
    if not below.any():
        return np.empty(0)
    return ordered[np.searchsorted(below / below[-1], shares - 1e-9)]
