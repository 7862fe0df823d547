"""Files, data frames in this process or the rows of a query, as one table."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cached_property, partial
from os.path import expanduser, isdir, realpath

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
from reportgen.sources.formats.part import SourceRequest, TablePart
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
    position_of,
)
from reportgen.sources.table_formats import DELTA_LOG, read_delta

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


class LocalTable:
    """The SourceTable that Polars reads."""

    def __init__(self, request: SourceRequest) -> None:
        self.request = request
        opened = list(open_parts(request))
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
        self._headers = [
            TableHeader([*part.names, *self._partitions[number]], part.are_twins)
            for number, part in enumerate(self._parts)
        ]
        self.header = self._headers[self._filled[0]]
        self.has_header = self._parts[self._filled[0]].has_header
        self.is_sheet = self._parts[self._filled[0]].is_sheet
        self.is_ordered = all(part.is_ordered for part in self._parts)

    def _stacks(self, numbers: Iterable[int]) -> list[Stack]:
        return stacked({number: self._parts[number] for number in numbers}, self._partitions)

    def _scan_of(self, number: int) -> pl.LazyFrame:
        return self._stacks([number])[0].scan()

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
            stack.scan().select(value=str(at))
            for stack in self._stacks(self._filled)
            for at in self._headers[stack.first].matching(name)[:1]
        ]
        with suppress(*UNREADABLE):  # loading says what is wrong
            return concat_parts(columns).head(rows).collect().to_series()
        return self.head(name)

    @cached_property
    def _head(self) -> tuple[TableHeader, pl.DataFrame]:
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
        return self._headers[number], head.with_columns(added)

    def head(self, name: str) -> pl.Series:
        header, head = self._head
        matching = header.matching(name)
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

    def _position(self, number: int, column: SourceColumn) -> int:
        part, header = self._parts[number], self._headers[number]
        return position_of(
            column.name, header, part.name, self.request, column.key, has_header=part.has_header
        )

    def cell(self, column: SourceColumn, row: int) -> tuple[str, str]:
        number, row_in_part = divmod(row, PART_SPAN)
        rows = self._scan_of(number).filter(pl.col(ROW) == row)
        found = rows.select(str(self._position(number, column)))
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
