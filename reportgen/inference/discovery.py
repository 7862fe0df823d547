"""The statistics of a search for segments: sums over all pairs of conditions, and tests of one."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations_with_replacement
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reportgen.core.weights import Bools, Floats, Ints, WeightedCounts
from reportgen.inference.distributions import student_tail

# Sums a value over the rows that meet each pair of conditions.

MOST_CODES = 256  # of one block, so that the table of two blocks stays in the processor's cache


@dataclass(frozen=True)
class CodedColumn:
    """Each row's code, and which codes meet which of the column's conditions."""

    codes: NDArray[np.uint8]
    meets: Bools  # (codes, conditions)

    def joined(self, other: "CodedColumn") -> "CodedColumn":
        """Both columns as one, with a code for each pair of theirs."""
        ours, theirs = np.divmod(np.arange(len(self.meets) * len(other.meets)), len(other.meets))
        codes = self.codes * np.uint8(len(other.meets)) + other.codes
        return CodedColumn(codes, np.hstack([self.meets[ours], other.meets[theirs]]))


class Conditions:
    """The conditions of all columns, numbered in order."""

    def __init__(self, columns: Sequence[CodedColumn]) -> None:
        # Columns with few codes share a block, which spares most passes over the rows.
        self._blocks: list[CodedColumn] = []
        for column in columns:
            if self._blocks and len(self._blocks[-1].meets) * len(column.meets) <= MOST_CODES:
                column = self._blocks.pop().joined(column)
            self._blocks.append(column)
        self._starts = np.cumsum([0, *(block.meets.shape[1] for block in self._blocks)])

    def rows_of(self, numbers: Sequence[int]) -> Bools:
        """Whether each row meets all these conditions."""
        inside = np.ones(len(self._blocks[0].codes), bool)
        for number in numbers:
            at = int(np.searchsorted(self._starts, number, "right")) - 1
            inside &= self._blocks[at].meets[:, number - self._starts[at]][self._blocks[at].codes]
        return inside

    def pair_sums(self, lines: Ints, values: Sequence[Floats]) -> Floats:
        """Sums each of `values`, which are of these `lines`, where conditions i ≤ j both hold.

        The shape is (values, conditions, conditions), with single conditions on the diagonal.

        >>> column = CodedColumn(np.uint8([0, 1, 1]), np.array([[True, True], [False, True]]))
        >>> Conditions([column]).pair_sums(np.arange(3), [np.array([1.0, 2, 4])]).tolist()
        [[[1.0, 1.0], [0.0, 7.0]]]
        """
        starts, adds = self._starts, np.logical_or.reduce([value != 0 for value in values])
        lines, values = lines[adds], [value[adds] for value in values]
        sums = np.zeros((len(values), starts[-1], starts[-1]))
        codes = [block.codes[lines] for block in self._blocks]
        meets = [block.meets.astype(np.float64) for block in self._blocks]
        for a, b in combinations_with_replacement(range(len(codes)), 2):
            shape = len(meets[a]), len(meets[b])
            cell = (codes[a].astype(np.uint16) * np.uint16(shape[1]) + codes[b]).astype(np.intp)
            for own, value in zip(sums, values, strict=True):
                table = np.bincount(cell, value, math.prod(shape)).reshape(shape)
                own[starts[a] : starts[a + 1], starts[b] : starts[b + 1]] = (
                    meets[a].T @ table @ meets[b]
                )
        return np.triu(sums)


# Compares a segment's rows with the other rows of the same strata.

ROWS_IN_A_STRATUM = 20
FEWEST_UNITS = 3  # rows, or clusters, of a segment that a test needs


def strata_of(answer: NDArray[Any], score: Floats | None, rows: Floats) -> Ints:
    """Numbers runs of about twenty rows with one answer and neighbouring scores. Ties share one.

    >>> strata_of(np.array([0, 0, 0, 1]), np.array([0.1, 0.2, 0.3, 0.9]), np.full(4, 10)).tolist()
    [0, 0, 1, 2]
    """
    answer = answer.astype(np.intp)
    if score is None:
        return answer
    rank = np.unique(score, return_inverse=True)[1]
    distinct, place = np.unique(answer * len(rank) + rank, return_inverse=True)
    sizes = np.bincount(place, rows)
    run = (np.cumsum(sizes) - sizes) // ROWS_IN_A_STRATUM + distinct // len(rank)
    return np.asarray(np.unique(run, return_inverse=True)[1][place])


@dataclass(frozen=True)
class Excess:
    """How much more of a value a segment's rows have, for each unit of weight."""

    value: float
    se: float
    degrees: float

    @property
    def z(self) -> float:
        return self.value / self.se if self.se > 0 and self.degrees > 0 else 0.0

    @property
    def p_value(self) -> float:
        """One-sided, against no excess."""
        return student_tail(self.z, self.degrees) if self.z > 0 else 1.0


