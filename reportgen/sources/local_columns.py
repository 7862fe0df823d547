"""Converts a Polars column of any type to the type that SourceTable.load promises."""

from collections.abc import Sequence

import polars as pl

from reportgen.errors import InputError, quoted
from reportgen.sources.lists import LIST_MARK
from reportgen.sources.numbers import INFINITY
from reportgen.sources.table import SourceColumn, SourceTable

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


def holds_uuids(head: pl.Series) -> bool:
    """Whether a column holds UUIDs as Parquet stores them: 16 bytes that are not text."""
    stored = head.ext.storage() if isinstance(head.dtype, pl.BaseExtension) else head
    if stored.dtype != pl.Binary or set(stored.drop_nulls().bin.size()) != {16}:
        return False
    texts = (value.decode(errors="surrogateescape") for value in stored.drop_nulls())
    return not all(map(str.isprintable, texts))


def nested_column_error(column: SourceColumn, table: SourceTable) -> InputError:
    return table.request.job.refusal(
        column.key,
        f"the column {quoted(column.name)} of {table.name} holds several values in a row. "
        "Name a vector of scores with `scores`, and its order with `classes`. For lists of "
        "classes, state `task: multilabel`.",
    )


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
