"""Puts a Word file together: its body, styles, page set-up and properties."""

from base64 import b64decode
from collections.abc import Iterable, Iterator, Sequence
from io import BytesIO
from itertools import count
from typing import Any, assert_never

from docx.image import exceptions as image_errors
from docx.oxml.ns import nsdecls
from docx.oxml.parser import parse_xml
from markdown_it.tree import SyntaxTreeNode

from reportgen.core.errors import InputError
from reportgen.document import blocks
from reportgen.document.blocks import (
    Block,
    Cell,
    Figure,
    FigureRow,
    FindingCard,
    Heading,
    Section,
    Table,
    children,
)
from reportgen.document.chart import BLUE, RED
from reportgen.document.document import Document
from reportgen.document.locale import printable, shortened
from reportgen.writers.charts.pictures import charts_picture
from reportgen.writers.draft import Draft
from reportgen.writers.templating import markdown_parser
from reportgen.writers.word import markup, tables, template
from reportgen.writers.word.markup import (
    KEEP_WITH_NEXT,
    aligned,
    cell,
    field,
    paragraph,
    row,
    run,
    table,
)
from reportgen.writers.word.styles import AMBER, BULLETS, GREEN, STATUS_COLOURS, numbering, styles
from reportgen.writers.word.tables import PADDING, WordFile, marked

# The author's Markdown as Word's paragraphs, lists and tables. As in the page, HTML is text.

DEEPEST_LEVEL = 8


def prose(file: WordFile, markdown: str, width: float, style: str = "BodyText") -> str:
    return _block(
        file, SyntaxTreeNode(markdown_parser().parse(printable(markdown))), width, style, 0
    )


def _block(file: WordFile, node: SyntaxTreeNode, width: float, style: str, depth: int) -> str:
    match node.type:
        case "paragraph":
            indent = f'<w:ind w:left="{360 * depth}"/>' if depth else ""
            return paragraph(_inline(file, node), style, indent)
        case "heading":
            return paragraph(_inline(file, node), "Heading3")
        case "fence" | "code_block":
            return paragraph(run(node.content.rstrip("\n")), "CodeBlock")
        case "bullet_list" | "ordered_list":
            return _list(file, node, width, depth)
        case "table":
            return _table(file, node, width)
    style = "Quote" if node.type == "blockquote" else style
    return "".join(_block(file, child, width, style, depth) for child in node.children)


def _list(file: WordFile, node: SyntaxTreeNode, width: float, depth: int) -> str:
    is_numbered = node.type == "ordered_list"
    id = file.numbered_list(int(node.attrs.get("start", 1))) if is_numbered else BULLETS
    level = min(depth, DEEPEST_LEVEL)
    marker = f'<w:numPr><w:ilvl w:val="{level}"/><w:numId w:val="{id}"/></w:numPr>'
    parts = []
    for item in node.children:
        rest = list(item.children)
        first = _inline(file, rest.pop(0)) if rest and rest[0].type == "paragraph" else ""
        parts.append(paragraph(first, "ListParagraph", marker))
        parts += [_block(file, child, width, "ListParagraph", depth + 1) for child in rest]
    return "".join(parts)


def _table(file: WordFile, node: SyntaxTreeNode, width: float) -> str:
    lines = [line.children for part in node.children for line in part.children]
    each_width, rows = width / len(lines[0]), []
    for index, line in enumerate(lines):
        style = "TableText" if index else "TableHead"
        cells = (cell(paragraph(_inline(file, each), style), each_width) for each in line)
        rows.append(row(cells, is_header=not index))
    return table(rows, [each_width] * len(lines[0]), "ReportTable") + paragraph("", "AfterTable")


def _inline(file: WordFile, node: SyntaxTreeNode, within: frozenset[str] = frozenset()) -> str:
    within |= {node.type}
    if node.type in ("text", "code_inline", "softbreak", "hardbreak"):
        text = {"softbreak": " ", "hardbreak": "\n"}.get(node.type, node.content)
        style = "Code" if "code_inline" in within else "Hyperlink" if "link" in within else ""
        return run(text, style, bold="strong" in within, italic="em" in within)
    content = "".join(_inline(file, child, within) for child in node.children)
    if node.type == "link":
        return f"{file.web_link(str(node.attrs['href']))}{content}</w:hyperlink>"
    return content


# The document's sections and blocks as the body of a Word file.

UNDER_A_PICTURE = 100  # points of a page that are kept for its caption
TINTS = {GREEN: "#eaf5ee", AMBER: "#fdf4e1", RED: "#fbeceb", "": "#f3f5f8"}
# Word joins two tables that touch, and ends each cell with a paragraph.
AFTER_TABLE = paragraph("", "AfterTable")


