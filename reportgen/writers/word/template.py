"""The empty file that a Word report starts from: the organisation's own, or a blank one.

Word names its styles in English in every language, but derives their ids from the local names:
"heading 1" is `berschrift1` in German and `1` in Chinese. So styles are matched by name.
"""

from collections.abc import Collection, Sequence
from io import BytesIO
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import docx
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.oxml.ns import nsdecls, qn
from docx.oxml.parser import parse_xml
from docx.parts.numbering import NumberingPart
from docx.shared import Pt

from reportgen.config.job import WORD_TYPES
from reportgen.core.errors import InputError, quoted
from reportgen.writers.word.styles import BLANK_STYLES, TABLE_SIZE

PAGE_SIZES = {"A4": (595.3, 841.9), "Letter": (612.0, 792.0)}  # in points
MARGIN = 46.0
# Without it Word opens the file in the compatibility mode for Word 2007.
BLANK_SETTINGS = (
    f"<w:settings {nsdecls('w')}><w:compat><w:compatSetting w:name='compatibilityMode' "
    "w:uri='http://schemas.microsoft.com/office/word' w:val='15'/></w:compat></w:settings>"
)
# What makes the look. The rest could hold the template's own text, or lock the report.
KEPT_PARTS = ("styles", "numbering", "settings", "theme", "fontTable")
# The last two hold an organisation's sensitivity label, and the values of its headers' fields.
KEPT_OF_PACKAGE = ("officeDocument", "custom-properties", "classificationlabels")
KEPT_SETTINGS = (
    *("embedTrueTypeFonts", "mirrorMargins", "gutterAtTop", "defaultTabStop", "autoHyphenation"),
    *("evenAndOddHeaders", "characterSpacingControl", "compat", "themeFontLang"),
    *("clrSchemeMapping", "displayBackgroundShape"),
)
RUNNING = "w:headerReference | w:footerReference"
STYLE_REFERENCES = tuple(
    qn(f"w:{tag}") for tag in ("pStyle", "rStyle", "tblStyle", "basedOn", "next")
)
WORDS_OWN_SIZE = 10.0  # of text whose styles state none


def blank_file(page_size: str) -> Any:
    """A python-docx document with no text, and no style but Normal."""
    package = docx.Document()
    package.styles.element[:] = list(parse_xml(BLANK_STYLES))
    package.part.numbering_part.element[:] = []
    package.settings.element[:] = list(parse_xml(BLANK_SETTINGS))
    _set_up_page(package.sections[0], page_size)
    _drop_other_parts(package)
    return package


def emptied_template(path: Path, page_size: str) -> Any:
    """The file's styles, page, header and footer, with nothing of its body."""
    try:
        package = docx.Document(_as_document(path))
        page = _page_of_body(package)
        package.element.body[:] = [page]
        settings = package.settings.element
        settings[:] = [each for each in settings if each.tag.rpartition("}")[2] in KEPT_SETTINGS]
        _drop_other_parts(package)
        section = package.sections[0]
        if None in (
            section.page_width,
            section.page_height,
            section.left_margin,
            section.top_margin,
        ):
            _set_up_page(section, page_size)
        text_area(package), body_size(package), table_size(package)  # refuses a damaged number
    except Exception:  # python-docx and lxml meet a damaged file with errors of many kinds
        raise InputError(
            f"The Word template {quoted(path.name)} is damaged, or is in the Strict format. "
            "Open it in Word and save it as a Word Document (.docx)."
        ) from None
    return package


def _as_document(path: Path) -> BytesIO:
    """python-docx refuses a .dotx, which differs from a .docx in its content type alone."""
    copy = BytesIO()
    with ZipFile(path) as source, ZipFile(copy, "w") as target:
        for name in source.namelist():
            content = source.read(name)
            if name == "[Content_Types].xml":
                content = content.replace(WORD_TYPES[1], WORD_TYPES[0])
            target.writestr(name, content)
    return copy


def _page_of_body(package: Any) -> Any:
    """The `w:sectPr` of the last upright section, since a cover comes first and an annex lies flat.

    It gains the headers and footers that it inherited, and is set in one column.
    """
    body = package.element.body
    pages = body.xpath(".//w:pPr/w:sectPr | w:sectPr") or [body.get_or_add_sectPr()]
    upright = [each for each in pages if not each.xpath("w:pgSz[@w:w > @w:h]")]
    page = (upright or pages)[-1]
    running = {
        (reference.tag, reference.get(qn("w:type"))): reference
        for each in pages[: pages.index(page) + 1]
        for reference in each.xpath(RUNNING)
    }
    for each in page.xpath(f"{RUNNING} | w:cols | w:printerSettings | w:sectPrChange"):
        page.remove(each)
    page[:0] = running.values()
    return page


