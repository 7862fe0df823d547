"""The distribution of a model's output, or of a feature, against the reference's."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from itertools import pairwise

import numpy as np

from reportgen.core.weights import Floats, WeightedCounts
from reportgen.inference.distributions import beta_cdf
from reportgen.metrics.psi import decile_edges, psi
from reportgen.monitoring.control_limits import FEWEST_TO_OUTVOTE, degrees_of
from reportgen.monitoring.record import ModelRecord, pooled_scores

LARGEST_USUAL_DRIFT = 8  # times the usual distance; a larger step is an event
DIRECTIONS = 2  # real periods differ mostly in the level and the spread, not bin by bin
MOST_DEGREES = 1e4
# A reference period is an outage from this PSI, and this multiple of the others' usual distance.
OUTAGE_PSI, OUTAGE_TIMES_USUAL = 0.25, 16


def reference_edges(records: Sequence[ModelRecord]) -> Floats | None:
    """About the reference's deciles; None if it has no scores."""
    pooled = pooled_scores(records)
    return decile_edges(pooled.value, pooled.counts) if len(pooled.value) else None


@dataclass(frozen=True)
class Drift:
    psi: float
    distance: float  # χ² times `noise`, which does not grow with the rows
    noise: float  # what sampling adds to the distance for each degree of freedom
    degrees: int

    @classmethod
    def between(cls, period: WeightedCounts, reference: WeightedCounts) -> "Drift | None":
        sizes = np.array([period.effective_rows, reference.effective_rows])
        if not sizes.all():
            return None
        used = (period.weight + reference.weight) > 0
        shares = np.array([period.shares[used], reference.shares[used]])
        both, noise = sizes @ shares / sizes.sum(), float((1 / sizes).sum())
        pearson = float(((shares[0] - shares[1]) ** 2 / both).sum())
        # A few rows in a bin that is usually empty inflate Pearson's χ², and not the G-test's.
        logs = np.log(np.where(shares > 0, shares / both, 1))
        likelihood = 2 * float(sizes @ (shares * logs).sum(axis=1)) * noise
        distance = max(min(pearson, likelihood), 0.0)
        return cls(psi(period, reference), distance, noise, max(int(used.sum()) - 1, 1))

    @property
    def by_chance(self) -> float:
        """The distance that sampling alone gives on average."""
        return self.degrees * self.noise


@dataclass(frozen=True)
class DriftSeries:
    """A distribution by period, with the distance from the reference that is usual for it."""

    periods: Mapping[date, WeightedCounts]  # in order
    reference: Sequence[date]  # at least one, and all among `periods`

    def _from_the_others(self, starts: Sequence[date]) -> dict[date, Drift]:
        total = WeightedCounts.total_of(self.periods[start] for start in starts)
        own = ((start, self.periods[start]) for start in starts)
        return {start: drift for start, each in own if (drift := Drift.between(each, total - each))}

    def _excess_among(self, starts: Sequence[date]) -> float:
        beyond = [each.distance - each.by_chance for each in self._from_the_others(starts).values()]
        return max(float(np.mean(beyond)) * (1 - 1 / len(starts)), 0.0) if beyond else 0.0

    @cached_property
    def outage(self) -> date | None:
        """The reference period, if any, that is so unlike the others that it is left out."""
        drifts = self._from_the_others(self.reference)
        if len(drifts) < FEWEST_TO_OUTVOTE:
            return None
        start = max(drifts, key=lambda start: drifts[start].distance - drifts[start].by_chance)
        if (drift := drifts[start]).psi < OUTAGE_PSI:
            return None
        usual = drift.by_chance + self._excess_among([s for s in self.reference if s != start])
        return start if drift.distance > OUTAGE_TIMES_USUAL * usual else None

    @cached_property
    def _sound(self) -> list[date]:
        return [start for start in self.reference if start != self.outage]

    @cached_property
    def pooled(self) -> WeightedCounts:
        return WeightedCounts.total_of(self.periods[start] for start in self._sound)

    def drift(self, start: date) -> Drift | None:
        return Drift.between(self.periods[start], self.pooled) if start in self.periods else None

    @cached_property
    def _excess_in_reference(self) -> float:
        return self._excess_among(self._sound)

    @cached_property
    def _steps(self) -> tuple[list[date], Floats, Floats]:
        steps = {
            later: drift
            for earlier, later in pairwise(s for s in self.periods if s != self.outage)
            if (drift := Drift.between(self.periods[later], self.periods[earlier]))
        }
        distances = np.array([each.distance for each in steps.values()])
        return list(steps), distances, np.array([each.by_chance for each in steps.values()])

    def _excess(self, before: date) -> tuple[float, float]:
        """A period's distance from the reference beyond chance, and its degrees of freedom."""
        ends, distances, chance = self._steps
        steps, excess = bisect_left(ends, before), self._excess_in_reference
        if steps:
            distances, chance = distances[:steps], chance[:steps]
            expected = chance + max(float(np.median(distances - chance)), 2 * excess)
            weights = (distances <= LARGEST_USUAL_DRIFT * expected) / expected**2
            excess = max(float(np.average(distances - chance, weights=weights)) / 2, excess)
        periods = len(self._sound)
        return excess * (1 + 1 / periods), DIRECTIONS * degrees_of(periods, steps)

    def times_usual(self, drift: Drift, before: date) -> float:
        """The drift's distance, as a multiple of what is usual in the periods before `before`."""
        return drift.distance / (drift.by_chance + self._excess(before)[0])

    def p_value(self, drift: Drift, before: date, rest: Drift | None = None) -> float:
        """By an F distribution with the moments of sampling noise plus the excess.

        For a slice, the drift of the `rest` in the same period counts as usual too.
        Satterthwaite (1946), An approximate distribution of estimates of variance components.
        """
        excess, degrees = self._excess(before)
        excess += max(rest.distance - rest.by_chance, 0.0) if rest else 0.0
        mean = drift.by_chance + excess
        half_variance = drift.noise * (drift.by_chance + 2 * excess)
        half_variance += excess**2 / min(DIRECTIONS, drift.degrees)
        above = mean**2 / half_variance
        below = min(degrees * (mean / max(excess, mean / 1e3)) ** 2, MOST_DEGREES)
        return beta_cdf(below / (below + above * drift.distance / mean), below / 2, above / 2)
