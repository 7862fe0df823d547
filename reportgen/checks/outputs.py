"""Labels and model outputs that are not what the config takes them for."""

from reportgen.checks.context import ROUNDING, CheckContext
from reportgen.checks.registry import Evidence, Found, check

GRAVE_INVALID_SHARE = 0.05


@check(
    "prediction-not-a-class",
    item="confusion_matrix",
    severity="warning",
    facts=("answers", "share"),
)
def prediction_not_a_class(context: CheckContext) -> Found:
    """`share` is by rows or by weight, whichever is more. History keeps no `answers`."""
    for name, model in context.models.items():
        rate, invalid = model.metrics.get("invalid_rate"), context.data.invalid_answers.get(name)
        of_rows = invalid.rows / context.data.rows if invalid else 0.0
        if share := max(of_rows, (rate.value or 0.0) if rate else 0.0):
            yield Evidence(
                name,
                {"answers": invalid.commonest if invalid else None, "share": share},
                severity="error" if share > GRAVE_INVALID_SHARE + ROUNDING else None,
            )


@check("score-out-of-range", item="scores", severity="error", facts=("values", "rows"))
def score_out_of_range(context: CheckContext) -> Found:
    for name, sentinels in context.data.sentinels.items():
        values = [f"{value:.15g}" for value in sentinels.values]
        yield Evidence(name, {"values": values, "rows": sentinels.rows})


@check("scores-not-normalised", item="scores", severity="warning", facts=("lowest", "highest"))
def scores_not_normalised(context: CheckContext) -> Found:
    for name, sums in context.data.unnormalised.items():
        yield Evidence(name, sums.model_dump())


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
