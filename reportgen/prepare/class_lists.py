"""Several classes to a row, as they are written: in lists, or in a column for each class."""

from collections.abc import Iterator

import narwhals as nw
import polars as pl

from reportgen.config.job import Job, KeyPath
from reportgen.core.errors import InputError, listing, quoted
from reportgen.engines.engine import Engine, Frame, first_rows
from reportgen.engines.summaries import balanced_sum
from reportgen.prepare.plan import ColumnPlan, PlannedColumn, TablePlan
from reportgen.sources.spelling import (
    LIST_MARK,
    MISSING,
    PADDING,
    SEPARATORS,
    class_key,
    folded,
    is_bracketed,
    names_in,
    pattern_of,
    tidy,
)
from reportgen.sources.table import ColumnKind, SourceColumn, bad_cell

# Cells that list any number of classes: real lists, lists written as text, or separated names.
MASK_MARK = "\x01"  # before the name of a class that a row has no label for


def with_empty_lists(frame: Frame, table_plan: TablePlan) -> Frame:
    """Makes each empty cell of text an empty list. In a column of lists, it stays missing."""
    for column in table_plan.columns.values():
        if column.kind == "classes" and not holds_lists(table_plan.table.head(column.name)):
            text = nw.col(column.alias).cast(nw.String).fill_null("")
            is_empty = text.str.strip_chars(PADDING) == ""
            filled = nw.when(is_empty).then(nw.lit(LIST_MARK)).otherwise(text)
            frame = frame.with_columns(filled.alias(column.alias))
    return frame


def holds_lists(head: pl.Series) -> bool:
    """Whether a column's first values are lists, or are all written as lists."""
    if head.dtype.is_nested():
        return True
    texts = head.drop_nulls().cast(pl.String)
    return len(texts) > 0 and all(is_bracketed(tidy(text)) for text in texts)


def lists_in(job: Job, column: PlannedColumn, texts: list[str]) -> dict[str, list[str]]:
    """The names in each of a column's texts. Refuses what could be read in two ways."""
    separator = job.config.labels.split
    lists = {text: names_in(text, separator) for text in texts}
    if _are_indicator_vectors(list(lists.values())):
        return _from_indicator_vectors(job, column, lists)
    stated = set(map(class_key, job.config.classes))
    plain = (text for text in texts if not (text[0] == LIST_MARK or is_bracketed(tidy(text))))
    names = {name for text in plain for name in lists[text]}
    keys = set(map(class_key, names))
    for name in sorted(name for name in names if class_key(name) not in stated):
        for mark in (*SEPARATORS, " "):
            is_list = {class_key(part) for part in name.split(mark)} <= keys
            if mark in name and (is_list or not (separator or mark == " ")):
                raise job.refusal(
                    ("labels", "split"),
                    f"{column} holds {quoted(name)}, which looks like several classes. State "
                    f'what separates them, as in split: "{mark}". If it is one class, list all '
                    "the classes in `classes`.",
                )
    return lists


def _are_indicator_vectors(lists: list[list[str]]) -> bool:
    """Whether all the lists have one length, of 2 or more, and hold only 0 and 1."""
    if len({len(names) for names in lists}) != 1 or len(lists[0]) < 2:
        return False
    return all(class_key(name) in ("0", "1") for names in lists for name in names)


def _from_indicator_vectors(
    job: Job, column: PlannedColumn, lists: dict[str, list[str]]
) -> dict[str, list[str]]:
    classes, size = job.config.classes, len(next(iter(lists.values())))
    if len(classes) != size:
        raise job.refusal(
            column.column.key,
            f"{column} holds a 0 or 1 for each of {size:,} classes. List them in `classes`, in "
            "that order.",
        )
    return {
        text: [name for name, flag in zip(classes, flags, strict=True) if class_key(flag) == "1"]
        for text, flags in lists.items()
    }


# One column of 0 and 1 for each class, read as if it were one column that names the classes.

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
    """Adds the names of the classes that are 1. They are missing if any of the cells is.

    But a review's multilabel truth is missing only if all are. Otherwise the name of each class
    whose cell is missing follows, after a MASK_MARK.
    """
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
        masks = []
        if column is plan.label and column.lists_classes and plan.time is None:
            is_known = ~nw.all_horizontal(*(nw.col(s).is_null() for s in states), ignore_nulls=True)
            masks = [
                nw.when(nw.col(state).is_null())
                .then(nw.lit(MASK_MARK + name))
                .otherwise(nw.lit(""))
                for state, (name, _) in zip(states, column.indicators, strict=True)
            ]
        listed = nw.when(is_known).then(nw.concat_str(nw.lit(mark), *names, *masks))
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
