"""One value from those of several groups: their plain mean, or a random-effects meta-analysis."""

import math
from dataclasses import dataclass, replace

import numpy as np

from reportgen.core.weights import Floats
from reportgen.inference.distributions import (
    Confidence,
    last_inside,
    normal_quantile,
    normal_tail,
    student_tail,
)

NO_VARIANCE = 1e-26


@dataclass(frozen=True)
class Average:
    """A weighted mean of two or more groups' values, with the parts of its variance."""

    value: float
    weights: Floats  # they add up to 1
    errors: Floats  # each group's standard error, from its own rows
    between: float  # the variance that the groups' spread shows, on one degree less than groups
    correlation: float = 0.0  # of two groups' errors, through the rows that they share
    tau_squared: float = 0.0  # the variance of the groups' true values
    i_squared: float = 0.0  # the share of the groups' spread that their errors do not explain

    @property
    def shared(self) -> float:
        """The covariance of two groups. It moves all alike, so their spread cannot show it.

        Obuchowski and Rockette (1995) add it so for readers who see the same cases.
        """
        return self._covariances / max(1 - float(self.weights @ self.weights), NO_VARIANCE)

    @property
    def of_rows(self) -> float:
        """The variance that the rows alone would give, if the groups did not differ at all."""
        return float(np.sum((self.weights * self.errors) ** 2)) + self._covariances

    @property
    def _covariances(self) -> float:
        return self.correlation * cross_products(self.weights * self.errors)

    @property
    def se(self) -> float:
        return math.sqrt(max(self.between + self.shared, self.of_rows))

    def margin(self, confidence: Confidence) -> float:
        """Half the interval: √(t² × between + z² × shared), and no less than the rows give.

        Each part has its own critical value, as in Banerjee's (1961) interval. Satterthwaite's
        degrees of freedom would reject too often with three groups.
        """
        t, z = confidence.t(len(self.weights) - 1), confidence.z
        return math.sqrt(max(t**2 * self.between + z**2 * self.shared, z**2 * self.of_rows))

    def p_value(self, distance: float) -> float:
        """One minus the level at which `margin` equals this distance."""
        degrees, shared = len(self.weights) - 1, self.shared
        by_rows = normal_tail(distance / math.sqrt(max(self.of_rows, NO_VARIANCE)))

        def is_within(t: float) -> bool:
            z = normal_quantile(max(student_tail(t, degrees), 1e-300))
            return t**2 * self.between + z**2 * shared <= distance**2

        t = last_inside(is_within, 0.0, distance / math.sqrt(max(self.between, NO_VARIANCE)))
        return min(2 * max(student_tail(t, degrees), by_rows), 1.0)

    def prediction_margin(self, confidence: Confidence) -> float | None:
        """Half the interval for the true value of a new group. It needs three groups.

        Higgins, Thompson and Spiegelhalter (2009), A re-evaluation of random-effects meta-analysis.
        """
        if (degrees := len(self.weights) - 2) < 1:
            return None
        return confidence.t(degrees) * math.sqrt(self.tau_squared + self.se**2)


def cross_products(terms: Floats) -> float:
    """The sum of the products of two different terms.

    >>> cross_products(np.array([1.0, 2, 3]))  # 2 × (2 + 3 + 6)
    22.0
    """
    return max(float(terms.sum() ** 2 - terms @ terms), 0.0)


def correlation_of(errors: Floats, shares: Floats, error_of_all: float) -> float:
    """The correlation of the groups' errors that would give all their rows together this error.

    `shares` are the groups' shares of the rows. Four copies of one test set are no better than one:

    >>> errors, shares = np.full(4, 0.02), np.full(4, 0.25)
    >>> [round(correlation_of(errors, shares, each), 6) for each in (0.02, 0.01)]
    [1.0, 0.0]
    """
    terms = errors * shares
    excess = error_of_all**2 - float(terms @ terms)
    return min(max(excess / max(cross_products(terms), NO_VARIANCE), 0.0), 1.0)


def plain_mean(values: Floats, errors: Floats, correlation: float = 0.0) -> Average:
    """Every group counts alike. Where no row is shared, the interval is Student's.

    >>> found = plain_mean(np.array([0.7, 0.8, 0.9]), np.full(3, 0.01))
    >>> round(found.value, 4), round(found.margin(Confidence()), 4)  # 4.303 × 0.1 / √3
    (0.8, 0.2484)
    """
    count = len(values)
    between = float(values.var(ddof=1)) / count
    return Average(
        math.fsum(values) / count, np.full(count, 1 / count), errors, between, correlation
    )


