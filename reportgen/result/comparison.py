"""Models against one another, paired on the same rows."""

from typing import Literal

from reportgen.core.estimate import Estimate, Frozen, omitted_when_none

MOST_GROWTH = 50  # past this, the difference is under half its standard error

Outcome = Literal["better", "worse", "inconclusive"]
AveragesCause = Literal["agree", "small-classes-worse", "small-classes-better", "pooling"]


class Comparison(Estimate):
    """One model minus another. `outcome` is Holm-corrected across challengers; `p_value` is not."""

    p_value: float | None = None
    outcome: Outcome | None = None
    # If inconclusive: about how many labelled rows would settle a difference of this size.
    rows_needed: int | None = omitted_when_none()

    def rows_within_reach(self, rows: int) -> int | None:
        """`rows_needed`, or None if that is more than MOST_GROWTH times `rows`."""
        needed = self.rows_needed
        return needed if needed and needed <= MOST_GROWTH * rows else None


class GatedDifference(Frozen):
    """A comparison within one class or slice, made because a `max_drop` gate asks for it."""

    model: str
    metric: str
    label: str | None
    slice: str | None
    slice_value: str | None
    difference: Comparison


class Changes(Frozen):
    """Rows that a challenger gets right and the baseline wrong (fixed), and the reverse."""

    fixed: int | float
    broken: int | float
    fixed_by_class: dict[str, int | float]
    broken_by_class: dict[str, int | float]
    is_weighted: bool | None = omitted_when_none()  # these are sums of weights, not rows
    negative_flip_rate: Estimate | None = omitted_when_none()  # `broken`, as a share of all rows

    @property
    def net(self) -> int | float:
        return self.fixed - self.broken


class Summary(Frozen):
    """The headline metrics, the best model, and its lead over the runner-up."""

    headline: list[str]  # metrics, most telling first
    lead_metric: str  # ranks the models; all of them have it
    slice_metric: str
    pr_leads: bool  # from 10:1
    best_model: str
    runner_up: str | None
    lead: Comparison | None  # the best model minus the runner-up, on the lead metric
    averages: AveragesCause | None = None  # many classes: why the best model's averages differ


# Each class's difference from the baseline.


class ClassChange(Frozen):
    """One class's metric for a challenger, minus the baseline's.

    The outcome is Holm-corrected across all classes and challengers; the interval is not.
    """

    label: str
    metric: str
    difference: Comparison
