"""The rows that a gate rests on."""

from typing import Literal

from reportgen.core.estimate import Estimate, Frozen, omitted_when_none
from reportgen.metrics.metric import RowKind


class Cases(Frozen):
    """The rows of one kind, and what they are worth as evidence."""

    of: RowKind
    label: str | None  # the class that `of` refers to; None: any class
    rows: int
    worth: int | float  # in `unit`, which is whichever there are fewest of
    unit: Literal["rows", "effective_rows", "clusters", "distinct_rows"] = "rows"
    is_denominator: bool = False  # of a rate
    among: str | None = omitted_when_none()  # they are of this reference group or sample
    of_previous: bool | None = omitted_when_none()  # they are of the last release's report
    needed: int | None = omitted_when_none()  # by the floor of evidence, in `unit`
    # About how many would narrow the interval enough, if the value stayed as it is.
    would_settle: int | None = omitted_when_none()

    @property
    def shortage(self) -> float:
        """The share of the needed cases that is lacking; 0 if there are enough."""
        return max(1 - self.worth / self.needed, 0.0) if self.needed else 0.0


class Counts(Frozen):
    """A rate as rows: `counted` of `rows`."""

    counted: int
    rows: int


class Bound(Frozen):
    """The rows that lack something, and a limit's estimate if they went against it."""

    rows: int
    worst: Estimate | None  # None: there is no bound


class GatedCases(Frozen):
    """What one gate of the config rests on, for one model and, if it has a column, one slice."""

    gate: int  # its position in the config's `gates`
    model: str
    slice_value: str | None = None  # None under a column: its small slices together
    cases: list[Cases]
    counts: Counts | None = omitted_when_none()
    baseline_counts: Counts | None = omitted_when_none()
    # Monitoring: they are of this newest period, since the gate needs no label.
    period: str | None = omitted_when_none()
    pooled_slices: list[str] | None = omitted_when_none()  # with `period`: the small slices
    # Only what the tables lack: of the small slices together, a model's own rows, or that period.
    estimate: Estimate | None = omitted_when_none()
    difference: Estimate | None = omitted_when_none()
    # The same of the sample that `against` names, under a limit from the other side.
    against: "GatedCases | None" = omitted_when_none()
    groups: int | None = omitted_when_none()  # they are pooled over this many groups or folds
    # By the kind of limit. `unlabelled` is the worst whatever the missing labels and outputs are.
    bias: dict[str, float] | None = omitted_when_none()  # as `Pooled.bias`
    unscored: dict[str, Bound] | None = omitted_when_none()
    unlabelled: dict[str, Estimate | None] | None = omitted_when_none()
    unsliced: dict[str, Bound] | None = omitted_when_none()  # the rows with no value in the column
    # Monitoring: the rows with no label, where they cannot be compared with the others.
    unchecked: dict[str, Bound] | None = omitted_when_none()
    prevalence: float | None = omitted_when_none()  # the classes were reweighted to this
