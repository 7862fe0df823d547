"""Design effects of clustering on the metrics of a confusion matrix of many classes."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reportgen.fields import Prediction
from reportgen.inference.design import SamplingDesign
from reportgen.metrics.confusion import ConfusionTable, class_metrics
from reportgen.metrics.count_formulas import FN, FP, TN, TP, ConfusionCounts
from reportgen.sample import GroupedRows, Sample
from reportgen.tasks.designs import design_of_table
from reportgen.tasks.settings import Settings
from reportgen.weights import Bools, Floats, Ints


@dataclass(frozen=True)
class CountDesigns:
    """The sampling designs of one model's confusion table, or of the joint table of two."""

    sample: Sample
    models: Sequence[str]
    table: ConfusionTable
    in_average: Sequence[Bools]  # for each model
    settings: Settings

    def inflation(self, name: str) -> float:
        """How many rows are worth one independent row to a metric or, of two models, its change."""
        return self._design.inflation(lambda: self._influence[name])

    def of_class(self, index: int) -> SamplingDesign:
        """The sampling design of one class's TP, FN, FP and TN."""
        answer = Prediction(self.models[0])
        return design_of_table(
            self.sample,
            self.settings,
            [answer],
            lambda rows: (rows.label != index) * np.int8(2) + (rows[answer] != index),
            of_class=index,
        )

    @cached_property
    def _design(self) -> SamplingDesign:
        table, answers = self.table, [Prediction(model) for model in self.models]
        shape = (table.classes + 1,) * (1 + len(answers))

        def cells(rows: GroupedRows) -> Ints:
            occupied = np.ravel_multi_index((table.actual, *table.answers), shape)
            indices = (rows.label, *(rows[each] for each in answers))
            codes = np.ravel_multi_index(indices, shape, mode="clip")  # as the table was counted
            # Only a row of no weight can lie in a cell that is not occupied.
            return np.minimum(np.searchsorted(occupied, codes), len(occupied) - 1)

        return design_of_table(self.sample, self.settings, answers, cells)

    @cached_property
    def _influence(self) -> dict[str, Floats]:
        first, *others = (self._influence_on(model) for model in range(len(self.models)))
        return {name: others[0][name] - first[name] for name in first} if others else first

    def _influence_on(self, model: int) -> dict[str, Floats]:
        """Each cell's influence on the metric, found by moving each class's four counts in turn.

        With the prior, a perfect score still has an influence, which a cluster's rows then share.
        """
        padded, parameters = self.table.with_prior(), self.settings.parameters
        at = padded.per_class(padded.counts.weight[None], model, parameters)
        counts = np.stack([at.tp[0], at.fn[0], at.fp[0], at.tn[0]], axis=-1)
        step, classes = counts[0].sum() * 1e-8, np.arange(len(counts))
        slopes = []
        for cell in (TP, FN, FP, TN):
            moved = np.repeat(counts[None], len(counts) + 1, axis=0)  # the last stays as it is
            moved[classes, classes, cell] += step
            by_class = ConfusionCounts.of(moved, parameters)
            values = class_metrics(self.settings.metrics, by_class, self.in_average[model])
            slopes.append({name: (each[:-1] - each[-1]) / step for name, each in values.items()})
        actual, answer = self.table.actual, self.table.answers[model]
        influence = {}
        for name in slopes[TP]:
            tp, fn, fp, tn = (slope[name] for slope in slopes)
            # A row is a true negative for every class but its own and the one answered, if any.
            if_wrong = (fn - tn)[actual] + np.append(fp - tn, 0.0)[answer]
            influence[name] = tn.sum() + np.where(actual == answer, (tp - tn)[actual], if_wrong)
        return influence
