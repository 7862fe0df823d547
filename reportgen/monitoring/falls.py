"""Falls in one model's performance, on all rows or in one slice."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Literal

import numpy as np

from reportgen.inference.distributions import normal_tail
from reportgen.monitoring.blind_spots import PeriodAlerts
from reportgen.monitoring.control_limits import ControlLimits, Series
from reportgen.monitoring.record import SliceKey
from reportgen.monitoring.slices import SHARED
from reportgen.monitoring.timeline import KEEPS_AN_ALERT, SLIDE_SPANS, Budget, Timeline
from reportgen.result.monitoring import Alert

SHORTEST_SLIDE = 3
SHAPE_PERIODS = 26
CLEARLY_BETTER_FIT = 4  # in χ²
# A slice that stands out from the others must itself have changed, by at least this test.
OWN_CHANGE = 0.05
SMALLEST_LEAD = 0.1  # half of a smaller lead on guessing comes and goes in healthy periods
# A model that guesses flags as many of the positives as of the negatives.
EQUAL_BY_GUESSING = {"recall": "fpr", "fpr": "recall"}


def harm(timeline: Timeline, model: str | None, metric: str, value: float, usual: float) -> float:
    """How much worse than usual the value is. `model` is given for a value on all rows."""
    if metric != "fpr":
        return timeline.worse_direction(metric) * (value - usual) / timeline.unit(metric, usual)
    # With rare positives a small rise in FPR is a large fall in precision, so that counts too.
    estimate = timeline.references[model].metrics.get("precision") if model else None
    precision = estimate.value if estimate else None
    if not (precision and usual):
        return value - usual
    return max(value - usual, precision - precision / (precision + (1 - precision) * value / usual))


def is_peculiar(own: Series, against_the_rest: Series, start: date) -> bool:
    """Whether most of a slice's change in this period is not shared by the other slices."""
    change = own.observations[start].position - own.centre.position
    return against_the_rest.observations[start].position * change > (1 - SHARED) * change**2


