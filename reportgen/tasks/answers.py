"""The rates of invalid answers, which name no class, with their intervals and paired tests."""

import numpy as np

from reportgen.fields import Prediction
from reportgen.inference import intervals
from reportgen.inference.paired import PairedTest, rate_test
from reportgen.metrics.answers import AnswerMetric
from reportgen.result.model import Metrics
from reportgen.sample import GroupedRows, Sample
from reportgen.tasks.designs import design_of_table
from reportgen.tasks.settings import Settings
from reportgen.weights import Floats, Ints, WeightedCounts, ratio


def answer_estimates(
    sample: Sample, model: str, total: WeightedCounts, settings: Settings
) -> Metrics:
    """The share of each kind of answer, with its interval. `total` counts all the rows."""
    estimates = {}
    for name, metric in settings.metrics.of_kind(AnswerMetric).items():
        table = _table(sample, [model], metric, total, settings, np.array([0.0, 1.0]))
        estimates[name] = intervals.proportion(table[1], table[0], settings.confidence)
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

    def cells(rows: GroupedRows) -> Ints:
        cell = np.zeros(len(rows.label), np.intp)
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
