"""Alerts: changes that are both significant and large enough to matter."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property, partial

from reportgen.monitoring import periods
from reportgen.monitoring.blind_spots import PeriodAlerts, SliceChanges, alert_in, alert_runs
from reportgen.monitoring.control_limits import Series
from reportgen.monitoring.falls import OWN_CHANGE, Falls, is_peculiar
from reportgen.monitoring.features import FeatureFaults, FeatureTimeline
from reportgen.monitoring.record import SliceKey
from reportgen.monitoring.timeline import KEEPS_AN_ALERT, Budget, Timeline
from reportgen.monitoring.versions import Baseline, Tenure
from reportgen.result.monitoring import Alert

FEWEST_EXPECTED = 20  # rows; if none of so many is flagged, that is no chance
FEWEST_MORE_FLAGS = 20  # rows, for a rise in a slice to matter
BACK_WITHIN = 2  # times the usual drift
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

    @cached_property
    def _tenure_of(self) -> dict[date, Tenure]:
        return {start: tenure for tenure in self.tenures for start in tenure.starts}

    @cached_property
    def _features(self) -> dict[str | None, FeatureFaults]:
        return {
            name: FeatureFaults(FeatureTimeline(self.timeline, name), self.budget)
            for name in self.timeline.monitor.features
        }

    def alerts(self) -> list[tuple[date, Alert]]:
        """Every period's alerts, in order."""
        timeline = self.timeline
        found = [
            *self._runs(self._after_reference(), self._no_data),
            *self._runs(self.watched, self._volume),
            *SliceChanges(timeline).alerts(),
            *self._runs(filter(self._has_labels_enough, self.watched), self._prevalence),
            *(each for faults in self._features.values() for each in faults.alerts()),
        ]
        for model in timeline.references:
            for tenure in self.tenures:
                for baseline, starts in tenure.stretches("performance"):
                    found += self._performance(baseline, model, starts)
                for baseline, starts in tenure.stretches("flag_rate"):
                    for key in (None, *baseline.slices[model].records):
                        found += self._flag_rate(baseline, model, key, starts)
                for baseline, starts in tenure.stretches("score_drift"):
                    for key in (None, *baseline.slices[model].drifts):
                        found += self._score_drift(baseline, model, key, starts)
        return sorted(found, key=lambda each: each[0])

    def _runs(
        self, starts: Iterable[date], test: Callable[[date, date], Alert | None]
    ) -> PeriodAlerts:
        return alert_runs(self.timeline, starts, test, self.has_recovered)

    def has_recovered(self, alert: Alert, start: date) -> bool:
        """Whether the period `start` is evidence that the value of this alert is back."""
        timeline, then = self.timeline, self.timeline.starts.get(alert.period, date.min)
        if start not in timeline.records or alert.model not in (None, *timeline.references):
            return False
        if alert.kind == "no_data":
            return True
        if alert.kind == "feature":
            faults = self._features.get(alert.feature)
            return bool(faults and faults.has_recovered(alert, start))
        if alert.kind == "score_drift":
            return self._has_stopped_drifting(alert, then, start)
        if alert.kind == "volume" and alert.slice:
            return SliceChanges(timeline).has_recovered(alert, start)
        value, usual = alert.value or 0.0, alert.reference or 0.0
        if alert.kind == "volume":
            return timeline.volume.is_back(math.log(value / usual), then, start)
        return any(
            each.is_back(each.scale.position(value) - each.scale.position(usual), then, start)
            for each in self._shares(alert, start)
        )

    def _shares(self, alert: Alert, start: date) -> list[Series]:
        """The series in which the alert's value can show itself to be back."""
        if alert.kind == "prevalence":
            classes = self._class_shares if self._has_labels_enough(start) else ()
            return [series for _, facts, series in classes if facts.get("label") == alert.label]
        tenure, model, metric = self._tenure_of.get(start), alert.model or "", alert.metric or ""
        if not (tenure and (baseline := tenure.baseline(start, alert.kind))):
            return []
        is_flagged = alert.kind == "flag_rate"
        if not (key := alert.slice_key):
            whole = baseline.flagged[model] if is_flagged else baseline.metrics[model]
            return [
                each
                for name, each in whole.items()
                if name == (alert.label if is_flagged else metric)
            ]
        column = baseline.slices[model].of(alert, key[0])
        if not (column and (own := column.own.get(key[1])) and start in own.observations):
            return []
        # The share flagged follows the seasons, so a slice is also back once it is like the others.
        apart = column.against_the_rest.get(key[1])
        if is_flagged and apart:
            p_value = own.limits_before(start).p_value(own.among([start]), 0)
            return [own, apart] if p_value >= KEEPS_AN_ALERT else [own]
        return [own]

    def _has_stopped_drifting(self, alert: Alert, then: date, start: date) -> bool:
        tenure, model = self._tenure_of.get(start), alert.model or ""
        if tenure is not self._tenure_of.get(then, tenure):
            return True  # the scores that drifted were another version's
        if not (tenure and (baseline := tenure.baseline(start, "score_drift"))):
            return False
        key = alert.slice_key
        series = baseline.slices[model].drifts.get(key) if key else baseline.drifts[model]
        if not (series and (drift := series.drift(start))):
            return False
        since = self.timeline.starts.get(alert.since or alert.period, start)
        is_small = drift.psi < self.timeline.monitor.alerts.score_drift
        is_usual = is_small or series.times_usual(drift, since) < BACK_WITHIN
        return is_usual and max(drift.psi, drift.by_chance) < (alert.value or 0.0) / 2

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
        return record.labelled >= enough and timeline.labels_complete(start)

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

    def _flag_rate(
        self, baseline: Baseline, model: str, key: SliceKey | None, starts: list[date]
    ) -> PeriodAlerts:
        """Among many classes, the alert is about the one whose share has moved most clearly."""
        own: Mapping[str | None, Series] = baseline.flagged[model]
        tested = own
        if key:
            columns = {
                label: each
                for (column, label), each in baseline.slices[model].flagged.items()
                if column == key[0] and key[1] in each.against_the_rest
            }
            own = {label: each.own[key[1]] for label, each in columns.items()}
            tested = {label: each.against_the_rest[key[1]] for label, each in columns.items()}
        rate, (column, value) = (
            self.budget.rate("flag_rate", in_slice=bool(key)),
            key or (None,) * 2,
        )
        standing: list[str | None] = []

        def test(start: date, since: date) -> Alert | None:
            if since == start:
                standing.clear()
            p_values = {
                label: p_value
                for label, series in tested.items()
                if start in series.observations
                if self._matters(own[label], start, in_slice=bool(key))
                if (p_value := self._flag_p_value(series, own[label], start, since)) < rate
            }
            if not p_values:
                return None
            label = min(p_values, key=lambda label: (label not in standing, p_values[label]))
            standing[:], seen = [label], own[label].observations[start]
            facts = {"model": model, "label": label, "slice": column, "slice_value": value}
            numbers = {"value": seen.value, "reference": own[label].centre.value}
            numbers |= {"p_value": p_values[label], "span": seen.periods}
            return alert_in(
                self.timeline, start, "flag_rate", metric="flagged_share", **facts, **numbers
            )

        return self._runs(starts, test)

    def _matters(self, own: Series, start: date, *, in_slice: bool) -> bool:
        """Whether the share flagged has changed by enough."""
        seen, usual = own.observations[start], own.centre.value
        # One group of like rows multiplies the share of a slice that is seldom flagged.
        if in_slice and 0 < (seen.value - usual) * seen.rows < FEWEST_MORE_FLAGS:
            return False
        smallest = self.timeline.monitor.alerts.flag_rate * min(usual, 1 - usual)
        return abs(seen.value - usual) > smallest

    def _flag_p_value(self, tested: Series, own: Series, start: date, since: date) -> float:
        """Two-sided. For a slice, `tested` is against the others."""
        seen, usual = own.observations[start], own.centre.value
        # Most periods are usual even by their sampling noise, which is quickly known.
        if start <= own.reference[-1] or abs(tested.deviation(tested.among([start]))) < 2:
            return 1.0
        if tested is own:
            p_value = own.limits_before(since).p_value([seen], 0)
            # However much the share varies, it does not reach an end that it has never come near.
            nearest = min(abs(each.value - seen.value) for each in own.among(own.reference))
            is_stuck = seen.value in (0, 1) and nearest * seen.rows >= FEWEST_EXPECTED
            return min(p_value, (1 - nearest) ** seen.rows) if is_stuck else p_value
        direction = 1 if seen.value > usual else -1
        if (alone := own.limits_before(since).p_value([seen], direction)) >= OWN_CHANGE:
            return 1.0
        apart = tested.limits_before(since).p_value(tested.among([start]), direction)
        # Slices that move together show a fault best against each other, and a steady one among
        # unsteady ones by itself. That is two tests, each on two sides.
        return min(4 * (min(alone, apart) if is_peculiar(own, tested, start) else apart), 1.0)

    def _score_drift(
        self, baseline: Baseline, model: str, key: SliceKey | None, starts: list[date]
    ) -> PeriodAlerts:
        slices = baseline.slices[model]
        series = slices.drifts[key] if key else baseline.drifts[model]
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
        return self._runs(later, test)

    def _performance(self, baseline: Baseline, model: str, starts: list[date]) -> PeriodAlerts:
        timeline, slices = baseline.timeline, baseline.slices[model]
        falls = partial(Falls, timeline, self.budget, self.has_recovered, model)
        yield from falls(baseline.metrics[model]).alerts(starts)
        for key in slices.records:
            metrics = dict(slices.metrics_of(key))
            tested = {name: each.against_the_rest[key[1]] for name, each in metrics.items()}
            own = {name: each.own[key[1]] for name, each in metrics.items()}
            yield from falls(tested, key, own).alerts(starts)
