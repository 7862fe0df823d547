"""Tests of two models' difference on the same rows."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from reportgen.estimate import Method
from reportgen.inference.confidence import Confidence, last_inside
from reportgen.inference.distributions import normal_tail
from reportgen.inference.rao import RaoTest
from reportgen.inference.tuning_error import TuningError
from reportgen.weights import WeightedCounts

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
