"""What reportgen computes otherwise than it did, so that `verify` blames no honest older report.

A pattern names places in report.json, with `/` between keys. In a key, `*` is any text and `a|b`
is either. `**` is any number of keys, or none. So `gates/*` is whether a gate is there at all,
`gates/*/passed` is one field of it, and `gates/*/**` is both, and every other field. The key of a
finding starts with its code, that of a gate with its metric, and that of an alert with its period.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from reportgen.core.privacy import FEWEST_ROWS
from reportgen.result.model import Slice
from reportgen.result.report import Result

Where = Callable[[Mapping[str, Any]], bool]


@dataclass(frozen=True)
class Correction:
    """Claims that may differ in a report whose `methods_revision` is `after` or lower.

    Name only what is itself computed otherwise. The findings, gates and verdict that rest on it are
    judged again from the report's own numbers.
    """

    after: int
    what: str  # completes "Not recomputed, because …"
    claims: tuple[str, ...]  # patterns
    # Each of these narrows it. `when` is asked of the saved and the recomputed report, and `where`
    # of the object that holds the claim, as recomputed if it still exists.
    when: Callable[[Result, Result], bool] = lambda saved, today: True
    where: Where = lambda holder: True
    only: Literal["recorded", "recomputed"] | None = None  # claims that this side alone has


INTERVAL = "low|high|se|method"
TEST = f"{INTERVAL}|p_value|outcome|rows_needed"
NO_SHARE = (  # metrics whose range is not 0 to 1
    "mcc|kappa|kappa_quadratic|gini|brier|log_loss|observed_expected|calibration_slope|"
    "calibration_intercept|cost|mae"
)
MODEL_VALUES = ("summary|models|comparisons|changes|gated_differences/**",)
VALUES = (*MODEL_VALUES, "monitor/reference|alerts/**", "monitor/periods/*/models/**")
DIFFERENCES = ("**/comparisons|gated_differences/**", "summary/lead")
CLASSES = (
    "task",
    "data/classes|counts|shares|positive_label|pooled|imbalance|majority_*/**",
    "monitor/periods/*/class_shares|positive_rate/**",
)


def made_by(*methods: str) -> Where:
    return lambda estimate: estimate.get("method") in methods


def _is_test_with_students_t(estimate: Mapping[str, Any]) -> bool:
    return "p_value" in estimate and estimate.get("method") in ("delta", "wilson-conservative")


def _is_statistical(alert: Mapping[str, Any]) -> bool:
    return alert.get("kind") != "no_data"


def _class_has_no_rows(saved: Result, today: Result) -> bool:
    data = today.data
    return data.positive_label is None and not all(map(data.counts.get, data.classes))


def _subset_lacks_a_class(saved: Result, today: Result) -> bool:
    columns = (slices for model in today.models.values() for slices in model.slices.values())
    periods = today.monitor.periods.values() if today.monitor else ()
    subsets: list[Mapping[str, float]] = [
        *(each.counts for slices in columns for each in slices.values()),
        *(each.class_shares for each in periods if each.labelled),
    ]
    return today.data.positive_label is None and any(
        not all(map(sizes.get, today.data.classes)) for sizes in subsets
    )


def _has_score_ranges(saved: Result, today: Result) -> bool:
    columns = (slices for model in today.models.values() for slices in model.slices.values())
    return any(each.is_score_range for slices in columns for each in slices.values())


def _f_beta_had_no_positives(saved: Result, today: Result) -> bool:
    outcomes = (model.thresholds.get("f_beta") for model in today.models.values())
    return any(each and each.no_cut == "one-class" for each in outcomes)


def _judged_on_early_labels(saved: Result, today: Result) -> bool:
    if not (saved.monitor and today.monitor):
        return False
    then, now = (
        today.monitor.periods.get(each.judged or "") for each in (saved.monitor, today.monitor)
    )
    return bool(then and now and then.labelled and then.start > now.start)


def _has_unlabelled_rows(saved: Result, today: Result) -> bool:
    accounts = [today.data.account, *(each.account for each in (today.samples or {}).values())]
    return any(each and (each.unlabelled or each.unmatched) for each in accounts)


def _unlabelled_rows_show_other_scores(saved: Result, today: Result) -> bool:
    then, now = (
        (each.data.sentinels, each.data.unnormalised, [m.scores for m in each.models.values()])
        for each in (saved, today)
    )
    return _has_unlabelled_rows(saved, today) and then != now


def _has_default_reference(saved: Result, today: Result) -> bool:
    config = today.config
    return bool(config.fairness and set(config.fairness_columns) - set(config.fairness.reference))


def _has_young_labels(saved: Result, today: Result) -> bool:
    periods = today.monitor.periods.values() if today.monitor else ()
    return any(each.labelled and not each.labels_complete for each in periods)


def _has_young_reference(saved: Result, today: Result) -> bool:
    if (monitor := today.monitor) is None:
        return False
    periods = (each for name, each in monitor.periods.items() if name in monitor.reference.periods)
    return any(each.labelled and not each.labels_complete for each in periods)


def _is_withheld(estimate: Mapping[str, Any]) -> bool:
    return estimate.get("reason") == "too-few-rows" and estimate.get("value") is None


def _has_small_slice(saved: Result, today: Result) -> bool:
    columns = (slices for model in today.models.values() for slices in model.slices.values())
    return any(each.rows < FEWEST_ROWS for slices in columns for each in slices.values())


def _has_small_folds(saved: Result, today: Result) -> bool:
    folds = (model.folds for model in today.models.values() if model.folds)
    return any(rows < FEWEST_ROWS for each in folds for rows in each.rows.values())


def _has_small_sample(saved: Result, today: Result) -> bool:
    return any(0 < each.rows < FEWEST_ROWS for each in (today.samples or {}).values())


def _has_small_period(saved: Result, today: Result) -> bool:
    periods = today.monitor.periods.values() if today.monitor else ()
    return any(0 < (each.labelled or each.rows) < FEWEST_ROWS for each in periods)


def _had_small_grade(saved: Result, today: Result) -> bool:
    bands = (band for model in saved.models.values() for band in model.bands)
    return bool(saved.config.grade_columns) and any(band.rows < FEWEST_ROWS for band in bands)


SIZE_ALONE = "a report now shows only the size of a group of under five rows"


def _has_outage_or_new_version(saved: Result, today: Result) -> bool:
    if (monitor := today.monitor) is None:
        return False
    reference = monitor.reference
    ranges = [reference.usual, *(model.usual for model in reference.models.values())]
    return len(monitor.versions) > 1 or any(r.outages for each in ranges for r in each.values())


def _is_newly_off_scale(saved: Result, today: Result) -> bool:
    """Only for the models whose threshold that check used to pass over."""
    code = "threshold-off-scale"
    then, now = ({f.model for f in each.findings if f.code == code} for each in (saved, today))
    models = (today.models[name] for name in now - then if name)
    return any(model.score_range or model.threshold.value == 0.5 for model in models)


def _slices_in(report: Result) -> list[Slice]:
    columns = (slices for model in report.models.values() for slices in model.slices.values())
    return [each for slices in columns for each in slices.values()]


def _has_explained_gap(saved: Result, today: Result) -> bool:
    return any(each.unexplained != each.shortfalls for each in _slices_in(today))


def _has_stuck_slice(saved: Result, today: Result) -> bool:
    columns = (slices for model in today.models.values() for slices in model.slices.values())
    tested = [each.metrics for slices in columns for each in slices.values() if not each.too_small]
    values = (each[n].value for each in tested for n in ("recall", "specificity") if n in each)
    return any(value is not None and value < 0.1 for value in values)


def _has_unscored_rows(report: Result) -> bool:
    accounts = [report.data.account, *(each.account for each in (report.samples or {}).values())]
    return any(each and each.unscored for each in accounts)


def _rests_on_unscored_rows(saved: Result, today: Result) -> bool:
    def settled(report: Result) -> object:
        models = report.models.values()
        slices = [{column: set(own) for column, own in each.slices.items()} for each in models]
        return report.data.classes, slices, [(m.scores, m.threshold) for m in models]

    return _has_unscored_rows(saved) and settled(saved) != settled(today)


def _answers_no_class(report: Result) -> bool:
    return bool(report.data.invalid_answers) or any(
        m.abstain for m in report.config.models.values()
    )


CORRECTIONS = (
    Correction(
        1,
        "Student's t was approximated, and is now exact",
        ("**/average_precision/low|high",),
        where=made_by("delta-logit"),
    ),
    Correction(
        1,
        "Student's t was approximated, and is now exact",
        (f"**/{TEST}",),
        where=_is_test_with_students_t,
    ),
    Correction(
        1,
        "a gap between the averages was put down to class sizes even without cause",
        ("summary/averages",),
    ),
    Correction(
        2,
        "AUC's interval is now wider with weights, or with few misranked rows",
        ("**/roc_auc|gini/low|high",),
        where=made_by("delong-logit"),
    ),
    Correction(
        2,
        "intervals now allow for a threshold that was tuned on the reported rows",
        (f"**/{TEST}",),
        where=made_by("bootstrap-tuned"),
    ),
    Correction(2, "max_drop now tests a cautious bound", ("**/cautious_low",), only="recomputed"),
    Correction(
        2,
        "findings rest on intervals that have changed, and the report shows none",
        ("findings/no-better-than-chance*|scores-inverted*/**",),
        when=lambda saved, today: saved.config.intervals == "off",
    ),
    Correction(
        2,
        "the test of calibration now allows for uneven weights",
        ("**/calibration/p_value",),
        when=lambda saved, today: today.data.weighted,
    ),
    Correction(2, "calibration's total is now tested", ("**/bias_p_value",), only="recomputed"),
    Correction(
        2,
        "a gate now fails where a slice or a class has lost its rows",
        ("data/account/*_by_slice|*_by_class",),
        only="recomputed",
    ),
    Correction(
        2,
        "a finding that only follows from another is now left out",
        ("findings/*",),
        when=lambda saved, today: any(each.is_open for each in today.findings),
        only="recorded",
    ),
    Correction(
        2,
        "a copy of the labels is now found among predictions too",
        ("findings/too-good-to-be-true*",),
        where=lambda finding: finding.get("facts", {}).get("auc") is None,
        only="recomputed",
    ),
    Correction(
        2,
        "monitoring now learns the usual spread from all earlier periods",
        ("monitor/reference/**/usual/*", "monitor/reference/**/usual/*/low|high"),
    ),
    Correction(
        2,
        "monitoring now learns the usual spread from all earlier periods",
        ("monitor/alerts/*", "monitor/alerts/*/p_value"),
        where=_is_statistical,
    ),
    Correction(
        2,
        "monitoring now learns the usual spread from all earlier periods",
        ("monitor/alerts/*/value",),
        where=lambda alert: alert["span"] > 1,  # a mean of periods, weighted by their spread
    ),
    Correction(
        2,
        "overdue labels, and a history that differs from the files, now raise an alert",
        ("monitor/alerts/*",),
        where=lambda alert: alert.get("cause") in ("history_differs", "labels_overdue"),
        only="recomputed",
    ),
    Correction(
        2,
        "a period with a few early labels is no longer the one that is judged",
        (*MODEL_VALUES, "data/**", "monitor/judged", "monitor/alerts/*/current"),
        when=_judged_on_early_labels,
    ),
    Correction(
        2,
        "a slice that is a range of the score no longer falls short",
        ("models/*/slices/*/*/shortfalls|underperforms/**", "summary/slice_metric"),
        when=_has_score_ranges,
    ),
    Correction(
        2,
        "an answer that is no class now counts as an error, and adds no class",
        (*VALUES, *CLASSES, "data/invalid_answers"),
        when=lambda saved, today: bool(today.data.invalid_answers),
    ),
    Correction(
        2,
        "a class with no true rows no longer counts in an average",
        VALUES,
        when=_class_has_no_rows,
    ),
    Correction(
        2,
        "in a slice or a period, a class with no true rows no longer counts in an average",
        (
            "models/*/slices/**/*_macro|*_weighted|balanced_accuracy|shortfalls|underperforms/**",
            "monitor/**/*_macro|*_weighted|balanced_accuracy/**",
            "monitor/alerts/**",
            "gated_differences/**",
        ),
        when=_subset_lacks_a_class,
    ),
    Correction(
        2,
        "probabilities with a few whole numbers among them are no longer read as ranks",
        VALUES,
        when=lambda saved, today: bool(today.data.sentinels),
    ),
    Correction(
        2,
        "class scores that do not sum to 1 are no longer read as probabilities",
        VALUES,
        when=lambda saved, today: bool(today.data.unnormalised),
    ),
    Correction(
        2,
        "a score that runs backwards is no longer taken for a confidence",
        ("models/*/lowest_confidence",),
        where=lambda model: model.get("lowest_confidence") is None,
    ),
    Correction(
        2,
        "with no positive row to tune on, the rule f_beta no longer flags every row",
        MODEL_VALUES,
        when=_f_beta_had_no_positives,
    ),
    Correction(
        2,
        "past memory, rows of no weight no longer use up a capacity",
        VALUES,
        when=lambda saved, today: bool(today.data.account.weightless and today.data.binning),
    ),
    Correction(
        3,
        "monitoring no longer treats a metric that can be negative, or above 1, as a share",
        (f"monitor/reference/**/usual/{NO_SHARE}/**",),
    ),
    Correction(
        3,
        "monitoring no longer treats a metric that can be negative, or above 1, as a share",
        ("monitor/alerts/*/**",),
        where=lambda alert: alert.get("metric") in NO_SHARE.split("|"),
    ),
    Correction(
        3,
        "the default reference is now the best-treated group",
        (
            "models/*/fairness/*/*/standing|selection_ratio|*_gap/**",
            "findings/disparate-impact*/**",
        ),
        when=_has_default_reference,
    ),
    Correction(
        3,
        "selection rates and PSI now count unlabelled rows too",
        (
            "models/*/fairness/**",
            "**/selection_rate/**",
            "samples/*/models/*/psi|psi_bins/**",
            "data/invalid_answers/*/commonest",
            "data/merged/**",
        ),
        when=_has_unlabelled_rows,
    ),
    Correction(
        3,
        "the clusters of unlabelled rows are now numbered too, which changes the bootstrap's draws",
        (f"**/{TEST}|cautious_low",),
        when=lambda saved, today: bool(today.data.clusters) and _has_unlabelled_rows(saved, today),
    ),
    Correction(
        3,
        "the kind of a model's scores is now judged on unlabelled rows too",
        (*VALUES, "samples/**", "data/sentinels|unnormalised/**"),
        when=_unlabelled_rows_show_other_scores,
    ),
    Correction(
        3,
        "a gate that missing labels could have decided is now not shown",
        ("gates/*/**",),
        where=lambda gate: gate.get("reason") == "labels-not-random",
    ),
    Correction(
        3,
        "a gate is now not shown unless its rows are enough, distinct and really sliced",
        ("gates/*/passed|reason",),
        where=lambda gate: gate.get("reason") in ("too-few-rows", "one-slice", "rows-repeated"),
    ),
    Correction(
        3,
        "a gate that the binning of scores could have decided is now not shown",
        ("gates/*/passed|reason",),
        where=lambda gate: gate.get("reason") == "scores-binned",
    ),
    Correction(
        3,
        "a gate on calibration is now tested at the expected prevalence",
        ("gates/*/**",),
        where=lambda gate: bool(gate.get("prevalence")),
    ),
    Correction(
        3,
        "the slices under min_rows are now tested together",
        ("gates/*", "gates/*/value|tested|reason|every_slice_skipped"),
        where=lambda gate: bool(gate.get("pooled_slices")),
    ),
    Correction(
        3,
        "a finding about a model that no gate rests on no longer fails the verdict",
        ("findings/*/blocks",),
        when=lambda saved, today: bool(today.gates) and len(today.models) > 1,
        where=lambda finding: finding.get("model") is not None and not finding.get("blocks"),
    ),
    Correction(
        3,
        "copies of whole lines are now found",
        ("findings/rows-repeated*",),
        where=lambda finding: finding.get("facts", {}).get("column") is None,
        only="recomputed",
    ),
    Correction(
        3,
        "an alert now stays open until a period shows a recovery, and belongs to an incident",
        (
            "monitor/alerts/*/current|since",
            "monitor/causes|diagnosis/**",
            "conclusions/monitoring/**",
        ),
        when=lambda saved, today: bool(today.monitor and today.monitor.alerts),
    ),
    Correction(
        3,
        "a period is now judged only once its labels are complete",
        (*MODEL_VALUES, "data/**", "monitor/judged"),
        when=_judged_on_early_labels,
    ),
    Correction(
        3,
        "young labels no longer count in a test or an estimate unless they are a fair sample",
        (
            "monitor/alerts|slices|versions/**",
            "monitor/reference/**/usual/*",
            "monitor/reference/**/usual/*/low|high",
            "monitor/reference/**/smallest_fall|nearly_blind/**",
            "monitor/periods/*/models/*/estimated/**",
        ),
        when=_has_young_labels,
    ),
    Correction(
        3,
        "young labels no longer count in a test or an estimate unless they are a fair sample",
        ("monitor/reference/**/usual/**",),
        when=_has_young_reference,
    ),
    Correction(
        3,
        "the paired tests of averages now allow for classes of few rows",
        tuple(f"{place}/{TEST}" for place in DIFFERENCES),
        when=lambda saved, today: today.data.positive_label is None,
        where=lambda difference: difference.get("method") not in ("mcnemar", "bootstrap-score"),
    ),
    Correction(3, "the cautious bound of max_drop is now less wide", ("**/cautious_low",)),
    Correction(3, "the χ² tail was approximated, and is now exact", ("**/calibration/p_value",)),
    Correction(
        3,
        "calibration is now judged at the expected prevalence",
        ("models/*/calibration/**", "models/*/bands/**/p_value", "models/*/bands_total/p_value"),
        when=lambda saved, today: saved.config.expected_prevalence is not None,
    ),
    Correction(
        3,
        "the rows fixed and broken are now weighted",
        ("changes/**",),
        when=lambda saved, today: today.data.weighted,
    ),
    Correction(
        3,
        "a weak model's errors are no longer taken for classes in another order",
        ("models/*/swap|prediction_swap/**",),
        when=lambda saved, today: any(m.swap or m.prediction_swap for m in saved.models.values()),
    ),
    Correction(
        3,
        "an empty answer is now an invalid one, and drops no row",
        (*VALUES, "task", "data|samples/**", "monitor/periods/**"),
        when=lambda saved, today: saved.data.account.unscored_by != today.data.account.unscored_by,
    ),
    Correction(
        3,
        "unscored rows now count against their own model's gates, and no other's",
        ("gates/*/**", "findings/rows-unscored*/**", "data/account/unscored_*/**"),
        when=lambda saved, today: _has_unscored_rows(saved),
    ),
    Correction(
        3,
        "thresholds, ranges and classes no longer depend on the rows that a model left unscored",
        (*VALUES, *CLASSES, "samples/**", "skipped_slices/**"),
        when=_rests_on_unscored_rows,
    ),
    Correction(
        3,
        "whole numbers among probabilities are now sentinels at any share",
        (*VALUES, "data/sentinels/**", "samples/**"),
        when=lambda saved, today: saved.data.sentinels.keys() != today.data.sentinels.keys(),
    ),
    Correction(
        3,
        "an invalid answer or an abstention now selects nobody",
        ("**/selection_rate/**", "models/**/flagged_rows"),
        when=lambda saved, today: today.is_binary and _answers_no_class(today),
    ),
    Correction(
        3,
        "invented tags, and a class with no true row, are now false alarms",
        (
            "**/precision_*|f1_*|f_beta_*|hamming_loss/**",
            "summary|gated_differences/**",
            "monitor/alerts/**",
        ),
        when=lambda saved, today: (
            today.is_multilabel
            and (
                _answers_no_class(today)
                or _class_has_no_rows(saved, today)
                or _subset_lacks_a_class(saved, today)
            )
        ),
    ),
    Correction(3, SIZE_ALONE, ("models|samples|gated_differences/**",), where=_is_withheld),
    Correction(
        3,
        SIZE_ALONE,
        ("models/*/slices/*/*/counts/*", "data/account/unscored_share_by_slice/**"),
        when=_has_small_slice,
        only="recorded",
    ),
    Correction(
        3, SIZE_ALONE, ("models/*/folds/rows/*", "models/*/folds/**/values"), when=_has_small_folds
    ),
    Correction(
        3,
        SIZE_ALONE,
        ("samples/*/counts|positive_rate/**", "samples/*/models/*/psi_bins"),
        when=_has_small_sample,
        only="recorded",
    ),
    Correction(3, SIZE_ALONE, ("models/*/bands/**",), when=_had_small_grade),
    Correction(
        3,
        "a value that under five rows share is no longer quoted",
        (
            "data/invalid_answers/*/commonest",
            "data/sentinels/*/values",
            "data/hints/training/others",
            "data/hints/pooled",
            "data/hints/pooled/values",
        ),
    ),
    Correction(
        3,
        "the share flagged and the features now raise alerts too, within the same false alarm rate",
        (
            "monitor/alerts/*",
            "monitor/reference|versions/**/usual/*/low|high",
            "monitor/reference|versions/**/smallest_fall|nearly_blind/**",
            "monitor/causes|diagnosis/**",
            "conclusions/monitoring/**",
        ),
    ),
    Correction(
        3,
        "a small slice is now pooled over periods, and each slice's share flagged is watched",
        ("monitor/slices/**",),
    ),
    Correction(
        3,
        "an outage in the reference is now left out of it, and a version has one PSI",
        (
            "monitor/alerts|versions/**",
            "monitor/reference/**/usual|score_shares/**",
            "monitor/periods/*/**/psi|score_shares/**",
        ),
        when=_has_outage_or_new_version,
    ),
    Correction(
        3,
        "a period of under five rows, or of under five labels, is no longer measured",
        (*VALUES, "data/**", "monitor/**"),
        when=_has_small_period,
    ),
    Correction(
        3,
        "a monitor now tests a gate that needs no label on its newest period",
        ("gates/selection_rate*|selection_ratio*|coverage*|invalid_rate*/**",),
        when=lambda saved, today: any(gate.period for gate in today.gates),
    ),
    Correction(
        3,
        "a slice no longer falls short beside one that flags nothing, or everything",
        ("models/*/slices/*/*/shortfalls|underperforms/**", "summary/slice_metric"),
        when=_has_stuck_slice,
    ),
    Correction(
        3,
        "the folds' mean now leads where pooling their rows distorts the ranking",
        (
            "summary|comparisons|gates/**",
            "findings/no-better-than-chance*|scores-inverted*/**",
            "findings/roc-*|too-good-*/**",
        ),
        when=lambda saved, today: any(model.pooled for model in today.models.values()),
    ),
    Correction(
        3,
        "leaving out one row at a time is no longer taken for outputs in the wrong order",
        (
            "findings/scores-inverted*|score-columns-swapped*|predictions-inverted*|predictions-permuted*/**",
        ),
        when=lambda saved, today: any(
            m.folds and m.folds.one_class_each for m in today.models.values()
        ),
    ),
    Correction(
        3,
        "a gap that a slice's own risks explain is now only a note",
        ("findings/slice-underperforms*/**", "models/*/slices/*/*/shortfalls/**"),
        when=_has_explained_gap,
    ),
    Correction(
        3,
        "a cluster's number is now a name, and within one cluster its rows are the evidence",
        ("models/*/slices/**", "summary/slice_metric", "data/ranged_slices/**"),
        when=lambda saved, today: any(each.is_one_cluster for each in _slices_in(today)),
    ),
    Correction(
        3,
        "a multilabel row that lacks a label for one class now counts in its other classes",
        (*VALUES, "data|samples|gates|findings|checklist/**"),
        when=lambda saved, today: bool(today.data.unlabelled_cells),
    ),
    Correction(
        3,
        "swapped columns are now found in a multilabel task too",
        ("models/*/swap|prediction_swap/**", "findings/**"),
        when=lambda saved, today: (
            today.task == "multilabel"
            and any(model.swap or model.prediction_swap for model in today.models.values())
        ),
    ),
    Correction(
        3,
        "a threshold of 0.5 on logits, and any on multilabel scores, is now checked for its scale",
        ("findings/**",),
        when=_is_newly_off_scale,
    ),
    Correction(
        3,
        "the closest gate is now measured against its own noise",
        ("conclusions/closest_gate",),
    ),
    Correction(
        3,
        "findings are now ranked by their risk, and the next step is about the gravest",
        (
            "conclusions/finding_order|next_step/**",
            "conclusions/checklist/*/findings|notes|model|on_purpose/**",
        ),
    ),
)

# What a new report records as its `methods_revision`.
METHODS_REVISION = 1 + max(correction.after for correction in CORRECTIONS)

# Signs that a report is no older than a revision, whatever it says: the release that made it, and
# fields that no earlier revision filled.
REVISION_OF_RELEASE = {"0.2.0": 3, "0.3.0": 4}
FIRST_FILLED_IN = {
    "provenance/checks": 2,
    "models/*/metrics/invalid_rate|gini": 3,
    "**/cautious_low|bias_p_value": 3,
}

# Checks that every report from this revision on has run, whatever its provenance lists.
CHECKS_SINCE = {
    1: """
    positive-label-assumed positive-label-majority positive-label-ignored scores-inverted
    score-columns-swapped accuracy-trap class-never-predicted precision-recall-gap
    hard-labels-as-scores no-scores score-is-confidence no-better-than-chance
    too-good-to-be-true imbalance roc-optimistic roc-pr-disagree average-unstated
    average-hides-class threshold-default threshold-tuned-on-test threshold-without-costs
    rows-dropped labels-merged rows-unscored paired-by-position few-examples miscalibrated
    slice-underperforms
    """,
    3: """
    positive-label-absent predictions-inverted predictions-permuted prediction-not-a-class
    score-out-of-range scores-not-normalised prediction-contradicts-score threshold-off-scale
    few-clusters training-rows-included groups-pooled rows-repeated placeholder-label overfit
    """,
}
