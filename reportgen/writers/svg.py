"""A chart as SVG that can be one of many in a page: small, flat, and with ids of its own.

Each element costs the PDF as much as a line of text, so all the markers of a line are one path.
"""

from collections.abc import Iterator
from hashlib import sha256
from xml.etree.ElementTree import Element, SubElement, tostring

import numpy as np

from reportgen.document.chart import Chart
from reportgen.writers.chart_layout import (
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
    return {"d": f"{_path(fill.points)}z", "fill": fill.colour, "fill-opacity": f"{fill.opacity:g}"}


def _line(stroke: Stroke) -> Iterator[dict[str, str]]:
    pen = stroke.pen
    if pen.dash != "none":
        line = {"d": _path(stroke.points), "fill": "none", "stroke": pen.colour}
        if pen.dash in DASHES:
            line["stroke-dasharray"] = _numbers(*(part * pen.width for part in DASHES[pen.dash]))
        yield line | {"stroke-width": _numbers(pen.width)}
    if marker := marker_of(pen):
        centres = stroke.points[np.isfinite(stroke.points).all(axis=1)]
        outline = _outline(marker)
        yield {
            "d": "".join(f"M{_numbers(*centre)}{outline}" for centre in centres.tolist()),
            "fill": marker.fill,
            "stroke": marker.edge,
            "stroke-width": _numbers(marker.edge_width),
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


def _numbers(*values: float) -> str:
    return " ".join(f"{value:.2f}".rstrip("0").rstrip(".") for value in values)
