"""Delta, Iceberg and Hudi keep dead rows beside live ones, so their files are never read loose."""

import re
from collections.abc import Callable, Iterable, Sequence
from datetime import date
from hashlib import sha256
from pathlib import PurePath
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from reportgen.core.errors import InputError, MachineError, require_extra
from reportgen.core.secrets import redacted_cause
from reportgen.engines.engine import UNREADABLE
from reportgen.result.data import Input
from reportgen.sources.formats.part import SourceRequest, TablePart, with_bytes_as_hex

if TYPE_CHECKING:
    from deltalake import DeltaTable


# The rows of a query or a Delta table at one moment, with a digest that ignores their order.

DIGEST_BATCH_ROWS = 100_000


class Snapshot(TablePart):
    def __init__(
        self,
        name: str,
        names: Sequence[str],
        frame: pl.LazyFrame,
        *,
        is_ordered: bool,
        as_of: date | None = None,
        version: int | None = None,
    ) -> None:
        super().__init__(name, names, frame)
        self.is_ordered, self._as_of, self._version = is_ordered, as_of, version

    def as_input(self, digest: str, rows: int) -> Input:
        return Input(
            path=self.name, sha256=digest, rows=rows, as_of=self._as_of, version=self._version
        )

    def digest(self) -> str:
        """The SHA-256 of the column names and of the sum of each row's SHA-256.

        This is AdHash: Bellare and Micciancio (1997), "A new paradigm for collision-free hashing".
        """
        frame = with_bytes_as_hex(self.scan())
        total = 0
        for batch in frame.collect_batches(chunk_size=DIGEST_BATCH_ROWS):
            lines = batch.write_ndjson().encode().splitlines()
            words = np.frombuffer(b"".join([sha256(line).digest() for line in lines]), "<u4")
            sums = words.reshape(-1, 8).sum(axis=0, dtype=np.uint64)
            total += sum(int(word) << 32 * at for at, word in enumerate(sums))
        return sha256(f"{self.names!r} {total}".encode()).hexdigest()


DELTA_LOG = "_delta_log"
# No such table keeps its rows in these.
TEXT_SUFFIXES = (".csv", ".tsv", ".txt", ".gz", ".jsonl", ".ndjson", ".xlsx", ".npy")
NamesIn = Callable[[PurePath], Iterable[str]]  # a folder's entries; none if it is absent


def refuse_loose_files(name: str, files: Iterable[PurePath], names_in: NamesIn) -> None:
    """Raises an InputError if any of the files lies inside a Delta, Iceberg or Hudi table."""
    parents = {file.parent for file in files if not file.name.endswith(TEXT_SUFFIXES)}
    for folder in sorted({above for parent in parents for above in (parent, *parent.parents)}):
        if any(names_in(folder / DELTA_LOG)):
            raise InputError(
                f"{name} reaches into the Delta table {folder.name!r}, and only its log says "
                "which files are live. Name the table's own folder, and choose rows with `where`."
            )
        is_iceberg = any(".metadata.json" in entry for entry in names_in(folder / "metadata"))
        if is_iceberg or any(names_in(folder / ".hoodie")):
            raise InputError(
                f"{name} holds files of {'an Iceberg' if is_iceberg else 'a Hudi'} table, which "
                "cannot be read: they include deleted rows. Read it with `database` and `query`, "
                "give a Spark DataFrame of it, or export it as Parquet."
            )


def open_delta(location: str, name: str, version: int | None) -> "DeltaTable":
    """The table at that version, or else at its latest."""
    require_extra("cloud", f"{name} is a Delta table. Reading it")
    from deltalake import DeltaTable
    from deltalake.exceptions import DeltaError

    try:
        return DeltaTable(location, version=version)
    except (DeltaError, OSError) as error:
        raise _unreadable(name, version, error) from None


def read_delta(location: str, name: str, request: SourceRequest) -> Snapshot:
    """The live rows, copied to a temporary file so that they are fetched once."""
    table = open_delta(location, name, request.job.table_versions.get(name))
    copy = request.temp_files.new_file()
    from deltalake.exceptions import DeltaError

    request.job.progress(f"Reading {name}")
    try:
        pl.scan_delta(table).sink_parquet(copy, compression="lz4", statistics=False)
    except (*UNREADABLE, DeltaError, OSError) as error:
        raise _unreadable(name, table.version(), error) from None
    rows = pl.scan_parquet(copy, glob=False)
    names = rows.collect_schema().names()
    return Snapshot(name, names, rows, is_ordered=False, version=table.version())


# As the client of the object stores words a timeout, a lost connection and a busy server.
NO_ANSWER = re.compile(r"timed out|error sending request|after \d+ retries", re.IGNORECASE)


def _unreadable(name: str, version: int | None, error: BaseException) -> Exception:
    at = "" if version is None else f" at version {version}"
    problem = f"The Delta table {name} cannot be read{at}: {redacted_cause(error)}."
    if NO_ANSWER.search(str(error)):
        return MachineError(f"{problem} The store does not answer. Run it again.")
    return InputError(problem)
