"""The sampling designs of the tables that one score makes, all from one sort of its rows."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reportgen.fields import Score
from reportgen.inference.clusters import ClusteredRows, Members
from reportgen.inference.design import IndependentRows, SamplingDesign
from reportgen.metrics.tally import ScoreCounts, SortedScores, Tally, rising_order
from reportgen.sample import Sample
from reportgen.tasks.designs import clusters_of, rows_for_design
from reportgen.tasks.settings import Settings
from reportgen.weights import Floats, Ints

CellOfScore = Callable[[Floats], NDArray[Any] | slice]  # of rising scores


@dataclass(frozen=True)
class ScoreDesigns:
    sample: Sample
    score: Score
    positive: int | None  # the class that the score is for
    settings: Settings

    @cached_property
    def _sides(self) -> list[tuple[SortedScores, Ints]]:
        """The positives and the negatives by rising score, with each row's cluster."""
        rows = rows_for_design(self.sample, self.score)
        scores, cluster, sides = rows[self.score], clusters_of(rows), []
        for inside in (rows.label == self.positive, rows.label != self.positive):
            which = np.flatnonzero(inside)
            which = which[rising_order(scores[which])]
            sides.append((SortedScores(scores[which], rows.weights.take(which)), cluster[which]))
        return sides

    def of_cells(self, of_positives: CellOfScore, of_negatives: CellOfScore) -> SamplingDesign:
        """The design of any table in which a row's cell follows from its class and its score."""
        if self.sample.facts.clusters is None:
            return IndependentRows()
        sides = zip(self._sides, (of_positives, of_negatives), strict=True)
        members = [
            Members(cell_of(side.scores), cluster, side.weights)
            for (side, cluster), cell_of in sides
        ]
        return ClusteredRows(members, self.settings.confidence)

    def of_counts(self, threshold: float) -> SamplingDesign:
        """The design of the table of TP, FN, FP and TN at this threshold."""
        return self.of_cells(
            lambda scores: (scores < threshold).view(np.int8),
            lambda scores: (scores < threshold) + np.int8(2),
        )

    def of_mirrored_counts(self, threshold: float) -> SamplingDesign:
        """The same with the other class as the positive one: of TN, FP, FN and TP."""
        return self.of_cells(
            lambda scores: (scores >= threshold) + np.int8(2),
            lambda scores: (scores >= threshold).view(np.int8),
        )

    def of_bins(self, bins: ScoreCounts, *, padding: int = 0) -> SamplingDesign:
        """The design of the positives' bins, then the negatives', each between `padding` cells."""
        negatives_start = len(bins.thresholds) + 3 * padding
        return self.of_cells(
            lambda scores: bins.locate_sorted(scores, padding),
            lambda scores: bins.locate_sorted(scores, negatives_start),
        )

    def of_mirrored_bins(self, bins: ScoreCounts) -> SamplingDesign:
        """The same, for the bins of a mirrored tally."""
        return self.of_cells(
            lambda scores: bins.locate_sorted(-scores[::-1], len(bins.thresholds))[::-1],
            lambda scores: bins.locate_sorted(-scores[::-1])[::-1],
        )

    def of_tally(self, tally: Tally) -> SamplingDesign:
        """The design of the tally's own grouped rows, the positives first."""

        def place_in(side: SortedScores, start: int) -> CellOfScore:
            def place(scores: Floats) -> NDArray[Any] | slice:
                if self.sample.in_memory and len(scores) == len(side.scores):
                    return slice(start, start + len(scores))
                found = np.searchsorted(side.scores, scores)
                return start + np.clip(found, None, len(side.scores) - 1)

            return place

        negatives_start = len(tally.positives.scores)
        return self.of_cells(
            place_in(tally.positives, 0), place_in(tally.negatives, negatives_start)
        )
