"""The rows that some model gets wrong. They are kept beside a Result, which holds no row."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

import narwhals as nw
import polars as pl

from reportgen.config.job import Job
from reportgen.engines.engine import ROW, Engine, Frame, one_per_row, reduce
from reportgen.engines.prepared import PreparedRows
from reportgen.errors import InputError
from reportgen.evaluation.row_answers import ABSTAINED, ROW_ANSWERS
from reportgen.facts import Facts
from reportgen.fields import SampleName
from reportgen.prepare.load import LoadedRows
from reportgen.prepare.plan import ColumnPlan, PlannedColumn
from reportgen.prepare.planning import mistake_columns
from reportgen.result.report import Result
from reportgen.sources.lists import LIST_MARK
from reportgen.sources.local_table import LocalTable

MOST_MISTAKES = 10_000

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
        self.input_paths = {(job.folder / each.path).resolve() for each in result.inputs}
        self._hashes = {each.sha256 for each in result.inputs}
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
            *(self._lines(worst.table, worst.rows) if worst.table else []),
            *worst.columns,
        ]

    def _lines(self, table: LocalTable, rows: list[int]) -> list[CsvColumn]:
        """A cell may span lines, so they are counted in the file: too slow to do unasked."""
        with suppress(OSError):
            if self._hashes.issuperset(table.file_hashes()):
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
    truth = rows[plan.label.alias] if facts.pooled and job.config.labels.column else None
    columns = [
        *(_as_read(rows, each) for each in ids),
        ("label", _named(rows["truth"], facts) if truth is None else truth.to_list()),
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
        f"the rows of {table.name} have no line numbers here, so mistakes.csv needs an id. "
        "Name its column.",
    )


def _with_answers(job: Job, plan: ColumnPlan, prepared: PreparedRows, result: Result) -> Frame:
    """The reported rows, with each model's answer, score, and whether and how surely it errs."""
    frame, judged = prepared.frame, prepared.facts.judged_sample
    if judged is not None:
        frame = frame.filter(nw.col(prepared.columns[SampleName()]) == judged)
    for mark in prepared.tuning.values():
        frame = frame.filter(~nw.col(mark))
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
    for at, (name, columns) in enumerate(plan.models.items()):
        indices = rows[f"answer_{at}"]
        typed = rows[columns.prediction.alias] if columns.prediction else [None] * len(rows)
        answers = [
            known if known is not None else _not_a_class(index, text, facts)
            for known, index, text in zip(_named(indices, facts), indices, typed, strict=True)
        ]
        yield f"{name} answer", answers
        if f"score_{at}" in rows:
            yield f"{name} score", rows[f"score_{at}"].to_list()
        if name != baseline:
            pairs = zip(was_wrong, rows[f"wrong_{at}"], strict=True)
            yield f"{name} change", [changes.get(pair) for pair in pairs]


def _not_a_class(index: str, typed: str | None, facts: Facts) -> str | None:
    """An invalid answer is shown as it was typed."""
    if str(len(facts.classes)) not in index.split():
        return "(abstained)"
    return typed and typed.removeprefix(LIST_MARK).replace(LIST_MARK, "|")
