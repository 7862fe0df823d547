"""The versions as a result shows them, each compared with the one before it."""

from datetime import date

from reportgen.monitoring.usual import UsualRanges
from reportgen.monitoring.versions import Tenure
from reportgen.result.monitoring import Version, VersionChange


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
