"""A metric at its worst for one gate, whatever the labels that are missing.

Of one class's counts the bound is attained. Elsewhere it is cautious. An unlabelled row that also
lacks its output counts both as a miss and as a false alarm.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from reportgen.core.estimate import Estimate
from reportgen.core.weights import Floats, WeightedCounts, ratio
from reportgen.inference.design import IndependentRows
from reportgen.metrics.confusion import AveragedClasses
from reportgen.metrics.count_formulas import FN, FP, TN, TP, CountMetric
from reportgen.metrics.forecast import ProbabilityMetric, RowProbabilities
from reportgen.metrics.losses import AnswerMetric, FlipMetric, LabelSetMetric
from reportgen.metrics.on_request import TopKMetric
from reportgen.metrics.ranking import RankingMetric
from reportgen.metrics.registry import split_name
from reportgen.metrics.tally import ScoreCounts
from reportgen.metrics.user_defined import PayoffMetric
from reportgen.sample.fields import AnswerCode, Prediction, Score
from reportgen.sample.rows import Sample, class_sizes, scored_rows, total_size
from reportgen.tasks.binary.measurement import BinaryMeasurement, OneAgainstRest
from reportgen.tasks.flip_rate import flip_rate_whatever_the_labels
from reportgen.tasks.missing.outputs import (
    FAR,
    Fill,
    Limit,
    gap_fields,
    is_upside_down,
    moved,
    size_of_gaps,
    spread,
    value_of_tables,
    with_false_alarms,
)
from reportgen.tasks.multiclass.task import MulticlassMeasurement
from reportgen.tasks.multilabel.payoffs import class_worths
from reportgen.tasks.multilabel.task import MultilabelMeasurement, OneClass
from reportgen.tasks.payoffs import Worths, stakes_of
from reportgen.tasks.task import Measurement


def whatever_the_labels(
    measured: Measurement, model: str, labelled: Sample, unlabelled: Sample, limit: Limit
) -> Estimate | None:
    """The model's metric on both kinds of rows, gaps included; None if no bound is known."""
    if not limit.has_known_worst_case:
        return None
    found = []
    for fill in _fills(limit):
        filled = measured.on(limit.filled(labelled, {model: fill}))
        bound = _Unlabelled(filled, model, unlabelled, limit).bound()
        if bound and bound.value is not None and bound.low is None:
            bound = moved(limit.estimate(filled), bound.value, limit)
        found.append(bound)
    return limit.worst_of(found)


def _fills(limit: Limit) -> tuple[Fill, ...]:
    """The ways of filling missing outputs that the bound must try.

    Where gaps have no worst case the gate is not shown for them, so any fill will do.
    """
    return (limit.fills[:1] if limit.metric.has_direction else limit.fills) or ("wrong",)


def drop_whatever_the_labels(
    measured: Mapping[str, Measurement],
    known: Estimate,
    labelled: Sample,
    unlabelled: Sample,
    limit: Limit,
) -> Estimate | None:
    """The first model minus the second. `known` is that at its worst on the labelled rows."""
    if not limit.has_known_worst_case:
        return None
    if isinstance(limit.metric, FlipMetric) and known.value is not None:
        filled = limit.filled(labelled, dict.fromkeys(measured, "wrong"))
        rate = flip_rate_whatever_the_labels(
            measured, known.value, filled, unlabelled, is_floor=limit.is_floor
        )
        return moved(known, rate, limit)
    if (jointly := _joint_drop(measured, labelled, unlabelled, limit)) is not None:
        return moved(known, jointly, limit)
    own, baseline = (
        whatever_the_labels(measured[name], name, labelled, unlabelled, side)
        for name, side in zip(measured, (limit, limit.turned), strict=True)
    )
    if not (own and baseline) or own.value is None or baseline.value is None:
        return None
    return moved(known, own.value - baseline.value, limit)


