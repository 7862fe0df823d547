"""A model's bands, folds, pooled values, abstention curve, unlabelled rows and fairness groups."""

from typing import Literal

from reportgen.config.inputs import Pool
from reportgen.core.estimate import Estimate, Frozen, Reason, omitted_when_none

# Score bands, the table that a validator of a scorecard reads first.


class ScoreBand(Frozen):
    """The rows in one range of scores, or of one grade.

    Bands run from the likeliest positive down, and cumulative values include the band.
    """

    name: str  # its grade, or its place from 1
    # Its range on the file's scale: the edges that it lies between, or a grade's own extremes.
    from_score: float | None  # included; None: open
    to_score: float | None  # included only for a grade
    rows: int
    positives: int | float  # sums of weights
    negatives: int | float
    rate: float
    low: float | None = omitted_when_none()  # the interval of the rate
    high: float | None = omitted_when_none()
    mean_score: float
    mean_probability: float | None  # of the positive class; None if the scores only rank
    cumulative_recall: float
    cumulative_fpr: float
    ks: float  # the absolute gap between those two
    lift: float
    cumulative_lift: float
    p_value: float | None  # Jeffreys', one-sided, that the probability is too low
    # Set if the rate is above that of the band before: one-sided, before any correction.
    reversal_p_value: float | None = omitted_when_none()


# A model's metrics in the groups of `across`, and pooled over them.


class Pooled(Estimate):
    """One metric over the groups, or the folds, in which it is defined."""

    groups: int  # how many those are
    no_skill: float | None = omitted_when_none()  # the mean of each group's, on its own classes
    # About the most that small groups put `value` above the truth. The intervals allow for it.
    bias: float | None = omitted_when_none()
    # Random effects only. The interval is for the true value in a new group.
    prediction_low: float | None = omitted_when_none()
    prediction_high: float | None = omitted_when_none()
    tau: float | None = omitted_when_none()  # the groups' standard deviation, as logits or logs
    i_squared: float | None = omitted_when_none()


class AcrossValues(Frozen):
    rows: int
    counts: dict[str, int]  # only the classes that have rows
    metrics: dict[str, Estimate]


class DistortedGroup(Frozen):
    """A group whose AUC, with its folds' rows together, lies outside the range of those folds."""

    group: str
    pooled: float
    low: float
    high: float
    mean: float


class Across(Frozen):
    pool: Pool
    same_rows: bool  # the groups seem to hold the same rows, and no cluster says which are which
    groups: dict[str, AcrossValues]
    pooled: dict[str, Pooled]
    by_fold: bool | None = omitted_when_none()  # a group's ranking metrics are its folds' means
    distorted: DistortedGroup | None = omitted_when_none()


# A model's metrics over the folds of a cross-validation.


class FoldSpread(Frozen):
    """One metric over the folds in which it is defined. Each fold counts once."""

    mean: float | None
    sd: float | None  # with n - 1; it needs two folds
    min: float | None
    max: float | None
    undefined_folds: int = 0
    reason: Reason | None = omitted_when_none()  # the commonest among those folds
    values: list[float | None]  # in the order of `Folds.rows`


class Folds(Frozen):
    count: int
    rows: dict[str, int]  # by fold
    metrics: dict[str, FoldSpread]
    distorted: str | None = omitted_when_none()  # an area of all rows, outside the folds' range
    one_class_each: bool | None = omitted_when_none()  # as when one row is left out at a time
    # The ranking metrics, if any model is distorted. They then lead, in place of those of all rows.
    means: dict[str, Pooled] | None = omitted_when_none()


# What a model would cover, and how well, at each limit on its confidence.


class AbstentionPoint(Frozen):
    below: float  # the limit, as `abstain.below` takes it
    coverage: Estimate
    selective_accuracy: Estimate


# Whether the rows that lack a label look like the others, to one model.


class KindOfRow(Frozen):
    """The rows that meet all the conditions that are set; with none, the unscored rows."""

    label: str | None = omitted_when_none()  # the predicted class
    from_score: float | None = omitted_when_none()  # included; among many classes, the top score
    to_score: float | None = omitted_when_none()
    column: str | None = omitted_when_none()
    slice: str | None = omitted_when_none()
    payoff: str | None = omitted_when_none()  # alone: an amount that it needs is missing
    from_stake: float | None = omitted_when_none()  # the row's best worth in it less its worst


class Unlikeness(Frozen):
    """A kind of row whose share of the unlabelled rows is significantly not that of the others."""

    kind: KindOfRow
    share: float
    labelled_share: float


class UnlabelledRows(Frozen):
    """The rows with no label, or whose id the labels lack; not those under `labels.ignore`."""

    rows: int
    predicted: dict[str, int]  # how many are predicted as each class, if any are
    outside_commonest_decile: int | None = omitted_when_none()  # of the scores, if there are any
    unlike_mistakes: bool = False  # two classes: their scores are not those of the known misses
    unlikeness: Unlikeness | None = omitted_when_none()
    unlike_amounts: Unlikeness | None = omitted_when_none()  # it concerns only payoffs


# How one model treats each group, beside the reference group.

Standing = Literal[
    "reference",
    "disadvantaged",  # its selection ratio is under four fifths, and significantly under 1
    "favoured",  # the same holds of the reference group against this one
    "too_small",  # under 30 rows or 10 clusters, in this group or in the reference
    "uncertain",  # its ratio is past four fifths, either way, but that may be chance
    "within",
]


class GroupFairness(Frozen):
    """One group's rates, and how they compare with those of the reference group.

    Among many classes, the favourable class stands for the positive one.
    """

    rows: int  # labelled or not, as in `favourable_rate` and `selection_ratio`
    labelled: int | None = omitted_when_none()  # the rows of the other rates; None: all
    standing: Standing
    # base_rate, favourable_rate (the share predicted as that class), recall, fpr and precision
    rates: dict[str, Estimate]
    selection_ratio: Estimate  # its favourable rate over the reference group's
    recall_gap: Estimate  # this group's minus the reference's
    fpr_gap: Estimate
    precision_gap: Estimate


Groups = dict[str, GroupFairness]  # the reference first, then by falling size


def reference_of(groups: Groups) -> str | None:
    """The reference group; None in a monitored period that lacks it."""
    return next((name for name, each in groups.items() if each.standing == "reference"), None)


def has_unknown_group(groups: Groups) -> bool:
    """Whether some rows name no group, and none of those has a label."""
    return "" in groups and groups[""].labelled == 0


def groups_that_are(groups: Groups, *standings: Standing) -> list[str]:
    """The names of the groups that have one of these standings."""
    return [name for name, each in groups.items() if each.standing in standings]
