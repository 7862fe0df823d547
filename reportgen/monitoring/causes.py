"""Where the current alerts' changes lie, and what else changed there: evidence, not proof."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property

from reportgen.monitoring.control_limits import Series
from reportgen.monitoring.features import FeatureTimeline, likeliest_feature
from reportgen.monitoring.record import SliceKey
from reportgen.monitoring.slices import FAR_OUT, SHARED, SliceMetrics, SliceTimeline
from reportgen.monitoring.timeline import Budget, Timeline
from reportgen.monitoring.versions import Baseline, Tenure
from reportgen.result.monitoring import Alert, Cause, ChangeSplit, Diagnosis

# Those that can have a cause, the most telling first.
KINDS = ("performance", "flag_rate", "score_drift", "feature", "prevalence")
OF_THE_OUTPUT = ("flag_rate", "score_drift")
MOST_CAUSES = 5
DOUBT = 0.025  # a fall with a smaller p-value raises no alert, but forbids saying "the model holds"


@dataclass(frozen=True)
class Candidate:
    """An alert, and the rows on which its change may lie."""

    index: int
    alert: Alert
    start: date
    tenure: Tenure
    key: SliceKey | None

    @property
    def baseline(self) -> Baseline:
        return self.tenure.baseline(self.start, self.alert.kind) or self.tenure.latest

    @property
    def slices(self) -> SliceTimeline:
        return self.baseline.slices[self.alert.model or next(iter(self.baseline.slices))]

    @property
    def since(self) -> date:
        return self.baseline.timeline.starts.get(self.alert.since or "", self.start)

    @property
    def column(self) -> SliceMetrics | None:
        """The alert's metric in the slices of this one's column, if this one has it."""
        metrics = self.slices.of(self.alert, self.key[0]) if self.key else None
        return metrics if metrics and self.key and self.key[1] in metrics.own else None

    @property
    def change(self) -> float:
        return (self.alert.value or 0.0) - (self.alert.reference or 0.0)

    @property
    def starts(self) -> list[date]:
        """The periods whose mean the alert is about."""
        return [s for s in self.baseline.timeline.records if s <= self.start][-self.alert.span :]

    def strength(self) -> float:
        """χ² by sampling noise alone: greatest for the slice that holds the changed rows best."""
        if self.key is None:
            return -(self.alert.p_value or 0.0)
        if self.alert.kind == "score_drift":
            drifts = self.slices.drifts.get(self.key)
            drift = drifts.drift(self.start) if drifts else None
            return drift.distance / drift.noise - drift.degrees if drift else 0.0
        series = self.column.own[self.key[1]] if self.column else None
        seen = series.among(self.starts) if series else []
        return series.deviation(seen) ** 2 if series and seen else 0.0

    def values(self) -> tuple[dict[date, float], dict[date, float]]:
        """The alert's metric by period, in the slice and in the other slices."""
        if self.key is None:
            return {}, {}
        if self.alert.kind == "score_drift" and (series := self.slices.drifts.get(self.key)):
            starts = [start for start in series.periods if start in self.tenure.starts]
            own = {start: drift.psi for start in starts if (drift := series.drift(start))}
            rest = {start: self.slices.drift_of_the_rest(self.key, start) for start in own}
            return own, {start: drift.psi for start, drift in rest.items() if drift}
        if (metrics := self.column) is None:
            return {}, {}
        return metrics.tested_values(self.key[1]), metrics.of_the_rest(self.key[1])

    def is_shared(self) -> bool:
        """Whether the other slices have changed too, if by less."""
        metrics = self.column
        if not (self.key and metrics and self.key[1] in metrics.against_the_rest):
            return False
        own, apart = metrics.own[self.key[1]], metrics.against_the_rest[self.key[1]]
        starts = [start for start in self.starts if start in apart.observations]
        change = sum(own.observations[start].position - own.centre.position for start in starts)
        rest = change - sum(apart.observations[start].position for start in starts)
        return rest * change > SHARED * change**2

    def located(self) -> "Candidate":
        """An alert about all rows, put down to one slice if that alone accounts for it."""
        if self.key or self.alert.kind not in ("performance", "flag_rate"):
            return self
        slices = [replace(self, key=key) for key in self.slices.records]
        best = max(slices, key=Candidate.strength, default=None)
        stands_out = best and best.strength() > FAR_OUT**2 and self.lies_in([best])
        return best if best and stands_out else self

    def lies_in(self, slices: Sequence["Candidate"]) -> bool:
        """Whether the change on all rows is that of these slices, in one column or another."""
        keys = [each.key for each in slices if each.key]
        if self.alert.kind == "feature":
            return any(each.alert.feature == self.alert.feature for each in slices)
        if self.alert.kind == "score_drift":
            limit = self.baseline.timeline.monitor.alerts.score_drift
            small = max(limit, SHARED * (self.alert.value or 0.0))
            rests = (self.slices.drift_of_the_rest(key, self.start) for key in keys)
            return any(rest and rest.psi < small for rest in rests)
        return any(
            metrics.lies_in([v for c, v in keys if c == column], self.starts, self.change)
            for column in dict(keys)
            if (metrics := self.slices.of(self.alert, column))
        )

    def split(self) -> ChangeSplit | None:
        """The fall's mix and within parts, by the slice's column or the one that explains most."""
        alert, timeline = self.alert, self.baseline.timeline
        if alert.kind != "performance" or not (alert.model and alert.metric):
            return None
        series = timeline.metric(alert.model, alert.metric)
        if not (series and (seen := series.among(self.starts))):
            return None
        starts = [start for start in self.starts if start in series.observations]
        value = sum(each.value for each in seen) / len(seen)
        change = (value if alert.slice else alert.value or 0.0) - series.centre.value
        splits = [
            split
            for (column, metric), each in self.slices.metrics.items()
            if metric == alert.metric and (self.key is None or column == self.key[0])
            if (split := each.split(starts, change))
        ]
        return max(splits, key=lambda split: split.mix * change, default=None)

    def cause(self, timeline: Timeline, feed: "Candidate | None") -> Cause:
        """`timeline` has the features' reference. `feed` is a feature's alert on the same rows."""
        column, slice_value = self.key or (None, None)
        if feed and (feature := feed.alert.feature):
            shift = FeatureTimeline(timeline, feature).shift(self.key, feed.start)
        else:
            # A change that is seen in a mean began before its first alert.
            before = min(self.since, *self.starts)
            found = likeliest_feature(timeline, self.key, (self.since, self.start), before)
            feature, shift = found or (None, None)
        own, others = ({timeline.name(s): v for s, v in each.items()} for each in self.values())
        return Cause(
            alert=self.index,
            slice=column,
            slice_value=slice_value,
            since=self.alert.since or self.alert.period,
            feature=feature if shift else None,
            shift=shift,
            values=own,
            other_values=others,
            split=self.split(),
        )


