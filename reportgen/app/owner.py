"""Whose report a folder holds, so that one config's pass never replaces another's fail.

A default folder and a monitor's folder keep a small hidden file that says so. Any other folder
that the user names takes any review.
"""

import json
import os
from contextlib import suppress
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

from reportgen.app.previous import previous_path
from reportgen.app.saved import open_result
from reportgen.config.job import Job
from reportgen.core.errors import InputError, quoted
from reportgen.core.estimate import Frozen

OWNER_FILE = ".reportgen-owner"
# What a config is about, as opposed to how it judges that.
SUBJECT = {"file", "query", "where", "column", "score", "scores", "prediction"}


class OwnerRecord(Frozen):
    source: str | None = None  # the config, or the file of `quick`, as seen from the folder
    subject: str | None = None  # a digest of where its rows and its models' outputs are
    monitor: str | None = None  # monitor.name


@dataclass(frozen=True)
class Owner:
    """The run that is about to write in a folder."""

    job: Job
    is_monitor: bool = False
    is_default_folder: bool = False

    def claim(self, folder: Path) -> dict[Path, bytes]:
        """The file to write beside the report, if any. Refuses the folder of another report."""
        earlier = previous_path(self.job)
        if earlier and earlier.resolve() in {p.resolve() for p in folder.glob("report.*")}:
            raise InputError(
                f"{folder} holds the report that `previous` names, so nothing was written. "
                "Give each release a folder of its own with --out."
            )
        path, own = folder / OWNER_FILE, self._record(folder)
        held = _record_in(folder)
        if other := self._other_owner(folder, held, own):
            named = (str(each) for each in (path, folder / "report.json") if each.is_file())
            raise InputError(
                f"{folder} holds the report of {other}, so nothing was written. Choose another "
                f"folder with --out. If this is the same report, delete {' and '.join(named)}."
            )
        if not self.is_monitor:  # the archive stays that monitor's
            own = own.replacing(monitor=held.monitor)
        is_kept = self.is_monitor or self.is_default_folder or path.is_file()
        is_current = path.is_file() and own == held
        return {path: own.model_dump_json().encode()} if is_kept and not is_current else {}

    def _other_owner(self, folder: Path, held: OwnerRecord, own: OwnerRecord) -> str | None:
        if held.monitor and own.monitor and held.monitor != own.monitor:
            return f"the monitor {quoted(held.monitor)}"
        if not held.source or held.source == own.source:
            return None
        if held.subject == own.subject and not self.is_default_folder:
            return None
        source = Path(os.path.normpath(folder.resolve() / Path(held.source).expanduser()))
        # A config that is gone has moved. A config for the file of `quick` is its successor.
        ours = (self._source, *(self.job.folder / name for name in self.job.config.labels.file))
        if not os.path.isfile(source) or source.resolve() in {p.resolve() for p in ours if p}:  # noqa: PTH113 (never raises)
            return None
        return str(source)

    @property
    def _source(self) -> Path | None:
        job = self.job
        if job.origin.lines:
            return job.folder / Path(job.origin.name).name
        return Path(job.config.labels.file[0]) if self.is_default_folder else None

    def _record(self, folder: Path) -> OwnerRecord:
        config, source = self.job.config, self._source
        tables = {"": config.labels, **config.models}
        about = {name: each.model_dump(include=SUBJECT) for name, each in tables.items()}
        subject = json.dumps([_seen_from(folder, self.job.folder), about], sort_keys=True)
        return OwnerRecord(
            source=_seen_from(folder, source.parent) + f"/{source.name}" if source else None,
            subject=sha256(subject.encode()).hexdigest(),
            monitor=config.monitor.name if self.is_monitor and config.monitor else None,
        )


def _record_in(folder: Path) -> OwnerRecord:
    with suppress(OSError, ValueError):
        return OwnerRecord.model_validate_json((folder / OWNER_FILE).read_bytes())
    with suppress(InputError, OSError):  # an earlier release kept no record
        if (folder / "archive").is_dir():
            monitor = open_result(folder / "report.json").config.monitor
            return OwnerRecord(monitor=monitor.name if monitor else None)
    return OwnerRecord()


def _seen_from(folder: Path, other: Path) -> str:
    """A path to `other` that survives moving both folders, and names no user."""
    folder, other, home = folder.resolve(), other.resolve(), Path.home().resolve()
    if other.is_relative_to(home) and not folder.is_relative_to(home):
        return ("~" / other.relative_to(home)).as_posix()
    is_other_drive = other.anchor != folder.anchor
    return (other if is_other_drive else Path(os.path.relpath(other, folder))).as_posix()
