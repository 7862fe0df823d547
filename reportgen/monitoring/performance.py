"""Falls in one model's performance, on all rows or in one slice."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Literal

import numpy as np

from reportgen.inference.distributions import normal_tail
from reportgen.monitoring.alert_runs import PeriodAlerts
from reportgen.monitoring.budget import KEEPS_AN_ALERT, SLIDE_SPANS, Budget
from reportgen.monitoring.control_limits import ControlLimits, Series
from reportgen.monitoring.record import SliceKey
from reportgen.monitoring.timeline import Timeline
from reportgen.result.monitoring import Alert

SHORTEST_SLIDE = 3
SHAPE_PERIODS = 26
CLEARLY_BETTER_FIT = 4  # in χ²
# A slice that stands out from the others must itself have worsened, by at least this test.
OWN_FALL = 0.05


@dataclass(frozen=True)
class Falls:
    timeline: Timeline
    budget: Budget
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
            sudden = (self._fall(n, [start], first, stands=n in standing) for n in present)
            found = list(filter(None, sudden))
            if not found:
                calm.append(start)
                found = list(filter(None, (self._slow_fall(n, calm, first) for n in present)))
            # What began as a step stays one, though later periods be worse still.
            steps = {name for name, alert in standing.items() if alert.shape == "step"}
            found = [
                each.replacing(shape="step") if each.metric in steps else each for each in found
            ]
            since, standing = (first if found else None), {alert.metric: alert for alert in found}
            yield from ((start, alert) for alert in found)

    def _slow_fall(self, name: str, calm: list[date], since: date) -> Alert | None:
        known = [s for s in calm[-max(SLIDE_SPANS) :] if s in self.tested[name].observations]
        spans = SLIDE_SPANS if len(known) >= SHORTEST_SLIDE else ()
        return next(filter(None, (self._fall(name, known[-n:], since) for n in spans)), None)

    def _fall(
        self, name: str, starts: list[date], since: date, *, stands: bool = False
    ) -> Alert | None:
        series, smallest = self.tested[name], self.timeline.monitor.alerts.performance
        observations, usual = [series.observations[s] for s in starts], series.centre.value
        harms = [self._harm(name, each.value, usual) for each in observations]
        if max(harms) < smallest or harms[-1] < smallest / 2:
            return None
        rate = self.budget.rate("slide" if starts[1:] else "sudden", in_slice=bool(self.slice))
        rate, direction = (
            max(rate, KEEPS_AN_ALERT) if stands else rate,
            self.timeline.worse_direction(name),
        )
        # Most periods are far from an alert even by their sampling noise, which is quickly known.
        if normal_tail(direction * series.deviation(observations) + 1) >= rate:
            return None
        limits = series.limits_before(since)
        value, p_value = limits.mean(observations)[0], limits.p_value(observations, direction)
        if self._harm(name, value, usual) < smallest or p_value >= rate:
            return None
        if own := self.own.get(name):
            itself = [own.observations[start] for start in starts]
            if own.limits_before(since).p_value(itself, direction) >= OWN_FALL:
                return None
        column, slice_value = self.slice or (None, None)
        return Alert(
            period=self.timeline.name(starts[-1]),
            model=self.model,
            kind="performance",
            metric=name,
            value=value,
            reference=usual,
            p_value=p_value,
            span=len(starts),
            slice=column,
            slice_value=slice_value,
            since=self.timeline.name(since),
            shape=shape_of(series, limits, starts[-1]),
        )

    def _harm(self, name: str, value: float, usual: float) -> float:
        if name != "fpr":
            return self.timeline.worse_direction(name) * (value - usual)
        # With rare positives a small rise in FPR is a large fall in precision, so that counts too.
        estimate = self.timeline.references[self.model].metrics.get("precision")
        precision = estimate.value if estimate and not self.slice else None
        if not (precision and usual):
            return value - usual
        return max(
            value - usual, precision - precision / (precision + (1 - precision) * value / usual)
        )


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
