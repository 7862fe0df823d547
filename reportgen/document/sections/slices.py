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
from reportgen.document.exhibits import SharedAxis, estimate_cell, model_cell
from reportgen.document.locale import shortened
from reportgen.result.model import Slice

PLACE = 220
MOST_VALUES = 15
MOST_TABLES = 12
MOST_MODELS = 6
USUAL_METRICS = 3  # a table has more only to show what a sentence cites
MOST_METRICS = 5

ByModel = dict[str, dict[str, Slice]]


def section(context: Context) -> Section | None:
    if not any(model.slices for model in context.models.values()):
        return None
    weak = (f.model for f in context.result.findings if f.code == "slice-underperforms" and f.model)
    wanted = [*context.lineup.detailed, *weak, *context.lineup.foremost(MOST_MODELS)]
    names = [name for name in context.models if name in list(dict.fromkeys(wanted))[:MOST_MODELS]]
    columns = {
        column: {name: context.models[name].slices[column] for name in names}
        for column in context.models[names[0]].slices
    }
    # Where not all fit, those with a weak slice go first.
    chosen = sorted(columns, key=lambda column: not _weak(columns[column]))[:MOST_TABLES]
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


def _weak(by_model: ByModel) -> set[str]:
    """The values that fall short for any model."""
    return {v for slices in by_model.values() for v, each in slices.items() if each.underperforms}


def _metrics(context: Context, column: str, by_model: ByModel) -> list[str]:
    """The table's metrics: the plotted one, those that a finding or a gate cites, then page 1's."""
    slices = [each for values in by_model.values() for each in values.values()]
    cited = [
        context.summary.slice_metric,
        *(shortfall.metric for each in slices for shortfall in each.shortfalls),
        *(gate.metric for gate in context.result.gates if gate.slice == column and not gate.class_),
    ]
    cited = [name for name in dict.fromkeys(cited) if name in slices[0].metrics]
    usual = (name for name in context.summary.headline if name not in (*cited, "cost"))
    return [*cited, *usual][: min(max(len(cited), USUAL_METRICS), MOST_METRICS)]


def _figure(context: Context, column: str, by_model: ByModel) -> Figure:
    say, several = context.say, len(by_model) > 1
    slices, weak = by_model[context.lineup.focus], _weak(by_model)
    are_grades = any(each.is_score_range for each in slices.values())
    worst = sorted(slices, key=lambda value: value not in weak)[:MOST_VALUES]
    lead, *others = _metrics(context, column, by_model)
    shown = [
        (value, name, by_model[name][value])
        for value in in_own_order(worst, are_grades=are_grades)
        for name in by_model
    ]
    overall = {name: context.result.estimate(name, lead).value for name in by_model}
    axis = SharedAxis((each.metrics[lead] for *_, each in shown), *overall.values())
    rows = []
    for value, name, each in shown:
        colour = GREY if each.too_small else context.lineup.pens[name].colour
        estimate = each.metrics[lead]
        falls_short = any(shortfall.metric == lead for shortfall in each.shortfalls)
        rows.append(
            [
                *_heads(context, value, name, each, list(by_model)),
                estimate_cell(context, lead, estimate, strong=True),
                axis.cell(estimate, overall[name], RED if falls_short else colour),
                *(estimate_cell(context, metric, each.metrics.get(metric)) for metric in others),
            ]
        )
    columns = _columns(context, column, [lead, *others], axis, several=several)
    notes = context.caveats.undefined(
        (metric, each.metrics.get(metric)) for *_, each in shown for metric in (lead, *others)
    )
    finding = "slices.score_ranges" if are_grades else "slices.weak" if weak else "slices.none_weak"
    guide = context.format.number(lead, overall[context.lineup.focus])
    caption = say.joined(
        say(finding, count=len(weak)),
        say("slices.guides" if several else "slices.guide", value=guide),
    )
    title = say("slices.figure", metric=context.names.metric(lead), column=column)
    table = Table(
        columns, rows, notes=[*notes, *context.caveats.only_first(len(worst), len(slices))]
    )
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
    metrics = say.listed(context.names.metric(shortfall.metric) for shortfall in each.shortfalls)
    warning = say("slices.falls_short", metrics=metrics)
    if len(models) == 1:
        return [Cell(text, warning, status="warn") if each.underperforms else head, size]
    model = model_cell(context, name, with_role=False)
    if each.underperforms:
        model = Cell(model.text, warning, status="warn")
    return [head, size, model] if name == models[0] else [Cell(text, muted=True), Cell(), model]
