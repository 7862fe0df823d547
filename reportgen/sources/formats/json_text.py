"""JSON lines, which Polars streams, and JSON documents, which are read whole."""

import json
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import polars as pl

from reportgen.core.errors import InputError
from reportgen.engines.engine import UNREADABLE
from reportgen.sources import limits
from reportgen.sources.formats.part import SourceRequest, TablePart, numbered
from reportgen.sources.formats.text import decoding, lines_of

# Numbers keep their digits, so that long ids and scores are read as from any other text.
DECODER = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str)


class JsonLines(TablePart):
    def __init__(self, path: Path, name: str, request: SourceRequest) -> None:
        self.name, self._path, self._request = name, path, request
        self._is_repaired = False
        try:
            found = pl.scan_ndjson(path.open("rb"), infer_schema_length=None).collect_schema()
        except UNREADABLE:
            self.repair()
            return
        # Inference would turn a long id into a float if one of them had a decimal point.
        schema = {column: kind if kind.is_nested() else pl.String for column, kind in found.items()}
        super().__init__(name, list(schema), pl.scan_ndjson(path.open("rb"), schema=schema))

    def location(self, row: int) -> str:
        return f"{self.name}, line {self.lines([row])[0]}"

    def lines(self, rows: Sequence[int]) -> list[int]:
        wanted, records = set(rows), islice(self._lines(), max(rows) + 1)
        lines = {row: line for row, (line, _) in enumerate(records) if row in wanted}
        return [lines[row] for row in rows]

    def repair(self) -> bool:
        """Reads the file again with Python's decoder, which takes the NaN that Polars refuses."""
        if self._is_repaired:
            return False
        records = [_decoded(text, self.name, line) for line, text in self._lines()]
        names, frame, has_header = _table(records, self.name)
        super().__init__(self.name, names, frame.lazy(), has_header=has_header)
        self._is_repaired = True
        return True

    def _lines(self) -> Iterator[tuple[int, str]]:
        lines = enumerate(lines_of(self._path, self.name, self._request), 1)
        return ((line, text) for line, text in lines if text.strip())


def read_json(path: Path, name: str, request: SourceRequest) -> TablePart:
    with decoding(name, request), path.open(encoding="utf-8-sig") as file:
        start = file.read(limits.MAX_LINE_CHARACTERS).strip()
        if not start:
            return TablePart(name, [], pl.LazyFrame())
        first, _, rest = start.partition("\n")
        if rest and _is_json(first):
            return JsonLines(path, name, request)
        if path.stat().st_size > limits.MAX_JSON_DOCUMENT_BYTES:
            raise InputError(
                f"{name} is a JSON document past the limit of "
                f"{limits.MAX_JSON_DOCUMENT_BYTES // limits.MEGABYTE} MB. Write JSON lines."
            )
        file.seek(0)
        names, frame, has_header = _table(_records(_decoded(file.read(), name, 1)), name)
    return TablePart(name, names, frame.lazy(), has_header=has_header)


def _is_json(text: str) -> bool:
    try:
        DECODER.decode(text)
    except (ValueError, RecursionError):
        return False
    return True


def _decoded(text: str, name: str, first_line: int) -> Any:
    try:
        return DECODER.decode(text.rstrip())
    except json.JSONDecodeError as error:
        line = first_line + error.lineno - 1
        raise InputError(f"{name}, line {line}: this is not JSON: {error.msg}.") from None
    except RecursionError:
        raise InputError(f"{name} is nested too deeply to be a table.") from None


def _records(document: Any) -> list[Any]:
    """The rows of an array, of an array under one key, or of one of pandas' layouts."""
    if not isinstance(document, dict):
        return document if isinstance(document, list) else [document]
    values = list(document.values())
    names, rows = document.get("columns"), document.get("data")
    if isinstance(names, list) and isinstance(rows, list):
        if all(isinstance(row, list) and len(row) == len(names) for row in rows):
            return [dict(zip(map(str, names), row, strict=True)) for row in rows]
        return [document]
    tables = [v for v in values if isinstance(v, list) and v and isinstance(v[0], dict)]
    if len(tables) == 1:
        return tables[0]
    if values and all(isinstance(v, list) and len(v) == len(values[0]) for v in values):
        return [dict(zip(document, row, strict=True)) for row in zip(*values, strict=True)]
    if values and all(isinstance(value, dict) for value in values):
        if all(map(str.isdecimal, document)) and not all(map(str.isdecimal, values[0])):
            return values  # keyed by row, not by column
        index = dict.fromkeys(row for column in values for row in column)
        return [{name: column.get(row) for name, column in document.items()} for row in index]
    return [document]


def _table(records: list[Any], name: str) -> tuple[list[str], pl.DataFrame, bool]:
    has_header = any(isinstance(record, dict) for record in records)
    if not has_header:
        rows = (record if isinstance(record, list) else [record] for record in records)
        records = [dict(zip(numbered(len(row)), row, strict=True)) for row in rows]
    for row, record in enumerate(records, 1):
        if not isinstance(record, dict):
            raise InputError(f"{name}, row {row}: expected an object, like the other rows.")
    names = list(dict.fromkeys(column for record in records for column in record))
    if len(names) > limits.MAX_COLUMNS:
        raise InputError(f"{name} has more columns than the limit of {limits.MAX_COLUMNS:,}.")
    try:
        columns = {
            str(position): pl.Series([_text(row.get(column)) for row in records], dtype=pl.String)
            for position, column in enumerate(names)
        }
    except (UnicodeError, RecursionError):
        raise InputError(f"{name} holds a value that is not valid text.") from None
    return names, pl.DataFrame(columns), has_header


def _text(value: Any) -> str | None:
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, list):
        return f"[{','.join(_text(item) or 'null' for item in value)}]"
    return json.dumps(value, ensure_ascii=False)
