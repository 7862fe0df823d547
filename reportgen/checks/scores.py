"""Items 4 and 7: is the AUC from real scores, and how was the threshold chosen?"""

from reportgen.checks.registry import (
    CAUSES_OF_WRONG_SCORES,
    ROUNDING,
    CheckContext,
    Evidence,
    Found,
    Link,
    check,
)
from reportgen.config.threshold import CONSTRAINT_RULES
from reportgen.result.judgement import Finding
from reportgen.result.model import ModelResult

# Item 4: is the AUC from real scores, and can it be believed?

SUSPICIOUS = 0.9995  # as AUC, or as the recall of every class
ROWS_FOR_SUSPICION = 100


@check("hard-labels-as-scores", item="scores", severity="error")
def hard_labels_as_scores(context: CheckContext) -> Found:
    return (Evidence(name) for name, m in context.models.items() if m.scores == "hard-labels")


@check("no-scores", item="scores", severity="info")
def no_scores(context: CheckContext) -> Found:
    return (Evidence(name) for name, m in context.models.items() if m.scores == "none")


def _has_predictions(context: CheckContext, cause: Finding) -> bool:
    """Only predictions can tell a confidence from the probability of the other class."""
    return context.models[str(cause.model)].implied_cut is not None


@check(
    "score-is-confidence",
    item="scores",
    severity="error",
    facts=("lowest",),
    echoes=("scores-inverted",),
    explains=(Link("scores-inverted", when=_has_predictions),),
)
def score_is_confidence(context: CheckContext) -> Found:
    for name, model in context.models.items():
        if model.lowest_confidence is not None:
            yield Evidence(name, {"lowest": model.lowest_confidence})


@check(
    "no-better-than-chance",
    item="scores",
    severity="warning",
    facts=("auc", "low", "high"),
    echoes=CAUSES_OF_WRONG_SCORES,
)
def no_better_than_chance(context: CheckContext) -> Found:
    for name, model in context.models.items():
        auc = context.auc(model)
        if auc.low is not None and auc.high is not None and auc.low <= 0.5 <= auc.high:
            yield Evidence(name, {"auc": auc.value, "low": auc.low, "high": auc.high})


@check("too-good-to-be-true", item="scores", severity="warning", facts=("auc", "rows"))
def too_good_to_be_true(context: CheckContext) -> Found:
    enough = all(rows >= ROWS_FOR_SUSPICION for rows in context.data.counts.values() if rows)
    # Among many small classes, a copy shows in the rows of all but the largest together.
    rows, largest = context.data.rows, max(context.data.counts.values(), default=0)
    enough_in_all = rows - largest >= ROWS_FOR_SUSPICION and rows >= 2 * ROWS_FOR_SUSPICION
    for name, model in context.models.items():
        auc = context.auc(model).value
        if enough and auc is not None and auc >= SUSPICIOUS - ROUNDING:
            yield Evidence(name, {"auc": auc, "rows": context.data.rows})
        elif (enough or enough_in_all) and _repeats_the_labels(model):
            yield Evidence(name, {"auc": None, "rows": context.data.rows})


def _repeats_the_labels(model: ModelResult) -> bool:
    recalls = [metrics["recall"].value for metrics in model.per_class.values()]
    known = [recall for recall in recalls if recall is not None]
    is_hard = model.threshold.rule == "prediction" or model.scores == "hard-labels"
    return is_hard and len(known) > 1 and min(known) >= SUSPICIOUS - ROUNDING


# Item 7: how was the threshold chosen?

FAR_OUTSIDE = 0.25  # of the range of the scores
WIDEST_NEAR_PROBABILITIES = 3  # a regression on 0 and 1 overshoots both a little
HIGHEST_FLOOR_OF_LOGITS = -1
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
        is_chosen_freely = threshold.rule not in (
            "default",
            "prediction",
            "payoff",
            *CONSTRAINT_RULES,
        )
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
        elif model.scores == "ranks" and (
            ends := model.histogram.edges if model.histogram else model.score_range
        ):
            low, high = ends[0], ends[-1]
            are_logits = low < HIGHEST_FLOOR_OF_LOGITS and high - low > WIDEST_NEAR_PROBABILITIES
            if are_logits and 0.5 in (value, *own):  # an even chance is a logit of 0
                yield Evidence(name, {"threshold": 0.5, "low": low, "high": high})
            elif _is_far_outside(context, value, low, high) or (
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
