"""The judgement as test cases: one for each gate check, checklist item and current alert."""

from dataclasses import dataclass
from typing import Literal

from reportgen.document.context import Context
from reportgen.document.finding_words import words_for
from reportgen.document.sentences import causes, checklist, gates
from reportgen.document.sentences.alerts import alert_sentence
from reportgen.document.urgency import current_alerts
from reportgen.result.judgement import Finding, SkippedSlice

CaseStatus = Literal["failure", "skipped"] | None  # None: it passes


@dataclass(frozen=True)
class CaseOutcome:
    name: str
    text: str
    outcome: CaseStatus


def suites(context: Context) -> dict[str, list[CaseOutcome]]:
    return {
        "gates": _gates(context),
        "checklist": _checklist(context),
        "data": _data_findings(context),
        "alerts": _alerts(context),
    }


def _gates(context: Context) -> list[CaseOutcome]:
    say = context.say
    tested = [
        CaseOutcome(
            say("common.labelled", label=gate.model, text=gates.requirement(context, gate)),
            gates.outcome(context, gate),
            None if gate.passed else "failure",
        )
        for gate in context.result.gates
    ]
    return tested + [_skipped(context, each) for each in context.result.skipped_slices]


def _skipped(context: Context, skipped: SkippedSlice) -> CaseOutcome:
    say, metric = context.say, context.names.metric(skipped.metric)
    value = skipped.slice_value or say("common.empty")
    subject = say("gates.in_slice", metric=metric, column=skipped.slice, value=value)
    name = say("common.labelled", label=skipped.model, text=subject)
    return CaseOutcome(
        name, say("gates.too_few", rows=skipped.rows, needed=skipped.min_rows), "skipped"
    )


def _findings_text(context: Context, findings: list[Finding]) -> str:
    say, lines = context.say, []
    for finding in findings:
        words = words_for(finding, say)
        answer = finding.acknowledged and say("threshold.how.reason", reason=finding.acknowledged)
        sentence = context.phrases.about(
            finding.model, say.joined(words.evidence, answer or words.fix)
        )
        lines.append(f"[{finding.severity}] {finding.code}: {sentence}")
    return "\n".join(lines)


def _checklist(context: Context) -> list[CaseOutcome]:
    cases = []
    for answer in checklist.answers(context):
        evidence = context.conclusions.checklist[answer.item]
        found = [context.result.findings[i] for i in sorted(evidence.findings + evidence.notes)]
        text = _findings_text(context, found) or answer.evidence
        otherwise: CaseStatus = "skipped" if answer.status == "not_applicable" else None
        cases.append(CaseOutcome(answer.item, text, "failure" if evidence.blocks else otherwise))
    return cases


def _data_findings(context: Context) -> list[CaseOutcome]:
    """Findings outside the checklist get a case only when they fail the verdict."""
    items = context.conclusions.checklist.values()
    in_checklist = {index for evidence in items for index in evidence.findings}
    blocking = [
        f for i, f in enumerate(context.result.findings) if f.blocks and i not in in_checklist
    ]
    return [
        CaseOutcome(
            code, _findings_text(context, [f for f in blocking if f.code == code]), "failure"
        )
        for code in dict.fromkeys(finding.code for finding in blocking)
    ]


def _alerts(context: Context) -> list[CaseOutcome]:
    """A case for each current alert. One that does not fail the verdict is skipped."""
    if (monitor := context.result.monitor) is None:
        return []
    cases = []
    for alert in current_alerts(context):
        where = None if alert.slice is None else f"{alert.slice}={alert.slice_value}"
        name = (alert.kind, alert.cause, alert.model, alert.metric, alert.label, where)
        outcome: CaseStatus = "failure" if alert.fails else "skipped"
        if context.result.fail_on == "never":
            outcome = None
        told = [each for each in monitor.causes if monitor.alerts[each.alert] is alert][:1]
        why = (causes.cause_sentence(context, monitor, cause) for cause in told)
        text = context.say.joined(alert_sentence(context, alert), *why)
        cases.append(CaseOutcome(" ".join(filter(None, name)), text, outcome))
    return cases
