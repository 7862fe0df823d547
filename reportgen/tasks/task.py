"""What the rest of reportgen may ask of a task. What differs between tasks goes here."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from reportgen.config.gate import Gate
from reportgen.config.job import Problems
from reportgen.config.schema import Config
from reportgen.core.findings import Item
from reportgen.core.weights import Bools, Floats, WeightedCounts
from reportgen.inference.distributions import Confidence
from reportgen.inference.paired import PairedTest
from reportgen.metrics.count_formulas import CountMetric, MetricParameters
from reportgen.metrics.metric import ClassShares, Metric
from reportgen.metrics.registry import MetricSet, split_name
from reportgen.result.data import Data
from reportgen.result.model import Curves, Metrics, ModelResult, Shortfall, Threshold
from reportgen.sample.facts import Facts
from reportgen.sample.fields import Field
from reportgen.sample.rows import GroupedRows, Sample, class_sizes

# The settings that every measurement shares.


@dataclass(frozen=True)
class Settings:
    config: Config
    metrics: MetricSet
    parameters: MetricParameters
    confidence: Confidence

    @classmethod
    def of(cls, config: Config) -> "Settings":
        costs, intervals = config.costs, config.interval_settings
        parameters = MetricParameters(
            beta=config.beta,
            false_positive_cost=costs.false_positive if costs else 0.0,
            false_negative_cost=costs.false_negative if costs else 0.0,
        )
        confidence = Confidence(intervals.level, intervals.seed)
        return cls(config, config.metric_set, parameters, confidence)

    @property
    def shows_intervals(self) -> bool:
        return self.config.intervals != "off"

    @cached_property
    def count_metrics(self) -> dict[str, CountMetric]:
        """The metrics of the four counts that this config gives a meaning."""
        return {
            name: metric
            for name, metric in self.metrics.of_kind(CountMetric).items()
            if self.parameters.has_costs or not metric.needs_costs
        }


@dataclass(frozen=True)
class Pairing:
    """Two models on the same rows."""

    tests: dict[str, PairedTest]  # by metric
    # By actual class: rows that only the second model gets right, and only the first.
    fixed: WeightedCounts
    broken: WeightedCounts
    changed_rows: WeightedCounts | None = None  # the totals of both, if the classes overlap


@dataclass(frozen=True)
class ClassMix:
    """How a sample's rows fall into its classes."""

    sizes: WeightedCounts  # of each class
    total: WeightedCounts  # of the rows
    majority_accuracy: float | None = None  # of always answering the largest class
    share_without_class: float | None = None
    masked: WeightedCounts | None = None  # of each class, the rows that have no label for it


class Measurement(Protocol):
    """One model on one sample. Each part is computed when it is first asked for."""

    @property
    def sample(self) -> Sample: ...

    @property
    def settings(self) -> Settings: ...

    @property
    def metrics(self) -> Metrics:
        """Every metric of the task."""

    @property
    def count_estimates(self) -> Metrics:
        """The metrics that need only the model's answers."""

    @property
    def score_estimates(self) -> Metrics:
        """The metrics that its scores allow."""

    @property
    def answer_fields(self) -> tuple[Field, ...]:
        """The fields that hold the model's answers."""

    def answers_in(self, rows: GroupedRows) -> NDArray[Any]:
        """Each row's answer, along the first axis. `rows` must have the `answer_fields`."""

    def is_right_in(self, rows: GroupedRows) -> Bools:
        """Whether each of those answers is right. Multilabel rows must have TrueClasses too."""

    def per_class(self, wanted: Collection[int] | None = None) -> dict[str, Metrics]:
        """Each class against the rest: at least the `wanted` ones, and by default all."""

    def result(self) -> ModelResult:
        """The threshold, the confusion matrix and the metrics, overall and by class."""

    def detailed_result(self) -> ModelResult:
        """The same, with the data of the figures and what the checks look at."""

    def on(self, subset: Sample) -> Self:
        """The same model, at the same threshold, on some of the rows."""

    def pair(self, other: Self) -> Pairing:
        """The paired test of each metric: `other` minus this one."""

    def class_tests(self, other: Self) -> Iterator[tuple[str, str, PairedTest]]:
        """Each class, the metric that shows harm to it, and the test of `other` minus this one."""

    def both_for_class(self, other: Self, index: int) -> "tuple[Measurement, Measurement]":
        """This model and the other, with one class as the positive one against the rest."""

    def shortfalls(self, whole: Self) -> Iterator[Shortfall]:
        """This slice against the other rows, in rates that its mix of classes does not move."""


