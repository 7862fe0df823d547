"""The tally: each class's scores, sorted once. Every curve and threshold is read from it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from reportgen.core.weights import BLOCK, Bools, Floats, Ints, SampleWeights, WeightedCounts
from reportgen.metrics.count_formulas import ConfusionCounts, MetricParameters

AmountUnit = Literal["rows", "weight"]
MANY_SCORES = 20_000
FEW_THRESHOLDS, MANY_THRESHOLDS = 16, 1000


def rising_order(scores: Floats) -> tuple[Ints, Floats]:
    """As `np.argsort`, with the sorted scores. It sorts values, which is twice as fast."""
    if len(scores) < MANY_SCORES:
        order = np.argsort(scores)
        return order, scores[order]
    # Each score's last bits make way for its position. That leaves only near ties out of order.
    last_bits, order = (1 << len(scores).bit_length()) - 1, np.arange(len(scores))
    for start in range(0, len(scores), BLOCK):
        bits = scores[start : start + BLOCK].view(np.int64)
        in_same_order = np.where(bits < 0, bits ^ np.iinfo(np.int64).max, bits)
        order[start : start + BLOCK] |= in_same_order & ~last_bits
    order.sort()
    order &= last_bits
    nearly = scores.take(order)
    if (nearly[:-1] <= nearly[1:]).all():
        return order, nearly
    mending = np.argsort(nearly, kind="stable")
    return order[mending], nearly[mending]


@dataclass(frozen=True)
class SortedScores:
    """The grouped rows of one class, in rising order of score."""

    scores: Floats
    weights: SampleWeights

    @classmethod
    def pick(cls, scores: Floats, weights: SampleWeights, which: Bools) -> "SortedScores":
        """Sorts the groups that `which` selects, without those of no weight."""
        if weights.weight is None:
            picked = scores[which]
            picked.sort()  # several times faster than sorting indices
            return cls(picked, weights)
        groups = np.flatnonzero(which & (weights.weight > 0))
        order, rising = rising_order(scores[groups])
        return cls(rising, weights.take(groups[order]))

    @cached_property
    def _from_the_top(self) -> WeightedCounts:
        return self.weights.counts(len(self.scores))[::-1].cumulative()

    @cached_property
    def _from_the_bottom(self) -> WeightedCounts:
        return self.weights.counts(len(self.scores)).cumulative()

    def below(self, thresholds: ArrayLike) -> WeightedCounts:
        """The totals of the rows with score < threshold."""
        groups = np.searchsorted(self.scores, thresholds)
        return self.top(groups) if self.weights.rows is None else self._from_the_bottom[groups]

    def top(self, groups: ArrayLike) -> WeightedCounts:
        """The totals of this many of the highest-scored groups."""
        if self.weights.rows is None:
            rows = np.asarray(groups, dtype=np.float64)
            return WeightedCounts(rows, rows, rows)
        return self._from_the_top[groups]

    def reaching(self, thresholds: ArrayLike) -> WeightedCounts:
        """The totals of the rows with score >= threshold."""
        return self.top(len(self.scores) - np.searchsorted(self.scores, thresholds))

    def between(self, falling: Floats) -> WeightedCounts:
        """The totals from each threshold up to the one before. The last is at most any score."""
        groups = np.diff(np.searchsorted(self.scores, np.append(falling[::-1], np.inf)))[::-1]
        if self.weights.rows is None:
            rows = groups.astype(np.float64)
            return WeightedCounts(rows, rows, rows)
        # Summed bin by bin: a difference of running totals loses light rows beside heavy ones.
        return self.weights.by(np.repeat(np.arange(len(falling)), groups)[::-1], len(falling))

    def means_between(self, falling: Floats) -> Floats:
        """The mean score in each of those bins; of an empty bin, its threshold."""
        rising, weight = falling[::-1], self.weights.weight
        starts = np.searchsorted(self.scores, rising)
        sizes = np.diff(starts, append=len(self.scores))
        means, firsts = rising.copy(), starts[sizes > 0]
        if weight is None:
            means[sizes > 0] = np.add.reduceat(self.scores, firsts) / sizes[sizes > 0]
        else:
            sums = np.add.reduceat(self.scores * weight, firsts)
            means[sizes > 0] = sums / np.add.reduceat(weight, firsts)
        return means[::-1]

    @cached_property
    def total(self) -> WeightedCounts:
        return self.top(len(self.scores))

    def scores_at(self, places: Floats) -> Floats:
        """The scores of the rows at these places from the top, where the first is 1."""
        return self.quantiles((places - 0.5) / max(float(self.total.rows), 1))

    def quantiles(self, shares: Floats) -> Floats:
        """The scores that these shares of the rows reach."""
        size = len(self.scores)
        if self.weights.rows is None:
            groups = np.ceil(shares * size).astype(np.intp)
        else:
            groups = np.searchsorted(self._from_the_top.rows, shares * self.total.rows)
        return self.scores[size - np.clip(groups, 1, size)] if size else self.scores


@dataclass(frozen=True)
class ScoreCounts:
    """Bin i counts the scores from thresholds[i] up to, but without, thresholds[i - 1]."""

    thresholds: Floats  # falling
    positives: WeightedCounts
    negatives: WeightedCounts

    @cached_property
    def tp(self) -> Floats:
        return np.cumsum(self.positives.weight)

    @cached_property
    def fp(self) -> Floats:
        return np.cumsum(self.negatives.weight)

    def locate(self, scores: Floats) -> Ints:
        """The bin of each score."""
        if len(self.thresholds) <= FEW_THRESHOLDS:  # comparing with each is quicker than searching
            is_below = scores < self.thresholds[:-1, None]
            return np.asarray(is_below.sum(axis=0, dtype=np.int8), np.intp)
        if len(scores) < MANY_SCORES or len(self.thresholds) < MANY_THRESHOLDS:
            above = len(self.thresholds) - np.searchsorted(self._rising, scores, side="right")
            return np.minimum(above, len(self.thresholds) - 1)
        order, rising = rising_order(scores)  # searching in order is quicker even with the sort
        bins = np.empty(len(scores), np.intp)
        bins[order] = self.locate_sorted(rising)
        return bins

    def locate_sorted(self, scores: Floats, first: int = 0) -> NDArray[np.int32]:
        """The bin of each of some rising scores, much more quickly. Bins count from `first`."""
        sizes = np.diff(np.searchsorted(scores, self._rising[1:]), prepend=0, append=len(scores))
        return np.repeat(np.arange(first, first + len(sizes), dtype=np.int32)[::-1], sizes)

    def mirrored(self) -> "ScoreCounts":
        """The same bins, on negated scores and with the other class as the positive one."""
        lower_edges = np.append(-np.inf, np.nextafter(-self.thresholds[:-1], np.inf))
        return ScoreCounts(lower_edges[::-1], self.negatives[::-1], self.positives[::-1])

    @property
    def scarcer_rows(self) -> float:
        """The effective size of the smaller class that has rows."""
        return min(filter(None, (self.positives.effective_rows, self.negatives.effective_rows)))

    @cached_property
    def _rising(self) -> Floats:
        return np.ascontiguousarray(self.thresholds[::-1])


@dataclass(frozen=True)
class Tally:
    """The sorted scores of the positives and of the negatives."""

    positives: SortedScores
    negatives: SortedScores

    @classmethod
    def of(cls, scores: Floats, is_positive: Bools, weights: SampleWeights) -> "Tally":
        return cls(
            SortedScores.pick(scores, weights, is_positive),
            SortedScores.pick(scores, weights, ~is_positive),
        )

    @property
    def sides(self) -> tuple[SortedScores, SortedScores]:
        return self.positives, self.negatives

    @property
    def total(self) -> WeightedCounts:
        return self.positives.total + self.negatives.total

    @property
    def has_both_classes(self) -> bool:
        return all(len(side.scores) for side in self.sides)

    @property
    def prevalence(self) -> float:
        return float(self.positives.total.weight / self.total.weight)

    @property
    def extremes(self) -> tuple[float, float]:
        ends = [side.scores[[0, -1]] for side in self.sides if len(side.scores)]
        # A multilabel class may have a label in no row of a slice.
        return (float(np.min(ends)), float(np.max(ends))) if len(ends) else (0.0, 0.0)

    def counts(self, thresholds: ArrayLike) -> WeightedCounts:
        """TP, FN, FP and TN along the first axis, if rows with score >= threshold are flagged."""
        tp, fp = self.positives.reaching(thresholds), self.negatives.reaching(thresholds)
        return WeightedCounts.stack(
            tp, self.positives.below(thresholds), fp, self.negatives.below(thresholds)
        )

    def confusion_counts(
        self, thresholds: ArrayLike, parameters: MetricParameters
    ) -> ConfusionCounts:
        tp = self.positives.reaching(thresholds).weight
        fp = self.negatives.reaching(thresholds).weight
        positives, negatives = self.positives.total.weight, self.negatives.total.weight
        return ConfusionCounts(tp, positives - tp, fp, negatives - fp, parameters)

    def flagged(self, thresholds: ArrayLike, unit: AmountUnit) -> Floats:
        """How much of both classes each threshold flags."""
        both = self.positives.reaching(thresholds) + self.negatives.reaching(thresholds)
        return both.rows if unit == "rows" else both.weight

    def bins(self, thresholds: Floats) -> ScoreCounts:
        """Counts between `thresholds`, which may come in any order. The lowest score is added."""
        falling = np.unique(np.append(thresholds, self.extremes[0]))[::-1]
        return ScoreCounts(falling, *(side.between(falling) for side in self.sides))

    @cached_property
    def steps(self) -> ScoreCounts:
        """The counts between all distinct scores, with each run of negatives merged into one bin.

        Every metric of the ranking is exact on them.
        """
        positives, negatives = self.positives.scores, self.negatives.scores
        runs = np.searchsorted(negatives, positives, side="right")
        return self.bins(np.append(positives, negatives[runs[runs < len(negatives)]]))

    @cached_property
    def flagged_at_steps(self) -> tuple[Floats, Floats]:
        """The weight of the positives and of the negatives that each of the steps flags."""
        if self.positives.weights.rows is None:  # counts of rows add up with no rounding
            return self.steps.tp, self.steps.fp
        tp, fp = (side.reaching(self.steps.thresholds).weight for side in self.sides)
        return tp, fp

    def coarse_thresholds(self, count: int) -> Floats:
        """About 3 × count observed scores, densest among the highest negatives."""
        even = np.linspace(0, 1, count)
        near_the_top = np.geomspace(1 / max(float(self.negatives.total.rows), 1), 1, count)
        negatives = self.negatives.quantiles(np.append(even, near_the_top))
        return np.unique(np.append(self.positives.quantiles(even), negatives))

    def thresholds_flagging(self, amounts: Floats, unit: AmountUnit) -> Floats:
        """For each amount, the strictest observed score that flags at least that much."""
        amounts = amounts * (1 - 1e-12)
        best = np.full(len(amounts), self.extremes[0])
        for scores in (side.scores for side in self.sides if len(side.scores)):
            low, high = np.zeros(len(amounts), np.intp), np.full(len(amounts), len(scores))
            for _ in range(len(scores).bit_length()):
                middle = (low + high) // 2
                enough = self.flagged(scores[middle], unit) >= amounts
                low, high = np.where(enough, middle, low), np.where(enough, high, middle)
            found = self.flagged(scores[low], unit) >= amounts
            best = np.where(found, np.maximum(best, scores[low]), best)
        return best

    def neighbours(self, threshold: float, distances: Ints) -> Floats:
        """The observed scores that lie these numbers of places above and below `threshold`."""
        offsets = np.append(distances, -distances)
        return np.concatenate(
            [
                side.scores.take(
                    np.searchsorted(side.scores, threshold, end) + offsets, mode="clip"
                )
                for side in self.sides
                for end in ("left", "right")
                if len(side.scores)
            ]
        )

    def mirrored(self) -> "Tally":
        """The same rows on negated scores, with the other class as the positive one."""
        backwards = slice(None, None, -1)
        return Tally(
            *(
                SortedScores(-side.scores[::-1], side.weights.take(backwards))
                for side in self.sides[::-1]
            )
        )
