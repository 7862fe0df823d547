"""Widens a table's columns until its words fit, since neither the PDF nor Word does so by itself.

Lengths are in ems of the table's text.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from reportgen.document.blocks import Block, Cell, Figure, FigureRow, Group, SideBySide, Table
from reportgen.document.locale import width_of

# A name such as customer_support_escalation may wrap at its joints.
LONG_WORD = re.compile(r"[\w./…]{18}", re.ASCII)
JOINT = re.compile(r"(?<=[_/])(?=[A-Za-z])|(?<=[a-z]\.)(?=[A-Za-z])|(?<=[a-z]{2})(?=[A-Z][a-z])")
# Any line may end at a space, after a dash between words, and at a Chinese character.
LINE_END = re.compile(r"[ \t\n]+|(?<=–)|(?<=[a-z]-)(?=[A-Za-z])|(?<=[\u2e80-\uffef])")
# Of Arial and Liberation Sans, rounded up.
LETTERS = {
    0.23: "ijl'",
    0.28: "ftI.,:;/!|[]",
    0.34: "r()-“”",
    0.5: "cksvxyzJ",
    0.56: "abdeghnopquL0123456789_–#$?",
    0.73: "wABCDEFHKNPRSTUVXYZ",
    0.9: "mGMOQ%",
    1.02: "W@…",
}
LETTER_WIDTHS = {letter: width for width, letters in LETTERS.items() for letter in letters}
OTHER_LETTER = 0.62
BOLD = 1.12
KEY, GAUGE = 1.5, 5.0
SMALLER_TYPE = 0.82


@dataclass(frozen=True)
class Typeface:
    """How a format sets a table."""

    head: float  # how wide a column's head is, against the same text in a cell
    detail: float  # the same for a cell's second line
    padding: float
    wraps_at_joints: bool


PAGE_TYPE = Typeface(head=0.86, detail=0.83, padding=0.7, wraps_at_joints=True)
PAGE_WIDTH = 56.0  # that of A4, which is narrower than Letter
# By the number of things side by side; as in document.css.
SHARES_OF_PAGE = {1: 1.0, 2: 0.48, 3: 0.31}
NARROW_FIRST = (0.32, 0.62)


def fitted_to_page(blocks: Sequence[Block], room: float = PAGE_WIDTH) -> list[Block]:
    """The same blocks, with each table fitted to its part of the page."""
    return [_fitted_block(block, room) for block in blocks]


def _fitted_block(block: Block, room: float) -> Block:
    match block:
        case Table(look="hashes"):  # in a smaller type of their own, which leaves them room
            return block
        case Table():
            return fitted(block, room, PAGE_TYPE)
        case Figure():
            return _fitted_figure(block, room)
        case FigureRow(figures=figures):
            across = 2 if block.in_pairs else max(len(figures), 2)
            each = room * SHARES_OF_PAGE.get(across, 1 / across)
            return replace(block, figures=[_fitted_figure(figure, each) for figure in figures])
        case SideBySide(sides=sides):
            shares = NARROW_FIRST if block.narrow_first else [SHARES_OF_PAGE[len(sides)]] * 3
            rooms = (room * share for share in shares)
            return replace(block, sides=list(map(fitted_to_page, sides, rooms)))
        case Group():
            return replace(block, blocks=fitted_to_page(block.blocks, room))
    return block


def _fitted_figure(figure: Figure, room: float) -> Figure:
    return replace(figure, table=figure.table and fitted(figure.table, room, PAGE_TYPE))


def fitted(table: Table, room: float, face: Typeface) -> Table:
    """The table with a width for every column, in per cent.

    A column that is too narrow takes from those with room to spare. If there is too little, the
    type is made smaller. Only if that is not enough either do the very longest words break.
    """
    given = [column.width for column in table.columns]
    rest = max(100 - sum(filter(None, given)), 10) / max(given.count(None), 1)
    wanted = [width or rest for width in given]
    wanted = [each * room / sum(wanted) for each in wanted]
    words = [_widest_word(table, at, face) for at in range(len(given))]
    is_crowded = sum(words) + face.padding * len(words) > room
    least = [each * (SMALLER_TYPE if is_crowded else 1) + face.padding for each in words]
    columns = [
        replace(column, width=round(width * 100 / room, 2))
        for column, width in zip(table.columns, widened(wanted, least), strict=True)
    ]
    return replace(table, columns=columns, is_crowded=is_crowded, words_fit=sum(least) <= room)


def widened(wanted: Sequence[float], least: Sequence[float]) -> list[float]:
    """Widths with the sum of `wanted` that are at least `least`; failing that, the widest give way.

    >>> widened([10, 20, 30], [16, 10, 10])
    [16.0, 18.0, 26.0]
    >>> widened([20, 20, 20], [10, 70, 40])
    [10, 25.0, 25.0]
    """
    room = sum(wanted)
    if sum(least) >= room:
        rising = sorted(least)
        widest = max((room - sum(rising[:n])) / (len(least) - n) for n in range(len(least)))
        return [min(each, widest) for each in least]
    spare = [max(width - needed, 0) for width, needed in zip(wanted, least, strict=True)]
    kept = (room - sum(least)) / sum(spare)
    return [needed + kept * extra for needed, extra in zip(least, spare, strict=True)]


def _widest_word(table: Table, at: int, face: Typeface) -> float:
    widths = [_of_cell(row[at], 1, face) for row in table.rows]
    return max([_of_cell(table.heads[at], face.head, face), *widths])


def _of_cell(cell: Cell, size: float, face: Typeface) -> float:
    if cell.gauge:
        return GAUGE
    text = cell.text
    if face.wraps_at_joints and LONG_WORD.search(text):
        text = JOINT.sub(" ", text)
    main = word_width(text) * size * (BOLD if cell.strong or cell.status else 1)
    before = KEY if cell.pen or cell.status else 0
    return max(before + main, word_width(f"{cell.sub} {cell.aside}") * face.detail)


def word_width(text: str) -> float:
    """The width of the widest part of the text that must stay on one line.

    >>> word_width("ink well")
    1.75
    """
    return max(
        round(sum(LETTER_WIDTHS.get(each) or OTHER_LETTER * width_of(each) for each in word), 2)
        for word in LINE_END.split(text)
    )
