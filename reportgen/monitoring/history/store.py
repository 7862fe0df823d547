"""Reads and writes a monitor's history. It changes in one transaction, so a kill loses nothing."""

import re
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, replace
from os.path import isfile
from pathlib import Path

from reportgen.config.job import Job
from reportgen.core.errors import InputError
from reportgen.core.secrets import expand, shown_url
from reportgen.monitoring.history.agreement import require_same_settings
from reportgen.monitoring.history.postgres import postgres_transaction
from reportgen.monitoring.history.records import (
    History,
    Outbox,
    Transaction,
    changed_rows,
    history_of,
)
from reportgen.monitoring.history.sqlite import sqlite_transaction

POSTGRES_URL = re.compile(r"postgres(ql)?(\+\w+)?://")
# Taken for a file's name, these would keep the history on a disk that may not last.
MEANT_FOR_A_SERVER = re.compile(
    r"^[\w+.-]{2,}:/|^postgres(ql)?:|^[^/]*:[^/\\]*@"  # a URL, or a mistyped one
    r"|(^|[\s;])(password|dbname|service)\s*=|^\w+\s*=[^/]*[\s;]\w+\s*=",  # host=db user=ann
    re.IGNORECASE,
)
UNEXPANDED = re.compile(r"(^|/)\$[A-Za-z_({]")


@dataclass(frozen=True)
class LockedHistory:
    """A history that no other run can change until it is written or left."""

    history: History
    transaction: Transaction | None  # None if the config names no history

    def write(self, updated: History) -> None:
        """Stores what differs from `history`. This ends the transaction, so call it once."""
        if self.transaction:
            self.transaction.commit(changed_rows(self.history, updated))


def read_history(job: Job) -> History:
    """The job's history as it is now; empty if there is none. Takes no lock and makes no file."""
    if (place := _transaction(job, save=False)) is None:
        return History()
    transaction, shown = place
    with transaction as stored:
        return history_of(stored.rows(), shown)


@contextmanager
def locked_history(job: Job) -> Iterator[LockedHistory]:
    """Reads the job's history for an update. Other runs wait; only `write` changes it."""
    if (place := _transaction(job, save=True)) is None:
        yield LockedHistory(History(), None)
        return
    transaction, shown = place
    with transaction as stored:
        yield LockedHistory(history_of(stored.rows(), shown), stored)


def _transaction(job: Job, *, save: bool) -> tuple[AbstractContextManager[Transaction], str] | None:
    """With what messages call the history. None if there is nothing to read or to store."""
    monitor, key = job.config.monitor, ("monitor", "history")
    if monitor is None or monitor.history is None:
        return None
    try:
        place, shown = expand(monitor.history), shown_url(monitor.history)
    except InputError as error:
        raise job.refusal(key, str(error)) from None
    if POSTGRES_URL.match(place):
        return postgres_transaction(job, monitor, shown, save=save), shown
    path, shown = job.folder / place, str(job.folder / shown)
    if not isfile(path):  # noqa: PTH113 (never raises)
        if MEANT_FOR_A_SERVER.search(place):
            problem = "give the path of an SQLite file, or a postgresql:// URL."
            raise job.refusal(key, problem)
        if UNEXPANDED.search(place):
            raise job.refusal(key, 'write an environment variable as "${NAME}", with braces.')
    if not (save or path.exists()):
        return None
    return sqlite_transaction(path, shown, save=save), shown


def import_file(job: Job, path: Path) -> None:
    """Copies an SQLite history into the job's own, which must be empty. The file stays as it is."""
    monitor = job.config.monitor
    if monitor is None or monitor.history is None:
        raise job.refusal(("monitor",), "there is no `history` to import into. Name one.")
    with sqlite_transaction(path, str(path), save=False) as stored:
        old = history_of(stored.rows(), str(path))
    if old.schema is None:
        raise InputError(f"{path} holds no history, so there is nothing to import.")
    require_same_settings(job, monitor, old.schema)
    with locked_history(job) as locked:
        if locked.history.schema:
            raise job.refusal(
                ("monitor", "history"),
                "this history already has periods, and nothing was imported. "
                "Leave out --import-history, or import under another monitor.name.",
            )
        # The next run claims it, which is also how a monitor is renamed.
        outcome, outbox = locked.history.outcome or old.outcome, locked.history.outbox or Outbox()
        waiting = [*(old.outbox or Outbox()).messages, *outbox.messages]
        locked.write(replace(old, outcome=outcome, owner=None, outbox=Outbox(messages=waiting)))
