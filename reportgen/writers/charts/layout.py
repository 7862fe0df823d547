"""Where each part of a chart goes, in points from its top left corner.

The page's SVG and the pictures that stand alone both draw from this. Legends are left to them,
since names must wrap there.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import ceil, floor, log10
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from reportgen.document.chart import GREY, Area, Axis, Chart, Coordinates, Line, Pen

Points = NDArray[np.float64]  # one row of x and y for each; a row with NaN is a gap
Alignment = Literal["left", "center", "right"]

FONT_SIZE = 7.2
TEXT_COLOUR = "#4a5663"
GRID_COLOUR = "#e8ecf0"
DASHES = {"dashed": (3.5, 1.5), "dotted": (1.2, 1.3)}  # on and off, in widths of the line
MARKERS = {
    "dot": ("circle", 4.6),
    "ring": ("circle", 3.6),
    "diamond": ("diamond", 3.6),
    "cross": ("cross", 7.0),
}
GAP = (np.nan, np.nan)


@dataclass(frozen=True)
class Stroke:
    points: Points
    pen: Pen
    is_clipped: bool = False


@dataclass(frozen=True)
class Fill:
    points: Points
    colour: str
    opacity: float
    is_clipped: bool = False


@dataclass(frozen=True)
class Label:
    x: float
    y: float  # of its baseline
    text: str
    align: Alignment = "center"
    reads_upwards: bool = False


@dataclass(frozen=True)
class MarkerStyle:
    shape: str  # circle, diamond or cross
    size: float
    fill: str
    edge: str
    edge_width: float


def marker_of(pen: Pen) -> MarkerStyle | None:
    """The style of a marker, which is a little smaller on a line than on its own."""
    if pen.marker is None:
        return None
    shape, size = MARKERS[pen.marker]
    size *= 1 if pen.dash == "none" else 0.8
    if pen.marker in ("ring", "diamond"):
        return MarkerStyle(shape, size, fill="white", edge=pen.colour, edge_width=0.9)
    return MarkerStyle(shape, size, fill=pen.colour, edge="white", edge_width=0.5)


class ChartLayout:
    """`left`, `right`, `top` and `bottom` bound the plot. A clipped shape must be cut off there."""

    def __init__(self, chart: Chart) -> None:
        self._chart = chart
        width, height = chart.size
        self._x_ticks, self._y_ticks = _ticks(chart.x, 5 if width > 200 else 3), _ticks(chart.y, 5)
        widest_y_tick = max(map(len, self._y_ticks.values()), default=0)
        last_x_tick = ["", *self._x_ticks.values()][-1]
        self.left = 6 + 4.2 * widest_y_tick + (11 if chart.y.label else 0)
        self.right = width - max(6, 2.1 * len(last_x_tick))
        self.top, self.bottom = 4.0, height - (24 if chart.x.label else 14)

    def shapes(self) -> Iterator[Stroke | Fill]:
        """The shapes to draw, from back to front."""
        yield from self._frame()
        yield from filter(None, map(self._fill, self._chart.areas))
        lines = sorted(self._chart.lines, key=lambda line: line.pen.marker is not None)
        yield from map(self._stroke, lines)

    def labels(self) -> Iterator[Label]:
        chart = self._chart
        for x, text in zip(self._across([*self._x_ticks]), self._x_ticks.values(), strict=True):
            yield Label(x, self.bottom + 10, text)
        for y, text in zip(self._down([*self._y_ticks]), self._y_ticks.values(), strict=True):
            yield Label(self.left - 3, y + 2.5, text, "right")
        if chart.x.label:
            yield Label((self.left + self.right) / 2, chart.size[1] - 3, chart.x.label)
        if chart.y.label:
            yield Label(7.5, (self.top + self.bottom) / 2, chart.y.label, reads_upwards=True)

    def _frame(self) -> Iterator[Stroke]:
        grid: list[tuple[float, float]] = []
        for y in self._down([*self._y_ticks]):
            grid += [(self.left, y), (self.right, y), GAP]
        axis = [(self.left, self.bottom), (self.right, self.bottom)]
        for x in self._across([*self._x_ticks]):
            axis += [GAP, (x, self.bottom), (x, self.bottom + 2)]
        for points, colour in ((grid, GRID_COLOUR), (axis, GREY)):
            yield Stroke(np.reshape(points, (-1, 2)), Pen(colour, width=0.6))

    def _fill(self, area: Area) -> Fill | None:
        low, high = self.points(area.x, area.low), self.points(area.x, area.high)
        is_known = np.isfinite(low + high).all(axis=1)
        if not is_known.any():
            return None
        outline = np.concatenate([low[is_known], high[is_known][::-1]])
        return Fill(outline, area.colour, area.opacity, self._strays(outline))

    def _stroke(self, line: Line) -> Stroke:
        points = self.points(line.x, line.y)
        if line.steps:
            x, y = np.repeat(points, 2, axis=0).T
            points = np.column_stack([x[1:], y[:-1]])
        return Stroke(points, line.pen, self._strays(points))

    def _strays(self, points: Points) -> bool:
        """Whether a shape leaves the plot. Only those are clipped, which is costly in the PDF."""
        x, y = points.T
        return bool(np.any((x < self.left) | (x > self.right) | (y < self.top) | (y > self.bottom)))

    def points(self, x: Coordinates, y: Coordinates) -> Points:
        """Where these values of the two axes lie."""
        return np.column_stack([self._across(x), self._down(y)])

    def _across(self, values: Coordinates) -> NDArray[np.float64]:
        return self.left + (self.right - self.left) * _shares(self._chart.x, values)

    def _down(self, values: Coordinates) -> NDArray[np.float64]:
        return self.bottom - (self.bottom - self.top) * _shares(self._chart.y, values)


def _shares(axis: Axis, values: Coordinates) -> NDArray[np.float64]:
    """How far along the axis each value lies, from 0 to 1."""
    array = np.array([axis.low, axis.high, *values], dtype=float)
    if axis.log:
        array = np.log10(np.maximum(array, 1e-300))
    low, high = array[:2]
    shares = (array[2:] - low) / (high - low) if high != low else array[2:] - low + 0.5
    # A little room at each end, so that a line along an edge keeps its whole width.
    return np.asarray((shares + 0.02) / 1.04)


def _ticks(axis: Axis, most_steps: int) -> dict[float, str]:
    """Each tick's value, and its text."""
    if axis.ticks is not None:
        values = list(axis.ticks)
    elif axis.log:
        values = _powers_of_ten(axis.low, axis.high)
    else:
        values = _round_numbers(axis.low, axis.high, most_steps)
    return {
        value: axis.label_at(float(value))
        for value, share in zip(values, _shares(axis, values), strict=True)
        if 0 <= share <= 1
    }


