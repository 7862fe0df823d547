"""Tests of two models' difference on the same rows."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from reportgen.core.estimate import Method
from reportgen.core.weights import Floats, WeightedCounts
from reportgen.inference.design import TableStatistic, with_prior
from reportgen.inference.distributions import Confidence, last_inside, normal_tail

# Rao's score test for a statistic of a table of counts, taken as linear in Poisson counts.
#
# A standard error knows only the rows that were seen. This test takes the variance that the counts
# would have if the truth lay elsewhere, so a cell that is empty by luck still widens the interval.
#
# Rao (1948), Large sample tests of statistical hypotheses concerning several parameters.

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


# What tuning a threshold on the reported rows adds to the doubt about a value.

# The bootstrap sees 2^(-1/3) of the optimism of a maximum over thresholds, by the cube-root law of
# Kim and Pollard (1990), Cube root asymptotics. Bins hide a little more: simulation puts it here.
OPTIMISM_FACTOR = 1.5


@dataclass(frozen=True, kw_only=True)
class TuningError:
    """How far a value moves `below` and `above` when each resample tunes its own threshold."""

    below: float = 0.0
    above: float = 0.0
    optimism: float = 0.0  # how far the value lies above what new rows would give
    # True if only the threshold was drawn, so that the chance in the rows is still to be added.
    is_threshold_only: bool = False

    @classmethod
    def of(
        cls, shifts: Floats, confidence: Confidence, *, optimism: Floats | None = None
    ) -> "TuningError":
        """Summarises `shifts`: how far each resample moves the value. NaNs are left out.

        `optimism` is each resample's value less that of the reported rows at its threshold. Without
        it, the shifts are those of the threshold alone.

        >>> shifts = np.tile([-0.1, 0.1], 50)
        >>> error = TuningError.of(shifts, Confidence(), optimism=np.full(100, 0.02))
        >>> round(error.below, 3), round(error.optimism, 3)  # 1.96 × 0.1, 1.5 × 0.02
        (0.196, 0.03)
        """
        shifts = np.sort(shifts[~np.isnan(shifts)])
        if not len(shifts):
            return cls()
        low, high = map(float, confidence.percentiles(shifts))
        # Percentiles of a few rows are lumpy, so the spread sets a floor. A rare resample in which
        # the rule flags nothing must not decide it.
        places = np.arange(len(shifts))
        ends = np.interp([0.005 * places[-1], 0.995 * places[-1]], places, shifts)
        least = confidence.z * float(shifts.clip(*ends).std())
        defined = np.zeros(0) if optimism is None else optimism[~np.isnan(optimism)]
        return cls(
            below=max(-low, least),
            above=max(high, least),
            optimism=OPTIMISM_FACTOR * float(defined.mean()) if len(defined) else 0.0,
            is_threshold_only=optimism is None,
        )

    def widened(self, value: float, low: float, high: float) -> tuple[float, float]:
        """Widens (low, high), the interval at a fixed threshold, to allow for the tuning.

        >>> error = TuningError(below=0.04, above=0.04, is_threshold_only=True)
        >>> [round(end, 6) for end in error.widened(0.5, 0.47, 0.53)]  # 0.5 ± √(0.03² + 0.04²)
        [0.45, 0.55]
        """
        if self.is_threshold_only:
            below, above = math.hypot(value - low, self.below), math.hypot(high - value, self.above)
            return value - below, value + above
        return (
            min(low, low - self.optimism, value - self.below),
            max(high, high - self.optimism, value + self.above),
        )


EXACT_BINOMIAL_UP_TO = 1_000_000
FEW_ROWS = 30  # of a class


@dataclass(frozen=True, kw_only=True)
class PairedTest:
    """What the interval and the p-value of two models' difference in a metric are made from."""

    se: float
    method: Method
    degrees: float = math.inf  # of freedom of `se`
    exact_p_value: float | None = None  # None: from the difference over its standard error
    interval: tuple[float, float] | None = None  # None: the difference ± z·se
    rao_test: RaoTest | None = None  # a second opinion: the more cautious one stands
    swap_p_value: float = 0.0  # likewise: of swapping the two models' answers
    has_few_rows: bool = False  # so few that seeing no spread proves nothing
    worst_row: float | None = None  # the most that one unseen row could lower the difference
    skew: float | None = None  # see `skew_of_drop`
    tuning_error: TuningError | None = None  # if a threshold was tuned on these rows


