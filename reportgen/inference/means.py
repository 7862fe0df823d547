"""The interval and the test of a mean of amounts, which may be skewed and heavy-tailed.

It is Rao's score test, so the interval reaches further on the side of the large amounts, and an
outcome that no row has had still widens it. Student's t allows for a variance that rests on a few
large amounts, with the degrees of freedom of Satterthwaite (1946), An approximate distribution of
estimates of variance components.
"""

import math
from dataclasses import dataclass

import numpy as np

from reportgen.core.weights import Floats, Ints, WeightedCounts, ratio
from reportgen.inference.design import SamplingDesign, rows_per_cluster
from reportgen.inference.distributions import Confidence, normal_quantile, normal_tail, student_tail
from reportgen.inference.paired import RaoTest

BINS_IN_A_FACTOR_OF_E = 3
NEGLIGIBLE = 1e-12  # of the largest amount


@dataclass(frozen=True)
class MeanOfAmounts:
    """A weighted mean, with what its interval and p-value are made from.

    Amounts of 0 and 1 get about Wilson's interval, which for 80 of 100 is 0.711 to 0.867:

    >>> from reportgen.inference.design import IndependentRows
    >>> amounts, rows = np.array([1.0, 0.0]), WeightedCounts.unweighted([80, 20])
    >>> mean = MeanOfAmounts.of(amounts, rows, np.arange(2), (0, 1), IndependentRows())
    >>> [round(end, 2) for end in mean.interval(Confidence())]
    [0.71, 0.87]
    """

    value: float
    total: float
    se: float
    degrees: float
    test: RaoTest | None  # None if no row could have had another amount
    is_difference: bool

    @classmethod
    def of(
        cls,
        amounts: Floats,
        counts: WeightedCounts,
        outcomes: Ints,
        unseen: tuple[float, float],
        design: SamplingDesign,
        *,
        is_difference: bool = False,
    ) -> "MeanOfAmounts":
        """Of grouped rows, each with its amount and a number for its kind of outcome.

        `unseen` are the lowest and the highest amount that a row might well have had. A
        difference has large amounts on both sides, and which of them a sample shows is mostly
        luck, so its skew is taken from the outcomes alone.
        """
        weight, total = float(counts.weight.sum()), counts.weighted_sum(amounts)
        mean, rounding = total / weight, NEGLIGIBLE * max(abs(amounts).max(), *map(abs, unseen))

        def influence_of(values: Floats) -> Floats:
            return np.where(abs(values - mean) > rounding, (values - mean) / weight, 0.0)

        if outcomes.max() > 4 * len(outcomes):
            outcomes = np.unique(outcomes, return_inverse=True)[1]
        influence = influence_of(amounts)
        variance = design.variance([(counts, influence)])
        inflation = max(variance.design_effect, 1.0)
        if not variance.value:
            inflation = max(rows_per_cluster(design, counts.effective_rows), 1.0)
        typical = np.nan_to_num(ratio(counts.squares, counts.weight))
        rows, effects = np.nan_to_num(ratio(counts.weight, typical)), influence * typical
        sizes, levels = _binned(
            rows, _evened(rows, effects, outcomes) if is_difference else effects
        )
        levels = np.append(levels, influence_of(np.array(unseen)) * counts.typical_weight)
        test = RaoTest([*(sizes / inflation).tolist(), 0, 0], (levels * inflation).tolist())
        return cls(
            value=mean,
            total=total,
            se=math.sqrt(counts.sum_of_squares(influence) * inflation),
            degrees=min(variance.degrees, _degrees(rows, effects, outcomes)),
            test=test if levels.any() else None,
            is_difference=is_difference,
        )

    def interval(self, confidence: Confidence) -> tuple[float, float] | None:
        """The score interval, drawn out on its shorter side towards value ± z·se.

        A sample with one very large amount overstates the skew, and cuts that side too short. A
        difference goes all the way, as its p-value does, and a single mean half the way.
        """
        if not self.test:
            return None
        low, high = self.test.interval(self.value, confidence.t(self.degrees))
        margin, pull = confidence.z * self.se, 1.0 if self.is_difference else 0.5
        return low - pull * max(low - (self.value - margin), 0), high + pull * max(
            self.value + margin - high, 0
        )

    @property
    def p_value(self) -> float:
        """Two-sided, if the true mean is zero."""
        if not (self.test and self.value):
            return 1.0
        deviates = -normal_quantile(max(self.test.p_value(self.value) / 2, 1e-300))
        plain = normal_tail(abs(self.value) / self.se) if self.se else 0.0
        return min(2 * max(student_tail(abs(deviates), self.degrees), plain), 1.0)


