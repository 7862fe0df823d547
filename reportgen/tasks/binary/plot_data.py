"""The numbers behind the figures that only two classes have."""

import math

import numpy as np

from reportgen.metrics import count_formulas as formulas
from reportgen.metrics import curves, ranking
from reportgen.metrics.prevalence import average_precision_at, precision_at
from reportgen.metrics.rounding import shortest_decimal
from reportgen.metrics.tally import ScoreCounts
from reportgen.result.model import Curves, Decile, Histogram, PrevalenceCurve, Sweep
from reportgen.tasks.binary.decision_rule import oriented
from reportgen.tasks.binary.estimates import BinaryEstimates
from reportgen.tasks.plot_data import (
    HISTOGRAM_BINS,
    curves_of,
    for_drawing,
    histogram_between,
    histogram_of,
)
from reportgen.weights import Floats

STRETCHES = 150
MOST_DECADES = 6


def curves_with_bands(measured: BinaryEstimates) -> Curves | None:
    """The ROC and the PR curve, with their bands if the report shows intervals."""
    tally, settings = measured.tally, measured.settings
    if not (settings.shows_intervals and measured.rank_statistics["roc_auc"]):
        return curves_of(tally.steps, STRETCHES)
    bins = tally.bins(tally.coarse_thresholds(60))
    bands = curves.bands(bins, measured.designs.of_bins(bins, padding=1), settings.confidence)
    return curves_of(tally.steps, STRETCHES, bands)


def _round_thresholds(thresholds: Floats) -> Floats:
    """As many thresholds, rising, made easy to type. They no longer are any row's own score."""
    rising = np.unique(thresholds).tolist()
    below = [-math.inf, *rising[:-1]]
    return np.array([shortest_decimal(*pair) for pair in zip(below, rising, strict=True)])


def _range(measured: BinaryEstimates) -> tuple[float, float]:
    if measured.forecast:
        return -measured.forecast.offset, 1 - measured.forecast.offset
    return measured.tally.extremes


def sweep_of(measured: BinaryEstimates, picked: list[float | None]) -> Sweep:
    """The data of the figure of metrics against the threshold.

    `picked` holds the thresholds of the rules, on the file's scale.
    """
    tally, output, parameters = measured.tally, measured.output, measured.settings.parameters
    even = np.linspace(*_range(measured), 51)
    if measured.forecast:
        even = np.round(even, 2)
    thresholds = _round_thresholds(np.append(tally.coarse_thresholds(60), even))
    exact = [oriented(threshold, output) for threshold in picked if threshold is not None]
    hundredths = even if measured.forecast else np.empty(0)
    thresholds = np.unique(np.concatenate([thresholds, exact, hundredths]))[::-1]
    at = tally.confusion_counts(thresholds, parameters)

    def defined(values: Floats) -> list[float | None]:
        return [None if math.isnan(value) else value for value in for_drawing(values)]

    return Sweep(
        cuts=[oriented(threshold, output) for threshold in thresholds],
        positives=float(tally.positives.total.weight),
        negatives=float(tally.negatives.total.weight),
        true_positives=at.tp.tolist(),
        false_positives=at.fp.tolist(),
        precision=defined(formulas.precision(at)),
        recall=defined(formulas.recall(at)),
        f_beta=defined(formulas.f_beta(at)),
        cost=formulas.cost(at).tolist() if parameters.has_costs else None,
    )


def score_histogram(measured: BinaryEstimates) -> Histogram:
    """The histogram of each class's scores.

    A rare class's probabilities crowd near 0, and get bins that are even on a log scale.
    """
    tally, span, reverse = measured.tally, _range(measured), measured.output.reversed
    even = histogram_of(tally, span, reverse=reverse)
    if reverse or span != (0, 1) or even.negatives[0] < 0.8 or even.positives[0] < 0.2:
        return even
    for decades in range(3, MOST_DECADES + 1):
        edges = np.logspace(-decades, 0, (HISTOGRAM_BINS - 1) // decades * decades + 1)
        spread = histogram_between(tally, np.array([0.0, *for_drawing(edges)]))
        if spread.negatives[0] < 0.1:
            break
    # Scores of exactly 0 stay in the first bin on any scale.
    return spread if spread.negatives[0] < 0.8 else even


def deciles_of(steps: ScoreCounts) -> list[Decile]:
    """Gains and lift, for each tenth of the rows from the top score down."""
    if not steps.tp[-1]:
        return []
    shares = np.arange(1, 11) / 10
    gains = ranking.found_in_top(steps, shares * (steps.tp[-1] + steps.fp[-1])) / steps.tp[-1]
    return [
        Decile(share_of_rows=share, gain=gain, lift=added * 10, cumulative_lift=gain / share)
        for share, gain, added in zip(shares, gains, np.diff(gains, prepend=0), strict=True)
    ]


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
