"""The box at the head of a monitoring report."""

from reportgen.conclusions.monitoring import version_behind
from reportgen.document.blocks import Callout
from reportgen.document.context import Context
from reportgen.document.links import linked
from reportgen.document.sentences.alerts import alert_sentence
from reportgen.document.sentences.causes import movement, new_version_name
from reportgen.document.sentences.findings import remaining_findings
from reportgen.document.sentences.quantities import slice_clause
from reportgen.document.sentences.verdict import verdict
from reportgen.document.urgency import current_alerts, lead_cause
from reportgen.result.monitoring import Alert, Monitoring

MOST_TOLD = 3


def status_box(context: Context, monitor: Monitoring) -> Callout:
    """Whether the period needs action, with the numbers that decided it."""
    say, status = context.say, context.monitor_conclusions.status
    if status == "alerts":
        return _with_alerts(context, monitor)
    quiet = say("monitor.status.quiet", period=monitor.current)
    if status == "review_fails":
        review = verdict(context)
        detail = say.joined(review.detail, quiet + say("common.stop"))
        return Callout("fail", review.headline, detail)
    if status == "collecting":
        detail = say("monitor.status.collecting_detail", period=monitor.current)
        return Callout("info", say("monitor.status.collecting"), detail)
    untested = "incomplete" if monitor.periods[monitor.current].labelled else "untested"
    detail = say.joined(
        linked(say(f"monitor.status.{status}_detail"), "trends"),
        say(f"monitor.status.{untested}", period=monitor.current)
        if monitor.judged != monitor.current
        else None,
        say("verdict.gates_met") if context.result.gates else None,
        remaining_findings(context),
    )
    headline = say(f"monitor.status.{status}", period=monitor.current)
    return Callout("pass" if status == "quiet" else "warning", headline, detail)


def told_alerts(context: Context, monitor: Monitoring) -> list[Alert]:
    """The alerts that the box spells out: one for the lead cause, and the most urgent others."""
    conclusions = context.monitor_conclusions
    apart = [i for i in conclusions.current_alerts if i not in conclusions.same_story]
    told: list[Alert] = []
    for alert in (monitor.alerts[index] for index in apart):
        # One answer is given once, however many alerts it covers.
        if alert.acknowledged is None or all(a.acknowledged != alert.acknowledged for a in told):
            told.append(alert)
    return told[:MOST_TOLD]


def _with_alerts(context: Context, monitor: Monitoring) -> Callout:
    say, alerts, conclusions = context.say, current_alerts(context), context.monitor_conclusions
    cause, told = lead_cause(context, monitor), told_alerts(context, monitor)
    sentences: list[str] = []
    untold = len(alerts) - len(told)
    for alert in told:
        sentences.append(alert_sentence(context, alert))
        if cause and alert is monitor.alerts[cause.alert] and conclusions.same_story:
            sentences.append(say("monitor.status.same_story", count=len(conclusions.same_story)))
            untold -= len(conclusions.same_story)
    if untold:
        sentences.append(say("monitor.status.more", count=untold))
    sentences = [linked(each, "alerts") for each in sentences]
    failing = [alert for alert in alerts if alert.fails and context.result.fail_on != "never"]
    if conclusions.review_fails:
        review = verdict(context)
        if not failing:
            return Callout("fail", review.headline, say.joined(review.detail, *sentences))
        sentences += [review.headline + say("common.stop"), review.detail]
    elif still_open := remaining_findings(context):
        sentences.append(still_open)
    if failing:
        what = _diagnosis(context, monitor) or say("monitor.status.count", count=len(failing))
        return Callout("fail", say("monitor.status.fail", what=what), say.joined(*sentences))
    unanswered = [alert for alert in alerts if alert.acknowledged is None]
    if not unanswered:
        headline = say("monitor.status.acknowledged", count=len(alerts))
    elif diagnosis := _diagnosis(context, monitor):
        headline = say("monitor.status.warn_story", what=diagnosis)
    else:
        headline = say("monitor.status.warn", count=len(unanswered))
    if any(not alert.acted_on for alert in unanswered):
        sentences.append(say("monitor.status.not_acted_on"))
    return Callout("warning", headline, say.joined(*sentences))


def _diagnosis(context: Context, monitor: Monitoring) -> str | None:
    """The diagnosis in a few words, if it is about the most urgent alert."""
    say, first, cause = context.say, current_alerts(context)[0], lead_cause(context, monitor)
    about_performance = monitor.diagnosis in ("model_worse", "mix_moved")
    kinds = ("performance",) if about_performance else ("score_drift", "prevalence")
    if monitor.diagnosis is None or first.kind not in kinds:
        return None
    if cause and about_performance and (version := version_behind(monitor, cause)):
        moved = movement(context, monitor.alerts[cause.alert])
        return say("monitor.story.version", moved=moved, name=new_version_name(version))
    if monitor.diagnosis == "population_moved" and context.monitor_conclusions.nearly_blind:
        return say("monitor.story.population_moved_unseen")
    place = ""
    if cause and cause.slice is not None and monitor.diagnosis in ("model_worse", "unclear"):
        alike = [alert for alert in told_alerts(context, monitor) if alert.kind in kinds]
        rows = slice_clause(context, cause.slice, cause.slice_value)
        place = say(f"monitor.story.{'place' if len(alike) == 1 else 'chief_place'}", where=rows)
    what = "scores" if first.kind == "score_drift" else "classes"
    return say(
        f"monitor.story.{monitor.diagnosis}",
        place=place,
        moved=say(f"monitor.story.{what}"),
        model=say(
            "monitor.story.a_model" if len(context.config.models) > 1 else "common.the_model"
        ),
    )
