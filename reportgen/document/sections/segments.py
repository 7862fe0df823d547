"""The segments that `discover` found: each with its metrics, its cost and its gate."""

from reportgen.document import numbers
from reportgen.document.blocks import (
    Block,
    Cell,
    Code,
    Column,
    Group,
    Heading,
    Paragraph,
    Section,
    Table,
    lead_in,
    linked,
    present,
    text_column,
)
from reportgen.document.context import Context
from reportgen.document.exhibits import estimate_cell
from reportgen.document.locale import printable, shortened
from reportgen.result.segments import Discovery, Segment

PLACE = 225
MOST_METRICS = 5
MOST_COLUMNS = 25


def section(context: Context) -> Section | None:
    say, discovery, segments = context.say, context.result.discovery, context.result.segments
    if discovery is None:
        return None
    outcome = say("segments.found" if segments else "segments.none", count=len(segments))
    blocks = present(
        lead_in(say.joined(_searched(context, discovery), outcome), id="segments-intro"),
        Paragraph(_not_searched(context, discovery)),
        Paragraph(say("segments.gates") if segments else ""),
        *(_segment(context, at + 1, each) for at, each in enumerate(segments)),
    )
    return Section("segments", context.phrases.period_heading("segments.title"), blocks)


def gravest_segment(context: Context) -> list[tuple[str, str]]:
    """A heading and a sentence about the gravest segment; nothing if none was found."""
    if not context.result.segments:
        return []
    say, gravest = context.say, context.result.segments[0]
    facts = {"name": _name(context, gravest), "cost": _cost(context, gravest)}
    sentence = context.phrases.about(gravest.model, say("segments.page_1", **facts))
    return [(linked(say("segments.heading"), "segments-1"), sentence)]


def _searched(context: Context, discovery: Discovery) -> str:
    say = context.say
    if not discovery.columns:
        return say("segments.no_columns")
    columns = say.listed(map(shortened, discovery.columns), MOST_COLUMNS)
    sample = say("segments.sample", rows=discovery.rows, total=context.data.rows)
    return say.joined(
        say("segments.searched", columns=columns),
        sample if discovery.is_sample else None,
        say("segments.clusters") if context.data.clusters is not None else None,
    )


def _not_searched(context: Context, discovery: Discovery) -> str:
    by_reason: dict[str, list[str]] = {}
    for name, reason in discovery.not_searched.items():
        by_reason.setdefault(reason, []).append(name)
    return context.say.joined(
        *(context.say(f"segments.not_searched.{why}", columns=of) for why, of in by_reason.items())
    )


def _name(context: Context, segment: Segment) -> str:
    say = context.say
    return say.listed(
        say("segments.is", column=shortened(each.column, 40), value=context.names.group(each.value))
        if isinstance(each.value, str)
        else shortened(each.text)
        for each in segment.conditions
    )


def _cost(context: Context, segment: Segment) -> str:
    """Its size and the errors that it costs, as the end of a sentence."""
    say, errors = context.say, segment.errors
    size = say("segments.size", rows=segment.rows, share=segment.rows / context.data.rows)
    if errors.value is None or errors.value <= 0:
        return say(f"segments.{segment.kind}.no_cost", size=size)
    amount = _amount(errors.value)
    if errors.low is not None and errors.high is not None:
        ends = say("common.signed_range", low=_amount(errors.low), high=_amount(errors.high))
        amount = say("common.aside", text=amount, aside=ends)
    what = say(f"segments.{segment.error_kind}")
    if context.data.weighted:
        what = say("segments.weighted", what=what)
    return say(f"segments.{segment.kind}.cost", size=size, amount=amount, what=what)


def _amount(errors: float) -> str:
    """An estimate from some of the rows, which deserves no more than two digits."""
    rounded = float(f"{errors:.2g}")
    return numbers.amount(round(rounded) if abs(rounded) >= 1 else rounded).replace("-", "−")


def _looks_better(segment: Segment) -> bool:
    """Whether a weak segment beats the rest in its leading metric, which needs a word."""
    lead = next(iter(segment.metrics))
    own, rest = segment.metrics[lead].value, segment.rest[lead].value
    return segment.kind == "weakness" and own is not None and rest is not None and own >= rest


def _segment(context: Context, number: int, segment: Segment) -> Block:
    say, metrics = context.say, list(segment.metrics)[:MOST_METRICS]
    lines = {say("segments.inside"): segment.metrics}
    if segment.baseline:
        lines[say("segments.baseline", name=context.result.baseline)] = segment.baseline
    lines[say("segments.rest")] = segment.rest
    rows = [
        [Cell(head), *(estimate_cell(context, m, own.get(m), strong=not at) for m in metrics)]
        for at, (head, own) in enumerate(lines.items())
    ]
    table = Table(
        [text_column(""), *(Column(context.names.metric(each), 14) for each in metrics)],
        rows,
        say("segments.table_title"),
        notes=[
            say("segments.measured", rows=segment.measured_rows),
            *([say("segments.like_scores")] if _looks_better(segment) else []),
            *context.caveats.undefined((m, own.get(m)) for own in lines.values() for m in metrics),
        ],
        id=f"segment-{number}",
    )
    text = say.joined(
        context.phrases.about(segment.model, say("segments.its", cost=_cost(context, segment))),
        say("segments.also", models=segment.other_models) if segment.other_models else None,
    )
    heading = Heading(_name(context, segment), say(f"segments.{segment.kind}.name"))
    return Group(
        [heading, lead_in(text), table, Code(printable(segment.gate))],
        "short",
        id=f"segments-{number}",
    )
