"""Pools a metric, or a difference in it, over groups of rows that are replicates of each other."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from reportgen.config.inputs import Pool
from reportgen.core.estimate import Estimate, Method
from reportgen.core.privacy import FEWEST_ROWS
from reportgen.core.weights import Floats, WeightedCounts
from reportgen.evaluation.slices import has_weight
from reportgen.inference.pooling import (
    Average,
    Scale,
    correlation_of,
    plain_mean,
    random_effects,
    random_effects_on,
    with_robust_variance,
)
from reportgen.metrics.metric import Metric
from reportgen.metrics.ranking import RankingMetric
from reportgen.metrics.registry import split_name
from reportgen.metrics.small_sample_bias import is_biased_on_few_rows, small_sample_bias
from reportgen.result.breakdowns import Pooled
from reportgen.result.comparison import Comparison
from reportgen.result.report import Evaluation
from reportgen.sample.fields import AcrossGroup, Cluster, Fold
from reportgen.sample.partition import Partition
from reportgen.sample.rows import Sample, class_sizes, total_size
from reportgen.tasks.designs import WithinOneCluster, rows_for_design
from reportgen.tasks.task import Settings

METHODS: dict[Pool, Method] = {"mean": "mean-of-groups", "random_effects": "random-effects"}
ENOUGH_OF_A_CLASS = 10
LEAST_BIAS = 0.005  # about the error of its simulation


@dataclass(frozen=True)
class Pooling:
    """What is pooled, and how: every metric over `across`, or the ranking metrics over folds."""

    by: AcrossGroup | Fold
    pool: Pool
    settings: Settings
    same_rows: bool  # the groups seem to hold the same rows, and no cluster says which are which
    by_fold: bool = False  # in each group of `across`, a ranking metric is the mean of its folds

    @classmethod
    def of(cls, review: Evaluation, settings: Settings) -> "Pooling | None":
        """That which the review's leading values come from, if any."""
        model = next(iter(review.models.values()))
        if across := model.across:
            return cls(AcrossGroup(), across.pool, settings, across.same_rows, bool(across.by_fold))
        return cls.of_folds(review, settings) if model.pooled else None

    @classmethod
    def of_folds(cls, review: Evaluation, settings: Settings) -> "Pooling":
        return cls(Fold(), "mean", settings, review.data.hints.repeated is not None)

    def covers(self, metric: str) -> bool:
        return self.by != Fold() or isinstance(self.settings.metrics[metric], RankingMetric)

    def in_a_group(self, metric: str) -> "Pooling | None":
        """That of each group's folds, if the metric is their mean."""
        folds = replace(self, by=Fold(), pool="mean", same_rows=False, by_fold=False)
        return folds if self.by_fold and folds.covers(metric) else None


def count_clusters(sample: Sample) -> int | None:
    if sample.facts.clusters is None:
        return None
    return len(np.unique(rows_for_design(sample)[Cluster()]))


def groups_of(sample: Sample, by: AcrossGroup | Fold) -> dict[int, Sample]:
    """The rows of each group that has any, by its index."""
    return {
        index: WithinOneCluster(rows) if count_clusters(rows) == 1 else rows
        for index, rows in Partition(sample, by).subsets()
    }


Estimates = Mapping[int, Estimate]  # by the index of the group


