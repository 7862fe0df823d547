"""Averages of AUC and AP over the classes, and their paired tests: multiclass and multilabel.

The classes' errors are correlated, since they come from the same rows. In memory, each row's
influence is summed over the classes. Counts cannot give those sums, and then the classes' standard
errors are added, which is an upper bound.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from reportgen.core.estimate import Estimate, Method
from reportgen.core.weights import Floats, SampleWeights, WeightedCounts
from reportgen.inference.design import SamplingDesign, rows_per_cluster
from reportgen.inference.distributions import Confidence
from reportgen.inference.from_influence import skew_of_drop
from reportgen.inference.intervals import conservative, has_spread, logit_interval
from reportgen.inference.paired import FEW_ROWS, PairedTest
from reportgen.metrics.ranking import RankingMetric
from reportgen.metrics.tally import ScoreCounts
from reportgen.tasks.swap_test import SwappedDifference


@dataclass
class RankAverage:
    """An average, to which each class's part is added."""

    value: float = 0.0
    influence: Floats | None = None  # of each row; None from counts
    se_bound: float = 0.0

    def add_influence(self, influence: Floats) -> None:
        self.influence = influence if self.influence is None else self.influence + influence

    def estimate(
        self,
        metric: RankingMetric,
        weights: SampleWeights,
        design: SamplingDesign,
        confidence: Confidence,
        *,
        rows: Callable[[], float],
    ) -> Estimate:
        """The value and its interval. `weights` and `design` are of the rows.

        `rows` gives the independent rows behind a value that shows no spread.
        """
        se, student = self.se_bound, confidence
        method: Method = "delta-conservative"
        if self.influence is not None:
            variance = design.variance([(weights, self.influence)])
            se, method = variance.se, "delta-logit"
            student = confidence.with_degrees(variance.degrees)

        def of_share(share: float, share_se: float) -> Estimate:
            if not has_spread(share, share_se):
                return conservative(share, rows(), confidence)
            return logit_interval(share, share_se, student, method)

        return metric.in_range(self.value, se, student, of_share)


def pooled_bins(
    positive_scores: Sequence[Floats], classes: Iterable[Sequence[tuple[Floats, SampleWeights]]]
) -> ScoreCounts:
    """All classes' scores as one ranking, for the micro average.

    `classes` gives each class's scores and weights, of its positives and then of its negatives.
    They are counted one class at a time, in bins that lose nothing, so that none is copied.
    """
    every = np.concatenate(positive_scores)
    edges = [every, np.nextafter(every, np.inf), np.array([-np.inf])]
    thresholds = np.unique(np.concatenate(edges))[::-1]
    positives = negatives = WeightedCounts.unweighted(np.zeros(len(thresholds)))
    grid = ScoreCounts(thresholds, positives, negatives)
    for sides in classes:
        own, others = (
            weights.by(grid.locate(scores), len(thresholds)) for scores, weights in sides
        )
        positives, negatives = positives + own, negatives + others
    return ScoreCounts(thresholds, positives, negatives)


@dataclass(frozen=True)
class PairedRows:
    """The grouped rows on which two models are compared by the delta method."""

    weights: SampleWeights
    design: SamplingDesign
    effective_rows: float
    classes: int

    @cached_property
    def _missed_rows(self) -> float:
        return rows_per_cluster(self.design, self.effective_rows)

    @cached_property
    def _are_few(self) -> bool:
        return self.design.independent_rows(self.effective_rows) < FEW_ROWS * self.classes

    def test(self, change: Floats, swapped: SwappedDifference | None = None) -> PairedTest:
        """The test of a difference, from each row's influence on it, and by the swap test."""
        changes = [(self.weights, change)]
        variance = self.design.variance(changes)
        # With no spread to go by, a cluster counts as one row.
        effect = max(variance.design_effect, 1.0) if variance.value else self._missed_rows
        return PairedTest(
            se=variance.se,
            degrees=variance.degrees,
            method="delta",
            swap_p_value=swapped.p_value(effect) if swapped else 0.0,
            has_few_rows=self._are_few,
            skew=skew_of_drop(changes) * variance.design_effect,
        )

    def test_of_ranking(self, old: RankAverage, new: RankAverage) -> PairedTest:
        """The test of `new` minus `old`. From counts, their standard errors are added."""
        if old.influence is None or new.influence is None:
            return PairedTest(se=old.se_bound + new.se_bound, method="delta-conservative")
        return self.test(new.influence - old.influence)

    def with_worst_row(self, test: PairedTest, worst_row: float) -> PairedTest:
        """Allows for an unseen row, or cluster of rows, each of which costs `worst_row`."""
        return replace(test, worst_row=worst_row * self._missed_rows)
