"""Items 2, 3, 5 and 6: what the confusion matrix shows, and what imbalance or an average hides."""

from reportgen.checks.registry import (
    CAUSES_OF_WRONG_DECISIONS,
    MANY_CLASSES,
    ROUNDING,
    CheckContext,
    Evidence,
    Found,
    check,
)
from reportgen.config.threshold import CONSTRAINT_RULES
from reportgen.core.findings import Severity
from reportgen.evaluation.summary import PR_LEADS_FROM, roc_pr_disagreement
from reportgen.metrics.registry import AVERAGES
from reportgen.result.model import ModelResult

# Items 5 and 6: does imbalance flatter the ROC curve, or an average hide a class?

IMBALANCED_FROM = 4
STRONG_AUC = 0.8
WEAK_AP = 0.5


@check(
    "imbalance",
    item="imbalance",
    severity="warning",
    facts=("ratio", "largest", "largest_rows", "smallest", "smallest_rows"),
)
def imbalance(context: CheckContext) -> Found:
    data = context.data
    if data.imbalance and data.imbalance >= IMBALANCED_FROM:
        by_size = sorted(filter(data.shares.get, data.classes), key=data.shares.__getitem__)
        smallest, largest = by_size[0], by_size[-1]
        yield Evidence(
            facts={
                "ratio": data.imbalance,
                "largest": largest,
                "largest_rows": data.counts[largest],
                "smallest": smallest,
                "smallest_rows": data.counts[smallest],
            }
        )


@check("roc-optimistic", item="imbalance", severity="warning", facts=("auc", "ap", "ratio"))
def roc_optimistic(context: CheckContext) -> Found:
    ratio = context.data.imbalance or 1.0
    for name, model in context.models.items():
        auc, ap = (context.leading(model, area).value for area in ("roc_auc", "average_precision"))
        if ratio >= PR_LEADS_FROM and auc and ap and auc >= STRONG_AUC and ap < WEAK_AP:
            yield Evidence(name, {"auc": auc, "ap": ap, "ratio": ratio})


@check(
    "roc-pr-disagree",
    item="imbalance",
    severity="warning",
    facts=("roc_model", "pr_model", "auc_gap", "ap_gap"),
)
def roc_pr_disagree(context: CheckContext) -> Found:
    if found := roc_pr_disagreement(context.models, context.task, context.config.stated_average):
        by_roc, by_pr, auc_gap, ap_gap = found
        yield Evidence(
            facts={"roc_model": by_roc, "pr_model": by_pr, "auc_gap": auc_gap, "ap_gap": ap_gap}
        )


@check(
    "average-unstated",
    item="average",
    severity="warning",
    facts=("macro", "micro", "weighted"),
    tasks=MANY_CLASSES,
)
def average_unstated(context: CheckContext) -> Found:
    summary = context.evaluation.summary
    if summary and not context.config.stated_average:
        metrics = context.models[summary.best_model].metrics
        yield Evidence(facts={average: metrics[f"f1_{average}"].value for average in AVERAGES})


@check(
    "average-hides-class",
    item="average",
    severity="warning",
    facts=("average", "f1", "label", "class_f1", "count"),
    tasks=MANY_CLASSES,
    echoes=CAUSES_OF_WRONG_DECISIONS,
)
def average_hides_class(context: CheckContext) -> Found:
    average = context.config.stated_average
    if average in (None, "macro"):
        return
    for name, model in context.models.items():
        f1 = context.leading(model, "f1").value or 0.0
        hidden = [
            (own, label)
            for label, metrics in model.per_class.items()
            if label not in (context.data.unaveraged_classes or ())
            if context.data.shares[label] and (own := metrics["f1"].value or 0.0) < f1 / 2
        ]
        if hidden:
            own, label = min(hidden)
            yield Evidence(
                name,
                {
                    "average": average,
                    "f1": f1,
                    "label": label,
                    "class_f1": own,
                    "count": len(hidden),
                },
            )


# Items 2 and 3: what the confusion matrix shows, and whether precision or recall hides.


def _unless_on_purpose(model: ModelResult) -> Severity | None:
    threshold = model.threshold
    return (
        "info"
        if threshold.reason or threshold.rule in ("cost", "payoff", *CONSTRAINT_RULES)
        else None
    )


@check(
    "accuracy-trap",
    item="confusion_matrix",
    severity="warning",
    facts=("accuracy", "baseline", "label"),
    echoes=CAUSES_OF_WRONG_DECISIONS,
)
def accuracy_trap(context: CheckContext) -> Found:
    for name, model in context.models.items():
        accuracy, baseline, label = context.task.accuracy_and_baseline(model, context.data)
        if accuracy is not None and baseline is not None and accuracy <= baseline + ROUNDING:
            facts = {"accuracy": accuracy, "baseline": baseline, "label": label}
            yield Evidence(name, facts, _unless_on_purpose(model))


@check(
    "class-never-predicted",
    item="confusion_matrix",
    severity="warning",
    facts=("classes", "count", "rows"),
    echoes=CAUSES_OF_WRONG_DECISIONS,
)
def class_never_predicted(context: CheckContext) -> Found:
    counts = context.data.counts
    for name, model in context.models.items():
        never = [
            label
            for label, metrics in model.per_class.items()
            if metrics["precision"].value is None and metrics["recall"].value is not None
        ]
        if never:
            rows = sum(counts[label] for label in never)
            yield Evidence(name, {"classes": never, "count": len(never), "rows": rows})


@check(
    "precision-recall-gap",
    item="precision_recall",
    severity="warning",
    facts=("precision", "recall", "label", "count"),
    echoes=CAUSES_OF_WRONG_DECISIONS,
)
def precision_recall_gap(context: CheckContext) -> Found:
    """`label` is the positive class or, among many, the worst of `count` with such a gap."""
    positive = context.data.positive_label
    for name, model in context.models.items():
        gaps = [
            (precision, recall, label)
            for label, metrics in model.per_class.items()
            if positive in (None, label)
            and (precision := metrics["precision"].value)
            and (recall := metrics["recall"].value)
            and min(precision, recall) <= max(precision, recall) / 2 + ROUNDING
        ]
        if gaps:
            precision, recall, label = max(gaps, key=lambda gap: abs(gap[0] - gap[1]))
            yield Evidence(
                name,
                {"precision": precision, "recall": recall, "label": label, "count": len(gaps)},
                _unless_on_purpose(model),
            )
