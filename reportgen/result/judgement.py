"""Findings, checklist items and gates."""

from typing import Literal

from pydantic import Field

from reportgen.estimate import Frozen, Reason, omitted_when_none
from reportgen.findings import Item, Severity
from reportgen.metrics.registry import MetricSet

Fact = str | int | float | list[str] | None
Status = Literal["pass", "warn", "fail", "acknowledged", "not_applicable"]
Verdict = Literal["pass", "fail", "none"]
GateKind = Literal["min", "max", "max_drop"]


class Finding(Frozen):
    code: str
    severity: Severity
    model: str | None
    message: str = ""  # worded from `facts`, in the report's language
    acknowledged: str | None = None
    facts: dict[str, Fact] = {}
    blocks: bool = False  # it fails the verdict

    @property
    def is_open(self) -> bool:
        """A warning or an error that the author has not answered."""
        return self.severity != "info" and self.acknowledged is None


class ChecklistItem(Frozen):
    status: Status
    only_echoes: bool | None = omitted_when_none()  # its findings all follow from another


class MissingEvidence(Frozen):
    """The rows that a gate is about and could not test."""

    rows: int | None = None  # set if the slice has no row left
    share: float | None = None  # otherwise, the share that is unscored
    label: str | None = None  # the class that `share` is of; None: all rows of the slice


class GateResult(Frozen):
    """One limit, tested on one model and, if the gate has a slice column, in one slice."""

    metric: str
    model: str
    class_: str | None = Field(None, alias="class")
    slice: str | None = None  # the column
    slice_value: str | None = None
    kind: GateKind
    bound: Literal["value", "interval"]
    value: float | None  # the metric or, for max_drop, the model minus the baseline
    tested: float | None  # what had to clear the limit: the value or its interval's worse end
    reason: Reason | Literal["rows-missing"] | None = None  # why `tested` is null
    limit: float
    passed: bool
    every_slice_skipped: bool = False  # all were too small, so the gate has shown nothing
    sample: str | None = omitted_when_none()  # None: the judged rows
    missing: MissingEvidence | None = omitted_when_none()  # with the reason `rows-missing`
    interval_end: float | None = omitted_when_none()  # set if `tested` is a more cautious bound

    def is_floor(self, metrics: MetricSet) -> bool:
        """Whether `tested` must stay above the boundary, rather than below it."""
        if self.kind == "max_drop":
            return metrics[self.metric].higher_is_better
        return self.kind == "min"

    def boundary(self, metrics: MetricSet) -> float:
        """The limit on the scale of `tested`: a drop of at most 0.02 is a floor at -0.02."""
        return -self.limit if self.kind == "max_drop" and self.is_floor(metrics) else self.limit

    def margin_of(self, value: float, metrics: MetricSet) -> float:
        """How far the value is on the allowed side of the boundary; negative on the other."""
        boundary = self.boundary(metrics)
        return value - boundary if self.is_floor(metrics) else boundary - value


class SkippedSlice(Frozen):
    metric: str
    model: str
    slice: str
    slice_value: str
    rows: int
    min_rows: int


class Judgement(Frozen):
    verdict: Verdict
    fail_on: Literal["error", "warning", "never"]
    findings: list[Finding]  # gravest first
    checklist: dict[Item, ChecklistItem]
    gates: list[GateResult]
    skipped_slices: list[SkippedSlice] = []

    @property
    def sole_gated_model(self) -> str | None:
        """The model that all the gates test, if there is just one."""
        gated = {gate.model for gate in self.gates}
        return gated.pop() if len(gated) == 1 else None
