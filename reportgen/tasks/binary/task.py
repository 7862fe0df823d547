"""The task of two classes."""

from typing import Any, Literal

from numpy.typing import NDArray

from reportgen.config.gate import Gate
from reportgen.config.job import Problems
from reportgen.config.schema import Config
from reportgen.core.findings import Item
from reportgen.core.weights import Bools, Floats
from reportgen.metrics.registry import MetricSet, split_name
from reportgen.metrics.tally import Tally
from reportgen.metrics.thresholds import TuningGoal
from reportgen.result.model import Curves, Threshold
from reportgen.sample.facts import Facts
from reportgen.sample.rows import GroupedRows, Sample
from reportgen.tasks.binary.decision_rule import DecisionRule, tally_of
from reportgen.tasks.binary.estimates import BinaryEstimates, metric_names
from reportgen.tasks.binary.measurement import BinaryMeasurement
from reportgen.tasks.binary.thresholds import OwnTuning, given_threshold, tuned_threshold
from reportgen.tasks.plot_data import curves_of
from reportgen.tasks.task import Settings, Task


class BinaryTask(Task):
    slice_metric = "recall"
    # A change in the positive rate moves none of these.
    watched_metrics: tuple[str, ...] = ("roc_auc", "recall", "fpr")
    idle_items: tuple[Item, ...] = ("average",)
    optional_settings: tuple[str, ...] = ("abstain", "fairness")
    main_score: Literal["score", "top-score"] = "score"

    def metric_names(self, metrics: MetricSet) -> list[str]:
        return metric_names(metrics)

    def averaged(self, metric: str, average: str | None) -> str:
        return metric

    def headline(
        self, areas: tuple[str, str], f_score: str, scored: list[bool], config: Config
    ) -> list[str]:
        if not all(scored):
            return [f_score, "recall", "precision", areas[0] if any(scored) else "mcc"]
        last = areas[1] if areas[0] == "average_precision" else f_score
        return [areas[0], "recall", "precision", last]

    def unsuitable_settings(self, config: Config, facts: Facts) -> Problems:
        return iter(())

    def unsuitable_gate(self, gate: Gate, metrics: MetricSet) -> str | None:
        base, average = split_name(gate.metric)
        if average:
            return f"{gate.metric} averages many classes, and there are two. Write {base}."
        return None

    def measure(
        self,
        sample: Sample,
        model: str,
        settings: Settings,
        *,
        threshold: Threshold | None = None,
        tuning: Sample | None = None,
    ) -> BinaryMeasurement:
        output = sample.facts.outputs[model]
        tuning_tally = tally_of(tuning, model) if tuning else None
        chosen = threshold or given_threshold(model, output, settings)
        own_tally = own_tuning = None
        if isinstance(chosen, TuningGoal) and tuning and tuning_tally:
            chosen = tuned_threshold(
                model, output, chosen, tuning_tally, tuning, settings, tuned_on="other-rows"
            )
        elif isinstance(chosen, TuningGoal):
            goal, own_tally = chosen, tally_of(sample, model)
            chosen = tuned_threshold(
                model, output, goal, own_tally, sample, settings, tuned_on="reported-rows"
            )
            tuned = BinaryEstimates(sample, DecisionRule.of(model, chosen), settings, own_tally)
            own_tuning = OwnTuning.of(tuned, goal)
        return BinaryMeasurement(
            sample,
            DecisionRule.of(model, chosen),
            settings,
            own_tally,
            threshold=chosen,
            tuning=tuning_tally,
            own_tuning=own_tuning,
        )

    def answers(
        self, sample: Sample, model: str, threshold: Threshold
    ) -> tuple[GroupedRows, NDArray[Any]]:
        rule = DecisionRule.of(model, threshold)
        rows = sample.grouped_rows(rule.field)
        return rows, rule.answers(rows, sample.facts.positive)

    def main_scores(
        self, sample: Sample, model: str, threshold: float | None = None
    ) -> tuple[GroupedRows, Floats, Bools]:
        rows = sample.grouped_rows(score := DecisionRule(model, threshold).score)
        return rows, rows[score], rows.label == sample.facts.positive

    def curves(self, sample: Sample, model: str, stretches: int) -> Curves | None:
        if not sample.facts.outputs[model].can_rank:
            return None
        rows, scores, is_positive = self.main_scores(sample, model)
        return curves_of(Tally.of(scores, is_positive, rows.weights).steps, stretches)
