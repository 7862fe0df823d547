"""Every model in each fold and in each group of `across`, and the pooled values that then lead."""

import statistics
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from reportgen.core.estimate import Estimate
from reportgen.evaluation.comparisons import class_changes, differences
from reportgen.evaluation.description import rows_by_class
from reportgen.evaluation.pooling import ENOUGH_OF_A_CLASS, Groups, Pooling, groups_of
from reportgen.evaluation.slices import metrics_on, unmeasured
from reportgen.metrics.count_formulas import SELECTION_RATE
from reportgen.result.breakdowns import (
    Across,
    AcrossValues,
    DistortedGroup,
    Folds,
    FoldSpread,
    Pooled,
)
from reportgen.result.comparison import ClassChange, Comparison
from reportgen.result.model import ModelResult
from reportgen.result.report import Evaluation
from reportgen.sample.fields import AcrossGroup, Fold
from reportgen.sample.partition import Partition
from reportgen.sample.rows import Sample, class_sizes, scored_rows, total_size
from reportgen.tasks.designs import AllLabelled
from reportgen.tasks.registry import TASKS
from reportgen.tasks.task import Measurement

# Each metric over the folds of a cross-validation.

AREAS = ("roc_auc", "average_precision")
BEYOND_THE_FOLDS = 0.01  # a pooled area may lie a little outside the range of a few sound folds


def folds_of(whole: Measurement, partition: Partition) -> Folds:
    """One model's metrics in each fold that has reported rows, at the pooled rows' threshold."""
    subsets = {whole.sample.facts.folds[index]: rows for index, rows in partition.subsets()}
    measured = [metrics_on(whole, subset) for subset in subsets.values()]
    spreads = {name: _spread([each[name] for each in measured]) for name in whole.metrics}
    task, average = TASKS[whole.sample.facts.task], whole.settings.config.stated_average
    areas = (task.averaged(area, each) for area in AREAS for each in (average, "macro"))
    distorted = (name for name in areas if _lies_outside(whole.metrics[name].value, spreads[name]))
    mixed = sum(map(_is_mixed, subsets.values()))
    return Folds(
        count=len(subsets),
        rows={name: round(float(total_size(subset).rows)) for name, subset in subsets.items()},
        metrics=spreads,
        distorted=next(distorted, None),
        one_class_each=(mixed < min(2, len(subsets) / 2) and _is_mixed(whole.sample)) or None,
    )


def _spread(estimates: list[Estimate]) -> FoldSpread:
    values = [each.value for each in estimates if each.value is not None]
    reasons = Counter(each.reason for each in estimates if each.value is None)
    return FoldSpread(
        mean=statistics.mean(values) if values else None,
        sd=statistics.stdev(values) if len(values) > 1 else None,
        min=min(values, default=None),
        max=max(values, default=None),
        undefined_folds=reasons.total(),
        reason=max(reasons, key=reasons.__getitem__, default=None),
        values=[each.value for each in estimates],
    )


def _lies_outside(pooled: float | None, spread: FoldSpread) -> bool:
    if pooled is None or spread.sd is None or spread.min is None or spread.max is None:
        return False
    return not spread.min - BEYOND_THE_FOLDS <= pooled <= spread.max + BEYOND_THE_FOLDS


def _is_mixed(rows: Sample) -> bool:
    """Whether some of the rows have a class that others lack."""
    sizes = class_sizes(rows).rows
    return bool(((sizes > 0) & (sizes < total_size(rows).rows)).any())


# The models within the groups.


