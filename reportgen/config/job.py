"""A valid config together with where it came from."""

import base64
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path

from reportgen.config.schema import Config
from reportgen.core.errors import InputError, quoted

KeyPath = tuple[str | int, ...]
Problems = Iterator[tuple[KeyPath, str]]  # each with the key that it is about


@dataclass(frozen=True)
class Origin:
    """Says where each key was written, for messages."""

    name: str = "config"
    lines: Mapping[KeyPath, int] = field(default_factory=dict)
    overridden: frozenset[KeyPath] = frozenset()

    def line(self, key: KeyPath) -> int:
        """The line of the key or else of its nearest parent; 0 if none is known."""
        return next(
            (self.lines[key[:n]] for n in range(len(key), 0, -1) if key[:n] in self.lines), 0
        )

    def describe(self, key: KeyPath, problem: str) -> str:
        """The problem after its place and key, as in `config.yaml, line 7: labels.file: …`."""
        place = self.name
        if any(key[:n] in self.overridden for n in range(1, len(key) + 1)):
            place = "--set"
        elif line := self.line(key):
            place = f"{self.name}, line {line}"
        dotted = ".".join(str(part) for part in key)
        return f"{place}: {dotted}: {problem}" if key else f"{place}: {problem}"


@dataclass(frozen=True)
class Job:
    """A valid config, with its folder, the line of each key, and the options of this run."""

    config: Config
    folder: Path  # what the config's paths are relative to
    origin: Origin = field(default_factory=Origin)
    # Data frames given in place of files, under the stand-in name that `file` now holds.
    frames: Mapping[str, object] = field(default_factory=dict)
    # Told what is being done, for a terminal to show.
    progress: Callable[[str], None] = lambda step: None
    as_of: date | None = None  # what a query's `:as_of` stands for
    # The version to read of each Delta table, by its name in a report. Default: the latest.
    table_versions: Mapping[str, int] = field(default_factory=dict)
    # Whether rows that a larger machine would keep are reduced to counts. Default: if need be.
    short_of_memory: bool | None = None

    def refusal(self, key: KeyPath, problem: str) -> InputError:
        """An InputError, for the caller to raise, that points at where `key` was written."""
        return InputError(self.origin.describe(key, problem))


# The logo and the templates that a config names.

MAX_LOGO_BYTES = 1_000_000
LOGO_TYPES = {".png": "png", ".jpg": "jpeg", ".jpeg": "jpeg", ".svg": "svg+xml"}


def logo_of(job: Job) -> str | None:
    """The config's logo as a data: URI."""
    name, key = job.config.document.logo, ("document", "logo")
    if name is None:
        return None
    path = job.folder / name
    if path.suffix.lower() not in LOGO_TYPES:
        raise job.refusal(key, f"{quoted(name)} is not a PNG, JPEG or SVG file.")
    if not path.is_file():
        raise job.refusal(key, f"there is no file {quoted(name)}. Paths start at the config.")
    if path.stat().st_size > MAX_LOGO_BYTES:
        raise job.refusal(
            key, f"the logo is past the limit of {MAX_LOGO_BYTES:,} bytes. Shrink it."
        )
    content = base64.b64encode(path.read_bytes()).decode()
    return f"data:image/{LOGO_TYPES[path.suffix.lower()]};base64,{content}"


def templates_of(job: Job) -> Path | None:
    """The folder of the user's templates, if the config names one."""
    name = job.config.document.templates
    if name and not (job.folder / name).is_dir():
        problem = f"there is no folder {quoted(name)}. Paths start at the config."
        raise job.refusal(("document", "templates"), problem)
    return (job.folder / name).absolute() if name else None
