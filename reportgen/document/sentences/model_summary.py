"""How good the best model is, whether its lead is real, and why its averages differ."""

from reportgen.document.context import Context
from reportgen.document.locale import shortened


def conclusion(context: Context) -> str:
    """The result in one line: which model leads or, for one model, what it gets right."""
    say, summary = context.say, context.summary
    best, metric = summary.best_model, summary.lead_metric
    if summary.runner_up:
        lead = "unsure" if context.conclusions.lead == "untested" else context.conclusions.lead
        names = {"model": shortened(best, 32), "other": shortened(summary.runner_up, 32)}
        return say(f"summary.conclusion.{lead}", metric=context.names.metric(metric), **names)
    return context.wording.conclusion(best, metric)


def quality(context: Context) -> str:
    """The best model's lead metric, against no skill or the runner-up."""
    say, summary = context.say, context.summary
    metric, best = summary.lead_metric, summary.best_model
    estimate = context.result.estimate(best, metric)
    facts = {
        "metric": context.names.metric(metric),
        "value": context.format.with_interval(metric, estimate),
    }
    if estimate.value is None:
        cause = say(f"common.reasons.{estimate.reason or 'no-labels'}")
        return say("summary.standing.undefined", cause=cause, **facts)
    if summary.runner_up is None:
        no_skill = context.conclusions.no_skill.get(metric)
        if no_skill is None:
            return say("summary.standing.alone", **facts)
        return say(
            "summary.standing.against_chance",
            chance=context.format.number(metric, no_skill),
            **facts,
        )
    facts |= {"model": best, "other": summary.runner_up}
    facts["value"] = context.format.number(metric, estimate.value)
    if context.conclusions.lead == "tie":
        return say("summary.standing.tie", **facts)
    return say.joined(say("summary.standing.best", **facts), _lead(context))


def _lead(context: Context) -> str | None:
    say, lead, metric = context.say, context.summary.lead, context.summary.lead_metric
    if lead is None or lead.value is None:
        return None
    facts = {
        "other": context.summary.runner_up,
        "lead": context.format.with_interval(metric, lead, signed=True),
    }
    if context.conclusions.lead == "real":
        return say("summary.lead.real", **facts)
    if context.conclusions.lead == "untested":
        return say("summary.lead.untested", **facts)
    needed = lead.rows_within_reach(context.data.rows)
    settle = say("summary.lead.settle", rows=needed) if needed else None
    return say.joined(say("summary.lead.unsure", **facts), settle)


def averages(context: Context) -> str:
    """Why macro, micro and weighted differ, or that they do not."""
    name = context.summary.best_model
    cause = context.summary.averages
    return context.phrases.about(
        name,
        context.say.joined(
            context.wording.f1_averages(name),
            context.say(f"performance.averages.{cause}") if cause else None,
            context.wording.other_averages(name),
        ),
    )
