"""The open findings, as page 1 counts and names them."""

from reportgen.document.context import Context
from reportgen.document.evidence import to_finding
from reportgen.document.finding_words import words_for
from reportgen.result.judgement import Finding

MOST_NAMED = 3


def open_findings(context: Context) -> list[Finding]:
    """The first of each code among the warnings and errors that nobody has answered."""
    by_code: dict[str, Finding] = {}
    for finding in context.findings:
        if finding.is_open:
            by_code.setdefault(finding.code, finding)
    return list(by_code.values())


def remaining_findings(context: Context) -> str | None:
    """Counts and names the open findings that do not fail the verdict."""
    found = [finding for finding in open_findings(context) if not finding.blocks]
    if not found:
        return None
    counts = context.say("verdict.remaining", tally=finding_counts(context, found))
    return context.say.joined(counts, finding_titles(context, found))


def finding_counts(context: Context, findings: list[Finding]) -> str:
    severities = [finding.severity for finding in findings]
    return context.say.listed(
        context.say(f"verdict.{severity}s", count=severities.count(severity))
        for severity in ("error", "warning")
        if severity in severities
    )


def finding_titles(context: Context, findings: list[Finding]) -> str:
    titles = [finding_title(context, finding) for finding in findings[:MOST_NAMED]]
    if rest := findings[MOST_NAMED:]:
        titles.append(to_finding(context.say("verdict.more_findings", count=len(rest)), rest[0]))
    return context.say.joined(*titles)


def finding_title(context: Context, finding: Finding) -> str:
    """The finding's title, with its model unless that is the one that page 1 is about."""
    title = words_for(finding, context.say).title + context.say("common.stop")
    return context.phrases.about(
        None if finding.model == context.lineup.focus else finding.model, to_finding(title, finding)
    )


def finding_evidence(context: Context, finding: Finding) -> str:
    evidence = to_finding(words_for(finding, context.say).evidence, finding)
    return context.phrases.about(finding.model, evidence)
