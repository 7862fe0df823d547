"""The threshold in use, and what each other rule would have chosen."""

import math
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property, partial
from typing import get_args

import numpy as np

from reportgen.config.threshold import CONSTRAINT_RULES, RULES, Rule
from reportgen.core.estimate import Estimate
from reportgen.core.weights import Floats, Ints
from reportgen.inference.design import SamplingDesign, TableStatistic
from reportgen.inference.distributions import Confidence
from reportgen.inference.paired import TuningError
from reportgen.metrics.count_formulas import (
    ConfusionCounts,
    CountFormula,
    MetricParameters,
    fpr,
    recall,
)
from reportgen.metrics.metric import Metric
from reportgen.metrics.tally import Tally
from reportgen.metrics.thresholds import (
    FLAG_NOTHING,
    Retuned,
    Retuning,
    TuningGoal,
    retune_both,
    threshold_interval,
    tune,
)
from reportgen.result.model import Metrics, NoThresholdReason, RuleOutcome, Threshold
from reportgen.sample.facts import ModelOutput
from reportgen.sample.fields import Score
from reportgen.sample.rows import GroupedRows, Sample
from reportgen.tasks.binary.decision_rule import BY_PREDICTION, oriented
from reportgen.tasks.binary.estimates import BinaryEstimates, ScoreDesigns, flagged_rows
from reportgen.tasks.binary.payoff_tuning import Allowance, allowances, goal_on_rows
from reportgen.tasks.counts import estimate_counts
from reportgen.tasks.designs import design_of_table
from reportgen.tasks.task import Settings

# Intervals and paired tests at a threshold that was tuned on the reported rows.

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
        goal = goal_on_rows(goal, tuned.sample, tuned.rule.model, tuned.tally, tuned.settings)
        return cls(tuned.tally, goal, threshold, tuned.counts_design, confidence)

    def on(self, tally: Tally) -> Retuned:
        """For the rows that it was tuned on, or for a slice, where only the threshold is drawn."""
        thresholds, whole = self._retuned
        if tally is self.tally:
            return whole
        tables = tally.counts(np.append(FLAG_NOTHING, thresholds)).weight.T
        return Retuned(tally.counts(self.threshold).weight, whole.picks, tables[whole.picks])

    def for_payoffs(self, measured: BinaryEstimates) -> dict[str, Allowance]:
        """What the tuning adds to each payoff, on these rows or on a slice of them."""
        thresholds, whole = self._retuned
        candidates = np.append(FLAG_NOTHING, thresholds)
        return allowances(measured, self.retuning, candidates, candidates[whole.picks])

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
    goals = [
        tuning.goal.among(np.append(FLAG_NOTHING, grid)) if tuning else None
        for grid, (_, tuning) in zip(grids, models, strict=True)
    ]
    design = design_of_table(sample, settings, fields, cells)
    return retune_both(joint, goals, in_use, design, settings.confidence)


HALF = 0.5
EXAMPLE_TARGETS = {"min_recall": 0.9, "min_precision": 0.9, "max_fpr": 0.05}
EXAMPLE_CAPACITY = 0.1  # of the rows


def on_file_scale(threshold: float, output: ModelOutput) -> float | None:
    """An oriented threshold as the report states it; None if it flags nothing."""
    return None if threshold == FLAG_NOTHING else oriented(threshold, output)


def given_threshold(model: str, output: ModelOutput, settings: Settings) -> Threshold | TuningGoal:
    """The threshold, if the config and the kind of output settle it; else the goal to tune for."""
    stated = settings.config.threshold_of(model)
    # The predictions of a model that abstains were made at its threshold already.
    abstains = settings.config.models[model].abstain
    if output.scores == "none" or abstains or (not stated and output.has_prediction):
        return BY_PREDICTION
    if stated and stated.rule != "fixed":
        return TuningGoal(stated.rule, stated.value, settings.parameters)
    if not stated and output.scores == "ranks":
        return TuningGoal("youden", None, settings.parameters)
    return Threshold(
        value=stated.value if stated else HALF,
        rule="fixed" if stated else "default",
        flags="<=" if output.reversed else ">=",
        stated=bool(stated),
        reason=stated.reason if stated else None,
    )


