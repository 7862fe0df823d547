"""Puts a Word file together: its body, styles, page set-up and properties."""

from base64 import b64decode
from collections.abc import Iterable, Iterator
from io import BytesIO
from typing import Any

from docx.image import exceptions as image_errors
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml.ns import nsdecls
from docx.oxml.parser import parse_xml
from docx.shared import Pt

from reportgen.document.blocks import Block, Explorer, children, walk
from reportgen.document.document import Document
from reportgen.document.locale import shortened
from reportgen.document.palette import BLUE
from reportgen.errors import InputError
from reportgen.writers.draft import Draft
from reportgen.writers.word.body import WordBody
from reportgen.writers.word.file import WordFile
from reportgen.writers.word.markup import aligned, field, paragraph, run
from reportgen.writers.word.styles import numbering, styles

PAGE_SIZES = {"A4": (595.3, 841.9), "Letter": (612.0, 792.0)}  # in points
MARGIN = 46.0
LONGEST_PROPERTY = 255
# Without it Word opens the file in the compatibility mode for Word 2007.
SETTINGS = (
    '<w:compat><w:compatSetting w:name="compatibilityMode" '
    'w:uri="http://schemas.microsoft.com/office/word" w:val="15"/></w:compat>'
)


def word_document(draft: Draft) -> bytes:
    """The bytes of a .docx file that has every section but the explorer."""
    document = draft.document
    settings = document.result.config.document
    first, *others = sections = [
        section
        for section in document.sections
        if not any(isinstance(block, Explorer) for block in walk(section.blocks))
    ]
    file = WordFile({id for each in sections for id in (each.id, *_ids(each.blocks))})
    width, height = PAGE_SIZES[settings.page_size]
    body = WordBody(draft, file, width - 2 * MARGIN)
    parts = [_logo(document, file), body.section(first), body.contents(others)]
    parts += map(body.section, others)

    package = file.package
    package.element.body[:0] = _elements("".join(parts))
    package.styles.element[:] = list(parse_xml(styles(settings.accent or BLUE)))
    package.part.numbering_part.element[:] = list(parse_xml(numbering(file.list_starts)))
    package.settings.element[:] = _elements(SETTINGS)
    _set_up_page(package.sections[0], document, width, height)
    _describe(package, document)
    content = BytesIO()
    package.save(content)
    return content.getvalue()


def _ids(blocks: Iterable[Block]) -> Iterator[str]:
    for block in blocks:
        yield block.id
        yield from _ids(children(block))


def _elements(markup: str) -> list[Any]:
    return list(parse_xml(f"<w:body {nsdecls('w', 'r')}>{markup}</w:body>"))


def _logo(document: Document, file: WordFile) -> str:
    """Word needs a raster copy of an SVG, so such a logo is left out."""
    kind, _, content = (document.result.logo or "").partition(";base64,")
    if kind not in ("data:image/png", "data:image/jpeg"):
        return ""
    try:
        logo = file.picture(b64decode(content), document.say("summary.logo"), width=130, height=34)
    except (
        ValueError,
        image_errors.UnrecognizedImageError,
        image_errors.InvalidImageStreamError,
        image_errors.UnexpectedEndOfFileError,
    ):
        raise InputError("The logo could not be read. Save it again as PNG or JPEG.") from None
    return paragraph(logo, "Picture", aligned("right"))


def _set_up_page(page: Any, document: Document, width: float, height: float) -> None:
    page.page_width, page.page_height = Pt(width), Pt(height)
    page.left_margin = page.right_margin = page.top_margin = Pt(MARGIN)
    page.bottom_margin, page.footer_distance = Pt(MARGIN + 8), Pt(MARGIN / 2)
    result = document.result
    period = result.monitor.current if result.monitor else None
    facts = [document.title, period, result.config.document.ticket, document.date]
    running = run("".join(f"{shortened(str(fact), 48)} · " for fact in facts if fact))
    footer = paragraph(running + field("PAGE", "1"), "Footer")
    page.footer.part.element[:] = _elements(footer)


def _describe(package: Any, document: Document) -> None:
    """Replaces what python-docx's blank file says of itself."""
    about, result = package.core_properties, document.result
    about.title = shortened(document.title, LONGEST_PROPERTY)
    about.author = shortened(result.config.document.author or "", LONGEST_PROPERTY)
    about.comments, about.language = "", document.say("common.tag")
    about.created = about.modified = result.provenance.created
    for relations in (package.part.package.rels, package.part.rels):
        for key, relation in list(relations.items()):
            if relation.reltype == RELATIONSHIP_TYPE.THUMBNAIL or "Effects" in relation.reltype:
                del relations[key]
