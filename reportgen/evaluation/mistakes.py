"""The rows that models get wrong: all of them for mistakes.csv, and a few as examples."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from math import isfinite
from statistics import median
from typing import Any

import narwhals as nw
import polars as pl

from reportgen.config.job import Job
from reportgen.config.schema import TaskName
from reportgen.core.errors import InputError
from reportgen.engines.engine import LABEL, ROW, Engine, Frame, PreparedRows, one_per_row, reduce
from reportgen.engines.summaries import least_values
from reportgen.prepare.load import LoadedRows
from reportgen.prepare.plan import ColumnPlan, PlannedColumn
from reportgen.prepare.planning import mistake_columns
from reportgen.result.model import ModelResult
from reportgen.result.report import Example, Examples, Result
from reportgen.sample.facts import Facts
from reportgen.sample.fields import (
    CONFIDENCE_STEPS,
    AnswerCode,
    IsMasked,
    PredictedClasses,
    Prediction,
    Score,
    TrueClasses,
)
from reportgen.sources.local_table import LocalTable
from reportgen.sources.spelling import LIST_MARK
from reportgen.tasks.binary.decision_rule import DecisionRule, oriented
from reportgen.tasks.multilabel.estimates import answer_fields, predicted_classes

# What each model made of each prepared row, as expressions that any engine can compute.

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
        for index in prepared.facts.masked_classes:
            said[index] = said[index] & ~nw.col(prepared.columns[IsMasked(index)])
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


MOST_MISTAKES = 10_000
LONGEST_IN_EXAMPLE = 500
NO_ANSWER = "(abstained)"

CsvColumn = tuple[str, Sequence[Any]]  # a head and its cells


@dataclass(frozen=True)
class _WorstRows:
    total: int  # without the limit
    rows: list[int]  # each one's ROW
    columns: list[CsvColumn]  # from the id, if there is one, onwards
    table: LocalTable | None  # with no id: the labels' table, whose lines name the rows


class Mistakes:
    """A review's wrong rows: the most confident errors first, up to MOST_MISTAKES.

    Rows that fit in memory are picked at once, so that the rest can be freed. Other rows stay
    with their engine, which is spared the passes until the list is asked for.
    """

    def __init__(self, job: Job, loaded: LoadedRows, result: Result) -> None:
        self._result = result
        self._pick: Callable[[], _WorstRows] = partial(_pick, job, loaded, result)
        if loaded.engine.keeps_rows:
            try:
                worst = self._pick()
                self._pick = lambda: worst
            except InputError as error:  # it concerns only those who write the list
                self._pick = partial(_refuse, str(error))

    def columns(self) -> list[CsvColumn]:
        """The columns of mistakes.csv. Raises an InputError if the rows cannot be named."""
        worst = self._pick()
        return [
            ("mistake_rank", range(1, len(worst.rows) + 1)),
            ("mistakes_in_all", [worst.total] * len(worst.rows)),
            *(_lines(worst.table, worst.rows, self._result) if worst.table else []),
            *worst.columns,
        ]


def examples_of(job: Job, loaded: LoadedRows, result: Result) -> Examples | None:
    """The most confident errors of the model that page 1 is about; None if it makes none."""
    plan, facts, model = loaded.plan, loaded.prepared.facts, result.conclusions.focus
    assert model is not None, "a review has labels"
    table = None if job.config.labels.id else _table_with_lines(job, plan)
    ids, copied = mistake_columns(job.config, plan)
    at = list(plan.models).index(model)
    wrong = _with_answers(job, plan, loaded.prepared, result).filter(nw.col(f"wrong_{at}"))
    ordered = wrong.sort(f"sure_{at}", ROW, descending=[True, False])
    rows = loaded.engine.collect(ordered.head(job.config.document.examples))
    if rows.is_empty():
        return None
    places = [_as_read(rows, each) for each in ids]
    places += _lines(table, rows[ROW].to_list(), result) if table else []
    columns = [_as_read(rows, each) for each in copied]
    answers = {name: _answers(plan, rows, facts, name) for name in (model, result.baseline)}
    scores = rows[f"score_{at}"].to_list() if f"score_{at}" in rows else [None] * len(rows)
    examples = [
        Example(
            place=[_cut(cells[row]) for _, cells in places],
            actual=_cut(label),
            predicted={
                name: None if said[row] == NO_ANSWER else _cut(said[row])
                for name, said in answers.items()
            },
            score=score if score is not None and isfinite(score) else None,
            cells=[_cut(cells[row]) for _, cells in columns],
        )
        for row, (label, score) in enumerate(zip(_labels(job, loaded, rows), scores, strict=True))
    ]
    return Examples(
        model=model,
        placed_by=[head for head, _ in places],
        columns=[head for head, _ in columns],
        rows=examples,
    )


def _cut(cell: object) -> str:
    text = "" if cell is None else f"{cell:.15g}" if isinstance(cell, float) else str(cell)
    return text if len(text) <= LONGEST_IN_EXAMPLE else f"{text[: LONGEST_IN_EXAMPLE - 1]}…"


def _lines(table: LocalTable, rows: list[int], result: Result) -> list[CsvColumn]:
    """A cell may span lines, so they are counted in the file: too slow to do unasked."""
    with suppress(OSError):
        if {each.sha256 for each in result.inputs}.issuperset(table.file_hashes()):
            places = table.lines(rows)
            lines: CsvColumn = ("line", [line for _, line in places])
            files: CsvColumn = ("file", [file for file, _ in places])
            return [lines] if set(files[1]) <= {table.name} else [files, lines]
    raise InputError("The inputs have changed since they were evaluated. Evaluate them again.")


def _refuse(problem: str) -> _WorstRows:
    raise InputError(problem)


def _pick(job: Job, loaded: LoadedRows, result: Result) -> _WorstRows:
    plan, facts = loaded.plan, loaded.prepared.facts
    table = None if job.config.labels.id else _table_with_lines(job, plan)
    ids, copied = mistake_columns(job.config, plan)
    answered = _with_answers(job, plan, loaded.prepared, result)
    rows, total = _worst_rows(loaded.engine, answered, len(plan.models))
    columns = [
        *(_as_read(rows, each) for each in ids),
        ("label", _labels(job, loaded, rows)),
        *_of_models(plan, rows, facts, result.baseline),
        *(_as_read(rows, each) for each in copied),
    ]
    return _WorstRows(total, rows[ROW].to_list(), columns, table)


def _table_with_lines(job: Job, plan: ColumnPlan) -> LocalTable:
    table = plan.tables[0].table
    if isinstance(table, LocalTable) and table.is_ordered:
        return table
    raise job.refusal(
        ("labels", "id"),
        f"the rows of {table.name} have no line numbers here, so a list of mistakes needs an id. "
        "Name its column.",
    )


def _with_answers(job: Job, plan: ColumnPlan, prepared: PreparedRows, result: Result) -> Frame:
    """The reported rows, with each model's answer, score, and whether and how surely it errs."""
    frame = prepared.reported()
    answers = ROW_ANSWERS[prepared.facts.task](prepared)
    if shared := answers.shared_columns():
        frame = frame.with_columns(**shared)
    values = {"truth": answers.true_classes()}
    for at, (name, columns) in enumerate(plan.models.items()):
        own = columns.score.alias if columns.score and job.config.models[name].confidence else None
        each = answers.of_model(name, result.models[name], own)
        values |= {f"answer_{at}": each.answer, f"wrong_{at}": each.is_wrong}
        values[f"sure_{at}"] = nw.when(each.is_wrong).then(each.confidence).otherwise(ABSTAINED)
        if each.score is not None:
            values[f"score_{at}"] = each.score
    return frame.select(*plan.carried, **values)


