"""What is known of a Sample as a whole: its classes, its models' outputs and its features."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Protocol

import numpy as np

from reportgen.config.schema import TaskName
from reportgen.core.estimate import Frozen, omitted_when_none
from reportgen.core.weights import Bools
from reportgen.result.data import (
    ColumnHints,
    Input,
    MergedSpellings,
    RowAccount,
    ScoreSums,
    Sentinels,
)
from reportgen.result.model import ScoreKind
from reportgen.sample.fields import AnswerCode

# Monitoring's other columns, the features and the version, as counts by period and slice.

OTHER, MISSING = -2, -1  # places in `FeatureCounts.rows`


class FeatureCounts(Frozen):
    """How one feature's values are spread over a period's rows, or a slice of them."""

    rows: list[int]  # in each range or category, then OTHER, then MISSING
    constant: str | None = omitted_when_none()  # the one value that all of many rows have


class FeatureRecord(Frozen):
    """One feature in one period."""

    edges: list[float] | None  # between the ranges of a number; None if it has categories
    categories: list[str]  # the period's commonest
    whole: FeatureCounts
    slices: dict[str, dict[str, FeatureCounts]]  # by column and value


class FeatureRows(Protocol):
    """Counts the features by period on request, once the history has said in which ranges."""

    def edges(self, feature: str, start: date) -> list[float] | None:
        """Range edges near the feature's deciles, in the period that begins on `start`.

        None unless the feature holds many distinct numbers.
        """

    def records(
        self, feature: str, edges: list[float] | None, starts: Collection[date]
    ) -> Mapping[date, FeatureRecord]:
        """The feature's counts in these periods: in ranges or, with no edges, by category."""

    def versions(self) -> Mapping[date, Mapping[str, float]]:
        """By period, the rows that each version scored. Empty without `monitor.version`."""


# What is known of a Sample as a whole: its classes, its models' outputs and the rows it lost.


@dataclass(frozen=True)
class ModelOutput:
    """The kind of scores and predictions that a model gave, judged on all its rows."""

    scores: ScoreKind  # probabilities are already clipped to [0, 1]
    has_prediction: bool  # a prediction column
    reversed: bool = False  # `score_for` names the other class
    is_difference: bool = False  # of two free logits
    is_bounded: bool = False  # the scores lie in [0, 1], even if they only rank
    sentinels: Sentinels | None = None  # already clipped to [0, 1]
    unnormalised: ScoreSums | None = None
    is_softmax: bool = False  # multilabel: every row's scores sum to 1

    @property
    def is_unbounded(self) -> bool:
        """Whether the scores are on a scale of their own, on which none is a probability."""
        return self.scores == "ranks" and not self.is_bounded

    @property
    def can_rank(self) -> bool:
        return self.scores in ("probabilities", "ranks")


@dataclass(frozen=True)
class Gap:
    """Monitoring: a period in which rows were left out for want of some model's output."""

    read: int
    unlabelled: int  # of the rows left out
    absent: tuple[str, ...]  # the models that scored no row at all


@dataclass(frozen=True)
class Facts:
    """What is known of all the rows read: classes, model outputs, inputs and rows left out.

    It is recorded while the rows are prepared, since counts alone could not give it back. A subset
    shares the facts of its whole sample.
    """

    task: TaskName
    classes: tuple[str, ...]  # exactly two for a binary task
    positive: int | None  # the index of the positive class; None among many classes
    outputs: Mapping[str, ModelOutput]
    inputs: tuple[Input, ...]
    account: RowAccount
    pooled: tuple[str, ...] = ()  # see Data.pooled
    merged: tuple[MergedSpellings, ...] = ()
    slices: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # as the config names them
    # By model, only if it gave any: the commonest invalid answers. None: the history has none.
    invalid_answers: Mapping[str, list[str] | None] = field(default_factory=dict)
    answer_codes: frozenset[AnswerCode] = frozenset()
    # The payoffs on columns and the functions that these rows can give. Counts alone give none.
    row_metrics: frozenset[str] = frozenset()
    placeholders: Mapping[str, int] = field(default_factory=dict)  # see Data.placeholders
    ranged_slices: tuple[str, ...] = ()  # the slice columns that were cut into ranges
    # Each class name that the config uses, a gate's `class` too, with its index in `classes`.
    named: Mapping[str, int] = field(default_factory=dict)
    unaveraged: frozenset[int] = frozenset()  # the classes of `average_without`, by index
    masked_classes: tuple[int, ...] = ()  # multilabel: some labelled rows have no label for these
    has_ignored: bool = False  # a monitor, which counts rows under `labels.ignore` as unlabelled
    has_unmatched: bool = False  # a review that keeps rows whose id the labels lack
    has_unlabelled: bool = False  # a review that keeps some rows with no label
    unscored_models: tuple[str, ...] = ()  # those that lack an output in some of the rows kept
    tuned_models: tuple[str, ...] = ()  # those that have `tune_on` rows
    folds: tuple[str, ...] = ()  # the values of `labels.fold`, in order
    across: tuple[str, ...] = ()  # the values of `across.column`, in order
    samples: tuple[str, ...] = ()  # the values of `samples.column`, in order
    # Of each of `samples`, its tuning rows counted as evaluated.
    sample_accounts: tuple[RowAccount, ...] = ()
    judged_sample: int | None = None  # an index into `samples`
    reference_sample: int | None = None
    clusters: int | None = None  # among the reported rows; None: the rows are independent
    cluster_groups: int | None = None  # set if the clusters were hashed into this many groups
    short_of_memory: bool = False  # see Data.short_of_memory
    hints: ColumnHints = field(default_factory=ColumnHints)
    # Monitoring, by the period's first day.
    gaps: Mapping[date, Gap] = field(default_factory=dict)
    period_accounts: Mapping[date, RowAccount] = field(default_factory=dict)
    features: FeatureRows | None = None  # `monitor.features` and `monitor.version`

    @property
    def is_multilabel(self) -> bool:
        """Whether a row may have any number of classes."""
        return self.task == "multilabel"

    @property
    def is_averaged(self) -> Bools:
        """For each class, whether the averages take it in."""
        return np.isin(range(len(self.classes)), list(self.unaveraged), invert=True)

    @property
    def unaveraged_classes(self) -> list[str]:
        return [self.classes[index] for index in sorted(self.unaveraged)]

    def of_one_class(self, index: int) -> "Facts":
        """Multilabel: the facts of two classes, the rows without this one and those with it."""
        name = self.classes[index]
        classes = (f"not {name}", name)
        return replace(
            self,
            task="binary",
            classes=classes,
            positive=1,
            invalid_answers={},
            row_metrics=frozenset(),
            unaveraged=frozenset(),
            masked_classes=(),
        )
