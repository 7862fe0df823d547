"""Cells that list any number of classes: real lists, lists written as text, or separated names."""

import narwhals as nw
import polars as pl

from reportgen.config.job import Job
from reportgen.engines.engine import Frame
from reportgen.errors import quoted
from reportgen.prepare.plan import PlannedColumn, TablePlan
from reportgen.sources.lists import LIST_MARK, SEPARATORS, is_bracketed, names_in
from reportgen.sources.spelling import PADDING, class_key, tidy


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
