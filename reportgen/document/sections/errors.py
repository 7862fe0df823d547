"""Where the models go wrong: confusion matrices, the commonest mistakes, overlapping scores."""

from typing import NamedTuple

from reportgen.document import numbers
from reportgen.document.blocks import (
    Block,
    Cell,
    Column,
    Figure,
    FigureRow,
    Group,
    Matrix,
    Paragraph,
    Section,
    Table,
    Tile,
    block_id,
    lead_in,
    present,
    text_column,
)
from reportgen.document.chart import shade
from reportgen.document.context import Context
from reportgen.document.exhibits import figure, model_cell
from reportgen.document.locale import shortened, width_of
from reportgen.document.sections import threshold
from reportgen.document.sections.threshold import is_logarithmic, score_histogram
from reportgen.document.task_wording import outcomes_by_class
from reportgen.document.wanted import by_model, is_review, open_about
from reportgen.result.model import BinaryOutcomes, Histogram, Threshold

# Confusion matrices, as tables shaded by share of the row: by count, a rare class would vanish.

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


THIRD, HALF, FULL = Room(26, 20), Room(38, 42), Room(76, 100)


def matrix_figure(context: Context, id: str, name: str, room: Room, caption: str) -> Figure:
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
    row_heads = heads = [shortened(context.names.answer(label, name)) for label in labels]
    if not heads_fit(heads, room):
        # The columns refer to the rows by letter, which cannot be mistaken for a class's number.
        keys = [chr(ord("A") + index) for index in range(len(heads))]
        row_heads, heads = [f"{key} · {head}" for key, head in zip(keys, heads, strict=True)], keys
    notes = (
        _last_column(context, name) if len(labels) > len(classes) else None,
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
    title = context.phrases.titled(say("errors.matrix.title"), name)
    return Figure(title, say.joined(caption, *notes), matrix=Matrix(row_heads, heads, tiles), id=id)


def _last_column(context: Context, name: str) -> str:
    """What the column after the classes holds, with the share of each kind if it has two."""
    invalid, coverage = (
        context.result.estimate(name, metric).value for metric in ("invalid_rate", "coverage")
    )
    key = f"abstention.last_column.{context.names.other_answers(name)}"
    return context.say(key, invalid=invalid, abstained=None if coverage is None else 1 - coverage)


def heads_fit(labels: list[str], room: Room) -> bool:
    """A head may wrap between its words, onto a second line."""
    widths = (max(width_of(label) // 2 - 1, *map(width_of, label.split(" "))) for label in labels)
    return max(widths) * len(labels) <= room.heads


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


# Errors in tables: the commonest mistakes, and the four counts of each model or class.


def mistakes_figure(context: Context, name: str, most: int, *, small: bool = False) -> Figure:
    """The commonest mistakes. A `small` one is for page 1."""
    say = context.say
    rows = [
        [
            Cell(shortened(mistake.actual)),
            Cell(shortened(context.names.answer(mistake.predicted, name))),
            Cell(numbers.amount(mistake.weight)),
            Cell(numbers.percent(mistake.share)),
        ]
        for mistake in context.models[name].mistakes[:most]
    ]
    columns = [
        text_column(say("errors.mistakes.actual")),
        text_column(say("common.predicted")),
        Column(say("errors.weight" if context.data.weighted else "common.row_count"), 19),
        Column(say("common.share"), 17),
    ]
    return Figure(
        context.phrases.titled(say("errors.mistakes.title"), name),
        say("errors.mistakes.short_caption" if small else "errors.mistakes.caption"),
        table=Table(columns, rows),
        id="summary-mistakes" if small else block_id("errors-mistakes", name),
    )


def counts_by_model(context: Context) -> Table:
    """Two classes: each model's threshold and confusion matrix, on one line."""
    say, rows = context.say, []
    for name in context.lineup.shown_best_first:
        model = context.models[name]
        threshold = model.threshold.value
        counts = model.confusion.outcomes(context.names.positive)
        rows.append(
            [
                model_cell(context, name, with_role=False),
                Cell(say("common.nothing") if threshold is None else numbers.threshold(threshold)),
                *(Cell(numbers.amount(count)) for count in counts),
            ]
        )
    columns = [
        text_column(say("common.model"), 34),
        Column(say("threshold.title")),
        *_count_columns(context),
    ]
    notes = [context.caveats.only_models(context.lineup.shown)]
    return Table(columns, rows, say("errors.all_models_title"), notes, id="errors-all-models")


def counts_by_class(context: Context, name: str) -> Table:
    """Multilabel: each class's threshold and confusion matrix, on one line."""
    say, model, labels = context.say, context.models[name], context.lineup.shown_classes(name)
    outcomes, own = outcomes_by_class(model), model.threshold.per_class
    rows = [
        [
            Cell(shortened(label, 44)),
            *([_threshold_cell(context, own.get(label))] if own else []),
            *(Cell(numbers.amount(count)) for count in outcomes[label]),
        ]
        for label in labels
    ]
    columns = [
        text_column(say("common.class"), 30),
        *([Column(say("threshold.title"))] if own else []),
        *_count_columns(context),
    ]
    total = len(context.data.classes)
    note = say.joined(
        say("multilabel.counts.caption"),
        say("errors.matrix.weighted") if context.data.weighted else None,
        say("multilabel.counts.some", count=len(labels), total=total)
        if len(labels) < total
        else None,
    )
    title = context.phrases.titled(say("multilabel.counts.title"), name)
    return Table(columns, rows, title, [note], id=block_id("errors-counts", name))


def _count_columns(context: Context) -> list[Column]:
    return [Column(context.say(f"errors.{each}").capitalize()) for each in BinaryOutcomes._fields]


def _threshold_cell(context: Context, own: Threshold | None) -> Cell:
    if own is None or own.value is None:
        return Cell(context.say("common.nothing"))
    if own.low is None or own.high is None or own.low == own.high:
        return Cell(numbers.threshold(own.value))
    low, high = numbers.threshold(own.low), numbers.threshold(own.high)
    key = "common.signed_range" if own.low < 0 else "common.range"
    interval = numbers.printed_range(context.say(key, low=low, high=high), low, high)
    return Cell(numbers.threshold(own.value), interval)


PLACE = 150
# Up to here a matrix fits half of the page, and shows the mistakes by itself.
SMALL_MATRIX = 5
MOST_MISTAKES = 8
MOST_MISTAKES_WITHOUT_MATRIX = 15


def wanted(context: Context) -> bool:
    return is_review(context) or bool(open_about(context, "confusion_matrix"))


def section(context: Context) -> Section | None:
    if not context.models:
        return None
    detailed = context.lineup.detailed
    is_crowded = context.data.positive_label and len(context.models) > 2
    parts = {
        name: [Group(_of_model(context, name), id=block_id("errors-model", name))]
        for name in detailed
    }
    blocks = present(
        counts_by_model(context) if is_crowded else None,
        *by_model(context, parts, "confusion_matrix"),
        Paragraph(context.caveats.only_models(detailed), "note", id="errors-note"),
    )
    return Section("errors", context.phrases.period_heading("errors.title"), blocks)


def _of_model(context: Context, name: str) -> list[Block]:
    say, model, classes = context.say, context.models[name], len(context.data.classes)
    if model.class_confusion:
        return _class_by_class(context, name)
    id, caption = block_id("errors-matrix", name), say("errors.matrix.caption")
    halves, wide, too_large = [], None, None
    if classes <= SMALL_MATRIX:
        halves.append(matrix_figure(context, id, name, HALF, caption))
    elif classes <= MOST_CLASSES:
        wide = matrix_figure(context, id, name, FULL, caption)
    else:
        too_large = say("errors.matrix.too_large", classes=classes)
    if classes > SMALL_MATRIX and model.mistakes:
        most = MOST_MISTAKES if wide else MOST_MISTAKES_WITHOUT_MATRIX
        halves.append(mistakes_figure(context, name, most))
    if model.histogram:
        halves.append(_scores(context, name, model.histogram))
    intro = say.joined(context.wording.errors(name, against_baseline=False), too_large)
    return present(lead_in(intro), wide, FigureRow(halves))


def _scores(context: Context, name: str, bins: Histogram) -> Figure:
    say = context.say
    caption = say("errors.histogram.caption")
    if is_logarithmic(bins):
        caption = say.joined(caption, say("errors.histogram.first_bin", edge=bins.edges[1]))
    chart = score_histogram(context, context.models[name], bins)
    title = context.phrases.titled(say("errors.histogram.title"), name)
    return figure(block_id("errors-scores", name), chart, title, caption)


def _class_by_class(context: Context, name: str) -> list[Block]:
    """A matrix for each class. No section tells of their thresholds, so this does."""
    say, model = context.say, context.models[name]
    intro = say.joined(
        context.wording.errors(name),
        context.wording.threshold_choice(name),
        threshold.tuning_rows(context, name),
        threshold.threshold_reason(context, model),
    )
    mistakes = mistakes_figure(context, name, MOST_MISTAKES) if model.mistakes else None
    return present(lead_in(intro), counts_by_class(context, name), mistakes)
