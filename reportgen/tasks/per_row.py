"""What a model forecasts and gets wrong in each row, in one form for every task."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reportgen.config.schema import TaskName
from reportgen.core.weights import Bools, Floats
from reportgen.result.model import Threshold
from reportgen.result.segments import ErrorKind
from reportgen.sample.fields import (
    UNLABELLED,
    AnswerCode,
    Field,
    HasClass,
    Prediction,
    Score,
    ScoreSummary,
)
from reportgen.sample.rows import GroupedRows, Sample
from reportgen.tasks.binary.decision_rule import DecisionRule
from reportgen.tasks.binary.measurement import BinaryMeasurement
from reportgen.tasks.designs import rows_for_design
from reportgen.tasks.multiclass.task import MulticlassMeasurement
from reportgen.tasks.multilabel.estimates import predicted_classes
from reportgen.tasks.multilabel.task import MultilabelMeasurement
from reportgen.tasks.task import Measurement

# What a model gets wrong in each row, in one form for every task. `discover` searches it.


@dataclass(frozen=True)
class Decision:
    """One choice that a model makes in every row: of its class or, if multilabel, about one."""

    answer: NDArray[Any]  # whole numbers from 0
    score: Floats | None  # what the answer rests on
    errors: Mapping[ErrorKind, Bools]


@dataclass(frozen=True)
class RowErrors:
    decisions: list[Decision]
    # Losses by which two models are compared. The first exists only for probabilities.
    squared_error: Floats | None
    answer_loss: Floats
    metrics: Mapping[ErrorKind, str]  # the metric that each kind of error lowers
    score_offset: float = 0.0  # a reversed probability comes negated

    def promised(self, kind: ErrorKind) -> Floats | None:
        """How many misses, or false alarms, each row's probabilities expect; None without any."""
        if self.squared_error is None:
            return None
        total = np.zeros(len(self.answer_loss))
        for each in self.decisions:
            assert each.score is not None
            chance = each.score + self.score_offset
            total += (
                (each.answer == 0) * chance
                if kind == "misses"
                else (each.answer == 1) * (1 - chance)
            )
        return total

    def count(self, kind: ErrorKind) -> Floats:
        """How many errors of this kind each row has."""
        return np.asarray(sum(each.errors[kind].astype(np.float64) for each in self.decisions))


def _yes_or_no(has: Bools, flags: Bools, score: Floats | None) -> Decision:
    errors: dict[ErrorKind, Bools] = {
        "errors": has != flags,
        "misses": has & ~flags,
        "false_alarms": flags & ~has,
    }
    return Decision(flags, score, errors)


def _of_two_classes(sample: Sample, model: str, threshold: Threshold) -> RowErrors:
    output, rule = sample.facts.outputs[model], DecisionRule.of(model, threshold)
    rows = sample.grouped_rows(rule.field, *[Score(model)] * output.can_rank)
    has, flags = rows.label == sample.facts.positive, rule.flags(rows, sample.facts.positive)
    score = rows[Score(model)] if output.can_rank else None
    squared = None
    if score is not None and output.scores == "probabilities":
        squared = (has - (score + output.reversed)) ** 2
    # The classes count alike, or a model that stops flagging a rare one would seem to gain.
    rate = rows.weights.by(has.astype(np.intp), 2).shares[1]
    return RowErrors(
        [_yes_or_no(has, flags, score)],
        squared,
        np.where(has, 1 - rate, rate) * (has != flags),
        {"errors": "accuracy", "misses": "recall", "false_alarms": "precision"},
        float(output.reversed),
    )


