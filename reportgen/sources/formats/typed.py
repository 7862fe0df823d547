"""Parquet, .npy, and the data frames and arrays of a Python caller."""

import json
import os
from collections.abc import Collection, Hashable, Sequence
from pathlib import Path
from sys import maxunicode
from tokenize import TokenError
from typing import Any

import narwhals as nw
import numpy as np
import polars as pl

from reportgen.core.errors import InputError
from reportgen.engines.engine import UNREADABLE, first_line
from reportgen.sources import limits
from reportgen.sources.formats.part import PATH, TablePart, numbered
from reportgen.sources.nested import column_of


def read_npy(path: Path, name: str) -> TablePart:
    try:
        array = np.load(path, mmap_mode="r", allow_pickle=False)
    except (ValueError, EOFError, SyntaxError, TokenError, TypeError, OverflowError) as error:
        raise InputError(
            f"{name} cannot be read: {first_line(error)}. Save numbers or text, as in "
            "np.save(path, array.astype(str)); pickled objects are never loaded."
        ) from None
    return _from_array(array, name)


def read_frame(given: Any, name: str) -> TablePart:
    """A numpy array, or a pandas, Polars or Arrow table, as a TablePart called `name`."""
    if isinstance(given, np.ndarray):
        return _from_array(given, name)
    if nw.dependencies.is_pandas_dataframe(given) or nw.dependencies.is_pandas_series(given):
        return _from_pandas(given.to_frame() if given.ndim == 1 else given, name)
    if isinstance(given, pl.LazyFrame):
        return TablePart(name, given.collect_schema().names(), given)
    if hasattr(given, "__arrow_c_stream__") or hasattr(given, "__arrow_c_array__"):
        frame = pl.DataFrame(given)
        return TablePart(name, frame.columns, frame.lazy())
    raise InputError(
        f"{name}: a {type(given).__name__} cannot stand for a file. Give a path, a numpy array, "
        "or a pandas, Polars, Arrow or Spark data frame."
    )


def _from_array(array: np.ndarray[Any, Any], name: str) -> TablePart:
    if array.dtype.names and array.ndim == 1:
        names, columns = list(array.dtype.names), [array[field] for field in array.dtype.names]
    elif array.ndim == 1 or (array.ndim == 2 and array.shape[1] <= limits.MAX_COLUMNS):
        columns = [array] if array.ndim == 1 else list(array.T)
        names = numbered(len(columns))
    else:
        raise InputError(f"{name} has the shape {array.shape}. Give rows, or rows by columns.")
    frame = pl.DataFrame({str(at): _series(column, name) for at, column in enumerate(columns)})
    return TablePart(name, names, frame.lazy(), has_header=bool(array.dtype.names))


def _series(values: np.ndarray[Any, Any], name: str) -> pl.Series:
    kind = values.dtype.kind
    if kind in "biu":
        return pl.Series(np.ascontiguousarray(values, values.dtype.newbyteorder("=")))
    if kind == "f":
        precision = np.float32 if values.itemsize <= 4 else np.float64
        return pl.Series(np.ascontiguousarray(values, precision), nan_to_null=True)
    if kind == "M":
        return pl.Series(values.astype("datetime64[us]"))
    if kind not in "OUST":
        raise InputError(f"{name} holds values of the type {values.dtype}. Give numbers or text.")
    if (
        kind == "U"
        and np.frombuffer(values.tobytes(), f"{values.dtype.str[0]}u4").max(initial=0) > maxunicode
    ):
        raise InputError(f"{name} holds a value that is not valid text.")
    with np.printoptions(legacy="1.25"):  # inside a tuple, 0.5 and not np.float64(0.5)
        return column_of([_cell(value) for value in values.tolist()])


def _cell(value: Any) -> Any:
    """The value as text, or as dicts and lists of text."""
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    if isinstance(value, np.ndarray):
        return _cell(value.tolist())
    if isinstance(value, dict):
        return {str(key): _cell(item) for key, item in value.items()}
    return list(map(_cell, value)) if isinstance(value, list) else str(value)


def _from_pandas(frame: Any, name: str) -> TablePart:
    """Converts each column through numpy, which needs no pyarrow and takes mixed objects."""
    columns = [frame.iloc[:, at] for at in range(frame.shape[1])]
    for level, title in enumerate(frame.index.names):
        if title is not None and title not in frame.columns:
            columns.append(frame.index.get_level_values(level).to_series())
    converted = {str(at): _pandas_series(column, name) for at, column in enumerate(columns)}
    names = ["" if column.name is None else str(column.name) for column in columns]
    return TablePart(name, names, pl.LazyFrame(converted))


def _pandas_series(column: Any, name: str) -> pl.Series:
    if getattr(column.dtype, "tz", None) is not None:
        instants = _series(column.dt.tz_convert(None).to_numpy(), name)
        return instants.dt.replace_time_zone("UTC")
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "biufM":
        return _series(column.to_numpy(), name)
    values = column.to_numpy(dtype=object, copy=True)
    values[column.isna().to_numpy()] = None
    return _series(values, name)


# Parquet, with the zones that Polars drops or refuses put right.

SPARK_SCHEMA = "org.apache.spark.sql.parquet.row.metadata"
INT96 = pl.Datetime("ns")  # as Polars reads it


class ParquetFile(TablePart):
    def __init__(self, path: Path, name: str) -> None:
        # Without this, Polars panics on a zone such as +05:30, even in a column that is not read.
        os.environ.setdefault("POLARS_IGNORE_TIMEZONE_PARSE_ERROR", "1")
        self.name, self.path, self.has_header = name, path, True
        try:
            self._stored = pl.scan_parquet(path, glob=False, hive_partitioning=False)
            self._schema = self._stored.collect_schema()
            self._instants = _instants(path, self._schema)
        except UNREADABLE as error:
            raise InputError(f"{name} is a damaged Parquet file: {first_line(error)}.") from None
        self.names = self._schema.names()

    def scan(self, floats: Collection[int] = ()) -> pl.LazyFrame:
        return self.scan_with([], floats)

    def stored_rows(self) -> int:
        return int(self._stored.select(pl.len()).collect().item())

    def layout_key(self) -> Hashable:
        return tuple(self._schema.items()), self._instants

    def scan_with(self, others: Sequence[TablePart], floats: Collection[int]) -> pl.LazyFrame:
        rows = pl.scan_parquet(
            [str(part.path) for part in (self, *others)],
            glob=False,
            hive_partitioning=False,
            include_file_paths=PATH if others else None,
        )
        columns = [
            (_in_utc(pl.nth(at), kind) if name in self._instants else pl.nth(at)).alias(str(at))
            for at, (name, kind) in enumerate(self._schema.items())
        ]
        return rows.select(*columns, *([PATH] if others else []))


def _instants(path: Path, schema: pl.Schema) -> frozenset[str]:
    """The columns that hold UTC, though their type has a fixed offset or, from Spark, no zone."""
    names = {
        name
        for name, kind in schema.items()
        if isinstance(kind, pl.Datetime) and (kind.time_zone or "").startswith(("+", "-"))
    }
    if INT96 in schema.dtypes() and (written := pl.read_parquet_metadata(path).get(SPARK_SCHEMA)):
        names |= {f["name"] for f in json.loads(written)["fields"] if f["type"] == "timestamp"}
    return frozenset(names)


def _in_utc(value: pl.Expr, kind: pl.DataType) -> pl.Expr:
    if not isinstance(kind, pl.Datetime):  # a later tool kept Spark's note, but not its type
        return value
    return value.cast(pl.Int64).cast(pl.Datetime(kind.time_unit, "UTC"))