def _joint_drop(
    measured: Mapping[str, Measurement], labelled: Sample, unlabelled: Sample, limit: Limit
) -> float | None:
    """For the counts of two classes, where a row has one label for both models; else None."""
    facts, metric, settings = labelled.facts, limit.metric, limit.settings
    both = [each for each in measured.values() if isinstance(each, BinaryMeasurement)]
    has_gaps = any(
        name in facts.invalid_answers
        or name in facts.unscored_models
        or gap_fields(facts, name, ())
        for name in measured
    )
    if not both or has_gaps or limit.of_class is not None or not isinstance(metric, CountMetric):
        return None
    rows = unlabelled.grouped_rows(*(each.rule.field for each in both))
    answers = [each.rule.answers(rows, facts.positive) for each in both]
    if any((each >= len(facts.classes)).any() for each in answers):
        return None
    first, second = (each != facts.positive for each in answers)
    free = rows.weights.by(first * 2 + second, 4).weight.reshape(2, 2)
    positive = np.array(list(product(np.linspace(0, 1, 5), repeat=4))).reshape(-1, 2, 2) * free
    own, baseline = (
        metric.of_tables(
            settings.parameters,
            each.on(labelled).counts.weight
            + np.hstack([positive.sum(axis), (free - positive).sum(axis)]),
        )
        for each, axis in zip(both, (2, 1), strict=True)
    )
    worst = float((np.min if limit.is_floor else np.max)(own - baseline))
    return None if math.isnan(worst) else worst


MEANS = ("coverage", "selective_accuracy", "mae")  # of the metrics that a setting asks for


def _plain(value: float | Floats | None) -> Estimate | None:
    return None if value is None or math.isnan(value) else Estimate(value=float(value))


