"""Where the evidence for each kind of claim stands: the very cell, row or figure.

A section names its cells with `anchored`, and a sentence finds them by the same names. A report
may leave any of them out, so a link lists what to fall back on, and is plain text if all are gone.
"""

from dataclasses import replace
from typing import Literal

from reportgen.config.names import PSI
from reportgen.core.findings import Item
from reportgen.document.blocks import Cell, Link, block_id, linked
from reportgen.document.context import Context
from reportgen.result.judgement import Finding, GateResult
from reportgen.result.monitoring import Alert, Monitoring

# Each kind of cell, with the names that tell one from another.
CellKind = Literal[
    "value",  # model, metric
    "ranked",  # model, metric
    "average",  # model, metric
    "pooled",  # model, metric
    "difference",  # model, metric
    "lead",  # of the best model over the runner-up
    "since",  # model, metric
    "class",  # model, metric, class
    "class-change",  # model, metric, class
    "slice",  # model, metric, column, value
    "sample",  # model, metric, sample
    "sample-change",  # model, metric, the reference, and the sample unless it is the judged one
    "gate",  # its place in the result
    "first-gate",  # the same, on page 1
    "item",  # of the checklist
    "incident",  # number
    "alert",  # its place in the result
    "period",  # name
]


def cell_id(kind: CellKind, *names: str | int) -> str:
    return block_id(kind, *map(str, names))


def anchored(cell: Cell, kind: CellKind, *names: str | int) -> Cell:
    """The cell, with the id that `cell_id` gives for these names."""
    return replace(cell, id=cell_id(kind, *names))


def finding_id(finding: Finding) -> str:
    """The id of the card that shows this finding."""
    return f"finding-{finding.code}-{finding.severity}"


def to_finding(text: str, finding: Finding) -> Link:
    return linked(text, finding_id(finding))


def _measured(model: str, metric: str, *, is_pooled: bool) -> list[str]:
    kinds: tuple[CellKind, ...] = (
        ("pooled", "ranked") if is_pooled else ("value", "average", "ranked")
    )
    return [cell_id(kind, model, metric) for kind in kinds]


def _leading(context: Context, model: str, metric: str) -> list[str]:
    """The cells that hold the value that page 1 gives."""
    is_pooled = metric in context.models[model].pooled
    return _measured(model, metric, is_pooled=is_pooled)


def _errors(model: str) -> list[str]:
    stems = ("errors-matrix", "errors-counts", "errors-model")
    return [*(block_id(stem, model) for stem in stems), "errors-all-models"]


def to_quality(text: str, context: Context) -> Link:
    """The text, linked to the best model's lead over the runner-up or, alone, to its value."""
    best, other = context.summary.best_model, context.summary.runner_up
    metric, targets = context.summary.lead_metric, [cell_id("lead")]
    if other == context.result.baseline:
        targets.append(cell_id("difference", best, metric))
    elif other and best == context.result.baseline:
        targets.append(cell_id("difference", other, metric))
    return linked(text, *targets, *_leading(context, best, metric))


def to_errors(text: str, model: str) -> Link:
    """The text, linked to this model's confusion matrix."""
    return linked(text, *_errors(model))


def to_item(text: str, context: Context, item: Item, model: str) -> Link:
    """The text, linked to this model's numbers that the checklist's item is about."""

    def value(base: str) -> list[str]:
        return _leading(context, model, context.result.reported_name(base))

    choice = [block_id("threshold-model", model), "threshold-account"]
    targets: dict[Item, list[str]] = {
        "positive_label": ["data-balance"],
        "confusion_matrix": _errors(model),
        "precision_recall": value("precision"),
        "scores": value("roc_auc"),
        "imbalance": ["data-balance"],
        "average": [block_id("metrics-averages", model), "data-balance"],
        "threshold": [
            *(choice if context.lineup.several else choice[::-1]),
            block_id("errors-model", model),
        ],
    }
    return linked(text, *targets[item])


def gate_number(context: Context, gate: GateResult) -> int:
    return next(at for at, each in enumerate(context.result.gates, 1) if each is gate)


def to_gate(text: str, context: Context, gate: GateResult, *, or_its_row: bool = True) -> Link:
    """The text, linked to the cell that shows what the gate measured, or else to the gate's row."""
    if not or_its_row:
        return linked(text, *_gated(context, gate))
    number = gate_number(context, gate)
    row = [cell_id("gate", number), cell_id("first-gate", number)]
    return linked(text, *_gated(context, gate), *row)


def _gated(context: Context, gate: GateResult) -> list[str]:
    """No table has a class within a slice, a difference within one, or several slices as one."""
    own, is_fall = (gate.model, gate.metric), gate.kind == "max_drop"
    if gate.period or gate.prevalence or sum(map(bool, (gate.class_, gate.slice, gate.sample))) > 1:
        return []
    if gate.slice:
        if is_fall or gate.slice_value is None:
            return []
        return [cell_id("slice", *own, gate.slice, gate.slice_value)]
    if gate.class_:
        kind: CellKind = "class-change" if is_fall else "class"
        return [] if gate.against else [cell_id(kind, *own, gate.class_)]
    if gate.against == "previous":
        return [] if gate.sample else [cell_id("since", *own)]
    if gate.against:
        return [cell_id("sample-change", *own, gate.against_sample or "", gate.sample or "")]
    if gate.sample or gate.metric == PSI:
        samples = context.result.samples or {}
        judged = next((name for name, each in samples.items() if each.role == "judged"), "")
        return [] if is_fall else [cell_id("sample", *own, gate.sample or judged)]
    if is_fall:
        return [cell_id("difference", *own)]
    return _measured(*own, is_pooled=bool(gate.groups))


def alert_number(monitor: Monitoring, alert: Alert) -> int:
    return next(at for at, each in enumerate(monitor.alerts, 1) if each is alert)


def to_alert(text: str, monitor: Monitoring, alert: Alert) -> Link:
    return linked(text, cell_id("alert", alert_number(monitor, alert)), "alerts-table")


def to_incident(text: str, number: int) -> Link:
    return linked(text, cell_id("incident", number), "alerts-table")


def to_trends(text: str, model: str) -> Link:
    """The text, linked to this model's values over the periods, with their usual range."""
    return linked(text, block_id("trends-model", model), "trends-periods")
