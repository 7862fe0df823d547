"""The task in which a row may have any number of classes."""

import math
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reportgen.config.gate import Gate
from reportgen.config.job import Problems
from reportgen.config.schema import Config
from reportgen.core.errors import listing
from reportgen.core.findings import Item
from reportgen.core.weights import Bools, Floats, WeightedCounts
from reportgen.inference.design import SamplingDesign
from reportgen.inference.intervals import has_spread
from reportgen.inference.paired import PairedTest, TuningError, rate_test
from reportgen.metrics.losses import LabelSetMetric
from reportgen.metrics.metric import Metric
from reportgen.metrics.registry import MetricSet, split_name
from reportgen.result.data import Data
from reportgen.result.model import Confusion, Metrics, Mistake, ModelResult, Shortfall, Threshold
from reportgen.sample.facts import Facts
from reportgen.sample.fields import (
    UNLABELLED,
    Field,
    HasClass,
    IsMasked,
    Prediction,
    PredictsClass,
    Score,
    ScoreSummary,
    TopClassIsTrue,
    TrueClasses,
)
from reportgen.sample.rows import GroupedRows, Sample, class_sizes, total_size
from reportgen.tasks.binary.task import BinaryTask
from reportgen.tasks.counts import StandardisedRecalls, answer_tests, confusion_of
from reportgen.tasks.designs import SampleView, design_of_rows, rows_for_design
from reportgen.tasks.function_metrics import function_tests
from reportgen.tasks.multilabel.estimates import (
    MultilabelEstimates,
    metric_names,
    of_each_class,
    predicted_classes,
    stated_thresholds,
)
from reportgen.tasks.multilabel.outcomes import (
    Outcomes,
    judged_answers,
    mask_fields,
    masked_cells,
    swapped_differences,
)
from reportgen.tasks.multilabel.payoffs import payoff_tests
from reportgen.tasks.multilabel.swapped_columns import find_swap
from reportgen.tasks.plot_data import MOST_MISTAKES, class_curves
from reportgen.tasks.rank_averages import PairedRows
from reportgen.tasks.task import (
    ClassMix,
    Measurement,
    Pairing,
    Settings,
    Task,
    averaged_shares,
    no_skill_of_each,
)

# What a report shows of a multilabel model besides its metrics.

ROWS_AT_ONCE = 10_000


def with_details(result: ModelResult, measured: MultilabelEstimates) -> ModelResult:
    """Adds the commonest mistakes, the classes' curves, and what the checks look at."""
    classes, outcomes = measured.sample.facts.classes, measured.outcomes
    ranked = (
        np.flatnonzero(outcomes.class_sizes.weight).tolist() if measured.output.can_rank else []
    )
    steps = {classes[index]: measured.classes[index].tally.steps for index in ranked}
    swap = "swap" if measured.output.can_rank else "prediction_swap"
    return result.replacing(
        mistakes=_mistakes(outcomes, classes),
        class_curves=class_curves(steps, result.per_class),
        score_range=_score_range(measured) if measured.output.is_unbounded else None,
        **{swap: find_swap(measured)},
    )


def _score_range(measured: MultilabelEstimates) -> list[float] | None:
    """The whole numbers that all the classes' scores lie between."""
    sides = (side.scores for each in measured.classes for side in each.tally.sides)
    ends = [float(end) for each in sides if len(each) for end in (each.min(), each.max())]
    return [math.floor(min(ends)), math.ceil(max(ends))] if ends else None


def _mistakes(outcomes: Outcomes, classes: tuple[str, ...]) -> list[Mistake]:
    """Which class is wrongly predicted in the rows in which another is missed."""
    both = np.flatnonzero((outcomes.of_rows.fn > 0) & (outcomes.of_rows.fp > 0))
    weight = outcomes.weights.counts(len(outcomes.true)).weight
    pairs = np.zeros((len(classes), len(classes)))
    for start in range(0, len(both), ROWS_AT_ONCE):
        rows = both[start : start + ROWS_AT_ONCE]
        true, predicted = outcomes.true[rows], outcomes.predicted[rows]
        pairs += (true & ~predicted).T @ ((predicted & ~true) * weight[rows, None])
    commonest = np.argsort(-pairs, axis=None, kind="stable")[:MOST_MISTAKES]
    return [
        Mistake(
            actual=classes[missed],
            predicted=classes[instead],
            weight=pairs[missed, instead],
            share=pairs[missed, instead] / outcomes.class_sizes.weight[missed],
        )
        for missed, instead in zip(*np.unravel_index(commonest, pairs.shape), strict=True)
        if pairs[missed, instead]
    ]


