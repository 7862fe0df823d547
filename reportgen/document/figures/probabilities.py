"""Reliability diagrams: the observed rate against the predicted probability."""

from dataclasses import replace

from reportgen.document.chart import HALF, Area, Axis, Chart, Line, span_of, whiskers
from reportgen.document.context import Context
from reportgen.document.palette import BLUE, GUIDE, ORANGE, Pen
from reportgen.result.model import Calibration

# With fewer rows to a point, a line through the points is a zigzag of noise.
FEWEST_TO_JOIN = 10
HISTOGRAM_ROOM = 0.3  # of the height above it


def reliability(context: Context, fits: dict[str, Calibration]) -> Chart:
    lines, reach = [], [0.0]
    for name, fit in fits.items():
        x = [group.predicted for group in fit.bins]
        observed = [group.observed for group in fit.bins]
        pen = replace(context.lineup.pens[name], marker="dot", width=1.1)
        if max(group.rows for group in fit.bins) < FEWEST_TO_JOIN:
            pen = replace(pen, dash="none")
        lines.append(whiskers(x, [o.low for o in observed], [o.high for o in observed], pen.colour))
        lines.append(Line(x, [o.value for o in observed], pen, context.phrases.model_label(name)))
        reach += [*x, *(o.high or o.value or 0.0 for o in observed)]
    top = min(1.0, span_of(reach, floor=0)[1] * 1.1)
    lines.append(Line([0, top], [0, top], GUIDE, context.say("calibration.perfect")))
    return Chart(
        Axis(context.say("calibration.predicted"), 0, top, "percent"),
        Axis(context.say("calibration.observed"), 0, top, "percent"),
        lines,
    )


def smooth_reliability(context: Context, fits: dict[str, Calibration], beneath: str) -> Chart:
    """Each model's curve and bins, over the histogram of the probabilities of `beneath`."""
    say, lines, areas, reach = context.say, [], [], []
    for name, fit in fits.items():
        pen, label = context.lineup.pens[name], context.phrases.model_label(name)
        x = [group.predicted for group in fit.bins]
        y = [group.observed.value or 0.0 for group in fit.bins]
        lines.append(Line(x, y, Pen(pen.colour, "none", "ring"), "" if fit.smooth else label))
        reach += [*x, *y]
        if fit.smooth:
            curve = fit.smooth.curve
            lines.append(Line(curve.x, curve.y, pen, label))
            reach += [fit.smooth.histogram.edges[-1], *curve.y]
            if curve.band:
                areas.append(Area(curve.x, curve.band.low, curve.band.high, pen.colour))
    top = max(reach)
    lines.append(Line([0, top], [0, top], GUIDE, say("calibration.perfect")))
    step = next(s * 10.0**p for p in range(-300, 1) for s in (1, 2, 5) if s * 10.0**p * 5 >= top)
    ticks = [n * step for n in range(6)]
    return Chart(
        Axis(say("calibration.predicted"), 0, top, "percent"),
        Axis(say("calibration.observed"), -HISTOGRAM_ROOM * top, top, "percent", ticks=ticks),
        lines,
        [*areas, *_histogram(fits[beneath], HISTOGRAM_ROOM * top)],
        (HALF[0], HALF[1] + 14),
    )


def _histogram(fit: Calibration, room: float) -> list[Area]:
    """Under the axis's 0: the positives upwards and the negatives downwards, each to its peak."""
    assert fit.smooth
    counted, middle = fit.smooth.histogram, -0.55 * room
    x = [edge for edge in counted.edges for _ in range(2)][1:-1]
    sides = (
        (counted.positives, 0.45 * room, BLUE),
        (counted.negatives, -0.45 * room, ORANGE),
    )
    return [
        Area(
            x,
            [middle] * len(x),
            [middle + height * share / (max(shares) or 1) for share in shares for _ in range(2)],
            colour,
            opacity=0.55,
        )
        for shares, height, colour in sides
    ]
