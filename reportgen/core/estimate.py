"""A value with its interval, or the reason why there is no value."""

from typing import Literal, Self, TypeVar

from pydantic import BaseModel, ConfigDict, Field

T = TypeVar("T")

Reason = Literal[
    "nothing-flagged",
    "everything-flagged",
    "no-positives",
    "no-negatives",
    "one-class",
    "one-class-or-one-answer",
    "no-positives-or-flags",
    "no-scores",
    "hard-labels",
    "not-probabilities",
    "no-labels",
    "undefined-for-a-model",
    "no-interval",
    "nothing-answered",
    "no-errors",
    "no-finite-fit",
    "certain-and-wrong",
    "no-finite-value",  # of a formula or a function that the config defines
    "undefined-in-a-group",  # so a pooled value would hide that group
    "too-few-rows",  # it would give away one of a handful of rows
    "not-in-previous",  # this and the next three: why the last release gives nothing to compare
    "defined-otherwise",
    "function-not-recorded",
    "total-of-other-rows",
    "rows-gone",  # monitoring: only the history's aggregates are left of the period
]
Method = Literal[
    "wilson",
    "wilson-conservative",  # takes over where the usual method would give a single point
    "delong",
    "delong-logit",
    "delta",
    "delta-logit",
    "delta-log",
    "delta-wilson",
    "delta-conservative",  # from counts that do not show how the class scores vary together
    "bootstrap",
    "bootstrap-score",
    "bootstrap-tuned",  # allows for a threshold that was tuned on the reported rows
    "bootstrap-rows",
    "score",
    "mcnemar",
    "mean-of-groups",
    "random-effects",
]


def omitted_when_none(default: T | None = None) -> T | None:
    """A pydantic field that is left out of the JSON while its value is None."""
    return Field(default=default, exclude_if=lambda value: value is None)


class Frozen(BaseModel):
    """The base of the stored shapes: an immutable pydantic model that refuses NaN and infinity."""

    model_config = ConfigDict(
        frozen=True,
        allow_inf_nan=False,
        defer_build=True,
        serialize_by_alias=True,
        validate_by_name=True,
        use_attribute_docstrings=False,
    )

    def replacing(self, **changes: object) -> Self:
        """A copy with these fields changed. Unlike `model_copy`, it catches a misspelt name."""
        unknown = changes.keys() - type(self).model_fields.keys()
        assert not unknown, f"{type(self).__name__} has no field {unknown}"
        return self.model_copy(update=changes)


class Estimate(Frozen):
    """A value with its confidence interval, from `low` to `high`, if it has one.

    `value` is null exactly when `reason` says why it is undefined.
    """

    value: float | None
    low: float | None = omitted_when_none()
    high: float | None = omitted_when_none()
    # Of a difference: `low`, lowered for a kind of row that the sample may lack. Gates test it.
    cautious_low: float | None = omitted_when_none()
    total: float | None = omitted_when_none()  # of a payoff, whose `value` is the mean
    se: float | None = omitted_when_none()
    # Of a metric whose rule finds a threshold of its own: that threshold, if it flags any row.
    threshold: float | None = omitted_when_none()
    method: Method | None = omitted_when_none()
    reason: Reason | None = omitted_when_none()

    @property
    def is_pooled(self) -> bool:
        """Whether its interval rests on groups, so that more rows in each may not narrow it."""
        return self.method in ("mean-of-groups", "random-effects")

    @property
    def margin(self) -> float:
        """The distance to the farther end of the interval."""
        if self.value is None or self.low is None or self.high is None:
            return 0.0
        return max(self.value - self.low, self.high - self.value)


def undefined(reason: Reason) -> Estimate:
    """An Estimate that has no value, for this reason."""
    return Estimate(value=None, reason=reason)
