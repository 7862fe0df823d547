"""Whether a slice's outcomes differ from those of other rows with the same scores.

A model that states every row's true risk still has a lower recall where risks are low. So a slice's
outcomes are set against those of the other rows with the same scores, in narrow bins, as by Mantel
and Haenszel (1959), Statistical aspects of the analysis of data from retrospective studies of
disease. A shortfall is explained if the slice's scores lead one to expect it.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reportgen.core.weights import Floats, SampleWeights, WeightedCounts, ratio, weighted_quantiles
from reportgen.evaluation.slices import FALSE_ALARM_RATE, GAP_IF_ERRORS_DOUBLE, Slices
from reportgen.inference.clusters import ClusteredRows, ClusterNumbers, Members
from reportgen.inference.distributions import Confidence, normal_tail
from reportgen.result.model import Miscalibration, Shortfall, Slice
from reportgen.sample.fields import Cluster, SliceValue
from reportgen.tasks.designs import clusters_of
from reportgen.tasks.per_row import Risks, risks_of
from reportgen.tasks.task import Measurement

FEWEST_BINS, MOST_BINS = 4, 100  # for the events, and as many again for the other rows
OFF_ITS_SCORES = 0.15
OFF_THE_OTHERS = 0.10  # of a slice that is off its probabilities too
LEAST_EXPLAINED = 0.25  # of a gap, where chance could account for the rest
AUC_OF_NO_USE = 0.55  # scores that hardly vary are true to any risks, and excuse nothing


def _share(part: Floats, whole: Floats) -> Floats:
    return np.nan_to_num(ratio(part, whole))


@dataclass(frozen=True)
class _Cells:
    """One slice's rows and the other rows, by the decision and the bin of the score."""

    own: WeightedCounts  # (flagged or not, bins, came about or not)
    others: WeightedCounts
    probability: Floats | None  # the slice's mean in each cell
    inflation: float  # how many of its rows are worth an independent one
    others_inflation: float

    @cached_property
    def size(self) -> WeightedCounts:
        return self.own.sum(axis=2)

    @property
    def events(self) -> Floats:
        return self.own.weight[..., 1]

    @cached_property
    def pooled_rate(self) -> Floats:
        both = self.own.weight + self.others.weight
        return _share(both[..., 1], both.sum(axis=2))

    @cached_property
    def others_rate(self) -> Floats:
        """Where there are no others, the slice's own, held between their nearest rates."""
        weight = self.others.weight.sum(axis=2).ravel()
        rates, known = _share(self.others.weight[..., 1].ravel(), weight), np.flatnonzero(weight)
        after = np.searchsorted(known, np.arange(len(rates)))
        ends = np.concatenate([[0.0], rates[known], [1.0]])
        low, high = np.sort([ends[after], ends[after + 1]], axis=0)
        held = np.clip(self.pooled_rate.ravel(), low, high)
        return np.where(weight > 0, rates, held).reshape(2, -1)

    def variance(self, rows: WeightedCounts, rate: Floats, effect: Floats | float = 1.0) -> float:
        """Of the sum of `effect` over the events, if they come about at this rate.

        It is the greater of the binomial and the observed one, which keeps rare events and weights
        that follow the label from passing for evidence.
        """
        binomial = rows.squares.sum(axis=2) * rate * (1 - rate)
        observed = rows.squares[..., 0] * rate**2 + rows.squares[..., 1] * (1 - rate) ** 2
        return max(float(np.sum(each * effect**2)) for each in (binomial, observed))

    @property
    def z_against_others(self) -> float:
        both, rate = self.size + self.others.sum(axis=2), self.pooled_rate
        share = _share(self.size.weight, both.weight)
        rows = _share(both.weight**2, both.squares)
        unbiasing = np.sqrt(rows / np.maximum(rows - 1, 1))
        variance = self.inflation * self.variance(self.own, rate, (1 - share) * unbiasing)
        variance += self.others_inflation * self.variance(self.others, rate, share * unbiasing)
        return _z(float(np.sum(self.events - self.size.weight * rate)), variance)

    def miscalibration(self, label: str | None, alpha: float) -> Miscalibration | None:
        """Set if the outcomes are off the other rows', and off any probabilities."""
        weight, z = self.size.weight, self.z_against_others
        observed, others = float(self.events.sum()), float(np.sum(weight * self.others_rate))
        least, predicted = OFF_ITS_SCORES, None
        if self.probability is not None:
            least, predicted = OFF_THE_OTHERS, float(np.sum(weight * self.probability))
            variance = self.inflation * self.variance(self.own, self.probability)
            is_off = 2 * normal_tail(abs(_z(observed - predicted, variance))) < alpha
            if not is_off or abs(observed - predicted) <= OFF_ITS_SCORES * predicted:
                return None
        p_value, total = 2 * normal_tail(abs(z)), float(weight.sum())
        if p_value >= alpha or math.copysign(1, z) * (observed - others) <= least * others:
            return None
        return Miscalibration(
            label=label,
            observed=observed / total,
            predicted=None if predicted is None else predicted / total,
            others=others / total,
            p_value=p_value,
        )


