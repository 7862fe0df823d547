"""Whether pooling the folds of a cross-validation misleads."""

from reportgen.checks.registry import CheckContext, Evidence, Found, check

# Holding out a row of one class leaves less of that class to train on. So a model with no skill
# ranks and answers every such row wrongly, and looks as if it only needed turning round.
MISLED_BY_LEAVING_ONE_OUT = (
    "scores-inverted",
    "score-columns-swapped",
    "predictions-inverted",
    "predictions-permuted",
)


def misled_checks(context: CheckContext) -> tuple[str, ...]:
    """The codes of the checks whose advice would turn this cross-validation's bias into skill."""
    folds = (model.folds for model in context.models.values())
    return MISLED_BY_LEAVING_ONE_OUT if any(each and each.one_class_each for each in folds) else ()


@check(
    "pooling-distorts",
    item="scores",
    severity="warning",
    facts=("folds", "area", "pooled", "low", "high", "mean", "group"),
)
def pooling_distorts(context: CheckContext) -> Found:
    """`low` to `high` is the range of the folds. With one class in each, only `folds`."""
    across = context.config.across
    if across and (across.column,) == context.config.labels.fold:
        return
    for name, model in context.models.items():
        if not (folds := model.folds):
            continue
        facts = dict.fromkeys(("area", "pooled", "low", "high", "mean", "group"))
        if folds.one_class_each:
            yield Evidence(None, {"folds": folds.count, **facts})
            return
        if metric := folds.distorted:
            spread, pooled = folds.metrics[metric], model.metrics[metric].value
            ends = {"low": spread.min, "high": spread.max, "mean": spread.mean}
            area = "ROC AUC" if metric.startswith("roc_auc") else "AP"
            found = {"area": area, "pooled": pooled, **ends}
            yield Evidence(name, {"folds": folds.count, **facts, **found})
        elif model.across and (group := model.across.distorted):
            yield Evidence(name, {"folds": folds.count, "area": "ROC AUC", **dict(group)})
