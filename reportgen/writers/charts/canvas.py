"""A picture that stands alone, drawn in points from its top left corner, as PNG or SVG."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cache
from io import BytesIO
from typing import Any

import matplotlib
from matplotlib.artist import Artist
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findSystemFonts, fontManager, get_font
from matplotlib.lines import Line2D
from matplotlib.patches import Polygon, Rectangle
from matplotlib.text import Text
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Affine2D, Bbox, TransformedBbox
from numpy.typing import ArrayLike

from reportgen.core.errors import MachineError, quoted
from reportgen.document.blocks import Gauge
from reportgen.document.chart import INK, SLATE, Chart, Pen
from reportgen.document.locale import shortened
from reportgen.writers.charts.layout import (
    DASHES,
    FONT_SIZE,
    GRID_COLOUR,
    TEXT_COLOUR,
    ChartLayout,
    Fill,
    marker_of,
)
from reportgen.writers.column_widths import JOINT, LINE_END
from reportgen.writers.pdf.typesetting import font_package

# The installed fonts that draw a text in a picture, where no viewer can supply them.

PREFERRED = (
    *("Liberation Sans", "Arial", "DejaVu Sans"),
    *("Noto Sans CJK SC", "PingFang SC", "Microsoft YaHei"),
)
# These have every character as a box, or mathematical signs in the place of letters.
UNFIT = ("Last Resort", "LastResort", ".", "cm", "STIX")


def families_for(text: str) -> list[str]:
    """Font families that together have all its characters. Raises a MachineError if none do."""
    wanted = "a" + "".join(each for each in text if each.isprintable() and not _is_selector(each))
    found = {_family_with(character) for character in set(wanted)}
    return sorted(found, key=_preference)


def _is_selector(character: str) -> bool:
    return "\ufe00" <= character <= "\ufe0f"


def _preference(family: str) -> tuple[int, str]:
    return PREFERRED.index(family) if family in PREFERRED else len(PREFERRED), family


@cache
def _family_with(character: str) -> str:
    for family in _families():
        font = get_font(fontManager.findfont(FontProperties(family=[family])))
        if font.get_char_index(ord(character)):
            return family
    # matplotlib cannot draw the bitmaps of a colour font.
    package = font_package(character).replace("noto-color-emoji", "symbola")
    raise MachineError(
        f"No installed font can draw {quoted(character)} (U+{ord(character):04X}), so a figure "
        f"would show a box. On Debian or Ubuntu: apt install {package}. Elsewhere, install the "
        "fonts of that name. These formats work without them: --format html,json,xlsx."
    )


def _families() -> Iterator[str]:
    yield from _known_families()
    # matplotlib lists the fonts once, and never learns of those installed later.
    for path in sorted(set(findSystemFonts()) - {font.fname for font in fontManager.ttflist}):
        with suppress(OSError, RuntimeError, NotImplementedError):
            fontManager.addfont(path)
    yield from _known_families()


def _known_families() -> list[str]:
    regular = (
        f for f in fontManager.ttflist if f.weight in (400, "normal") and f.style == "normal"
    )
    names = {font.name for font in regular if not font.name.startswith(UNFIT)}
    return sorted(names, key=_preference)


DPI = 300
LINE_HEIGHT = 10.0
KEY_WIDTH = 20.0
LONGEST_TEXT = 400
# What an SVG asks for on a machine that lacks the fonts it was drawn with.
OTHER_FONTS = ["Arial", "Helvetica", "PingFang SC", "Microsoft YaHei", "DejaVu Sans"]
STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",
    "svg.hashsalt": "reportgen",
    "font.size": FONT_SIZE,
    "text.color": TEXT_COLOUR,
    "text.parse_math": False,
    "text.hinting": "no_hinting",
    "lines.solid_capstyle": "butt",
}
MARKERS = {"circle": "o", "diamond": "D", "cross": "X"}


@contextmanager
def own_style() -> Iterator[None]:
    """A context with the report's matplotlib settings, whatever a user's matplotlibrc says."""
    with matplotlib.rc_context():
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(STYLE)
        yield


def text_width(text: str, size: float = FONT_SIZE) -> float:
    """The width of one line of text, in points."""
    text = shortened(text, LONGEST_TEXT)
    font = FontProperties(family=families_for(text), size=size)
    return text_to_path.get_text_width_height_descent(text, font, ismath=False)[0] if text else 0


def wrapped(text: str, width: float) -> list[str]:
    """Lines no wider than this, broken between words or at the joints of a name."""
    lines, rest = [], shortened(text, LONGEST_TEXT)
    while (whole := text_width(rest)) > width and len(rest) > 1:
        end = max(1, int(len(rest) * width / whole))
        while end > 1 and text_width(rest[:end]) > width:
            end -= 1
        ends = [each.end() for rule in (LINE_END, JOINT) for each in rule.finditer(rest)]
        end = max((each for each in ends if 0 < len(rest[:each].rstrip()) <= end), default=end)
        lines.append(rest[:end].rstrip())
        rest = rest[end:].lstrip()
    return [*lines, rest]


def along_gauge(left: float, width: float, position: float) -> float:
    """Where a position from 0 to 1 lies on a gauge, which leaves room for a dot at each end."""
    return left + 3 + position * (width - 6)


class Canvas:
    """A matplotlib figure measured in points. Draw on it within `own_style()`."""

    def __init__(self, width: float, height: float) -> None:
        self.width, self.height = width, height
        self._figure = Figure(figsize=(width / 72, height / 72), dpi=72)
        in_inches = Affine2D().scale(1, -1).translate(0, height).scale(1 / 72)
        self._points = in_inches + self._figure.dpi_scale_trans

    def chart(self, x: float, y: float, chart: Chart) -> None:
        """Draws the chart with its top left corner at this point."""
        layout, placed = ChartLayout(chart), Affine2D().translate(x, y) + self._points
        plot = Bbox.from_extents(layout.left, layout.bottom, layout.right, layout.top)
        for shape in layout.shapes():
            artist: Artist
            if isinstance(shape, Fill):
                artist = Polygon(shape.points, color=shape.colour, alpha=shape.opacity, linewidth=0)
            else:
                artist = _line_of(shape.pen, *shape.points.T)
            clip = TransformedBbox(plot, placed) if shape.is_clipped else None
            artist.set(transform=placed, clip_box=clip, zorder=2)
            self._figure.add_artist(artist)
        for label in layout.labels():
            text = self._figure.text(label.x, label.y, label.text, ha=label.align, transform=placed)
            text.set(rotation=90 if label.reads_upwards else 0, rotation_mode="anchor")

    def text(
        self,
        x: float,
        y: float,
        text: str,
        align: str = "left",
        *,
        colour: str = INK,
        size: float = FONT_SIZE,
    ) -> None:
        """Draws one line of text, centred vertically on `y`."""
        if text := shortened(text, LONGEST_TEXT):
            style = {"ha": align, "color": colour, "size": size, "transform": self._points}
            self._figure.text(x, y + size * 0.35, text, **style)  # type: ignore[arg-type]

    def line(self, pen: Pen, x: list[float], y: list[float]) -> None:
        artist = _line_of(pen, x, y)
        artist.set_transform(self._points)
        self._figure.add_artist(artist)

    def box(
        self, x: float, y: float, width: float, height: float, colour: str, opacity: float = 1
    ) -> None:
        shape = Rectangle((x, y), width, height, facecolor=colour, alpha=opacity, linewidth=0)
        shape.set_transform(self._points)
        self._figure.add_artist(shape)

    def key(self, x: float, y: float, pen: Pen) -> None:
        """Draws a sample of the pen's line or marker, as in a legend."""
        length = KEY_WIDTH - 4
        if pen.marker == "area":
            self.box(x, y - 3, length, 6, pen.colour, 0.25)
            return
        self.line(Pen(pen.colour, pen.dash, width=pen.width), [x, x + length], [y, y])
        if pen.marker:
            self.line(pen, [x + length / 2], [y])

    def gauge(self, x: float, y: float, width: float, gauge: Gauge) -> None:
        def at(position: float) -> float:
            return along_gauge(x, width, position)

        self.line(Pen(GRID_COLOUR, width=0.8), [at(0), at(1)], [y, y])
        if gauge.guide is not None:
            self.line(Pen(SLATE, width=0.6), [at(gauge.guide)] * 2, [y - 5, y + 5])
        if gauge.low is not None and gauge.high is not None:
            pen = Pen(gauge.colour, width=6 if gauge.value is None else 1.4)
            self.line(pen, [at(gauge.low), max(at(gauge.high), at(gauge.low) + 0.5)], [y, y])
        if gauge.value is not None:
            self.line(Pen(gauge.colour, "none", "dot"), [at(gauge.value)], [y])

    def saved(self, kind: str, metadata: Mapping[str, str | None] | None = None) -> bytes:
        """The file's content. `kind` is png or svg."""
        content = BytesIO()
        with own_style(), matplotlib.rc_context({"font.sans-serif": OTHER_FONTS}):
            for text in self._figure.findobj(_is_written):
                assert isinstance(text, Text)
                text.set_text(shortened(text.get_text(), LONGEST_TEXT))
                text.set_fontfamily([*families_for(text.get_text()), "sans-serif"])
            self._figure.savefig(content, format=kind, dpi=DPI, metadata=metadata)
        return content.getvalue()


def _line_of(pen: Pen, x: ArrayLike, y: ArrayLike) -> Line2D:
    artist = Line2D(x, y, color=pen.colour, linewidth=pen.width)
    artist.set(linestyle=(0, DASHES[pen.dash]) if pen.dash in DASHES else pen.dash)
    if marker := marker_of(pen):
        artist.set(
            marker=MARKERS[marker.shape],
            markersize=marker.size,
            markerfacecolor=marker.fill,
            markeredgecolor=marker.edge,
            markeredgewidth=marker.edge_width,
            zorder=3,
        )
    return artist


def _is_written(artist: object) -> bool:
    return isinstance(artist, Text) and bool(artist.get_text())