def _slices_lead(in_slices: Sequence[Candidate], overall: Sequence[Candidate]) -> bool:
    """Whether the strongest slice, which comes first, accounts for the alerts about all rows."""
    if not in_slices:
        return False
    leader = in_slices[0]
    # A slice that fell first leads, even in a period that was hard on all.
    if all(leader.since < each.since for each in overall):
        return True
    metrics = {each.alert.metric for each in in_slices if each.key == leader.key}
    return any(each.alert.metric in metrics for each in overall) and not leader.is_shared()


@dataclass(frozen=True)
class Causes:
    alerts: Sequence[tuple[date, Alert]]
    tenure_of: Mapping[date, Tenure]
    budget: Budget

    @cached_property
    def _current(self) -> list[Candidate]:
        return [
            Candidate(index, alert, start, self.tenure_of[start], alert.slice_key)
            for index, (start, alert) in enumerate(self.alerts)
            if alert.current and alert.kind in KINDS and start in self.tenure_of
            if alert.model in (None, *self.budget.timeline.references)
        ]

    def _peers(self, candidate: Candidate, among: Sequence[Candidate]) -> list[Candidate]:
        topic = candidate.alert.kind, candidate.alert.model
        return [each for each in among if (each.alert.kind, each.alert.model) == topic]

    def _candidates(self) -> list[Candidate]:
        """The strongest first, and none on all rows whose change lies in some slices."""
        ordered = sorted(self._current, key=lambda candidate: -candidate.strength())
        kept = []
        for candidate in ordered:
            alert = candidate.alert
            slices = [
                each
                for each in ordered
                if each.key and each.alert.fails >= alert.fails
                if each.alert.model in (None, alert.model)
            ]
            alike = self._peers(candidate, slices)
            # AUC on all rows is no mean over the slices, so its change need not add up.
            has_leader = _slices_lead(
                alike, self._peers(candidate, [c for c in ordered if not c.key])
            )
            if candidate.key or alert.kind == "prevalence":
                kept.append(candidate)
            elif not (candidate.lies_in(slices) or (has_leader and not alike[0].is_shared())):
                kept.append(candidate.located())
            elif alert.kind == "performance":
                # Its slice may have raised only other kinds of alert, and this fall says more.
                moved = (replace(candidate, key=each.key) for each in slices)
                best = max(moved, key=Candidate.strength)
                if best.strength() and all(each.key != best.key for each in alike):
                    kept.append(best)
        return sorted(kept, key=lambda candidate: -candidate.strength())

    def ranked(self) -> list[Cause]:
        """The likeliest first, and one for each slice and model."""
        candidates, labels_changed = self._candidates(), self._labels_changed()
        feeds: dict[SliceKey | None, Candidate] = {}
        for each in sorted(candidates, key=lambda c: (not c.alert.fails, -(c.alert.value or 0))):
            if each.alert.kind == "feature":
                feeds.setdefault(each.key, each)

        def rank(candidate: Candidate) -> tuple[bool, float, int, bool]:
            alert, peers = candidate.alert, self._peers(candidate, candidates)
            overall = [each for each in peers if not each.key]
            slices_lead = _slices_lead([each for each in peers if each.key], overall)
            # Where a feed has broken, and most of all where it has broken in every row.
            feed = feeds.get(candidate.key) if alert.kind != "prevalence" else None
            broken = round(feed.alert.value or 0.0, 1) if feed and feed.alert.fails else 0.0
            kind = -1 if labels_changed and alert.kind == "prevalence" else KINDS.index(alert.kind)
            return not alert.fails, -broken, kind, bool(candidate.key) != slices_lead

        chosen: dict[tuple[str | None, SliceKey | None], Candidate] = {}
        for candidate in sorted(candidates, key=rank):
            is_told = any(key == candidate.key for _, key in chosen)
            if not (is_told and candidate is feeds.get(candidate.key)):
                chosen.setdefault((candidate.alert.model, candidate.key), candidate)
        return [
            each.cause(self.budget.timeline, feeds.get(each.key))
            for each in list(chosen.values())[:MOST_CAUSES]
        ]

    def _labels_changed(self) -> bool:
        """Whether the class mix moved under scores that are as ever, and no sound model fits that.

        A real change in the mix leaves performance as it was, and no class without rows.
        """
        mixes = [each for each in self._current if each.alert.kind == "prevalence"]
        if not mixes or not all(self._scores_hold(each.start) for each in mixes):
            return False
        falls = [each for each in self._current if each.alert.kind == "performance"]
        if not falls:
            return any(each.alert.value in (0, 1) for each in mixes)
        return min(each.since for each in mixes) <= min(each.since for each in falls)

    def _scores_hold(self, start: date) -> bool:
        """Whether the period's outputs were tested, and raised no alert."""
        raised = (alert.kind for when, alert in self.alerts if when == start)
        is_tested = self.tenure_of[start].baseline(start, "score_drift") is not None
        return is_tested and not any(kind in (*OF_THE_OUTPUT, "feature") for kind in raised)

    def diagnosis(self, causes: Sequence[Cause]) -> Diagnosis | None:
        """Whether a feed broke, the labels changed, the model got worse or the population moved."""
        pressing = [each for each in self._current if each.alert.fails] or self._current
        if any(each.alert.kind == "feature" for each in pressing):
            return "feed_broken"
        current = [
            (each.start, each.alert) for each in self._current if each.alert.kind != "feature"
        ]
        if not current:
            return None
        if self._labels_changed():
            return "labels_changed"
        falls = [alert for _, alert in current if alert.kind == "performance"]
        if not falls:
            return "population_moved" if all(self._holds(s) for s, _ in current) else "unclear"
        metrics = self.budget.timeline.settings.metrics
        if all(metrics[alert.metric or ""].has_own_scale for alert in falls):
            return None  # a payoff also falls with its amounts, and a count with the rows
        splits = [each.split for each in causes if self.alerts[each.alert][1] in falls]
        is_mix = [
            each and abs(each.within) < SHARED * abs(each.mix + each.within) for each in splits
        ]
        is_within_slices = any(alert.slice for alert in falls)
        return "mix_moved" if splits and all(is_mix) and not is_within_slices else "model_worse"

    def _holds(self, start: date) -> bool:
        """Whether the period has its labels, and they show no sign of a fall."""
        baseline = self.tenure_of[start].baseline(start, "performance")
        if baseline is None or start > (baseline.timeline.judged or date.min):
            return False
        timeline, tests = baseline.timeline, list[tuple[str, Series]]()
        for model, slices in baseline.slices.items():
            drifting = [
                (alert.slice, alert.slice_value or "")
                for _, alert in self.alerts
                if alert.current and alert.kind in OF_THE_OUTPUT and alert.slice
            ]
            tests += baseline.metrics[model].items()
            tests += [
                (n, each.own[key[1]]) for key in drifting for n, each in slices.metrics_of(key)
            ]
        fallen = [
            timeline.worse_direction(name) * (seen.value - series.centre.value)
            >= timeline.monitor.alerts.performance * timeline.unit(name, series.centre.value)
            and series.limits_before(start).p_value([seen], timeline.worse_direction(name)) < DOUBT
            for name, series in tests
            if (seen := series.observations.get(start))
        ]
        return bool(fallen) and not any(fallen)