def _worst_rows(engine: Engine, frame: Frame, models: int) -> tuple[pl.DataFrame, int]:
    """The rows to list, and how many there are in all."""
    erring = nw.sum_horizontal(nw.col(f"wrong_{at}").cast(nw.Int32) for at in range(models))
    surest = nw.max_horizontal(f"sure_{at}" for at in range(models))
    wrong = frame.with_columns(erring=erring, surest=surest).filter(nw.col("erring") > 0)
    total = reduce(engine, wrong, [], {"total": ("sum", one_per_row())}).item() or 0
    ordered = wrong.sort("surest", "erring", ROW, descending=[True, True, False])
    return engine.collect(ordered.head(MOST_MISTAKES)), total


def _labels(job: Job, loaded: LoadedRows, rows: pl.DataFrame) -> list[str | None]:
    """Each row's true classes; as typed, where several were pooled into the rest."""
    facts = loaded.prepared.facts
    if facts.pooled and job.config.labels.column:
        return rows[loaded.plan.label.alias].to_list()
    return _named(rows["truth"], facts)


def _as_read(rows: pl.DataFrame, column: PlannedColumn) -> CsvColumn:
    return column.column.name, rows[column.alias].to_list()


def _named(indices: pl.Series, facts: Facts) -> list[str | None]:
    """The classes that each cell lists; None for an answer that is no class."""
    names = {str(index): name for index, name in enumerate(facts.classes)}
    return [
        "|".join(names[each] for each in listed) if names.keys() >= set(listed) else None
        for listed in map(str.split, indices)
    ]


def _of_models(
    plan: ColumnPlan, rows: pl.DataFrame, facts: Facts, baseline: str
) -> Iterator[CsvColumn]:
    changes: Mapping[tuple[bool, bool], str] = {(True, False): "fixed", (False, True): "broken"}
    was_wrong = rows[f"wrong_{list(plan.models).index(baseline)}"]
    for at, name in enumerate(plan.models):
        yield f"{name} answer", _answers(plan, rows, facts, name)
        if f"score_{at}" in rows:
            yield f"{name} score", rows[f"score_{at}"].to_list()
        if name != baseline:
            pairs = zip(was_wrong, rows[f"wrong_{at}"], strict=True)
            yield f"{name} change", [changes.get(pair) for pair in pairs]


def _answers(plan: ColumnPlan, rows: pl.DataFrame, facts: Facts, model: str) -> list[str | None]:
    indices = rows[f"answer_{list(plan.models).index(model)}"]
    prediction = plan.models[model].prediction
    typed = rows[prediction.alias] if prediction else [None] * len(rows)
    return [
        known if known is not None else _not_a_class(index, text, facts)
        for known, index, text in zip(_named(indices, facts), indices, typed, strict=True)
    ]


def _not_a_class(index: str, typed: str | None, facts: Facts) -> str | None:
    """An invalid answer is shown as it was typed."""
    if str(len(facts.classes)) not in index.split():
        return NO_ANSWER
    return typed and typed.removeprefix(LIST_MARK).replace(LIST_MARK, "|")
