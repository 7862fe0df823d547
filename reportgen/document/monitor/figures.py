"""Monitoring's charts: quantities over the periods, and where a change lies."""

from collections.abc import Callable, Mapping, Sequence
from itertools import groupby, pairwise
from math import ceil

from reportgen.config.monitor import Every
from reportgen.core.estimate import Estimate
from reportgen.document import numbers
from reportgen.document.blocks import Figure
from reportgen.document.chart import (
    BLUE,
    GREY,
    GUIDE,
    HALF,
    INK,
    ORANGE,
    PURPLE,
    RED,
    SLATE,
    TREND,
    Area,
    Axis,
    Chart,
    Line,
    Pen,
    bar_outline,
    bar_readings,
    span_of,
    whiskers,
)
from reportgen.document.context import Context
from reportgen.document.exhibits import panels
from reportgen.document.locale import LONGEST_NAME, shortened, width_of
from reportgen.document.monitor.watched import (
    alerts_on,
    estimated,
    is_young,
    measured,
    quantity_name,
    slice_clause,
    slice_name,
    usual,
)
from reportgen.result.monitoring import (
    Cause,
    FeatureShift,
    Monitoring,
    Period,
    ReferenceModel,
    UsualRange,
    WatchedSlice,
)

# Monitoring's charts: one quantity over the periods, and the scores against the reference.

MOST_PERIODS = 60
SHARES = ("positive_rate", "flagged_share", "labelled_share")
FROM_ZERO = ("rows", "psi", "labelled_share")


def trend(
    context: Context,
    monitor: Monitoring,
    model: str | None,
    quantity: str,
    *,
    if_complete: bool = False,
) -> Chart:
    """One quantity by period. With `if_complete`, values from young labels are left out."""
    say, names = context.say, list(monitor.periods)[-MOST_PERIODS:]
    periods = [monitor.periods[name] for name in names]
    x = [float(index) for index in range(len(names))]
    colour = context.lineup.pens[model].colour if model else BLUE
    shown = (
        None if if_complete and is_young(period, quantity) else measured(period, model, quantity)
        for period in periods
    )
    points = [point or Estimate(value=None) for point in shown]
    y = [point.value for point in points]

    def marked(chosen: Callable[[int], bool], pen: Pen, key: str) -> list[Line]:
        heights = [value if chosen(index) else None for index, value in enumerate(y)]
        known = any(height is not None for height in heights)
        return [Line(x, heights, pen, say(f"monitor.legend.{key}"))] if known else []

    alerts = {alert.period for alert in alerts_on(monitor, model, quantity)}
    needs_labels = quantity not in ("rows", "psi", "flagged_share", "labelled_share")
    lines = [
        whiskers(x, [p.low for p in points], [p.high for p in points], GREY),
        Line(x, y, Pen(colour, marker="dot", width=1.1)),
        *marked(
            lambda i: needs_labels and periods[i].provisional,
            Pen(colour, "none", "ring"),
            "provisional",
        ),
        *marked(lambda i: names[i] in alerts, Pen(RED, "none", "cross"), "alert"),
    ]
    estimates = (estimated(monitor, period, model, quantity) for period in periods)
    guesses = [estimate.value if estimate else None for estimate in estimates]
    if any(guess is not None for guess in guesses):
        pen = Pen(ORANGE, "none", "diamond")
        lines.append(Line(x, guesses, pen, say("monitor.legend.estimated")))
    areas = _usual_areas(context, [usual(monitor, model, quantity, name) for name in names])
    return over_periods(context, monitor, model, quantity, lines, areas)


def _usual_areas(context: Context, bands: list[UsualRange | None]) -> list[Area]:
    """A shaded area for each stretch of periods that share a usual range."""
    areas, start, label = [], -0.5, context.say("monitor.legend.usual")
    for band, stretch in groupby(bands):
        end = start + len(list(stretch))
        if band and not band.too_wide:
            areas.append(Area((start, end), [band.low] * 2, [band.high] * 2, SLATE, label))
        start = end
    return areas


