"""What a document is made of. Blocks hold finished text and plain data, and name no format.

An `id` stays the same from run to run and in every language. Each section, figure and table has
one. A `look` is a hint that a writer may ignore. Any text may be, or hold, a `Link` to an id: see
evidence.py.
"""

import re
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from hashlib import sha256
from typing import ClassVar, Literal, TypedDict

from reportgen.document.chart import BLUE, Axis, Chart, Pen
from reportgen.document.finding_words import FindingWords
from reportgen.document.locale import Sentences

# What tables and confusion matrices are made of.

# A status is never told by colour alone.
SYMBOLS = {
    "pass": "✓",
    "acknowledged": "✓",
    "warn": "!",
    "warning": "!",
    "alert": "!",
    "fail": "✕",
    "error": "✕",
    "not_shown": "?",
    "info": "•",
    "not_applicable": "–",
    "better": "▲",
    "worse": "▼",
    "inconclusive": "≈",
}


# For the formats that have no style sheet.
STATUS_HUES = {
    **dict.fromkeys(("pass", "acknowledged", "better"), "green"),
    **dict.fromkeys(("warn", "warning", "alert"), "yellow"),
    **dict.fromkeys(("fail", "error", "not_shown", "worse"), "red"),
}


@dataclass(frozen=True)
class Gauge:
    """A small plot in a table cell. Positions run from 0 to 1 across the cell."""

    value: float | None = None  # a dot
    low: float | None = None  # a line or, with no dot, a bar
    high: float | None = None
    guide: float | None = None  # a vertical line to compare with
    colour: str = BLUE


@dataclass(frozen=True)
class Cell:
    text: str = ""
    sub: str = ""  # a smaller second line
    aside: str = ""  # the same, on the first line
    strong: bool = False
    muted: bool = False
    status: str | None = None  # a key of SYMBOLS
    pen: Pen | None = None
    gauge: Gauge | None = None
    id: str = ""  # for a link to this very value, or to the row that it heads

    @property
    def bare(self) -> "Cell":
        return replace(self, sub="", aside="")

    @property
    def look(self) -> str:
        """The cell's CSS classes."""
        if self.status:
            return f"status {self.status}"
        return "strong" if self.strong else "muted" if self.muted else ""

    @property
    def marked(self) -> str:
        return f"{SYMBOLS[self.status]} {self.text}" if self.status else self.text


@dataclass(frozen=True)
class Column:
    text: str
    width: float | None = None  # per cent; the others share what is left
    numeric: bool = True
    sub: str = ""
    pen: Pen | None = None
    axis: Axis | None = None  # of its gauges, if they share one


def text_column(text: str, width: float | None = None, sub: str = "") -> Column:
    return Column(text, width, numeric=False, sub=sub)


@dataclass(frozen=True)
class Tile:
    """One cell of a confusion matrix."""

    text: str
    sub: str
    background: str
    colour: str


@dataclass(frozen=True)
class Matrix:
    row_heads: list[str]
    column_heads: list[str]
    tiles: list[list[Tile]]


@dataclass(frozen=True)
class Identified:
    id: str = field(default="", kw_only=True)
    brief: "Block | None" = field(default=None, kw_only=True)  # a short report prints this instead


@dataclass(frozen=True)
class Masthead(Identified):
    kind: ClassVar = "masthead"
    title: str
    facts: Sequence[str]  # for the line under it


@dataclass(frozen=True)
class Heading(Identified):
    kind: ClassVar = "heading"
    text: str
    scope: str = ""  # set after it, more quietly
    is_major: bool = False  # inside a section too, it has the rank of a section's heading


@dataclass(frozen=True)
class Paragraph(Identified):
    kind: ClassVar = "paragraph"
    text: str
    look: Literal["", "lead-in", "note", "notice"] = ""


@dataclass(frozen=True)
class Prose(Identified):
    """The author's own words."""

    kind: ClassVar = "prose"
    markdown: str
    look: Literal["", "note"] = ""  # a note stands among the report's words, and is set apart


@dataclass(frozen=True)
class Code(Identified):
    kind: ClassVar = "code"
    text: str


@dataclass(frozen=True)
class Terms(Identified):
    kind: ClassVar = "terms"
    entries: Sequence[tuple[str, str]]  # a term and its text
    look: Literal["", "small", "in-short"] = ""


@dataclass(frozen=True)
class Callout(Identified):
    """The box that gives the verdict."""

    kind: ClassVar = "callout"
    status: str  # a key of SYMBOLS
    headline: str
    detail: str

    @property
    def marked(self) -> str:
        return self.headline if self.status == "info" else f"{SYMBOLS[self.status]} {self.headline}"


@dataclass(frozen=True)
class Table(Identified):
    kind: ClassVar = "table"
    columns: Sequence[Column]
    rows: Sequence[Sequence[Cell]]
    title: str = ""  # its caption; only a figure's table has none
    notes: Sequence[str] = ()
    scope: str = ""  # which model it is about, set after the title
    look: Literal["", "results", "headless", "hashes", "signatures"] = ""
    is_crowded: bool = False  # it needs smaller type
    words_fit: bool = False  # each column is known to be as wide as its widest word
    fixed_rows: Sequence[int] = ()  # totals and headings, which stay in place when a reader sorts

    @property
    def heads(self) -> list[Cell]:
        """The columns' heads as a row of cells."""
        return [Cell(column.text, column.sub, pen=column.pen) for column in self.columns]

    @property
    def text_columns(self) -> list[int]:
        """The positions of the columns that hold no gauge, for formats that cannot draw."""
        drawn = {index for row in self.rows for index, cell in enumerate(row) if cell.gauge}
        return [index for index in range(len(self.columns)) if index not in drawn]


