"""A metric at its worst for one gate, whatever the outputs that a model did not give.

The gaps are filled with the most extreme outputs, and the model is measured as usual. So intervals,
weights, clusters and paired tests need nothing of their own, on any engine.
"""

import math
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from reportgen.core.estimate import Estimate
from reportgen.core.weights import Bools, Floats, WeightedCounts
from reportgen.metrics.confusion import AveragedClasses, class_metrics
from reportgen.metrics.count_formulas import FP, TN, ConfusionCounts, CountMetric
from reportgen.metrics.forecast import ProbabilityMetric
from reportgen.metrics.losses import AnswerMetric
from reportgen.metrics.metric import Metric
from reportgen.metrics.on_request import RequestedMetric
from reportgen.metrics.partial_roc import OperatingMetric
from reportgen.metrics.ranking import RankingMetric
from reportgen.metrics.registry import MetricSet, split_name
from reportgen.metrics.tally import ScoreCounts
from reportgen.metrics.user_defined import FormulaMetric, FunctionMetric, PayoffMetric
from reportgen.sample.facts import Facts
from reportgen.sample.fields import (
    AnswerCode,
    Field,
    HasClass,
    IsScored,
    IsUnmatched,
    PredictedClasses,
    Prediction,
    PredictsClass,
    Score,
    ScoreSummary,
    SliceValue,
    TrueClasses,
)
from reportgen.sample.rows import GroupedRows, Sample, scored_rows
from reportgen.tasks.binary.measurement import BinaryMeasurement
from reportgen.tasks.designs import SampleView
from reportgen.tasks.multiclass.task import MulticlassMeasurement
from reportgen.tasks.multilabel.payoffs import class_worths
from reportgen.tasks.payoffs import Worths
from reportgen.tasks.task import Measurement, Settings

# Which rows lack a model's output.

# The findings that, once acknowledged, leave each kind of gap out of the gates.
WAIVED_BY = {
    "unscored": "rows-unscored",
    "blank": "rows-unscored",
    "sentinel": "score-out-of-range",
}


def gap_fields(facts: Facts, model: str, acknowledged: Collection[str]) -> dict[str, Field]:
    """The field that marks each kind of gap that the model has, unless it is acknowledged."""
    fields: dict[str, Field] = (
        {"unscored": IsScored(model)} if model in facts.unscored_models else {}
    )
    for code in (AnswerCode(model, "blank"), AnswerCode(model, "sentinel")):
        if code in facts.answer_codes:
            fields[code.kind] = code
    return {kind: each for kind, each in fields.items() if WAIVED_BY[kind] not in acknowledged}


def is_gap(rows: GroupedRows, fields: Collection[Field]) -> Bools:
    """Whether any of these `gap_fields` marks the row."""
    found = np.zeros(len(rows.label), bool)
    for field in fields:
        found |= (rows[field] == 0) if isinstance(field, IsScored) else (rows[field] > 0)
    return found


def _own_rows(sample: Sample, fields: Collection[Field], marks: Collection[Field]) -> GroupedRows:
    """The grouped rows, less those whose id only another model's file holds."""
    unscored = [field for field in marks if isinstance(field, IsScored)]
    if not (unscored and sample.facts.has_unmatched):
        return sample.grouped_rows(*dict.fromkeys((*fields, *marks)))
    rows = sample.grouped_rows(*dict.fromkeys((*fields, *marks, IsUnmatched())))
    return rows.take(~(is_gap(rows, unscored) & rows[IsUnmatched()]))


def size_of_gaps(sample: Sample, fields: Collection[Field]) -> WeightedCounts:
    """The rows that none of these `gap_fields` marks, and then those that one does."""
    rows = _own_rows(sample, (), fields)
    return rows.weights.by(is_gap(rows, fields).astype(np.int8), 2)


# A Sample in which the gaps are filled.

# Always the wrong answer, always the right one, always the class in question, or never.
Fill = Literal["wrong", "right", "all", "none"]
OPPOSITE: dict[Fill, Fill] = {"wrong": "right", "right": "wrong", "all": "none", "none": "all"}
FAR = 1e300  # beyond any real score
MOST_PIECES = 64