def over_periods(
    context: Context,
    monitor: Monitoring,
    model: str | None,
    quantity: str,
    lines: Sequence[Line],
    areas: Sequence[Area] = (),
) -> Chart:
    """Lines over the recent periods, on axes that fit them, with what changed along the way."""
    names, lines = list(monitor.periods)[-MOST_PERIODS:], list(lines)
    periods, ends = [monitor.periods[name] for name in names], (-0.5, len(names) - 0.5)
    if quantity == "psi" and context.config.monitor:
        # Without it, the axis would blow a harmless wobble up to the height of the chart.
        limit = context.config.monitor.alerts.score_drift
        lines.append(Line(ends, [limit] * 2, GUIDE, context.say("monitor.legend.limit")))
    heights = [height for line in lines for height in line.y]
    heights += [height for area in areas for height in (*area.low, *area.high)]
    low, high = span_of(heights, floor=0 if quantity in FROM_ZERO else None)
    room = (high - low) * 0.06
    low, high = low - (0 if quantity in FROM_ZERO else room), high + room
    lines += _threshold_breaks(context, periods, model, (low, high))
    lines += _version_marks(context, monitor, names, (low, high)) if model else []
    labels = _period_labels(names, monitor.every)
    across = Axis("", *ends, ticks=list(labels), tick_labels=list(labels.values()), names=names)
    up = Axis("", low, high, "percent" if quantity in SHARES else "number")
    return Chart(across, up, lines, areas, TREND)


def _period_labels(names: list[str], every: Every) -> dict[int, str]:
    """Tick labels, spaced evenly back from the last period. Weeks name their year once."""
    step = max(1, ceil(len(names) / (4 if every == "month" else 5)))
    ticks = list(range(len(names) - 1, -1, -step))[::-1]
    labels = {tick: names[tick] if every == "month" else names[tick][5:] for tick in ticks}
    if every == "week":
        dated = next(tick for tick in ticks if names[tick][:4] == names[-1][:4])
        labels[dated] = names[dated]
    return labels


def _version_marks(
    context: Context, monitor: Monitoring, names: list[str], heights: tuple[float, float]
) -> list[Line]:
    new = [each for each in monitor.versions if each.previous and each.first in names[1:]]
    whole = [version for version in new if " + " not in version.name] or new  # not a rollout
    listed = context.say.listed((shortened(version.name, 20) for version in whole), 4)
    label = context.say("monitor.legend.version", names=listed)
    pen = Pen(PURPLE, "dashed", width=0.9)
    return [Line([names.index(version.first) - 0.5] * 2, heights, pen, label) for version in new]


def _threshold_breaks(
    context: Context, periods: list[Period], model: str | None, heights: tuple[float, float]
) -> list[Line]:
    differs = [
        (index, period.models[model].threshold_differs)
        for index, period in enumerate(periods)
        if model is not None and model in period.models
    ]
    pen, label = Pen(INK, "dashed", width=0.7), context.say("monitor.legend.break")
    return [
        Line([index - 0.5] * 2, heights, pen, label)
        for (_, before), (index, after) in pairwise(differs)
        if before != after
    ]


