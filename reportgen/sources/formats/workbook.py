"""An xlsx worksheet, read as text like a delimited file."""

import re
import zipfile
import zlib
from collections.abc import Sequence
from pathlib import Path

import fastexcel
import polars as pl

from reportgen.core.errors import InputError, listing, quoted, suggestion
from reportgen.engines.engine import UNREADABLE, first_line
from reportgen.sources import limits
from reportgen.sources.formats import layout
from reportgen.sources.formats.part import SourceRequest, TablePart
from reportgen.sources.spelling import TableHeader

DAMAGED = (fastexcel.FastExcelError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError)


class Worksheet(TablePart):
    is_sheet = True

    def __init__(self, name: str, grid: pl.DataFrame, request: SourceRequest) -> None:
        top = _texts(grid.head(layout.SAMPLE_ROWS))
        self.layout = layout.find_header(top, request.wanted, request.source.header)
        self._rows = grid.slice(self.layout.first_row)
        super().__init__(
            name, self.layout.names, self._rows.lazy(), has_header=self.layout.has_header
        )

    def last_rows(self) -> list[list[str]]:
        return _texts(self._rows.filter(pl.any_horizontal(pl.all().is_not_null())).tail(5))

    def location(self, row: int) -> str:
        return f"{self.name}, row {self.layout.first_row + row + 1}"

    def lines(self, rows: Sequence[int]) -> list[int]:
        return [self.layout.first_row + row + 1 for row in rows]


def read_workbook(path: Path, name: str, request: SourceRequest) -> TablePart:
    try:
        _refuse_unfit(path, name)
        book = fastexcel.read_excel(path.read_bytes())
        grids = {title: _grid(book, title) for title in _titles(book, name, request)}
    except (*DAMAGED, *UNREADABLE, UnicodeError) as error:
        raise InputError(
            f"{name} cannot be read as an xlsx workbook: {first_line(error)}. Save it again."
        ) from None
    sheets = {title: Worksheet(name, grid, request) for title, grid in grids.items() if grid.height}
    if not sheets:
        return TablePart(name, [], pl.LazyFrame())
    # A sheet of notes has none of the wanted columns, and seldom a second column.
    ranks = {title: (s.layout.matched, len(s.names) > 1) for title, s in sheets.items()}
    matching = [title for title, rank in ranks.items() if rank == max(ranks.values())]
    if len(matching) > 1:
        raise InputError(
            f"{name} has the sheets {listing(matching)}. "
            f"Choose one, as in {request.setting('sheet', matching[0])}."
        )
    return sheets[matching[0]]


def _titles(book: fastexcel.ExcelReader, name: str, request: SourceRequest) -> list[str]:
    titles, stated = book.sheet_names, request.source.sheet
    if stated is None:
        return titles
    if matching := TableHeader(titles).matching(stated):
        return [titles[matching[0]]]
    problem = f"{name} has no sheet {quoted(stated)}. {suggestion(stated, titles)}"
    raise request.job.refusal((*request.key, "sheet"), problem)


def _grid(book: fastexcel.ExcelReader, title: str) -> pl.DataFrame:
    """A sheet's cells as text, with every digit of each number.

    fastexcel's text has only 9 decimals, so the sheet is read again as floats.
    """
    texts, numbers = (
        book.load_sheet(title, header_row=None, skip_rows=0, dtypes=kind).to_polars()
        for kind in ("string", "float")
    )
    return pl.DataFrame(
        number.cast(pl.String)
        .zip_with((text.cast(pl.Float64, strict=False) != number).fill_null(False), text)
        .alias(text.name)
        for text, number in zip(texts, numbers, strict=True)
    )


def _refuse_unfit(path: Path, name: str) -> None:
    with zipfile.ZipFile(path) as archive:
        if not any(entry.startswith("xl/") for entry in archive.namelist()):
            raise InputError(f"{name} is a zip archive, not an xlsx workbook. Unpack it first.")
        if sum(entry.file_size for entry in archive.infolist()) > limits.MAX_WORKBOOK_BYTES:
            raise InputError(
                f"{name} unpacks to more than the limit of "
                f"{limits.MAX_WORKBOOK_BYTES // limits.MEGABYTE} MB. Save it as CSV."
            )
        for entry in archive.namelist():
            if entry.startswith("xl/worksheets/") and entry.endswith(".xml"):
                with archive.open(entry) as sheet:
                    cells = _cells_spanned(sheet.read(4096))
                if cells > limits.MAX_WORKBOOK_CELLS:
                    raise InputError(
                        f"{name} has a sheet that spans {cells:,} cells, past the limit of "
                        f"{limits.MAX_WORKBOOK_CELLS:,}. Clear stray cells, or save it as CSV."
                    )


def _cells_spanned(start_of_sheet: bytes) -> int:
    corner = re.search(rb'dimension ref="\w+:([A-Z]+)(\d+)"', start_of_sheet)
    if not corner:
        return 0
    columns = sum((letter - 64) * 26**place for place, letter in enumerate(corner[1][::-1]))
    return int(columns) * int(corner[2])


def _texts(grid: pl.DataFrame) -> layout.TextRows:
    return [list(row) for row in grid.fill_null("").rows()]
