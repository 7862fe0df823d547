"""Histories in PostgreSQL: one table of records for all monitors, and a lock for each monitor."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from reportgen.config.job import Job
from reportgen.config.monitor import Monitor
from reportgen.core.errors import InputError, MachineError
from reportgen.monitoring.history.records import (
    FORMAT,
    UNNAMED,
    WAIT_FOR_OTHER_RUN,
    Row,
    Transaction,
    damaged,
    require_known_format,
    row_of,
)
from reportgen.sources.database import cause_of, engine_for

if TYPE_CHECKING:
    import sqlalchemy

TABLE = "reportgen_history"
CREATE = f"""CREATE TABLE IF NOT EXISTS {TABLE} (
    monitor text NOT NULL, kind text NOT NULL, key text NOT NULL,
    crc32 bigint NOT NULL, json bytea NOT NULL, PRIMARY KEY (monitor, kind, key))"""
EXISTS = f"SELECT count(*) FROM pg_class WHERE relname = '{TABLE}' AND pg_table_is_visible(oid)"
SELECT = f"SELECT kind, key, crc32, json FROM {TABLE} WHERE monitor = %s ORDER BY kind, key"
UPSERT = f"""INSERT INTO {TABLE} (monitor, kind, key, crc32, json) VALUES (%s, %s, %s, %s, %s)
    ON CONFLICT (monitor, kind, key) DO UPDATE SET crc32 = excluded.crc32, json = excluded.json"""
INSUFFICIENT_PRIVILEGE = "42501"
RIGHTS = (
    f"Its user needs USAGE on the schema, SELECT, INSERT and UPDATE on {TABLE}, "
    "and CREATE on the schema until that table exists."
)


@contextmanager
def postgres_transaction(
    job: Job, monitor: Monitor, shown: str, *, save: bool
) -> Iterator[Transaction]:
    """With `save`, other runs of this monitor wait for it. Messages call the database `shown`."""
    assert monitor.history
    try:
        engine = engine_for(monitor.history, job.folder)
    except InputError as error:
        raise job.refusal(("monitor", "history"), str(error)) from None
    import sqlalchemy

    is_connected = False
    try:
        with engine.connect() as connection:  # leaving it rolls back
            is_connected = True
            run = connection.exec_driver_sql
            # At a stricter level, a run that waited would not see what the other one stored.
            run("SET TRANSACTION ISOLATION LEVEL READ COMMITTED")
            if run("SELECT current_schema()").scalar() is None:  # the table would seem absent
                raise MachineError(f"The history {shown} has no schema that it may use. {RIGHTS}")
            stored = _PostgresTransaction(
                connection, monitor.name or UNNAMED, shown, _source_of(job)
            )
            if save:
                run(f"SET LOCAL lock_timeout = '{WAIT_FOR_OTHER_RUN}s'")
                _lock(connection, f"{TABLE}/{stored.monitor}")
                if monitor.name is None:
                    stored.require_same_source(job)
            yield stored
        return
    except sqlalchemy.exc.DBAPIError as error:
        problem = _problem(error, shown, is_connected=is_connected)
    # Raised out here, so that the driver's error, which may hold a secret, is not attached.
    raise MachineError(problem)


def _problem(error: "sqlalchemy.exc.DBAPIError", shown: str, *, is_connected: bool) -> str:
    cause = cause_of(error)
    if not is_connected:
        return f"Cannot connect to the history {shown}: {cause}."
    if error.connection_invalidated:
        return (
            f"The connection to the history {shown} was lost: {cause}. "
            "It holds all of this run or none of it. Run it again."
        )
    problem = f"Cannot use the history {shown}: {cause}. It is as it was."
    lacks_rights = getattr(error.orig, "sqlstate", None) == INSUFFICIENT_PRIVILEGE
    return f"{problem} {RIGHTS}" if lacks_rights else problem


def _lock(connection: "sqlalchemy.Connection", name: str) -> None:
    """Held until the transaction ends, however it ends."""
    number = int.from_bytes(hashlib.sha256(name.encode()).digest()[:8], signed=True)
    connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({number})")


def _source_of(job: Job) -> str:
    """A digest of what is watched, which tells apart two monitors that have no name."""
    content = job.config.model_dump(
        mode="json", include={"labels", "models"}, exclude_defaults=True
    )
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


@dataclass
class _PostgresTransaction:
    connection: "sqlalchemy.Connection"
    monitor: str
    shown: str
    source: str

    @cached_property
    def _has_table(self) -> bool:
        return bool(self.connection.exec_driver_sql(EXISTS).scalar())

    @cached_property
    def _stored(self) -> list[Row]:
        found = self.connection.exec_driver_sql(SELECT, (self.monitor,)) if self._has_table else ()
        return [(kind, key, crc, bytes(content)) for kind, key, crc, content in found]

    @cached_property
    def _header(self) -> dict[str, str]:
        return {
            key: content.decode(errors="replace")
            for kind, key, _, content in self._stored
            if kind == "header"
        }

    def require_same_source(self, job: Job) -> None:
        if self._header.get("source", self.source) != self.source:
            raise job.refusal(
                ("monitor", "history"),
                "this database holds the history of a monitor with no name, whose `labels` or "
                "`models` differ. Give this monitor a name of its own, such as `name: churn`. "
                f"If it is the same monitor, go on with `name: {UNNAMED}`.",
            )

    def rows(self) -> list[Row]:
        if self._stored:
            if not (version := self._header.get("format", "")).isdecimal():
                raise damaged(self.shown, "its format is not recorded")
            require_known_format(int(version), self.shown)
        return [row for row in self._stored if row[0] != "header"]

    def commit(self, changed: list[Row]) -> None:
        if not self._has_table:
            _lock(self.connection, TABLE)  # two monitors may have their first run at once
            self.connection.exec_driver_sql(CREATE)
        header = {"format": str(FORMAT)}
        if any(kind == "subject" for kind, *_ in changed):  # a first run that failed claims nothing
            header["source"] = self._header.get("source", self.source)
        news = [
            row_of("header", k, v.encode()) for k, v in header.items() if v != self._header.get(k)
        ]
        if rows := [(self.monitor, *row) for row in (*news, *changed)]:
            self.connection.exec_driver_sql(UPSERT, rows)
        self.connection.commit()