@dataclass(frozen=True)
class Filled(SampleView):
    """`whole`, with extreme outputs in the gaps of the models in `fills`."""

    fills: Mapping[str, Fill]
    metric: Metric  # the one that will be measured
    acknowledged: Collection[str]
    of_class: int | None = None  # the class in question, among many
    only_in: tuple[SliceValue, list[int]] | None = (
        None  # outside these slices, the fills are opposite
    )
    payoff: str | None = None  # the metric's name, if it is one

    @cached_property
    def facts(self) -> Facts:
        facts = self.whole.facts
        facts = replace(facts, row_metrics=facts.row_metrics & {self.payoff})
        if isinstance(self.metric, AnswerMetric):
            names = (name for name in self.fills if facts.outputs[name].has_prediction)
            answering: dict[str, list[str]] = {name: [] for name in names}
            facts = replace(facts, invalid_answers={**answering, **facts.invalid_answers})
        if self._are_probabilities:
            return facts
        outputs = {
            name: replace(output, scores="ranks") if output.scores == "probabilities" else output
            for name, output in facts.outputs.items()
        }
        return replace(facts, outputs=outputs)

    @property
    def _are_probabilities(self) -> bool:
        return self.metric.needs == "probabilities"

    @cached_property
    def gaps(self) -> dict[str, dict[str, Field]]:
        return {name: gap_fields(self.whole.facts, name, self.acknowledged) for name in self.fills}

    def grouped_rows(self, *fields: Field) -> GroupedRows:
        marks = [field for each in self.gaps.values() for field in each.values()]
        asked = [*filter(self._exists, fields), *(self.only_in or ())[:1]]
        if any(isinstance(field, PredictedClasses) for field in fields):
            asked.append(TrueClasses())
        rows = _own_rows(self.whole, asked, marks)
        if self.metric.needs == "scores":
            rows = _in_pieces(rows, is_gap(rows, marks))
        values = {field: self._filled(rows, field) for field in fields}
        return GroupedRows(rows.label, values, rows.weights)

    def _exists(self, field: Field) -> bool:
        """A multilabel model has no marks of invalid answers unless it gave some."""
        facts = self.whole.facts
        if facts.is_multilabel and isinstance(field, Prediction | AnswerCode):
            return field.model in facts.invalid_answers
        return True

    def _filled(self, rows: GroupedRows, field: Field) -> NDArray[Any]:
        given = rows.fields.get(field, np.zeros(len(rows.label), np.int16))
        if (model := getattr(field, "model", "")) not in self.fills:
            return given
        fill, gaps = self.fills[model], dict(self.gaps[model])
        # A blank answer leaves the scores as they are, and a sentinel leaves the stated answer.
        if _is_of_scores(field):
            gaps.pop("blank", None)
        elif self.whole.facts.outputs[model].has_prediction:
            gaps.pop("sentinel", None)
        at = np.flatnonzero(is_gap(rows, gaps.values()))
        lacking = rows.take(at)
        if (extreme := self._extreme(lacking, field, fill)) is None:
            return given
        filled = given.astype(np.result_type(given, extreme))
        filled[at] = extreme
        if self.only_in:
            outside = at[~np.isin(lacking[self.only_in[0]], self.only_in[1])]
            filled[outside] = self._extreme(rows.take(outside), field, OPPOSITE[fill])
        return filled

    def _extreme(self, rows: GroupedRows, field: Field, fill: Fill) -> NDArray[Any] | None:
        """The field's values in rows that are all gaps; None if no metric rests on it."""
        classes, size = len(self.facts.classes), len(rows.label)
        if isinstance(field, Score | Prediction) and (worths := self._worths_in(rows)):
            # Under a payoff the worst answer need not be a wrong one.
            answers = worths.worst_answers(rows) if fill == "wrong" else worths.best_answers(rows)
            if isinstance(field, Prediction):
                return answers
            return self._score(answers == self.facts.positive, field.model)
        match field:
            case Score():
                return self._score(_says_yes(fill, self._has(rows, field.of_class)), field.model)
            case PredictsClass():
                return _says_yes(fill, self._has(rows, field.index))
            case PredictedClasses() if isinstance(self.metric, PayoffMetric):
                tp, fn, fp, tn = class_worths(self.metric, self.facts)
                adds: Bools = np.where(rows[TrueClasses()], tp > fn, fp > tn)
                return adds if self.metric.higher_is_better == (fill == "right") else ~adds
            case PredictedClasses():
                return _says_yes(fill, rows[TrueClasses()])
            case Prediction():
                return self._answer(rows, fill)
            case ScoreSummary(kind="of_label"):
                return np.full(size, float(fill == "right"))
            case ScoreSummary():
                return np.ones(size)
            case AnswerCode(kind="abstained"):
                return np.full(size, fill == "none")
            case AnswerCode(kind="label_rank"):
                return np.full(size, 0 if fill == "right" else (classes - 1) * classes)
            case AnswerCode(kind="invented"):
                return np.zeros(size, np.int16)
        return None

    def _worths_in(self, rows: GroupedRows) -> Worths | None:
        """Those of the metric, if it is a payoff and the rows were asked for with its fields."""
        if self.facts.is_multilabel or not (self.payoff and isinstance(self.metric, PayoffMetric)):
            return None
        worths = Worths.of(self.payoff, self.metric, self.facts)
        return worths if all(each in rows.fields for each in worths.fields.values()) else None

    def _has(self, rows: GroupedRows, index: int | None) -> Bools:
        if index is not None and self.facts.is_multilabel:
            return np.asarray(rows[HasClass(index)] == 1)
        return np.asarray(rows.label == (self.facts.positive if index is None else index))

    def _score(self, says_yes: Bools, model: str) -> Floats:
        if self._are_probabilities:
            return np.where(says_yes, 1.0, 0.0) - self.facts.outputs[model].reversed
        # The lowest scores all differ, since positives that tie have a better average precision.
        rank = np.cumsum(~says_yes) - 1
        return np.where(says_yes, FAR, -FAR * (2 - rank / max(len(rank), 1)))

    def _answer(self, rows: GroupedRows, fill: Fill) -> NDArray[Any]:
        invalid, positive = len(self.facts.classes), self.facts.positive
        if self.facts.is_multilabel:
            is_marked = fill == "wrong" and isinstance(self.metric, AnswerMetric)
            return np.full(len(rows.label), invalid * is_marked)
        if fill == "right":
            return rows.label
        if positive is not None:
            answer = {"all": positive, "none": 1 - positive}.get(fill, invalid)
            return np.full(len(rows.label), answer)
        if self.of_class is None:
            return np.full(len(rows.label), invalid)
        return np.where(_says_yes(fill, rows.label == self.of_class), self.of_class, invalid)