class Task(Protocol):
    """A kind of problem. A method with a body here serves every task that does not override it."""

    slice_metric: str  # orders the slices when none falls short
    watched_metrics: tuple[str, ...]  # those that raise alerts in monitoring
    idle_items: tuple[Item, ...]  # of the checklist: they do not apply to this task
    optional_settings: tuple[str, ...]  # which of top_k, ordered, abstain and fairness it honours
    classes_overlap: bool = False  # a row can have several, so each class has its own decision
    main_score: Literal["score", "top-score"] = "top-score"  # what `main_scores` gives

    def metric_names(self, metrics: MetricSet) -> list[str]:
        """Every metric that the task can report, in order."""

    def averaged(self, metric: str, average: str | None) -> str:
        """The name under which it reports a metric that has a value for each class."""
        return f"{metric}_{average or 'macro'}"

    def headline(
        self, areas: tuple[str, str], f_score: str, scored: list[bool], config: Config
    ) -> list[str]:
        """The metrics that lead.

        `areas` are AUC and AP, the more telling one first. `scored` says which models can rank.
        """

    def unsuitable_settings(self, config: Config, facts: Facts) -> Problems:
        """The settings that the task cannot honour."""

    def unsuitable_gate(self, gate: Gate, metrics: MetricSet) -> str | None:
        """Why the task cannot run this gate."""

    def measure(
        self,
        sample: Sample,
        model: str,
        settings: Settings,
        *,
        threshold: Threshold | None = None,
        tuning: Sample | None = None,
    ) -> Measurement:
        """With no `threshold`, the config's is used, or tuned on `tuning` or else on `sample`."""

    def answers(
        self, sample: Sample, model: str, threshold: Threshold
    ) -> tuple[GroupedRows, NDArray[Any]]:
        """The rows, and the index of the class that the model answers for each."""

    def sides(
        self, sample: Sample, model: str, threshold: Threshold, of_class: int | None
    ) -> tuple[GroupedRows, Bools, Bools]:
        """The rows, whether each has the class, and whether the model predicts it.

        With no class, any class that the averages take in counts.
        """
        rows, answers = self.answers(sample, model, threshold)
        if of_class is None:
            averaged = np.flatnonzero(sample.facts.is_averaged)
            return rows, np.isin(rows.label, averaged), np.isin(answers, averaged)
        return rows, rows.label == of_class, answers == of_class

    def main_scores(
        self, sample: Sample, model: str, threshold: float | None = None
    ) -> tuple[GroupedRows, Floats, Bools]:
        """The rows, one score for each, and whether the event that it forecasts came about.

        Binned scores stay exact at `threshold`.
        """

    def curves(self, sample: Sample, model: str, stretches: int) -> Curves | None:
        """The model's ROC and PR curves, if the task has one of each and the model can rank."""
        return None

    def class_mix(self, sample: Sample) -> ClassMix:
        """The sizes of the classes and of the sample, whose rows all have a label."""
        sizes = class_sizes(sample)
        total = sizes.sum()
        return ClassMix(sizes, total, sizes.weight.max() / total.weight if total.weight else None)

    def accuracy_and_baseline(
        self, model: ModelResult, data: Data
    ) -> tuple[float | None, float | None, str | None]:
        """The model's accuracy, that of the best constant answer, and that answer's class."""
        return model.metrics["accuracy"].value, data.majority_accuracy, data.majority_label

    def no_skill(self, metrics: Mapping[str, Metric], data: Data) -> dict[str, float | None]:
        """What a constant answer or a random ranking would score. Two classes must have rows."""
        return no_skill_of_each(metrics, data, are_exclusive=True)


def no_skill_of_each(
    metrics: Mapping[str, Metric], data: Data, *, are_exclusive: bool
) -> dict[str, float | None]:
    """By the metrics' own rules. `are_exclusive` says that the classes' shares add up to 1."""
    shares = np.array([share for share in data.shares.values() if share > 0])
    positive = None if data.positive_label is None else data.shares[data.positive_label]
    found: dict[str, float | None] = {}
    for name, metric in metrics.items():
        classes = ClassShares(shares, positive, split_name(name)[1], are_exclusive)
        if classes.average and data.unaveraged_classes:
            classes = replace(classes, shares=averaged_shares(data), are_exclusive=False)
        if metric.no_skill and len(classes.shares):
            found[name] = metric.no_skill(classes)
    return found


def averaged_shares(data: Data) -> Floats:
    """The shares of the classes that have rows, and that the averages take in."""
    without = data.unaveraged_classes or ()
    return np.array([share for name, share in data.shares.items() if share and name not in without])
