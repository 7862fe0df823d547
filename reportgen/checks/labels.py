"""Item 1: is the positive label confirmed, and do the scores point to it?"""

from reportgen.checks.context import ROUNDING, CheckContext
from reportgen.checks.registry import MANY_CLASSES, TWO_CLASSES, Evidence, Found, Link, check
from reportgen.inference.distributions import normal_tail
from reportgen.result.judgement import Finding
from reportgen.result.model import ModelResult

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
