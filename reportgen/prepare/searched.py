"""Which columns `discover` searches, and their rows: all that are reported, or a sample."""

import math
import re
from dataclasses import dataclass, replace

import narwhals as nw
import numpy as np
import polars as pl

from reportgen.config.job import Job
from reportgen.config.segments import MAX_SEARCHED
from reportgen.core.errors import listing
from reportgen.core.weights import Floats, Ints
from reportgen.engines.embedded import InMemoryEngine
from reportgen.engines.engine import ID, LABEL, ROW, ROWS, Engine, Frame, PreparedRows
from reportgen.engines.in_memory import InMemorySample
from reportgen.prepare.conditions import SearchedColumn, conditions_of
from reportgen.prepare.plan import DISCOVER_KEY, ColumnPlan, SearchPlan
from reportgen.result.segments import NotSearched
from reportgen.sources import words
from reportgen.sources.numbers import decimal_mark, numbers_in, with_id
from reportgen.sources.spelling import folded
from reportgen.sources.table import SourceColumn, SourceTable

# Picks the columns.

LABEL_NAME = re.compile(r"\b(labels?|target|outcome)\b|^y$|标签")


def plan_search(job: Job, plan: ColumnPlan) -> SearchPlan:
    """Plans the columns that `discover` names or, if it is true, all that could serve."""
    named = () if isinstance(job.config.discover, bool) else job.config.discover
    if len(named) > MAX_SEARCHED:
        raise job.refusal(
            DISCOVER_KEY, f"this lists more than the limit of {MAX_SEARCHED} columns."
        )
    roles = {
        folded(column.name): role
        for each in plan.tables
        for column in each.columns.values()
        if (role := _role(column))
    }
    every = (name for each in plan.tables for name in each.table.header.names if name)
    search = SearchPlan()
    for name in {folded(name): name for name in named or every}.values():
        holders = (each for each in plan.tables if each.table.header.matching(name))
        holder = next(holders, plan.tables[0])
        role = roles.get(folded(name))
        if not named:
            role = role or unfit_for_search(holder.table, name)
        elif holder.table.header.matching(name) and words.fits(words.ROW_ID, name):
            role = role or "id"
        if role or len(search.columns) == MAX_SEARCHED:
            search.not_searched[name] = role or "too-many"
        else:
            column = holder.take(name, "feature", DISCOVER_KEY)
            search.columns[column.column.name] = column
    if named and not search.columns:
        problem = (
            f"ids, outputs and the label are never searched, which leaves none of {listing(named)}."
        )
        raise job.refusal(DISCOVER_KEY, f"{problem} Name columns that describe the rows.")
    search.ids = [plan.tables[0].take(name, "id", DISCOVER_KEY) for name in job.config.labels.id]
    return search


def _role(column: SourceColumn) -> NotSearched | None:
    """Why a column that the config names for another purpose is not searched."""
    first, last = column.key[0], column.key[-1]
    if first == "segments":  # its key ends in the name of a column
        return None
    if last in ("id", "cluster"):
        return "id"
    if last in ("weight", "count", "fold", "tune_on") or first == "samples":
        return "design"
    if first == "labels" and column.key[1] in ("column", "columns"):
        return "label"
    return "output" if first == "models" and last != "where" else None


def unfit_for_search(table: SourceTable, name: str) -> NotSearched | None:
    """Why a column's name or first values suggest that it does not describe the rows."""
    if not table.is_in_every_part(name):
        return "no-groups"
    if words.fits(words.ANY_ID, name) or words.fits(words.COUNTER, name):
        return "id"
    if any(words.mentions(each, name) for each in (words.TRUTH, LABEL_NAME)):
        return "label"
    if any(words.mentions(each, name) for each in (words.PREDICTION, words.HIT, words.RESIDUAL)):
        return "output"
    if words.mentions(words.SCORE, name):  # a credit score of 700 describes a row
        values = numbers_in(table.head(name)).drop_nulls()
        if "logit" in folded(name) or values.is_between(0, 1).all():
            return "output"
    return None


