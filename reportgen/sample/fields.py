"""What can be asked of each row of a Sample. A field names a column, and holds no values."""

from dataclasses import dataclass
from datetime import date, timedelta
from typing import Literal

UNLABELLED = -1
CONFIDENCE_STEPS, NEVER_ANSWERED, OFF_SCALE = 1000, -1, -2
EPOCH = date(1970, 1, 1)


@dataclass(frozen=True)
class Score:
    """A model's score, as float64.

    With two classes higher means positive, so a `reversed` score comes negated.

    A counting engine gives the lowest score of each bin, and lets no bin straddle `threshold`:
    `score >= threshold` is exact, and so is `score >= s` for every `s` that it gives. With
    `of_class`, its labels tell only that class from the rest, for which one other class stands.
    """

    model: str
    of_class: int | None = None  # many classes: the index of the class
    threshold: float | None = None


@dataclass(frozen=True)
class Prediction:
    """The class index in the prediction column or, if there is none, the TopClass.

    An index past the classes is no class, and always wrong. The first such is an invalid answer,
    and the second an abstention. Multilabel: only a model in `Facts.invalid_answers` has this
    field, and it tells only whether the row's answer lists a name that is no class.
    """

    model: str


@dataclass(frozen=True)
class TopClass:
    """Many classes: the index of the highest score, the first of equals."""

    model: str


@dataclass(frozen=True)
class ScoreSummary:
    """Many classes: the top score, the true class's score, or the sum of squared scores.

    It is one float64 for each row. A counting engine gives each bin's mean.
    """

    model: str
    kind: Literal["top", "of_label", "sum_of_squares"]


@dataclass(frozen=True)
class AnswerCode:
    """A whole number about a model's answer. `Facts.answer_codes` says which there are.

    abstained: 0 or 1. confidence: twice its step out of CONFIDENCE_STEPS, plus 1 if the answer
    would be right; or NEVER_ANSWERED, or OFF_SCALE. label_rank: the classes that score higher
    than the true one, times the number of classes, plus the others that tie with it. blank: 1 if
    the answer is empty or N/A. sentinel: 1 if a score is one. invented: how many names of a
    multilabel answer are no class.
    """

    model: str
    kind: Literal["abstained", "confidence", "label_rank", "blank", "sentinel", "invented"]


@dataclass(frozen=True)
class HasClass:
    """Multilabel: 1 if the row has this class, 0 if not, or UNLABELLED.

    A Score that is asked for together with it must be of the same class.
    """

    index: int


@dataclass(frozen=True)
class IsMasked:
    """Multilabel: whether the row has a label, but none for this class or, with None, for some.

    It exists only where `Facts.masked_classes` says so. TrueClasses is false in such a cell.
    """

    index: int | None = None


@dataclass(frozen=True)
class PredictsClass:
    """Multilabel: 1 if the model's prediction column lists this class, else 0."""

    model: str
    index: int


@dataclass(frozen=True)
class TopClassIsTrue:
    """Multilabel: 1 if the row has the TopClass."""

    model: str


@dataclass(frozen=True)
class TrueClasses:
    """Multilabel: booleans of the shape (groups, classes), true for the classes a row has."""


@dataclass(frozen=True)
class PredictedClasses:
    """Multilabel: booleans of the shape (groups, classes), true for the classes predicted.

    Those are the classes whose score reaches their threshold or, if `thresholds` is None, that the
    prediction column lists.
    """

    model: str
    thresholds: tuple[float, ...] | None


@dataclass(frozen=True)
class Worth:
    """What this answer would be worth in the row under a payoff that uses columns; 0 if unlabelled.

    A counting engine gives each group's mean, in groups of like worth. A Score that is asked for
    with it tells only on which side of its threshold a row is.
    """

    payoff: str
    answer: int


@dataclass(frozen=True)
class Gain:
    """Two classes: the Worth of flagging the row less that of not flagging it, or its square.

    A counting engine gives each group's mean.
    """

    payoff: str
    squared: bool = False


@dataclass(frozen=True)
class Stake:
    """The least, or the most, that the row could be worth under a payoff that uses columns.

    It needs no label. The two lie either side of 0, unless an amount is missing: then the least is
    1 and the most 0. A counting engine gives each group's mean, in groups of like worth.
    """

    payoff: str
    is_least: bool


@dataclass(frozen=True)
class SliceValue:
    """An index into `Facts.slices[column]`."""

    column: str


@dataclass(frozen=True)
class PeriodStart:
    """The first day of the row's period, in days since 1970-01-01."""

    @staticmethod
    def number(start: date) -> int:
        return (start - EPOCH).days

    @staticmethod
    def day(number: int) -> date:
        return EPOCH + timedelta(number)


@dataclass(frozen=True)
class IsTuningRow:
    """Whether the model's `tune_on` selects the row or, with no model, whether any model's does."""

    model: str | None = None


@dataclass(frozen=True)
class IsLabelled:
    """Whether the row has a label."""


@dataclass(frozen=True)
class IsScored:
    """Whether the model gave its outputs for the row or, with no model, whether all did.

    It exists only where `Facts.unscored_models` says so. A row that a model did not score has 0 in
    that model's fields.
    """

    model: str | None = None


@dataclass(frozen=True)
class IsIgnored:
    """Whether `labels.ignore` lists the row's label. It exists if `Facts.has_ignored`."""


@dataclass(frozen=True)
class IsUnmatched:
    """Whether only a model's file holds the row. It exists if `Facts.has_unmatched`."""


@dataclass(frozen=True)
class Fold:
    """An index into `Facts.folds`; one past them for a row that lacks something and names none."""


@dataclass(frozen=True)
class AcrossGroup:
    """An index into `Facts.across`; one past them as for a Fold."""


@dataclass(frozen=True)
class SampleName:
    """An index into `Facts.samples`."""


@dataclass(frozen=True)
class Cluster:
    """A number from 0 that the rows of one cluster share, the same in every subset.

    A counting engine may give several clusters one number; see `Facts.cluster_groups`.
    """


# These have a few whole values, by which rows can be selected.
Category = (
    SliceValue
    | Fold
    | AcrossGroup
    | SampleName
    | PeriodStart
    | IsTuningRow
    | IsLabelled
    | IsIgnored
    | IsMasked
    | IsUnmatched
    | IsScored
)
LabelSetField = HasClass | PredictsClass | TopClassIsTrue | TrueClasses | PredictedClasses
PayoffField = Worth | Gain | Stake
Field = (
    LabelSetField
    | PayoffField
    | Score
    | Prediction
    | TopClass
    | ScoreSummary
    | AnswerCode
    | Cluster
    | Category
)
