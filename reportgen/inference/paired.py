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
    """How far the difference in one metric could be chance."""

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
    """For a rate over the same rows. `changes` counts those that it gains, loses, and neither."""
    return PairedTest(
        se=se,
        method="mcnemar",
        exact_p_value=mcnemar(changes[0], changes[1]),
        interval=tango_interval(changes, confidence) if changes.weight.any() else None,
    )


def mcnemar(gained: WeightedCounts, lost: WeightedCounts) -> float:
    """The exact two-sided p-value. Weights are turned into rows of the same variance.

    McNemar (1947), Note on the sampling error of the difference between correlated proportions.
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
    """The score interval for a change in a rate, which holds when few rows changed.

    Tango (1998), Equivalence test and confidence interval for the difference in proportions for
    the paired-sample design.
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
    """The normal test of a difference in AUC, exactly as it is published.

    DeLong, DeLong and Clarke-Pearson (1988), Comparing the areas under two or more correlated
    receiver operating characteristic curves.
    """
    return PairedTest(se=math.sqrt(variance), method="delong", has_few_rows=scarcer_rows < FEW_ROWS)


def influence_test(variance: float, scarcer_rows: float, confidence: Confidence) -> PairedTest:
    """The delta method, widened by Student's t: the variance comes from the smaller class."""
    widening = confidence.t(max(scarcer_rows - 1, 1)) / confidence.z
    se = widening * math.sqrt(variance)
    return PairedTest(se=se, method="delta", has_few_rows=scarcer_rows < FEW_ROWS)
