"""Counts the rows that each gate rests on, and measures the small slices that it tests as one."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from reportgen.config.gate import Gate, same_sample
from reportgen.config.inputs import CROSS
from reportgen.config.names import PSI
from reportgen.config.schema import Config
from reportgen.core.estimate import Estimate
from reportgen.core.weights import Bools
from reportgen.evaluation.comparisons import compare
from reportgen.evaluation.fairness import GroupDecisions, compared, favourable_class
from reportgen.evaluation.slices import has_weight
from reportgen.metrics.count_formulas import ProportionMetric
from reportgen.metrics.metric import Metric, RowKind
from reportgen.result.breakdowns import Groups, has_unknown_group, reference_of
from reportgen.result.cases import Cases, Counts, GatedCases
from reportgen.result.data import RowAccount
from reportgen.result.model import Threshold
from reportgen.result.report import Evaluation
from reportgen.sample.facts import Facts
from reportgen.sample.fields import AnswerCode, Cluster, SampleName, SliceValue
from reportgen.sample.partition import Partition
from reportgen.sample.rows import GroupedRows, Sample, judged_rows, labelled_rows
from reportgen.tasks.designs import WithClusters
from reportgen.tasks.registry import TASKS, gated_metric
from reportgen.tasks.task import Measurement, Settings

COMPARED_RATES = {
    "selection_ratio": "selection_rate",
    "recall_gap": "recall",
    "fpr_gap": "fpr",
    "precision_gap": "precision",
}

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

    def cases(self, metric: Metric) -> list[Cases]:
        """The rows that the metric rests on and, if it is a rate, those of its denominator."""
        found = [self.of_kind(kind) for kind in dict.fromkeys(map(self._kind, metric.rests_on))]
        if metric.denominator is None:
            return found
        kind = self._kind(metric.denominator)
        return [*found, self.of_kind(kind).replacing(is_denominator=True)]

    def counts(self, metric: Metric) -> Counts | None:
        """The rows in the numerator and the denominator of a rate of the confusion matrix."""
        task = TASKS[self.sample.facts.task]
        if not isinstance(metric, ProportionMetric):
            return None
        if self.of_class is not None:
            rows, is_positive, is_flagged = self._sides
            counted, rest = metric.split(rows.weights.by(~is_positive * 2 + ~is_flagged, 4))
            return Counts(counted=round(counted.rows), rows=round(counted.rows + rest.rows))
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

    def _kind(self, kind: RowKind) -> RowKind:
        """An average rests on all rows or, if a row may have no class, on those that have one."""
        if self.of_class is not None or kind in ("answered", "errors"):
            return kind
        overlap = TASKS[self.sample.facts.task].classes_overlap
        return kind if overlap and kind in ("positives", "flagged") else "all"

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
    sizes = {value: size + unscored.get(value, 0) for value, size in rows.items()}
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
    review: Evaluation, everything: Sample, measured: Mapping[str, Measurement]
) -> Evaluation:
    """Adds the cases of every gate. `everything` holds the rows of all samples, labelled or not."""
    config, facts = measured[review.baseline].settings.config, everything.facts
    judged, found = judged_rows(everything), []

    def rows_of(name: str | None) -> Sample:
        index = next(
            (i for i, each in enumerate(facts.samples) if same_sample(name or "", each)), None
        )
        is_judged = name is None or index in (None, facts.judged_sample)
        return judged if is_judged else everything.subset(SampleName(), [index or 0])

    for number, gate in enumerate(config.gates):
        for name in config.models_under(gate):
            counter, rows = _Counter(number, name, config, review), rows_of(gate.sample)
            if gate.metric == PSI:
                reference = facts.samples[facts.reference_sample or 0]
                found.append(_of_psi(counter, rows, reference, rows_of(reference)))
            elif gate.compares_groups:
                found += _in_groups(counter, rows)
            elif gate.slice:
                found += _in_slices(counter, labelled_rows(rows), measured)
            else:
                found.append(counter.on(labelled_rows(rows)))
    return review.replacing(gated_cases=found)


def stored_cases(config: Config, decisions: Mapping[str, Decisions]) -> Iterator[GatedCases]:
    """The cases of the gates on all rows, from each model's counts in a monitor's history.

    The history keeps no clusters, so with those it shows nothing.
    """
    for number, gate in enumerate(config.gates):
        if gate.slice or gate.metric == PSI or config.labels.cluster:
            continue
        metric = config.metric_set[gate.metric]
        for name in filter(decisions.__contains__, config.models_under(gate)):
            own = decisions[name].under(gate)
            yield GatedCases(
                gate=number, model=name, cases=own.cases(metric), counts=own.counts(metric)
            )


@dataclass(frozen=True)
class _Counter:
    """Counts for one gate and one model, on whichever rows it is given."""

    number: int
    model: str
    config: Config
    review: Evaluation

    @property
    def gate(self) -> Gate:
        return self.config.gates[self.number]

    def decisions(self, sample: Sample, model: str | None = None) -> Decisions:
        name = model or self.model
        return Decisions(sample, name, self.review.models[name].threshold).under(self.gate)

    def on(self, sample: Sample) -> GatedCases:
        metric, own = self.config.metric_set[self.gate.metric], self.decisions(sample)
        baseline = self.decisions(sample, self.review.baseline)
        return GatedCases(
            gate=self.number,
            model=self.model,
            cases=own.cases(metric),
            counts=own.counts(metric),
            baseline_counts=None if self.gate.max_drop is None else baseline.counts(metric),
        )


def _of_psi(counter: _Counter, rows: Sample, name: str, reference: Sample) -> GatedCases:
    own, other = (counter.decisions(each).of_kind("all") for each in (rows, reference))
    cases = [own, other.replacing(among=name)]
    return GatedCases(gate=counter.number, model=counter.model, cases=cases)


def _in_slices(
    counter: _Counter, sample: Sample, measured: Mapping[str, Measurement]
) -> Iterator[GatedCases]:
    gate, column, review = counter.gate, counter.gate.slice or "", counter.review
    sizes = {name: each.rows for name, each in review.models[counter.model].slices[column].items()}
    small = small_slices(gate, sizes, review.data.account)
    names, partition, pooled = (
        sample.facts.slices[column],
        Partition(sample, SliceValue(column)),
        [],
    )
    for code, subset in partition.subsets():
        if names[code] in small:
            pooled.append(code)
        else:
            yield counter.on(subset).replacing(slice_value=names[code])
    if pooled and are_tested_together(gate, small, review.data.account):
        subset = partition.subset(pooled)
        if has_weight(subset):
            own, baseline = (measured[name].on(subset) for name in (counter.model, review.baseline))
            yield counter.on(subset).replacing(
                estimate=_estimate(gate, own), difference=_difference(gate, baseline, own)
            )


def _estimate(gate: Gate, measured: Measurement) -> Estimate:
    facts = measured.sample.facts
    name = gated_metric(gate, measured.settings.config, facts.task)
    if gate.class_:
        index = facts.named[gate.class_]
        return measured.per_class([index])[facts.classes[index]][name]
    return measured.metrics[name]


def _difference(gate: Gate, baseline: Measurement, own: Measurement) -> Estimate | None:
    if gate.max_drop is None:
        return None
    facts = own.sample.facts
    name = gated_metric(gate, own.settings.config, facts.task)
    if gate.class_:
        baseline, own = baseline.both_for_class(own, facts.named[gate.class_])
    return compare(name, baseline, own)


def _in_groups(counter: _Counter, sample: Sample) -> Iterator[GatedCases]:
    """A ratio or a gap rests on the rows of the group, and on those of the reference group."""
    gate, review, facts = counter.gate, counter.review, sample.facts
    column, whole = gate.slice or "", counter.decisions(sample)
    groups = known_groups((review.models[counter.model].fairness or {}).get(column, {}))
    if (reference := reference_of(groups)) is None:
        return
    if whole.of_class is None:
        whole = replace(whole, of_class=_favourable(counter.config, facts))
    kinds = counter.config.metric_set[COMPARED_RATES[gate.metric]].rests_on
    partition = Partition(
        sample if kinds == ("all",) else labelled_rows(sample), SliceValue(column)
    )

    def cases_of(*names: str) -> list[Cases]:
        subset = partition.subset([facts.slices[column].index(name) for name in names])
        return [*map(whole.on(subset).of_kind, kinds)]

    others = [each.replacing(among=reference) for each in cases_of(reference)]
    found = GatedCases(gate=counter.number, model=counter.model, cases=[])
    sizes = {name: each.rows for name, each in groups.items()}
    small = small_slices(gate, sizes, review.data.account, but=reference)
    for name in groups:
        if name != reference and name not in small:
            yield found.replacing(slice_value=name, cases=cases_of(name) + others)
    pooled = [name for name in groups if name in small]
    if pooled and are_tested_together(gate, small, review.data.account):
        estimate = disparity_of(gate, whole, Settings.of(counter.config), pooled, reference)
        yield found.replacing(cases=cases_of(*pooled) + others, estimate=estimate)


def known_groups(groups: Groups) -> Groups:
    """Without the rows that have neither a group nor a label, which could be in any group."""
    is_unknown = has_unknown_group(groups)
    return {name: each for name, each in groups.items() if name or not is_unknown}


def _favourable(config: Config, facts: Facts) -> int:
    assert config.fairness, "a gate on groups is refused without it"
    return facts.classes.index(favourable_class(config.fairness.favourable, [*facts.classes], None))


def disparity_of(
    gate: Gate, whole: Decisions, settings: Settings, names: list[str], reference: str
) -> Estimate:
    """The gate's ratio or gap, of these groups as one."""
    decisions = GroupDecisions(
        whole.sample,
        settings,
        gate.slice or "",
        model=whole.model,
        threshold=whole.threshold,
        favourable=_favourable(settings.config, whole.sample.facts),
    )
    together = compared(decisions, decisions.together(names), reference, 1, settings.confidence)
    disparity: Estimate = getattr(together, gate.metric)
    return disparity