@dataclass(frozen=True)
class Groups:
    """Some labelled rows, split into their groups.

    Each method also takes `overall`, the same estimate on all the rows together.
    """

    pooling: Pooling
    whole: Sample

    @cached_property
    def every(self) -> dict[int, Sample]:
        return groups_of(self.whole, self.pooling.by)

    @cached_property
    def rows(self) -> dict[int, Sample]:
        """The groups that have weight."""
        return {index: rows for index, rows in self.every.items() if has_weight(rows)}

    def having(self, of_class: int | None) -> dict[int, Sample]:
        """The groups that have the class; with None, all of them."""
        if of_class is None:
            return self.rows
        return {at: rows for at, rows in self.rows.items() if self._class_rows[at][of_class]}

    def each(
        self,
        name: str,
        measure: Callable[[Sample], Estimate],
        of_class: int | None = None,
        *,
        is_difference: bool = False,
    ) -> dict[int, Estimate]:
        """The metric, or a difference in it, in each group. `measure` gives it on some rows."""
        found = {}
        for at, rows in self.having(of_class).items():
            found[at] = measure(rows)
            if (folds := self._folds_in(at, name)) is not None:
                pool = folds.difference if is_difference else folds.pooled
                own = folds.each(name, measure, of_class)
                found[at] = Estimate(**_fields(pool(name, own, found[at])))
        return found

    def _folds_in(self, at: int, name: str) -> "Groups | None":
        """The group's folds, if it has several and the metric is their mean."""
        if (pooling := self.pooling.in_a_group(name)) is None:
            return None
        if at not in self._folds:
            self._folds[at] = Groups(pooling, self.rows[at])
        return self._folds[at] if len(self._folds[at].rows) > 1 else None

    @cached_property
    def _folds(self) -> dict[int, "Groups"]:
        return {}

    def of_model(
        self, name: str, measure: Callable[[str, Sample], Estimate], of_class: int | None = None
    ) -> Pooled:
        """One model's pooled metric, with its bias. `measure` gives any metric on some rows."""
        own = self.each(name, partial(measure, name), of_class)
        pooled, shares = self._pooled(name, own, measure(name, self.whole))
        metric = self.pooling.settings.metrics[name]
        if not (shares and is_biased_on_few_rows(metric)):
            return pooled
        auc = "_".join(filter(None, ("roc_auc", split_name(name)[1])))
        aucs = self._known(auc, self.each(auc, partial(measure, auc), of_class))
        if not aucs:
            return pooled
        sizes, parts = zip(*self._class_sizes(name, shares, of_class), strict=True)
        bias = small_sample_bias(
            metric,
            self.pooling.settings.parameters,
            float(np.average(_values(aucs), weights=self._weights_of(aucs))),
            WeightedCounts.concatenate(*sizes),
            np.concatenate(parts),
        )
        return _with_bias(pooled, round(bias, 4), metric) if abs(bias) >= LEAST_BIAS else pooled

    def _class_sizes(
        self, name: str, shares: Mapping[int, float], of_class: int | None
    ) -> Iterator[tuple[WeightedCounts, Floats]]:
        """The positives and negatives of each ranking in the pooled value, and its share in it."""
        facts, average = self.whole.facts, split_name(name)[1]
        classes = np.flatnonzero(facts.is_averaged)
        if not average:
            classes = np.array([facts.positive if of_class is None else of_class])
        for at, share in shares.items():
            folds = self._folds_in(at, name)
            parts = [*folds.rows.values()] if folds else [self.rows[at]]
            for rows in parts:
                own = class_sizes(rows)[classes]
                sizes = WeightedCounts.combine(
                    lambda *sides: np.column_stack(sides), own, total_size(rows) - own
                )
                sizes = sizes.sum(axis=0).reshape(1, 2) if average == "micro" else sizes
                weights = own.weight if average == "weighted" else 1.0 * (sizes.weight[:, 0] > 0)
                yield sizes, share / len(parts) * weights / (weights.sum() or 1)

    def pooled(self, name: str, estimates: Estimates, overall: Estimate) -> Pooled:
        """The metric over the groups in which it is defined."""
        return self._pooled(name, estimates, overall)[0]

    def _pooled(
        self, name: str, estimates: Estimates, overall: Estimate
    ) -> tuple[Pooled, dict[int, float]]:
        """Also gives each group's share in it, if there are several."""
        metric, confidence = self.pooling.settings.metrics[name], self.pooling.settings.confidence
        known = self._known(name, estimates)
        if unpooled := self._without_pooling(name, estimates, overall):
            groups = len(known) * (unpooled.value is not None)
            return Pooled(**_fields(unpooled), groups=groups), {}
        values, correlation = _values(known), self._correlation(known, overall)
        scale = Scale(metric.lowest, metric.highest)
        is_at_an_end = values.max() <= metric.lowest or values.min() >= metric.highest
        sizes = self._sizes(known, scale)
        if self.pooling.pool == "mean" or is_at_an_end or sizes is None:
            scale, average = Scale(), plain_mean(values, self._margins(known), correlation)
            found = Pooled(value=average.value, groups=len(known), method=METHODS["mean"])
            if self.pooling.by == Fold():  # so that a group's weight is not that of a t interval
                found = found.replacing(se=average.se or None)
        else:
            # An area's variance is not that of a proportion, so each group keeps its own.
            refit = not isinstance(metric, RankingMetric)
            average = random_effects_on(scale, values, sizes, correlation, refit=refit)
            found = Pooled(
                value=scale.back(average.value),
                groups=len(known),
                method=METHODS["random_effects"],
                tau=average.tau_squared**0.5,
                i_squared=average.i_squared,
            )
            if margin := average.prediction_margin(confidence):
                low, high = (scale.back(average.value + side * margin) for side in (-1, 1))
                found = found.replacing(prediction_low=low, prediction_high=high)
        shares = dict(zip(known, average.weights.tolist(), strict=True))
        if not (margin := average.margin(confidence)):
            return found.replacing(method=None), shares
        low, high = (scale.back(average.value + side * margin) for side in (-1, 1))
        low, high = _allowing_for_tuning(low, high, found, overall)
        return found.replacing(low=max(low, metric.lowest), high=min(high, metric.highest)), shares

    def difference(
        self, name: str, differences: Estimates, overall: Estimate, value: float | None = None
    ) -> Comparison:
        """One model minus another, tested on the differences within the groups.

        `value` is the difference of their pooled values, which random effects weigh otherwise than
        they do the differences. The interval then holds both, and the lesser is tested.
        """
        span, confidence = (
            self.pooling.settings.metrics[name].span,
            self.pooling.settings.confidence,
        )
        if unpooled := self._without_pooling(name, differences, overall):
            return Comparison(**_fields(unpooled), p_value=getattr(unpooled, "p_value", None))
        known = self._known(name, differences)
        average = self._average_difference(known, overall)
        value = average.value if value is None else value
        if not (margin := average.margin(confidence)):
            return Comparison(value=value)
        least, most = sorted((value, average.value))
        found = Comparison(value=value, se=average.se, method=METHODS[self.pooling.pool])
        low, high = _allowing_for_tuning(least - margin, most + margin, found, overall)
        p_value = average.p_value(max(least, -most, 0.0))
        if overall.method == "bootstrap-tuned" and low <= 0 <= high:
            p_value = max(p_value, 1 - confidence.level)
        if overall.value is not None and overall.cautious_low is not None:
            cautious = min(low, value - (overall.value - overall.cautious_low))
            found = found.replacing(cautious_low=max(cautious, -span))
        return found.replacing(low=max(low, -span), high=min(high, span), p_value=p_value)

    def _average_difference(self, known: Estimates, overall: Estimate) -> Average:
        values, correlation = _values(known), self._correlation(known, overall)
        # From the intervals, since models that agree on all of a group's rows have an error of 0.
        sizes = self._sizes({at: each.replacing(se=None) for at, each in known.items()}, Scale())
        if self.pooling.pool == "mean" or sizes is None:
            return plain_mean(values, self._margins(known), correlation)
        return with_robust_variance(random_effects(values, sizes**-0.5, correlation), values)

    def _known(self, name: str, estimates: Estimates) -> dict[int, Estimate]:
        """Those that have a value. Cost is a total, so each group's is restated for all rows."""
        known = {at: each for at, each in estimates.items() if each.value is not None}
        if name != "cost":
            return known
        total = sum(self._weights.values())
        return {at: _scaled(each, total / self._weights[at]) for at, each in known.items()}

    def _without_pooling(
        self, name: str, estimates: Estimates, overall: Estimate
    ) -> Estimate | None:
        """The result, if there is nothing to pool or if pooling would hide a group.

        A group with rows enough lacks a value only by the model's doing, as when a run gives one
        answer throughout. Random effects alone can leave it out of a rate: its weight there is 0.
        """
        known = self._known(name, estimates)
        if overall.value is None:
            return overall
        metric = self.pooling.settings.metrics[name]
        may_lack = self.pooling.pool == "random_effects" and metric.denominator is not None
        lacking = (self._class_rows[at] for at in estimates if at not in known)
        if not may_lack and any((rows >= ENOUGH_OF_A_CLASS).sum() > 1 for rows in lacking):
            return Estimate(value=None, reason="undefined-in-a-group")
        if not known:
            return Estimate(value=None, reason="undefined-in-a-group")
        if sum(total_size(self.rows[at]).rows for at in known) < FEWEST_ROWS:
            return Estimate(value=None, reason="too-few-rows")
        return next(iter(known.values())) if len(known) == 1 else None

    def _margins(self, known: Estimates) -> Floats:
        """Each group's standard error, as the farther end of its interval shows it."""
        return np.array([each.margin / self._z for each in known.values()])

    def _sizes(self, known: Estimates, scale: Scale) -> Floats | None:
        """What each group's rows are worth on the scale. With no interval, as much as others'."""

        def size(each: Estimate) -> float:
            if each.se and (slope := scale.slope(np.array([each.value]))[0]):
                return float(slope / each.se**2)
            if each.low is None or each.high is None or each.low == each.high:
                return 0.0
            return scale.size(each.low, each.high, self._z)

        sizes, rows = np.array([*map(size, known.values())]), self._weights_of(known)
        if not (is_sized := sizes > 0).any():
            return None
        return np.where(is_sized, sizes, rows * sizes.sum() / rows[is_sized].sum())

    def _correlation(self, known: Estimates, overall: Estimate) -> float:
        """Of the groups' errors. Clusters that span them show it in the error of all the rows."""
        if self.pooling.same_rows:
            return 1.0
        if not self._share_clusters:
            return 0.0
        weights, widths = self._weights_of(known), np.array([*map(_width, known.values())])
        return correlation_of(widths, weights / weights.sum(), _width(overall))

    def _weights_of(self, known: Estimates) -> Floats:
        return np.array([self._weights[at] for at in known])

    @property
    def _z(self) -> float:
        return self.pooling.settings.confidence.z

    @cached_property
    def _share_clusters(self) -> bool:
        own = (count_clusters(rows) for _, rows in Partition(self.whole, self.pooling.by).subsets())
        return sum(filter(None, own)) > (count_clusters(self.whole) or 0)

    @cached_property
    def _weights(self) -> dict[int, float]:
        return {at: float(total_size(rows).weight) for at, rows in self.rows.items()}

    @cached_property
    def _class_rows(self) -> dict[int, Floats]:
        return {at: class_sizes(rows).rows for at, rows in self.rows.items()}


