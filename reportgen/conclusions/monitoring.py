"""Where monitoring stands in the current period."""

from reportgen.result.conclusions import LabelStatus, MonitoringConclusions, MonitoringStatus
from reportgen.result.monitoring import Alert, Cause, Monitoring, Period, ReferenceModel, Version
from reportgen.result.report import Result

BY_URGENCY = ("no_data", "performance", "volume", "prevalence", "score_drift")


def monitoring_conclusions(result: Result, monitor: Monitoring) -> MonitoringConclusions:
    """The monitor's status, its current alerts by urgency, and their likeliest cause."""
    period = monitor.periods[monitor.current]
    current = {index: alert for index, alert in enumerate(monitor.alerts) if alert.current}
    lead = _lead_cause(monitor, current)
    cause = None if lead is None else monitor.causes[lead]

    def urgency(index: int) -> tuple[bool, bool, int, bool, bool]:
        alert, leads = current[index], cause is not None and index == cause.alert
        kind, known = BY_URGENCY.index(alert.kind), alert.acknowledged is not None
        return not alert.fails, known, kind, not leads, alert.slice is not None

    alerts = sorted(current, key=urgency)
    review_fails = any(not gate.passed for gate in result.gates) or any(
        finding.blocks for finding in result.findings
    )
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
        same_story=[index for index in alerts if cause and _may_follow(monitor, index, cause)],
        nearly_blind=nearly_blind,
    )


def references_in_force(monitor: Monitoring, period: str) -> dict[str, ReferenceModel]:
    """Each model's reference values for a period.

    They are those of the period's version or, until it has its own, of the version before it.
    """
    name = monitor.periods[period].version
    for version in reversed(monitor.versions):
        if version.name == name:
            if version.models and all(own < period for own in version.reference_periods):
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


def _may_follow(monitor: Monitoring, index: int, cause: Cause) -> bool:
    """Whether the alert is about rows that the cause touches, and began no earlier."""
    alert, lead = monitor.alerts[index], monitor.alerts[cause.alert]
    if index == cause.alert or alert.kind not in ("performance", "score_drift"):
        return False
    if alert.fails != lead.fails or lead.model not in (None, alert.model):
        return False
    if cause.slice is not None and alert.slice == cause.slice:
        return alert.slice_value == cause.slice_value
    return (alert.since or alert.period) >= cause.since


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
