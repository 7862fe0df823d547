"""From an evaluation to its findings, checklist, gates and verdict."""

from collections.abc import Collection, Sequence

from reportgen.checks.folds import misled_checks
from reportgen.checks.gates.apply import apply_gates
from reportgen.checks.registry import CHECKS, SEVERITIES, CheckContext, without_echoes
from reportgen.config.schema import Config
from reportgen.core.findings import CHECKLIST, Item
from reportgen.result.judgement import ChecklistItem, Finding, GateResult, Judgement, Verdict
from reportgen.result.monitoring import Monitoring
from reportgen.result.report import Evaluation

BLOCKING = {"never": (), "error": ("error",), "warning": ("error", "warning")}


def judge(
    evaluation: Evaluation,
    config: Config,
    monitor: Monitoring | None = None,
    *,
    checks: Collection[str] | None = None,
) -> Judgement:
    """Runs every check and gate, and gives the verdict that they lead to.

    With `checks`, only the findings of those codes count.
    """
    context = CheckContext(evaluation, config, is_monitoring=monitor is not None)
    fail_on = config.fail_on or ("error" if config.gates or monitor else "never")
    findings = _findings(context, BLOCKING[fail_on]) if evaluation.models else []
    if checks is not None:
        findings = [finding for finding in findings if finding.code in checks]
    shown = without_echoes(findings, context)
    gates, skipped = apply_gates(context)
    return Judgement(
        verdict=verdict_of(gates, findings, monitor, fail_on),
        fail_on=fail_on,
        findings=shown,
        checklist={item: _checklist_item(item, shown, findings, context) for item in CHECKLIST},
        gates=gates,
        skipped_slices=skipped,
    )


def verdict_of(
    gates: Sequence[GateResult],
    findings: Sequence[Finding],
    monitor: Monitoring | None,
    fail_on: str,
) -> Verdict:
    """`fail` on a failed gate, a blocking finding or a failing alert; `none` if nothing could."""
    alerted = monitor and fail_on != "never" and any(alert.fails for alert in monitor.alerts)
    if alerted or any(each.blocks for each in findings) or any(g.fails(fail_on) for g in gates):
        return "fail"
    return "pass" if gates or fail_on != "never" else "none"


def bears_on_verdict(model: str | None, config: Config) -> bool:
    """Whether a finding about this model can fail the verdict. None stands for the data.

    Where there are gates, it can only if one tests the model or compares another with it.
    """
    if model is None or not config.gates:
        return True
    is_baseline = model == config.baseline_model
    return any(
        model in config.models_under(gate) or (is_baseline and gate.is_paired)
        for gate in config.gates
    )


def _findings(context: CheckContext, blocking: Sequence[str]) -> list[Finding]:
    findings = [
        Finding(
            code=code,
            severity=(severity := evidence.severity or check.severity),
            model=evidence.model,
            acknowledged=context.config.acknowledge.get(code),
            facts=dict(evidence.facts),
            blocks=severity in blocking
            and code not in context.config.acknowledge
            and bears_on_verdict(evidence.model, context.config),
        )
        for code, check in CHECKS.items()
        if context.evaluation.task in check.tasks and code not in misled_checks(context)
        for evidence in check.run(context)
    ]
    return sorted(findings, key=lambda finding: -SEVERITIES.index(finding.severity))


def _checklist_item(
    item: Item, shown: Sequence[Finding], found: Sequence[Finding], context: CheckContext
) -> ChecklistItem:
    raised = _raised(item, shown)
    if unanswered := {finding.severity for finding in raised if finding.acknowledged is None}:
        return ChecklistItem(status="fail" if "error" in unanswered else "warn")
    if raised:
        return ChecklistItem(status="acknowledged")
    if _raised(item, found):
        return ChecklistItem(status="not_applicable", only_echoes=True)
    return ChecklistItem(status="pass" if _applies(item, context) else "not_applicable")


def _raised(item: Item, findings: Sequence[Finding]) -> list[Finding]:
    return [each for each in findings if CHECKS[each.code].item == item and each.severity != "info"]


def _applies(item: Item, context: CheckContext) -> bool:
    conditions: dict[Item, bool] = {
        "scores": any(context.auc(model).value is not None for model in context.models.values()),
        "imbalance": context.data.imbalance is not None,
        "precision_recall": any(
            context.leading(m, "precision").value and context.leading(m, "recall").value
            for m in context.models.values()
        ),
        "threshold": any(model.scores != "none" for model in context.models.values()),
    }
    return (
        bool(context.models) and item not in context.task.idle_items and conditions.get(item, True)
    )
