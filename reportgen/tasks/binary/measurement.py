"""The Measurement of a model of two classes."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

import numpy as np
from numpy.typing import NDArray

from reportgen.core.weights import Floats, WeightedCounts
from reportgen.inference.design import SamplingDesign, bessel_factor, rows_per_cluster
from reportgen.inference.from_influence import skew_of_drop
from reportgen.inference.paired import PairedTest
from reportgen.metrics.count_formulas import SELECTION_RATE, ProportionMetric
from reportgen.metrics.curves import precision_at
from reportgen.metrics.forecast import ProbabilityMetric
from reportgen.metrics.partial_roc import OperatingMetric
from reportgen.metrics.ranking import RankingMetric
from reportgen.metrics.tally import Tally
from reportgen.result.model import Metrics, ModelResult, Shortfall, Threshold
from reportgen.sample.facts import Facts
from reportgen.sample.fields import Field, Prediction, Score
from reportgen.sample.rows import GroupedRows, Sample
from reportgen.tasks.binary.decision_rule import BY_PREDICTION, DecisionRule
from reportgen.tasks.binary.details import with_details
from reportgen.tasks.binary.estimates import (
    BinaryEstimates,
    Selections,
    flagged_rows,
)
from reportgen.tasks.binary.operating_points import OperatingPoint
from reportgen.tasks.binary.payoff_tuning import Allowance
from reportgen.tasks.binary.thresholds import (
    OwnTuning,
    allowing_for_tuning,
    errors_of_differences,
    widened_for_tuning,
)
from reportgen.tasks.counts import answer_tests, confusion_of, rate_shortfall
from reportgen.tasks.designs import SampleView, design_of_rows, design_of_table, rows_for_design
from reportgen.tasks.function_metrics import function_tests
from reportgen.tasks.on_request import requested_tests
from reportgen.tasks.payoffs import payoff_tests
from reportgen.tasks.task import Measurement, Pairing, Settings

# The paired tests of two models of two classes.

# In the joint table, the positives' and the negatives' cell that only one model gets right.
ONLY_SECOND_RIGHT, ONLY_FIRST_RIGHT = np.array([2, 5]), np.array([1, 6])


def joint_table(
    first: BinaryEstimates, second: BinaryEstimates
) -> tuple[WeightedCounts, SamplingDesign]:
    """The flat table of actual × first × second model's answer, and its sampling design."""
    settings, positive = first.settings, first.sample.facts.positive
    fields = (first.rule.field, second.rule.field)

    def cells(rows: GroupedRows) -> NDArray[np.int8]:
        cell: NDArray[np.int8] = (rows.label != positive) * np.int8(4)
        cell += ~first.rule.flags(rows, positive) * np.int8(2)
        cell += ~second.rule.flags(rows, positive)
        return cell

    rows = first.sample.grouped_rows(*fields)
    joint = rows.weights.by(cells(rows), 8)
    return joint, design_of_table(first.sample, settings, fields, cells)


def pair(first: BinaryEstimates, second: BinaryEstimates) -> Pairing:
    """The tests of the second model minus the first, and the rows that it fixes and breaks."""
    settings, positive = first.settings, first.sample.facts.positive
    joint, design = joint_table(first, second)
    tests = {
        name: metric.paired_test(joint, settings.parameters, design, settings.confidence)
        for name, metric in settings.count_metrics.items()
    }
    if first.selecting or second.selecting:
        sample = Selections(first.sample)
        table, of_table = joint_table(
            *(BinaryEstimates(sample, m.rule, settings) for m in (first, second))
        )
        tests[SELECTION_RATE] = settings.count_metrics[SELECTION_RATE].paired_test(
            table, settings.parameters, of_table, settings.confidence
        )
    tests |= answer_tests(first.sample, first.rule.model, second.rule.model, joint.sum(), settings)
    tests |= requested_tests(first.sample, first.rule, second.rule, settings)
    tests |= payoff_tests(first.sample, first.rule, second.rule, settings)
    tests |= function_tests(first.functions, second.functions)
    if first.output.can_rank and second.output.can_rank:
        tests |= _score_tests(first, second)
    order = [1, 0] if positive else [0, 1]
    return Pairing(tests, joint[ONLY_SECOND_RIGHT[order]], joint[ONLY_FIRST_RIGHT[order]])


