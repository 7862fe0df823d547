"""How one model treats each group, beside the reference group."""

from typing import Literal

from reportgen.estimate import Estimate, Frozen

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

    rows: int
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


def groups_that_are(groups: Groups, *standings: Standing) -> list[str]:
    """The names of the groups that have one of these standings."""
    return [name for name, each in groups.items() if each.standing in standings]
