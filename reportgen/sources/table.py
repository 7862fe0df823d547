"""A table of rows, whichever library reads it, and the columns that are asked of it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

import polars as pl

from reportgen.config.job import KeyPath
from reportgen.engines.engine import Frame
from reportgen.errors import InputError, listing, quoted, suggestion
from reportgen.result.data import Input
from reportgen.sources.formats.part import SourceRequest
from reportgen.sources.spelling import TableHeader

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
    header: TableHeader
    has_header: bool
    request: SourceRequest

    def head(self, name: str) -> pl.Series:
        """A column's first values."""

    def first_values(self, name: str, rows: int) -> pl.Series:
        """Up to `rows` values of a column, or its head where more would be costly to read."""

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
    names = [name for name in header.names if name]
    nearest = suggestion(name, names)
    problem = f"{file} has no column {quoted(name)}. "
    problem += f"{nearest} " if nearest.startswith("Did") else ""
    problem += f"Its columns are {listing(names, 30)}."
    if has_header and name.isdecimal():
        problem += f" If its first row is data, state {request.setting('header', 'false')}."
    elif len(names) == 1 and not request.source.separator:
        problem += f" If it has more, state {request.setting('separator', '…')}."
    raise request.job.refusal(key, problem)


def bad_cell(table: SourceTable, column: SourceColumn, row: int, problem: str) -> InputError:
    """An error that names the cell's file, line and column. `problem` may hold {value}."""
    place, value = table.cell(column, row)
    problem = problem.replace("{value}", quoted(value))
    return InputError(f"{place}, column {quoted(column.name)}: {problem}")