def distributions(
    context: Context, name: str, reference: ReferenceModel, period: str, shares: list[float]
) -> Chart:
    """A period's scores against the reference's, in bins that are drawn equally wide."""
    places = [float(edge) for edge in range(len(shares) + 1)]
    (x, heights), (_, before) = (bar_outline(places, s) for s in (shares, reference.score_shares))
    edges, say = reference.score_edges, context.say
    if edges is None:
        across = Axis(say("monitor.drift.classes"), 0, len(shares), ticks=())
        # The bars are in the history's order of classes, which only the reference's labels tell.
        classes = context.result.monitor.reference.class_shares if context.result.monitor else {}
        names = [*map(shortened, classes)] or [f"#{at + 1}" for at in range(len(shares))]
    else:
        ticks = list(range(1, len(shares), max(1, len(shares) // 5)))
        labels = [numbers.threshold(float(f"{edges[tick - 1]:.3g}")) for tick in ticks]
        across = Axis(say("monitor.drift.axis"), 0, len(shares), ticks=ticks, tick_labels=labels)
        inner = ["…", *map(numbers.threshold, edges), "…"]
        names = [" – ".join(ends) for ends in pairwise(inner)]
    centres, pen = [place + 0.5 for place in places[:-1]], Pen(context.lineup.pens[name].colour)
    then, latest = (bar_readings(centres, names, s) for s in (reference.score_shares, shares))
    area = Area(x, [0.0] * len(x), before, SLATE, say("monitor.reference"), 0.25, readings=then)
    now = Line(x, heights, pen, shortened(period), readings=latest)
    _, top = span_of([*shares, *reference.score_shares], floor=0)
    up = Axis(say("monitor.drift.share"), 0, top * 1.1, "percent")
    return Chart(across, up, [now], [area], HALF)


# The charts that show where a change lies: a slice against the rest, and a feature's values.

LETTERS_ACROSS = 32  # what fits under a small chart
LONGEST_BIN_NAME = 12


def cause_figure(context: Context, monitor: Monitoring, cause: Cause, id: str) -> Figure | None:
    """The charts of the slice and the feature that a cause names; None if it names neither."""
    say, alert = context.say, monitor.alerts[cause.alert]
    model, what = alert.model, alert.metric or "rows"
    charts, captions = {}, []
    heading = context.phrases.labelled(model, quantity_name(context, what), 32)
    if alert.label:
        heading = say("common.aside", text=heading, aside=shortened(alert.label, 32))
    if cause.slice is not None and cause.values:
        by_slice = say("monitor.cause.by", what=heading, column=shortened(cause.slice, 32))
        charts[by_slice] = _against_the_rest(context, monitor, cause)
        rows = slice_clause(context, cause.slice, cause.slice_value)
        captions.append(say("monitor.cause.see_slice", where=rows))
    if cause.feature is not None and cause.shift and cause.shift.bins:
        feature = shortened(cause.feature, 32)
        if cause.slice is not None:
            value = shortened(cause.slice_value or say("common.empty"), 32)
            feature = say("common.aside", text=feature, aside=value)
        charts[feature] = _feature_bars(context, cause.shift)
        captions.append(say("monitor.cause.see_feature", feature=shortened(cause.feature, 40)))
    if not charts:
        return None
    if alert.kind == "feature":  # which is about no one model
        model, what = context.config.baseline_model, "flagged_share"
    for whose, each in ((model, what), (model, "psi"), (None, "rows")):
        if len(charts) < 3 and any(measured(p, whose, each) for p in monitor.periods.values()):
            name = context.phrases.labelled(whose, quantity_name(context, each), 32)
            on_all = say("monitor.cause.on_all_rows", what=name) if whose else name
            charts[on_all] = trend(context, monitor, whose, each)
    return panels(id, charts, say("monitor.cause.figure"), say.joined(*captions))


def _line(monitor: Monitoring, values: Mapping[str, float], pen: Pen, label: str = "") -> Line:
    names = list(monitor.periods)[-MOST_PERIODS:]
    return Line(range(len(names)), [values.get(name) for name in names], pen, label)


def _alert_marks(
    context: Context, monitor: Monitoring, values: Mapping[str, float], periods: set[str]
) -> list[Line]:
    marked = {period: value for period, value in values.items() if period in periods}
    pen, label = Pen(RED, "none", "cross"), context.say("monitor.legend.alert")
    return [_line(monitor, marked, pen, label)] if marked else []


def _against_the_rest(context: Context, monitor: Monitoring, cause: Cause) -> Chart:
    alert = monitor.alerts[cause.alert]
    what, own = alert.metric or "rows", slice_name(context, cause.slice or "", cause.slice_value)
    alerts = alerts_on(monitor, alert.model, what, (cause.slice, cause.slice_value))
    alerts = [each for each in alerts if each.label == alert.label]
    rest = context.say("monitor.legend.other_slices")
    lines = [
        _line(monitor, cause.other_values, Pen(GREY, marker="dot", width=1.1), rest),
        _line(monitor, cause.values, Pen(ORANGE, marker="dot", width=1.3), own),
        *_alert_marks(context, monitor, cause.values, {each.period for each in alerts}),
    ]
    return over_periods(context, monitor, alert.model, what, lines)


def slice_trend(
    context: Context, monitor: Monitoring, watched: WatchedSlice, model: str, what: str
) -> Chart:
    """One slice's metric over the periods, against its own reference."""
    series = watched.models[model][what]
    alerts = alerts_on(monitor, model, what, (watched.slice, watched.slice_value))
    lines = [
        _line(monitor, series.values, Pen(BLUE, marker="dot", width=1.1)),
        *_alert_marks(context, monitor, series.values, {alert.period for alert in alerts}),
    ]
    if series.reference is not None:
        level = dict.fromkeys(monitor.periods, series.reference)
        pen = Pen(INK, "dotted", width=0.9)
        lines.insert(0, _line(monitor, level, pen, context.say("monitor.reference")))
    return over_periods(context, monitor, model, what, lines)


def _feature_bars(context: Context, shift: FeatureShift) -> Chart:
    """The reference as wide bars, and the present as narrow ones inside them."""

    def bars(shares: list[float], half_width: float) -> tuple[list[float], list[float]]:
        sides = (-half_width, -half_width, half_width, half_width)
        x = [position + side for position in range(len(shares)) for side in sides]
        return x, [height for share in shares for height in (0.0, share, share, 0.0)]

    (x, before), (inner, now) = bars(shift.reference_shares, 0.45), bars(shift.shares, 0.22)
    bins = [_bin_name(context, name) for name in shift.bins]
    then, latest = (
        bar_readings(range(len(bins)), bins, s) for s in (shift.reference_shares, shift.shares)
    )
    floor, reference = [0.0] * len(x), context.say("monitor.reference")
    areas = [
        Area(x, floor, before, SLATE, opacity=0.35, name=reference, readings=then),
        Area(
            inner, floor, now, ORANGE, opacity=1, name=context.say("browser.now"), readings=latest
        ),
    ]
    names = _bin_labels(context, shift)
    ticks = sorted(names)
    across = Axis(
        "", -0.6, len(shift.bins) - 0.4, ticks=ticks, tick_labels=[names[t] for t in ticks]
    )
    return Chart(across, Axis("", 0, max(*before, *now) * 1.06 or 1, "percent"), [], areas, TREND)


def _bin_name(context: Context, name: str, longest: int = LONGEST_NAME) -> str:
    own = {"(other)": "monitor.features.other_bin", "(missing)": "monitor.features.missing_bin"}
    return context.say(own[name]) if name in own else shortened(name, longest)


def _bin_labels(context: Context, shift: FeatureShift) -> dict[int, str]:
    """As many bins' labels as fit, by position, starting with the bins that changed most."""
    changes = [abs(a - b) for a, b in zip(shift.shares, shift.reference_shares, strict=True)]
    labels: dict[int, str] = {}
    for position in sorted(range(len(changes)), key=lambda each: -changes[each]):
        label = _bin_name(context, shift.bins[position], LONGEST_BIN_NAME)
        if all(
            abs(position - other) * LETTERS_ACROSS / len(changes)
            >= (width_of(label) + width_of(text)) / 2 + 1.5
            for other, text in labels.items()
        ):
            labels[position] = label
    return labels
