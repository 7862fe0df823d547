"""The cells, gauges and captioned charts that many sections have."""

from collections.abc import Iterable, Mapping

from reportgen.core.estimate import Estimate
from reportgen.document import numbers
from reportgen.document.blocks import Cell, Column, Figure, Gauge, Panel
from reportgen.document.chart import Axis, Chart, shared_legend, span_of
from reportgen.document.context import Context
from reportgen.document.locale import shortened
from reportgen.result.breakdowns import Pooled

# The cells and columns that many tables have.


def estimate_cell(
    context: Context,
    metric: str,
    estimate: Estimate | None,
    *,
    strong: bool = False,
    signed: bool = False,
    with_total: bool = False,
) -> Cell:
    """A value over its interval. `with_total` adds a payoff's total, or its own threshold."""
    if estimate is None:
        return dash_cell(context)
    if estimate.value is None:
        return Cell(context.say("common.undefined"), muted=True)
    text = context.format.number(metric, estimate.value, signed=signed)
    total = ""
    if with_total and estimate.total is not None:
        total = context.say("own_metrics.payoff.total", total=numbers.amount(estimate.total))
    elif with_total and estimate.threshold is not None:
        found = numbers.threshold(estimate.threshold)
        total = context.say("own_metrics.at_threshold.found", threshold=found)
    if isinstance(estimate, Pooled) and estimate.bias:
        entry = context.metrics[metric]
        unbiased = min(max(estimate.value - estimate.bias, entry.lowest), entry.highest)
        total = context.say("across.unbiased", value=context.format.number(metric, unbiased))
    return Cell(text, context.format.interval(metric, estimate, signed=signed), total, strong)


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


# Estimates drawn in a table's cells, all on one axis.


class SharedAxis:
    def __init__(self, estimates: Iterable[Estimate], *marks: float | None) -> None:
        ends = (end for each in estimates for end in (each.value, each.low, each.high))
        self.low, self.high = span_of([*marks, *ends])

    def column(self, context: Context, width: float) -> Column:
        head = context.say("slices.scale", low=f"{self.low:.2f}", high=f"{self.high:.2f}")
        return Column(head, width, axis=Axis("", self.low, self.high))

    def cell(self, estimate: Estimate, guide: float | None, colour: str) -> Cell:
        """A dot on its interval, beside a vertical line at `guide`."""
        if estimate.value is None:
            return Cell()
        dot, low, high, line = (
            None if value is None else (value - self.low) / (self.high - self.low)
            for value in (estimate.value, estimate.low, estimate.high, guide)
        )
        return Cell(gauge=Gauge(dot, low, high, line, colour))


def farthest_from_zero(differences: Iterable[Estimate]) -> float:
    ends = (end for each in differences for end in (each.value, each.low, each.high))
    return max((abs(end or 0) for end in ends), default=0)


def difference_gauge(
    difference: Estimate, reach: float, colour: str, *, higher_is_better: bool = True
) -> Gauge:
    """A difference on an axis from -`reach` to `reach`, with the better side to the right."""
    scale = (0.5 if higher_is_better else -0.5) / (reach or 1)
    ends = (difference.value, difference.low, difference.high)
    value, *interval = (None if end is None else 0.5 + end * scale for end in ends)
    low, high = interval if higher_is_better else interval[::-1]
    return Gauge(value, low, high, guide=0.5, colour=colour)


# Charts under a caption.


def figure(id: str, chart: Chart, title: str, caption: str) -> Figure:
    return Figure(title, caption, [Panel(chart)], chart.legend, id=id)


def panels(id: str, charts: Mapping[str, Chart], title: str, caption: str) -> Figure:
    """Several small charts, each under its heading, with one legend."""
    headed = [Panel(chart, heading) for heading, chart in charts.items()]
    return Figure(title, caption, headed, shared_legend(charts.values()), id=id)
