"""The task of many classes."""

import math
from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reportgen.config.gate import Gate
from reportgen.config.job import KeyPath, Problems
from reportgen.config.schema import Config
from reportgen.core.errors import listing
from reportgen.core.findings import Item
from reportgen.core.weights import Bools, Floats, Ints
from reportgen.inference.from_influence import changed_rows_test
from reportgen.inference.paired import PairedTest
from reportgen.metrics.confusion import ConfusionTable
from reportgen.metrics.forecast import Forecast
from reportgen.metrics.metric import ClassShares
from reportgen.metrics.on_request import RequestedMetric
from reportgen.metrics.registry import MetricSet
from reportgen.metrics.tally import Tally
from reportgen.result.model import Metrics, Mistake, ModelResult, Shortfall, Swap, Threshold
from reportgen.sample.facts import Facts
from reportgen.sample.fields import AnswerCode, Field, Prediction, ScoreSummary, TopClass
from reportgen.sample.rows import GroupedRows, Sample
from reportgen.tasks.binary.decision_rule import BY_PREDICTION
from reportgen.tasks.binary.measurement import OneAgainstRest, measure_both
from reportgen.tasks.counts import StandardisedRecalls, answer_names, confusion_of
from reportgen.tasks.designs import design_of_rows, design_of_table, rows_for_design
from reportgen.tasks.multiclass.estimates import MulticlassEstimates, metric_names
from reportgen.tasks.multiclass.pairing import pair
from reportgen.tasks.plot_data import (
    MOST_MISTAKES,
    calibration_of,
    class_curves,
    histogram_of,
    if_many,
)
from reportgen.tasks.task import Measurement, Pairing, Settings, Task

# Finds classes whose rows fit the answers for other classes far better than their own.


def find_swap(table: ConfusionTable, classes: tuple[str, ...]) -> Swap | None:
    """Pairs classes and columns greedily, then keeps the chains that fit far better.

    Most rows of the chain, and of most of its classes, must follow it: a weak model's errors form
    chains too.
    """
    rows = table.matrix().rows
    shares = rows / np.maximum(rows.sum(axis=1), 1)[:, None]
    pairing = _greedy_pairing(table.valid(), shares)
    moved: list[int] = []
    for chain in _chains(pairing):
        columns = [pairing[index] for index in chain]
        before, after = rows[chain, chain].sum(), rows[chain, columns].sum()
        gain = shares[chain, columns].mean() - shares[chain, chain].mean()
        beyond_chance = after - before > 4 * math.sqrt(after + before) and after >= 5 * len(chain)
        is_followed = after > rows[chain].sum() / 2 and np.mean(shares[chain, columns] > 0.5) > 0.5
        if len(chain) > 1 and gain >= 0.25 and beyond_chance and is_followed:
            moved += chain
    if not moved:
        return None
    moved.sort()
    columns = [pairing[index] for index in moved]
    return Swap(
        classes=[classes[index] for index in moved],
        columns=[classes[index] for index in columns],
        recall_before=shares[moved, moved].mean(),
        recall_after=shares[moved, columns].mean(),
    )


def _greedy_pairing(table: ConfusionTable, shares: Floats) -> dict[int, int]:
    """A column for each class, the largest shares first. Of equals, a class keeps its own."""
    actual, column = table.actual, table.answers[0]
    pairing: dict[int, int] = {}
    free = set(range(table.classes))
    for cell in np.lexsort((actual != column, -shares[actual, column])):
        if actual[cell] not in pairing and column[cell] in free:
            pairing[int(actual[cell])] = int(column[cell])
            free.remove(column[cell])
    return pairing


def _chains(pairing: dict[int, int]) -> Iterator[list[int]]:
    """Runs of classes in which each has the column of the next."""
    unvisited = {index for index, other in pairing.items() if index != other}
    while unvisited:
        chain = [min(unvisited)]
        unvisited.remove(chain[0])
        while pairing[chain[-1]] in unvisited:
            chain.append(pairing[chain[-1]])
            unvisited.remove(chain[-1])
        yield chain


# What a report shows of a model of many classes besides its metrics.


def with_details(result: ModelResult, measured: MulticlassEstimates) -> ModelResult:
    """Adds the commonest mistakes and the data of the figures."""
    classes = measured.sample.facts.classes
    ranked = measured.ranking.steps if measured.ranking else {}
    steps = {classes[index]: bins for index, bins in ranked.items()}
    details = {
        "mistakes": _mistakes(measured.table, classes),
        "class_curves": class_curves(steps, result.per_class),
        **(_top_score_details(measured) if measured.ranking else {}),
    }
    if measured.output.has_prediction:
        details["prediction_swap"] = find_swap(measured.table.valid(), classes)
        details["contradicting_rows"] = _contradicting_rows(measured) if measured.ranking else None
    return result.replacing(**details)


