"""Charts along the score: its distribution, and what each threshold would give."""

from reportgen.document.chart import Area, Axis, Chart, Line, bar_outline, span_of
from reportgen.document.context import Context
from reportgen.document.locale import shortened
from reportgen.document.palette import BLUE, GREEN, INK, ORANGE, Pen
from reportgen.document.shown_metrics import f_metric
from reportgen.result.model import Histogram, ModelResult, Sweep

RIGHT_AND_WRONG = ("errors.histogram.right", "errors.histogram.wrong")


def is_logarithmic(bins: Histogram | None) -> bool:
    """Whether the bins widen by a constant factor, after a first one that starts at 0."""
    if bins is None:
        return False
    return bins.edges[-1] - bins.edges[-2] > 2 * (bins.edges[1] - bins.edges[0])


def histogram(context: Context, model: ModelResult, bins: Histogram) -> Chart:
    say = context.say
    names = (
        (context.names.positive, context.names.negative)
        if context.data.positive_label
        else map(say, RIGHT_AND_WRONG)
    )
    edges, log, threshold = list(bins.edges), is_logarithmic(bins), model.threshold.value
    if log:  # 0 has no place on the axis, so the first bin is drawn as wide as the second
        edges[0] = edges[1] ** 2 / edges[2]
    lines, areas = [], []
    pens = (Pen(BLUE, width=1.1), Pen(ORANGE, "dashed", width=1.1))
    for shares, pen, name in zip((bins.positives, bins.negatives), pens, names, strict=True):
        x, outline = bar_outline(edges, shares)
        lines.append(Line(x, outline, pen, shortened(name)))
        areas.append(Area(x, [0.0] * len(x), outline, pen.colour))
    _, top = span_of([*bins.positives, *bins.negatives], floor=0)
    if not log or (threshold or 0) > 0:
        lines += _in_use(context, model, top)
        edges += [] if threshold is None else [threshold]
    across = Axis(
        say("errors.histogram.log_axis" if log else "errors.histogram.axis"),
        *span_of(edges),
        log=log,
    )
    return Chart(across, Axis(say("errors.histogram.share"), 0, top, "percent"), lines, areas)


def trade_off(context: Context, name: str, sweep: Sweep) -> Chart:
    model = context.models[name]
    series = (
        ("precision", sweep.precision, Pen(BLUE)),
        ("recall", sweep.recall, Pen(ORANGE, "dashed")),
        (f_metric(context), sweep.f_beta, Pen(GREEN, "dotted")),
    )
    lines = [
        Line(sweep.cuts, y, pen, context.names.metric(metric), steps=True)
        for metric, y, pen in series
    ]
    return Chart(
        _threshold_axis(context, name, sweep), Axis(), [*lines, *_in_use(context, model, 1)]
    )


def cost(context: Context, name: str, sweep: Sweep, costs: list[float]) -> Chart:
    model = context.models[name]
    # Flagging everything can cost so much that the valley would be lost at the foot of the chart.
    in_use = context.result.estimate(name, "cost").value or 0.0
    ceiling = max(4 * min(costs), 1.3 * min(costs[0], costs[-1]), 1.3 * in_use)
    _, top = span_of([min(max(costs), ceiling)], floor=0)
    lines = [
        Line(sweep.cuts, costs, context.lineup.pens[name], steps=True),
        *_in_use(context, model, top),
    ]
    return Chart(
        _threshold_axis(context, name, sweep), Axis(context.names.metric("cost"), 0, top), lines
    )


def _threshold_axis(context: Context, name: str, sweep: Sweep) -> Axis:
    """The axis of thresholds, logarithmic when those that matter are crowded near 0."""
    model, cheapest = context.models[name], context.conclusions.models[name].cheapest
    in_use = model.threshold.value
    low, high = span_of([*sweep.cuts, in_use])
    recalls = list(zip(sweep.cuts, sweep.recall, strict=True))
    middle, nearly_all = (
        next((threshold for threshold, recall in recalls if (recall or 0) >= share), high)
        for share in (0.5, 0.99)
    )
    is_crowded = middle < high / 20 or is_logarithmic(model.histogram)
    if low >= 0 and middle > 0 and is_crowded and in_use != 0:
        # Once nearly every positive is caught, looser thresholds show nothing new.
        start = max(low, middle / 1000, min(nearly_all, high / 100))
        low = min(start, in_use or high, (cheapest.threshold if cheapest else 0) or high)
        return Axis(context.say("threshold.sweep.log_axis"), low, high, log=True)
    return Axis(context.say("threshold.sweep.axis"), low, high)


def _in_use(context: Context, model: ModelResult, top: float) -> list[Line]:
    threshold = model.threshold.value
    if threshold is None:
        return []
    return [
        Line(
            [threshold, threshold],
            [0, top],
            Pen(INK, width=0.7),
            context.say("threshold.sweep.in_use"),
        )
    ]