# Multilabel rows, seen as two classes: those that have one class, and those that lack it.


@dataclass(frozen=True)
class OneClass(SampleView):
    """A Sample of two classes, of which `index` is the positive one.

    A row that has a label, but none for this class, is left out unless `keeps_masked`.
    """

    index: int
    keeps_masked: bool = False

    @cached_property
    def facts(self) -> Facts:
        return self.whole.facts.of_one_class(self.index)

    def grouped_rows(self, *fields: Field) -> GroupedRows:
        sources = {wanted: self._source(wanted) for wanted in fields}
        is_masked = self.index in self.whole.facts.masked_classes and not self.keeps_masked
        masks = [IsMasked(self.index)] * is_masked
        rows = self.whole.grouped_rows(HasClass(self.index), *sources.values(), *masks)
        rows = rows.take(rows[masks[0]] == 0) if masks else rows
        values = {wanted: rows[source] for wanted, source in sources.items()}
        return GroupedRows(rows[HasClass(self.index)], values, rows.weights)

    def _source(self, wanted: Field) -> Field:
        if isinstance(wanted, Prediction):
            return PredictsClass(wanted.model, self.index)
        return replace(wanted, of_class=self.index) if isinstance(wanted, Score) else wanted


@dataclass(frozen=True)
class LackingLabel(SampleView):
    """The rows that have no label and those that `mask` marks, all as unlabelled ones."""

    mask: IsMasked

    def grouped_rows(self, *fields: Field) -> GroupedRows:
        rows = self.whole.grouped_rows(*dict.fromkeys((*fields, self.mask)))
        rows = rows.take((rows[self.mask] == 1) | (rows.label == UNLABELLED))
        values = {wanted: rows[wanted] for wanted in fields}
        for wanted in fields:
            if isinstance(wanted, IsMasked | TrueClasses | HasClass):
                blank = UNLABELLED if isinstance(wanted, HasClass) else 0
                values[wanted] = np.full_like(rows[wanted], blank)
        return GroupedRows(np.full_like(rows.label, UNLABELLED), values, rows.weights)


# The paired tests of two multilabel models.


def pair(first: MultilabelEstimates, second: MultilabelEstimates) -> Pairing:
    """The tests of the second model minus the first, and the rows that it fixes and breaks."""
    rows = rows_for_design(first.sample, TrueClasses(), *first.answer_fields, *second.answer_fields)
    design = design_of_rows(first.sample, first.settings, rows)
    before, after = first.outcomes_in(rows), second.outcomes_in(rows)
    tests = _delta_tests(first, second, before, after, design)
    was_right, is_right = (each.is_right for each in (before, after))
    kinds = np.where(was_right == is_right, 2, was_right)
    changes = rows.weights.by(kinds, 3)  # fixed, broken, and neither
    effects = np.array([1.0, -1, 0]) - (changes.weight[0] - changes.weight[1]) / before.total.weight
    inflation = design.inflation(lambda: effects[kinds])
    se = tests["subset_accuracy"].se
    tests["subset_accuracy"] = rate_test(changes.deflated(inflation), se, first.settings.confidence)
    for name in before.statistics:
        tests[name] = _allowing_for_tuning(tests[name], name, first, second)
    tests |= answer_tests(first.sample, first.model, second.model, before.total, first.settings)
    classes = (first.classes, second.classes)
    tests |= payoff_tests((before, after), classes, first.sample.facts, design, first.settings)
    tests |= function_tests(first.functions, second.functions)
    fixed, broken = (_by_class(before, kinds == kind) for kind in (0, 1))
    return Pairing(tests, fixed, broken, changed_rows=changes[:2])


