"""What a history holds, and its rows: JSON records, each with a CRC, the same in every database."""

import zlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import date
from typing import Any, Protocol

from pydantic import BaseModel, ValidationError

from reportgen.core.errors import InputError
from reportgen.monitoring.record import HistorySchema, PeriodRecord, ReferenceRecord
from reportgen.result.monitoring import Alert

# Format 2 added the records `owner`, `books` and `outbox`. One of format 1 is read as it is, and
# marked as 2 when it is next written.
FORMAT = 2
UNNAMED = "default"
WAIT_FOR_OTHER_RUN = 3600  # seconds
Row = tuple[str, str, int, bytes]  # kind, key, crc32, json
Records = Mapping[tuple[str, str], BaseModel]


class RunOutcome(BaseModel):
    """How the run for the latest period ended, so that a recovery can be announced."""

    period: date
    is_failing: bool


class Owner(BaseModel):
    """The monitor that a history belongs to."""

    name: str
    label_column: str
    models: dict[str, str]  # a digest of each one's columns


class Books(BaseModel):
    """Which alerts have been told, and which were open at the last run."""

    told: list[str] = []  # each as `incidents.key_of` gives it
    open: list[Alert] = []
    basis: str = ""  # the settings under which those were raised


class KeptMessage(BaseModel):
    """A notification that some services have yet to take."""

    title: str
    body: str
    is_good: bool
    day: date  # of the run that wrote it
    services: list[str]  # as messages show them, so with no credential


class Outbox(BaseModel):
    messages: list[KeptMessage] = []  # oldest first


# The kinds of record that a history has one of, each with its field in `History`.
SINGLE: dict[str, tuple[str, type[BaseModel]]] = {
    "subject": ("schema", HistorySchema),
    "outcome": ("outcome", RunOutcome),
    "owner": ("owner", Owner),
    "books": ("books", Books),
    "outbox": ("outbox", Outbox),
}


@dataclass(frozen=True)
class History:
    """All that a monitor has stored. A run makes a new one, and never changes the one it read."""

    schema: HistorySchema | None = None
    periods: Mapping[date, PeriodRecord] = field(default_factory=dict)
    references: Mapping[str, ReferenceRecord] = field(default_factory=dict)
    outcome: RunOutcome | None = None
    owner: Owner | None = None
    books: Books | None = None
    outbox: Outbox | None = None

    def records(self) -> Records:
        return {
            **{
                (kind, ""): own
                for kind, (name, _) in SINGLE.items()
                if (own := getattr(self, name))
            },
            **{("period", str(start)): record for start, record in self.periods.items()},
            **{("reference", model): record for model, record in self.references.items()},
        }


class Transaction(Protocol):
    """One look at a stored history. Unless it is committed, nothing changes."""

    def rows(self) -> Iterable[Row]: ...

    def commit(self, changed: list[Row]) -> None: ...


def damaged(shown: str, sign: str) -> InputError:
    return InputError(
        f"The history {shown} is damaged, or not reportgen's ({sign}). It was left untouched. "
        "Restore a backup, or set monitor.history to a new file."
    )


def require_known_format(version: int, shown: str) -> None:
    if version > FORMAT:
        raise InputError(
            f"The history {shown} has the newer format {version}; this reportgen reads {FORMAT}. "
            "It was left untouched. Upgrade reportgen."
        )


def history_of(rows: Iterable[Row], shown: str) -> History:
    """Parses the stored rows. Refuses them all if one is damaged."""
    single: dict[str, Any] = {}
    periods, references = {}, {}
    for kind, key, crc, content in rows:
        try:
            if zlib.crc32(content) != crc:
                raise damaged(shown, f"the {kind} {key} fails its checksum")
            if kind in SINGLE:
                name, shape = SINGLE[kind]
                single[name] = shape.model_validate_json(content)
            elif kind == "reference":
                references[key] = ReferenceRecord.model_validate_json(content)
            else:
                period = PeriodRecord.model_validate_json(content)
                periods[period.start] = period
        except (ValidationError, TypeError):
            raise damaged(shown, f"the {kind} {key} cannot be read") from None
    return History(periods=periods, references=references, **single)


def row_of(kind: str, key: str, content: bytes) -> Row:
    return kind, key, zlib.crc32(content), content


def changed_rows(before: History, after: History) -> list[Row]:
    """The rows to write: those of the records that are new or differ."""
    stored = before.records()
    return [
        row_of(*key, record.model_dump_json().encode())
        for key, record in after.records().items()
        if record != stored.get(key)
    ]
