"""The gates as a table, and the slices that they skipped."""

from reportgen.conclusions.gates import comparable_margin
from reportgen.document import numbers
from reportgen.document.blocks import Table
from reportgen.document.cells import Cell, Column, text_column
from reportgen.document.context import Context
from reportgen.document.evidence import to_gate
from reportgen.document.links import linked
from reportgen.document.locale import shortened
from reportgen.document.sentences.gates import blind_spots, gate_value, requirement, why_undefined
from reportgen.document.tables.common import status_cell
from reportgen.result.judgement import GateResult

MOST_SKIPPED = 60


def _closest_first(context: Context) -> list[GateResult]:
    """Those that failed, then the others from the least to spare to the most."""
    failed = [gate for gate in context.result.gates if not gate.passed]
    passed = [gate for gate in context.result.gates if gate.passed]
    return failed + sorted(passed, key=lambda gate: comparable_margin(gate, context.metrics))


def gates_table(context: Context, most: int, *, id: str) -> Table:
    say, gates = context.say, _closest_first(context)
    # If all gates test one model, the table's heading names it and its rows do not.
    name = context.result.sole_gated_model
    rows = [
        [
            status_cell(context, "pass" if gate.passed else "fail"),
            Cell(
                context.phrases.labelled(
                    None if name else gate.model, to_gate(requirement(context, gate), gate)
                )
            ),
            _measured(context, gate),
        ]
        for gate in gates[:most]
    ]
    notes: list[str] = []
    if rest := gates[most:]:
        failed = sum(not gate.passed for gate in rest)
        more = say("gates.more" if failed else "gates.more_passed", count=len(rest), failed=failed)
        notes.append(linked(more, "gates") if id == "summary-gates" else more)
    if skipped := len(context.result.skipped_slices):
        notes.append(linked(say("gates.skipped_count", count=skipped), "gates-skipped"))
    notes += dict.fromkeys(filter(None, (blind_spots(context, gate) for gate in gates)))
    if any(gate.interval_end is not None for gate in gates[:most]):
        notes.append(say("gates.cautious_note"))
    is_wordy = any(gate.tested is None or gate.bound == "interval" for gate in gates[:most])
    columns = [
        text_column(say("gates.result"), 12),
        text_column(say("gates.gate")),
        Column(say("gates.measured"), 24 if is_wordy else 14),
    ]
    return Table(
        columns, rows, notes=notes, scope=context.phrases.model_heading(name) if name else "", id=id
    )


def _measured(context: Context, gate: GateResult) -> Cell:
    text = (
        context.say("gates.not_tested") if gate.missing else gate_value(context, gate, gate.tested)
    )
    if gate.tested is None:
        return Cell(text, why_undefined(context, gate), muted=True)
    if gate.bound == "interval":
        key = "gates.worse_end" if gate.interval_end is None else "gates.cautious_bound"
        text = context.say(key, tested=text)
    return Cell(text, strong=not gate.passed)


def skipped_slices_table(context: Context) -> Table | None:
    say, skipped = context.say, context.result.skipped_slices
    rows = [
        [
            Cell(context.phrases.labelled(each.model, context.names.metric(each.metric))),
            Cell(f"{shortened(each.slice)} = {context.names.group(each.slice_value)}"),
            Cell(numbers.amount(each.rows)),
            Cell(numbers.amount(each.min_rows)),
        ]
        for each in skipped[:MOST_SKIPPED]
    ]
    columns = [
        text_column(say("gates.gate")),
        text_column(say("slices.slice")),
        Column(say("common.row_count"), 12),
        Column(say("gates.rows_needed"), 16),
    ]
    notes = context.caveats.only_first(len(rows), len(skipped))
    return Table(columns, rows, say("gates.skipped"), notes, id="gates-skipped") if rows else None
