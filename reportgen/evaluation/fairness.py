"""Each group against the reference group: the selection ratio, and the gaps in error rates.

Four fifths is the rule of thumb of the Uniform Guidelines on Employee Selection Procedures (1978).
Equal recall and FPR are the equalised odds of Hardt, Price and Srebro (2016), Equality of
opportunity in supervised learning.
"""

from reportgen.config.job import Job
from reportgen.errors import quoted, suggestion
from reportgen.estimate import Estimate, Reason, undefined
from reportgen.evaluation.group_rates import GroupDecisions, MeasuredGroup
from reportgen.evaluation.slices import FALSE_ALARM_RATE, is_too_small
from reportgen.inference.confidence import Confidence
from reportgen.inference.distributions import normal_tail
from reportgen.inference.two_rates import rate_difference, rate_ratio, ratio_score
from reportgen.result.fairness import GroupFairness, Groups, Standing
from reportgen.result.model import Threshold
from reportgen.sources.spelling import class_key, slice_key
from reportgen.tasks.task import Measurement

FOUR_FIFTHS = 0.8
WHY_UNDEFINED: dict[str, Reason] = {
    "base_rate": "no-labels",
    "favourable_rate": "no-labels",
    "recall": "no-positives",
    "fpr": "no-negatives",
    "precision": "nothing-flagged",
}


def favourable_class(typed: str | None, classes: list[str], positive: str | None) -> str:
    """The class that `fairness.favourable` names, and by default the positive one."""
    return next(name for name in classes if class_key(name) == class_key(typed or positive or ""))


def fairness_of(
    measured: Measurement, model: str, threshold: Threshold, job: Job
) -> dict[str, Groups]:
    """One model's treatment of the groups in each column of `fairness.groups`."""
    if (settings := job.config.fairness) is None:
        return {}
    facts, by_column = measured.sample.facts, {}
    positive = None if facts.positive is None else facts.classes[facts.positive]
    favourable = favourable_class(settings.favourable, list(facts.classes), positive)
    for column in job.config.fairness_columns:
        decisions = GroupDecisions(
            measured.sample,
            measured.settings,
            column,
            model=model,
            threshold=threshold,
            favourable=facts.classes.index(favourable),
        )
        groups = decisions.groups
        reference = _reference(job, column, settings.reference.get(column), groups)
        by_column[column] = {
            name: _compared(decisions, name, reference, measured.settings.confidence)
            for name in sorted(groups, key=lambda name: (name != reference, -groups[name].rows))
        }
    return by_column


def _reference(
    job: Job, column: str, typed: str | None, groups: dict[str, MeasuredGroup]
) -> str | None:
    if typed is None:  # rows with an empty cell are no group to measure others by
        return max(groups, key=lambda name: (bool(name), groups[name].rows), default=None)
    found = next((name for name in groups if slice_key(name) == slice_key(typed)), None)
    if found is None and not job.config.monitor:  # a single period may well lack a group
        raise job.refusal(
            ("fairness", "reference", column),
            f"no evaluated row is in the group {quoted(typed)}. {suggestion(typed, groups)}",
        )
    return found


def _compared(
    decisions: GroupDecisions, name: str, reference_name: str | None, confidence: Confidence
) -> GroupFairness:
    group = decisions.groups[name]
    reference = None if reference_name is None else decisions.groups[reference_name]

    def against_reference(rate: str) -> Estimate:
        if reference is None or rate not in group.rates or rate not in reference.rates:
            return undefined(WHY_UNDEFINED[rate] if reference else "no-labels")
        is_ratio = rate == "favourable_rate"
        if group is reference:
            return Estimate(value=float(is_ratio))
        own, others = decisions.paired(rate, group, reference)
        if not is_ratio:
            return rate_difference(own, others, confidence)
        return rate_ratio(own, others, confidence) if others.value else undefined("nothing-flagged")

    return GroupFairness(
        rows=group.rows,
        standing=_standing(decisions, group, reference),
        rates={
            rate: group.rates[rate].deflated().estimate(confidence)
            if rate in group.rates
            else undefined(reason)
            for rate, reason in WHY_UNDEFINED.items()
        },
        selection_ratio=against_reference("favourable_rate"),
        recall_gap=against_reference("recall"),
        fpr_gap=against_reference("fpr"),
        precision_gap=against_reference("precision"),
    )


def _is_small(group: MeasuredGroup) -> bool:
    return is_too_small(group.rows, group.clusters) or not group.rates


def _standing(
    decisions: GroupDecisions, group: MeasuredGroup, reference: MeasuredGroup | None
) -> Standing:
    """Whether a group is disadvantaged or favoured, against the reference group.

    The test allows for the number of groups in the column, by Bonferroni's correction.
    """
    if group is reference:
        return "reference"
    if reference is None or _is_small(group) or _is_small(reference):
        return "too_small"
    own, others = decisions.paired("favourable_rate", group, reference)
    lower, higher = sorted((own.value, others.value))
    if lower >= FOUR_FIFTHS * higher * (1 - 1e-12):
        return "within"
    tests = sum(not _is_small(each) for each in decisions.groups.values()) - 1
    if normal_tail(abs(ratio_score(own, others, 1.0))) * tests >= FALSE_ALARM_RATE:
        return "uncertain"
    return "disadvantaged" if own.value < others.value else "favoured"
