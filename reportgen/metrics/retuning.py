"""How far the metrics move because their threshold was tuned on the very same rows.

The rows are resampled in bins, and the rule picks its threshold again in each resample, as in
Platt, Hanley and Yang (2000), Bootstrap confidence intervals for the sensitivity of a quantitative
diagnostic test. A rule that seeks a maximum is also optimistic, which is measured as in Efron
(1983), Estimating the error rate of a prediction rule.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.inference.confidence import Confidence
from reportgen.inference.design import IndependentRows, SamplingDesign, TableStatistic
from reportgen.metrics.count_formulas import FP, TP, ConfusionCounts
from reportgen.metrics.tally import Tally
from reportgen.metrics.thresholds import FLAG_NOTHING, TuningGoal
from reportgen.weights import Floats, Ints, WeightedCounts, ratio

DRAWS, PILOT_DRAWS = 1000, 200
STEPS_BEYOND = np.array([1, 3, 9, 27])


@dataclass(frozen=True)
class Retuned:
    """One model in each resample. A table holds TP, FN, FP and TN along its last axis."""

    observed: Floats  # the table of the reported rows, at the reported threshold
    picks: Ints  # the candidate that each resample chose; 0 flags nothing
    resampled: Floats  # each resample's table at its own pick
    # The reported rows' table at each resample's pick. None if the rows were not resampled.
    original: Floats | None = None

    def errors(self, statistic: TableStatistic) -> tuple[Floats, Floats | None]:
        """How far each resample moves the statistic, and the optimism of its own pick."""
        resampled = statistic(self.resampled)
        optimism = None if self.original is None else resampled - statistic(self.original)
        return resampled - statistic(self.observed), optimism

    def mirrored(self) -> "Retuned":
        """The same resamples, with the other class as the positive one."""
        back = None if self.original is None else self.original[:, ::-1]
        return Retuned(self.observed[::-1], self.picks, self.resampled[:, ::-1], back)


@dataclass(frozen=True)
class Retuning:
    """One model's rule, to be run again on resamples of the rows."""

    tally: Tally
    goal: TuningGoal
    threshold: float  # the reported one
    inflation: Floats  # how many positives, and how many negatives, are worth one independent row
    confidence: Confidence

    def candidates(self, most: int) -> Floats:
        """About `most` falling scores that span what the rule might pick on another sample."""
        # Places are counted in rows, not in groups of them, so that every engine agrees.
        tally = self.tally
        distances = np.geomspace(1, max(side.total.rows for side in tally.sides), 25).round()
        offsets = np.append(distances, 1 - distances)
        nearby = np.concatenate(
            [side.scores_at(side.reaching(self.threshold).rows + offsets) for side in tally.sides]
        )
        coarse = np.unique(np.append(tally.coarse_thresholds(12), nearby))[::-1]
        picks = self.among(coarse, PILOT_DRAWS).picks
        # A few more lie ever further out, for the rare resample that goes beyond these.
        places = np.array([picks.min() - STEPS_BEYOND, picks.max() + STEPS_BEYOND])
        beyond = np.append(FLAG_NOTHING, coarse).take(places, mode="clip")
        highest, lowest = beyond[:, 0]
        chosen = [np.append(beyond, self.threshold)]
        for side in tally.sides:
            above, down_to = side.reaching([np.nextafter(highest, np.inf), lowest]).rows
            chosen.append(
                side.scores_at(np.arange(down_to, above, -(2 * (down_to - above) // most + 1)))
            )
        falling: Floats = np.setdiff1d(np.concatenate(chosen), [FLAG_NOTHING])[::-1]
        return falling

    def among(self, candidates: Floats, draws: int = DRAWS) -> Retuned:
        """The rule's pick among the falling `candidates`, in each resample."""
        edges = np.concatenate([[FLAG_NOTHING], candidates, [-np.inf]])
        running = WeightedCounts.stack(*(side.reaching(edges) for side in self.tally.sides))
        bins = (running[:, 1:] - running[:, :-1]).deflated(self.inflation[:, None])
        weights, rows = _resampled(bins, IndependentRows(), self.confidence, draws)
        observed = self.tally.counts(self.threshold).weight
        return _retuned(bins.weight, weights, observed, _picks(self.goal, weights, rows))


def retune_both(
    joint: WeightedCounts,
    goals: Sequence[TuningGoal | None],
    in_use: Sequence[int],
    design: SamplingDesign,
    confidence: Confidence,
) -> list[Retuned]:
    """Two models in the same resamples. One that has no goal keeps the candidate `in_use`.

    `joint` counts the rows by class, positives first, and by each model's bin. Bin i is flagged
    from candidate i + 1 on.
    """
    weights, rows = _resampled(joint, design, confidence, DRAWS)
    both = []
    for goal, own, other_axis in zip(goals, in_use, (-1, -2), strict=True):
        bins, drawn = joint.weight.sum(other_axis), weights.sum(other_axis)
        picks = _picks(goal, drawn, rows.sum(other_axis)) if goal else np.full(DRAWS, own)
        both.append(_retuned(bins, drawn, _tables(bins)[own], picks))
    return both


def _resampled(
    bins: WeightedCounts, design: SamplingDesign, confidence: Confidence, draws: int
) -> tuple[Floats, Floats]:
    """The weight and the rows of each bin in each resample, which has the observed total."""
    [drawn] = design.resample([bins.reshape(-1)], confidence.generator(), draws)
    drawn *= bins.weight.sum() / drawn.sum(axis=1, keepdims=True)
    weights = drawn.reshape(draws, *bins.weight.shape)
    if bins.rows is bins.weight:
        return weights, weights
    return weights, weights * np.nan_to_num(ratio(bins.rows, bins.weight))


def _tables(bins: Floats) -> Floats:
    """From (..., class, bin) to (..., candidate, cell). No candidate flags the last bin."""
    running = np.cumsum(bins, axis=-1)
    flagged = np.concatenate([np.zeros_like(running[..., :1]), running[..., :-1]], axis=-1)
    rest = running[..., -1:] - flagged
    return np.stack([part[..., side, :] for side in (0, 1) for part in (flagged, rest)], axis=-1)


def _picks(goal: TuningGoal, weights: Floats, rows: Floats) -> Ints:
    tables = _tables(weights)
    row_tables = tables if rows is weights else _tables(rows)
    flagged = row_tables[..., TP] + row_tables[..., FP]
    return goal.best(ConfusionCounts.of(tables, goal.parameters), flagged)


def _retuned(bins: Floats, weights: Floats, observed: Floats, picks: Ints) -> Retuned:
    resampled = _tables(weights)[np.arange(len(picks)), picks]
    return Retuned(observed, picks, resampled, _tables(bins)[picks])
