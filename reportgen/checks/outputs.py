"""Item 1, and labels and outputs that are not what the config takes them for."""

from reportgen.checks.registry import (
    CAUSES_OF_WRONG_SCORES,
    MANY_CLASSES,
    ONE_CLASS_A_ROW,
    ROUNDING,
    TWO_CLASSES,
    CheckContext,
    Evidence,
    Found,
    Link,
    check,
    is_error,
)
from reportgen.inference.distributions import normal_tail
from reportgen.result.judgement import Finding
from reportgen.result.model import ModelResult
from reportgen.sources.spelling import lists_among

# Item 1: is the positive label confirmed, and do the scores point to it?

MAJORITY = 0.75
FALSE_ALARM_RATE = 0.025
# Columns in the wrong order leave a macro AUC of about 0.25 at the least; negated scores, less.
AUC_THAT_A_SWAP_EXPLAINS = 0.3


@check(
    "positive-label-assumed",
    item="positive_label",
    severity="warning",
    facts=("label",),
    tasks=TWO_CLASSES,
)
def positive_label_assumed(context: CheckContext) -> Found:
    if not context.config.positive_label:
        yield Evidence(facts={"label": context.data.positive_label})


@check(
    "positive-label-majority",
    item="positive_label",
    severity="warning",
    facts=("label", "share", "other"),
)
def positive_label_majority(context: CheckContext) -> Found:
    label = context.data.positive_label
    if label is not None and (share := context.data.shares[label]) >= MAJORITY - ROUNDING:
        yield Evidence(facts={"label": label, "share": share, "other": context.other_class})


@check(
    "positive-label-ignored",
    item="positive_label",
    severity="warning",
    facts=("label", "classes"),
    tasks=MANY_CLASSES,
)
def positive_label_ignored(context: CheckContext) -> Found:
    if label := context.config.positive_label:
        yield Evidence(facts={"label": label, "classes": len(context.data.classes)})


@check(
    "scores-inverted",
    item="positive_label",
    severity="error",
    facts=("auc", "low", "high", "label", "other"),
)
def scores_inverted(context: CheckContext) -> Found:
    for name, model in context.models.items():
        auc = context.auc(model)
        if auc.high is not None and auc.high < 0.5:
            classes = {"label": context.data.positive_label, "other": context.other_class}
            yield Evidence(name, {"auc": auc.value, "low": auc.low, "high": auc.high, **classes})
        elif context.task.classes_overlap and (label := _inverted_class(model)):
            own = model.per_class[label]["roc_auc"]
            ends = {"auc": own.value, "low": own.low, "high": own.high}
            yield Evidence(name, {**ends, "label": label, "other": None})


def _inverted_class(model: ModelResult) -> str | None:
    """The class whose AUC is lowest, of those below chance after Bonferroni's correction."""
    below = {}
    for label, metrics in model.per_class.items():
        auc = metrics["roc_auc"]
        if auc.value is not None and auc.high is not None and auc.high < 0.5:
            se = (auc.high - auc.value) / 2
            if normal_tail((0.5 - auc.value) / se) * len(model.per_class) < FALSE_ALARM_RATE:
                below[label] = auc.value
    return min(below, key=below.__getitem__, default=None)


def _swap_fits_better_than_negation(context: CheckContext, cause: Finding) -> bool:
    model = context.models[str(cause.model)]
    auc = context.auc(model).value or 0.0
    return auc > AUC_THAT_A_SWAP_EXPLAINS or bool(model.swap and model.swap.recall_after > 1 - auc)


@check(
    "score-columns-swapped",
    item="positive_label",
    severity="error",
    facts=("classes", "columns", "before", "after"),
    echoes=("scores-inverted",),
    explains=(Link("scores-inverted", when=_swap_fits_better_than_negation),),
)
def score_columns_swapped(context: CheckContext) -> Found:
    """`classes` fit the score columns of `columns`, pair by pair: mean recall `before`, `after`."""
    for name, model in context.models.items():
        if swap := model.swap:
            recalls = {"before": swap.recall_before, "after": swap.recall_after}
            yield Evidence(name, {"classes": swap.classes, "columns": swap.columns, **recalls})


# Labels and model outputs that are not what the config takes them for.

GRAVE_INVALID_SHARE = 0.05


@check(
    "prediction-not-a-class",
    item="confusion_matrix",
    severity="warning",
    facts=("answers", "share"),
)
def prediction_not_a_class(context: CheckContext) -> Found:
    """`share` is by rows or by weight, whichever is more. `answers` may be too rare to quote."""
    for name, model in context.models.items():
        rate, invalid = model.metrics.get("invalid_rate"), context.data.invalid_answers.get(name)
        of_rows = invalid.rows / context.data.rows if invalid else 0.0
        if share := max(of_rows, (rate.value or 0.0) if rate else 0.0):
            yield Evidence(
                name,
                {"answers": (invalid.commonest or None) if invalid else None, "share": share},
                severity="error" if share > GRAVE_INVALID_SHARE + ROUNDING else None,
            )


@check("score-out-of-range", item="scores", severity="error", facts=("values", "rows"))
def score_out_of_range(context: CheckContext) -> Found:
    for name, sentinels in context.data.sentinels.items():
        values = [f"{value:.15g}" for value in sentinels.values]
        yield Evidence(name, {"values": values or None, "rows": sentinels.rows})


@check("scores-not-normalised", item="scores", severity="warning", facts=("lowest", "highest"))
def scores_not_normalised(context: CheckContext) -> Found:
    for name, sums in context.data.unnormalised.items():
        yield Evidence(name, sums.model_dump())


@check("softmax-on-multilabel", item="scores", severity="warning", tasks=("multilabel",))
def softmax_on_multilabel(context: CheckContext) -> Found:
    return map(Evidence, context.data.softmax_models or ())


@check(
    "positive-label-absent",
    item="positive_label",
    severity="error",
    facts=("label",),
    explains=("few-examples",),
)
def positive_label_absent(context: CheckContext) -> Found:
    """No row has the positive label. In monitoring that is only a quiet period."""
    label = context.data.positive_label
    if label is not None and not context.data.shares[label] and not context.is_monitoring:
        yield Evidence(facts={"label": label})


@check("placeholder-label", item=None, severity="warning", facts=("label", "rows"))
def placeholder_label(context: CheckContext) -> Found:
    for label, rows in context.data.placeholders.items():
        yield Evidence(facts={"label": label, "rows": rows})


# Are several classes in a row being taken for one?


@check(
    "looks-multilabel",
    item="average",
    severity="error",
    facts=("example", "lists", "total"),
    tasks=ONE_CLASS_A_ROW,
    explains=("few-examples", "imbalance", "prediction-not-a-class"),
)
def looks_multilabel(context: CheckContext) -> Found:
    """`lists` of the `total` classes list others. The commonest of them is the `example`."""
    data = context.data
    names = [data.classes[0], *data.pooled] if data.pooled else data.classes
    if context.config.classes:
        return
    if found := lists_among(names):
        example = max(found.names, key=lambda name: data.counts.get(name, 0))
        yield Evidence(facts={"example": example, "lists": len(found.names), "total": len(names)})


# Does a prediction column mean what the labels and the scores mean?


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
