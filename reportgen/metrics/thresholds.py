"""The rules that pick a threshold."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from decimal import ROUND_FLOOR, Decimal

import numpy as np

from reportgen.core.weights import Bools, Floats, Ints, WeightedCounts, ratio
from reportgen.inference.design import (
    JEFFREYS_PRIOR,
    IndependentRows,
    SamplingDesign,
    TableStatistic,
    pseudo_counts,
)
from reportgen.inference.distributions import Confidence
from reportgen.metrics import count_formulas as formulas
from reportgen.metrics.count_formulas import FN, FP, TN, TP, ConfusionCounts, MetricParameters
from reportgen.metrics.tally import ScoreCounts, Tally, rising_order

# What flagging the rows down to each threshold adds to a payoff.


@dataclass(frozen=True)
class ClassGains:
    """The rows of one class, in rising order of score."""

    scores: Floats
    # Column n sums the n highest scores: w, w·gain, w² and w²·gain², where w is a row's weight.
    from_the_top: Floats

    @classmethod
    def of(
        cls, scores: Floats, counts: WeightedCounts, gains: Floats, squares: Floats
    ) -> "ClassGains":
        """From grouped rows, with the mean gain and the mean squared gain of each group."""
        order, _ = rising_order(np.ascontiguousarray(scores))
        terms = (counts.weight, counts.weight * gains, counts.squares, counts.squares * squares)
        sums = [np.append(0.0, np.cumsum(each[order[::-1]])) for each in terms]
        return cls(scores[order], np.array(sums))

    def reaching(self, thresholds: Floats) -> Floats:
        return self.from_the_top[:, len(self.scores) - np.searchsorted(self.scores, thresholds)]


@dataclass(frozen=True)
class Gains:
    """The gain of a row is its worth if it is flagged, less its worth if it is not.

    >>> rows = WeightedCounts.unweighted([1, 1])
    >>> caught = ClassGains.of(np.array([0.9, 0.4]), rows, np.array([70.0, 20]), np.zeros(2))
    >>> alarms = ClassGains.of(np.array([0.6, 0.1]), rows, np.full(2, -5.0), np.zeros(2))
    >>> Gains(caught, alarms, 1).total(np.array([0.9, 0.5, 0.4])).tolist()
    [70.0, 65.0, 85.0]
    """

    positives: ClassGains
    negatives: ClassGains
    sign: int  # 1 if higher is better, else -1

    @property
    def scores(self) -> Floats:
        """Each distinct score, falling. The best threshold may be any of them."""
        return np.union1d(self.positives.scores, self.negatives.scores)[::-1]

    def total(self, thresholds: Floats) -> Floats:
        """The gain of all the rows that each threshold flags."""
        totals: Floats = (
            self.positives.reaching(thresholds) + self.negatives.reaching(thresholds)
        )[1]
        return totals

    def merit(self, falling: Floats, flagged: ConfusionCounts, seed: int) -> Floats:
        """The gain at each threshold, on a scale of about 1 on which higher is better.

        If `flagged` holds resamples, their rows have the mean gain of their class and bin, give or
        take a normal draw for the spread within it.
        """
        merit = self.total(falling)
        scale = self.sign / (abs(merit).max() or 1.0)
        if flagged.tp.ndim == 1:
            return np.asarray(merit * scale)
        generator, drawn = np.random.default_rng([seed, 1]), np.zeros(flagged.tp.shape)
        for side, weights in ((self.positives, flagged.tp), (self.negatives, flagged.fp)):
            weight, gain, squares, squared_gain = np.diff(side.reaching(falling), prepend=0)
            mean = np.nan_to_num(ratio(gain, weight))
            spread = np.sqrt(np.maximum(squared_gain - squares * mean**2, 0))
            noise = generator.standard_normal(drawn.shape) * spread
            drawn += np.diff(weights, prepend=0) * mean + noise
        return np.asarray(np.cumsum(drawn, axis=-1) * scale)

    def optimism(self, falling: Floats, inflation: float, seed: int, draws: int) -> float:
        """By how much the best of these thresholds flatters the total, in normal resamples.

        `inflation` is how many rows are worth one independent row.
        """
        both = self.positives.reaching(falling) + self.negatives.reaching(falling)
        spread = np.sqrt(np.maximum(np.diff(both[3], prepend=0), 0) * inflation)
        luck = np.random.default_rng([seed, 2]).standard_normal((draws, len(falling))) * spread
        luck = np.cumsum(luck, axis=1)
        picks = np.argmax(self.sign * (both[1] + luck), axis=1)
        # The luck at any one threshold has the mean 0, so taking it off only steadies the mean.
        at_best = luck[:, np.argmax(self.sign * both[1])]
        return float(np.mean(luck[np.arange(draws), picks] - at_best))


TOLERANCE = 1e-12  # merits this close are equal, whatever rounding did to them
FLAG_NOTHING = np.inf


def _only(allowed: Bools, merit: Floats | float) -> Floats:
    return np.where(allowed, merit, np.nan)


# Each gives the merit of every threshold from its counts, its flagged rows and the rule's target.
MERITS: dict[str, Callable[[ConfusionCounts, Floats, float], Floats]] = {
    "youden": lambda c, rows, target: formulas.recall(c) - formulas.fpr(c),
    "f_beta": lambda c, rows, target: formulas.f_beta(c),
    "break_even": lambda c, rows, target: _only(
        c.tp > 0, -abs(formulas.precision(c) - formulas.recall(c))
    ),
    "cost": lambda c, rows, target: -ratio(formulas.cost(c), formulas.cost(c).max() or 1.0),
    "min_recall": lambda c, rows, target: _only(formulas.recall(c) >= target - TOLERANCE, 0.0),
    "min_precision": lambda c, rows, target: _only(
        formulas.precision(c) >= target - TOLERANCE, formulas.recall(c)
    ),
    "min_specificity": lambda c, rows, target: _only(
        formulas.specificity(c) >= target - TOLERANCE, formulas.recall(c)
    ),
    "max_fpr": lambda c, rows, target: _only(
        formulas.fpr(c) <= target + TOLERANCE, formulas.recall(c)
    ),
    "capacity": lambda c, rows, target: _only(rows <= target, rows),
}


@dataclass(frozen=True)
class TuningGoal:
    """A rule, with its constraint if it has one."""

    rule: str
    target: float | None
    parameters: MetricParameters
    # The rule `payoff` needs these too: the rows' gains, and which thresholds the candidates are.
    gains: Gains | None = None
    seed: int = 0
    thresholds: Floats | None = None

    def among(self, thresholds: Floats) -> "TuningGoal":
        """The goal for candidates that are at these falling thresholds."""
        return replace(self, thresholds=thresholds) if self.gains else self

    def best(self, candidates: ConfusionCounts, rows: Floats) -> Ints:
        """The strictest of the best thresholds along the last axis, whose entry 0 flags nothing."""
        if self.gains and self.thresholds is not None:
            merit = self.gains.merit(self.thresholds, candidates, self.seed)
        else:
            merit = MERITS[self.rule](candidates, rows, self.target or 0.0)
        highest = np.fmax.reduce(merit, axis=-1, keepdims=True)  # passes over NaN
        index: Ints = np.argmax(merit >= highest - TOLERANCE, axis=-1)
        return index


def tune(tally: Tally, goal: TuningGoal) -> float:
    """The threshold that best meets the goal: an observed score, or FLAG_NOTHING."""
    if goal.rule == "f_beta" and not tally.positives.total.weight:
        return FLAG_NOTHING  # every threshold scores 0, and the only step flags all the rows
    extra = np.append(FLAG_NOTHING, _inside_steps(tally, goal))
    places = np.searchsorted(-tally.steps.thresholds, -extra)
    thresholds = np.insert(tally.steps.thresholds, places, extra)
    tp, fp = (
        np.insert(at_steps, places, side.reaching(extra).weight)
        for at_steps, side in zip(tally.flagged_at_steps, tally.sides, strict=True)
    )
    positives, negatives = (side.total.weight for side in tally.sides)
    candidates = ConfusionCounts(tp, positives - tp, fp, negatives - fp, goal.parameters)
    counts_rows = goal.rule == "capacity" and tally.positives.weights.rows is not None
    rows = tally.flagged(thresholds, "rows") if counts_rows else tp + fp
    return float(thresholds[goal.among(thresholds).best(candidates, rows)])


def _inside_steps(tally: Tally, goal: TuningGoal) -> Floats:
    """Falling. Some rules can stop inside a run of negatives, which the steps have merged."""
    if goal.gains:
        return goal.gains.scores
    if goal.rule not in ("capacity", "break_even"):
        return np.empty(0)
    by_rows = goal.rule == "capacity"
    amount = np.array([goal.target if by_rows else tally.positives.total.weight])
    crossing = tally.thresholds_flagging(amount, "rows" if by_rows else "weight")[0]
    return np.unique(tally.neighbours(crossing, np.arange(2)))[::-1]


def threshold_interval(
    tally: Tally,
    goal: TuningGoal,
    threshold: float,
    design_of: Callable[[ScoreCounts], SamplingDesign],
    confidence: Confidence,
) -> tuple[float, float]:
    """Where the rule would put the threshold on other samples like this one, by the bootstrap."""
    groups = max(len(side.scores) for side in tally.sides)
    nearby = tally.neighbours(threshold, np.geomspace(1, groups, 40).astype(np.intp) - 1)
    bins = tally.bins(np.append(tally.coarse_thresholds(40), nearby))
    sides = (bins.positives, bins.negatives)
    resamples = design_of(bins).resample(sides, confidence.generator(), 1000)
    weights, rows = [], np.zeros(1)
    for side, resampled in zip(sides, resamples, strict=True):
        draws = np.pad(resampled, ((0, 0), (1, 0)))
        rows_per_weight = np.append(0, np.nan_to_num(ratio(side.rows, side.weight)))
        weights.append(np.cumsum(draws, axis=1))
        rows = rows + np.cumsum(draws * rows_per_weight, axis=1)
    tp, fp = weights
    candidates = ConfusionCounts(tp, tp[:, -1:] - tp, fp, fp[:, -1:] - fp, goal.parameters)
    goal = goal.among(np.append(FLAG_NOTHING, bins.thresholds))
    picks = np.append(tally.extremes[1], bins.thresholds)[goal.best(candidates, rows)]
    low, high = confidence.percentiles(picks)
    return min(float(low), threshold), max(float(high), threshold)


# How far the metrics move because their threshold was tuned on the very same rows.
#
# The rows are resampled in bins, and the rule picks its threshold again in each resample, as in
# Platt, Hanley and Yang (2000), Bootstrap confidence intervals for the sensitivity of a
# quantitative diagnostic test. A rule that seeks a maximum is also optimistic, which is measured as
# in Efron (1983), Estimating the error rate of a prediction rule.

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
    unmoved: Floats | None = None  # each resample's table at the reported threshold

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
    # Half a row of each class at both ends, so that a draw may hold a kind of row that was not met.
    has_prior: bool = False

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
        _, _, picks = self._drawn(coarse, PILOT_DRAWS)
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
        bins, tables, picks = self._drawn(candidates, draws)
        retuned = _retuned(bins, tables, self.tally.counts(self.threshold).weight, picks)
        above = np.count_nonzero(candidates >= self.threshold)
        return replace(retuned, unmoved=tables[:, above].copy())

    def _drawn(self, candidates: Floats, draws: int) -> tuple[Floats, Floats, Ints]:
        """The weight in each bin, each resample's table at each candidate, and its pick."""
        edges = np.concatenate([[FLAG_NOTHING], candidates, [-np.inf]])
        running = WeightedCounts.stack(*(side.reaching(edges) for side in self.tally.sides))
        bins = (running[:, 1:] - running[:, :-1]).deflated(self.inflation[:, None])
        if self.has_prior:
            ends = np.bincount([0, len(candidates)]) * JEFFREYS_PRIOR
            row = pseudo_counts(bins.sum(axis=1), 1.0)[:, None]
            bins += WeightedCounts.combine(lambda part: part * ends, row)
        weights, rows = _resampled(bins, IndependentRows(), self.confidence, draws)
        tables = _tables(weights)
        return bins.weight, tables, _picks(self.goal.among(edges[:-1]), tables, rows)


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
        bins, tables = joint.weight.sum(other_axis), _tables(weights.sum(other_axis))
        picks = _picks(goal, tables, rows.sum(other_axis)) if goal else np.full(DRAWS, own)
        both.append(_retuned(bins, tables, _tables(bins)[own], picks))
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
    by_bin = bins.T  # with the resamples innermost, so that every step runs along all of them
    cells = np.empty((4, len(by_bin), *bins.shape[:-2]))
    for side, (flagged, rest) in enumerate(((TP, FN), (FP, TN))):
        cells[flagged, 0] = 0
        np.cumsum(by_bin[:-1, side], axis=0, out=cells[flagged, 1:])
        np.subtract(cells[flagged, -1] + by_bin[-1, side], cells[flagged], out=cells[rest])
    return cells.T


def _picks(goal: TuningGoal, tables: Floats, rows: Floats) -> Ints:
    flagged = np.zeros(0)
    if goal.rule == "capacity":  # no other rule counts rows
        row_tables = _tables(rows)
        flagged = row_tables[..., TP] + row_tables[..., FP]
    return goal.best(ConfusionCounts.of(tables, goal.parameters), flagged)


def _retuned(bins: Floats, tables: Floats, observed: Floats, picks: Ints) -> Retuned:
    return Retuned(observed, picks, tables[np.arange(len(picks)), picks], _tables(bins)[picks])


# Thresholds and edges that are easy to read and to type.


def shortest_decimal(above: float, up_to: float) -> float:
    """The number with the fewest digits in (above, up_to].

    >>> shortest_decimal(0.4172, 0.4391)
    0.43
    """
    exact = Decimal(repr(up_to))
    for digits in range(1, 17):
        rounded = float(
            exact.quantize(Decimal(1).scaleb(exact.adjusted() - digits + 1), ROUND_FLOOR)
        )
        if rounded > above:
            return rounded + 0.0
    return up_to
