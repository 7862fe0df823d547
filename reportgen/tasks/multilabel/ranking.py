"""Multilabel: the averages over the classes of each metric of the ranking."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.inference.design import IndependentRows, SamplingDesign
from reportgen.metrics.ranking import RankingMetric, RankStatistic
from reportgen.metrics.tally import ScoreCounts
from reportgen.sample import GroupedRows
from reportgen.tasks.binary.estimates import BinaryEstimates
from reportgen.tasks.designs import design_of_rows, rows_for_design
from reportgen.tasks.rank_averages import RankAverage, pooled_bins
from reportgen.weights import Floats, Ints


def rank_averages(classes: Sequence[BinaryEstimates]) -> dict[str, RankAverage]:
    """Each average that is defined. Macro and weighted are over the classes that have a value."""
    sizes = np.array([float(each.tally.positives.total.weight) for each in classes])
    if not sizes.any():
        return {}
    metrics = classes[0].settings.metrics.averaged_of_kind(RankingMetric)
    pooled = pooled_bins(
        [each.tally.positives.scores for each in classes],
        ([(side.scores, side.weights) for side in each.tally.sides] for each in classes),
    )
    micro = {name: found for name, each in metrics.items() if (found := each.formula(pooled))}
    averages = {f"{name}_micro": RankAverage(each.value) for name, each in micro.items()}
    shares: dict[str, Floats] = {}
    for name, metric in metrics.items():
        found_by_class = [metric.formula(each.tally.steps) for each in classes]
        values = np.array([each.value if each else 0.0 for each in found_by_class])
        is_defined = np.array([each is not None for each in found_by_class])
        for average, weights in (("macro", is_defined * 1.0), ("weighted", is_defined * sizes)):
            if weights.any():
                share = shares[f"{name}_{average}"] = weights / weights.sum()
                averages[f"{name}_{average}"] = RankAverage(
                    min(float(values @ share), metric.highest)
                )
    for index, measured in enumerate(classes):
        own = _ClassRows.of(measured, measured.tally.steps)
        among_all = _ClassRows.of(measured, pooled)
        for name, metric in metrics.items():
            if name in micro:
                among_all.add(averages[f"{name}_micro"], micro[name], 1.0)
            if statistic := metric.formula(measured.tally.steps):
                own.add(averages[f"{name}_macro"], statistic, shares[f"{name}_macro"][index])
                weighted, share = averages[f"{name}_weighted"], shares[f"{name}_weighted"][index]
                # One more positive also gives its class a larger share.
                pull = (statistic.value - weighted.value) / sizes[index]
                own.add(weighted, statistic, share, pull)
    return averages


@dataclass(frozen=True)
class _ClassRows:
    """One class's grouped rows, placed in some bins of its scores."""

    measured: BinaryEstimates
    rows: GroupedRows
    bin_of_row: Ints
    design: SamplingDesign

    @classmethod
    def of(cls, measured: BinaryEstimates, bins: ScoreCounts) -> "_ClassRows":
        sample, score = measured.sample, measured.rule.score
        rows = rows_for_design(sample, score)
        design = (
            IndependentRows()
            if sample.in_memory
            else design_of_rows(sample, measured.settings, rows)
        )
        return cls(measured, rows, bins.locate(rows[score]), design)

    def add(
        self, average: RankAverage, statistic: RankStatistic, share: float, pull: float = 0.0
    ) -> None:
        """Adds `share` of the statistic's influence, and of `pull` on each positive."""
        is_positive = self.rows.label == 1
        influence = share * (statistic.on_rows(self.bin_of_row, is_positive) + pull * is_positive)
        if self.measured.sample.in_memory:
            average.add_influence(influence)
        else:
            variance = self.design.variance([(self.rows.weights, influence)])
            average.se_bound += variance.widened_se(self.measured.settings.confidence)
