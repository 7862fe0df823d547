"""ROC and PR curves, and what their areas mean."""

from dataclasses import replace

from reportgen.document import numbers
from reportgen.document.blocks import Figure, FigureRow, Section, block_id, paragraphs, present
from reportgen.document.chart import SMALL
from reportgen.document.context import Context
from reportgen.document.figures import ranking
from reportgen.document.figures.captioned import figure

PLACE = 140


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
        pairs, texts = [_of_models(context)], _reading(context, name)
    else:
        drawn = [each for each in context.lineup.detailed if each in scored] or [name]
        intro = context.say.joined(
            context.say("curves.one_vs_rest"), context.caveats.only_models(drawn)
        )
        pairs = [_of_classes(context, each) for each in drawn]
        texts = [intro]
    blocks = present(*map(FigureRow, pairs), *paragraphs(*texts))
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
        *(texts[kind] for kind in ranking.in_order(context)),
        context.caveats.only_models(context.lineup.shown),
    ]


def _of_models(context: Context) -> list[Figure]:
    say, figures = context.say, []
    charts = {kind: ranking.of_models(context, kind) for kind in ranking.in_order(context)}
    corner = ranking.corner(context, charts["roc"])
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
    count, total = len(ranking.drawn_classes(context, name)), len(context.data.classes)
    some = say("curves.some_classes", count=count, total=total) if count < total else None
    return [
        figure(
            block_id(f"curves-{kind}", name),
            ranking.of_classes(context, name, kind),
            context.phrases.titled(say(f"curves.{kind}.class_title"), name),
            say.joined(say(f"curves.{kind}.class_caption"), some),
        )
        for kind in ranking.in_order(context)
    ]
