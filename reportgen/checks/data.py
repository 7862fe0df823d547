"""Findings outside the checklist: on the rows, calibration, slices, samples and groups."""

from reportgen.checks.gates.apply import apply_gates
from reportgen.checks.gates.unlabelled import doubted_under, other_samples, unlabelled_in
from reportgen.checks.registry import (
    CAUSES_OF_WRONG_SCORES,
    ROUNDING,
    CheckContext,
    Evidence,
    Found,
    check,
)
from reportgen.core.findings import GRAVE_UNSCORED_SHARE
from reportgen.evaluation.slices import gap
from reportgen.evaluation.summary import miscalibrated_models
from reportgen.result.breakdowns import KindOfRow, groups_that_are, reference_of
from reportgen.result.judgement import Fact

# Findings outside the checklist: lost rows, thin classes, calibration and weak slices.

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
    "labels-not-random",
    item=None,
    severity="warning",
    facts=("share", "labelled_share", "rows", "sample", *KindOfRow.model_fields, "of_class"),
)
def labels_not_random(context: CheckContext) -> Found:
    """One kind of row is `share` of the unlabelled `rows`, and `labelled_share` of the others.

    With no `share`, a gate could turn on them, and they are too few to be compared.
    """
    compared = {
        (model, sample): found
        for sample in (None, *other_samples(context))
        for model in context.models
        if (found := unlabelled_in(context, model, sample))
    }
    gates = apply_gates(context)[0] if compared else []
    for place, (rows, label) in compared.items():
        turning = [gate for gate in gates if place in doubted_under(context, gate)]
        unlike = rows.unlikeness or rows.unlike_amounts
        # An amount is often known only with the label, which shows nothing by itself.
        is_unknown = unlike and unlike.kind.payoff and unlike.kind.from_stake is None
        if not (turning or (unlike and not is_unknown)):
            continue
        facts: dict[str, Fact] = {
            "share": unlike.share if unlike else None,
            "labelled_share": unlike.labelled_share if unlike else None,
            "rows": rows.rows,
            "sample": place[1],
        }
        is_grave = any(gate.level == "error" for gate in turning)
        kind = unlike.kind if unlike else KindOfRow()
        yield Evidence(
            place[0], facts | dict(kind) | {"of_class": label}, "error" if is_grave else None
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
    facts=("rows", "share", "models", "label", "class_share"),
)
def rows_unscored(context: CheckContext) -> Found:
    """One for each model. `label` is the class that lost most: `class_share` of rows or weight."""
    account = context.data.account
    others = account.unlabelled + account.totals + account.filtered + account.other_samples
    for model, rows in account.unscored_by.items():
        share = rows / max(account.read - others, 1)
        by_class = account.unscored_share_by_model.get(model, account.unscored_share_by_class)
        label = max(by_class, key=by_class.__getitem__, default=None)
        class_share = by_class[label] if label else 0.0
        facts: dict[str, Fact] = {"rows": rows, "share": share, "models": [model]}
        yield Evidence(
            model,
            facts | {"label": label, "class_share": class_share},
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
    facts=("ece", "predicted", "observed", "ratio", "prevalence"),
    echoes=CAUSES_OF_WRONG_SCORES,
)
def miscalibrated(context: CheckContext) -> Found:
    """`predicted` and `observed` describe the calibration bin that is furthest off.

    `ratio` is observed over expected, if the total is off. `prevalence` is the share of positives
    that the rows were reweighted to, if any.
    """
    for name, ratio in miscalibrated_models(context.evaluation).items():
        calibration = context.models[name].calibration
        assert calibration, "only a model that has one can be off"
        worst = max(calibration.bins, key=lambda b: abs((b.observed.value or 0) - b.predicted))
        rates = {"predicted": worst.predicted, "observed": worst.observed.value}
        totals = {"ratio": ratio, "prevalence": calibration.prevalence}
        yield Evidence(name, {"ece": calibration.ece, **rates, **totals})


@check(
    "slice-miscalibrated",
    item=None,
    severity="warning",
    facts=("label", "predicted", "observed", "others", "column", "slice", "rows", "count"),
    echoes=CAUSES_OF_WRONG_SCORES,
)
def slice_miscalibrated(context: CheckContext) -> Found:
    """The clearest of `count` such slices of `column`. With no `label`, the rates are of errors."""
    for name, model in context.models.items():
        for column, slices in model.slices.items():
            if off := {v: each.miscalibration for v, each in slices.items() if each.miscalibration}:
                value = min(off, key=lambda value: (off[value].p_value, -slices[value].rows, value))
                place: dict[str, Fact] = {
                    "column": column,
                    "slice": value,
                    "rows": slices[value].rows,
                }
                rates = off[value].model_dump(exclude={"p_value"})
                yield Evidence(name, rates | place | {"count": len(off)})


