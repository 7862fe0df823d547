"""The sampling design of a sample, made for the table of cells that a statistic comes from."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from reportgen.core.weights import Ints
from reportgen.inference.clusters import (
    MOST_CLUSTERS,
    ClusteredRows,
    ClusterNumbers,
    Members,
    hashed,
)
from reportgen.inference.design import IndependentRows, SamplingDesign
from reportgen.result.data import Binning
from reportgen.sample.facts import Facts
from reportgen.sample.fields import Category, Cluster, Field, TrueClasses
from reportgen.sample.rows import GroupedRows, Sample
from reportgen.tasks.task import Settings

# The base of Samples that relabel or extend the rows of another Sample.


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


@dataclass(frozen=True)
class AllLabelled(SampleView):
    """Gives unlabelled rows the first class, for statistics of a model's output alone."""

    @property
    def facts(self) -> Facts:
        return replace(self.whole.facts, row_metrics=frozenset())

    def grouped_rows(self, *fields: Field) -> GroupedRows:
        rows = self.whole.grouped_rows(*fields)
        return replace(rows, label=np.maximum(rows.label, 0))


@dataclass(frozen=True)
class WithinOneCluster(SampleView):
    """A group that is a single cluster, such as a hospital. Its rows are then the evidence."""

    @cached_property
    def facts(self) -> Facts:
        return replace(self.whole.facts, clusters=None, cluster_groups=None)

    def grouped_rows(self, *fields: Field) -> GroupedRows:
        return self.whole.grouped_rows(*fields)


MOST_STRATA = 32  # of more classes, no single one weighs much in an average


def design_of_table(
    sample: Sample,
    settings: Settings,
    fields: Sequence[Field],
    cell_of: Callable[[GroupedRows], NDArray[Any]],
    *,
    of_class: int | None = None,
) -> SamplingDesign:
    """The sampling design of a table of counts: independent rows, or clusters.

    `cell_of` gives each row's cell from its `fields`. It is only called under clusters.

    `of_class` says that the table only tells that class from the rest.
    """
    if sample.facts.clusters is None:
        return IndependentRows()
    rows = rows_for_design(sample, *fields)
    if not len(rows.label):
        return IndependentRows()
    positive = sample.facts.positive if of_class is None else of_class
    strata = (
        _class_strata(sample, rows)
        if positive is None
        else [rows.label == positive, rows.label != positive]
    )
    cell, cluster = cell_of(rows), clusters_of(rows)
    members = [Members(cell[each], cluster[each], rows.weights.take(each)) for each in strata]
    return ClusteredRows(members, settings.confidence)


def _class_strata(sample: Sample, rows: GroupedRows) -> list[NDArray[Any]]:
    classes = len(sample.facts.classes)
    if classes > MOST_STRATA or sample.facts.is_multilabel:
        return [np.arange(len(rows.label))]
    return [np.flatnonzero(rows.label == index) for index in range(classes)]


def rows_for_design(sample: Sample, *fields: Field) -> GroupedRows:
    """The grouped rows with these fields and, if the sample is clustered, each row's cluster."""
    return sample.grouped_rows(*fields, *[Cluster()] * (sample.facts.clusters is not None))


def design_of_rows(sample: Sample, settings: Settings, *runs: GroupedRows) -> SamplingDesign:
    """The sampling design for one influence value per row of `rows_for_design`.

    They come in one run, or in one run for each class.
    """
    if sample.facts.clusters is None or not any(len(rows.label) for rows in runs):
        return IndependentRows()
    if len(runs) == 1:
        rows, cluster = runs[0], clusters_of(runs[0])
        strata = [
            Members(at, cluster[at], rows.weights.take(at)) for at in _class_strata(sample, rows)
        ]
        return ClusteredRows(strata, settings.confidence)
    members, start = [], 0
    for rows in runs:
        cells = slice(start, start := start + len(rows.label))
        members.append(Members(cells, clusters_of(rows), rows.weights))
    return ClusteredRows(members, settings.confidence)


def clusters_of(rows: GroupedRows) -> ClusterNumbers:
    """Each row's cluster or, past MOST_CLUSTERS, the group that its cluster is hashed into."""
    cluster = rows[Cluster()]
    if cluster.max(initial=0) < MOST_CLUSTERS:
        return cluster.astype(np.uint16)
    return hashed(cluster, MOST_CLUSTERS)


def clusters_by_class(sample: Sample) -> tuple[int, Ints] | None:
    """How many clusters have rows, in all and of each class; None if rows are independent.

    Where an engine has hashed the clusters, these are lower bounds.
    """
    if sample.facts.clusters is None:
        return None
    is_multilabel, classes = sample.facts.is_multilabel, len(sample.facts.classes)
    rows = rows_for_design(sample, *[TrueClasses()] * is_multilabel)
    cluster = rows[Cluster()]
    group, label = np.nonzero(rows[TrueClasses()]) if is_multilabel else (slice(None), rows.label)
    pairs = cluster[group].astype(np.intp)
    pairs *= classes
    pairs += label
    return len(_distinct(cluster)), np.bincount(_distinct(pairs) % classes, minlength=classes)


def _distinct(numbers: NDArray[Any]) -> NDArray[Any]:
    """As `np.unique`, and far quicker on numbers from 0 with few gaps."""
    size = int(numbers.max(initial=0)) + 1
    if size > 32 * len(numbers):
        return np.unique(numbers)
    is_met = np.zeros(size, bool)
    is_met[numbers] = True
    return np.flatnonzero(is_met)


@dataclass(frozen=True)
class WithClusters(SampleView):
    """A Sample whose rows come with their clusters, whichever fields a task asks for."""

    always: tuple[Field, ...] = ()  # other fields that come along

    def grouped_rows(self, *fields: Field) -> GroupedRows:
        return rows_for_design(self.whole, *fields, *self.always)
