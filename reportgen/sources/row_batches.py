"""A database driver's Python values as typed columns, kept on disk batch by batch."""

from collections.abc import Collection, Sequence
from datetime import date, datetime
from operator import itemgetter
from pathlib import Path
from types import NoneType
from typing import Any

import polars as pl

from reportgen.sources.temp_files import TempFiles

PLAIN_TYPES: dict[type, pl.DataType] = {
    bool: pl.Boolean(),
    float: pl.Float64(),
    str: pl.String(),
    bytes: pl.Binary(),
    date: pl.Date(),
}
LIST = pl.List(pl.String)


class RowSpool:
    """Rows in temporary files. A column's type depends on its values, but not on their order."""

    def __init__(self, temp_files: TempFiles) -> None:
        self._temp_files = temp_files
        self._batches: list[tuple[Path, pl.Schema]] = []
        self.names: list[str] = []
        self.rows = 0

    def add(self, names: list[str], rows: Sequence[Sequence[Any]]) -> None:
        columns = {str(at): _column(list(map(itemgetter(at), rows))) for at in range(len(names))}
        batch, path = pl.DataFrame(columns), self._temp_files.new_file()
        batch.write_parquet(path, compression="lz4", statistics=False)
        self._batches.append((path, batch.schema))
        self.names, self.rows = names, self.rows + len(rows)

    def frame(self) -> pl.LazyFrame:
        """All the rows, in columns `0`, `1`, …."""
        types = {
            column: _common_type({schema[column] for _, schema in self._batches})
            for column in self._batches[0][1]
        }
        return pl.concat(
            pl.scan_parquet(path, glob=False).select(
                _cast(pl.col(column), own[column], common) for column, common in types.items()
            )
            for path, own in self._batches
        )


def _common_type(types: Collection[pl.DataType]) -> pl.DataType:
    """One type that holds values of all these types, which SQLite and JSON columns may mix."""
    known = {each for each in types if each != pl.Null}
    if len(known) == 1:
        return known.pop()
    if LIST in known:
        return LIST
    if pl.Binary() in known:
        return pl.Binary()
    return pl.Float64() if known == {pl.Int64(), pl.Float64()} else pl.String()


def _cast(values: pl.Expr, own: pl.DataType, common: pl.DataType) -> pl.Expr:
    if common != LIST or own == LIST:
        return values.cast(common)
    alone = pl.concat_list(values.cast(pl.String))
    return pl.when(values.is_not_null()).then(alone)


def _column(values: list[Any]) -> pl.Series:
    classes = set(map(type, values)) - {NoneType}
    if len(classes) <= 1:
        return _typed(values, classes.pop()) if classes else pl.Series(values, dtype=pl.Null)
    apart = [_typed([v if type(v) is each else None for v in values], each) for each in classes]
    common = _common_type([series.dtype for series in apart])
    alike = (_cast(pl.lit(series), series.dtype, common) for series in apart)
    return pl.select(pl.coalesce(alike)).to_series()


def _typed(values: list[Any], of_class: type) -> pl.Series:
    if of_class in PLAIN_TYPES:
        return pl.Series(values, dtype=PLAIN_TYPES[of_class])
    if of_class is int:
        whole = pl.Series(values, dtype=pl.Int64, strict=False)
        if not whole.has_nulls() or whole.null_count() == values.count(None):
            return whole
    if issubclass(of_class, datetime):
        is_instant = next(filter(None, values)).tzinfo is not None
        return pl.Series(values, dtype=pl.Datetime("us", "UTC" if is_instant else None))
    if of_class in (memoryview, bytearray):
        return pl.Series([None if v is None else bytes(v) for v in values], dtype=pl.Binary)
    # As text, decimals and long whole numbers keep every digit.
    if of_class is list:
        return pl.Series([None if v is None else _texts(v) for v in values], dtype=LIST)
    return pl.Series(_texts(values), dtype=pl.String)


def _texts(values: list[Any]) -> list[str | None]:
    return [None if value is None else str(value) for value in values]
