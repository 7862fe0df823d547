"""A payoff as the threshold moves: the rule that maximises it, and what tuning does to it."""

import math
from dataclasses import dataclass, replace

import numpy as np

from reportgen.config.schema import Config
from reportgen.config.threshold import CONSTRAINT_RULES
from reportgen.core.errors import InputError
from reportgen.core.weights import Floats
from reportgen.inference.paired import OPTIMISM_FACTOR, TuningError
from reportgen.metrics.tally import Tally
from reportgen.metrics.thresholds import DRAWS, ClassGains, Gains, Retuning, TuningGoal
from reportgen.sample.fields import Gain, Score
from reportgen.sample.rows import Sample
from reportgen.tasks.binary.estimates import BinaryEstimates
from reportgen.tasks.payoffs import Worths, measurable_payoffs
from reportgen.tasks.task import Settings


def gains_of(sample: Sample, score: Score, tally: Tally, name: str, worths: Worths) -> Gains:
    """`tally` is of the same rows, and serves a payoff of numbers alone."""
    positive, sides = sample.facts.positive or 0, []
    for label, side in zip((positive, 1 - positive), tally.sides, strict=True):
        if worths.fields:
            fields = (score, Gain(name), Gain(name, squared=True))
            rows = sample.grouped_rows(*fields)
            rows = rows.take(rows.label == label)
            scores, gains, squares = (rows[each] for each in fields)
            sides.append(ClassGains.of(scores, rows.weights.counts(len(scores)), gains, squares))
        else:
            gain = worths.constants[label, positive] - worths.constants[label, 1 - positive]
            counts = side.weights.counts(len(side.scores))
            sides.append(ClassGains.of(side.scores, counts, np.array(gain), np.array(gain**2)))
    return Gains(sides[0], sides[1], worths.sign)


def _tuned_payoff(config: Config, model: str) -> str:
    """The payoff that the model's rule maximises: the one that it names, or the only one."""
    stated = config.threshold_of(model)
    if stated and stated.metric:
        return stated.metric
    return next(key for key, each in config.metrics.items() if each.payoff)


def goal_on_rows(
    goal: TuningGoal, sample: Sample, model: str, tally: Tally, settings: Settings
) -> TuningGoal:
    """The goal, with these rows' gains if its rule is `payoff`."""
    if goal.rule != "payoff" or goal.gains:
        return goal
    name = _tuned_payoff(settings.config, model)
    if (worths := dict(measurable_payoffs(sample.facts, settings)).get(name)) is None:
        raise InputError(
            f"The rule payoff needs the amounts of {name}, which a history does not keep. Give "
            "files that hold the whole reference, or state the threshold as a number."
        )
    gains = gains_of(sample, Score(model), tally, name, worths)
    return replace(goal, gains=gains, seed=settings.confidence.seed)


def payoff_totals(measured: BinaryEstimates, thresholds: Floats) -> dict[str, list[float]] | None:
    """Each payoff's total with nothing flagged, and then at each threshold."""
    sample, negative, totals = measured.sample, 1 - (measured.sample.facts.positive or 0), {}
    for name, worths in measurable_payoffs(sample.facts, measured.settings):
        rows = sample.grouped_rows(*worths.fields.values())
        unflagged = worths.of_answers(rows, np.full(len(rows.label), negative))
        gains = gains_of(sample, measured.rule.score, measured.tally, name, worths)
        added = np.append(0.0, gains.total(thresholds))
        totals[name] = (rows.weights.weighted_sum(unflagged) + added).tolist()
    return totals or None


@dataclass(frozen=True)
class Allowance:
    """What a threshold's having been tuned on the reported rows adds to a mean payoff's doubt."""

    margin: float = 0.0  # for where else the threshold might have fallen
    optimism: float = 0.0  # how far the value lies above what new rows would give

    def less(self, baseline: "Allowance") -> "Allowance":
        """That of this model's difference from the baseline."""
        margin = math.hypot(self.margin, baseline.margin)
        return Allowance(margin, self.optimism - baseline.optimism)

    def error(self, value: float, low: float, high: float) -> TuningError:
        """From the interval that takes the threshold as given."""
        return TuningError(
            below=math.hypot(value - low, self.margin) + max(self.optimism, 0),
            above=math.hypot(high - value, self.margin) + max(-self.optimism, 0),
        )


def allowances(
    measured: BinaryEstimates, retuning: Retuning, candidates: Floats, picks: Floats
) -> dict[str, Allowance]:
    """By payoff. `picks` are the thresholds that resamples chose among the `candidates`."""
    sample, settings, found = measured.sample, measured.settings, {}
    weight, confidence = float(measured.tally.total.weight), settings.confidence
    for name, worths in measurable_payoffs(sample.facts, settings):
        is_aim = retuning.goal.gains and name == _tuned_payoff(settings.config, measured.rule.model)
        gains = gains_of(sample, measured.rule.score, measured.tally, name, worths)
        margin, luck = confidence.z * float(gains.total(picks).std()), 0.0
        # A rule that seeks any maximum may well profit from the same luck as the payoff does.
        if measured.tally is retuning.tally and retuning.goal.rule not in CONSTRAINT_RULES:
            luck = gains.optimism(
                candidates, float(retuning.inflation.max()), confidence.seed, DRAWS
            )
            margin *= not is_aim  # at its maximum a payoff is flat
        found[name] = Allowance(margin / weight, OPTIMISM_FACTOR * luck / weight)
    return found
