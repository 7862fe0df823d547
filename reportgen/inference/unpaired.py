"""Estimates from separate rows: their difference and ratio, and tests of their rates."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from reportgen.core.estimate import Estimate, undefined
from reportgen.inference.distributions import Confidence, last_inside
from reportgen.inference.intervals import wilson

# The difference between two estimates from separate rows.


def unpaired_difference(before: Estimate, after: Estimate) -> Estimate:
    """`after` minus `before`, with an interval made from their own two, whatever their method.

    It is undefined if either is, and has no interval if either has none.

    Zou and Donner (2008), Construction of confidence limits about effect measures.

    >>> before, after = Estimate(value=10, low=7, high=13), Estimate(value=30, low=26, high=34)
    >>> found = unpaired_difference(before, after)
    >>> found.low, found.high  # 20 ± √(3² + 4²)
    (15.0, 25.0)
    """
    if before.value is None or after.value is None:
        return undefined(after.reason or before.reason or "no-labels")
    value = after.value - before.value
    if before.low is None or before.high is None or after.low is None or after.high is None:
        return Estimate(value=value)
    return Estimate(
        value=value,
        low=value - math.hypot(after.value - after.low, before.high - before.value),
        high=value + math.hypot(after.high - after.value, before.value - before.low),
    )


# The ratio and the difference of two rates, each a share of some number of independent rows.

WIDEST_LOG_RATIO = 30.0


@dataclass(frozen=True)
class Rate:
    """A proportion, with the number of independent rows that it is worth."""

    value: float
    rows: float  # the independent rows that would give it its variance

    def estimate(self, confidence: Confidence) -> Estimate:
        return wilson(self.value, self.rows, confidence, "wilson")

    def deflated(self, inflation: float) -> "Rate":
        return replace(self, rows=self.rows / inflation)


def rate_difference(rate: Rate, reference: Rate, confidence: Confidence) -> Estimate:
    """`rate` minus `reference`, with the interval that combines their two Wilson intervals.

    Newcombe (1998), Interval estimation for the difference between independent proportions.

    >>> found = rate_difference(Rate(0.8, 70), Rate(0.6, 80), Confidence())
    >>> round(found.low, 4), round(found.high, 4)
    (0.0524, 0.3339)
    """
    return unpaired_difference(reference.estimate(confidence), rate.estimate(confidence))


def ratio_score(rate: Rate, reference: Rate, ratio: float) -> float:
    """The score statistic, standard normal if the true rates have this ratio.

    Koopman (1984), Confidence intervals for the ratio of two binomial proportions.

    >>> round(ratio_score(Rate(0.3, 100), Rate(0.15, 100), 1), 4)  # 0.15 / √(0.225 × 0.775 / 50)
    2.54
    """
    own, others = rate.value * rate.rows, reference.value * reference.rows
    # The likeliest reference rate under that ratio is the smaller root of a quadratic.
    a, c = (rate.rows + reference.rows) * ratio, own + others
    b = (rate.rows + others) * ratio + own + reference.rows
    base = 2 * c / (b + math.sqrt(max(b * b - 4 * a * c, 0)))
    variance = ratio * base * (1 - ratio * base) / rate.rows
    variance += ratio**2 * base * (1 - base) / reference.rows
    return (rate.value - ratio * reference.value) / math.sqrt(variance) if variance > 0 else 0.0


def rate_ratio(rate: Rate, reference: Rate, confidence: Confidence) -> Estimate:
    """`rate` over a `reference` above 0, with the ratios that `ratio_score` does not reject.

    >>> found = rate_ratio(Rate(0.9, 40), Rate(0.2, 80), Confidence())
    >>> found.value, round(found.low, 3), round(found.high, 3)
    (4.5, 2.94, 7.152)
    """

    def holds(log_ratio: float) -> bool:
        return abs(ratio_score(rate, reference, math.exp(log_ratio))) <= confidence.z

    value = rate.value / reference.value
    start = math.log(value) if value else -WIDEST_LOG_RATIO
    low, high = (
        math.exp(last_inside(holds, start, start + reach))
        for reach in (-WIDEST_LOG_RATIO, 2 * WIDEST_LOG_RATIO)
    )
    return Estimate(value=value, low=min(low, value), high=max(high, value))


# Tests of rates in separate rows, and the correction for running many tests.


def deviance(observed: float, expected: float, rows: float) -> float:
    """The likelihood-ratio (G) statistic of a rate observed in `rows` rows against `expected`.

    >>> round(deviance(0.3, 0.2, 100), 4)
    5.6335
    """
    expected = min(max(expected, 1e-12), 1 - 1e-12)
    pairs = ((observed, expected), (1 - observed, 1 - expected))
    return max(2 * rows * sum(seen * math.log(seen / due) for seen, due in pairs if seen > 0), 0)


def rate_gap_z(rate: float, rows: float, other_rate: float, other_rows: float) -> float:
    """The z-score of `rate` minus `other_rate`, in separate rows. It holds for small counts.

    It is the signed root of the likelihood ratio, with the continuity correction of Yates (1934),
    Contingency tables involving small numbers and the χ² test.

    >>> round(rate_gap_z(0.3, 100, 0.15, 100), 4)
    2.3864
    """
    gap = rate - other_rate
    pooled = (rate * rows + other_rate * other_rows) / (rows + other_rows)
    correction = (1 / rows + 1 / other_rows) / 2
    kept = max(1 - correction / abs(gap), 0) if gap else 0
    statistic = sum(
        deviance(pooled + (each - pooled) * kept, pooled, size)
        for each, size in ((rate, rows), (other_rate, other_rows))
    )
    return math.copysign(math.sqrt(statistic), gap)


def holm(p_values: Sequence[float]) -> list[float]:
    """The p-values, in the same order, adjusted to control the family-wise error rate.

    Holm (1979), A simple sequentially rejective multiple test procedure.

    >>> holm([0.01, 0.04, 0.03])
    [0.03, 0.06, 0.06]
    """
    adjusted, highest = [1.0] * len(p_values), 0.0
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        highest = max(highest, min(1.0, (len(p_values) - rank) * p_values[index]))
        adjusted[index] = highest
    return adjusted
