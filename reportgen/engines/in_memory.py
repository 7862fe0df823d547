"""The Sample that keeps every row."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import narwhals as nw
import numpy as np
from numpy.typing import NDArray

from reportgen.core.weights import Floats, SampleWeights
from reportgen.engines.embedded import SpoolingEngine
from reportgen.engines.engine import LABEL, ROWS, WEIGHT, Engine, Frame, PreparedRows
from reportgen.engines.summaries import least_values
from reportgen.sample.facts import Facts
from reportgen.sample.fields import (
    UNLABELLED,
    Category,
    Field,
    IsLabelled,
    IsTuningRow,
    PredictedClasses,
    Prediction,
    Score,
    ScoreSummary,
    TopClass,
    TopClassIsTrue,
    TrueClasses,
)
from reportgen.sample.rows import GroupedRows

# The scores of many classes in a temporary file, from which one class is read at a time.

BYTES = np.dtype(np.float64).itemsize


@dataclass(frozen=True)
class ScoresOnDisk:
    path: Path
    rows: int
    places: Mapping[Field, int]  # the columns lie one after another, in this order
    engine: Engine  # its temporary files last as long as it does

    @classmethod
    def of(
        cls, engine: Engine, frame: Frame, columns: Mapping[Field, str], path: Path
    ) -> "ScoresOnDisk":
        """Writes these columns of the frame to `path`."""
        rows, done = engine.collect(frame.select(nw.len())).item(), 0
        with path.open("wb") as file:
            for batch in map(engine.collect, engine.batches(frame.select(*columns.values()))):
                for place, scores in enumerate(batch):
                    file.seek((place * rows + done) * BYTES)
                    file.write(np.ascontiguousarray(scores.to_numpy(), np.float64).data)
                done += batch.height
        return cls(path, rows, {field: place for place, field in enumerate(columns)}, engine)

    def __getitem__(self, field: Field) -> Floats:
        """One class's scores, (rows,), as a read-only memory map."""
        if not self.rows:
            return np.empty(0)
        offset = self.places[field] * self.rows * BYTES
        return np.asarray(np.memmap(self.path, np.float64, "r", offset, (self.rows,)))


Array = NDArray[Any]


def _is_class_score(field: Field) -> bool:
    return isinstance(field, Score) and field.of_class is not None


class RowArrays:
    """Every row's fields, tuning rows included. Those that are derived are made once."""

    def __init__(self, prepared: PreparedRows, engine: Engine) -> None:
        self._classes = len(prepared.facts.classes)
        frame, columns = prepared.frame, dict(prepared.columns)
        self._on_disk: ScoresOnDisk | None = None
        of_classes = {f: name for f, name in columns.items() if _is_class_score(f)}
        if of_classes and isinstance(engine, SpoolingEngine):
            self._on_disk = ScoresOnDisk.of(engine, frame, of_classes, engine.new_file())
            frame = frame.drop(*of_classes.values())
        table = engine.collect(frame)
        # One column at a time, so that no more than one is in memory twice.
        arrays = {name: table.drop_in_place(name).to_numpy() for name in table.columns}
        self.label = arrays[LABEL]
        self._tuning = {model: arrays[mark] for model, mark in prepared.tuning.items()}
        self._fields = {field: arrays[name] for field, name in columns.items() if name in arrays}
        self.weights = SampleWeights()
        if prepared.is_weighted:
            weight = arrays[ROWS] * arrays[WEIGHT]
            self.weights = SampleWeights(arrays[ROWS], weight, weight * arrays[WEIGHT])

    def __getitem__(self, field: Field) -> Array:
        if isinstance(field, IsLabelled):
            return np.asarray(self.label != UNLABELLED)
        if isinstance(field, IsTuningRow):
            marks = [mark for model, mark in self._tuning.items() if field.model in (None, model)]
            return np.asarray(np.logical_or.reduce(marks))
        if isinstance(field, TrueClasses | PredictedClasses) and field not in self._fields:
            least = least_values(field, self._classes).items()
            self._fields[field] = np.stack([self[each] >= value for each, value in least], axis=1)
        if isinstance(field, TopClassIsTrue):
            top = self[TopClass(field.model)]
            return self[TrueClasses()][np.arange(len(top)), top].astype(np.int8)
        if isinstance(field, Score):
            source = self._on_disk if self._on_disk and _is_class_score(field) else self._fields
            return source[replace(field, threshold=None)]
        if field not in self._fields and isinstance(field, Prediction):
            return self[TopClass(field.model)]
        if field not in self._fields and isinstance(field, TopClass | ScoreSummary):
            self._summarise(field.model)
        return self._fields[field]

    def _summarise(self, model: str) -> None:
        rows = len(self.label)
        top, top_class = np.full(rows, -np.inf), np.zeros(rows, np.int16)
        of_label, squares = np.zeros(rows), np.zeros(rows)
        for index in range(self._classes):
            score = self[Score(model, index)]
            top_class[score > top] = index
            np.maximum(top, score, out=top)
            np.copyto(of_label, score, where=self.label == index)
            with np.errstate(over="ignore"):  # only probabilities' squares are ever used
                squares += score * score
        self._fields[TopClass(model)] = top_class
        self._fields[ScoreSummary(model, "top")] = top
        self._fields[ScoreSummary(model, "of_label")] = of_label
        self._fields[ScoreSummary(model, "sum_of_squares")] = squares


class InMemorySample:
    """A Sample of numpy arrays, in which each group is one row."""

    in_memory = True
    binning = None

    def __init__(self, facts: Facts, columns: RowArrays, indices: Array | None) -> None:
        """`indices` are those of this sample's rows; None for all, which spares a copy."""
        self.facts, self._columns, self._indices = facts, columns, indices

    @classmethod
    def of(cls, prepared: PreparedRows, engine: Engine) -> "InMemorySample":
        """All the prepared rows."""
        return cls(prepared.facts, RowArrays(prepared, engine), None)

    def grouped_rows(self, *fields: Field) -> GroupedRows:
        values = {field: self._selected(self._columns[field]) for field in fields}
        return GroupedRows(self._label, values, self._weights)

    def subset(self, category: Category, values: Collection[int]) -> "InMemorySample":
        inside = np.flatnonzero(np.isin(self._selected(self._columns[category]), list(values)))
        return self.at(inside)

    def at(self, positions: Array) -> "InMemorySample":
        indices = positions if self._indices is None else self._indices[positions]
        return InMemorySample(self.facts, self._columns, indices)

    def _selected(self, values: Array) -> Array:
        return values if self._indices is None else values[self._indices]

    @cached_property
    def _label(self) -> Array:
        return self._selected(self._columns.label)

    @cached_property
    def _weights(self) -> SampleWeights:
        return (
            self._columns.weights
            if self._indices is None
            else self._columns.weights.take(self._indices)
        )
