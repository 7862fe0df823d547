"""Delimited text. Polars parses it; the csv module explains or rewrites what Polars cannot."""

import csv
import io
import re
from collections.abc import Collection, Hashable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

import numpy as np
import polars as pl

from reportgen.core.errors import InputError, quoted
from reportgen.sources import limits
from reportgen.sources.formats import layout
from reportgen.sources.formats.part import HEAD_ROWS, PATH, SourceRequest, TablePart
from reportgen.sources.formats.text import lines_of

SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " ", "spaces": " "}
SEPARATOR_NAMES |= {"comma": ",", "semicolon": ";", "pipe": "|"}
SAMPLE_CHARACTERS = 200_000
LINES_BELOW_KNOWN_HEADER = 8
TAIL_BYTES = 1 << 16


def stated_separator(request: SourceRequest) -> str | None:
    typed = request.source.separator
    separator = typed and SEPARATOR_NAMES.get(typed.lower(), typed)
    if separator and (len(separator) > 1 or separator in '"\r\n\0'):
        problem = f"{quoted(typed)} is not a separator. Give one character, `tab` or `space`."
        raise request.job.refusal((*request.key, "separator"), problem)
    return separator


def _is_plain(found: layout.TableLayout, rows: layout.TextRows) -> bool:
    """Whether the first line is the header, and every row below it is as wide."""
    is_even = all(len(row) == len(found.names) for row in rows)
    return found.has_header and found.first_row == 1 and is_even


