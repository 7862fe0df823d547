"""The Sample: the rows, joined and cleaned, as an engine gives them to the evaluation.

The evaluation names a few fields and gets grouped rows. In memory each group is one row. An engine
that counts gives one group for each combination of label and (binned) fields, with the number of
rows in it. The arithmetic is the same on both.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from reportgen.core.weights import SampleWeights, WeightedCounts
from reportgen.result.data import Binning
from reportgen.sample.facts import Facts
from reportgen.sample.fields import (
    Category,
    Field,
    IsIgnored,
    IsLabelled,
    IsScored,
    IsTuningRow,
    SampleName,
    TrueClasses,
)


@dataclass(frozen=True)
class GroupedRows:
    """Groups of rows, as parallel arrays with one entry for each group.

    `rows[field]` gives a field's values. In memory a group is one row; from a counting engine it is
    all the rows that share a label and (binned) values.
    """

    # A class index, or 0 where a row may have several. UNLABELLED if it has no label.
    label: NDArray[np.signedinteger[Any]]
    fields: Mapping[Field, NDArray[Any]]
    weights: SampleWeights

    def __getitem__(self, key: Field) -> NDArray[Any]:
        return self.fields[key]

    def take(self, which: NDArray[Any] | slice) -> "GroupedRows":
        fields = {key: values[which] for key, values in self.fields.items()}
        return GroupedRows(self.label[which], fields, self.weights.take(which))


class Sample(Protocol):
    """Some rows: all that were read, a subset of them, or a period that history has kept."""

    @property
    def facts(self) -> Facts: ...

    @property
    def in_memory(self) -> bool:
        """Whether `grouped_rows` always gives the same rows, one a group, in the same order."""

    @property
    def binning(self) -> Binning | None:
        """The worst binning of any Score given so far on its own; None if all were exact."""

    def grouped_rows(self, *fields: Field) -> GroupedRows:
        """The label, the weights and these fields of every row.

        Unless it is `in_memory`, a sample is asked for at most two Scores or four ScoreSummaries
        at once, and may then bin them coarsely.
        """

    def subset(self, category: Category, values: Collection[int]) -> "Sample":
        """The rows that have one of these values: a slice, the tuning rows, some periods."""


def class_sizes(sample: Sample) -> WeightedCounts:
    """The rows and the weight of each class. They add up to `total_size` unless multilabel."""
    if sample.facts.is_multilabel:
        rows = sample.grouped_rows(TrueClasses())
        group, index = np.nonzero(rows[TrueClasses()])
        return rows.weights.take(group).by(index, len(sample.facts.classes))
    rows = sample.grouped_rows()
    return rows.weights.by(rows.label, len(sample.facts.classes))


def total_size(sample: Sample) -> WeightedCounts:
    """The rows and the weight of the whole sample."""
    rows = sample.grouped_rows()
    return rows.weights.by(np.zeros(len(rows.label), np.int8), 1).sum()


def labelled_rows(sample: Sample) -> Sample:
    """A review's rows that have a label. A monitor's stay whole, since it counts them by period."""
    return sample.subset(IsLabelled(), [True]) if sample.facts.has_unlabelled else sample


def without_ignored(sample: Sample) -> Sample:
    """A monitor's rows, less those under `labels.ignore`. A review has dropped them already."""
    return sample.subset(IsIgnored(), [False]) if sample.facts.has_ignored else sample


def scored_rows(sample: Sample, *models: str) -> Sample:
    """The rows that these models scored or, if none is named, that every model did."""
    lacking = sample.facts.unscored_models
    if lacking and not models:
        return sample.subset(IsScored(), [True])
    for model in models:
        sample = sample.subset(IsScored(model), [True]) if model in lacking else sample
    return sample


def reported_rows(sample: Sample) -> Sample:
    """The rows that the metrics rest on: the `labelled_rows` that all models scored."""
    return scored_rows(labelled_rows(judged_rows(sample)))


def judged_rows(sample: Sample) -> Sample:
    """The rows of the judged sample that tune no threshold, whatever they lack."""
    facts = sample.facts
    if facts.judged_sample is not None:
        sample = sample.subset(SampleName(), [facts.judged_sample])
    return sample.subset(IsTuningRow(), [False]) if facts.tuned_models else sample


def tuning_rows(sample: Sample, model: str) -> Sample | None:
    """The model's own labelled rows that its `tune_on` selects; None if it has no such setting."""
    if model not in sample.facts.tuned_models:
        return None
    return scored_rows(labelled_rows(sample.subset(IsTuningRow(model), [True])), model)
