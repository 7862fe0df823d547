"""Files, data frames in this process or the rows of a query, as one table."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial
from os.path import expanduser, isdir, realpath
from typing import Any

import narwhals as nw
import polars as pl

from reportgen.core.errors import InputError
from reportgen.engines.embedded import native
from reportgen.engines.engine import ROW, UNREADABLE, Frame, first_line
from reportgen.sources import limits
from reportgen.sources.database import read_query
from reportgen.sources.formats import typed
from reportgen.sources.formats.detect import open_file
from reportgen.sources.formats.layout import totals_rows
from reportgen.sources.formats.matrix import Matrix, MatrixCells, matrix_in
from reportgen.sources.formats.part import HEAD_ROWS, SourceRequest, TablePart
from reportgen.sources.nested import ROWS_FOR_PATHS, NestedHeader, paths_in, root_of, value_at
from reportgen.sources.paths import SourceFile, find_files, is_url, sha256_of, shown_path
from reportgen.sources.spelling import TableHeader
from reportgen.sources.stacks import (
    PART_SPAN,
    Stack,
    refuse_note_below,
    stacked,
    without_empty_rows,
)
from reportgen.sources.table import (
    LoadedTable,
    SourceColumn,
    concat_parts,
    convert_column,
    has_few_scores,
    lists_only,
    nested_column_error,
    only_value,
    position_of,
)
from reportgen.sources.table_formats import DELTA_LOG, read_delta

PARTS_FOR_PATHS = 3

# From a source's `file` or `query` to its parts, wherever they lie.


def open_parts(request: SourceRequest) -> Iterator[tuple[SourceFile | None, TablePart]]:
    """Opens each file, frame, query or Delta table of a source, in the config's order.

    Yields (file, part), where the file is None for all but files. Refuses one that is named twice.
    """
    if request.source.query:
        yield None, read_query(request)
    job, seen = request.job, set()
    listings: dict[str, list[str]] = {}

    def refuse_repeat(location: str, name: str) -> None:
        if location in seen:
            problem = f"{name} is listed twice, and would count twice."
            raise job.refusal((*request.key, "file"), problem)
        seen.add(location)

    for given in request.source.file:
        if given in job.frames:
            yield None, typed.read_frame(job.frames[given], given)
        elif isinstance(found := _delta_table_or_files(given, request, listings), str):
            name = shown_path(given, job.folder)
            refuse_repeat(found, name)
            yield None, read_delta(found, name, request)
        else:
            for file in found:
                refuse_repeat(file.name if is_url(given) else realpath(file.path), file.name)
                yield file, open_file(file, request)


def _open_matrices(request: SourceRequest) -> Iterator[tuple[SourceFile | None, TablePart]]:
    # The config's names are those of the cells' table, and cannot point to the file's header.
    for file, part in open_parts(replace(request, wanted=())):
        yield file, MatrixCells(part, request)


def _delta_table_or_files(
    given: str, request: SourceRequest, listings: dict[str, list[str]]
) -> str | list[SourceFile]:
    if is_url(given):
        from reportgen.sources.object_store import StorePath

        remote = StorePath(given, request, listings)
        return given.rstrip("/") if remote.is_delta_table() else remote.download()
    path = request.job.folder / expanduser(given)  # noqa: PTH111 (never raises)
    if isdir(path / DELTA_LOG):  # noqa: PTH112 (never raises)
        return realpath(path)
    return find_files(request.job, given, (*request.key, "file"))


class NestedColumns:
    """The paths into a table's parts. One that only some parts have is missing in the others."""

    def __init__(self, parts: Sequence[TablePart]) -> None:
        self._parts = parts
        self._found: dict[tuple[int, str, Hashable], pl.Expr | None] = {}
        self._listed: list[str] | None = None

    def has(self, number: int, path: str) -> bool:
        numbers = (number, *range(len(self._parts)))
        return any(self._find(each, path) is not None for each in numbers)

    def column(self, number: int, path: str) -> pl.Expr:
        found = self._find(number, path)
        if found is None and self._parts[number].path:  # a later file of its stack may have it
            layout = self._parts[number].layout_key()
            alike = (n for n, part in enumerate(self._parts) if part.layout_key() == layout)
            found = next((e for n in alike if (e := self._find(n, path)) is not None), None)
        return pl.repeat(None, pl.len(), dtype=pl.String) if found is None else found

    def _find(self, number: int, path: str) -> pl.Expr | None:
        part = self._parts[number]
        root = root_of(TableHeader(part.names, part.are_twins), path)
        if root is None:
            return None
        name, rest = str(root[0]), root[1]
        kind = part.scan().collect_schema()[name]  # a repair may change it

        def read(value: pl.Expr) -> Iterator[pl.Series]:
            for batch in part.scan().select(value).collect_batches(chunk_size=HEAD_ROWS):
                yield batch.to_series()

        if (number, path, kind) not in self._found:
            try:
                self._found[number, path, kind] = value_at(pl.col(name), kind, rest, read)
            except UNREADABLE as error:
                if not part.repair():
                    raise InputError(f"{part.name} cannot be read: {first_line(error)}.") from None
                return self._find(number, path)
        return self._found[number, path, kind]

    def listed(self) -> list[str]:
        """The paths in the first rows of the first parts."""
        if self._listed is None:
            columns: list[tuple[str, list[Any]]] = []
            for part in self._parts[:PARTS_FOR_PATHS]:
                with suppress(*UNREADABLE):  # loading says what is wrong
                    head = part.head().head(ROWS_FOR_PATHS) if part.names else pl.DataFrame()
                    columns += [
                        (name, values.to_list())
                        for name, values in zip(part.names, head, strict=True)
                        if values.dtype.is_nested() or values.dtype == pl.String
                    ]
            self._listed = paths_in(columns)
        return self._listed


