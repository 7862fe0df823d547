"""What the measurements and the judgement come to. A document words these, and decides nothing.

Findings, gates and alerts are referred to by their positions in the result's lists.
"""

from typing import Literal

from reportgen.estimate import Frozen
from reportgen.findings import Item

LeadStatus = Literal["tie", "real", "unsure", "untested"]
CalibrationStatus = Literal["off", "slightly_off", "consistent"]
MonitoringStatus = Literal["alerts", "review_fails", "collecting", "nearly_blind", "quiet"]
LabelStatus = Literal[
    "empty", "not_due", "overdue", "unlabelled", "provisional", "complete", "all_labelled"
]
NextAction = Literal[
    "fix_error",  # the first open finding
    "fix_warning",
    "undefined",  # from here to `improve`: about the first failed gate
    "more_rows",
    "other_threshold",
    "improve",
    "nothing",
    "add_gates",
]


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
    closest_gate: int | None = None  # when all pass: the one with the least to spare
    next_step: NextStep = NextStep()
    monitoring: MonitoringConclusions | None = None
