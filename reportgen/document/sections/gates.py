"""Every gate, when page 1 has no room for them all, and the slices that gates skipped."""

from dataclasses import replace

from reportgen.document.blocks import Section, lead_in, present
from reportgen.document.context import Context
from reportgen.document.gates import gates_table, skipped_slices_table
from reportgen.document.overview import MOST_GATES

PLACE = 50
MOST_ROWS = 60


def section(context: Context) -> Section | None:
    if len(context.result.gates) <= MOST_GATES and not context.result.skipped_slices:
        return None
    tested = gates_table(context, MOST_ROWS, id="gates-table") if context.result.gates else None
    blocks = present(
        lead_in(context.say("gates.intro")),
        tested and replace(tested, title=context.say("gates.table_title")),
        skipped_slices_table(context),
    )
    return Section("gates", context.phrases.period_heading("gates.all"), blocks)