def _of_many_classes(sample: Sample, model: str, threshold: Threshold) -> RowErrors:
    output, confidence = sample.facts.outputs[model], AnswerCode(model, "confidence")
    rows = sample.grouped_rows(Prediction(model))
    answer, score, squared = rows[Prediction(model)], None, None
    if output.can_rank:
        top, own = ScoreSummary(model, "top"), ScoreSummary(model, "of_label")
        scores = sample.grouped_rows(top, own, squares := ScoreSummary(model, "sum_of_squares"))
        score = scores[top]
        if output.scores == "probabilities":
            squared = 1 - 2 * scores[own] + scores[squares]
    elif confidence in sample.facts.answer_codes:
        score = sample.grouped_rows(confidence)[confidence] // 2
    is_wrong = answer != rows.label
    decision = Decision(answer, score, {"errors": is_wrong})
    return RowErrors([decision], squared, 1.0 * is_wrong, {"errors": "accuracy"})


def _of_label_sets(sample: Sample, model: str, threshold: Threshold) -> RowErrors:
    output = sample.facts.outputs[model]
    predicted = predicted_classes(model, threshold, sample.facts)
    said = sample.grouped_rows(predicted)[predicted]
    decisions, squared, wrong = [], np.zeros(len(said)), np.zeros(len(said))
    for index in range(len(sample.facts.classes)):
        rows = sample.grouped_rows(HasClass(index), *[Score(model, index)] * output.can_rank)
        has, is_known = rows[HasClass(index)] == 1, rows[HasClass(index)] != UNLABELLED
        score = rows[Score(model, index)] if output.can_rank else None
        flags = said[:, index] & is_known
        # Cells with no label have an answer of their own, and so are compared with no other.
        errors = _yes_or_no(has, flags, score).errors
        decisions.append(Decision(np.where(is_known, flags, np.int8(2)), score, errors))
        wrong += errors["errors"]
        if score is not None and output.scores == "probabilities":
            squared += is_known * (has - score) ** 2
    return RowErrors(
        decisions,
        squared if output.scores == "probabilities" else None,
        wrong,
        {"errors": "f1_micro", "misses": "recall_micro", "false_alarms": "precision_micro"},
    )


_BY_TASK: dict[TaskName, Callable[[Sample, str, Threshold], RowErrors]] = {
    "binary": _of_two_classes,
    "multiclass": _of_many_classes,
    "multilabel": _of_label_sets,
}


def row_errors(sample: Sample, model: str, threshold: Threshold) -> RowErrors:
    """The model's errors in each row of a sample that is in memory."""
    return _BY_TASK[sample.facts.task](sample, model, threshold)


# What a model's scores forecast, in one form for every task. Slices are judged against it.


@dataclass(frozen=True)
class Risks:
    """Each row's score for one event: that it has a class, or that its answer is wrong."""

    label: str | None  # the class; None for a wrong answer
    rows: GroupedRows
    score: Floats  # higher is likelier
    is_probability: bool
    came_about: Bools
    is_flagged: Bools


def risks_of(measured: Measurement, *fields: Field) -> Iterator[Risks]:
    """One for each decision that the model's scores make. The rows have `fields` and clusters."""
    facts = measured.sample.facts
    if isinstance(measured, MultilabelMeasurement):
        for each, is_averaged in zip(measured.classes, facts.is_averaged, strict=True):
            yield from risks_of(each, *fields) if is_averaged else ()
    elif isinstance(measured, BinaryMeasurement) and measured.output.can_rank:
        rule, output, positive = measured.rule, measured.output, facts.positive
        rows = rows_for_design(measured.sample, rule.score, rule.field, *fields)
        yield Risks(
            facts.classes[positive or 0],
            rows,
            rows[rule.score] + output.reversed,
            output.scores == "probabilities",
            rows.label == positive,
            rule.flags(rows, positive),
        )
    elif isinstance(measured, MulticlassMeasurement) and measured.output.can_rank:
        top = ScoreSummary(measured.model, "top")
        rows = rows_for_design(measured.sample, top, *measured.answer_fields, *fields)
        is_probability = measured.output.scores == "probabilities"
        is_wrong = ~measured.is_right_in(rows)
        yield Risks(None, rows, 1 - rows[top], is_probability, is_wrong, np.zeros_like(is_wrong))
