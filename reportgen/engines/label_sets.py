"""Multilabel: a row's set of classes, as a few whole numbers that an engine can group by."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import narwhals as nw
import numpy as np
import polars as pl
from numpy.typing import NDArray

from reportgen.engines.engine import Aggregate, Engine, reduce
from reportgen.engines.prepared import LABEL, PreparedRows
from reportgen.engines.summaries import balanced_sum
from reportgen.errors import InputError
from reportgen.fields import Field, HasClass, PredictedClasses, PredictsClass, Score, TrueClasses
from reportgen.weights import Bools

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
