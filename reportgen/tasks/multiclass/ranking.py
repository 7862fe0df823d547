"""Metrics of the ranking among many classes: each class against the rest, and their averages."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from reportgen.estimate import Estimate, undefined
from reportgen.fields import Score
from reportgen.metrics.ranking import RankingMetric, RankStatistic
from reportgen.metrics.registry import average_names, split_name
from reportgen.metrics.tally import ScoreCounts, Tally
from reportgen.result.model import Metrics
from reportgen.sample import GroupedRows, Sample
from reportgen.tasks.binary.score_designs import ScoreDesigns
from reportgen.tasks.designs import design_of_rows, design_of_table, rows_for_design
from reportgen.tasks.rank_averages import RankAverage, pooled_bins
from reportgen.tasks.settings import Settings
from reportgen.weights import Floats, WeightedCounts


@dataclass(frozen=True)
class ClassRanking:
    steps: dict[int, ScoreCounts]  # of the classes that have rows
    per_class: dict[int, Metrics]  # likewise
    averages: dict[str, RankAverage]
    metrics: Metrics

    def of_class(self, index: int) -> Metrics:
        absent = dict.fromkeys(next(iter(self.per_class.values())), undefined("no-positives"))
        return self.per_class.get(index, absent)


def rank_classes(
    sample: Sample, model: str, sizes: WeightedCounts, settings: Settings
) -> ClassRanking:
    """Every averaged metric of the ranking, by class and averaged. `sizes` are the classes'."""
    present = np.flatnonzero(sizes.weight).tolist()
    shares = sizes.weight / sizes.weight.sum()
    ranked = settings.metrics.averaged_of_kind(RankingMetric)
    steps, positive_scores = {}, []
    per_class: dict[int, Metrics] = {index: {} for index in present}
    averages: dict[str, RankAverage] = {}
    for index, rows, scores in _class_scores(sample, model, present):
        tally = Tally.of(scores, own := rows.label == index, rows.weights)
        steps[index] = tally.steps
        positive_scores.append(tally.positives.scores)
        bin_of_row = tally.steps.locate(scores) if sample.in_memory else None
        design = ScoreDesigns(sample, Score(model, index), index, settings).of_bins(tally.steps)
        for name, metric in ranked.items():
            statistic = metric.formula(tally.steps)
            per_class[index][name] = metric.estimate(statistic, design, settings.confidence)
            if statistic is None:
                continue
            influence = None if bin_of_row is None else statistic.on_rows(bin_of_row, own)
            se = design.variance(statistic.influence).widened_se(settings.confidence)
            for average, share in (("macro", 1 / len(present)), ("weighted", shares[index])):
                total = averages.setdefault(f"{name}_{average}", RankAverage())
                total.value += share * statistic.value
                total.se_bound += share * se
                if influence is not None:
                    total.add_influence(share * influence)
    for name in ranked:
        if weighted := averages.get(f"{name}_weighted"):
            values = {index: each[name].value or 0.0 for index, each in per_class.items()}
            _add_influence_of_class_sizes(weighted, values, sample, sizes, settings)
    averages |= _micro_averages(sample, model, positive_scores, settings)
    metrics = {
        name: _estimate(name, averages.get(name), sample, sizes, settings)
        for name in average_names(ranked)
    }
    return ClassRanking(steps, per_class, averages, metrics)


def _class_scores(
    sample: Sample, model: str, classes: Iterable[int]
) -> Iterator[tuple[int, GroupedRows, Floats]]:
    for index in classes:
        rows = sample.grouped_rows(Score(model, index))
        yield index, rows, rows[Score(model, index)]


def _add_influence_of_class_sizes(
    weighted: RankAverage,
    values: dict[int, float],
    sample: Sample,
    sizes: WeightedCounts,
    settings: Settings,
) -> None:
    """The weighted average also moves with the class sizes."""
    influence = np.zeros(len(sizes.weight))
    for index, value in values.items():
        influence[index] = (value - weighted.value) / sizes.weight.sum()
    design = design_of_table(sample, settings, (), lambda rows: rows.label)
    weighted.se_bound += design.variance([(sizes, influence)]).widened_se(settings.confidence)
    if sample.in_memory:
        weighted.add_influence(influence[sample.grouped_rows().label])


def _micro_averages(
    sample: Sample, model: str, positive_scores: list[Floats], settings: Settings
) -> dict[str, RankAverage]:
    """Each metric of all classes' scores as one ranking, with its influence or its bound."""
    classes = range(len(sample.facts.classes))
    sides = (
        [(scores[side], rows.weights.take(side)) for side in (rows.label == i, rows.label != i)]
        for i, rows, scores in _class_scores(sample, model, classes)
    )
    bins = pooled_bins(positive_scores, sides)
    metrics = settings.metrics.averaged_of_kind(RankingMetric)
    found = {name: each for name, metric in metrics.items() if (each := metric.formula(bins))}
    averages = {}
    for name, statistic in found.items():
        # One positive and the negatives of its row move together at worst.
        of_positives = bins.positives.sum_of_squares(statistic.on_positives)
        of_negatives = bins.negatives.sum_of_squares(statistic.on_negatives)
        bound = math.sqrt(of_positives) + math.sqrt(of_negatives * (len(classes) - 1))
        if sample.facts.clusters is not None and not sample.in_memory:
            bound = _clustered_micro_bound(statistic, sample, model, settings)
        averages[name] = RankAverage(statistic.value, se_bound=bound)
    for index, rows, scores in _class_scores(sample, model, classes if sample.in_memory else ()):
        bin_of_row = bins.locate(scores)
        for name, statistic in found.items():
            averages[name].add_influence(statistic.on_rows(bin_of_row, rows.label == index))
    return {f"{name}_micro": average for name, average in averages.items()}


def _estimate(
    name: str,
    average: RankAverage | None,
    sample: Sample,
    sizes: WeightedCounts,
    settings: Settings,
) -> Estimate:
    metric = settings.metrics.of_kind(RankingMetric)[split_name(name)[0]]
    if average is None:
        return undefined(metric.undefined)
    rows = rows_for_design(sample)
    design = design_of_rows(sample, settings, rows)

    def scarcer_rows() -> float:
        """Half the rows stand for the scarcer side of a pair."""
        return design.independent_rows(sizes.effective_rows / 2)

    return average.estimate(metric, rows.weights, design, settings.confidence, rows=scarcer_rows)


def _clustered_micro_bound(
    statistic: RankStatistic, sample: Sample, model: str, settings: Settings
) -> float:
    """The standard errors of the classes' parts in the pooled ranking, added."""
    bound = 0.0
    for index in range(len(sample.facts.classes)):
        design = ScoreDesigns(sample, Score(model, index), index, settings).of_bins(statistic.bins)
        bound += design.variance(statistic.influence).widened_se(settings.confidence)
    return bound