def _z(excess: float, variance: float) -> float:
    return excess / math.sqrt(variance) if variance > 1e-24 * excess**2 else 0.0


def _cells_by_slice(
    risks: Risks, column: SliceValue, codes: Sequence[int], confidence: Confidence
) -> dict[int, _Cells]:
    """The cells of each of these slices."""
    rows, score, came_about = risks.rows, risks.score, risks.came_about
    size = rows.weights.by(came_about.astype(np.int8), 2).effective_rows
    most = min(max(int(math.sqrt(size + 1e-6) / 4), FEWEST_BINS), MOST_BINS)
    # Each outcome has its own quantiles, so that the bins are narrow where a rare one lies.
    sides = (came_about, ~came_about)
    shares = np.arange(1, most) / most
    cuts = [weighted_quantiles(score[s], rows.weights.take(s).weight, shares) for s in sides]
    edges = np.unique(np.hstack(cuts))
    bins, value = len(edges) + 1, rows[column].astype(np.intp)
    cell, values = risks.is_flagged * bins + np.searchsorted(edges, score), 1 + max(codes)
    place = np.minimum(value, values) * 2 * bins + cell  # later slices only count as others
    table = rows.weights.by(place * 2 + came_about, (values + 1) * 4 * bins).reshape(-1, 2, bins, 2)
    whole, probability = table.sum(axis=0), None
    if risks.is_probability:
        weighted = score if rows.weights.weight is None else score * rows.weights.weight
        sums = np.bincount(place, weighted, (values + 1) * 2 * bins).reshape(-1, 2, bins)
        probability = np.clip(_share(sums.astype(np.float64), table.weight.sum(axis=3)), 0, 1)
    inflation, overall = dict.fromkeys(codes, 1.0), 1.0
    if Cluster() in rows.fields:
        rate = _share(whole.weight[..., 1], whole.weight.sum(axis=2)).ravel()
        residual, cluster = came_about - rate[cell], clusters_of(rows)
        overall = _inflation(residual, cluster, rows.weights, confidence)
        order = np.argsort(value, kind="stable")
        starts = np.searchsorted(value[order], np.arange(values + 1))
        for code in codes:
            at = order[starts[code] : starts[code + 1]]
            own = rows.weights.take(at)
            inflation[code] = _inflation(residual[at], cluster[at], own, confidence)
    return {
        code: _Cells(
            table[code],
            whole - table[code],
            None if probability is None else probability[code],
            inflation[code],
            overall,
        )
        for code in codes
    }


def _inflation(
    residual: Floats, cluster: ClusterNumbers, weights: SampleWeights, confidence: Confidence
) -> float:
    """The design effect of the clusters on these residuals; 1 if there is only one cluster."""
    distinct, cluster = np.unique(cluster, return_inverse=True)
    total = weights.weighted_sum(np.ones(len(residual)))
    if len(distinct) < 2 or not total:
        return 1.0
    centred = residual - weights.weighted_sum(residual) / total
    design = ClusteredRows([Members(slice(0, len(cluster)), cluster, weights)], confidence)
    return design.variance([(weights, centred)]).inflation(confidence)


# The metrics that are tested for a shortfall, from the events and the other rows in each cell.
# Each gives its value, and how far one more event in place of another row would move it.

Linearised = tuple[float, Floats]
IS_FLAGGED = np.array([[0.0], [1.0]])


def _flagged_share(weight: Floats) -> Linearised:
    total = float(weight.sum()) or math.nan
    value = float(weight[1].sum()) / total
    return value, np.broadcast_to((IS_FLAGGED - value) / total, weight.shape)


def _recall(events: Floats, rest: Floats) -> Linearised:
    return _flagged_share(events)


def _fpr(events: Floats, rest: Floats) -> Linearised:
    value, slope = _flagged_share(rest)
    return value, -slope


def _accuracy(events: Floats, rest: Floats) -> Linearised:
    total = float(events.sum() + rest.sum())
    return float(rest.sum()) / total, np.full(events.shape, -1 / total)