def _with_bias(pooled: Pooled, bias: float, metric: Metric) -> Pooled:
    """The pooled value, with its intervals widened to where they would lie without the bias."""
    names = {"low", "prediction_low"} if bias > 0 else {"high", "prediction_high"}
    ends = pooled.model_dump(include=names, exclude_none=True)
    moved = {key: min(max(end - bias, metric.lowest), metric.highest) for key, end in ends.items()}
    return pooled.replacing(bias=bias, **moved)


def _values(known: Estimates) -> Floats:
    return np.array([each.value for each in known.values()], dtype=float)


def _width(estimate: Estimate) -> float:
    return 0.0 if estimate.low is None or estimate.high is None else estimate.high - estimate.low


def _fields(estimate: Estimate) -> dict[str, Any]:
    return {key: getattr(estimate, key) for key in Estimate.model_fields if key != "total"}


def _scaled(estimate: Estimate, factor: float) -> Estimate:
    ends = estimate.model_dump(include={"value", "low", "high", "se"}, exclude_none=True)
    return Estimate(**{key: end * factor for key, end in ends.items()})


def _allowing_for_tuning(
    low: float, high: float, pooled: Estimate, overall: Estimate
) -> tuple[float, float]:
    """A threshold that was tuned on these rows errs alike in every group, as it does in all."""
    if overall.method != "bootstrap-tuned":
        return low, high
    assert pooled.value is not None and overall.value is not None
    assert overall.low is not None and overall.high is not None
    shift = pooled.value - overall.value
    return min(low, overall.low + shift), max(high, overall.high + shift)
