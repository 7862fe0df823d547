"""Findings outside the checklist: lost rows, thin classes, calibration and weak slices."""

from reportgen.checks.context import CheckContext
from reportgen.checks.echoes import CAUSES_OF_WRONG_SCORES
from reportgen.checks.registry import Evidence, Found, check
from reportgen.evaluation.miscalibration import miscalibrated_models
from reportgen.evaluation.slices import gap
from reportgen.findings import GRAVE_UNSCORED_SHARE
from reportgen.result.judgement import Fact

FEW_EXAMPLES = 30


@check(
    "rows-dropped",
    item=None,
    severity="warning",
    facts=("rows", "unlabelled", "unmatched", "totals", "spellings"),
)
def rows_dropped(context: CheckContext) -> Found:
    """`rows` is the sum of the three causes."""
    account = context.data.account
    causes = {
        "unlabelled": account.unlabelled,
        "unmatched": sum(account.unmatched.values()),
        "totals": account.totals,
    }
    if rows := sum(causes.values()):
        spelt = [each.spelling for each in account.missing_spellings if each.model is None]
        yield Evidence(
            facts={"rows": rows, **causes, "spellings": spelt if account.unlabelled else []}
        )


@check(
    "labels-merged", item=None, severity="warning", facts=("file", "column", "label", "spellings")
)
def labels_merged(context: CheckContext) -> Found:
    return (Evidence(facts=merged.model_dump()) for merged in context.data.merged)


@check(
    "rows-unscored",
    item=None,
    severity="warning",
    facts=("rows", "share", "models", "label", "class_share", "spellings"),
)
def rows_unscored(context: CheckContext) -> Found:
    """`label` is the class that lost most: `class_share` of its rows or of its weight."""
    account = context.data.account
    if not account.unscored:
        return
    others = account.unlabelled + account.totals + account.filtered + account.other_samples
    share = account.unscored / max(account.read - others, 1)
    by_class = account.unscored_share_by_class
    label = max(by_class, key=lambda label: by_class[label], default=None)
    class_share = by_class[label] if label else 0.0
    spelt = {each.spelling for each in account.missing_spellings if each.model is not None}
    yield Evidence(
        facts={
            "rows": account.unscored,
            "share": share,
            "models": list(account.unscored_by),
            "label": label,
            "class_share": class_share,
            "spellings": sorted(spelt),
        },
        severity="error" if max(share, class_share) > GRAVE_UNSCORED_SHARE else None,
    )


@check("paired-by-position", item=None, severity="info", facts=("files", "rows"))
def paired_by_position(context: CheckContext) -> Found:
    account = context.data.account
    if account.paired_by_position:
        yield Evidence(facts={"files": account.paired_by_position, "rows": account.read})


@check("few-examples", item=None, severity="warning", facts=("label", "rows", "count", "clusters"))
def few_examples(context: CheckContext) -> Found:
    """`label` is the smallest of `count` classes with too few rows or, if any, `clusters`."""
    clusters = context.data.cluster_counts
    counts = clusters or context.data.counts
    thin = [(size, label) for label, size in counts.items() if size < FEW_EXAMPLES]
    if thin:
        size, label = min(thin, key=lambda each: each[0])
        facts: dict[str, Fact] = {"label": label, "rows": context.data.counts[label]}
        yield Evidence(facts={**facts, "count": len(thin), "clusters": size if clusters else None})


@check(
    "miscalibrated",
    item=None,
    severity="warning",
    facts=("ece", "predicted", "observed", "ratio"),
    echoes=CAUSES_OF_WRONG_SCORES,
)
def miscalibrated(context: CheckContext) -> Found:
    """`predicted` and `observed` describe the calibration bin that is furthest off.

    `ratio` is observed over expected, if the total is off.
    """
    for name, ratio in miscalibrated_models(context.evaluation).items():
        calibration = context.models[name].calibration
        assert calibration, "only a model that has one can be off"
        worst = max(calibration.bins, key=lambda b: abs((b.observed.value or 0) - b.predicted))
        rates = {"predicted": worst.predicted, "observed": worst.observed.value}
        yield Evidence(name, {"ece": calibration.ece, **rates, "ratio": ratio})


@check(
    "slice-underperforms",
    item=None,
    severity="warning",
    facts=("column", "slice", "rows", "metric", "value", "others", "count"),
)
def slice_underperforms(context: CheckContext) -> Found:
    """The worst of `count` weak slices of `column`; `others` is the metric outside it."""
    for name, model in context.models.items():
        for column, slices in model.slices.items():
            weak = {value: each for value, each in slices.items() if each.underperforms}
            if weak:
                value = max(weak, key=lambda value: gap(weak[value].shortfalls[0], context.metrics))
                numbers = weak[value].shortfalls[0].model_dump(exclude={"p_value"})
                place: dict[str, Fact] = {
                    "column": column,
                    "slice": value,
                    "rows": weak[value].rows,
                }
                yield Evidence(name, numbers | place | {"count": len(weak)})
