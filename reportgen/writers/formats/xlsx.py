"""report.xlsx: a list of the tables, then a sheet for each."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from io import BytesIO
from math import isfinite
from typing import Any

from reportgen.document.blocks import Cell, Column, Figure, Heading, Matrix, Table, Tile, walk
from reportgen.document.document import Document
from reportgen.document.locale import Locale, printable, width_of
from reportgen.document.numbers import Number, Range, amount
from reportgen.writers.draft import Draft, repacked
from reportgen.writers.formats import COMMENT_MARK, OutputFormat

# The document's tables as grids with one value to a cell, as a spreadsheet wants them.


@dataclass(frozen=True)
class Sheet:
    title: str
    section: str
    columns: Sequence[Sequence[str]]  # each starts with its head
    notes: Sequence[str]


def sheets_of(document: Document) -> Iterator[Sheet]:
    """A sheet for each table and confusion matrix, in reading order."""
    say = document.say
    for section in document.sections:
        heading = section.heading or Heading(say("office.summary"))
        name = _dotted(heading.text, heading.scope)
        for block in walk(section.blocks):
            if isinstance(block, Table):
                title = _dotted(block.title, block.scope)
                yield Sheet(title, name, _table_columns(block, say), block.notes)
            elif isinstance(block, Figure) and block.table:
                notes = [block.caption, *block.table.notes]
                yield Sheet(block.title, name, _table_columns(block.table, say), notes)
            elif isinstance(block, Figure) and block.matrix:
                yield Sheet(block.title, name, _matrix_columns(block.matrix, say), [block.caption])


def _dotted(*parts: str) -> str:
    return " · ".join(filter(None, parts))


def _table_columns(table: Table, say: Locale) -> list[list[str]]:
    return [
        column
        for index in table.text_columns
        for column in _split(table.columns[index], [row[index] for row in table.rows], say)
    ]


def _split(column: Column, cells: Sequence[Cell], say: Locale) -> Iterator[list[str]]:
    """The cells' main texts, then whatever is printed beside or under them, kind by kind."""
    head = _dotted(column.text, column.sub)
    main = [cell.text for cell in cells]
    yield [head, *main]
    if any(spreads := [text.spread if isinstance(text, Number) else "" for text in main]):
        yield [_dotted(head, "±"), *spreads]
    if any(marks := [_status_word(cell, say) for cell in cells]):
        yield [_dotted(head, say("office.columns.status")), *marks]
    ranges = [text if isinstance(text, Range) else "" for text in main]
    for texts in (ranges, [cell.sub for cell in cells], [cell.aside for cell in cells]):
        parts = {
            "low": [text.ends[0] if isinstance(text, Range) else "" for text in texts],
            "high": [text.ends[1] if isinstance(text, Range) else "" for text in texts],
            "beside": [text if isinstance(text, Number) else "" for text in texts],
            "note": ["" if isinstance(text, Number | Range) else text for text in texts],
        }
        for kind, values in parts.items():
            if any(values):
                yield [_dotted(head, say(f"office.columns.{kind}")), *values]


def _status_word(cell: Cell, say: Locale) -> str:
    """What the symbol before a number or a name means, unless the cell says so itself."""
    word = say(f"common.status.{cell.status}") if cell.status else ""
    return "" if word == cell.text else word


def _matrix_columns(matrix: Matrix, say: Locale) -> list[list[str]]:
    corner = f"{say('common.actual')} ↓ {say('common.predicted')} →"
    counts = zip(*([_count(tile) for tile in row] for row in matrix.tiles), strict=True)
    columns = [[head, *each] for head, each in zip(matrix.column_heads, counts, strict=True)]
    return [[corner, *matrix.row_heads], *columns]


def _count(tile: Tile) -> str:
    return tile.text if isinstance(tile.text, Number) else amount(0)  # none is shown as a dot


FORMAT = OutputFormat("report.xlsx", COMMENT_MARK, extra="office", is_editable=True)
LONGEST_SHEET_NAME = 31
WIDEST_COLUMN = 60
HEAD = {"bold": True, "bottom": 1, "bg_color": "#eef2f6", "text_wrap": True, "valign": "top"}
PRINTED = re.compile(r"(\+|×|↑ |)−?([\d,]+)(?:\.(\d+))?(%?)(?: ± [^*]+)?(\*?)")


