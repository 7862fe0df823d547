"""A table of rows, whichever library reads it, and the columns that are asked of it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Any, Literal, Protocol

import polars as pl

from reportgen.config.job import KeyPath
from reportgen.core.errors import InputError, listing, quoted, suggestion
from reportgen.engines.engine import Frame
from reportgen.result.data import Input
from reportgen.sources.formats.part import SourceRequest
from reportgen.sources.nested import JSON_FIELD, OBJECTS
from reportgen.sources.numbers import INFINITY
from reportgen.sources.spelling import LIST_MARK, TableHeader

ColumnKind = Literal["text", "classes", "id", "number", "vector", "time", "feature"]


@dataclass(frozen=True)
class SourceColumn:
    """A column of a table, and the kind of value that it is read as."""

    name: str  # in the header
    kind: ColumnKind
    alias: str  # in the frames, where a user's name could clash or be taken for a pattern
    key: KeyPath  # the setting that asks for it
    size: int = 0  # of a vector

    @property
    def numbers(self) -> list[str]:
        """The aliases of its numeric columns: one for a number, one an element for a vector."""
        if self.kind == "vector":
            return [f"{self.alias}_{index}" for index in range(self.size)]
        return [self.alias] if self.kind == "number" else []


@dataclass(frozen=True)
class LoadedTable:
    """What `SourceTable.load` gives: the frame, its number of rows, and each input read."""

    frame: Frame
    rows: int
    inputs: list[Input]
    totals: int = 0  # rows of totals that were left out


class SourceTable(Protocol):
    """All the files or frames of one `file` setting, as one table."""

    name: str
    has_header: bool
    request: SourceRequest

    @property
    def header(self) -> TableHeader:
        """The names of its columns."""

    def head(self, name: str) -> pl.Series:
        """A column's first values."""

    def first_values(self, name: str, rows: int) -> pl.Series:
        """Up to `rows` values of a column, or its head where more would be costly to read."""

    def lowest_hashes(self, names: Sequence[str], rows: int) -> pl.Series:
        """Hashes these columns in each row where the first has a value, and keeps the lowest.

        That samples the whole table in one pass, and a line's copies come along with it.
        """

    def is_in_every_part(self, name: str) -> bool:
        """Whether each file has exactly one column of this name, and it holds plain values."""

    def is_longer_than(self, rows: int) -> bool:
        """Whether it has more than this many rows, found without loading it."""

    def load(
        self,
        columns: Sequence[SourceColumn],
        persist: Callable[[Frame], Frame],
        *,
        by_position: bool,
    ) -> LoadedTable:
        """Reads ROW and each column under its alias, without the empty rows.

        The frame is passed through `persist`. `by_position` says that the rows will be paired with
        another table's by their order, and not by an id.

        Numbers come as Float64 or as text; times as dates, instants or text; the rest as text. A
        vector of the wrong size comes as infinities.
        """

    def cell(self, column: SourceColumn, row: int) -> tuple[str, str]:
        """The place ("a.csv, line 7") and the text of the cell whose ROW is `row`."""


def lists_only(columns: Sequence[SourceColumn], width: int) -> bool:
    """Whether all of a table's columns list classes. A row of empty cells then has no class."""
    return len({column.name for column in columns if column.kind == "classes"}) == width


def position_of(
    name: str,
    header: TableHeader,
    file: str,
    request: SourceRequest,
    key: KeyPath,
    *,
    has_header: bool,
) -> int:
    """The position, from 0, of the one column that matches `name`.

    Raises an InputError that points at the setting `key` if none matches, or several do.
    """
    matching = header.matching(name)
    if len(matching) == 1:
        return matching[0]
    if matching:
        raise request.job.refusal(
            key,
            f"{file} has {len(matching)} columns that are called {quoted(name)} "
            f"(numbers {', '.join(str(at + 1) for at in matching[:12])}), and their values differ. "
            "Rename all but one.",
        )
    paths = header.paths()
    names = [name for name in header.names if name and name not in paths]
    nearest = suggestion(name, [*names, *paths])
    problem = f"{file} has no column {quoted(name)}. "
    problem += f"{nearest} " if nearest.startswith("Did") else ""
    problem += f"Its columns are {listing(names, 30)}."
    if paths:
        problem += f" The paths inside them are {_nearest_paths(name, paths)}."
    if has_header and name.isdecimal():
        problem += f" If its first row is data, state {request.setting('header', 'false')}."
    elif len(names) == 1 and not (paths or request.source.separator):
        problem += f" If it has more, state {request.setting('separator', '…')}."
    raise request.job.refusal(key, problem)


MOST_PATHS_SHOWN = 30


