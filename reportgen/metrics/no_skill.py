"""What a constant answer or a random ranking would score, given the classes' shares."""

from collections.abc import Callable
from dataclasses import dataclass

from reportgen.weights import Floats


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
