"""The document's sections and blocks as the body of a Word file."""

from collections.abc import Iterable, Sequence
from itertools import count
from typing import assert_never

from reportgen.document import blocks
from reportgen.document.blocks import Block, Figure, FigureRow, FindingCard, Heading, Section, Table
from reportgen.document.cells import Cell
from reportgen.document.palette import RED
from reportgen.writers.draft import Draft
from reportgen.writers.word import markup, tables
from reportgen.writers.word.file import WordFile
from reportgen.writers.word.markup import KEEP_WITH_NEXT, paragraph, run
from reportgen.writers.word.prose import prose
from reportgen.writers.word.styles import AMBER, GREEN, STATUS_COLOURS
from reportgen.writers.word.tables import PADDING, marked

TALLEST_PICTURE = 600
TINTS = {GREEN: "#eaf5ee", AMBER: "#fdf4e1", RED: "#fbeceb", "": "#f3f5f8"}
# Word joins two tables that touch, and ends each cell with a paragraph.
AFTER_TABLE = paragraph("", "AfterTable")


class WordBody:
    """Turns the document's sections into markup, numbering figures and tables as it goes."""

    def __init__(self, draft: Draft, file: WordFile, width: float) -> None:
        """`width` is that of the page's text, in points."""
        self._draft, self._file, self._width = draft, file, width
        self._say, self._text = draft.document.say, file.text
        self._figure_numbers, self._table_numbers = count(1), count(1)

    def section(self, section: Section) -> str:
        heading = self._heading(section.heading, "Heading1") if section.heading else ""
        return self._file.bookmarked(section.id, heading + self._blocks(section.blocks))

    def contents(self, sections: Sequence[Section]) -> str:
        """The table of contents, as links. Word adds page numbers when the user refreshes it."""
        headed = [(each.id, each.heading.text) for each in sections if each.heading]
        entries = [
            markup.link_to(id, run(f"{number}\u2002") + run(title, "Hyperlink"))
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
                return paragraph(self._text(block.text), style, keep)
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
            caption = paragraph(label + self._text(table.title), "TableCaption")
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
            body = tables.matrix(figure.matrix, say, width)
        elif figure.table:
            body = tables.table(self._file, figure.table, width, has_caption=True)
            body += self._notes(figure.table, KEEP_WITH_NEXT)
        else:
            canvas = self._draft.picture(figure)
            picture = self._file.picture(
                canvas.saved("png"),
                f"{figure.title} – {figure.caption}",
                width=min(width, canvas.width),
                height=TALLEST_PICTURE,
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
