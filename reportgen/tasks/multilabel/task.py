"""The task in which a row may have any number of classes."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reportgen.config.gate import Gate
from reportgen.config.job import Problems
from reportgen.config.schema import Config
from reportgen.errors import listing
from reportgen.facts import Facts
from reportgen.fields import ScoreSummary, TopClassIsTrue, TrueClasses
from reportgen.findings import Item
from reportgen.metrics.label_sets import LabelSetMetric
from reportgen.metrics.metric import Metric
from reportgen.metrics.registry import MetricSet
from reportgen.result.data import Data
from reportgen.result.model import ModelResult, Threshold
from reportgen.sample import GroupedRows, Sample, class_sizes, total_size
from reportgen.tasks.binary.task import BinaryTask
from reportgen.tasks.multilabel.estimates import metric_names
from reportgen.tasks.multilabel.measurement import MultilabelMeasurement
from reportgen.tasks.multilabel.one_class import OneClass
from reportgen.tasks.multilabel.thresholds import (
    of_each_class,
    predicted_classes,
    stated_thresholds,
)
from reportgen.tasks.settings import Settings
from reportgen.tasks.task import ClassMix, Task, no_skill_of_each
from reportgen.weights import Bools, Floats


class MultilabelTask(Task):
    slice_metric = "recall_micro"
    watched_metrics: tuple[str, ...] = ("f1_micro", "recall_macro", "roc_auc_macro")
    idle_items: tuple[Item, ...] = ()
    optional_settings: tuple[str, ...] = ()
    classes_overlap = True

    def metric_names(self, metrics: MetricSet) -> list[str]:
        return metric_names(metrics)

    def headline(
        self, areas: tuple[str, str], f_score: str, scored: list[bool], config: Config
    ) -> list[str]:
        precision, recall = (
            self.averaged(m, config.stated_average) for m in ("precision", "recall")
        )
        return [f_score, recall, precision, areas[0] if any(scored) else "subset_accuracy"]

    def unsuitable_settings(self, config: Config, facts: Facts) -> Problems:
        if config.expected_prevalence:
            yield ("expected_prevalence",), "each class has its own prevalence. Remove this."
        if config.bands:
            yield (
                ("bands",),
                "bands are of one score a row, and here each class has one. Remove it.",
            )
        for name, model in config.models.items():
            stated = config.threshold_of(name)
            if stated and stated.per_class and stated.value is None:
                listed = {facts.named[label] for label in stated.per_class}
                if lacking := [c for index, c in enumerate(facts.classes) if index not in listed]:
                    owner = ("models", name) if model.threshold else ()
                    yield (
                        (*owner, "threshold", "per_class"),
                        f"there is no threshold for {listing(lacking)}. Give every class one.",
                    )

    def unsuitable_gate(self, gate: Gate, metrics: MetricSet) -> str | None:
        metric = metrics[gate.metric]
        if metric.averaged or gate.metric in metric_names(metrics):
            return None
        known = [*metrics.averaged, *metrics.of_kind(LabelSetMetric)]
        return (
            f"{gate.metric} is not reported for a multilabel task. Use one of {listing(known, 20)}."
        )

    def measure(
        self,
        sample: Sample,
        model: str,
        settings: Settings,
        *,
        threshold: Threshold | None = None,
        tuning: Sample | None = None,
    ) -> MultilabelMeasurement:
        facts = sample.facts
        given = (
            of_each_class(threshold, facts)
            if threshold
            else stated_thresholds(model, facts, settings)
        )
        classes = tuple(
            BinaryTask().measure(
                OneClass(sample, index),
                model,
                settings,
                threshold=own,
                tuning=OneClass(tuning, index) if tuning and not own else None,
            )
            for index, own in enumerate(given)
        )
        return MultilabelMeasurement(sample, model, settings, classes)

    def answers(
        self, sample: Sample, model: str, threshold: Threshold
    ) -> tuple[GroupedRows, NDArray[Any]]:
        """The first class that is predicted or, with none, one past the last."""
        rows = sample.grouped_rows(predicted := predicted_classes(model, threshold, sample.facts))
        sets = rows[predicted]
        return rows, np.where(sets.any(axis=1), sets.argmax(axis=1), sets.shape[1])

    def main_scores(
        self, sample: Sample, model: str, threshold: float | None = None
    ) -> tuple[GroupedRows, Floats, Bools]:
        """The top score, which forecasts that the row has its class."""
        top, is_true = ScoreSummary(model, "top"), TopClassIsTrue(model)
        rows = sample.grouped_rows(top, is_true)
        return rows, rows[top], rows[is_true] == 1

    def class_mix(self, sample: Sample) -> ClassMix:
        rows = sample.grouped_rows(TrueClasses())
        has_any = np.asarray(rows[TrueClasses()].any(axis=1), np.int8)
        without, others = rows.weights.by(has_any, 2).weight
        share = float(without / (without + others or 1))
        return ClassMix(class_sizes(sample), total_size(sample), share_without_class=share)

    def accuracy_and_baseline(
        self, model: ModelResult, data: Data
    ) -> tuple[float | None, float | None, str | None]:
        """The accuracy is that of all the yes-or-no decisions, and no one class is the answer."""
        loss = model.metrics["hamming_loss"].value
        return None if loss is None else 1 - loss, 1 - _constant_hamming_loss(data), None

    def no_skill(self, metrics: Mapping[str, Metric], data: Data) -> dict[str, float | None]:
        """The best constant answer is every class for F1, and the usual ones for Hamming loss."""
        shares = np.array([share for share in data.shares.values() if share > 0])
        f1 = 2 * shares / (1 + shares)
        return no_skill_of_each(metrics, data, are_exclusive=False) | {
            "f1_macro": float(f1.mean()),
            "f1_weighted": float(np.average(f1, weights=shares)),
            "hamming_loss": _constant_hamming_loss(data),
        }


def _constant_hamming_loss(data: Data) -> float:
    """Of always predicting just the classes that most rows have."""
    return sum(min(share, 1 - share) for share in data.shares.values()) / len(data.classes)