def _drop_other_parts(package: Any) -> None:
    """Pictures, comments, footnotes, properties and so on go with the body that they served."""
    used = package.element.xpath("//@r:id | //@r:embed")
    _keep_relations(package.part.rels, KEPT_PARTS, used)
    _keep_relations(package.part.package.rels, KEPT_OF_PACKAGE)
    _keep_relations(package.part.part_related_by(RELATIONSHIP_TYPE.SETTINGS).rels, ())


def _keep_relations(relations: Any, kinds: Collection[str], ids: Collection[str] = ()) -> None:
    for id, relation in list(relations.items()):
        if relation.reltype.rpartition("/")[2] not in kinds and id not in ids:
            del relations[id]


def _set_up_page(page: Any, page_size: str) -> None:
    page.page_width, page.page_height = map(Pt, PAGE_SIZES[page_size])
    page.left_margin = page.right_margin = page.top_margin = Pt(MARGIN)
    page.bottom_margin, page.footer_distance = Pt(MARGIN + 8), Pt(MARGIN / 2)


def text_area(package: Any) -> tuple[float, float]:
    """The width and height inside the page's margins, in points."""
    page = package.sections[0]
    width = page.page_width - page.left_margin - page.right_margin - (page.gutter or 0)
    height = page.page_height - abs(page.top_margin) - abs(page.bottom_margin)
    return width / Pt(1), height / Pt(1)


def has_header_or_footer(package: Any) -> bool:
    return bool(package.element.body.sectPr.xpath(RUNNING))


def body_size(package: Any) -> float:
    """The size of plain text, in points."""
    styles = package.styles.element
    half_points = [
        *styles.xpath("w:style[@w:default][@w:type = 'paragraph']/w:rPr/w:sz/@w:val"),
        *styles.xpath("w:docDefaults//w:sz/@w:val"),
    ]
    return float(half_points[0]) / 2 if half_points else WORDS_OWN_SIZE


def table_size(package: Any) -> float:
    """The size of the tables' text, in points."""
    if "table text" not in style_names(package):
        return TABLE_SIZE
    own = next(each for each in package.styles if each.name.lower() == "table text")
    return float(own.font.size.pt) if own.font.size else body_size(package)


def style_names(package: Any) -> set[str]:
    """The names of the file's styles, in lower case."""
    return {name.lower() for name in package.styles.element.xpath("w:style/w:name/@w:val")}


def adopt(package: Any, content: Sequence[Any], styles: Any, numbering: Any) -> None:
    """Adds the report's styles and lists to the file's, and makes `content` refer to the result.

    A style of the file wins over the report's of the same name and type.
    """
    theirs = package.styles.element
    known = {(each.type, (each.name_val or "").lower()): each.styleId for each in theirs.style_lst}
    taken = {id.lower() for id in theirs.xpath("w:style/@w:styleId")} | style_names(package)
    plain = theirs.xpath("w:style[@w:default][@w:type = 'paragraph']/@w:styleId")
    ids, added = {"Normal": plain[0] if plain else "Normal"}, []
    for style in styles.style_lst:
        id = style.styleId
        if own := known.get((style.type, style.name_val.lower())):
            ids[id] = own
            for link in numbering.xpath(f".//w:pStyle[@w:val = '{id}']"):  # theirs has its numbers
                link.getparent().remove(link)
            continue
        if taken & {id.lower(), style.name_val.lower()}:
            style.styleId, style.name_val = f"reportgen{id}", f"reportgen {style.name_val}"
        ids[id] = style.styleId
        added.append(style)

    lists = _numbering_of(package)
    offset = max(map(int, lists.xpath("*/@w:numId | *[not(@w:numId)]/@w:abstractNumId")), default=0)
    for root in (*content, *added, numbering):
        for each in root.iter(*STYLE_REFERENCES):
            each.set(qn("w:val"), ids[each.get(qn("w:val"))])
        _shift_list_ids(root, offset)
    theirs.extend(added)
    # The schema has every w:abstractNum before any w:num.
    at = len(lists.xpath("w:numPicBullet | w:abstractNum"))
    lists[at:at] = list(numbering)


def _shift_list_ids(root: Any, offset: int) -> None:
    holders = {
        "numId": "val",
        "abstractNumId": "val",
        "num": "numId",
        "abstractNum": "abstractNumId",
    }
    for tag, attribute in holders.items():
        for each in root.iter(qn(f"w:{tag}")):
            if id := int(each.get(qn(f"w:{attribute}"))):  # 0 stands for no list
                each.set(qn(f"w:{attribute}"), str(id + offset))


def _numbering_of(package: Any) -> Any:
    """Word saves numbering.xml only once a file has had a list, and python-docx cannot add it."""
    part = package.part
    if not any(each.reltype == RELATIONSHIP_TYPE.NUMBERING for each in part.rels.values()):
        empty = parse_xml(f"<w:numbering {nsdecls('w')}/>")
        name = PackURI("/word/numbering.xml")
        lists = NumberingPart(name, CONTENT_TYPE.WML_NUMBERING, empty, part.package)
        part.relate_to(lists, RELATIONSHIP_TYPE.NUMBERING)
    return part.numbering_part.element
