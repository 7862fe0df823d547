"""Which findings press most, and the one thing that the reader should do next."""

from reportgen.checks.gates.risks import (
    accounts_for,
    gates_by_danger,
    is_met_within_noise,
    point_that_passes,
)
from reportgen.checks.gates.rule import clears
from reportgen.checks.verdict import bears_on_verdict
from reportgen.evaluation.summary import PR_LEADS_FROM
from reportgen.result.judgement import Finding, GateResult, NextAction, NextStep
from reportgen.result.report import Result

# Among warnings, these come before the rest of the setup, gravest first: a lowered bar, numbers
# that may flatter the model, and harm that it does.
HARMS = (
    "gates-loosened",
    "too-good-to-be-true",
    "training-rows-included",
    "no-better-than-chance",
    "disparate-impact",
    "overfit",
    "segment-regressed",
    "slice-miscalibrated",
    "slice-underperforms",
    "weak-segment",
    "class-never-predicted",
    "average-hides-class",
    "miscalibrated",
    "labels-not-random",
    "rows-repeated",
    "threshold-tuned-on-test",
)
STRAY_SHARE = 0.01  # of the answers


def is_actionable(finding: Finding) -> bool:
    """False for a mild imbalance or a few stray answers, unless they fail the verdict."""
    ratio, share = finding.facts.get("ratio"), finding.facts.get("share")
    is_mild = finding.code == "imbalance" and isinstance(ratio, float) and ratio < PR_LEADS_FROM
    is_stray = (
        finding.code == "prediction-not-a-class"
        and isinstance(share, float)
        and share < STRAY_SHARE
    )
    return finding.blocks or not (is_mild or is_stray)


def _gravity(finding: Finding) -> int:
    return HARMS.index(finding.code) if finding.code in HARMS else len(HARMS)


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
            not bears_on_verdict(finding.model, result.config),
            not is_actionable(finding),
            finding.code == "imbalance",
            finding.model not in (None, focus),
            _gravity(finding),
        )

    return sorted(range(len(result.findings)), key=place)


def models_under_review(result: Result, focus: str | None) -> list[str]:
    """The gated models or, with no gates, all but the baseline. The `focus` comes first.

    A baseline that the config does not state is under review too, if it is the best.
    """
    names = [gate.model for gate in result.gates] or [
        name
        for name in result.models
        if name != result.baseline or (name == focus and not result.config.baseline)
    ]
    return sorted(dict.fromkeys(names or result.models), key=lambda name: name != focus)


def next_step(result: Result, order: list[int], focus: str | None) -> NextStep:
    """What to do about the gravest risk. `order` is that of `most_pressing_first`.

    An error in the data or in a model under review comes first, since it may be why a gate failed.
    A finding of the baseline's is the step only if it fails the verdict or spoils the comparison.
    """
    findings, reviewed = result.findings, models_under_review(result, focus)
    still_open = [index for index in order if findings[index].is_open]
    own = [index for index in still_open if findings[index].model in (None, *reviewed)]
    gates = [result.gates[index] for index in gates_by_danger(result)]
    errors = [
        index
        for index in (*own, *still_open)
        if findings[index].severity == "error"
        and bears_on_verdict(findings[index].model, result.config)
    ]
    if errors and errors[0] in own:
        return NextStep(action="fix_error", finding=errors[0])
    if gates and gates[0].fails(result.fail_on):
        return _after_unmet_gate(result, gates[0], own)
    if errors:
        return NextStep(action="fix_error", finding=errors[0])
    warnings = [index for index in own if is_actionable(findings[index])]
    warnings.sort(key=lambda index: _gravity(findings[index]))
    if blocking := [index for index in (*warnings, *still_open) if findings[index].blocks]:
        return NextStep(action="fix_warning", finding=blocking[0])
    if gates and not gates[0].passed:
        return _after_unmet_gate(result, gates[0], own)
    if warnings and findings[warnings[0]].code in HARMS:
        return NextStep(action="fix_warning", finding=warnings[0])
    if any(_has_worse_class(result, name) for name in reviewed):
        return NextStep(action="worse_classes")
    if gates and is_met_within_noise(gates[0], result.config.metric_set):
        return NextStep(action="confirm_gate")
    if warnings:
        return NextStep(action="fix_warning", finding=warnings[0])
    return NextStep(action="add_gates" if result.verdict == "none" else "nothing")


def _has_worse_class(result: Result, name: str) -> bool:
    changes = result.models[name].class_changes if name in result.models else None
    return any(each.difference.outcome == "worse" for each in changes or ())


STEP_FOR_REASON: dict[str, NextAction] = {
    "labels-not-random": "more_labels",
    "one-slice": "real_slices",
    "rows-repeated": "distinct_rows",
    "small-groups": "larger_groups",
    "scores-binned": "exact_scores",
    "not-in-previous": "nothing_to_fall_from",
    "defined-otherwise": "nothing_to_fall_from",
}


def _after_unmet_gate(result: Result, gate: GateResult, findings: list[int]) -> NextStep:
    """The smallest step that could meet it: more rows, a threshold, a fix, a better model."""
    wider: NextAction = "more_groups" if gate.groups and result.config.across else "more_rows"
    if gate.reason in STEP_FOR_REASON:
        return NextStep(action=STEP_FOR_REASON[gate.reason])
    if gate.reason == "too-few-rows" and gate.value is not None:
        return NextStep(action="more_cases" if gate.lacking else wider)
    if gate.reason or gate.tested is None or gate.value is None:
        return NextStep(action="undefined")
    metrics = result.config.metric_set
    if gate.bound == "interval" and clears(gate, gate.value, metrics):
        return NextStep(action=wider)
    if point := point_that_passes(gate, result.models[gate.model].sweep, metrics):
        return NextStep(action="other_threshold", operating_point=point)
    for index in findings:
        finding = result.findings[index]
        is_fault = finding.code in (*HARMS, "prediction-not-a-class")  # and not a way to read it
        if is_fault and accounts_for(result, finding, gate):
            return NextStep(action="fix_warning", finding=index)
    return NextStep(action="improve")