@dataclass(frozen=True)
class InGroups:
    """Models that are measured on the same rows, and again on those of each group."""

    groups: Groups
    measured: Mapping[str, Measurement]
    names: list[str]  # the metrics to pool
    _pooled: dict[str, dict[str, Pooled]] = field(default_factory=dict)
    # By the model and the id of the rows, which `groups` keeps alive.
    _on_rows: dict[tuple[str, int], Measurement] = field(default_factory=dict)

    def _on(self, model: str, rows: Sample) -> Measurement:
        if (key := (model, id(rows))) not in self._on_rows:
            whole = self.measured[model]
            self._on_rows[key] = whole if rows is self.groups.whole else whole.on(rows)
        return self._on_rows[key]

    def _estimate(self, model: str, name: str, rows: Sample) -> Estimate:
        return self._on(model, rows).metrics[name]

    def within(self, model: str, name: str) -> dict[int, Estimate]:
        return self.groups.each(name, partial(self._estimate, model, name))

    def pooled(self, model: str) -> dict[str, Pooled]:
        if model not in self._pooled:
            measure = partial(self._estimate, model)
            self._pooled[model] = {name: self.groups.of_model(name, measure) for name in self.names}
        return self._pooled[model]

    def compared(self, first: str, second: str) -> dict[str, Comparison]:
        """The second model minus the first."""
        on_rows, found = dict[int, dict[str, Comparison]](), {}

        def difference(name: str, rows: Sample) -> Comparison:
            if id(rows) not in on_rows:
                on_rows[id(rows)] = _differences(self._on(first, rows), self._on(second, rows))
            return on_rows[id(rows)][name]

        for name in self.names:
            before, after = (self.pooled(model)[name].value for model in (first, second))
            if before is None or after is None:
                found[name] = Comparison(value=None, reason="undefined-for-a-model")
                continue
            own = self.groups.each(name, partial(difference, name), is_difference=True)
            overall = difference(name, self.groups.whole)
            found[name] = self.groups.difference(name, own, overall, after - before)
        return found

    def class_changes(self, first: str, second: str) -> Iterator[ClassChange]:
        """Each class's difference, over the groups that have the class."""
        if not (overall := list(class_changes(self.measured[first], self.measured[second]))):
            return
        within: dict[str, dict[int, Estimate]] = {}
        for at, rows in self.groups.rows.items():
            for change in class_changes(self._on(first, rows), self._on(second, rows)):
                if change.difference.value is not None:
                    within.setdefault(change.label, {})[at] = change.difference
        for change in overall:
            differences = within.get(change.label, {})
            pooled = self.groups.difference(change.metric, differences, change.difference)
            yield change.replacing(difference=pooled)


def _differences(first: Measurement, second: Measurement) -> dict[str, Comparison]:
    return differences(first.metrics, second.metrics, first.pair(second).tests, first.settings)


@dataclass(frozen=True)
class PooledModels:
    """The pooled values of a review. The share flagged needs no label, so it has its own rows."""

    parts: list[InGroups]  # of the labelled rows and then, if there are others, of all

    @classmethod
    def of(
        cls, pooling: Pooling, measured: Mapping[str, Measurement], judged: Sample
    ) -> "PooledModels":
        first = next(iter(measured.values()))
        names = [*filter(pooling.covers, first.metrics)]
        parts = [InGroups(Groups(pooling, first.sample), measured, names)]
        if judged.facts.has_unlabelled and SELECTION_RATE in names:
            rows = AllLabelled(scored_rows(judged))
            on_all = {name: each.on(rows) for name, each in measured.items()}
            parts.append(InGroups(Groups(pooling, rows), on_all, [SELECTION_RATE]))
        return cls(parts)

    def compared(self, first: str, second: str) -> dict[str, Comparison]:
        return {n: each for part in self.parts for n, each in part.compared(first, second).items()}

    def added_to(self, result: ModelResult, model: str, review: Evaluation) -> ModelResult:
        """The model with its pooled values and, under `across`, those of each group."""
        labelled = self.parts[0]
        pooling, facts = labelled.groups.pooling, labelled.groups.whole.facts
        no_skill = [_no_skill(rows, review, labelled) for rows in labelled.groups.rows.values()]
        pooled = {
            name: each.replacing(no_skill=_mean_of(name, no_skill, each))
            for part in self.parts
            for name, each in part.pooled(model).items()
        }
        if pooling.by == Fold():
            assert result.folds
            return result.replacing(folds=result.folds.replacing(means=pooled))
        within = {name: part.within(model, name) for part in self.parts for name in part.names}
        groups = {
            facts.across[at]: AcrossValues(
                rows=round(float(total_size(rows).rows)),
                counts=rows_by_class(class_sizes(rows), facts.classes),
                metrics=unmeasured(labelled.measured[model])
                | {name: own[at] for name, own in within.items() if at in own},
            )
            for at, rows in labelled.groups.every.items()
        }
        across = Across(
            pool=pooling.pool,
            same_rows=pooling.same_rows,
            groups=groups,
            pooled=pooled,
            by_fold=pooling.by_fold or None,
            distorted=_distorted_group(labelled.measured[model]) if pooling.by_fold else None,
        )
        return result.replacing(across=across)


