"""One model's metrics on some rows of many classes."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reportgen.estimate import Estimate, undefined
from reportgen.facts import ModelOutput
from reportgen.fields import Field, Prediction, ScoreSummary
from reportgen.inference import intervals
from reportgen.inference.design import SamplingDesign, Variance
from reportgen.metrics.confusion import ConfusionTable, class_metrics, resampled_class_metrics
from reportgen.metrics.count_formulas import CountMetric
from reportgen.metrics.forecast import Loss, ProbabilityMetric, RowProbabilities
from reportgen.metrics.registry import (
    MetricSet,
    average_names,
    split_name,
)
from reportgen.result.model import Metrics
from reportgen.sample import GroupedRows, Sample
from reportgen.tasks.answers import answer_estimates
from reportgen.tasks.binary.decision_rule import DecisionRule
from reportgen.tasks.counts import estimate_counts
from reportgen.tasks.designs import design_of_rows, rows_for_design
from reportgen.tasks.multiclass.count_designs import CountDesigns
from reportgen.tasks.multiclass.ranking import ClassRanking, rank_classes
from reportgen.tasks.no_scores import completed
from reportgen.tasks.on_request import requested_estimates
from reportgen.tasks.settings import Settings
from reportgen.weights import Bools, Floats, WeightedCounts


def metric_names(metrics: MetricSet) -> list[str]:
    """One name for each overall metric, and three for each averaged one."""
    names = []
    for name, metric in metrics.entries.items():
        if metric.has_overall_value:
            names.append(name)
        elif metric.averaged:
            names += average_names([name])
    return names


def is_accuracy(name: str, table: ConfusionTable, metrics: MetricSet) -> bool:
    """Whether this metric or average is the accuracy under another name."""
    base, average = split_name(name)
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
    def in_average(self) -> Bools:
        """The classes that have true rows here, which no model's answers can change."""
        return self.table.class_sizes.weight > 0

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
        return {
            name: accuracy
            if is_accuracy(name, table, metrics)
            else self._centred(name, value[0], draws[name])
            for name, value in class_metrics(metrics, observed, self.in_average).items()
        } | answer_estimates(self.sample, self.model, table.counts.sum(), self.settings)

    def _centred(self, name: str, value: float, draws: Floats) -> Estimate:
        """The bootstrap's percentile interval, with the draws centred on the value.

        Over many small classes the resamples' bias adds up while their noise cancels.
        """
        metric = self.settings.metrics[name]
        if np.isnan(value):
            return undefined(metric.undefined)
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
    def metrics(self) -> Metrics:
        usual = completed(
            self.count_estimates | self.score_estimates,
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