@dataclass(frozen=True)
class Falls:
    timeline: Timeline
    budget: Budget
    has_recovered: Callable[[Alert, date], bool]
    model: str
    tested: Mapping[str, Series]  # by metric; for a slice, against the others
    slice: SliceKey | None = None
    own: Mapping[str, Series] = field(default_factory=dict)  # the slice by itself

    def alerts(self, starts: Sequence[date]) -> PeriodAlerts:
        # A period with a sudden fall is left out of later means, or it would echo for weeks.
        calm: list[date] = []
        since: date | None = None
        standing: dict[str | None, Alert] = {}
        for start in starts:
            present = [
                name
                for name, series in self.tested.items()
                if start in series.observations and start > series.reference[-1]
            ]
            if not present:
                continue
            # While an alert stands the limits learn nothing, so that the fault cannot widen them.
            first = since or start
            sudden = (
                self._fall(n, [start], first, stands=n in standing)
                or self._lost_lead(n, start, first)
                for n in present
            )
            found = list(filter(None, sudden))
            if not found:
                calm.append(start)
                found = list(filter(None, (self._slow_fall(n, calm, first) for n in present)))
            # What began as a step stays one, though later periods be worse still.
            steps = {name for name, alert in standing.items() if alert.shape == "step"}
            found = [
                each.replacing(shape="step") if each.metric in steps else each for each in found
            ]
            standing = {n: a for n, a in standing.items() if not self.has_recovered(a, start)}
            standing |= {alert.metric: alert for alert in found}
            since = first if standing else None
            yield from ((start, alert) for alert in found)

    def _slow_fall(self, name: str, calm: list[date], since: date) -> Alert | None:
        known = [s for s in calm[-max(SLIDE_SPANS) :] if s in self.tested[name].observations]
        spans = SLIDE_SPANS if len(known) >= SHORTEST_SLIDE else ()
        return next(filter(None, (self._fall(name, known[-n:], since) for n in spans)), None)

    def _fall(
        self, name: str, starts: list[date], since: date, *, stands: bool = False
    ) -> Alert | None:
        series, smallest = self.tested[name], self.timeline.monitor.alerts.performance
        observations = series.among(starts)
        harms = [self._harm(name, each.value) for each in observations]
        if max(harms) < smallest or harms[-1] < smallest / 2:
            return None
        rate = self.budget.rate("slide" if starts[1:] else "sudden", in_slice=bool(self.slice))
        rate = max(rate, KEEPS_AN_ALERT) if stands else rate
        direction = self.timeline.worse_direction(name)
        # Most periods are far from an alert even by their sampling noise, which is quickly known.
        if normal_tail(direction * series.deviation(observations) + 1) >= rate:
            return None
        limits = series.limits_before(since)
        value, p_value = limits.mean(observations)[0], limits.p_value(observations, direction)
        if self._harm(name, value) < smallest or p_value >= rate:
            return None
        own = self.own.get(name)
        if own and own.limits_before(since).p_value(own.among(starts), direction) >= OWN_CHANGE:
            return None
        return self._alert(name, starts, since, value, p_value)

    def _lost_lead(self, name: str, start: date, since: date) -> Alert | None:
        """An alert if, by sampling noise alone, under half of the lead on guessing is left."""
        if self.timeline.is_own(name):  # nothing says what guessing would give
            return None
        every, better = self.own or self.tested, -self.timeline.worse_direction(name)
        seen, centre = every[name].observations[start], every[name].centre
        if self._harm(name, seen.value) < self.timeline.monitor.alerts.performance:
            return None
        # A share's variance is at most that of its position, so this errs towards silence.
        variance = seen.variance + centre.variance / 4
        if name in EQUAL_BY_GUESSING:
            other = every.get(EQUAL_BY_GUESSING[name])
            if not (other and start in other.observations):
                return None
            guess_then, guess_now = other.centre.value, other.observations[start].value
            variance += other.observations[start].variance + other.centre.variance / 4
            if better * (guess_now - guess_then) > better * (centre.value - seen.value):
                return None  # the other of the two has lost more, and raises the alert
        else:
            guess_then = guess_now = self.timeline.by_guessing(name)
        lead, left = better * (centre.value - guess_then), better * (seen.value - guess_now)
        p_value = normal_tail((lead / 2 - left) / math.sqrt(variance))
        rate = self.budget.rate("lost_lead", in_slice=bool(self.slice))
        if lead < SMALLEST_LEAD or p_value >= rate:
            return None
        # What all slices have lost is left to the alert about all rows.
        if self.slice and not is_peculiar(every[name], self.tested[name], start):
            return None
        return self._alert(name, [start], since, seen.value, p_value).replacing(lost_lead=True)

    def _alert(
        self, name: str, starts: list[date], since: date, value: float, p_value: float
    ) -> Alert:
        series, (column, slice_value) = self.tested[name], self.slice or (None, None)
        return Alert(
            period=self.timeline.name(starts[-1]),
            model=self.model,
            kind="performance",
            metric=name,
            value=value,
            reference=series.centre.value,
            p_value=p_value,
            span=sum(each.periods for each in series.among(starts)),
            slice=column,
            slice_value=slice_value,
            since=self.timeline.name(since),
            shape=shape_of(series, series.limits_before(since), starts[-1]),
        )

    def _harm(self, name: str, value: float) -> float:
        model = None if self.slice else self.model
        return harm(self.timeline, model, name, value, self.tested[name].centre.value)


def shape_of(
    series: Series, limits: ControlLimits, last: date
) -> Literal["step", "slide", "unclear"]:
    """Whether one jump or a steady ramp, from whichever period, fits the series clearly better."""
    recent = [
        each for start, each in series.observations.items() if series.reference[-1] < start <= last
    ][-SHAPE_PERIODS:]
    weights = np.array([1 / (each.variance + limits.excess_variance) for each in recent])
    changes = np.array([each.position - series.centre.position for each in recent])
    places = np.arange(len(recent))
    ramps = (places - places[:, None] + 1).clip(0)  # one for each first period
    # A jump in the middle of a period shows in it by half.
    steps = np.vstack([ramps.clip(0, 1), ramps.clip(0, 2)])
    step, slide = (
        ((forms @ (weights * changes)) ** 2 / (forms**2 @ weights)).max(initial=0)
        for forms in (steps, ramps[: 1 - SHORTEST_SLIDE])
    )
    if abs(step - slide) < CLEARLY_BETTER_FIT:
        return "unclear"
    return "step" if step > slide else "slide"