def _score_tests(first: BinaryEstimates, second: BinaryEstimates) -> dict[str, PairedTest]:
    """Tests the metrics of the scores, from each row's difference of influence between models."""
    both = rows_for_design(first.sample, first.rule.score, second.rule.score)
    is_positive = both.label == first.sample.facts.positive
    sides = {positive: both.take(is_positive == positive) for positive in (True, False)}
    bins = {
        (model.rule.model, positive): model.tally.steps.locate(rows[model.rule.score])
        for model in (first, second)
        for positive, rows in sides.items()
    }

    def influence(model: BinaryEstimates, name: str, *, positive: bool) -> Floats:
        if ranked := model.rank_statistics.get(name):
            by_bin = ranked.on_positives if positive else ranked.on_negatives
            unbiasing = bessel_factor(first.tally.sides[not positive].total) ** 0.5
            return np.take(by_bin * unbiasing, bins[model.rule.model, positive])
        scores = sides[positive][model.rule.score]
        return model.forecast_statistics[name].on_rows(scores, positive=positive)

    def change(name: str, *, positive: bool) -> Floats:
        return influence(second, name, positive=positive) - influence(
            first, name, positive=positive
        )

    def is_defined(model: BinaryEstimates, name: str) -> bool:
        return bool(model.rank_statistics.get(name) or model.forecast_statistics.get(name))

    tests, settings = {}, first.settings
    design = design_of_rows(first.sample, settings, *sides.values())
    scarcer_rows = design.independent_rows(first.tally.steps.scarcer_rows)
    missed_rows = rows_per_cluster(design, first.tally.steps.scarcer_rows)
    metrics = settings.metrics.of_kind(RankingMetric) | settings.metrics.of_kind(ProbabilityMetric)
    for name, metric in metrics.items():
        if not (is_defined(first, name) and is_defined(second, name)):
            continue
        changes = [(rows.weights, change(name, positive=side)) for side, rows in sides.items()]
        variance = design.variance(changes)
        test = metric.paired_test(variance.value, scarcer_rows, settings.confidence)
        tests[name] = replace(test, degrees=variance.degrees)
        if (old := first.rank_statistics.get(name)) and (new := second.rank_statistics[name]):
            assert isinstance(metric, RankingMetric)
            tests[name] = replace(
                tests[name],
                worst_row=max(metric.worst_rows(old, new)) * missed_rows,
                skew=skew_of_drop(changes) * variance.design_effect,
            )
    return tests


# Any task's rows, seen as two classes: one class, and all the rest.


@dataclass(frozen=True)
class OneAgainstRest(SampleView):
    """A Sample in which the class `index` is the positive one."""

    index: int
    rules: Mapping[str, DecisionRule] = field(default_factory=dict)  # if `whole` has two classes

    @property
    def facts(self) -> Facts:
        # Only the ranking matters here, so no score is taken for a probability.
        outputs = {
            name: replace(output, scores="ranks") if output.scores == "probabilities" else output
            for name, output in self.whole.facts.outputs.items()
        }
        return replace(
            self.whole.facts,
            positive=self.index,
            outputs=outputs,
            invalid_answers={},
            row_metrics=frozenset(),
        )

    def grouped_rows(self, *fields: Field) -> GroupedRows:
        sources = {wanted: self._source(wanted) for wanted in fields}
        rows, positive = self.whole.grouped_rows(*sources.values()), self.whole.facts.positive
        values = {wanted: rows[source] for wanted, source in sources.items()}
        for wanted in fields:
            if isinstance(wanted, Prediction) and not self.rules:
                # Among many classes, an invalid answer is a false alarm for none of them.
                values[wanted] = np.where(values[wanted] == self.index, self.index, -1)
            elif isinstance(wanted, Prediction):
                flags = self.rules[wanted.model].flags(rows, positive)
                values[wanted] = np.where(flags == (self.index == positive), self.index, -1)
            elif isinstance(wanted, Score) and self.rules and self.index != positive:
                values[wanted] = -values[wanted]
        return GroupedRows(rows.label, values, rows.weights)

    def _source(self, wanted: Field) -> Field:
        if isinstance(wanted, Prediction) and self.rules:
            return self.rules[wanted.model].field
        if isinstance(wanted, Score) and not self.rules:
            return Score(wanted.model, self.index)
        return wanted