def _delta_tests(
    first: MultilabelEstimates,
    second: MultilabelEstimates,
    before: Outcomes,
    after: Outcomes,
    design: SamplingDesign,
) -> dict[str, PairedTest]:
    """Tests each metric from the rows' change of influence between the two models' outcomes."""
    paired = PairedRows(before.weights, design, before.total.effective_rows, len(first.classes))
    swapped = swapped_differences(before, after, first.settings.confidence)
    tests, worst_rows = {}, {}
    for name, old in before.statistics.items():
        change = after.statistics[name].influence - old.influence
        tests[name] = paired.test(change, swapped.get(name))
        worst_rows[name] = old.worst_row
    for name, old_ranking in first.ranking.items():
        if new_ranking := second.ranking.get(name):
            tests[name] = paired.test_of_ranking(old_ranking, new_ranking)
            # A row that falls to the bottom costs a ranking at most what it costs the recall.
            worst_rows[name] = worst_rows[f"recall_{split_name(name)[1]}"]
    for name, worst_row in worst_rows.items():
        if first.settings.metrics[name].higher_is_better:
            tests[name] = paired.with_worst_row(tests[name], worst_row)
    return tests


def _allowing_for_tuning(
    test: PairedTest, name: str, first: MultilabelEstimates, second: MultilabelEstimates
) -> PairedTest:
    """Each end moves by the second model's allowance, and by the first's on the other side."""
    (old_below, old_above), (below, above) = (m.tuning_allowance(name) for m in (first, second))
    if not (old_below or old_above or below or above):
        return test
    margin = first.settings.confidence.t(test.degrees) * test.se
    error = TuningError(below=margin + below + old_above, above=margin + above + old_below)
    return replace(test, tuning_error=error)


def _by_class(outcomes: Outcomes, which: Bools) -> WeightedCounts:
    row, index = np.nonzero(outcomes.true & which[:, None])
    return outcomes.weights.take(row).by(index, outcomes.true.shape[1])


# The Measurement of a multilabel model.


