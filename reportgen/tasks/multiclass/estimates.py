"""One model's metrics on some rows of many classes."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reportgen.core.estimate import Estimate, undefined
from reportgen.core.weights import Floats, Ints, WeightedCounts, ratio
from reportgen.inference import intervals
from reportgen.inference.design import SamplingDesign, Variance
from reportgen.metrics.confusion import (
    AveragedClasses,
    ConfusionTable,
    class_metrics,
    resampled_class_metrics,
)
from reportgen.metrics.count_formulas import FN, FP, TN, TP, ConfusionCounts, CountMetric
from reportgen.metrics.forecast import Loss, ProbabilityMetric, RowProbabilities
from reportgen.metrics.ranking import RankingMetric, RankStatistic
from reportgen.metrics.registry import MetricSet, average_names, split_name
from reportgen.metrics.tally import ScoreCounts, Tally
from reportgen.result.model import Metrics
from reportgen.sample.facts import Facts, ModelOutput
from reportgen.sample.fields import Field, Prediction, Score, ScoreSummary
from reportgen.sample.rows import GroupedRows, Sample
from reportgen.tasks.binary.decision_rule import DecisionRule
from reportgen.tasks.binary.estimates import ScoreDesigns
from reportgen.tasks.counts import answer_estimates, completed, estimate_counts
from reportgen.tasks.designs import design_of_rows, design_of_table, rows_for_design
from reportgen.tasks.function_metrics import Resampled, resampled_functions, row_estimates
from reportgen.tasks.on_request import requested_estimates
from reportgen.tasks.payoffs import payoff_estimates
from reportgen.tasks.rank_averages import RankAverage, pooled_bins
from reportgen.tasks.task import Settings

# Design effects of clustering on the metrics of a confusion matrix of many classes.


@dataclass(frozen=True)
class CountDesigns:
    """The sampling designs of one model's confusion table, or of the joint table of two."""

    sample: Sample
    models: Sequence[str]
    table: ConfusionTable
    in_average: Sequence[AveragedClasses]  # for each model
    settings: Settings

    def inflation(self, name: str) -> float:
        """How many rows are worth one independent row to a metric or, of two models, its change."""
        return self._design.inflation(lambda: self._influence[name])

    def of_class(self, index: int) -> SamplingDesign:
        """The sampling design of one class's TP, FN, FP and TN."""
        answer = Prediction(self.models[0])
        return design_of_table(
            self.sample,
            self.settings,
            [answer],
            lambda rows: (rows.label != index) * np.int8(2) + (rows[answer] != index),
            of_class=index,
        )

    @cached_property
    def _design(self) -> SamplingDesign:
        table, answers = self.table, [Prediction(model) for model in self.models]
        shape = (table.classes + 1,) * (1 + len(answers))

        def cells(rows: GroupedRows) -> Ints:
            occupied = np.ravel_multi_index((table.actual, *table.answers), shape)
            indices = (rows.label, *(rows[each] for each in answers))
            codes = np.ravel_multi_index(indices, shape, mode="clip")  # as the table was counted
            # Only a row of no weight can lie in a cell that is not occupied.
            return np.minimum(np.searchsorted(occupied, codes), len(occupied) - 1)

        return design_of_table(self.sample, self.settings, answers, cells)

    @cached_property
    def _influence(self) -> dict[str, Floats]:
        first, *others = (self._influence_on(model) for model in range(len(self.models)))
        return {name: others[0][name] - first[name] for name in first} if others else first

    def _influence_on(self, model: int) -> dict[str, Floats]:
        """Each cell's influence on the metric, found by moving each class's four counts in turn.

        With the prior, a perfect score still has an influence, which a cluster's rows then share.
        """
        padded, parameters = self.table.with_prior(), self.settings.parameters
        at = padded.per_class(padded.counts.weight[None], model, parameters)
        counts = np.stack([at.tp[0], at.fn[0], at.fp[0], at.tn[0]], axis=-1)
        step, classes = counts[0].sum() * 1e-8, np.arange(len(counts))
        slopes = []
        for cell in (TP, FN, FP, TN):
            moved = np.repeat(counts[None], len(counts) + 1, axis=0)  # the last stays as it is
            moved[classes, classes, cell] += step
            by_class = ConfusionCounts.of(moved, parameters)
            values = class_metrics(self.settings.metrics, by_class, self.in_average[model])
            slopes.append({name: (each[:-1] - each[-1]) / step for name, each in values.items()})
        actual, answer = self.table.actual, self.table.answers[model]
        influence = {}
        for name in slopes[TP]:
            tp, fn, fp, tn = (slope[name] for slope in slopes)
            # A row is a true negative for every class but its own and the one answered, if any.
            if_wrong = (fn - tn)[actual] + np.append(fp - tn, 0.0)[answer]
            influence[name] = tn.sum() + np.where(actual == answer, (tp - tn)[actual], if_wrong)
        return influence


