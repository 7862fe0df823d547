"""The swap test of two models' averages over the classes: multiclass and multilabel.

If the models are alike, it is chance which of them gave which answer in a row. So the answers are
swapped in a random half of the rows, and the p-value is the share of such draws that differ at
least as much as the models do. For accuracy this is McNemar's exact test. Unlike a standard error,
it holds however few rows a class has.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from reportgen.core.weights import Bools, Floats, Ints, WeightedCounts
from reportgen.inference.design import RESAMPLES
from reportgen.inference.distributions import Confidence
from reportgen.inference.paired import FEW_ROWS
from reportgen.metrics.confusion import DRAWS_AT_ONCE
from reportgen.metrics.count_formulas import ConfusionCounts

# Past both, the standard error holds for all but the classes in which few rows changed.
MOST_SWAPPED_ROWS = 500
MOST_SWAPPED_ROWS_PER_CLASS = 10
TIE = 1e-9  # differences that agree to this share are equal

ClassMetrics = Callable[[ConfusionCounts], dict[str, Floats]]


def are_few(changed: WeightedCounts, classes: int) -> bool:
    """Whether the rows that two models answer differently are few enough to swap them all."""
    return changed.effective_rows <= max(MOST_SWAPPED_ROWS, MOST_SWAPPED_ROWS_PER_CLASS * classes)


@dataclass(frozen=True)
class SwappedDifference:
    """Two models' difference in one metric, and what swapping their answers makes of it."""

    value: float
    draws: Floats
    changed_rows: float  # effective

    def p_value(self, inflation: float) -> float:
        """Two-sided. `inflation` is how many rows are worth one independent row.

        However the draws fall, 2 of the 16 ways to swap four rows differ as much as the models:

        >>> SwappedDifference(0.5, np.zeros(10), changed_rows=4).p_value(1)
        0.125
        """
        is_smaller = np.abs(self.draws) * math.sqrt(inflation) < abs(self.value) * (1 - TIE)
        least = 2.0 ** (1 - round(self.changed_rows / inflation))
        return min(max(float(np.mean(~is_smaller)), least), 1.0)

    def se(self, rows: float) -> float:
        """The draws' spread, less the part that is the difference itself, among `rows` rows."""
        return math.sqrt(
            max(float(np.mean(np.nan_to_num(self.draws) ** 2)) - self.value**2 / rows, 0)
        )


@dataclass(frozen=True)
class Disagreements:
    """The rows that two models answer differently, in groups of like rows.

    The other arrays have an entry for each class that only one of the models gives to a group.
    """

    groups: WeightedCounts
    group: Ints
    of_class: Ints
    is_true: Bools  # the group's rows have that class
    is_seconds: Bools  # it is the second model that gives it

    def differences(
        self,
        counts: Sequence[ConfusionCounts],
        metrics: ClassMetrics,
        confidence: Confidence,
    ) -> dict[str, SwappedDifference]:
        """Each of the `metrics`, if there is a row to swap. `counts` are by model and class."""
        first, second = counts
        classes, changed_rows = len(first.tp), self.groups.effective_rows
        swapped = self if are_few(self.groups, classes) else self._of_rare_classes(classes)
        if not len(swapped.group):
            return {}
        # In the mean, each model gets half of the other's answers.
        halfway = np.stack([second.fp - first.fp, second.tp - first.tp])[None] / 2

        def differences_after(shifts: Floats) -> dict[str, Floats]:
            old, new = metrics(_shifted(first, shifts)), metrics(_shifted(second, -shifts))
            return {name: new[name] - old[name] for name in old}

        batches = [
            differences_after(halfway + shifts) for shifts in swapped._shifts(classes, confidence)
        ]
        return {
            name: SwappedDifference(
                float(value[0]), np.concatenate([batch[name] for batch in batches]), changed_rows
            )
            for name, value in differences_after(0 * halfway).items()
            if not np.isnan(value[0])
        }

    def _of_rare_classes(self, classes: int) -> "Disagreements":
        """Only the classes in which few rows changed, each to be swapped on its own."""
        cell = np.ravel_multi_index((self.of_class, self.is_true, self.is_seconds), (classes, 2, 2))
        table = self.groups[self.group].by(cell, 4 * classes).reshape(classes, 2, 2)
        totals = table.sum(axis=2)
        is_rare = totals.weight**2 < FEW_ROWS * totals.squares
        kept = (table.weight > 0) & is_rare[..., None]
        of_class, is_true, is_seconds = np.nonzero(kept)
        group = np.arange(len(of_class))
        return Disagreements(table[kept], group, of_class, is_true == 1, is_seconds == 1)

    def _shifts(self, classes: int, confidence: Confidence) -> Iterator[Floats]:
        """Batches of the shape (draws, 2, classes): the first model's FP and TP, centred."""
        generator, cells = confidence.generator(), 2 * classes
        at_once = max(DRAWS_AT_ONCE // max(len(self.group), cells), 1)
        cell, sign = self.is_true * classes + self.of_class, 2.0 * self.is_seconds - 1
        for start in range(0, RESAMPLES, at_once):
            draws = min(at_once, RESAMPLES - start)
            moved = _beyond_half(self.groups, generator, draws)[:, self.group] * sign
            codes = np.arange(draws)[:, None] * cells + cell
            sums = np.bincount(codes.ravel(), moved.ravel(), draws * cells)
            yield np.asarray(sums, np.float64).reshape(draws, 2, classes)


def swapped_mean(
    changes: Floats, changed: WeightedCounts, total: float, confidence: Confidence
) -> SwappedDifference:
    """For a mean over rows of `total` weight, whose `changed` groups gain `changes` a row."""
    values, group = np.unique(changes.round(12), return_inverse=True)
    groups = changed.by(group, len(values))
    draws = 2 * _beyond_half(groups, confidence.generator(), RESAMPLES) @ values / total
    return SwappedDifference(groups.weighted_sum(values) / total, draws, groups.effective_rows)


def _beyond_half(groups: WeightedCounts, generator: np.random.Generator, draws: int) -> Floats:
    """The weight of each group that is swapped, less half of it, in the shape (draws, groups)."""
    rows = np.maximum(groups.weight**2 / groups.squares + 1e-6, 1).astype(np.int64)
    shares = generator.binomial(rows, 0.5, (draws, len(rows))) / rows
    return np.asarray((shares - 0.5) * groups.weight)


def _shifted(counts: ConfusionCounts, shifts: Floats) -> ConfusionCounts:
    fp, tp = shifts[:, 0], shifts[:, 1]
    cells = np.stack([counts.tp + tp, counts.fn - tp, counts.fp + fp, counts.tn - fp])
    # Rounding must not leave a trace of weight in an empty cell, whose ratios are undefined.
    cells[cells < 1e-13 * counts.total] = 0
    return replace(counts, tp=cells[0], fn=cells[1], fp=cells[2], tn=cells[3])