def write(draft: Draft) -> bytes:
    from xlsxwriter import Workbook  # it is an extra

    document, content = draft.document, BytesIO()
    with Workbook(content, {"in_memory": True}) as book:
        book.set_properties(
            {
                "title": printable(document.title),
                "author": printable(document.result.config.document.author or ""),
                "created": document.result.provenance.created,
            }
        )
        sheets = {
            sheet_name(number, sheet.title): sheet
            for number, sheet in enumerate(sheets_of(document), 1)
        }
        writer = _SheetWriter(book)
        writer.contents(document, sheets)
        for name, sheet in sheets.items():
            writer.table(name, sheet)
    return repacked(content.getvalue())


def sheet_name(number: int, title: str) -> str:
    """A sheet's name: numbered, so that no two are alike, and cut to what Excel allows."""
    name = " ".join(re.sub(r"[\[\]:*?/\\']", " ", f"{number} {printable(title)}").split())
    units = name.encode("utf-16-le")[: 2 * LONGEST_SHEET_NAME]
    return units.decode("utf-16-le", "ignore").rstrip()


def number_format(number: Number) -> str:
    """Excel's format that shows the value as the report prints it, or else in full."""
    if not (found := PRINTED.fullmatch(number.strip("()"))):
        return "0.0E+00" if 0 < abs(number.value) < 0.001 else "General"
    sign, _, decimals, percent, star = found.groups("")
    digits = "#,##0" + ("." + "0" * len(decimals) if decimals else "") + percent
    digits += '"*"' if star else ""
    return f'"{sign}"{digits};-{digits}' if sign else digits


class _SheetWriter:
    def __init__(self, book: Any) -> None:
        self._book = book
        self._format = cache(lambda **properties: book.add_format(properties))

    def contents(self, document: Document, sheets: dict[str, Sheet]) -> None:
        say = document.say
        page = self._book.add_worksheet(say("common.contents"))
        self._text(page, 0, 0, document.title, bold=True, font_size=14)
        self._text(page, 1, 0, f"{document.kind} · {document.date}")
        for column, head in enumerate(("sheet", "section", "table")):
            self._text(page, 3, column, say(f"office.{head}"), **HEAD)
        for row, (name, sheet) in enumerate(sheets.items(), 4):
            page.write_url(row, 0, f"internal:'{name}'!A1", string=name)
            self._text(page, row, 1, sheet.section)
            self._text(page, row, 2, sheet.title)
        page.set_column(0, 1, 36)
        page.set_column(2, 2, WIDEST_COLUMN)

    def table(self, name: str, sheet: Sheet) -> None:
        """The heads are in the first row, where a program expects them; the notes stand apart."""
        page = self._book.add_worksheet(name)
        for column, (head, *values) in enumerate(sheet.columns):
            align = "right" if any(isinstance(value, Number) for value in values) else "left"
            self._text(page, 0, column, head, align=align, **HEAD)
            for row, value in enumerate(values, 1):
                if isinstance(value, Number) and isfinite(value.value):
                    shown = self._format(num_format=number_format(value), valign="top")
                    page.write_number(row, column, value.value, shown)
                elif value:
                    self._text(page, row, column, value, align=align, text_wrap=True, valign="top")
            page.set_column(column, column, _width(head, values))
        notes = [sheet.title, *filter(None, sheet.notes)]
        for row, note in enumerate(notes, len(sheet.columns[0]) + 1):
            self._text(page, row, 0, note, italic=True)
        page.freeze_panes(1, 1)

    def _text(self, page: Any, row: int, column: int, text: str, **look: object) -> None:
        # With the text format, "=1+1" and "007" stay as they are even when the cell is edited.
        shown, text = self._format(num_format="@", **look), printable(text)
        if text.startswith("<r>") and text.endswith("</r>"):
            # XlsxWriter would take it for its own rich text, and write it unescaped.
            page.write_rich_string(row, column, text[:1], text[1:2], text[2:], shown)
        else:
            page.write_string(row, column, text, shown)


def _width(head: str, values: Sequence[str]) -> int:
    return min(WIDEST_COLUMN, 3 + max(8, min(width_of(head), 20), *map(width_of, values)))
