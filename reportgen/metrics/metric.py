"""What every metric declares. Each subclass turns a kind of formula into estimates and tests."""

from collections.abc import Callable
from dataclasses import dataclass
from math import inf
from typing import ClassVar, Literal

import numpy as np

from reportgen.core.estimate import Estimate, Reason
from reportgen.core.weights import Bools, Floats
from reportgen.inference.distributions import Confidence
from reportgen.inference.intervals import stretched, unbounded_interval

# What a constant answer or a random ranking would score, given the classes' shares.


@dataclass(frozen=True)
class ClassShares:
    shares: Floats  # of the classes that have rows
    positive: float | None  # the positive class's share; None among many classes
    average: str | None  # the one that is asked about
    are_exclusive: bool = True  # so that the shares add up to 1

    @property
    def mean_share(self) -> float:
        return 1 / len(self.shares) if self.are_exclusive else float(self.shares.mean())


NoSkill = Callable[[ClassShares], float | None]


def constant(value: float) -> NoSkill:
    """The same value, whatever the shares."""
    return lambda classes: value


def positive_share(classes: ClassShares) -> float | None:
    return classes.positive


def largest_share(classes: ClassShares) -> float:
    return float(classes.shares.max())


def one_over_classes(classes: ClassShares) -> float:
    return 1 / len(classes.shares)


def mean_positive_share(classes: ClassShares) -> float | None:
    """The positive class's share or, in a macro average, the mean of every class's."""
    return classes.mean_share if classes.average == "macro" else classes.positive


def brier_of_shares(classes: ClassShares) -> float:
    """The Brier score of always forecasting the shares. Of two classes, only one is scored."""
    if classes.positive is not None:
        return classes.positive * (1 - classes.positive)
    return float(1 - classes.shares @ classes.shares)


# Kinds of row. Positive and flagged rows have the class, and are predicted as it.
RowKind = Literal["all", "positives", "negatives", "flagged", "unflagged", "answered", "errors"]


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
    has_own_scale: bool = False  # as an amount has, so it shares no axis with other metrics
    # A gate on it needs enough rows of these kinds and, if it is a rate, in its denominator.
    rests_on: tuple[RowKind, ...] = ("positives", "negatives")
    denominator: RowKind | None = None
    fewest_cases: tuple[tuple[RowKind, int], ...] = ()  # where the usual floor is too low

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