@dataclass(frozen=True, kw_only=True)
class BinaryMeasurement(BinaryEstimates):
    threshold: Threshold  # `rule`, as the report states it
    tuning: Tally | None = None  # the rows of `tune_on`
    own_tuning: OwnTuning | None = None  # if the threshold was tuned on the reported rows
    source: "BinaryMeasurement | None" = None  # of which this is one class against the other

    @cached_property
    def count_estimates(self) -> Metrics:
        plain = super().count_estimates
        if not self.own_tuning:
            return plain
        widened = allowing_for_tuning(plain, self.own_tuning.on(self.tally), self.settings)
        for name, allowance in self._payoff_allowances.items():
            value, low, high = plain[name].value, plain[name].low, plain[name].high
            if value is not None and low is not None and high is not None:
                low, high = allowance.error(value, low, high).widened(value, low, high)
                widened[name] = plain[name].replacing(low=low, high=high, method="bootstrap-tuned")
        return widened

    @cached_property
    def _payoff_allowances(self) -> dict[str, Allowance]:
        return self.own_tuning.for_payoffs(self) if self.own_tuning else {}

    @cached_property
    def operating_points(self) -> dict[str, OperatingPoint]:
        """The model at the threshold of each metric that has its own."""
        metrics = self.settings.metrics.of_kind(OperatingMetric) if self.output.can_rank else {}
        return {name: OperatingPoint.of(metric, self) for name, metric in metrics.items()}

    @cached_property
    def score_estimates(self) -> Metrics:
        at_own = {name: point.estimate for name, point in self.operating_points.items()}
        return super().score_estimates | at_own

    def of_negatives(self) -> Metrics:
        plain = super().of_negatives()
        if not self.own_tuning:
            return plain
        return allowing_for_tuning(plain, self.own_tuning.on(self.tally).mirrored(), self.settings)

    def per_class(self, wanted: Collection[int] | None = None) -> dict[str, Metrics]:
        facts = self.sample.facts
        return {
            name: self.of_positives() if index == facts.positive else self.of_negatives()
            for index, name in enumerate(facts.classes)
        }

    def result(self) -> ModelResult:
        facts, table = self.sample.facts, self.counts.weight.reshape(2, 2)
        return ModelResult(
            scores=self.output.scores,
            threshold=self.threshold,
            flagged_rows=flagged_rows((self.selecting or self).counts),
            confusion=confusion_of(facts.classes, table[::-1, ::-1] if facts.positive else table),
            metrics=self.metrics,
            per_class=self.per_class(),
        )

    def detailed_result(self) -> ModelResult:
        result = with_details(self.result(), self, self.tuning)
        restated = result.at_expected_prevalence
        prevalence = self.settings.config.expected_prevalence
        if not (self.own_tuning and restated and prevalence):
            return result
        statistic = partial(precision_at, prevalence=prevalence)
        retuned = self.own_tuning.on(self.tally)
        precision = widened_for_tuning(
            restated["precision"],
            self.settings.metrics["precision"],
            statistic,
            retuned,
            self.settings,
        )
        return result.replacing(at_expected_prevalence=restated | {"precision": precision})

    def on(self, subset: Sample) -> "BinaryMeasurement":
        return replace(self, sample=subset, known_tally=None)

    def pair(self, other: "BinaryMeasurement") -> Pairing:
        pairing = pair(self, other)
        tests = self._allowing_for_tuning(other, pairing.tests)
        for name, old in self.operating_points.items():
            new = other.operating_points.get(name)
            if new and None not in (old.estimate.value, new.estimate.value):
                tests[name] = old.paired_test(new, *joint_table(old.measured, new.measured))
        return replace(pairing, tests=tests)

    def count_test(self, other: "BinaryMeasurement", name: str) -> PairedTest:
        """The paired test of one metric of the counts. It equals `pair`'s, and is much cheaper."""
        (joint, design), settings = joint_table(self, other), self.settings
        metric = settings.count_metrics[name]
        test = metric.paired_test(joint, settings.parameters, design, settings.confidence)
        return self._allowing_for_tuning(other, {name: test})[name]

    def _allowing_for_tuning(
        self, other: "BinaryMeasurement", tests: dict[str, PairedTest]
    ) -> dict[str, PairedTest]:
        first, second = self.source or self, other.source or other
        errors = errors_of_differences(
            (first, first.own_tuning),
            (second, second.own_tuning),
            of_negatives=self.sample.facts.positive != first.sample.facts.positive,
        )
        for name in (self._payoff_allowances | other._payoff_allowances).keys() & tests.keys():
            old, new = (each._payoff_allowances.get(name, Allowance()) for each in (self, other))
            before, after = (each.count_estimates[name].value or 0.0 for each in (self, other))
            if interval := tests[name].interval:
                errors[name] = new.less(old).error(after - before, *interval)
        return {
            name: replace(test, tuning_error=errors[name]) if name in errors else test
            for name, test in tests.items()
        }

    def class_tests(self, other: "BinaryMeasurement") -> Iterator[tuple[str, str, PairedTest]]:
        """Yields nothing, since `pair` compares recall and specificity already."""
        return iter(())

    def both_for_class(
        self, other: "BinaryMeasurement", index: int
    ) -> tuple[Measurement, Measurement]:
        rules = {each.rule.model: each.rule for each in (self, other)}
        sample = OneAgainstRest(self.sample, index, rules)
        first, second = measure_both(sample, self.rule.model, other.rule.model, self.settings)
        return replace(first, source=self), replace(second, source=other)

    def shortfalls(self, whole: "BinaryMeasurement") -> Iterator[Shortfall]:
        for name in ("recall", "fpr"):
            metric = self.settings.metrics.of_kind(ProportionMetric)[name]
            rate = partial(metric.of_tables, self.settings.parameters)
            counted, rest = metric.split(self.counts_design.effective_counts(self.counts, rate))
            outside = whole.counts_design.effective_counts(whole.counts - self.counts, rate)
            others_counted, others_rest = metric.split(outside)
            size, others_size = counted + rest, others_counted + others_rest
            if size.weight and others_size.weight:
                value = float(counted.weight / size.weight)
                others = float(others_counted.weight / others_size.weight)
                yield rate_shortfall(
                    name, value, size, others, others_size, higher_is_better=metric.higher_is_better
                )


def measure_both(
    sample: OneAgainstRest, first: str, second: str, settings: Settings
) -> tuple[BinaryMeasurement, BinaryMeasurement]:
    """Measures two models on the sample's one class against the rest, by their answers alone."""
    one, other = (
        BinaryMeasurement(sample, DecisionRule(model, None), settings, threshold=BY_PREDICTION)
        for model in (first, second)
    )
    return one, other
