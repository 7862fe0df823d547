"""Counts the rows that each gate rests on, and measures the small slices that it tests as one."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from reportgen.config.gate import Gate, same_sample
from reportgen.config.inputs import CROSS
from reportgen.config.job import Job
from reportgen.config.names import PSI
from reportgen.config.schema import Config
from reportgen.core.estimate import undefined
from reportgen.core.weights import Bools
from reportgen.evaluation.gates.pooled import (
    gate_pooling,
    pooled_limits,
    with_pooled_bounds,
    with_pooled_estimates,
    with_pooled_strays,
)
from reportgen.evaluation.gates.worst_case import GatedModel
from reportgen.evaluation.slices import has_weight
from reportgen.metrics.count_formulas import ProportionMetric
from reportgen.metrics.metric import Metric, RowKind
from reportgen.metrics.partial_roc import OperatingMetric
from reportgen.result.breakdowns import Groups, has_unknown_group, reference_of
from reportgen.result.cases import Cases, Counts, GatedCases
from reportgen.result.data import RowAccount
from reportgen.result.model import Threshold
from reportgen.result.report import Evaluation
from reportgen.sample.fields import AnswerCode, Cluster, SampleName, SliceValue
from reportgen.sample.partition import Partition
from reportgen.sample.rows import (
    GroupedRows,
    Sample,
    judged_rows,
    labelled_rows,
    scored_rows,
    total_size,
)
from reportgen.tasks.binary.decision_rule import DecisionRule
from reportgen.tasks.binary.estimates import BinaryEstimates
from reportgen.tasks.binary.operating_points import OperatingPoint
from reportgen.tasks.designs import WithClusters
from reportgen.tasks.missing.outputs import gap_fields
from reportgen.tasks.missing.slices import unnamed_slices
from reportgen.tasks.registry import TASKS
from reportgen.tasks.task import Measurement, Settings

# How many rows of each kind one model has in one sample.


@dataclass(frozen=True)
class Decisions:
    """One model's answers on some rows, for one class against the rest or, with None, for all."""

    sample: Sample
    model: str
    threshold: Threshold
    of_class: int | None = None

    def under(self, gate: Gate) -> "Decisions":
        """For the class that the gate names, and by default the positive one."""
        facts = self.sample.facts
        return replace(self, of_class=facts.named[gate.class_] if gate.class_ else facts.positive)

    def on(self, subset: Sample) -> "Decisions":
        return replace(self, sample=subset)

    def at_threshold_of(self, metric: Metric, settings: Settings) -> "Decisions":
        """At the metric's own threshold on these rows, if it has one."""
        can_rank = self.sample.facts.outputs[self.model].can_rank
        if not (isinstance(metric, OperatingMetric) and can_rank and has_weight(self.sample)):
            return self
        usual = BinaryEstimates(self.sample, DecisionRule.of(self.model, self.threshold), settings)
        return replace(self, threshold=OperatingPoint.of(metric, usual).stated)

    def cases(self, metric: Metric) -> list[Cases]:
        """The rows that the metric rests on and, if it is a rate, those of its denominator."""
        kinds = dict.fromkeys(self._kind(kind, metric) for kind in metric.rests_on)
        fewest = dict(metric.fewest_cases)
        found = [self.of_kind(kind).replacing(needed=fewest.get(kind)) for kind in kinds]
        if metric.denominator is None:
            return found
        kind = self._kind(metric.denominator, metric)
        return [*found, self.of_kind(kind).replacing(is_denominator=True)]

    def counts(self, metric: Metric) -> Counts | None:
        """The rows in the numerator and the denominator of a rate of the confusion matrix."""
        task = TASKS[self.sample.facts.task]
        metric = metric.base if isinstance(metric, OperatingMetric) else metric
        if not isinstance(metric, ProportionMetric):
            return None
        if self.of_class is not None:
            rows, is_positive, is_flagged = self._sides
            counted, rest = metric.split(rows.weights.by(~is_positive * 2 + ~is_flagged, 4))
            return Counts(
                counted=round(float(counted.rows)), rows=round(float((counted + rest).rows))
            )
        if task.classes_overlap or not metric.has_overall_value:
            return None
        rows, is_wrong = self._members("errors")
        right, wrong = rows.weights.by(is_wrong.astype(np.int8), 2).rows
        return Counts(counted=round(right), rows=round(right + wrong))

    def of_kind(self, kind: RowKind) -> Cases:
        """The rows of one kind, and what they are worth under weights and clusters."""
        facts = self.sample.facts
        rows, inside = self._members(kind)
        size = rows.weights.by(inside.astype(np.int8), 2)[1:]
        count, effective = round(size.rows[0]), round(size.effective_rows, 6)
        cases = Cases(of=kind, label=None, rows=count, worth=count)
        if effective < count:
            cases = cases.replacing(worth=effective, unit="effective_rows")
        if facts.clusters is not None:
            weighs = rows.weights.counts(len(inside)).weight > 0
            if (clusters := len(np.unique(rows[Cluster()][inside & weighs]))) <= cases.worth:
                cases = cases.replacing(worth=clusters, unit="clusters")
        if self.of_class is None or kind not in ("positives", "negatives", "flagged", "unflagged"):
            return cases
        if kind == "negatives" and facts.positive is not None:
            return cases.replacing(of="positives", label=facts.classes[1 - self.of_class])
        return cases.replacing(label=facts.classes[self.of_class])

    def _kind(self, kind: RowKind, metric: Metric) -> RowKind:
        """An average rests on all rows or, if a row may have none of its classes, on the others."""
        if self.of_class is not None or kind in ("answered", "errors"):
            return kind
        facts = self.sample.facts
        is_partial = TASKS[facts.task].classes_overlap or (metric.averaged and facts.unaveraged)
        return kind if is_partial and kind in ("positives", "flagged") else "all"

    @cached_property
    def _sides(self) -> tuple[GroupedRows, Bools, Bools]:
        task = TASKS[self.sample.facts.task]
        return task.sides(WithClusters(self.sample), self.model, self.threshold, self.of_class)

    def _members(self, kind: RowKind) -> tuple[GroupedRows, Bools]:
        facts, abstained = self.sample.facts, AnswerCode(self.model, "abstained")
        if kind == "answered" and abstained in facts.answer_codes:
            rows = WithClusters(self.sample).grouped_rows(abstained)
            return rows, rows[abstained] == 0
        if kind == "all":
            rows = WithClusters(self.sample).grouped_rows()
            return rows, np.ones(len(rows.label), bool)
        if kind in ("answered", "errors"):
            task = TASKS[facts.task]
            rows, answers = task.answers(WithClusters(self.sample), self.model, self.threshold)
            # The second index past the classes is an abstention.
            return rows, answers != (rows.label if kind == "errors" else len(facts.classes) + 1)
        rows, is_positive, is_flagged = self._sides
        inside = is_positive if kind in ("positives", "negatives") else is_flagged
        return rows, inside if kind in ("positives", "flagged") else ~inside


