"""Delta tables on Spark, and the refusal of a table's files when they are named loose."""

import json
import re
from collections.abc import Sequence
from functools import partial
from pathlib import PurePath, PurePosixPath
from typing import Any
from urllib.parse import unquote, urlsplit

from pyspark.errors import AnalysisException
from pyspark.sql.types import StructType

from reportgen.errors import InputError
from reportgen.sources.paths import is_url, names_in
from reportgen.sources.table_formats import DELTA_LOG, open_delta, refuse_loose_files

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
