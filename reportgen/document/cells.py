"""What tables and confusion matrices are made of."""

from dataclasses import dataclass, replace

from reportgen.document.palette import BLUE, Pen

# A status is never told by colour alone.
SYMBOLS = {
    "pass": "✓",
    "acknowledged": "✓",
    "warn": "!",
    "warning": "!",
    "alert": "!",
    "fail": "✕",
    "error": "✕",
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
    **dict.fromkeys(("fail", "error", "worse"), "red"),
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
