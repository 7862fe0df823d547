"""Monitoring's tables: the latest period, and the slices, features and versions."""

from collections.abc import Sequence

from reportgen.checks.conclusions import references_in_force
from reportgen.core.estimate import Estimate
from reportgen.document import numbers
from reportgen.document.blocks import Cell, Column, Table, text_column
from reportgen.document.context import Context
from reportgen.document.exhibits import dash_cell, status_cell
from reportgen.document.glossary import to_term
from reportgen.document.locale import shortened
from reportgen.document.monitor.status import slice_changes
from reportgen.document.monitor.watched import (
    alerts_on,
    current_alerts,
    estimated,
    is_young,
    lead_cause,
    measured,
    metrics_by_urgency,
    models_by_urgency,
    quantity_name,
    quantity_value,
    slice_name,
    slice_named,
    slices_by_urgency,
    usual,
)
from reportgen.result.monitoring import Alert, Monitoring, WatchedSlice

# Monitoring's table for page 1: the last period against the one before and the reference.

MOST_MODELS = 3


def latest_period(context: Context, monitor: Monitoring) -> Table:
    say, names = context.say, models_by_urgency(context)[:MOST_MODELS]
    room = {1: 5, 2: 2}.get(len(names), 1)
    watched: list[tuple[str | None, str]] = []
    for name in names:
        # What the threshold costs those who act on the flags. Only two classes have these.
        load = [
            what
            for what in ("fpr", "flagged_share")
            if any(measured(period, name, what) for period in monitor.periods.values())
        ]
        # Of three models, only the most urgent has room for its drift.
        drift = ["psi"] if len(names) < MOST_MODELS or name == names[0] else []
        quantities = dict.fromkeys([*metrics_by_urgency(monitor, name)[:room], *load, *drift])
        watched += [(name, what) for what in quantities]
    watched.append((None, "rows"))
    if context.data.positive_label and monitor.judged:  # until then there are no labels to count
        watched.append((None, "positive_rate"))
    # When labels lag, the period that was judged tells more than the one just before.
    earlier = monitor.judged if monitor.judged not in (None, monitor.current) else monitor.previous
    shown = [period for period in (monitor.current, earlier) if period]
    rows, has_estimates = _slice_rows(context, monitor, shown), False
    for model, what in watched:
        cells = [
            period_cell(context, monitor, each, model, what, if_complete=True) for each in shown
        ]
        label = context.phrases.labelled(model, quantity_name(context, what))
        has_estimates |= any(cell.text.startswith("≈") for cell in cells)
        rows.append(
            [
                Cell(to_term(label, what) if what == "psi" else label, strong=True),
                *cells,
                _reference_cell(context, monitor, model, what),
                _status(context, monitor, model, what),
            ]
        )
    columns = [
        text_column(say("common.metric")),
        # Set left, so that values line up whether or not an interval follows them.
        *(text_column(period, 18, _period_note(context, monitor, period)) for period in shown),
        text_column(
            to_term(say("monitor.reference_column"), "reference"),
            24,
            days_of(context, monitor, monitor.reference.periods),
        ),
        Column(say("monitor.alert_column"), 10),
    ]
    has_intervals = context.format.has_intervals and context.models
    intervals = to_term(say("monitor.with_intervals", level=context.format.level), "interval")
    notes: list[str] = [intervals] if has_intervals else []
    if context.models:  # else a value outside its usual range, with no alert, looks like a miss
        own = say("monitor.watched_own") if context.config.metrics else ""
        notes.append(say("monitor.watched", own=own))
    if any(_is_in_usual_range(monitor, alert) for alert in current_alerts(context)):
        notes.append(say("monitor.alert_in_range"))
    if has_estimates:
        notes.append(say("monitor.estimates"))
    if left_out := len(context.config.models) - len(names):
        notes.append(say("monitor.more_models", count=left_out))
    return Table(columns, rows, notes=notes, id="summary-results")


