"""Bins a model's scores finely enough for AUC and AP, and bounds what the bins hide."""

from dataclasses import dataclass

import narwhals as nw
import numpy as np
import polars as pl

from reportgen.engines.bins import (
    BIN,
    MAX_EXACT_VALUES,
    BinCounts,
    count_bins,
    first_edges,
    refine_bins,
)
from reportgen.engines.engine import Aggregate, Engine, Frame
from reportgen.engines.prepared import LABEL
from reportgen.fields import UNLABELLED
from reportgen.result.data import Binning
from reportgen.weights import Floats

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
