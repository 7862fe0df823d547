"""The Measurement of a multilabel model."""

from collections.abc import Collection, Iterator
from dataclasses import replace

from reportgen.inference.intervals import has_spread
from reportgen.inference.paired import PairedTest
from reportgen.result.model import Confusion, Metrics, ModelResult, Shortfall
from reportgen.sample import Sample
from reportgen.tasks.counts import confusion_of
from reportgen.tasks.multilabel.details import with_details
from reportgen.tasks.multilabel.estimates import MultilabelEstimates
from reportgen.tasks.multilabel.one_class import OneClass
from reportgen.tasks.multilabel.pairing import pair
from reportgen.tasks.shortfalls import StandardisedRecalls
from reportgen.tasks.task import Measurement, Pairing


class MultilabelMeasurement(MultilabelEstimates):
    def per_class(self, wanted: Collection[int] | None = None) -> dict[str, Metrics]:
        classes = self.sample.facts.classes
        return {classes[index]: self.of_class(index) for index in wanted or range(len(classes))}

    def result(self) -> ModelResult:
        tables = self.outcomes.counts.weight.T.reshape(-1, 2, 2)
        return ModelResult(
            scores=self.output.scores,
            threshold=self.threshold,
            confusion=Confusion(labels=[], matrix=[]),
            class_confusion={
                name: confusion_of((name, f"not {name}"), table)
                for name, table in zip(self.sample.facts.classes, tables, strict=True)
            },
            metrics=self.metrics,
            per_class=self.per_class(),
        )

    def detailed_result(self) -> ModelResult:
        return with_details(self.result(), self)

    def on(self, subset: Sample) -> "MultilabelMeasurement":
        classes = tuple(each.on(OneClass(subset, index)) for index, each in enumerate(self.classes))
        return replace(self, sample=subset, classes=classes)

    def pair(self, other: "MultilabelMeasurement") -> Pairing:
        return pair(self, other)

    def class_tests(self, other: "MultilabelMeasurement") -> Iterator[tuple[str, str, PairedTest]]:
        """Of F1: with several classes a row, a false alarm lowers no recall."""
        labels = self.sample.facts.classes
        for label, first, second in zip(labels, self.classes, other.classes, strict=True):
            yield label, "f1", first.count_test(second, "f1")

    def both_for_class(
        self, other: "MultilabelMeasurement", index: int
    ) -> tuple[Measurement, Measurement]:
        return self.classes[index], other.classes[index]

    def shortfalls(self, whole: "MultilabelMeasurement") -> Iterator[Shortfall]:
        """The slice's micro recall, against that of the other rows at the same mix of classes."""
        if recalls := StandardisedRecalls.of(self.outcomes.counts, whole.outcomes.counts):
            inflation = whole._recall_inflation()
            own_inflation = max(self._recall_inflation(), inflation)
            yield recalls.shortfall("recall_micro", own_inflation, inflation)

    def _recall_inflation(self) -> float:
        """How many true classes are worth one independent draw to the micro recall."""
        recall, sizes = self.outcomes.statistics["recall_micro"], self.outcomes.class_sizes
        variance = self.design.variance([(self.rows.weights, recall.influence)])
        if not has_spread(recall.value, variance.se):
            return max(sizes.effective_rows / self._independent_rows("recall_micro"), 1.0)
        independent = recall.value * (1 - recall.value) / sizes.effective_rows
        return max(variance.widened_se(self.settings.confidence) ** 2 / independent, 1.0)
