"""What the scores are worth in use: gains and bands, net benefit, and another positive rate."""

from reportgen.core.estimate import Estimate
from reportgen.document import numbers
from reportgen.document.blocks import (
    Block,
    Cell,
    Column,
    Figure,
    FigureRow,
    Heading,
    Section,
    SideBySide,
    Table,
    present,
    text_column,
)
from reportgen.document.chart import (
    BLUE,
    GREEN,
    GUIDE,
    HALF,
    INK,
    ORANGE,
    SLATE,
    SMALL,
    Axis,
    Chart,
    Line,
    Pen,
    Size,
    span_of,
)
from reportgen.document.context import MOST_DETAILED, Context
from reportgen.document.exhibits import estimate_cell, figure, model_cell
from reportgen.document.sections.bands import bands_table, gains_chart, ks_figure
from reportgen.document.wanted import folded
from reportgen.result.model import Decile, DecisionCurve, PrevalenceCurve

# The decision curve and its table, over the thresholds at which some model is of use.

FADED = 0.05  # of the most that any policy could gain, which is the positive rate
MOST_THRESHOLDS = 6


def _benefits(curve: DecisionCurve) -> dict[float, float]:
    """Net benefit by rising threshold, from the fine grid and the round thresholds together."""
    at_round = {point.threshold: point.model.value or 0.0 for point in curve.points}
    return dict(sorted((dict(zip(curve.thresholds, curve.model, strict=True)) | at_round).items()))


def _positive_rate(curve: DecisionCurve) -> float:
    """The positive rate, worked back from the net benefit of flagging every row."""
    threshold = curve.thresholds[0]
    return curve.flag_all[0] * (1 - threshold) + threshold


def _fades_at(curve: DecisionCurve, least: float) -> float:
    """The highest threshold whose net benefit is above `least` and not just chance."""
    sure = [p.threshold for p in curve.points if (p.model.low or p.model.value or 0) > 0]
    useful = [at for at, gain in _benefits(curve).items() if gain > least]
    return min(max(useful, default=0), max(sure, default=1))


def _useful_up_to(curves: dict[str, DecisionCurve]) -> float:
    """Where the axis ends: past the last model's useful range and twice the positive rate."""
    first = next(iter(curves.values()))
    rate, thresholds = _positive_rate(first), list(_benefits(first))
    reach = max(2 * rate, *(_fades_at(curve, FADED * rate) for curve in curves.values()))
    return next((threshold for threshold in thresholds if threshold > reach), thresholds[-1])


def decision_chart(context: Context, curves: dict[str, DecisionCurve], size: Size) -> Chart:
    say, top = context.say, _useful_up_to(curves)
    rate, lines = _positive_rate(next(iter(curves.values()))), []
    for name, curve in curves.items():
        shown = {at: gain for at, gain in _benefits(curve).items() if at <= top}
        pen, label = context.lineup.pens[name], context.phrases.model_label(name)
        lines.append(Line(list(shown), list(shown.values()), pen, label))
    x = [0.0, *shown]
    lines += [
        Line(x, [(rate - at) / (1 - at) for at in x], GUIDE, say("usefulness.benefit.all")),
        Line([0, top], [0, 0], Pen(INK, width=0.7), say("usefulness.benefit.none")),
    ]
    _, most = span_of([rate], floor=0)
    return Chart(
        Axis(say("usefulness.benefit.x"), 0, top, "percent"),
        Axis(say("usefulness.benefit.y"), -most / 5, most),
        lines,
        size=size,
    )


