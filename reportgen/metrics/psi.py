"""The population stability index (PSI): how far the shares of some bins lie from a reference's.

It is the divergence of Jeffreys (1946), An invariant form for the prior probability in estimation
problems. Yurdakul and Naranjo (2020), Statistical properties of the population stability index,
show that it is distributed as a multiple of χ².
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from reportgen.core.estimate import Estimate
from reportgen.core.weights import Floats, SampleWeights, WeightedCounts
from reportgen.inference.distributions import Confidence, last_inside, normal_tail
from reportgen.metrics.tally import SortedScores
from reportgen.metrics.thresholds import shortest_decimal

BINS = 10
ROWS_IN_EMPTY_BIN = 0.5  # with none, PSI would be infinite


def decile_edges(scores: Floats, weights: SampleWeights) -> Floats:
    """The deciles, each as the shortest decimal that splits these scores in the same place.

    A score on an edge belongs to the bin above it.
    """
    side = SortedScores.pick(scores, weights, np.ones(len(scores), bool))
    deciles = np.unique(side.quantiles(np.arange(1, BINS) / BINS))
    distinct = np.unique(side.scores)
    # A large tie gets a bin to itself, so that a move away from it shows in either direction.
    above = distinct[np.minimum(np.searchsorted(distinct, deciles, "right"), len(distinct) - 1)]
    is_large = (side.reaching(deciles) - side.reaching(above)).weight >= side.total.weight / BINS
    edges = np.unique(np.append(deciles, above[is_large]))
    edges = edges[edges > distinct[0]]
    below = distinct[np.searchsorted(distinct, edges) - 1]
    rounded = [shortest_decimal(*pair) for pair in zip(below.tolist(), edges.tolist(), strict=True)]
    # Constant scores: one bin for the value, and one for either side of it.
    return np.array(rounded or [distinct[0], np.nextafter(distinct[0], np.inf)])


def filled_shares(counts: WeightedCounts) -> Floats:
    """Each bin's share of the weight. An empty bin counts as half a row."""
    shares = counts.shares
    return np.where(shares > 0, shares, ROWS_IN_EMPTY_BIN / counts.effective_rows)


def psi(counts: WeightedCounts, reference: WeightedCounts) -> float:
    """Σ (a − b) ln(a / b) over the shares of the bins in which either has weight.

    >>> round(psi(WeightedCounts.unweighted([50, 50]), WeightedCounts.unweighted([25, 75])), 3)
    0.275
    """
    used = (counts.weight + reference.weight) > 0
    now, then = filled_shares(counts[used]), filled_shares(reference[used])
    return float((now - then) @ np.log(now / then))


def highest_psi(now: Floats, then: Floats, unseen: float, unseen_then: float) -> float:
    """The PSI of these shares, if on each side a share that is unseen fell in the worst bin.

    PSI is convex in the shares, so no spread over several bins is worse.

    >>> round(highest_psi(np.array([0.5, 0.5]), np.array([0.5, 0.5]), 0.5, 0), 3)
    0.275
    """
    one_bin = np.eye(len(now))
    own, others = (1 - unseen) * now + unseen * one_bin, (1 - unseen_then) * then
    references = others + unseen_then * one_bin if unseen_then else others[None]
    return max(float(((own - each) * np.log(own / each)).sum(axis=1).max()) for each in references)


@dataclass(frozen=True)
class BinnedRows:
    counts: WeightedCounts
    # By the sampling design: the variance of a statistic that has this influence in each bin.
    variance: Callable[[Floats], float]

    def variance_of_mean(self, values: Floats) -> float:
        """Of the mean over the rows of a quantity that has one value in each bin."""
        total = float(self.counts.weight.sum())
        return self.variance((values - values @ self.counts.weight / total) / total)

    def noise(self) -> float:
        """What chance adds to PSI for each degree of freedom: 1 / n, for n independent rows.

        Rao and Scott (1981), The analysis of categorical data from complex sample surveys.
        """
        shares = self.counts.shares
        occupied, bins = np.flatnonzero(shares), np.arange(len(shares))
        spread = sum(self.variance_of_mean(1.0 * (bins == at)) / shares[at] for at in occupied)
        return max(float(spread) / max(len(occupied) - 1, 1), 1 / self.counts.effective_rows)

    def trend_noise(self) -> float:
        """As `noise`, for a shift up or down the bins, which clusters make most uncertain."""
        shares = self.counts.shares
        ranks = np.arange(len(shares), dtype=np.float64)
        spread = float(shares @ (ranks - shares @ ranks) ** 2)
        return self.variance_of_mean(ranks) / spread if spread else 0.0


def psi_estimate(sample: BinnedRows, reference: BinnedRows, confidence: Confidence) -> Estimate:
    """PSI with its interval, from the noncentral χ². Both sides must have some weight."""
    value = psi(sample.counts, reference.counts)
    used = (sample.counts.weight + reference.counts.weight) > 0
    now, then = filled_shares(sample.counts), filled_shares(reference.counts)
    variance = sample.variance_of_mean(np.log(now / then) - then / now)
    variance += reference.variance_of_mean(np.log(then / now) - now / then)
    # Near 0 the noise of the bins sets the scale, and far from 0 the delta method does.
    noise = sample.noise() + reference.noise()
    by_delta = variance / (4 * value) if value > 1e-12 else 0.0
    scale = max(noise, sample.trend_noise() + reference.trend_noise(), by_delta)
    # On a larger scale, fewer degrees of freedom keep what chance adds to PSI the same.
    degrees, tail = max(int(used.sum()) - 1, 1) * noise / scale, (1 - confidence.level) / 2

    def chance_of_more(truth: float) -> float:
        return _noncentral_tail(value / scale, degrees, truth / scale)

    far = (math.sqrt(value) + (confidence.z + 3) * math.sqrt(scale)) ** 2
    low = last_inside(lambda truth: chance_of_more(truth) < tail, 0.0, value)
    high = last_inside(lambda truth: chance_of_more(truth) < 1 - tail, value, far)
    # Samples that agree more closely than chance allows do not prove that PSI is 0.
    return Estimate(value=value, low=low, high=max(high, value + confidence.z**2 * scale))


def _noncentral_tail(statistic: float, degrees: float, shift: float) -> float:
    """P(χ² > statistic) at the noncentrality `shift`.

    Abdel-Aty (1954), Approximate formulae for the percentage points and the probability integral
    of the non-central χ² distribution.
    """
    mean = degrees + shift
    spread = 2 * (degrees + 2 * shift) / (9 * mean**2)
    return normal_tail(((statistic / mean) ** (1 / 3) - 1 + spread) / math.sqrt(spread))
