"""From what `file` says to files on disk, and how the report names them."""

import glob
import hashlib
import os
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path, PurePath
from urllib.parse import unquote, urlsplit

from reportgen.config.job import Job, KeyPath
from reportgen.core.errors import quoted, suggestion
from reportgen.sources import limits
from reportgen.sources.spelling import folded
from reportgen.sources.table_formats import refuse_loose_files

# The columns that a partitioned folder spells in its paths, as in `day=2026-01-05/`.

NULL_PARTITION = "__HIVE_DEFAULT_PARTITION__"


def partition_of(path: PurePath, inside: PurePath, named: Collection[str]) -> dict[str, str | None]:
    """The columns that a file's folders add, with their values.

    `inside` is the end of `path` below the folder that was given: all its columns count. Above it,
    and under a glob, only the `named` do, since `run=3/labels.txt` is still a file of one column.
    """
    pairs = (part.split("=", 1) for part in path.parent.parts if "=" in part)
    return {
        column: None if value == NULL_PARTITION else unquote(value)
        for column, value in pairs
        if f"{column}={value}" in inside.parts or folded(column) in named
    }


def names_in_config(job: Job) -> set[str]:
    """Every text in the config that could be the name of a column, folded."""
    return set(map(folded, _texts(job.config.model_dump(exclude_defaults=True))))


def _texts(node: object, key: object = None) -> Iterator[str]:
    if isinstance(node, str) and key != "file":
        yield node
    elif isinstance(node, dict):
        yield from node if key == "where" else ()
        yield from (text for name, value in node.items() for text in _texts(value, name))
    elif isinstance(node, list | tuple):
        yield from (text for item in node for text in _texts(item, key))


DATA_SUFFIXES = {"", ".csv", ".tsv", ".txt", ".dat", ".out", ".gz", ".xlsx", ".npy"}
DATA_SUFFIXES |= {".parquet", ".pq", ".json", ".jsonl", ".ndjson"}


@dataclass(frozen=True)
class SourceFile:
    path: Path
    name: str  # as the report shows it
    # The columns that a partitioned folder spells in its paths, as in `day=2026-01-05/`.
    partition: dict[str, str | None] = field(default_factory=dict, compare=False)


def is_url(path: str) -> bool:
    """Whether the path starts with a scheme, such as `s3a://`."""
    return re.match(r"[A-Za-z][A-Za-z0-9+.-]+:/", path) is not None


def shown_path(path: str, folder: Path) -> str:
    """`path` as a report shows it: with no password, and no folder that names a user."""
    if is_url(path):
        if not path.lower().startswith("file:"):
            return _without_credentials(path)
        path = urlsplit(path).path
    full = Path(os.path.normpath(os.path.expanduser(path)))  # noqa: PTH111 (never raises)
    if not full.is_absolute():
        names_a_user = full.parts[:1] == ("..",) and {"home", "Users"} & set(full.parts)
        return full.name if names_a_user else path
    for base in (Path(os.path.normpath(folder.absolute())), folder.resolve()):
        if full.is_relative_to(base) and not Path.home().parent.is_relative_to(base):
            return full.relative_to(base).as_posix()
    return full.name


def _without_credentials(url: str) -> str:
    """The URL without its user, password and signed query.

    Azure's `container@` and a glob's `?` are kept.
    """
    url = re.sub(r"://[^:/]*:.*@", "://", url)
    if not url.startswith(("abfs", "wasb")):
        url = re.sub(r"://[^/]*@", "://", url)
    return re.sub(r"\?[\w.-]+=.*", "", url)


def sha256_of(path: Path) -> str:
    """The SHA-256 of the file's bytes, in hexadecimal."""
    with path.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()


def find_files(job: Job, typed: str, key: KeyPath) -> list[SourceFile]:
    """The data files that a path, glob or folder names, in natural order.

    Raises an InputError that points at the setting `key` if there are none, or too many.
    """
    pattern = os.path.expanduser(typed)  # noqa: PTH111
    try:
        # A file that exists is not a glob, whatever brackets its name holds.
        matches = [pattern] if (job.folder / pattern).exists() else _globbed(pattern, job.folder)
        named = names_in_config(job)
        files = [file for match in matches for file in _files_at(match, job.folder, named)]
    except (OSError, ValueError) as error:
        raise job.refusal(key, f"cannot read {quoted(typed)}: {error}.") from None
    if not matches:
        raise job.refusal(key, f"there is no file {quoted(typed, 300)}. {_hint(job, pattern)}")
    if not files:
        raise job.refusal(key, f"the folder {quoted(typed, 300)} holds no data file.")
    real = cache(os.path.realpath)  # a link may lead into a table
    places = (PurePath(real(file.path.parent), file.path.name) for file in files)
    refuse_loose_files(shown_path(typed, job.folder), places, names_in)
    refuse_too_many(job, key, len(files))
    return files


def refuse_too_many(job: Job, key: KeyPath, files: int) -> None:
    if files > limits.MAX_FILES:
        raise job.refusal(key, f"{files:,} files pass the limit of {limits.MAX_FILES:,}.")


def names_in(folder: PurePath) -> list[str]:
    """What a folder holds; nothing if it is absent, or may not be read."""
    return os.listdir(folder) if os.access(f"{folder}/", os.R_OK) else []  # noqa: PTH208


def _hint(job: Job, pattern: str) -> str:
    wanted = job.folder / pattern
    nearby = os.listdir(wanted.parent) if os.access(wanted.parent, os.R_OK | os.X_OK) else []  # noqa: PTH208
    hint = suggestion(wanted.name, nearby)
    return hint if hint.startswith("Did") else f"It was looked for from {job.folder.resolve()}."


def _globbed(pattern: str, folder: Path) -> list[str]:
    found = glob.glob(pattern, root_dir=folder, recursive=True)  # noqa: PTH207 (absolute patterns)
    if "**" in pattern:  # the files of each folder are matches already
        found = [match for match in found if not (folder / match).is_dir()]
    asked_for = Path(pattern).name.startswith("_")
    return sorted((m for m in found if asked_for or not is_marker(Path(m).name)), key=natural_order)


def _files_at(match: str, folder: Path, named: Collection[str]) -> Iterator[SourceFile]:
    path, name = folder / match, shown_path(match, folder)
    if not path.is_dir():
        yield SourceFile(path, name, partition_of(Path(match), Path(), named))
        return
    inside = (file.relative_to(path) for file in path.rglob("*") if file.is_file())
    for file in sorted(
        filter(is_data_file, inside), key=lambda file: natural_order(file.as_posix())
    ):
        partition = partition_of(match / file, file, named)
        yield SourceFile(path / file, (name / file).as_posix(), partition)


def is_data_file(inside: PurePath) -> bool:
    """Whether a file at this path inside a folder is one of the table's."""
    return inside.suffix.lower() in DATA_SUFFIXES and not any(map(is_marker, inside.parts))


def is_marker(name: str) -> bool:
    """Whether a name is hidden or a tool's own, as `_SUCCESS`, `.crc` and `~$book.xlsx` are."""
    return name.startswith(("_", ".", "~$"))


def natural_order(name: str) -> list[str]:
    """A sort key that puts `part-2` before `part-10`, for rows that pair by position."""
    return [piece.zfill(20) if piece.isdecimal() else piece for piece in re.split(r"(\d+)", name)]
