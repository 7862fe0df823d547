"""The level and the seed that every interval shares."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from reportgen.inference.distributions import student_critical
from reportgen.weights import Floats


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
