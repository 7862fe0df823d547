"""Opens a path with Spark's reader for its format."""

import json
import posixpath
import re
from pathlib import Path, PurePath, PurePosixPath
from typing import Any
from urllib.parse import unquote

from pyspark.errors import AnalysisException
from pyspark.sql import functions as sql
from pyspark.sql.types import StructType

from reportgen.core.errors import InputError
from reportgen.sources.folders import STREAM_LOG, below_match, has_stray_marker, table_files
from reportgen.sources.formats import layout
from reportgen.sources.formats.delimited import stated_separator
from reportgen.sources.formats.detect import JSON_SUFFIXES
from reportgen.sources.formats.part import SourceRequest
from reportgen.sources.formats.text import LINES_OF_EVIDENCE, doubled, escapes_by_backslash
from reportgen.sources.paths import (
    NULL_PARTITION,
    Disk,
    files_below,
    is_url,
    matches_of,
    names_in_config,
)
from reportgen.sources.spelling import folded
from reportgen.sources.table_formats import DELTA_LOG, open_delta

# Delta tables on Spark.

# With these, the live files alone do not give the table's rows.
NEEDS_CONNECTOR = {"deletionVectors", "columnMapping"}


def escaped(path: str) -> str:
    """The path with its glob characters escaped, so that Spark reads it literally."""
    return re.sub(r"([\[\]{}*?\\])", r"\\\1", path)


def delta_version(session: Any, path: str) -> int | None:
    """The latest version in the folder's Delta log, or None if it has no log."""
    if is_url(path) and escaped(path) != path:
        return None
    root, inside = _split(path)
    names = _storage(session, root).names_in(PurePosixPath(inside, DELTA_LOG))
    return max(
        (int(name[:20]) for name in names if re.fullmatch(r"\d{20}\.json", name)), default=None
    )


def read_delta(session: Any, path: str, version: int, name: str) -> Any:
    """A Spark DataFrame of a Delta table at one version.

    Without Spark's Delta connector, it reads the Parquet files that the table's log lists as live.
    """
    try:
        rows = session.read.format("delta").option("versionAsOf", version).load(path)
        if rows.columns:  # Spark Connect fails only here
            return rows
    except Exception as error:  # its class differs between Py4J and Connect
        if "DATA_SOURCE_NOT_FOUND" not in str(error):
            raise
    table = open_delta(path, name, version)
    protocol = table.protocol()
    if protocol.min_reader_version == 2 or NEEDS_CONNECTOR & set(protocol.reader_features or ()):
        raise InputError(
            f"The Delta table {name} uses deletion vectors or column mapping. Give Spark the "
            "Delta connector, as with spark-submit's --packages, or remove `engine`."
        )
    schema = StructType.fromJson(json.loads(table.schema().to_json()))
    inside = table.get_add_actions().column("path").to_pylist()
    if not inside:
        raise InputError(f"The Delta table {name} has no rows at version {version}.")
    files = [escaped(file if is_url(file) else f"{path}/{file}") for file in map(unquote, inside)]
    return session.read.schema(schema).option("basePath", path).parquet(*files)


# Which files Spark is given. By itself it would pass over some, and count others that are no data.


def _split(url: str) -> tuple[str, str]:
    """The scheme and host of a URL or a glob, if it has them, and its path."""
    found = re.fullmatch(r"([A-Za-z][\w+.-]+:(?://[^/]*)?)?(.*)", url, re.DOTALL)
    assert found
    return found[1] or "", found[2] or "/"


