"""What a section's file uses to say when a short report needs it, or a part of it."""

from collections.abc import Mapping, Sequence

from reportgen.checks.registry import CHECKS
from reportgen.document.blocks import Block, Group
from reportgen.document.context import Context, reported_metrics
from reportgen.metrics.registry import split_name
from reportgen.result.judgement import Finding, GateResult

# A short report prints these only if page 1 or a gate names them.
FURTHER = ("balanced_accuracy", "mcc", "kappa", "break_even", "ks", "brier", "log_loss", "ece")


def is_review(context: Context) -> bool:
    """A review has a core of sections. Monitoring shows them only as evidence."""
    return context.result.monitor is None


def open_about(context: Context, *subjects: str) -> list[Finding]:
    """The open findings that have one of these codes, or count against one of these items."""
    return [
        finding
        for finding in context.findings
        if finding.is_open and {finding.code, CHECKS[finding.code].item} & {*subjects}
    ]


def main_metrics(context: Context) -> list[str]:
    """The metrics that a short report's tables keep."""
    named = [*context.summary.headline, *(gate.metric for gate in context.result.gates)]
    further = set(FURTHER) - {split_name(metric)[0] for metric in named}
    return [each for each in reported_metrics(context) if split_name(each)[0] not in further]


def folded(title: str, blocks: Sequence[Block]) -> list[Block]:
    """Blocks that a short report leaves out, and that the HTML folds away under this title."""
    return [Group(blocks, look="folded", title=title)] if blocks else []


def by_model(context: Context, parts: Mapping[str, Sequence[Block]], *subjects: str) -> list[Block]:
    """Each model's blocks, folded unless page 1, an unmet gate or an open finding is about it.

    `subjects` are the findings that these blocks are evidence for, as in `open_about`.
    """
    cited: list[GateResult | Finding] = [
        *context.result.unmet_gates,
        *open_about(context, *subjects),
    ]
    foremost = context.lineup.focus if context.lineup.focus in parts else next(iter(parts), None)
    needed = {foremost, *(each.model for each in cited)}
    shown = [block for name in parts if name in needed for block in parts[name]]
    others = [name for name in parts if name not in needed]
    title = context.say("folded.models", models=others)
    return [*shown, *folded(title, [block for name in others for block in parts[name]])]
