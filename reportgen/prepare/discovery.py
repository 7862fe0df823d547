"""The columns that `discover` searches, their rows, and the conditions that they are cut into."""

import math
import re
from dataclasses import dataclass, replace

import narwhals as nw
import numpy as np
import polars as pl

from reportgen.config.job import Job
from reportgen.config.segments import MAX_SEARCHED
from reportgen.core.errors import listing
from reportgen.core.privacy import FEWEST_ROWS
from reportgen.core.weights import Floats, Ints
from reportgen.engines.embedded import InMemoryEngine
from reportgen.engines.engine import ID, LABEL, ROW, ROWS, Engine, Frame, PreparedRows
from reportgen.engines.in_memory import InMemorySample
from reportgen.inference.discovery import CodedColumn
from reportgen.prepare.plan import DISCOVER_KEY, ColumnPlan, SearchPlan
from reportgen.prepare.slices import MAX_DISCRETE_VALUES, feature_edges
from reportgen.prepare.vocabulary import by_slice_key
from reportgen.result.segments import NotSearched, SegmentCondition
from reportgen.sources import words
from reportgen.sources.numbers import DecimalMark, decimal_mark, numbers_in, parse_numbers, with_id
from reportgen.sources.spelling import commonest, folded, sort_key
from reportgen.sources.table import SourceColumn, SourceTable

# Turns a column that `discover` searches into conditions: its values, and cuts at its deciles.

SMALLEST_SEGMENT = 30
MOST_VALUES = 200  # of one column; the commonest are searched
VALUES_SEEN = 2_000  # to tell numbers from text


@dataclass(frozen=True)
class SearchedColumn:
    conditions: list[SegmentCondition]
    coded: CodedColumn


def conditions_of(name: str, cells: pl.Series, rows: Floats, mark: DecimalMark) -> SearchedColumn:
    """The conditions that enough rows meet, and enough do not. `rows` is each line's count."""
    numbers = _numbers(cells, mark)
    cuts: list[float] = []
    ranges, is_ranged = np.zeros(len(cells), np.uint8), np.zeros(len(cells), bool)
    if numbers is not None:
        is_number = np.isfinite(numbers)
        values, sizes = _distinct(numbers[is_number], rows[is_number])
        cuts = _cuts(values, sizes)
        for cut in cuts:
            ranges += numbers >= cut
        ranges = (ranges + 1) * is_number
        if len(values) > MAX_DISCRETE_VALUES:
            is_ranged = is_number
    # A code is a named value and a range. The first of each stands for none.
    others = ~is_ranged if is_ranged.any() else slice(None)
    names, named = _named_values(cells.filter(~is_ranged), rows[others])
    pairs = ranges.astype(np.intp)
    pairs[others] += named * (len(cuts) + 2)
    sizes = np.bincount(pairs, rows).astype(np.float64)
    value_of, range_of = np.divmod(np.flatnonzero(sizes), len(cuts) + 2)
    tests = [("=", value, value_of == at + 1) for at, value in enumerate(names)]
    cut_tests = [
        (relation, cut, meets)
        for at, cut in enumerate(cuts)
        for relation, meets in (
            ("≥", range_of > at + 1),
            ("<", (range_of > 0) & (range_of <= at + 1)),
        )
    ]
    kept: dict[bytes, SegmentCondition] = {}
    for relation, value, meets in (*tests, *cut_tests):
        if SMALLEST_SEGMENT <= sizes[sizes > 0] @ meets <= rows.sum() - SMALLEST_SEGMENT:
            condition = {"column": name, "relation": relation, "value": value}
            kept.setdefault(meets.tobytes(), SegmentCondition.model_validate(condition))
    table = np.frombuffer(b"".join(kept), bool).reshape(len(kept), len(value_of)).T
    codes = (np.cumsum(sizes > 0) - 1).astype(np.uint8)[pairs]
    return SearchedColumn(list(kept.values()), CodedColumn(codes, table))


def _numbers(cells: pl.Series, mark: DecimalMark) -> Floats | None:
    """The cells as numbers, not finite where there is none; None for a column of text."""
    if cells.dtype == pl.Float64:
        return cells.to_numpy()
    seen = cells.drop_nulls().gather_every(len(cells) // VALUES_SEEN + 1).cast(pl.String)
    is_number = _parsed(seen, mark).drop_nulls().is_finite()
    is_code = seen.str.contains(r"^\s*0[0-9]+\s*$").any()  # a postcode, say
    if is_code or 2 * is_number.sum() <= len(is_number):
        return None
    return _parsed(cells.cast(pl.String), mark).to_numpy()


def _parsed(texts: pl.Series, mark: DecimalMark) -> pl.Series:
    plain = texts.cast(pl.Float64, strict=False)
    if mark is None and plain.null_count() == texts.null_count():
        return plain.fill_nan(None)
    engine, frame = InMemoryEngine(), nw.from_native(pl.LazyFrame({"value": texts}))
    return engine.collect(parse_numbers(engine, frame, {"value": mark})).to_series()


def _distinct(numbers: Floats, rows: Floats) -> tuple[Floats, Floats]:
    """The distinct numbers, rising, and the rows that hold each."""
    if (rows == 1).all():  # several times as fast
        values, sizes = np.unique(numbers, return_counts=True)
        return values, sizes.astype(np.float64)
    values, place = np.unique(numbers, return_inverse=True)
    return values, np.bincount(place, rows).astype(np.float64)


def _cuts(values: Floats, sizes: Floats) -> list[float]:
    """Round cuts near the deciles or, among a few values, at each. None is a rare row's value."""
    few = len(values) <= MAX_DISCRETE_VALUES
    cuts = set()
    for cut in values[1:][sizes[1:] >= FEWEST_ROWS] if few else feature_edges(values, sizes):
        at = int(np.searchsorted(values, cut))
        if 0 < at < len(values) and values[at] == cut and sizes[at] < FEWEST_ROWS:
            middle = (values[at - 1] + cut) / 2
            rounded = (float(f"{middle:.{digits}g}") for digits in range(2, 18))
            cut = next((each for each in rounded if values[at - 1] < each < values[at]), np.nan)
        cuts.add(float(cut))
    return sorted(filter(np.isfinite, cuts))


def _named_values(cells: pl.Series, rows: Floats) -> tuple[list[str], Ints]:
    """The commonest values, matched as slices are, and each cell's place among them from 1."""
    if cells.dtype != pl.Categorical:
        cells = cells.cast(pl.String).cast(pl.Categorical)
    cells = cells.fill_null("")
    codes, distinct = cells.to_physical().to_numpy().astype(np.intp), cells.unique()
    sizes, own = np.bincount(codes, rows), distinct.to_physical().to_numpy()
    if len(own) > 100 * MOST_VALUES:  # free text: its rare spellings are not worth matching
        distinct, own = distinct.filter(sizes[own] >= FEWEST_ROWS), own[sizes[own] >= FEWEST_ROWS]
    code_of = dict(sorted(zip(distinct.cast(pl.String), own, strict=True)))
    groups = by_slice_key({text: float(sizes[code]) for text, code in code_of.items()}).values()
    common = sorted(
        (group for group in groups if sum(group.values()) >= SMALLEST_SEGMENT),
        key=lambda group: (-sum(group.values()), sort_key(commonest(group.items()))),
    )[:MOST_VALUES]
    places = np.zeros(len(sizes), np.intp)
    for at, group in enumerate(common):
        places[[code_of[text] for text in group]] = at + 1
    return [commonest(group.items()) for group in common], places[codes]


# Picks the columns that are searched.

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
