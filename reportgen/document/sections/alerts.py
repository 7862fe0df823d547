"""Monitoring: the alerts, those that stand now first, and their likely causes."""

from reportgen.document import numbers
from reportgen.document.blocks import Heading, Paragraph, Section, Table, present
from reportgen.document.cells import Cell, Column, text_column
from reportgen.document.context import Context
from reportgen.document.sentences.alerts import alert_sentence
from reportgen.document.sentences.causes import cause_sentence, split_sentence
from reportgen.document.urgency import current_alerts
from reportgen.result.monitoring import Alert, Monitoring

PLACE = 20
MOST_ALERTS = 30
MOST_CAUSES = 5


def section(context: Context) -> Section | None:
    monitor = context.result.monitor
    if not (monitor and monitor.alerts):
        return None
    say, current = context.say, current_alerts(context)
    blocks = present(
        Paragraph(say("monitor.alerts.intro")),
        table(context, [*current, *_ended(monitor, current)]),
        _causes(context, monitor),
    )
    return Section("alerts", Heading(say("monitor.alerts.title")), blocks)


def _ended(monitor: Monitoring, current: list[Alert]) -> list[Alert]:
    """The last alert of each series of alerts that has ended, newest first."""

    def run_of(alert: Alert) -> tuple[str | None, ...]:
        about = (alert.model, alert.kind, alert.metric, alert.label, alert.cause)
        return (*about, alert.slice, alert.slice_value, alert.since or alert.period)

    runs: dict[tuple[str | None, ...], Alert] = {}
    for alert in sorted(monitor.alerts, key=lambda each: each.period, reverse=True):
        runs.setdefault(run_of(alert), alert)
    going_on = set(map(run_of, current))
    return [alert for run, alert in runs.items() if run not in going_on]


def _causes(context: Context, monitor: Monitoring) -> Table | None:
    say, causes = context.say, monitor.causes
    if not causes:
        return None
    rows = [
        [
            Cell(numbers.amount(rank)),
            Cell(
                say.joined(
                    cause_sentence(context, monitor, cause), split_sentence(context, monitor, cause)
                )
            ),
        ]
        for rank, cause in enumerate(causes[:MOST_CAUSES], 1)
    ]
    columns = [text_column("#", 5), text_column(say("checklist.evidence"))]
    notes = [say("monitor.cause.note"), *context.caveats.only_first(len(rows), len(causes))]
    return Table(columns, rows, say("monitor.cause.title"), notes, id="alerts-causes")


def _period_cell(alert: Alert) -> Cell:
    if not alert.current:
        return Cell(alert.period, muted=True)
    return Cell(alert.period, status="alert" if alert.acknowledged is None else "acknowledged")


def table(context: Context, alerts: list[Alert]) -> Table:
    say = context.say
    rows = [
        [
            _period_cell(alert),
            Cell(alert.since or say("common.nothing")),
            Cell(say(f"monitor.kinds.{alert.kind}")),
            Cell(alert_sentence(context, alert)),
            Cell("" if alert.p_value is None else numbers.p_value(alert.p_value)),
        ]
        for alert in alerts[:MOST_ALERTS]
    ]
    columns = [
        text_column(say("monitor.period"), 14),
        text_column(say("monitor.alerts.since"), 12),
        text_column(say("monitor.alerts.kind"), 13),
        text_column(say("checklist.evidence")),
        Column("p", 9),
    ]
    return Table(
        columns, rows, notes=context.caveats.only_first(len(rows), len(alerts)), id="alerts-table"
    )
