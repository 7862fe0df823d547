"""Chooses the reader for a file, by its first bytes rather than by its name."""

import re
from pathlib import Path

from reportgen.core.errors import InputError
from reportgen.sources.formats import text, typed
from reportgen.sources.formats.delimited import DelimitedFile
from reportgen.sources.formats.json_text import read_json
from reportgen.sources.formats.part import SourceRequest, TablePart
from reportgen.sources.formats.text import with_doubled_quotes
from reportgen.sources.formats.typed import ParquetFile
from reportgen.sources.paths import SourceFile

JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
UNSUPPORTED = {
    b"\xd0\xcf\x11\xe0": "an old or password-protected Excel file",
    b"\x80\x04\x95": "a pickle, which is never loaded",
    b"\x80\x05\x95": "a pickle, which is never loaded",
    b"ARROW1": "an Arrow file",
    b"%PDF-": "a PDF",
    b"SQLite format": "a database",
    b"\x28\xb5\x2f\xfd": "packed with zstd",
    b"\xfd7zXZ": "packed with xz",
    b"BZh91AY": "packed with bzip2",
    b"\x1f\x8b": "packed twice",
    b"version https://git-lfs": "a Git LFS pointer, not the data (run `git lfs pull`)",
}
DUCKDB = re.compile(rb".{8}DUCK.\0\0\0", re.DOTALL)  # after a checksum, before a version number
ARFF = re.compile(rb"(\xef\xbb\xbf)?(\s|%[^\n]*\n)*@relation\s", re.IGNORECASE)
START_BYTES = 1 << 16  # ARFF files open with long comments


def open_file(file: SourceFile, request: SourceRequest) -> TablePart:
    """Opens the file with the reader for its format, unpacked and decoded if need be."""
    path, name = file.path, file.name
    try:
        if not path.is_file():
            raise InputError(f"{name} is a pipe or a device. Save the data to a file.")
        if _start(path).startswith(b"\x1f\x8b"):
            path = text.decompress(path, name, request)
        start = _start(path)
    except PermissionError as error:
        raise InputError(f"Cannot read {name}: {error.strerror}.") from None
    if start.startswith(b"PAR1"):
        return ParquetFile(path, name)
    if start.startswith(b"\x93NUMPY"):
        return typed.read_npy(path, name)
    if start.startswith(b"PK\x03\x04") and name.endswith(".eval"):
        raise InputError(
            f"{name} is an Inspect log, packed. Save it as JSON: inspect log dump FILE > log.json"
        )
    if start.startswith(b"PK\x03\x04"):
        from reportgen.sources.formats.workbook import read_workbook  # slow to import

        return read_workbook(path, name, request)
    for magic, what in UNSUPPORTED.items():
        if start.startswith(magic):
            raise InputError(f"{name} is {what}. Give CSV, xlsx, Parquet, JSON or .npy.")
    if DUCKDB.match(start):
        raise InputError(
            f"{name} is a DuckDB database. Export the table in DuckDB: "
            "COPY predictions TO 'predictions.parquet'."
        )
    if ARFF.match(start):
        raise InputError(
            f"{name} is an ARFF file, Weka's format. Save it as CSV in Weka's Explorer, or with "
            "`java weka.core.converters.CSVSaver -i FILE.arff -o FILE.csv`."
        )
    path = text.as_utf8(path, name, request)
    text.refuse_unfinished(path, name)
    if name.lower().removesuffix(".gz").endswith(JSON_SUFFIXES) or start.startswith((b'{"', b"[{")):
        return read_json(path, name, request)
    return DelimitedFile(with_doubled_quotes(path, request.temp_files), name, request)


def _start(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(START_BYTES)
