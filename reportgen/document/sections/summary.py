"""Page 1: the overview, with a row of small figures."""

from dataclasses import replace

from reportgen.document.blocks import (
    Block,
    Cell,
    Column,
    Figure,
    FigureRow,
    Gauge,
    Masthead,
    Section,
    Table,
    Terms,
    present,
    text_column,
)
from reportgen.document.chart import SMALL, Axis
from reportgen.document.context import MOST_DETAILED, Context
from reportgen.document.exhibits import figure, panels
from reportgen.document.glossary import to_term
from reportgen.document.locale import shortened
from reportgen.document.monitor.figures import MOST_PERIODS, cause_figure, trend
from reportgen.document.monitor.tables import days_of
from reportgen.document.monitor.watched import (
    lead_cause,
    metrics_by_urgency,
    models_by_urgency,
    quantity_name,
)
from reportgen.document.overview import overview
from reportgen.document.sections import examples
from reportgen.document.sections.calibration import reliability
from reportgen.document.sections.curves import CurveKind, curves_in_order, curves_of_models
from reportgen.document.sections.errors import (
    HALF,
    THIRD,
    Room,
    heads_fit,
    matrix_figure,
    mistakes_figure,
)
from reportgen.result.monitoring import Monitoring

PLACE = 0
MOST_LINES = 5
MOST_IN_MATRIX = 10
WIDE = (244.0, 134.0)  # half of the page, and as high as a small chart
CURVE_OF: dict[str, CurveKind] = {
    **dict.fromkeys(("roc_auc", "gini", "ks"), "roc"),
    **dict.fromkeys(("average_precision", "break_even"), "pr"),
}


def section(context: Context) -> Section:
    page = overview(context)
    blocks: list[Block] = [
        Masthead(context.names.title, page.facts),
        *present(examples.notice(context)),
        page.verdict,
        Terms(page.in_short, look="in-short", id="summary-in-short"),
        replace(page.results, title=context.say("summary.results"), look="results"),
        _figures(context),
    ]
    for key, table in (("gates.title", page.gates), (page.checklist_title, page.checklist)):
        if table:
            title = context.phrases.period_heading(key).text
            title = to_term(title, "gate") if table is page.gates else title
            blocks.append(replace(table, title=title, look="headless"))
    return Section("summary", None, blocks)


def _figures(context: Context) -> Figure | FigureRow:
    if monitor := context.result.monitor:
        cause = lead_cause(context, monitor)
        shown = cause_figure(context, monitor, cause, "summary-cause") if cause else None
        shown = shown or _trends(context, monitor)
        if monitor.every != "week":
            return shown
        days = days_of(context, monitor, list(monitor.periods)[-MOST_PERIODS:])
        span = context.say("monitor.weeks_drawn", days=days)
        return replace(shown, caption=context.say.joined(shown.caption, span))
    return FigureRow(
        _of_positive_class(context) if context.data.positive_label else _of_all_classes(context)
    )


def _of_positive_class(context: Context) -> list[Figure]:
    """Two plots, those of the headline's metrics first, and the confusion matrix."""
    say, figures = context.say, []
    if any(model.curves for model in context.models.values()):
        named = [CURVE_OF[each] for each in context.config.headline_metrics if each in CURVE_OF]
        figures = [
            figure(
                f"summary-{kind}",
                curves_of_models(context, kind, small=True),
                say(f"curves.{kind}.short_title"),
                say(f"curves.{kind}.short_caption"),
            )
            for kind in dict.fromkeys([*named, *curves_in_order(context)])
        ]
    if calibration := _calibration(context, SMALL):
        leads = context.metrics[context.summary.headline[0]].needs == "probabilities"
        figures = [calibration, *figures[:1]] if leads else [*figures[:1], calibration]
    # The table above them has the models' keys.
    return [*(replace(each, legend=()) for each in figures), _confusion(context, THIRD)]


def _calibration(context: Context, size: tuple[float, float]) -> Figure | None:
    """The calibration plot, if the headline or a gate that is not met judges the probabilities."""
    judged = [*context.summary.headline, *(gate.metric for gate in context.result.unmet_gates)]
    entries = filter(None, map(context.metrics.get, judged))
    fits = context.lineup.those_with(lambda model: model.calibration, MOST_DETAILED)
    if not (fits and any(entry.needs == "probabilities" for entry in entries)):
        return None
    return figure(
        "summary-calibration",
        replace(reliability(context, fits), size=size),
        context.say("calibration.short_title"),
        context.say("calibration.short_caption"),
    )


def _confusion(context: Context, room: Room) -> Figure:
    return matrix_figure(
        context,
        "summary-matrix",
        context.lineup.focus,
        room,
        context.say("errors.matrix.short_caption"),
    )


def _of_all_classes(context: Context) -> list[Figure]:
    name = context.lineup.focus
    model, most = context.models[name], MOST_LINES if context.result.gates else MOST_LINES + 2
    labels = [context.names.answer(label, name) for label in model.confusion.labels]
    has_matrix = len(labels) <= MOST_LINES or (
        len(labels) <= MOST_IN_MATRIX and heads_fit(labels, HALF)
    )
    figures = [_weakest_classes(context, name, most)]
    if calibration := _calibration(context, WIDE):
        figures.append(replace(calibration, legend=()))
    elif labels and has_matrix:
        figures.append(_confusion(context, HALF))
    elif model.mistakes:
        figures.append(mistakes_figure(context, name, most, small=True))
    return figures


def _weakest_classes(context: Context, name: str, most: int) -> Figure:
    say, per_class = context.say, context.models[name].per_class
    f1 = {
        label: per_class[label]["f1"] for label in context.conclusions.models[name].weakest_classes
    }
    rows = [
        [
            Cell(shortened(label)),
            Cell(context.format.number("f1", each.value)),
            Cell(gauge=Gauge(each.value, each.low, each.high)),
        ]
        for label, each in f1.items()
        if not each.reason
    ][:most]
    scale = Column(say("summary.scale"), 38, axis=Axis())
    columns = [text_column(say("common.class")), Column("F1", 16), scale]
    return Figure(
        context.phrases.titled(say("classes.weakest.title"), name),
        say("classes.weakest.caption", count=len(rows), total=len(context.data.classes)),
        table=Table(columns, rows),
        id="summary-weakest-classes",
    )


def _trends(context: Context, monitor: Monitoring) -> Figure:
    name = models_by_urgency(context)[0]
    watched = [*((name, metric) for metric in metrics_by_urgency(monitor, name)[:1]), (name, "psi")]
    charts = {
        context.phrases.labelled(model, quantity_name(context, what), 32): trend(
            context, monitor, model, what, if_complete=True
        )
        for model, what in [*watched, (None, "rows")]
    }
    return panels(
        "summary-trends",
        charts,
        context.say("monitor.trends.title"),
        context.say("monitor.trends.see"),
    )