def days_of(context: Context, monitor: Monitoring, names: Sequence[str]) -> str:
    """The first and the last day of these periods, as in "2026-06-29 to 07-05"."""
    if not (periods := [monitor.periods[name] for name in names if name in monitor.periods]):
        return ""
    start, end = periods[0].start, periods[-1].end
    last = f"{end:%m-%d}" if end.year == start.year else f"{end}"
    return context.say("common.signed_range", low=start, high=last)


def dates_of_weeks(context: Context, monitor: Monitoring, texts: Sequence[str]) -> str:
    """The dates of each week that the texts name. The current one's are under the title."""
    if monitor.every != "week":
        return ""
    text = " ".join(texts)
    weeks = [
        context.say("monitor.week_is", week=name, days=days_of(context, monitor, [name]))
        for name in monitor.periods
        if name in text and name != monitor.current
    ]
    return context.say.listed(weeks, len(weeks)) + context.say("common.stop") if weeks else ""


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
            label = context.phrases.labelled(name, quantity_name(context, what))
            reference = None if what == "psi" else current[0].reference
            known = [
                None if is_young(monitor.periods[each], what) else series.values.get(each)
                for each in shown
            ]
            values = [*known, reference]
            place = slice_name(context, *where)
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


def _period_note(context: Context, monitor: Monitoring, name: str) -> str:
    """A week's dates, which its name does not give, and whether the period is whole."""
    say, period = context.say, monitor.periods[name]
    notes = [days_of(context, monitor, [name])] if monitor.every == "week" else []
    if not period.rows:
        notes.append(say("monitor.kinds.no_data").lower())
    elif period.provisional and not period.labels_complete:
        notes.append(say("monitor.periods.provisional"))
    return " · ".join(notes)


def period_cell(
    context: Context,
    monitor: Monitoring,
    label: str,
    name: str | None,
    what: str,
    *,
    if_complete: bool = False,
) -> Cell:
    """A quantity's measured value in a period or, failing that, its estimate.

    With `if_complete`, a value that rests on young labels counts as not measured.
    """
    period = monitor.periods[label]
    estimate = None if if_complete and is_young(period, what) else measured(period, name, what)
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
        if band.too_wide:
            aside = context.say("monitor.unwatchable")
            return Cell(quantity_value(context, what, band.value), aside=aside)
        text = context.say("monitor.usual", range=_range(context, what, band.low, band.high))
        ends = quantity_value(context, what, band.low), quantity_value(context, what, band.high)
        aside = numbers.printed_range(text, *ends)
        return Cell(quantity_value(context, what, band.value), aside=aside)
    own = references_in_force(monitor, monitor.current).get(name or "")
    estimate = own.metrics.get(what) if own else None
    return Cell(
        quantity_value(context, what, estimate.value if estimate else None), muted=not estimate
    )


# Monitoring's tables of slices, features and versions.

WITHOUT_LABELS = ("flagged_share", "psi")
MOST_SLICES = 24
MOST_FEATURES = 20
MOST_VERSIONS = 12


def slices_table(context: Context, monitor: Monitoring, model: str) -> Table | None:
    """Each slice's latest values, beside its own reference."""
    say, slices = context.say, slices_by_urgency(context, monitor)
    watched = list(dict.fromkeys(what for each in slices for what in each.models.get(model, {})))
    if not watched:
        return None
    period_of = {
        what: monitor.current if what in WITHOUT_LABELS else monitor.judged or monitor.current
        for what in sorted(watched, key=lambda what: (what == "psi", what in WITHOUT_LABELS))
    }

    def cell(each: WatchedSlice, what: str) -> Cell:
        if (series := each.models.get(model, {}).get(what)) is None:
            return dash_cell(context)
        alerts = alerts_on(monitor, model, what, (each.slice, each.slice_value))
        before = "" if series.reference is None else _bracketed(context, what, series.reference)
        return Cell(
            quantity_value(context, what, series.values.get(period_of[what])),
            aside=before,
            status="alert" if any(alert.current for alert in alerts) else None,
        )

    rows = [
        [
            Cell(slice_name(context, each.slice, each.slice_value)),
            Cell(numbers.amount(each.rows.get(monitor.current, 0))),
            *(cell(each, what) for what in period_of),
        ]
        for each in slices[:MOST_SLICES]
    ]
    columns = [
        text_column(say("monitor.slices.column"), 24),
        Column(say("common.row_count"), 10, sub=monitor.current),
        *(Column(quantity_name(context, what), sub=period) for what, period in period_of.items()),
    ]
    notes = [
        say("monitor.slices.note"),
        slice_changes(context, monitor, MOST_SLICES),
        *context.caveats.only_first(len(rows), len(slices)),
    ]
    title = context.phrases.titled(say("monitor.slices.title"), model)
    return Table(columns, rows, title, notes, id="trends-slices-table")


