"""The confusion matrix of many classes, kept as its occupied cells, and its metrics."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reportgen.core.weights import Bools, Floats, Ints, SampleWeights, WeightedCounts, ratio
from reportgen.inference.design import RESAMPLES, pseudo_counts, resample
from reportgen.inference.distributions import Confidence
from reportgen.metrics.count_formulas import ConfusionCounts, CountMetric, MetricParameters
from reportgen.metrics.registry import MetricSet

DRAWS_AT_ONCE = 2_000_000
PRIOR_ROWS = 2.0  # in all, as Jeffreys' prior has for the four cells of two classes


@dataclass(frozen=True)
class ConfusionTable:
    """Counts by actual class and by the answer of one model, or of each of two.

    The answer `classes`, one past the last index, stands for every answer that is no class.
    """

    classes: int
    actual: Ints
    answers: tuple[Ints, ...]
    counts: WeightedCounts

    @classmethod
    def count(
        cls,
        classes: int,
        actual: NDArray[Any],
        answers: Sequence[NDArray[Any]],
        weights: SampleWeights,
    ) -> "ConfusionTable":
        """From the class indices of some grouped rows."""
        shape = (classes, *(classes + 1 for _ in answers))
        codes = np.ravel_multi_index((actual, *answers), shape, mode="clip")
        if prod(shape) <= len(codes):
            cells = np.arange(prod(shape))
        else:
            cells, codes = np.unique(codes, return_inverse=True)
        counts = weights.by(codes, len(cells))
        occupied = counts.weight > 0
        truth, *said = np.unravel_index(cells[occupied], shape)
        return cls(classes, truth, tuple(said), counts[occupied])

    @property
    def class_sizes(self) -> WeightedCounts:
        return self.counts.by(self.actual, self.classes)

    @property
    def has_invalid(self) -> bool:
        """Whether some model gave an answer that is no class."""
        return any((answer == self.classes).any() for answer in self.answers)

    def valid(self) -> "ConfusionTable":
        """Only the rows that the first model answered with a class."""
        kept = self.answers[0] < self.classes
        answers = tuple(answer[kept] for answer in self.answers)
        return ConfusionTable(self.classes, self.actual[kept], answers, self.counts[kept])

    def matrix(self) -> WeightedCounts:
        """The first model's square matrix: rows are actual, columns predicted.

        Answers that are no class, if there are any, add a last column and a last row of zeros.
        """
        size = self.classes + self.has_invalid
        return self.counts.by(self.actual * size + self.answers[0], size**2).reshape(size, size)

    def one_against_rest(self) -> WeightedCounts:
        """TP, FN, FP and TN down the first axis; the classes along the second."""
        right = self.actual == self.answers[0]
        tp = self.counts[right].by(self.actual[right], self.classes)
        fn = self.counts[~right].by(self.actual[~right], self.classes)
        fp = self.counts[~right].by(self.answers[0][~right], self.classes + 1)[:-1]
        return WeightedCounts.stack(tp, fn, fp, self.counts.sum() - (tp + fn + fp))

    def per_class(
        self, weights: Floats, model: int, parameters: MetricParameters
    ) -> ConfusionCounts:
        """Each class's counts against the rest, of shape (tables, classes).

        `weights` has the shape (tables, occupied cells), and stands in for the cells' own weights.
        """
        offsets = np.arange(len(weights))[:, None] * self.classes

        def by(index: Ints, which: Bools) -> Floats:
            codes, size = (offsets + index[which]).ravel(), len(weights) * self.classes
            sums = np.bincount(codes, weights[:, which].ravel(), size).astype(np.float64)
            return sums.reshape(len(weights), self.classes)

        answer = self.answers[model]
        right = self.actual == answer
        is_class = answer < self.classes
        tp, fn, fp = by(self.actual, right), by(self.actual, ~right), by(answer, ~right & is_class)
        no_class = weights[:, ~is_class].sum(axis=1, keepdims=True)
        # Summed this way, a class that has all rows or all answers gets exactly no TN.
        actual, predicted = tp + fn, tp + fp
        not_actual = actual.sum(axis=1, keepdims=True) - actual
        not_predicted = predicted.sum(axis=1, keepdims=True) - predicted + no_class
        tn = np.maximum(np.minimum(not_actual - fp, not_predicted - fn), 0)
        return ConfusionCounts(tp, fn, fp, tn, parameters)

    def with_prior(self) -> "ConfusionTable":
        """The table plus a fraction of a row for every way to be right and wrong.

        Without it, the resamples of a perfect model would all be perfect.
        """
        present = np.flatnonzero(self.class_sizes.weight)
        wrong = np.roll(present, 1) if len(present) > 1 else (present + 1) % self.classes
        ways = list(np.ndindex((2,) * len(self.answers)))
        prior = pseudo_counts(self.class_sizes[present], PRIOR_ROWS / len(present) / len(ways))
        answers = tuple(
            np.concatenate([answer, *(wrong if way[model] else present for way in ways)])
            for model, answer in enumerate(self.answers)
        )
        actual = np.append(self.actual, np.tile(present, len(ways)))
        counts = WeightedCounts.concatenate(self.counts, *[prior] * len(ways))
        return ConfusionTable(self.classes, actual, answers, counts)


@dataclass(frozen=True)
class AveragedClasses:
    """Which classes the averages are over."""

    kept: Bools  # all but those of `average_without`
    has_rows: Bools

    @property
    def in_macro(self) -> Bools:
        return self.kept & self.has_rows


def class_metrics(
    metrics: MetricSet, counts: ConfusionCounts, in_average: AveragedClasses
) -> dict[str, Floats]:
    """Every overall value and average, from counts that have the classes along their last axis."""
    kept, in_macro = counts.of_classes(in_average.kept), in_average.in_macro[in_average.kept]
    sizes, pooled, values = kept.tp + kept.fn, kept.pooled(), {}
    for name, metric in metrics.of_kind(CountMetric).items():
        if metric.overall:
            values[name] = metric.overall(counts)
        elif metric.averaged:
            each = metric.in_average(metric.formula(kept), in_macro)
            values[f"{name}_macro"] = ratio(each[..., in_macro].sum(axis=-1), in_macro.sum())
            values[f"{name}_micro"] = metric.formula(pooled)
            values[f"{name}_weighted"] = ratio((each * sizes).sum(axis=-1), sizes.sum(axis=-1))
    return values


def resampled_class_metrics(
    metrics: MetricSet,
    table: ConfusionTable,
    in_average: Sequence[AveragedClasses],
    parameters: MetricParameters,
    confidence: Confidence,
) -> list[dict[str, Floats]]:
    """For each model, `class_metrics` in each resample. The models share the resamples."""
    padded, generator = table.with_prior(), confidence.generator()
    at_once = max(DRAWS_AT_ONCE // max(len(padded.actual), padded.classes), 1)
    batches: list[list[dict[str, Floats]]] = [[] for _ in in_average]
    for start in range(0, RESAMPLES, at_once):
        weights = resample(padded.counts, generator, min(at_once, RESAMPLES - start))
        # A config's formula may grow with the number of rows, which is no matter of chance.
        weights *= table.counts.weight.sum() / weights.sum(axis=1, keepdims=True)
        for model, classes in enumerate(in_average):
            counts = padded.per_class(weights, model, parameters)
            batches[model].append(class_metrics(metrics, counts, classes))
    return [
        {name: np.concatenate([batch[name] for batch in parts]) for name in parts[0]}
        for parts in batches
    ]
