"""JSON lines, which Polars streams, and JSON documents, which are read whole."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

import polars as pl

from reportgen.core.errors import InputError, listing, quoted
from reportgen.engines.engine import UNREADABLE
from reportgen.sources import limits
from reportgen.sources.formats.part import HEAD_ROWS, SourceRequest, TablePart, numbered
from reportgen.sources.formats.text import decoding, lines_of
from reportgen.sources.nested import DECODER, column_of

LINES_SUFFIXES = (".jsonl", ".ndjson")
SAMPLES = "samples"  # where Inspect keeps the rows, beside other lists
LIST_OF_ONE = r'^\[("[^"]*")?\]$'  # as Polars writes one in a column that also holds plain values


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
        with suppress(*UNREADABLE):  # loading repairs the file, or says what is wrong
            texts = self.scan().select(pl.col(pl.String)).head(HEAD_ROWS).collect()
            if any(text.str.contains(LIST_OF_ONE).any() for text in texts):
                self.repair()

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
        is_named_lines = name.lower().removesuffix(".gz").endswith(LINES_SUFFIXES)
        if (rest or (is_named_lines and first.startswith("{"))) and _is_json(first):
            return JsonLines(path, name, request)
        if path.stat().st_size > limits.MAX_JSON_DOCUMENT_BYTES:
            raise InputError(
                f"{name} is a JSON document past the limit of "
                f"{limits.MAX_JSON_DOCUMENT_BYTES // limits.MEGABYTE} MB. Write JSON lines."
            )
        file.seek(0)
        document = _decoded(file.read(), name, 1)
    names, frame, has_header = _table(_records(document, name, request), name)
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


def _records(document: Any, name: str, request: SourceRequest) -> list[Any]:
    """The rows of an array, of an array under one key, or of one of pandas' layouts."""
    if not isinstance(document, dict):
        return document if isinstance(document, list) else [document]
    values, tables = list(document.values()), _tables(document)
    if stated := request.source.sheet:
        if stated not in tables:
            problem = f"{name} has no list of objects under {quoted(stated)}."
            problem += f" It has one under {listing(tables)}." if tables else ""
            raise request.job.refusal((*request.key, "sheet"), problem)
        return tables[stated]
    names, rows = document.get("columns"), document.get("data")
    if isinstance(names, list) and isinstance(rows, list):
        if all(isinstance(row, list) and len(row) == len(names) for row in rows):
            return [dict(zip(map(str, names), row, strict=True)) for row in rows]
        return [document]
    on_top = [key for key in tables if key in document]
    if len(on_top) == 1 or SAMPLES in tables:
        return tables[SAMPLES if SAMPLES in tables else on_top[0]]
    if values and all(isinstance(v, list) and len(v) == len(values[0]) for v in values):
        return [dict(zip(document, row, strict=True)) for row in zip(*values, strict=True)]
    are_objects = bool(values) and all(isinstance(value, dict) for value in values)
    if tables and not (are_objects and _is_keyed_by_number(document)):
        raise InputError(
            f"{name} has lists of objects under {listing(tables)}. Say which holds the rows, as "
            f"in {request.setting('sheet', next(iter(tables)))}."
        )
    if are_objects:
        if all(map(str.isdecimal, document)) and not all(map(str.isdecimal, values[0])):
            return values  # keyed by row, not by column
        index = dict.fromkeys(row for column in values for row in column)
        return [{key: column.get(row) for key, column in document.items()} for row in index]
    return [document]


def _tables(document: dict[str, Any]) -> dict[str, list[Any]]:
    """Each list of objects in the first two levels, by its path."""
    inner = {
        f"{key}.{inner_key}": value
        for key, inside in document.items()
        if isinstance(inside, dict)
        for inner_key, value in inside.items()
    }
    return {
        path: value
        for path, value in (document | inner).items()
        if isinstance(value, list) and value and isinstance(value[0], dict)
    }


def _is_keyed_by_number(document: dict[str, Any]) -> bool:
    """Whether its keys, or those of its first value, number the rows, as pandas' do."""
    return any(all(map(str.isdecimal, keys)) for keys in (document, next(iter(document.values()))))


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
            str(position): column_of([row.get(column) for row in records])
            for position, column in enumerate(names)
        }
    except (UnicodeError, RecursionError):
        raise InputError(f"{name} holds a value that is not valid text.") from None
    return names, pl.DataFrame(columns), has_header
