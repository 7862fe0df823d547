"""The document as one self-contained page, for the screen or for paper."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Literal

from reportgen.document.blocks import (
    Block,
    Callout,
    Explorer,
    Figure,
    FigureRow,
    Group,
    Masthead,
    Panel,
    Paragraph,
    Prose,
    Section,
    SideBySide,
    Table,
    Terms,
    walk,
)
from reportgen.document.document import Document
from reportgen.document.locale import printable, width_of
from reportgen.document.outline import SECTIONS
from reportgen.writers.anchors import with_contents, with_links
from reportgen.writers.direction import isolated
from reportgen.writers.svg import svg_of
from reportgen.writers.templating import common_variables, filler

# With no gates and no more text than this, page 1 can afford more space between its parts.
ROOMY_UP_TO = 1300
GENERATOR = '<meta name="generator" content="reportgen">'


@dataclass(frozen=True)
class DrawnPanel(Panel):
    svg: str = ""


class HtmlPage:
    """Fills the templates with a document. Its charts are drawn once for both media."""

    def __init__(self, document: Document, templates: Path | None) -> None:
        self.document = document
        self.templates = templates
        self.fill = filler(templates)

    @cached_property
    def outline(self) -> dict[str, Section]:
        return {s.id: replace(s, blocks=_drawn(s.blocks)) for s in self.document.sections}

    @cached_property
    def variables(self) -> dict[str, object]:
        result = self.document.result
        is_a4 = result.config.document.page_size == "A4"
        return {
            **common_variables(self.document),
            "order": list(SECTIONS),
            "sections": {name: _parts(section) for name, section in self.outline.items()},
            "roomy": is_a4 and _is_short(self.outline["summary"]),
            # Plain data only: a model's methods could open files from inside the sandbox.
            "result": result.model_dump(mode="json") if self.templates else None,
        }

    def html(
        self, medium: Literal["screen", "paper"], squeeze: int = 0, *, index: str | None = None
    ) -> str:
        """The whole report as HTML for this medium.

        `squeeze` asks page 1 to give up room: 1 and 2 shrink it, 3 drops its figures.
        `index` is the address of an index to link back to.
        """
        outline = {
            name: section
            for name, section in self.outline.items()
            if medium == "screen" or not _is_interactive(section)
        }
        layout = {"outline": outline, "medium": medium, "squeeze": squeeze, "index": index}
        text = self.fill("report.html.j2", self.variables | layout)
        result = self.document.result
        names = [*result.config.models, *result.data.classes]
        return _stamped(isolated(with_links(with_contents(text)), names))


def _drawn(blocks: Sequence[Block]) -> list[Block]:
    """The same blocks, with each chart's SVG beside it."""
    drawn: list[Block] = []
    for block in blocks:
        if isinstance(block, Figure):
            block = _drawn_figure(block)
        elif isinstance(block, FigureRow):
            block = replace(block, figures=[_drawn_figure(figure) for figure in block.figures])
        elif isinstance(block, SideBySide):
            block = replace(block, sides=[_drawn(side) for side in block.sides])
        elif isinstance(block, Group):
            block = replace(block, blocks=_drawn(block.blocks))
        drawn.append(block)
    return drawn


def _drawn_figure(figure: Figure) -> Figure:
    panels = []
    for index, panel in enumerate(figure.panels):
        description = printable(f"{figure.title} – {panel.heading or figure.caption}")
        svg = svg_of(panel.chart, f"{figure.id} {index}", description)
        panels.append(DrawnPanel(panel.chart, panel.heading, svg))
    return replace(figure, panels=panels)


def _parts(section: Section) -> dict[str, object]:
    """What a section's template reads as `s`. docs/document.md lists the names."""
    content = list(walk(section.blocks))
    tables = [block for block in content if isinstance(block, Table)]
    figures = [block for block in content if isinstance(block, Figure)]
    paragraphs = [block.text for block in content if isinstance(block, Paragraph)]
    parts: dict[str, object] = {
        "tables": tables,
        "table": next(iter(tables), None),
        "figures": figures,
        "figure": next(iter(figures), None),
        "paragraphs": paragraphs,
        "intro": next(iter(paragraphs), ""),
    }
    for block in content:
        name, prefix = block.id.replace("-", "_"), f"{section.id}_"
        if name.startswith(prefix):
            parts[name.removeprefix(prefix)] = _as_part(block)
    return parts | vars(section)


def _as_part(block: Block) -> object:
    """In the form that the macros of parts.html.j2 take."""
    if isinstance(block, Paragraph):
        return block.text
    return block.entries if isinstance(block, Terms) else block


def _is_interactive(section: Section) -> bool:
    return any(isinstance(block, Explorer) for block in walk(section.blocks))


def _is_short(first_page: Section) -> bool:
    texts: list[str] = []
    for block in first_page.blocks:
        match block:
            case Table(id="summary-gates") | Prose():
                return False
            case Table(id="summary-checklist"):
                texts += [row[-1].text for row in block.rows]
            case Table():
                texts += block.notes
            case Masthead():
                texts.append(block.title)
            case Callout():
                texts += [block.headline, block.detail]
            case Terms():
                texts += [text for _, text in block.entries]
    return sum(map(width_of, texts)) <= ROOMY_UP_TO


def _stamped(text: str) -> str:
    """The page with the generator's `<meta>`, even if a user's template replaced the head."""
    if GENERATOR.encode() in text[:1000].encode()[:1000]:
        return text
    opening = re.match(r"\s*<!doctype[^>]{0,200}>(\s*<html[^>]{0,200}>)?", text, re.IGNORECASE)
    end = opening.end() if opening else 0
    return text[:end] + GENERATOR + text[end:]
