"""Opens a path with Spark's reader for its format."""

import json
import re
from collections.abc import Sequence
from functools import partial
from pathlib import PurePath, PurePosixPath
from typing import Any
from urllib.parse import unquote, urlsplit

from pyspark.errors import AnalysisException
from pyspark.sql import functions as sql
from pyspark.sql.types import StructType

from reportgen.core.errors import InputError
from reportgen.sources.formats import layout
from reportgen.sources.formats.delimited import stated_separator
from reportgen.sources.formats.detect import JSON_SUFFIXES
from reportgen.sources.formats.part import SourceRequest
from reportgen.sources.formats.text import LINES_OF_EVIDENCE, doubled, escapes_by_backslash
from reportgen.sources.paths import NULL_PARTITION, is_url, names_in, names_in_config
from reportgen.sources.spelling import folded
from reportgen.sources.table_formats import DELTA_LOG, open_delta, refuse_loose_files

# Delta tables on Spark, and the refusal of a table's files when they are named loose.

# With these, the live files alone do not give the table's rows.
NEEDS_CONNECTOR = {"deletionVectors", "columnMapping"}


def escaped(path: str) -> str:
    """The path with its glob characters escaped, so that Spark reads it literally."""
    return re.sub(r"([\[\]{}*?\\])", r"\\\1", path)


def delta_version(session: Any, path: str) -> int | None:
    """The latest version in the folder's Delta log, or None if it has no log."""
    if is_url(path) and escaped(path) != path:
        return None
    names = _names_in(session, path.rstrip("/") + "/", PurePosixPath(DELTA_LOG))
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


def refuse_table_files(session: Any, name: str, files: Sequence[str]) -> None:
    """Refuses these URLs if they lie inside a Delta, Iceberg or Hudi table."""
    first = urlsplit(files[0])
    root = "" if first.scheme == "file" else f"{first.scheme}://{first.netloc}"
    # A partition is no table, and each look at a folder costs a call.
    paths = {re.sub(r"/[^/]*=[^/]*(?=/)", "", unquote(urlsplit(file).path)) for file in files}
    paths.add(unquote(first.path))
    refuse_loose_files(name, map(PurePosixPath, paths), partial(_names_in, session, root))


def _names_in(session: Any, root: str, folder: PurePath) -> list[str]:
    if not is_url(root):
        return names_in(PurePath(f"{root}{folder}"))
    try:
        files = session.read.format("binaryFile").load(f"{root}{escaped(str(folder))}/*")
        return [file.rpartition("/")[2] for file in files.inputFiles()]
    except Exception as error:  # a reader's rights may not reach above the named folder
        if isinstance(error, AnalysisException) or "AccessDenied" in str(error):
            return []
        raise


UNDECODED = "\ufffd"  # what Spark puts for bytes that are not in the encoding
# Unity Catalog refuses input_file_name().
FILE_PATH = "_metadata.file_path"


class SparkFiles:
    """The files at one path. `rows` has a column for each of `header`, and then the file's URL."""

    def __init__(self, session: Any, path: str, name: str, request: SourceRequest) -> None:
        self._session, self.name, self.request = session, name, request
        self.has_header, self.is_text = True, False
        listing = session.read.format("binaryFile").option("recursiveFileLookup", True).load(path)
        first = listing.select("path").first()
        if first is None:
            raise InputError(f"{name} holds no data file.")
        self.files: list[str] = listing.inputFiles()
        refuse_table_files(session, name, self.files)
        header, rows = self._read(path, first[0])
        added = self._partitions(header)
        self.header = [*header, *added]
        self.rows = rows.select("*", *added.values(), FILE_PATH)

    def _read(self, path: str, first_file: str) -> tuple[list[str], Any]:
        name, reader = first_file.lower().removesuffix(".gz"), self._session.read
        if name.endswith((".xlsx", ".npy")) or self.request.source.sheet:
            raise InputError(f"{self.name}: Spark reads Parquet, CSV and JSON. Convert the file.")
        if name.endswith((".parquet", ".pq")):
            rows = reader.option("mergeSchema", True).parquet(path)
        elif name.endswith(JSON_SUFFIXES):
            rows = reader.json(path, primitivesAsString=True, mode="FAILFAST")
        else:
            return self._read_delimited(path)
        return rows.columns, rows

    def _read_delimited(self, path: str) -> tuple[list[str], Any]:
        request = self.request
        encoding = request.source.encoding or "UTF-8"
        lines = self._session.read.csv(path, "line STRING", sep="\x01", quote="", encoding=encoding)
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
        rows = self._session.read.csv(
            path,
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

    def _partitions(self, header: list[str]) -> dict[str, Any]:
        """An expression for each partition column (`day=…/`) that the config names.

        Under a glob, Spark adds none by itself.
        """
        wanted = names_in_config(self.request.job) - set(map(folded, header))
        columns = {}
        for name in re.findall(r"/([^/=]+)=[^/]*(?=/)", self.files[0]):
            if folded(name) in wanted:
                value = sql.regexp_extract(FILE_PATH, f".*/{re.escape(name)}=([^/]*)/", 1)
                for _ in range(2):  # escaped by the writer, and again as a URL
                    plus_kept = sql.regexp_replace(value, r"\+", "%2B")
                    value = sql.coalesce(sql.try_url_decode(plus_kept), value)
                columns[name] = sql.when(value != NULL_PARTITION, value)
        return columns


def undecoded(name: str, request: SourceRequest) -> InputError:
    encoding = request.source.encoding or "UTF-8"
    return InputError(f"{name} is not {encoding} text. For Spark, save it as UTF-8.")
