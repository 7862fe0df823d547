"""Each metric over the folds of a cross-validation."""

from collections.abc import Mapping
from dataclasses import replace

from reportgen.core.estimate import Estimate
from reportgen.document import numbers
from reportgen.document.blocks import (
    Cell,
    Column,
    Figure,
    Heading,
    Section,
    Table,
    lead_in,
    present,
    text_column,
)
from reportgen.document.chart import SMALL, Axis, Chart, Line, Pen, span_of
from reportgen.document.context import Context, reported_metrics
from reportgen.document.evidence import anchored
from reportgen.document.exhibits import estimate_cell, panels
from reportgen.document.locale import mid_sentence, shortened
from reportgen.document.wanted import main_metrics
from reportgen.result.breakdowns import Folds, FoldSpread

PLACE = 110
MOST_PANELS = 3


def section(context: Context) -> Section | None:
    if not any(model.folds for model in context.models.values()):
        return None
    say, folds = context.say, {n: m.folds for n, m in context.lineup.detailed.items() if m.folds}
    sizes = list(folds[context.lineup.focus].rows.values())
    intro = say.joined(
        say(
            "folds.sizes" if min(sizes) < max(sizes) else "folds.one_size",
            count=len(sizes),
            least=min(sizes),
            most=max(sizes),
        ),
        say("folds.pooling"),
        say("folds.means_lead") if folds[context.lineup.focus].means else None,
        say("folds.no_retraining"),
        say("folds.not_an_error"),
        context.caveats.only_models(folds),
    )
    brief = _table(context, folds, main_metrics(context))
    blocks = present(
        lead_in(intro, id="folds-intro"),
        _figure(context, folds),
        replace(_table(context, folds, reported_metrics(context)), brief=brief),
    )
    return Section("folds", Heading(say("folds.title")), blocks)


def _figure(context: Context, folds: Mapping[str, Folds]) -> Figure:
    charts = {
        context.names.metric(metric): _chart(context, folds, metric)
        for metric in context.summary.headline[:MOST_PANELS]
    }
    return panels("folds-plot", charts, context.say("folds.figure"), context.say("folds.caption"))


def _chart(context: Context, folds: Mapping[str, Folds], metric: str) -> Chart:
    count, lines = folds[context.lineup.focus].count, []
    for name, each in folds.items():
        spread, pen = each.metrics[metric], context.lineup.pens[name]
        label = context.phrases.model_heading(name) or context.say("folds.mean")
        mean = context.phrases.labelled(name, context.say("folds.mean"))
        lines.append(Line([0.5, count + 0.5], [spread.mean] * 2, pen, label, name=mean))
        marker = Pen(pen.colour, "none", "dot" if pen.dash == "solid" else "ring")
        own = context.phrases.model_label(name)
        lines.append(Line(range(1, count + 1), spread.values, marker, name=own))
    low, high = span_of([value for line in lines for value in line.y])
    ticks = sorted({1, (count + 1) // 2, count})
    x = Axis(context.say("folds.fold"), 0.5, count + 0.5, ticks=ticks)
    return Chart(x, Axis("", low, high), lines, size=SMALL)


def _table(context: Context, folds: Mapping[str, Folds], reported: list[str]) -> Table:
    say = context.say
    known = [
        metric
        for metric in reported
        if any(context.result.estimate(name, metric).value is not None for name in folds)
    ]
    metrics = list(dict.fromkeys([*context.summary.headline, *known]))
    columns = [text_column(say("common.metric"))]
    for name in folds:
        model = shortened(name, 30) if context.lineup.several else ""
        columns += [Column(say(f"folds.{key}"), sub=model) for key in ("pooled", "spread")]

    def mean(name: str, metric: str) -> Cell:
        cell = _spread_cell(context, metric, folds[name].metrics[metric])
        return cell if context.config.across else anchored(cell, "pooled", name, metric)

    rows = [
        [
            Cell(context.names.metric(metric), strong=metric in context.summary.headline),
            *(
                cell
                for name in folds
                for cell in (
                    estimate_cell(context, metric, context.result.estimate(name, metric)),
                    mean(name, metric),
                )
            ),
        ]
        for metric in metrics
    ]
    notes = [say("folds.key"), *_left_out(context, folds, metrics)]
    notes += context.caveats.undefined(
        (metric, context.result.estimate(name, metric)) for name in folds for metric in metrics
    )
    return Table(columns, rows, say("folds.table_title"), notes, id="folds-table")


def _spread_cell(context: Context, metric: str, spread: FoldSpread) -> Cell:
    if spread.mean is None:
        return Cell(context.say("common.undefined"), muted=True)
    text = context.format.number(metric, spread.mean)
    sd = "" if spread.sd is None else context.format.number(metric, spread.sd)
    text += (f" ± {sd}" if sd else "") + "*" * bool(spread.undefined_folds)
    ends = Estimate(value=spread.mean, low=spread.min, high=spread.max)
    return Cell(numbers.printed(text, spread.mean, sd), context.format.interval(metric, ends))


def _left_out(context: Context, folds: Mapping[str, Folds], metrics: list[str]) -> list[str]:
    """A note for each model, cause and number of folds in which some metrics are undefined."""
    say, alike = context.say, dict[tuple[str, int, str], list[str]]()
    for name, each in folds.items():
        for metric in metrics:
            spread = each.metrics[metric]
            if spread.reason and context.result.estimate(name, metric).value is not None:
                key = (name, spread.undefined_folds, spread.reason)
                alike.setdefault(key, []).append(mid_sentence(context.names.metric(metric)))
    return [
        "* "
        + context.phrases.about(
            name,
            say(
                "folds.left_out",
                count=count,
                total=folds[name].count,
                what=say.listed(what),
                cause=say(f"common.reasons.{reason}"),
            ),
        )
        for (name, count, reason), what in alike.items()
    ]


# What page 1 says of a cross-validation.


def fold_notes(context: Context) -> list[str]:
    """How the lead metric varies over the folds, and what intervals leave out. Empty with none."""
    if not context.models or not (folds := context.models[context.lineup.focus].folds):
        return []
    say, metric = context.say, context.summary.lead_metric
    spread = folds.metrics[metric]
    ranges = say(
        "folds.ranges",
        metric=context.names.metric(metric),
        low=context.format.number(metric, spread.min),
        high=context.format.number(metric, spread.max),
    )
    note = say.joined(
        say("folds.means_lead") if folds.means else None,
        say("folds.others_pool" if folds.means else "folds.pooled_over", count=folds.count),
        context.phrases.about(context.lineup.focus, ranges) if spread.sd is not None else None,
        say("folds.no_retraining"),
    )
    return [note]
