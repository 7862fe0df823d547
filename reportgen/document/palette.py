"""Colours. Lines differ in dash as well as hue, and the hues suit colour-blind readers."""

from dataclasses import dataclass
from typing import Literal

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