class LocalTable:
    """The SourceTable that Polars reads."""

    def __init__(self, request: SourceRequest) -> None:
        self.request = request
        opened = list(_open_matrices(request) if request.is_matrix else open_parts(request))
        self._files, self._parts = [file for file, _ in opened], [part for _, part in opened]
        self._partitions = [
            {k: v for k, v in file.partition.items() if k not in part.names} if file else {}
            for file, part in opened
        ]
        # Spark leaves a file with no bytes for a partition with no rows.
        self._filled = [number for number, part in enumerate(self._parts) if part.names]
        self.name = self._parts[0].name
        if not self._filled:
            raise InputError(f"{self.name} is empty. Export it again.")
        if len(self._parts) > 1:
            self.name += f" (and {len(self._parts) - 1:,} more)"
        self._nested = NestedColumns(self._parts)
        self._headers = [
            NestedHeader(
                [*part.names, *self._partitions[number]],
                part.are_twins,
                partial(self._nested.has, number),
                self._nested.listed,
            )
            for number, part in enumerate(self._parts)
        ]
        self.header = self._headers[self._filled[0]]
        self.has_header = self._parts[self._filled[0]].has_header
        self.is_sheet = self._parts[self._filled[0]].is_sheet
        self.is_ordered = all(part.is_ordered for part in self._parts)
        self.header.add_paths_for_patterns(request.job.config)

    def _stacks(self, numbers: Iterable[int]) -> list[Stack]:
        return stacked({number: self._parts[number] for number in numbers}, self._partitions)

    def _with_paths(self, rows: pl.LazyFrame, number: int) -> pl.LazyFrame:
        """Adds to a part's rows a column for each path that was looked up in its header."""
        header = self._headers[number]
        added = enumerate(header.added, len(header.names) - len(header.added))
        return rows.with_columns(self._nested.column(number, p).alias(str(at)) for at, p in added)

    def as_matrix(self) -> Matrix | None:
        """Its first file as a confusion matrix, if that is what it looks like."""
        with suppress(*UNREADABLE):  # loading says what is wrong
            found = matrix_in(self._parts[self._filled[0]], self.request.job.config.classes)
            return found if found and found.is_plausible else None
        return None

    def is_longer_than(self, rows: int) -> bool:
        """Whether it has more than this many rows, found without loading it."""
        with suppress(*UNREADABLE):  # loading says what is wrong
            if len(self._filled) == 1:
                return self._parts[self._filled[0]].is_longer_than(rows)
            size = sum(file.path.stat().st_size if file else rows for file in self._files)
            return size > min(rows, limits.MAX_ROWS_IN_MEMORY) / 100 and self._stored_rows > rows
        return False

    @cached_property
    def _stored_rows(self) -> int:
        return sum(stack.count() for stack in self._stacks(self._filled))

    def starts_with_too_many_values(self, column: SourceColumn) -> bool:
        """Whether the first rows alone hold more distinct values than a column of classes may."""
        head = self.head(column.name)
        if head.dtype.is_nested() or head.dtype == pl.Object or head.n_unique() < 0.9 * len(head):
            return False
        first = self.first_values(column.name, 2 * limits.MAX_SPELLINGS)
        return first.n_unique() > limits.MAX_SPELLINGS

    def first_values(self, name: str, rows: int) -> pl.Series:
        """Up to `rows` values of a column, or its head where the rest cannot be read."""
        columns = [
            self._with_paths(stack.scan(), stack.first).select(value=str(at))
            for stack in self._stacks(self._filled)
            for at in self._headers[stack.first].matching(name)[:1]
        ]
        with suppress(*UNREADABLE):  # loading says what is wrong
            return concat_parts(columns).head(rows).collect().to_series()
        return self.head(name)

    def lowest_hashes(self, names: Sequence[str], rows: int) -> pl.Series:
        parts = [
            self._with_paths(stack.scan(), stack.first).select(
                pl.col(str(at)).alias(str(place)) for place, (at, *_) in enumerate(found)
            )
            for stack in self._stacks(self._filled)
            if all(found := [self._headers[stack.first].matching(name) for name in names])
        ]
        with suppress(*UNREADABLE):  # loading says what is wrong
            if parts:
                lines = concat_parts(parts).drop_nulls("0").select(line=pl.struct(pl.all()).hash())
                return lines.bottom_k(rows, by="line").collect(engine="streaming").to_series()
        return pl.Series(dtype=pl.UInt64)

    @cached_property
    def _head(self) -> tuple[int, pl.DataFrame]:
        for number in self._filled:
            part = self._parts[number]
            try:
                head = part.head()
            except UNREADABLE as error:
                if not part.repair():
                    raise self._unreadable(error) from None
                head = part.head()
            if head.height:
                break
        added = self._stacks([number])[0].partition_columns()
        return number, head.with_columns(added)

    def head(self, name: str) -> pl.Series:
        number, head = self._head
        matching = self._headers[number].matching(name)
        if matching and matching[0] >= head.width:
            return head.select(self._nested.column(number, name).alias(name)).to_series()
        return head.to_series(matching[0]) if matching else pl.Series(dtype=pl.String)

    def is_in_every_part(self, name: str) -> bool:
        kind = self.head(name).dtype
        is_plain = not (kind.is_nested() or kind in (pl.Object, pl.Binary))
        return is_plain and all(len(self._headers[n].matching(name)) == 1 for n in self._filled)

    def load(
        self,
        columns: Sequence[SourceColumn],
        persist: Callable[[Frame], Frame],
        *,
        by_position: bool,
    ) -> LoadedTable:
        if by_position and not self.is_ordered:
            raise self.request.job.refusal(
                ("labels", "id"),
                f"the rows of {self.name} come in no fixed order, so they cannot be paired by "
                "position. Name the column to join on"
                + (", or end the query with ORDER BY." if self.request.source.query else "."),
            )
        with ThreadPoolExecutor(1) as pool:
            hashes = pool.submit(lambda: [self._hash(n) for n in range(len(self._parts))])
            read = partial(self._read, columns, persist, by_position=by_position)
            try:
                frame, totals = self._first_success(read)
                digests = hashes.result()
            except UNREADABLE as error:
                raise self._unreadable(error) from None
        rows = {self._filled[0]: native(frame).select(pl.len()).collect().item()}
        if len(self._filled) > 1:
            counts = native(frame).group_by(pl.col(ROW) // PART_SPAN).len()
            rows = dict(counts.collect(engine="streaming").rows())
        inputs = [
            part.as_input(digests[n], rows.get(n, 0) + totals.get(n, 0))
            for n, part in enumerate(self._parts)
        ]
        return LoadedTable(frame, sum(rows.values()), inputs, sum(totals.values()))

    def _first_success(
        self, read: Callable[..., tuple[Frame, dict[int, int]]]
    ) -> tuple[Frame, dict[int, int]]:
        """Calls `read` on the fast path, then the general one, then after repairing the files."""
        with suppress(*UNREADABLE):
            return read(fast_path=True)
        try:
            return read(fast_path=False)
        except UNREADABLE:
            if not sum(self._parts[number].repair() for number in self._filled):
                raise
        return read(fast_path=False)

    def _read(
        self,
        columns: Sequence[SourceColumn],
        persist: Callable[[Frame], Frame],
        *,
        by_position: bool,
        fast_path: bool,
    ) -> tuple[Frame, dict[int, int]]:
        config = self.request.job.config
        totals = {number: totals_rows(self._parts[number], config) for number in self._filled}
        frames = []
        for stack in self._stacks(self._filled):
            left_out = [n * PART_SPAN + row for n in stack.parts for row in totals[n]]
            frames.append(
                self._scan(stack, columns, left_out, by_position=by_position, fast_path=fast_path)
            )
        whole = persist(nw.from_native(concat_parts(frames)))
        return whole, {number: len(rows) for number, rows in totals.items()}

    def _scan(
        self,
        stack: Stack,
        columns: Sequence[SourceColumn],
        left_out: list[int],
        *,
        by_position: bool,
        fast_path: bool,
    ) -> pl.LazyFrame:
        part = self._parts[stack.first]
        at = {column: self._position(stack.first, column) for column in columns}
        others = {position for column, position in at.items() if column.kind != "number"}
        floats = set(at.values()) - others if fast_path else set()
        rows = stack.scan({position for position in floats if position < len(part.names)})
        rows = self._with_paths(rows, stack.first)
        if any(column.kind == "classes" for column in columns):
            for each in stack.parts.values():
                refuse_note_below(each)
        if len(part.names) > 1 and lists_only(columns, len(part.names)):
            parts = stack.parts.items()
            left_out += [n * PART_SPAN + row for n, each in parts for row in each.blank_lines()]
        else:
            rows = without_empty_rows(rows, stack, set(at.values()), by_position=by_position)
        if left_out:
            rows = rows.filter(~pl.col(ROW).is_in(left_out))
        schema = rows.collect_schema()
        for column, position in at.items():
            self._refuse_several(rows, column, str(position), schema[str(position)])
        via_text = has_few_scores(columns)
        values = [
            value
            for column, position in at.items()
            for value in convert_column(
                pl.col(str(position)),
                schema[str(position)],
                column,
                self,
                fast_path=fast_path,
                via_text=via_text,
            )
        ]
        return rows.select(ROW, *values)

    def _refuse_several(
        self, rows: pl.LazyFrame, column: SourceColumn, name: str, kind: pl.DataType
    ) -> None:
        """Refuses a list of several values in a column that should have one a row."""
        if column.kind in ("classes", "vector") or not isinstance(kind, pl.List | pl.Array):
            return
        *_, has_several = only_value(pl.col(name), kind)
        for row in rows.filter(has_several).select(ROW).head(1).collect(engine="streaming")[ROW]:
            raise nested_column_error(column, self, self.cell(column, row)[0])

    def _position(self, number: int, column: SourceColumn) -> int:
        part, header = self._parts[number], self._headers[number]
        return position_of(
            column.name, header, part.name, self.request, column.key, has_header=part.has_header
        )

    def cell(self, column: SourceColumn, row: int) -> tuple[str, str]:
        number, row_in_part = divmod(row, PART_SPAN)
        name, stack = str(self._position(number, column)), self._stacks([number])[0]
        found = self._with_paths(stack.scan().filter(pl.col(ROW) == row), number).select(name)
        value = found.collect(engine="streaming").to_series().to_list()[0]
        return self._parts[number].location(row_in_part), "" if value is None else str(value)

    def lines(self, rows: Sequence[int]) -> list[tuple[str, int]]:
        """The file and the line, or row, of each of these values of ROW."""
        found: dict[int, tuple[str, int]] = {}
        for number in {row // PART_SPAN for row in rows}:
            part, own = self._parts[number], [row for row in rows if row // PART_SPAN == number]
            lines = part.lines([row % PART_SPAN for row in own])
            found |= {row: (part.name, line) for row, line in zip(own, lines, strict=True)}
        return [found[row] for row in rows]

    def file_hashes(self) -> list[str]:
        """The SHA-256 of each of its files, as they are now."""
        return [sha256_of(file.path) for file in self._files if file]

    def _hash(self, number: int) -> str:
        file = self._files[number]
        return sha256_of(file.path) if file else self._parts[number].digest()

    def _unreadable(self, error: BaseException) -> InputError:
        return InputError(f"{self.name} cannot be read: {first_line(error)}.")
