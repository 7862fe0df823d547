"""The severities of findings, and the items of the checklist."""

from typing import Literal, get_args

Severity = Literal["info", "warning", "error"]
Item = Literal[
    "positive_label",
    "confusion_matrix",
    "precision_recall",
    "scores",
    "imbalance",
    "average",
    "threshold",
]
CHECKLIST: tuple[Item, ...] = get_args(Item)
GRAVE_UNSCORED_SHARE = 0.05  # of a class or a slice: with more rows unscored, nothing passes
