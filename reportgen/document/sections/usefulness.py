"""What the scores are worth in use: gains and bands, net benefit, and another positive rate."""

from reportgen.document import numbers
from reportgen.document.blocks import (
    Block,
    Figure,
    FigureRow,
    Heading,
    Section,
    SideBySide,
    Table,
    present,
)
from reportgen.document.cells import Cell, Column, text_column
from reportgen.document.chart import HALF, SMALL, Axis, Chart, Line, Size, span_of
from reportgen.document.context import Context
from reportgen.document.figures import decision_curve, gains
from reportgen.document.figures.captioned import figure
from reportgen.document.lineup import MOST_DETAILED
from reportgen.document.palette import BLUE, GREEN, INK, ORANGE, SLATE, Pen
from reportgen.document.tables import score_bands
from reportgen.document.tables.common import estimate_cell, model_cell
from reportgen.result.model import Decile, PrevalenceCurve

PLACE = 210


def section(context: Context) -> Section | None:
    if context.result.monitor or not context.models:
        return None
    say, lineup = context.say, context.lineup
    deciles = lineup.those_with(lambda model: model.deciles or None, MOST_DETAILED)
    curves = lineup.those_with(lambda model: model.decision_curve, MOST_DETAILED)
    # Bands that the config asks for have a section of their own.
    banded = {} if context.config.bands else lineup.those_with(lambda m: m.bands or None, 1)
    size = SMALL if banded and curves else HALF
    figures = [_gains(context, deciles, size)] if deciles else []
    figures += [gains.ks_figure(context, name, "usefulness-ks", size) for name in banded]
    tables: list[Table | None] = [
        score_bands.table(context, name, "usefulness-lift", in_full=False) for name in banded
    ]
    if deciles and not any(model.bands for model in context.models.values()):
        tables.append(_lift(context, deciles))
    if curves:
        chart = decision_curve.chart(context, curves, size)
        title, caption = say("usefulness.benefit.title"), say("usefulness.benefit.caption")
        figures.append(figure("usefulness-net-benefit", chart, title, caption))
        tables.insert(0, decision_curve.table(context, curves))
    restated = _restated(context)
    if not (figures or restated):
        return None
    blocks = present(FigureRow(figures), *tables, *restated)
    return Section("usefulness", Heading(say("usefulness.title")), blocks)


def _gains(context: Context, deciles: dict[str, list[Decile]], size: Size) -> Figure:
    say = context.say
    name = context.lineup.focus if context.lineup.focus in deciles else next(iter(deciles))
    top = deciles[name][0]
    found = say(
        "usefulness.gains.caption", gain=top.gain, label=context.names.positive, lift=top.lift
    )
    chart, title = gains.gains(context, deciles, size), say("usefulness.gains.title")
    return figure("usefulness-gains", chart, title, context.phrases.about(name, found))


def _lift(context: Context, deciles: dict[str, list[Decile]]) -> Table:
    """Gain and lift by decile, for a saved report that has no score bands."""
    say = context.say
    rows = [
        [
            model_cell(context, name, with_role=False),
            *(
                Cell(
                    numbers.percent(tenth.gain), numbers.printed(f"×{tenth.lift:,.2f}", tenth.lift)
                )
                for tenth in tenths
            ),
        ]
        for name, tenths in deciles.items()
    ]
    shares = (f"{decile.share_of_rows:.0%}" for decile in next(iter(deciles.values())))
    columns = [text_column(say("usefulness.lift.top"), 25), *map(Column, shares)]
    notes = [say("usefulness.lift.note"), context.caveats.only_models(deciles)]
    return Table(columns, rows, say("usefulness.lift.title"), notes, id="usefulness-lift")


def _restated(context: Context) -> list[Block]:
    say, rate = context.say, context.config.expected_prevalence
    restated = context.lineup.those_with(lambda model: model.at_expected_prevalence, MOST_DETAILED)
    if not restated:
        return []
    estimates = [
        (
            context.phrases.labelled(name, context.names.metric(metric), 30),
            metric,
            context.result.estimate(name, metric),
            estimate,
        )
        for name, metrics in restated.items()
        for metric, estimate in metrics.items()
    ]
    rows = [
        [
            Cell(head),
            estimate_cell(context, metric, here),
            estimate_cell(context, metric, there, strong=True),
        ]
        for head, metric, here, there in estimates
    ]
    here = context.data.shares.get(context.names.positive)
    columns = [
        text_column(say("common.metric"), 44),
        Column(say("usefulness.prevalence.here", rate=here)),
        Column(say("usefulness.prevalence.expected", rate=rate)),
    ]
    notes = context.caveats.undefined_by_name((head, there) for head, _, _, there in estimates)
    drawn = None
    for name, curve in context.lineup.those_with(lambda model: model.prevalence_curve, 1).items():
        chart = _prevalence_chart(context, name, curve)
        title = context.phrases.titled(say("usefulness.prevalence.title"), name)
        drawn = figure("usefulness-prevalence", chart, title, say("usefulness.prevalence.caption"))
    notes.append(say("usefulness.prevalence.note"))
    table = Table(columns, rows, notes=notes, id="usefulness-restated")
    return [
        Heading(say("usefulness.prevalence.heading")),
        SideBySide([[drawn], [table]] if drawn else [[table]]),
    ]


def _prevalence_chart(context: Context, name: str, curve: PrevalenceCurve) -> Chart:
    say, x = context.say, curve.prevalence
    auc = context.result.estimate(name, "roc_auc").value
    series = (
        ("roc_auc", None if auc is None else [auc] * len(x), Pen(GREEN, "dotted")),
        ("average_precision", curve.average_precision, Pen(BLUE)),
        ("precision", curve.precision, Pen(ORANGE, "dashed")),
    )
    lines = [Line(x, y, pen, context.names.metric(metric)) for metric, y, pen in series if y]
    marks = (
        ("here", context.data.shares.get(context.names.positive), Pen(INK, width=0.7)),
        ("expected", context.config.expected_prevalence, Pen(SLATE, "dashed", width=0.7)),
    )
    lines += [
        Line([rate, rate], [0, 1], pen, say(f"usefulness.prevalence.{key}", rate=rate))
        for key, rate, pen in marks
        if rate
    ]
    low, high = span_of([*x, *(rate for _, rate, _ in marks if rate)])
    return Chart(
        Axis(say("usefulness.prevalence.x"), low, high, "percent", log=True), Axis(), lines
    )
