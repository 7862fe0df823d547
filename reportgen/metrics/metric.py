"""What every metric declares. Each subclass turns a kind of formula into estimates and tests."""

from collections.abc import Callable
from dataclasses import dataclass
from math import inf
from typing import ClassVar, Literal

import numpy as np

from reportgen.estimate import Estimate, Reason
from reportgen.inference.confidence import Confidence
from reportgen.inference.intervals import stretched, unbounded_interval
from reportgen.metrics.no_skill import NoSkill
from reportgen.weights import Bools, Floats


@dataclass(frozen=True, kw_only=True)
class Metric:
    needs: ClassVar[Literal["predictions", "scores", "probabilities"]]

    higher_is_better: bool = True
    # False if it is best at `ideal`, or only describes. It then ranks no models and has no drop.
    has_direction: bool = True
    ideal: float | None = None
    only_if_named: bool = False  # a row of the table of metrics only if the config names it
    # Its range. Either end may be infinite.
    lowest: float = 0.0
    highest: float = 1.0
    no_skill: NoSkill | None = None
    undefined: Reason = "one-class"  # why the formula may give no value
    # It has a value for each class against the rest, and so macro, micro and weighted averages.
    averaged: bool = False
    needs_costs: bool = False

    @property
    def has_overall_value(self) -> bool:
        """Whether it has one value among many classes."""
        return False

    @property
    def span(self) -> float:
        """The width of its range, and so the largest difference between two values."""
        return self.highest - self.lowest

    @property
    def is_share(self) -> bool:
        """Whether it runs from 0 to 1."""
        return (self.lowest, self.highest) == (0, 1)

    def in_average(self, by_class: Floats, shares: Floats | Bools) -> Floats:
        """The classes' values as they enter an average in which they have these shares.

        An undefined value counts as 0 where that is the worst, as in scikit-learn. Elsewhere 0
        would be made up, so the value stays NaN and leaves the average undefined.
        """
        zero_is_worst = self.is_share and self.higher_is_better
        return np.where(np.isnan(by_class) & (zero_is_worst | (shares == 0)), 0.0, by_class)

    def in_range(
        self,
        value: float,
        se: float,
        confidence: Confidence,
        of_share: Callable[[float, float], Estimate],
    ) -> Estimate:
        """The value with an interval from its standard error, inside the metric's range.

        `of_share` gives the interval of a value in [0, 1] from that value and its standard error.
        It serves any range that has two ends.
        """
        if self.span == inf:
            return unbounded_interval(value, se, confidence, self.lowest)
        share = of_share((value - self.lowest) / self.span, se / self.span)
        return stretched(share, self.lowest, self.span)
