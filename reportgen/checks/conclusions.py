"""What page 1 concludes: the ranking, the checklist's evidence and the next step."""

from reportgen.checks.gate_rule import clears
from reportgen.checks.registry import CHECKS
from reportgen.checks.verdict import bears_on_verdict
from reportgen.core.findings import Item
from reportgen.evaluation.summary import PR_LEADS_FROM, miscalibrated_models, no_skill_values
from reportgen.metrics.registry import MetricSet
from reportgen.result.judgement import (
    CalibrationStatus,
    CheapestThreshold,
    ChecklistEvidence,
    Conclusions,
    Finding,
    GateResult,
    LabelStatus,
    LeadStatus,
    ModelConclusions,
    MonitoringConclusions,
    MonitoringStatus,
    NextAction,
    NextStep,
    OperatingPoint,
)
from reportgen.result.model import Sweep
from reportgen.result.monitoring import (
    NEED_LABELS,
    Alert,
    Cause,
    Monitoring,
    Period,
    ReferenceModel,
    Version,
)
from reportgen.result.report import Result

# Which findings press most, and what speaks for each item of the checklist.

ABOUT_ONE_MODEL = ("confusion_matrix", "precision_recall", "average", "threshold")
# These are only notes when the threshold was chosen with the trade in mind.
ON_PURPOSE = ("accuracy-trap", "precision-recall-gap")
# Among warnings, a lowered bar and harm that the model does come before the rest of the setup.
HARMS = (
    "gates-loosened",
    "disparate-impact",
    "overfit",
    "slice-miscalibrated",
    "slice-underperforms",
    "miscalibrated",
)


def is_actionable(finding: Finding) -> bool:
    """False for a mild imbalance that blocks nothing: the report already allows for it."""
    ratio = finding.facts.get("ratio")
    is_mild = finding.code == "imbalance" and isinstance(ratio, float) and ratio < PR_LEADS_FROM
    return finding.blocks or not is_mild


def most_pressing_first(result: Result, focus: str | None) -> list[int]:
    """The findings' indices in order: open errors, open warnings, acknowledged ones, notes.

    Within each, those about the data or the `focus` model come first.
    """

    def place(index: int) -> tuple[int, ...]:
        finding = result.findings[index]
        return (
            finding.severity == "info",
            finding.acknowledged is not None,
            finding.severity != "error",
            not bears_on_verdict(finding.model, result.config),
            not is_actionable(finding),
            finding.code == "imbalance",
            finding.code != "pooling-distorts",  # the other warnings may only follow from it
            finding.model not in (None, focus),
            HARMS.index(finding.code) if finding.code in HARMS else len(HARMS),
        )

    return sorted(range(len(result.findings)), key=place)


def checklist_evidence(
    result: Result, order: list[int], focus: str | None, ranking: list[str]
) -> dict[Item, ChecklistEvidence]:
    """For each item of the checklist: its findings and notes, and the model to cite.

    `order` holds the findings' indices, the most pressing first.
    """
    evidence = {}
    for item in result.checklist:
        own = {i: each for i in order if CHECKS[(each := result.findings[i]).code].item == item}
        raised = [index for index in own if own[index].severity != "info"]
        notes = [index for index in own if index not in raised]
        model = own[raised[0]].model if raised else _cited_model(result, item, focus, ranking)
        evidence[item] = ChecklistEvidence(
            findings=raised,
            notes=notes,
            model=model,
            on_purpose=any(own[i].code in ON_PURPOSE and own[i].model == model for i in notes),
            blocks=any(finding.blocks for finding in own.values()),
        )
    return evidence


def _cited_model(result: Result, item: Item, focus: str | None, ranking: list[str]) -> str | None:
    if item == "scores" and focus is not None:
        scored = (name for name in (focus, *ranking) if result.models[name].scores != "none")
        return next(scored, None)
    return focus if item in ABOUT_ONE_MODEL else None


# Which gate came closest to failing, and what would mend one that failed.

STEP_FOR_REASON: dict[str, NextAction] = {
    "labels-not-random": "more_labels",
    "one-slice": "real_slices",
    "rows-repeated": "distinct_rows",
    "small-groups": "larger_groups",
    "scores-binned": "exact_scores",
    "not-in-previous": "nothing_to_fall_from",
    "defined-otherwise": "nothing_to_fall_from",
}


def closest_gate(result: Result) -> int | None:
    """When every gate passes, the position of the one with the least to spare."""
    if not (result.gates and all(gate.passed for gate in result.gates)):
        return None
    metrics = result.config.metric_set
    margins = [comparable_margin(gate, metrics) for gate in result.gates]
    return margins.index(min(margins))


def comparable_margin(gate: GateResult, metrics: MetricSet) -> float:
    """What the gate has to spare, on a scale that all metrics share."""
    margin = gate.margin_of(gate.tested or 0.0, metrics)
    # An amount is not on the others' scale of 0 to 1, so its margin is a share of its limit.
    metric = metrics.get(gate.metric)
    return margin / (abs(gate.limit) or 1) if metric and metric.has_own_scale else margin


