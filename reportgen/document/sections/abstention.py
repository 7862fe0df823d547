"""Accuracy on the rows that a model answers, against their share of all rows."""

from collections.abc import Mapping

from reportgen.document import numbers
from reportgen.document.blocks import Cell, Column, Section, Table, block_id, lead_in, present
from reportgen.document.chart import Area, Axis, Chart, Line, Pen, span_of
from reportgen.document.context import Context
from reportgen.document.exhibits import estimate_cell, figure
from reportgen.document.wanted import by_model
from reportgen.result.breakdowns import AbstentionPoint
from reportgen.sources.spelling import class_key

PLACE = 160
METRICS = ("coverage", "selective_accuracy")
TABLED_COVERAGES = (1, 0.95, 0.9, 0.8, 0.7, 0.5, 0.25)
WIDE = (504.0, 160.0)


def section(context: Context) -> Section | None:
    abstaining = context.lineup.those_with(
        lambda model: model.metrics.get("coverage"), len(context.lineup.shown)
    )
    names = [name for name in abstaining if context.config.models[name].abstain]
    if not names:
        return None
    curves = context.lineup.those_with(lambda model: model.abstention_curve, 3)
    intro = context.say.joined(*(_sentence(context, name) for name in names))
    blocks = present(
        lead_in(intro, id="abstention-intro"),
        figure(
            "abstention-curve",
            _chart(context, curves),
            context.say("abstention.curve"),
            context.say("abstention.caption"),
        )
        if curves
        else None,
        *by_model(context, {name: [_table(context, name, each)] for name, each in curves.items()}),
    )
    return Section("abstention", context.phrases.period_heading("abstention.title"), blocks)


def _sentence(context: Context, name: str) -> str:
    say, abstain = context.say, context.config.models[name].abstain
    coverage, accuracy = (context.result.estimate(name, metric).value for metric in METRICS)
    typed = abstain.class_ if abstain else None
    as_shown = (each for each in context.data.classes if class_key(each) == class_key(typed or ""))
    label = next(as_shown, typed)
    key = "all" if coverage == 1 else "into_class" if label else "as_errors"
    facts = {"coverage": coverage, "accuracy": accuracy, "label": label}
    return say(f"abstention.{key if coverage else 'none'}", model=name, **facts)


def _chart(context: Context, curves: Mapping[str, list[AbstentionPoint]]) -> Chart:
    lines, areas = [], []
    for name, curve in curves.items():
        pen, label = context.lineup.pens[name], context.phrases.model_heading(name)
        x = [point.coverage.value or 0.0 for point in curve]
        y = [point.selective_accuracy for point in curve]
        lines.append(Line(x, [each.value for each in y], pen, label))
        if context.format.has_intervals:
            areas.append(Area(x, [each.low for each in y], [each.high for each in y], pen.colour))
        coverage, accuracy = (context.result.estimate(name, metric).value for metric in METRICS)
        lines.append(Line([coverage or 0.0], [accuracy], Pen(pen.colour, "none", "dot")))
    heights = [*(line.y for line in lines), *(area.low for area in areas), [1.0]]
    low, high = span_of([value for each in heights for value in each])
    x_label, y_label = map(context.names.metric, METRICS)
    return Chart(Axis(x_label, format="percent"), Axis(y_label, low, high), lines, areas, WIDE)


def _table(context: Context, name: str, curve: list[AbstentionPoint]) -> Table:
    nearest = {
        min(range(len(curve)), key=lambda at: abs((curve[at].coverage.value or 0) - wanted))
        for wanted in TABLED_COVERAGES
    }
    rows = [
        [
            Cell(numbers.exact(curve[at].below), strong=True),
            *(estimate_cell(context, metric, getattr(curve[at], metric)) for metric in METRICS),
        ]
        for at in sorted(nearest)
    ]
    columns = [
        Column(context.say("abstention.below"), numeric=False),
        *(Column(context.names.metric(metric)) for metric in METRICS),
    ]
    title = context.phrases.titled(context.say("abstention.limits"), name)
    notes = [context.say("abstention.picking")]
    return Table(columns, rows, title, notes, id=block_id("abstention-limits", name))