def tuned_threshold(
    model: str,
    output: ModelOutput,
    goal: TuningGoal,
    tally: Tally,
    sample: Sample,
    settings: Settings,
    *,
    tuned_on: str,
) -> Threshold:
    """The threshold that meets the goal on the sample's tally, with its interval."""
    goal = goal_on_rows(goal, sample, model, tally, settings)
    chosen, stated = tune(tally, goal), settings.config.threshold_of(model)
    ends: list[float] = []
    if chosen != FLAG_NOTHING and settings.shows_intervals:
        designs = ScoreDesigns(sample, Score(model), sample.facts.positive, settings)
        interval = threshold_interval(tally, goal, chosen, designs.of_bins, settings.confidence)
        ends = sorted(oriented(end, output) for end in interval)
    return Threshold.model_validate(
        {
            "value": on_file_scale(chosen, output),
            "rule": goal.rule,
            "flags": "<=" if output.reversed else ">=",
            "of_difference": output.is_difference,
            "target": goal.target,
            "no_cut": _why_none(chosen, goal, tally),
            "stated": bool(stated),
            "reason": stated.reason if stated else None,
            "tuned_on": tuned_on,
            **dict(zip(("low", "high"), ends, strict=False)),
        }
    )


def _why_none(chosen: float, goal: TuningGoal, tally: Tally) -> NoThresholdReason | None:
    if chosen != FLAG_NOTHING:
        return None
    if goal.rule not in ("cost", "payoff", "capacity") and not tally.has_both_classes:
        return "one-class"
    return "constraint-unmet" if goal.rule in CONSTRAINT_RULES else "flagging-nothing-is-best"


def rule_outcomes(
    measured: BinaryEstimates, threshold: Threshold, tuning: Tally
) -> dict[str, RuleOutcome]:
    """Each rule's threshold, chosen on `tuning`, and its metrics on the reported rows."""
    settings, output = measured.settings, measured.output
    outcomes: dict[str, RuleOutcome] = {
        threshold.rule: RuleOutcome(
            value=threshold.value,
            target=threshold.target,
            no_cut=threshold.no_cut,
            flagged_rows=flagged_rows(measured.counts),
            metrics=measured.count_estimates,
        )
    }
    capacity = float(f"{max(float(measured.tally.total.rows) * EXAMPLE_CAPACITY, 1):.1g}")
    targets = EXAMPLE_TARGETS | {"capacity": capacity}
    retuned: dict[str, Future[Retuned]] = {}
    # Most of a retuning is random draws, during which NumPy lets other threads run.
    with ThreadPoolExecutor(1) as pool:
        for rule in RULES:
            if rule in outcomes or (rule == "cost" and not settings.parameters.has_costs):
                continue
            goal = TuningGoal(rule, targets.get(rule), settings.parameters)
            # A capacity needs no label, and only means something on the rows that it is shown for.
            tuned_on = measured.tally if rule == "capacity" else tuning
            chosen = tune(tuned_on, goal)
            counts, design = measured.tally.counts(chosen), measured.designs.of_counts(chosen)
            if tuned_on is measured.tally and settings.shows_intervals:
                own = OwnTuning(tuned_on, goal, chosen, design, settings.confidence)
                retuned[rule] = pool.submit(own.on, tuned_on)
            outcomes[rule] = RuleOutcome(
                value=on_file_scale(chosen, output),
                target=goal.target,
                target_is_example=rule in targets,
                no_cut=_why_none(chosen, goal, tuning),
                flagged_rows=flagged_rows(counts),
                metrics=estimate_counts(counts, design, settings),
            )
        for name, future in retuned.items():
            metrics = allowing_for_tuning(outcomes[name].metrics, future.result(), settings)
            outcomes[name] = outcomes[name].replacing(metrics=metrics)
    order = ("prediction", "default", "fixed", *get_args(Rule))
    return {rule: outcomes[rule] for rule in order if rule in outcomes}
