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
from reportgen.core.errors import InputError, quoted, suggestion
from reportgen.sources import limits
from reportgen.sources.folders import (
    STREAM_LOG,
    has_stray_marker,
    is_marker,
    logged_files,
    table_files,
)
from reportgen.sources.spelling import folded

# The columns that a partitioned folder spells in its paths, as in `day=2026-01-05/`.

NULL_PARTITION = "__HIVE_DEFAULT_PARTITION__"


def partition_of(path: PurePath, inside: PurePath, named: Collection[str]) -> dict[str, str | None]:
    """The columns that a file's folders add, with their values.

    `inside` is the end of `path` below the folder that was given: all its columns count. Above it,
    and under a glob, only the `named` do, since `run=3/labels.txt` is still a file of one column.
    """
    pairs = (part.split("=", 1) for part in path.parent.parts if "=" in part)
    return {
        unquote(column): None if value == NULL_PARTITION else unquote(value)
        for column, value in pairs
        if f"{column}={value}" in inside.parts or folded(unquote(column)) in named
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
    pattern, name = os.path.expanduser(typed), shown_path(typed, job.folder)  # noqa: PTH111
    try:
        matches = matches_of(pattern, job.folder)
        found = [(m, inside) for m in matches for inside in files_below(job.folder / m)]
        if not matches:
            raise job.refusal(key, f"there is no file {quoted(typed, 300)}. {_hint(job, pattern)}")
        found = _of_the_table(name, job.folder, found)
    except (OSError, ValueError) as error:
        raise job.refusal(key, f"cannot read {quoted(typed)}: {error}.") from None
    if not found:
        raise job.refusal(key, f"the folder {quoted(typed, 300)} holds no data file.")
    refuse_too_many(job, key, len(found))
    named = names_in_config(job)
    shown = {match: shown_path(match, job.folder) for match in matches}
    return [
        SourceFile(
            job.folder / match / inside,
            (shown[match] / inside).as_posix() if inside.parts else shown[match],
            partition_of(match / inside, inside, named),
        )
        for match, inside in found
    ]


def _of_the_table(
    name: str, folder: Path, found: list[tuple[str, PurePath]]
) -> list[tuple[str, PurePath]]:
    """Those of the files, each a match and a path inside it, that hold the table's rows."""
    places = [PurePath(os.path.abspath(folder / match / inside)) for match, inside in found]  # noqa: PTH100 (keeps links)
    insides = {place: inside for place, (_, inside) in zip(places, found, strict=True)}
    # A link may lead into another table, so a file is asked about under its real path too.
    real_folder = cache(os.path.realpath)
    real = {
        place: PurePath(real_folder(place.parent), place.name)
        for place in table_files(name, insides, Disk())
    }
    linked = {target: PurePath() for place, target in real.items() if target != place}
    left_out = linked.keys() - table_files(name, linked, Disk())
    kept = {place for place, target in real.items() if target not in left_out}
    return [each for each, place in zip(found, places, strict=True) if place in kept]


def refuse_too_many(job: Job, key: KeyPath, files: int) -> None:
    if files > limits.MAX_FILES:
        raise job.refusal(key, f"{files:,} files pass the limit of {limits.MAX_FILES:,}.")


class Disk:
    """The Storage of this machine."""

    def names_in(self, folder: PurePath) -> list[str]:
        return os.listdir(folder) if os.access(f"{folder}/", os.R_OK) else []  # noqa: PTH208

    def committed_in(self, folder: PurePath) -> list[PurePath] | None:
        log = folder / STREAM_LOG
        if not os.path.isdir(log):  # noqa: PTH112 (never raises)
            return None
        return logged_files(log, os.listdir(log), lambda file: Path(file).read_bytes())  # noqa: PTH208


def _hint(job: Job, pattern: str) -> str:
    wanted = job.folder / pattern
    nearby = os.listdir(wanted.parent) if os.access(wanted.parent, os.R_OK | os.X_OK) else []  # noqa: PTH208
    hint = suggestion(wanted.name, nearby)
    return hint if hint.startswith("Did") else f"It was looked for from {job.folder.resolve()}."


def matches_of(pattern: str, folder: Path) -> list[str]:
    """The files and folders that a path or a glob names, in natural order."""
    if (folder / pattern).exists():  # then it is no glob, whatever brackets its name holds
        return [pattern]
    parts = PurePath(pattern).parts

    def globbed(pattern: str) -> list[str]:
        found = glob.glob(pattern, root_dir=folder, recursive=True)  # noqa: PTH207 (absolute ones)
        return [match for match in found if not has_stray_marker(PurePath(match).parts, parts)]

    # glob passes over a folder that it cannot enter, which would leave out a partition.
    for above in PurePath(pattern).parents:
        if glob.has_magic(str(above)):
            for match in globbed(str(above)):
                _refuse_unreachable(folder / match)
    found = globbed(pattern)
    if "**" in pattern:  # the files of each folder are matches already
        found = [match for match in found if not (folder / match).is_dir()]
    return sorted(found, key=natural_order)


def files_below(top: Path) -> list[PurePath]:
    """The paths inside a folder of its files, linked or not, in natural order.

    Hidden names are left out. A file gives the empty path.
    """
    _refuse_unreachable(top)
    if not top.is_dir():
        return [PurePath()]
    files, entered, waiting = [], {top.resolve(): top}, [top]
    while waiting:
        for path in waiting.pop().iterdir():
            if is_marker(path.name):
                continue
            _refuse_unreachable(path)
            if not path.is_dir():
                files.append(path.relative_to(top))
            elif (first := entered.setdefault(path.resolve(), path)) != path:
                raise InputError(
                    f"{path} and {first} are one folder, and would count twice. Remove the link."
                )
            else:
                waiting.append(path)
    return sorted(files, key=lambda file: natural_order(file.as_posix()))


def _refuse_unreachable(path: Path) -> None:
    if not path.exists():
        raise InputError(f"{path} is a link that leads nowhere. Mend it, or remove it.")
    if path.is_dir() and not os.access(path, os.R_OK | os.X_OK):
        raise InputError(f"The folder {path} may not be read. Check its permissions.")


def natural_order(name: str) -> list[str]:
    """A sort key that puts `part-2` before `part-10`, for rows that pair by position."""
    return [piece.zfill(20) if piece.isdecimal() else piece for piece in re.split(r"(\d+)", name)]
