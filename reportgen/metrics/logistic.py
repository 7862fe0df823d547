"""Logistic regression of the label on functions of the probability, from a fine summary."""

from dataclasses import dataclass

import numpy as np

from reportgen.metrics.tally import ScoreCounts, Tally
from reportgen.weights import Floats

EPSILON = float(np.finfo(np.float64).eps)  # where scikit-learn clips a probability
FINE_BINS = 4096  # of even width in log-odds; they move a coefficient by about 1e-6
MOST_STEPS = 60
SETTLED = 1e-9


def logit(probabilities: Floats) -> Floats:
    """The log-odds, with 0 and 1 clipped at machine epsilon as in log loss."""
    inside = np.clip(probabilities, EPSILON, 1 - EPSILON)
    logits: Floats = np.log(inside / (1 - inside))
    return logits


def expit(logits: Floats) -> Floats:
    """The probability that has these log-odds."""
    probabilities: Floats = 1 / (1 + np.exp(-np.maximum(logits, -700)))
    return probabilities


@dataclass(frozen=True)
class FineBins:
    """Bins of the probabilities so narrow that a fit to them equals a fit to the rows."""

    counts: ScoreCounts
    probabilities: Floats  # the mean in each cell: the positives' bins, then the negatives'

    @classmethod
    def of(cls, tally: Tally, offset: float) -> "FineBins":
        """`offset` turns the tally's scores into probabilities."""
        if sum(len(side.scores) for side in tally.sides) <= FINE_BINS:
            thresholds = np.concatenate([side.scores for side in tally.sides])
        else:
            lowest, highest = logit(np.array(tally.extremes) + offset)
            thresholds = expit(np.linspace(lowest, highest, FINE_BINS)[1:]) - offset
        counts = tally.bins(thresholds)
        means = [side.means_between(counts.thresholds) for side in tally.sides]
        return cls(counts, np.concatenate(means) + offset)

    @property
    def labels(self) -> Floats:
        return np.repeat([1.0, 0.0], len(self.counts.thresholds))

    @property
    def weight(self) -> Floats:
        return np.append(self.counts.positives.weight, self.counts.negatives.weight)

    @property
    def squares(self) -> Floats:
        return np.append(self.counts.positives.squares, self.counts.negatives.squares)


@dataclass(frozen=True)
class LogisticFit:
    coefficients: Floats
    # Times a row's terms and its residual, it gives the row's influence on the coefficients.
    inverse_information: Floats


def fit_logistic(bins: FineBins, terms: Floats, fixed: Floats | float = 0.0) -> LogisticFit | None:
    """Maximum likelihood by Newton's method; None if no finite maximum is found.

    `terms` has a row for each cell, and `fixed` is added to the log-odds as it is.
    """
    labels, weight = bins.labels, bins.weight

    def loss(coefficients: Floats) -> float:
        return float(weight @ np.logaddexp(0, (1 - 2 * labels) * (terms @ coefficients + fixed)))

    coefficients = np.zeros(terms.shape[1])
    current = loss(coefficients)
    for _ in range(MOST_STEPS):
        fitted = expit(terms @ coefficients + fixed)
        information = (terms.T * (weight * fitted * (1 - fitted))) @ terms
        if np.linalg.matrix_rank(information) < len(information):
            return None
        inverse = np.asarray(np.linalg.inv(information), np.float64)
        step = inverse @ (terms.T @ (weight * (labels - fitted)))
        if np.abs(step).max() < SETTLED * (1 + np.abs(coefficients).max()):
            return LogisticFit(coefficients + step, inverse)
        # Far from the maximum, a whole step can overshoot.
        while (after := loss(coefficients + step)) > current * (1 + 1e-12):
            step = step / 2
        coefficients, current = coefficients + step, after
    return None