class WordBody:
    """Turns the document's sections into markup, numbering figures and tables as it goes."""

    def __init__(self, draft: Draft, file: WordFile) -> None:
        self._file = file
        self._width, self._height = template.text_area(file.package)
        self._say, self._text = draft.document.say, file.text
        self._figure_numbers, self._table_numbers = count(1), count(1)

    def section(self, section: Section) -> str:
        heading = self._heading(section.heading, "Heading1") if section.heading else ""
        return self._file.bookmarked(section.id, heading + self._blocks(section.blocks))

    def contents(self, sections: Sequence[Section]) -> str:
        """The table of contents, as links. Word adds page numbers when the user refreshes it."""
        headed = [(each.id, each.heading.text) for each in sections if each.heading]
        # A template's headings have numbers of their own, or none.
        is_numbered = "heading 1" not in template.style_names(self._file.package)
        entries = [
            markup.link_to(id, run(f"{number}\u2002" * is_numbered) + run(title, "Hyperlink"))
            for number, (id, title) in enumerate(headed, 1)
        ]
        entries[0] = markup.field_start('TOC \\o "1-1" \\h') + entries[0]
        entries[-1] += markup.FIELD_END
        heading = paragraph(run(self._say("common.contents")), "TOCHeading")
        return heading + "".join(paragraph(entry, "TOC1") for entry in entries)

    def _blocks(self, some: Iterable[Block]) -> str:
        return "".join(self._file.bookmarked(each.id, self._block(each)) for each in some)

    def _block(self, block: Block) -> str:
        match block:
            case blocks.Masthead():
                facts = run(" · ").join(map(self._text, block.facts))
                return paragraph(run(block.title), "Title") + paragraph(facts, "Subtitle")
            case Heading():
                return self._heading(block, "Heading2")
            case blocks.Paragraph():
                style = "Note" if block.look == "note" else "BodyText"
                keep = KEEP_WITH_NEXT if block.look == "lead-in" else ""
                return paragraph(self._text(block.text, bold=block.look == "notice"), style, keep)
            case blocks.Prose(look="note"):
                label = paragraph(
                    run(self._say("summary.notes.label"), "Label"), "Quote", KEEP_WITH_NEXT
                )
                return label + prose(self._file, block.markdown, self._width, "Quote")
            case blocks.Prose():
                return prose(self._file, block.markdown, self._width)
            case blocks.Code():
                return paragraph(run(block.text.rstrip("\n")), "CodeBlock")
            case blocks.Terms():
                return "".join(self._term(*entry) for entry in block.entries)
            case blocks.Callout():
                return self._callout(block)
            case FindingCard():
                return self._finding(block)
            case Table():
                return self._table(block)
            case Figure():
                return self._figure(block, self._width)
            case FigureRow():
                return self._figure_row(block)
            case blocks.SideBySide() | blocks.Group():
                return self._blocks(blocks.children(block))
            case blocks.Explorer():
                return ""
        assert_never(block)

    def _heading(self, heading: Heading, style: str) -> str:
        scope = run(f" · {heading.scope}", "Aside") if heading.scope else ""
        return paragraph(self._text(heading.text) + scope, style)

    def _term(self, term: str, text: str, layout: str = "") -> str:
        content = self._text(term, "Strong") + run("\u2002") + self._text(text)
        return paragraph(content, "Term", layout)

    def _callout(self, box: blocks.Callout) -> str:
        headline = Cell(box.headline, status=None if box.status == "info" else box.status)
        content = paragraph(marked(self._file, headline), "Verdict")
        content += paragraph(self._text(box.detail))
        cell = markup.cell(content, self._width, fill=TINTS[STATUS_COLOURS.get(box.status, "")])
        return markup.table([markup.row([cell])], [self._width], "VerdictBox") + AFTER_TABLE

    def _finding(self, card: FindingCard) -> str:
        say, space = self._say, run("\u2002")
        title = [marked(self._file, card.status), run(card.words.title), run(card.code, "Code")]
        if card.acknowledged:
            accepted = Cell(say("common.status.acknowledged"), status="acknowledged")
            title.append(marked(self._file, accepted))
        parts = [paragraph(space.join(title), "Heading2")]
        parts += [paragraph(self._text(card.item), "Note", KEEP_WITH_NEXT)] if card.item else []
        parts += [paragraph(self._text(line)) for line in card.evidence]
        if card.fails_verdict:
            parts.append(paragraph(self._text(say("verdict.blocks"), bold=True, colour=RED)))
        if card.words.why:
            parts.append(self._term(say("common.part.why"), card.words.why))
            parts.append(self._term(say("common.part.fix"), card.words.fix))
        if card.acknowledged:
            parts.append(self._term(say("common.part.acknowledged"), "", KEEP_WITH_NEXT))
            parts.append(prose(self._file, card.acknowledged, self._width))
        return "".join(parts)

    def _table(self, table: Table) -> str:
        caption = ""
        if table.title:
            label = self._label("office.table", "Table", next(self._table_numbers))
            scope = run(f" · {table.scope}", "Aside") if table.scope else ""
            caption = paragraph(label + self._text(table.title) + scope, "TableCaption")
        body = tables.table(self._file, table, self._width)
        return caption + body + (self._notes(table) or AFTER_TABLE)

    def _notes(self, table: Table, layout: str = "") -> str:
        notes = self._say.joined(*table.notes)
        return paragraph(self._text(notes), "Note", layout) if notes else ""

    def _label(self, key: str, sequence: str, number: int) -> str:
        """A caption's "Figure 3", as a field that Word renumbers and can cross-refer to."""
        counter = markup.field(f"SEQ {sequence} \\* ARABIC", str(number))
        return run(f"{self._say(key)} ") + counter + run("\u2002")

    def _figure(self, figure: Figure, width: float) -> str:
        say = self._say
        if figure.matrix:
            body = tables.matrix(self._file, figure.matrix, say, width)
        elif figure.table:
            body = tables.table(self._file, figure.table, width, has_caption=True)
            body += self._notes(figure.table, KEEP_WITH_NEXT)
        else:
            canvas = charts_picture(figure)
            picture = self._file.picture(
                canvas.saved("png"),
                f"{figure.title} – {figure.caption}",
                width=min(width, canvas.width),
                height=self._height - UNDER_A_PICTURE,
            )
            body = paragraph(picture, "Picture", KEEP_WITH_NEXT * (width == self._width))
        caption = self._label("common.figure", "Figure", next(self._figure_numbers))
        caption += run(figure.title + say("common.stop") + say("common.space"), "Strong")
        return body + paragraph(caption + self._text(figure.caption), "Caption")

    def _figure_row(self, row: FigureRow) -> str:
        """Side by side in a table with no lines. Tables of gauges need the whole width."""
        if len(row.figures) < 2 or any(figure.table for figure in row.figures):
            return self._blocks(row.figures)
        across = 2 if row.in_pairs else len(row.figures)
        width = self._width / across
        contents = [
            self._file.bookmarked(each.id, self._figure(each, width - PADDING))
            for each in row.figures
        ]
        contents += [AFTER_TABLE] * (-len(contents) % across)
        cells = [markup.cell(each, width) for each in contents]
        rows = [markup.row(cells[at : at + across]) for at in range(0, len(cells), across)]
        return markup.table(rows, [width] * across, "Layout") + AFTER_TABLE


