"""Does a prediction column mean what the labels and the scores mean?"""

from reportgen.checks.context import CheckContext
from reportgen.checks.echoes import CAUSES_OF_WRONG_SCORES, is_error
from reportgen.checks.registry import TWO_CLASSES, Evidence, Found, Link, check
from reportgen.result.judgement import Finding


def _is_about_predictions(context: CheckContext, cause: Finding) -> bool:
    return cause.facts["auc"] is None


@check(
    "predictions-inverted",
    item="positive_label",
    severity="error",
    facts=("mcc", "low", "high"),
    tasks=TWO_CLASSES,
    echoes=(Link("prediction-not-a-class", when=is_error), "scores-inverted"),
)
def predictions_inverted(context: CheckContext) -> Found:
    for name, model in context.models.items():
        mcc, is_by_prediction = model.metrics["mcc"], model.threshold.rule == "prediction"
        # Abstentions count as errors, and so lower MCC without any answer being inverted.
        answered = model.metrics.get("selective_accuracy")
        if answered and model.metrics["coverage"].value != 1 and (answered.high or 1) >= 0.5:
            continue
        if is_by_prediction and mcc.high is not None and mcc.high < 0:
            yield Evidence(name, {"mcc": mcc.value, "low": mcc.low, "high": mcc.high})


@check(
    "predictions-permuted",
    item="positive_label",
    severity="error",
    facts=("classes", "answers", "before", "after"),
    echoes=(
        Link("prediction-not-a-class", when=is_error),
        "scores-inverted",
        "score-columns-swapped",
    ),
)
def predictions_permuted(context: CheckContext) -> Found:
    """`classes` are mostly predicted as `answers`, pair by pair: mean recall `before`, `after`."""
    for name, model in context.models.items():
        if swap := model.prediction_swap:
            recalls = {"before": swap.recall_before, "after": swap.recall_after}
            yield Evidence(name, {"classes": swap.classes, "answers": swap.columns, **recalls})


@check(
    "prediction-contradicts-score",
    item="scores",
    severity="warning",
    facts=("rows", "label"),
    echoes=(
        "predictions-inverted",
        "predictions-permuted",
        *CAUSES_OF_WRONG_SCORES,
        Link("too-good-to-be-true", when=_is_about_predictions),
    ),
)
def prediction_contradicts_score(context: CheckContext) -> Found:
    """`label` is the positive class; None among many classes."""
    for name, model in context.models.items():
        if rows := model.contradicting_rows:
            yield Evidence(name, {"rows": rows, "label": context.data.positive_label})
