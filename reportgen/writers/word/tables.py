"""Tables and confusion matrices as Word's own tables, whose text can be edited."""

from collections.abc import Collection, Iterator
from io import BytesIO
from itertools import count
from typing import Any

from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml.shape import CT_Inline
from docx.shared import Pt

from reportgen.document.blocks import SYMBOLS, Cell, Link, Matrix, Table, runs
from reportgen.document.chart import Pen
from reportgen.document.locale import Locale, OwnWords, Sentences, shortened, width_of
from reportgen.writers.charts.canvas import LINE_HEIGHT
from reportgen.writers.charts.pictures import gauge_picture
from reportgen.writers.column_widths import BOLD, Typeface, fitted, word_width
from reportgen.writers.word import markup
from reportgen.writers.word.markup import (
    KEEP_WITH_NEXT,
    aligned,
    bookmark_name,
    link_to,
    paragraph,
    run,
)
from reportgen.writers.word.styles import BULLETS, STATUS_COLOURS

# What the parts of one Word file share: its pictures, bookmarks, links and lists.


class WordFile:
    """A python-docx package in the making. Methods register a part and return its markup."""

    def __init__(self, package: Any, ids: Collection[str], em: float) -> None:
        """`ids` are those that a link may lead to. `em` is the size of Arial that is as wide as
        the tables' text, in points.
        """
        self.em = em
        self.package = package
        self.list_starts: list[int] = []
        self._ids = ids
        self._serial = count(10_000)  # past the ids of the pictures in a template's header

    def text(self, text: str, style: str = "", *, bold: bool = False, colour: str = "") -> str:
        """Runs for any text of the document, with its links and its `code`."""
        pieces = []
        for piece in runs(text):
            target = piece.target_among(self._ids) if isinstance(piece, Link) else None
            look = style or ("Evidence" if target else "")
            content = "".join(
                run(part, "Code" if is_code else look, bold=bold, colour=colour)
                for part, is_code in _with_code(piece)
            )
            pieces.append(link_to(target, content) if target else content)
        return "".join(pieces)

    def bookmarked(self, id: str, markup: str) -> str:
        """The markup, with a bookmark at the start of its first paragraph."""
        if not id:
            return markup
        serial = next(self._serial)
        mark = (
            f'<w:bookmarkStart w:id="{serial}" w:name="{bookmark_name(id)}"/>'
            f'<w:bookmarkEnd w:id="{serial}"/>'
        )
        return markup.replace("</w:pPr>", f"</w:pPr>{mark}", 1)

    def picture(self, content: bytes, description: str, *, width: float, height: float) -> str:
        """A run with the picture, as large as fits in so many points."""
        part = self.package.part
        reference, image = part.get_or_add_image(BytesIO(content))
        scale = min(width / image.px_width, height / image.px_height)
        size = Pt(image.px_width * scale), Pt(image.px_height * scale)
        inline = CT_Inline.new_pic_inline(next(self._serial), reference, image.filename, *size)
        inline.docPr.set("descr", shortened(description, 1000))
        return f"<w:r><w:drawing>{inline.xml}</w:drawing></w:r>"

    def web_link(self, address: str) -> str:
        """The opening tag of a link to the author's address."""
        part = self.package.part
        reference = part.relate_to(address, RELATIONSHIP_TYPE.HYPERLINK, is_external=True)
        return f'<w:hyperlink r:id="{reference}">'

    def numbered_list(self, start: int) -> int:
        """Registers a numbered list that counts from `start`, and returns its numbering id."""
        self.list_starts.append(start)
        return BULLETS + len(self.list_starts)


def _with_code(text: str) -> Iterator[tuple[str, bool]]:
    """Each piece, and whether it is code. Only our own backticks make code."""
    if isinstance(text, Sentences):
        for part in text.parts:
            yield from _with_code(part)
    else:
        pieces = text.split("`") if isinstance(text, OwnWords) else [text]
        yield from ((piece, index % 2 == 1) for index, piece in enumerate(pieces))


KEYS = {"solid": "━━", "dashed": "╍╍", "dotted": "┅┅", "none": "●"}
CHARACTER_WIDTH = 4.6  # points, about that of a digit in a table
PADDING = 8
TYPEFACE = Typeface(head=BOLD, detail=0.88, padding=0.75, wraps_at_joints=False)
MOST_ON_ONE_PAGE = 16
SIGNATURE_HEIGHT = 30


