"""An interval and a paired test for any statistic of a table whose influence is known."""

import math

import numpy as np

from reportgen.estimate import Estimate
from reportgen.inference import intervals
from reportgen.inference.confidence import Confidence
from reportgen.inference.design import SamplingDesign, rows_per_cluster
from reportgen.inference.paired import PairedTest, rate_test
from reportgen.weights import Floats, WeightedCounts


def share_interval(
    value: float,
    influence: Floats,
    cells: WeightedCounts,
    rows: float,
    design: SamplingDesign,
    confidence: Confidence,
) -> Estimate:
    """Wilson's interval for a value in [0, 1], at the sample size that has its variance.

    `influence` has one entry for each of `cells`. `rows`, the rows that the value is a share of, is
    used only if the influence shows no spread. For a plain 8 of 10 it is Wilson's own:

    >>> from reportgen.inference.design import IndependentRows
    >>> cells, influence = WeightedCounts.unweighted([8, 2]), (np.array([1, 0]) - 0.8) / 10
    >>> found = share_interval(0.8, influence, cells, 10, IndependentRows(), Confidence())
    >>> round(found.low, 4), round(found.high, 4)
    (0.4902, 0.9433)
    """
    value, variance = min(max(value, 0.0), 1.0), cells.sum_of_squares(influence)
    if not intervals.has_spread(value, math.sqrt(variance)):
        return intervals.wilson(value, design.independent_rows(rows), confidence, "wilson")
    size = value * (1 - value) / variance / design.inflation(lambda: influence)
    return intervals.wilson(value, size, confidence, "wilson")


def agreement_interval(value: float, se: float, rows: float, confidence: Confidence) -> Estimate:
    """An interval for a value in [-1, 1], such as kappa: symmetric on the scale atanh(value).

    If `se` is 0 or the value is ±1, it is Wilson's interval at `rows` rows, stretched to that
    range.

    Fisher (1921), On the probable error of a coefficient of correlation deduced from a small
    sample.

    >>> found = agreement_interval(0.6, 0.08, 100, Confidence())
    >>> round(found.low, 4), round(found.high, 4)  # tanh(atanh(0.6) ± 1.96 × 0.08 / (1 - 0.6²))
    (0.4204, 0.7344)
    """
    share = (value + 1) / 2
    halved = (
        intervals.logit_interval(share, se / 2, confidence, "delta-logit")
        if intervals.has_spread(share, se)
        else intervals.conservative(share, rows, confidence)
    )
    assert halved.low is not None and halved.high is not None
    low, high = min(2 * halved.low - 1, value), max(2 * halved.high - 1, value)
    return Estimate(value=value, low=low, high=high, method=halved.method)


def changed_rows_test(
    change: Floats, cells: WeightedCounts, design: SamplingDesign, confidence: Confidence
) -> PairedTest:
    """McNemar's test of a rate on the same rows, allowing for the sampling design.

    `change` is 1, -1 or 0 for each of `cells`: its rows are gained, lost or neither.

    >>> from reportgen.inference.design import IndependentRows
    >>> change, cells = np.array([1, -1, 0]), WeightedCounts.unweighted([9, 1, 90])
    >>> test = changed_rows_test(change, cells, IndependentRows(), Confidence())
    >>> round(test.exact_p_value, 4), round(test.se, 4)  # 22/1024, √((0.1 - 0.08²) / 100)
    (0.0215, 0.0306)
    """
    total = float(cells.weight.sum())
    influence = (change - cells.weighted_sum(change) / total) / total
    changes = WeightedCounts.stack(*(cells[change == kind].sum() for kind in (1, -1, 0)))
    rows = cells.effective_rows
    has_spread = np.ptp(change) > 0
    inflation = (
        design.inflation(lambda: influence) if has_spread else rows_per_cluster(design, rows)
    )
    se = math.sqrt(cells.sum_of_squares(influence) * inflation)
    return rate_test(changes.deflated(inflation), se, confidence)
