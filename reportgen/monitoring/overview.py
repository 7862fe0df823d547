"""The monitoring part of a result: every period, the reference and the alerts."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import date

import numpy as np

from reportgen.config.monitor import DateRange
from reportgen.core.weights import Floats, WeightedCounts
from reportgen.monitoring import periods
from reportgen.monitoring.alerts import AlertRules
from reportgen.monitoring.blind_spots import BlindSpots, SliceChanges
from reportgen.monitoring.causes import Causes
from reportgen.monitoring.drift import Drift
from reportgen.monitoring.features import FeatureTimeline
from reportgen.monitoring.incidents import Bookkeeper, EarlierRuns, incidents_of
from reportgen.monitoring.monitored_task import MonitoredTask
from reportgen.monitoring.record import (
    NEGATIVE,
    POSITIVE,
    UNKNOWN,
    ModelRecord,
    PooledCounts,
    pooled_scores,
)
from reportgen.monitoring.timeline import Budget, Timeline
from reportgen.monitoring.usual_ranges import UsualRanges, described_version, score_shares
from reportgen.monitoring.versions import Baseline, Tenure, covers, tenures
from reportgen.result.comparison import Summary
from reportgen.result.model import Metrics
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
from reportgen.sample.facts import MISSING

# Performance expected from the scores while labels are missing.
#
# It assumes that a score still means what it meant in the reference. So it follows a shift in the
# population, and is blind to a model that has gone wrong.

IsotonicCurve = tuple[Floats, Floats]


def isotonic_curve(reference: PooledCounts) -> IsotonicCurve | None:
    """The chance of a positive at each score: isotonic regression (pool adjacent violators)."""
    known = reference.labelled()
    scores, place = np.unique(known.value, return_inverse=True)
    weight = known.counts.weight
    positives = np.bincount(place, weight * (known.outcome == POSITIVE))
    if not 0 < positives.sum() < weight.sum():
        return None
    blocks: list[tuple[float, float, int]] = []  # positives, weight, scores
    for block in zip(positives, np.bincount(place, weight), np.ones(len(scores), int), strict=True):
        found, size, span = block
        while blocks and blocks[-1][0] * size >= found * blocks[-1][1]:
            before = blocks.pop()
            found, size, span = found + before[0], size + before[1], span + before[2]
        blocks.append((found, size, span))
    rates = [found / size for found, size, _ in blocks]
    return scores, np.repeat(rates, [span for _, _, span in blocks])


def estimated_metrics(
    record: ModelRecord, curve: IsotonicCurve, task: MonitoredTask, *, use_labels: bool
) -> Metrics:
    """Each row counts as its chance of either outcome or, with `use_labels`, as its label."""
    table = PooledCounts.of([record.binned])
    if (is_labelled := table.outcome != UNKNOWN).all():
        return {}
    is_labelled &= use_labels
    chance = np.where(is_labelled, table.outcome, np.interp(table.value, *curve))
    positives = WeightedCounts.combine(lambda part: part * chance, table.counts)
    negatives = WeightedCounts.combine(lambda part: part * (1 - chance), table.counts)
    expected = PooledCounts(
        np.repeat([POSITIVE, NEGATIVE], len(chance)),
        np.tile(table.value, 2),
        WeightedCounts.concatenate(positives, negatives),
    )
    return task.expected_metrics(record, expected)


# What the config does about an alert: act on it, let it pass, or acknowledge it.


def with_response(alert: Alert, start: date, timeline: Timeline) -> Alert:
    """Marks whether the config acts on the alert, and whether it has acknowledged it."""
    monitor = timeline.monitor
    # An alert that is over stays acknowledged if it was so when its period ended.
    day = timeline.as_of if alert.current else periods.following(start, monitor.every)
    about = alert.kind, alert.model, alert.slice_value
    known = [each for each in monitor.acknowledge if day <= each.until and covers(each, *about)]
    return alert.replacing(
        since=alert.since or alert.period,
        acted_on=alert.kind in monitor.alerts.act_on,
        acknowledged=known[0].reason if known else None,
        acknowledged_until=known[0].until if known else None,
    )


IsotonicCurves = dict[str, IsotonicCurve | None]  # by model


def overview(
    timeline: Timeline,
    fresh: Collection[date],
    summary: Summary | None,
    blind_spots: BlindSpots,
    rescored: list[tuple[date, Alert]],
    earlier: EarlierRuns,
) -> Monitoring:
    """Tests every period for changes, ranks their causes, and describes the whole.

    `fresh` are the periods that came from the files and not from the history.
    """
    monitor, budget, versions = timeline.monitor, Budget(timeline), tenures(timeline)
    tenure_of = {start: tenure for tenure in versions for start in tenure.starts}
    rules = AlertRules(timeline, versions, budget)
    books = Bookkeeper(
        timeline,
        earlier,
        lambda a, start: (blind_spots if a.cause else rules).has_recovered(a, start),
    )
    raised = books.booked([*rules.alerts(), *blind_spots.alerts(), *rescored])
    found = [(s, with_response(alert, s, timeline)) for s, alert in (*raised, *books.kept(raised))]
    # A kept alert has no test in this run, by which its cause could be ranked.
    alerts, causes = [alert for _, alert in found], Causes(found[: len(raised)], tenure_of, budget)
    ranked = causes.ranked()

    headline = [name for name in summary.headline if name != "cost"] if summary else []
    alerted = [alert.metric for alert in alerts if alert.current and alert.kind == "performance"]
    trend_metrics = list(dict.fromkeys([*headline, *filter(None, alerted)]))
    usual = UsualRanges(budget, alerts, trend_metrics)

    starts = list(periods.between(min(timeline.records), timeline.last, monitor.every))
    # A version's scores mean what they meant in its own reference, and in no other.
    curves = {each.version: _curves(each.own.timeline) if each.own else {} for each in versions}
    features, latest = _features(timeline), max(tenure_of)
    in_force = tenure_of[latest].baseline(latest, "performance") or tenure_of[latest].latest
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
                tenure_of.get(start, versions[0]).latest.timeline,
                is_fresh=start in fresh,
            ).replacing(features=features.get(start, {}))
            for start in starts
        },
        alerts=alerts,
        incidents=incidents_of(alerts),
        causes=ranked,
        diagnosis=causes.diagnosis(ranked),
        slices=list(_slices(in_force, tenure_of)),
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


def _slices(baseline: Baseline, tenure_of: Mapping[date, Tenure]) -> Iterator[WatchedSlice]:
    timeline, name_of = baseline.timeline, baseline.timeline.name
    for key in sorted({key for each in baseline.slices.values() for key in each.records}):
        column, value = key
        models: dict[str, dict[str, SliceSeries]] = {}
        for model, slices in baseline.slices.items():
            own = models[model] = {}
            watched = {name: each for (c, name), each in slices.metrics.items() if c == column}
            if flagged := slices.flagged.get((column, None)):
                watched["flagged_share"] = flagged
            for metric, each in watched.items():
                if values := each.tested_values(value):
                    own[metric] = SliceSeries(
                        reference=each.own[value].centre.value if value in each.own else None,
                        values={name_of(start): values[start] for start in sorted(values)},
                    )
            drifts = {
                name_of(start): drift.psi
                for start, tenure in tenure_of.items()
                if (series := tenure.latest.slices[model].drifts.get(key))
                if (drift := series.drift(start))
            }
            if drifts:
                own["psi"] = SliceSeries(reference=None, values=dict(sorted(drifts.items())))
        rows = {
            name_of(start): record.slices[column][value].rows
            for start, record in timeline.records.items()
            if value in record.slices.get(column, {})
        }
        if any(models.values()):
            yield WatchedSlice(slice=column, slice_value=value, rows=rows, models=models)


def _class_shares(timeline: Timeline, starts: Sequence[date]) -> dict[str, float]:
    shares = timeline.class_shares(starts)
    return dict(zip(timeline.schema.classes, shares.tolist(), strict=True)) if shares.any() else {}


def _period(
    timeline: Timeline, start: date, curves: IsotonicCurves, of_version: Timeline, *, is_fresh: bool
) -> Period:
    """`of_version` has the reference that the period's scores are compared with."""
    record, is_due = timeline.records.get(start), timeline.labels_are_due(start)
    blank = Period(
        start=start,
        end=periods.following(start, timeline.monitor.every) - periods.DAY,
        rows=record.rows if record else 0,
        labelled=record.labelled if record else 0,
        provisional=bool(record and record.labelled < record.rows and not is_due),
        labels_are_due=is_due,
        labels_complete=timeline.labels_complete(start),
        version=record.version if record else None,
        in_reference=start in timeline.reference,
        from_history=bool(record) and not is_fresh,
    )
    if record is None:
        return blank
    models = {}
    for name in (name for name in timeline.references if name in record.models):
        own, scores, curve = record.models[name], of_version.distributions[name], curves.get(name)
        drift = Drift.between(scores.periods[start], scores.reference)
        estimated = {}
        if curve and own.can_rank:
            # If one class is known sooner, the rows that still wait are not as their scores say.
            is_fair = blank.labels_complete or timeline.labels_look_fair(start)
            estimated = estimated_metrics(own, curve, timeline.task, use_labels=is_fair)
        models[name] = PeriodModel(
            metrics=own.metrics,
            estimated=estimated,
            threshold=own.threshold.value,
            threshold_differs=timeline.threshold_differs(own, name),
            flagged_share=timeline.task.positive_share(timeline.task.answers([own])),
            psi=drift.psi if drift else None,
            score_shares=score_shares(of_version, name, scores.periods[start]),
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
