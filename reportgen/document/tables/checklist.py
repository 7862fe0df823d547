"""The checklist as page 1's table."""

from reportgen.document.blocks import Table
from reportgen.document.cells import Cell, text_column
from reportgen.document.context import Context
from reportgen.document.evidence import to_item
from reportgen.document.sentences import checklist
from reportgen.document.tables.common import status_cell


def checklist_table(context: Context) -> Table | None:
    """The checklist with its evidence. In monitoring, only the items that are open."""
    if not context.models:
        return None
    say, focus = context.say, context.lineup.focus
    rows = [
        [
            status_cell(context, answer.status),
            Cell(to_item(f"{number}. {answer.name}", answer.item), strong=True),
            Cell(
                context.phrases.about(
                    None if answer.model == focus else answer.model, answer.evidence
                )
            ),
        ]
        for number, answer in enumerate(checklist.answers(context), 1)
        if context.result.monitor is None or answer.status in ("warn", "fail")
    ]
    columns = [
        text_column(say("gates.result"), 12),
        text_column(say("checklist.item"), 21),
        text_column(say("checklist.evidence")),
    ]
    scope = say("checklist.numbers_of", model=focus) if context.lineup.several else ""
    return Table(columns, rows, scope=scope, id="summary-checklist") if rows else None
