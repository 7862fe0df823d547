"""A bound on a drop that allows for a kind of row that the sample missed.

Two models may agree on nearly all rows and differ sharply on a few. A sample that is short of those
few shows both a small drop and a small standard error, so the usual interval clears a limit too
often.
"""

import math

import numpy as np

from reportgen.inference.design import Influence
from reportgen.weights import ratio


def cautious_margin(margin: float, z: float, *, worst_row: float, skew: float | None) -> float:
    """Widens the margin (z·se) of a drop, to allow for harmful rows that the sample missed.

    `worst_row` is the most that one row could add to the drop. z²/2 such rows join the variance, as
    in Agresti and Coull (1998), Approximate is better than "exact" for interval estimation of
    binomial proportions. The variance then grows by `skew` for each unit of drop, as in Wilson's
    interval; if that is None, the worst is assumed. The margin is never less than the effect of z²
    such rows, which is Wilson's bound on a count of zero.

    >>> round(cautious_margin(0.035, 2, worst_row=0.01, skew=0), 6)  # √(0.035² + 2² × 2 × 0.01²)
    0.045
    """
    pull = z**2 / 2 * (worst_row if skew is None else min(max(skew, 0.0), worst_row))
    padded = margin**2 + z**4 / 2 * worst_row**2
    return max(pull + math.sqrt(pull**2 + padded), z**2 * worst_row)


def skew_of_drop(influence: Influence) -> float:
    """-Σe³ / Σe², where e is each row's effect on a difference: its weight × its influence.

    It is positive if a few rows do most of the harm.

    >>> from reportgen.weights import SampleWeights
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