# From the variance of a difference and the rows of the smaller class.
InfluenceTest = Callable[[float, float, Confidence], PairedTest]


def rate_test(changes: WeightedCounts, se: float, confidence: Confidence) -> PairedTest:
    """McNemar's p-value and Tango's interval for the change in a rate on the same rows.

    `changes` has three cells: the rows that the rate gains, that it loses, and the rest. `se` is
    passed through.
    """
    return PairedTest(
        se=se,
        method="mcnemar",
        exact_p_value=mcnemar(changes[0], changes[1]),
        interval=tango_interval(changes, confidence) if changes.weight.any() else None,
    )


def mcnemar(gained: WeightedCounts, lost: WeightedCounts) -> float:
    """The exact two-sided p-value that a row is as likely to be gained as lost.

    Each is a single count. Weights are turned into rows of the same variance, and past a million
    rows the normal approximation is used.

    McNemar (1947), Note on the sampling error of the difference between correlated proportions.

    >>> changes = WeightedCounts.unweighted([9, 1])
    >>> round(mcnemar(changes[0], changes[1]), 6)  # 2 × (1 + 10) / 2¹⁰
    0.021484
    """
    changed = gained + lost
    rows = round(changed.effective_rows)
    if not rows:
        return 1.0
    fewer = round(rows * float(min(gained.weight, lost.weight) / changed.weight))
    if rows > EXACT_BINOMIAL_UP_TO:
        return min(1.0, 2 * normal_tail((rows - 2 * fewer - 1) / math.sqrt(rows)))
    ways = math.lgamma(rows + 1) - math.lgamma(fewer + 1) - math.lgamma(rows - fewer + 1)
    counts = np.arange(fewer, 0, -1)
    relative_terms = 1 + float(np.cumprod(counts / (rows - counts + 1)).sum())
    return min(1.0, 2 * math.exp(ways - rows * math.log(2)) * relative_terms)


def tango_interval(changes: WeightedCounts, confidence: Confidence) -> tuple[float, float]:
    """The score interval for (gained - lost) / all rows, which holds when few rows changed.

    `changes` has three cells: gained, lost and neither.

    Tango (1998), Equivalence test and confidence interval for the difference in proportions for the
    paired-sample design.

    >>> low, high = tango_interval(WeightedCounts.unweighted([9, 1, 90]), Confidence())
    >>> round(low, 4), round(high, 4)
    (0.0226, 0.1541)
    """
    total = float(changes.weight.sum())
    up, down, _ = (changes.weight / total).tolist()
    change = up - down
    variance = changes.sum_of_squares(np.array([1, -1, 0]) - change) / total**2
    spread = up + down - change**2
    rows = spread / variance if min(spread, variance * 1e12) > 1e-14 else changes.effective_rows

    def is_plausible(true: float) -> bool:
        slope = (2 - change) * true - up - down
        lost_share = (math.sqrt(max(slope**2 + 8 * down * true * (1 - true), 0)) - slope) / 4
        true_spread = 2 * lost_share + true * (1 - true)
        return bool(rows * (change - true) ** 2 <= confidence.z**2 * true_spread)

    return last_inside(is_plausible, change, -1.0), last_inside(is_plausible, change, 1.0)


def delong_test(variance: float, scarcer_rows: float, confidence: Confidence) -> PairedTest:
    """The normal test of a difference in AUC that has this variance, with no widening.

    `scarcer_rows` is the size of the smaller class.

    DeLong, DeLong and Clarke-Pearson (1988), Comparing the areas under two or more correlated
    receiver operating characteristic curves.

    >>> delong_test(0.25, 10, Confidence()).se
    0.5
    """
    return PairedTest(se=math.sqrt(variance), method="delong", has_few_rows=scarcer_rows < FEW_ROWS)


def influence_test(variance: float, scarcer_rows: float, confidence: Confidence) -> PairedTest:
    """The delta-method test of a difference that has this variance.

    The standard error is widened by t/z, with `scarcer_rows` - 1 degrees of freedom, since the
    smaller class supplies most of the variance.

    >>> round(influence_test(0.25, 10, Confidence()).se, 3)  # 0.5 × 2.262 / 1.960
    0.577
    """
    widening = confidence.t(max(scarcer_rows - 1, 1)) / confidence.z
    se = widening * math.sqrt(variance)
    return PairedTest(se=se, method="delta", has_few_rows=scarcer_rows < FEW_ROWS)
