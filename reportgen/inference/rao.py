"""Rao's score test for a statistic of a table of counts, taken as linear in Poisson counts.

A standard error knows only the rows that were seen. This test takes the variance that the counts
would have if the truth lay elsewhere, so a cell that is empty by luck still widens the interval.

Rao (1948), Large sample tests of statistical hypotheses concerning several parameters.
"""

from dataclasses import dataclass

import numpy as np

from reportgen.inference.bootstrap import with_prior
from reportgen.inference.confidence import last_inside
from reportgen.inference.design import TableStatistic
from reportgen.inference.distributions import normal_tail
from reportgen.weights import WeightedCounts

LARGEST_Z = 40.0  # its tail is below the smallest float


@dataclass(frozen=True)
class RaoTest:
    """The score test of a statistic that is linear in independent Poisson counts."""

    rows: list[float]  # each cell's effective rows
    influence: list[float]  # what one more row there adds to the statistic

    @staticmethod
    def of(table: WeightedCounts, statistic: TableStatistic) -> "RaoTest":
        """The test of `statistic`, made linear by adding one row to each cell in turn.

        `table` is flat, with the cells of the positives and then those of the negatives.
        """
        padded = with_prior(table)
        typical, weight = padded.squares / padded.weight, table.weight
        tables = np.vstack([weight, weight + np.diag(typical)])
        values = statistic(tables * (weight.sum() / tables.sum(axis=1, keepdims=True)))
        influence = np.nan_to_num(values[1:] - values[0])
        return RaoTest((weight / typical).tolist(), influence.tolist())

    def _allows(self, error: float, z: float) -> bool:
        """Whether chance, up to z deviations, can put the statistic `error` above the truth."""
        influence = self.influence if error > 0 else [-effect for effect in self.influence]
        pull = abs(error) / z**2
        # The likeliest true counts are rows / (1 + effect / pull); an empty cell takes up any rest.
        if pull <= -min(influence):
            return True
        cells = zip(self.rows, influence, strict=True)
        return sum(rows * effect**2 / (pull + effect) for rows, effect in cells) >= abs(error)

    def interval(self, value: float, z: float) -> tuple[float, float]:
        """The (low, high) true values that an observed `value` does not reject at `z`.

        For a single count of 10 it is the Poisson score interval, 10 + z²/2 ± z√(10 + z²/4):

        >>> [round(end, 2) for end in RaoTest(rows=[10], influence=[1]).interval(10, 1.96)]
        [5.43, 18.41]
        """
        far = z**2 * max(map(abs, self.influence)) + z * self._se
        below, above = (
            last_inside(lambda error: self._allows(error, z), 0.0, end) for end in (far, -far)
        )
        return value - below, value - above

    def p_value(self, value: float) -> float:
        """The two-sided p-value of an observed `value`, if the true one is zero.

        For the difference of two counts it is McNemar's χ² test, here with z = 8 / √10:

        >>> round(RaoTest(rows=[9, 1], influence=[1, -1]).p_value(8), 4)
        0.0114
        """
        return 2 * normal_tail(last_inside(lambda z: self._allows(value, z), LARGEST_Z, 0.0))

    @property
    def _se(self) -> float:
        return float(np.sqrt(np.dot(self.rows, np.square(self.influence))))
