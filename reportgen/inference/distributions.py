"""Tails and quantiles. SciPy has them too, but importing it would slow every run by a second."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from statistics import NormalDist

import numpy as np

from reportgen.core.weights import Floats

NORMAL_FROM = 1e7  # degrees of freedom, past which t and the normal agree to six digits
POWER = 0.8  # the chance of seeing a real change, when rows needed or a smallest change is stated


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
    """P(χ² > statistic), by the finite sum for whole degrees of freedom.

    Each two degrees add a term: Q(a + 1, x) = Q(a, x) + xᵃ e⁻ˣ / Γ(a + 1), with x = statistic / 2.

    >>> round(chi_square_tail(29.588, 10), 6)
    0.001
    """
    if statistic <= 0:
        return 1.0
    x, is_odd = statistic / 2, degrees % 2
    shapes = (step + is_odd / 2 for step in range(degrees // 2))
    terms = (math.exp(a * math.log(x) - x - math.lgamma(a + 1)) for a in shapes)
    return min(is_odd * math.erfc(math.sqrt(x)) + sum(terms), 1.0)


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


# The level and the seed that every interval shares.


@dataclass(frozen=True)
class Confidence:
    """The confidence level of two-sided intervals, and the seed of their resamples.

    >>> round(Confidence().z, 3), round(Confidence().t(5), 3)
    (1.96, 2.571)
    """

    level: float = 0.95
    seed: int = 0
    degrees: float = math.inf  # of freedom of the variance; few when it rests on few clusters

    @cached_property
    def z(self) -> float:
        """The two-sided critical value: the normal's or, with few `degrees`, Student's."""
        return self.t(math.inf)

    def t(self, degrees: float) -> float:
        """The two-sided critical value of Student's t."""
        return student_critical((1 - self.level) / 2, min(degrees, self.degrees))

    def with_degrees(self, degrees: float) -> "Confidence":
        return replace(self, degrees=degrees)

    def generator(self) -> np.random.Generator:
        """A new generator from `seed`, so that no interval depends on what was drawn before."""
        return np.random.default_rng(self.seed)

    def percentiles(self, draws: Floats) -> tuple[Floats, Floats]:
        """The (low, high) ends of the central `level` of the draws, along the first axis.

        >>> [float(end) for end in Confidence(level=0.9).percentiles(np.arange(101.0))]
        [5.0, 95.0]
        """
        ordered = np.sort(draws, axis=0)
        tail = round((1 - self.level) / 2 * (len(ordered) - 1))
        return ordered[tail], ordered[-1 - tail]


def last_inside(holds: Callable[[float], bool], inside: float, outside: float) -> float:
    """The point between `inside` and `outside` where `holds` stops being true, by bisection.

    It turns a test into an end of an interval. `holds` must be true at `inside`.

    >>> round(last_inside(lambda x: x * x <= 2, 0.0, 10.0), 6)
    1.414214
    """
    for _ in range(55):
        middle = (inside + outside) / 2
        inside, outside = (middle, outside) if holds(middle) else (inside, middle)
    return inside
