"""The ratio and the difference of two rates, each a share of some number of independent rows."""

import math
from dataclasses import dataclass, replace

from reportgen.estimate import Estimate
from reportgen.inference.confidence import Confidence, last_inside
from reportgen.inference.intervals import wilson
from reportgen.inference.unpaired import unpaired_difference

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
