"""One model's metrics on some rows that may each have any number of classes."""

import math
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from reportgen.estimate import Estimate, undefined
from reportgen.facts import ModelOutput
from reportgen.fields import Field, PredictedClasses, TrueClasses
from reportgen.inference import intervals
from reportgen.inference.design import SamplingDesign
from reportgen.metrics.answers import AnswerMetric
from reportgen.metrics.label_sets import LabelSetMetric
from reportgen.metrics.ranking import RankingMetric
from reportgen.metrics.registry import (
    MetricSet,
    average_names,
    split_name,
)
from reportgen.result.model import Metrics, Threshold
from reportgen.sample import GroupedRows, Sample
from reportgen.tasks.answers import answer_estimates
from reportgen.tasks.binary.measurement import BinaryMeasurement
from reportgen.tasks.counts import estimate_counts
from reportgen.tasks.designs import design_of_rows, rows_for_design
from reportgen.tasks.multilabel.outcomes import Outcomes, RowStatistic
from reportgen.tasks.multilabel.ranking import rank_averages
from reportgen.tasks.multilabel.thresholds import answer_fields, combined, predicted_classes
from reportgen.tasks.no_scores import completed
from reportgen.tasks.rank_averages import RankAverage
from reportgen.tasks.settings import Settings


def metric_names(metrics: MetricSet) -> list[str]:
    """The means over the rows, and three names for each averaged metric."""
    of_rows = [*metrics.of_kind(LabelSetMetric), *metrics.of_kind(AnswerMetric)]
    return [*of_rows, *average_names(metrics.averaged)]