def with_more_ticks(axis: Axis, least: int) -> Axis:
    """The axis with at least so many round ticks, unless its ticks are names or powers of ten.

    >>> with_more_ticks(Axis(ticks=(0, 0.5, 1)), 4).ticks[:3]
    [0.0, 0.2, 0.4]
    """
    if axis.log or axis.tick_labels is not None or not axis.high > axis.low:
        return axis
    if axis.ticks is not None and tuple(axis.ticks) != (0, 0.5, 1):  # they were chosen for a reason
        return axis
    for most_steps in range(least, 3 * least):
        ticks = _round_numbers(axis.low, axis.high, most_steps)
        ticks = [each for each in ticks if axis.low - 1e-12 <= each <= axis.high + 1e-12]
        if len(ticks) >= least:
            break
    return replace(axis, ticks=ticks)


def _powers_of_ten(low: float, high: float) -> list[float]:
    """Ticks for a log axis: up to five powers of ten, and their triples if under three."""
    powers = range(floor(log10(high) + 1e-9), ceil(log10(low) - 1e-9) - 1, -1)
    if len(powers) >= 3:
        return [10.0**power for power in powers[:: ceil(len(powers) / 5)]][::-1]
    decades = range(floor(log10(low)), ceil(log10(high)) + 1)
    return [step * 10.0**power for power in decades for step in (1, 3)]


def _round_numbers(low: float, high: float, most_steps: int) -> list[float]:
    """Multiples of 1, 2 or 5 times a power of ten. At least two lie between `low` and `high`."""
    if not high > low:
        return [low]
    finest = (high - low) / most_steps
    decade = 10.0 ** floor(log10(finest))
    steps = [decade * factor for factor in (0.5, 1, 2, 5, 10)]
    widest = next(step for step in steps if step >= finest * (1 - 1e-9))
    step = max(
        step
        for step in steps
        if step <= widest and floor(high / step + 1e-9) > ceil(low / step - 1e-9)
    )
    return [count * step for count in range(floor(low / step), ceil(high / step) + 1)]