LONGEST_PROPERTY = 255
WIDEST_FONT = 1.2  # a template's may be Verdana, which is about so much wider than Arial


def word_document(draft: Draft) -> bytes:
    """The bytes of a .docx file with the sections that the PDF has."""
    document = draft.document
    settings = document.result.config.document
    selection = document.selection()
    first, *others = sections = selection.on_paper
    if draft.word_template:
        package = template.emptied_template(draft.word_template, settings.page_size)
    else:
        package = template.blank_file(settings.page_size)
    ids = {id for each in sections for id in (each.id, *_ids(each.blocks))}
    em = template.table_size(package) * (WIDEST_FONT if draft.word_template else 1.03)
    file = WordFile(package, ids, em)
    body = WordBody(draft, file)
    parts = [_logo(document, file), body.section(first), *map(body.section, others)]
    if "contents" in selection.order and others:
        before = selection.order[1 : selection.order.index("contents")]
        parts.insert(2 + sum(each.id in before for each in others), body.contents(others))

    text, footer = _elements("".join(parts)), _elements(_footer(document))
    has_caption = "caption" in template.style_names(package)
    own = styles(settings.accent or BLUE, template.body_size(package), has_caption=has_caption)
    lists = numbering(file.list_starts)
    template.adopt(package, [*text, *footer], parse_xml(own), parse_xml(lists))
    package.element.body[:0] = text
    if not template.has_header_or_footer(package):
        package.sections[0].footer.part.element[:] = footer
    _describe(package, document)
    content = BytesIO()
    package.save(content)
    return content.getvalue()


def _ids(blocks: Iterable[Block]) -> Iterator[str]:
    for block in blocks:
        yield block.id
        table = block.table if isinstance(block, Figure) else block
        if isinstance(table, Table):
            yield from (cell.id for row in table.rows for cell in row)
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


def _footer(document: Document) -> str:
    result = document.result
    period = result.monitor.current if result.monitor else None
    facts = [document.title, period, result.config.document.ticket, document.date]
    running = run("".join(f"{shortened(str(fact), 48)} · " for fact in facts if fact))
    return paragraph(running + field("PAGE", "1"), "Footer")


def _describe(package: Any, document: Document) -> None:
    """The file's properties."""
    about, result = package.core_properties, document.result
    about.title = shortened(document.title, LONGEST_PROPERTY)
    about.author = shortened(result.config.document.author or "", LONGEST_PROPERTY)
    about.last_modified_by, about.language = "", document.say("common.tag")
    about.created = about.modified = result.provenance.created
