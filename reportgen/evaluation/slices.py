"""The metrics in each slice, and which slices fall short of the rest.

Precision and F move with a slice's positive rate even when the model treats it like any other,
so only metrics that the class mix cannot move are tested: recall, FPR, AUC and, among many
classes, accuracy against what the other rows reach on the same mix.
"""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from reportgen.core.estimate import Estimate, undefined
from reportgen.evaluation.description import rows_by_class
from reportgen.inference.distributions import normal_tail
from reportgen.metrics.registry import MetricSet
from reportgen.result.model import Metrics, Shortfall, Slice
from reportgen.sample.partition import Partition
from reportgen.sample.rows import Sample, class_sizes, total_size
from reportgen.tasks.designs import WithinOneCluster, clusters_by_class
from reportgen.tasks.registry import TASKS
from reportgen.tasks.task import Measurement

# A model's metrics on other rows than those that it was first measured on.


def has_weight(sample: Sample) -> bool:
    """Whether the sample has any row of positive weight."""
    return bool(total_size(sample).weight)


def metrics_on(whole: Measurement, subset: Sample) -> Metrics:
    """The model's metrics on a subset, at the same threshold; undefined if it has no weight."""
    return whole.on(subset).metrics if has_weight(subset) else unmeasured(whole)


def unmeasured(whole: Measurement) -> Metrics:
    """Each of the model's metrics as undefined, for rows that have no weight."""
    return dict.fromkeys(whole.metrics, undefined("no-labels"))


Slices = dict[str, dict[str, Slice]]
SMALL_SLICE = 30
FEWEST_CLUSTERS = 10
FALSE_ALARM_RATE = 0.025  # for a whole report, however many slices it examines
GAP_THAT_MATTERS = 0.05
STUCK_UNDER = 0.1  # of the recall, or the specificity, on all rows
GAP_IF_ERRORS_DOUBLE = 0.02


def is_too_small(rows: int, clusters: int | None) -> bool:
    """Whether a slice or a group is too small to be tested."""
    return rows < SMALL_SLICE or (clusters is not None and clusters < FEWEST_CLUSTERS)


def slices_of(whole: Measurement, partition: Partition, column: str) -> dict[str, Slice]:
    """One model in each slice of a column, with every test of a shortfall, significant or not."""
    facts, gates = whole.sample.facts, whole.settings.config.gates
    gated = [facts.named[gate.class_] for gate in gates if gate.class_ and gate.slice == column]
    slices, clusters_of_rarer = {}, {}
    clustered = {value: clusters_by_class(subset) for value, subset in partition.subsets()}
    # A lone cluster says little of its region, but all there is to say of itself.
    are_clusters = all(each and each[0] == 1 for each in clustered.values())
    for value, subset in partition.subsets():
        clusters, by_class = clustered[value] or (None, None)
        measured = whole.on(WithinOneCluster(subset) if clusters == 1 else subset)
        name, total = facts.slices[column][value], total_size(subset)
        rows, has_weight = round(float(total.rows)), total.weight > 0
        too_small = is_too_small(rows, None if are_clusters else clusters)
        if by_class is not None and not are_clusters:
            clusters_of_rarer[name] = int(by_class.min())
        slices[name] = Slice(
            rows=rows,
            counts=rows_by_class(class_sizes(subset), facts.classes),
            too_small=too_small,
            metrics=measured.metrics if has_weight else unmeasured(whole),
            shortfalls=list(measured.shortfalls(whole)) if has_weight and not too_small else [],
            per_class=measured.per_class(gated) if has_weight and gated else None,
            is_one_cluster=clusters == 1 or None,
        )
    if facts.positive is not None:
        slices = _without_stuck_neighbours(slices, whole, partition, column)
    return _with_auc_shortfalls(slices, clusters_of_rarer)


def _without_stuck_neighbours(
    slices: dict[str, Slice], whole: Measurement, partition: Partition, column: str
) -> dict[str, Slice]:
    """Tests FPR again without the slices that flag next to nothing, and recall likewise.

    Such a slice has an FPR near 0, beside which every sound slice would fall short.
    """
    names, slices = whole.sample.facts.slices[column], dict(slices)
    for metric, given_up in (("fpr", "recall"), ("recall", "specificity")):
        floor = STUCK_UNDER * (whole.count_estimates[given_up].value or 0.0)
        stuck = {
            name
            for name, each in slices.items()
            if not each.too_small
            if (value := each.metrics[given_up].value) is not None and value < floor
        }
        if not stuck:
            continue
        codes = {n: code for code, n in enumerate(names) if n in slices and n not in stuck}
        sound = whole.on(partition.subset(list(codes.values())))
        for name, code in codes.items():
            if tests := slices[name].shortfalls:
                rows = partition.subset([code])
                own = whole.on(WithinOneCluster(rows) if slices[name].is_one_cluster else rows)
                again = own.shortfalls(sound)
                kept = [each for each in tests if each.metric != metric]
                kept += [each for each in again if each.metric == metric]
                slices[name] = slices[name].replacing(shortfalls=kept)
    return slices


