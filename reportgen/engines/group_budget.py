"""How finely one pass may bin its fields, so that its groups still fit in the driver's memory."""

from collections.abc import Sequence
from dataclasses import dataclass

from reportgen.engines import summaries
from reportgen.engines.prepared import PreparedRows
from reportgen.engines.score_bins import ScoreBins, balanced_edges, coarser_edges
from reportgen.fields import Cluster, Field, Score, ScoreSummary
from reportgen.weights import Floats

MAX_GROUPS = 2_000_000
MAX_BINS = 400_000
MIN_BINS = 200
MIN_BINS_IN_A_CLUSTER = 16  # of all the binned fields together


def most_bins(classes: int) -> int:
    """The most bins for one model's scores, when it has a score for each of `classes` classes."""
    return min(MAX_BINS, MAX_GROUPS // classes)


@dataclass(frozen=True)
class GroupBudget:
    """Chooses bin edges that keep one group-by to about MAX_GROUPS groups.

    It groups by `labels` labels, the integer fields `codes`, and the bins of the fields `binned`.
    """

    prepared: PreparedRows
    labels: int
    codes: Sequence[Field]
    binned: Sequence[Score | ScoreSummary]

    def score_edges(self, bins: ScoreBins, threshold: float | None, weight: str) -> Floats | None:
        """Edges for one score, merged from its fine `bins`; None keeps each distinct value.

        No bin straddles `threshold`. `weight` names the column of weights in `bins`.
        """
        if self._is_small:
            return coarser_edges(bins, MAX_GROUPS, threshold)
        if Cluster() in self.codes:
            most = self._bins_in_a_cluster(len(self.binned))
            return balanced_edges(bins, most, threshold, weight)
        most = max(int((MAX_GROUPS / self._groups_per_bin) ** (1 / len(self.binned))), MIN_BINS)
        return coarser_edges(bins, most, threshold)

    def summary_edges(self, summary: ScoreSummary) -> Floats | None:
        if self._is_small:
            return None
        if Cluster() in self.codes:
            # The sum of squares is only ever averaged, and so takes no share of the bins.
            sharing = sum(isinstance(b, Score) or b.kind != "sum_of_squares" for b in self.binned)
            return summaries.coarse_edges(summary, self._bins_in_a_cluster(sharing or 1))
        most = max(MAX_GROUPS // self._groups_per_bin, MIN_BINS)
        return summaries.edges(summary, len(self.binned), most)

    @property
    def _groups_per_bin(self) -> int:
        return self.labels * self.prepared.combinations(self.codes)

    @property
    def _is_small(self) -> bool:
        """Whether even a group for each row and class would be far under MAX_GROUPS."""
        facts = self.prepared.facts
        return facts.account.read * (len(facts.classes) - 1) <= MAX_GROUPS // 10

    def _bins_in_a_cluster(self, fields: int) -> int:
        return int(max(MAX_GROUPS / self._groups_per_bin, MIN_BINS_IN_A_CLUSTER) ** (1 / fields))
