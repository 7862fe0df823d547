"""Findings, checklist items and gates, and what they come to."""

from typing import Literal

from pydantic import Field, model_validator

from reportgen.core.estimate import Frozen, Reason, omitted_when_none
from reportgen.core.findings import Item, Severity
from reportgen.metrics.registry import MetricSet
from reportgen.result.cases import Cases, Counts

# Findings, checklist items and gates.

Fact = str | int | float | list[str] | None
Status = Literal["pass", "warn", "fail", "acknowledged", "not_applicable"]
Verdict = Literal["pass", "fail", "none"]
GateKind = Literal["min", "max", "max_drop"]
GateOutcome = Literal["met", "not_met", "not_shown"]
GateReason = (
    Reason
    | Literal["rows-missing", "too-few-rows", "one-slice", "rows-repeated", "labels-not-random"]
    | Literal["small-groups", "scores-binned"]
)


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

    unlabelled: int | None = omitted_when_none()  # with the reason `labels-not-random`
    unsliced: int | None = omitted_when_none()  # the rows with no value in the slice column
    rows: int | None = None  # set if the slice has no row left
    unscored: int | None = omitted_when_none()  # the rows without an output, if others are left
    share: float | None = None  # in place of that, in reports up to 0.2.0
    label: str | None = None  # the class that `share` is of; None: all rows of the slice


class GateResult(Frozen):
    """One limit, tested on one model and, if the gate has a slice column, in one slice."""

    metric: str
    model: str
    class_: str | None = Field(None, alias="class")
    slice: str | None = None  # the column
    slice_value: str | None = None
    # In place of `slice_value`: the slices under `min_rows`, which are tested together as one.
    pooled_slices: list[str] | None = omitted_when_none()
    kind: GateKind
    # What a max_drop is measured from, if not the baseline, and the metric there.
    against: Literal["previous", "sample"] | None = omitted_when_none()
    against_sample: str | None = omitted_when_none()
    against_value: float | None = omitted_when_none()
    bound: Literal["value", "interval"]
    value: float | None  # the metric or, for max_drop, the model minus the baseline or `against`
    tested: float | None  # what had to clear the limit: the value or its interval's worse end
    limit: float
    outcome: GateOutcome
    reason: GateReason | None = None  # why it is not shown
    passed: bool  # it is met
    level: Literal["error", "warning"] = "error"
    low: float | None = omitted_when_none()  # the interval of `value`
    high: float | None = omitted_when_none()
    cases: list[Cases] = []  # the rows that it rests on, and how many it needs
    counts: Counts | None = omitted_when_none()  # of a rate
    baseline_counts: Counts | None = omitted_when_none()  # for max_drop
    groups: int | None = omitted_when_none()  # `value` is pooled over this many groups or folds
    every_slice_skipped: bool = False  # all were too small, so the gate has shown nothing
    sample: str | None = omitted_when_none()  # None: the judged rows
    period: str | None = omitted_when_none()  # monitoring: the newest, in place of the judged one
    prevalence: float | None = omitted_when_none()  # the expected one, if it is tested at that
    missing: MissingEvidence | None = omitted_when_none()  # the rows that could decide it
    worst: float | None = omitted_when_none()  # `tested`, if those rows fell in the worst way
    interval_end: float | None = omitted_when_none()  # set if `tested` is a more cautious bound

    @model_validator(mode="before")
    @classmethod
    def _with_outcome(cls, given: object) -> object:
        """Reports before 0.3.0 say only whether a gate passed, and whether it was tested."""
        if not isinstance(given, dict) or "outcome" in given:
            return given
        failure = "not_shown" if given.get("tested") is None else "not_met"
        return given | {"outcome": "met" if given.get("passed") else failure}

    @property
    def is_paired(self) -> bool:
        """Whether it compares the model with the baseline, on the same rows."""
        return self.kind == "max_drop" and self.against is None

    @property
    def lacking(self) -> Cases | None:
        """The cases that are furthest under the floor of evidence, if any are."""
        short = (each for each in self.cases if each.shortage)
        return max(short, key=lambda each: each.shortage, default=None)

    def fails(self, fail_on: str) -> bool:
        """Whether it fails the verdict. An amber gate does so only under `fail_on: warning`."""
        return not self.passed and (self.level == "error" or fail_on == "warning")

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
    def unmet_gates(self) -> list[GateResult]:
        """Gravest first: amber ones come last, and those not met before those not shown."""
        unmet = (gate for gate in self.gates if not gate.passed)
        return sorted(unmet, key=lambda g: (not g.fails(self.fail_on), g.outcome != "not_met"))

    @property
    def failing_gates(self) -> list[GateResult]:
        """The gates that fail the verdict, gravest first."""
        return [gate for gate in self.unmet_gates if gate.fails(self.fail_on)]

    @property
    def sole_gated_model(self) -> str | None:
        """The model that all the gates test, if there is just one."""
        gated = {gate.model for gate in self.gates}
        return gated.pop() if len(gated) == 1 else None


