"""How unusual a value is, given its own noise and how much earlier periods varied.

Bounded values are compared as angles (the arcsine of the root of a share) and counts as logarithms,
scales on which the noise hardly depends on the value. Unbounded metrics are compared as they are.
"""

import math
from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property

import numpy as np

from reportgen.core.estimate import Estimate
from reportgen.core.weights import Floats
from reportgen.inference.distributions import POWER, normal_quantile, student_critical, student_tail

FEWEST_DEGREES = 5
MEDIAN_OF_CHI_SQUARE = 0.455  # with one degree of freedom
LARGEST_USUAL_STEP = 3.3  # standard deviations; a larger step is an event, and is not learnt from
# Set by simulation. With none, a spread that is small by chance is trusted; with all of the noise,
# steady periods get the wide limits of unsteady ones.
UNSURE_NOISE = 0.4
# A reference period is an outage if it lies this far from the others, as a position and in their
# standard deviations. The second pair lets a gross one be found among unsteady periods.
OUTAGES = ((0.1, 6), (0.3, 4))
FEWEST_TO_OUTVOTE = 3  # reference periods
LEFT_OF_A_FAULT = 1 / 3  # a value has recovered if no more than this is left of its change
CLEARLY_BETTER = 2  # standard errors from the value that raised the alert


def angle(share: float) -> float:
    """A share's position.

    >>> round(angle(0.5), 4)
    0.7854
    """
    return math.asin(math.sqrt(min(max(share, 0.0), 1.0)))


@dataclass(frozen=True)
class Observation:
    value: float
    position: float  # on the variance-stabilising scale
    variance: float
    periods: int = 1  # more where a small slice is pooled

    @property
    def rows(self) -> float:
        """For a share: the number of independent rows that would give it this variance."""
        return (1 / self.variance - 2) / 4

    @classmethod
    def of_share(cls, value: float, rows: float) -> "Observation":
        # Anscombe (1948), The transformation of Poisson, binomial and negative-binomial data.
        adjusted = (min(value, 1) * rows + 3 / 8) / (rows + 3 / 4)
        return cls(value, angle(adjusted), 1 / (4 * rows + 2))

    @classmethod
    def mean_of(cls, observations: Sequence["Observation"]) -> "Observation":
        """Their mean, weighted by sampling noise alone."""
        weights = [1 / each.variance for each in observations]
        pairs = [(each.value, each.position) for each in observations]
        value, position = np.average(pairs, axis=0, weights=weights)
        return cls(float(value), float(position), 1 / sum(weights))

    @classmethod
    def of_count(cls, rows: float, scale: float = 1.0) -> "Observation":
        return cls(rows * scale, math.log(rows * scale), 1 / rows)


@dataclass(frozen=True)
class Scale:
    """Turns the values of a metric with this range into positions, and back."""

    lowest: float
    highest: float

    @property
    def _width(self) -> float:
        return self.highest - self.lowest

    def observation(
        self, estimate: Estimate | None, level: float, most_rows: float = math.inf
    ) -> Observation | None:
        """With the variance that its interval, at this level, implies; None if it has no value.

        A bounded value counts as a share of as many rows as Wilson's interval would need to be
        this wide, up to `most_rows`. An unbounded one needs an interval of some finite width.
        """
        if estimate is None or estimate.value is None:
            return None
        value, low, high = estimate.value, estimate.low, estimate.high
        z = normal_quantile((1 + level) / 2)
        if math.isinf(self._width):
            if low is None or high is None or not 0 < high - low < math.inf:
                return None
            return Observation(value, value, ((high - low) / (2 * z)) ** 2)
        share = self._share(value)
        inner_end = low if share > 0.5 else high
        end = 0.0 if inner_end is None else self._share(inner_end)
        rows = z**2 * end * (1 - end) / (share - end) ** 2 if end != share else most_rows
        return replace(Observation.of_share(share, min(rows, most_rows)), value=value)

    def position(self, value: float) -> float:
        return value if math.isinf(self._width) else angle(self._share(value))

    def _share(self, value: float) -> float:
        return min(max((value - self.lowest) / self._width, 0.0), 1.0)

    def reaches(self, position: float) -> bool:
        """Whether some value in the range has this position."""
        if math.isinf(self._width):
            return self.lowest <= position <= self.highest
        return 0 <= position <= math.pi / 2

    def value_at(self, position: float) -> float:
        """The value that has this position, or else the nearer end of the range."""
        if math.isinf(self._width):
            return min(max(position, self.lowest), self.highest)
        return self.lowest + self._width * math.sin(min(max(position, 0), math.pi / 2)) ** 2


SHARES = Scale(0.0, 1.0)


def degrees_of(reference_periods: int, steps: int) -> float:
    """The degrees of freedom of a spread. Successive steps share a period, so they count less."""
    within = reference_periods - 1
    return max(within + 2 * max(steps - within, 0) / 3, FEWEST_DEGREES)


