"""A model's versions: which reference each period is tested against."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property

from reportgen.monitoring.slices import SliceTimeline
from reportgen.monitoring.timeline import Timeline


@dataclass(frozen=True)
class Baseline:
    """The timeline as read against one version's reference."""

    timeline: Timeline
    version: str | None

    @cached_property
    def slices(self) -> dict[str, SliceTimeline]:
        return {model: SliceTimeline(self.timeline, model) for model in self.timeline.references}


@dataclass(frozen=True)
class Tenure:
    """The periods that one version scored."""

    version: str | None
    starts: list[date]
    inherited: Baseline | None  # in force when it came; None for the first version
    own: Baseline | None  # None until it has as many periods as the config's reference

    def baseline(self, start: date, *, needs_labels: bool) -> Baseline | None:
        """What a period is tested against. Scores are never held to another version's."""
        if self.own and start > self.own.timeline.reference[-1]:
            has_labels = all(each.metrics for each in self.own.timeline.references.values())
            if has_labels or not needs_labels or not self.inherited:
                return self.own
        if needs_labels and self.inherited and start > self.inherited.timeline.reference[-1]:
            return self.inherited
        return None

    def stretches(self, *, needs_labels: bool) -> Iterator[tuple[Baseline, list[date]]]:
        """Each baseline, with the periods that are tested against it."""
        for baseline in filter(None, (self.inherited, self.own)):
            tested = [
                s for s in self.starts if self.baseline(s, needs_labels=needs_labels) is baseline
            ]
            if tested:
                yield baseline, tested

    @property
    def latest(self) -> Baseline:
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
    for version, own in starts.items():
        if found:
            inherited = found[before[own[0]]]
            baseline = inherited.baseline(own[0], needs_labels=True) or inherited.latest
            found[version] = Tenure(version, own, baseline, _own_baseline(timeline, version, own))
        else:
            found[version] = Tenure(version, own, None, Baseline(timeline, version))
    return list(found.values())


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
            if start in records and timeline.labels_are_due(start) is not False
        ]
        metrics = timeline.task.pooled_metrics(own, record.threshold)
        references[model] = record.replacing(metrics=metrics)
    return Baseline(replace(timeline, reference=reference, references=references), version)