# The slices that a gate does not test one by one.


def small_slices(
    gate: Gate, rows: Mapping[str, int], account: RowAccount, *, but: str | None = None
) -> dict[str, int]:
    """The size of each slice that is under the gate's `min_rows`. `rows` are those evaluated.

    Unscored rows count towards a slice's size, as do all those of a slice that has none left, so
    that losing rows cannot make a slice small. `but` is a reference group, which is always needed.
    """
    unscored = account.unscored_by_slice.get(gate.slice or "", {})
    sizes = {value: rows.get(value, 0) + unscored.get(value, 0) for value in (*rows, *unscored)}
    sizes = emptied_slices(gate, rows, account) | sizes
    least = gate.min_rows or 0
    return {value: size for value, size in sizes.items() if size < least and value != but}


def emptied_slices(gate: Gate, rows: Mapping[str, int], account: RowAccount) -> dict[str, int]:
    """The values of the gate's column that lost all their rows, with the number lost."""
    unscored = account.unscored_by_slice.get(gate.slice or "", {})
    unlabelled = account.unlabelled_by_slice.get(gate.slice or "", {})
    values = {*unscored, *unlabelled} - set(rows) if rows else set()
    values = {each for each in values if each in unscored or not _could_be_among(each, rows)}
    return {value: unscored.get(value, 0) + unlabelled.get(value, 0) for value in sorted(values)}


