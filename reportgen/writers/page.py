"""The document as one self-contained page, for the screen or for paper."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from typing import Literal
from xml.etree.ElementTree import Element, SubElement, tostring

import numpy as np
from markupsafe import Markup, escape

from reportgen.document.blocks import (
    Block,
    Callout,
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
from reportgen.document.chart import Chart
from reportgen.document.document import Document
from reportgen.document.locale import printable, width_of
from reportgen.writers.charts.layout import (
    DASHES,
    FONT_SIZE,
    TEXT_COLOUR,
    ChartLayout,
    Fill,
    Label,
    MarkerStyle,
    Points,
    Stroke,
    marker_of,
)
from reportgen.writers.charts.values import values_of
from reportgen.writers.column_widths import fitted_to_page
from reportgen.writers.templating import (
    common_variables,
    filler,
    templated_blocks,
    with_contents,
    with_links,
)
from reportgen.writers.theme import classes

# Isolates right-to-left text, which would otherwise reorder the numbers and names beside it.
#
# The report's own words run left to right, so any such text is a user's.

LETTER = "[\u0590-\u08ff\u200f\ufb1d-\ufdff\ufe70-\ufefc\U00010800-\U00010fff\U0001e800-\U0001efff]"
RIGHT_TO_LEFT = re.compile(LETTER)
QUOTED = f"(?<=[“「])(?=[^“”「」]*{LETTER})[^“”「」]+(?=[”」])"
WORDS = f"{LETTER}(?:[ …_\u200c\u200d-]*{LETTER}|[_-]?[0-9])*"
# An element that can hold no <bdi>, a tag, or else the text between tags.
PIECE = re.compile(
    r"<(style|script|svg|title|option|textarea)\b.*?</\1>|<[^>]*>|([^<]+)", re.DOTALL
)


def isolated(page: str, names: Iterable[str]) -> str:
    """The page with a <bdi> around each such name, quotation or run of words.

    `names` are kept whole, with any digits and Latin letters in them.
    """
    if not RIGHT_TO_LEFT.search(page):
        return page
    longest_first = sorted(filter(RIGHT_TO_LEFT.search, names), key=len, reverse=True)
    whole = [rf"{re.escape(escape(name))}(?![^\W\u2e80-\u9fff])" for name in longest_first]
    users_text = re.compile("|".join([QUOTED, *whole, WORDS]))
    return PIECE.sub(
        lambda piece: users_text.sub(r"<bdi>\g<0></bdi>", piece[2]) if piece[2] else piece[0], page
    )


# A chart as SVG that can be one of many in a page: small, flat, and with ids of its own.
#
# Each element costs the PDF as much as a line of text, so all the markers of a line are one path.
# The PDF reads a shape's colours from its attributes. On a screen, its classes override them.

# No space after a comma: WeasyPrint would lose the font that follows it.
FONTS = "Liberation Sans,Arial,Helvetica,Noto Sans CJK SC,PingFang SC,Microsoft YaHei,sans-serif"
ANCHORS = {"left": "start", "center": "middle", "right": "end"}
UNSEEN = 0.05  # a point that is no farther than this from the line through its neighbours
# Where a marker of size 1 starts, and the path from there to the same point a quarter turn on.
QUARTERS = {
    "circle": (0.5, "c", [0.276j, -0.224 + 0.5j, -0.5 + 0.5j]),
    "diamond": (0.707, "l", [-0.707 + 0.707j]),
    "cross": (0.25, "l", [0.25 + 0.25j, -0.25 + 0.25j, -0.25 - 0.25j]),
}


def svg_of(chart: Chart, name: str, description: str) -> str:
    """Draws the chart. `name` must be unique in the document: the SVG's ids come from it."""
    layout = ChartLayout(chart)
    root = Element("svg", viewBox=f"0 0 {_numbers(*chart.size)}", role="img")
    root.attrib |= {"font-family": FONTS, "font-size": f"{FONT_SIZE}px", "stroke-linejoin": "round"}
    SubElement(root, "title").text = description
    shapes, plot_id = list(layout.shapes()), "f" + sha256(name.encode()).hexdigest()[:8]
    if any(shape.is_clipped for shape in shapes):
        edges = f"M{_numbers(layout.left, layout.top)}H{_numbers(layout.right)}"
        edges += f"V{_numbers(layout.bottom)}H{_numbers(layout.left)}z"
        SubElement(SubElement(SubElement(root, "defs"), "clipPath", id=plot_id), "path", d=edges)
    for shape in shapes:
        clip = {"clip-path": f"url(#{plot_id})"} if shape.is_clipped else {}
        for path in [_area(shape)] if isinstance(shape, Fill) else _line(shape):
            if path["d"]:
                SubElement(root, "path", path | clip)
    root.extend(map(_text, layout.labels()))
    return tostring(root, encoding="unicode")


