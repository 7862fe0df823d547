"""One column of 0 and 1 for each class, read as if it were one column that names the classes."""

from collections.abc import Iterator

import narwhals as nw
import polars as pl

from reportgen.config.job import Job, KeyPath
from reportgen.engines.engine import Engine, Frame, first_rows
from reportgen.engines.summaries import balanced_sum
from reportgen.errors import InputError, listing, quoted
from reportgen.prepare.plan import ColumnPlan, PlannedColumn, TablePlan
from reportgen.sources.lists import LIST_MARK
from reportgen.sources.spelling import MISSING, PADDING, folded, pattern_of
from reportgen.sources.table import ColumnKind, SourceColumn, bad_cell

YES = r"^(1([.,]0*)?(e\+?0+)?|true|yes|t|y|是)$"
NO = r"^(0([.,]0*)?(e\+?0+)?|false|no|f|n|否)$"
NEITHER = 2


def plan_indicators(
    job: Job, table_plan: TablePlan, columns: str | dict[str, str], kind: ColumnKind, key: KeyPath
) -> PlannedColumn:
    """Adds the columns of a pattern or a mapping to the plan. Gives the one that they become."""
    names = columns if isinstance(columns, dict) else _matching(job, table_plan, columns, key)
    taken = {name: table_plan.take(column, "text", key).column for name, column in names.items()}
    if len({column.alias for column in taken.values()}) < len(taken):
        raise job.refusal(key, "two classes have the same column. Give each its own.")
    shown = columns if isinstance(columns, str) else ", ".join(columns.values())
    alias = f"t{table_plan.number}_indicated{len(table_plan.indicated)}"
    column = PlannedColumn(table_plan, SourceColumn(shown, kind, alias, key), tuple(taken.items()))
    table_plan.indicated.append(column)
    return column


def is_indicator(head: pl.Series) -> bool:
    """Whether a column's first values are all 0, 1 or missing, in any of their spellings."""
    if head.dtype.is_nested():
        return False
    texts = head.drop_nulls().cast(pl.String).str.strip_chars(PADDING).str.to_lowercase()
    known = texts.filter(~texts.is_in(MISSING))
    return bool(known.str.contains(f"{YES}|{NO}").all())


def _matching(job: Job, table_plan: TablePlan, columns: str, key: KeyPath) -> dict[str, str]:
    table, pattern = table_plan.table, pattern_of(columns)
    is_bare, ignored = columns.strip() == "{class}", list(job.config.labels.ignore)
    taken = {folded(column.name) for column in table_plan.columns.values()}
    taken |= set(map(folded, _named_by_models(job)))
    # `y_{class}` fits `y_pred_cat` too, which belongs to the longer pattern.
    longer = [
        pattern_of(text)
        for text in _named_by_models(job)
        if "{class}" in text and len(text) > len(columns)
    ]
    found = {}
    for name in table.header.names:
        match = pattern.fullmatch(name)
        if not match or folded(name) in taken or any(each.fullmatch(name) for each in longer):
            continue
        head = table.head(name)
        if head.dtype.is_nested():
            continue
        values = head.cast(pl.String)
        if not is_bare or (head.count() and is_indicator(values.filter(~values.is_in(ignored)))):
            found[match[1]] = name
    if len(found) < 2:
        raise job.refusal(
            key,
            f"fewer than two columns of {table.name} fit {quoted(columns)}. "
            f"Its columns are {listing(table.header.names, 30)}.",
        )
    return found


def _named_by_models(job: Job) -> Iterator[str]:
    for model in job.config.models.values():
        scores = model.scores.values() if isinstance(model.scores, dict) else [model.scores]
        yield from filter(None, (*scores, model.prediction, model.score, model.confidence))


def with_indicated_classes(
    job: Job, plan: ColumnPlan, table_plan: TablePlan, engine: Engine, frame: Frame
) -> Frame:
    """Adds the names of the classes that are 1. They are missing if any of the cells is."""
    for column in table_plan.indicated:
        ignore = job.config.labels.ignore if column is plan.label else ()
        states = {
            f"{column.alias}_{at}": _state(source, ignore)
            for at, (_, source) in enumerate(column.indicators)
        }
        frame = engine.persist(frame.with_columns(**states))
        _refuse_bad_cells(job, column, engine, frame, list(states))
        mark = LIST_MARK if column.lists_classes else ""
        names = (
            nw.when(nw.col(state) == 1).then(nw.lit(mark + name)).otherwise(nw.lit(""))
            for state, (name, _) in zip(states, column.indicators, strict=True)
        )
        is_known = ~nw.any_horizontal(*(nw.col(s).is_null() for s in states), ignore_nulls=True)
        listed = nw.when(is_known).then(nw.concat_str(nw.lit(mark), *names))
        frame = engine.persist(frame.with_columns(listed.alias(column.alias)).drop(*states))
    return frame


def _state(column: SourceColumn, ignore: tuple[str, ...]) -> nw.Expr:
    """1, 0, NEITHER, or null where the cell is missing."""
    text = nw.col(column.alias).cast(nw.String).str.strip_chars(PADDING).str.to_lowercase()
    missing = [*MISSING, *(folded(each) + end for each in ignore for end in ("", ".0"))]
    no = nw.when(text.str.contains(NO)).then(0).otherwise(NEITHER)
    state = nw.when(text.str.contains(YES)).then(1).otherwise(no)
    return nw.when(~text.is_in(missing).fill_null(True)).then(state).cast(nw.Int8)


def _refuse_bad_cells(
    job: Job, column: PlannedColumn, engine: Engine, frame: Frame, states: list[str]
) -> None:
    sources = dict(zip(states, (source for _, source in column.indicators), strict=True))
    if found := first_rows(engine, frame, {state: nw.col(state) == NEITHER for state in states}):
        state = min(found, key=found.__getitem__)
        problem = "{value} is neither 0 nor 1. Correct it, or name each class's column."
        if column.column.key[0] == "labels":
            problem += " If it means no label, list it in `labels.ignore`."
        raise bad_cell(column.table, sources[state], found[state], problem)
    values = [nw.col(state).cast(nw.Int32) for state in states]
    ones = balanced_sum([value.fill_null(0) for value in values])
    known = balanced_sum([(~value.is_null()).cast(nw.Int32) for value in values])
    tests = {"zero": known > ones, "partial": (known > 0) & (known < len(states))}
    if not column.lists_classes:
        tests |= {"several": ones > 1, "none": (known == len(states)) & (ones == 0)}
    found = first_rows(engine, frame, tests)
    if "partial" in found and "zero" not in found:
        raise job.refusal(
            column.column.key,
            f"{column} holds empty cells and no 0. An empty cell is a missing value, so write 0 "
            "where a row lacks the class.",
        )
    for fault, what in (("several", "several classes are"), ("none", "no class is")):
        if fault in found:
            place, _ = column.table.cell(sources[states[0]], found[fault])
            raise InputError(
                f"{place}: {what} 1 in {quoted(column.column.name)}. If a row may have any "
                "number of classes, state `task: multilabel`. If not, give each row one 1, or "
                "leave its cells empty."
            )
