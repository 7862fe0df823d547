"""What a counting engine derives from a row's scores for many classes, and how it bins that."""

import narwhals as nw
import numpy as np
import polars as pl

from reportgen.engines.bins import first_edges
from reportgen.engines.engine import Frame
from reportgen.engines.prepared import LABEL, PreparedRows
from reportgen.fields import (
    Field,
    HasClass,
    Prediction,
    Score,
    ScoreSummary,
    TopClass,
    TopClassIsTrue,
)
from reportgen.weights import Floats

SQUARES_BINS = 20


def with_summaries(prepared: PreparedRows) -> tuple[Frame, dict[Field, str]]:
    """Adds each multiclass model's TopClass and ScoreSummary columns."""
    frame, columns = prepared.frame, dict(prepared.columns)
    classes = range(len(prepared.facts.classes))
    for at, model in enumerate(prepared.facts.outputs):
        if Score(model, 0) not in columns:
            continue
        scores = [nw.col(columns[Score(model, index)]) for index in classes]
        top = f"top_{at}"
        frame = frame.with_columns(nw.max_horizontal(*scores).alias(top))
        winners = (nw.when(scores[index] == nw.col(top)).then(index) for index in classes)
        own = (nw.when(nw.col(LABEL) == index).then(scores[index]) for index in classes)
        derived: dict[Field, nw.Expr] = {
            TopClass(model): nw.min_horizontal(*winners).cast(nw.Int16),
            ScoreSummary(model, "of_label"): nw.max_horizontal(*own).fill_null(0.0),
            ScoreSummary(model, "sum_of_squares"): balanced_sum(
                [score * score for score in scores]
            ),
        }
        columns[ScoreSummary(model, "top")] = top
        columns |= {field: f"summary_{at}_{n}" for n, field in enumerate(derived)}
        columns.setdefault(Prediction(model), columns[TopClass(model)])
        frame = frame.with_columns(value.alias(columns[field]) for field, value in derived.items())
        if HasClass(0) in columns:
            is_top = (nw.col(columns[TopClass(model)]) == index for index in classes)
            has = (nw.when(t).then(nw.col(columns[HasClass(n)])) for n, t in enumerate(is_top))
            name = columns[TopClassIsTrue(model)] = f"top_is_true_{at}"
            frame = frame.with_columns(nw.max_horizontal(*has).alias(name))
    return frame, columns


def balanced_sum(terms: list[nw.Expr]) -> nw.Expr:
    """The sum of the terms as a balanced tree, since a long chain overflows Spark's planner."""
    half = len(terms) // 2
    return balanced_sum(terms[:half]) + balanced_sum(terms[half:]) if half else terms[0]


def edges(summary: ScoreSummary, together: int, max_groups: int) -> Floats:
    """Bin edges for one of `together` summaries, which share `max_groups` combinations of bins."""
    models = max(together // 2, 1)
    each = max_groups ** (1 / models)
    if summary.kind == "sum_of_squares":  # it is only ever averaged, which needs no fine bins
        return np.linspace(0, 1, min(SQUARES_BINS, int(each**0.25)) + 1)
    if summary.kind == "top":
        return first_edges(min(int(each) // 2, 20_000))
    # Log loss takes the logarithm of a bin's mean, so the bins are even in the logarithm.
    count = max(min(int(each**0.75), 4_000), 100)
    return np.exp(-37 * np.linspace(1, 0, count) ** 2)


def coarse_edges(summary: ScoreSummary, bins: int) -> Floats:
    """Edges for about `bins` bins, with no minimum. Counts by cluster can afford only a few."""
    if summary.kind == "sum_of_squares":
        return np.zeros(1)
    distance = np.exp(-37 * np.linspace(1, 0, bins) ** 4)
    return np.unique(1 - distance if summary.kind == "top" else distance)


def mean(summary: ScoreSummary, at: int, weight: str) -> pl.Expr:
    """Each group's weighted mean, from its `value_`, `least_` and `most_` columns."""
    total, weights = pl.col(f"value_{at}"), pl.col(weight)
    least, most = pl.col(f"least_{at}"), pl.col(f"most_{at}")
    if summary.kind == "top":  # it is ranked, so the groups of one bin must tie
        total, weights, least, most = (
            each.over(f"bin_{at}") for each in (total.sum(), weights.sum(), least.min(), most.max())
        )
    return pl.when(weights > 0).then((total / weights).clip(least, most)).otherwise(least)
