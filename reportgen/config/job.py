"""A valid config together with where it came from."""

import base64
import zlib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from zipfile import BadZipFile, ZipFile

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


MAX_WORD_BYTES = 100_000_000  # unpacked
WORD_TYPES = (b"wordprocessingml.document.main+xml", b"wordprocessingml.template.main+xml")


def word_template_of(job: Job) -> Path | None:
    """The organisation's Word file, if the config names one."""
    name, key = job.config.document.word_template, ("document", "word_template")
    if name is None:
        return None
    path = (job.folder / name).absolute()
    if not path.is_file():
        raise job.refusal(key, f"there is no file {quoted(name)}. Paths start at the config.")
    if problem := word_file_problem(path):
        raise job.refusal(key, f"{quoted(name)} {problem}")
    return path


def word_file_problem(path: Path) -> str | None:
    """Why the file cannot be a Word template, as the end of a sentence; None if it can."""
    save = "Open it in Word and save it as a Word Document (.docx), with no password."
    try:
        with ZipFile(path) as archive:
            if sum(each.file_size for each in archive.infolist()) > MAX_WORD_BYTES:
                return f"unpacks past the limit of {MAX_WORD_BYTES:,} bytes. Delete its body."
            types = archive.read("[Content_Types].xml")
    except OSError as error:
        return f"cannot be read: {error.strerror}."
    except (BadZipFile, KeyError, RuntimeError, zlib.error):
        return f"is no .docx or .dotx file, or is damaged or encrypted. {save}"
    if any(each in types for each in WORD_TYPES):
        return None
    return f"{'has macros' if b'macroEnabled' in types else 'is not a Word document'}. {save}"