class DelimitedFile(TablePart):
    is_sheet = True
    path: Path

    def __init__(self, path: Path, name: str, request: SourceRequest) -> None:
        self.name, self.path, self._request = name, path, request
        self._rewritten = False
        sample = self._sample()
        text = re.sub(r"\r\n?", "\n", sample)
        self._separator, found, rows = self._find_layout(text)
        self.names, self.has_header, self._first_row = (
            found.names,
            found.has_header,
            found.first_row,
        )
        if any("\0" in name for name in self.names) or re.match(r"\0?([^\0]\0){2}", sample):
            raise InputError(
                f"{name} is not text, or needs {request.setting('encoding', 'utf-16le')}. "
                "Delimited text, xlsx, Parquet, JSON and .npy can be read."
            )
        if len(self.names) > limits.MAX_COLUMNS:
            raise InputError(f"{name} has more columns than the limit of {limits.MAX_COLUMNS:,}.")
        self._refuse_split_decimals(rows)
        self._is_from_r = '"' in text or "NA" in text  # watching for its NA slows all parsing
        titles = rows[: self._first_row]
        self._skipped_lines = sum(1 + "".join(row).count("\n") for row in titles)
        self._line_length = len(sample) / max(text.count("\n"), 1)
        irregular = re.search(rf'\r(?!\n)|{re.escape(self._separator)} +"', sample)
        if irregular or self._separator == " " or not self._separator.isascii():
            self.repair()

    def _find_layout(self, text: str) -> tuple[str, layout.TableLayout, layout.TextRows]:
        request = self._request
        top = text.split("\n", 1 + LINES_BELOW_KNOWN_HEADER)[:-1] or [text]
        if known := request.separators.get(top[0]):
            few = "\n".join(top) + "\n"
            separator, found, rows = layout.find_separator(few, request.wanted, True, known)
            if _is_plain(found, rows):
                return separator, found, rows
        separator, found, rows = layout.find_separator(
            text, request.wanted, request.source.header, stated_separator(request)
        )
        if _is_plain(found, rows) and found.matched:
            request.separators[top[0]] = separator
        return separator, found, rows

    def _sample(self) -> str:
        lines: list[str] = []
        size = 0
        for line in islice(self._lines(), 2 * layout.SAMPLE_ROWS):
            lines.append(line)
            size += len(line)
            if size > SAMPLE_CHARACTERS and len(lines) > 10:
                break
        return "".join(lines)

    def _refuse_split_decimals(self, rows: layout.TextRows) -> None:
        source = self._request.source
        if self.has_header or source.separator or self._separator != "," or len(self.names) != 2:
            return
        cells = [row for row in rows if len(row) == 2]
        if all(whole == "0" and part.isdecimal() for whole, part in cells) and any(
            part not in ("0", "1") for _, part in cells
        ):
            raise InputError(
                f"{self.name}: {quoted(','.join(cells[0]))} could be one number with a decimal "
                f"comma, or two columns. Say which with "
                f"{self._request.setting('separator', 'semicolon')} or comma."
            )

    def scan(self, floats: Collection[int] = ()) -> pl.LazyFrame:
        return self.scan_with([], floats)

    def layout_key(self) -> Hashable:
        return tuple(self.names), self._separator, self._skipped_lines

    def scan_with(self, others: Sequence[TablePart], floats: Collection[int]) -> pl.LazyFrame:
        columns = range(len(self.names))
        return pl.scan_csv(
            [str(part.path) for part in (self, *others)],
            include_file_paths=PATH if others else None,
            has_header=False,
            separator=self._separator,
            skip_lines=self._skipped_lines,
            schema={str(n): pl.Float64 if n in floats else pl.String for n in columns},
            null_values={str(n): "NA" for n in floats if self._is_from_r} or None,
            missing_columns="insert",
            glob=False,
        )

    def head(self) -> pl.DataFrame:
        width = len(self.names)
        rows: list[list[str]] = []
        most = max(20, min(HEAD_ROWS, 100_000 // width))
        with suppress(csv.Error):  # reading in full reports it
            every = layout.split(self._lines(), self._separator)
            for row in islice(every, self._first_row, self._first_row + most):
                rows.append((row + [""] * width)[:width])
        schema = {str(position): pl.String for position in range(width)}
        return pl.DataFrame(rows, schema=schema, orient="row")

    def blank_lines(self) -> list[int]:
        records = enumerate(islice(self._records(), self._first_row, None))
        return [at for at, (_, row) in records if len(row) < 2 and not "".join(row).strip()]

    def last_rows(self) -> list[list[str]]:
        with self.path.open("rb") as file:
            file.seek(max(0, self.path.stat().st_size - TAIL_BYTES))
            lines = io.StringIO(file.read().decode(errors="replace"), newline=None).readlines()
        filled = (line for line in lines[:0:-1] if line.strip(f'{self._separator}" \n'))
        return [next(layout.split([line], self._separator)) for line in islice(filled, 5)][::-1]

    def location(self, row: int) -> str:
        return f"{self.name}, line {self.lines([row])[0]}"

    def lines(self, rows: Sequence[int]) -> list[int]:
        lines = {row: self._skipped_lines + row + 1 for row in rows}
        with self.path.open("rb") as file:
            is_quoted = any(b'"' in chunk for chunk in iter(lambda: file.read(1 << 20), b""))
        if is_quoted:  # a cell may then span lines
            records = islice(self._records(), self._first_row, self._first_row + max(rows) + 1)
            with suppress(InputError):
                lines.update((row, line) for row, (line, _) in enumerate(records) if row in lines)
        return [lines[row] for row in rows]

    def is_longer_than(self, rows: int) -> bool:
        if self.path.stat().st_size / max(self._line_length, 1) < 0.75 * rows:
            return False
        with self.path.open("rb") as file:
            for chunk in iter(lambda: file.read(1 << 20), b""):
                rows -= int(np.count_nonzero(np.frombuffer(chunk, np.uint8) == ord("\n")))
                if rows < 0:
                    return True
        return False

    def repair(self) -> bool:
        if self._rewritten:
            return False
        target, width = self._request.temp_files.new_file(), len(self.names)
        with target.open("w", encoding="utf-8", newline="") as out:
            writer = csv.writer(out, lineterminator="\n")
            for at, (line, row) in enumerate(self._records()):
                if at >= self._first_row and len(row) > width and "".join(row).strip():
                    raise InputError(
                        f"{self.name}, line {line}: {len(row)} cells, but the "
                        f"{'header' if self.has_header else 'first row'} has {width}. Quote "
                        f"a value that holds {quoted(self._separator)}, or state "
                        f"{self._request.setting('separator', '…')} or "
                        f"{self._request.setting('header', 'LINE')}."
                    )
                writer.writerow(row if at < self._first_row else row[:width])
        self.path, self._separator, self._rewritten = target, ",", True
        return True

    def _lines(self) -> Iterator[str]:
        lines = lines_of(self.path, self.name, self._request)
        for line in lines:
            is_comment = line.startswith(("# ", "##"))
            # A lone quote in a comment must not swallow the rows below it.
            yield line.replace('"', "'") if is_comment and line.count('"') % 2 else line
            if line.strip() and not line.startswith("#"):
                break
        yield from lines

    def _records(self) -> Iterator[tuple[int, list[str]]]:
        """Each row with the line that it starts on."""
        lines = self._lines()
        titles = list(islice(lines, self._skipped_lines))
        yield from ((1, row) for row in layout.split(titles, self._separator))
        line = self._skipped_lines + 1
        cleaned = (text.rstrip("\r\n") + "\n" for text in lines)
        try:
            for row in layout.split(cleaned, self._separator, strict=True):
                yield line, row
                line += 1 + "".join(row).count("\n")
        except csv.Error:
            raise InputError(
                f"{self.name}, line {line}: a quote is not closed where its cell ends. "
                'Close it, and write a quote inside a quoted cell as "".'
            ) from None