def random_effects(values: Floats, errors: Floats, correlation: float = 0.0) -> Average:
    """DerSimonian and Laird's (1986) mean, with Hartung and Knapp's variance if that is larger.

    Röver, Knapp and Friede (2015) advise that rule for few groups of unequal size.

    >>> found = random_effects(np.array([0.0, 2, 4]), np.ones(3))  # Q = 8, so τ² = (8 - 2) / 2
    >>> round(found.value, 6), found.tau_squared, found.i_squared
    (2.0, 3.0, 0.75)
    """
    precisions, degrees = 1 / errors**2, len(values) - 1
    total = float(precisions.sum())
    q = float(precisions @ (values - precisions @ values / total) ** 2)
    excess = max(q - degrees, 0.0)
    tau_squared = excess * total / max(cross_products(precisions), NO_VARIANCE * total**2)
    precisions = 1 / (errors**2 + tau_squared)
    weights = precisions / precisions.sum()
    value = float(weights @ values)
    between = max(float(weights @ (values - value) ** 2) / degrees, 1 / float(precisions.sum()))
    return Average(value, weights, errors, between, correlation, tau_squared, excess / (q or 1))


def with_robust_variance(average: Average, values: Floats) -> Average:
    """Takes MacKinnon and White's (1985) HC3 variance where that is larger.

    It does not trust the weights. Hartung and Knapp's test alone rejects up to 7% of true
    hypotheses among groups of very unequal size.

    >>> values = np.array([0.0, 2, 4])  # (2² + 0 + 2²) × (1/3)² / (2/3)²
    >>> round(with_robust_variance(random_effects(values, np.ones(3)), values).between, 6)
    2.0
    """
    pulls = average.weights * (values - average.value) / np.maximum(1 - average.weights, 1e-12)
    return replace(average, between=max(average.between, float(pulls @ pulls)))


# Random effects for a metric whose range has ends.

FARTHEST = 30.0  # on the scale of a logit or a logarithm
MOST_STEPS = 300


@dataclass(frozen=True)
class Scale:
    """Where a metric is pooled: its logit if its range has two ends, its log if only a lower one.

    >>> round(Scale(-1, 1).back(Scale(-1, 1).link(np.array([0.6]))[0]), 6)
    0.6
    """

    lowest: float = -math.inf
    highest: float = math.inf

    @property
    def name(self) -> str:
        if math.isinf(self.lowest):
            return "identity"
        return "log" if math.isinf(self.highest) else "logit"

    def link(self, values: Floats) -> Floats:
        if self.name == "identity":
            return values
        odds = (values - self.lowest) / (1 if self.name == "log" else self.highest - values)
        return np.log(odds)

    def inverse(self, linked: Floats) -> Floats:
        if self.name == "identity":
            return linked
        odds = np.exp(np.minimum(linked, 10 * FARTHEST))
        span = self.highest - self.lowest
        return self.lowest + (odds if self.name == "log" else span * odds / (1 + odds))

    def back(self, linked: float) -> float:
        return float(self.inverse(np.array([linked]))[0])

    def slope(self, values: Floats) -> Floats:
        """Of `inverse`. A value's variance is taken to be this over its group's size."""
        if self.name == "identity":
            return np.ones_like(values)
        room = 1 if self.name == "log" else (self.highest - values) / (self.highest - self.lowest)
        return np.maximum((values - self.lowest) * room, 0.0)

    def size(self, low: float, high: float, z: float) -> float:
        """The size of the group that has this score interval. Of Wilson's, it is the rows:

        >>> round(Scale(0, 1).size(0.490162, 0.943318, 1.959964), 3)  # 8 of 10
        10.0
        """
        return float(z * np.sqrt(self.slope(np.array([low, high]))).sum() / (high - low)) ** 2


def random_effects_on(
    scale: Scale, values: Floats, sizes: Floats, correlation: float = 0.0, *, refit: bool = True
) -> Average:
    """Random effects on the scale. Not all values may lie at one end of it.

    A small group's error, if taken at its own value, is least where that is near a half, and the
    mean is drawn there. So with `refit` it is taken at the value that the model fits to the group,
    until the two agree. This is Breslow and Clayton's (1993) penalised quasi-likelihood.

    Three groups with 9, 10 and 10 of 10 right are 29 of 30:

    >>> found = random_effects_on(Scale(0, 1), np.array([0.9, 1, 1]), np.full(3, 10.0))
    >>> round(Scale(0, 1).back(found.value), 4)
    0.9667
    """
    if scale.name == "identity":
        return random_effects(values, sizes**-0.5, correlation)
    # A value at an end has no logit, so half a row is added to either side.
    half = min(1.0, (scale.highest - scale.lowest) / 2) / (sizes + 1)
    inwards = np.where(values <= scale.lowest, half, np.where(values >= scale.highest, -half, 0))
    fitted = scale.link(values + inwards)
    for _ in range(MOST_STEPS):
        expected = scale.inverse(fitted)
        slope = scale.slope(expected)
        working = fitted + (values - expected) / slope * refit
        found = random_effects(working, (sizes * slope) ** -0.5, correlation)
        own_part = found.tau_squared / (found.tau_squared + found.errors**2)
        step = found.value + own_part * (working - found.value) - fitted
        if not refit or np.abs(step).max() < 1e-11:
            break
        fitted = np.clip(fitted + np.clip(step / 2, -1, 1), -FARTHEST, FARTHEST)
    return found
