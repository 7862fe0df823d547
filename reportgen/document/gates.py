"""Gates in words and as a table, with the slices that they skipped."""

import math
from collections.abc import Callable

from reportgen.checks.gates.risks import gates_by_danger, is_met_within_noise
from reportgen.config.names import PSI
from reportgen.document import numbers
from reportgen.document.blocks import Cell, Column, Table, linked, text_column
from reportgen.document.context import Context
from reportgen.document.evidence import CellKind, anchored, cell_id, gate_number, to_gate
from reportgen.document.exhibits import status_cell
from reportgen.document.glossary import to_term
from reportgen.document.locale import shortened
from reportgen.result.cases import Cases
from reportgen.result.judgement import BaselineMiss, GateResult, SkippedSlice

# Gates in words.


def _subject(context: Context, gate: GateResult) -> str:
    """The metric, with the class and the slice that the gate tests."""
    text = context.say("gates.psi") if gate.metric == PSI else context.names.metric(gate.metric)
    if gate.class_:
        text = context.say("gates.of_class", metric=text, label=gate.class_)
    if gate.prevalence:
        text = context.say("gates.restated", metric=text, rate=gate.prevalence)
    if gate.period:
        text = context.say("common.aside", text=text, aside=gate.period)
    if gate.sample:
        return context.say("gates.in_sample", metric=text, sample=gate.sample)
    if pooled := gate.pooled_slices:
        return context.say(
            "gates.in_small_slices", metric=text, column=gate.slice, count=len(pooled)
        )
    if gate.slice and gate.slice_value is None:
        return context.say("gates.in_every_slice", metric=text, column=gate.slice)
    if gate.slice:
        value = gate.slice_value or context.say("common.empty")
        text = context.say("gates.in_slice", metric=text, column=gate.slice, value=value)
    return text


def _demand(context: Context, gate: GateResult) -> str:
    limit = abs(gate.limit) if gate.kind == "max_drop" else gate.limit
    written = numbers.exact(limit)
    metric = context.metrics.get(gate.metric)
    if not (metric and metric.has_own_scale) and round(limit, numbers.DECIMALS) == limit:
        written = numbers.decimal(limit)
    text = context.say(
        f"gates.demand.{gate.against or gate.kind}",
        limit=written,
        baseline=context.result.baseline,
        sample=gate.against_sample,
    )
    return context.say("gates.whole_interval", demand=text) if gate.bound == "interval" else text


def requirement(context: Context, gate: GateResult) -> str:
    return context.say(
        "gates.requirement", subject=_subject(context, gate), demand=_demand(context, gate)
    )


def gate_value(context: Context, gate: GateResult, value: float | None) -> str:
    if value is None:
        return context.say("common.undefined")
    whole = not (gate.slice or gate.class_ or gate.sample)
    text = numbers.decimal(
        value, context.format.digits(gate.metric) if whole else context.format.gate_digits(gate)
    )
    return numbers.with_sign(text, value) if gate.kind == "max_drop" else text


def outcome(context: Context, gate: GateResult) -> str:
    """What was measured and what the gate asks for, in one sentence."""
    say = context.say
    what = _subject(context, gate)
    if gate.tested is None:
        cause = why_undefined(context, gate)
        has_value = gate.missing or gate.against or gate.reason == "one-slice"
        key = "gates.untested" if has_value else "gates.undefined"
        sentence = context.phrases.about(gate.model, say(key, subject=what, cause=cause))
        return say.joined(sentence, None if gate.missing else _rows_needed(context, gate))
    bound = gate.bound if gate.interval_end is None else "cautious"
    measure = "difference" if gate.is_paired else "fall" if gate.against else "metric"
    sentence = say(
        f"gates.outcome.{measure}.{bound}",
        subject=what,
        value=_with_rows(context, gate),
        tested=gate_value(context, gate, gate.tested),
        demand=_demand(context, gate),
        baseline=context.result.baseline,
    )
    sentence = context.phrases.about(gate.model, sentence)
    return say.joined(sentence, _why_not_shown(context, gate), blind_spots(context, gate))


def crossing(context: Context, gate: GateResult) -> str | None:
    """Of a gate that is met: that its interval crosses the limit, if it does."""
    if not is_met_within_noise(gate, context.metrics):
        return None
    low, high = (gate_value(context, gate, end) for end in (gate.low, gate.high))
    return context.say("gates.crosses", low=low, high=high)


MOST_MISSES = 2


