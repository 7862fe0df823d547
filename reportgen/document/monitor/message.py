"""A monitoring report as a few lines for a chat or a mail.

They name slices, classes and columns, but quote no cell: a finding is given by its title, and a
feature without its value.
"""

from reportgen.document import gates
from reportgen.document.context import Context
from reportgen.document.locale import shortened
from reportgen.document.monitor.incidents import pressing_incidents, standing
from reportgen.document.monitor.status import status_box
from reportgen.document.monitor.watched import lead_cause
from reportgen.document.overview import monitoring_next_step
from reportgen.document.sections.alerts import alert_sentence, cause_sentence
from reportgen.document.verdict import finding_title, open_findings
from reportgen.result.monitoring import Monitoring
from reportgen.result.report import Result

MOST_INCIDENTS, MOST_ALERTS, MOST_GATES = 10, 25, 5


def message_lines(result: Result) -> list[str]:
    """The verdict, each incident with its alerts, what else fails, the cause and the next step."""
    context = Context(result)
    say, monitor = context.say, context.result.monitor
    assert monitor
    box, found = status_box(context, monitor), pressing_incidents(context, monitor)
    lines = [box.marked]
    for incident in found[:MOST_INCIDENTS]:
        lines += [standing(context, incident)]
        lines += [f"• {alert_sentence(context, each)}" for each in incident.pressing[:MOST_ALERTS]]
        if rest := incident.pressing[MOST_ALERTS:]:
            lines.append(say("monitor.status.more", count=len(rest)))
    if found[MOST_INCIDENTS:]:
        lines.append(say("monitor.incident.more", count=len(found) - MOST_INCIDENTS))
    failed = [gate for gate in context.result.gates if not gate.passed]
    lines += [gates.outcome(context, gate) for gate in failed[:MOST_GATES]]
    lines += [finding_title(context, each) for each in open_findings(context) if each.blocks]
    notes = {"monitor.cause.heading": _cause(context, monitor)}
    if found and found[0].lead.fails:
        notes["summary.next_step"] = monitoring_next_step(context, monitor)
    return lines + [say("common.labelled", label=say(k), text=v) for k, v in notes.items() if v]


def _cause(context: Context, monitor: Monitoring) -> str:
    if (cause := lead_cause(context, monitor)) is None:
        return ""
    if not (cause.feature and cause.shift and cause.shift.value is not None):
        return cause_sentence(context, monitor, cause)
    return context.say.joined(
        cause_sentence(context, monitor, cause.replacing(shift=None)),
        context.say(f"notify.{cause.shift.change}", feature=shortened(cause.feature, 40)),
    )
