"""Item 4: is the AUC from real scores, and can it be believed?"""

from reportgen.checks.context import ROUNDING, CheckContext
from reportgen.checks.echoes import CAUSES_OF_WRONG_SCORES
from reportgen.checks.registry import Evidence, Found, Link, check
from reportgen.result.judgement import Finding
from reportgen.result.model import ModelResult

SUSPICIOUS = 0.9995  # as AUC, or as the recall of every class
ROWS_FOR_SUSPICION = 100


@check("hard-labels-as-scores", item="scores", severity="error")
def hard_labels_as_scores(context: CheckContext) -> Found:
    return (Evidence(name) for name, m in context.models.items() if m.scores == "hard-labels")


@check("no-scores", item="scores", severity="info")
def no_scores(context: CheckContext) -> Found:
    return (Evidence(name) for name, m in context.models.items() if m.scores == "none")


def _has_predictions(context: CheckContext, cause: Finding) -> bool:
    """Only they can tell a confidence from the probability of the other class."""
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