HEAVY_FROM, HEAVY_AT = 1.2, 1.6  # σ of the log amounts; below these the sample shows the tail
MEAN_OF_HALF_NORMAL = 0.8
FEWEST_FOR_A_TAIL = 10
FARTHEST = 4  # times the largest amount, in case the tail is not log-normal
CAPPED_SHARE = 0.02  # of the rows; if so many have the largest amount, none is larger


def largest_to_expect(amounts: Floats, rows: Floats, among: float) -> float:
    """The largest amount to expect `among` so many such rows; the least, if the tail is light.

    With a heavy tail, amounts that most samples lack make up much of the mean. Their size is taken
    from a log-normal that is fitted to the upper half. The constants were set by simulation.

    >>> even, rows = np.arange(100.0), np.ones(100)
    >>> largest_to_expect(even, rows, 100), largest_to_expect(1.1**even, rows, 100) > 1.1**99
    (0.0, True)
    """
    least = float(amounts.min())
    excess, rows = amounts[amounts > least] - least, rows[amounts > least]
    count = float(rows.sum())
    if count < FEWEST_FOR_A_TAIL or rows[excess == excess.max()].sum() > 1 + CAPPED_SHARE * count:
        return least
    logs = np.log(excess)
    centre = float(rows @ logs) / count
    sigma = rows @ np.maximum(logs - centre, 0) / rows[logs >= centre].sum() / MEAN_OF_HALF_NORMAL
    if sigma <= HEAVY_FROM:
        return least
    trust = min((sigma - HEAVY_FROM) / (HEAVY_AT - HEAVY_FROM), 1)
    far = centre + trust * sigma * normal_quantile(1 - 1 / max(among, 2))
    return least + math.exp(min(far, logs.max() + math.log(FARTHEST)))


def _sums(kinds: Ints, values: Floats) -> Floats:
    return np.bincount(kinds, values).astype(np.float64)


def _evened(rows: Floats, effects: Floats, outcomes: Ints) -> Floats:
    """The root mean square of the effects that share a row's outcome and sign."""
    kinds = 3 * outcomes + 1 + np.sign(effects).astype(np.intp)
    squares = ratio(_sums(kinds, rows * effects**2), _sums(kinds, rows))
    return np.asarray(np.sign(effects) * np.sqrt(np.nan_to_num(squares))[kinds])


def _binned(rows: Floats, effects: Floats) -> tuple[Floats, Floats]:
    """The rows and the effect in narrow bins of like effects, which keep the variance."""
    rows, effects = rows[effects != 0], effects[effects != 0]
    steps = np.log(abs(effects).max(initial=0) / abs(effects)) * BINS_IN_A_FACTOR_OF_E
    bins = 2 * steps.astype(np.intp) + (effects > 0)
    sizes, squares = _sums(bins, rows), _sums(bins, rows * effects**2)
    kept = np.flatnonzero(sizes)
    return sizes[kept], np.sqrt(squares[kept] / sizes[kept]) * np.where(kept % 2, 1, -1)


def _degrees(rows: Floats, effects: Floats, outcomes: Ints) -> float:
    """Satterthwaite's degrees of freedom: few if a handful of rows make up most of the variance."""
    if not (variance := float(rows @ effects**2)):
        return math.inf
    shares = effects**2 / variance
    if_even = np.nansum(ratio(_sums(outcomes, rows * shares) ** 2, _sums(outcomes, rows)))
    unevenness = float(rows @ shares**2 - if_even)
    return max(2 / unevenness, 2.0) if unevenness > 1e-6 else math.inf
