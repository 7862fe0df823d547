"""The likeliest cause of the current alerts, in words: evidence, and not proof."""

from reportgen.conclusions.monitoring import version_behind
from reportgen.document import numbers
from reportgen.document.context import Context
from reportgen.document.locale import shortened
from reportgen.document.sentences.alerts import alert_subject
from reportgen.document.sentences.quantities import slice_clause
from reportgen.document.urgency import lead_cause
from reportgen.result.monitoring import Alert, Cause, Monitoring, Version


def likely_cause(context: Context, monitor: Monitoring) -> str:
    """For page 1: the lead cause, and whether the model or the population is at fault."""
    say, cause = context.say, lead_cause(context, monitor)
    diagnosis = say(f"monitor.diagnosis.{monitor.diagnosis}") if monitor.diagnosis else None
    if cause is None:
        return diagnosis or ""
    if monitor.diagnosis == "mix_moved" and cause.split:  # features then move with the mix
        moved = movement(context, monitor.alerts[cause.alert])
        column = shortened(cause.split.slice, 40)
        text = say("monitor.cause.mix", moved=moved, since=cause.since, column=column)
        told = context.phrases.about(monitor.alerts[cause.alert].model, text)
        return say.joined(told, split_sentence(context, monitor, cause), diagnosis)
    is_explained = cause.shift or version_behind(monitor, cause)
    return say.joined(
        cause_sentence(context, monitor, cause),
        say("monitor.cause.evidence") if is_explained else _no_feature(context),
        split_sentence(context, monitor, cause),
        None if monitor.diagnosis == "model_worse" else diagnosis,  # the box says as much
    )


def _no_feature(context: Context) -> str:
    settings = context.config.monitor
    return context.say(f"monitor.cause.{'none' if settings and settings.features else 'unlisted'}")


def cause_sentence(context: Context, monitor: Monitoring, cause: Cause) -> str:
    """What moved, where and since when, and the feature that changed there."""
    say, alert = context.say, monitor.alerts[cause.alert]
    scope = "all_rows" if cause.slice is None else "slice"
    feature = _feature_clause(context, cause)
    text = say(
        f"monitor.cause.{scope}{'_and_feature' if feature else ''}",
        moved=movement(context, alert),
        where=slice_clause(context, cause.slice or "", cause.slice_value),
        since=cause.since,
        feature=feature,
    )
    version = version_behind(monitor, cause)
    return say.joined(
        context.phrases.about(alert.model, text),
        say("monitor.cause.version", name=new_version_name(version)) if version else None,
    )


def new_version_name(version: Version) -> str:
    """The version's name or, in a period that two versions shared, that of the newer."""
    names = [name for name in version.name.split(" + ") if name != version.previous]
    return shortened(" + ".join(names), 40)


def movement(context: Context, alert: Alert) -> str:
    """The alert's subject and direction, as in "Recall fell"."""
    way = "rose" if (alert.value or 0) > (alert.reference or 0) else "fell"
    key = "drifted" if alert.kind == "score_drift" else way
    return context.say(f"monitor.cause.{key}", what=alert_subject(context, alert))


def _feature_clause(context: Context, cause: Cause) -> str | None:
    if cause.feature is None or (shift := cause.shift) is None:
        return None
    return context.say(
        f"monitor.shift.{shift.change}",
        feature=shortened(cause.feature, 40),
        value=shortened(shift.value or context.say("common.empty"), 40),
        psi=shift.psi,
        share=shift.share,
        before=shift.reference_share,
    )


def split_sentence(context: Context, monitor: Monitoring, cause: Cause) -> str | None:
    """How much of the change on all rows is due to the mix of slices, and how much lies within."""
    split, alert = cause.split, monitor.alerts[cause.alert]
    change = (alert.value or 0) - (alert.reference or 0)
    if split is None or (split.mix + split.within) * change <= 0:  # all rows went the other way
        return None
    # Rounded first, so that the two parts add up to the whole as it is printed.
    mix, within = round(split.mix, numbers.DECIMALS), round(split.within, numbers.DECIMALS)
    return context.say(
        "monitor.cause.split",
        what=alert_subject(context, alert),
        column=shortened(split.slice, 40),
        total=_signed(mix + within),
        mix=_signed(mix),
        within=_signed(within),
    )


def _signed(change: float) -> str:
    """A change in a metric, to three decimals."""
    change = round(change, numbers.DECIMALS)
    return numbers.with_sign(numbers.decimal(change), change)
