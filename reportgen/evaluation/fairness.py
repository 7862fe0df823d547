"""Each group against the reference group: the selection ratio, and the gaps in error rates.

Four fifths is the rule of thumb of the Uniform Guidelines on Employee Selection Procedures (1978).
Equal recall and FPR are the equalised odds of Hardt, Price and Srebro (2016), Equality of
opportunity in supervised learning.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from reportgen.config.job import Job
from reportgen.core.errors import quoted, suggestion
from reportgen.core.estimate import Estimate, Reason, undefined
from reportgen.core.weights import Bools, Floats, Ints
from reportgen.evaluation.slices import FALSE_ALARM_RATE, is_too_small
from reportgen.inference.distributions import Confidence, normal_tail
from reportgen.inference.unpaired import Rate, rate_difference, rate_ratio, ratio_score
from reportgen.metrics.count_formulas import ProportionMetric
from reportgen.result.breakdowns import GroupFairness, Groups, Standing
from reportgen.result.model import Threshold
from reportgen.sample.fields import UNLABELLED, SliceValue
from reportgen.sample.rows import Sample
from reportgen.sources.spelling import class_key, slice_key
from reportgen.tasks.designs import WithClusters, clusters_of, design_of_rows
from reportgen.tasks.registry import TASKS
from reportgen.tasks.task import Settings

# A model's decisions in each group of a column, as rates that honour weights and clusters.


@dataclass(frozen=True)
class GroupRate:
    rate: Rate  # as if the rows were independent
    influence: Floats  # of each of the group's rows
    inflation: float  # by the group's own clusters

    def deflated(self, inflation: float = 1.0) -> Rate:
        """Allowing for its own clusters, or for a larger `inflation`."""
        return self.rate.deflated(max(self.inflation, inflation))


@dataclass(frozen=True)
class MeasuredGroup:
    positions: Ints
    rows: int
    labelled: int
    clusters: int | None
    rates: dict[str, GroupRate]  # only those that have a denominator


NO_CELL = 4  # after TP, FN, FP and TN: an unlabelled row, in a rate that needs the label


def _cells(is_positive: Bools, is_flagged: Bools) -> Ints:
    """Whether each row is a TP, FN, FP or TN."""
    return np.asarray(~is_positive * np.int8(2) + ~is_flagged)


class GroupDecisions:
    """One model's answers beside one column's groups."""

    def __init__(
        self,
        sample: Sample,
        settings: Settings,
        column: str,
        *,
        model: str,
        threshold: Threshold,
        favourable: int,
    ) -> None:
        self._sample, self._settings, self._field = sample, settings, SliceValue(column)
        facts = sample.facts
        grouped = WithClusters(sample, (self._field,))
        rows, answers = TASKS[facts.task].answers(grouped, model, threshold)
        self._is_labelled = rows.label != UNLABELLED
        # The sampling design sorts the rows by class, so each must have one.
        self._rows = replace(rows, label=np.maximum(rows.label, 0))
        positive = favourable if facts.positive is None else facts.positive
        is_positive, is_flagged = self._rows.label == positive, answers == positive
        if facts.positive is not None:  # an answer that is no class is always wrong
            is_flagged |= (answers >= len(facts.classes)) & ~is_positive
        proportions = settings.metrics.of_kind(ProportionMetric)
        outcomes, classes = (
            np.where(self._is_labelled, _cells(is_positive, each), NO_CELL)
            for each in (is_flagged, is_positive)
        )
        # Each rate's metric, and the cell of each row. The first two are shares of all rows.
        self._rates: dict[str, tuple[ProportionMetric, Ints]] = {
            "base_rate": (proportions["selection_rate"], classes),
            "favourable_rate": (
                proportions["selection_rate"],
                _cells(is_positive, answers == favourable),
            ),
            **{name: (proportions[name], outcomes) for name in ("recall", "fpr", "precision")},
        }

    @cached_property
    def groups(self) -> dict[str, MeasuredGroup]:
        """Each group that has rows, by its name."""
        names, codes = self._sample.facts.slices[self._field.column], self._rows[self._field]
        return {
            names[code]: self._measure(np.flatnonzero(codes == code))
            for code in np.flatnonzero(np.bincount(codes))
        }

    def together(self, names: Iterable[str]) -> MeasuredGroup:
        """These groups as one."""
        return self._measure(np.concatenate([self.groups[name].positions for name in names]))

    def paired(self, name: str, group: MeasuredGroup, other: MeasuredGroup) -> tuple[Rate, Rate]:
        """A rate of both groups, at sizes that also allow for the clusters that they share."""
        own, others = group.rates[name], other.rates[name]
        inflation = 1.0
        if group.clusters is not None:
            rows = self._rows.take(np.concatenate([group.positions, other.positions]))
            design = design_of_rows(self._sample, self._settings, rows)
            inflation = design.inflation(lambda: np.append(own.influence, -others.influence))
        return own.deflated(inflation), others.deflated(inflation)

    def _measure(self, positions: Ints) -> MeasuredGroup:
        rows, rates = self._rows.take(positions), {}
        design = design_of_rows(self._sample, self._settings, rows)
        for name, (metric, cells) in self._rates.items():
            table = rows.weights.by(cells[positions], NO_CELL + 1)[:NO_CELL]
            counted, rest = metric.split(table)
            if not (whole := float(counted.weight + rest.weight)):
                continue
            value = float(metric.of_tables(self._settings.parameters, table.weight))
            size = (counted + rest).effective_rows
            if 0 < value < 1:
                variance = rest.squares * value**2 + counted.squares * (1 - value) ** 2
                size = float(value * (1 - value) * whole**2 / variance)
            # Half a row each way leaves a rate of exactly 0 or 1 with an influence.
            centre = value if 0 < value < 1 else (value * size + 0.5) / (size + 1)
            effects = np.zeros(NO_CELL + 1)
            effects[list(metric.counted)], effects[list(metric.rest)] = 1 - centre, -centre
            influence = (effects / whole)[cells[positions]]
            rates[name] = GroupRate(Rate(value, size), influence, design.inflation(influence.copy))
        is_clustered = self._sample.facts.clusters is not None
        unlabelled, labelled = rows.weights.by(self._is_labelled[positions].astype(np.int8), 2).rows
        return MeasuredGroup(
            positions,
            rows=round(unlabelled + labelled),
            labelled=round(labelled),
            clusters=len(np.unique(clusters_of(rows))) if is_clustered else None,
            rates=rates,
        )


FOUR_FIFTHS = 0.8
WHY_UNDEFINED: dict[str, Reason] = {
    "base_rate": "no-labels",
    "favourable_rate": "no-labels",
    "recall": "no-positives",
    "fpr": "no-negatives",
    "precision": "nothing-flagged",
}


def favourable_class(typed: str | None, classes: list[str], positive: str | None) -> str:
    """The class that `fairness.favourable` names. Reports up to 0.2.0 may mean the positive one."""
    return next(name for name in classes if class_key(name) == class_key(typed or positive or ""))


def fairness_of(
    sample: Sample, model: str, threshold: Threshold, settings: Settings, job: Job
) -> dict[str, Groups]:
    """One model's treatment of the groups in each column of `fairness.groups`.

    Selection rates are of all the sample's rows, and the other rates of those that have a label.
    """
    if (fairness := job.config.fairness) is None:
        return {}
    facts, by_column = sample.facts, {}
    favourable = favourable_class(fairness.favourable, list(facts.classes), None)
    for column in job.config.fairness_columns:
        decisions = GroupDecisions(
            sample,
            settings,
            column,
            model=model,
            threshold=threshold,
            favourable=facts.classes.index(favourable),
        )
        groups = decisions.groups
        stated = fairness.reference.get(column)
        reference = _best_treated(groups) if stated is None else _named(job, column, stated, groups)
        # Any of the groups could have come out best, so then every ordered pair is a test.
        judged = sum(not _is_small(each) for each in groups.values())
        tests = (judged - 1) * (judged if stated is None else 1)
        by_column[column] = {
            name: compared(decisions, groups[name], reference, tests, settings.confidence)
            for name in sorted(groups, key=lambda name: (name != reference, -groups[name].rows))
        }
    return by_column


def _best_treated(groups: dict[str, MeasuredGroup]) -> str | None:
    """The group with the highest selection rate, the larger of equals.

    Small groups count only if all are small. Rows with an empty cell are no group to measure by.
    """

    def rank(name: str) -> tuple[bool, bool, float, int]:
        group = groups[name]
        rate = group.rates["favourable_rate"].rate.value if group.rates else -1.0
        return bool(name), not _is_small(group), round(rate, 12), group.rows

    return max(groups, key=rank, default=None)


def _named(job: Job, column: str, typed: str, groups: dict[str, MeasuredGroup]) -> str | None:
    found = next((name for name in groups if slice_key(name) == slice_key(typed)), None)
    if found is None and not job.config.monitor:  # a single period may well lack a group
        raise job.refusal(
            ("fairness", "reference", column),
            f"no evaluated row is in the group {quoted(typed)}. {suggestion(typed, groups)}",
        )
    return found


def compared(
    decisions: GroupDecisions,
    group: MeasuredGroup,
    reference_name: str | None,
    tests: int,
    confidence: Confidence,
) -> GroupFairness:
    """One group against the reference group. Its standing allows for this many `tests`."""
    reference = None if reference_name is None else decisions.groups[reference_name]

    def against_reference(rate: str) -> Estimate:
        if reference is None or rate not in group.rates or rate not in reference.rates:
            has_labels = reference and reference.labelled and group.labelled
            return undefined(WHY_UNDEFINED[rate] if has_labels else "no-labels")
        is_ratio = rate == "favourable_rate"
        if group is reference:
            return Estimate(value=float(is_ratio))
        own, others = decisions.paired(rate, group, reference)
        if not is_ratio:
            return rate_difference(own, others, confidence)
        return rate_ratio(own, others, confidence) if others.value else undefined("nothing-flagged")

    return GroupFairness(
        rows=group.rows,
        labelled=group.labelled if group.labelled < group.rows else None,
        standing=_standing(decisions, group, reference, tests),
        rates={
            rate: group.rates[rate].deflated().estimate(confidence)
            if rate in group.rates
            else undefined(reason if group.labelled else "no-labels")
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
    decisions: GroupDecisions, group: MeasuredGroup, reference: MeasuredGroup | None, tests: int
) -> Standing:
    """Whether a group is disadvantaged or favoured, against the reference group.

    The test allows for the column's number of `tests`, by Bonferroni's correction.
    """
    if group is reference:
        return "reference"
    if reference is None or _is_small(group) or _is_small(reference):
        return "too_small"
    own, others = decisions.paired("favourable_rate", group, reference)
    lower, higher = sorted((own.value, others.value))
    if lower >= FOUR_FIFTHS * higher * (1 - 1e-12):
        return "within"
    if normal_tail(abs(ratio_score(own, others, 1.0))) * tests >= FALSE_ALARM_RATE:
        return "uncertain"
    return "disadvantaged" if own.value < others.value else "favoured"
