"""The page's colours by name, so that on a screen each is a CSS variable that a theme can set.

The style sheets hold plain colours, which the PDF reads faster. styles/dark.css sets the variables.
"""

import re

from markupsafe import Markup

from reportgen.document.chart import BLUE, GREY, HUES, INK, RED, SLATE
from reportgen.writers.charts.layout import GRID_COLOUR, TEXT_COLOUR

PENS = {
    **{hue: f"series-{number}" for number, hue in enumerate(HUES, 1)},
    INK: "ink",
    SLATE: "slate",
    GREY: "grey",
    RED: "red",
    GRID_COLOUR: "grid",
}
NAMES = PENS | {
    TEXT_COLOUR: "tick",
    "#fff": "paper",
    "#eef1f4": "desk",
    "#f8fafb": "panel",
    "#f4f6f8": "wash",
    "#e9edf1": "deep-wash",
    "#566270": "muted",
    "#8995a1": "rule",
    "#b9c2cb": "soft-rule",
    "#dfe4e9": "hairline",
    "#cfd6dd": "track",
    "#dde1e5": "band",
    "#17743d": "pass",
    "#935400": "warning",
    "#dd9a2b": "warning-edge",
    "#f1f4f7": "info-wash",
    "#edf7f0": "pass-wash",
    "#fdf6e7": "warning-wash",
    "#fdf0ee": "fail-wash",
    "#fff3c4": "highlight",
}
COLOUR = re.compile(r"#(?:[0-9a-f]{3}){1,2}\b")
PEN_RULES = Markup("".join(f"svg .{name}{{color:{colour}}}" for colour, name in PENS.items()))


def themed(css: str) -> str:
    """The CSS with each named colour as a variable, which falls back to that colour.

    >>> themed("color:#1c2733;background:#123456")
    'color:var(--ink,#1c2733);background:#123456'
    """

    def variable(found: re.Match[str]) -> str:
        return f"var(--{NAMES[found[0]]},{found[0]})" if found[0] in NAMES else found[0]

    changed = COLOUR.sub(variable, str(css))
    return Markup(changed) if isinstance(css, Markup) else changed


def classes(kind: str, colour: str) -> dict[str, str]:
    """The class attribute of a chart's shape. One in a colour of its own keeps that colour."""
    return {"class": f"{kind} {PENS[colour]}"} if colour in PENS else {}


def depth_of(background: str) -> float:
    """How far a matrix's cell is from white to blue, from 0 to 1.

    >>> depth_of("#ffffff"), depth_of(BLUE)
    (0.0, 1.0)
    """
    return round((255 - int(background[1:3], 16)) / (255 - int(BLUE[1:3], 16)), 2)
