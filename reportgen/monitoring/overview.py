"""The monitoring part of a result: every period, the reference and the alerts."""

from collections.abc import Collection, Iterator, Sequence
from datetime import date

from reportgen.config.monitor import DateRange
from reportgen.features import MISSING
from reportgen.monitoring import periods
from reportgen.monitoring.alerts import AlertRules
from reportgen.monitoring.budget import Budget
from reportgen.monitoring.causes import Causes
from reportgen.monitoring.drift import Drift
from reportgen.monitoring.estimation import IsotonicCurve, estimated_metrics, isotonic_curve
from reportgen.monitoring.feature_shifts import FeatureTimeline
from reportgen.monitoring.record import pooled_scores
from reportgen.monitoring.responses import with_response
from reportgen.monitoring.slice_changes import SliceChanges
from reportgen.monitoring.timeline import Timeline
from reportgen.monitoring.usual import UsualRanges, score_shares
from reportgen.monitoring.version_changes import described_version
from reportgen.monitoring.versions import Baseline, tenures
from reportgen.result.comparison import Summary
from reportgen.result.monitoring import (
    Alert,
    Monitoring,
    Period,
    PeriodFeature,
    PeriodModel,
    Reference,
    SliceSeries,
    WatchedSlice,
)

IsotonicCurves = dict[str, IsotonicCurve | None]  # by model


def overview(
    timeline: Timeline,
    fresh: Collection[date],
    summary: Summary | None,
    blind_spots: list[tuple[date, Alert]],
) -> Monitoring:
    """Tests every period for changes, ranks their causes, and describes the whole.

    `fresh` are the periods that came from the files and not from the history.
    """
    monitor, budget, versions = timeline.monitor, Budget(timeline), tenures(timeline)
    tenure_of = {start: tenure for tenure in versions for start in tenure.starts}
    found = [*AlertRules(timeline, versions, budget).alerts(), *blind_spots]
    found = [(start, with_response(alert, start, timeline)) for start, alert in found]
    alerts, causes = [alert for _, alert in found], Causes(found, tenure_of, budget)
    ranked = causes.ranked()

    headline = [name for name in summary.headline if name != "cost"] if summary else []
    alerted = [alert.metric for alert in alerts if alert.current and alert.kind == "performance"]
    trend_metrics = list(dict.fromkeys([*headline, *filter(None, alerted)]))
    usual = UsualRanges(budget, alerts, trend_metrics)

    starts = list(periods.between(min(timeline.records), timeline.last, monitor.every))
    # A version's scores mean what they meant in its own reference, and in no other.
    curves = {each.version: _curves(each.own.timeline) if each.own else {} for each in versions}
    features, latest = _features(timeline), max(tenure_of)
    in_force = tenure_of[latest].baseline(latest, needs_labels=True) or tenure_of[latest].latest
    return Monitoring(
        every=monitor.every,
        timezone=monitor.timezone,
        as_of=timeline.as_of,
        current=timeline.name(timeline.last),
        previous=timeline.name(starts[-2]) if len(starts) > 1 else None,
        judged=timeline.name(timeline.judged) if timeline.judged else None,
        trend_metrics=trend_metrics,
        reference=_reference(timeline, usual),
        periods={
            timeline.name(start): _period(
                timeline,
                start,
                curves[tenure_of.get(start, versions[0]).version],
                is_fresh=start in fresh,
            ).replacing(features=features.get(start, {}))
            for start in starts
        },
        alerts=alerts,
        causes=ranked,
        diagnosis=causes.diagnosis(ranked),
        slices=list(_slices(in_force)),
        slice_changes=SliceChanges(timeline).changes(),
        versions=[
            described_version(each.version, each, usual) for each in versions if each.version
        ],
    )


def _curves(timeline: Timeline) -> IsotonicCurves:
    return {
        model: isotonic_curve(pooled_scores(timeline.in_reference(model)))
        for model in timeline.references
    }


