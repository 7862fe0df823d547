"""Counts rows in bins of a numeric column or a score, and refines the bins."""

from collections.abc import Callable
from dataclasses import dataclass

import narwhals as nw
import numpy as np
import polars as pl

from reportgen.core.weights import Floats
from reportgen.engines.engine import LABEL, Aggregate, Engine, Frame, reduce
from reportgen.result.data import Binning
from reportgen.sample.fields import UNLABELLED

# Counts rows in bins of a numeric column, and refines the bins from those counts.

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


# Bins a model's scores finely enough for AUC and AP, and bounds what the bins hide.

SCORE, OF_CLASS = "score", "of_class"
TARGET_ERROR = 1e-4
# Brier, log loss and the threshold rules want no bin to hold more than this share of the rows.
MAX_BIN_SHARE = 1 / 10_000


@dataclass(frozen=True)
class ScoreBins:
    counts: BinCounts
    edges: Floats | None  # None where each distinct score is a bin
    binning: Binning | None


def bin_scores(
    engine: Engine,
    scores: Frame,
    sums: dict[str, Aggregate],
    weight: str,
    thresholds: list[float],
    max_bins: int,
) -> ScoreBins:
    """Counts `scores`, as `long_scores` gives them, in bins that all classes share.

    Bins are split until the bounds on the errors of ROC AUC and average precision are under
    TARGET_ERROR, or there are `max_bins`. No bin straddles one of `thresholds`.
    """

    def count(edges: Floats | None) -> BinCounts:
        edges = None if edges is None else np.union1d(edges, thresholds)
        return count_bins(engine, scores, SCORE, edges, [OF_CLASS, LABEL], sums)

    def pieces(counts: BinCounts) -> Floats:
        wanted = np.ones(len(counts.lowest))
        total = counts.total(weight)
        share = np.where(counts.highest > counts.lowest, total / (total.sum() or 1), 0)
        for errors in _errors(counts, weight):
            # Splitting a bin into n divides its error by about n; this spends the fewest bins.
            if errors.sum(axis=1).max() > TARGET_ERROR:
                root = np.sqrt(errors.max(axis=0))
                wanted = np.maximum(wanted, root * root.sum() / (0.4 * TARGET_ERROR))
        if wanted.max() > 1 or share.max(initial=0) > 10 * MAX_BIN_SHARE:
            wanted = np.maximum(wanted, share / MAX_BIN_SHARE)
        return wanted

    if engine.approx_distinct(scores, SCORE) <= min(max_bins, MAX_EXACT_VALUES):
        return ScoreBins(count(None), None, None)
    counts = refine_bins(count, first_edges(max_bins // 20), pieces, max_bins)
    if np.array_equal(counts.lowest, counts.highest):
        return ScoreBins(counts, counts.lowest, None)
    auc, precision = (float(each.sum(axis=1).max()) for each in _errors(counts, weight))
    binning = Binning(bins=len(counts.lowest), roc_auc_error=auc, average_precision_error=precision)
    return ScoreBins(counts, counts.lowest, binning)


def _errors(counts: BinCounts, weight: str) -> tuple[Floats, Floats]:
    """The most that each bin's hidden order could move AUC and AP: one row for each class."""
    groups = counts.groups.filter(pl.col(LABEL) != UNLABELLED)
    of_class = groups[OF_CLASS].rank("dense").to_numpy().astype(np.intp) - 1
    table = np.zeros((2, of_class.max(initial=0) + 1, len(counts.lowest)))
    is_negative = (groups[LABEL] != groups[OF_CLASS]).cast(pl.Int8).to_numpy()
    np.add.at(table, (is_negative, of_class, groups[BIN].to_numpy()), groups[weight].to_numpy())
    if table.shape[1] > 1:  # the micro average ranks all classes' scores together
        table = np.concatenate([table, table.sum(axis=1, keepdims=True)], axis=1)
    positives, negatives = table
    from_top = np.cumsum(table[..., ::-1], axis=2)[..., ::-1]
    found, flagged = from_top[0], from_top.sum(axis=0)
    share = _ratio(positives, found[:, :1]) * (counts.highest > counts.lowest)
    auc = share * _ratio(negatives, from_top[1][:, :1]) / 2
    # A positive's precision is at best that of the bin's positives coming first, at worst last.
    binned = _ratio(found, flagged)
    best, worst = _ratio(found, flagged - negatives), _ratio(found - positives, flagged - positives)
    worst = np.where(flagged - positives > 0, worst, binned)
    return auc, share * np.maximum(best - binned, binned - worst)


def _ratio(above: Floats, below: Floats) -> Floats:
    shape = np.broadcast_shapes(above.shape, below.shape)
    return np.divide(above, below, out=np.zeros(shape), where=below > 0)


def coarser_edges(bins: ScoreBins, most: int, threshold: float | None) -> Floats | None:
    """Edges for at most about `most` bins, none of which straddles `threshold`."""
    lowest = bins.counts.lowest
    if len(lowest) <= most and bins.edges is None:
        return None
    edges = lowest[:: -(-len(lowest) // most)]
    return edges if threshold is None else np.union1d(edges, [threshold])


def balanced_edges(
    bins: ScoreBins, most: int, threshold: float | None, weight: str
) -> Floats | None:
    """As `coarser_edges`, but at quantiles that give positives and negatives equal weight.

    With few bins, ROC AUC and average precision then lose the least to the ties within a bin.
    """
    lowest = bins.counts.lowest
    if len(lowest) <= most:
        return coarser_edges(bins, most, threshold)
    groups = bins.counts.groups
    share = pl.col(weight) / pl.col(weight).sum().over(OF_CLASS, LABEL)
    shares = groups.select(share.fill_nan(0.0)).to_series()
    below = np.cumsum(np.bincount(groups[BIN], shares, len(lowest)))
    ends = np.searchsorted(below, below[-1] * np.arange(1, most) / most)
    edges = lowest[np.unique(np.minimum(ends + 1, len(lowest) - 1))]
    return edges if threshold is None else np.union1d(edges, [threshold])


def long_scores(frame: Frame, columns: dict[int, str]) -> Frame:
    """A model's scores with one row for each row and class, in SCORE and OF_CLASS.

    Among many classes, LABEL then tells only OF_CLASS from the rest.
    """
    if len(columns) == 1:
        ((index, column),) = columns.items()
        return frame.with_columns(
            nw.col(column).alias(SCORE), nw.lit(index, nw.Int16).alias(OF_CLASS)
        )
    names = {column: str(index) for index, column in columns.items()}
    rest = [name for name in frame.collect_schema() if name not in names]
    long = frame.rename(names).unpivot(
        list(names.values()), index=rest, variable_name=OF_CLASS, value_name=SCORE
    )
    label, of_class = nw.col(LABEL).cast(nw.Int16), nw.col(OF_CLASS)
    is_kept = (label == of_class) | (label == UNLABELLED)
    another = nw.when(of_class == 0).then(1).otherwise(0).cast(nw.Int16)
    long = long.with_columns(of_class.cast(nw.Int16))
    return long.with_columns(nw.when(is_kept).then(label).otherwise(another).alias(LABEL))
