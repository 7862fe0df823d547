"""A model's versions: which reference each period is tested against."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property

from reportgen.config.monitor import Acknowledgement, AlertKind
from reportgen.monitoring import periods
from reportgen.monitoring.control_limits import Series
from reportgen.monitoring.drift import DriftSeries
from reportgen.monitoring.falls import harm
from reportgen.monitoring.slices import SliceTimeline
from reportgen.monitoring.timeline import Timeline
from reportgen.sources.spelling import slice_key

# These are tested across versions. Scores are never held to another version's.
HANDED_ON: tuple[AlertKind, ...] = ("performance", "flag_rate")


@dataclass(frozen=True)
class Baseline:
    """The timeline as read against one version's reference. Each property is by model."""

    timeline: Timeline
    version: str | None

    @cached_property
    def slices(self) -> dict[str, SliceTimeline]:
        return {model: SliceTimeline(self.timeline, model) for model in self.timeline.references}

    @cached_property
    def metrics(self) -> dict[str, dict[str, Series]]:
        """The watched metrics that the reference has a value of."""
        timeline, watched = self.timeline, self.timeline.task.watched_metrics
        return {
            model: {name: series for name in watched if (series := timeline.metric(model, name))}
            for model in timeline.references
        }

    @cached_property
    def flagged(self) -> dict[str, dict[str | None, Series]]:
        return {model: self.timeline.flagged_shares(model) for model in self.timeline.references}

    @cached_property
    def drifts(self) -> dict[str, DriftSeries | None]:
        return {model: self.timeline.score_drift(model) for model in self.timeline.references}


@dataclass(frozen=True)
class Tenure:
    """The periods that one version scored."""

    version: str | None
    starts: list[date]
    own: Baseline | None  # None until it has as many periods as the config's reference
    # By kind of alert, what was in force when it came. Empty for the first version.
    taken_over: Mapping[AlertKind, Baseline] = field(default_factory=dict)
    held_back: frozenset[AlertKind] = frozenset()  # the kinds for which `own` does not count

    @property
    def inherited(self) -> Baseline | None:
        """What its performance was first tested against; None for the first version."""
        return self.taken_over.get("performance")

    def baseline(self, start: date, kind: AlertKind) -> Baseline | None:
        """What a period is tested against for this kind of alert."""
        own = None if kind in self.held_back else self.own
        for baseline in filter(None, (own, self.taken_over.get(kind))):
            if start > baseline.timeline.reference[-1]:
                return baseline
        return None

    def stretches(self, kind: AlertKind) -> Iterator[tuple[Baseline, list[date]]]:
        """Each baseline, with the periods that are tested against it."""
        for baseline in filter(None, (self.taken_over.get(kind), self.own)):
            if tested := [s for s in self.starts if self.baseline(s, kind) is baseline]:
                yield baseline, tested

    @property
    def latest(self) -> Baseline:
        """What its scores are described against, tested or not."""
        baseline = self.own or self.inherited
        assert baseline, "the first version has the config's reference"
        return baseline


def tenures(timeline: Timeline) -> list[Tenure]:
    """Each version's periods from the reference on, in the order in which the versions came."""
    # A period that names no version has that of the one before it, or else the first named.
    version = next((each.version for each in timeline.records.values() if each.version), None)
    version_of, starts = {}, dict[str | None, list[date]]()
    for start, record in timeline.records.items():
        version = record.version or version
        if start >= timeline.reference[0]:
            version_of[start] = version
            starts.setdefault(version, []).append(start)
    found: dict[str | None, Tenure] = {}
    before = dict(zip(list(version_of)[1:], version_of.values(), strict=False))
    for version, scored in starts.items():
        if not found:
            found[version] = Tenure(version, scored, Baseline(timeline, version))
            continue
        previous = found[before[scored[0]]]
        taken_over = {
            kind: previous.baseline(scored[0], kind) or previous.inherited or previous.latest
            for kind in HANDED_ON
        }
        own = _own_baseline(timeline, version, scored)
        held_back = _held_back(own.timeline, taken_over["performance"]) if own else frozenset()
        found[version] = Tenure(version, scored, own, taken_over, held_back)
    return list(found.values())


def covers(
    known: Acknowledgement, kind: AlertKind, model: str | None, slice_value: str | None
) -> bool:
    """Whether the acknowledgement is about such an alert, whatever its date."""
    if known.slice_value and slice_key(known.slice_value) != slice_key(slice_value or ""):
        return False
    return known.kind == kind and known.model in (None, model)


def _held_back(own: Timeline, inherited: Baseline) -> frozenset[AlertKind]:
    """The kinds of alert for which a version's first periods may not become its reference.

    Their labels must show it to be no worse, unless the config has acknowledged the change for at
    least as long as those periods last.
    """
    end = periods.following(own.reference[-1], own.monitor.every)

    def is_acknowledged(kind: AlertKind, model: str, slice_value: str | None = None) -> bool:
        return any(
            each.until >= end and covers(each, kind, model, slice_value)
            for each in own.monitor.acknowledge
        )

    is_judged = (inherited.timeline.judged or date.min) >= own.reference[-1]
    has_labels = is_judged and all(each.metrics for each in own.references.values())
    worse = _worse_in(inherited, list(own.reference))
    if has_labels and all(is_acknowledged("performance", *place) for place in worse):
        return frozenset()
    flags_are_known = all(is_acknowledged("flag_rate", model) for model in own.references)
    return frozenset(["performance"] if flags_are_known else HANDED_ON)


def _worse_in(baseline: Baseline, starts: list[date]) -> Iterator[tuple[str, str | None]]:
    """Each model, on all rows (None) or in a slice, that these periods show to be worse."""
    timeline = baseline.timeline
    tail = (1 - timeline.settings.confidence.level) / 2
    for model, slices in baseline.slices.items():
        whole = [(None, name, series) for name, series in baseline.metrics[model].items()]
        in_slices = [
            (value, name, series)
            for (_, name), column in slices.metrics.items()
            for value, series in column.own.items()
        ]
        for tests in (whole, in_slices):
            for value, name, series in tests:
                if not (seen := series.among(starts)):
                    continue
                limits, usual = series.limits_before(starts[0]), series.centre.value
                size = harm(timeline, None if value else model, name, limits.mean(seen)[0], usual)
                p_value = limits.p_value(seen, timeline.worse_direction(name))
                if size >= timeline.monitor.alerts.performance and p_value * len(tests) < tail:
                    yield model, value


def _own_baseline(timeline: Timeline, version: str | None, starts: list[date]) -> Baseline | None:
    reference = starts[: len(timeline.reference)]
    if len(reference) < len(timeline.reference):
        return None
    references = {}
    for model, record in timeline.references.items():
        records = timeline.of_model(model)
        own = [
            records[start]
            for start in reference
            if start in records and timeline.labels_complete(start)
        ]
        metrics = timeline.task.pooled_metrics(own, record.threshold)
        references[model] = record.replacing(metrics=metrics)
    return Baseline(replace(timeline, reference=reference, references=references), version)