# Metrics of the ranking among many classes: each class against the rest, and their averages.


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
    averaged = sizes.weight * sample.facts.is_averaged
    shares, in_macro = ratio(averaged, averaged.sum()), np.count_nonzero(averaged)
    ranked = settings.metrics.averaged_of_kind(RankingMetric)
    steps, positive_scores = {}, []
    per_class: dict[int, Metrics] = {index: {} for index in present}
    averages: dict[str, RankAverage] = {}
    for index, rows, scores in _class_scores(sample, model, present):
        tally = Tally.of(scores, own := rows.label == index, rows.weights)
        steps[index] = tally.steps
        if averaged[index]:
            positive_scores.append(tally.positives.scores)
        bin_of_row = tally.steps.locate(scores) if sample.in_memory else None
        design = ScoreDesigns(sample, Score(model, index), index, settings).of_bins(tally.steps)
        for name, metric in ranked.items():
            statistic = metric.formula(tally.steps)
            per_class[index][name] = metric.estimate(statistic, design, settings.confidence)
            if statistic is None or not averaged[index]:
                continue
            influence = None if bin_of_row is None else statistic.on_rows(bin_of_row, own)
            se = design.variance(statistic.influence).widened_se(settings.confidence)
            for average, share in (("macro", 1 / in_macro), ("weighted", shares[index])):
                total = averages.setdefault(f"{name}_{average}", RankAverage())
                total.value += share * statistic.value
                total.se_bound += share * se
                if influence is not None:
                    total.add_influence(share * influence)
    for name in ranked:
        if weighted := averages.get(f"{name}_weighted"):
            values = {index: each[name].value or 0.0 for index, each in per_class.items()}
            _add_influence_of_class_sizes(weighted, values, sample, sizes, settings)
    if positive_scores:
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
    influence, kept = np.zeros(len(sizes.weight)), sample.facts.is_averaged
    for index, value in values.items():
        influence[index] = kept[index] * (value - weighted.value) / sizes.weight[kept].sum()
    design = design_of_table(sample, settings, (), lambda rows: rows.label)
    weighted.se_bound += design.variance([(sizes, influence)]).widened_se(settings.confidence)
    if sample.in_memory:
        weighted.add_influence(influence[sample.grouped_rows().label])


def _micro_averages(
    sample: Sample, model: str, positive_scores: list[Floats], settings: Settings
) -> dict[str, RankAverage]:
    """Each metric of the classes' scores as one ranking, with its influence or its bound."""
    classes = np.flatnonzero(sample.facts.is_averaged).tolist()
    negatives_in_a_row = min(len(classes), len(sample.facts.classes) - 1)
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
        bound = math.sqrt(of_positives) + math.sqrt(of_negatives * negatives_in_a_row)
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
        averaged = sizes[sample.facts.is_averaged]
        return design.independent_rows(averaged.effective_rows / 2)

    return average.estimate(metric, rows.weights, design, settings.confidence, rows=scarcer_rows)


def _clustered_micro_bound(
    statistic: RankStatistic, sample: Sample, model: str, settings: Settings
) -> float:
    """The standard errors of the classes' parts in the pooled ranking, added."""
    bound = 0.0
    for index in np.flatnonzero(sample.facts.is_averaged).tolist():
        design = ScoreDesigns(sample, Score(model, index), index, settings).of_bins(statistic.bins)
        bound += design.variance(statistic.influence).widened_se(settings.confidence)
    return bound


def metric_names(metrics: MetricSet) -> list[str]:
    """One name for each overall metric, and three for each averaged one."""
    names = []
    for name, metric in metrics.entries.items():
        if metric.has_overall_value:
            names.append(name)
        elif metric.averaged:
            names += average_names([name])
    return names


def is_accuracy(name: str, table: ConfusionTable, metrics: MetricSet, facts: Facts) -> bool:
    """Whether this metric or average is the accuracy under another name."""
    base, average = split_name(name)
    if average and facts.unaveraged:
        return False
    # An invalid answer is a miss but no false alarm, so precision parts from recall.
    if table.has_invalid and base not in ("accuracy", "recall"):
        return False
    return (average or "overall") in metrics.of_kind(CountMetric)[base].is_accuracy_as


def loss_fields(model: str) -> tuple[Field, Field]:
    return ScoreSummary(model, "of_label"), ScoreSummary(model, "sum_of_squares")


def row_losses(loss: Loss, rows: GroupedRows, model: str) -> Floats:
    """Each row's loss. `rows` must have the model's `loss_fields`."""
    of_label, sum_of_squares = (rows[field] for field in loss_fields(model))
    return loss(RowProbabilities(of_label, sum_of_squares - of_label**2))


