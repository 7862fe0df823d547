"""Which findings press most, and what speaks for each item of the checklist."""

from reportgen.checks.registry import CHECKS
from reportgen.evaluation.summary import PR_LEADS_FROM
from reportgen.findings import Item
from reportgen.result.conclusions import ChecklistEvidence
from reportgen.result.judgement import Finding
from reportgen.result.report import Result

ABOUT_ONE_MODEL = ("confusion_matrix", "precision_recall", "average", "threshold")
# These are only notes when the threshold was chosen with the trade in mind.
ON_PURPOSE = ("accuracy-trap", "precision-recall-gap")
# Among warnings, harm that the model does comes before how the evaluation was set up.
HARMS = ("disparate-impact", "overfit", "slice-underperforms", "miscalibrated")


def is_actionable(finding: Finding) -> bool:
    """False for a mild imbalance that blocks nothing: the report already allows for it."""
    ratio = finding.facts.get("ratio")
    is_mild = finding.code == "imbalance" and isinstance(ratio, float) and ratio < PR_LEADS_FROM
    return finding.blocks or not is_mild


def most_pressing_first(result: Result, focus: str | None) -> list[int]:
    """The findings' indices in order: open errors, open warnings, acknowledged ones, notes.

    Within each, those about the data or the `focus` model come first.
    """

    def place(index: int) -> tuple[int, ...]:
        finding = result.findings[index]
        return (
            finding.severity == "info",
            finding.acknowledged is not None,
            finding.severity != "error",
            not is_actionable(finding),
            finding.code == "imbalance",
            finding.model not in (None, focus),
            HARMS.index(finding.code) if finding.code in HARMS else len(HARMS),
        )

    return sorted(range(len(result.findings)), key=place)


def checklist_evidence(
    result: Result, order: list[int], focus: str | None, ranking: list[str]
) -> dict[Item, ChecklistEvidence]:
    """For each item of the checklist: its findings and notes, and the model to cite.

    `order` holds the findings' indices, the most pressing first.
    """
    evidence = {}
    for item in result.checklist:
        own = {i: each for i in order if CHECKS[(each := result.findings[i]).code].item == item}
        raised = [index for index in own if own[index].severity != "info"]
        notes = [index for index in own if index not in raised]
        model = own[raised[0]].model if raised else _cited_model(result, item, focus, ranking)
        evidence[item] = ChecklistEvidence(
            findings=raised,
            notes=notes,
            model=model,
            on_purpose=any(own[i].code in ON_PURPOSE and own[i].model == model for i in notes),
            blocks=any(finding.blocks for finding in own.values()),
        )
    return evidence


def _cited_model(result: Result, item: Item, focus: str | None, ranking: list[str]) -> str | None:
    if item == "scores" and focus is not None:
        scored = (name for name in (focus, *ranking) if result.models[name].scores != "none")
        return next(scored, None)
    return focus if item in ABOUT_ONE_MODEL else None
