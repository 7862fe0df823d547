"""Looks in the reported rows for training rows, several models' rows, and repeated ones."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

import narwhals as nw
import polars as pl

from reportgen.config.schema import Config
from reportgen.core.privacy import FEWEST_ROWS
from reportgen.engines.engine import ID, LABEL, ROWS, Engine, Frame, one_per_row, reduce
from reportgen.prepare.copies import (
    LineColumns,
    plan_line_columns,
    sample_has_copies,
    start_with_copies,
)
from reportgen.prepare.plan import DISCOVER_KEY, MISTAKES_KEY, ColumnPlan, PlannedColumn, TablePlan
from reportgen.result.data import ColumnHints, PooledModels, RepeatedUnits, TrainingRows
from reportgen.sources.spelling import MISSING, PADDING, class_key, folded, sort_key, tidy
from reportgen.sources.table import ColumnKind, SourceTable
from reportgen.sources.words import (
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

# Picks, by their names and first values, the few unnamed columns that are worth reading too.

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
    lines: LineColumns | None = None


def plan_hint_columns(config: Config, plan: ColumnPlan) -> HintColumns:
    """Plans the columns that may name splits, models or repeated units. Monitoring has none."""
    if plan.time:
        return HintColumns([], [], [])
    # An id may repeat within a compound one, and `tune_on` may leave training rows behind.
    named = {
        folded(column.name)
        for table_plan in plan.tables
        for column in table_plan.columns.values()
        # Copying or searching a column says nothing of what it holds.
        if column.key not in (MISTAKES_KEY, DISCOVER_KEY)
        if column.key[-1] not in ("id", "tune_on") or _is_whole_id(table_plan, column.name)
    }

    def may_repeat(columns: Sequence[tuple[TablePlan, str]]) -> bool:
        """Searching a long table would be felt, so a sample of it must give a reason."""
        if not columns[0][0].table.is_longer_than(MAX_LINES_FOR_IDS):
            return True
        # Only a gate is worth a pass over all of it.
        return (sample_has_copies if config.gates else start_with_copies)(columns, IDS_SEEN)

    def may_repeat_units(table_plan: TablePlan, name: str) -> bool:
        return _may_name_units(table_plan.table, name) and may_repeat([(table_plan, name)])

    def taken(
        test: Callable[[TablePlan, str], bool], kind: ColumnKind, passed_over: set[str]
    ) -> list[PlannedColumn]:
        found = (
            table_plan.take(name, kind, ("labels", "hint"))
            for table_plan, name in _columns(plan, passed_over)
            if test(table_plan, name) and table_plan.table.is_in_every_part(name)
        )
        return list(islice(found, MAX_COLUMNS_READ))

    return HintColumns(
        splits=taken(
            lambda each, name: may_be_split(each.table, name), "text", _settled_splits(plan)
        ),
        models=taken(_may_name_models, "text", named),
        units=[] if config.labels.cluster else taken(may_repeat_units, "id", named),
        lines=None if config.labels.cluster else plan_line_columns(plan, may_repeat),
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


def may_be_split(table: SourceTable, name: str) -> bool:
    """Whether its name or its first values suggest that it marks training rows."""
    if fits(TRAINING_FLAG, name):
        return True
    head = table.head(name)
    if head.dtype not in (pl.String, pl.Categorical, pl.Enum) or head.n_unique() > MAX_SPLITS:
        return False
    values = [value for value in head.drop_nulls().unique() if folded(value) not in MISSING]
    are_splits = all(fits(TRAINING, v) or fits(HELD_OUT, v) for v in values)
    return fits(SPLIT, name) or (bool(values) and are_splits)


def _may_name_models(_: TablePlan, name: str) -> bool:
    return fits(MODEL_ID, name) or fits(MODEL, name)


def _may_name_units(table: SourceTable, name: str) -> bool:
    is_id = fits(ROW_ID, name) or fits(PERSON_ID, name)
    if not ((is_id or fits(PERSON, name)) and table.is_in_every_part(name)):
        return False
    return is_id or table.head(name).cast(pl.String).drop_nulls().str.contains("[0-9]").all()


MAX_POOLED_MODELS = 50
MAX_GROUPS = 20_000  # of a column's value and the label
SAME_LABELS_TOLERANCE = 0.01
MIN_UNITS = 5  # fewer values are categories, whatever the column is called
MIN_LINES_PER_UNIT = 1.1  # below this, an interval is at most 5% too narrow
SAME_ROW_SHARE = 0.95
MIN_COPIED_LINES = 3
COPIES_PER_OTHER_LABEL = 50
TIMES_CHANCE = 3


def find_hints(
    engine: Engine,
    reported: Frame,
    columns: HintColumns,
    classes: Sequence[str],
    samples: Mapping[str, Frame],
) -> ColumnHints:
    """The first hint of each kind. `reported` holds LABEL, ROWS and the columns.

    `classes` are those that LABEL numbers; none if a row may have several. `samples` are the other
    rows that gates rest on, which are searched for repeats too.
    """
    training = next(filter(None, (_training(engine, reported, c) for c in columns.splits)), None)
    pooled = next(filter(None, (_pooled(engine, reported, c) for c in columns.models)), None)
    # Pooled models repeat every row, and that is one mistake with one fix.
    repeated = None if pooled else _repeats(engine, reported, columns, classes)
    found = {name: _repeats(engine, rows, columns, classes) for name, rows in samples.items()}
    return ColumnHints(
        training=training,
        pooled=pooled,
        repeated=repeated,
        repeated_in_samples={name: each for name, each in found.items() if each},
    )


def _repeats(
    engine: Engine, frame: Frame, columns: HintColumns, classes: Sequence[str]
) -> RepeatedUnits | None:
    """A column of units that repeat or else, if there is none, copies of whole lines."""
    found = next(filter(None, (_repeated(engine, frame, c, classes) for c in columns.units)), None)
    return found or (_copied(engine, frame, columns.lines, classes) if columns.lines else None)


def _labels_by_value(
    engine: Engine, frame: Frame, column: PlannedColumn, most: int
) -> dict[str, Counter[int]]:
    """The rows of each class, for each of the column's values; empty past `most` values."""
    sums = reduce(
        engine, frame, [column.alias, LABEL], {ROWS: ("sum", nw.col(ROWS))}, most=MAX_GROUPS
    )
    values: dict[str, Counter[int]] = {}
    for text, label, rows in sums.drop_nulls().rows():
        if folded(text) not in MISSING:
            values.setdefault(tidy(text), Counter())[label] += round(rows)
    return values if len(values) <= most and sums.height <= MAX_GROUPS else {}


