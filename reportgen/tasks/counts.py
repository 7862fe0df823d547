"""What every task estimates from counts: metrics, invalid answers and a slice's shortfall."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from reportgen.core.estimate import Estimate, Reason, undefined
from reportgen.core.weights import Floats, WeightedCounts, ratio
from reportgen.inference import intervals
from reportgen.inference.design import SamplingDesign
from reportgen.inference.distributions import normal_tail
from reportgen.inference.paired import PairedTest, rate_test
from reportgen.inference.unpaired import rate_gap_z
from reportgen.metrics.count_formulas import FN, TP
from reportgen.metrics.losses import AnswerMetric
from reportgen.result.model import Confusion, Metrics, Shortfall
from reportgen.sample.facts import ModelOutput
from reportgen.sample.fields import Prediction
from reportgen.sample.rows import GroupedRows, Sample
from reportgen.tasks.designs import design_of_table
from reportgen.tasks.task import Settings

# Metrics and confusion matrices from counts of TP, FN, FP and TN, for every task.


def estimate_counts(
    table: WeightedCounts,
    design: SamplingDesign,
    settings: Settings,
    *,
    only_averaged: bool = False,
) -> Metrics:
    """The metrics of a table of TP, FN, FP and TN, with their intervals."""
    return {
        name: metric.estimate(table, settings.parameters, design, settings.confidence)
        for name, metric in settings.count_metrics.items()
        if metric.averaged or not only_averaged
    }


def answer_names(classes: tuple[str, ...]) -> tuple[str, ...]:
    """The classes, and then a name for the answers that are none of them."""
    name = "(invalid)"
    while name in classes:
        name = f"({name})"
    return (*classes, name)


def confusion_of(classes: tuple[str, ...], weights: Floats) -> Confusion:
    """A matrix for report.json, in whole numbers where the weights are."""
    is_whole = np.array_equal(weights, np.round(weights)) and weights.max() < 2**53
    matrix = weights.astype(np.int64) if is_whole else weights
    return Confusion.model_construct(
        labels=list(answer_names(classes)[: len(matrix)]), matrix=matrix.tolist()
    )


# The rates of invalid answers, which name no class, with their intervals and paired tests.


def answer_estimates(
    sample: Sample, model: str, total: WeightedCounts, settings: Settings
) -> Metrics:
    """The share of each kind of answer, with its interval. `total` counts all the rows."""
    estimates = {}
    for name, metric in settings.metrics.of_kind(AnswerMetric).items():
        table = _table(sample, [model], metric, total, settings, np.array([0.0, 1.0]))
        estimates[name] = (
            intervals.proportion(table[1], table[0], settings.confidence)
            if table.weight.any()
            else undefined("no-labels")
        )
    return estimates


def answer_tests(
    sample: Sample, first: str, second: str, total: WeightedCounts, settings: Settings
) -> dict[str, PairedTest]:
    """McNemar's test of each rate of invalid answers, the second model's minus the first's."""
    tests = {}
    for name, metric in settings.metrics.of_kind(AnswerMetric).items():
        joint = _table(sample, [first, second], metric, total, settings, np.array([0.0, 1, -1, 0]))
        changes = WeightedCounts.stack(joint[1], joint[2], joint[0] + joint[3])
        weight = float(joint.weight.sum()) or 1.0
        effects = np.array([1, -1, 0]) - float(joint.weight[1] - joint.weight[2]) / weight
        se = changes.sum_of_squares(effects) ** 0.5 / weight
        tests[name] = rate_test(changes, se, settings.confidence)
    return tests


def _table(
    sample: Sample,
    models: list[str],
    metric: AnswerMetric,
    total: WeightedCounts,
    settings: Settings,
    effects: Floats,
) -> WeightedCounts:
    """Counts the rows by whether the metric counts each model's answer: 2 cells, or 4 for two.

    The last model varies fastest. The counts are deflated by the design effect on the mean of the
    cells' `effects`.
    """
    facts = sample.facts
    fields = [Prediction(model) for model in models if model in facts.invalid_answers]

    def cells(rows: GroupedRows) -> NDArray[np.int8]:
        cell = np.zeros(len(rows.label), np.int8)
        for answer in map(Prediction, models):
            cell *= 2
            if answer in fields:
                cell += metric.is_counted(rows[answer], len(facts.classes))
        return cell

    def mean(tables: Floats) -> Floats:
        return ratio(tables @ effects, tables.sum(axis=-1))

    if fields:
        rows = sample.grouped_rows(*fields)
        table = rows.weights.by(cells(rows), len(effects))
    else:  # the usual case, which needs no pass over the rows
        table = total.reshape(1).by(np.zeros(1, np.intp), len(effects))
    return design_of_table(sample, settings, fields, cells).effective_counts(table, mean)


# Undefined estimates for metrics that need scores, or probabilities, which a model lacks.

# By the kind of scores that it gave.
REASONS: dict[str, Reason] = {
    "none": "no-scores",
    "hard-labels": "hard-labels",
    "ranks": "not-probabilities",
}


def undefined_for(output: ModelOutput) -> Estimate:
    """An undefined estimate, whose reason is the kind of scores that the model lacks."""
    return undefined(REASONS[output.scores])


def completed(known: Metrics, names: Iterable[str], output: ModelOutput) -> Metrics:
    """The named metrics in order. Those not `known` are undefined for want of scores."""
    return {name: known[name] if name in known else undefined_for(output) for name in names}


# Tests of a slice's rates against those of the other rows.


def rate_shortfall(
    name: str,
    value: float,
    size: WeightedCounts,
    others: float,
    others_size: WeightedCounts,
    *,
    higher_is_better: bool,
) -> Shortfall:
    """The one-sided test that a slice's rate is worse than that of the other rows."""
    z = rate_gap_z(min(value, 1), size.effective_rows, min(others, 1), others_size.effective_rows)
    p_value = normal_tail(-z if higher_is_better else z)
    return Shortfall(metric=name, value=value, others=others, p_value=p_value)


@dataclass(frozen=True)
class StandardisedRecalls:
    """The pooled recall of a slice, and that of the other rows at the slice's mix of classes."""

    value: float
    size: WeightedCounts
    others: float
    others_size: WeightedCounts

    @classmethod
    def of(cls, own: WeightedCounts, whole: WeightedCounts) -> "StandardisedRecalls | None":
        """From TP, FN, FP and TN by class. None if the slice and the rest share no class."""
        rest = whole - own
        sizes, other_sizes = own[TP] + own[FN], rest[TP] + rest[FN]
        shared = (sizes.weight > 0) & (other_sizes.weight > 0)
        if not shared.any():
            return None
        sizes, other_sizes = sizes[shared], other_sizes[shared]
        mix = sizes.weight / sizes.weight.sum()
        value = float(mix @ (own.weight[TP, shared] / sizes.weight))
        others = float(mix @ (rest.weight[TP, shared] / other_sizes.weight))
        # The other rows, reweighted to this slice's mix, are worth fewer.
        reweighted = WeightedCounts(mix, mix, other_sizes.squares * (mix / other_sizes.weight) ** 2)
        return cls(value, sizes, others, reweighted)

    def shortfall(self, name: str, inflation: float, others_inflation: float) -> Shortfall:
        """The test that the slice's recall is the lower one.

        An inflation is how many of that side's rows are worth one independent row.
        """
        size, others_size = (
            self.size.deflated(inflation),
            self.others_size.deflated(others_inflation),
        )
        return rate_shortfall(
            name, self.value, size, self.others, others_size, higher_is_better=True
        )
