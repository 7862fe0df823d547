"""A model of two classes at the share of positives that production is expected to have.

Each class is reweighted as a whole. The shares are then given, so only what happens within each
class is left to chance.
"""

from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
from numpy.typing import ArrayLike

from reportgen.core.estimate import Estimate, Reason, undefined
from reportgen.core.weights import Floats, SampleWeights, WeightedCounts
from reportgen.inference.design import resample_table
from reportgen.inference.intervals import percentile_interval
from reportgen.metrics.curves import average_precision_at, precision_at
from reportgen.metrics.forecast import ForecastStatistic, ProbabilityMetric
from reportgen.metrics.ranking import RankingMetric, RankStatistic
from reportgen.metrics.tally import SortedScores, Tally
from reportgen.result.model import Metrics, PrevalenceCurve
from reportgen.sample.fields import UNLABELLED, Field
from reportgen.sample.rows import GroupedRows, Sample, class_sizes, labelled_rows
from reportgen.tasks.binary.estimates import BinaryEstimates
from reportgen.tasks.counts import undefined_for
from reportgen.tasks.designs import SampleView
from reportgen.tasks.plot_data import for_drawing


def class_factors(tally: Tally, prevalence: float) -> tuple[float, float]:
    """What the positives' and the negatives' weights are multiplied by. Their total stays."""
    return prevalence / tally.prevalence, (1 - prevalence) / (1 - tally.prevalence)


@dataclass(frozen=True)
class Reweighted(SampleView):
    """A Sample whose positives' and negatives' weights are multiplied by `factors`."""

    factors: tuple[float, float]

    @classmethod
    def to(cls, prevalence: float, sample: Sample) -> Sample:
        """At this share of positives, if it has both classes. Its subsets keep the factors."""
        sizes, positive = class_sizes(labelled_rows(sample)).weight, sample.facts.positive or 0
        if not sizes.all():
            return sample
        share = sizes[positive] / sizes.sum()
        return cls(sample, (prevalence / share, (1 - prevalence) / (1 - share)))

    def grouped_rows(self, *fields: Field) -> GroupedRows:
        rows = self.whole.grouped_rows(*fields)
        factor = np.where(rows.label == self.facts.positive, *self.factors)
        factor[rows.label == UNLABELLED] = max(self.factors)  # as much as it could weigh
        own = rows.weights.counts(len(factor))
        weights = SampleWeights(own.rows, own.weight * factor, own.squares * factor**2)
        return replace(rows, weights=weights)


@dataclass(frozen=True)
class _ScaledScores(SortedScores):
    """One class with every weight multiplied. Its totals are the `plain` ones, which are quick."""

    plain: SortedScores
    factor: float

    @classmethod
    def of(cls, plain: SortedScores, factor: float) -> "_ScaledScores":
        if plain.weights.rows is None:  # a constant needs no memory
            ones, *rest = (np.broadcast_to(factor**n, plain.scores.shape) for n in range(3))
            return cls(plain.scores, SampleWeights(ones, *rest), plain, factor)
        weights = plain.weights.counts(len(plain.scores)).scaled(factor)
        return cls(plain.scores, weights, plain, factor)

    def below(self, thresholds: ArrayLike) -> WeightedCounts:
        return self.plain.below(thresholds).scaled(self.factor)

    def top(self, groups: ArrayLike) -> WeightedCounts:
        return self.plain.top(groups).scaled(self.factor)

    def between(self, falling: Floats) -> WeightedCounts:
        return self.plain.between(falling).scaled(self.factor)

    def means_between(self, falling: Floats) -> Floats:
        return self.plain.means_between(falling)


