"""What multiclass and multilabel share in averaging a metric of the ranking over the classes.

The classes' errors are correlated, since they come from the same rows. In memory, each row's
influence is summed over the classes. Counts cannot give those sums, and then the classes' standard
errors are added, which is an upper bound.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.estimate import Estimate, Method
from reportgen.inference.confidence import Confidence
from reportgen.inference.design import SamplingDesign
from reportgen.inference.intervals import conservative, has_spread, logit_interval
from reportgen.metrics.ranking import RankingMetric
from reportgen.metrics.tally import ScoreCounts
from reportgen.weights import Floats, SampleWeights, WeightedCounts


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


def empty_pooled_bins(positive_scores: Sequence[Floats]) -> ScoreCounts:
    """Bins that lose nothing of all classes' scores as one ranking, to be filled class by class."""
    scores = np.concatenate(positive_scores)
    edges = [scores, np.nextafter(scores, np.inf), np.array([-np.inf])]
    thresholds = np.unique(np.concatenate(edges))[::-1]
    nothing = WeightedCounts.unweighted(np.zeros(len(thresholds)))
    return ScoreCounts(thresholds, nothing, nothing)