def _could_be_among(value: str, slices: Iterable[str]) -> bool:
    """Whether a slice value fits one of these, if its empty parts may stand for anything.

    A row that the labels file lacks has no value in that file's columns, nor has a footnote.

    >>> [_could_be_among(value, ["east × f"]) for value in ("east × ", "west × ", " × ")]
    [True, False, True]
    """
    parts = value.split(CROSS)
    return "" in parts and any(
        all(own in ("", other) for own, other in zip(parts, each.split(CROSS), strict=False))
        for each in slices
    )


def are_tested_together(gate: Gate, small: Mapping[str, int], account: RowAccount) -> bool:
    """Whether the small slices reach `min_rows` between them, their unlabelled rows included."""
    unlabelled = account.unlabelled_by_slice.get(gate.slice or "", {})
    rows = sum(size + unlabelled.get(value, 0) for value, size in small.items())
    return bool(small) and rows >= (gate.min_rows or 0)


# The cases of each gate: by model and, if it has a column, by slice.


def with_gated_cases(
    review: Evaluation,
    everything: Sample,
    measured: Mapping[str, Measurement],
    job: Job,
    expected_prevalence: float | None = None,
) -> Evaluation:
    """Adds the cases of every gate. `everything` holds the rows of all samples, whatever they lack.

    `measured` has each model on its own rows. A monitor's rows are production's, so it gives no
    `expected_prevalence`.
    """
    facts, judged, found = everything.facts, judged_rows(everything), []

    def sample_of(gate: Gate) -> int | None:
        named = (
            at for at, each in enumerate(facts.samples) if same_sample(gate.sample or "", each)
        )
        return next(named, facts.judged_sample) if gate.sample else facts.judged_sample

    def rows_of(index: int | None) -> Sample:
        is_judged = index is None or index == facts.judged_sample
        return judged if is_judged else everything.subset(SampleName(), [index or 0])

    for number, gate in enumerate(job.config.gates):
        for name in job.config.models_under(gate):
            counter = _Counter(
                gate, name, measured, review, job, number, expected_prevalence=expected_prevalence
            )
            rows = rows_of(index := sample_of(gate))
            if gate.metric == PSI:
                both = (index or 0, facts.reference_sample or 0)
                found.append(_of_psi(counter, {facts.samples[at]: rows_of(at) for at in both}))
            elif gate.compares_groups:
                found += _in_groups(counter, rows)
            elif gate.slice:
                found += _in_slices(counter, counter.restated(rows))
            else:
                counted = counter.on_whole(rows, is_judged=rows is judged)
                if gate.against_sample:
                    other = counter.from_other_side()
                    rows = rows_of(sample_of(other.gate))
                    against = other.on_whole(rows, is_judged=rows is judged, is_tabled=False)
                    counted = counted.replacing(against=against)
                found.append(counted)
    return review.replacing(gated_cases=found)


def _lacks(rows: Sample) -> bool:
    """Whether any row may lack its label or a usable output."""
    facts = rows.facts
    has_gaps = any(gap_fields(facts, model, ()) for model in facts.outputs)
    return facts.has_unlabelled or has_gaps or bool(facts.masked_classes)


def stored_cases(config: Config, decisions: Mapping[str, Decisions]) -> Iterator[GatedCases]:
    """The cases of the gates on all rows, from each model's counts in a monitor's history.

    The history keeps no clusters, so with those it shows nothing.
    """
    for number, gate in enumerate(config.gates):
        if gate.slice or gate.metric == PSI or config.labels.cluster:
            continue
        metric = config.metric_set[gate.metric]
        for name in filter(decisions.__contains__, config.models_under(gate)):
            if gate.counts_flips:  # the history keeps each model's counts apart
                yield GatedCases(gate=number, model=name, cases=[], estimate=undefined("rows-gone"))
                continue
            own = decisions[name].under(gate).at_threshold_of(metric, Settings.of(config))
            yield GatedCases(
                gate=number, model=name, cases=own.cases(metric), counts=own.counts(metric)
            )


