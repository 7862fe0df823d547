"""A result as its readers see it, before any format is chosen."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from itertools import filterfalse
from typing import Literal

from reportgen.document import checklist, gates
from reportgen.document.blocks import FindingCard, Section, Table
from reportgen.document.context import Context, reported_metrics
from reportgen.document.finding_words import words_for
from reportgen.document.gates import skipped_slices_table
from reportgen.document.monitor.incidents import pressing_incidents
from reportgen.document.monitor.status import told_alerts
from reportgen.document.monitor.watched import current_alerts
from reportgen.document.outline import SECTIONS
from reportgen.document.overview import Overview, overview
from reportgen.document.sections import alerts, findings
from reportgen.document.sections.alerts import alert_sentence, cause_sentence
from reportgen.document.selection import Selection, with_notes
from reportgen.result.judgement import Finding, GateResult, SkippedSlice
from reportgen.result.report import Result

# The judgement as test cases: one for each gate check, checklist item and current alert.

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
            _gate_text(context, gate),
            "failure" if gate.fails(context.result.fail_on) else None if gate.passed else "skipped",
        )
        for gate in context.result.gates
    ]
    skipped = filterfalse(gates.tested_together(context), context.result.skipped_slices)
    return tested + [_skipped(context, each) for each in skipped]


def _gate_text(context: Context, gate: GateResult) -> str:
    opening = context.say("gates.status.not_shown_first") if gate.outcome == "not_shown" else None
    return context.say.joined(opening, gates.outcome(context, gate))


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
        name = (*alert.topic[:-2], where)
        when = alert.period if alert.untold else None
        outcome: CaseStatus = "failure" if alert.fails else "skipped"
        if context.result.fail_on == "never":
            outcome = None
        told = [each for each in monitor.causes if monitor.alerts[each.alert] is alert][:1]
        why = (cause_sentence(context, monitor, cause) for cause in told)
        text = context.say.joined(alert_sentence(context, alert), *why)
        cases.append(CaseOutcome(" ".join(filter(None, (*name, when))), text, outcome))
    return cases


@dataclass(frozen=True)
class Digest:
    """The blocks of a short format: page 1 without its figures, and what needs attention."""

    overview: Overview
    alerts: Table | None  # those that stand now
    further_alerts: list[str]  # sentences for those that the box does not tell
    skipped_slices: Table | None
    findings: list[FindingCard]


class Document:
    """Each part is built when a writer first asks, so a short format pays for no section."""

    def __init__(self, result: Result) -> None:
        self._context = Context(result)
        self.result = result
        self.say = self._context.say  # for a writer's own fixed words
        names = self._context.names
        self.title, self.kind, self.date = names.title, names.kind, names.date

    @cached_property
    def _built(self) -> list[Section]:
        return [section for build in SECTIONS.values() if (section := build(self._context))]

    @cached_property
    def sections(self) -> list[Section]:
        """All that have something to say, in reading order."""
        return with_notes(self._context, self._built)

    def selection(self, templated: Collection[str] = ()) -> Selection:
        """The sections that a reader is shown. `templated` are those that a template asks for."""
        return Selection(self._context, self._built, templated)

    def digest(self, *, most_gates: int, most_models: int) -> Digest:
        """The summary, with as many gates and models as the format has room for."""
        context, monitor = self._context, self._context.result.monitor
        told = told_alerts(context, monitor) if monitor else []
        incidents = pressing_incidents(context, monitor) if monitor else []
        current = [alert for incident in incidents for alert in incident.pressing]
        return Digest(
            overview=overview(context, most_gates=most_gates, most_models=most_models),
            alerts=alerts.table(context, incidents) if incidents else None,
            further_alerts=[
                alert_sentence(context, alert) for alert in current if alert not in told
            ],
            skipped_slices=skipped_slices_table(context),
            findings=findings.cards(context),
        )

    def metric_values(self) -> dict[str, tuple[str, float]]:
        """The display name and the value of each metric of page 1's model, the headline's first."""
        context = self._context
        if not context.models:
            return {}
        metrics = dict.fromkeys([*context.summary.headline, *reported_metrics(context)])
        values = {each: self.result.leading(context.lineup.focus, each).value for each in metrics}
        return {
            metric: (context.names.metric(metric), value)
            for metric, value in values.items()
            if value is not None
        }

    def test_suites(self) -> dict[str, list[CaseOutcome]]:
        """The gates, checklist and alerts as tests. One fails exactly when the verdict does."""
        return suites(self._context)
