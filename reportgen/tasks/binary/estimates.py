"""One model's metrics on some rows of two classes."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reportgen.estimate import Estimate, Reason, undefined
from reportgen.facts import ModelOutput
from reportgen.inference.design import SamplingDesign
from reportgen.metrics.count_formulas import FP, TP
from reportgen.metrics.forecast import Forecast, ForecastStatistic, ProbabilityMetric
from reportgen.metrics.label_sets import LabelSetMetric
from reportgen.metrics.on_request import RequestedMetric
from reportgen.metrics.ranking import RankingMetric, RankStatistic
from reportgen.metrics.registry import MetricSet
from reportgen.metrics.tally import Tally
from reportgen.result.model import Metrics
from reportgen.sample import GroupedRows, Sample
from reportgen.tasks.answers import answer_estimates
from reportgen.tasks.binary.decision_rule import DecisionRule, tally_of
from reportgen.tasks.binary.score_designs import ScoreDesigns
from reportgen.tasks.counts import estimate_counts
from reportgen.tasks.designs import design_of_table
from reportgen.tasks.no_scores import completed
from reportgen.tasks.on_request import requested_estimates
from reportgen.tasks.settings import Settings
from reportgen.weights import WeightedCounts


def metric_names(metrics: MetricSet) -> list[str]:
    """All but the metrics of sets of classes, and those that a setting must ask for."""
    others = (LabelSetMetric, RequestedMetric)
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
        return estimate_counts(self.counts, self.counts_design, self.settings) | answers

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
    def metrics(self) -> Metrics:
        known, metrics = self.count_estimates | self.score_estimates, self.settings.metrics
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
