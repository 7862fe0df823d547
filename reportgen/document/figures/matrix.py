"""Confusion matrices, as tables shaded by share of the row: by count, a rare class would vanish."""

from typing import NamedTuple

from reportgen.document import numbers
from reportgen.document.blocks import Figure
from reportgen.document.cells import Matrix, Tile
from reportgen.document.context import Context
from reportgen.document.locale import shortened, width_of
from reportgen.document.palette import shade

MOST_CLASSES = 20
MOST_WITH_SHARES = 6
OUTCOMES = {
    (True, True): "caught",
    (True, False): "missed",
    (False, True): "false_alarms",
    (False, False): "cleared",
}


class Room(NamedTuple):
    """About how many characters fit."""

    heads: int  # across all the column heads
    counts: int  # across a row of cells
    name: int  # in a row's head


THIRD, HALF, FULL = Room(26, 20, 28), Room(38, 42, 28), Room(76, 100, 72)


def figure(context: Context, id: str, name: str, room: Room, caption: str) -> Figure:
    say, confusion = context.say, context.models[name].confusion
    labels, classes = confusion.labels, context.data.classes
    widest = len(numbers.amount(max(map(max, confusion.matrix))))
    rounded = widest * len(labels) > room.counts
    tiles = [
        [
            _tile(context, (actual, predicted), weight, total, rounded=rounded)
            for predicted, weight in zip(labels, row, strict=True)
        ]
        for actual, row in zip(labels, confusion.matrix, strict=True)
        for total in [sum(row)]
        if actual in classes  # invalid answers have a column, but no row
    ]
    row_heads = heads = [shortened(context.names.answer(label), room.name) for label in labels]
    if not heads_fit(heads, room):
        # The columns refer to the rows by letter, which cannot be mistaken for a class's number.
        keys = [chr(ord("A") + index) for index in range(len(heads))]
        row_heads, heads = [f"{key} · {head}" for key, head in zip(keys, heads, strict=True)], keys
    is_lettered_invalid = len(labels) > len(classes) and heads != row_heads
    notes = (
        say("errors.matrix.last_column") if is_lettered_invalid else None,
        say.if_any("errors.matrix.invalid_as_wrong")
        if name in context.data.invalid_answers
        else None,
        say("abstention.in_matrix")
        if (abstain := context.config.models[name].abstain) and not abstain.class_
        else None,
        say("errors.matrix.weighted") if context.data.weighted else None,
        say("errors.matrix.rounded") if rounded else None,
    )
    row_heads = row_heads[: len(tiles)]
    title = context.phrases.titled(say("errors.matrix.title"), name, room.name + 2)
    return Figure(title, say.joined(caption, *notes), matrix=Matrix(row_heads, heads, tiles), id=id)


def heads_fit(labels: list[str], room: Room) -> bool:
    return max(map(width_of, labels)) * len(labels) <= room.heads


def _tile(
    context: Context, cell: tuple[str, str], weight: float, total: float, *, rounded: bool
) -> Tile:
    share = weight / total if total else 0.0
    text = numbers.compact(weight) if rounded else numbers.amount(weight)
    sub = numbers.percent(share) if total and len(context.data.classes) <= MOST_WITH_SHARES else ""
    if positive := context.data.positive_label:
        outcome = OUTCOMES[cell[0] == positive, cell[1] == positive]
        if outcome == "false_alarms" and weight == 1:
            outcome = "false_alarm"
        sub = f"{context.say(f'errors.{outcome}')}\n{sub}"
    elif not weight:
        text, sub = "·", ""
    return Tile(text, sub, *shade(share))
