"""ROC and PR curves, and what their areas mean."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Literal

import numpy as np

from reportgen.document import numbers
from reportgen.document.blocks import Figure, FigureRow, Section, block_id, paragraphs, present
from reportgen.document.chart import (
    GUIDE,
    HALF,
    INK,
    SLATE,
    SMALL,
    Area,
    Axis,
    Chart,
    Line,
    Pen,
    nth_pen,
)
from reportgen.document.context import Context
from reportgen.document.exhibits import figure
from reportgen.document.locale import shortened
from reportgen.document.wanted import by_model, is_review, open_about
from reportgen.result.model import Curve, Metrics, ModelResult
from reportgen.result.report import ModelInSample, SampleResult

# ROC and PR charts, of models or of one model's classes.

CurveKind = Literal["roc", "pr"]
AXES = {"roc": ("fpr", "recall"), "pr": ("recall", "precision")}
AREA_METRIC = {"roc": "roc_auc", "pr": "average_precision"}
MOST_BANDS = 3
STRONG_AUC = 0.95
CORNER_WIDTHS = (0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2)
NARROWEST_WITH_BANDS = 0.02  # below this, the bands have too few points
MOST_CLASSES = 8
MOST_ON_FRONT = 4
ROLE_PENS = {"judged": nth_pen(0), "reference": Pen(SLATE, "dashed")}


def curves_in_order(context: Context) -> tuple[CurveKind, CurveKind]:
    return ("pr", "roc") if context.conclusions.pr_curve_first else ("roc", "pr")


def curves_of_models(context: Context, kind: CurveKind, *, small: bool = False) -> Chart:
    """The models' ROC or PR curves. A model with no scores is drawn as its operating point."""
    say = context.say
    names = context.lineup.foremost(MOST_ON_FRONT) if small else list(context.lineup.shown)
    lines, points, areas = [], [], []
    for name in names:
        model, pen = context.models[name], context.lineup.pens[name]
        label = _with_area(context, kind, context.phrases.model_heading(name), model.metrics)
        dot = Pen(pen.colour, "none", "dot")
        if model.curves is None:
            points += _point(model, AXES[kind], dot, shortened(name))
            continue
        curve: Curve = getattr(model.curves, kind)
        lines.append(Line(curve.x, curve.y, pen, label))
        if curve.band and not small and len(names) <= MOST_BANDS:
            areas.append(Area(curve.band.x, curve.band.low, curve.band.high, pen.colour))
        if kind == "pr" and not small:
            points += _point(model, ("break_even",) * 2, Pen(pen.colour, "none", "diamond"))
        points += _point(model, AXES[kind], dot)
    share = context.data.shares.get(context.names.positive, 0.0)
    heights = [0, 1] if kind == "roc" else [share, share]
    chance = Line([0, 1], heights, GUIDE, say("curves.chance"))
    keys = [Line([], [], Pen(INK, "none", "dot"), say("curves.operating_point"))]
    if kind == "pr":
        keys.append(Line([], [], Pen(INK, "none", "diamond"), say("curves.break_even")))
    return _chart(context, kind, [*lines, chance, *points, *keys], areas, small=small)


def roc_corner(context: Context, roc: Chart) -> Chart | None:
    """The top left of the ROC chart, enlarged; None unless AUC is high or positives are rare."""
    curves = [model.curves.roc for model in context.lineup.shown.values() if model.curves]
    auc = max(model.metrics["roc_auc"].value or 0 for model in context.lineup.shown.values())
    share = min(context.data.shares.values())
    is_rare = context.summary.pr_leads and context.data.shares[context.names.positive] == share
    if auc < STRONG_AUC and not is_rare:
        return None
    # For a rare class, as far as there would be about three false alarms to each positive.
    reach = min(3 * share if is_rare else 1.0, max(10 * (1 - auc), 0.05))
    right = next((width for width in CORNER_WIDTHS if width >= reach), CORNER_WIDTHS[-1])

    def recalls(fpr: float) -> list[float]:
        return [float(np.interp(fpr, curve.x, curve.y)) for curve in curves]

    low = min(math.floor(min(recalls(right / 20)) * 10) / 10, 0.9)
    high = min(math.floor(max(recalls(right)) * 10 + 1.5) / 10, 1.0)
    lines = [replace(line, label="", name=line.label) for line in roc.lines]
    areas = roc.areas if right >= NARROWEST_WITH_BANDS else ()
    return Chart(
        replace(roc.x, high=right), replace(roc.y, low=low, high=high), lines, areas, SMALL
    )


def drawn_classes(context: Context, name: str) -> list[str]:
    """The weakest of the classes that have curves, in the order of the classes."""
    curves = context.models[name].class_curves
    by_f1 = [label for label in context.conclusions.models[name].weakest_classes if label in curves]
    return [label for label in curves if label in by_f1[:MOST_CLASSES]]


def curves_of_classes(context: Context, name: str, kind: CurveKind) -> Chart:
    model, labels = context.models[name], drawn_classes(context, name)
    lines, areas = [], []
    for index, label in enumerate(labels):
        curve: Curve = getattr(model.class_curves[label], kind)
        pen = replace(nth_pen(index), width=1.2)
        text = _with_area(context, kind, shortened(label, 44), model.per_class[label])
        lines.append(Line(curve.x, curve.y, pen, text))
        if curve.band and len(labels) <= 4:
            areas.append(Area(curve.band.x, curve.band.low, curve.band.high, pen.colour))
        if kind == "pr":
            share = context.data.shares[label]
            lines.append(Line([0, 1], [share, share], Pen(pen.colour, "dotted", width=0.5)))
    if kind == "roc":
        lines.append(Line([0, 1], [0, 1], GUIDE, context.say("curves.chance")))
    return _chart(context, kind, lines, areas, small=False)