@dataclass(frozen=True)
class MultilabelEstimates:
    sample: Sample
    model: str
    settings: Settings
    classes: tuple[BinaryMeasurement, ...]  # each class against its absence

    @property
    def output(self) -> ModelOutput:
        return self.sample.facts.outputs[self.model]

    @cached_property
    def threshold(self) -> Threshold:
        names = self.sample.facts.classes
        return combined({n: each.threshold for n, each in zip(names, self.classes, strict=True)})

    @cached_property
    def predicted(self) -> PredictedClasses:
        return predicted_classes(self.model, self.threshold, self.sample.facts)

    @property
    def answer_fields(self) -> tuple[Field, ...]:
        return answer_fields(self.predicted, self.sample.facts)

    @cached_property
    def rows(self) -> GroupedRows:
        return rows_for_design(self.sample, TrueClasses(), *self.answer_fields)

    @cached_property
    def design(self) -> SamplingDesign:
        return design_of_rows(self.sample, self.settings, self.rows)

    @cached_property
    def outcomes(self) -> Outcomes:
        return self.outcomes_in(self.rows)

    def outcomes_in(self, rows: GroupedRows) -> Outcomes:
        """This model's Outcomes in `rows`, which must have TrueClasses and its `answer_fields`."""
        return Outcomes.of(rows, self.predicted, self.settings.parameters, self.settings.metrics)

    @cached_property
    def ranking(self) -> dict[str, RankAverage]:
        return rank_averages(self.classes) if self.output.can_rank else {}

    @cached_property
    def count_estimates(self) -> Metrics:
        return {
            name: self._allowing_for_tuning(name, self._of_counts(name, statistic))
            for name, statistic in self.outcomes.statistics.items()
        } | answer_estimates(self.sample, self.model, self.outcomes.total, self.settings)

    def _of_counts(self, name: str, statistic: RowStatistic) -> Estimate:
        """In a range with two ends, Wilson's interval at the rows that give the same variance."""
        metric, confidence = self.settings.metrics[name], self.settings.confidence
        if math.isnan(statistic.value):
            return undefined(metric.undefined)
        variance = self.design.variance([(self.rows.weights, statistic.influence)])
        student = confidence.with_degrees(variance.degrees)

        def of_share(share: float, se: float) -> Estimate:
            if not intervals.has_spread(share, se):
                return intervals.conservative(share, self._independent_rows(name), confidence)
            rows = share * (1 - share) / (variance.value / metric.span**2)
            return intervals.wilson(share, rows, student, "delta-wilson").replacing(se=se)

        return metric.in_range(statistic.value, variance.se, student, of_share)

    def _independent_rows(self, name: str) -> float:
        """The independent rows behind a value that shows no spread."""
        base, average = split_name(name)
        counts = self.rows.weights.counts(len(self.rows.label))
        if average:
            sets = self.outcomes.predicted if base == "precision" else self.outcomes.true
            counts = counts[sets.any(axis=1)]
        return self.design.independent_rows(max(counts.effective_rows, 1.0))

    def _allowing_for_tuning(self, name: str, estimate: Estimate) -> Estimate:
        below, above = self.tuning_allowance(name)
        if not (below or above) or estimate.low is None or estimate.high is None:
            return estimate
        metric = self.settings.metrics[name]
        low = max(estimate.low - below, float(metric.lowest))
        high = min(estimate.high + above, float(metric.highest))
        return estimate.replacing(low=low, high=high, method="bootstrap-tuned")

    def tuning_allowance(self, name: str) -> tuple[float, float]:
        """How far tuning on the reported rows moves the lower and the upper end of an interval.

        It favours every class at once, so the classes' allowances are averaged, not combined.
        """
        base, average = split_name(name)
        sizes = self.outcomes.class_sizes.weight
        if not (self._allowances and sizes.any()):
            return 0.0, 0.0
        # A mean over the rows has no value for a class. F1, or the accuracy, moves as it does.
        like = base if average else "accuracy" if name == "hamming_loss" else "f1"
        shares = (sizes > 0) * 1.0 if average == "macro" else sizes
        below, above = map(float, np.average([each[like] for each in self._allowances], 0, shares))
        return (below, above) if self.settings.metrics[name].higher_is_better else (above, below)

    @cached_property
    def _allowances(self) -> list[dict[str, tuple[float, float]]]:
        is_tuned = any(each.own_tuning for each in self.classes)
        return [_tuning_allowances(each) for each in self.classes if is_tuned]

    @cached_property
    def score_estimates(self) -> Metrics:
        names = average_names(self.settings.metrics.averaged_of_kind(RankingMetric))
        return {name: self._of_ranking(name) for name in names if self.output.can_rank}

    def _of_ranking(self, name: str) -> Estimate:
        metric = self.settings.metrics.of_kind(RankingMetric)[split_name(name)[0]]
        if (average := self.ranking.get(name)) is None:
            return undefined(metric.undefined)
        confidence, rows = self.settings.confidence, partial(self._independent_rows, name)
        return average.estimate(metric, self.rows.weights, self.design, confidence, rows=rows)

    @cached_property
    def metrics(self) -> Metrics:
        return completed(
            self.count_estimates | self.score_estimates,
            metric_names(self.settings.metrics),
            self.output,
        )

    def of_class(self, index: int) -> Metrics:
        """One class against its absence."""
        measured = self.classes[index]
        if measured.own_tuning:
            known = dict(measured.count_estimates)
        else:
            table, design = self.outcomes.counts[:, index], measured.counts_design
            known = estimate_counts(table, design, self.settings, only_averaged=True)
        ranked = self.settings.metrics.averaged_of_kind(RankingMetric)
        for name, metric in ranked.items() if self.output.can_rank else ():
            steps = measured.tally.steps
            design = measured.designs.of_bins(steps)
            known[name] = metric.estimate(metric.formula(steps), design, self.settings.confidence)
        return completed(known, self.settings.metrics.averaged, self.output)


def _tuning_allowances(measured: BinaryMeasurement) -> dict[str, tuple[float, float]]:
    """By metric, how far tuning on these rows moved both ends of one class's interval."""
    untuned = estimate_counts(measured.counts, measured.counts_design, measured.settings)
    allowances = {}
    for name, plain in untuned.items():
        tuned = measured.count_estimates[name]
        allowances[name] = (
            (plain.low or 0) - (tuned.low or 0),
            (tuned.high or 0) - (plain.high or 0),
        )
    return allowances