def _is_of_scores(field: Field) -> bool:
    if isinstance(field, PredictedClasses):
        return field.thresholds is not None
    if isinstance(field, AnswerCode):
        return field.kind == "label_rank"
    return isinstance(field, Score | ScoreSummary)


def _says_yes(fill: Fill, is_so: Bools) -> Bools:
    if fill in ("all", "none"):
        return np.full(is_so.shape, fill == "all")
    return is_so if fill == "right" else ~is_so


def _in_pieces(rows: GroupedRows, gaps: Bools) -> GroupedRows:
    """Splits each group of several rows in a gap, so that they can have different scores."""
    if rows.weights.rows is None:
        return rows
    pieces = np.where(gaps, np.clip(rows.weights.rows, 1, MOST_PIECES), 1).astype(np.intp)
    source = np.repeat(np.arange(len(pieces)), pieces)
    counts = rows.weights.counts(len(pieces))
    weights = WeightedCounts.combine(lambda part: (part / pieces)[source], counts)
    return replace(rows.take(source), weights=weights)


# One limit's worst case.


@dataclass(frozen=True)
class Limit:
    """What one limit of a gate tests."""

    name: str  # of the metric, as it is reported
    of_class: int | None
    is_floor: bool
    settings: Settings

    @property
    def metric(self) -> Metric:
        return self.settings.metrics[self.name]

    @property
    def turned(self) -> "Limit":
        """The same from the other side, as a limit on a drop sees the baseline."""
        return replace(self, is_floor=not self.is_floor)

    @property
    def fears_errors(self) -> bool:
        """Whether wrong answers threaten it, and not right ones."""
        return self.is_floor == self.metric.higher_is_better

    @property
    def has_known_worst_case(self) -> bool:
        """Not of a function, and of a formula only for one class, if no error improves it."""
        if isinstance(self.metric, FormulaMetric):
            is_average = split_name(self.name)[1] is not None
            return not is_average and self.metric.is_harmed_by_errors(self.settings.parameters)
        if isinstance(self.metric, OperatingMetric):
            return self.metric.has_worst_case
        return not isinstance(self.metric, FunctionMetric)

    @property
    def fills(self) -> tuple[Fill, ...]:
        """The fills among which its worst case lies; none if it has no finite one."""
        metric = self.metric
        if not self.has_known_worst_case:
            return ()
        if isinstance(metric, ProbabilityMetric):
            # One confident row can take log loss or a recalibration anywhere, and move ECE's bins.
            is_ratio = not metric.has_direction and metric.lowest == 0
            if not (is_ratio or (metric.loss and math.isfinite(metric.highest))):
                return ()
        if not metric.has_direction:
            return ("all", "none")
        if not self.fears_errors:
            return ("right",)
        may_abstain = isinstance(metric, RequestedMetric) and metric.setting == "abstain"
        return ("wrong", "none") if may_abstain else ("wrong",)

    def filled(
        self,
        rows: Sample,
        fills: Mapping[str, Fill],
        only_in: tuple[SliceValue, list[int]] | None = None,
    ) -> Filled:
        """The rows with their gaps filled or, if the author has answered for those, without."""
        answered = self.settings.config.acknowledge
        rows = scored_rows(rows, *fills) if WAIVED_BY["unscored"] in answered else rows
        payoff = self.name if isinstance(self.metric, PayoffMetric) else None
        return Filled(rows, fills, self.metric, answered, self.of_class, only_in, payoff=payoff)

    def estimate(self, measured: Measurement) -> Estimate:
        """The limit's metric, for which as little else as possible is measured."""
        if self.of_class is not None:
            label = measured.sample.facts.classes[self.of_class]
            return measured.per_class([self.of_class])[label][self.name]
        if isinstance(self.metric, CountMetric):
            return measured.count_estimates[self.name]
        if isinstance(self.metric, RankingMetric | ProbabilityMetric | OperatingMetric):
            return measured.score_estimates.get(self.name) or measured.metrics[self.name]
        return measured.metrics[self.name]

    def worst_of(self, estimates: Collection[Estimate | None]) -> Estimate | None:
        """None if there are none, or if one has no value."""
        known = [each for each in estimates if each and each.value is not None]
        if not known or len(known) < len(estimates):
            return None
        return (min if self.is_floor else max)(known, key=lambda each: each.value or 0.0)