# What the measurements and the judgement come to. A document words these, and decides nothing.
#
# Findings, gates and alerts are referred to by their positions in the result's lists.

LeadStatus = Literal["tie", "real", "unsure", "untested"]
CalibrationStatus = Literal["off", "slightly_off", "consistent"]
MonitoringStatus = Literal["alerts", "review_fails", "collecting", "nearly_blind", "quiet"]
LabelStatus = Literal[
    "empty", "not_due", "overdue", "unlabelled", "provisional", "complete", "all_labelled"
]
NextAction = Literal[
    "fix_error",
    "fix_warning",
    "worse_classes",  # than under the baseline
    "confirm_gate",  # the closest is met, but its interval crosses the limit
    "undefined",  # from here to `improve`: about the gravest gate that is not met
    "more_cases",
    "more_rows",
    "more_groups",
    "larger_groups",
    "exact_scores",
    "more_labels",
    "real_slices",
    "distinct_rows",
    "nothing_to_fall_from",
    "other_threshold",
    "improve",
    "nothing",
    "add_gates",
]
# `both`: from training rows straight to later ones. `other`: their names say neither.
CarryoverQuestion = Literal["overfit", "later", "both", "other"]
CarryoverOutcome = Literal["falls", "may_fall", "unsure", "holds"]


class Carryover(Frozen):
    """Whether a model's metric holds from one sample to another."""

    question: CarryoverQuestion
    metric: str
    start: str
    end: str
    outcome: CarryoverOutcome


class BaselineMiss(Frozen):
    """A limit that the baseline is not held to, and would miss."""

    gate: int  # one that tests another model against that limit
    value: float  # the baseline's
    interval_end: float | None = omitted_when_none()  # set if only that misses


class CheapestThreshold(Frozen):
    """The point of the sweep with the lowest cost."""

    threshold: float
    cost: float


class ModelConclusions(Frozen):
    wrong_weight: float  # off the confusion matrix's diagonal
    total_weight: float
    commonest_mistake_is_tied: bool
    weakest_classes: list[str]  # many classes: by rising F1, and the larger first in a tie
    calibration: CalibrationStatus | None
    beats_constant_forecast: bool | None  # by the Brier score
    cheapest: CheapestThreshold | None
    carryover: list[Carryover] = []  # with `samples`


class ChecklistEvidence(Frozen):
    """The findings and the model that one item of the checklist cites."""

    findings: list[int]  # its warnings and errors, most pressing first
    notes: list[int]  # its findings of severity `info`
    model: str | None  # whose finding or, with none, whose numbers are cited
    on_purpose: bool  # that model's numbers look poor only because its threshold was so chosen
    blocks: bool  # one of its findings fails the verdict


class OperatingPoint(Frozen):
    threshold: float
    precision: float
    recall: float


class NextStep(Frozen):
    action: NextAction = "nothing"
    finding: int | None = omitted_when_none()  # the one to fix; by default the first open one
    operating_point: OperatingPoint | None = None  # for `other_threshold`: it meets the gate


class MonitoringConclusions(Frozen):
    status: MonitoringStatus
    review_fails: bool  # a gate or a finding fails the verdict, whatever the alerts
    labels: LabelStatus  # how far those of the current period have come
    current_alerts: list[int]  # most urgent first
    lead_cause: int | None = None  # the one that page 1 tells: a position in `monitor.causes`
    same_story: list[int] = []  # the other current alerts that it may account for
    nearly_blind: list[str] = []  # the models that could get much worse unseen


class Conclusions(Frozen):
    ranking: list[str] = []  # the models, best first
    focus: str | None = None  # the model of page 1: the only one under the gates, else the best
    lead: LeadStatus | None = None  # of the best model over the runner-up
    pr_curve_first: bool = False
    no_skill: dict[str, float] = {}  # what a constant answer or a random ranking would score
    models: dict[str, ModelConclusions] = {}
    finding_order: list[int] = []  # most pressing first
    checklist: dict[Item, ChecklistEvidence] = {}
    closest_gate: int | None = None  # when all pass: the one with least to spare, for its noise
    baseline_misses: list[BaselineMiss] = []
    behind_gates: list[int] = []  # the open findings that account for a gate that is not met
    next_step: NextStep = NextStep()
    monitoring: MonitoringConclusions | None = None
