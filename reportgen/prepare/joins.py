"""Joins the tables into one frame, by id or by position."""

from dataclasses import dataclass, field
from itertools import islice
from typing import Literal

import narwhals as nw
import polars as pl

from reportgen.config.job import Job
from reportgen.core.errors import InputError, listing, quoted
from reportgen.engines.engine import ID, ROW, Engine, Frame, first_rows, one_per_row, reduce
from reportgen.prepare.copies import refuse_copied_files
from reportgen.prepare.hints import MAX_COLUMNS_SEEN, MAX_LINES_FOR_IDS
from reportgen.prepare.plan import ColumnPlan, PlannedColumn, TablePlan
from reportgen.prepare.tables import SelectedRows, load_table, rows_left_out
from reportgen.result.data import Input
from reportgen.sources.limits import setting
from reportgen.sources.numbers import numbers_in, shown_id, with_id
from reportgen.sources.table import SourceTable
from reportgen.sources.words import ANY_ID, COUNTER, fits

# Refuses to pair rows by position when an id or a label on both sides proves the order wrong.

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


MATCH = "match"


@dataclass
class JoinedRows:
    """All tables as one frame, with counts of the rows that were lost on the way."""

    frame: Frame
    totals: int
    inputs: dict[tuple[str, str | None], Input] = field(default_factory=dict)
    unmatched: dict[str, int] = field(default_factory=dict)
    paired_by_position: list[str] = field(default_factory=list)
    filtered: int = 0  # rows of the labels file that its `where` left out
    filtered_by_file: dict[str, int] = field(default_factory=dict)
    # By gated slice column of which a model's file holds a part: the rows whose id the labels lack.
    unmatched_rows: dict[str, Frame] = field(default_factory=dict)
    # A review: `frame` also holds the rows whose id the labels lack. Their ROW is null.
    keeps_unmatched: bool = False

    def of_labels_file(self, frame: Frame) -> Frame:
        """The frame without the rows that only a model's file holds, which `unmatched` counts."""
        return frame.filter(~nw.col(ROW).is_null()) if self.keeps_unmatched else frame


def join_tables(job: Job, plan: ColumnPlan, engine: Engine) -> JoinedRows:
    """Loads every table, and joins each to the labels. Counts the rows that match no label.

    A review keeps those as unlabelled rows.
    """
    first, *others = plan.tables
    shared_ids = {each: plan_shared_ids(first, each) for each in others}
    shared_labels = {each: plan_shared_label(plan.label, each) for each in others}
    labels = load_table(job, plan, first, engine, None)
    loads = {each: load_table(job, plan, each, engine, labels) for each in others}
    refuse_copied_files(job, [loaded.whole.inputs for loaded in (labels, *loads.values())])
    rows = JoinedRows(
        labels.frame, labels.whole.totals, filtered=rows_left_out(plan, engine, labels)
    )
    for loaded in (labels, *loads.values()):
        for file in loaded.whole.inputs:
            rows.inputs.setdefault((file.path, file.sha256), file)
    # The table with the times may bring rows of its own, which the others must then be joined to.
    timed = plan.time.table_plan if plan.time else None
    for table_plan in sorted(others, key=lambda table_plan: table_plan is not timed):
        name, loaded = _distinct_name(table_plan), loads[table_plan]
        if loaded.left_out:
            rows.filtered_by_file[name] = loaded.left_out
        job.progress(f"Joining {name}")
        numbered = loaded.frame
        # The line also tells an empty answer from a row that the model's file lacks.
        traced = (*plan.cluster, *plan.fold, plan.across, plan.sample, *plan.class_columns)
        if any(column and column.table_plan is table_plan for column in traced):
            numbered = numbered.with_columns(nw.col(ROW).alias(table_plan.row_alias))
        if not first.ids:
            _refuse_other_length(job, first, labels, table_plan, loaded)
            rows.frame = engine.pair_by_position(rows.frame, numbered.drop(ROW))
            for shared in shared_ids[table_plan]:
                refuse_wrong_order(job, engine, rows.frame, shared)
            if shared_label := shared_labels[table_plan]:
                refuse_other_labels(job, engine, rows.frame, shared_label)
            rows.paired_by_position.append(name)
            continue
        how: Literal["left", "full"] = "full" if table_plan is timed else "left"
        joined = engine.join(rows.frame, numbered.rename({ROW: MATCH}), how)
        found = (~nw.col(MATCH).is_null()).cast(nw.Int64)
        matched = (
            reduce(engine, rows.of_labels_file(joined), [], {MATCH: ("sum", found)}).item() or 0
        )
        if loaded.rows and not matched and timed is None and labels.rows:
            raise _no_shared_id(engine, first, labels, table_plan, loaded)
        if matched < loaded.rows:
            rows.unmatched[name] = loaded.rows - matched
            if timed and (gated := _gated_slices_in(job, plan, table_plan)):
                absent = (c for c in plan.context.values() if c.table_plan is not table_plan)
                unmatched = engine.without_ids(loaded.frame, rows.frame).with_columns(
                    **{column.alias: nw.lit(None, nw.String()) for column in absent}
                )
                rows.unmatched_rows |= dict.fromkeys(gated, unmatched)
            if timed is None:
                joined = engine.join(rows.frame, numbered.rename({ROW: MATCH}), how := "full")
                rows.keeps_unmatched = True
        rows.frame = joined.drop(MATCH)
        if how == "full":
            rows.frame = _fill_missing_weights(engine, rows.frame, plan)
    if rows.keeps_unmatched and plan.cluster:  # a row of no known cluster is one of its own
        clusters = (nw.col(column.alias) for column in plan.cluster)
        own = nw.when(nw.col(ROW).is_null()).then(nw.col(ID))
        rows.frame = rows.frame.with_columns(nw.coalesce(each, own) for each in clusters)
    if rows.keeps_unmatched:
        unmatched = rows.frame.filter(nw.col(ROW).is_null())
        gated = [name for each in others for name in _gated_slices_in(job, plan, each)]
        rows.unmatched_rows = dict.fromkeys(gated, unmatched)
    if first.ids:
        rows.frame = rows.frame.drop(ID)
    return rows