class MultilabelMeasurement(MultilabelEstimates):
    def answers_in(self, rows: GroupedRows) -> NDArray[Any]:
        outcomes = self.outcomes_in(rows)
        return np.column_stack([outcomes.predicted, outcomes.invented > 0])

    def is_right_in(self, rows: GroupedRows) -> Bools:
        return self.outcomes_in(rows).is_right

    def per_class(self, wanted: Collection[int] | None = None) -> dict[str, Metrics]:
        classes = self.sample.facts.classes
        return {classes[index]: self.of_class(index) for index in wanted or range(len(classes))}

    def result(self) -> ModelResult:
        tables = self.outcomes.counts.weight.T.reshape(-1, 2, 2)
        return ModelResult(
            scores=self.output.scores,
            threshold=self.threshold,
            confusion=Confusion(labels=[], matrix=[]),
            class_confusion={
                name: confusion_of((name, f"not {name}"), table)
                for name, table in zip(self.sample.facts.classes, tables, strict=True)
            },
            metrics=self.metrics,
            per_class=self.per_class(),
        )

    def detailed_result(self) -> ModelResult:
        return with_details(self.result(), self)

    def on(self, subset: Sample) -> "MultilabelMeasurement":
        classes = tuple(each.on(OneClass(subset, index)) for index, each in enumerate(self.classes))
        return replace(self, sample=subset, classes=classes)

    def pair(self, other: "MultilabelMeasurement") -> Pairing:
        return pair(self, other)

    def class_tests(self, other: "MultilabelMeasurement") -> Iterator[tuple[str, str, PairedTest]]:
        """Of F1: with several classes a row, a false alarm lowers no recall."""
        labels = self.sample.facts.classes
        for label, first, second in zip(labels, self.classes, other.classes, strict=True):
            if first.counts.weight.any():
                yield label, "f1", first.count_test(second, "f1")

    def both_for_class(
        self, other: "MultilabelMeasurement", index: int
    ) -> tuple[Measurement, Measurement]:
        return self.classes[index], other.classes[index]

    def shortfalls(self, whole: "MultilabelMeasurement") -> Iterator[Shortfall]:
        """The slice's micro recall, against that of the other rows at the same mix of classes."""
        tables = (each.outcomes.counts[:, each.outcomes.is_averaged] for each in (self, whole))
        if recalls := StandardisedRecalls.of(*tables):
            inflation = whole._recall_inflation()
            own_inflation = max(self._recall_inflation(), inflation)
            yield recalls.shortfall("recall_micro", own_inflation, inflation)

    def _recall_inflation(self) -> float:
        """How many true classes are worth one independent draw to the micro recall."""
        recall = self.outcomes.statistics["recall_micro"]
        sizes = self.outcomes.class_sizes[self.outcomes.is_averaged]
        variance = self.design.variance([(self.rows.weights, recall.influence)])
        if not has_spread(recall.value, variance.se):
            return max(sizes.effective_rows / self._independent_rows("recall_micro"), 1.0)
        independent = recall.value * (1 - recall.value) / sizes.effective_rows
        return max(variance.widened_se(self.settings.confidence) ** 2 / independent, 1.0)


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
        if config.has_bands:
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
        # A class that no row has a label for was tuned on nothing.
        classes = tuple(
            replace(each, own_tuning=None)
            if each.own_tuning and not each.tally.total.weight
            else each
            for each in classes
        )
        return MultilabelMeasurement(sample, model, settings, classes)

    def answers(
        self, sample: Sample, model: str, threshold: Threshold
    ) -> tuple[GroupedRows, NDArray[Any]]:
        """The first class that is predicted or, with none, one past the last."""
        rows = sample.grouped_rows(predicted := predicted_classes(model, threshold, sample.facts))
        sets = rows[predicted]
        return rows, np.where(sets.any(axis=1), sets.argmax(axis=1), sets.shape[1])

    def sides(
        self, sample: Sample, model: str, threshold: Threshold, of_class: int | None
    ) -> tuple[GroupedRows, Bools, Bools]:
        predicted = predicted_classes(model, threshold, sample.facts)
        rows = sample.grouped_rows(TrueClasses(), predicted, *mask_fields(sample.facts))
        if of_class in sample.facts.masked_classes:
            rows = rows.take(rows[IsMasked(of_class)] == 0)
        columns = sample.facts.is_averaged if of_class is None else [of_class]
        has_class, is_flagged = (
            np.asarray(each[:, columns].any(axis=1))
            for each in (rows[TrueClasses()], judged_answers(rows, predicted))
        )
        return rows, has_class, is_flagged

    def main_scores(
        self, sample: Sample, model: str, threshold: float | None = None
    ) -> tuple[GroupedRows, Floats, Bools]:
        """The top score, which forecasts that the row has its class."""
        top, is_true = ScoreSummary(model, "top"), TopClassIsTrue(model)
        rows = sample.grouped_rows(top, is_true)
        return rows, rows[top], rows[is_true] == 1

    def class_mix(self, sample: Sample) -> ClassMix:
        rows = sample.grouped_rows(TrueClasses(), *mask_fields(sample.facts))
        has_any = np.asarray(rows[TrueClasses()].any(axis=1), np.int8)
        without, others = rows.weights.by(has_any, 2).weight
        share = float(without / (without + others or 1))
        mix = ClassMix(class_sizes(sample), total_size(sample), share_without_class=share)
        if (masked := masked_cells(rows)) is None:
            return mix
        row, index = np.nonzero(masked)
        return replace(mix, masked=rows.weights.take(row).by(index, masked.shape[1]))

    def accuracy_and_baseline(
        self, model: ModelResult, data: Data
    ) -> tuple[float | None, float | None, str | None]:
        """The accuracy is that of all the yes-or-no decisions, and no one class is the answer."""
        loss = model.metrics["hamming_loss"].value
        return None if loss is None else 1 - loss, 1 - _constant_hamming_loss(data), None

    def no_skill(self, metrics: Mapping[str, Metric], data: Data) -> dict[str, float | None]:
        """The best constant answer is every class for F1, and the usual ones for Hamming loss."""
        shares = averaged_shares(data)
        f1 = 2 * shares / (1 + shares)
        return no_skill_of_each(metrics, data, are_exclusive=False) | {
            "f1_macro": float(f1.mean()) if len(f1) else None,
            "f1_weighted": float(np.average(f1, weights=shares)) if len(f1) else None,
            "hamming_loss": _constant_hamming_loss(data),
        }


def _constant_hamming_loss(data: Data) -> float:
    """Of always predicting just the classes that most rows have."""
    return sum(min(share, 1 - share) for share in data.shares.values()) / len(data.classes)
