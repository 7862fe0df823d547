"""Converts a Spark column of any type to the type that SourceTable.load promises."""

from typing import Any

from pyspark.sql import functions as sql

from reportgen.sources.lists import LIST_MARK
from reportgen.sources.local_columns import (
    NO_VECTOR,
    UUID_DASHES,
    VECTOR_ITEM,
    holds_uuids,
    nested_column_error,
)
from reportgen.sources.numbers import INFINITY
from reportgen.sources.table import SourceColumn, SourceTable

QUARTER_HOUR = 900


def is_nested(kind: str) -> bool:
    return kind.startswith(("array", "struct", "map", "vector"))


def convert_column(
    value: Any, kind: str, column: SourceColumn, table: SourceTable, *, via_text: bool
) -> list[Any]:
    """Spark expressions for the column's aliases. `kind` is its type, as in `dtypes`."""
    if column.kind == "vector":
        elements = zip(_elements(value, kind, column.size, via_text), column.numbers, strict=True)
        return [element.alias(alias) for element, alias in elements]
    if column.kind == "classes" and kind.startswith("array<") and not is_nested(kind[6:]):
        items = sql.when(~sql.exists(value, sql.isnull), value.cast("array<string>"))
        return [
            sql.concat(sql.lit(LIST_MARK), sql.array_join(items, LIST_MARK)).alias(column.alias)
        ]
    if is_nested(kind):
        raise nested_column_error(column, table)
    if kind == "binary" and holds_uuids(table.head(column.name)):
        value = sql.regexp_replace(sql.lower(sql.hex(value)), *UUID_DASHES)
    if column.kind == "number":
        value = _number(value, kind, via_text)
    elif column.kind == "time" and kind == "timestamp":
        value = sql.timestamp_seconds(
            sql.floor(sql.unix_seconds(value) / QUARTER_HOUR) * QUARTER_HOUR
        )
    elif column.kind == "time" and kind in ("date", "timestamp_ntz"):
        value = value.cast("date")
    elif kind in ("double", "float"):
        # Java would write a Unix time as 1.7E9.
        digits = value.try_cast("decimal(30,6)") if column.kind == "time" else value
        value = sql.when(~sql.isnan(value), digits.cast("string"))
    else:
        value = value.cast("string")
    return [value.alias(column.alias)]


def _number(value: Any, kind: str, via_text: bool) -> Any:
    if kind == "float" and via_text:  # see local_columns
        return value.cast("string").cast("double")
    is_number = kind in ("double", "float", "boolean") or kind.endswith("int") or "decimal" in kind
    return value.cast("double" if is_number else "string")


def _elements(value: Any, kind: str, size: int, via_text: bool) -> list[Any]:
    if kind == "vector":
        from pyspark.ml.functions import vector_to_array

        items, inner = sql.when(value.isNotNull(), vector_to_array(value)), "double"
    elif kind.startswith("array<") and not is_nested(kind[6:]):
        items, inner = value, kind[6:-1]
    elif is_nested(kind):
        return [sql.when(value.isNotNull(), INFINITY)] * size
    else:
        text = sql.trim(value.cast("string"))
        found = sql.regexp_extract_all(text, sql.lit(VECTOR_ITEM), 0)
        items, inner = sql.when(~sql.lower(text).isin(NO_VECTOR), found), "string"
    wrong = "inf" if inner == "string" else INFINITY
    return [
        sql.when(sql.array_size(items) != size, wrong).otherwise(
            _number(sql.get(items, at), inner, via_text)
        )
        for at in range(size)
    ]
