"""One model's metrics on some rows of two classes."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reportgen.core.estimate import Estimate, Reason, undefined
from reportgen.core.weights import Bools, Floats, WeightedCounts
from reportgen.inference.clusters import ClusteredRows, ClusterNumbers, Members
from reportgen.inference.design import IndependentRows, SamplingDesign
from reportgen.metrics.count_formulas import FP, SELECTION_RATE, TP
from reportgen.metrics.forecast import Forecast, ForecastStatistic, ProbabilityMetric
from reportgen.metrics.losses import FlipMetric, LabelSetMetric
from reportgen.metrics.on_request import RequestedMetric
from reportgen.metrics.ranking import RankingMetric, RankStatistic
from reportgen.metrics.registry import MetricSet
from reportgen.metrics.tally import ScoreCounts, SortedScores, Tally, rising_order
from reportgen.result.model import Metrics
from reportgen.sample.facts import ModelOutput
from reportgen.sample.fields import Field, Prediction, Score
from reportgen.sample.rows import GroupedRows, Sample
from reportgen.tasks.binary.decision_rule import CLASSES, DecisionRule, tally_of
from reportgen.tasks.counts import answer_estimates, completed, estimate_counts
from reportgen.tasks.designs import SampleView, clusters_of, design_of_table, rows_for_design
from reportgen.tasks.function_metrics import Resampled, resampled_functions, row_estimates
from reportgen.tasks.on_request import requested_estimates
from reportgen.tasks.payoffs import payoff_estimates
from reportgen.tasks.task import Settings

# The sampling designs of the tables that one score makes, all from one sort of its rows.

CellOfScore = Callable[[Floats], NDArray[Any] | slice]  # of rising scores


@dataclass(frozen=True)
class ScoreDesigns:
    sample: Sample
    score: Score
    positive: int | None  # the class that the score is for
    settings: Settings

    @cached_property
    def _sides(self) -> list[tuple[SortedScores, ClusterNumbers]]:
        """The positives and the negatives by rising score, with each row's cluster."""
        rows = rows_for_design(self.sample, self.score)
        cluster, sides = clusters_of(rows), []
        for inside in (rows.label == self.positive, rows.label != self.positive):
            order, scores = rising_order(rows[self.score][inside])
            weights = rows.weights.take(inside).take(order)
            sides.append((SortedScores(scores, weights), cluster[inside].take(order)))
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


@dataclass(frozen=True)
class Selections(SampleView):
    """A Sample in which an answer that is no class is the negative one: it selects nobody."""

    def grouped_rows(self, *fields: Field) -> GroupedRows:
        rows, negative = self.whole.grouped_rows(*fields), 1 - (self.facts.positive or 0)
        answers: dict[Field, NDArray[Any]] = {
            field: np.where(rows[field] >= CLASSES, negative, rows[field])
            for field in fields
            if isinstance(field, Prediction)
        }
        return GroupedRows(rows.label, {**rows.fields, **answers}, rows.weights)


def metric_names(metrics: MetricSet) -> list[str]:
    """All but the metrics of sets of classes or of two models, and those that need a setting."""
    others = (FlipMetric, LabelSetMetric, RequestedMetric)
    return [name for name, metric in metrics.entries.items() if not isinstance(metric, others)]


