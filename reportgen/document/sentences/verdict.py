"""The box at the head of a review's page 1."""

from dataclasses import replace

from reportgen.document.blocks import Callout
from reportgen.document.context import Context
from reportgen.document.evidence import to_gate
from reportgen.document.links import linked
from reportgen.document.sentences import gates
from reportgen.document.sentences.class_changes import worse_classes
from reportgen.document.sentences.findings import (
    finding_counts,
    finding_evidence,
    finding_titles,
    open_findings,
    remaining_findings,
)
from reportgen.document.sentences.model_summary import conclusion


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
    if context.conclusions.closest_gate is None:
        detail = say.joined(say("verdict.no_gate_tested"), remaining_findings(context))
        return Callout("pass", say("verdict.pass_findings"), detail)
    total = len(context.result.gates)
    headline = say("verdict.pass_gates" if total > 1 else "verdict.pass_gate", total=total)
    gate = context.result.gates[context.conclusions.closest_gate]
    closest = gates.outcome(context, gate)
    if total > 1:
        closest = say("verdict.closest", outcome=closest)
    return Callout(
        "pass", headline, say.joined(to_gate(closest, gate), remaining_findings(context))
    )


def _without_gates(context: Context) -> Callout:
    """The box of a review with no gates. The conclusion leads, unless there is an error."""
    say, found = context.say, open_findings(context)
    no_gates = say("verdict.no_gates")
    if not found:
        return Callout("info", conclusion(context), say.joined(say("verdict.clean"), no_gates))
    to_read = say("verdict.to_read", tally=finding_counts(context, found))
    if found[0].severity == "error":
        detail = say.joined(
            finding_evidence(context, found[0]), finding_titles(context, found[1:]), no_gates
        )
        return Callout("error", to_read, detail)
    detail = say.joined(to_read + say("common.stop"), finding_titles(context, found), no_gates)
    return Callout("warning", conclusion(context), detail)


def _failed(context: Context) -> Callout:
    say, total = context.say, len(context.result.gates)
    failed = [gate for gate in context.result.gates if not gate.passed]
    blocking = [finding for finding in open_findings(context) if finding.blocks]
    if not failed:
        evidence = [finding_evidence(context, finding) for finding in blocking[:2]]
        gates_met = linked(say("verdict.gates_met"), "gates", "summary-gates") if total else None
        detail = say.joined(
            *evidence, finding_titles(context, blocking[2:]), gates_met, remaining_findings(context)
        )
        return Callout("fail", say("verdict.fail_findings", count=len(blocking)), detail)
    key = "verdict.fail_gates" if total > 1 else "verdict.fail_gate"
    also = say("verdict.also_blocking", count=len(blocking)) if blocking else None
    outcomes = [to_gate(gates.outcome(context, gate), gate) for gate in failed[:2]]
    detail = say.joined(
        *outcomes, also, finding_titles(context, blocking), remaining_findings(context)
    )
    return Callout("fail", say(key, failed=len(failed), total=total), detail)
