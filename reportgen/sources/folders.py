"""Which files of a folder or a glob are a table's, on disk, in an object store and on Spark.

A folder is read whole or refused. A file is passed over only if it is plainly no data, or if
Spark's streaming never committed it.
"""

import json
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from fnmatch import fnmatchcase
from pathlib import PurePath
from typing import Protocol
from urllib.parse import unquote

from reportgen.core.errors import InputError, listing
from reportgen.sources.table_formats import refuse_loose_files

DATA_SUFFIXES = {"", ".csv", ".tsv", ".txt", ".dat", ".out", ".gz", ".xlsx", ".npy"}
DATA_SUFFIXES |= {".parquet", ".parq", ".pq", ".json", ".jsonl", ".ndjson", ".psv", ".tab"}
# Spark's name for a part of a Hive table, and a codec's name after a format's.
PART_ENDING = re.compile(r"\.c\d{3}$|\.(snappy|gzip|zstd?|lz4|br|brotli|bz2|xz|deflate)$")
NO_DATA = re.compile(
    r"(readme|licen[cs]e|notice|changelog)(\.txt)?|thumbs\.db|desktop\.ini|.*_\$folder\$"
    r"|.*\.(md|rst|html?|pdf|docx|pptx|png|jpe?g|svg|ya?ml|toml|py|ipynb|r|sql|sh|crc|md5|sha\d+)"
)


class Storage(Protocol):
    """Where the files lie."""

    def names_in(self, folder: PurePath) -> Sequence[str]:
        """The names of all the files in a folder; none if it is absent, or may not be listed."""

    def committed_in(self, folder: PurePath) -> list[PurePath] | None:
        """The paths in the folder's STREAM_LOG, or None if it has no such log."""


def table_files(name: str, found: Mapping[PurePath, PurePath], storage: Storage) -> list[PurePath]:
    """Those of the files that hold the table's rows. Raises an InputError if that is in doubt.

    `found` gives each file's path inside the folder that was named or matched. It is empty for a
    file that was itself named or matched, which is read whatever it is called.
    """
    found = {file: inside for file, inside in found.items() if not _is_no_data(inside)}
    refuse_loose_files(name, found, storage.names_in)
    uncommitted = _uncommitted(name, found, storage)
    kept = {file: inside for file, inside in found.items() if file not in uncommitted}
    if unknown := sorted(str(inside) for inside in kept.values() if not _is_part(inside)):
        raise InputError(
            f"{name} holds {listing(unknown, 3)}, which may be data or not. Move out what is no "
            "part of the table, or name the parts with a glob that ends in their suffix."
        )
    return list(kept)


def _is_no_data(inside: PurePath) -> bool:
    """Whether a file at this path inside a folder is plainly no data."""
    return any(map(is_marker, inside.parts)) or NO_DATA.fullmatch(inside.name.lower()) is not None


def _is_part(inside: PurePath) -> bool:
    return inside.suffix.lower() in DATA_SUFFIXES or bool(PART_ENDING.search(inside.name.lower()))


def is_marker(name: str) -> bool:
    """Whether a name is hidden or a tool's own. As for Spark, a partition is neither.

    >>> [is_marker(name) for name in ("_SUCCESS", ".a.crc", "~$book.xlsx", "_dt=1")]
    [True, True, True, False]
    """
    return name.startswith((".", "~$")) or (name.startswith("_") and "=" not in name)


def has_stray_marker(parts: Sequence[str], pattern: Sequence[str]) -> bool:
    """Whether a glob's match has a hidden name that the glob did not ask for, as `_temporary`."""
    asked_for = list(filter(is_marker, pattern))
    return any(
        is_marker(part) and not any(part == each or fnmatchcase(part, each) for each in asked_for)
        for part in parts
    )


def below_match(parts: Sequence[str], pattern: Sequence[str]) -> Sequence[str] | None:
    """What is left of a path below the file or folder that a glob matches, or else None.

    >>> below_match(("t", "day=1", "a.csv"), ("t", "day=*"))
    ('a.csv',)
    """
    if not pattern or not parts:
        return None if pattern else parts
    if pattern[0] == "**":
        below = below_match(parts, pattern[1:] or ["*"])
        if below is not None and not below:
            return below
        return None if is_marker(parts[0]) else below_match(parts[1:], pattern)
    if has_stray_marker(parts[:1], pattern[:1]) or not fnmatchcase(parts[0], pattern[0]):
        return None
    return below_match(parts[1:], pattern[1:])


# A streaming sink of Spark's lists its committed files in a log, a file for each batch. Every tenth
# is called `N.compact`, and repeats all before it. A failed task leaves its files beside the rest.

STREAM_LOG = "_spark_metadata"


def _uncommitted(name: str, found: Mapping[PurePath, PurePath], storage: Storage) -> set[PurePath]:
    """The files that lie in a streaming sink, and are not in its log."""
    parents = {file.parent for file in found}
    uncommitted: set[PurePath] = set()
    for sink in sorted({above for parent in parents for above in (parent, *parent.parents)}):
        paths = storage.committed_in(sink)
        if paths is None:
            continue
        own = {file: file.relative_to(sink).parts for file in found if file.is_relative_to(sink)}
        # The log's paths are those at the time of writing, and the folder may have moved since.
        depths, present = set(map(len, own.values())), set(own.values())
        logged = {path: {path.parts[-depth:] for depth in depths} & present for path in paths}
        committed = {parts for matches in logged.values() for parts in matches}
        uncommitted |= {file for file, parts in own.items() if parts not in committed}
        is_whole = any(len(found[file].parts) >= len(parts) for file, parts in own.items())
        if is_whole and (lost := sorted(path.name for path in logged if not logged[path])):
            raise InputError(
                f"{name} lacks {listing(lost, 3)}, which Spark committed to it. Copy the folder "
                "again or, to read what is left, name its files with a glob."
            )
    if found and len(uncommitted) == len(found):
        raise InputError(f"{name} holds no file that Spark has committed in {STREAM_LOG}.")
    return uncommitted


def logged_files(
    log: PurePath, names: Iterable[str], read: Callable[[PurePath], bytes]
) -> list[PurePath]:
    """The paths in a STREAM_LOG that holds files of these names."""
    matches = (re.fullmatch(r"([0-9]+)(\.compact)?", name) for name in names)
    batches = {int(found[1]): found[0] for found in matches if found}
    first = max((number for number in batches if "." in batches[number]), default=0)
    paths = []
    try:
        for number in range(first, max(batches, default=-1) + 1):
            _version, *lines = read(log / batches[number]).splitlines()
            entries = map(json.loads, lines)
            paths += [PurePath(unquote(e["path"])) for e in entries if e["action"] == "add"]
    except (KeyError, TypeError, ValueError):
        raise InputError(
            f"{log.parent.name}/{STREAM_LOG} is damaged or lacks a batch, and only this log of "
            "Spark's says which files count. Copy the folder again."
        ) from None
    return paths
