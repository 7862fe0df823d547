"""The operations that an engine adds to narwhals, and the group-by that is built on them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import prod
from typing import Any, Literal, Protocol, TypeAlias

import narwhals as nw
import polars as pl

from reportgen.core.weights import Floats
from reportgen.sample.facts import Facts
from reportgen.sample.fields import (
    CONFIDENCE_STEPS,
    OFF_SCALE,
    UNLABELLED,
    AcrossGroup,
    AnswerCode,
    Cluster,
    Field,
    Fold,
    IsScored,
    PeriodStart,
    Prediction,
    SampleName,
    SliceValue,
    TopClass,
)

ID = "id"  # the column that tables are joined on
ROW = "row"  # orders a table's rows, and leads back to their lines in the file

Frame: TypeAlias = nw.LazyFrame[Any]
Aggregate = tuple[Literal["sum", "min", "max"], nw.Expr]


class Engine(Protocol):
    """Runs lazy frames, with the few operations that narwhals lacks or does too slowly."""

    keeps_rows: bool  # whether its Sample holds each row, or only counts

    def collect(self, frame: Frame) -> pl.DataFrame:
        """Computes the frame, and brings all its rows to this process."""

    def persist(self, frame: Frame) -> Frame:
        """Computes the frame once, for many later passes."""

    def batches(self, frame: Frame) -> Iterator[Frame]:
        """The frame in pieces, each of which can be grouped in bounded memory."""

    def parse_floats(self, frame: Frame, sources: Mapping[str, str]) -> Frame:
        """Adds, under each key, that source column's text as a float; null if it is not plain."""

    def normalize_width(self, frame: Frame, columns: Sequence[str]) -> Frame:
        """Turns full-width digits and signs into plain ones."""

    def recode(self, frame: Frame, column: str, old: pl.Series, new: pl.Series) -> Frame:
        """Adds a column named like `new`, which maps `column` from `old[i]` to `new[i]`.

        It is null where the value is not in `old`.
        """

    def bucket(self, frame: Frame, column: str, edges: Floats, into: str) -> Frame:
        """Adds `into`: each value's bin, as `np.searchsorted(edges, value, "right")` gives it.

        `edges` must rise, and `column` must hold no null.
        """

    def approx_distinct(self, frame: Frame, column: str) -> int:
        """An estimate of the number of distinct values in the column."""

    def repeated_id(self, frame: Frame) -> str | None:
        """An ID that is in more than one row, or None."""

    def count_ids(self, frame: Frame) -> int:
        """The exact number of distinct IDs."""

    def hash_ids(self, frame: Frame, groups: int, into: str) -> Frame:
        """Adds `into`: a hash of ID in range(groups), the same on every run."""

    def without_ids(self, frame: Frame, others: Frame) -> Frame:
        """The rows whose ID is in no row of `others`."""

    def join(self, left: Frame, right: Frame, how: Literal["left", "full"]) -> Frame:
        """Joins the frames on ID, in an order that does not change from run to run."""

    def pair_by_position(self, left: Frame, right: Frame) -> Frame:
        """Joins the two frames row by row. Spark refuses, since its rows have no order."""


def reduce(
    engine: Engine,
    frame: Frame,
    keys: Sequence[str],
    aggregates: Mapping[str, Aggregate],
    *,
    most: int | None = None,
) -> pl.DataFrame:
    """Groups by `keys` and aggregates, batch by batch: one sorted row for each group.

    With `most`, it stops as soon as there are more groups than that, and the result is incomplete.
    """
    narrow = frame.select(*keys, *(value.alias(name) for name, (_, value) in aggregates.items()))
    steps = [getattr(nw.col(name), how)() for name, (how, _) in aggregates.items()]

    def grouped(rows: Frame) -> Frame:
        groups = rows.group_by(*keys).agg(*steps) if keys else rows.select(*steps)
        return groups if most is None else groups.head(most + 1)

    groups: pl.DataFrame | None = None
    for batch in engine.batches(narrow):
        more = engine.collect(grouped(batch))
        if groups is not None:  # sums, minima and maxima merge by being applied again
            more = engine.collect(grouped(nw.from_native(pl.concat([groups, more]).lazy())))
        groups = more
        if most is not None and groups.height > most:
            break
    assert groups is not None, "an engine gives at least one batch"
    return groups.with_columns(pl.col(pl.Categorical).cast(pl.String)).sort(
        keys or list(aggregates)
    )