def _nearest_paths(typed: str, paths: list[str]) -> str:
    """The paths as a listing. If not all can be shown, those most like `typed` come first."""
    if len(paths) > MOST_PATHS_SHOWN:
        paths = sorted(paths, key=lambda p: -SequenceMatcher(None, typed[:200], p[:200]).ratio())
    return listing(paths, MOST_PATHS_SHOWN)


def bad_cell(table: SourceTable, column: SourceColumn, row: int, problem: str) -> InputError:
    """An error that names the cell's file, line and column. `problem` may hold {value}."""
    place, value = table.cell(column, row)
    problem = problem.replace("{value}", quoted(value))
    return InputError(f"{place}, column {quoted(column.name)}: {problem}")


# Converts a Polars column of any type to the type that SourceTable.load promises.

FEW_SCORES = 20
NO_VECTOR = ["", "na", "nan", "none", "null"]
VECTOR_ITEM = r"[^\s,;\[\]()]+"
UUID_DASHES = ("^(.{8})(.{4})(.{4})(.{4})(.{12})$", "$1-$2-$3-$4-$5")
# Layouts that Polars parses several times faster than the general rules for times do.
LOCAL_TIMES = ("%Y-%m-%d", "%Y-%m-%d %H:%M:%S%.f", "%Y-%m-%dT%H:%M:%S%.f")
ZONED_TIMES = ("%Y-%m-%d %H:%M:%S%.f%#z", "%Y-%m-%dT%H:%M:%S%.f%#z")


def has_few_scores(columns: Sequence[SourceColumn]) -> bool:
    """Whether there are few enough numeric columns to widen float32 by way of text.

    That is slower than a cast, but keeps 0.7 from becoming 0.69999999.
    """
    return sum(len(column.numbers) for column in columns) <= FEW_SCORES


def convert_column(
    value: pl.Expr,
    kind: pl.DataType,
    column: SourceColumn,
    table: SourceTable,
    *,
    fast_path: bool,
    via_text: bool,
) -> list[pl.Expr]:
    """Expressions for the column's aliases.

    `fast_path` allows a faster conversion, which fails if a later row is unlike the first ones.
    """
    if isinstance(kind, pl.BaseExtension):
        value, kind = value.ext.storage(), kind.ext_storage()  # type: ignore[assignment]
    if column.kind == "vector":
        elements = zip(_elements(value, kind, column.size, via_text), column.numbers, strict=True)
        return [element.alias(alias) for element, alias in elements]
    if column.kind == "classes" and isinstance(kind, pl.List | pl.Array):
        items = value.cast(pl.List(pl.String)).list.join(LIST_MARK, ignore_nulls=False)
        return [(LIST_MARK + items).alias(column.alias)]
    if column.kind == "id" and kind == OBJECTS:  # mistakes.csv may copy a whole object
        value, kind = value.struct.field(JSON_FIELD), pl.String()
    value, kind, _ = only_value(value, kind)
    if kind.is_nested() or kind == pl.Object:
        raise nested_column_error(column, table)
    if kind == pl.Binary and holds_uuids(table.head(column.name)):
        value = value.bin.encode("hex").str.replace(*UUID_DASHES)
    if column.kind == "number":
        value = _number(value, kind, via_text)
    elif column.kind == "time":
        value = _time(value, kind, table, table.head(column.name) if fast_path else None)
    elif column.kind == "feature" and kind == pl.Float64:
        value = value.fill_nan(None)  # as text, it would only be parsed again
    else:
        value = (value.fill_nan(None) if kind.is_float() else value).cast(pl.String)
        head = table.head(column.name)
        if column.kind in ("text", "feature") and head.n_unique() < len(head) / 4:
            value = value.cast(pl.Categorical)  # a quarter of the memory
    return [value.alias(column.alias)]


def only_value(value: pl.Expr, kind: Any) -> tuple[pl.Expr, pl.DataType, pl.Expr]:
    """The value in a list of one, however deep; its type; and whether a row has several."""
    has_several = pl.lit(False)
    while isinstance(kind, pl.List | pl.Array):
        items = value.cast(pl.List(kind.inner)).list
        has_several |= (items.len() > 1).fill_null(False)
        value, kind = items.first(), pl.Schema({"": kind.inner})[""]
    return value, kind, has_several


def holds_uuids(head: pl.Series) -> bool:
    """Whether a column holds UUIDs as Parquet stores them: 16 bytes that are not text."""
    stored = head.ext.storage() if isinstance(head.dtype, pl.BaseExtension) else head
    if stored.dtype != pl.Binary or set(stored.drop_nulls().bin.size()) != {16}:
        return False
    texts = (value.decode(errors="surrogateescape") for value in stored.drop_nulls())
    return not all(map(str.isprintable, texts))


