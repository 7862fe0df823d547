"""One model's score bands: of equal size, between given edges, or by a grade column."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from reportgen.core.privacy import FEWEST_ROWS
from reportgen.core.weights import Floats, WeightedCounts, whole_if_possible
from reportgen.inference.design import SamplingDesign
from reportgen.inference.distributions import normal_tail
from reportgen.inference.intervals import proportion, rows_of_proportion
from reportgen.inference.unpaired import rate_gap_z
from reportgen.metrics.calibration import jeffreys_p_value
from reportgen.metrics.tally import ScoreCounts, Tally
from reportgen.metrics.thresholds import shortest_decimal
from reportgen.result.breakdowns import ScoreBand
from reportgen.sample.fields import SliceValue
from reportgen.sample.partition import Partition
from reportgen.sample.rows import class_sizes
from reportgen.tasks.binary.decision_rule import oriented, tally_of
from reportgen.tasks.binary.estimates import BinaryEstimates
from reportgen.tasks.binary.prevalence import class_factors
from reportgen.tasks.plot_data import rate_inflation

USUAL_BANDS = 10


@dataclass(frozen=True)
class _BandCounts:
    """A band on its own. Its squared weights allow for clusters."""

    positives: WeightedCounts
    negatives: WeightedCounts
    class_means: Floats  # of the two, on the scale on which higher means positive
    span: tuple[float | None, float | None] = (None, None)  # on the file's
    grade: str | None = None

    @property
    def mean(self) -> float:
        weights = np.array([self.positives.weight, self.negatives.weight])
        return float((self.class_means * weights).sum() / weights.sum())

    @property
    def size(self) -> WeightedCounts:
        return self.positives + self.negatives

    @property
    def rate(self) -> float:
        return float(self.positives.weight / (self.positives.weight + self.negatives.weight))

    @property
    def effective_rows(self) -> float:
        return rows_of_proportion(self.positives, self.negatives)


def bands_of(measured: BinaryEstimates) -> list[ScoreBand]:
    """The bands that the config asks for, or ten. Those without weight are left out."""
    if not measured.tally.has_both_classes:
        return []
    asked = measured.settings.config.bands_of(measured.rule.model) or USUAL_BANDS
    if isinstance(asked, int):
        counted = _between(measured, _equal_edges(measured, asked))
    elif isinstance(asked, tuple):
        counted = _between(measured, list(asked), are_given=True)
    else:
        grades = sorted(_by_grade(measured, asked.column), key=lambda band: -band.mean)
        counted = _without_small_grades(grades)
    return list(_accumulated(measured, counted))


def bands_total_of(measured: BinaryEstimates) -> ScoreBand | None:
    """All rows as one band, if the config asks for bands."""
    if not (measured.settings.config.has_bands and measured.tally.has_both_classes):
        return None
    return next(_accumulated(measured, _between(measured, [])))


def _equal_edges(measured: BinaryEstimates, count: int) -> list[float]:
    """Rising, on the file's scale, each the shortest decimal that splits the rows there."""
    tally, edges = measured.tally, []
    amounts = np.arange(1, count) / count * tally.total.weight
    for threshold in np.unique(tally.thresholds_flagging(amounts, "weight")).tolist():
        places = ((side.scores, np.searchsorted(side.scores, threshold)) for side in tally.sides)
        if below := [float(scores[place - 1]) for scores, place in places if place]:
            gap = (-threshold, -max(below)) if measured.output.reversed else (max(below), threshold)
            # Past memory, the rows of the bin below may reach up to the threshold.
            is_binned = measured.sample.binning is not None and not measured.output.reversed
            edges.append(threshold if is_binned else shortest_decimal(*gap))
    return sorted(edges)


def _between(
    measured: BinaryEstimates, edges: list[float], *, are_given: bool = False
) -> list[_BandCounts]:
    """A score on an edge belongs to the band of the higher scores, on the file's scale."""
    tally, spans = measured.tally, list(pairwise([None, *edges, None]))
    if measured.output.reversed:
        thresholds = np.nextafter(-np.array(edges), np.inf)
    else:
        thresholds, spans = np.array(edges[::-1]), spans[::-1]
    falling = np.append(thresholds, min([tally.extremes[0], *np.nextafter(thresholds, -np.inf)]))
    bins = ScoreCounts(falling, *(side.between(falling) for side in tally.sides))
    if are_given and measured.sample.binning is not None:
        bins = _counted_exactly(measured, falling)
    counted = _occupied(tally, bins, measured.designs.of_bins(bins))
    return [replace(band, span=spans[index]) for index, band in counted]


def _counted_exactly(measured: BinaryEstimates, falling: Floats) -> ScoreCounts:
    """An engine that bins the scores is exact at one threshold at a time."""
    tallies = [tally_of(measured.sample, measured.rule.model, at) for at in falling[:-1].tolist()]

    def between(side: int) -> WeightedCounts:
        whole = measured.tally.sides[side]
        above = [each.sides[side].reaching(at) for each, at in zip(tallies, falling, strict=False)]
        running = WeightedCounts.stack(whole.top(0), *above, whole.total)
        return running[1:] - running[:-1]

    return ScoreCounts(falling, between(0), between(1))