def _training(engine: Engine, frame: Frame, column: PlannedColumn) -> TrainingRows | None:
    name, values = column.column.name, _labels_by_value(engine, frame, column, MAX_SPLITS)
    by_size = sorted(values, key=lambda value: (-values[value].total(), value))
    is_flag = fits(TRAINING_FLAG, name)
    marks = [
        value
        for value in by_size
        if (class_key(value) in ("1", "yes") if is_flag else fits(TRAINING, value))
    ]
    others = [value for value in by_size if value not in marks]
    # A train among cars and buses is no training row.
    is_split = is_flag or fits(SPLIT, name) or any(fits(HELD_OUT, v) for v in others)
    if not (marks and is_split):
        return None
    rows = sum(values[value].total() for value in marks)
    others = [value for value in others if values[value].total() >= FEWEST_ROWS]
    return TrainingRows(column=name, value=marks[0], rows=rows, others=others)


def _pooled(engine: Engine, frame: Frame, column: PlannedColumn) -> PooledModels | None:
    name, values = column.column.name, _labels_by_value(engine, frame, column, MAX_POOLED_MODELS)
    values = {value: labels for value, labels in values.items() if labels.total() >= FEWEST_ROWS}
    if len(values) < 2:
        return None
    first, *rest = values.values()
    differences = (((first - other) + (other - first)).total() for other in rest)
    have_same_labels = max(differences) <= SAME_LABELS_TOLERANCE * first.total()
    if not (have_same_labels or fits(MODEL_ID, name)):
        return None
    return PooledModels(column=name, values=sorted(values, key=sort_key))