@check(
    "slice-underperforms",
    item=None,
    severity="warning",
    facts=("column", "slice", "rows", "metric", "value", "others", "count", "expected"),
)
def slice_underperforms(context: CheckContext) -> Found:
    """The worst of `count` weak slices of `column`; `others` is the metric outside it.

    It is a note if their own risks explain every gap, and `expected` is then what those give.
    """
    for name, model in context.models.items():
        for column, slices in model.slices.items():
            weak = {v: each.unexplained[0] for v, each in slices.items() if each.unexplained}
            weak = weak or {v: each.shortfalls[0] for v, each in slices.items() if each.shortfalls}
            if weak:
                value = max(weak, key=lambda value: gap(weak[value], context.metrics))
                numbers, expected = (
                    weak[value].model_dump(exclude={"p_value"}),
                    weak[value].expected,
                )
                place: dict[str, Fact] = {
                    "column": column,
                    "slice": value,
                    "rows": slices[value].rows,
                }
                facts: dict[str, Fact] = {
                    **numbers,
                    **place,
                    "count": len(weak),
                    "expected": expected,
                }
                yield Evidence(name, facts, None if expected is None else "info")


# Are there enough clusters to say how much a result could vary?

FEW_CLUSTERS = 20


@check("few-clusters", item=None, severity="warning", facts=("clusters", "rows"))
def few_clusters(context: CheckContext) -> Found:
    data = context.data
    if data.clusters is not None and data.clusters < FEW_CLUSTERS:
        yield Evidence(facts={"clusters": data.clusters, "rows": data.rows})


# Findings from the columns that the config does not name.


@check(
    "training-rows-included",
    item=None,
    severity="error",
    facts=("column", "value", "rows", "share", "others"),
)
def training_rows_included(context: CheckContext) -> Found:
    """`others` are the column's other values."""
    if training := context.data.hints.training:
        yield Evidence(facts=training.model_dump() | {"share": training.rows / context.data.rows})


@check("groups-pooled", item=None, severity="warning", facts=("column", "values", "count"))
def groups_pooled(context: CheckContext) -> Found:
    if pooled := context.data.hints.pooled:
        yield Evidence(facts=pooled.model_dump() | {"count": len(pooled.values)})


@check(
    "rows-repeated",
    item=None,
    severity="warning",
    facts=("column", "lines", "units"),
    echoes=("groups-pooled",),
)
def rows_repeated(context: CheckContext) -> Found:
    """The column has `units` distinct values on the `lines` that were looked at.

    With no column, whole lines are copies of one another.
    """
    if (repeated := context.data.hints.repeated) and not repeated.are_few:
        column = None if repeated.are_copies else repeated.column
        yield Evidence(facts={"column": column, "lines": repeated.lines, "units": repeated.units})


# Does a model hold up outside the reference sample?

FALL_THAT_MATTERS = 0.05


@check(
    "overfit",
    item=None,
    severity="warning",
    facts=("metric", "reference", "before", "judged", "after", "fall", "low", "high"),
)
def overfit(context: CheckContext) -> Found:
    samples, summary = context.evaluation.samples or {}, context.evaluation.summary
    named = {sample.role: name for name, sample in samples.items()}
    if not (summary and "reference" in named):
        return
    metric, reference, judged = summary.lead_metric, named["reference"], named["judged"]
    sign = -1 if context.metrics[metric].higher_is_better else 1
    for name, model in samples[judged].models.items():
        change = model.change.get(metric)
        if change is None or change.value is None or change.low is None or change.high is None:
            continue
        fall, (low, high) = sign * change.value, sorted((sign * change.low, sign * change.high))
        if low > 0 and fall >= FALL_THAT_MATTERS - ROUNDING:
            yield Evidence(
                name,
                {
                    "metric": metric,
                    "reference": reference,
                    "before": samples[reference].models[name].metrics[metric].value,
                    "judged": judged,
                    "after": model.metrics[metric].value,
                    "fall": fall,
                    "low": low,
                    "high": high,
                },
            )


# Does some group get the favourable outcome far less often than the reference group?


@check(
    "disparate-impact",
    item=None,
    severity="warning",
    facts=("column", "group", "reference", "ratio", "rate", "reference_rate", "count"),
)
def disparate_impact(context: CheckContext) -> Found:
    """The lowest ratio among the `count` disadvantaged groups of `column`."""
    for name, model in context.models.items():
        for column, groups in (model.fairness or {}).items():
            if (reference := reference_of(groups)) is None:
                continue
            rates = {g: each.rates["favourable_rate"].value or 0.0 for g, each in groups.items()}
            if below := groups_that_are(groups, "disadvantaged"):
                group = min(below, key=rates.__getitem__)
                yield Evidence(
                    name,
                    {
                        "column": column,
                        "group": group,
                        "reference": reference,
                        "ratio": rates[group] / rates[reference],
                        "rate": rates[group],
                        "reference_rate": rates[reference],
                        "count": len(below),
                    },
                )
