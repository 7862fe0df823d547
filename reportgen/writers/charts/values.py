"""What a reader can read off a chart, with the place of each value, for templates/charts.js.

Every value is a point of the chart's own data, printed as in the tables. None is interpolated.
"""

import json
from collections.abc import Iterator
from math import ceil, floor, log10

from markupsafe import Markup

from reportgen.document import numbers
from reportgen.document.chart import GUIDE, Area, Axis, Chart, Line, Pen, Reading
from reportgen.document.locale import UNPRINTABLE
from reportgen.writers.charts.layout import ChartLayout
from reportgen.writers.theme import themed

# Long curves share this many values, which bounds the page's size. A trend keeps every period.
MOST_IN_CHART = 240
FEWEST_ON_CURVE = 20
IN_ATTRIBUTE = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", "'": "&#39;"})


def values_of(chart: Chart) -> Markup:
    """The chart's values as JSON, for an attribute in single quotes.

    A place is an x with its text. A series has stops, each a place's index, a y and its text.
    A level, such as a limit, holds from one x to another.
    """
    layout = ChartLayout(chart)
    places: dict[tuple[int, str], int] = {}
    series = []
    for name, pen, readings in _series(chart):
        points = layout.points([each.x for each in readings], [each.y for each in readings])
        points[:, 1] = points[:, 1].clip(layout.top, layout.bottom)
        stops = [
            [places.setdefault((round(x), each.place), len(places)), round(y), each.value]
            for (x, y), each in zip(points.tolist(), readings, strict=True)
        ]
        # Bars that stand under the axis's 0 do not measure what its label says.
        apart = {"is_apart": True} if pen.marker == "area" and chart.y.low < 0 else {}
        series += [{"name": name, "stops": stops, **_key(pen), **apart}] if stops else []
    levels = [
        {"name": name, "text": text, **_key(pen)}
        | {"span": layout.points(ends, [chart.y.low] * 2)[:, 0].round().tolist()}
        for name, pen, ends, text in _levels(chart)
    ]
    found = {"x": chart.x.label, "y": chart.y.label, "places": [*places], "series": series}
    text = json.dumps(found | {"levels": levels}, ensure_ascii=False, separators=(",", ":"))
    return Markup(UNPRINTABLE.sub("", text).translate(IN_ATTRIBUTE))


def _key(pen: Pen) -> dict[str, str]:
    return {
        "key": str(pen.marker if pen.dash == "none" else pen.dash),
        "colour": themed(pen.colour),
    }


def _series(chart: Chart) -> Iterator[tuple[str, Pen, list[Reading]]]:
    lines = [line for line in chart.lines if len(line.x) and not line.is_whiskers]
    curves = [line for line in lines if len(line.x) > 2 or line.pen.marker or line.steps]
    rules = [line for line in lines if line not in curves and line.x[0] == line.x[-1]]
    most = max(MOST_IN_CHART // max(sum(len(each.x) > 2 for each in curves), 1), FEWEST_ON_CURVE)
    marked = {line.x[0] for line in rules}
    for line in lines:
        name = _name(chart, line)
        if line.readings is not None:
            yield name, line.pen, [*line.readings]
        elif line in rules and name:
            x, top = line.x[0], line.y[-1] or 0.0
            yield name, line.pen, [Reading(x, top, _text(chart.x, x), "")]
        elif line in curves or (name and line.y[0] != line.y[-1] and line.pen != GUIDE):
            yield name, line.pen, _along(chart, line, most, marked)
    for area in chart.areas:
        if area.readings:
            yield area.name or area.label, _pen_of(area), [*area.readings]


def _name(chart: Chart, line: Line) -> str:
    """Its own name or, for bare markers, those of the curve and the key that they match."""
    if line.title or line.pen.dash != "none":
        return line.title
    pen, named = line.pen, [each for each in chart.lines if each.title]
    curves = (each for each in named if each.pen.colour == pen.colour and each.pen.dash != "none")
    keys = (each for each in named if each.pen.marker == pen.marker and not len(each.x))
    return " · ".join(each.title for each in (next(curves, None), next(keys, None)) if each)


def _along(chart: Chart, line: Line, most: int, marked: set[float]) -> list[Reading]:
    """The line's points that are on the axis. Of a long curve: evenly many, and those `marked`."""
    inside = [at for at, x in enumerate(line.x) if chart.x.low <= x <= chart.x.high]
    step = 1 if chart.x.names or line.pen.marker else ceil(len(inside) / most) or 1
    kept = {*inside[::step], *inside[-1:], *(at for at in inside if line.x[at] in marked)}
    intervals, readings = _intervals(chart, line), []
    for at in sorted(kept):
        if (y := line.y[at]) is not None:
            value = _text(chart.y, y)
            if intervals and (interval := _range(chart.y, *intervals[at])):
                value += f" ({interval})"
            readings.append(Reading(line.x[at], y, _text(chart.x, line.x[at]), value))
    return readings


def _intervals(chart: Chart, line: Line) -> list[tuple[float | None, float | None]]:
    """The ends at each point: of the whiskers just before the line, or of the band along it."""
    at = next(at for at, each in enumerate(chart.lines) if each is line)
    if at and (whiskers := chart.lines[at - 1]).is_whiskers:
        return list(zip(whiskers.y[::3], whiskers.y[1::3], strict=True))
    for area in chart.areas:
        if area.colour == line.pen.colour and not area.label and [*area.x] == [*line.x]:
            return list(zip(area.low, area.high, strict=True))
    return []


def _levels(chart: Chart) -> Iterator[tuple[str, Pen, list[float], str]]:
    for line in chart.lines:
        is_level = len(line.x) == 2 and line.x[0] != line.x[1] and line.y[0] == line.y[1]
        if (
            is_level
            and line.title
            and not (line.pen.marker or line.steps)
            and line.y[0] is not None
        ):
            yield line.title, line.pen, [*line.x], _text(chart.y, line.y[0])
    for area in chart.areas:
        if area.label and len(area.x) == 2 and not area.readings:
            yield area.label, _pen_of(area), [*area.x], _range(chart.y, area.low[0], area.high[0])


def _pen_of(area: Area) -> Pen:
    return Pen(area.colour, "none", "area")


def _range(axis: Axis, low: float | None, high: float | None) -> str:
    if low is None or high is None:
        return ""
    return (" – " if low < 0 else "–").join(_text(axis, end) for end in (low, high))


def _text(axis: Axis, value: float) -> str:
    if axis.names:
        return axis.names[ceil(value)]  # a mark between two periods is about the later one
    if axis.format != "number":
        return numbers.percent(value) if axis.format == "percent" else numbers.threshold(value)
    reach = max(abs(axis.low), abs(axis.high)) or 1
    if reach >= 100 or (reach >= 1.5 and value == round(value)):
        return numbers.amount(value)
    return numbers.decimal(value, max(numbers.DECIMALS, 2 - floor(log10(reach))))
