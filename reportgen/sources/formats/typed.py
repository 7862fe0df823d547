"""Parquet, .npy, and the data frames and arrays of a Python caller."""

from pathlib import Path
from sys import maxunicode
from tokenize import TokenError
from typing import Any

import narwhals as nw
import numpy as np
import polars as pl

from reportgen.engines.failures import first_line
from reportgen.errors import InputError
from reportgen.sources import limits
from reportgen.sources.formats.part import TablePart, numbered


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
    with np.printoptions(legacy="1.25"):  # inside a list, 0.5 and not np.float64(0.5)
        return pl.Series([_text(value) for value in values.tolist()], dtype=pl.String)


def _text(value: Any) -> str | None:
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    if value is None or isinstance(value, str):
        return value
    return str(value.tolist() if isinstance(value, np.ndarray) else value)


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
