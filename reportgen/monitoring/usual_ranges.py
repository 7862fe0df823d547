"""The references and versions as a result shows them: usual ranges, and each version's change."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date

from reportgen.core.weights import WeightedCounts
from reportgen.monitoring.control_limits import ControlLimits, Series
from reportgen.monitoring.timeline import Budget, Timeline
from reportgen.monitoring.versions import Tenure
from reportgen.result.monitoring import Alert, ReferenceModel, UsualRange, Version, VersionChange

# The references as a result shows them: usual ranges, and the smallest fall that would show.

BLIND_FROM = 0.5  # of the model's skill
WIDEST_RANGE = 2 / 3  # of all possible values; a wider usual range says nothing
WIDEST_RATIO = 100  # of the ends of a usual range of row counts


def _is_reversed(timeline: Timeline, model: str) -> bool:
    threshold = timeline.references[model].threshold
    return threshold.flags == "<=" and timeline.distributions[model].edges is not None


def score_shares(timeline: Timeline, model: str, counts: WeightedCounts) -> list[float]:
    """In the order of the scores as the file has them."""
    shares: list[float] = counts.shares.tolist()
    if timeline.distributions[model].edges is None:
        return shares[:-1]  # what they lack of 1 is the share of answers that are no class
    return shares[::-1] if _is_reversed(timeline, model) else shares


def _usual_range(timeline: Timeline, series: Series, before: date, tail: float) -> UsualRange:
    limits, scale = series.limits_before(before), series.scale
    value, (low, high) = limits.centre.value, map(scale.value_at, limits.usual_range(tail))
    return UsualRange(
        value=value,
        low=min(low, value),
        high=max(high, value),
        too_wide=high - low > WIDEST_RANGE * (scale.highest - scale.lowest),
        outages=[timeline.name(start) for start in series.outages],
    )


@dataclass(frozen=True)
class UsualRanges:
    """The limits that the latest period was tested against."""

    budget: Budget
    alerts: Sequence[Alert]
    trend_metrics: Sequence[str]

    def _before(self, kind: str, model: str | None = None) -> date:
        timeline = self.budget.timeline
        since = {
            alert.since
            for alert in self.alerts
            if alert.current and (alert.kind, alert.model, alert.slice) == (kind, model, None)
        }
        latest = timeline.judged if kind in ("performance", "prevalence") else None
        latest = latest if latest and latest > timeline.reference[-1] else timeline.last
        first = next((s for s in timeline.records if timeline.name(s) in since), latest)
        return first if first > timeline.reference[-1] else date.max

    def of_the_data(self) -> dict[str, UsualRange]:
        timeline = self.budget.timeline
        volume = timeline.volume.limits_before(self._before("volume"))
        ends = volume.usual_range(self.budget.rate("volume") / 2)
        low, high = (math.exp(min(end, 50)) for end in ends)
        rows = UsualRange(
            value=volume.centre.value,
            low=low,
            high=high,
            too_wide=high > WIDEST_RATIO * low,
            outages=[timeline.name(start) for start in timeline.volume.outages],
        )
        usual = {"rows": rows}
        if series := timeline.positive_rate():
            before, tail = self._before("prevalence"), self.budget.rate("prevalence") / 2
            usual["positive_rate"] = _usual_range(timeline, series, before, tail)
        return usual

    def of_models(self, timeline: Timeline) -> dict[str, ReferenceModel]:
        return {model: self._of_model(timeline, model) for model in timeline.references}

    def _of_model(self, timeline: Timeline, model: str) -> ReferenceModel:
        watched, tail = self.budget.metrics, self.budget.rate("sudden")
        series = {name: timeline.metric(model, name) for name in (*self.trend_metrics, *watched)}
        before = self._before("performance", model)
        limits = {name: each.limits_before(before) for name, each in series.items() if each}
        smallest = timeline.monitor.alerts.performance
        falls = {
            name: fall
            if name == "fpr"
            else max(fall, smallest * timeline.unit(name, limits[name].centre.value))
            for name in watched
            if name in limits
            and (fall := limits[name].smallest_change(tail, timeline.worse_direction(name)))
            is not None
        }
        skills = {
            name: limits[name].centre.value - _without_skill(timeline, name, limits)
            for name in watched
            if name in limits and name != "fpr" and not timeline.is_own(name)
        }
        usual = {
            name: _usual_range(timeline, each, before, tail)
            for name, each in series.items()
            if each
        }
        if flagged := timeline.flagged_shares(model).get(None):
            before, tail = self._before("flag_rate", model), self.budget.rate("flag_rate") / 2
            usual["flagged_share"] = _usual_range(timeline, flagged, before, tail)
        edges = timeline.distributions[model].edges
        if edges is not None and _is_reversed(timeline, model):
            edges = -edges[::-1]
        return ReferenceModel(
            metrics=timeline.references[model].metrics,
            usual=usual,
            score_edges=None if edges is None else edges.tolist(),
            score_shares=score_shares(timeline, model, timeline.distributions[model].reference),
            smallest_fall=falls,
            nearly_blind=bool(skills)
            and all(
                falls.get(name, math.inf) > BLIND_FROM * skill for name, skill in skills.items()
            ),
        )


def _without_skill(timeline: Timeline, metric: str, limits: Mapping[str, ControlLimits]) -> float:
    """What the metric would be if the model guessed."""
    if metric == "recall":
        return limits["fpr"].centre.value if "fpr" in limits else 0.0
    return timeline.by_guessing(metric)


# The versions as a result shows them, each compared with the one before it.


def described_version(name: str, tenure: Tenure, usual: UsualRanges) -> Version:
    """With its own reference, once it has one."""
    name_of, own, inherited = usual.budget.timeline.name, tenure.own, tenure.inherited
    return Version(
        name=name,
        first=name_of(tenure.starts[0]),
        last=name_of(tenure.starts[-1]),
        previous=inherited.version if inherited else None,
        reference_periods=[name_of(start) for start in own.timeline.reference] if own else [],
        models=usual.of_models(own.timeline) if own and inherited else {},
        accepted="performance" not in tenure.held_back,
        comparison=_comparison(tenure, usual.budget.metrics),
    )


def _comparison(tenure: Tenure, metrics: tuple[str, ...]) -> dict[str, dict[str, VersionChange]]:
    """By model and metric, against the reference that the version inherited."""
    if tenure.inherited is None:
        return {}
    timeline = tenure.inherited.timeline
    starts = [start for start in tenure.starts if start <= (timeline.judged or date.min)]
    alpha = (1 - timeline.settings.confidence.level) / len(metrics)
    changes: dict[str, dict[str, VersionChange]] = {}
    for model in timeline.references:
        for name in metrics:
            series = timeline.metric(model, name)
            if not (series and (seen := series.among(starts))):
                continue
            limits = series.limits_before(starts[0])
            value, p_value = limits.mean(seen)[0], limits.p_value(seen, 0)
            is_worse = timeline.worse_direction(name) * (value - series.centre.value) > 0
            is_clear = p_value < alpha
            changes.setdefault(model, {})[name] = VersionChange(
                value=value,
                previous=series.centre.value,
                p_value=p_value,
                outcome=("worse" if is_worse else "better") if is_clear else "no_clear_change",
            )
    return changes
