"""Item 7: how was the threshold chosen?"""

from reportgen.checks.context import CheckContext
from reportgen.checks.registry import Evidence, Found, check
from reportgen.config.threshold import CONSTRAINT_RULES

FAR_OUTSIDE = 0.25  # of the range of the scores
WIDEST_NEAR_PROBABILITIES = 3  # a regression on 0 and 1 overshoots both a little
LEAST_TOP_OF_POINTS = 10
NEARLY_ALL = 0.9


@check("threshold-default", item="threshold", severity="warning", facts=("threshold",))
def threshold_default(context: CheckContext) -> Found:
    for name, model in context.models.items():
        if model.threshold.rule == "default":
            yield Evidence(name, {"threshold": model.threshold.value})


@check("threshold-tuned-on-test", item="threshold", severity="warning", facts=("rule", "threshold"))
def threshold_tuned_on_test(context: CheckContext) -> Found:
    for name, model in context.models.items():
        if model.threshold.tuned_on == "reported-rows":
            yield Evidence(name, {"rule": model.threshold.rule, "threshold": model.threshold.value})


@check(
    "threshold-without-costs",
    item="threshold",
    severity="info",
    facts=("rule", "threshold"),
    echoes=("threshold-off-scale",),
)
def threshold_without_costs(context: CheckContext) -> Found:
    for name, model in context.models.items():
        threshold = model.threshold
        is_chosen_freely = threshold.rule not in ("default", "prediction", *CONSTRAINT_RULES)
        if is_chosen_freely and not (context.config.costs or threshold.reason):
            yield Evidence(name, {"rule": threshold.rule, "threshold": threshold.value})


@check(
    "threshold-off-scale",
    item="threshold",
    severity="error",
    facts=("threshold", "low", "high"),
    echoes=("score-out-of-range",),
)
def threshold_off_scale(context: CheckContext) -> Found:
    """The scores lie from `low` to `high`, which are rounded outwards."""
    for name, model in context.models.items():
        own = [each.value or 0.0 for each in (model.threshold.per_class or {}).values()]
        value = max(own, key=lambda each: abs(each - 0.5), default=model.threshold.value)
        if model.threshold.rule != "fixed" or value is None:
            continue
        if model.scores == "probabilities" and not 0 <= value <= 1:
            yield Evidence(name, {"threshold": value, "low": 0.0, "high": 1.0})
        elif model.scores == "ranks" and model.histogram:
            low, high = model.histogram.edges[0], model.histogram.edges[-1]
            if _is_far_outside(context, value, low, high) or (
                0 < value < 1 and _was_meant_for_probabilities(context, name, low, high)
            ):
                yield Evidence(name, {"threshold": value, "low": low, "high": high})


def _is_far_outside(context: CheckContext, value: float, low: float, high: float) -> bool:
    """Whether the threshold lies well outside the scores, which run from `low` to `high`.

    Few rows, or rows of one class, may span only a part of the scale.
    """
    margin = (high - low) * max(FAR_OUTSIDE, 10 / context.data.rows)
    return all(context.data.counts.values()) and not low - margin <= value <= high + margin


def _was_meant_for_probabilities(context: CheckContext, name: str, low: float, high: float) -> bool:
    """Whether a threshold between 0 and 1 seems meant for probabilities, not these scores.

    Either a model of probabilities shares it, or the scores are points and nearly all lie above it.
    """
    inheriting = [each for each in context.models if not context.config.models[each].threshold]
    if name in inheriting and any(context.models[m].scores == "probabilities" for m in inheriting):
        return high - low > WIDEST_NEAR_PROBABILITIES
    model = context.models[name]
    flagged = (model.flagged_rows or 0) / context.data.rows
    above = flagged if model.threshold.flags == ">=" else 1 - flagged
    return low >= 0 and high >= LEAST_TOP_OF_POINTS and above >= NEARLY_ALL
