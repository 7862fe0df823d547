"""Refuses to pair rows by position when an id or a label on both sides proves the order wrong."""

from itertools import islice

import narwhals as nw
import polars as pl

from reportgen.config.job import Job
from reportgen.engines.engine import ID, ROW, Engine, Frame, first_rows
from reportgen.errors import InputError, quoted
from reportgen.prepare.column_names import ANY_ID, COUNTER, fits
from reportgen.prepare.hint_columns import MAX_COLUMNS_SEEN, MAX_LINES_FOR_IDS
from reportgen.prepare.plan import PlannedColumn, TablePlan
from reportgen.sources.ids import with_id
from reportgen.sources.numbers import numbers_in
from reportgen.sources.table import SourceTable
from reportgen.sources.wording import setting

MAX_SHARED_IDS = 2
MIN_SHARED_SHARE = 0.9  # of the ids; with fewer in common, the columns may number different things
MIN_DISTINCT_TEXTS = 20
FIRST_ROWS = 1_000
SAME_TABLE = ("file", "database", "query", "sheet", "header", "separator")

SharedId = tuple[PlannedColumn, PlannedColumn]  # in the labels file, and in the other


def plan_shared_ids(labels: TablePlan, other: TablePlan) -> list[SharedId]:
    """Adds to both plans the columns that both tables have, and that look like ids."""
    tables = (labels.table, other.table)
    if labels.ids or not all(table.has_header for table in tables):
        return []
    selecting = {column.column.name for side in (labels, other) for column, _ in side.where}
    shared = (
        name
        for name in labels.table.header.names[:MAX_COLUMNS_SEEN]
        if name not in selecting
        and all(table.is_in_every_part(name) for table in tables)
        and (fits(ANY_ID, name) or _are_distinct_texts(labels.table.head(name)))
        and _is_worth_reading(labels.table, other.table, name)
    )
    key = ("labels", "hint")
    return [
        (labels.take(name, "id", key), other.take(name, "id", key))
        for name in islice(shared, MAX_SHARED_IDS)
    ]


def plan_shared_label(label: PlannedColumn, other: TablePlan) -> SharedId | None:
    """Adds the label to both plans, if `where` picks a model's rows from the labels' own table."""
    labels, name, key = label.table_plan, label.column.name, ("labels", "hint")
    ours, theirs = (side.table.request.source for side in (labels, other))
    is_stacked = all(getattr(ours, each) == getattr(theirs, each) for each in SAME_TABLE)
    if labels.ids or not is_stacked or label.column.kind != "text" or label.indicators:
        return None
    return labels.take(name, "id", key), other.take(name, "id", key)


def refuse_other_labels(job: Job, engine: Engine, paired: Frame, shared: SharedId) -> None:
    """Raises an InputError if a model's row has another label than the one it is paired with."""
    if difference := _first_difference(engine, paired, shared):
        ours = shared[0]
        raise InputError(
            f"The models' rows in {ours.table.name} cannot be paired by position: their labels, in "
            f"{quoted(ours.column.name)}, are in different orders (first at "
            f"{ours.table.cell(ours.column, difference[1])[0]}). Join them on a column that names "
            f"each example, with {setting(job, ('labels', 'id'), 'NAME')}."
        )


def _first_difference(engine: Engine, paired: Frame, shared: SharedId) -> tuple[Frame, int] | None:
    """Both columns, spelt as ids are, and the first row on which they differ."""
    ours, theirs = shared
    differ = {"differ": nw.col(ours.alias) != nw.col(theirs.alias)}
    if not first_rows(engine, paired, differ):
        return None
    ids = paired.select(ROW, ours.alias, theirs.alias)
    for column in shared:
        ids = with_id(engine, ids, [column.alias]).rename({ID: column.alias})
    ids = engine.persist(ids)
    found = first_rows(engine, ids, differ)
    return (ids, found["differ"]) if found else None


def refuse_wrong_order(job: Job, engine: Engine, paired: Frame, shared: SharedId) -> None:
    """Raises an InputError if the two columns hold the same ids, but not on the same rows."""
    if not (difference := _first_difference(engine, paired, shared)):
        return
    (ours, theirs), (ids, row) = shared, difference
    if _is_renumbered(engine.collect(ids.head(FIRST_ROWS)), shared):
        return
    one, other = (ids.select(nw.col(column.alias).alias(ID)) for column in shared)
    unshared = engine.count_ids(engine.without_ids(one, other))
    if unshared > (1 - MIN_SHARED_SHARE) * engine.count_ids(one):
        return
    name = ours.column.name
    raise InputError(
        f"{ours.table.name} and {theirs.table.name} both have the column {quoted(name)}, with its "
        f"values in different orders (first at {ours.table.cell(ours.column, row)[0]}),"
        " so their rows cannot be paired by position. Join on it with "
        f"{setting(job, ('labels', 'id'), name)}."
    )


def _is_worth_reading(labels: SourceTable, other: SourceTable, name: str) -> bool:
    """Whether to compare the whole column. Long files are spared it if their first rows agree."""
    ours, theirs = (table.head(name).cast(pl.String) for table in (labels, other))
    return not (ours.equals(theirs) and labels.is_longer_than(MAX_LINES_FOR_IDS))


def _are_distinct_texts(head: pl.Series) -> bool:
    if head.dtype != pl.String or not MIN_DISTINCT_TEXTS <= head.n_unique() == len(head):
        return False
    return not numbers_in(head).is_finite().any()


def _is_renumbered(first: pl.DataFrame, shared: SharedId) -> bool:
    """Whether a side only counts its rows: from 1 and not 0, or as a data frame's fresh index."""
    counts_rows = [
        first[column.alias].cast(pl.Int64, strict=False).diff().tail(-1).eq_missing(1).all()
        for column in shared
    ]
    ours, theirs = shared
    if all(counts_rows):
        return bool(first[ours.alias][0] != first[theirs.alias][0])
    return any(counts_rows) and fits(COUNTER, ours.column.name)