def mean_and_variance(
    values: Floats, rows: GroupedRows, design: SamplingDesign
) -> tuple[float, Variance]:
    total = float(rows.weights.counts(len(values)).weight.sum())
    mean = rows.weights.weighted_sum(values) / total
    return mean, design.variance([(rows.weights, (values - mean) / total)])


@dataclass(frozen=True)
class MulticlassEstimates:
    sample: Sample
    model: str
    settings: Settings

    @property
    def output(self) -> ModelOutput:
        return self.sample.facts.outputs[self.model]

    @property
    def rule(self) -> DecisionRule:
        return DecisionRule(self.model, None)

    @cached_property
    def table(self) -> ConfusionTable:
        rows = self.sample.grouped_rows(answer := Prediction(self.model))
        classes = len(self.sample.facts.classes)
        return ConfusionTable.count(classes, rows.label, [rows[answer]], rows.weights)

    @cached_property
    def counts(self) -> WeightedCounts:
        """TP, FN, FP and TN of each class."""
        return self.table.one_against_rest()

    @property
    def in_average(self) -> AveragedClasses:
        """They follow from the true classes here, which no model's answers can change."""
        return AveragedClasses(self.sample.facts.is_averaged, self.table.class_sizes.weight > 0)

    @cached_property
    def designs(self) -> CountDesigns:
        return CountDesigns(self.sample, [self.model], self.table, [self.in_average], self.settings)

    @cached_property
    def ranking(self) -> ClassRanking | None:
        if not self.output.can_rank:
            return None
        return rank_classes(self.sample, self.model, self.table.class_sizes, self.settings)

    @cached_property
    def count_estimates(self) -> Metrics:
        table, metrics = self.table, self.settings.metrics
        parameters = self.settings.parameters
        confidence = self.settings.confidence
        observed = table.per_class(table.counts.weight[None], 0, parameters)
        [draws] = resampled_class_metrics(metrics, table, [self.in_average], parameters, confidence)
        right = table.actual == table.answers[0]
        counts = table.counts.deflated(self.designs.inflation("accuracy"))
        accuracy = intervals.proportion(counts[right].sum(), counts[~right].sum(), confidence)
        return (
            {
                name: accuracy
                if is_accuracy(name, table, metrics, self.sample.facts)
                else self._centred(name, value[0], draws[name])
                for name, value in class_metrics(metrics, observed, self.in_average).items()
            }
            | answer_estimates(self.sample, self.model, table.counts.sum(), self.settings)
            | payoff_estimates(self.sample, self.rule, self.settings)
        )

    def _centred(self, name: str, value: float, draws: Floats) -> Estimate:
        """The bootstrap's percentile interval, with the draws centred on the value.

        Over many small classes the resamples' bias adds up while their noise cancels.
        """
        metric = self.settings.metrics[name]
        if np.isnan(value):
            is_empty = metric.averaged and not self.in_average.in_macro.any()
            return undefined("no-positives" if is_empty else metric.undefined)
        if np.isnan(draws).all():
            return Estimate(value=float(value))
        centred = np.clip(draws + (value - np.nanmean(draws)), metric.lowest, metric.highest)
        estimate = intervals.percentile_interval(float(value), centred, self.settings.confidence)
        return intervals.widened(
            estimate, self.designs.inflation(name), metric.lowest, metric.highest
        )

    @cached_property
    def score_estimates(self) -> Metrics:
        known = dict(self.ranking.metrics) if self.ranking else {}
        if self.output.scores != "probabilities":
            return known
        rows, settings = rows_for_design(self.sample, *loss_fields(self.model)), self.settings
        design = design_of_rows(self.sample, settings, rows)
        for name, metric in self.settings.metrics.of_kind(ProbabilityMetric).items():
            if metric.loss:
                losses = row_losses(metric.loss, rows, self.model)
                mean, variance = mean_and_variance(losses, rows, design)
                known[name] = intervals.mean_loss_interval(
                    mean,
                    variance.se,
                    settings.confidence.with_degrees(variance.degrees),
                    rows=design.independent_rows(self.table.counts.effective_rows),
                    worst=metric.worst_loss,
                )
        return known

    @cached_property
    def functions(self) -> dict[str, Resampled]:
        return resampled_functions(self.sample, self.model, self.settings)

    @cached_property
    def metrics(self) -> Metrics:
        known = self.count_estimates | self.score_estimates
        usual = completed(
            known | row_estimates(self.functions, known, self.settings),
            metric_names(self.settings.metrics),
            self.output,
        )
        return usual | requested_estimates(self.sample, self.rule, self.settings)

    def of_class(self, index: int) -> Metrics:
        """One class against the rest."""
        known = estimate_counts(
            self.counts[:, index], self.designs.of_class(index), self.settings, only_averaged=True
        )
        if self.ranking:
            known |= self.ranking.of_class(index)
        return completed(known, self.settings.metrics.averaged, self.output)
