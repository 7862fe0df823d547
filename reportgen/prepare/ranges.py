"""Splits a numeric column into ranges of about equal size, with edges that are short to read.

Each function takes the column's distinct values, rising, and the rows that hold each.
"""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from reportgen.weights import Floats

MAX_DISCRETE_VALUES = 20  # a numeric column with more values is split into ranges
SLICE_RANGES, FEATURE_RANGES = 5, 10
MOST_MOVED = 0.01  # the share of the rows that rounding an edge may move across it


def slice_edges(values: Floats, rows: Floats) -> list[float]:
    """The edges that come nearest to the quintiles."""
    if len(values) < 3:
        return []
    below = _shares_below(rows)
    edges: dict[int, float] = {}
    for share in np.arange(1, SLICE_RANGES) / SLICE_RANGES:
        for edge, start in _roundings(values, below, int(np.abs(below - share).argmin())):
            if edge < values[-1]:
                edges.setdefault(start, edge)
                break
    return sorted(edges.values())


def feature_edges(values: Floats, rows: Floats) -> list[float]:
    """The edges at the deciles. A large tie gets a range to itself."""
    below = _shares_below(rows)
    places = np.searchsorted(below[1:], np.arange(1, FEATURE_RANGES) / FEATURE_RANGES)
    ties = places[rows[places] >= rows.sum() / FEATURE_RANGES]
    shortest = (next(_roundings(values, below, at)) for at in np.append(places, ties + 1))
    return sorted({edge for edge, _ in shortest})


def range_names(edges: list[float] | None) -> list[str]:
    """`< 1`, `[1, 2)` and `≥ 2`; none for a column that is not split."""
    if edges is None:
        return []
    shown = [f"{edge:.15g}" for edge in edges]
    between = [f"[{low}, {high})" for low, high in pairwise(shown)]
    return [f"< {shown[0]}", *between, f"≥ {shown[-1]}"] if edges else ["(−∞, ∞)"]


def _shares_below(rows: Floats) -> Floats:
    return np.asarray(np.concatenate([[0.0], np.cumsum(rows)]) / rows.sum())


def _roundings(values: Floats, below: Floats, at: int) -> Iterator[tuple[float, int]]:
    """Round edges near this value, shortest first, each with the first value at or above it."""
    # Never the lowest or the highest value, which may single out a person.
    at = int(np.clip(at, 1, len(values) - 2))
    for digits in range(2, 18):
        edge = float(f"{values[at]:.{digits}g}")
        start = int(np.searchsorted(values, edge))
        if start and abs(below[start] - below[at]) <= MOST_MOVED:
            yield edge, start
