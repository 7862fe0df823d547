"""Tails and quantiles. SciPy has them too, but importing it would slow every run by a second."""

import math
from functools import lru_cache
from statistics import NormalDist

NORMAL_FROM = 1e7  # degrees of freedom, past which t and the normal agree to six digits


def normal_tail(z: float) -> float:
    """P(Z > z) for a standard normal Z.

    >>> round(normal_tail(1.96), 6)
    0.024998
    """
    return math.erfc(z / math.sqrt(2)) / 2


def normal_quantile(probability: float) -> float:
    """The z with P(Z ≤ z) = probability.

    >>> round(normal_quantile(0.975), 6)
    1.959964
    """
    return NormalDist().inv_cdf(probability)


def chi_square_tail(statistic: float, degrees: int) -> float:
    """P(χ² > statistic), approximately: the cube root of χ² is taken to be normal.

    Wilson and Hilferty (1931), The distribution of chi-square.

    >>> round(chi_square_tail(18.307, 10), 3)
    0.05
    """
    spread = 2 / (9 * degrees)
    return normal_tail(((max(statistic, 0) / degrees) ** (1 / 3) - 1 + spread) / math.sqrt(spread))


def beta_cdf(x: float, a: float, b: float) -> float:
    """P(B ≤ x) for B ~ Beta(a, b), by the continued fraction in NIST's DLMF, 8.17.22.

    >>> round(beta_cdf(0.5, 2, 3), 6)  # 11/16
    0.6875
    """
    if not 0 < x < 1:
        return float(x >= 1)
    if x > (a + 1) / (a + b + 2):  # the fraction converges quickly only below this
        return 1 - beta_cdf(1 - x, b, a)
    # Lentz's method builds the fraction from the ratios of successive convergents.
    fraction, numerator, denominator, term = 1.0, 1.0, 0.0, 0
    while term < 2 or abs(numerator * denominator - 1) > 1e-15:
        term += 1
        m = term // 2
        top = -(a + m) * (a + b + m) if term % 2 else m * (b - m)
        coefficient = top * x / ((a + term - 1) * (a + term))
        denominator = 1 / (1 + coefficient * denominator or 1e-300)
        numerator = 1 + coefficient / numerator or 1e-300
        fraction *= numerator * denominator
    log_beta = math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)
    return math.exp(a * math.log(x) + b * math.log1p(-x) - log_beta) / (a * fraction)


def student_tail(t: float, degrees: float) -> float:
    """P(T > t) for Student's T. The degrees of freedom need not be whole.

    >>> round(student_tail(2, 5), 6)
    0.05097
    """
    if degrees > NORMAL_FROM:
        return normal_tail(t)
    beyond = beta_cdf(degrees / (degrees + t * t), degrees / 2, 0.5) / 2
    return beyond if t > 0 else 1 - beyond


@lru_cache(maxsize=4096)
def student_critical(tail: float, degrees: float) -> float:
    """The t with P(T > t) = tail, for a tail of at most a half.

    >>> round(student_critical(0.025, 5), 6)
    2.570582
    """
    t = -normal_quantile(tail)
    if degrees > NORMAL_FROM:
        return t
    log_peak = math.lgamma((degrees + 1) / 2) - math.lgamma(degrees / 2)
    log_peak -= math.log(degrees * math.pi) / 2
    # The tail is convex and the start lies below the answer, so Newton's steps never overshoot.
    step = math.inf
    while step > 1e-11 * t:
        density = math.exp(log_peak - (degrees + 1) / 2 * math.log1p(t * t / degrees))
        step = (student_tail(t, degrees) - tail) / density
        t += step
    return t