def nested_column_error(column: SourceColumn, table: SourceTable, place: str = "") -> InputError:
    """The error for a column that should hold one value a row. `place` is a row with several."""
    problem = f"the column {quoted(column.name)} of {table.name} holds several values in a row"
    problem += f" (first at {place}). " if place else ". "
    if paths := [path for path in table.header.paths() if path.startswith(f"{column.name}.")]:
        problem += f"Name one by its path: {listing(paths, MOST_PATHS_SHOWN)}."
    else:
        problem += (
            f"Name the first as {quoted(column.name + '.0')}. Name a vector of scores with "
            "`scores`, and its order with `classes`. For lists of classes, state "
            "`task: multilabel`."
        )
    return table.request.job.refusal(column.key, problem)


def concat_parts(frames: list[pl.LazyFrame]) -> pl.LazyFrame:
    """Stacks the parts. Where they disagree on a column's type, it is read as text."""
    schemas = [frame.collect_schema() for frame in frames]
    mixed = [name for name, kind in schemas[0].items() if any(s[name] != kind for s in schemas)]
    return pl.concat(frame.cast(dict.fromkeys(mixed, pl.String)) for frame in frames)


def _number(value: pl.Expr, kind: pl.DataType, via_text: bool) -> pl.Expr:
    if (kind == pl.Float32 and via_text) or kind.is_decimal():
        # Widened directly, 0.7 would become 0.69999999 and miss a threshold of 0.7.
        return value.cast(pl.String).cast(pl.Float64)
    return value.cast(pl.Float64 if kind.is_numeric() or kind == pl.Boolean else pl.String)


def _elements(value: pl.Expr, kind: pl.DataType, size: int, via_text: bool) -> list[pl.Expr]:
    if isinstance(kind, pl.Struct) and {"type", "values"} <= set(kind.to_schema()):
        return _spark_elements(value, kind, size)
    if isinstance(kind, pl.List) and isinstance(kind.inner, pl.List):  # a batch of one row
        return _elements(value.list.eval(pl.element().explode()), kind.inner, size, via_text)
    if isinstance(kind, pl.List | pl.Array) and not kind.inner.is_nested():
        items, inner = value.cast(pl.List(kind.inner)), pl.Schema({"": kind.inner})[""]
    elif kind.is_nested():
        return [pl.when(value.is_not_null()).then(INFINITY)] * size
    else:
        text = value.cast(pl.String).str.strip_chars()
        absent = text.str.to_lowercase().is_in(NO_VECTOR)
        items, inner = pl.when(~absent).then(text).str.extract_all(VECTOR_ITEM), pl.String()
    wrong = pl.lit("inf") if inner == pl.String or inner == pl.Null else pl.lit(INFINITY)
    return [
        pl.when(items.list.len() != size)
        .then(wrong)
        .otherwise(_number(items.list.get(index, null_on_oob=True), inner, via_text))
        for index in range(size)
    ]


def _spark_elements(value: pl.Expr, kind: pl.Struct, size: int) -> list[pl.Expr]:
    """An expression for each of the `size` elements of a Spark ML vector, dense or sparse."""
    values = value.struct.field("values").cast(pl.List(pl.Float64))
    dense = _elements(values, pl.List(pl.Float64), size, via_text=False)
    if not {"size", "indices"} <= set(kind.to_schema()):
        return dense
    indices = value.struct.field("indices").cast(pl.List(pl.Int64))
    return [
        pl.when(value.struct.field("type") != 0)
        .then(dense[index])
        .when(value.struct.field("size") != size)
        .then(INFINITY)
        .when(indices.list.contains(index))
        .then(values.list.get(indices.list.eval(pl.element() < index).list.sum(), null_on_oob=True))
        .when(value.is_not_null())
        .then(0.0)
        for index in range(size)
    ]


def _time(value: pl.Expr, kind: pl.DataType, table: SourceTable, head: pl.Series | None) -> pl.Expr:
    monitor = table.request.job.config.monitor
    is_free = monitor is not None and monitor.time_format is None
    if kind == pl.String and head is not None and head.dtype == kind and len(head) and is_free:
        for layout in (*LOCAL_TIMES, *ZONED_TIMES):
            parsed = head.str.to_datetime(layout, strict=False)
            if parsed.dt.year().fill_null(0).gt(1900).all():
                value, kind = value.str.to_datetime(layout, cache=False), parsed.dtype
                break
    if isinstance(kind, pl.Datetime) and kind.time_zone:
        # Every zone in use is a whole number of quarter hours from UTC.
        return value.dt.convert_time_zone("UTC").dt.cast_time_unit("us").dt.truncate("15m")
    return value.cast(pl.Date if kind in (pl.Date, pl.Datetime) else pl.String)
