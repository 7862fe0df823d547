"""The box at the head of a review's page 1."""

from dataclasses import replace

from reportgen.document import gates
from reportgen.document.blocks import Callout, linked
from reportgen.document.context import Context
from reportgen.document.evidence import to_finding, to_gate
from reportgen.document.finding_words import words_for
from reportgen.document.key_results import model_conclusion
from reportgen.document.sections.class_changes import worse_classes
from reportgen.result.judgement import Finding

# The open findings, as page 1 counts and names them.

MOST_NAMED = 3


def open_findings(context: Context) -> list[Finding]:
    """The first of each code among the warnings and errors that nobody has answered."""
    by_code: dict[str, Finding] = {}
    for finding in context.findings:
        if finding.is_open:
            by_code.setdefault(finding.code, finding)
    return list(by_code.values())


def remaining_findings(context: Context) -> str | None:
    """Counts and names the open findings that neither fail the verdict nor explain a gate.

    Under a Fail none is called harmless, since it may have a part in the failure.
    """
    behind = {finding.code for finding in _behind_gates(context)}
    found = [each for each in open_findings(context) if not (each.blocks or each.code in behind)]
    if not found:
        return None
    key = "verdict.also_open" if context.result.verdict == "fail" else "verdict.remaining"
    counts = context.say(key, tally=finding_counts(context, found))
    return context.say.joined(counts, finding_titles(context, found))


def _behind_gates(context: Context) -> list[Finding]:
    """The first of each code among those that explain an unmet gate, and do not block."""
    by_code: dict[str, Finding] = {}
    for index in context.conclusions.behind_gates:
        if not (finding := context.result.findings[index]).blocks:
            by_code.setdefault(finding.code, finding)
    return list(by_code.values())


def _why_unmet(context: Context) -> str | None:
    found = _behind_gates(context)
    return context.say("verdict.behind", titles=finding_titles(context, found)) if found else None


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


def verdict(context: Context) -> Callout:
    box = _outcome(context)
    if box.status in ("fail", "error") or not (worse := worse_classes(context)):
        return box
    return replace(box, detail=context.say.joined(box.detail, worse))


def _outcome(context: Context) -> Callout:
    if context.result.verdict == "fail":
        return _failed(context)
    say = context.say
    if context.result.verdict == "none":
        return _without_gates(context)
    if amber := [gate for gate in gates.in_most_danger(context) if not gate.passed]:
        outcomes = [to_gate(gates.outcome(context, gate), context, gate) for gate in amber[:2]]
        detail = say.joined(*outcomes, _why_unmet(context), remaining_findings(context))
        return Callout("warning", say("verdict.pass_amber", count=len(amber)), detail)
    if context.conclusions.closest_gate is None:
        detail = say.joined(say("verdict.no_gate_tested"), remaining_findings(context))
        return Callout("pass", say("verdict.pass_findings"), detail)
    total = len(context.result.gates)
    headline = say("verdict.pass_gates" if total > 1 else "verdict.pass_gate", total=total)
    gate = context.result.gates[context.conclusions.closest_gate]
    closest = gates.outcome(context, gate)
    if total > 1:
        closest = say("verdict.closest", outcome=closest)
    closest = say.joined(closest, gates.crossing(context, gate))
    return Callout(
        "pass", headline, say.joined(to_gate(closest, context, gate), remaining_findings(context))
    )


def _without_gates(context: Context) -> Callout:
    """The box of a review with no gates. The conclusion leads, unless there is an error."""
    say, found = context.say, open_findings(context)
    no_gates = say("verdict.no_gates")
    if not found:
        return Callout(
            "info", model_conclusion(context), say.joined(say("verdict.clean"), no_gates)
        )
    to_read = say("verdict.to_read", tally=finding_counts(context, found))
    if found[0].severity == "error":
        detail = say.joined(
            finding_evidence(context, found[0]), finding_titles(context, found[1:]), no_gates
        )
        return Callout("error", to_read, detail)
    detail = say.joined(to_read + say("common.stop"), finding_titles(context, found), no_gates)
    return Callout("warning", model_conclusion(context), detail)


def gates_standing(context: Context) -> str:
    """Where no gate fails the verdict: that all are met, or how many amber ones are not."""
    amber = len(context.result.unmet_gates)
    return context.say("verdict.amber", count=amber) if amber else context.say("verdict.gates_met")


def _failed(context: Context) -> Callout:
    say, total = context.say, len(context.result.gates)
    failed = [gate for gate in gates.in_most_danger(context) if gate.fails(context.result.fail_on)]
    blocking = [finding for finding in open_findings(context) if finding.blocks]
    if not failed:
        evidence = [finding_evidence(context, finding) for finding in blocking[:2]]
        gates_met = (
            linked(gates_standing(context), "gates-table", "summary-gates") if total else None
        )
        detail = say.joined(
            *evidence,
            finding_titles(context, blocking[2:]),
            gates_met,
            _why_unmet(context),
            remaining_findings(context),
        )
        return Callout("fail", say("verdict.fail_findings", count=len(blocking)), detail)
    not_met = sum(gate.outcome == "not_met" for gate in failed)
    key = f"verdict.{'fail' if not_met else 'unshown'}_{'gates' if total > 1 else 'gate'}"
    unshown = len(failed) - not_met
    others = say("verdict.also_unshown", count=unshown) if not_met and unshown else None
    also = say("verdict.also_blocking", count=len(blocking)) if blocking else None
    outcomes = [to_gate(gates.outcome(context, gate), context, gate) for gate in failed[:2]]
    detail = say.joined(
        *outcomes,
        _why_unmet(context),
        others,
        also,
        finding_titles(context, blocking),
        remaining_findings(context),
    )
    return Callout("fail", say(key, failed=not_met or unshown, total=total), detail)
