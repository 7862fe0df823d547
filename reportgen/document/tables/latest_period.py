"""Monitoring's table for page 1: the last period against the one before and the reference."""

from reportgen.conclusions.monitoring import references_in_force
from reportgen.document import numbers
from reportgen.document.blocks import Table
from reportgen.document.cells import Cell, Column, text_column
from reportgen.document.context import Context
from reportgen.document.sentences.quantities import quantity_name, quantity_value, slice_name
from reportgen.document.tables.common import status_cell
from reportgen.document.urgency import (
    current_alerts,
    lead_cause,
    metrics_by_urgency,
    models_by_urgency,
)
from reportgen.document.watched import alerts_on, estimated, measured, slice_named, usual
from reportgen.estimate import Estimate
from reportgen.result.monitoring import Alert, Monitoring, Period

MOST_MODELS = 3


def latest_period(context: Context, monitor: Monitoring) -> Table:
    say, names = context.say, models_by_urgency(context)[:MOST_MODELS]
    room = {1: 5, 2: 2}.get(len(names), 1)
    watched: list[tuple[str | None, str]] = [
        (name, what)
        for name in names
        for what in (*metrics_by_urgency(monitor, name)[:room], "psi")
    ]
    watched.append((None, "rows"))
    if context.data.positive_label and monitor.judged:  # until then there are no labels to count
        watched.append((None, "positive_rate"))
    # When labels lag, the period that was judged tells more than the one just before.
    earlier = monitor.judged if monitor.judged not in (None, monitor.current) else monitor.previous
    shown = [period for period in (monitor.current, earlier) if period]
    rows, has_estimates = _slice_rows(context, monitor, shown), False
    for name, what in watched:
        cells = [period_cell(context, monitor, period, name, what) for period in shown]
        has_estimates |= any(cell.text.startswith("≈") for cell in cells)
        rows.append(
            [
                Cell(context.phrases.labelled(name, quantity_name(context, what), 30), strong=True),
                *cells,
                _reference_cell(context, monitor, name, what),
                _status(context, monitor, name, what),
            ]
        )
    columns = [
        text_column(say("common.metric")),
        # Set left, so that values line up whether or not an interval follows them.
        *(
            text_column(period, 18, _period_note(context, monitor.periods[period]))
            for period in shown
        ),
        text_column(say("monitor.reference_column"), 24),
        Column(say("monitor.alert_column"), 10),
    ]
    has_intervals = context.format.has_intervals and context.models
    notes = [say("monitor.with_intervals", level=context.format.level)] if has_intervals else []
    if context.models:  # else a value outside its usual range, with no alert, looks like a miss
        notes.append(say("monitor.watched"))
    if any(_is_in_usual_range(monitor, alert) for alert in current_alerts(context)):
        notes.append(say("monitor.alert_in_range"))
    if has_estimates:
        notes.append(say("monitor.estimates"))
    if left_out := len(context.config.models) - len(names):
        notes.append(say("monitor.more_models", count=left_out))
    return Table(columns, rows, notes=notes, id="summary-results")


def _is_in_usual_range(monitor: Monitoring, alert: Alert) -> bool:
    if alert.slice is not None or alert.kind != "performance" or alert.metric is None:
        return False
    band = usual(monitor, alert.model, alert.metric, alert.period)
    estimate = measured(monitor.periods[alert.period], alert.model, alert.metric)
    value = estimate.value if estimate else None
    return band is not None and value is not None and band.low <= value <= band.high


def _slice_rows(context: Context, monitor: Monitoring, shown: list[str]) -> list[list[Cell]]:
    """Rows for the slice that the lead cause names, since all rows together may look well."""
    cause = lead_cause(context, monitor)
    if cause is None or cause.slice is None:
        return []
    name, where = monitor.alerts[cause.alert].model, (cause.slice, cause.slice_value)
    watched, rows = slice_named(monitor, where), []
    for what, series in (watched.models.get(name or "", {}) if watched else {}).items():
        alerts = alerts_on(monitor, name, what, where)
        if current := [alert for alert in alerts if alert.current]:
            label = context.phrases.labelled(name, quantity_name(context, what), 30)
            reference = None if what == "psi" else current[0].reference
            values = [*(series.values.get(period) for period in shown), reference]
            place = slice_name(context, *where, 20)
            rows.append(
                [
                    Cell(f"{label} · {place}", strong=True),
                    *(
                        Cell(quantity_value(context, what, value), muted=value is None)
                        for value in values
                    ),
                    _alert_cell(context, alerts),
                ]
            )
    return rows


def _status(context: Context, monitor: Monitoring, name: str | None, what: str) -> Cell:
    """The cell that says whether a quantity has an alert. A new version's PSI is not tested."""
    in_use = monitor.periods[monitor.current].version
    is_new = any(
        version.name == in_use and version.previous and not version.reference_periods
        for version in monitor.versions
    )
    if what == "psi" and is_new:
        return Cell(context.say("monitor.version.not_tested"), muted=True)
    return _alert_cell(context, alerts_on(monitor, name, what))


def _alert_cell(context: Context, alerts: list[Alert]) -> Cell:
    """Whether any of these stands now, and whether it is acknowledged."""
    current = [alert for alert in alerts if alert.current]
    if any(alert.acknowledged is None for alert in current):
        return status_cell(context, "alert")
    return status_cell(context, "acknowledged" if current else None)


def _period_note(context: Context, period: Period) -> str:
    if not period.rows:
        return context.say("monitor.kinds.no_data").lower()
    return context.say("monitor.periods.provisional") if period.provisional else ""


def period_cell(
    context: Context, monitor: Monitoring, label: str, name: str | None, what: str
) -> Cell:
    """A quantity's measured value in a period or, failing that, its estimate."""
    period = monitor.periods[label]
    estimate = measured(period, name, what)
    if estimate and estimate.value is not None:
        return Cell(
            quantity_value(context, what, estimate.value), aside=_interval(context, what, estimate)
        )
    guess = estimated(monitor, period, name, what)
    if guess and guess.value is not None:
        text = f"≈ {quantity_value(context, what, guess.value)}"
        return Cell(text, aside=context.say("monitor.legend.estimated"), muted=True)
    return Cell(context.say("common.undefined" if estimate else "common.nothing"), muted=True)


def _interval(context: Context, what: str, estimate: Estimate) -> str:
    if estimate.low is None or estimate.high is None:
        return ""
    return _range(context, what, estimate.low, estimate.high)


def _range(context: Context, what: str, low: float, high: float) -> str:
    key = "common.signed_range" if low < 0 and what != "rows" else "common.range"
    ends = quantity_value(context, what, low), quantity_value(context, what, high)
    return numbers.printed_range(context.say(key, low=ends[0], high=ends[1]), *ends)


def _reference_cell(context: Context, monitor: Monitoring, name: str | None, what: str) -> Cell:
    if band := usual(monitor, name, what, monitor.current):
        text = context.say("monitor.usual", range=_range(context, what, band.low, band.high))
        ends = quantity_value(context, what, band.low), quantity_value(context, what, band.high)
        aside = numbers.printed_range(text, *ends)
        return Cell(quantity_value(context, what, band.value), aside=aside)
    own = references_in_force(monitor, monitor.current).get(name or "")
    estimate = own.metrics.get(what) if own else None
    return Cell(
        quantity_value(context, what, estimate.value if estimate else None), muted=not estimate
    )
