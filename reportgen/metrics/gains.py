"""What flagging the rows down to each threshold adds to a payoff."""

from dataclasses import dataclass

import numpy as np

from reportgen.core.weights import Floats, WeightedCounts, ratio
from reportgen.metrics.count_formulas import ConfusionCounts
from reportgen.metrics.tally import rising_order


@dataclass(frozen=True)
class ClassGains:
    """The rows of one class, in rising order of score."""

    scores: Floats
    # Column n sums the n highest scores: w, w·gain, w² and w²·gain², where w is a row's weight.
    from_the_top: Floats

    @classmethod
    def of(
        cls, scores: Floats, counts: WeightedCounts, gains: Floats, squares: Floats
    ) -> "ClassGains":
        """From grouped rows, with the mean gain and the mean squared gain of each group."""
        order, _ = rising_order(np.ascontiguousarray(scores))
        terms = (counts.weight, counts.weight * gains, counts.squares, counts.squares * squares)
        sums = [np.append(0.0, np.cumsum(each[order[::-1]])) for each in terms]
        return cls(scores[order], np.array(sums))

    def reaching(self, thresholds: Floats) -> Floats:
        return self.from_the_top[:, len(self.scores) - np.searchsorted(self.scores, thresholds)]


@dataclass(frozen=True)
class Gains:
    """The gain of a row is its worth if it is flagged, less its worth if it is not.

    >>> rows = WeightedCounts.unweighted([1, 1])
    >>> caught = ClassGains.of(np.array([0.9, 0.4]), rows, np.array([70.0, 20]), np.zeros(2))
    >>> alarms = ClassGains.of(np.array([0.6, 0.1]), rows, np.full(2, -5.0), np.zeros(2))
    >>> Gains(caught, alarms, 1).total(np.array([0.9, 0.5, 0.4])).tolist()
    [70.0, 65.0, 85.0]
    """

    positives: ClassGains
    negatives: ClassGains
    sign: int  # 1 if higher is better, else -1

    @property
    def scores(self) -> Floats:
        """Each distinct score, falling. The best threshold may be any of them."""
        return np.union1d(self.positives.scores, self.negatives.scores)[::-1]

    def total(self, thresholds: Floats) -> Floats:
        """The gain of all the rows that each threshold flags."""
        totals: Floats = (
            self.positives.reaching(thresholds) + self.negatives.reaching(thresholds)
        )[1]
        return totals

    def merit(self, falling: Floats, flagged: ConfusionCounts, seed: int) -> Floats:
        """The gain at each threshold, on a scale of about 1 on which higher is better.

        If `flagged` holds resamples, their rows have the mean gain of their class and bin, give or
        take a normal draw for the spread within it.
        """
        merit = self.total(falling)
        scale = self.sign / (abs(merit).max() or 1.0)
        if flagged.tp.ndim == 1:
            return np.asarray(merit * scale)
        generator, drawn = np.random.default_rng([seed, 1]), np.zeros(flagged.tp.shape)
        for side, weights in ((self.positives, flagged.tp), (self.negatives, flagged.fp)):
            weight, gain, squares, squared_gain = np.diff(side.reaching(falling), prepend=0)
            mean = np.nan_to_num(ratio(gain, weight))
            spread = np.sqrt(np.maximum(squared_gain - squares * mean**2, 0))
            noise = generator.standard_normal(drawn.shape) * spread
            drawn += np.diff(weights, prepend=0) * mean + noise
        return np.asarray(np.cumsum(drawn, axis=-1) * scale)

    def optimism(self, falling: Floats, inflation: float, seed: int, draws: int) -> float:
        """By how much the best of these thresholds flatters the total, in normal resamples.

        `inflation` is how many rows are worth one independent row.
        """
        both = self.positives.reaching(falling) + self.negatives.reaching(falling)
        spread = np.sqrt(np.maximum(np.diff(both[3], prepend=0), 0) * inflation)
        luck = np.random.default_rng([seed, 2]).standard_normal((draws, len(falling))) * spread
        luck = np.cumsum(luck, axis=1)
        picks = np.argmax(self.sign * (both[1] + luck), axis=1)
        # The luck at any one threshold has the mean 0, so taking it off only steadies the mean.
        at_best = luck[:, np.argmax(self.sign * both[1])]
        return float(np.mean(luck[np.arange(draws), picks] - at_best))
