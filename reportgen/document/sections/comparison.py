"""Each challenger against the baseline, paired on the same rows: a forest plot with its numbers."""

from dataclasses import replace
from typing import NamedTuple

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
from reportgen.document.chart import Axis
from reportgen.document.context import Context
from reportgen.document.evidence import cell_id
from reportgen.document.exhibits import (
    dash_cell,
    difference_gauge,
    estimate_cell,
    farthest_from_zero,
    model_cell,
    model_column,
    status_cell,
)
from reportgen.document.wanted import is_review
from reportgen.metrics.losses import NEGATIVE_FLIP_RATE
from reportgen.result.comparison import Comparison

PLACE = 120
# With more challengers than this, the plot shows the lead metric alone.
MOST_IN_FULL = 3


class PlotLine(NamedTuple):
    head: Cell
    model: str
    metric: str
    difference: Comparison | None
    id: str = ""  # by default, that of the model's difference from the baseline


class ForestPlot(NamedTuple):
    id: str
    title: str
    first_column: Column
    lines: list[PlotLine]
    remark: str = ""


def wanted(context: Context) -> bool:
    return is_review(context) or any(gate.is_paired for gate in context.result.gates)


def section(context: Context) -> Section | None:
    if not (compared := context.result.comparisons):
        return None
    say = context.say
    names = [name for name in context.lineup.shown_best_first if name in compared]
    if len(names) <= MOST_IN_FULL:
        plots = [_plot_of_model(context, name) for name in names]
    else:
        plots = [_plot_of_lead_metric(context, names)]
    plots += _plot_of_lead(context)
    known = [
        (line.metric, line.difference) for plot in plots for line in plot.lines if line.difference
    ]
    reach = farthest_from_zero(
        each for metric, each in known if each.outcome and not context.metrics[metric].has_own_scale
    )
    unsettled = any(each.rows_within_reach(context.data.rows) for _, each in known)
    intro = say.joined(
        say("comparison.intro"),
        say("across.comparison") if context.config.across else None,
        say("comparison.settle") if unsettled else None,
        say("comparison.holm", count=len(compared)) if len(compared) > 1 else None,
        context.caveats.only_models(context.lineup.shown),
    )
    figures = [_figure(context, plot, reach, with_rows_needed=unsettled) for plot in plots]
    blocks = present(lead_in(intro, id="comparison-intro"), *figures, _changes(context, names))
    return Section("comparison", context.phrases.period_heading("comparison.title"), blocks)


def _plot_of_model(context: Context, name: str) -> ForestPlot:
    compared = context.result.comparisons[name]
    lines = [
        PlotLine(
            Cell(context.names.metric(metric), strong=True), name, metric, compared.get(metric)
        )
        for metric in context.summary.headline
    ]
    title = context.say("comparison.of_model", model=name, baseline=context.result.baseline)
    first_column = replace(model_column(context, name), numeric=False)
    return ForestPlot(block_id("comparison-forest", name), title, first_column, lines)


def _plot_of_lead_metric(context: Context, names: list[str]) -> ForestPlot:
    say, result, lead = context.say, context.result, context.summary.lead_metric
    lines = [
        PlotLine(model_cell(context, name), name, lead, result.comparisons[name].get(lead))
        for name in names
    ]
    title = say("comparison.of_metric", metric=context.names.metric(lead), baseline=result.baseline)
    return ForestPlot("comparison-forest", title, text_column(say("common.model")), lines)


def _plot_of_lead(context: Context) -> list[ForestPlot]:
    """The lead that page 1 tells of, unless a difference from the baseline already shows it."""
    say, summary = context.say, context.summary
    best, other, metric = summary.best_model, summary.runner_up, summary.lead_metric
    if summary.lead is None or other == context.result.baseline or len(context.models) < 3:
        return []
    head = Cell(context.names.metric(metric), strong=True)
    line = PlotLine(head, best, metric, summary.lead, cell_id("lead"))
    title = say("comparison.of_model", model=best, baseline=other)
    column = replace(model_column(context, best), numeric=False)
    return [ForestPlot("comparison-lead", title, column, [line], say("comparison.lead"))]