def missed_by_baseline(context: Context) -> list[tuple[str, str]]:
    """A heading and a sentence about the gates that the baseline would miss, if there are any."""
    say, misses = context.say, context.conclusions.baseline_misses
    if not misses:
        return []
    named = [_missed(context, miss) for miss in misses[:MOST_MISSES]]
    text = say.joined(
        say("gates.baseline.misses", baseline=context.result.baseline, count=len(misses)),
        *named,
        say("verdict.more_findings", count=len(misses) - len(named))
        if misses[MOST_MISSES:]
        else None,
    )
    return [(to_term(say("gates.baseline.heading"), "baseline"), text)]


def _missed(context: Context, miss: BaselineMiss) -> str:
    gate = context.result.gates[miss.gate]
    tested = miss.value if miss.interval_end is None else miss.interval_end
    # With enough decimals not to round to the limit that it misses.
    digits = context.format.gate_digits(gate.replacing(tested=tested))
    sentence = context.say(
        f"gates.outcome.metric.{'value' if miss.interval_end is None else 'interval'}",
        subject=_subject(context, gate),
        value=numbers.decimal(miss.value, digits),
        tested=numbers.decimal(tested, digits),
        demand=_demand(context, gate),
    )
    own = gate.replacing(model=context.result.baseline)
    return to_gate(sentence, context, own, or_its_row=False)


def _with_rows(context: Context, gate: GateResult) -> str:
    value, counts = gate_value(context, gate, gate.value), _counts(context, gate)
    return context.say("common.aside", text=value, aside=counts) if counts else value


def _counts(context: Context, gate: GateResult) -> str | None:
    """A rate as rows: "1 of 14" or, against the baseline, "from 2 of 14 to 1 of 14".

    A fall from elsewhere gives its two values.
    """
    if gate.against_value is not None and gate.value is not None:
        ends = (gate.against_value, gate.against_value + gate.value)
        then, now = (context.format.number(gate.metric, round(end, 12)) for end in ends)
        return context.say("gates.change", before=then, after=now)
    if gate.counts is None:
        return None
    own = context.say("gates.counts", **gate.counts.model_dump())
    if gate.baseline_counts is None:
        return own
    before = context.say("gates.counts", **gate.baseline_counts.model_dump())
    return context.say("gates.change", before=before, after=own)


def _cases(context: Context, cases: Cases, count: float, *, in_brief: bool = False) -> str:
    """So many cases of this kind, such as "100 rows of the class “1”"."""
    say = context.say
    key = cases.of if cases.label is not None else f"{cases.of}_of_any"
    key = "in_brief" if in_brief and key == "positives" else key
    text = say(
        f"gates.cases.{key}", rows=say(f"gates.unit.{cases.unit}", count=count), label=cases.label
    )
    if cases.of_previous:
        return say("gates.cases.previous", cases=text)
    return text if cases.among is None else say("gates.cases.among", cases=text, name=cases.among)


def _found(cases: Cases) -> float:
    """Rounded down, so that 9.97 effective rows never read as 10."""
    return math.floor(cases.worth)


def _scarcest(gate: GateResult) -> Cases | None:
    rested_on = (each for each in gate.cases if not each.is_denominator)
    return min(rested_on, key=lambda each: each.worth, default=None)


def _rows_needed(context: Context, gate: GateResult) -> str | None:
    """How many rows of which class this gate needs, if it has too few."""
    if cases := gate.lacking:
        needed = _cases(context, cases, cases.needed or 0)
        return context.say("gates.needs", cases=needed, found=_found(cases))
    if gate.reason != "too-few-rows" or gate.value is None:
        return None
    if gate.groups:
        return context.say("across.gate_unsettled")
    if (cases := _scarcest(gate)) and cases.would_settle:
        needed = _cases(context, cases, cases.would_settle)
        return context.say("gates.would_settle", cases=needed, found=_found(cases))
    return context.say("gates.too_close")


def _why_not_shown(context: Context, gate: GateResult) -> str | None:
    """Of a gate that has a number to test: why that does not decide it."""
    if gate.reason is None:
        return None
    if gate.reason == "too-few-rows":
        return _rows_needed(context, gate)
    return context.say("gates.not_shown", cause=why_undefined(context, gate))


def blind_spots(context: Context, gate: GateResult) -> str:
    """What the gate could not have seen."""
    if gate.slice not in context.result.data.ranged_slices:
        return ""
    say = context.say
    return say.joined(say("gates.ranges", column=gate.slice), say("gates.ranges_fix"))


