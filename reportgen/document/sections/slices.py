"""The metrics by slice: for each column, one table of all models that is also the plot."""

from reportgen.document import numbers
from reportgen.document.blocks import (
    Cell,
    Column,
    Figure,
    Section,
    Table,
    block_id,
    lead_in,
    present,
    text_column,
)
from reportgen.document.chart import GREY, RED
from reportgen.document.context import Context, in_own_order
from reportgen.document.evidence import anchored
from reportgen.document.exhibits import SharedAxis, estimate_cell, model_cell
from reportgen.document.locale import shortened
from reportgen.document.wanted import is_review, open_about
from reportgen.result.model import Slice

PLACE = 220
MOST_VALUES = 15
LARGEST_VALUES = 5  # of those, whatever their metrics
MOST_TABLES = 12
MOST_MODELS = 6
MOST_METRICS = 6  # columns, of which several models take one
FINDINGS = ("slice-miscalibrated", "slice-underperforms")

ByModel = dict[str, dict[str, Slice]]


def wanted(context: Context) -> bool:
    """In monitoring, the trends already show the slices that the config asks for."""
    is_gated = any(gate.slice for gate in context.result.gates)
    return is_review(context) or is_gated or bool(open_about(context, *FINDINGS))


def section(context: Context) -> Section | None:
    if not any(model.slices for model in context.models.values()):
        return None
    weak = (f.model for f in context.result.findings if f.code in FINDINGS and f.model)
    wanted = [*context.lineup.detailed, *weak, *context.lineup.foremost(MOST_MODELS)]
    names = [name for name in context.models if name in list(dict.fromkeys(wanted))[:MOST_MODELS]]
    columns = {
        column: {name: context.models[name].slices[column] for name in names}
        for column in context.models[names[0]].slices
    }
    # Where not all fit, those with a weak slice go first.
    chosen = sorted(columns, key=lambda column: _gravity(*_every(columns[column])), reverse=True)[
        :MOST_TABLES
    ]
    shown = {metric for column in chosen for metric in _metrics(context, column, columns[column])}
    intro = context.say.joined(
        context.say("slices.intro"),
        context.say("slices.precision_untested") if "precision" in shown else None,
        context.caveats.only_models(names),
        *context.caveats.only_first(len(chosen), len(columns)),
    )
    figures = [_figure(context, *each) for each in columns.items() if each[0] in chosen]
    blocks = present(lead_in(intro, id="slices-intro"), *figures)
    return Section("slices", context.phrases.period_heading("slices.title"), blocks)


def _every(by_model: ByModel) -> list[Slice]:
    return [each for slices in by_model.values() for each in slices.values()]


def _gravity(*slices: Slice) -> int:
    return max((each.gravity for each in slices), default=0)


def _values(by_model: ByModel, focus: str) -> list[str]:
    """The gravest slices for any model, and the largest. They are ranked, the gravest first."""
    slices = by_model[focus]
    gravity = {value: _gravity(*(own[value] for own in by_model.values())) for value in slices}
    ranked = sorted(slices, key=gravity.__getitem__, reverse=True)
    largest = sorted(slices, key=lambda value: -slices[value].rows)[:LARGEST_VALUES]
    kept = list(dict.fromkeys([*largest, *ranked]))[:MOST_VALUES]
    return [value for value in ranked if value in kept]


def _metrics(context: Context, column: str, by_model: ByModel) -> list[str]:
    """The table's metrics: the plotted one, page 1's, then those that a gate or a finding cites."""
    slices = _every(by_model)
    wanted = [
        context.summary.slice_metric,
        *(name for name in context.summary.headline if name != "cost"),
        *(gate.metric for gate in context.result.gates if gate.slice == column and not gate.class_),
        *(shortfall.metric for each in slices for shortfall in each.shortfalls),
    ]
    known = [name for name in dict.fromkeys(wanted) if name in slices[0].metrics]
    return known[: MOST_METRICS - (len(by_model) > 1)]


def _conclusion(context: Context, by_model: ByModel) -> str:
    """How many slices are miscalibrated, fall short, or differ only by their risks."""
    kinds: dict[str, set[str]] = {"miscalibrated": set(), "weak": set(), "explained": set()}
    for slices in by_model.values():
        for value, each in slices.items():
            if each.miscalibration:
                kinds["miscalibrated"].add(value)
            if each.shortfalls:
                kinds["weak" if each.unexplained else "explained"].add(value)
    found = [context.say(f"slices.{kind}", count=len(own)) for kind, own in kinds.items() if own]
    return context.say.joined(*found) if found else context.say("slices.none_weak")


