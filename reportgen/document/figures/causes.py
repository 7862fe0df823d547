"""The charts that show where a change lies: a slice against the rest, and a feature's values."""

from collections.abc import Mapping

from reportgen.document.blocks import Figure
from reportgen.document.chart import TREND, Area, Axis, Chart, Line
from reportgen.document.context import Context
from reportgen.document.figures import trends
from reportgen.document.figures.captioned import panels
from reportgen.document.locale import shortened, width_of
from reportgen.document.palette import BLUE, GREY, INK, ORANGE, RED, SLATE, Pen
from reportgen.document.sentences.quantities import quantity_name, slice_clause, slice_name
from reportgen.document.watched import alerts_on, measured
from reportgen.result.monitoring import Cause, FeatureShift, Monitoring, WatchedSlice

LETTERS_ACROSS = 32  # what fits under a small chart
LONGEST_BIN_NAME = 12


def cause_figure(context: Context, monitor: Monitoring, cause: Cause, id: str) -> Figure | None:
    """The charts of the slice and the feature that a cause names; None if it names neither."""
    say, alert = context.say, monitor.alerts[cause.alert]
    model, what = alert.model, alert.metric or "rows"
    charts, captions = {}, []
    heading = context.phrases.labelled(model, quantity_name(context, what), 16)
    if cause.slice is not None and cause.values:
        by_slice = say("monitor.cause.by", what=heading, column=shortened(cause.slice, 16))
        charts[by_slice] = _against_the_rest(context, monitor, cause)
        rows = slice_clause(context, cause.slice, cause.slice_value)
        captions.append(say("monitor.cause.see_slice", where=rows))
    if cause.feature is not None and cause.shift and cause.shift.bins:
        feature = shortened(cause.feature, 30 if cause.slice is None else 20)
        if cause.slice is not None:
            value = shortened(cause.slice_value or say("common.empty"), 12)
            feature = say("common.aside", text=feature, aside=value)
        charts[feature] = _feature_bars(context, cause.shift)
        captions.append(say("monitor.cause.see_feature", feature=shortened(cause.feature, 40)))
    if not charts:
        return None
    for whose, each in ((model, what), (model, "psi"), (None, "rows")):
        if len(charts) < 3 and any(measured(p, whose, each) for p in monitor.periods.values()):
            name = context.phrases.labelled(whose, quantity_name(context, each), 16)
            on_all = say("monitor.cause.on_all_rows", what=name) if whose else name
            charts[on_all] = trends.trend(context, monitor, whose, each)
    return panels(id, charts, say("monitor.cause.figure"), say.joined(*captions))


def _line(monitor: Monitoring, values: Mapping[str, float], pen: Pen, label: str = "") -> Line:
    names = list(monitor.periods)[-trends.MOST_PERIODS :]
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
    rest = context.say("monitor.legend.other_slices")
    lines = [
        _line(monitor, cause.other_values, Pen(GREY, marker="dot", width=1.1), rest),
        _line(monitor, cause.values, Pen(ORANGE, marker="dot", width=1.3), own),
        *_alert_marks(context, monitor, cause.values, {each.period for each in alerts}),
    ]
    return trends.over_periods(context, monitor, alert.model, what, lines)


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
    return trends.over_periods(context, monitor, model, what, lines)


def _feature_bars(context: Context, shift: FeatureShift) -> Chart:
    """The reference as wide bars, and the present as narrow ones inside them."""

    def bars(shares: list[float], half_width: float) -> tuple[list[float], list[float]]:
        sides = (-half_width, -half_width, half_width, half_width)
        x = [position + side for position in range(len(shares)) for side in sides]
        return x, [height for share in shares for height in (0.0, share, share, 0.0)]

    (x, before), (inner, now) = bars(shift.reference_shares, 0.45), bars(shift.shares, 0.22)
    areas = [
        Area(x, [0.0] * len(x), before, SLATE, opacity=0.35),
        Area(inner, [0.0] * len(x), now, ORANGE, opacity=1.0),
    ]
    names = _bin_labels(context, shift)
    ticks = sorted(names)
    across = Axis(
        "", -0.6, len(shift.bins) - 0.4, ticks=ticks, tick_labels=[names[t] for t in ticks]
    )
    return Chart(across, Axis("", 0, max(*before, *now) * 1.06 or 1, "percent"), [], areas, TREND)


def _bin_labels(context: Context, shift: FeatureShift) -> dict[int, str]:
    """As many bins' labels as fit, by position, starting with the bins that changed most."""
    own = {"(other)": "monitor.features.other_bin", "(missing)": "monitor.features.missing_bin"}
    changes = [abs(a - b) for a, b in zip(shift.shares, shift.reference_shares, strict=True)]
    labels: dict[int, str] = {}
    for position in sorted(range(len(changes)), key=lambda each: -changes[each]):
        name = shift.bins[position]
        label = context.say(own[name]) if name in own else shortened(name, LONGEST_BIN_NAME)
        if all(
            abs(position - other) * LETTERS_ACROSS / len(changes)
            >= (width_of(label) + width_of(text)) / 2 + 1.5
            for other, text in labels.items()
        ):
            labels[position] = label
    return labels
