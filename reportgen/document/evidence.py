"""Where the evidence for each kind of claim stands."""

from reportgen.config.names import DISPARITIES, PSI
from reportgen.core.findings import Item
from reportgen.document.blocks import Link, block_id, linked
from reportgen.result.judgement import Finding, GateResult

SECTIONS_OF_ITEM: dict[Item, tuple[str, ...]] = {
    "positive_label": ("data",),
    "confusion_matrix": ("errors", "metrics"),
    "precision_recall": ("metrics",),
    "scores": ("curves", "metrics"),
    "imbalance": ("data",),
    "average": ("metrics",),
    "threshold": ("threshold", "metrics"),
}


def finding_id(finding: Finding) -> str:
    """The id of the card that shows this finding."""
    return f"finding-{finding.code}-{finding.severity}"


def to_finding(text: str, finding: Finding) -> Link:
    return linked(text, finding_id(finding), "findings")


def to_item(text: str, item: Item) -> Link:
    """The text, linked to the numbers that the checklist's item is about."""
    return linked(text, *SECTIONS_OF_ITEM[item])


def to_gate(text: str, gate: GateResult) -> Link:
    """The text, linked to the table or the figure that shows what the gate measured."""
    targets = []
    if gate.against == "previous":
        targets.append("previous")
    if gate.sample or gate.against_sample or gate.metric == PSI:
        targets.append("samples")
    if gate.slice and gate.metric in DISPARITIES:
        targets += [block_id("fairness-gaps", gate.model, gate.slice), "fairness", "gates"]
    elif gate.slice:
        targets += [block_id("slices-plot", gate.slice), "slices", "gates"]
    if gate.class_:
        targets.append("classes")
    if gate.is_paired:
        targets.append("comparison")
    return linked(text, *targets, "metrics")
