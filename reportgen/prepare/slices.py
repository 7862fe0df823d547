"""Gives each row its value in each slice column, and in each named segment."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain, pairwise, product

import narwhals as nw
import numpy as np
import polars as pl

from reportgen.config.inputs import CROSS
from reportgen.config.job import Job
from reportgen.config.segments import INSIDE, OUTSIDE, NumberRange
from reportgen.core.errors import listing, quoted
from reportgen.core.weights import Floats
from reportgen.engines.bins import value_counts
from reportgen.engines.engine import ROWS, Engine, Frame, one_per_row, reduce
from reportgen.prepare.classes import merged_spellings
from reportgen.prepare.joins import JoinedRows
from reportgen.prepare.plan import PlannedColumn
from reportgen.prepare.vocabulary import PrepareContext, by_slice_key, count_spellings, is_among
from reportgen.result.data import MergedSpellings
from reportgen.sample.fields import Field, SliceValue
from reportgen.sources import limits, numbers
from reportgen.sources.spelling import commonest, slice_key, sort_key
from reportgen.sources.words import AGE, fits

# Splits a numeric column into ranges of about equal size, with edges that are short to read.
#
# Each function takes the column's distinct values, rising, and the rows that hold each.

MAX_DISCRETE_VALUES = 20  # a numeric column with more values is split into ranges
SLICE_RANGES, FEATURE_RANGES = 5, 10
MOST_MOVED = 0.01  # the share of the rows that rounding an edge may move across it


def slice_edges(values: Floats, rows: Floats) -> list[float]:
    """The edges that come nearest to the quintiles."""
    if len(values) < 3:
        return []
    below = _shares_below(rows)
    edges: dict[int, float] = {}
    for share in np.arange(1, SLICE_RANGES) / SLICE_RANGES:
        for edge, start in _roundings(values, below, int(np.abs(below - share).argmin())):
            if edge < values[-1]:
                edges.setdefault(start, edge)
                break
    return sorted(edges.values())


def feature_edges(values: Floats, rows: Floats) -> list[float]:
    """The edges at the deciles. A large tie gets a range to itself."""
    below = _shares_below(rows)
    places = np.searchsorted(below[1:], np.arange(1, FEATURE_RANGES) / FEATURE_RANGES)
    ties = places[rows[places] >= rows.sum() / FEATURE_RANGES]
    shortest = (next(_roundings(values, below, at)) for at in np.append(places, ties + 1))
    return sorted({edge for edge, _ in shortest})


def range_names(edges: list[float] | None) -> list[str]:
    """`< 1`, `[1, 2)` and `≥ 2`; none for a column that is not split."""
    if edges is None:
        return []
    shown = [f"{edge:.15g}" for edge in edges]
    between = [f"[{low}, {high})" for low, high in pairwise(shown)]
    return [f"< {shown[0]}", *between, f"≥ {shown[-1]}"] if edges else ["(−∞, ∞)"]


def _shares_below(rows: Floats) -> Floats:
    return np.asarray(np.concatenate([[0.0], np.cumsum(rows)]) / rows.sum())


def _roundings(values: Floats, below: Floats, at: int) -> Iterator[tuple[float, int]]:
    """Round edges near this value, shortest first, each with the first value at or above it."""
    # Never the lowest or the highest value, which may single out a person.
    at = int(np.clip(at, 1, len(values) - 2))
    for digits in range(2, 18):
        edge = float(f"{values[at]:.{digits}g}")
        start = int(np.searchsorted(values, edge))
        if start and abs(below[start] - below[at]) <= MOST_MOVED:
            yield edge, start


NUMBER, RANGE, TEXT = "slice_number", "slice_range", "slice_text"


@dataclass(frozen=True)
class SliceColumns:
    fields: dict[Field, nw.Expr]
    names: dict[str, tuple[str, ...]]  # by column, the name of each of its slices
    merged: list[MergedSpellings]
    ranged: list[str]  # the columns that were cut into ranges
    edges: dict[str, list[float]]  # between the ranges of each, also within a crossing
    values: dict[str, tuple[str, ...]]  # as `names`, of each single column that was read


def encode_slices(context: PrepareContext, frame: Frame) -> tuple[Frame, SliceColumns]:
    """Adds, for each column or crossing that groups the rows, the index of the row's group."""
    config, slices = context.job.config, SliceColumns({}, {}, [], [], {}, {})
    stated: dict[bool | None, set[str]] = {True: set(), False: set(), None: set()}
    for gate in config.gates:
        stated[gate.each].update(config.groupings[gate.slice] if gate.slice else ())
    for at, gate in enumerate(config.gates):
        if (
            gate.slice
            and gate.each is False
            and (both := stated[True] & {*config.groupings[gate.slice]})
        ):
            raise context.job.refusal(
                ("gates", at, "each"),
                f"another gate tests every value of {quoted(min(both))}, and a column is sliced in "
                "one way only. Give both gates the same `each`.",
            )
    unranged = {*config.grade_columns, *config.segments, *stated[True]}
    unranged |= set(config.labels.cluster) - stated[False]  # a hospital's number is its name
    of_people = {column for name in config.fairness_columns for column in config.groupings[name]}
    of_people -= stated[False]
    codes: dict[str, nw.Expr] = {}
    names = slices.values
    for at, name in enumerate(dict.fromkeys(chain(*config.groupings.values()))):
        column, into = context.plan.context[name], f"slice_{at}"
        each = name in unranged or (name in of_people and _holds_codes(context, frame, column))
        frame, edges, values, merged = _with_slice(
            context.job, context.engine, frame, column, into, each=each
        )
        codes[name], names[name] = nw.col(into), (*range_names(edges), *values)
        if edges is not None and name in stated[None] - stated[False]:
            _refuse_whole_numbers(context, frame, name)
        if edges is not None:
            slices.edges[name] = edges
            slices.ranged.extend([name] if name in config.groupings else [])
        slices.merged.extend(merged)
    _refuse_empty_gated_columns(context, names)
    for name, (first, *others) in config.groupings.items():
        code, crossed = codes[first], names[first]
        for other in others:
            if len(crossed) * len(names[other]) > limits.MAX_SLICE_VALUES:
                raise context.job.refusal(
                    context.plan.context[other].column.key,
                    f"{quoted(name)} has more combinations than the limit of "
                    f"{limits.MAX_SLICE_VALUES:,} slices. Cross columns with fewer values.",
                )
            code = (code * len(names[other]) + codes[other]).cast(nw.Int16)
            crossed = tuple(map(CROSS.join, product(crossed, names[other])))
        slices.fields[SliceValue(name)], slices.names[name] = code, crossed
    return frame, slices