def _area(fill: Fill) -> dict[str, str]:
    paint = {"fill": fill.colour, "fill-opacity": f"{fill.opacity:g}"}
    return {"d": f"{_path(fill.points)}z", **paint, **classes("band", fill.colour)}


def _line(stroke: Stroke) -> Iterator[dict[str, str]]:
    pen = stroke.pen
    if pen.dash != "none":
        line = {"d": _path(stroke.points), "fill": "none", "stroke": pen.colour}
        if pen.dash in DASHES:
            line["stroke-dasharray"] = _numbers(*(part * pen.width for part in DASHES[pen.dash]))
        yield line | {"stroke-width": _numbers(pen.width), **classes("line", pen.colour)}
    if marker := marker_of(pen):
        centres = stroke.points[np.isfinite(stroke.points).all(axis=1)]
        outline = _outline(marker)
        yield {
            "d": "".join(f"M{_numbers(*centre)}{outline}" for centre in centres.tolist()),
            "fill": marker.fill,
            "stroke": marker.edge,
            "stroke-width": _numbers(marker.edge_width),
            **classes("marker" if marker.fill == pen.colour else "marker hollow", pen.colour),
        }


def _outline(marker: MarkerStyle) -> str:
    """The SVG path commands that draw a marker, starting from its centre."""
    start, command, quarter = QUARTERS[marker.shape]
    moves = [move * marker.size * 1j**turn for turn in range(4) for move in quarter]
    around = " ".join(_numbers(move.real, move.imag) for move in moves)
    return f"m{_numbers(start * marker.size, 0)}{command}{around}z"


def _path(points: Points) -> str:
    is_gap = ~np.isfinite(points).all(axis=1)
    runs = (run[np.isfinite(run).all(axis=1)] for run in np.split(points, np.flatnonzero(is_gap)))
    return "".join(
        "M" + "L".join(_numbers(*point) for point in _simplified(run).tolist())
        for run in runs
        if len(run) > 1
    )


def _simplified(points: Points) -> Points:
    """The line without the points that make no visible change (Douglas and Peucker, 1973)."""
    places = points[:, 0] + 1j * points[:, 1]
    kept, spans = {0, len(points) - 1}, [(0, len(points) - 1)]
    while spans:
        first, last = spans.pop()
        if last - first < 2:
            continue
        offsets, chord = places[first:last] - places[first], places[last] - places[first]
        along = (offsets / chord).real.clip(0, 1) if chord else 0
        distances = np.abs(offsets - along * chord)
        farthest = int(distances.argmax())
        if distances[farthest] > UNSEEN:
            kept.add(first + farthest)
            spans += [(first, first + farthest), (first + farthest, last)]
    return points[sorted(kept)]


def _text(label: Label) -> Element:
    text = Element("text", {"text-anchor": ANCHORS[label.align], "fill": TEXT_COLOUR})
    text.attrib |= {"x": _numbers(label.x), "y": _numbers(label.y)}
    if label.reads_upwards:
        text.set("transform", f"rotate(-90 {_numbers(label.x, label.y)})")
    text.text = label.text
    return text


