"""Calibration: how well the probabilities match the observed rates."""

from dataclasses import replace
from itertools import pairwise

from reportgen.checks.conclusions import CALIBRATION_ALPHA
from reportgen.document import numbers
from reportgen.document.blocks import (
    Cell,
    Figure,
    Heading,
    Section,
    SideBySide,
    Table,
    paragraphs,
    present,
    text_column,
)
from reportgen.document.chart import (
    BLUE,
    GUIDE,
    HALF,
    ORANGE,
    Area,
    Axis,
    Chart,
    Line,
    Pen,
    bar_readings,
    bin_names,
    span_of,
    whiskers,
)
from reportgen.document.context import MOST_DETAILED, Context
from reportgen.document.exhibits import estimate_cell, figure, model_column
from reportgen.document.wanted import open_about
from reportgen.result.model import Calibration

# Reliability diagrams: the observed rate against the predicted probability.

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
        [*areas, *_histogram(context, fits[beneath], HISTOGRAM_ROOM * top)],
        (HALF[0], HALF[1] + 14),
    )


def _histogram(context: Context, fit: Calibration, room: float) -> list[Area]:
    """Under the axis's 0: the positives upwards and the negatives downwards, each to its peak."""
    assert fit.smooth
    counted, middle = fit.smooth.histogram, -0.55 * room
    x = [edge for edge in counted.edges for _ in range(2)][1:-1]
    sides = (
        (counted.positives, 0.45 * room, BLUE, context.names.positive),
        (counted.negatives, -0.45 * room, ORANGE, context.names.negative),
    )
    centres = [(low + high) / 2 for low, high in pairwise(counted.edges)]
    ranges, areas = bin_names(counted.edges), []
    for shares, height, colour, label in sides:
        tops = [middle + height * share / (max(shares) or 1) for share in shares]
        areas.append(
            Area(
                x,
                [middle] * len(x),
                [top for top in tops for _ in range(2)],
                colour,
                opacity=0.55,
                name=context.say("browser.share_of", label=label),
                readings=bar_readings(centres, ranges, shares, tops),
            )
        )
    return areas


PLACE = 190


def wanted(context: Context) -> bool:
    named = [*context.config.headline_metrics, *(gate.metric for gate in context.result.gates)]
    needs = {context.metrics[name].needs for name in named if name in context.metrics}
    return "probabilities" in needs or bool(open_about(context, "miscalibrated"))


def section(context: Context) -> Section | None:
    if context.result.monitor or not context.models:
        return None
    say = context.say
    fits = context.lineup.those_with(lambda model: model.calibration, MOST_DETAILED)
    if not fits:
        return None
    table, rate = _table(context, fits), next(iter(fits.values())).prevalence
    texts = [
        "" if table else say("calibration.intro"),
        say("calibration.restated", rate=rate) if rate else "",
        *(
            context.phrases.about(name, _judgement(context, name, fit))
            for name, fit in fits.items()
        ),
        context.caveats.only_models(fits),
    ]
    beside = SideBySide([[_diagram(context, fits)], present(table, *paragraphs(*texts))])
    return Section("calibration", Heading(say("calibration.title")), [beside])


def _diagram(context: Context, fits: dict[str, Calibration]) -> Figure:
    say = context.say
    smoothed = [name for name, fit in fits.items() if fit.smooth]
    if smoothed:
        beneath = context.lineup.focus if context.lineup.focus in smoothed else smoothed[0]
        chart = smooth_reliability(context, fits, beneath)
        caption = say.joined(
            say("calibration.caption.smooth", label=context.names.positive),
            context.format.about_intervals("curves.bands"),
            context.phrases.about(beneath, say("calibration.histogram")),
        )
    else:
        chart = reliability(context, fits)
        caption = say.joined(
            say("calibration.caption.bins", label=context.names.positive),
            context.format.about_intervals("calibration.bars"),
        )
    return figure("calibration-reliability", chart, say("calibration.figure"), caption)


def _table(context: Context, fits: dict[str, Calibration]) -> Table | None:
    """The metrics that have an ideal value. None among many classes, which lack them."""
    say, known = context.say, context.models[next(iter(fits))].calibration_metrics
    entries = context.metrics.entries
    ideals = {name: each.ideal for name, each in entries.items() if each.ideal is not None}
    estimates = {
        metric: [context.models[name].calibration_metrics[metric] for name in fits]
        for metric in ideals
        if metric in known
    }
    if not estimates:
        return None
    rows = [
        [
            Cell(context.names.metric(metric), say("calibration.ideal", value=ideals[metric])),
            *(estimate_cell(context, metric, each, strong=True) for each in of_models),
        ]
        for metric, of_models in estimates.items()
    ]
    columns = [
        text_column(say("common.metric"), 42 if len(fits) < 3 else None),
        *(model_column(context, name) for name in fits),
    ]
    notes = context.caveats.undefined(
        (metric, each) for metric, of_models in estimates.items() for each in of_models
    )
    return Table(columns, rows, say("calibration.table_title"), notes, id="calibration-table")


def _totals(context: Context, name: str) -> str | None:
    model = context.models[name]
    ratio = model.calibration_metrics.get("observed_expected")
    if not (ratio and ratio.value):
        return None
    if model.calibration and (rate := model.calibration.prevalence):
        return context.say("calibration.totals_restated", rate=rate, expected=rate / ratio.value)
    observed = sum(band.positives for band in model.bands)
    expected = float(f"{observed / ratio.value:.1f}") or observed / ratio.value
    key = "calibration.totals_weighted" if context.data.weighted else "calibration.totals"
    return context.say(key, observed=observed, expected=expected) if observed else None


def _judgement(context: Context, name: str, fit: Calibration) -> str:
    say, brier = context.say, context.models[name].calibration_metrics["brier"].value
    concluded = context.conclusions.models[name]
    status = concluded.calibration
    # The bins can pass their test while the total fails its own.
    is_biased = fit.bias_p_value is not None and fit.bias_p_value < CALIBRATION_ALPHA
    key = "slightly_biased" if status == "consistent" and is_biased else status
    sentences = [_totals(context, name), say(f"calibration.{key}", ece=fit.ece)]
    if brier is not None:
        digits = min(8, numbers.digits_apart(brier, fit.constant_brier))
        sentences.append(
            say(
                "calibration.beats" if concluded.beats_constant_forecast else "calibration.loses",
                brier=numbers.decimal(brier, digits),
                constant=numbers.decimal(fit.constant_brier, digits),
            )
        )
    return say.joined(*sentences)