@dataclass(frozen=True)
class Stratified:
    """A value of each row, such as its errors, as a sum of terms that each have their strata.

    With None for its strata, a term is compared with zero and not with other rows.
    """

    terms: Sequence[tuple[NDArray[Any], Ints | None]]
    weights: WeightedCounts
    cluster: Ints | None

    def among(self, kept: Bools) -> "Stratified":
        """The same, with no weight in the other rows."""
        weights = WeightedCounts.combine(lambda part: part * kept, self.weights)
        return Stratified(self.terms, weights, self.cluster)

    def _centred(self, values: NDArray[Any], stratum: Ints | None) -> Floats:
        if stratum is None:
            return values.astype(np.float64)
        total = np.bincount(stratum, self.weights.weight)
        means = np.bincount(stratum, self.weights.weight * values) / np.where(total, total, 1)
        return np.asarray(values - means[stratum])

    def _residuals(self) -> Iterator[tuple[Ints | None, Floats, Floats, Floats | float]]:
        """Of each term: its strata, its residuals, their variance there, and Bessel's factor."""
        for values, stratum in self.terms:
            residual = self._centred(values, stratum)
            if stratum is None:
                yield None, residual, residual**2, 1.0
                continue
            rows = np.bincount(stratum, self.weights.rows)
            spread = np.bincount(stratum, self.weights.rows * residual**2) / np.maximum(rows - 1, 1)
            yield stratum, residual, spread[stratum], (rows / np.maximum(rows - 1, 1))[stratum]

    @cached_property
    def for_search(self) -> tuple[Floats, Floats]:
        """Each row's weighted residual and its variance, whose sums give a segment's rough z.

        Half the variance is the row's own, so that one rare error does not look like a segment.
        """
        residual, variance = np.zeros((2, len(self.weights.rows)))
        for _, own, spread, _ in self._residuals():
            residual += own
            variance += spread
        return self.weights.weight * residual, self.weights.squares * (variance + residual**2) / 2

    def excess(self, inside: Bools, *, as_cost: bool = False) -> Excess:
        """The segment's coefficient in a weighted regression with an intercept for each stratum.

        That weighs the strata for the sharpest test. `as_cost` weighs them as the segment's own
        rows do, so that the value times the segment's weight is its excess in all.

        Its variance is the larger of two: the sandwich's, by row or by cluster, and the one under
        the strata's own spread, as in Mantel and Haenszel's test. Each alone is too small for one
        direction of skew.

        >>> errors, alike = np.array([1, 1, 1, 0, 1, 0, 0, 0]), np.zeros(8, int)
        >>> rows = Stratified([(errors, alike)], WeightedCounts.unweighted(np.ones(8)), None)
        >>> rows.excess(np.arange(8) < 4).value
        0.5
        """
        weight, squares = self.weights.weight, self.weights.squares
        total = information = expected = 0.0
        influence = np.zeros(len(inside))
        for stratum, residual, spread, bessel in self._residuals():
            contrast = self._centred(inside, stratum)
            if as_cost and stratum is not None:
                outside = 1 - (inside - contrast)  # the other rows' share of the stratum
                contrast = contrast / np.where(outside > 1e-9, outside, np.inf)
            total += float((weight * contrast * residual).sum())
            information += float((weight * contrast * inside).sum()) / len(self.terms)
            expected += float((squares * contrast**2 * spread).sum())
            influence += contrast * residual * np.sqrt(bessel)
        if information <= 1e-9 * weight.sum():
            return Excess(0.0, 0.0, 0.0)
        if self.cluster is None:
            sandwich = float((squares * influence**2).sum())
        else:
            sandwich = float((np.bincount(self.cluster, weight * influence) ** 2).sum())
        units = min(self._units(inside), self._units(~inside))
        se = math.sqrt(max(sandwich, expected)) / information
        return Excess(total / information, se, units - 1 if units >= FEWEST_UNITS else 0.0)

    def _units(self, inside: Bools) -> float:
        """The effective number of independent rows, or clusters, among these rows."""
        weight = self.weights.weight * inside
        squares = self.weights.squares * inside
        if self.cluster is not None:
            squares = np.bincount(self.cluster, weight).astype(np.float64) ** 2
        return float(weight.sum() ** 2 / squares.sum()) if weight.any() else 0.0