def _figure(context: Context, column: str, by_model: ByModel) -> Figure:
    say, several = context.say, len(by_model) > 1
    slices, values = by_model[context.lineup.focus], _values(by_model, context.lineup.focus)
    are_grades = any(each.is_score_range for each in slices.values())
    if not all(each.is_one_cluster for each in slices.values()):  # whose numbers are only names
        values = in_own_order(values, are_grades=are_grades)
    lead, *others = _metrics(context, column, by_model)
    shown = [(value, name, by_model[name][value]) for value in values for name in by_model]
    overall = {name: context.result.estimate(name, lead).value for name in by_model}
    axis = SharedAxis((each.metrics[lead] for *_, each in shown), *overall.values())
    rows = []
    for value, name, each in shown:
        colour = GREY if each.too_small else context.lineup.pens[name].colour
        estimate = each.metrics[lead]
        falls_short = any(shortfall.metric == lead for shortfall in each.unexplained)
        first, *rest = (
            anchored(cell, "slice", name, metric, column, value)
            for metric in (lead, *others)
            for cell in [
                estimate_cell(context, metric, each.metrics.get(metric), strong=metric == lead)
            ]
        )
        rows.append(
            [
                *_heads(context, value, name, each, list(by_model)),
                first,
                axis.cell(estimate, overall[name], RED if falls_short else colour),
                *rest,
            ]
        )
    columns = _columns(context, column, [lead, *others], axis, several=several)
    notes = context.caveats.undefined(
        (metric, each.metrics.get(metric)) for *_, each in shown for metric in (lead, *others)
    )
    if any(each.is_one_cluster for *_, each in shown):
        notes = [*notes, say("slices.one_cluster")]
    if len(values) < len(slices):
        notes = [*notes, say("slices.chosen", count=len(values), total=len(slices))]
    guide = context.format.number(lead, overall[context.lineup.focus])
    caption = say.joined(
        say("slices.score_ranges") if are_grades else _conclusion(context, by_model),
        say("slices.guides" if several else "slices.guide", value=guide),
    )
    title = say("slices.figure", metric=context.names.metric(lead), column=column)
    table = Table(columns, rows, notes=notes)
    return Figure(title, caption, table=table, id=block_id("slices-plot", column))


def _columns(
    context: Context, column: str, metrics: list[str], axis: SharedAxis, *, several: bool
) -> list[Column]:
    say, is_crowded = context.say, len(metrics) + several > 4
    lead, *others = (Column(context.names.metric(m), 10.5 if is_crowded else 12) for m in metrics)
    return [
        text_column(shortened(column)),
        Column(say("common.row_count"), 11 if is_crowded else 12),
        *([text_column(say("common.model"), 14 if is_crowded else 20)] if several else []),
        lead,
        axis.column(context, 12 if is_crowded else 17 if several else 22),
        *others,
    ]


def _heads(context: Context, value: str, name: str, each: Slice, models: list[str]) -> list[Cell]:
    """The slice, its size and, among several, the model. The first two head only its first row."""
    say, text = context.say, context.names.group(value)
    head = Cell(text, say("slices.too_small") if each.too_small else "")
    positives = say.if_any("slices.positives", count=each.counts.get(context.names.positive, 0))
    size = Cell(numbers.amount(each.rows), positives)
    remark = _remark(context, each)
    is_warned = bool(each.miscalibration or each.unexplained)
    model = model_cell(context, name, with_role=False)
    if remark:
        marked = Cell(
            text if len(models) == 1 else model.text, remark, status="warn" if is_warned else None
        )
        head, model = (marked, model) if len(models) == 1 else (head, marked)
    if len(models) == 1:
        return [head, size]
    return [head, size, model] if name == models[0] else [Cell(text, muted=True), Cell(), model]


def _remark(context: Context, each: Slice) -> str:
    """What was found of the slice, if anything."""
    say, off = context.say, each.miscalibration
    names = [context.names.metric(own.metric) for own in each.unexplained or each.shortfalls]
    key = "slices.falls_short" if each.unexplained else "slices.by_its_risks"
    return say.joined(
        say("slices.off_scores", observed=off.observed, others=off.others) if off else None,
        say(key, metrics=say.listed(names)) if names else None,
    )
