"""A few wrong rows, if the author asks for them, and the notice that page 1 then carries."""

from dataclasses import replace

from reportgen.document import numbers
from reportgen.document.blocks import (
    Cell,
    Column,
    Heading,
    Paragraph,
    Section,
    Table,
    lead_in,
    linked,
    text_column,
)
from reportgen.document.context import Context
from reportgen.document.exhibits import dash_cell
from reportgen.document.locale import shortened, width_of
from reportgen.result.report import Examples

PLACE = 155
LONGEST_CELL = 500
# A column's share of the table follows its longest text, within these lengths.
SHORT_TEXT, LONG_TEXT = 8, 70


def section(context: Context) -> Section | None:
    if not (examples := context.result.examples):
        return None
    say = context.say
    intro = lead_in(say("examples.intro"), id="examples-intro")
    return Section("examples", Heading(say("examples.title")), [intro, _table(context, examples)])


def notice(context: Context) -> Paragraph | None:
    """The warning for whoever passes the report on."""
    if not (examples := context.result.examples):
        return None
    text = context.say("examples.notice", count=len(examples.rows))
    return Paragraph(linked(text, "examples-table"), "notice", id="summary-holds-rows")


def _table(context: Context, examples: Examples) -> Table:
    say, rows = context.say, examples.rows
    columns: list[tuple[Column, list[Cell]]] = []
    for at, name in enumerate(examples.placed_by):
        head = shortened(name) if context.config.labels.id else say(f"examples.{name}")
        columns.append((text_column(head), [Cell(shortened(row.place[at])) for row in rows]))
    for at, name in enumerate(examples.columns):
        cells = [Cell(shortened(row.cells[at], LONGEST_CELL)) for row in rows]
        columns.append((text_column(shortened(name)), cells))
    actual = [_answer_cell(context, row.actual) for row in rows]
    columns.append((text_column(say("common.actual")), actual))
    for name in rows[0].predicted:
        model = context.phrases.model_heading(name)
        answers = [_answer_cell(context, row.predicted[name]) for row in rows]
        columns.append((text_column(say("common.predicted"), sub=model), answers))
        if name == examples.model and any(row.score is not None for row in rows):
            scores = [
                dash_cell(context) if row.score is None else Cell(numbers.threshold(row.score))
                for row in rows
            ]
            columns.append((Column(say("examples.score"), sub=model), scores))
    lengths = [max(width_of(cell.text) for cell in cells) for _, cells in columns]
    shares = [min(max(length, SHORT_TEXT), LONG_TEXT) for length in lengths]
    return Table(
        [
            replace(column, width=100 * share / sum(shares))
            for (column, _), share in zip(columns, shares, strict=True)
        ],
        list(zip(*(cells for _, cells in columns), strict=True)),
        context.phrases.titled(say("examples.table_title"), examples.model),
        [say("examples.note")],
        id="examples-table",
    )


def _answer_cell(context: Context, answer: str | None) -> Cell:
    if answer:
        return Cell(shortened(answer))
    return Cell(context.say("examples.abstained" if answer is None else "common.empty"), muted=True)
