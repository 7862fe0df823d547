"""What an engine derives from a row of many classes: its set of classes, and summaries of its
scores.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import narwhals as nw
import numpy as np
import polars as pl
from numpy.typing import NDArray

from reportgen.core.errors import InputError
from reportgen.core.weights import Bools, Floats
from reportgen.engines.bins import first_edges
from reportgen.engines.engine import LABEL, Aggregate, Engine, Frame, PreparedRows, reduce
from reportgen.sample.fields import (
    Field,
    HasClass,
    PredictedClasses,
    Prediction,
    PredictsClass,
    Score,
    ScoreSummary,
    TopClass,
    TopClassIsTrue,
    TrueClasses,
)

# What a counting engine derives from a row's scores for many classes, and how it bins that.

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


# Multilabel: a row's set of classes, as a few whole numbers that an engine can group by.

WORD = 30  # classes in one number, each as a bit


def least_values(wanted: TrueClasses | PredictedClasses, classes: int) -> dict[Field, float]:
    """For each class: the field that decides, and the least value that puts it in the set."""
    if isinstance(wanted, TrueClasses):
        return {HasClass(index): 1 for index in range(classes)}
    if wanted.thresholds is None:
        return {PredictsClass(wanted.model, index): 1 for index in range(classes)}
    return {Score(wanted.model, index): least for index, least in enumerate(wanted.thresholds)}


def as_two_classes(prepared: PreparedRows, index: int) -> PreparedRows:
    """Multilabel rows as a binary task: the class `index` against its absence."""
    columns = prepared.columns
    scores: dict[Field, str] = {
        Score(model): columns[Score(model, index)]
        for model in prepared.facts.outputs
        if Score(model, index) in columns
    }
    return replace(
        prepared, facts=prepared.facts.of_one_class(index), columns={**columns, **scores}
    )


def count(
    engine: Engine,
    prepared: PreparedRows,
    fields: Sequence[Field],
    sums: Mapping[str, Aggregate],
    most: int,
) -> tuple[pl.DataFrame, dict[Field, NDArray[Any]]]:
    """Aggregates `sums` for each combination of these fields, some of which are sets of classes.

    Returns the groups, and each field's values: booleans (groups, classes) for a set, and (groups,)
    for the rest. Refuses more than `most` groups.
    """
    classes, frame = len(prepared.facts.classes), prepared.frame
    keys: dict[Field, list[str]] = {}
    for at, field in enumerate(fields):
        if isinstance(field, TrueClasses | PredictedClasses):
            words = _packed(least_values(field, classes), prepared.columns)
            keys[field] = [f"word_{at}_{number}" for number in range(len(words))]
            frame = frame.with_columns(**dict(zip(keys[field], words, strict=True)))
        else:
            keys[field] = [prepared.columns[field]]
    columns = [LABEL, *(name for names in keys.values() for name in names)]
    groups = reduce(engine, frame, columns, sums, most=most)
    if groups.height > most:
        raise InputError(
            f"The rows have more than the limit of {most:,} combinations of true and predicted "
            "classes. Evaluate a random sample of them, or fewer classes."
        )
    return groups, {
        field: _unpacked(groups[names].get_columns(), classes)
        if isinstance(field, TrueClasses | PredictedClasses)
        else groups[names[0]].to_numpy()
        for field, names in keys.items()
    }


def _packed(least: Mapping[Field, float], columns: Mapping[Field, str]) -> list[nw.Expr]:
    """The set that `least_values` describes, as one number for every WORD classes."""
    bits = [
        (nw.col(columns[field]) >= value).cast(nw.Int32) * (1 << (index % WORD))
        for index, (field, value) in enumerate(least.items())
    ]
    return [balanced_sum(bits[first : first + WORD]) for first in range(0, len(bits), WORD)]


def _unpacked(words: Sequence[pl.Series], classes: int) -> Bools:
    """A row for each group, and a column for each class."""
    numbers = [word.to_numpy() for word in words]
    bits = [(numbers[index // WORD] >> (index % WORD)) % 2 == 1 for index in range(classes)]
    return np.stack(bits, axis=1)
