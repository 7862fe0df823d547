"""Estimates drawn in a table's cells, all on one axis."""

from collections.abc import Iterable

from reportgen.document.cells import Cell, Column, Gauge
from reportgen.document.chart import span_of
from reportgen.document.context import Context
from reportgen.estimate import Estimate


class SharedAxis:
    def __init__(self, estimates: Iterable[Estimate], *marks: float | None) -> None:
        ends = (end for each in estimates for end in (each.value, each.low, each.high))
        self.low, self.high = span_of([*marks, *ends])

    def column(self, context: Context, width: float) -> Column:
        return Column(
            context.say("slices.scale", low=f"{self.low:.2f}", high=f"{self.high:.2f}"), width
        )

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