@dataclass(frozen=True)
class _Unlabelled:
    filled: Measurement  # on the labelled rows, with its gaps at their worst
    model: str
    rows: Sample  # the unlabelled ones
    limit: Limit

    def bound(self) -> Estimate | None:
        metric, index = self.limit.metric, self.limit.of_class
        index = self.rows.facts.positive if index is None else index
        if isinstance(metric, CountMetric):
            return self._of_counts() if index is None else self._of_class(metric, index)
        if isinstance(metric, RankingMetric):
            return _plain(
                self._of_rankings(metric) if index is None else self._ranked(metric, index)
            )
        if isinstance(metric, ProbabilityMetric):
            return self._of_probabilities(metric)
        if isinstance(metric, PayoffMetric):
            return self._of_payoff(metric)
        is_mean = isinstance(metric, LabelSetMetric | AnswerMetric | TopKMetric)
        return self._of_mean() if is_mean or self.limit.name in MEANS else None

    @property
    def _scored(self) -> Sample:
        return scored_rows(self.rows, self.model)

    @property
    def _unscored(self) -> WeightedCounts:
        gaps = gap_fields(self.rows.facts, self.model, self.limit.settings.config.acknowledge)
        return size_of_gaps(self.rows, gaps.values())[1]

    def _of_mean(self, end: float | None = None) -> Estimate | None:
        """A mean over the rows, to which each unlabelled one adds `end`, or the range's end."""
        limit, metrics = self.limit, self.filled.metrics
        if end is None:
            highest = min(limit.metric.highest, len(self.rows.facts.classes) - 1)
            end = limit.metric.lowest if limit.is_floor else highest
        known, value = float(total_size(self.filled.sample).weight), metrics[limit.name].value
        if limit.name == "selective_accuracy":
            known *= metrics["coverage"].value or 0.0
        others = float(total_size(self._scored).weight + self._unscored.weight)
        return None if value is None else _plain((value * known + end * others) / (known + others))

    def _of_payoff(self, metric: PayoffMetric) -> Estimate | None:
        """Each row gets its worst cell. Nothing bounds a row that lacks an amount."""
        facts, name = self.rows.facts, self.limit.name
        worst = np.min if self.limit.is_floor else np.max
        if facts.is_multilabel:
            return self._of_mean(float(worst(class_worths(metric, facts), axis=0).sum()))
        if not metric.columns:
            return self._of_mean(float(worst(Worths.of(name, metric, facts).constants)))
        rows, least, most = stakes_of(self.rows if self._unscored.weight else self._scored, name)
        if (least > most).any():
            return None
        others = float(total_size(self._scored).weight + self._unscored.weight)
        return self._of_mean(
            rows.weights.weighted_sum(worst([least, most], axis=0)) / (others or 1)
        )

    def _of_probabilities(self, metric: ProbabilityMetric) -> Estimate | None:
        limit, facts = self.limit, self.rows.facts
        if self._unscored.weight and not limit.fills:
            return None
        if metric.has_direction and (limit.is_floor or not metric.loss):
            return self._of_mean()  # a row adds at most 1 to the gaps that ECE sums
        if facts.positive is None:
            return self._of_mean(metric.worst_loss) if metric.loss else None
        rows, unscored = self._scored.grouped_rows(Score(self.model)), float(self._unscored.weight)
        chances = rows[Score(self.model)] + float(facts.outputs[self.model].reversed)
        others = float(total_size(self._scored).weight) + unscored
        if metric.loss:
            losses = metric.loss(RowProbabilities(np.minimum(chances, 1 - chances)))
            return self._of_mean((rows.weights.weighted_sum(losses) + unscored) / (others or 1))
        assert isinstance(self.filled, BinaryMeasurement)
        if not (limit.fills and (forecast := self.filled.forecast)):
            return None
        observed = float(forecast.tally.positives.total.weight) + others * (not limit.is_floor)
        expected = forecast.expected + rows.weights.weighted_sum(chances)
        return _plain(ratio(observed, expected + unscored * limit.is_floor))

    def _tables(self) -> tuple[WeightedCounts, WeightedCounts, WeightedCounts]:
        """By class: the labelled rows' four counts, and the unlabelled rows flagged and not."""
        filled, facts, open_rows = self.filled, self.rows.facts, self._unscored
        classes, is_average = len(facts.classes), self.limit.of_class is None
        if isinstance(filled, MultilabelMeasurement):
            table, rows = filled.outcomes.counts, self._scored.grouped_rows(filled.predicted)
            table = replace(table, weight=filled.outcomes.averaged_counts) if is_average else table
            row, index = np.nonzero(rows[filled.predicted])
            flagged = rows.weights.take(row).by(index, classes)
            return table, flagged + open_rows, total_size(self._scored) - flagged + open_rows
        if isinstance(filled, BinaryMeasurement):
            sides = (filled.counts[::-1], filled.counts)[:: 1 if facts.positive else -1]
            table = WeightedCounts.combine(np.transpose, WeightedCounts.stack(*sides))
            rows = self._scored.grouped_rows(filled.rule.field)
            answers = filled.rule.answers(rows, facts.positive)
        else:
            assert isinstance(filled, MulticlassMeasurement)
            table, rows = filled.counts, self._scored.grouped_rows(Prediction(self.model))
            answers = rows[Prediction(self.model)]
        answered = rows.weights.by(np.minimum(answers, classes).astype(np.intp), classes + 1)
        flagged, unflagged = answered[:-1], answered.sum() - answered[:-1]
        if facts.positive is not None:  # of two classes, an invalid answer may be either error
            flagged += answered[-1]
        return table, flagged + open_rows, unflagged + open_rows

    def _worst_tables(self) -> WeightedCounts:
        """Each class's four counts, if every one of its decisions went against the limit."""
        table, flagged, unflagged = self._tables()
        cells = [table[cell] for cell in (TP, FN, FP, TN)]
        of_flagged, of_unflagged = (FP, FN) if self.limit.fears_errors else (TP, TN)
        cells[of_flagged] += flagged
        cells[of_unflagged] += unflagged
        return WeightedCounts.stack(*cells)

    def _of_class(self, metric: CountMetric, index: int) -> Estimate | None:
        settings, table = self.limit.settings, self._worst_tables()[:, index]
        found = metric.estimate(table, settings.parameters, IndependentRows(), settings.confidence)
        is_tuned = self.limit.estimate(self.filled).method == "bootstrap-tuned"
        # The interval allows for neither.
        return _plain(found.value) if is_tuned or self.rows.facts.clusters is not None else found

    def _of_counts(self) -> Estimate | None:
        """An average over many classes, or a metric of them all."""
        filled, limit, codes = self.filled, self.limit, self.rows.facts.answer_codes
        if isinstance(filled, MulticlassMeasurement) and limit.fears_errors:
            return _plain(self._one_class_a_row(filled))
        table = self._worst_tables().weight.T
        if limit.fears_errors and (code := AnswerCode(self.model, "invented")) in codes:
            rows = self._scored.grouped_rows(code)
            assert isinstance(filled, MultilabelMeasurement)
            invented = rows.weights.weighted_sum(1.0 * rows[code])
            table[:, FP] += invented * filled.outcomes.class_shares
        if split_name(limit.name)[1] != "weighted":
            classes = AveragedClasses(self.rows.facts.is_averaged, table[:, :TN].sum(axis=1) > 0)
            return _plain(value_of_tables(limit, classes)(table))
        assert isinstance(limit.metric, CountMetric)
        return _plain(self._weighted(limit.metric.of_tables(limit.settings.parameters, table)))

    def _one_class_a_row(self, filled: MulticlassMeasurement) -> Floats:
        """Each row is a false alarm for its answer, and a miss for the class that suffers most."""
        _, flagged, unflagged = self._tables()
        unscored = float(self._unscored.weight)
        total = float(total_size(self._scored).weight) + unscored
        table = with_false_alarms(filled, self.model, self.limit)
        table[:, FP] += flagged.weight - unscored
        table[:, TN] += unflagged.weight
        # A class that has no labelled row would join the average with its first miss.
        has_rows = filled.in_average.has_rows | (unflagged.weight > 0)
        value = value_of_tables(self.limit, replace(filled.in_average, has_rows=has_rows))
        table = spread(table, FN, total, unflagged.weight, value, self.limit)
        return value(spread(table, FP, unscored, np.full(len(table), unscored), value, self.limit))

    def _weighted(self, by_class: Floats) -> float | None:
        """The missing labels move the classes' weights too, so none of that weight gets credit."""
        if not (self.limit.is_floor and self.limit.metric.is_share):
            return None
        kept = self.rows.facts.is_averaged
        sizes = class_sizes(self.filled.sample).weight * kept
        added = float(total_size(self._scored).weight + self._unscored.weight)
        added *= int(kept.sum()) if self.rows.facts.is_multilabel else 1
        return float(np.nan_to_num(by_class) @ sizes / (sizes.sum() + added))

    def _of_rankings(self, metric: RankingMetric) -> float | None:
        """Each class is taken at its own worst."""
        average = split_name(self.limit.name)[1]
        classes = np.flatnonzero(self.rows.facts.is_averaged).tolist()
        if average == "micro":
            return _worst_cut(metric, self.limit, np.hstack([self._entries(at) for at in classes]))
        values = np.zeros(len(self.rows.facts.classes))
        values[classes] = np.array([self._ranked(metric, index) for index in classes], float)
        if average == "weighted":
            return self._weighted(values)
        return float(np.nan_to_num(values[classes], nan=float(not self.limit.is_floor)).mean())

    def _ranked(self, metric: RankingMetric, index: int) -> float | None:
        return _worst_cut(metric, self.limit, self._entries(index))

    def _entries(self, index: int) -> Floats:
        """For one class, (4, groups): the score, and the positive, negative and free weight."""
        facts, score = self.rows.facts, Score(self.model)
        known, unknown = self.filled.sample, self._scored
        if facts.positive is None:
            view = OneClass if facts.is_multilabel else OneAgainstRest
            known, unknown = view(known, index), view(unknown, index)
        labelled, others = known.grouped_rows(score), unknown.grouped_rows(score)
        weight, free = (each.weights.counts(len(each.label)).weight for each in (labelled, others))
        is_positive, sign = labelled.label == index, 1
        if facts.is_multilabel:
            is_positive = labelled.label == 1
        elif facts.positive not in (None, index):
            sign = -1
        # The rows that lack a score too lie at both ends.
        end, unscored = 3 * FAR * (-1 if self.limit.fears_errors else 1), self._unscored.weight
        return np.hstack(
            [
                [sign * labelled[score], weight * is_positive, weight * ~is_positive, 0 * weight],
                [sign * others[score], 0 * free, 0 * free, free],
                [[end, -end], [unscored, 0], [0, unscored], [0, 0]],
            ]
        )


