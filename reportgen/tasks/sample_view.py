"""The base of Samples that relabel or extend the rows of another Sample."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Self

from reportgen.facts import Facts
from reportgen.fields import Category
from reportgen.result.data import Binning
from reportgen.sample import Sample


@dataclass(frozen=True)
class SampleView:
    """Passes everything on to `whole`, except `grouped_rows`, which a subclass defines."""

    whole: Sample

    @property
    def facts(self) -> Facts:
        return self.whole.facts

    @property
    def in_memory(self) -> bool:
        return self.whole.in_memory

    @property
    def binning(self) -> Binning | None:
        return self.whole.binning

    def subset(self, category: Category, values: Collection[int]) -> Self:
        return replace(self, whole=self.whole.subset(category, values))
