"""One model's metrics on some rows that may each have any number of classes."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import compress

import numpy as np

from reportgen.core.estimate import Estimate, undefined
from reportgen.core.weights import Bools, Floats, Ints
from reportgen.inference import intervals
from reportgen.inference.design import IndependentRows, SamplingDesign
from reportgen.metrics.losses import AnswerMetric, LabelSetMetric
from reportgen.metrics.ranking import RankingMetric, RankStatistic
from reportgen.metrics.registry import MetricSet, average_names, split_name
from reportgen.metrics.tally import ScoreCounts
from reportgen.metrics.user_defined import FunctionMetric, PayoffMetric
from reportgen.result.model import Metrics, Threshold
from reportgen.sample.facts import Facts, ModelOutput
from reportgen.sample.fields import AnswerCode, Field, PredictedClasses, Prediction, TrueClasses
from reportgen.sample.rows import GroupedRows, Sample
from reportgen.sources.spelling import class_key
from reportgen.tasks.binary.decision_rule import DecisionRule
from reportgen.tasks.binary.estimates import BinaryEstimates
from reportgen.tasks.binary.measurement import BinaryMeasurement
from reportgen.tasks.counts import answer_estimates, completed, estimate_counts
from reportgen.tasks.designs import design_of_rows, rows_for_design
from reportgen.tasks.function_metrics import Resampled, resampled_functions, row_estimates
from reportgen.tasks.multilabel.outcomes import Outcomes, RowStatistic, mask_fields
from reportgen.tasks.multilabel.payoffs import payoff_estimates
from reportgen.tasks.rank_averages import RankAverage, pooled_bins
from reportgen.tasks.task import Settings

# Multilabel: the averages over the classes of each metric of the ranking.


def rank_averages(
    classes: Sequence[BinaryEstimates], masked: Bools | None
) -> dict[str, RankAverage]:
    """Each average that is defined. Macro and weighted are over the classes that have a value.

    `masked` marks the rows (down) that each of `classes` (across) lacks, if they are in memory.
    """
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
        known = None if masked is None else ~masked[:, index]
        own = _ClassRows.of(measured, measured.tally.steps, known)
        among_all = _ClassRows.of(measured, pooled, known)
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
    known: Bools | None  # which of all the rows these are

    @classmethod
    def of(cls, measured: BinaryEstimates, bins: ScoreCounts, known: Bools | None) -> "_ClassRows":
        sample, score = measured.sample, measured.rule.score
        rows = rows_for_design(sample, score)
        design = (
            IndependentRows()
            if sample.in_memory
            else design_of_rows(sample, measured.settings, rows)
        )
        return cls(measured, rows, bins.locate(rows[score]), design, known)

    def add(
        self, average: RankAverage, statistic: RankStatistic, share: float, pull: float = 0.0
    ) -> None:
        """Adds `share` of the statistic's influence, and of `pull` on each positive."""
        is_positive = self.rows.label == 1
        influence = share * (statistic.on_rows(self.bin_of_row, is_positive) + pull * is_positive)
        if self.measured.sample.in_memory:
            if self.known is not None:
                influence, own = np.zeros(len(self.known)), influence
                influence[self.known] = own
            average.add_influence(influence)
        else:
            variance = self.design.variance([(self.rows.weights, influence)])
            average.se_bound += variance.widened_se(self.measured.settings.confidence)


# A threshold for each class, and the one Threshold that holds them all.


def stated_thresholds(model: str, facts: Facts, settings: Settings) -> list[Threshold | None]:
    """Each class's entry in the config's `per_class`; None where it has none."""
    stated = settings.config.threshold_of(model)
    if not (stated and stated.per_class):
        return [None] * len(facts.classes)
    values = {facts.named[name]: value for name, value in stated.per_class.items()}
    fixed = Threshold(value=None, rule="fixed", stated=True, reason=stated.reason)
    return [
        fixed.replacing(value=values[index]) if index in values else None
        for index in range(len(facts.classes))
    ]


def combined(by_class: Mapping[str, Threshold]) -> Threshold:
    """The classes' thresholds as one. It has a value only if they share one, not tuned."""
    first, *others = by_class.values()
    if first.tuned_on is None and all(each == first for each in others):
        return first
    return first.replacing(value=None, no_cut=None, low=None, high=None, per_class=dict(by_class))


def of_each_class(threshold: Threshold, facts: Facts) -> list[Threshold]:
    """The inverse of `combined`. A class that came after the tuning is never predicted."""
    if threshold.per_class is None:
        return [threshold] * len(facts.classes)
    by_key = {class_key(name): each for name, each in threshold.per_class.items()}
    untuned = threshold.replacing(per_class=None, no_cut="one-class")
    return [
        threshold.per_class.get(name) or by_key.get(class_key(name), untuned)
        for name in facts.classes
    ]


def predicted_classes(model: str, threshold: Threshold, facts: Facts) -> PredictedClasses:
    """The field that holds the classes that the model predicts at this threshold."""
    values = [DecisionRule.of(model, each).threshold for each in of_each_class(threshold, facts)]
    return PredictedClasses(model, tuple(value for value in values if value is not None) or None)


def answer_fields(predicted: PredictedClasses, facts: Facts) -> tuple[Field, ...]:
    """The predicted classes and, if the model is judged by invalid answers too, their marks.

    The marks of the cells with no label come along, since an answer there does not count.
    """
    is_marked = predicted.thresholds is None and predicted.model in facts.invalid_answers
    marks = (Prediction(predicted.model), AnswerCode(predicted.model, "invented"))
    return (predicted, *(marks if is_marked else ()), *mask_fields(facts))


def metric_names(metrics: MetricSet) -> list[str]:
    """The means over the rows, and three names for each averaged metric."""
    of_rows = [*metrics.of_kind(LabelSetMetric), *metrics.of_kind(AnswerMetric)]
    own = [*metrics.of_kind(PayoffMetric), *metrics.of_kind(FunctionMetric)]
    return [*of_rows, *average_names(metrics.averaged), *own]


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
        settings, kept = self.settings, self.sample.facts.is_averaged
        return Outcomes.of(rows, self.predicted, settings.parameters, settings.metrics, kept)

    @cached_property
    def ranking(self) -> dict[str, RankAverage]:
        if not self.output.can_rank:
            return {}
        kept, masked = self.sample.facts.is_averaged, self.outcomes.masked
        averaged = list(compress(self.classes, kept))
        return rank_averages(averaged, None if masked is None else masked[:, kept])

    @cached_property
    def count_estimates(self) -> Metrics:
        known = {
            name: self._allowing_for_tuning(name, self._of_counts(name, statistic))
            for name, statistic in self.outcomes.statistics.items()
        } | answer_estimates(self.sample, self.model, self.outcomes.total, self.settings)
        facts = self.sample.facts
        return known | payoff_estimates(
            self.outcomes, self.classes, facts, self.design, self.settings
        )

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
            counts = counts[sets.any(axis=1, where=self.outcomes.is_averaged)]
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
        sizes = self.outcomes.class_sizes.weight * (self.outcomes.is_averaged if average else 1)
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
    def functions(self) -> dict[str, Resampled]:
        return resampled_functions(self.sample, self.model, self.settings)

    @cached_property
    def metrics(self) -> Metrics:
        return completed(
            self.count_estimates
            | self.score_estimates
            | row_estimates(self.functions, self.count_estimates, self.settings),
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
