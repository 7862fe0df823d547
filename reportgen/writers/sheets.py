"""The document's tables as grids with one value to a cell, as a spreadsheet wants them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from reportgen.document.blocks import Figure, Heading, Table, walk
from reportgen.document.cells import Cell, Column, Matrix, Tile
from reportgen.document.document import Document
from reportgen.document.locale import Locale, shortened
from reportgen.document.numbers import Number, Range, amount


@dataclass(frozen=True)
class Sheet:
    title: str
    section: str
    columns: Sequence[Sequence[str]]  # each starts with its head
    notes: Sequence[str]


def sheets_of(document: Document) -> Iterator[Sheet]:
    """A sheet for each table and confusion matrix, in reading order."""
    say, models = document.say, set(map(shortened, document.result.config.models))

    def titled(title: str, section: str) -> str:
        """A sheet's title, which adds the section's where the table has only a model's name."""
        return _dotted(section, title) if title in models else title

    for section in document.sections:
        name = _dotted(section.heading.text, section.heading.scope) if section.heading else ""
        heading = name = name or say("office.summary")
        for block in walk(section.blocks):
            if isinstance(block, Heading):
                heading = _dotted(block.text, block.scope)
            elif isinstance(block, Table):
                title = titled(block.title or heading, name)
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
