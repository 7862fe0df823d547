"""How a model's threshold was chosen."""

from reportgen.document.context import Context
from reportgen.document.locale import shortened
from reportgen.result.model import ModelResult


def reason(context: Context, model: ModelResult, longest: int = 2000) -> str | None:
    given = model.threshold.reason
    return context.say("threshold.how.reason", reason=shortened(given, longest)) if given else None


def explanation(context: Context, name: str) -> str:
    """The threshold, its rule, the rows that tuned it, its interval and the author's reason."""
    say, model = context.say, context.models[name]
    threshold = model.threshold
    by_rule = threshold.rule not in ("default", "fixed", "prediction")
    return say.joined(
        context.wording.threshold_choice(name),
        say("threshold.how.of_difference") if threshold.of_difference else None,
        say("threshold.how.unstated") if by_rule and not threshold.stated else None,
        say(f"threshold.how.{threshold.tuned_on}") if threshold.tuned_on else None,
        None
        if threshold.low == threshold.high  # none, or one that would claim certainty
        else say(
            "threshold.how.interval",
            low=threshold.low,
            high=threshold.high,
            level=context.format.level,
        ),
        _implied(context, model),
        reason(context, model),
    )


def _implied(context: Context, model: ModelResult) -> str | None:
    implied = model.implied_cut
    if implied is None:
        return None
    if implied.follows_half:
        return context.say("threshold.implied.half")
    if implied.value is None:
        return context.say("threshold.implied.none")
    key = "nearest" if implied.disagreeing_rows else "exact"
    return context.say(
        f"threshold.implied.{key}", value=implied.value, rows=implied.disagreeing_rows
    )
