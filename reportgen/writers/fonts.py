"""The installed fonts that draw a text in a picture, where no viewer can supply them."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache

from matplotlib.font_manager import FontProperties, findSystemFonts, fontManager, get_font

from reportgen.errors import MachineError, quoted
from reportgen.writers.typesetting import font_package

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