def at_worst(measured: Measurement, model: str, rows: Sample, limit: Limit) -> Estimate | None:
    """The model's metric on these labelled rows, gaps included; None if it has no bound."""
    filled = (measured.on(limit.filled(rows, {model: fill})) for fill in limit.fills)
    return limit.worst_of(
        [beyond_fill(limit.estimate(each), each, model, limit) for each in filled]
    )


def beyond_fill(
    estimate: Estimate, filled: Measurement, model: str, limit: Limit
) -> Estimate | None:
    """Moves an estimate, or a difference, by the harm that no single fill can do."""
    if estimate.value is None or not limit.fears_errors:
        return estimate
    if isinstance(filled, BinaryMeasurement) and limit.name == "ks":
        return None if is_upside_down(filled.tally.steps) else estimate
    if not isinstance(filled, MulticlassMeasurement) or limit.of_class is not None:
        return estimate
    if not isinstance(limit.metric, CountMetric):
        return estimate
    table, value = filled.counts.weight.T, value_of_tables(limit, filled.in_average)
    harm = float(value(with_false_alarms(filled, model, limit)) - value(table))
    ends = estimate.model_dump(include={"value", "low", "high", "cautious_low"}, exclude_none=True)
    is_worse = harm < 0 if limit.is_floor else harm > 0
    return (
        estimate.replacing(**{k: end + harm for k, end in ends.items()}) if is_worse else estimate
    )


