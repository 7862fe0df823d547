"""A history in an SQLite file: one table of records, and the format in the file's header."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from reportgen.core.errors import InputError, MachineError
from reportgen.core.secrets import redacted_cause
from reportgen.monitoring.history.records import (
    FORMAT,
    WAIT_FOR_OTHER_RUN,
    Row,
    Transaction,
    damaged,
    require_known_format,
)

APPLICATION_ID = int.from_bytes(b"rgen")
COLUMNS = """(
    kind TEXT NOT NULL, key TEXT NOT NULL, crc32 INTEGER NOT NULL, json BLOB NOT NULL,
    PRIMARY KEY (kind, key))"""
SIGNS_OF_DAMAGE = ("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR", "SQLITE_FORMAT")


@contextmanager
def sqlite_transaction(path: Path, shown: str, *, save: bool) -> Iterator[Transaction]:
    """With `save`, other runs wait for it. Messages call the file `shown`."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        database = sqlite3.connect(path, timeout=WAIT_FOR_OTHER_RUN, isolation_level=None)
        with closing(database):
            database.execute("BEGIN IMMEDIATE" if save else "BEGIN")
            yield _SqliteTransaction(database, _format_of(database, shown))
    except sqlite3.Error as error:
        if getattr(error, "sqlite_errorname", "SQLITE_ERROR").startswith(SIGNS_OF_DAMAGE):
            raise damaged(shown, str(error)) from None
        raise _not_updated(shown, error) from None
    except OSError as error:
        raise _not_updated(shown, redacted_cause(error.strerror or error)) from None


def _not_updated(shown: str, cause: object) -> MachineError:
    return MachineError(f"Cannot update the history {shown}: {cause}. It is as it was.")


def _format_of(database: sqlite3.Connection, shown: str) -> int | None:
    """The format of a sound history; None if the file is still empty."""
    application, version, tables = (
        database.execute(query).fetchone()[0]
        for query in (
            "PRAGMA application_id",
            "PRAGMA user_version",
            "SELECT count(*) FROM sqlite_master",
        )
    )
    if not (application or version or tables):
        return None
    if application != APPLICATION_ID:
        raise InputError(
            f"The history {shown} is another program's database. It was left untouched. "
            "Set monitor.history to a new file."
        )
    require_known_format(version, shown)
    if (report := database.execute("PRAGMA integrity_check(1)").fetchone()[0]) != "ok":
        raise damaged(shown, " ".join(report.split()))
    return int(version)


@dataclass(frozen=True)
class _SqliteTransaction:
    database: sqlite3.Connection
    format: int | None  # None: the file is empty

    def _has_outcome_table(self) -> bool:
        """Format 1 kept one record in a table of its own."""
        query = "SELECT 1 FROM sqlite_master WHERE name = 'outcome'"
        return bool(self.database.execute(query).fetchone())

    def rows(self) -> list[Row]:
        run = self.database.execute
        tables = [] if self.format is None else ["records"]
        if self._has_outcome_table():
            tables.append("outcome")
        return [row for name in tables for row in run(f"SELECT kind, key, crc32, json FROM {name}")]

    def commit(self, changed: list[Row]) -> None:
        run = self.database.execute
        if self.format is None:
            run(f"PRAGMA application_id = {APPLICATION_ID}")
            run(f"CREATE TABLE records {COLUMNS}")
        if self._has_outcome_table():
            run("INSERT INTO records SELECT * FROM outcome")
            run("DROP TABLE outcome")
        if self.format != FORMAT:
            run(f"PRAGMA user_version = {FORMAT}")
        self.database.executemany("INSERT OR REPLACE INTO records VALUES (?, ?, ?, ?)", changed)
        run("COMMIT")
