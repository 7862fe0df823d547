"""Alerts: changes that are both significant and large enough to matter."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property, partial

from reportgen.monitoring import periods
from reportgen.monitoring.alert_runs import PeriodAlerts, alert_in, alert_runs
from reportgen.monitoring.budget import KEEPS_AN_ALERT, Budget
from reportgen.monitoring.control_limits import Series
from reportgen.monitoring.performance import Falls
from reportgen.monitoring.record import SliceKey
from reportgen.monitoring.slice_changes import SliceChanges
from reportgen.monitoring.timeline import Timeline
from reportgen.monitoring.versions import Baseline, Tenure
from reportgen.result.monitoring import Alert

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
