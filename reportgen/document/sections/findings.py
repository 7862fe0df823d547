"""The findings in full. Those of one kind share their reason and their fix."""

from dataclasses import replace

from reportgen.checks.registry import CHECKS
from reportgen.core.findings import CHECKLIST
from reportgen.document.blocks import FindingCard, Section, linked
from reportgen.document.context import MOST_SHOWN, Context
from reportgen.document.evidence import cell_id, finding_id
from reportgen.document.exhibits import status_cell
from reportgen.document.finding_words import words_for
from reportgen.result.judgement import Finding

PLACE = 60


def section(context: Context) -> Section | None:
    if not context.result.findings:
        return None
    blocks = [replace(card, brief=_without_advice(card)) for card in cards(context)]
    return Section("findings", context.phrases.period_heading("common.findings"), blocks)


def _without_advice(card: FindingCard) -> FindingCard | None:
    """A note, or a finding that the author has answered, needs no reason to act and no fix."""
    if card.severity != "info" and not card.acknowledged:
        return None
    return replace(card, words=replace(card.words, why="", fix=""))


def cards(context: Context) -> list[FindingCard]:
    """A card for each code and severity, most pressing first."""
    by_kind: dict[tuple[str, str], list[Finding]] = {}
    for finding in context.findings:
        by_kind.setdefault((finding.code, finding.severity), []).append(finding)
    return [
        FindingCard(
            id=finding_id(alike[0]),
            code=code,
            severity=severity,
            status=status_cell(context, severity),
            words=words_for(alike[0], context.say),
            evidence=_evidence(context, alike),
            acknowledged=alike[0].acknowledged,
            fails_verdict=any(finding.blocks for finding in alike),
            item=_item(context, code),
        )
        for (code, severity), alike in by_kind.items()
    ]


def _item(context: Context, code: str) -> str:
    item = CHECKS[code].item
    if item is None:
        return ""
    name, number = context.say(f"checklist.{item}.name"), CHECKLIST.index(item) + 1
    text = context.say("summary.checklist_item", number=number, name=name)
    return linked(text, cell_id("item", item))


def _evidence(context: Context, findings: list[Finding]) -> list[str]:
    """The findings' evidence, with one line for all models that have the same."""
    models: dict[str, list[str]] = {}
    for finding in findings:
        names = models.setdefault(words_for(finding, context.say).evidence, [])
        names += [finding.model] if finding.model else []
    lines = [context.phrases.about_all(names, sentence) for sentence, names in models.items()]
    return [*lines[:MOST_SHOWN], *context.caveats.only_first(MOST_SHOWN, len(lines))]