@dataclass(frozen=True)
class BinaryEstimates:
    sample: Sample
    rule: DecisionRule
    settings: Settings
    known_tally: Tally | None = None  # of the same rows, if tuning has sorted them already

    @property
    def output(self) -> ModelOutput:
        return self.sample.facts.outputs[self.rule.model]

    @cached_property
    def tally(self) -> Tally:
        return self.known_tally or tally_of(self.sample, self.rule.model, self.rule.threshold)

    @cached_property
    def counts(self) -> WeightedCounts:
        """TP, FN, FP, TN."""
        if self.rule.threshold is not None:
            return self.tally.counts(self.rule.threshold)
        rows = self.sample.grouped_rows(self.rule.field)
        return rows.weights.by(self._cells(rows), 4)

    def _cells(self, rows: GroupedRows) -> NDArray[Any]:
        positive = self.sample.facts.positive
        return np.asarray((rows.label != positive) * np.int8(2) + ~self.rule.flags(rows, positive))

    @property
    def answer_fields(self) -> tuple[Field, ...]:
        return (self.rule.field,)

    def answers_in(self, rows: GroupedRows) -> NDArray[Any]:
        return self.rule.answers(rows, self.sample.facts.positive)

    def is_right_in(self, rows: GroupedRows) -> Bools:
        return np.asarray(self.answers_in(rows) == rows.label)

    @cached_property
    def counts_design(self) -> SamplingDesign:
        if self.rule.threshold is not None:
            return self.designs.of_counts(self.rule.threshold)
        return design_of_table(self.sample, self.settings, [self.rule.field], self._cells)

    @cached_property
    def designs(self) -> ScoreDesigns:
        return ScoreDesigns(self.sample, self.rule.score, self.sample.facts.positive, self.settings)

    @cached_property
    def forecast(self) -> Forecast | None:
        if self.output.scores != "probabilities":
            return None
        return Forecast(self.tally, float(self.output.reversed))

    @cached_property
    def rank_statistics(self) -> dict[str, RankStatistic | None]:
        metrics = self.settings.metrics.of_kind(RankingMetric) if self.output.can_rank else {}
        return {name: metric.formula(self.tally.steps) for name, metric in metrics.items()}

    @cached_property
    def fine_design(self) -> SamplingDesign:
        """The sampling design of the forecast's fine bins."""
        assert self.forecast, "only probabilities have them"
        return self.designs.of_bins(self.forecast.fine_bins.counts)

    @cached_property
    def forecast_statistics(self) -> dict[str, ForecastStatistic]:
        """The statistic of each metric of the probabilities that is defined on these rows."""
        found = self._statistics_or_reasons.items()
        return {name: each for name, each in found if isinstance(each, ForecastStatistic)}

    @cached_property
    def _statistics_or_reasons(self) -> dict[str, ForecastStatistic | Reason]:
        if self.forecast is None:
            return {}
        metrics = self.settings.metrics.of_kind(ProbabilityMetric)
        return {name: metric.formula(self.forecast) for name, metric in metrics.items()}

    @cached_property
    def count_estimates(self) -> Metrics:
        answers = answer_estimates(self.sample, self.rule.model, self.counts.sum(), self.settings)
        known = estimate_counts(self.counts, self.counts_design, self.settings) | answers
        known |= payoff_estimates(self.sample, self.rule, self.settings)
        if self.selecting:
            known[SELECTION_RATE] = self.selecting.count_estimates[SELECTION_RATE]
        return known

    @cached_property
    def selecting(self) -> "BinaryEstimates | None":
        """The model by the rows that it selects; None if those are just the ones that it flags."""
        if self.rule.threshold is not None:
            return None
        classes = len(self.sample.facts.classes)
        if not (self.sample.grouped_rows(self.rule.field)[self.rule.field] >= classes).any():
            return None
        return BinaryEstimates(Selections(self.sample), self.rule, self.settings)

    @cached_property
    def score_estimates(self) -> Metrics:
        known: Metrics = {}
        if self.rank_statistics:
            design = self.designs.of_bins(self.tally.steps)
            for name, metric in self.settings.metrics.of_kind(RankingMetric).items():
                known[name] = metric.estimate(
                    self.rank_statistics[name], design, self.settings.confidence
                )
        if self.forecast_statistics:
            of_rows = self.designs.of_tally(self.tally)
            for name, of_forecast in self.settings.metrics.of_kind(ProbabilityMetric).items():
                statistic = self._statistics_or_reasons[name]
                if not isinstance(statistic, ForecastStatistic):
                    known[name] = undefined(statistic)
                    continue
                design = self.fine_design if statistic.is_smooth else of_rows
                known[name] = of_forecast.estimate(statistic, design, self.settings.confidence)
        return known

    @cached_property
    def functions(self) -> dict[str, Resampled]:
        return resampled_functions(self.sample, self.rule.model, self.settings)

    @cached_property
    def metrics(self) -> Metrics:
        known, metrics = self.count_estimates | self.score_estimates, self.settings.metrics
        known |= row_estimates(self.functions, known, self.settings)
        names = [
            name for name in metric_names(metrics) if name in known or not metrics[name].needs_costs
        ]
        usual = completed(known, names, self.output)
        return usual | requested_estimates(self.sample, self.rule, self.settings)

    def of_positives(self) -> Metrics:
        """The per-class metrics of the positive class."""
        return {name: self.metrics[name] for name in self.settings.metrics.averaged}

    def of_negatives(self) -> Metrics:
        """The per-class metrics of the other class, as if it were the positive one."""
        if self.rule.threshold is not None:
            design = self.designs.of_mirrored_counts(self.rule.threshold)
        else:
            design = design_of_table(
                self.sample, self.settings, [self.rule.field], lambda rows: 3 - self._cells(rows)
            )
        known = estimate_counts(self.counts[::-1], design, self.settings, only_averaged=True)
        for name, metric in self.settings.metrics.of_kind(RankingMetric).items():
            if metric.averaged and self.output.can_rank:
                known[name] = self._ranking_of_negatives(metric)
        return self.of_positives() | known

    def _ranking_of_negatives(self, metric: RankingMetric) -> Estimate:
        quick = metric.of_negatives
        found = quick(self.tally) if quick else metric.formula(self.tally.mirrored().steps)
        if found is None:
            return undefined(metric.undefined)
        design = self.designs.of_mirrored_bins(found.bins)
        return metric.estimate(found, design, self.settings.confidence)


def flagged_rows(counts: WeightedCounts) -> int:
    """The number of rows predicted positive, from a table of TP, FN, FP and TN."""
    return round(float(counts.rows[[TP, FP]].sum()))
