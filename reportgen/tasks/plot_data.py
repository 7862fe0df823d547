"""The numbers behind the figures of every task: bounded in size, whatever the number of rows."""

import math

import numpy as np

from reportgen.metrics import curves
from reportgen.metrics.tally import ScoreCounts, SortedScores, Tally
from reportgen.result.model import (
    Band,
    Curve,
    Curves,
    Histogram,
    Metrics,
)
from reportgen.weights import Floats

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