def _no_skill(rows: Sample, review: Evaluation, models: InGroups) -> Mapping[str, float | None]:
    """What no skill would score in one group, on its own classes."""
    if not _is_mixed(rows):
        return {}
    shares = class_sizes(rows).weight / total_size(rows).weight
    data = review.data.replacing(shares=dict(zip(rows.facts.classes, shares.tolist(), strict=True)))
    metrics = models.groups.pooling.settings.metrics
    return TASKS[review.task].no_skill({name: metrics[name] for name in models.names}, data)


def _mean_of(name: str, groups: list[Mapping[str, float | None]], pooled: Pooled) -> float | None:
    known = [value for each in groups if (value := each.get(name)) is not None]
    return statistics.mean(known) if known and pooled.value is not None else None


# What a review pools.

SAME_COUNTS = 0.02  # of a group's rows; a run may have lost a few


def pooling_for(review: Evaluation, measured: Mapping[str, Measurement]) -> Pooling | None:
    """`across` and, if pooling their rows distorts any model's ranking, the folds."""
    sample, settings = measured[review.baseline].sample, measured[review.baseline].settings
    is_distorted = any(model.folds and model.folds.distorted for model in review.models.values())
    if across := settings.config.across:
        has_folds = settings.config.labels.fold not in ((), (across.column,))
        by_fold = has_folds and (is_distorted or any(map(_distorted_group, measured.values())))
        pooling = Pooling(AcrossGroup(), across.pool, settings, same_rows=False, by_fold=by_fold)
        if across.pool != "mean" or sample.facts.clusters is not None:
            return pooling
        is_repeated = review.data.hints.repeated is not None
        return replace(pooling, same_rows=is_repeated or _have_same_labels(sample))
    return Pooling.of_folds(review, settings) if is_distorted else None


def _distorted_group(whole: Measurement) -> DistortedGroup | None:
    """The first group whose AUC over all its rows lies outside those of its large enough folds."""
    facts = whole.sample.facts
    auc = TASKS[facts.task].averaged("roc_auc", "macro")
    for at, rows in groups_of(whole.sample, AcrossGroup()).items():
        folds = groups_of(rows, Fold()).values()
        sizes = class_sizes(rows).rows
        if np.minimum(sizes, total_size(rows).rows - sizes).max() < ENOUGH_OF_A_CLASS * len(folds):
            continue
        spread = _spread([metrics_on(whole, each)[auc] for each in folds])
        if _lies_outside(pooled := metrics_on(whole, rows)[auc].value, spread):
            ends = {"pooled": pooled, "low": spread.min, "high": spread.max, "mean": spread.mean}
            return DistortedGroup.model_validate({"group": facts.across[at], **ends})
    return None


def _have_same_labels(sample: Sample) -> bool:
    """Whether every group has the same number of rows of each class, as runs on one test set do."""
    sizes = np.array([class_sizes(rows).rows for rows in groups_of(sample, AcrossGroup()).values()])
    return bool(np.abs(sizes - sizes[0]).sum(axis=1).max() <= SAME_COUNTS * sizes[0].sum())
