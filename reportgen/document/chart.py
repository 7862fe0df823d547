"""A chart as plain data."""

from collections.abc import Iterable, Sequence
from colorsys import rgb_to_hsv
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal, NamedTuple

from reportgen.document import numbers

# Colours. Lines differ in dash as well as hue, and the hues suit colour-blind readers.

Dash = Literal["solid", "dashed", "dotted", "none"]
Marker = Literal["dot", "ring", "diamond", "cross", "area"]

BLUE, ORANGE, GREEN, PURPLE = "#1f5c99", "#d55e00", "#009e73", "#aa4499"
INK, SLATE, GREY, RED = "#1c2733", "#66727f", "#98a2ad", "#b3261e"
# After Okabe and Ito's and Paul Tol's palettes, without the tints that vanish on white.
HUES = (
    *(BLUE, ORANGE, GREEN, PURPLE, "#c98f00", "#3fa7dc"),
    *("#332288", "#882255", "#7f7f1f", "#cc6677", "#117733", "#000000"),
)


@dataclass(frozen=True)
class Pen:
    colour: str
    dash: Dash = "solid"
    marker: Marker | None = None
    width: float = 1.4


GUIDE = Pen(SLATE, "dotted", width=0.9)


def nth_pen(index: int) -> Pen:
    dashes: tuple[Dash, ...] = ("solid", "dotted", "dashed")
    return Pen(HUES[index % len(HUES)], dashes[(index + index // len(HUES)) % 3])


def model_pens(names: list[str], baseline: str) -> dict[str, Pen]:
    """A pen for each model, the same in every figure. Among several, the baseline's is grey."""
    if len(names) == 1:
        return {names[0]: nth_pen(0)}
    challengers = [name for name in names if name != baseline]
    return {baseline: Pen(SLATE, "dashed")} | {n: nth_pen(i) for i, n in enumerate(challengers)}


def shade(share: float) -> tuple[str, str]:
    """A cell's background, from white to blue, and a text colour that can be read on it."""
    # The square root keeps small shares visible; the step skips tints that suit neither text.
    depth = share**0.5 * 0.62 if share < 0.5 else 0.7 + share * 0.3
    return _mixed("#ffffff", BLUE, depth), INK if share < 0.5 else "#ffffff"


def legible(colour: str) -> str:
    """The colour, darkened until text in it has a contrast of 4.5 to 1 on white."""
    while 1.05 / (_luminance(colour) + 0.05) < 4.6:
        colour = _mixed(colour, "#000000", 0.08)
    return colour


def legible_on_dark(colour: str) -> str:
    """The colour, lightened until text in it can be read in the dark theme."""
    while _luminance(colour) < 0.3:
        colour = _mixed(colour, "#ffffff", 0.08)
    return colour


def accent_for_text(accent: str) -> str:
    """The colour of accented text. Red, amber and green tell a status, so they give way to ink.

    >>> accent_for_text("#c8102e") == accent_for_text("#008542") == INK
    True
    """
    hue, saturation, _ = rgb_to_hsv(*_channels(accent))
    is_status = saturation > 0.25 and not 170 < hue * 360 < 330
    return INK if is_status else legible(accent)


def _channels(colour: str) -> bytes:
    digits = colour[1:]
    return bytes.fromhex(digits if len(digits) == 6 else "".join(d * 2 for d in digits))


def _mixed(start: str, end: str, depth: float) -> str:
    pairs = zip(_channels(start), _channels(end), strict=True)
    return "#" + bytes(round(a + (b - a) * depth) for a, b in pairs).hex()


def _luminance(colour: str) -> float:
    red, green, blue = (
        c / 3294.6 if c <= 10 else ((c / 255 + 0.055) / 1.055) ** 2.4 for c in _channels(colour)
    )
    return float(0.2126 * red + 0.7152 * green + 0.0722 * blue)


# Width and height in points, for three figures across the page and for two.
SMALL = (162.0, 134.0)
TREND = (164.0, 104.0)
HALF = (244.0, 156.0)

Size = tuple[float, float]
Coordinates = Sequence[float | None]


def _percent(share: float) -> str:
    return f"{numbers.exact(round(share * 100, 8))}%"


def _number(value: float) -> str:
    for size, suffix in ((1e12, "T"), (1e9, "B"), (1e6, "M"), (1e3, "k")):
        if abs(value) >= max(size, 1e4):
            return numbers.exact(value / size) + suffix
    if 0 < abs(value) < 1e-4:
        return numbers.amount(value)
    return numbers.exact(float(f"{value:.10g}") + 0.0)


@dataclass(frozen=True)
class Axis:
    label: str = ""
    low: float = 0.0
    high: float = 1.0
    format: Literal["number", "percent", "threshold"] = "number"
    log: bool = False
    ticks: Sequence[float] | None = None  # default: a few round numbers
    tick_labels: Sequence[str] | None = None  # one for each of `ticks`; default: their values
    names: Sequence[str] = ()  # of the places 0, 1, 2 and so on, if it counts periods

    def label_at(self, tick: float) -> str:
        """The text under or beside a tick."""
        if self.ticks is not None and self.tick_labels is not None:
            return self.tick_labels[self.ticks.index(tick)]
        return _percent(tick) if self.format == "percent" else _number(tick)


class Reading(NamedTuple):
    """What a reader who points at this part of a chart is told."""

    x: float
    y: float
    place: str
    value: str


@dataclass(frozen=True)
class Line:
    """A line, or points if the pen has a marker and no dash. A y of None leaves a gap."""

    x: Sequence[float]
    y: Coordinates
    pen: Pen
    label: str = ""  # for the legend
    steps: bool = False
    name: str = ""  # beside its values, if not the label
    readings: Sequence[Reading] | None = None  # if its points are not its values, as with bars
    is_whiskers: bool = False  # the intervals of the next line

    @property
    def title(self) -> str:
        return self.name or self.label


@dataclass(frozen=True)
class Area:
    x: Sequence[float]
    low: Coordinates
    high: Coordinates
    colour: str
    label: str = ""
    opacity: float = 0.16
    name: str = ""  # as for a Line
    readings: Sequence[Reading] = ()


@dataclass(frozen=True)
class Chart:
    x: Axis
    y: Axis
    lines: Sequence[Line]
    areas: Sequence[Area] = ()
    size: Size = HALF

    @property
    def legend(self) -> list[tuple[Pen, str]]:
        entries = [(line.pen, line.label) for line in self.lines]
        entries += [(Pen(area.colour, "none", "area"), area.label) for area in self.areas]
        return [entry for entry in dict.fromkeys(entries) if entry[1]]


def shared_legend(charts: Iterable[Chart]) -> list[tuple[Pen, str]]:
    return list(dict.fromkeys(entry for chart in charts for entry in chart.legend))


def whiskers(x: Sequence[float], low: Coordinates, high: Coordinates, colour: str) -> Line:
    """Vertical intervals, as one line with gaps."""
    heights = [y for ends in zip(low, high, strict=True) for y in (*ends, None)]
    places = [place for place in x for _ in range(3)]
    return Line(places, heights, Pen(colour, width=0.7), is_whiskers=True)


def bar_outline(
    edges: Iterable[float], heights: Iterable[float]
) -> tuple[list[float], list[float]]:
    """The x and y of a histogram's outline, which starts and ends at 0."""
    x = [edge for edge in edges for _ in range(2)]
    return x, [0.0, *(height for height in heights for _ in range(2)), 0.0]


def bar_readings(
    centres: Iterable[float],
    names: Iterable[str],
    shares: Sequence[float],
    heights: Iterable[float] | None = None,
) -> list[Reading]:
    """The share in each bar. It is drawn that high, unless `heights` say otherwise."""
    bars = zip(centres, heights or shares, names, shares, strict=True)
    return [Reading(x, y, name, numbers.percent(share)) for x, y, name, share in bars]


def bin_names(edges: Iterable[float]) -> list[str]:
    """Each bin's range of scores.

    >>> bin_names([0, 0.1 + 0.2, 1])
    ['0 – 0.3', '0.3 – 1']
    """
    return [" – ".join(ends) for ends in pairwise(map(numbers.threshold, edges))]


def span_of(values: Coordinates, floor: float | None = None) -> tuple[float, float]:
    """The lower and upper limit of an axis that holds the values. They are never equal."""
    known = [value for value in values if value is not None] or [0.0, 1.0]
    low, high = min(known) if floor is None else floor, max(known)
    if high - low > 1e-9 * max(abs(high), abs(low), 1e-200):
        return low, high
    room = abs(high) * 0.05 or 1.0
    return (low - room if floor is None else low), high + room
