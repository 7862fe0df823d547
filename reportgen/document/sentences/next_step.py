"""What to do next, after a review or a monitored period."""

from reportgen.conclusions.monitoring import version_behind
from reportgen.document.context import Context
from reportgen.document.finding_words import words_for
from reportgen.document.locale import shortened
from reportgen.document.sentences.causes import new_version_name
from reportgen.document.sentences.findings import finding_evidence, finding_title, open_findings
from reportgen.document.sentences.quantities import slice_clause
from reportgen.document.urgency import current_alerts, lead_cause
from reportgen.result.monitoring import Alert, Monitoring


def next_step(context: Context) -> str:
    say, step = context.say, context.conclusions.next_step
    if point := step.operating_point:
        return say(
            "verdict.next.other_cut",
            cut=point.threshold,
            recall=context.format.number("recall", point.recall),
            precision=context.format.number("precision", point.precision),
        )
    if step.action not in ("fix_error", "fix_warning"):
        return say(f"verdict.next.{step.action}")
    first = open_findings(context)[0]
    fix = words_for(first, say).fix
    if step.action == "fix_error":
        return say.joined(say("verdict.next.errors_first"), finding_title(context, first), fix)
    return say.joined(finding_evidence(context, first), fix)


def monitoring_next_step(context: Context, monitor: Monitoring) -> str:
    say, conclusions = context.say, context.monitor_conclusions
    alerts = current_alerts(context)
    unanswered = [alert for alert in alerts if alert.acknowledged is None]
    if unanswered and (unanswered[0].fails or not conclusions.review_fails):
        return _about_alert(context, monitor, unanswered[0])
    if context.result.verdict == "fail":
        return next_step(context)
    if conclusions.status == "nearly_blind":
        return say("monitor.next.nearly_blind")
    if ends := [alert.acknowledged_until for alert in alerts if alert.acknowledged_until]:
        return say("monitor.next.acknowledged", until=min(ends))
    if open_findings(context):
        return say.joined(say("monitor.next.no_alert"), next_step(context))
    return say(f"monitor.next.{'nothing' if monitor.judged == monitor.current else 'labels'}")


def _about_alert(context: Context, monitor: Monitoring, alert: Alert) -> str:
    say, cause = context.say, lead_cause(context, monitor)
    if alert.kind in ("no_data", "volume"):
        return say(f"monitor.next.{alert.cause or alert.kind}", period=alert.period)
    if monitor.diagnosis in ("mix_moved", "population_moved"):
        return say(f"monitor.next.{monitor.diagnosis}")
    is_feed_broken = cause and cause.shift and cause.shift.change != "distribution"
    if cause and not is_feed_broken and (version := version_behind(monitor, cause)):
        return say("monitor.next.version", name=new_version_name(version))
    if cause is None or (cause.feature is None and cause.slice is None):
        return say(f"monitor.next.{alert.kind}")
    known = [name for name in ("feature", "slice") if getattr(cause, name) is not None]
    return say(
        f"monitor.next.{'_and_'.join(known)}",
        feature=shortened(cause.feature or "", 40),
        where=slice_clause(context, cause.slice or "", cause.slice_value),
        since=cause.since,
    )