def step_after_failure(result: Result, gate: GateResult) -> NextStep:
    """The smallest step that could pass a failed gate: more rows, a threshold, a better model."""
    wider: NextAction = "more_groups" if gate.groups and result.config.across else "more_rows"
    if gate.reason in STEP_FOR_REASON:
        return NextStep(action=STEP_FOR_REASON[gate.reason])
    if gate.reason == "too-few-rows" and gate.value is not None:
        return NextStep(action="more_cases" if gate.lacking else wider)
    if gate.reason or gate.tested is None or gate.value is None:
        return NextStep(action="undefined")
    metrics = result.config.metric_set
    if gate.bound == "interval" and clears(gate, gate.value, metrics):
        return NextStep(action=wider)
    if point := _point_that_passes(gate, result.models[gate.model].sweep, metrics):
        return NextStep(action="other_threshold", operating_point=point)
    return NextStep(action="improve")


def _point_that_passes(
    gate: GateResult, sweep: Sweep | None, metrics: MetricSet
) -> OperatingPoint | None:
    """For a plain gate on recall or precision: the threshold that costs the other one least."""
    is_plain = (
        gate.kind == "min"
        and gate.bound == "value"
        and not (gate.slice or gate.class_ or gate.sample or gate.groups)
    )
    if not (sweep and is_plain and gate.metric in ("recall", "precision")):
        return None
    points = zip(sweep.cuts, sweep.precision, sweep.recall, strict=True)
    passing = [
        OperatingPoint(threshold=threshold, precision=precision, recall=recall)
        for threshold, precision, recall in points
        if precision
        and recall
        and clears(gate, recall if gate.metric == "recall" else precision, metrics)
    ]
    return passing[0 if gate.metric == "recall" else -1] if passing else None


# How the models rank, and what each one's numbers come to.

CALIBRATION_ALPHA = 0.05


def ranked_models(result: Result) -> list[str]:
    """The models by the lead metric, best first."""
    if (summary := result.summary) is None:
        return []
    sign = -1 if result.config.metric_set[summary.lead_metric].higher_is_better else 1

    def place(name: str) -> tuple[bool, bool, float]:
        value = result.leading(name, summary.lead_metric).value
        return name != summary.best_model, value is None, sign * (value or 0)

    return sorted(result.models, key=place)


def focus_model(result: Result) -> str | None:
    """The only model under the gates, else the best one."""
    if result.summary is None:
        return None
    return result.sole_gated_model or result.summary.best_model


def lead_status(result: Result) -> LeadStatus | None:
    """Whether the best model's lead over the runner-up is more than chance."""
    summary = result.summary
    if summary is None or summary.runner_up is None:
        return None
    best, second = (
        result.leading(name, summary.lead_metric).value
        for name in (summary.best_model, summary.runner_up)
    )
    if best == second:
        return "tie"
    if summary.lead is None or summary.lead.outcome is None:
        return "untested"
    return "real" if summary.lead.outcome == "better" else "unsure"


def model_conclusions(result: Result, name: str) -> ModelConclusions:
    model = result.models[name]
    matrix, mistakes = model.confusion.matrix, model.mistakes
    fit, brier = model.calibration, model.calibration_metrics.get("brier")
    return ModelConclusions(
        wrong_weight=sum(sum(row[:i]) + sum(row[i + 1 :]) for i, row in enumerate(matrix)),
        total_weight=sum(map(sum, matrix)),
        commonest_mistake_is_tied=len(mistakes) > 1 and mistakes[1].weight == mistakes[0].weight,
        weakest_classes=_weakest_classes(result, name),
        calibration=_calibration_status(result, name),
        beats_constant_forecast=brier.value < fit.constant_brier
        if fit and brier and brier.value is not None
        else None,
        cheapest=_cheapest(model.sweep),
    )


def _weakest_classes(result: Result, name: str) -> list[str]:
    """By F1, with the larger class first in a tie. Empty where one class is the positive one."""
    if result.data.positive_label is not None:
        return []
    per_class = result.models[name].per_class

    def place(label: str) -> tuple[bool, float, int]:
        f1 = per_class[label]["f1"].value
        return f1 is None, f1 or 0, -result.data.counts[label]

    return sorted(per_class, key=place)


def _calibration_status(result: Result, name: str) -> CalibrationStatus | None:
    if (fit := result.models[name].calibration) is None:
        return None
    if name in miscalibrated_models(result):  # even where a graver finding stands in for it
        return "off"
    return "slightly_off" if fit.p_value < CALIBRATION_ALPHA else "consistent"


def _cheapest(sweep: Sweep | None) -> CheapestThreshold | None:
    if not (sweep and sweep.cost):
        return None
    cost = min(sweep.cost)
    return CheapestThreshold(threshold=sweep.cuts[sweep.cost.index(cost)], cost=cost)


# Where monitoring stands in the current period.

BY_URGENCY = (
    "no_data",
    "performance",
    "feature",
    "volume",
    "prevalence",
    "flag_rate",
    "score_drift",
)


