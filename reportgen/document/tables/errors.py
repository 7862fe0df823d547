"""Errors in tables: the commonest mistakes, and the four counts of each model or class."""

from reportgen.document import numbers
from reportgen.document.blocks import Figure, Table, block_id
from reportgen.document.cells import Cell, Column, text_column
from reportgen.document.context import Context
from reportgen.document.locale import shortened
from reportgen.document.phrases import LONGEST_IN_TITLE
from reportgen.document.tables.common import model_cell
from reportgen.document.task_wording import outcomes_by_class
from reportgen.result.model import BinaryOutcomes, Threshold


def mistakes_figure(context: Context, name: str, most: int, *, small: bool = False) -> Figure:
    """The commonest mistakes. A `small` one is for page 1."""
    say, longest = context.say, 15 if small else 26
    rows = [
        [
            Cell(shortened(mistake.actual, longest)),
            Cell(shortened(context.names.answer(mistake.predicted), longest)),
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
        context.phrases.titled(
            say("errors.mistakes.title"), name, 30 if small else LONGEST_IN_TITLE
        ),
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
    return Table(columns, rows, notes=notes, id="errors-all-models")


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
