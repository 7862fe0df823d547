"""The numbers behind the figures of every task: bounded in size, whatever the number of rows."""

import math
from functools import partial

import numpy as np

from reportgen.core.weights import Floats, ratio
from reportgen.inference.design import SamplingDesign
from reportgen.inference.intervals import proportion
from reportgen.metrics import curves
from reportgen.metrics.calibration import bias_p_value, g_test
from reportgen.metrics.forecast import Forecast
from reportgen.metrics.metric import ClassShares, brier_of_shares
from reportgen.metrics.tally import ScoreCounts, SortedScores, Tally
from reportgen.result.model import (
    Band,
    Calibration,
    CalibrationBin,
    Curve,
    Curves,
    Histogram,
    Metrics,
)
from reportgen.tasks.task import Settings

HISTOGRAM_BINS = 25
MOST_MISTAKES = 20
ALL_CURVES_UP_TO = 20  # classes
WORST_CURVES = 12
CLASS_STRETCHES = 40


def for_drawing(values: Floats) -> list[float]:
    """The values to five significant digits, which is finer than any figure can show."""
    return [float(f"{value:.5g}") for value in values]


def curves_of(
    steps: ScoreCounts, stretches: int, envelopes: tuple[curves.Envelope, ...] = ()
) -> Curves | None:
    """The ROC and the PR curve, thinned; None if a class has no row."""
    if not (steps.tp[-1] and steps.fp[-1]):
        return None
    bands = [
        Band(x=for_drawing(x), low=for_drawing(low), high=for_drawing(high))
        for x, low, high in envelopes
    ]
    points = (curves.roc_curve(steps, stretches), curves.pr_curve(steps, stretches))
    roc, pr = (
        Curve(x=for_drawing(x), y=for_drawing(y), band=bands[index] if bands else None)
        for index, (x, y) in enumerate(points)
    )
    return Curves(roc=roc, pr=pr)


def class_curves(steps: dict[str, ScoreCounts], per_class: dict[str, Metrics]) -> dict[str, Curves]:
    """The curves of every class in `steps` or, if they are many, of the weakest."""
    drawn = list(steps)
    if len(drawn) > ALL_CURVES_UP_TO:
        # Of equally weak classes, the larger comes first.
        drawn.sort(key=lambda name: (per_class[name]["f1"].value or 0, -steps[name].tp[-1]))
        drawn = drawn[:WORST_CURVES]
    return {name: each for name in drawn if (each := curves_of(steps[name], CLASS_STRETCHES))}


def _round_edges(low: float, high: float) -> Floats:
    width = (high - low or abs(high) or 1.0) / HISTOGRAM_BINS
    power = 10.0 ** math.floor(math.log10(width))
    step = next(size * power for size in (1, 2, 4, 5, 10) if size * power >= width * (1 - 1e-9))
    first, last = math.floor(low / step), math.ceil(high / step)
    edges = [float(f"{(first + n) * step:.15g}") for n in range(max(last - first, 1) + 1)]
    return np.array(edges)


def histogram_of(tally: Tally, span: tuple[float, float], *, reverse: bool = False) -> Histogram:
    """Each class's share of weight in about 25 bins with round edges.

    `span` is on the tally's scale; the result is on the file's.
    """
    return histogram_between(
        tally, _round_edges(*((-span[1], -span[0]) if reverse else span)), reverse=reverse
    )


def histogram_between(tally: Tally, edges: Floats, *, reverse: bool = False) -> Histogram:
    """The share of each class between these edges, which are on the file's scale."""

    def shares(side: SortedScores) -> list[float]:
        total = float(side.total.weight)
        if reverse:
            below = side.reaching(np.nextafter(-edges[1:-1], np.inf)).weight
        else:
            below = total - side.reaching(edges[1:-1]).weight
        return for_drawing(np.diff(np.concatenate([[0], below, [total]])) / (total or 1))

    positives, negatives = map(shares, tally.sides)
    return Histogram(edges=edges.tolist(), positives=positives, negatives=negatives)


# The rate of positives in each bin of scores, and the reliability diagram that shows it.


def rate_inflation(bins: ScoreCounts, index: int, design: SamplingDesign) -> float:
    """How many rows are worth one independent row to one bin's rate. `design` is of the bins."""
    inside = np.arange(len(bins.thresholds)) == index
    return design.inflation(lambda: _residuals(bins) * np.tile(inside, 2))


def _residuals(bins: ScoreCounts) -> Floats:
    """The label less its bin's rate, for the positives' bins and then the negatives'."""
    sizes = bins.positives + bins.negatives
    observed = np.nan_to_num(ratio(bins.positives.weight, sizes.weight))
    # With half a row more, a bin that has only one class still shows how its clusters vary.
    rates = (observed * sizes.rows + 0.5) / (sizes.rows + 1)
    return np.append(1 - rates, -rates)


def calibration_of(
    forecast: Forecast, shares: ClassShares, design: SamplingDesign, settings: Settings
) -> Calibration:
    """The reliability diagram, with the test of its gaps. `design` is of the forecast's bins."""
    counts = forecast.bins
    inflations = [rate_inflation(counts, index, design) for index in range(len(counts.thresholds))]
    bins = [
        CalibrationBin(
            predicted=forecast.predicted[index],
            observed=proportion(
                counts.positives[index].deflated(inflation),
                counts.negatives[index].deflated(inflation),
                settings.confidence,
            ),
            rows=round(forecast.sizes.rows[index]),
        )
        for index, inflation in enumerate(inflations)
    ]
    # A cluster's errors in different bins go together, most of all in their sum.
    inflation = max(design.inflation(partial(_residuals, counts)), float(np.mean(inflations)))
    tests_total = shares.positive is not None
    return Calibration(
        bins=bins[::-1],
        ece=forecast.mean_gap,
        p_value=g_test(forecast, inflation),
        bias_p_value=bias_p_value(forecast, inflation) if tests_total else None,
        constant_brier=brier_of_shares(shares),
    )


# How many predictions may disagree with their scores before that is a finding.

LEAST_ROWS = 10
LEAST_SHARE = 0.2  # ties, overrides and recalibration account for less


def if_many(rows: int, *, among: float) -> int | None:
    """`rows`, if they are at least LEAST_ROWS and LEAST_SHARE of `among`; otherwise None."""
    return rows if rows >= max(LEAST_ROWS, LEAST_SHARE * among) else None
