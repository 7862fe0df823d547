"""Items 2 and 3: what the confusion matrix shows, and whether precision or recall hides."""

from reportgen.checks.context import ROUNDING, CheckContext
from reportgen.checks.echoes import CAUSES_OF_WRONG_DECISIONS
from reportgen.checks.registry import Evidence, Found, check
from reportgen.config.threshold import CONSTRAINT_RULES
from reportgen.findings import Severity
from reportgen.result.model import ModelResult


def _unless_on_purpose(model: ModelResult) -> Severity | None:
    threshold = model.threshold
    return "info" if threshold.reason or threshold.rule in ("cost", *CONSTRAINT_RULES) else None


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