def decision_table(context: Context, curves: dict[str, DecisionCurve]) -> Table | None:
    """Net benefit at round thresholds; None for a report that was saved without them."""
    say, top, first = context.say, _useful_up_to(curves), next(iter(curves.values()))
    useful = [index for index, point in enumerate(first.points) if point.threshold <= top]
    if not useful:
        return None
    steps = range(MOST_THRESHOLDS)
    picked = sorted({useful[round(n * (len(useful) - 1) / steps[-1])] for n in steps})
    per = next((per for per in (100, 1000, 10_000) if _positive_rate(first) * per >= 5), 10**6)

    def amount(benefit: float) -> str:
        text = f"{round(benefit * per, 1) + 0.0:,.1f}".replace("-", numbers.MINUS)
        return numbers.printed(text, benefit * per)

    def cell(benefit: Estimate) -> Cell:
        interval = ""
        if benefit.low is not None and benefit.high is not None:
            key = "common.signed_range" if benefit.low < 0 else "common.range"
            low, high = amount(benefit.low), amount(benefit.high)
            text = say(key, low=low, high=high)
            if low == high:
                text = say("common.narrow_range", step="0.1")
            interval = numbers.printed_range(text, low, high)
        return Cell(amount(benefit.value or 0.0), interval)

    rows = [
        [model_cell(context, name, with_role=False), *(cell(c.points[n].model) for n in picked)]
        for name, c in curves.items()
    ]
    flag_all = (Cell(amount(first.points[n].flag_all), muted=True) for n in picked)
    rows.append([Cell(say("usefulness.benefit.all"), muted=True), *flag_all])
    columns = [
        text_column(say("usefulness.benefit.x"), 25),
        *(Column(f"{first.points[n].threshold * 100:g}%") for n in picked),
    ]
    title = say("usefulness.benefit.table", rows=per)
    if rate := _restated_rate(context, curves):
        title = say("usefulness.benefit.table_restated", rows=per, rate=rate)
    return Table(columns, rows, title, id="usefulness-benefit-table")


def _restated_rate(context: Context, curves: dict[str, DecisionCurve]) -> float | None:
    """The share of positives that the curves were reweighted to, as the calibration was."""
    fit = context.models[next(iter(curves))].calibration
    return fit.prevalence if fit else None


PLACE = 210


def wanted(context: Context) -> bool:
    return any(model.at_expected_prevalence for model in context.models.values())


def section(context: Context) -> Section | None:
    if context.result.monitor or not context.models:
        return None
    say, lineup = context.say, context.lineup
    deciles = lineup.those_with(lambda model: model.deciles or None, MOST_DETAILED)
    curves = lineup.those_with(lambda model: model.decision_curve, MOST_DETAILED)
    # Bands that the config asks for have a section of their own.
    banded = {} if context.config.has_bands else lineup.those_with(lambda m: m.bands or None, 1)
    size = SMALL if banded and curves else HALF
    figures = [_gains(context, deciles, size)] if deciles else []
    figures += [ks_figure(context, name, "usefulness-ks", size) for name in banded]
    tables: list[Table | None] = [
        bands_table(context, name, "usefulness-lift", in_full=False) for name in banded
    ]
    if deciles and not any(model.bands for model in context.models.values()):
        tables.append(_lift(context, deciles))
    if curves:
        chart = decision_chart(context, curves, size)
        title, caption = say("usefulness.benefit.title"), say("usefulness.benefit.caption")
        if rate := _restated_rate(context, curves):
            caption = say.joined(caption, say("calibration.restated", rate=rate))
        figures.append(figure("usefulness-net-benefit", chart, title, caption))
        tables.insert(0, decision_table(context, curves))
    restated = _restated(context)
    if not (figures or restated):
        return None
    blocks = [*restated, *folded(say("folded.usefulness"), present(FigureRow(figures), *tables))]
    return Section("usefulness", Heading(say("usefulness.title")), blocks)


def _gains(context: Context, deciles: dict[str, list[Decile]], size: Size) -> Figure:
    say = context.say
    name = context.lineup.focus if context.lineup.focus in deciles else next(iter(deciles))
    top = deciles[name][0]
    found = say(
        "usefulness.gains.caption", gain=top.gain, label=context.names.positive, lift=top.lift
    )
    chart, title = gains_chart(context, deciles, size), say("usefulness.gains.title")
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
        if context.metrics[metric].needs != "probabilities"  # those are under Calibration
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
    table = Table(columns, rows, say("usefulness.restated_title"), notes, id="usefulness-restated")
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