class ClusterStorage:
    """The Storage that only Spark can reach.

    Each look costs a call, so of a table's partitions only those above `probe` are looked into.
    """

    def __init__(self, session: Any, root: str, probe: PurePath | None = None) -> None:
        self._session, self._root, self._probe = session, root, probe

    def names_in(self, folder: PurePath) -> list[str]:
        files = self._files_at(folder, "/*") or []
        return [file.rpartition("/")[2] for file in files]

    def committed_in(self, folder: PurePath) -> list[PurePath] | None:
        # Spark lists nothing in the log's folder, but follows the log when given the sink's path.
        if self._files_at(folder / STREAM_LOG) is None:
            return None
        if escaped(str(folder)) != str(folder):
            raise InputError(
                f"Spark takes the path of {folder.name!r} for a glob, and would ignore its "
                f"{STREAM_LOG}. Rename the folder."
            )
        files = _reader(self._session).format("binaryFile").load(f"{self._root}{folder}")
        return [PurePosixPath(unquote(file)) for file in files.inputFiles()]

    def _files_at(self, folder: PurePath, glob: str = "") -> list[str] | None:
        if self._probe and "=" in folder.parent.name and folder.parent not in self._probe.parents:
            return None
        url = f"{self._root}{escaped(str(folder))}{glob}"
        try:
            return list(self._session.read.format("binaryFile").load(url).inputFiles())
        except Exception as error:  # a reader's rights may not reach above the named folder
            if isinstance(error, AnalysisException) or "AccessDenied" in str(error):
                return None
            raise


def _storage(session: Any, root: str, probe: PurePath | None = None) -> ClusterStorage | Disk:
    is_local = root in ("", "file:", "file://")
    return Disk() if is_local else ClusterStorage(session, root, probe)


def _reader(session: Any) -> Any:
    """A reader of all the files at its paths, whatever the session allows it to skip."""
    return session.read.options(
        recursiveFileLookup=True, ignoreCorruptFiles=False, ignoreMissingFiles=False
    )


def _find(session: Any, path: str, name: str) -> tuple[dict[str, PurePath], list[str]]:
    """The URL of each of the table's files, with its path inside the folder; and what to load."""
    root, whole = _split(path)
    pattern = PurePosixPath(posixpath.normpath(whole)).parts
    literal = [re.sub(r"\\(.)", r"\1", part) for part in pattern]
    if isinstance(_storage(session, root), Disk):
        # Spark passes over a broken link, and goes round a loop of them. These refuse both.
        for match in matches_of(posixpath.join(*literal), Path()):
            files_below(Path(match))
    # Hadoop takes `**` for `*`, so all that lies below is listed, and matched here.
    depth = pattern.index("**") if "**" in pattern else len(pattern)
    top = root + posixpath.join(*pattern[:depth])
    # Given one path, Spark would follow a streaming log to wherever the files were first written.
    urls = sorted(set(_reader(session).format("binaryFile").load([top, top]).inputFiles()))
    places: dict[PurePath, str] = {PurePosixPath(unquote(_split(url)[1])): url for url in urls}
    found = {
        place: PurePath(*inside)
        for place in places
        if not has_stray_marker(place.parts[:depth], literal)
        and (inside := below_match(place.parts[depth:], pattern[depth:])) is not None
    }
    if not found:
        return {}, []
    root = _split(urls[0])[0]
    storage = _storage(session, root, next(iter(found)))
    kept = table_files(name, found, storage)
    # Naming each file costs a call for each, so it is done only if some must be left out.
    is_all = len(kept) == len(urls) and storage.committed_in(PurePosixPath(*literal)) is None
    paths = [top] if is_all else [root + escaped(str(place)) for place in kept]
    return {places[place]: found[place] for place in kept}, paths


UNDECODED = "\ufffd"  # what Spark puts for bytes that are not in the encoding
PARQUET_SUFFIXES = {".parquet", ".parq", ".pq"}
# Unity Catalog refuses input_file_name().
FILE_PATH = "_metadata.file_path"


