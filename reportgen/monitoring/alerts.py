"""Alerts: changes that are both significant and large enough to matter."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property, partial
from typing import Literal

import numpy as np

from reportgen.inference.distributions import normal_tail
from reportgen.monitoring import periods
from reportgen.monitoring.blind_spots import PeriodAlerts, SliceChanges, alert_in, alert_runs
from reportgen.monitoring.control_limits import ControlLimits, Series
from reportgen.monitoring.record import SliceKey
from reportgen.monitoring.timeline import KEEPS_AN_ALERT, SLIDE_SPANS, Budget, Timeline
from reportgen.monitoring.versions import Baseline, Tenure
from reportgen.result.monitoring import Alert

# Falls in one model's performance, on all rows or in one slice.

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


# The first labels to come are seldom a fair sample, so they say little of the positive rate.
LABELLED_ENOUGH = 0.8  # of the reference's labelled share
STANDS_OUT = 4  # a slice's PSI over the other slices', which keeps its alert in a stormy period


@dataclass(frozen=True)
class AlertRules:
    timeline: Timeline
    tenures: Sequence[Tenure]
    budget: Budget

    @cached_property
    def watched(self) -> list[date]:
        return [start for start in self.timeline.records if start > self.timeline.reference[-1]]

    def alerts(self) -> list[tuple[date, Alert]]:
        """In the order of their periods, each marked as current or not."""
        timeline = self.timeline
        found = [
            *alert_runs(timeline, self._after_reference(), self._no_data),
            *alert_runs(timeline, self.watched, self._volume),
            *SliceChanges(timeline).alerts(),
            *alert_runs(timeline, filter(self._has_labels_enough, self.watched), self._prevalence),
        ]
        for model in timeline.references:
            for tenure in self.tenures:
                for baseline, starts in tenure.stretches(needs_labels=True):
                    found += self._performance(baseline, model, starts)
                for baseline, starts in tenure.stretches(needs_labels=False):
                    for key in (None, *baseline.slices[model].drifts):
                        found += self._score_drift(baseline, model, key, starts)

        def is_current(start: date, alert: Alert) -> bool:
            needs_labels = alert.kind in ("performance", "prevalence")
            return start in timeline.latest_labelled if needs_labels else start == timeline.last

        found.sort(key=lambda each: each[0])
        joined = self._joined(found)
        return [(start, each.replacing(current=is_current(start, each))) for start, each in joined]

    def _joined(self, found: list[tuple[date, Alert]]) -> PeriodAlerts:
        """A run of alerts goes on across a change of version."""
        names = [self.timeline.name(start) for start in self.timeline.records]
        before = dict(zip(names[1:], names, strict=False))
        since: dict[tuple[object, ...], str | None] = {}
        for start, alert in found:
            topic = alert.kind, alert.model, alert.slice, alert.slice_value
            first = since.get((*topic, before.get(alert.since or "")), alert.since)
            since[*topic, alert.period] = first
            yield start, alert.replacing(since=first) if alert.kind == "performance" else alert

    def _after_reference(self) -> list[date]:
        timeline = self.timeline
        return list(periods.between(timeline.reference[-1], timeline.last, timeline.monitor.every))

    def _no_data(self, start: date, since: date) -> Alert | None:
        if start in self.timeline.records:
            return None
        usual = self.timeline.volume.centre.value
        return alert_in(self.timeline, start, "no_data", value=0, reference=usual)

    def _volume(self, start: date, since: date) -> Alert | None:
        series, limit = self.timeline.volume, self.timeline.monitor.alerts.volume
        observation, usual = series.observations[start], series.centre.value
        if abs(observation.value - usual) < limit * usual:
            return None
        p_value = series.limits_before(since).p_value([observation], 0)
        if p_value >= self.budget.rate("volume"):
            return None
        numbers = {"value": self.timeline.records[start].rows, "reference": usual}
        return alert_in(self.timeline, start, "volume", metric="rows", p_value=p_value, **numbers)

    def _has_labels_enough(self, start: date) -> bool:
        timeline, record = self.timeline, self.timeline.records[start]
        enough = LABELLED_ENOUGH * timeline.usually_labelled * record.rows
        return record.labelled >= enough and timeline.labels_are_due(start) is not False

    @cached_property
    def _class_shares(self) -> list[tuple[str, dict[str, str], Series]]:
        """Each watched class, with how an alert names it and its share by period."""
        timeline = self.timeline
        return [
            (timeline.schema.classes[index], facts, series)
            for index, facts in enumerate(timeline.task.watched_shares())
            if (series := timeline.class_share(index))
        ]

    def _prevalence(self, start: date, since: date) -> Alert | None:
        limit, rate = self.timeline.monitor.alerts.prevalence, self.budget.rate("prevalence")
        moved = []
        for name, facts, series in self._class_shares:
            seen, usual = series.observations.get(start), series.centre.value
            if seen and abs(seen.value - usual) >= limit * min(usual, 1 - usual):
                p_value = series.limits_before(since).p_value([seen], 0)
                if p_value < rate:
                    moved.append((p_value, name, seen.value, usual, facts))
        if not moved:
            return None
        p_value, _, value, usual, facts = min(moved)
        numbers = {"value": value, "reference": usual, "p_value": p_value}
        return alert_in(self.timeline, start, "prevalence", **facts, **numbers)

    def _score_drift(
        self, baseline: Baseline, model: str, key: SliceKey | None, starts: list[date]
    ) -> PeriodAlerts:
        slices = baseline.slices[model]
        series = slices.drifts[key] if key else baseline.timeline.score_drift(model)
        if series is None:
            return iter(())
        rate = self.budget.rate("score_drift", in_slice=bool(key))
        column, slice_value = key or (None, None)

        def test(start: date, since: date) -> Alert | None:
            drift = series.drift(start)
            if drift is None or drift.psi < self.timeline.monitor.alerts.score_drift:
                return None
            # What all slices share is left to the alert about all rows.
            rest = slices.drift_of_the_rest(key, start) if key else None
            still_stands_out = since < start and rest and drift.psi >= STANDS_OUT * rest.psi
            p_value = series.p_value(drift, since, None if still_stands_out else rest)
            alpha = max(rate, KEEPS_AN_ALERT) if since < start else rate
            if (key and not rest) or p_value >= alpha:
                return None
            facts = {"model": model, "slice": column, "slice_value": slice_value}
            numbers = {"value": drift.psi, "p_value": p_value}
            return alert_in(self.timeline, start, "score_drift", metric="psi", **facts, **numbers)

        later = (s for s in starts if s > series.reference[-1] and s in series.periods)
        return alert_runs(self.timeline, later, test)

    def _performance(self, baseline: Baseline, model: str, starts: list[date]) -> PeriodAlerts:
        timeline, slices = baseline.timeline, baseline.slices[model]
        falls = partial(Falls, timeline, self.budget, model)
        whole = {n: series for n in self.budget.metrics if (series := timeline.metric(model, n))}
        yield from falls(whole).alerts(starts)
        for key in slices.records:
            metrics = dict(slices.metrics_of(key))
            tested = {name: each.against_the_rest[key[1]] for name, each in metrics.items()}
            own = {name: each.own[key[1]] for name, each in metrics.items()}
            yield from falls(tested, key, own).alerts(starts)
