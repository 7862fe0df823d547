"""Keeps the rows that `where` selects. Its values are matched as slices are."""

from dataclasses import dataclass

import narwhals as nw

from reportgen.config.job import Job
from reportgen.engines.engine import ID, Engine, Frame, one_per_row, reduce
from reportgen.errors import listing, quoted
from reportgen.prepare.bad_cells import MAX_WEIGHT
from reportgen.prepare.plan import ColumnPlan, PlannedColumn, TablePlan
from reportgen.sources import limits
from reportgen.sources.spelling import slice_key, sort_key
from reportgen.sources.table import LoadedTable

KEPT = "kept"


@dataclass(frozen=True)
class SelectedRows:
    """A table's rows, before and after `where`."""

    frame: Frame  # those that are kept
    rows: int
    whole: LoadedTable
    is_kept: nw.Expr | None = None  # on the whole frame; None without a `where`

    @property
    def left_out(self) -> int:
        return self.whole.rows - self.rows


def select_rows(
    job: Job, plan: ColumnPlan, table_plan: TablePlan, engine: Engine, whole: LoadedTable
) -> SelectedRows:
    """Applies the table's own `where`. Refuses one that selects nothing."""
    if not table_plan.where:
        return SelectedRows(whole.frame, whole.rows, whole)
    # In monitoring, one of several values may be still to come.
    tests = [
        _has_value(job, engine, whole.frame, column, values, needs_all=plan.time is None)
        for column, values in table_plan.where
    ]
    is_kept = nw.all_horizontal(*tests, ignore_nulls=True)
    frame = engine.persist(whole.frame.filter(is_kept))
    rows = _length(engine, frame)
    if not rows:
        problem = f"no row of {table_plan.table.name} has all these values at once."
        raise job.refusal((*table_plan.table.request.key, "where"), problem)
    return SelectedRows(frame, rows, whole, is_kept)


def following_labels(
    labels: SelectedRows, table_plan: TablePlan, engine: Engine, model: SelectedRows
) -> SelectedRows:
    """Drops from a model's table the rows whose labels were left out by `labels.where`."""
    if labels.is_kept is None or not labels.left_out:
        return model
    if table_plan.ids:
        left_out = labels.whole.frame.filter(~labels.is_kept).select(ID)
        frame = engine.without_ids(model.frame, engine.without_ids(left_out, labels.frame))
    elif model.rows == labels.whole.rows:
        marks = labels.whole.frame.select(labels.is_kept.alias(KEPT))
        frame = engine.pair_by_position(model.frame, marks).filter(nw.col(KEPT)).drop(KEPT)
        frame = engine.persist(frame)
    else:
        return model
    return SelectedRows(frame, _length(engine, frame), model.whole, model.is_kept)


def rows_left_out(plan: ColumnPlan, engine: Engine, labels: SelectedRows) -> int:
    """How many rows the labels' `where` left out. A line with no valid `count` is one row."""
    if labels.is_kept is None or not plan.count:
        return labels.left_out
    count = nw.col(plan.count.alias)
    rows = nw.when(count.is_between(0, MAX_WEIGHT)).then(count).otherwise(1.0)
    left_out = labels.whole.frame.filter(~labels.is_kept)
    return round(reduce(engine, left_out, [], {"rows": ("sum", rows)}).item() or 0)


def _has_value(
    job: Job,
    engine: Engine,
    frame: Frame,
    column: PlannedColumn,
    values: tuple[str, ...],
    *,
    needs_all: bool,
) -> nw.Expr:
    most, key = limits.MAX_SPELLINGS, column.column.key
    groups = reduce(engine, frame, [column.alias], {"rows": ("sum", one_per_row())}, most=most)
    if groups.height > most:
        problem = f"{column} has more values than the limit of {most:,}. Name a coarser column."
        raise job.refusal(key, problem)
    keys = {text: slice_key(text) for text in groups[column.alias].drop_nulls()}
    present, wanted = set(keys.values()), set(map(slice_key, values))
    absent = [value for value in values if slice_key(value) not in present]
    if absent and (needs_all or len(absent) == len(values)):
        held = listing(sorted(keys, key=sort_key), 20) if keys else "no value"
        raise job.refusal(key, f"no row has {quoted(absent[0])} in {column}. It holds {held}.")
    texts = [text for text in keys if keys[text] in wanted]
    return nw.col(column.alias).is_in(texts).fill_null(False)


def _length(engine: Engine, frame: Frame) -> int:
    return int(reduce(engine, frame, [], {"rows": ("sum", one_per_row())}).item() or 0)