def _by_grade(measured: BinaryEstimates, column: str) -> Iterator[_BandCounts]:
    grades = Partition(measured.sample, SliceValue(column))
    for index, grade in enumerate(measured.sample.facts.slices[column]):
        subset = grades.subset([index])
        if class_sizes(subset).weight.any():
            inside = BinaryEstimates(subset, measured.rule, measured.settings)
            bins = inside.tally.bins(np.empty(0))
            lowest, highest = sorted(oriented(end, inside.output) for end in inside.tally.extremes)
            for _, band in _occupied(inside.tally, bins, inside.designs.of_bins(bins)):
                yield replace(band, grade=grade, span=(lowest, highest))


def _without_small_grades(grades: list[_BandCounts]) -> list[_BandCounts]:
    """Joins a grade of a few rows to its neighbour: running totals would give away a blank."""
    joined: list[_BandCounts] = []
    for grade in grades:
        if joined and min(joined[-1].size.rows, grade.size.rows) < FEWEST_ROWS:
            joined[-1] = _together(joined[-1], grade)
        else:
            joined.append(grade)
    return joined


def _together(first: _BandCounts, second: _BandCounts) -> _BandCounts:
    ends = [end for each in (first, second) for end in each.span if end is not None]
    weights = np.array([[each.positives.weight, each.negatives.weight] for each in (first, second)])
    sums = (weights * [first.class_means, second.class_means]).sum(axis=0)
    return _BandCounts(
        first.positives + second.positives,
        first.negatives + second.negatives,
        sums / np.where(weights.any(axis=0), weights.sum(axis=0), 1),
        (min(ends), max(ends)),
        f"{first.grade} + {second.grade}",
    )


def _occupied(
    tally: Tally, bins: ScoreCounts, design: SamplingDesign
) -> Iterator[tuple[int, _BandCounts]]:
    """Each bin that has weight, with its index."""
    sizes = bins.positives + bins.negatives
    means = np.column_stack([side.means_between(bins.thresholds) for side in tally.sides])
    for index in np.flatnonzero(sizes.weight).tolist():
        positives, negatives = bins.positives[index], bins.negatives[index]
        inflation = rate_inflation(bins, index, design)
        sides = (positives.deflated(inflation), negatives.deflated(inflation))
        yield index, _BandCounts(*sides, means[index])


def _accumulated(measured: BinaryEstimates, bands: list[_BandCounts]) -> Iterator[ScoreBand]:
    tp = np.cumsum([band.positives.weight for band in bands])
    fp = np.cumsum([band.negatives.weight for band in bands])
    prevalence, forecast = tp[-1] / (tp[-1] + fp[-1]), measured.forecast
    for index, band in enumerate(bands):
        rate = proportion(band.positives, band.negatives, measured.settings.confidence)
        probability = min(max(band.mean + forecast.offset, 0.0), 1.0) if forecast else None
        yield ScoreBand(
            name=str(index + 1) if band.grade is None else band.grade,
            from_score=band.span[0],
            to_score=band.span[1],
            rows=round(float(band.positives.rows + band.negatives.rows)),
            positives=whole_if_possible(band.positives.weight),
            negatives=whole_if_possible(band.negatives.weight),
            rate=band.rate,
            low=rate.low if measured.settings.shows_intervals else None,
            high=rate.high if measured.settings.shows_intervals else None,
            mean_score=oriented(band.mean, measured.output),
            mean_probability=probability,
            cumulative_recall=tp[index] / tp[-1],
            cumulative_fpr=fp[index] / fp[-1],
            ks=abs(tp[index] / tp[-1] - fp[index] / fp[-1]),
            lift=band.rate / prevalence,
            cumulative_lift=tp[index] / (tp[index] + fp[index]) / prevalence,
            p_value=_jeffreys_p_value(band, measured),
            reversal_p_value=_reversal_p_value(band, bands[index - 1]) if index else None,
        )


def _jeffreys_p_value(band: _BandCounts, measured: BinaryEstimates) -> float | None:
    """The test that the band's probability is too low, at the expected prevalence if it is set."""
    if measured.forecast is None:
        return None
    prevalence = measured.settings.config.expected_prevalence
    factors = np.array(class_factors(measured.tally, prevalence) if prevalence else (1.0, 1.0))
    weights = factors * [band.positives.weight, band.negatives.weight]
    mean = float(np.average(band.class_means, weights=weights))
    probability = min(max(mean + measured.forecast.offset, 0.0), 1.0)
    # The rate that this probability implies among the rows as they were sampled.
    positive, negative = np.array([probability, 1 - probability]) / factors
    return jeffreys_p_value(float(positive / (positive + negative)), band.rate, band.effective_rows)


def _reversal_p_value(band: _BandCounts, before: _BandCounts) -> float | None:
    if band.rate <= before.rate * (1 + 1e-12):
        return None
    z = rate_gap_z(band.rate, band.effective_rows, before.rate, before.effective_rows)
    return normal_tail(z)