@dataclass(frozen=True, kw_only=True)
class RestatedForecast(BinaryEstimates):
    """A model's probabilities, on rows reweighted to this share of positives."""

    prevalence: float

    @classmethod
    def of(cls, measured: BinaryEstimates) -> "RestatedForecast | None":
        """None without an expected prevalence, probabilities, or rows of both classes."""
        prevalence = measured.settings.config.expected_prevalence
        if not (prevalence and measured.forecast and measured.tally.has_both_classes):
            return None
        factors = class_factors(measured.tally, prevalence)
        tally = Tally(*map(_ScaledScores.of, measured.tally.sides, factors))
        sample = Reweighted(measured.sample, factors)
        return cls(sample, measured.rule, measured.settings, tally, prevalence=prevalence)

    @cached_property
    def rank_statistics(self) -> dict[str, RankStatistic | None]:
        return {}

    @cached_property
    def _statistics_or_reasons(self) -> dict[str, ForecastStatistic | Reason]:
        return {
            name: _within_classes(each) if isinstance(each, ForecastStatistic) else each
            for name, each in super()._statistics_or_reasons.items()
        }


def _within_classes(statistic: ForecastStatistic) -> ForecastStatistic:
    """The statistic with each class's mean influence taken off, since its weight is given."""
    sides = replace(statistic, is_smooth=True).influence
    of_positives, of_negatives = (
        side.weighted_sum(values) / side.weighted_sum(np.ones(len(values)))
        for side, values in sides
    )

    def on_rows(scores: Floats, *, positive: bool) -> Floats:
        mean = of_positives if positive else of_negatives
        return statistic.on_rows(scores, positive=positive) - mean

    return replace(statistic, on_rows=on_rows)


def restated_metrics(
    measured: BinaryEstimates, restated: RestatedForecast | None, prevalence: float
) -> Metrics:
    """Precision, AP and, if the scores are probabilities, the metrics of those."""
    metrics = {
        "precision": _restated_precision(measured, prevalence),
        "average_precision": _restated_average_precision(measured, prevalence),
    }
    if restated:
        return metrics | restated.score_estimates
    names = measured.settings.metrics.of_kind(ProbabilityMetric) if measured.forecast else {}
    return metrics | dict.fromkeys(names, undefined("one-class"))


def _restated_precision(measured: BinaryEstimates, prevalence: float) -> Estimate:
    settings, statistic = measured.settings, partial(precision_at, prevalence=prevalence)
    if not measured.counts.reshape(2, 2).sum(axis=1).weight.all():
        return undefined("one-class")
    value = float(statistic(measured.counts.weight))
    if np.isnan(value):
        return undefined("nothing-flagged")
    table = measured.counts_design.effective_counts(measured.counts, statistic)
    draws = statistic(resample_table(table, settings.confidence))
    return percentile_interval(value, draws, settings.confidence)


def _restated_average_precision(measured: BinaryEstimates, prevalence: float) -> Estimate:
    if not measured.output.can_rank:
        return undefined_for(measured.output)
    steps, settings = measured.tally.steps, measured.settings
    if not (steps.tp[-1] and steps.fp[-1]):
        return undefined("one-class")
    return settings.metrics.of_kind(RankingMetric)["average_precision"].estimate(
        average_precision_at(steps, prevalence),
        measured.designs.of_bins(steps),
        settings.confidence,
    )


def prevalence_curve_of(measured: BinaryEstimates, expected: float) -> PrevalenceCurve | None:
    """Precision and average precision over a range of positive rates."""
    tp, fn, fp, tn = measured.counts.weight
    if not (tp + fn and fp + tn):
        return None
    observed = (tp + fn) / (tp + fn + fp + tn)
    rates = np.geomspace(min(observed, expected) / 4, max(observed, expected, 0.5), 25)
    areas = None
    if measured.output.can_rank:
        steps = measured.tally.steps
        areas = for_drawing(np.array([average_precision_at(steps, rate).value for rate in rates]))
    return PrevalenceCurve(
        prevalence=for_drawing(rates),
        precision=for_drawing(precision_at(measured.counts.weight, rates)) if tp + fp else None,
        average_precision=areas,
    )