def _with_auc_shortfalls(
    slices: dict[str, Slice], clusters_of_rarer: dict[str, int]
) -> dict[str, Slice]:
    """Tests each slice's AUC against the mean of the other slices' AUCs.

    Their pooled AUC would not do, since it also ranks between slices.
    """
    tested: dict[str, tuple[Estimate, int]] = {
        name: (auc, clusters_of_rarer.get(name, min(each.counts.values())))
        for name, each in slices.items()
        if (auc := each.metrics.get("roc_auc")) and auc.value is not None and not each.too_small
    }
    values = np.array([auc.value for auc, _ in tested.values()], dtype=float)
    errors = np.array([auc.se or auc.margin / 2 for auc, _ in tested.values()], dtype=float)
    sizes = np.array([size for _, size in tested.values()], dtype=float)
    result = dict(slices)
    for index, name in enumerate(tested if len(tested) > 1 else ()):
        weights = np.where(np.arange(len(sizes)) == index, 0, sizes) / (sizes.sum() - sizes[index])
        others = float(weights @ values)
        # A few positives can all land low by chance, and then seem to agree closely.
        floor = math.sqrt(max(others * (1 - others), 0) / (3 * sizes[index]))
        se = math.hypot(max(errors[index], floor), float(np.linalg.norm(weights * errors)))
        p_value = normal_tail((others - values[index]) / se) if sizes[index] >= 10 else 1.0
        shortfall = Shortfall(metric="roc_auc", value=values[index], others=others, p_value=p_value)
        result[name] = slices[name].replacing(shortfalls=[*slices[name].shortfalls, shortfall])
    return result


def as_score_ranges(slices: dict[str, Slice]) -> dict[str, Slice]:
    """Marks the slices as ranges of a score, and drops their tests; not that of empty cells."""
    return {
        value: each.replacing(shortfalls=[], is_score_range=True) if value else each
        for value, each in slices.items()
    }


def gap(shortfall: Shortfall, metrics: MetricSet) -> float:
    """How much worse the slice's metric is than the other rows'; negative if it is better."""
    sign = 1 if metrics[shortfall.metric].higher_is_better else -1
    return sign * (shortfall.others - shortfall.value)


def _matters(shortfall: Shortfall, metrics: MetricSet) -> bool:
    is_a_success_rate = metrics[shortfall.metric].higher_is_better
    usual_errors = 1 - shortfall.others if is_a_success_rate else shortfall.others
    return gap(shortfall, metrics) >= min(GAP_THAT_MATTERS, max(usual_errors, GAP_IF_ERRORS_DOUBLE))


def with_weak_slices(by_model: dict[str, Slices], metrics: MetricSet) -> dict[str, Slices]:
    """Keeps only the shortfalls that are large, and significant by Bonferroni's correction."""
    tests = sum(
        len(each.shortfalls)
        for columns in by_model.values()
        for slices in columns.values()
        for each in slices.values()
    )

    def judged(each: Slice) -> Slice:
        significant = (s for s in each.shortfalls if s.p_value * tests < FALSE_ALARM_RATE)
        real = [s for s in significant if _matters(s, metrics)]
        real.sort(key=lambda shortfall: gap(shortfall, metrics), reverse=True)
        return each.replacing(shortfalls=real, underperforms=bool(real))

    return {
        model: {
            column: {value: judged(each) for value, each in slices.items()}
            for column, slices in columns.items()
        }
        for model, columns in by_model.items()
    }


def worst_first(slices: Slices, metric: str, metrics: MetricSet) -> Slices:
    """Orders each column's slices: the gravest, then by the metric, small ones last."""
    sign = 1 if metrics[metric].higher_is_better else -1

    def rank(item: tuple[str, Slice]) -> tuple[float, ...]:
        each = item[1]
        value = each.metrics[metric].value
        chance = each.miscalibration.p_value if each.miscalibration else 1.0
        return -each.gravity, chance, each.too_small, value is None, sign * (value or 0.0)

    return {column: dict(sorted(values.items(), key=rank)) for column, values in slices.items()}


# Whether a slice column is merely ranges of a model's score, as a rating grade is.
#
# Such a slice lies on one side of the threshold, so its recall and FPR are 0 or 1 by construction.

OVERRIDDEN = 0.025  # of a grade's rows at each end, which may lie outside its range
LEAST_SEPARATION = 0.2  # of the two outcomes, by the slices alone, as a Gini coefficient


@dataclass(frozen=True, order=True)
class _Range:
    low: float
    high: float
    events: float
    others: float


def is_ranges_of_score(partition: Partition, column: str, model: str) -> bool:
    """True if the slices' scores do not overlap, and the outcome follows their order.

    Without the second condition, a region whose scores have collapsed would pass for a grade.
    """
    facts = partition.whole.facts
    if TASKS[facts.task].classes_overlap or not facts.outputs[model].can_rank:
        return False
    named = (subset for value, subset in partition.subsets() if facts.slices[column][value])
    ranges = sorted(filter(None, (_range_of(subset, model) for subset in named)))
    if len(ranges) < 2 or any(lower.high > upper.low for lower, upper in pairwise(ranges)):
        return False
    events, others = np.array([(each.events, each.others) for each in ranges]).T
    concordant = events @ (np.cumsum(others) - others / 2)
    return bool(2 * concordant > (1 + LEAST_SEPARATION) * events.sum() * others.sum())


def _range_of(subset: Sample, model: str) -> _Range | None:
    rows, scores, came_about = TASKS[subset.facts.task].main_scores(subset, model)
    distinct, position = np.unique(scores, return_inverse=True)
    below = np.cumsum(rows.weights.by(position, len(distinct)).rows)
    if below[-1] < SMALL_SLICE:
        return None
    low, high = distinct[np.searchsorted(below / below[-1], [OVERRIDDEN, 1 - OVERRIDDEN])]
    others, events = rows.weights.by(came_about.astype(np.intp), 2).weight
    return _Range(low, high, events, others)