def moved(estimate: Estimate, value: float, limit: Limit) -> Estimate | None:
    """The estimate at a worse value. Its interval widens as if a single row had done the harm."""
    if estimate.value is None:
        return None
    reach = (1 + limit.settings.confidence.z) * (value - estimate.value)
    tested = {"low", "cautious_low"} if limit.is_floor else {"high"}
    ends = estimate.model_dump(include=tested, exclude_none=True)
    return Estimate(value=value, **{name: end + reach for name, end in ends.items()})


def is_upside_down(bins: ScoreCounts) -> bool:
    """Whether the widest gap between TPR and FPR, which KS rewards, is in favour of the FPR."""
    gaps = bins.tp / bins.tp[-1] - bins.fp / bins.fp[-1]
    return bool(-gaps.min() > gaps.max())


# Among many classes a wrong row errs towards one class only, and it matters which.

TablesValue = Callable[[Floats], Floats]  # of tables of the shape (…, classes, 4)
SHARES = np.append(0.0, np.geomspace(1e-4, 1, 48))  # of the most that one class could get


def value_of_tables(limit: Limit, in_average: AveragedClasses) -> TablesValue:
    """The limit's average or overall metric, from each class's TP, FN, FP and TN."""
    metrics = MetricSet({split_name(limit.name)[0]: limit.metric})

    def value(tables: Floats) -> Floats:
        counts = ConfusionCounts.of(tables, limit.settings.parameters)
        return class_metrics(metrics, counts, in_average)[limit.name]

    return value


def with_false_alarms(filled: MulticlassMeasurement, model: str, limit: Limit) -> Floats:
    """The classes' counts, once the gaps, which were filled as no class, are the worst answers."""
    facts = filled.sample.facts
    gaps = gap_fields(facts, model, limit.settings.config.acknowledge)
    if facts.outputs[model].has_prediction:
        gaps.pop("sentinel", None)
    assert isinstance(filled.sample, Filled)
    rows = filled.sample.whole.grouped_rows(*gaps.values())
    lacking = rows.take(is_gap(rows, gaps.values()))
    own = lacking.weights.by(lacking.label, len(facts.classes)).weight
    value = value_of_tables(limit, filled.in_average)
    return spread(filled.counts.weight.T, FP, own.sum(), own.sum() - own, value, limit)


def spread(
    table: Floats, cell: int, weight: float, room: Floats, value: TablesValue, limit: Limit
) -> Floats:
    """Moves `weight` from TN to `cell`, in the classes where it harms most; each takes its `room`.

    `table` has the shape (classes, 4). More of an error in one class does less and less harm, so
    the steepest stretches of the classes' curves are taken first.
    """

    def with_moved(tables: Floats, amounts: Floats) -> Floats:
        tables = tables.copy()
        tables[..., cell] += amounts
        tables[..., TN] = np.maximum(tables[..., TN] - amounts, 0)
        return tables

    if not weight or value(with_moved(table, room)) == value(table):
        return with_moved(table, room * (weight / (room.sum() or 1)))
    sign, tiny = -1 if limit.is_floor else 1, np.finfo(float).tiny

    def harms_around(start: Floats, amounts: Floats) -> Floats:
        """For each class, the harm if it alone got its amount."""
        copies = np.broadcast_to(start, (len(start), *start.shape))
        return sign * value(with_moved(copies, np.diag(amounts)))

    def steepest_first(harms: Floats, widths: Floats) -> Floats:
        order = np.argsort(-np.nan_to_num(harms / np.maximum(widths, tiny)), None, kind="stable")
        offered = widths.ravel()[order]
        taken = np.clip(weight - (np.cumsum(offered) - offered), 0, offered)
        return with_moved(table, np.bincount(order % len(table), taken, len(table)).astype(float))

    curves = np.array([harms_around(table, share * room) for share in SHARES])
    found = steepest_first(np.diff(curves, axis=0), np.diff(SHARES)[:, None] * room)
    # In MCC and kappa the classes interact, and their slopes there may point to a worse corner.
    corner = steepest_first(harms_around(found, SHARES[1] * room) - sign * value(found), room)
    return corner if sign * value(corner) > sign * value(found) else found