def one_per_row() -> nw.Expr:
    """An expression that is 1 in every row, whose sum counts the rows."""
    # A bare literal would be summed once, not once a row.
    return (nw.col(ROW).is_null() | True).cast(nw.Int64)


def first_rows(engine: Engine, frame: Frame, tests: Mapping[str, nw.Expr]) -> dict[str, int]:
    """For each named test that some row meets, the lowest ROW that does."""
    if not tests:
        return {}
    failing = frame.filter(nw.any_horizontal(*tests.values(), ignore_nulls=True))
    if engine.collect(failing.select(ROW).head(1)).is_empty():
        return {}
    aggregates: dict[str, Aggregate] = {
        name: ("min", nw.when(test).then(nw.col(ROW))) for name, test in tests.items()
    }
    found = reduce(engine, failing, [], aggregates).row(0, named=True)
    return {name: row for name, row in found.items() if row is not None}


# The errors that Polars and Spark raise, and how a message quotes them.

# What Polars raises on a file that it cannot read.
UNREADABLE = (pl.exceptions.PolarsError, pl.exceptions.PanicException)


def first_line(error: BaseException) -> str:
    """The first line of a library's error, shortened to be quoted in a message."""
    if isinstance(error, pl.exceptions.PanicException):  # Rust's words help no user
        return "it is damaged, or laid out in a way that the reader cannot follow"
    return str(error).strip().partition("\n")[0][:200].rstrip(".")


# The rows that an engine turns into a Sample.

LABEL = "label"  # the index of the true class
ROWS = "rows"  # how many rows this one stands for: its `count`, or 1
WEIGHT = "weight"  # the sample weight of each of those rows


@dataclass(frozen=True)
class PreparedRows:
    """The usable rows as numeric columns, with the facts that were found on the way."""

    frame: Frame  # LABEL, `columns`, `tuning`, and ROWS and WEIGHT if `is_weighted`
    facts: Facts
    columns: Mapping[Field, str]  # the column that holds each field
    tuning: Mapping[str, str]  # by model, the column that marks its tuning rows
    is_weighted: bool
    periods: int  # how many were read; 0 outside monitoring
    cluster_numbers: int = 0  # how many values Cluster can take

    def reported(self) -> Frame:
        """The rows that the metrics rest on, as `sample.rows.reported_rows` picks them."""
        frame, facts = self.frame, self.facts
        if facts.judged_sample is not None:
            frame = frame.filter(nw.col(self.columns[SampleName()]) == facts.judged_sample)
        if facts.has_unlabelled:
            frame = frame.filter(nw.col(LABEL) != UNLABELLED)
        if facts.unscored_models:
            frame = frame.filter(nw.col(self.columns[IsScored()]))
        for mark in self.tuning.values():
            frame = frame.filter(~nw.col(mark))
        return frame

    def combinations(self, codes: Sequence[Field]) -> int:
        """How many combinations of values these whole-numbered fields can take."""
        classes = len(self.facts.classes)

        def values(code: Field) -> int:
            if isinstance(code, SliceValue):
                return len(self.facts.slices[code.column])
            if isinstance(code, Fold | AcrossGroup):
                return len(self.facts.folds if isinstance(code, Fold) else self.facts.across) + 1
            if isinstance(code, SampleName):
                return len(self.facts.samples)
            if isinstance(code, Cluster):
                return self.cluster_numbers
            if isinstance(code, PeriodStart):
                return self.periods
            if isinstance(code, AnswerCode):
                many = {"confidence": 2 * (CONFIDENCE_STEPS + 1) - OFF_SCALE, "label_rank": classes}
                return many.get(code.kind, 2)
            if isinstance(code, IsScored):
                return 2
            return classes if isinstance(code, Prediction | TopClass) else 1

        return max(prod(map(values, codes)), 1)
