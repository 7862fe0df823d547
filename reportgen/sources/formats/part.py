"""One file or data frame of a table, and the settings that it is opened with."""

import hashlib
from collections.abc import Collection, Hashable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from os import close
from pathlib import Path
from tempfile import TemporaryDirectory, mkstemp
from typing import Any

import polars as pl

from reportgen.config.inputs import Labels, Source
from reportgen.config.job import Job, KeyPath
from reportgen.engines.engine import UNREADABLE
from reportgen.result.data import Input
from reportgen.sources.limits import setting

# Temporary files: unpacked or re-encoded inputs, and rows spooled to disk.


class TempFiles:
    """A temporary folder, made on first use and removed when this object is collected."""

    def __init__(self) -> None:
        self._folder: TemporaryDirectory[str] | None = None

    def new_file(self) -> Path:
        """The path of a new, empty file."""
        self._folder = self._folder or TemporaryDirectory(prefix="reportgen-")
        handle, name = mkstemp(dir=self._folder.name)
        close(handle)
        return Path(name)

    def __del__(self) -> None:
        if self._folder:
            self._folder.cleanup()


HEAD_ROWS = 1_000
PATH = "reportgen: path"  # the column that tells the files of one scan apart


@dataclass(frozen=True)
class SourceRequest:
    """What the config says about a source."""

    job: Job
    key: KeyPath  # `labels`, or `models.NAME`
    source: Source
    wanted: Collection[str]  # the column names that it asks for, which help to find the header
    temp_files: TempFiles
    # The separator of each header line that was seen, so that many files need one search.
    separators: dict[str, str] = field(default_factory=dict, compare=False)

    @property
    def is_matrix(self) -> bool:
        return isinstance(self.source, Labels) and self.source.matrix is not None

    def setting(self, name: str, value: str) -> str:
        """One of this source's settings, as a message should show it."""
        return setting(self.job, (*self.key, name), value)


class TablePart:
    """One file or data frame, with its columns named by position. Text formats subclass it."""

    # Typed or exported by hand, so that it may hold empty rows and totals.
    is_sheet = False
    is_ordered = True  # whether the rows come in the same order each time
    path: Path | None = None  # set by the formats that have `scan_with`

    def __init__(
        self, name: str, names: Sequence[str], frame: pl.LazyFrame, *, has_header: bool = True
    ) -> None:
        self.name = name
        self.names = list(names)
        self.has_header = has_header
        self._frame = frame.select(
            pl.nth(position).alias(str(position)) for position in range(len(names))
        )

    def scan(self, floats: Collection[int] = ()) -> pl.LazyFrame:
        """The rows, in columns `0`, `1`, …. Text is parsed as floats at the positions `floats`."""
        return self._frame

    def layout_key(self) -> Hashable:
        """A key that is equal for files that `scan_with` can read together."""
        return None

    def scan_with(self, others: Sequence["TablePart"], floats: Collection[int]) -> pl.LazyFrame:
        """As `scan`, with the rows of `others` after its own. If there are any, adds PATH."""
        raise NotImplementedError

    def head(self) -> pl.DataFrame:
        return self.scan().head(HEAD_ROWS).collect()

    def blank_lines(self) -> list[int]:
        """The rows that have no cell at all, unlike those whose cells are empty."""
        return []

    def last_rows(self) -> list[list[str]]:
        """The last few rows of a sheet."""
        return []

    def location(self, row: int) -> str:
        """The file and the row or line, for a message."""
        return f"{self.name}, row {row + 1}"

    def lines(self, rows: Sequence[int]) -> list[int]:
        """The number that `location` gives for each of many rows, from one pass."""
        return [row + 1 for row in rows]

    def is_longer_than(self, rows: int) -> bool:
        return self.stored_rows() > rows

    def stored_rows(self) -> int:
        return int(self.scan().select(pl.len()).collect().item())

    def are_twins(self, one: int, other: int) -> bool:
        """Whether the columns at two positions hold the same value in every row."""
        if max(one, other) >= len(self.names):  # a column that the folder's name adds
            return False
        same = pl.col(str(one)).eq_missing(pl.col(str(other))).all()
        with suppress(*UNREADABLE):
            return bool(self.scan().select(same).collect(engine="streaming").item())
        return self.repair() and self.are_twins(one, other)

    def digest(self) -> str:
        """The SHA-256 of the column names and values, whichever library held them."""
        digest = hashlib.sha256(repr(self.names).encode())
        # Python objects have no text form, and are never evaluated.
        frame = with_bytes_as_hex(self.scan().select(pl.exclude(pl.Object)))
        for batch in frame.collect_batches(chunk_size=50_000):
            digest.update(batch.write_ndjson().encode())
        return digest.hexdigest()

    def as_input(self, digest: str, rows: int) -> Input:
        """This part's entry in the report's list of inputs."""
        return Input(path=self.name, sha256=digest, rows=rows)

    def repair(self) -> bool:
        """Tries to make the part readable after Polars failed on it.

        Returns whether another try may succeed, or raises an InputError that names the cause.
        """
        return False


def with_bytes_as_hex(frame: pl.LazyFrame) -> pl.LazyFrame:
    """The rows with all bytes as hexadecimal text, in lists and structs too, as JSON needs."""
    schema = frame.collect_schema()
    return frame.with_columns(_as_hex(pl.col(name), kind) for name, kind in schema.items())


def _as_hex(value: pl.Expr, kind: Any) -> pl.Expr:
    if isinstance(kind, pl.BaseExtension):
        return _as_hex(value.ext.storage(), kind.ext_storage())
    if "Binary" not in repr(kind):
        return value
    if isinstance(kind, pl.List | pl.Array):
        return value.cast(pl.List(kind.inner)).list.eval(_as_hex(pl.element(), kind.inner))
    if isinstance(kind, pl.Struct):
        fields = (_as_hex(pl.field(each.name), each.dtype) for each in kind.fields)
        return value.struct.with_fields(*fields)
    return value.bin.encode("hex") if kind == pl.Binary else value


def numbered(columns: int) -> list[str]:
    """The column names of a table with no header: `1`, `2`, …."""
    return [str(number) for number in range(1, columns + 1)]
