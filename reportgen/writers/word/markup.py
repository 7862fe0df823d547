"""WordprocessingML (ECMA-376, part 1) as text. Whatever a user wrote enters through `run`.

Word refuses a file whose properties are not in the schema's order, so each function keeps it.
"""

import re
from collections.abc import Iterable, Sequence
from hashlib import sha256
from xml.sax.saxutils import escape

from reportgen.document.locale import printable, width_of

KEEP_WITH_NEXT = "<w:keepNext/>"


def twips(points: float) -> int:
    return round(points * 20)


def hex_of(colour: str) -> str:
    digits = colour.removeprefix("#").upper()
    return digits if len(digits) == 6 else "".join(digit * 2 for digit in digits)


def run(
    text: str, style: str = "", *, bold: bool = False, italic: bool = False, colour: str = ""
) -> str:
    """A `w:r` element with the text escaped, and its line breaks kept; nothing for no text."""
    if not text:
        return ""
    look = f'<w:rStyle w:val="{style}"/>' if style else ""
    if width_of(text) > len(text):  # its quotation marks belong to the East Asian font
        look += '<w:rFonts w:hint="eastAsia"/>'
    look += "<w:b/>" * bold + "<w:i/>" * italic
    look += f'<w:color w:val="{hex_of(colour)}"/>' if colour else ""
    lines = re.split("\r\n?|\n", escape(printable(text)))
    content = "<w:br/>".join(f'<w:t xml:space="preserve">{line}</w:t>' for line in lines)
    return f"<w:r><w:rPr>{look}</w:rPr>{content}</w:r>"


def paragraph(content: str = "", style: str = "BodyText", properties: str = "") -> str:
    """A `w:p` element. `content` and `properties` are markup, and are not escaped."""
    return f'<w:p><w:pPr><w:pStyle w:val="{style}"/>{properties}</w:pPr>{content}</w:p>'


def aligned(side: str) -> str:
    return f'<w:jc w:val="{side}"/>'


def field_start(instruction: str) -> str:
    return (
        '<w:r><w:fldChar w:fldCharType="begin"/></w:r>'
        f'<w:r><w:instrText xml:space="preserve"> {instruction} </w:instrText></w:r>'
        '<w:r><w:fldChar w:fldCharType="separate"/></w:r>'
    )


FIELD_END = '<w:r><w:fldChar w:fldCharType="end"/></w:r>'


def field(instruction: str, shown: str) -> str:
    """A Word field, such as PAGE, that shows `shown` until Word updates it."""
    return field_start(instruction) + run(shown) + FIELD_END


def bookmark_name(id: str) -> str:
    """A bookmark name for the id, within Word's 40 letters, digits and underscores."""
    stem = re.sub("[^a-z0-9]", "_", id)[:30]
    return f"{stem}_{sha256(id.encode()).hexdigest()[:8]}"


def link_to(id: str, content: str) -> str:
    return f'<w:hyperlink w:anchor="{bookmark_name(id)}">{content}</w:hyperlink>'


def cell(content: str, width: float, *, fill: str = "", span: int = 1, middle: bool = False) -> str:
    look = f'<w:tcW w:w="{twips(width)}" w:type="dxa"/>'
    look += f'<w:gridSpan w:val="{span}"/>' if span > 1 else ""
    look += f'<w:shd w:val="clear" w:color="auto" w:fill="{hex_of(fill)}"/>' if fill else ""
    look += '<w:vAlign w:val="center"/>' * middle
    return f"<w:tc><w:tcPr>{look}</w:tcPr>{content}</w:tc>"


def row(cells: Iterable[str], *, is_header: bool = False, height: float = 0) -> str:
    """A table row that never splits across pages. A header row repeats on each page."""
    look = "<w:cantSplit/>" + (f'<w:trHeight w:val="{twips(height)}"/>' if height else "")
    return f"<w:tr><w:trPr>{look}{'<w:tblHeader/>' * is_header}</w:trPr>{''.join(cells)}</w:tr>"


def table(rows: Iterable[str], widths: Sequence[float], style: str) -> str:
    grid = "".join(f'<w:gridCol w:w="{twips(width)}"/>' for width in widths)
    return (
        f'<w:tbl><w:tblPr><w:tblStyle w:val="{style}"/>'
        f'<w:tblW w:w="{twips(sum(widths))}" w:type="dxa"/><w:tblLayout w:type="fixed"/>'
        '<w:tblLook w:val="0620" w:firstRow="1" w:noHBand="1" w:noVBand="1"/></w:tblPr>'
        f"<w:tblGrid>{grid}</w:tblGrid>{''.join(rows)}</w:tbl>"
    )
