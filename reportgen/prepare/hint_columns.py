"""Picks, by their names and first values, the few unnamed columns that are worth reading too."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice

import polars as pl

from reportgen.config.schema import Config
from reportgen.prepare.column_names import (
    HELD_OUT,
    MODEL,
    MODEL_ID,
    PERSON,
    PERSON_ID,
    ROW_ID,
    SPLIT,
    TRAINING,
    TRAINING_FLAG,
    fits,
)
from reportgen.prepare.plan import MISTAKES_KEY, ColumnPlan, PlannedColumn, TablePlan
from reportgen.sources.spelling import MISSING, folded
from reportgen.sources.table import ColumnKind, SourceTable

MAX_COLUMNS_SEEN = 500  # of each table
MAX_COLUMNS_READ = 2  # for each kind of hint
MAX_LINES_FOR_IDS = 500_000
MAX_SPLITS = 10
IDS_SEEN = 50_000  # among a billion shuffled rows, all in pairs, so many most likely hold one pair


@dataclass(frozen=True)
class HintColumns:
    splits: list[PlannedColumn]
    models: list[PlannedColumn]
    units: list[PlannedColumn]


def plan_hint_columns(config: Config, plan: ColumnPlan) -> HintColumns:
    """Plans the columns that may name splits, models or repeated units. Monitoring has none."""
    if plan.time:
        return HintColumns([], [], [])
    # An id may repeat within a compound one, and `tune_on` may leave training rows behind.
    named = {
        folded(column.name)
        for table_plan in plan.tables
        for column in table_plan.columns.values()
        if column.key != MISTAKES_KEY  # copying a column says nothing of what it holds
        if column.key[-1] not in ("id", "tune_on") or _is_whole_id(table_plan, column.name)
    }

    def taken(
        test: Callable[[SourceTable, str], bool], kind: ColumnKind, passed_over: set[str]
    ) -> list[PlannedColumn]:
        found = (
            table_plan.take(name, kind, ("labels", "hint"))
            for table_plan, name in _columns(plan, passed_over)
            if test(table_plan.table, name) and table_plan.table.is_in_every_part(name)
        )
        return list(islice(found, MAX_COLUMNS_READ))

    return HintColumns(
        splits=taken(_may_be_split, "text", _settled_splits(plan)),
        models=taken(_may_name_models, "text", named),
        units=[] if config.labels.cluster else taken(_may_name_units, "id", named),
    )


def _settled_splits(plan: ColumnPlan) -> set[str]:
    """The columns of classes, and those of which one value is picked. Slices take no row out."""
    picked = [column for each in plan.tables for column, values in each.where if len(values) == 1]
    settled = [*plan.class_columns, *picked, *([plan.sample] if plan.sample else [])]
    return {folded(each.column.name) for each in settled}


def _is_whole_id(table_plan: TablePlan, name: str) -> bool:
    return [column.name for column in table_plan.ids] == [name]


def _columns(plan: ColumnPlan, named: set[str]) -> Iterator[tuple[TablePlan, str]]:
    seen = set(named)
    for table_plan in plan.tables:
        for name in table_plan.table.header.names[:MAX_COLUMNS_SEEN]:
            if folded(name) not in seen:
                seen.add(folded(name))
                yield table_plan, name


def _may_be_split(table: SourceTable, name: str) -> bool:
    if fits(TRAINING_FLAG, name):
        return True
    head = table.head(name)
    if head.dtype not in (pl.String, pl.Categorical, pl.Enum) or head.n_unique() > MAX_SPLITS:
        return False
    values = [value for value in head.drop_nulls().unique() if folded(value) not in MISSING]
    are_splits = all(fits(TRAINING, v) or fits(HELD_OUT, v) for v in values)
    return fits(SPLIT, name) or (bool(values) and are_splits)


def _may_name_models(_: SourceTable, name: str) -> bool:
    return fits(MODEL_ID, name) or fits(MODEL, name)


def _may_name_units(table: SourceTable, name: str) -> bool:
    is_id = fits(ROW_ID, name) or fits(PERSON_ID, name)
    if not ((is_id or fits(PERSON, name)) and table.is_in_every_part(name)):
        return False
    head = table.head(name).cast(pl.String).drop_nulls()
    if not (is_id or head.str.contains("[0-9]").all()):
        return False
    if head.n_unique() < len(head) or not table.is_longer_than(MAX_LINES_FOR_IDS):
        return True
    # Reading every id of a long file would be felt, so its first rows must give a reason.
    first = table.first_values(name, IDS_SEEN).drop_nulls()
    return first.n_unique() < len(first)
