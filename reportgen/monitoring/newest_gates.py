"""Gates that need no label, measured on the newest period and not on the one that is judged."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from reportgen.config.gate import Gate
from reportgen.config.job import Job
from reportgen.core.estimate import Estimate, undefined
from reportgen.core.privacy import FEWEST_ROWS
from reportgen.evaluation.fairness import fairness_of
from reportgen.evaluation.gates.cases import Decisions, known_groups
from reportgen.evaluation.gates.worst_case import GatedModel, disparity_in
from reportgen.evaluation.slices import has_weight
from reportgen.result.breakdowns import reference_of
from reportgen.result.cases import Bound, Cases, GatedCases
from reportgen.result.model import Threshold
from reportgen.result.report import Evaluation
from reportgen.sample.fields import IsUnmatched, SliceValue
from reportgen.sample.partition import Partition
from reportgen.sample.rows import Sample, scored_rows, total_size
from reportgen.tasks.designs import AllLabelled
from reportgen.tasks.missing.outputs import gap_fields
from reportgen.tasks.registry import TASKS
from reportgen.tasks.task import Measurement, Settings

NEED_NO_LABEL = ("selection_rate", "selection_ratio", "coverage", "invalid_rate")


@dataclass(frozen=True)
class NewestPeriod:
    name: str
    rows: Sample | None  # whatever they lack; None if only the history holds them
    thresholds: Mapping[str, Threshold]
    review: Evaluation  # of the judged period
    job: Job

    def added_to_review(self) -> Evaluation:
        """Puts its estimates and cases in place of the judged period's, for the gates it can."""
        config, review = self.job.config, self.review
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
        rows = AllLabelled(self.rows)
        if gate.slice is None:
            yield self._measured(gate, model, rows)
        elif gate.compares_groups:
            yield from self._in_groups(gate, gate.slice, model, rows)
        else:
            names, small = rows.facts.slices[gate.slice], []
            partition = Partition(self.rows, SliceValue(gate.slice))
            for code, subset in partition.subsets():
                if total_size(subset).rows < (gate.min_rows or 0):  # unscored rows count too
                    small.append(code)
                    scored = AllLabelled(scored_rows(subset, model))
                    size = Decisions(scored, model, self.thresholds[model])
                    yield _skipped(model, names[code], size.of_kind("all"))
                else:
                    own = self._measured(gate, model, AllLabelled(subset))
                    yield own.replacing(slice_value=names[code])
            if small and total_size(rest := partition.subset(small)).rows >= (gate.min_rows or 0):
                own = self._measured(gate, model, AllLabelled(rest))
                yield own.replacing(pooled_slices=[names[code] for code in small])

    @cached_property
    def _with_gaps(self) -> dict[str, Measurement]:
        """Each model that may lack a usable output, on the rows that it scored."""
        assert self.rows
        facts, settings = self.rows.facts, Settings.of(self.job.config)
        return {
            model: TASKS[facts.task].measure(
                AllLabelled(scored_rows(self.rows, model)), model, settings, threshold=threshold
            )
            for model, threshold in self.thresholds.items()
            if gap_fields(facts, model, self.job.config.acknowledge)
        }

    @cached_property
    def _review_of_gaps(self) -> Evaluation:
        models = {name: each.result() for name, each in self._with_gaps.items()}
        return self.review.replacing(models=models)

    def _at_worst(self, gate: Gate, model: str) -> GatedModel | None:
        """What bounds the gate over the model's gaps, as in a review. None if it has none."""
        if model not in self._with_gaps:
            return None
        return GatedModel(gate, model, self._with_gaps, self._review_of_gaps, self.job)

    def _measured(self, gate: Gate, model: str, every: Sample) -> GatedCases:
        rows = scored_rows(every, model)
        settings, threshold = Settings.of(self.job.config), self.thresholds[model]
        metric, facts = settings.metrics[gate.metric], rows.facts
        estimate: Estimate | None = None
        if total_size(rows).rows < FEWEST_ROWS:
            estimate = undefined("too-few-rows")
        elif has_weight(rows):
            measured = TASKS[facts.task].measure(rows, model, settings, threshold=threshold)
            if gate.class_:
                index = facts.named[gate.class_]
                estimate = measured.per_class([index])[facts.classes[index]].get(gate.metric)
            else:
                estimate = measured.metrics.get(gate.metric)
        decisions = Decisions(rows, model, threshold).under(gate)
        counted = GatedCases(
            gate=0,
            model=model,
            cases=decisions.cases(metric),
            counts=decisions.counts(metric) if estimate and estimate.value is not None else None,
            estimate=estimate or undefined("no-labels"),
        )
        bounds = self._at_worst(gate, model) if estimate and estimate.value is not None else None
        return bounds.with_bounds(counted, every, every) if bounds else counted

    def _in_groups(
        self, gate: Gate, column: str, model: str, every: Sample
    ) -> Iterator[GatedCases]:
        settings, threshold = Settings.of(self.job.config), self.thresholds[model]
        rows, bounds = scored_rows(every, model), self._at_worst(gate, model)
        groups = known_groups(fairness_of(rows, model, threshold, settings, self.job)[column])
        if (reference := reference_of(groups)) is None:
            return
        values, partition = rows.facts.slices[column], Partition(rows, SliceValue(column))

        def size(*names: str) -> Cases:
            subset = partition.subset([values.index(name) for name in names])
            return Decisions(subset, model, threshold).of_kind("all")

        others = size(reference).replacing(among=reference)
        found = GatedCases(gate=0, model=model, cases=[], unchecked=self._ungrouped(column))

        def tested(names: list[str], ratio: Estimate) -> GatedCases:
            counted = found.replacing(cases=[size(*names), others], estimate=ratio)
            if bounds and any(name in groups for name in names):
                return bounds.with_group_bounds(counted, every, names, reference)
            return counted

        # Unscored rows count towards a group's size, so that losing rows cannot make it small.
        subsets = Partition(every, SliceValue(column)).subsets()
        sizes = {values[code]: total_size(subset).rows for code, subset in subsets}
        small = [name for name in sizes if name != reference and sizes[name] < (gate.min_rows or 0)]
        for name in dict.fromkeys([*groups, *sizes]):
            if name in small:
                yield _skipped(model, name, size(name))
            elif name != reference:
                ratio = groups[name].selection_ratio if name in groups else undefined("no-labels")
                yield tested([name], ratio).replacing(slice_value=name)
        if small and sum(sizes[name] for name in small) >= (gate.min_rows or 0):
            ratio = undefined("no-labels")
            if any(name in groups for name in small):
                ratio = disparity_in(rows, gate, (model, threshold), settings, small, reference)
            yield tested(small, ratio).replacing(pooled_slices=small)
        if bounds:  # the reference may be the best-treated group only because of what it lacks
            own = tested([reference], bounds.no_disparity)
            if any(each.worst != bounds.no_disparity for each in (own.unscored or {}).values()):
                yield own.replacing(slice_value=reference)

    def _ungrouped(self, column: str) -> dict[str, Bound] | None:
        """The rows that lack their group because the labels file lacks them. They have no bound."""
        assert self.rows
        facts = self.rows.facts
        if not (facts.has_unmatched and "" in facts.slices[column]):
            return None
        blank = self.rows.subset(SliceValue(column), [facts.slices[column].index("")])
        rows = round(float(total_size(blank.subset(IsUnmatched(), [True])).rows))
        return dict.fromkeys(("min", "max"), Bound(rows=rows, worst=None)) if rows else None


def _skipped(model: str, value: str, cases: Cases) -> GatedCases:
    """A slice under `min_rows`, which has no estimate."""
    return GatedCases(gate=0, model=model, slice_value=value, cases=[cases])
