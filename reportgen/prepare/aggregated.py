"""Recognises a table whose lines each stand for many rows, as the result of a GROUP BY does."""

import math
from collections.abc import Collection
from dataclasses import dataclass

import polars as pl

from reportgen.config.job import Job
from reportgen.core.errors import InputError, quoted
from reportgen.prepare.plan import ColumnPlan
from reportgen.sources.limits import setting
from reportgen.sources.numbers import numbers_in
from reportgen.sources.spelling import folded
from reportgen.sources.table import SourceTable
from reportgen.sources.words import COUNT, COUNTER, ID, SHARE, WEIGHT, fits, mentions

MOST_COLUMNS = 12
MOSTLY_DISTINCT = 0.75  # of a column's values: it then tells single rows apart
# Single rows that filled this share of the possible combinations would repeat some of them.
DENSE = 0.25


@dataclass(frozen=True)
class CountColumn:
    name: str
    is_certain: bool


def count_column(
    table: SourceTable, classes: Collection[str], scores: Collection[str]
) -> CountColumn | None:
    """The column that seems to count each line's rows. `classes` and `scores` are those in use."""
    names = [name for name in table.header.names if name]
    of_classes, of_scores = set(map(folded, classes)), set(map(folded, scores))
    unused = [
        name
        for name in names
        if folded(name) not in of_classes | of_scores
        and not (fits(COUNTER, name) or fits(SHARE, name))
    ]
    named = [name for name in unused if fits(COUNT, name)]
    # With no telling name, only the one column beside a label and a prediction is in question.
    is_alone = len(unused) == 1 and not scores and not mentions(ID, unused[0])
    candidates = [] if len(names) > MOST_COLUMNS else named or (unused if is_alone else [])
    counts = (name for name in candidates if _are_counts(table.head(name), is_named=bool(named)))
    count = next(counts, None)
    if count is None:
        return None
    others = [name for name in unused if name not in candidates]
    keys = [name for name in names if name in others or folded(name) in of_classes | of_scores]
    if any(
        table.head(name).dtype.is_nested() or table.head(name).dtype == pl.Object for name in keys
    ):
        return None
    lines = pl.DataFrame({name: table.head(name) for name in keys})
    lines = lines.filter(numbers_in(table.head(count)).is_not_null())
    values = {name: lines[name].n_unique() for name in keys}
    telling = [name for name in keys if values[name] > MOSTLY_DISTINCT * lines.height]
    if any(name in others for name in telling):
        return None
    is_grouped = (
        lines.n_unique() == lines.height
        and not any(folded(name) in of_scores for name in telling)
        and (not others or lines.height >= DENSE * math.prod(values.values()))
    )
    if is_grouped:
        return CountColumn(count, is_certain=bool(named) and len(named) == 1)
    return CountColumn(count, is_certain=False) if named and mentions(WEIGHT, count) else None


def _are_counts(head: pl.Series, *, is_named: bool) -> bool:
    """Whether the values could be counts. The run refuses a named column's bad cells."""
    if head.dtype == pl.String:
        head = head.str.replace_all(r"(\d),(\d{3})", "$1$2")
    values = numbers_in(head).drop_nulls()
    numbers = values.filter(values.is_finite())
    if is_named:
        return len(numbers) > len(values) / 2 and not numbers.is_in([0.0, 1.0]).all()
    return bool(((values >= 0) & (values % 1 == 0)).all() and (numbers > 1).any())


def refuse_unused_count(job: Job, plan: ColumnPlan) -> None:
    """Raises an InputError if the lines plainly stand for many rows, and no `count` says so."""
    (table_plan, *others), labels = plan.tables, job.config.labels
    if others or labels.count or labels.weight or labels.id:
        return
    table, columns = table_plan.table, table_plan.columns.values()
    if not any(fits(COUNT, name) for name in table.header.names[:MOST_COLUMNS]):
        return
    classes = [column.name for column in columns if not column.numbers]
    found = count_column(table, classes, [column.name for column in columns if column.numbers])
    if found and found.is_certain:
        raise InputError(
            f"{table.name} has one line for each combination of values, so {quoted(found.name)} "
            f"seems to count its rows. State {setting(job, ('labels', 'count'), found.name)}. If "
            "each line is one row, remove that column."
        )