class SparkFiles:
    """The files at one path. `rows` has a column for each of `header`, and then the file's URL."""

    def __init__(self, session: Any, path: str, name: str, request: SourceRequest) -> None:
        self._session, self.name, self.request = session, name, request
        self.has_header, self.is_text = True, False
        found, paths = _find(session, path, name)
        listing = _reader(session).format("binaryFile")
        first = listing.load(paths).select("path").first() if found else None
        if first is None:
            raise InputError(f"{name} holds no data file.")
        self.files = list(found)
        header, rows = self._read(paths, first[0])
        added = self._partitions(header, found[self.files[0]])
        self.header = [*header, *added]
        self.rows = rows.select("*", *added.values(), FILE_PATH)

    def _read(self, paths: list[str], first_file: str) -> tuple[list[str], Any]:
        name, reader = PurePosixPath(first_file.lower()), _reader(self._session)
        suffixes = set(name.suffixes[-2:])
        if suffixes & {".xlsx", ".npy"} or self.request.source.sheet:
            raise InputError(f"{self.name}: Spark reads Parquet, CSV and JSON. Convert the file.")
        start = ""
        if not suffixes & {".csv", ".tsv", *PARQUET_SUFFIXES, *JSON_SUFFIXES}:  # such as `.c000`
            lines = self._session.read.text(escaped(first_file))
            start = "".join(row[0] for row in lines.select(sql.substring("value", 1, 4)).head(1))
        if suffixes & PARQUET_SUFFIXES or start == "PAR1":
            rows = reader.option("mergeSchema", True).parquet(*paths)
        elif suffixes & set(JSON_SUFFIXES) or start.startswith(('{"', "[{")):
            rows = reader.json(paths, primitivesAsString=True, mode="FAILFAST")
        else:
            return self._read_delimited(paths)
        return rows.columns, rows

    def _read_delimited(self, paths: list[str]) -> tuple[list[str], Any]:
        request = self.request
        encoding = request.source.encoding or "UTF-8"
        lines = _reader(self._session).csv(
            paths, "line STRING", sep="\x01", quote="", encoding=encoding
        )
        text = "".join(f"{row[0] or ''}\n" for row in lines.head(layout.SAMPLE_ROWS))
        if UNDECODED in text or "\0" in text:
            raise undecoded(self.name, request)
        suspects = lines.where(sql.col("line").contains('\\"')).head(LINES_OF_EVIDENCE)
        has_backslashes = escapes_by_backslash(row[0].encode() for row in suspects)
        if has_backslashes:
            text = doubled(text.encode()).decode()
        separator, found, sample = layout.find_separator(
            text.removeprefix("\ufeff"),
            request.wanted,
            request.source.header,
            stated_separator(request),
        )
        is_plain = found.names and separator != " " and len(sample[0]) == len(found.names)
        if not is_plain or found.first_row > found.has_header:
            raise InputError(
                f"{self.name}: on Spark, a file must start with its header or its rows, have as "
                "many cells in each, and not be separated by spaces. Save it as plain CSV."
            )
        self.has_header, self.is_text = found.has_header, True
        spans_lines = any("\n" in cell for row in sample[:-1] for cell in row)
        rows = _reader(self._session).csv(
            paths,
            sep=separator,
            header=found.has_header,
            encoding=encoding,
            escape="\\" if has_backslashes else '"',
            enforceSchema=False,  # a part with its columns in another order is refused
            mode="FAILFAST",
            multiLine=spans_lines,
            # Otherwise the rows between two stray quotes would vanish into one cell.
            unescapedQuoteHandling="RAISE_ERROR" if spans_lines else None,
        )
        return [*found.names, *rows.columns[len(found.names) :]], rows

    def _partitions(self, header: list[str], inside: PurePath) -> dict[str, Any]:
        """An expression for each partition column (`day=…/`) that all the files have.

        Those count that lie `inside` the folder of the first file, or that the config names.
        """
        named, own = names_in_config(self.request.job), set(map(folded, header))
        columns = {}
        for spelled in re.findall(r"/([^/=]+)=[^/]*(?=/)", self.files[0]):
            name = unquote(unquote(spelled))
            is_inside = any(part.startswith(f"{unquote(spelled)}=") for part in inside.parts)
            is_wanted = (is_inside or folded(name) in named) and folded(name) not in own
            if is_wanted and all(f"/{spelled}=" in file for file in self.files):
                value = sql.regexp_extract(FILE_PATH, f".*/{re.escape(spelled)}=([^/]*)/", 1)
                for _ in range(2):  # escaped by the writer, and again as a URL
                    plus_kept = sql.regexp_replace(value, r"\+", "%2B")
                    value = sql.coalesce(sql.try_url_decode(plus_kept), value)
                columns[name] = sql.when(value != NULL_PARTITION, value)
        return columns


def undecoded(name: str, request: SourceRequest) -> InputError:
    encoding = request.source.encoding or "UTF-8"
    return InputError(f"{name} is not {encoding} text. For Spark, save it as UTF-8.")