def _figure(context: Context, plot: ForestPlot, reach: float, *, with_rows_needed: bool) -> Figure:
    say, rows = context.say, [_row(context, line, reach) for line in plot.lines]
    metrics = [context.metrics[line.metric] for line in plot.lines]
    is_one_axis = all(each.higher_is_better and not each.has_own_scale for each in metrics)
    axis = Axis("", -reach, reach) if is_one_axis and reach else None
    columns = [
        plot.first_column,
        Column(say("comparison.difference"), 17),
        Column(say("comparison.scale"), 23, axis=axis),
        Column("p", 8),
        Column(say("comparison.outcome"), 15.5),
        Column(say("comparison.rows_needed"), 14),
    ]
    if not with_rows_needed:
        columns, rows = columns[:-1], [row[:-1] for row in rows]
    notes = context.caveats.undefined((line.metric, line.difference) for line in plot.lines)
    apart = dict.fromkeys(
        line.metric for line in plot.lines if context.metrics[line.metric].has_own_scale
    )
    caption = say.joined(
        plot.remark,
        context.format.about_intervals("comparison.caption"),
        *(say("comparison.own_scale", metric=context.names.metric(each)) for each in apart),
    )
    return Figure(plot.title, caption, table=Table(columns, rows, notes=notes), id=plot.id)


def _row(context: Context, line: PlotLine, reach: float) -> list[Cell]:
    head, name, metric, difference, id = line
    id = id or cell_id("difference", name, metric)
    if difference is None or difference.value is None:
        return [head, replace(estimate_cell(context, metric, difference), id=id), *[Cell()] * 4]
    gauge = difference_gauge(
        difference,
        farthest_from_zero([difference]) if context.metrics[metric].has_own_scale else reach,
        context.lineup.pens[name].colour,
        higher_is_better=context.metrics[metric].higher_is_better,
    )
    needed = difference.rows_within_reach(context.data.rows)
    return [
        head,
        replace(estimate_cell(context, metric, difference, strong=True, signed=True), id=id),
        Cell(gauge=gauge if difference.outcome else None),
        Cell("" if difference.p_value is None else numbers.p_value(difference.p_value)),
        status_cell(context, difference.outcome),
        Cell(numbers.about(needed)) if needed else dash_cell(context),
    ]


def _changes(context: Context, names: list[str]) -> Table:
    say, rows = context.say, []
    rates = {
        name: rate for name in names if (rate := context.result.changes[name].negative_flip_rate)
    }
    for name in names:
        changes = context.result.changes[name]
        counts = [changes.fixed, changes.broken]
        if positive := context.data.positive_label:
            by_class = (changes.fixed_by_class, changes.broken_by_class)
            counts += [each.get(positive, 0) for each in by_class]
        net = changes.net
        cells = [Cell(numbers.amount(count)) for count in counts]
        cells.insert(2, Cell(numbers.with_sign(numbers.amount(net), net), strong=True))
        if name in rates:
            cells.append(estimate_cell(context, NEGATIVE_FLIP_RATE, rates[name]))
        rows.append([model_cell(context, name), *cells])
    heads = [
        "fixed",
        "broken",
        "net",
        *(["fixed_of", "broken_of"] if context.data.positive_label else []),
    ]
    columns = [
        text_column(say("common.model"), 26),
        *(
            Column(say(f"comparison.changes.{head}", label=context.names.positive))
            for head in heads
        ),
        *([Column(context.names.metric(NEGATIVE_FLIP_RATE))] if rates else []),
    ]
    is_weighted = any(context.result.changes[name].is_weighted for name in names)
    note = say.joined(
        say("comparison.changes.note", baseline=context.result.baseline),
        say("comparison.changes.rate") if rates else None,
        say("comparison.changes.weighted") if is_weighted else None,
    )
    return Table(columns, rows, say("comparison.changes.title"), [note], id="comparison-changes")