def table(file: WordFile, block: Table, width: float, *, has_caption: bool = False) -> str:
    """The block as a Word table that is `width` points wide.

    `has_caption` keeps the last row on the same page as the caption under it.
    """
    block = fitted(block, width / file.em, TYPEFACE)
    widths = [(column.width or 0) * width / 100 for column in block.columns]
    is_followed = has_caption or any(block.notes)
    sides = [
        "center" if index not in block.text_columns else "right" if column.numeric else "left"
        for index, column in enumerate(block.columns)
    ]
    rows = []
    for index, cells in enumerate([block.heads, *block.rows]):
        is_last = index == len(block.rows)
        keep = is_followed if is_last else len(block.rows) <= MOST_ON_ONE_PAGE or not index
        written = []
        for cell, side, room in zip(cells, sides, widths, strict=True):
            layout = KEEP_WITH_NEXT * keep + aligned(side)
            style = "TableSmall" if block.is_crowded else "TableText" if index else "TableHead"
            content = _cell(file, cell, room, style, layout)
            written.append(markup.cell(content, room, middle=bool(cell.gauge)))
        height = SIGNATURE_HEIGHT if index and block.look == "signatures" else 0
        rows.append(markup.row(written, is_header=not index, height=height))
    return markup.table(rows, widths, "ReportTable")


def _cell(file: WordFile, cell: Cell, width: float, style: str, layout: str) -> str:
    if cell.gauge:
        drawn = gauge_picture(cell.gauge, width - PADDING).saved("png")
        content = file.picture(drawn, "", width=width - PADDING, height=LINE_HEIGHT)
        return paragraph(content, style, layout)
    content = _key(cell.pen) + marked(file, cell)
    if cell.aside:
        content += run(" ") + file.text(cell.aside, "Aside")
    lesser = style if style == "TableSmall" else "TableDetail"
    detail = paragraph(file.text(cell.sub), lesser, layout) if cell.sub else ""
    return file.bookmarked(cell.id, paragraph(content, style, layout)) + detail


def marked(file: WordFile, cell: Cell) -> str:
    """The cell's main text, after the symbol of its status."""
    colour = STATUS_COLOURS.get(cell.status or "", "")
    symbol = run(f"{SYMBOLS[cell.status]}\u00a0", bold=True, colour=colour) if cell.status else ""
    style = "Aside" if cell.muted else ""
    return symbol + file.text(cell.text, style, bold=cell.strong or bool(colour), colour=colour)


def _key(pen: Pen | None) -> str:
    return run(f"{KEYS[pen.dash]} ", colour=pen.colour) if pen else ""


def matrix(file: WordFile, block: Matrix, say: Locale, width: float) -> str:
    size, centred = len(block.column_heads), KEEP_WITH_NEXT + aligned("center")
    longest = max(map(width_of, [*block.row_heads, say("common.actual")]))
    first = min(longest * CHARACTER_WIDTH + PADDING, width * 0.32)
    other = min((width - first) / size, 80)
    widest = file.em * max(map(word_width, block.column_heads))
    style = "TableText" if other > max(28, widest + 2) else "TableSmall"

    def head(text: str, room: float, look: str = "", span: int = 1) -> str:
        content = paragraph(run(text, look), style, centred)
        return markup.cell(content, room * span, span=span, middle=True)

    axis = [head("", first), head(say("common.predicted"), other, "Aside", size)]
    heads = [head(say("common.actual"), first, "Aside")]
    heads += [head(text, other) for text in block.column_heads]
    rows = [markup.row(axis, is_header=True), markup.row(heads, is_header=True)]
    for name, tiles in zip(block.row_heads, block.tiles, strict=True):
        cells = [head(name, first)]
        for tile in tiles:
            content = paragraph(run(tile.text, bold=True, colour=tile.colour), style, centred)
            if tile.sub:
                content += paragraph(run(tile.sub, colour=tile.colour), "TableDetail", centred)
            cells.append(markup.cell(content, other, fill=tile.background, middle=True))
        rows.append(markup.row(cells, height=16))
    return markup.table(rows, [first, *[other] * size], "Matrix")
