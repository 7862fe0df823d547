"""The Measurement of a model of many classes."""

from collections.abc import Collection, Iterator
from dataclasses import replace

import numpy as np

from reportgen.fields import Prediction
from reportgen.inference.from_influence import changed_rows_test
from reportgen.inference.paired import PairedTest
from reportgen.result.model import Metrics, ModelResult, Shortfall
from reportgen.sample import Sample
from reportgen.tasks.binary.decision_rule import BY_PREDICTION
from reportgen.tasks.binary.measurement import measure_both
from reportgen.tasks.binary.one_against_rest import OneAgainstRest
from reportgen.tasks.counts import confusion_of
from reportgen.tasks.designs import design_of_rows, rows_for_design
from reportgen.tasks.multiclass.details import with_details
from reportgen.tasks.multiclass.estimates import MulticlassEstimates
from reportgen.tasks.multiclass.pairing import pair
from reportgen.tasks.shortfalls import StandardisedRecalls
from reportgen.tasks.task import Measurement, Pairing


class MulticlassMeasurement(MulticlassEstimates):
    def per_class(self, wanted: Collection[int] | None = None) -> dict[str, Metrics]:
        classes = self.sample.facts.classes
        return {classes[index]: self.of_class(index) for index in wanted or range(len(classes))}

    def result(self) -> ModelResult:
        return ModelResult(
            scores=self.output.scores,
            threshold=BY_PREDICTION,
            confusion=confusion_of(self.sample.facts.classes, self.table.matrix().weight),
            metrics=self.metrics,
            per_class=self.per_class(),
        )

    def detailed_result(self) -> ModelResult:
        return with_details(self.result(), self)

    def on(self, subset: Sample) -> "MulticlassMeasurement":
        return replace(self, sample=subset)

    def pair(self, other: "MulticlassMeasurement") -> Pairing:
        return pair(self, other)

    def class_tests(self, other: "MulticlassMeasurement") -> Iterator[tuple[str, str, PairedTest]]:
        """Of recall: with one class a row, every broken row lowers that of exactly one class."""
        sample, answers = self.sample, (Prediction(self.model), Prediction(other.model))
        rows = rows_for_design(sample, *answers)
        order = np.argsort(rows.label, kind="stable")
        starts = np.searchsorted(rows.label[order], np.arange(1, len(sample.facts.classes)))
        members = np.split(order, starts)
        for index in np.flatnonzero(self.in_average):
            own = rows.take(members[index])
            was_right, is_right = (own[each] == own.label for each in answers)
            test = changed_rows_test(
                1.0 * is_right - was_right,
                own.weights.counts(len(own.label)),
                design_of_rows(sample, self.settings, own),
                self.settings.confidence,
            )
            yield sample.facts.classes[index], "recall", test

    def both_for_class(
        self, other: "MulticlassMeasurement", index: int
    ) -> tuple[Measurement, Measurement]:
        sample = OneAgainstRest(self.sample, index)
        return measure_both(sample, self.model, other.model, self.settings)

    def shortfalls(self, whole: "MulticlassMeasurement") -> Iterator[Shortfall]:
        """The slice's accuracy, against what the other rows reach on the same mix of classes."""
        if recalls := StandardisedRecalls.of(self.counts, whole.counts):
            inflations = (each.designs.inflation("accuracy") for each in (self, whole))
            yield recalls.shortfall("accuracy", *inflations)
