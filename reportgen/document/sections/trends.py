"""Monitoring: each watched quantity over the periods, and the recent periods as a table."""

from collections.abc import Iterator

from reportgen.document import numbers
from reportgen.document.blocks import (
    Cell,
    Column,
    Figure,
    Heading,
    Paragraph,
    Section,
    Table,
    block_id,
    present,
    text_column,
)
from reportgen.document.context import Context
from reportgen.document.evidence import anchored
from reportgen.document.exhibits import dash_cell, panels
from reportgen.document.monitor.figures import slice_trend, trend
from reportgen.document.monitor.tables import MOST_MODELS, period_cell, slices_table, versions_table
from reportgen.document.monitor.watched import (
    current_alerts,
    estimated,
    measured,
    models_by_urgency,
    quantity_name,
    slice_name,
    slices_by_urgency,
    usual,
)
from reportgen.result.monitoring import Monitoring

PLACE = 30
RECENT_PERIODS = 14
MOST_SLICE_PANELS = 6


def section(context: Context) -> Section | None:
    if (monitor := context.result.monitor) is None:
        return None
    say, reference = context.say, monitor.reference
    names = models_by_urgency(context)[:MOST_MODELS]
    span = (
        {"first": reference.periods[0], "last": reference.periods[-1]} if reference.periods else {}
    )
    own = [*monitor.trend_metrics, "flagged_share", "psi"]
    figures = [_panels(context, monitor, name, own) for name in names]
    figures.append(_panels(context, monitor, None, ["rows", "positive_rate", "labelled_share"]))
    has_estimates = any(
        estimated(monitor, period, name, metric)
        for period in monitor.periods.values()
        for name in names
        for metric in monitor.trend_metrics
    )
    left_out = len(context.config.models) - len(names)
    intro = say.joined(
        say("monitor.trends.reference", rows=reference.rows, labelled=reference.labelled, **span)
        if span
        else None,
        say("monitor.trends.intro", timezone=monitor.timezone),
        say("monitor.estimates") if has_estimates else None,
        say("monitor.more_models", count=left_out) if left_out else None,
    )
    blocks = present(
        Paragraph(intro, id="trends-intro"),
        *(figure for figure in figures if figure.panels),
        _periods(context, monitor, names),
        versions_table(context, monitor, names[0]),
        slices_table(context, monitor, names[0]),
        _slice_panels(context, monitor, names[0]),
    )
    return Section("trends", Heading(say("monitor.trends.title")), blocks)


def _panels(context: Context, monitor: Monitoring, name: str | None, watched: list[str]) -> Figure:
    say = context.say
    charts = {
        quantity_name(context, what): trend(context, monitor, name, what)
        for what in watched
        if any(measured(period, name, what) for period in monitor.periods.values())
    }
    title = (
        context.phrases.titled(say("monitor.trends.model"), name)
        if name
        else say("monitor.trends.data")
    )
    bars = context.format.about_intervals("calibration.bars")
    id = block_id("trends-model", name) if name else "trends-data"
    caption = say.joined(
        say("monitor.trends.see"), bars, *_on_ranges(context, monitor, name, watched)
    )
    return panels(id, charts, title, caption)


def _on_ranges(
    context: Context, monitor: Monitoring, name: str | None, watched: list[str]
) -> Iterator[str]:
    """Which usual ranges say nothing, and which leave out an outage in the reference."""
    say = context.say
    ranges = {
        quantity_name(context, what): band
        for what in watched
        if (band := usual(monitor, name, what, monitor.current))
    }
    if wide := [what for what, band in ranges.items() if band.too_wide]:
        yield say("monitor.trends.too_wide", names=say.listed(wide))
    for outages in dict.fromkeys(tuple(band.outages) for band in ranges.values() if band.outages):
        names = [what for what, band in ranges.items() if tuple(band.outages) == outages]
        yield say("monitor.trends.outages", names=say.listed(names), periods=say.listed(outages))


def _slice_panels(context: Context, monitor: Monitoring, model: str) -> Figure | None:
    """Each slice shows the quantity of its most urgent alert or, with none, the first watched."""
    say, charts = context.say, {}
    alerts = [
        alert for alert in (*current_alerts(context), *monitor.alerts[::-1]) if alert.model == model
    ]
    for each in slices_by_urgency(context, monitor)[:MOST_SLICE_PANELS]:
        series, where = each.models.get(model, {}), (each.slice, each.slice_value)
        alerted = [alert.metric for alert in alerts if (alert.slice, alert.slice_value) == where]
        known = [what for what in (*alerted, *series) if what in series and series[what].values]
        if known and (what := known[0]):
            heading = f"{slice_name(context, *where, 16)} · {quantity_name(context, what)}"
            charts[heading] = slice_trend(context, monitor, each, model, what)
    if not charts:
        return None
    title = context.phrases.titled(say("monitor.slices.figure"), model)
    return panels("trends-slices", charts, title, say("monitor.slices.see"))


def _periods(context: Context, monitor: Monitoring, names: list[str]) -> Table:
    say = context.say
    metrics = monitor.trend_metrics[: 1 if context.lineup.several else 3]
    watched = [(name, metric) for name in names for metric in metrics]
    rows = []
    for label, period in list(monitor.periods.items())[::-1][:RECENT_PERIODS]:
        marks = ("in_reference", "provisional", "from_history")
        notes = [say(f"monitor.periods.{mark}") for mark in marks if getattr(period, mark)]
        alerts = sum(alert.period == label for alert in monitor.alerts)
        rows.append(
            [
                anchored(Cell(label, aside=say("common.comma").join(notes)), "period", label),
                Cell(numbers.amount(period.rows)),
                Cell(numbers.amount(period.labelled)),
                *(
                    period_cell(context, monitor, label, name, metric).bare
                    for name, metric in watched
                ),
                Cell(numbers.amount(alerts), status="alert") if alerts else dash_cell(context),
            ]
        )
    columns = [
        text_column(say("monitor.period"), 27),
        Column(say("common.row_count")),
        Column(say("monitor.quantity.labelled")),
        *(
            Column(context.names.metric(metric), sub=context.phrases.model_heading(name))
            for name, metric in watched
        ),
        Column(say("monitor.alerts.title"), 9),
    ]
    notes = context.caveats.only_first(len(rows), len(monitor.periods))
    return Table(columns, rows, say("monitor.periods.title"), notes, id="trends-periods")