def features_table(context: Context, monitor: Monitoring) -> Table | None:
    """The features of the last period with rows, those that moved most first."""
    say = context.say
    known = [(name, period) for name, period in monitor.periods.items() if period.features]
    if not known:
        return None
    (name, period), alerted = known[-1], {alert.period for alert in monitor.alerts}
    quiet = [each for label, each in known[:-1] if label not in alerted]
    broken = {alert.feature for alert in current_alerts(context) if alert.kind == "feature"}
    ranked = sorted(
        period.features, key=lambda each: (each not in broken, -(period.features[each].psi or 0))
    )
    rows = []
    for feature in ranked[:MOST_FEATURES]:
        past = [(each, each.features[feature]) for each in quiet if feature in each.features]
        reference = [(each.rows, then.missing) for each, then in past if each.in_reference]
        total = sum(count for count, _ in reference)
        missing = sum(count * share for count, share in reference) / total if total else None
        largest = max((then.psi for _, then in past if then.psi is not None), default=None)
        rows.append(
            [
                Cell(shortened(feature), status="alert" if feature in broken else None),
                Cell(quantity_value(context, "psi", period.features[feature].psi)),
                Cell(quantity_value(context, "psi", largest)),
                Cell(numbers.percent(period.features[feature].missing)),
                Cell(say("common.nothing") if missing is None else numbers.percent(missing)),
            ]
        )
    columns = [
        text_column(say("monitor.features.column"), 32),
        Column("PSI", sub=name),
        Column("PSI", sub=say("monitor.features.largest")),
        Column(say("monitor.features.missing"), sub=name),
        Column(say("monitor.features.missing"), sub=say("monitor.reference")),
    ]
    notes = [say("monitor.features.note"), *context.caveats.only_first(len(rows), len(ranked))]
    return Table(columns, rows, say("monitor.features.title"), notes, id="drift-features")


def versions_table(context: Context, monitor: Monitoring, model: str) -> Table | None:
    """Each version against the reference that it took over, newest first."""
    say, versions = context.say, monitor.versions[::-1]
    if len(versions) < 2:
        return None
    metrics = list(dict.fromkeys(m for each in versions for m in each.comparison.get(model, {})))
    rows = []
    for version in versions[:MOST_VERSIONS]:
        span = say("common.signed_range", low=version.first, high=version.last)
        row = [Cell(shortened(version.name)), Cell(span)]
        for metric in metrics:
            if (change := version.comparison.get(model, {}).get(metric)) is None:
                row.append(dash_cell(context))
                continue
            status = "inconclusive" if change.outcome == "no_clear_change" else change.outcome
            before = _bracketed(context, metric, change.previous)
            row.append(
                Cell(quantity_value(context, metric, change.value), aside=before, status=status)
            )
        rows.append(row)
    columns = [
        text_column(say("monitor.version.heading")),
        text_column(say("monitor.period"), 26),
        *(Column(quantity_name(context, metric)) for metric in metrics),
    ]
    notes = [say("monitor.version.note"), *context.caveats.only_first(len(rows), len(versions))]
    title = context.phrases.titled(say("monitor.version.title"), model)
    return Table(columns, rows, title, notes, id="trends-versions")


def _bracketed(context: Context, what: str, value: float | None) -> str:
    text = f"({quantity_value(context, what, value)})"
    return text if value is None else numbers.printed(text, value)