@dataclass(frozen=True)
class _Counter(GatedModel):
    """Counts for one gate and one model, on whichever rows it is given."""

    number: int

    def decisions(self, sample: Sample, model: str | None = None) -> Decisions:
        name = model or self.model
        return Decisions(sample, name, self.review.models[name].threshold).under(self.gate)

    def on(self, rows: Sample, *, is_whole: bool = False, is_pooled: bool = False) -> GatedCases:
        """The cases among the rows that have a label, and the outputs that the gate rests on."""
        sample = scored_rows(self.tested_rows(rows), *self.models)
        counted = self._counted(sample)
        if pooling := gate_pooling(self):
            limits = pooled_limits(self, pooling, counted, rows, is_whole=is_whole)
            # Only the groups that have a value are evidence for it.
            used = sorted({at for each in limits.values() for at in each.used})
            by = next(iter(limits.values())).pooling.by
            counted = self._counted(sample.subset(by, used)) if used else counted
            return with_pooled_estimates(counted, limits)
        is_tabled = not (
            self.gate.counts_flips or is_pooled or rows.facts.unscored_models or self.prevalence
        )
        return counted if is_tabled else self.with_estimates(counted, rows, is_whole=is_whole)

    def with_bounds(self, counted: GatedCases, rows: Sample, unlabelled: Sample) -> GatedCases:
        bounded = super().with_bounds(counted, rows, unlabelled)
        if (bounded.unscored or bounded.unlabelled) and (pooling := gate_pooling(self)):
            limits = pooled_limits(self, pooling, counted, rows, is_whole=False)
            return with_pooled_bounds(bounded, limits, unlabelled)
        return bounded

    def with_strays(self, counted: GatedCases, rows: Sample, slices: list[int]) -> GatedCases:
        bounded = super().with_strays(counted, rows, slices)
        if bounded.unsliced and (pooling := gate_pooling(self)):
            own = rows.subset(SliceValue(self.gate.slice or ""), slices)
            limits = pooled_limits(self, pooling, counted, own, is_whole=False)
            return with_pooled_strays(bounded, limits, rows, slices)
        return bounded

    def _counted(self, sample: Sample) -> GatedCases:
        metric, own = self.settings.metrics[self.gate.metric], self.decisions(sample)
        own = own.at_threshold_of(metric, self.settings)
        baseline = self.decisions(sample, self.review.baseline)
        if self.gate.is_paired:
            baseline = baseline.at_threshold_of(metric, self.settings)
        return GatedCases(
            gate=self.number,
            model=self.model,
            cases=own.cases(metric),
            prevalence=self.prevalence,
            counts=own.counts(metric),
            baseline_counts=baseline.counts(metric) if self.gate.is_paired else None,
        )

    def on_whole(self, rows: Sample, *, is_judged: bool, is_tabled: bool = True) -> GatedCases:
        """The cases of a whole sample, with the worst cases if it lacks anything."""
        rows = self.restated(rows)
        counted = self.on(rows, is_whole=is_judged, is_pooled=not is_tabled)
        return self.with_bounds(counted, rows, rows) if _lacks(rows) else counted

    def from_other_side(self) -> "_Counter":
        """For the sample that a fall is measured from, where a better value threatens the gate."""
        kind = "max" if self.limits["max_drop"].is_floor else "min"
        changes = dict.fromkeys(("min", "max", "max_drop", "against"), None) | {
            kind: 0.0,
            "sample": self.gate.against_sample,
        }
        return replace(self, gate=self.gate.model_copy(update=changes))


def _of_psi(counter: _Counter, samples: Mapping[str, Sample]) -> GatedCases:
    own, other = (
        counter.decisions(scored_rows(each, counter.model)).of_kind("all")
        for each in samples.values()
    )
    cases = [own, other.replacing(among=list(samples)[1])]
    counted = GatedCases(gate=counter.number, model=counter.model, cases=cases)
    return counter.with_psi_bound(counted, samples)