def _contradicting_rows(measured: MulticlassEstimates) -> int | None:
    """The valid predictions that are not the class of the highest score, if they are many."""
    said, top_class = Prediction(measured.model), TopClass(measured.model)
    abstained = {AnswerCode(measured.model, "abstained")} & measured.sample.facts.answer_codes
    rows = measured.sample.grouped_rows(said, top_class, *abstained)
    is_valid = rows[said] < len(measured.sample.facts.classes)
    for code in abstained:
        is_valid &= rows[code] == 0
    agreeing, contradicting = (
        rows.weights.take(is_valid).by((rows[said] != rows[top_class])[is_valid], 2).rows
    )
    return if_many(round(contradicting), among=agreeing + contradicting)


def _mistakes(table: ConfusionTable, classes: tuple[str, ...]) -> list[Mistake]:
    actual, predicted, weight = table.actual, table.answers[0], table.counts.weight
    wrong, sizes = np.flatnonzero(actual != predicted), table.class_sizes.weight
    return [
        Mistake(
            actual=classes[actual[cell]],
            predicted=answer_names(classes)[predicted[cell]],
            weight=weight[cell],
            share=weight[cell] / sizes[actual[cell]],
        )
        for cell in wrong[np.argsort(-weight[wrong], kind="stable")[:MOST_MISTAKES]]
    ]


def _top_score_details(measured: MulticlassEstimates) -> dict[str, object]:
    classes = measured.sample.facts.classes
    top, top_class = ScoreSummary(measured.model, "top"), TopClass(measured.model)
    rows = measured.sample.grouped_rows(top, top_class)
    tally = Tally.of(rows[top], rows.label == rows[top_class], rows.weights)
    is_probability = measured.output.scores == "probabilities"
    by_column = ConfusionTable.count(len(classes), rows.label, [rows[top_class]], rows.weights)
    details: dict[str, object] = {
        "histogram": histogram_of(tally, (0, 1) if is_probability else tally.extremes),
        "swap": find_swap(by_column, classes),
    }
    if is_probability:
        shares = by_column.class_sizes.weight / by_column.class_sizes.weight.sum()
        forecast = Forecast(tally)

        def cells(rows: GroupedRows) -> Ints:
            is_wrong = rows.label != rows[top_class]
            return np.asarray(forecast.bins.locate(rows[top]) + is_wrong * len(forecast.observed))

        design = design_of_table(measured.sample, measured.settings, [top, top_class], cells)
        details["calibration"] = calibration_of(
            forecast, ClassShares(shares, None, None), design, measured.settings
        )
    return details


# The Measurement of a model of many classes.


class MulticlassMeasurement(MulticlassEstimates):
    @property
    def answer_fields(self) -> tuple[Field, ...]:
        return (Prediction(self.model),)

    def answers_in(self, rows: GroupedRows) -> NDArray[Any]:
        return rows[Prediction(self.model)]

    def is_right_in(self, rows: GroupedRows) -> Bools:
        return np.asarray(self.answers_in(rows) == rows.label)

    def per_class(self, wanted: Collection[int] | None = None) -> dict[str, Metrics]:
        classes = self.sample.facts.classes
        return {classes[index]: self.of_class(index) for index in wanted or range(len(classes))}

    def result(self) -> ModelResult:
        return ModelResult(
            scores=self.output.scores,
            threshold=BY_PREDICTION,
            confusion=confusion_of(self.sample.facts.classes, self.table.matrix().weight),
            metrics=self.metrics,
            per_class=self.per_class(),
        )

    def detailed_result(self) -> ModelResult:
        return with_details(self.result(), self)

    def on(self, subset: Sample) -> "MulticlassMeasurement":
        return replace(self, sample=subset)

    def pair(self, other: "MulticlassMeasurement") -> Pairing:
        return pair(self, other)

    def class_tests(self, other: "MulticlassMeasurement") -> Iterator[tuple[str, str, PairedTest]]:
        """Of recall: with one class a row, every broken row lowers that of exactly one class."""
        sample, answers = self.sample, (Prediction(self.model), Prediction(other.model))
        rows = rows_for_design(sample, *answers)
        order = np.argsort(rows.label, kind="stable")
        starts = np.searchsorted(rows.label[order], np.arange(1, len(sample.facts.classes)))
        members = np.split(order, starts)
        for index in np.flatnonzero(self.in_average.has_rows):
            own = rows.take(members[index])
            was_right, is_right = (own[each] == own.label for each in answers)
            test = changed_rows_test(
                1.0 * is_right - was_right,
                own.weights.counts(len(own.label)),
                design_of_rows(sample, self.settings, own),
                self.settings.confidence,
            )
            yield sample.facts.classes[index], "recall", test

    def both_for_class(
        self, other: "MulticlassMeasurement", index: int
    ) -> tuple[Measurement, Measurement]:
        sample = OneAgainstRest(self.sample, index)
        return measure_both(sample, self.model, other.model, self.settings)

    def shortfalls(self, whole: "MulticlassMeasurement") -> Iterator[Shortfall]:
        """The slice's accuracy, against what the other rows reach on the same mix of classes."""
        if recalls := StandardisedRecalls.of(self.counts, whole.counts):
            inflations = (each.designs.inflation("accuracy") for each in (self, whole))
            yield recalls.shortfall("accuracy", *inflations)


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
            **{("models", name, "bands"): m.bands for name, m in config.models.items()},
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
