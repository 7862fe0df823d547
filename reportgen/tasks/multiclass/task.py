"""The task of many classes."""

from typing import Any

from numpy.typing import NDArray

from reportgen.config.gate import Gate
from reportgen.config.job import KeyPath, Problems
from reportgen.config.schema import Config
from reportgen.errors import listing
from reportgen.facts import Facts
from reportgen.fields import Prediction, ScoreSummary
from reportgen.findings import Item
from reportgen.metrics.on_request import RequestedMetric
from reportgen.metrics.registry import MetricSet
from reportgen.result.model import Threshold
from reportgen.sample import GroupedRows, Sample
from reportgen.tasks.multiclass.estimates import metric_names
from reportgen.tasks.multiclass.measurement import MulticlassMeasurement
from reportgen.tasks.settings import Settings
from reportgen.tasks.task import Task
from reportgen.weights import Bools, Floats


class MulticlassTask(Task):
    slice_metric = "accuracy"
    watched_metrics: tuple[str, ...] = ("accuracy", "balanced_accuracy", "roc_auc_macro")
    idle_items: tuple[Item, ...] = ("positive_label", "threshold")
    optional_settings: tuple[str, ...] = ("top_k", "ordered", "abstain", "fairness")

    def metric_names(self, metrics: MetricSet) -> list[str]:
        return metric_names(metrics)

    def headline(
        self, areas: tuple[str, str], f_score: str, scored: list[bool], config: Config
    ) -> list[str]:
        recall = self.averaged("recall", config.stated_average)
        return [f_score, "accuracy", recall, areas[0] if any(scored) else "mcc"]

    def unsuitable_settings(self, config: Config, facts: Facts) -> Problems:
        stated: dict[KeyPath, object] = {
            ("threshold",): config.threshold,
            ("costs",): config.costs,
            ("bands",): config.bands,
            ("expected_prevalence",): config.expected_prevalence,
            **{("models", name, "threshold"): m.threshold for name, m in config.models.items()},
        }
        problem = (
            f"this needs two classes, but the data has {listing(facts.classes, 6)}. Remove it, "
            "or score one class against the rest with `task: binary` and positive_label."
        )
        return ((key, problem) for key, setting in stated.items() if setting)

    def unsuitable_gate(self, gate: Gate, metrics: MetricSet) -> str | None:
        metric = metrics[gate.metric]
        if metric.averaged or metric.has_overall_value or isinstance(metric, RequestedMetric):
            return None
        return f"{gate.metric} needs two classes. Use recall or precision with `class:`."

    def measure(
        self,
        sample: Sample,
        model: str,
        settings: Settings,
        *,
        threshold: Threshold | None = None,
        tuning: Sample | None = None,
    ) -> MulticlassMeasurement:
        return MulticlassMeasurement(sample, model, settings)

    def answers(
        self, sample: Sample, model: str, threshold: Threshold
    ) -> tuple[GroupedRows, NDArray[Any]]:
        rows = sample.grouped_rows(Prediction(model))
        return rows, rows[Prediction(model)]

    def main_scores(
        self, sample: Sample, model: str, threshold: float | None = None
    ) -> tuple[GroupedRows, Floats, Bools]:
        """The top score, which forecasts that the answer is right."""
        rows = sample.grouped_rows(top := ScoreSummary(model, "top"), Prediction(model))
        return rows, rows[top], rows.label == rows[Prediction(model)]
