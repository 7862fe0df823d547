"""Gates that need no label, measured on the newest period and not on the one that is judged."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from reportgen.config.gate import Gate
from reportgen.config.job import Job
from reportgen.core.estimate import Estimate, undefined
from reportgen.evaluation.cases import Decisions, known_groups
from reportgen.evaluation.fairness import fairness_of
from reportgen.evaluation.slices import has_weight
from reportgen.evaluation.worst_case import disparity_in
from reportgen.result.breakdowns import reference_of
from reportgen.result.cases import Cases, GatedCases
from reportgen.result.model import Threshold
from reportgen.result.report import Evaluation
from reportgen.sample.fields import SliceValue
from reportgen.sample.partition import Partition
from reportgen.sample.rows import Sample, scored_rows, total_size
from reportgen.tasks.designs import AllLabelled
from reportgen.tasks.registry import TASKS
from reportgen.tasks.task import Settings

NEED_NO_LABEL = ("selection_rate", "selection_ratio", "coverage", "invalid_rate")


@dataclass(frozen=True)
class NewestPeriod:
    name: str
    rows: Sample | None  # labelled or not; None if only the history holds them
    thresholds: Mapping[str, Threshold]
    job: Job

    def added_to(self, review: Evaluation) -> Evaluation:
        """Puts its estimates and cases in place of the judged period's, for the gates it can."""
        config = self.job.config
        own = [
            each.replacing(gate=number, period=self.name)
            for number, gate in enumerate(config.gates)
            if gate.metric in NEED_NO_LABEL and gate.max_drop is None
            for model in config.models_under(gate)
            for each in [*self._places(gate, model)] or [self._not_measured(model)]
        ]
        taken = {each.gate for each in own}
        others = [each for each in review.gated_cases if each.gate not in taken]
        return review.replacing(gated_cases=others + own)

    def _not_measured(self, model: str) -> GatedCases:
        """The rows are gone, or they have no group to compare with the reference group."""
        estimate = undefined("rows-gone") if self.rows is None else Estimate(value=None)
        return GatedCases(gate=0, model=model, cases=[], estimate=estimate)

    def _places(self, gate: Gate, model: str) -> Iterator[GatedCases]:
        """All rows, or each slice and then those under `min_rows` as one."""
        if self.rows is None:
            return
        rows = AllLabelled(scored_rows(self.rows, model))
        if gate.slice is None:
            yield self._measured(gate, model, rows)
        elif gate.compares_groups:
            yield from self._in_groups(gate, gate.slice, model, rows)
        else:
            names, small = rows.facts.slices[gate.slice], []
            partition = Partition(scored_rows(self.rows, model), SliceValue(gate.slice))
            for code, subset in partition.subsets():
                if total_size(subset).rows < (gate.min_rows or 0):
                    small.append(code)
                    size = Decisions(AllLabelled(subset), model, self.thresholds[model])
                    yield _skipped(model, names[code], size.of_kind("all"))
                else:
                    own = self._measured(gate, model, AllLabelled(subset))
                    yield own.replacing(slice_value=names[code])
            if small and total_size(rest := partition.subset(small)).rows >= (gate.min_rows or 0):
                own = self._measured(gate, model, AllLabelled(rest))
                yield own.replacing(pooled_slices=[names[code] for code in small])

    def _measured(self, gate: Gate, model: str, rows: Sample) -> GatedCases:
        settings, threshold = Settings.of(self.job.config), self.thresholds[model]
        metric, facts = settings.metrics[gate.metric], rows.facts
        estimate: Estimate | None = None
        if has_weight(rows):
            measured = TASKS[facts.task].measure(rows, model, settings, threshold=threshold)
            if gate.class_:
                index = facts.named[gate.class_]
                estimate = measured.per_class([index])[facts.classes[index]].get(gate.metric)
            else:
                estimate = measured.metrics.get(gate.metric)
        decisions = Decisions(rows, model, threshold).under(gate)
        return GatedCases(
            gate=0,
            model=model,
            cases=decisions.cases(metric),
            counts=decisions.counts(metric),
            estimate=estimate or undefined("no-labels"),
        )

    def _in_groups(self, gate: Gate, column: str, model: str, rows: Sample) -> Iterator[GatedCases]:
        settings, threshold = Settings.of(self.job.config), self.thresholds[model]
        groups = known_groups(fairness_of(rows, model, threshold, settings, self.job)[column])
        if (reference := reference_of(groups)) is None:
            return
        partition = Partition(rows, SliceValue(column))

        def size(*names: str) -> Cases:
            subset = partition.subset([rows.facts.slices[column].index(name) for name in names])
            return Decisions(subset, model, threshold).of_kind("all")

        found, others = GatedCases(gate=0, model=model, cases=[]), size(reference)
        others, small = others.replacing(among=reference), []
        for name, group in groups.items():
            if name != reference and group.rows < (gate.min_rows or 0):
                small.append(name)
                yield _skipped(model, name, size(name))
            elif name != reference:
                ratio = group.selection_ratio
                yield found.replacing(slice_value=name, cases=[size(name), others], estimate=ratio)
        if small and (together := size(*small)).rows >= (gate.min_rows or 0):
            ratio = disparity_in(rows, gate, (model, threshold), settings, small, reference)
            yield found.replacing(pooled_slices=small, cases=[together, others], estimate=ratio)


def _skipped(model: str, value: str, cases: Cases) -> GatedCases:
    """A slice under `min_rows`, which has no estimate."""
    return GatedCases(gate=0, model=model, slice_value=value, cases=[cases])