def _excess_among(observations: Sequence[Observation]) -> float:
    """The variance between periods beyond their sampling noise.

    DerSimonian and Laird (1986), Meta-analysis in clinical trials.
    """
    if len(observations) < 2:
        return 0.0
    weights = 1 / np.array([observation.variance for observation in observations])
    positions = np.array([observation.position for observation in observations])
    spread = weights @ (positions - weights @ positions / weights.sum()) ** 2
    scale = weights.sum() - weights @ weights / weights.sum()
    return max(float((spread - (len(observations) - 1)) / scale), 0.0)


def _excess_in_steps(squares: Floats, noise: Floats, at_least: float) -> float:
    """From the squared steps between successive periods, of which a lasting change is only one.

    Von Neumann et al. (1941), The mean square successive difference. The median sets events aside.
    """
    if not len(squares):
        return at_least
    rough = max(float(np.median(squares / MEDIAN_OF_CHI_SQUARE - noise)) / 2, at_least)
    expected = noise + 2 * rough
    weights = (squares <= LARGEST_USUAL_STEP**2 * expected) / expected**2
    return max(float(np.average(squares - noise, weights=weights)) / 2, at_least)


@dataclass(frozen=True)
class ControlLimits:
    centre: Observation
    periods: int  # of the reference
    typical_variance: float  # of one period, from its rows alone
    excess_variance: float  # between periods, beyond that
    degrees: float  # of the excess
    scale: Scale

    def _variance(self, variances: Sequence[float]) -> tuple[float, float]:
        """The variance of these periods' mean minus the centre, and its degrees of freedom."""
        excess, count = self.excess_variance, len(variances)
        own = 1 / sum(1 / (variance + excess) for variance in variances)
        # Neighbouring periods are correlated, so the excess averages out only slowly.
        lingering = excess * (count**-0.5 - 1 / count)
        total = own + lingering + self.centre.variance + excess / self.periods
        # Satterthwaite: only the excess is estimated from the few periods. It is their spread less
        # their noise, so it is unsure even where it comes out as none.
        unsure = excess + UNSURE_NOISE * self.typical_variance
        estimated = min(unsure * (count**-0.5 + 1 / self.periods), total)
        return total, self.degrees * (total / max(estimated, total / 1e3)) ** 2

    def mean(self, observations: Sequence[Observation]) -> tuple[float, float]:
        """The value and the position of several periods together."""
        weights = [
            1 / (observation.variance + self.excess_variance) for observation in observations
        ]
        pairs = [(observation.value, observation.position) for observation in observations]
        value, position = np.average(pairs, axis=0, weights=weights)
        return float(value), float(position)

    def p_value(self, observations: Sequence[Observation], direction: int) -> float:
        """The chance of lying this far above (1), below (-1) or either side of (0) the centre."""
        variance, degrees = self._variance([observation.variance for observation in observations])
        t = (self.mean(observations)[1] - self.centre.position) / math.sqrt(variance)
        return (
            student_tail(direction * t, degrees) if direction else 2 * student_tail(abs(t), degrees)
        )

    def usual_range(self, tail: float) -> tuple[float, float]:
        """The positions beyond which a typical period has a one-sided p-value under `tail`."""
        variance, degrees = self._variance([self.typical_variance])
        margin = student_critical(tail, degrees) * math.sqrt(variance)
        return self.centre.position - margin, self.centre.position + margin

    def smallest_change(self, tail: float, direction: int) -> float | None:
        """The change in the value that one typical period shows with POWER; None if none would."""
        variance, degrees = self._variance([self.typical_variance])
        margin = student_critical(tail, degrees) * math.sqrt(variance)
        margin += normal_quantile(POWER) * math.sqrt(self.typical_variance + self.excess_variance)
        position = self.centre.position + direction * margin
        if not self.scale.reaches(position):
            return None
        return abs(self.scale.value_at(position) - self.centre.value)


