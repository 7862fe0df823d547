"""What the parts of one Word file share: its pictures, bookmarks, links and lists."""

from collections.abc import Collection, Iterator
from io import BytesIO
from itertools import count

import docx
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml.shape import CT_Inline
from docx.shared import Pt

from reportgen.document.links import Link, runs
from reportgen.document.locale import OwnWords, Sentences, shortened
from reportgen.writers.word.markup import bookmark_name, link_to, run
from reportgen.writers.word.styles import BULLETS


class WordFile:
    """A python-docx package in the making. Methods register a part and return its markup."""

    def __init__(self, ids: Collection[str]) -> None:
        """`ids` are those of the sections and blocks that a link may lead to."""
        self.package = docx.Document()
        self.list_starts: list[int] = []
        self._ids = ids
        self._serial = count(1)

    def text(self, text: str, style: str = "", *, bold: bool = False, colour: str = "") -> str:
        """Runs for any text of the document, with its links and its `code`."""
        pieces = []
        for piece in runs(text):
            target = piece.target_among(self._ids) if isinstance(piece, Link) else None
            look = style or ("Hyperlink" if target else "")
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