def _refuse_empty_gated_columns(context: PrepareContext, names: dict[str, tuple[str, ...]]) -> None:
    """Refuses a gated slice column with no values. A monitor goes on, and reports lost slices."""
    if context.monitoring:
        return
    config = context.job.config
    for name in chain(*(config.groupings[gated] for gated in config.gated_slices)):
        if names[name] == ("",):
            column = context.plan.context[name]
            raise context.job.refusal(
                column.column.key,
                f"{column} is empty in every evaluated row, so a gate cannot test its slices. "
                "Fill it in, or remove the gate's `slice`.",
            )


def _refuse_whole_numbers(context: PrepareContext, frame: Frame, name: str) -> None:
    """Refuses a gate on ranges of whole numbers, which may as well name stores as measure ages."""
    config, column = context.job.config, context.plan.context[name]
    parsed = with_numbers(context.engine, with_text(frame, column), column)
    if context.engine.collect(parsed.filter(nw.col(NUMBER) % 1 != 0).select(NUMBER).head(1)).height:
        return
    gates = enumerate(config.gates)
    raise context.job.refusal(
        ("gates", next(at for at, g in gates if g.slice and name in config.groupings[g.slice])),
        f"{column} holds many whole numbers, which could be codes or amounts. Add `each: true` to "
        "test every value, as for numbered stores, or `each: false` to test ranges, as for ages.",
    )


