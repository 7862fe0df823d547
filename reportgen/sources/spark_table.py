"""Files that Spark reads, and Spark DataFrames, as one table."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property, partial, reduce
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

import narwhals as nw
import polars as pl
from pyspark.errors import AnalysisException
from pyspark.sql import functions as sql
from pyspark.sql.types import ArrayType, MapType, StringType, StructType

from reportgen.core.errors import InputError, quoted
from reportgen.core.secrets import redacted
from reportgen.engines.engine import ROW, Frame, first_line
from reportgen.result.data import Input
from reportgen.sources.database import read_query
from reportgen.sources.formats import typed
from reportgen.sources.formats.part import HEAD_ROWS, SourceRequest, TablePart
from reportgen.sources.limits import dotted
from reportgen.sources.nested import (
    ROWS_FOR_PATHS,
    NestedHeader,
    choice_step,
    key_step,
    paths_in,
    position_step,
    root_of,
)
from reportgen.sources.numbers import INFINITY
from reportgen.sources.paths import is_url, sha256_of, shown_path
from reportgen.sources.spark_files import (
    UNDECODED,
    SparkFiles,
    delta_version,
    escaped,
    read_delta,
    undecoded,
)
from reportgen.sources.spelling import LIST_MARK, PADDING, TableHeader
from reportgen.sources.table import (
    NO_VECTOR,
    UUID_DASHES,
    VECTOR_ITEM,
    LoadedTable,
    SourceColumn,
    SourceTable,
    has_few_scores,
    holds_uuids,
    lists_only,
    nested_column_error,
    position_of,
)

# Converts a Spark column of any type to the type that SourceTable.load promises.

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
    value, kind, _ = _only_value(value, kind)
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


def _only_value(value: Any, kind: str) -> tuple[Any, str, Any]:
    """The value in a list of one, however deep; its type; and whether a row has several."""
    has_several = sql.lit(False)
    while kind.startswith("array<"):
        has_several |= sql.array_size(value) > 1
        value, kind = sql.get(value, 0), kind[6:-1]
    return value, kind, has_several


def _value_at(value: Any, kind: Any, path: str) -> Any:
    """What the path leads to inside a column of this type, or None if the type has no such path."""
    if not path:
        return value
    position = position_step(path)
    if isinstance(kind, StructType) and (step := key_step(path, kind.names)):
        return _value_at(value.getField(step[0]), kind[step[0]].dataType, step[1])
    if isinstance(kind, MapType):
        key, _, rest = path.partition(".") if _has_inside(kind.valueType) else (path, "", "")
        item = sql.try_element_at(value, sql.lit(key).try_cast(kind.keyType))
        return _value_at(item, kind.valueType, rest)
    if isinstance(kind, ArrayType) and position:
        item = sql.try_element_at(value, sql.lit(position[0] + (position[0] >= 0)))
        return _value_at(item, kind.elementType, position[1])
    if isinstance(kind, ArrayType) and isinstance(inner := kind.elementType, StructType):
        if choice := choice_step(path, inner.names):
            key, wanted, rest = choice
            chosen = sql.filter(value, lambda item: item.getField(key).cast("string") == wanted)
            return _value_at(sql.get(chosen, 0), inner, rest)
    elif isinstance(kind, StringType):
        steps = (f"[{s}]" if s.isdecimal() else f"['{s}']" for s in path.split("."))
        # As on one machine, text that is not JSON stands for itself.
        is_json = sql.ltrim(value).rlike(r"^[\[{]") & sql.get_json_object(value, "$").isNotNull()
        inside = sql.get_json_object(value, f"${''.join(steps)}")
        is_own = not position or position[0] in (0, -1)
        return sql.when(is_json, inside).otherwise(value if is_own else None)
    return None


def _has_inside(kind: Any) -> bool:
    return isinstance(kind, StructType | ArrayType | MapType)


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


FILE = "file"
NO_KEY = "reportgen: no key"
# Spark's words for an input that is at fault, and the fix. Any other failure is the cluster's.
FAULTS = {
    r"Malformed records are.*|CSV header does not conform.*|Unescaped quote character.*": (
        "Every row needs as many cells as the header, with its quotes closed, and every part the "
        "same columns in the same order."
    ),
    r"is not a Parquet file|CANNOT_READ_FILE_FOOTER|CANNOT_MERGE_SCHEMAS": (
        "Every part must be whole Parquet, with the same type in each column."
    ),
    r"`charset` in .*": "Save it as UTF-8.",
    r"No FileSystem for scheme.*": "Give Spark the connector, as with spark-submit's --packages.",
}


class SparkTable:
    """The SourceTable that Spark reads."""

    def __init__(self, session: Any, request: SourceRequest) -> None:
        self._session, self.request, self.has_header = session, request, True
        job, names = request.job, request.source.file
        if request.is_matrix:
            raise job.refusal(("engine",), "a confusion matrix needs no cluster. Remove engine.")
        self.name = shown_path(names[0], job.folder) if names else dotted((*request.key, "query"))
        if len(names) > 1:
            self.name += f" (and {len(names) - 1:,} more)"
        self._files: set[str] = set()
        self._whole_inputs: dict[str, Input] = {}  # queries and Delta tables, by name
        self._is_text = False
        with self._explained():
            opened = [self._open(name) for name in names] or [self._open_query()]
        self._parts = [(self._header_of(names, rows), rows) for names, rows in opened]
        self.header = self._parts[0][0]
        self.header.add_paths_for_patterns(job.config)

    def _header_of(self, names: list[str], rows: Any) -> NestedHeader:
        are_twins = partial(self._are_twins, rows)
        return NestedHeader(names, are_twins, self._has_path, lambda: self._paths)

    @cached_property
    def _paths(self) -> list[str]:
        header, rows = self._parts[0]
        with self._explained():
            first = [row.asDict(recursive=True) for row in rows.head(ROWS_FOR_PATHS)]
        own = enumerate(header.own.names)
        return paths_in((name, [row[f"c{at}"] for row in first]) for at, name in own)

    def _has_path(self, path: str) -> bool:
        """Whether some row has a value there. Text stands for itself, and does not count."""
        for header, rows in self._parts:
            if (value := _path_in(header, rows, path)) is not None:
                as_text = value.cast("string")
                probe = _path_in(header, rows, f"{path.rpartition('.')[0]}.{NO_KEY}")
                is_inside = as_text.isNotNull() & (probe.isNull() if probe is not None else True)
                with self._explained():
                    if not rows.where(is_inside).isEmpty():
                        return True
        return False

    def _open(self, name: str) -> tuple[list[str], Any]:
        """The header, and the rows with columns that are called `c0`, `c1`, … and FILE."""
        frames = self.request.job.frames
        if name not in frames:
            return self._open_path(name)
        rows: Any = frames[name]
        if hasattr(type(rows), "sparkSession"):
            return rows.columns, _numbered(rows).withColumn(FILE, sql.lit(name))
        return self._sent(typed.read_frame(rows, name))

    def _open_path(self, given: str) -> tuple[list[str], Any]:
        job = self.request.job
        path = given if is_url(given) else str((job.folder / Path(given).expanduser()).absolute())
        latest = delta_version(self._session, path)
        if latest is not None:
            name = shown_path(given, job.folder)
            version = job.table_versions.get(name, latest)
            self._refuse_repeats([path.rstrip("/")])
            self._whole_inputs[name] = Input(path=name, sha256=None, rows=0, version=version)
            rows = read_delta(self._session, path.rstrip("/"), version, name)
            return rows.columns, _numbered(rows).withColumn(FILE, sql.lit(name))
        if not is_url(path) and Path(path).exists():
            path = escaped(path)
        found = SparkFiles(self._session, path, self.name, self.request)
        self._refuse_repeats(found.files)
        self.has_header &= found.has_header
        self._is_text |= found.is_text
        return found.header, _numbered(found.rows).withColumnRenamed(f"c{len(found.header)}", FILE)

    def _open_query(self) -> tuple[list[str], Any]:
        snapshot = read_query(self.request)
        self._whole_inputs[snapshot.name] = snapshot.as_input(snapshot.digest(), 0)
        return self._sent(snapshot)

    def _sent(self, part: TablePart) -> tuple[list[str], Any]:
        """Sends a local table to the cluster whole, and returns what `_open` does."""
        table = part.scan().collect().to_arrow(compat_level=pl.CompatLevel.oldest())
        rows = _numbered(self._session.createDataFrame(table))
        return part.names, rows.withColumn(FILE, sql.lit(part.name))

    def _are_twins(self, rows: Any, one: int, other: int) -> bool:
        first, second = (sql.col(f"c{at}").cast("string") for at in (one, other))
        with self._explained():
            return bool(rows.where(~first.eqNullSafe(second)).isEmpty())

    def _refuse_repeats(self, files: list[str]) -> None:
        if twice := self._files.intersection(files):
            problem = f"{self._shown(min(twice))} is listed twice, and would count twice."
            raise self.request.job.refusal((*self.request.key, "file"), problem)
        self._files.update(files)

    @cached_property
    def _head(self) -> pl.DataFrame:
        rows = self._parts[0][1]
        # Vectors and other nested values are never looked at here, and may be large.
        flat = [
            sql.lit(None).cast("string").alias(name) if is_nested(kind) else name
            for name, kind in rows.dtypes
        ]
        with self._explained():
            return pl.DataFrame(rows.select(*flat).limit(HEAD_ROWS).toArrow())

    def head(self, name: str) -> pl.Series:
        (header, rows), at = self._parts[0], self.header.matching(name)[0]
        if at < len(header.own.names):
            return self._head.to_series(at)
        column = _with_paths(header, rows).select(f"c{at}")
        if is_nested(column.dtypes[0][1]):
            return pl.Series(dtype=pl.String)
        with self._explained():
            return pl.DataFrame(column.limit(HEAD_ROWS).toArrow()).to_series()

    def first_values(self, name: str, rows: int) -> pl.Series:
        return self.head(name)

    def lowest_hashes(self, names: Sequence[str], rows: int) -> pl.Series:
        def hashes(header: NestedHeader, part: Any) -> Any:
            columns = [sql.col(f"c{header.matching(name)[0]}") for name in names]
            filled = _with_paths(header, part).where(columns[0].isNotNull())
            return filled.select(sql.xxhash64(*columns).alias("line"))

        lines = reduce(lambda a, b: a.union(b), (hashes(*part) for part in self._parts))
        with self._explained():
            return pl.DataFrame(lines.orderBy("line").limit(rows).toArrow()).to_series()

    def is_in_every_part(self, name: str) -> bool:
        kinds = (
            [dict(_with_paths(header, rows).dtypes)[f"c{at}"] for at in header.matching(name)]
            for header, rows in self._parts
        )
        return all(len(found) == 1 and not is_nested(found[0]) for found in kinds)

    def is_longer_than(self, rows: int) -> bool:
        """Always true, since counting would take a pass over the table."""
        return True

    def load(
        self,
        columns: Sequence[SourceColumn],
        persist: Callable[[Frame], Frame],
        *,
        by_position: bool,
    ) -> LoadedTable:
        parts = [self._converted(header, rows, columns) for header, rows in self._parts]
        mixed = {
            name
            for part in parts
            for name, kind in part.dtypes
            if (name, kind) not in parts[0].dtypes
        }
        as_text = {name: sql.col(name).cast("string") for name in mixed}
        if as_text:  # Spark Connect refuses to add no columns
            parts = [part.withColumns(as_text) for part in parts]
        whole = reduce(lambda a, b: a.unionByName(b), parts)
        with self._explained():
            frame = persist(
                nw.from_native(whole.withColumn(ROW, sql.monotonically_increasing_id()))
            )
            counts = self._rows_by_file(frame.to_native())
        inputs = [self._input(file, rows) for file, rows in sorted(counts.items())]
        return LoadedTable(frame.drop(FILE), sum(counts.values()), inputs)

    def _rows_by_file(self, rows: Any) -> dict[str, int]:
        texts = [name for name, kind in rows.dtypes if kind == "string" and name != FILE]
        is_undecoded = sql.concat_ws("", *texts).contains(UNDECODED) & sql.lit(self._is_text)
        counts = rows.groupBy(FILE, is_undecoded).count().collect()
        if broken := [file for file, is_broken, _ in counts if is_broken]:
            raise undecoded(self._shown(min(broken)), self.request)
        return {file: count for file, _, count in counts}

    def _filled(self, rows: Any) -> Any:
        """Drops the empty rows. Reading every column also makes Spark notice over-long rows."""
        cells = [
            sql.btrim(name, sql.lit(PADDING)) != ""
            if kind == "string"
            else sql.col(name).isNotNull()
            for name, kind in rows.dtypes
            if name != FILE
        ]
        return rows.where(sql.array_contains(sql.array(*cells), True))

    def _converted(self, header: NestedHeader, rows: Any, columns: Sequence[SourceColumn]) -> Any:
        names = {column: self._name_of(header, column) for column in columns}
        kept = rows if lists_only(columns, len(header.own.names)) else self._filled(rows)
        kept = _with_paths(header, kept)
        kinds, values = dict(kept.dtypes), []
        via_text = has_few_scores(columns)
        for column, name in names.items():
            if column.kind not in ("classes", "vector") and kinds[name].startswith("array<"):
                with self._explained():
                    if not kept.where(_only_value(sql.col(name), kinds[name])[2]).isEmpty():
                        raise nested_column_error(column, self)
            values += convert_column(sql.col(name), kinds[name], column, self, via_text=via_text)
        return kept.select(FILE, *values)

    def _name_of(self, header: TableHeader, column: SourceColumn) -> str:
        at = position_of(
            column.name, header, self.name, self.request, column.key, has_header=self.has_header
        )
        return f"c{at}"

    def cell(self, column: SourceColumn, row: int) -> tuple[str, str]:
        """The file and the text of one cell, found by numbering the rows again as `load` did."""
        parts = (
            _with_paths(header, self._filled(rows)).select(
                FILE, sql.col(self._name_of(header, column)).cast("string")
            )
            for header, rows in self._parts
        )
        whole = reduce(lambda a, b: a.union(b), parts)
        numbered = whole.withColumn(ROW, sql.monotonically_increasing_id())
        found = numbered.where(sql.col(ROW) == row).first()
        return (self._shown(found[0]), found[1] or "") if found else (self.name, "…")

    def _shown(self, file: str) -> str:
        return shown_path(unquote(file), self.request.job.folder)

    def _input(self, file: str, rows: int) -> Input:
        if file in self._whole_inputs:
            return self._whole_inputs[file].model_copy(update={"rows": rows})
        address, digest = urlsplit(file), None
        if address.scheme == "file" and (path := Path(unquote(address.path))).is_file():
            digest = sha256_of(path)
        return Input(path=self._shown(file), sha256=digest, rows=rows)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except AnalysisException as error:
            raise InputError(
                f"Spark cannot read {self.name}: {redacted(first_line(error))}."
            ) from None
        except Exception as error:  # Py4J and Spark Connect each have classes of their own
            for fault, fix in FAULTS.items():
                if cause := re.search(fault, str(error)):
                    problem = f"Spark cannot read {self.name}: {quoted(cause[0], 200)}. {fix}"
                    raise InputError(problem) from None
            raise


def _path_in(header: NestedHeader, rows: Any, path: str) -> Any:
    if not (root := root_of(header.own, path)):
        return None
    name = f"c{root[0]}"
    return _value_at(sql.col(name), rows.schema[name].dataType, root[1])


def _with_paths(header: NestedHeader, rows: Any) -> Any:
    """Adds a column for each path that was looked up in the header."""
    for at, path in enumerate(header.added, len(header.own.names)):
        value = _path_in(header, rows, path)
        rows = rows.withColumn(f"c{at}", sql.lit(None).cast("string") if value is None else value)
    return rows


def _numbered(rows: Any) -> Any:
    return rows.toDF(*(f"c{at}" for at in range(len(rows.columns))))
