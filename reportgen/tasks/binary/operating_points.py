"""A count metric at a threshold of its own, with an interval and a test that allow for finding it.

The rule picks its threshold again in each resample, and the interval is that of those draws. To
first order a draw moves only with the four counts at the threshold that was found. So a regression
on them gives each cell's influence, that on the threshold included, with no density to estimate.
The influence then serves clusters and the paired test, as any other does.
"""

import math
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from reportgen.core.estimate import Estimate, undefined
from reportgen.core.weights import Floats, WeightedCounts
from reportgen.inference.design import SamplingDesign, TableStatistic, with_prior
from reportgen.inference.intervals import percentile_interval
from reportgen.inference.paired import FEW_ROWS, PairedTest, RaoTest
from reportgen.metrics.count_formulas import fnr, recall
from reportgen.metrics.partial_roc import MAXIMISING_RULES, OperatingMetric
from reportgen.metrics.thresholds import FLAG_NOTHING, Retuned, Retuning, tune
from reportgen.result.model import Threshold
from reportgen.tasks.binary.decision_rule import DecisionRule, oriented
from reportgen.tasks.binary.estimates import BinaryEstimates
from reportgen.tasks.binary.thresholds import CANDIDATES, on_file_scale, widened_for_tuning


@dataclass(frozen=True)
class OperatingPoint:
    """One model on some rows, at the threshold of one metric."""

    metric: OperatingMetric
    measured: BinaryEstimates  # at that threshold

    @classmethod
    def of(cls, metric: OperatingMetric, usual: BinaryEstimates) -> "OperatingPoint":
        """`usual` is the model on those rows at any threshold. It must be able to rank."""
        if metric.rule == "fixed":
            threshold, tally = oriented(metric.target or 0.0, usual.output), None
        else:
            tally = usual.tally
            threshold = tune(tally, metric.goal(tally, usual.settings.parameters))
        rule = DecisionRule(usual.rule.model, threshold)
        return cls(metric, BinaryEstimates(usual.sample, rule, usual.settings, tally))

    @property
    def threshold(self) -> float:
        """On the scale on which higher means positive."""
        assert self.measured.rule.threshold is not None
        return self.measured.rule.threshold

    @property
    def stated(self) -> Threshold:
        """The same threshold, as a fixed one on the file's scale."""
        output = self.measured.output
        value = on_file_scale(self.threshold, output)
        return Threshold(value=value, rule="fixed", flags="<=" if output.reversed else ">=")

    @cached_property
    def estimate(self) -> Estimate:
        measured, metric, settings = self.measured, self.metric, self.measured.settings
        if metric.rule == "fixed":
            table, design = measured.counts, measured.counts_design
            return metric.base.estimate(table, settings.parameters, design, settings.confidence)
        if metric.rule != "capacity" and not measured.tally.has_both_classes:
            return undefined("one-class")
        is_unmet = metric.rule == "min_precision" and self.threshold == FLAG_NOTHING
        if is_unmet and metric.base.formula not in (recall, fnr):  # an FPR of 0 would flatter
            return undefined("nothing-flagged")
        if math.isnan(value := float(self._statistic(measured.counts.weight))):
            return undefined(metric.undefined)
        inflation = measured.counts_design.inflation(lambda: self._linear[0])
        retuned = self._independent if inflation == 1 else self._retuned(inflation)
        found = Estimate(value=value, threshold=self.stated.value)
        if np.isnan(draws := self._statistic(retuned.resampled)).all():
            return found
        interval = percentile_interval(value, draws, settings.confidence)
        if metric.rule in MAXIMISING_RULES:
            interval = widened_for_tuning(interval, metric, self._statistic, retuned, settings)
        return found.replacing(low=interval.low, high=interval.high, method="bootstrap-tuned")

    def paired_test(
        self, other: "OperatingPoint", joint: WeightedCounts, design: SamplingDesign
    ) -> PairedTest:
        """`other` minus this one. `joint` is actual × this × the other's answer, positive first."""
        settings = self.measured.settings
        if self.metric.rule == "fixed":
            base = self.metric.base
            return base.paired_test(joint, settings.parameters, design, settings.confidence)
        (before, old_rest), (after, new_rest) = self._linear, other._linear
        change = (after.reshape(2, 1, 2) - before.reshape(2, 2, 1)).ravel()
        inflation = design.inflation(lambda: change)
        # What the four counts leave unexplained is taken as independent between the models.
        variance = (joint.sum_of_squares(change) + old_rest + new_rest) * inflation
        padded = with_prior(joint).deflated(inflation)
        typical = padded.squares / padded.weight
        return PairedTest(
            se=math.sqrt(variance),
            method="bootstrap-tuned",
            rao_test=RaoTest((joint.weight / typical).tolist(), (change * typical).tolist()),
            has_few_rows=self.measured.tally.steps.scarcer_rows < FEW_ROWS,
        )

    @property
    def _statistic(self) -> TableStatistic:
        return partial(self.metric.base.of_tables, self.measured.settings.parameters)

    def _retuned(self, inflation: float) -> Retuned:
        tally, settings = self.measured.tally, self.measured.settings
        goal = self.metric.goal(tally, settings.parameters)
        retuning = Retuning(
            tally, goal, self.threshold, np.full(2, inflation), settings.confidence, has_prior=True
        )
        return retuning.among(retuning.candidates(CANDIDATES))

    @cached_property
    def _independent(self) -> Retuned:
        return self._retuned(1.0)

    @cached_property
    def _linear(self) -> tuple[Floats, float]:
        """The influence of TP, FN, FP and TN, and the variance that it leaves unexplained."""
        draws, tables = self._statistic(self._independent.resampled), self._independent.unmoved
        assert tables is not None
        if not (is_defined := ~np.isnan(draws)).any():
            return np.zeros(4), 0.0
        moves, counts = (
            each[is_defined] - each[is_defined].mean(axis=0) for each in (draws, tables)
        )
        # The draws share one total, so one direction of the counts is only rounding.
        slopes = np.linalg.lstsq(counts, moves, rcond=1e-9)[0]
        influence = slopes - np.average(slopes, weights=tables.mean(axis=0))
        return influence, float(np.var(moves - counts @ slopes))
