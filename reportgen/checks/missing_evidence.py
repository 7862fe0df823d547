"""Whether the rows that a gate is about were there to be tested."""

from collections.abc import Collection

from reportgen.checks.context import ROUNDING, CheckContext
from reportgen.config.gate import Gate
from reportgen.findings import GRAVE_UNSCORED_SHARE
from reportgen.result.data import RowAccount
from reportgen.result.judgement import MissingEvidence


def emptied_slices(context: CheckContext, column: str, slices: Collection[str]) -> dict[str, int]:
    """The values of the column that lost all their rows, with the number lost."""
    account = context.data.account
    unscored = account.unscored_by_slice.get(column, {})
    unlabelled = account.unlabelled_by_slice.get(column, {})
    # A row with neither a label nor a slice value, such as a footnote, belongs to no slice.
    values = {*unscored, *filter(None, unlabelled)} - set(slices)
    return {value: unscored.get(value, 0) + unlabelled.get(value, 0) for value in sorted(values)}


def unscored_in(context: CheckContext, column: str, value: str) -> int:
    return context.data.account.unscored_by_slice.get(column, {}).get(value, 0)


def much_unscored(
    context: CheckContext,
    gate: Gate,
    account: RowAccount,
    *,
    slice_value: str | None = None,
    rows: int = 0,
) -> MissingEvidence | None:
    """The largest share of unscored rows in the gate's classes or slice, if it is grave.

    `rows` is how many of the slice's rows are left.

    An author who has acknowledged `rows-unscored` has answered for it.
    """
    if "rows-unscored" in context.config.acknowledge:
        return None
    only = _only_class(context, gate)
    shares: dict[str | None, float] = {}
    by_class = account.unscored_share_by_class
    if gate.slice and slice_value is not None:
        by_class = account.unscored_share_by_slice.get(gate.slice, {}).get(slice_value, {})
        if not only:
            lost = unscored_in(context, gate.slice, slice_value)
            shares[None] = lost / (lost + rows)
    shares |= {label: share for label, share in by_class.items() if only in (None, label)}
    label = max(shares, key=shares.__getitem__, default=None)
    if shares and shares[label] > GRAVE_UNSCORED_SHARE + ROUNDING:
        return MissingEvidence(share=shares[label], label=label)
    return None


def _only_class(context: CheckContext, gate: Gate) -> str | None:
    """The class whose rows alone decide the gate's metric, if there is one."""
    if gate.metric == "recall":
        return context.data.gated_classes.get(gate.class_ or "", context.data.positive_label)
    is_of_negatives = gate.metric in ("fpr", "specificity") and not gate.class_
    return context.other_class if is_of_negatives else None
