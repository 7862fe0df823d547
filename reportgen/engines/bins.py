"""Counts rows in bins of a numeric column, and refines the bins from those counts."""

from collections.abc import Callable
from dataclasses import dataclass

import narwhals as nw
import numpy as np
import polars as pl

from reportgen.engines.engine import Aggregate, Engine, Frame, reduce
from reportgen.weights import Floats

BIN, LOWEST, HIGHEST = "bin", "lowest", "highest"
MAX_EXACT_VALUES = 300_000
MAX_PASSES = 6


@dataclass(frozen=True)
class BinCounts:
    """Grouped rows with a BIN, numbered from 0 without gaps, and each bin's range of values."""

    groups: pl.DataFrame
    lowest: Floats
    highest: Floats

    def total(self, column: str) -> Floats:
        """The column's sum in each bin."""
        sums = np.bincount(self.groups[BIN], self.groups[column], len(self.lowest))
        return sums.astype(np.float64)


def first_edges(about: int) -> Floats:
    """Rising bin edges, about 3 × `about` of them, finest near 0 and 1, where scores crowd."""
    spans = ((-744, -37, about // 40), (-37, -14, about // 20), (-14, 14, about), (14, 709, 50))
    distances = np.exp(np.concatenate([np.linspace(*span) for span in spans]))
    ends = [0.0, np.nextafter(0.0, 1.0), 1.0, np.nextafter(1.0, 2.0)]
    return np.unique(np.concatenate([distances, -distances, 1 - distances[distances < 0.5], ends]))


def count_bins(
    engine: Engine,
    frame: Frame,
    column: str,
    edges: Floats | None,
    keys: list[str],
    sums: dict[str, Aggregate],
) -> BinCounts:
    """Aggregates `sums` by bin of `column` and by `keys`. With no edges, each value is a bin."""
    value = nw.col(column)
    if edges is None:
        frame = frame.with_columns(value.alias(BIN))
    else:
        frame = engine.bucket(frame, column, edges, BIN)
    ends: dict[str, Aggregate] = {LOWEST: ("min", value), HIGHEST: ("max", value)}
    groups = reduce(engine, frame, [BIN, *keys], sums | ends)
    spans = groups.group_by(BIN).agg(pl.col(LOWEST).min(), pl.col(HIGHEST).max()).sort(BIN)
    groups = groups.with_columns(pl.col(BIN).rank("dense").cast(pl.Int32) - 1).drop(LOWEST, HIGHEST)
    return BinCounts(groups, spans[LOWEST].to_numpy(), spans[HIGHEST].to_numpy())


def refine_bins(
    count: Callable[[Floats], BinCounts],
    edges: Floats,
    pieces: Callable[[BinCounts], Floats],
    max_bins: int,
) -> BinCounts:
    """Splits bins and counts again, until no bin needs splitting or a limit is reached.

    `pieces` says into how many parts each bin should be split.
    """
    counts = count(edges)
    for _ in range(MAX_PASSES - 1):
        extra = np.where(counts.highest > counts.lowest, np.ceil(pieces(counts)) - 1, 0).clip(0)
        room = max_bins - len(extra)
        if extra.sum() > room:
            extra = np.floor(extra * max(room, 0) / extra.sum())
        if not extra.any():
            break
        counts = count(_split(counts, extra.astype(np.intp)))
    return counts


def _split(counts: BinCounts, extra: np.ndarray[tuple[int], np.dtype[np.intp]]) -> Floats:
    owner = np.repeat(np.arange(len(extra)), extra)
    step = np.arange(len(owner)) - np.repeat(np.cumsum(extra) - extra, extra) + 1
    share = step / (extra[owner] + 1)
    inner = counts.lowest[owner] * (1 - share) + counts.highest[owner] * share
    # A bin of its own for the highest value makes progress even between neighbouring floats.
    close = counts.highest[(extra > 0) & (np.nextafter(counts.lowest, np.inf) >= counts.highest)]
    return np.unique(np.concatenate([counts.lowest, inner, close]))


def value_counts(engine: Engine, frame: Frame, column: str, rows: str) -> tuple[Floats, Floats]:
    """A histogram of `column` that is fine enough for quantiles.

    Returns each bin's lowest value, rising, and its sum of the column `rows`.
    """

    def count(edges: Floats | None) -> BinCounts:
        return count_bins(engine, frame, column, edges, [], {rows: ("sum", nw.col(rows))})

    def pieces(counts: BinCounts) -> Floats:
        share = counts.total(rows) / counts.total(rows).sum()
        return np.where(share > 0.002, share * 10_000, 1.0)

    if engine.approx_distinct(frame, column) <= MAX_EXACT_VALUES:
        counts = count(None)
    else:
        counts = refine_bins(count, first_edges(3_000), pieces, MAX_EXACT_VALUES)
    return counts.lowest, counts.total(rows)
