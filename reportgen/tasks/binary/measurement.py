"""The Measurement of a model of two classes."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial

from reportgen.inference.paired import PairedTest
from reportgen.metrics.count_formulas import ProportionMetric
from reportgen.metrics.prevalence import precision_at
from reportgen.metrics.tally import Tally
from reportgen.result.model import Metrics, ModelResult, Shortfall, Threshold
from reportgen.sample import Sample
from reportgen.tasks.binary.decision_rule import BY_PREDICTION, DecisionRule
from reportgen.tasks.binary.details import with_details
from reportgen.tasks.binary.estimates import BinaryEstimates, flagged_rows
from reportgen.tasks.binary.one_against_rest import OneAgainstRest
from reportgen.tasks.binary.own_tuning import (
    OwnTuning,
    allowing_for_tuning,
    errors_of_differences,
    widened_for_tuning,
)
from reportgen.tasks.binary.pairing import joint_table, pair
from reportgen.tasks.counts import confusion_of
from reportgen.tasks.settings import Settings
from reportgen.tasks.shortfalls import rate_shortfall
from reportgen.tasks.task import Measurement, Pairing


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
        return allowing_for_tuning(plain, self.own_tuning.on(self.tally), self.settings)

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
            flagged_rows=flagged_rows(self.counts),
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
        return replace(pairing, tests=self._allowing_for_tuning(other, pairing.tests))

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