@dataclass(frozen=True)
class Panel:
    chart: Chart
    heading: str = ""


@dataclass(frozen=True)
class Figure(Identified):
    """Charts, a confusion matrix or a table of gauges, under one numbered caption."""

    kind: ClassVar = "figure"
    title: str
    caption: str
    panels: Sequence[Panel] = ()
    legend: Sequence[tuple[Pen, str]] = ()
    matrix: Matrix | None = None
    table: Table | None = None  # it goes by the figure's id


@dataclass(frozen=True)
class FindingCard(Identified):
    """The findings of one code and severity, which share their reason and their fix."""

    kind: ClassVar = "finding"
    code: str
    severity: str
    status: Cell
    words: FindingWords
    evidence: Sequence[str]
    acknowledged: str | None  # the author's answer, in Markdown
    fails_verdict: bool
    item: str = ""  # the checklist's item that it counts against, with its number


class ExplorerModel(TypedDict):
    name: str
    colour: str
    cuts: list[float]
    tp: list[float]
    fp: list[float]
    payoffs: list[list[float]]  # the totals of each, by position
    positives: float
    negatives: float
    flags: str
    start: int
    is_start_in_use: bool  # if not, no threshold gives the model's answers


class ExplorerData(TypedDict):
    """What templates/explorer.js reads."""

    models: list[ExplorerModel]
    beta: float
    costs: list[float | str]
    words: dict[str, str]


@dataclass(frozen=True)
class Explorer(Identified):
    """The threshold explorer. It is interactive, so only the HTML has it."""

    kind: ClassVar = "explorer"
    data: ExplorerData
    labels: Sequence[str]
    metrics: Sequence[tuple[str, str]]  # name and display name
    config_label: str
    payoffs: Sequence[str] = ()  # their display names


@dataclass(frozen=True)
class FigureRow(Identified):
    kind: ClassVar = "figure_row"
    figures: Sequence[Figure]
    in_pairs: bool = False  # two to a line, rather than all on one


@dataclass(frozen=True)
class SideBySide(Identified):
    kind: ClassVar = "side_by_side"
    sides: Sequence[Sequence["Block"]]
    narrow_first: bool = False


@dataclass(frozen=True)
class Group(Identified):
    kind: ClassVar = "group"
    blocks: Sequence["Block"]
    # short: best kept on one page. folded: a short report does without it; see selection.py.
    look: Literal["", "small", "short", "folded"] = ""
    title: str = ""  # what a folded group holds


TextBlock = Masthead | Heading | Paragraph | Prose | Code | Terms | Callout | FindingCard
ContentBlock = TextBlock | Table | Figure | Explorer
Block = ContentBlock | FigureRow | SideBySide | Group


@dataclass(frozen=True)
class Section:
    id: str
    heading: Heading | None
    blocks: Sequence[Block]


def children(block: Block) -> Sequence[Block]:
    """The blocks that a row or a group arranges; any other block has none."""
    if isinstance(block, SideBySide):
        return [each for side in block.sides for each in side]
    if isinstance(block, FigureRow):
        return block.figures
    return block.blocks if isinstance(block, Group) else ()


def walk(blocks: Iterable[Block]) -> Iterator[ContentBlock]:
    """The blocks in reading order, with the rows and groups that arrange them dissolved."""
    for block in blocks:
        if isinstance(block, FigureRow | SideBySide | Group):
            yield from walk(children(block))
        else:
            yield block


def present(*blocks: Block | None) -> list[Block]:
    """The blocks, without None, empty paragraphs and empty rows of figures."""
    return [
        block
        for block in blocks
        if block is not None
        and not (isinstance(block, Paragraph) and not block.text)
        and not (isinstance(block, FigureRow) and not block.figures)
    ]


def paragraphs(*texts: str) -> list[Block]:
    return present(*map(Paragraph, texts))


def lead_in(text: str, *, id: str = "") -> Paragraph:
    """A paragraph that stays on the page of what follows it."""
    return Paragraph(text, "lead-in", id=id)


def block_id(stem: str, *names: str) -> str:
    """The id of a block about a user's model or column, fit for an anchor or a file name.

    A name that had to be changed gains a hash, so that two names never share an id.
    """
    parts = [stem]
    for name in names:
        slug = "-".join(re.findall("[a-z0-9_]+", name.lower()[:40]))
        digest = sha256(name.encode("utf-8", "surrogatepass")).hexdigest()[:8]
        parts.append(slug if slug == name else f"{slug}-{digest}".lstrip("-"))
    return "--".join(parts)


# Text that leads to its evidence. It is a `str`, so it fits any cell, term, note or sentence.


class Link(Sentences):
    """Text that leads to a section or a block. A format without links writes it as any text."""

    targets: tuple[str, ...]  # ids, best first, since a report may leave any of them out

    def target_among(self, ids: Container[str]) -> str | None:
        """The id that the link leads to in a document with these ids; None if it has no target."""
        return next((target for target in self.targets if target in ids), None)


def linked(text: str, *targets: str) -> Link:
    """The text, leading to the first of these ids that the document has."""
    link = Link(text)
    link.parts, link.targets = [text], targets
    return link


def runs(text: str) -> Iterator[str]:
    """The pieces of a text in order. Each is either a whole `Link` or holds none."""
    if isinstance(text, Sentences) and not isinstance(text, Link):
        for part in text.parts:
            yield from runs(part)
    else:
        yield text