def monitoring_conclusions(result: Result, monitor: Monitoring) -> MonitoringConclusions:
    """The monitor's status, its current alerts by urgency, and their likeliest cause."""
    period = monitor.periods[monitor.current]
    current = {index: alert for index, alert in enumerate(monitor.alerts) if alert.is_pressing}
    lead = _lead_cause(monitor, current)
    cause = None if lead is None else monitor.causes[lead]

    def urgency(index: int) -> tuple[int, ...]:
        alert, leads = current[index], cause is not None and index == cause.alert
        kind, known = BY_URGENCY.index(alert.kind), alert.acknowledged is not None
        is_blind = alert.kind == "no_data"
        is_young = alert.kind in NEED_LABELS and not monitor.periods[alert.period].labels_complete
        state = not alert.fails, known, alert.untold, is_young
        newest_first = -list(monitor.periods).index(alert.period) if alert.untold else 0
        return *state, not (is_blind or leads), kind, alert.slice is not None, newest_first

    alerts = sorted(current, key=urgency)
    stories = (each.alerts for each in monitor.incidents if cause and cause.alert in each.alerts)
    story = {*next(stories, ())} - {cause.alert if cause else None}
    review_fails = bool(result.failing_gates) or any(each.blocks for each in result.findings)
    in_force = references_in_force(monitor, monitor.current)
    nearly_blind = [name for name, model in in_force.items() if model.nearly_blind]
    status: MonitoringStatus = "quiet"
    if alerts:
        status = "alerts"
    elif review_fails:
        status = "review_fails"
    elif period.in_reference or not monitor.reference.complete:
        status = "collecting"
    elif nearly_blind:
        status = "nearly_blind"
    return MonitoringConclusions(
        status=status,
        review_fails=review_fails,
        labels=_label_status(period),
        current_alerts=alerts,
        lead_cause=lead,
        same_story=[index for index in alerts if index in story],
        nearly_blind=nearly_blind,
    )


def references_in_force(monitor: Monitoring, period: str) -> dict[str, ReferenceModel]:
    """Each model's reference values for a period.

    They are those of the period's version or, until it has its own, of the version before it.
    """
    name = monitor.periods[period].version
    for version in reversed(monitor.versions):
        if version.name == name:
            is_after = all(own < period for own in version.reference_periods)
            if version.models and version.accepted and is_after:
                return version.models
            name = version.previous
    return monitor.reference.models


def version_behind(monitor: Monitoring, cause: Cause) -> Version | None:
    """The version in use, if the cause's alerts began as it came in or within a period of that."""
    places = {name: place for place, name in enumerate(monitor.periods)}
    in_use = monitor.periods[monitor.alerts[cause.alert].period].version
    for version in monitor.versions:
        is_new = version.name == in_use and version.previous is not None
        if is_new and abs(places[cause.since] - places[version.first]) <= 1:
            return version
    return None


def _lead_cause(monitor: Monitoring, current: dict[int, Alert]) -> int | None:
    """The likeliest cause among the alerts that fail the run or, if none does, among all."""
    pressing = {index for index, alert in current.items() if alert.fails} or set(current)
    return next((n for n, cause in enumerate(monitor.causes) if cause.alert in pressing), None)


def _label_status(period: Period) -> LabelStatus:
    if not period.rows:
        return "empty"
    if period.labelled == period.rows:
        return "all_labelled"
    if period.labels_are_due is False:
        return "not_due"
    if not period.labelled:
        return "overdue" if period.labels_are_due else "unlabelled"
    return "provisional" if period.provisional else "complete"


# All of a result's conclusions.


def conclusions_of(result: Result) -> Conclusions:
    """Draws the conclusions from the rest of the result. No rows are needed."""
    summary, ranking, focus = result.summary, ranked_models(result), focus_model(result)
    order = most_pressing_first(result, focus)
    return Conclusions(
        ranking=ranking,
        focus=focus,
        lead=lead_status(result),
        pr_curve_first=bool(
            summary and (summary.pr_leads or summary.lead_metric == "average_precision")
        ),
        no_skill=no_skill_values(result),
        models={name: model_conclusions(result, name) for name in result.models},
        finding_order=order,
        checklist=checklist_evidence(result, order, focus, ranking),
        closest_gate=closest_gate(result),
        next_step=_next_step(result, [result.findings[index] for index in order]),
        monitoring=monitoring_conclusions(result, result.monitor) if result.monitor else None,
    )


def _next_step(result: Result, ordered: list[Finding]) -> NextStep:
    """What the reader should do next.

    An error in the data or in a gated model comes first, since it may be why a gate failed.
    """
    first_open = next((finding for finding in ordered if finding.is_open), None)
    if (
        first_open
        and first_open.severity == "error"
        and bears_on_verdict(first_open.model, result.config)
    ):
        return NextStep(action="fix_error")
    if unmet := result.unmet_gates:
        return step_after_failure(result, unmet[0])
    if first_open and is_actionable(first_open):
        return NextStep(action="fix_warning")
    return NextStep(action="add_gates" if result.verdict == "none" else "nothing")