def _holds_codes(context: PrepareContext, frame: Frame, column: PlannedColumn) -> bool:
    """Whether its whole numbers may name groups, such as nationalities, that ranges would blend."""
    if fits(AGE, column.column.name):
        return False
    spellings = count_spellings(context.engine, with_text(frame, column), TEXT)
    if spellings is None or len(by_slice_key(spellings)) > limits.MAX_FAIRNESS_GROUPS:
        return False
    values = numbers.numbers_in(pl.Series(list(spellings), dtype=pl.String)).drop_nulls()
    return bool((values.filter(values.is_finite()) % 1 == 0).all())


def _with_slice(
    job: Job, engine: Engine, frame: Frame, column: PlannedColumn, into: str, *, each: bool
) -> tuple[Frame, list[float] | None, list[str], list[MergedSpellings]]:
    """Adds `into`, an index into the ranges and then the values. `each` allows no ranges."""
    frame = with_text(frame, column)
    is_continuous = not each and _is_continuous(column)
    spellings = None if is_continuous else count_spellings(engine, frame, TEXT)
    edges = None
    if not each and (
        spellings is None or _are_many_numbers(pl.Series(list(spellings), dtype=pl.String))
    ):
        frame, edges = _with_ranges(engine, frame, column)
        spellings = count_spellings(engine, frame, TEXT)
    groups = by_slice_key(spellings or {})
    if spellings is None or len(groups) > limits.MAX_SLICE_VALUES:
        raise job.refusal(
            column.column.key,
            f"{column} has more values than the limit of {limits.MAX_SLICE_VALUES:,} slices. "
            f"Group them first, or {'remove `each`' if each else 'slice by another column'}.",
        )
    names = {key: commonest(group.items()) for key, group in groups.items()}
    order = sorted(names, key=lambda key: (not names[key], sort_key(names[key])))
    ranges = range_names(edges)
    codes = {text: len(ranges) + at for at, key in enumerate(order) for text in groups[key]}
    texts, indices = pl.Series(list(codes), dtype=pl.String), list(codes.values())
    frame = engine.recode(frame, TEXT, texts, pl.Series(into, indices, pl.Int16)).drop(TEXT)
    if ranges:
        frame = frame.with_columns(nw.coalesce(into, nw.col(RANGE).cast(nw.Int16))).drop(RANGE)
    groups.pop("", None)
    return frame, edges, [names[key] for key in order], merged_spellings(column, groups, names)


def _is_continuous(column: PlannedColumn) -> bool:
    """Whether its first rows alone hold many distinct numbers, which spares a full count."""
    head = column.table.head(column.column.name)
    if head.dtype.is_nested():
        return False
    head = head.cast(pl.String).unique()
    return len(head) > 500 and _are_many_numbers(head)


def _are_many_numbers(distinct: pl.Series) -> bool:
    values = numbers.numbers_in(distinct).drop_nulls()
    is_code = distinct.str.contains(r"^\s*0[0-9]+\s*$").any()  # a postcode, say
    return (
        values.n_unique() > MAX_DISCRETE_VALUES and bool(values.is_finite().all()) and not is_code
    )


def with_text(frame: Frame, column: PlannedColumn) -> Frame:
    """Adds TEXT: the column's values, with an empty text for a missing one."""
    return frame.with_columns(nw.col(column.alias).cast(nw.String).fill_null("").alias(TEXT))


def with_numbers(engine: Engine, frame: Frame, column: PlannedColumn) -> Frame:
    """Adds NUMBER, and leaves in TEXT only what is no number: an empty cell, or `NA`."""
    mark = numbers.decimal_mark(column.table.head(column.column.name))
    frame = numbers.parse_numbers(
        engine, frame.with_columns(nw.col(TEXT).alias(NUMBER)), {NUMBER: mark}
    )
    is_number = (nw.col(NUMBER).abs() < numbers.INFINITY).fill_null(False)
    return frame.with_columns(
        nw.when(~is_number).then(nw.col(TEXT)).alias(TEXT),
        nw.when(is_number).then(nw.col(NUMBER)).otherwise(0.0).alias(NUMBER),
    )