def curves_of_samples(
    context: Context, name: str, samples: Mapping[str, SampleResult], kind: CurveKind
) -> Chart:
    """One model in each of these samples. The judged one has the solid line."""
    lines, points = [], []
    others = [label for label, sample in samples.items() if sample.role is None]
    for label, sample in samples.items():
        model = sample.models[name]
        if model.curves is None:
            continue
        pen = ROLE_PENS[sample.role] if sample.role else nth_pen(1 + others.index(label))
        curve: Curve = getattr(model.curves, kind)
        text = _with_area(context, kind, shortened(label, 44), model.metrics)
        lines.append(Line(curve.x, curve.y, pen, text))
        points += _point(model, AXES[kind], Pen(pen.colour, "none", "dot"))
    if kind == "roc":
        lines.append(Line([0, 1], [0, 1], GUIDE, context.say("curves.chance")))
    key = Line([], [], Pen(INK, "none", "dot"), context.say("curves.operating_point"))
    return _chart(context, kind, [*lines, *points, key], [], small=False)


def _with_area(context: Context, kind: CurveKind, label: str, metrics: Metrics) -> str:
    metric = AREA_METRIC[kind]
    value = context.format.number(metric, metrics[metric].value if metric in metrics else None)
    area = context.say(f"curves.{kind}.area", value=value)
    return context.say("common.aside", text=label, aside=area) if label else area


def _point(
    model: ModelResult | ModelInSample, metrics: tuple[str, ...], pen: Pen, label: str = ""
) -> list[Line]:
    x, y = (model.metrics[name].value if name in model.metrics else None for name in metrics)
    return [] if x is None or y is None else [Line([x], [y], pen, label)]


def _chart(
    context: Context, kind: CurveKind, lines: list[Line], areas: list[Area], *, small: bool
) -> Chart:
    ticks = (0, 0.5, 1) if small else None
    x, y = (Axis(context.names.metric(metric), ticks=ticks) for metric in AXES[kind])
    return Chart(x, y, lines, areas, SMALL if small else HALF)


PLACE = 140
FINDINGS = ("scores", "roc-optimistic", "roc-pr-disagree")


def wanted(context: Context) -> bool:
    return is_review(context) or bool(open_about(context, *FINDINGS))


def section(context: Context) -> Section | None:
    scored = [name for name, model in context.models.items() if model.curves or model.class_curves]
    if not scored:
        return None
    name = (
        context.lineup.focus
        if context.lineup.focus in scored
        else min(scored, key=context.lineup.ranked.index)
    )
    if context.models[name].curves:
        rows, texts = present(FigureRow(_of_models(context))), _reading(context, name)
    else:
        drawn = [each for each in context.lineup.detailed if each in scored] or [name]
        intro = context.say.joined(
            context.say("curves.one_vs_rest"), context.caveats.only_models(drawn)
        )
        pairs = {each: present(FigureRow(_of_classes(context, each))) for each in drawn}
        rows, texts = by_model(context, pairs, *FINDINGS), [intro]
    blocks = [*rows, *paragraphs(*texts)]
    return Section("curves", context.phrases.period_heading("curves.title"), blocks)


def _reading(context: Context, name: str) -> list[str]:
    say = context.say
    auc, ap = (
        context.result.estimate(name, metric).value for metric in ("roc_auc", "average_precision")
    )
    disagree = any(finding.code == "roc-pr-disagree" for finding in context.result.findings)
    roc = say(
        "curves.roc.meaning",
        auc=context.format.number("roc_auc", auc),
        label=context.names.positive,
        share=auc,
    )
    pr = say(
        "curves.pr.meaning",
        ap=context.format.number("average_precision", ap),
        chance=context.data.shares.get(context.names.positive),
    )
    texts = {
        "roc": context.phrases.about(name, roc),
        "pr": say.joined(
            context.phrases.about(name, pr),
            say("curves.pr.leads", ratio=context.data.imbalance)
            if context.summary.pr_leads
            else None,
            say("curves.pr.trust") if disagree else None,
        ),
    }
    return [
        *(texts[kind] for kind in curves_in_order(context)),
        context.caveats.only_models(context.lineup.shown),
    ]


def _of_models(context: Context) -> list[Figure]:
    say, figures = context.say, []
    charts = {kind: curves_of_models(context, kind) for kind in curves_in_order(context)}
    corner = roc_corner(context, charts["roc"])
    for kind, chart in charts.items():
        bands = say("curves.bands", level=context.format.level) if chart.areas else None
        caption = say.joined(say(f"curves.{kind}.caption"), bands)
        sized = replace(chart, size=SMALL) if corner else chart
        figures.append(figure(f"curves-{kind}", sized, say(f"curves.{kind}.title"), caption))
        if corner and kind == "roc":
            caption = say("curves.corner.caption", fpr=numbers.exact(corner.x.high))
            figures.append(figure("curves-corner", corner, say("curves.corner.title"), caption))
    return figures


def _of_classes(context: Context, name: str) -> list[Figure]:
    say = context.say
    count, total = len(drawn_classes(context, name)), len(context.data.classes)
    some = say("curves.some_classes", count=count, total=total) if count < total else None
    return [
        figure(
            block_id(f"curves-{kind}", name),
            curves_of_classes(context, name, kind),
            context.phrases.titled(say(f"curves.{kind}.class_title"), name),
            say.joined(say(f"curves.{kind}.class_caption"), some),
        )
        for kind in curves_in_order(context)
    ]
