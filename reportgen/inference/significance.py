"""Tests of rates in separate rows, and the correction for running many tests."""

import math
from collections.abc import Sequence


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