CIRCLE = re.compile(r"m([\d.]+) 0c[-\d. ]+z")
POINT = re.compile(r"([ML])(-?[\d.]+) (-?[\d.]+)")
PATH_DATA = re.compile(r'(?<=<path d=")[^"]*')


def for_screen(svg: str) -> str:
    """The same drawing in far fewer bytes: circles as one arc, and points to a tenth.

    >>> for_screen('<path d="M8.26 6.04L9 7M1 2m2 0c0 1 -1 2 -2 2z"/>')
    '<path d="M8.3 6L9 7M1 2m2 0a2 2 0 1 0 0 .1z"/>'
    """

    def rounded(point: re.Match[str]) -> str:
        return f"{point[1]}{round(float(point[2]), 1):g} {round(float(point[3]), 1):g}"

    def shorter(path: re.Match[str]) -> str:
        return CIRCLE.sub(r"m\1 0a\1 \1 0 1 0 0 .1z", POINT.sub(rounded, path[0]))

    return PATH_DATA.sub(shorter, svg)


def _numbers(*values: float) -> str:
    return " ".join(f"{value:.2f}".rstrip("0").rstrip(".") for value in values)


# With no gates and no more text than this, page 1 can afford more space between its parts.
ROOMY_UP_TO = 1300
GENERATOR = '<meta name="generator" content="reportgen">'


@dataclass(frozen=True)
class DrawnPanel(Panel):
    svg: str = ""

    @property
    def screen_svg(self) -> str:
        return for_screen(self.svg)

    @property
    def values(self) -> Markup:
        """What a reader can read off it. Only the screen asks."""
        return values_of(self.chart)


class HtmlPage:
    """Fills the templates with a document. Its charts are drawn once for both media."""

    def __init__(self, document: Document, templates: Path | None) -> None:
        self.document = document
        self.templates = templates
        self.fill = filler(templates)
        self.selection = document.selection(templated_blocks(templates))
        self._panels: dict[str, Sequence[Panel]] = {}  # by figure

    def _outline(self, sections: Sequence[Section]) -> dict[str, Section]:
        return {
            s.id: replace(s, blocks=_drawn(fitted_to_page(s.blocks), self._drawn_once))
            for s in sections
        }

    def _drawn_once(self, figure: Figure) -> Figure:
        if figure.id not in self._panels:
            self._panels[figure.id] = drawn_figure(figure).panels
        return replace(figure, panels=self._panels[figure.id])

    @cached_property
    def variables(self) -> dict[str, object]:
        result = self.document.result
        is_a4 = result.config.document.page_size == "A4"
        return {
            **common_variables(self.document),
            "roomy": is_a4 and _is_short(self.document.sections[0]),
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
        chosen, is_screen = self.selection, medium == "screen"
        outline = self._outline(chosen.on_screen if is_screen else chosen.on_paper)
        layout = {
            "order": chosen.screen_order if is_screen else chosen.order,
            "folded": chosen.folded,
            "outline": outline,
            "sections": {name: _parts(section) for name, section in outline.items()},
            "medium": medium,
            "squeeze": squeeze,
            "index": index,
        }
        text = self.fill("report.html.j2", self.variables | layout)
        result = self.document.result
        names = [*result.config.models, *result.data.classes]
        return _stamped(isolated(with_links(with_contents(text)), names))


def _drawn(blocks: Sequence[Block], draw: Callable[[Figure], Figure]) -> list[Block]:
    """The same blocks, with each chart's SVG beside it."""
    drawn: list[Block] = []
    for block in blocks:
        if isinstance(block, Figure):
            block = draw(block)
        elif isinstance(block, FigureRow):
            block = replace(block, figures=[draw(figure) for figure in block.figures])
        elif isinstance(block, SideBySide):
            block = replace(block, sides=[_drawn(side, draw) for side in block.sides])
        elif isinstance(block, Group):
            block = replace(block, blocks=_drawn(block.blocks, draw))
        drawn.append(block)
    return drawn


def drawn_figure(figure: Figure) -> Figure:
    """The figure, with the SVG of each of its charts."""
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