def why_undefined(context: Context, gate: GateResult) -> str:
    if (missing := gate.missing) and (
        rows := missing.unlabelled or missing.unscored or missing.unsliced
    ):
        key = "labels" if missing.unlabelled else "outputs" if missing.unscored else "slices"
        cause = context.say(f"gates.missing.{key}", rows=rows, column=gate.slice)
        if gate.worst is None:
            return cause
        worst = gate_value(context, gate, gate.worst)
        return context.say("gates.missing.at_worst", cause=cause, worst=worst)
    if missing:
        key = "slice_emptied" if missing.rows else "class" if missing.label else "slice"
        return context.say(f"gates.missing.{key}", **missing.model_dump())
    if gate.every_slice_skipped:
        return context.say("gates.all_skipped")
    if gate.reason in ("one-slice", "rows-repeated", "small-groups", "scores-binned"):
        cause = context.say(f"gates.reasons.{gate.reason}", column=gate.slice)
        if gate.worst is None or gate.reason != "small-groups":
            return cause
        worst = gate_value(context, gate, gate.worst)
        return context.say("gates.reasons.without_bias", cause=cause, worst=worst)
    return context.say(f"common.reasons.{gate.reason or 'no-interval'}")


# The gates as a table, and the slices that they skipped.

MOST_SKIPPED = 60


def in_most_danger(context: Context) -> list[GateResult]:
    """Those that are not met, then the others from the least to spare to the most."""
    return [context.result.gates[index] for index in gates_by_danger(context.result)]


def _status(context: Context, gate: GateResult) -> Cell:
    is_amber = not (gate.passed or gate.fails(context.result.fail_on))
    if gate.outcome == "not_shown":
        return Cell(
            context.say("gates.status.not_shown"), status="warn" if is_amber else "not_shown"
        )
    if is_amber:
        return Cell(context.say("gates.status.amber"), status="warn")
    return status_cell(context, "pass" if gate.passed else "fail")


def gates_table(context: Context, most: int, *, id: str) -> Table:
    say, gates = context.say, in_most_danger(context)
    # If all gates test one model, the table's heading names it and its rows do not.
    name = context.result.sole_gated_model
    kind: CellKind = "first-gate" if id == "summary-gates" else "gate"
    rows = [
        [
            anchored(_status(context, gate), kind, gate_number(context, gate)),
            Cell(
                context.phrases.labelled(
                    None if name else gate.model,
                    to_gate(requirement(context, gate), context, gate, or_its_row=False),
                ),
                (gate.tested is not None and _why_not_shown(context, gate)) or "",
            ),
            _measured(context, gate),
        ]
        for gate in gates[:most]
    ]
    notes: list[str] = []
    if rest := gates[most:]:
        failed = sum(not gate.passed for gate in rest)
        more = say("gates.more" if failed else "gates.more_passed", count=len(rest), failed=failed)
        first = cell_id("gate", gate_number(context, rest[0]))
        notes.append(linked(more, first, "gates-table") if id == "summary-gates" else more)
    together = tested_together(context)
    if skipped := sum(not together(each) for each in context.result.skipped_slices):
        notes.append(linked(say("gates.skipped_count", count=skipped), "gates-skipped"))
    notes += dict.fromkeys(filter(None, (blind_spots(context, gate) for gate in gates)))
    if any(gate.interval_end is not None for gate in gates[:most]):
        notes.append(say("gates.cautious_note"))
    columns = [
        text_column(say("gates.result"), 14),
        text_column(say("gates.gate")),
        Column(say("gates.measured"), 32),
    ]
    return Table(
        columns, rows, notes=notes, scope=context.phrases.model_heading(name) if name else "", id=id
    )


def _measured(context: Context, gate: GateResult) -> Cell:
    text = gate_value(context, gate, gate.tested)
    if gate.tested is None:
        text = context.say("gates.not_tested") if gate.missing else text
        return Cell(text, why_undefined(context, gate), muted=True)
    if gate.bound == "interval":
        key = "gates.worse_end" if gate.interval_end is None else "gates.cautious_bound"
        text = context.say(key, tested=text)
    return Cell(text, _evidence(context, gate), strong=not gate.passed)


def _evidence(context: Context, gate: GateResult) -> str:
    """The rows behind a gate's value, and its interval."""
    say, rows = context.say, _counts(context, gate)
    if rows is None and (cases := _scarcest(gate)):
        rows = _cases(context, cases, _found(cases), in_brief=True)
    if gate.groups:
        rows = say("across.gate" if context.config.across else "folds.gate", count=gate.groups)
    if gate.low is None or gate.high is None:
        return rows or ""
    low, high = (gate_value(context, gate, end) for end in (gate.low, gate.high))
    return " · ".join(filter(None, (rows, say("gates.interval", low=low, high=high))))


def tested_together(context: Context) -> Callable[[SkippedSlice], bool]:
    """A test of whether a small slice was tested with the others, and so not wholly skipped."""
    pooled = {
        (gate.model, gate.metric, gate.slice, value)
        for gate in context.result.gates
        for value in gate.pooled_slices or ()
    }
    return lambda each: (each.model, each.metric, each.slice, each.slice_value) in pooled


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