@dataclass(frozen=True)
class Series:
    """One value by period. The reference fixes the centre; later periods refine the spread."""

    observations: Mapping[date, Observation]  # in order
    centre: Observation
    reference: Sequence[date]
    scale: Scale = SHARES
    outages: Sequence[date] = ()  # periods of the reference that were left out of it
    is_counted: bool = False  # each observation is a share of its rows, so periods can be added up

    @classmethod
    def of_shares(
        cls, shares: Mapping[date, tuple[float, float]], reference: Sequence[date]
    ) -> "Series":
        """From each period's share, and the independent rows that it is a share of."""
        values, rows = np.array([shares[start] for start in reference]).T
        centre = Observation.of_share(float(values @ rows / rows.sum()), float(rows.sum()))
        each = {start: Observation.of_share(*share) for start, share in shares.items()}
        return cls(each, centre, reference, is_counted=True)

    @classmethod
    def of_periods(
        cls, observations: Mapping[date, Observation], reference: Sequence[date], scale: Scale
    ) -> "Series | None":
        """Centred on the plain mean of the reference's periods; None if none has a value.

        A period that happens to lack large amounts would seem surer than it is. So no period gets
        more weight for that, nor a smaller variance than is usual.
        """
        if not (own := [observations[start] for start in reference if start in observations]):
            return None
        table = np.array([(each.value, each.position, each.variance) for each in own])
        value, position, variance = table.mean(axis=0).tolist()
        usual = float(np.median(table[:, 2]))
        each = {s: replace(o, variance=max(o.variance, usual)) for s, o in observations.items()}
        return cls(each, Observation(value, position, variance / len(own)), reference, scale)

    def without_outages(
        self, direction: int, unit: float = 1.0, fewest_rows: float = 0
    ) -> "Series":
        """Leaves out reference periods that lie far above (1), below (-1) or off (0) the others.

        One such period would widen the usual range until the same outage fitted in it. Up to a
        third may go. `unit` scales the distances in OUTAGES. A share of under `fewest_rows` stays.
        """
        own = {s: self.observations[s] for s in self.reference if s in self.observations}
        if len(own) < FEWEST_TO_OUTVOTE:
            return self
        positions = sorted(each.position for each in own.values())
        if positions[-1] - positions[0] < unit * OUTAGES[0][0]:
            return self

        def beyond(start: date, position: float) -> float:
            change = own[start].position - position
            return direction * change if direction else abs(change)

        ranked = sorted(own, key=lambda start: -beyond(start, positions[len(own) // 2]))
        rules = OUTAGES if len(own) > FEWEST_TO_OUTVOTE else OUTAGES[1:]
        for count in range(len(own) // 3, 0, -1):
            others, mildest = [own[start] for start in ranked[count:]], ranked[count - 1]
            centre, excess = Observation.mean_of(others), _excess_among(others)
            variance = own[mildest].variance + centre.variance + excess * (1 + 1 / len(others))
            distance = beyond(mildest, centre.position)
            if fewest_rows and any(own[start].rows < fewest_rows for start in ranked[:count]):
                continue
            if any(distance >= max(unit * far, t * math.sqrt(variance)) for far, t in rules):
                outages = sorted(ranked[:count])
                kept = {s: each for s, each in self.observations.items() if s not in outages}
                return replace(self, observations=kept, centre=centre, outages=outages)
        return self

    def is_back(self, fault: float, after: date, start: date) -> bool:
        """Whether the period `start` shows that a change of position by `fault` is over.

        It must be near the centre and clearly off the fault, alone or with all those since `after`.
        """
        if start not in self.observations or not fault:
            return False
        since = [each for s, each in self.observations.items() if after < s < start]
        for observations in ([self.observations[start]], [*since, self.observations[start]]):
            mean = self._together(observations)
            left = (mean.position - self.centre.position) / fault
            gain = (1 - left) * abs(fault)
            if left < LEFT_OF_A_FAULT and gain > CLEARLY_BETTER * math.sqrt(mean.variance):
                return True
        return False

    def _together(self, observations: Sequence[Observation]) -> Observation:
        """Several periods as one.

        Few rows put a position well inside the range even at a share of 0 or 1, and a mean of such
        positions stays there. So shares are added up first, as the centre's were.
        """
        if not self.is_counted:
            return Observation.mean_of(observations)
        rows = sum(each.rows for each in observations)
        share = sum(each.value * each.rows for each in observations) / rows
        return Observation.of_share(share, rows)

    def among(self, starts: Iterable[date]) -> list[Observation]:
        """The observations of those of the periods that have one."""
        return [self.observations[start] for start in starts if start in self.observations]

    def deviation(self, observations: Sequence[Observation]) -> float:
        """How far they lie above the centre, in standard errors of their sampling noise alone."""
        change = sum(
            (each.position - self.centre.position) / each.variance for each in observations
        )
        return change / math.sqrt(sum(1 / each.variance for each in observations))

    @cached_property
    def _in_reference(self) -> list[Observation]:
        return self.among(self.reference) or [self.centre]

    @cached_property
    def _steps(self) -> tuple[list[date], Floats, Floats]:
        positions = np.array([each.position for each in self.observations.values()])
        variances = np.array([each.variance for each in self.observations.values()])
        return list(self.observations)[1:], np.diff(positions) ** 2, variances[1:] + variances[:-1]

    def limits_before(self, start: date) -> ControlLimits:
        """The limits that the reference and the periods before `start` give."""
        ends, squares, noise = self._steps
        own, steps = self._in_reference, bisect_left(ends, start)
        excess = _excess_in_steps(squares[:steps], noise[:steps], _excess_among(own))
        typical = float(np.median([each.variance for each in own]))
        degrees = degrees_of(len(own), steps)
        return ControlLimits(self.centre, len(own), typical, excess, degrees, self.scale)
