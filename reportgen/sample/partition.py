"""Many subsets of one sample, such as its slices or its periods, for the price of one pass."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from reportgen.core.weights import Ints
from reportgen.result.data import Binning
from reportgen.sample.facts import Facts
from reportgen.sample.fields import UNLABELLED, Category, Field, IsLabelled
from reportgen.sample.rows import GroupedRows, Sample


@runtime_checkable
class RowByRow(Protocol):
    def at(self, positions: Ints) -> Sample:
        """The rows at these positions among its own."""


@dataclass
class Partition:
    """Splits a sample by one category, asking its engine once for all the subsets."""

    whole: Sample
    by: Category
    _rows: dict[tuple[Field, ...], GroupedRows] = field(default_factory=dict)
    _positions: dict[tuple[Field, ...], dict[int, Ints]] = field(default_factory=dict)

    def subset(self, values: Collection[int]) -> "Subset":
        """The rows that have one of these values."""
        return Subset(self, tuple(values))

    def subsets(self) -> Iterator[tuple[int, "Subset"]]:
        """Each value that occurs, rising, with its rows."""
        return ((value, self.subset([value])) for value in self.split(())[1])

    def split(self, fields: tuple[Field, ...]) -> tuple[GroupedRows, dict[int, Ints]]:
        """The whole sample's grouped rows with these fields, and each value's indices in them."""
        is_of_label = isinstance(self.by, IsLabelled)
        if fields not in self._rows:
            self._rows[fields] = self.whole.grouped_rows(*fields, *[self.by] * (not is_of_label))
        rows, key = self._rows[fields], () if self.whole.in_memory else fields
        if key not in self._positions:
            values = rows.label != UNLABELLED if is_of_label else rows[self.by]
            self._positions[key] = _positions_by_value(values)
        return rows, self._positions[key]


@dataclass(frozen=True)
class Subset:
    """A Sample that takes its rows from a partition."""

    partition: Partition
    values: tuple[int, ...]

    @property
    def facts(self) -> Facts:
        return self.partition.whole.facts

    @property
    def in_memory(self) -> bool:
        return self.partition.whole.in_memory

    @property
    def binning(self) -> Binning | None:
        return self.partition.whole.binning

    def grouped_rows(self, *fields: Field) -> GroupedRows:
        if self._own_rows:
            return self._own_rows.grouped_rows(*fields)
        rows, positions = self.partition.split(fields)
        asked = GroupedRows(rows.label, {key: rows[key] for key in fields}, rows.weights)
        return asked.take(self._among(positions))

    @cached_property
    def _own_rows(self) -> Sample | None:
        """This subset as an in-memory sample; None if the whole cannot select by position."""
        whole = self.partition.whole
        if not isinstance(whole, RowByRow):
            return None
        return whole.at(self._among(self.partition.split(())[1]))

    def _among(self, positions: dict[int, Ints]) -> Ints:
        none = np.empty(0, np.intp)
        return np.concatenate([positions.get(value, none) for value in self.values])

    def subset(self, category: Category, values: Collection[int]) -> "Subset":
        return Partition(self, category).subset(values)


def _positions_by_value(values: NDArray[Any]) -> dict[int, Ints]:
    if not len(values):
        return {}
    lowest = int(values.min())
    # numpy sorts 16-bit integers by radix, in linear time.
    is_small = int(values.max()) - lowest < 2**16
    order = np.argsort((values - lowest).astype(np.uint16) if is_small else values, kind="stable")
    starts = np.flatnonzero(np.diff(values[order])) + 1
    return {int(values[group[0]]): group for group in np.split(order, starts)}