def _with_ranges(engine: Engine, frame: Frame, column: PlannedColumn) -> tuple[Frame, list[float]]:
    """Adds RANGE, and gives the edges between the ranges."""
    frame = engine.persist(with_numbers(engine, frame, column))
    evaluated = frame.filter(nw.col(TEXT).is_null() & nw.col("evaluated"))
    counts = value_counts(engine, evaluated, NUMBER, ROWS)
    edges = slice_edges(*counts)
    return engine.bucket(frame, NUMBER, np.array(edges), RANGE).drop(NUMBER), edges


# Turns each entry under `segments` into a slice column, which says whether a row is inside it.

MEETS = "meets_condition"


def with_named_segments(context: PrepareContext, joined: JoinedRows) -> JoinedRows:
    """Adds the column of each segment that a slice or a gate uses."""
    names = [name for name in context.job.config.segments if name in context.plan.context]

    def added_to(frame: Frame, *, must_match: bool) -> Frame:
        for name in names:
            frame = _with_segment(context, frame, name, must_match=must_match)
        return frame

    if not names:
        return joined
    # A monitor goes on without a segment's rows, and reports the lost slice.
    frame = context.engine.persist(added_to(joined.frame, must_match=not context.monitoring))
    unmatched = {k: added_to(rows, must_match=False) for k, rows in joined.unmatched_rows.items()}
    return replace(joined, frame=frame, unmatched_rows=unmatched)


def _with_segment(context: PrepareContext, frame: Frame, name: str, *, must_match: bool) -> Frame:
    job, plan = context.job, context.plan
    frame = frame.with_columns(nw.lit(True).alias(MEETS))
    for part, condition in job.config.segments[name].items():
        column = plan.context[part]
        frame = with_text(frame, column)
        if isinstance(condition, NumberRange):
            frame, meets = _in_range(context.engine, frame, column, condition)
        else:
            texts = _texts(context, frame, column)
            alike = [text for text in texts if slice_key(text) == slice_key(condition)]
            if must_match and not alike:
                problem = f"no row has {quoted(condition)} in {column}. It holds {listing(texts)}."
                raise job.refusal(("segments", name, part), problem)
            meets = is_among(TEXT, alike) if alike else nw.lit(False)
        # A model's file may lack the row, which then cannot be said to lie outside.
        if column.table_plan is not plan.tables[0] and condition != "":
            meets = nw.when(~nw.col(column.alias).is_null()).then(meets)
        frame = frame.with_columns((nw.col(MEETS) & meets).alias(MEETS))
        frame = frame.drop(TEXT, NUMBER, strict=False)
    is_inside = nw.col(MEETS)
    value = (
        nw.when(is_inside).then(nw.lit(INSIDE)).otherwise(nw.when(~is_inside).then(nw.lit(OUTSIDE)))
    )
    return frame.with_columns(value.alias(plan.context[name].alias)).drop(MEETS)


def _in_range(
    engine: Engine, frame: Frame, column: PlannedColumn, bounds: NumberRange
) -> tuple[Frame, nw.Expr]:
    meets = nw.col(TEXT).is_null()
    if bounds.from_ is not None:
        meets &= nw.col(NUMBER) >= bounds.from_
    if bounds.below is not None:
        meets &= nw.col(NUMBER) < bounds.below
    return with_numbers(engine, frame, column), meets


def _texts(context: PrepareContext, frame: Frame, column: PlannedColumn) -> list[str]:
    """The column's distinct texts, commonest first."""
    most = limits.MAX_LABEL_SETS
    groups = reduce(context.engine, frame, [TEXT], {"lines": ("sum", one_per_row())}, most=most)
    if groups.height > most:
        problem = f"{column} has more values than the limit of {most:,}. Give a range of numbers."
        raise context.job.refusal(column.column.key, problem)
    return groups.sort("lines", descending=True, maintain_order=True)[TEXT].to_list()