CUTS, REFINEMENTS = 9, 4


def _worst_cut(metric: RankingMetric, limit: Limit, entries: Floats) -> float | None:
    """The worst of a ranking, if the free weight of these `_entries` may have either label.

    However much of it is positive, it harms most at the lowest scores, and helps most at the
    highest. So only that amount is searched for.
    """
    entries = entries[:, entries[1:].any(axis=0)]
    negated, place = np.unique(-entries[0], return_inverse=True)
    scores, (positives, negatives, free) = -negated, (np.bincount(place, w) for w in entries[1:])
    ahead = np.cumsum(free[::-1])[::-1] - free if limit.fears_errors else np.cumsum(free) - free
    sign = 1 if limit.is_floor else -1

    def signed_value(positive_weight: float) -> float:
        added = np.clip(positive_weight - ahead, 0, free)
        sides = (positives + added, negatives + (free - added))
        bins = ScoreCounts(scores, *map(WeightedCounts.unweighted, sides))
        found = metric.formula(bins)
        if found is None or (limit.name == "ks" and is_upside_down(bins)):
            return -math.inf
        return sign * found.value

    low, high, least = 0.0, float(free.sum()), math.inf
    for _ in range(REFINEMENTS):
        cuts = np.linspace(low, high, CUTS)
        values = [signed_value(cut) for cut in cuts]
        at, least = int(np.argmin(values)), min(least, *values)
        low, high = cuts[max(at - 1, 0)], cuts[min(at + 1, CUTS - 1)]
    return sign * least if math.isfinite(least) else None