# Brings their rows into memory.

# The most lines, and cells, from an engine that keeps its rows and from one that only counts.
MOST_LINES = {True: 2_000_000, False: 500_000}
MOST_CELLS = {True: 60_000_000, False: 15_000_000}
# Multiples of the golden ratio spread evenly, whatever the order of the lines.
MODULUS, GOLDEN = 2_147_483_647, 1_327_217_885
DRAW = "draw"
LABEL_IMPURITY = 0.02  # a column that leaves less of the labels' errors only restates them


@dataclass(frozen=True)
class SearchedRows:
    """The lines that are searched, in an order that is the same on every run."""

    columns: dict[str, SearchedColumn]
    not_searched: dict[str, NotSearched]
    rows: Floats  # how many each line stands for
    is_sample: bool
    _prepared: PreparedRows
    _table: pl.DataFrame

    def sample(self, lines: Ints, rows: Floats) -> InMemorySample:
        """These lines, standing for so many rows each."""
        table = self._table[lines]
        if self._prepared.is_weighted:
            table = table.with_columns(pl.Series(ROWS, rows, pl.Float64))
        prepared = replace(self._prepared, frame=nw.from_native(table.lazy()))
        return InMemorySample.of(prepared, InMemoryEngine())


def searched_rows(plan: ColumnPlan, engine: Engine, prepared: PreparedRows) -> SearchedRows:
    """Collects the reported rows, or a sample of too many, and finds each column's conditions."""
    search = plan.search
    assert search, "the config has `discover`"
    ids = [each.alias for each in search.ids]
    frame = prepared.reported().drop(*(set(plan.carried) - set(search.aliases)))
    if prepared.is_weighted:
        frame = frame.filter(nw.col(ROWS) > 0)
    frame = with_id(engine, frame, ids) if ids else frame
    width = len(prepared.columns) + len(search.aliases)
    most = min(MOST_LINES[engine.keeps_rows], MOST_CELLS[engine.keeps_rows] // width)
    lines = engine.collect(frame.select(nw.len())).item()
    if lines > most:
        frame = _drawn(engine, frame, most / lines, by_id=bool(ids))
    table = engine.collect(frame)
    if not table[order := ID if ids else ROW].is_sorted():
        table = table.sort(order)
    rows = table[ROWS].to_numpy() if prepared.is_weighted else np.ones(table.height)
    columns, not_searched = {}, dict(search.not_searched)
    for name, planned in search.columns.items():
        mark = decimal_mark(planned.table.head(name))
        column = conditions_of(name, table.drop_in_place(planned.alias), rows, mark)
        if not column.conditions:
            not_searched[name] = "no-groups"
        elif _restates(table[LABEL].to_numpy(), column, rows):
            not_searched[name] = "label"
        else:
            columns[name] = column
    table = table.drop(ID, ROW, strict=False)
    return SearchedRows(columns, not_searched, rows, lines > most, prepared, table)


def _drawn(engine: Engine, frame: Frame, share: float, *, by_id: bool) -> Frame:
    """About this share of the lines, picked by their id or else by their place in the file."""
    if by_id:
        frame = engine.hash_ids(frame, MODULUS, DRAW)
    else:
        place = nw.col(ROW).cast(nw.Int64) % MODULUS
        frame = frame.with_columns((place * GOLDEN % MODULUS).alias(DRAW))
    return frame.filter(nw.col(DRAW) < math.ceil(share * MODULUS)).drop(DRAW)


def _restates(label: Ints, column: SearchedColumn, rows: Floats) -> bool:
    """Whether the column tells nearly every row's class, as the label under another name would."""
    classes = int(label.max()) + 1
    cell = column.coded.codes.astype(np.intp) * classes + label
    table = np.bincount(cell, rows, len(column.coded.meets) * classes).reshape(-1, classes)
    unexplained, at_first = rows.sum() - table.max(axis=1).sum(), rows.sum() - table.sum(0).max()
    return bool(unexplained < LABEL_IMPURITY * at_first)
