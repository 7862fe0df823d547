"""An interval and a paired test for any statistic of a table whose influence is known."""

import math

import numpy as np

from reportgen.core.estimate import Estimate
from reportgen.core.weights import Floats, WeightedCounts, ratio
from reportgen.inference import intervals
from reportgen.inference.design import Influence, SamplingDesign, rows_per_cluster
from reportgen.inference.distributions import Confidence, normal_tail
from reportgen.inference.paired import PairedTest, rate_test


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


# A bound on a drop that allows for a kind of row that the sample missed.
#
# Two models may agree on nearly all rows and differ sharply on a few. A sample that is short of
# those few shows both a small drop and a small standard error, so the usual interval clears a limit
# too often.


def cautious_margin(margin: float, z: float, *, worst_row: float, skew: float | None) -> float:
    """Widens the margin (z·se) of a drop, to allow for harmful rows that the sample missed.

    `worst_row` is the most that one row could add to the drop. One such row joins the variance,
    which then grows by `skew` for each unit of drop, as in Wilson's interval; if that is None, the
    worst is assumed. The margin is never less than the effect of as many such rows as a sample
    could lack by chance: the exact Poisson bound on a count of zero, which is 3.7 at 95%.

    >>> round(cautious_margin(0.048, 2, worst_row=0.01, skew=0), 6)  # √(0.048² + 2² × 0.01²)
    0.052
    >>> round(cautious_margin(0, 1.96, worst_row=0.01, skew=0), 4)  # -ln(0.025) × 0.01
    0.0369
    """
    pull = z**2 / 2 * (worst_row if skew is None else min(max(skew, 0.0), worst_row))
    # Few clusters make z so large that its tail is below the smallest float.
    missed_rows = -math.log(tail) if (tail := normal_tail(z)) else z**2 / 2
    return max(pull + math.hypot(pull, margin, z * worst_row), missed_rows * worst_row)


def skew_of_drop(influence: Influence) -> float:
    """-Σe³ / Σe², where e is each row's effect on a difference: its weight × its influence.

    It is positive if a few rows do most of the harm.

    >>> from reportgen.core.weights import SampleWeights
    >>> skew_of_drop([(SampleWeights(), np.array([-3.0, 1, 1, 1]))])  # 24 / 12
    2.0
    """
    second = third = 0.0
    for weights, values in influence:
        terms = values * values
        if weights.weight is not None and weights.squares is not None:
            terms *= weights.squares
            values = values * np.nan_to_num(ratio(weights.squares, weights.weight))
        second, third = second + float(terms.sum()), third + float(np.einsum("i,i", terms, values))
    return -third / second if second else 0.0


def skew_of_resampled_drop(differences: Floats) -> float:
    """`skew_of_drop`, from Bayesian bootstrap draws of the difference. NaNs are left out.

    A row's random weight has the variance 1 and the third moment 2.

    >>> draws = -3 * np.random.default_rng(0).exponential(size=100_000)  # one row, which costs 3
    >>> round(skew_of_resampled_drop(draws))
    3
    """
    centred = differences[~np.isnan(differences)] - np.nanmean(differences)
    second = float(centred @ centred)
    return -float(np.sum(centred**3)) / (2 * second) if second else 0.0
