"""The cells and columns that many tables have."""

from reportgen.document import numbers
from reportgen.document.cells import Cell, Column
from reportgen.document.context import Context
from reportgen.document.locale import shortened
from reportgen.estimate import Estimate


def estimate_cell(
    context: Context,
    metric: str,
    estimate: Estimate | None,
    *,
    strong: bool = False,
    signed: bool = False,
) -> Cell:
    """A value over its interval."""
    if estimate is None:
        return dash_cell(context)
    if estimate.value is None:
        return Cell(context.say("common.undefined"), muted=True)
    text = context.format.number(metric, estimate.value, signed=signed)
    return Cell(text, context.format.interval(metric, estimate, signed=signed), strong=strong)


def dash_cell(context: Context) -> Cell:
    """A dash, for a value that does not apply, as against one that is undefined."""
    return Cell(context.say("common.nothing"), muted=True)


def status_cell(context: Context, status: str | None) -> Cell:
    return Cell(context.say(f"common.status.{status}"), status=status) if status else Cell()


def model_cell(context: Context, name: str, *, with_role: bool = True) -> Cell:
    is_baseline = with_role and context.lineup.several and name == context.result.baseline
    sub = context.say("common.baseline") if is_baseline else ""
    return Cell(shortened(name), sub, pen=context.lineup.pens[name])


def model_column(context: Context, name: str) -> Column:
    cell = model_cell(context, name)
    return Column(cell.text, sub=cell.sub, pen=cell.pen if context.lineup.several else None)


def count_width(context: Context, usual: float, share_of_page: float = 1) -> float:
    """Per cent of a table for a column of row counts. A digit takes 1% of the page."""
    return max(usual, (len(numbers.amount(context.data.account.read)) + 0.5) / share_of_page)


def rows_column(context: Context, usual: float, share_of_page: float = 1) -> Column:
    return Column(context.say("common.row_count"), count_width(context, usual, share_of_page))
