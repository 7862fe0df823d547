"""What each model made of each prepared row, as expressions that any engine can compute."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from math import isfinite
from statistics import median

import narwhals as nw

from reportgen.config.schema import TaskName
from reportgen.engines.label_sets import least_values
from reportgen.engines.prepared import LABEL, PreparedRows
from reportgen.fields import (
    CONFIDENCE_STEPS,
    AnswerCode,
    PredictedClasses,
    Prediction,
    Score,
    TrueClasses,
)
from reportgen.result.model import ModelResult
from reportgen.tasks.binary.decision_rule import DecisionRule, oriented
from reportgen.tasks.multilabel.thresholds import answer_fields, predicted_classes

UNKNOWN, ABSTAINED = -1.0, -2.0  # as confidences, these put a row after all that have one


@dataclass(frozen=True)
class RowAnswer:
    answer: nw.Expr  # class indices, as text with spaces between them
    is_wrong: nw.Expr
    score: nw.Expr | None
    confidence: nw.Expr  # in the answer; it only orders the rows


class RowAnswers(ABC):
    """Reads the models' answers from the prepared rows of one task."""

    def __init__(self, prepared: PreparedRows) -> None:
        self.prepared = prepared

    def shared_columns(self) -> dict[str, nw.Expr]:
        """The columns to add before any RowAnswer is computed."""
        return {}

    def true_classes(self) -> nw.Expr:
        """The row's class indices, in the form of `RowAnswer.answer`."""
        return nw.col(LABEL).cast(nw.String)

    @abstractmethod
    def of_model(self, model: str, result: ModelResult, confidence: str | None) -> RowAnswer:
        """`confidence` is the column that holds the model's own, if it has one."""


Parts = tuple[nw.Expr, nw.Expr | None, nw.Expr | None]  # the answer, its score and its confidence


class _OneClassARow(RowAnswers):
    def of_model(self, model: str, result: ModelResult, confidence: str | None) -> RowAnswer:
        answer, score, sure = self._parts(model, result)
        if confidence:
            score = sure = nw.col(confidence)
        sure = nw.lit(UNKNOWN) if sure is None else sure.fill_null(UNKNOWN)
        if abstained := self.prepared.columns.get(AnswerCode(model, "abstained")):
            sure = nw.when(nw.col(abstained) > 0).then(ABSTAINED).otherwise(sure)
        is_wrong = answer != nw.col(LABEL)
        return RowAnswer(answer.cast(nw.Int32).cast(nw.String), is_wrong, score, sure)

    @abstractmethod
    def _parts(self, model: str, result: ModelResult) -> Parts: ...


class _TwoClasses(_OneClassARow):
    def _parts(self, model: str, result: ModelResult) -> Parts:
        columns, positive = self.prepared.columns, self.prepared.facts.positive or 0
        if Score(model) not in columns:
            return nw.col(columns[Prediction(model)]), None, None
        score, output = nw.col(columns[Score(model)]), self.prepared.facts.outputs[model]
        threshold = DecisionRule.of(model, result.threshold).threshold
        if threshold is not None:
            answer = nw.when(score >= threshold).then(positive).otherwise(1 - positive)
        else:
            answer, implied = nw.col(columns[Prediction(model)]), result.implied_cut
            threshold = oriented(implied.value or 0.0, output) if implied else 0.0
        is_bounded = output.is_bounded
        for_positive = score + float(output.reversed) if is_bounded else _squeezed(score, threshold)
        sure = nw.when(nw.col(LABEL) == positive).then(1.0 - for_positive).otherwise(for_positive)
        return answer, 0.0 - score if output.reversed else score, sure


