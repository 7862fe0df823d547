"""All of a result's conclusions."""

from reportgen.conclusions import findings, gates, models
from reportgen.conclusions.monitoring import monitoring_conclusions
from reportgen.evaluation.no_skill import no_skill_values
from reportgen.result.conclusions import Conclusions, NextStep
from reportgen.result.judgement import Finding
from reportgen.result.report import Result


def conclusions_of(result: Result) -> Conclusions:
    """Draws the conclusions from the rest of the result. No rows are needed."""
    summary, ranking, focus = result.summary, models.ranking(result), models.focus(result)
    order = findings.most_pressing_first(result, focus)
    return Conclusions(
        ranking=ranking,
        focus=focus,
        lead=models.lead_status(result),
        pr_curve_first=bool(
            summary and (summary.pr_leads or summary.lead_metric == "average_precision")
        ),
        no_skill=no_skill_values(result),
        models={name: models.model_conclusions(result, name) for name in result.models},
        finding_order=order,
        checklist=findings.checklist_evidence(result, order, focus, ranking),
        closest_gate=gates.closest_gate(result),
        next_step=_next_step(result, [result.findings[index] for index in order]),
        monitoring=monitoring_conclusions(result, result.monitor) if result.monitor else None,
    )


def _next_step(result: Result, ordered: list[Finding]) -> NextStep:
    """What the reader should do next.

    An error comes first, since it may be why a gate failed.
    """
    first_open = next((finding for finding in ordered if finding.is_open), None)
    if first_open and first_open.severity == "error":
        return NextStep(action="fix_error")
    if failed := [gate for gate in result.gates if not gate.passed]:
        return gates.step_after_failure(result, failed[0])
    if first_open and findings.is_actionable(first_open):
        return NextStep(action="fix_warning")
    return NextStep(action="add_gates" if result.verdict == "none" else "nothing")