def _in_slices(counter: _Counter, sample: Sample) -> Iterator[GatedCases]:
    gate, column, review = counter.gate, counter.gate.slice or "", counter.review
    sizes = {name: each.rows for name, each in review.models[counter.model].slices[column].items()}
    small = small_slices(gate, sizes, review.data.account)
    names, partition = sample.facts.slices[column], Partition(sample, SliceValue(column))

    def has_rows(codes: list[int]) -> bool:
        own = scored_rows(labelled_rows(partition.subset(codes)), *counter.models)
        return bool(total_size(own).rows)

    present = [code for code, _ in partition.subsets()]
    codes = [code for code in present if not _lacks(sample) or has_rows([code])]
    unnamed = unnamed_slices(names)
    unplaced = {code: unnamed[names[code]] for code in present if names[code] in unnamed}

    def cases_of(own: list[int], *, is_pooled: bool = False) -> GatedCases:
        counted = counter.on(partition.subset(own), is_pooled=is_pooled)
        named = [names[code] for code in own if code not in unplaced]
        fitting = {code for code, name in unplaced.items() if _could_be_among(name, named)}
        with_fitting = partition.subset(sorted({*own, *fitting}))
        if fitting & set(codes):
            counted = counter.with_strays(counted, with_fitting, own)
        if not _lacks(sample):
            return counted
        with_unscored = partition.subset(sorted({*own, *fitting - set(codes)}))
        return counter.with_bounds(counted, with_unscored, with_fitting)

    for code in codes:
        if names[code] not in small:
            yield cases_of([code]).replacing(slice_value=names[code])
    pooled = [code for code, name in enumerate(names) if name in small]
    if set(pooled) & set(codes) and are_tested_together(gate, small, review.data.account):
        yield cases_of(pooled, is_pooled=True)


def _in_groups(counter: _Counter, sample: Sample) -> Iterator[GatedCases]:
    """A ratio or a gap rests on the rows of the group, and on those of the reference group."""
    gate, review, facts = counter.gate, counter.review, sample.facts
    column, scored = gate.slice or "", scored_rows(sample, counter.model)
    groups = known_groups((review.models[counter.model].fairness or {}).get(column, {}))
    if (reference := reference_of(groups)) is None:
        return
    whole, limit = counter.decisions(scored), next(iter(counter.limits.values()))
    if whole.of_class is None:
        whole = replace(whole, of_class=limit.of_class)
    kinds = limit.metric.rests_on
    partition = Partition(
        scored if kinds == ("all",) else labelled_rows(scored), SliceValue(column)
    )

    def cases_of(*names: str) -> list[Cases]:
        subset = partition.subset([facts.slices[column].index(name) for name in names])
        return [*map(whole.on(subset).of_kind, kinds)]

    others = [each.replacing(among=reference) for each in cases_of(reference)]

    def counted(names: list[str], value: str | None) -> GatedCases:
        cases = cases_of(*names) + others * (value != reference)
        found = GatedCases(gate=counter.number, model=counter.model, slice_value=value, cases=cases)
        if not _lacks(sample):
            return found
        return counter.with_group_bounds(found, sample, names, reference)

    sizes = {name: each.rows for name, each in groups.items()}
    small = small_slices(gate, sizes, review.data.account, but=reference)
    yield from (counted([name], name) for name in groups if name != reference and name not in small)
    if set(small) & set(groups) and are_tested_together(gate, small, review.data.account):
        estimate = counter.disparity(scored, [name for name in groups if name in small], reference)
        pooled = [name for name in facts.slices[column] if name in small]
        yield counted(pooled, None).replacing(estimate=estimate)
    # The reference may be the best-treated group only because of what it lacks.
    own = counted([reference], reference)
    if any(each.worst != counter.no_disparity for each in (own.unscored or {}).values()):
        yield own.replacing(estimate=counter.no_disparity)


def known_groups(groups: Groups) -> Groups:
    """Without the rows that have neither a group nor a label, which could be in any group."""
    is_unknown = has_unknown_group(groups)
    return {name: each for name, each in groups.items() if name or not is_unknown}