class _ManyClasses(_OneClassARow):
    def shared_columns(self) -> dict[str, nw.Expr]:
        columns, facts = self.prepared.columns, self.prepared.facts
        return {
            self._top_column(model): nw.max_horizontal(
                *(columns[Score(model, at)] for at in range(len(facts.classes)))
            )
            for model in facts.outputs
            if Score(model, 0) in columns
        }

    def _top_column(self, model: str) -> str:
        return f"top_score_{list(self.prepared.facts.outputs).index(model)}"

    def _parts(self, model: str, result: ModelResult) -> Parts:
        columns, facts = self.prepared.columns, self.prepared.facts
        said = columns.get(Prediction(model))
        if Score(model, 0) not in columns:
            assert said, "a model has a prediction or scores"
            if not (code := columns.get(AnswerCode(model, "confidence"))):
                return nw.col(said), None, None
            step = nw.when(nw.col(code) >= 0).then(nw.col(code) // 2 / CONFIDENCE_STEPS)
            return nw.col(said), step, step
        scores = [nw.col(columns[Score(model, at)]) for at in range(len(facts.classes))]
        top = nw.col(self._top_column(model))
        winners = (nw.when(score == top).then(at) for at, score in enumerate(scores))
        answer = nw.col(said) if said else nw.min_horizontal(*winners)
        return answer, top, top if facts.outputs[model].is_bounded else _squeezed(top)


class _LabelSets(RowAnswers):
    def true_classes(self) -> nw.Expr:
        return _listed(_memberships(self.prepared, TrueClasses()))

    def of_model(self, model: str, result: ModelResult, confidence: str | None) -> RowAnswer:
        """The score is that of the class which the model is most confidently wrong about."""
        prepared = self.prepared
        truth = _memberships(prepared, TrueClasses())
        predicted = predicted_classes(model, result.threshold, prepared.facts)
        said = _memberships(prepared, predicted)
        wrong = [has != is_said for has, is_said in zip(truth, said, strict=True)]
        if Prediction(model) in answer_fields(predicted, prepared.facts):
            said.append(nw.col(prepared.columns[Prediction(model)]) == len(truth))
            wrong.append(said[-1])
        is_wrong = nw.any_horizontal(*wrong, ignore_nulls=True)
        if Score(model, 0) not in prepared.columns:
            return RowAnswer(_listed(said), is_wrong, None, nw.lit(UNKNOWN))
        scores = [nw.col(prepared.columns[Score(model, at)]) for at in range(len(truth))]
        cells = list(zip(scores, truth, said, strict=False))
        of_alarm = false_alarm = nw.max_horizontal(*(nw.when(p & ~t).then(s) for s, t, p in cells))
        of_miss = miss = nw.min_horizontal(*(nw.when(t & ~p).then(s) for s, t, p in cells))
        if not prepared.facts.outputs[model].is_bounded:
            middle = median(predicted.thresholds or [0.0])
            of_alarm, of_miss = _squeezed(false_alarm, middle), _squeezed(miss, middle)
        is_miss = (1.0 - of_miss > of_alarm.fill_null(UNKNOWN)).fill_null(False)
        score = nw.when(is_miss).then(miss).otherwise(false_alarm)
        return RowAnswer(_listed(said), is_wrong, score, nw.max_horizontal(of_alarm, 1.0 - of_miss))


ROW_ANSWERS: dict[TaskName, type[RowAnswers]] = {
    "binary": _TwoClasses,
    "multiclass": _ManyClasses,
    "multilabel": _LabelSets,
}


def _memberships(prepared: PreparedRows, wanted: TrueClasses | PredictedClasses) -> list[nw.Expr]:
    least = least_values(wanted, len(prepared.facts.classes))
    return [nw.col(prepared.columns[field]) >= value for field, value in least.items()]


def _listed(memberships: list[nw.Expr]) -> nw.Expr:
    indices = (nw.when(is_in).then(nw.lit(str(at))) for at, is_in in enumerate(memberships))
    return nw.concat_str(*indices, separator=" ", ignore_nulls=True).fill_null("")


def _squeezed(score: nw.Expr, threshold: float = 0.0) -> nw.Expr:
    """Any score, in the same order, between 0 and 1, with the threshold at a half."""
    beyond = score - threshold if isfinite(threshold) else score
    return 0.5 + 0.5 * beyond / (1.0 + beyond.abs())
