"""Turns a column that `discover` searches into conditions: its values, and cuts at its deciles."""

from dataclasses import dataclass

import narwhals as nw
import numpy as np
import polars as pl

from reportgen.core.privacy import FEWEST_ROWS
from reportgen.core.weights import Floats, Ints
from reportgen.engines.embedded import InMemoryEngine
from reportgen.inference.segments import CodedColumn
from reportgen.prepare.slices import MAX_DISCRETE_VALUES, feature_edges
from reportgen.prepare.vocabulary import by_slice_key
from reportgen.result.segments import SegmentCondition
from reportgen.sources.numbers import DecimalMark, parse_numbers
from reportgen.sources.spelling import commonest, sort_key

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