def _features(timeline: Timeline) -> dict[date, dict[str, PeriodFeature]]:
    found: dict[date, dict[str, PeriodFeature]] = {}
    for name in timeline.monitor.features:
        feature = FeatureTimeline(timeline, name)
        series = feature.series()
        for start, record in feature.records.items():
            drift, rows = series.drift(start) if series else None, record.whole.rows
            found.setdefault(start, {})[name] = PeriodFeature(
                psi=drift.psi if drift else None, missing=rows[MISSING] / sum(rows)
            )
    return found


def _slices(baseline: Baseline) -> Iterator[WatchedSlice]:
    timeline, name_of = baseline.timeline, baseline.timeline.name
    for key in sorted({key for each in baseline.slices.values() for key in each.records}):
        column, value = key
        models: dict[str, dict[str, SliceSeries]] = {}
        for model, slices in baseline.slices.items():
            own = models[model] = {}
            for (other, metric), each in slices.metrics.items():
                if other == column and value in each.values:
                    own[metric] = SliceSeries(
                        reference=each.own[value].centre.value if value in each.own else None,
                        values={name_of(s): part.value for s, part in each.values[value].items()},
                    )
            if series := slices.drifts.get(key):
                values = {name_of(s): d.psi for s in series.periods if (d := series.drift(s))}
                own["psi"] = SliceSeries(reference=None, values=values)
        rows = {
            name_of(start): record.slices[column][value].rows
            for start, record in timeline.records.items()
            if value in record.slices.get(column, {})
        }
        yield WatchedSlice(slice=column, slice_value=value, rows=rows, models=models)


def _class_shares(timeline: Timeline, starts: Sequence[date]) -> dict[str, float]:
    shares = timeline.class_shares(starts)
    return dict(zip(timeline.schema.classes, shares.tolist(), strict=True)) if shares.any() else {}


def _period(timeline: Timeline, start: date, curves: IsotonicCurves, *, is_fresh: bool) -> Period:
    record, is_due = timeline.records.get(start), timeline.labels_are_due(start)
    blank = Period(
        start=start,
        end=periods.following(start, timeline.monitor.every) - periods.DAY,
        rows=record.rows if record else 0,
        labelled=record.labelled if record else 0,
        provisional=bool(record and record.labelled < record.rows and not is_due),
        labels_are_due=is_due,
        version=record.version if record else None,
        in_reference=start in timeline.reference,
        from_history=bool(record) and not is_fresh,
    )
    if record is None:
        return blank
    models = {}
    for name in (name for name in timeline.references if name in record.models):
        own, scores, curve = record.models[name], timeline.distributions[name], curves.get(name)
        drift = Drift.between(scores.periods[start], scores.reference)
        estimated = {}
        if curve and own.can_rank:
            estimated = estimated_metrics(own, curve, timeline.task)
        models[name] = PeriodModel(
            metrics=own.metrics,
            estimated=estimated,
            threshold=own.threshold.value,
            threshold_differs=timeline.threshold_differs(own, name),
            flagged_share=timeline.task.positive_share(timeline.task.answers([own])),
            psi=drift.psi if drift else None,
            score_shares=score_shares(timeline, name, scores.periods[start]),
        )
    sizes = timeline.class_sizes[start]
    return blank.replacing(
        positive_rate=timeline.task.positive_share(sizes),
        class_shares=_class_shares(timeline, [start]),
        models=models,
    )


def _is_reference_complete(timeline: Timeline) -> bool:
    monitor = timeline.monitor
    if not isinstance(monitor.reference, DateRange):
        return len(timeline.reference) == monitor.reference
    upcoming = periods.following(timeline.last, monitor.every)
    return not periods.reference_periods([upcoming], monitor)


def _reference(timeline: Timeline, usual: UsualRanges) -> Reference:
    records = [timeline.records[start] for start in timeline.reference]
    return Reference(
        periods=[timeline.name(start) for start in timeline.reference],
        complete=_is_reference_complete(timeline),
        rows=sum(record.rows for record in records),
        labelled=sum(record.labelled for record in records),
        usual=usual.of_the_data(),
        class_shares=_class_shares(timeline, timeline.reference),
        models=usual.of_models(timeline),
    )