def _gated_slices_in(job: Job, plan: ColumnPlan, table_plan: TablePlan) -> list[str]:
    """The gated slice columns and crossings of which this table holds some part."""
    groupings = job.config.groupings
    return [
        name
        for name in job.config.gated_slices
        if any(plan.context[part].table_plan is table_plan for part in groupings[name])
    ]


def _distinct_name(table_plan: TablePlan) -> str:
    """The file, with the model's name if its `where` picks a part of it."""
    table = table_plan.table
    return f"{table.name} ({table.request.key[-1]})" if table_plan.where else table.name


def _refuse_other_length(
    job: Job, first: TablePlan, labels: SelectedRows, table_plan: TablePlan, loaded: SelectedRows
) -> None:
    if labels.rows == loaded.rows:
        return
    problem = (
        f"{first.table.name} has {labels.rows:,} rows and {table_plan.table.name} has "
        f"{loaded.rows:,}, so they cannot be paired by position. Name a column to join on with "
        f"{setting(job, ('labels', 'id'), 'NAME')}."
    )
    if labels.left_out or loaded.left_out:
        problem += " These are the rows that `where` keeps."
    elif abs(labels.rows - loaded.rows) == 1:
        problem += " If a first row was mistaken for a header or for data, state `header`."
    raise InputError(problem)


def _no_shared_id(
    engine: Engine,
    first: TablePlan,
    labels: SelectedRows,
    table_plan: TablePlan,
    loaded: SelectedRows,
) -> InputError:
    ours, theirs = (
        listing(map(shown_id, engine.collect(side.frame.select(ID).head(3))[ID]))
        for side in (labels, loaded)
    )
    return InputError(
        f"{first.table.name} and {table_plan.table.name} share no id: one has {ours}, the other "
        f"{theirs}. Ids are matched as text; check that `id` names the right columns."
    )


def _fill_missing_weights(engine: Engine, frame: Frame, plan: ColumnPlan) -> Frame:
    """Gives a count of 1 and the mean weight to each row that the labels file lacks so far."""
    if plan.count:
        frame = frame.with_columns(nw.col(plan.count.alias).fill_null(1.0))
    if plan.weight:
        weight = nw.col(plan.weight.alias)
        known = frame.filter(~weight.is_null())
        total, rows = reduce(
            engine, known, [], {"total": ("sum", weight), "rows": ("sum", one_per_row())}
        ).row(0)
        frame = frame.with_columns(weight.fill_null(total / rows if rows else 1.0))
    return frame
