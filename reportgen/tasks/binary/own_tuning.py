"""Intervals and paired tests at a threshold that was tuned on the reported rows."""

import math
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from reportgen.estimate import Estimate
from reportgen.inference.confidence import Confidence
from reportgen.inference.design import SamplingDesign, TableStatistic
from reportgen.inference.tuning_error import TuningError
from reportgen.metrics.count_formulas import (
    ConfusionCounts,
    CountFormula,
    MetricParameters,
    fpr,
    recall,
)
from reportgen.metrics.metric import Metric
from reportgen.metrics.retuning import Retuned, Retuning, retune_both
from reportgen.metrics.tally import Tally
from reportgen.metrics.thresholds import FLAG_NOTHING, TuningGoal
from reportgen.result.model import Metrics
from reportgen.sample import GroupedRows
from reportgen.tasks.binary.estimates import BinaryEstimates
from reportgen.tasks.designs import design_of_table
from reportgen.tasks.settings import Settings
from reportgen.weights import Floats, Ints

CANDIDATES, CANDIDATES_IN_A_PAIR = 64, 32  # the cells of a pair are the product of its models'


@dataclass(frozen=True)
class OwnTuning:
    """A threshold, with the rule and the reported rows that gave it."""

    tally: Tally
    goal: TuningGoal
    threshold: float
    design: SamplingDesign  # of the four counts at the threshold
    confidence: Confidence

    @classmethod
    def of(cls, tuned: BinaryEstimates, goal: TuningGoal) -> "OwnTuning":
        threshold, confidence = tuned.rule.threshold, tuned.settings.confidence
        assert threshold is not None
        return cls(tuned.tally, goal, threshold, tuned.counts_design, confidence)

    def on(self, tally: Tally) -> Retuned:
        """For the rows that it was tuned on, or for a slice, where only the threshold is drawn."""
        thresholds, whole = self._retuned
        if tally is self.tally:
            return whole
        tables = tally.counts(np.append(FLAG_NOTHING, thresholds)).weight.T
        return Retuned(tally.counts(self.threshold).weight, whole.picks, tables[whole.picks])

    @cached_property
    def retuning(self) -> Retuning:
        """Clustered rows count for what they are worth to each class's rate at the threshold."""
        table = self.tally.counts(self.threshold)
        rates = (partial(_rate, formula, self.goal.parameters) for formula in (recall, fpr))
        squares = [self.design.effective_counts(table, rate).squares.sum() for rate in rates]
        inflation = np.array(squares) / table.squares.sum()
        return Retuning(self.tally, self.goal, self.threshold, inflation, self.confidence)

    @cached_property
    def _retuned(self) -> tuple[Floats, Retuned]:
        thresholds = self.retuning.candidates(CANDIDATES)
        return thresholds, self.retuning.among(thresholds)


def _rate(formula: CountFormula, parameters: MetricParameters, tables: Floats) -> Floats:
    return formula(ConfusionCounts.of(tables, parameters))


TunedModel = tuple[BinaryEstimates, OwnTuning | None]


def allowing_for_tuning(estimates: Metrics, retuned: Retuned, settings: Settings) -> Metrics:
    """The same estimates, with wider intervals for the metrics of the four counts."""
    return estimates | {
        name: widened_for_tuning(
            estimates[name], metric, _statistic(name, settings), retuned, settings
        )
        for name, metric in settings.count_metrics.items()
        if name in estimates
    }


def widened_for_tuning(
    plain: Estimate, metric: Metric, statistic: TableStatistic, retuned: Retuned, settings: Settings
) -> Estimate:
    """Widens `plain`, which takes the threshold as given, for its being tuned on these rows."""
    if plain.value is None or plain.low is None or plain.high is None:
        return plain
    shifts, optimism = retuned.errors(statistic)
    error = TuningError.of(shifts, settings.confidence, optimism=optimism)
    low, high = error.widened(plain.value, plain.low, plain.high)
    low, high = max(low, float(metric.lowest)), min(high, float(metric.highest))
    return plain.replacing(low=low, high=high, method="bootstrap-tuned")


def errors_of_differences(
    first: TunedModel, second: TunedModel, *, of_negatives: bool = False
) -> dict[str, TuningError]:
    """What tuning adds to the second model minus the first, by metric. Empty if neither was."""
    models, settings = (first, second), first[0].settings
    tuned = [(measured, tuning) for measured, tuning in models if tuning]
    if not tuned:
        return {}
    is_whole = all(measured.tally is tuning.tally for measured, tuning in tuned)
    both = _retuned_together(first, second) if is_whole else [_in_slice(*each) for each in models]
    errors = {}
    for name in settings.count_metrics:
        (old_shifts, old_optimism), (shifts, optimism) = (
            (each.mirrored() if of_negatives else each).errors(_statistic(name, settings))
            for each in both
        )
        net = None if optimism is None or old_optimism is None else optimism - old_optimism
        errors[name] = TuningError.of(shifts - old_shifts, settings.confidence, optimism=net)
    return errors


def _statistic(name: str, settings: Settings) -> TableStatistic:
    return partial(settings.count_metrics[name].of_tables, settings.parameters)


def _in_slice(measured: BinaryEstimates, tuning: OwnTuning | None) -> Retuned:
    if tuning:
        return tuning.on(measured.tally)
    table = measured.counts.weight
    return Retuned(table, np.zeros(1, np.intp), table[None])


def _retuned_together(*models: TunedModel) -> list[Retuned]:
    sample, settings = models[0][0].sample, models[0][0].settings
    positive, fields = sample.facts.positive, [measured.rule.field for measured, _ in models]
    # A model whose threshold was not tuned here has that one candidate, and so two bins.
    grids = [t.retuning.candidates(CANDIDATES_IN_A_PAIR) if t else np.zeros(1) for _, t in models]
    in_use = [
        int((grid >= tuning.threshold).sum()) if tuning else 1
        for grid, (_, tuning) in zip(grids, models, strict=True)
    ]

    def cells(rows: GroupedRows) -> Ints:
        cell: Ints = (rows.label != positive).astype(np.intp)
        for grid, (measured, tuning) in zip(grids, models, strict=True):
            cell *= len(grid) + 1
            if tuning:
                cell += len(grid) - np.searchsorted(grid[::-1], rows[measured.rule.field], "right")
            else:
                cell += ~measured.rule.flags(rows, positive)
        return cell

    rows, shape = sample.grouped_rows(*fields), (2, *(len(grid) + 1 for grid in grids))
    joint = rows.weights.by(cells(rows), math.prod(shape)).reshape(*shape)
    goals = [tuning.goal if tuning else None for _, tuning in models]
    design = design_of_table(sample, settings, fields, cells)
    return retune_both(joint, goals, in_use, design, settings.confidence)
