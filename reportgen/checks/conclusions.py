"""What page 1 concludes: the ranking, the checklist's evidence and the next step."""

from reportgen.checks.carryover import carryovers
from reportgen.checks.gates.risks import baseline_misses, closest_gate, findings_behind_gates
from reportgen.checks.next_step import most_pressing_first, next_step
from reportgen.checks.registry import CHECKS
from reportgen.core.findings import Item
from reportgen.evaluation.summary import miscalibrated_models, no_skill_values
from reportgen.result.judgement import (
    CalibrationStatus,
    CheapestThreshold,
    ChecklistEvidence,
    Conclusions,
    LabelStatus,
    LeadStatus,
    ModelConclusions,
    MonitoringConclusions,
    MonitoringStatus,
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

# What speaks for each item of the checklist.

ABOUT_ONE_MODEL = ("confusion_matrix", "precision_recall", "average", "threshold")
# These are only notes when the threshold was chosen with the trade in mind.
ON_PURPOSE = ("accuracy-trap", "precision-recall-gap")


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
        carryover=carryovers(result, name),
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
        baseline_misses=baseline_misses(result),
        behind_gates=findings_behind_gates(result, order),
        next_step=next_step(result, order, focus),
        monitoring=monitoring_conclusions(result, result.monitor) if result.monitor else None,
    )