def _auc(events: Floats, rest: Floats) -> Linearised:
    """ROC AUC from binned scores, in which the rows of one bin tie.

    >>> _auc(np.array([[1.0, 0], [0, 3]]), np.array([[3.0, 0], [0, 1]]))[0]
    0.75
    """
    totals = [float(each.sum()) or math.nan for each in (events, rest)]
    positive, negative = events.sum(axis=0) / totals[0], rest.sum(axis=0) / totals[1]
    beaten, beating = np.cumsum(negative) - negative / 2, 1 - np.cumsum(positive) + positive / 2
    value = float(positive @ beaten)
    slope = (beaten - value) / totals[0] - (beating - value) / totals[1]
    return value, np.broadcast_to(slope, events.shape)


FORMULAS: dict[str, Callable[[Floats, Floats], Linearised]] = {
    "recall": _recall,
    "recall_micro": _recall,
    "fpr": _fpr,
    "roc_auc": _auc,
    "accuracy": _accuracy,
}


def _expected(shortfall: Shortfall, cells: Sequence[_Cells], alpha: float) -> float | None:
    """The metric that the slice's risks lead one to expect, if that explains the shortfall.

    The risks are its own probabilities or, failing those, the other rows' rates at its scores.
    """
    formula, gap = FORMULAS[shortfall.metric], shortfall.others - shortfall.value
    size = np.hstack([each.size.weight for each in cells])
    events = np.hstack([each.events for each in cells])
    starts = np.cumsum([each.events.shape[1] for each in cells])[:-1]
    stated = [each.probability for each in cells if each.probability is not None]
    for rates in filter(None, (stated, [each.others_rate for each in cells])):
        likely = size * np.hstack(rates)
        (value, slopes), variance = formula(likely, size - likely), 0.0
        for each, rate, slope in zip(cells, rates, np.hsplit(slopes, starts), strict=True):
            variance += each.inflation * each.variance(each.own, rate, slope)
            if rates is not stated:
                pull = slope * _share(each.size.weight, each.others.weight.sum(axis=2))
                variance += each.others_inflation * each.variance(
                    each.others, each.pooled_rate, pull
                )
        # A difference of binned values, so that what the bins lose cancels.
        shift = value - formula(events, size - events)[0]
        left = shift * math.copysign(1, gap)
        is_real = left >= GAP_IF_ERRORS_DOUBLE and normal_tail(_z(left, variance)) < alpha
        is_of_no_use = shortfall.metric == "roc_auc" and value < AUC_OF_NO_USE
        if left <= (1 - LEAST_EXPLAINED) * abs(gap) and not (is_real or is_of_no_use):
            return min(max(shortfall.value + shift, 0.0), 1.0)
    return None


def _is_tested(each: Slice) -> bool:
    return not (each.too_small or each.is_score_range)


def judged_by_risks(
    by_model: Mapping[str, Slices], measured: Mapping[str, Measurement]
) -> dict[str, Slices]:
    """Marks the miscalibrated slices, and the shortfalls that a slice's own risks explain."""
    columns = [slices for own in by_model.values() for slices in own.values()]
    tested = sum(_is_tested(each) for slices in columns for each in slices.values())
    alpha = FALSE_ALARM_RATE / max(tested, 1)
    return {
        model: {
            column: slices | _judged(measured[model], column, slices, alpha)
            for column, slices in own.items()
        }
        for model, own in by_model.items()
    }


def _judged(
    whole: Measurement, column: str, slices: Mapping[str, Slice], alpha: float
) -> dict[str, Slice]:
    names, field = whole.sample.facts.slices[column], SliceValue(column)
    codes = [at for at, name in enumerate(names) if name in slices and _is_tested(slices[name])]
    if not codes or len(slices) < 2:
        return {}
    by_decision = {
        risks.label: _cells_by_slice(risks, field, codes, whole.settings.confidence)
        for risks in risks_of(whole, field)
    }
    judged = {}
    for code in codes if by_decision else ():
        each, cells = slices[names[code]], {label: own[code] for label, own in by_decision.items()}
        found = (own.miscalibration(label, alpha / len(cells)) for label, own in cells.items())
        if off := min(filter(None, found), key=lambda own: own.p_value, default=None):
            judged[names[code]] = each.replacing(miscalibration=off)
        elif each.shortfalls:
            shortfalls = [
                own.replacing(expected=_expected(own, [*cells.values()], alpha / 2))
                for own in each.shortfalls
            ]
            judged[names[code]] = each.replacing(shortfalls=shortfalls)
    return judged
