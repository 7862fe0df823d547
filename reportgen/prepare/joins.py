"""Joins the tables into one frame, by id or by position."""

from dataclasses import dataclass, field
from typing import Literal

import narwhals as nw

from reportgen.config.job import Job
from reportgen.engines.engine import ID, ROW, Engine, Frame, one_per_row, reduce
from reportgen.errors import InputError, listing
from reportgen.prepare.plan import ColumnPlan, TablePlan
from reportgen.prepare.row_order import (
    plan_shared_ids,
    plan_shared_label,
    refuse_other_labels,
    refuse_wrong_order,
)
from reportgen.prepare.tables import load_table
from reportgen.prepare.where import SelectedRows, rows_left_out
from reportgen.result.data import Input
from reportgen.sources.ids import shown_id
from reportgen.sources.wording import setting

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
    # By gated slice column that a model's file holds: that file's rows whose id the labels lack.
    unmatched_rows: dict[str, Frame] = field(default_factory=dict)


def join_tables(job: Job, plan: ColumnPlan, engine: Engine) -> JoinedRows:
    """Loads every table, and joins each to the labels. Counts the rows that match no label."""
    first, *others = plan.tables
    shared_ids = {each: plan_shared_ids(first, each) for each in others}
    shared_labels = {each: plan_shared_label(plan.label, each) for each in others}
    labels = load_table(job, plan, first, engine, None)
    loads = {each: load_table(job, plan, each, engine, labels) for each in others}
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
        if any(c and c.table_plan is table_plan for c in (*plan.cluster, *plan.fold, plan.sample)):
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
        matched = reduce(engine, joined, [], {MATCH: ("sum", found)}).item() or 0
        if loaded.rows and not matched and timed is None and labels.rows:
            raise _no_shared_id(engine, first, labels, table_plan, loaded)
        if matched < loaded.rows:
            rows.unmatched[name] = loaded.rows - matched
            if gated := _gated_slices_in(job, plan, table_plan):
                unmatched = engine.without_ids(loaded.frame, rows.frame)
                rows.unmatched_rows |= dict.fromkeys(gated, unmatched)
        rows.frame = joined.drop(MATCH)
        if how == "full":
            rows.frame = _fill_missing_weights(engine, rows.frame, plan)
    if first.ids:
        rows.frame = rows.frame.drop(ID)
    return rows


def _gated_slices_in(job: Job, plan: ColumnPlan, table_plan: TablePlan) -> list[str]:
    """The gated slice columns and crossings that this table holds whole."""
    groupings = job.config.groupings
    return [
        name
        for name in job.config.gated_slices
        if all(plan.context[part].table_plan is table_plan for part in groupings[name])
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