def _repeated(
    engine: Engine, frame: Frame, column: PlannedColumn, classes: Sequence[str]
) -> RepeatedUnits | None:
    unit = nw.col(column.alias).str.strip_chars(PADDING).alias(ID)
    seen = frame.select(LABEL, unit, lines=one_per_row())
    seen = seen.filter(~nw.col(ID).str.to_lowercase().fill_null("").is_in(MISSING))
    sampled = engine.persist(_some_whole_units(engine, seen))
    units = sampled.group_by(ID).agg(
        nw.col("lines").sum(), lowest=nw.col(LABEL).min(), highest=nw.col(LABEL).max()
    )
    is_repeated, is_mixed = nw.col("lines") > 1, nw.col("lowest") != nw.col("highest")
    totals = units.select(
        lines=nw.col("lines").sum(),
        units=nw.len(),
        repeated=is_repeated.cast(nw.Int64).sum(),
        mixed=is_mixed.cast(nw.Int64).sum(),
        most=nw.col("lines").max(),
    )
    lines, count, repeated, mixed, most = engine.collect(totals).cast(pl.Int64).fill_null(0).row(0)
    # One value that repeats, such as "guest", stands for no one.
    if count < MIN_UNITS or lines - most < MIN_LINES_PER_UNIT * (count - 1):
        return None
    # A row keeps its label. A number that does not was only counted anew in each fold or file.
    if fits(ROW_ID, column.column.name) and mixed > (1 - SAME_ROW_SHARE) * repeated:
        return None
    shares = _distinct_shares(
        engine, sampled.group_by(ID, LABEL).agg(nw.col("lines").sum()), classes
    )
    return RepeatedUnits(
        column=column.column.name, lines=lines, units=count, distinct_shares=shares
    )


def _copied(
    engine: Engine, frame: Frame, columns: LineColumns, classes: Sequence[str]
) -> RepeatedUnits | None:
    """Finds copies of whole lines, if there are more than chance explains."""
    value = nw.col(columns.continuous.alias).str.strip_chars(PADDING).alias(ID)
    seen = frame.select(LABEL, value, *columns.aliases, columns.label, lines=one_per_row())
    seen = seen.filter(~nw.col(ID).str.to_lowercase().fill_null("").is_in(MISSING))
    distinct = engine.persist(
        _some_whole_units(engine, seen)
        .group_by(LABEL, columns.label, *columns.aliases)
        .agg(nw.col("lines").sum())
    )
    is_copied = (nw.col("lines") > 1).cast(nw.Int64)
    totals = distinct.select(
        lines=nw.col("lines").sum(),
        units=nw.len(),
        copied=is_copied.sum(),
        most=nw.col("lines").max(),
    )
    lines, count, copied, most = engine.collect(totals).cast(pl.Int64).fill_null(0).row(0)
    if copied < MIN_COPIED_LINES or copied < _copies_by_chance(engine, distinct, columns, count):
        return None
    shares = _distinct_shares(engine, distinct, classes)
    name = columns.continuous.column.name
    return RepeatedUnits(
        column=name,
        lines=lines,
        units=count,
        distinct_shares=shares,
        are_copies=True,
        are_uneven=lines < most * count,
        are_few=min([count / lines, *shares.values()]) * MIN_LINES_PER_UNIT > 1,
    )


def _copies_by_chance(engine: Engine, distinct: Frame, columns: LineColumns, count: int) -> float:
    """The most of `count` distinct lines that could occur twice without being copies.

    Chance also makes near misses, which copying does not: lines that differ only in the label, and
    lines that share only the continuous value.
    """

    def sizes(*keys: str) -> pl.Series:
        return engine.collect(distinct.group_by(*keys).agg(size=nw.len()))["size"].cast(pl.Float64)

    value = columns.continuous.alias
    rest = sizes(columns.label, *(alias for alias in columns.aliases if alias != value))
    alike = float((rest * (rest - 1)).sum())  # pairs of lines that agree in all the rest
    odds = alike / max(count * (count - 1) - alike, 1)
    other_labels, same_values = count - len(sizes(*columns.aliases)), count - len(sizes(value))
    return max(COPIES_PER_OTHER_LABEL * other_labels, TIMES_CHANCE * odds * same_values)


def _distinct_shares(engine: Engine, units: Frame, classes: Sequence[str]) -> dict[str, float]:
    """For each class, its units over its lines. `units` has a row for each, with its `lines`."""
    by_label = units.group_by(LABEL).agg(nw.col("lines").sum(), units=nw.len())
    rows = engine.collect(by_label).sort(LABEL).select(LABEL, "units", "lines").rows()
    return {classes[at]: count / lines for at, count, lines in rows if 0 <= at < len(classes)}


def _some_whole_units(engine: Engine, rows: Frame) -> Frame:
    """All rows of some units, about MAX_LINES_FOR_IDS at most, so that repeats stay together."""
    groups = math.ceil(engine.collect(rows.select(nw.len())).item() / MAX_LINES_FOR_IDS)
    if groups <= 1:
        return rows
    # A few large units could all fall in other groups, but then the first rows repeat.
    first = engine.collect(rows.select(ID).head(MAX_LINES_FOR_IDS))[ID]
    if len(first) >= 2 * first.n_unique():
        return rows.head(MAX_LINES_FOR_IDS)
    return engine.hash_ids(rows, groups, "group").filter(nw.col("group") == 0)
