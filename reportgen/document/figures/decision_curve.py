"""The decision curve and its table, over the thresholds at which some model is of use."""

from reportgen.document import numbers
from reportgen.document.blocks import Table
from reportgen.document.cells import Cell, Column, text_column
from reportgen.document.chart import Axis, Chart, Line, Size, span_of
from reportgen.document.context import Context
from reportgen.document.palette import GUIDE, INK, Pen
from reportgen.document.tables.common import model_cell
from reportgen.estimate import Estimate
from reportgen.result.model import DecisionCurve

FADED = 0.05  # of the most that any policy could gain, which is the positive rate
MOST_THRESHOLDS = 6


def _benefits(curve: DecisionCurve) -> dict[float, float]:
    """Net benefit by rising threshold, from the fine grid and the round thresholds together."""
    at_round = {point.threshold: point.model.value or 0.0 for point in curve.points}
    return dict(sorted((dict(zip(curve.thresholds, curve.model, strict=True)) | at_round).items()))


def _positive_rate(curve: DecisionCurve) -> float:
    """The positive rate, worked back from the net benefit of flagging every row."""
    threshold = curve.thresholds[0]
    return curve.flag_all[0] * (1 - threshold) + threshold


def _fades_at(curve: DecisionCurve, least: float) -> float:
    """The highest threshold whose net benefit is above `least` and not just chance."""
    sure = [p.threshold for p in curve.points if (p.model.low or p.model.value or 0) > 0]
    useful = [at for at, gain in _benefits(curve).items() if gain > least]
    return min(max(useful, default=0), max(sure, default=1))


def _useful_up_to(curves: dict[str, DecisionCurve]) -> float:
    """Where the axis ends: past the last model's useful range and twice the positive rate."""
    first = next(iter(curves.values()))
    rate, thresholds = _positive_rate(first), list(_benefits(first))
    reach = max(2 * rate, *(_fades_at(curve, FADED * rate) for curve in curves.values()))
    return next((threshold for threshold in thresholds if threshold > reach), thresholds[-1])


def chart(context: Context, curves: dict[str, DecisionCurve], size: Size) -> Chart:
    say, top = context.say, _useful_up_to(curves)
    rate, lines = _positive_rate(next(iter(curves.values()))), []
    for name, curve in curves.items():
        shown = {at: gain for at, gain in _benefits(curve).items() if at <= top}
        pen, label = context.lineup.pens[name], context.phrases.model_label(name)
        lines.append(Line(list(shown), list(shown.values()), pen, label))
    x = [0.0, *shown]
    lines += [
        Line(x, [(rate - at) / (1 - at) for at in x], GUIDE, say("usefulness.benefit.all")),
        Line([0, top], [0, 0], Pen(INK, width=0.7), say("usefulness.benefit.none")),
    ]
    _, most = span_of([rate], floor=0)
    return Chart(
        Axis(say("usefulness.benefit.x"), 0, top, "percent"),
        Axis(say("usefulness.benefit.y"), -most / 5, most),
        lines,
        size=size,
    )


def table(context: Context, curves: dict[str, DecisionCurve]) -> Table | None:
    """Net benefit at round thresholds; None for a report that was saved without them."""
    say, top, first = context.say, _useful_up_to(curves), next(iter(curves.values()))
    useful = [index for index, point in enumerate(first.points) if point.threshold <= top]
    if not useful:
        return None
    steps = range(MOST_THRESHOLDS)
    picked = sorted({useful[round(n * (len(useful) - 1) / steps[-1])] for n in steps})
    per = next((per for per in (100, 1000, 10_000) if _positive_rate(first) * per >= 5), 10**6)

    def amount(benefit: float) -> str:
        text = f"{round(benefit * per, 1) + 0.0:,.1f}".replace("-", numbers.MINUS)
        return numbers.printed(text, benefit * per)

    def cell(benefit: Estimate) -> Cell:
        interval = ""
        if benefit.low is not None and benefit.high is not None:
            key = "common.signed_range" if benefit.low < 0 else "common.range"
            low, high = amount(benefit.low), amount(benefit.high)
            text = say(key, low=low, high=high)
            if low == high:
                text = say("common.narrow_range", step="0.1")
            interval = numbers.printed_range(text, low, high)
        return Cell(amount(benefit.value or 0.0), interval)

    rows = [
        [model_cell(context, name, with_role=False), *(cell(c.points[n].model) for n in picked)]
        for name, c in curves.items()
    ]
    flag_all = (Cell(amount(first.points[n].flag_all), muted=True) for n in picked)
    rows.append([Cell(say("usefulness.benefit.all"), muted=True), *flag_all])
    columns = [
        text_column(say("usefulness.benefit.x"), 25),
        *(Column(f"{first.points[n].threshold * 100:g}%") for n in picked),
    ]
    title = say("usefulness.benefit.table", rows=per)
    return Table(columns, rows, title, id="usefulness-benefit-table")
