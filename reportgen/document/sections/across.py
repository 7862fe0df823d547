"""Each group's value in a forest plot, over the pooled value and the interval for a new group."""

import math
from collections.abc import Mapping
from dataclasses import replace

from reportgen.core.estimate import Estimate
from reportgen.document import numbers
from reportgen.document.blocks import (
    Cell,
    Column,
    Figure,
    Gauge,
    Heading,
    Section,
    Table,
    block_id,
    lead_in,
    linked,
    present,
    text_column,
)
from reportgen.document.chart import Axis
from reportgen.document.context import Context, in_own_order, reported_metrics
from reportgen.document.evidence import anchored
from reportgen.document.exhibits import dash_cell, estimate_cell, model_column, rows_column
from reportgen.document.locale import shortened
from reportgen.document.wanted import main_metrics
from reportgen.result.breakdowns import Across, Pooled

PLACE = 105
MOST_MODELS = 2
MOST_GROUPS = 100
LINES_ON_A_PAGE = 32
MOST_LINES = 60  # of all the plots together, unless the first alone has more
MOST_PLOTS = 3


def section(context: Context) -> Section | None:
    by_model = context.lineup.those_with(lambda model: model.across, MOST_MODELS)
    if not (by_model and (settings := context.config.across)):
        return None
    say, across = context.say, next(iter(by_model.values()))
    intro = say.joined(
        say(f"across.intro.{across.pool}", count=len(across.groups), column=settings.column),
        say("across.leads"),
        say("across.same_rows") if across.same_rows else None,
        say("across.by_fold") if across.by_fold else None,
        context.caveats.only_models(by_model),
    )
    metrics = [
        each for each in context.summary.headline if each in across.pooled and each != "cost"
    ]
    most = min(max(MOST_LINES // len(across.groups), 1), MOST_PLOTS)
    brief = _table(context, by_model, main_metrics(context))
    blocks = present(
        lead_in(intro, id="across-intro"),
        *(each for m in metrics[:most] for each in _forest(context, by_model, m, settings.column)),
        replace(_table(context, by_model, reported_metrics(context)), brief=brief),
    )
    return Section("across", Heading(say("across.title")), blocks)


# The forest plot of one metric.


def _forest(
    context: Context, by_model: Mapping[str, Across], metric: str, column: str
) -> list[Figure]:
    """In as many parts, on one axis, as it takes for each to fit a page."""
    say, groups = context.say, next(iter(by_model.values())).groups
    largest = set(sorted(groups, key=lambda name: -groups[name].rows)[:MOST_GROUPS])
    names = in_own_order([name for name in groups if name in largest])
    pooled = {model: each.pooled[metric] for model, each in by_model.items()}
    within = {m: [each.groups[n].metrics[metric] for n in names] for m, each in by_model.items()}
    predicted = {model: _prediction(each) for model, each in pooled.items()}
    drawn = [each for own in within.values() for each in own]
    low, high = _span([*drawn, *pooled.values(), *predicted.values()])

    def cells(model: str, estimate: Estimate, *, strong: bool = False) -> list[Cell]:
        """The number, and a dot on its interval beside a line at the pooled value."""
        interval = context.format.interval(metric, estimate)
        if estimate.value is None and not interval:
            return [dash_cell(context), Cell()]
        dot, start, end, guide = (
            None if each is None else min(max((each - low) / (high - low), 0.0), 1.0)
            for each in (estimate.value, estimate.low, estimate.high, pooled[model].value)
        )
        gauge = Cell(gauge=Gauge(dot, start, end, guide, context.lineup.pens[model].colour))
        if estimate.value is None:
            return [Cell(aside=interval), gauge]
        value = context.format.number(metric, estimate.value)
        return [Cell(value, aside=interval, strong=strong), gauge]

    rows = [
        [
            Cell(context.names.group(name, 28)),
            Cell(numbers.amount(groups[name].rows)),
            *(cell for model in by_model for cell in cells(model, within[model][at])),
        ]
        for at, name in enumerate(names)
    ]
    total = numbers.amount(sum(each.rows for each in groups.values()))
    last = (cell for model in by_model for cell in cells(model, pooled[model], strong=True))
    rows.append([Cell(say("across.pooled"), strong=True), Cell(total, strong=True), *last])
    has_prediction = any(each.low is not None for each in predicted.values())
    if has_prediction:
        last = (cell for model in by_model for cell in cells(model, predicted[model]))
        rows.append([Cell(say("across.new_group"), strong=True), Cell(), *last])

    columns = [text_column(shortened(column, 28)), rows_column(context, 7)]
    scale = say("slices.scale", low=f"{low:.2f}", high=f"{high:.2f}")
    for model in by_model:
        head = model_column(context, model) if context.lineup.several else None
        text, pen = (head.text, head.pen) if head else (context.names.metric(metric), None)
        gauges = Column(scale, 17 if len(by_model) > 1 else 48, axis=Axis("", low, high))
        columns += [Column(text, 22, pen=pen), gauges]
    notes = [
        *_left_out(context, by_model, metric),
        *context.caveats.only_first(len(names), len(groups)),
    ]
    caption = say.joined(
        context.format.about_intervals("across.caption"),
        say("across.caption_new") if has_prediction else None,
    )
    title = say("across.figure", metric=context.names.metric(metric), column=column)
    parts, id = math.ceil(len(rows) / LINES_ON_A_PAGE), block_id("across-forest", metric)
    size = math.ceil(len(rows) / parts)
    return [
        Figure(
            say("across.part", title=title, part=part, parts=parts) if parts > 1 else title,
            caption if part == parts else "",
            table=Table(
                columns,
                rows[(part - 1) * size : part * size],
                notes=notes * (part == parts),
                fixed_rows=range(len(names) - (part - 1) * size, size),
            ),
            id=id if part == 1 else f"{id}-{part}",
        )
        for part in range(1, parts + 1)
    ]


def _prediction(pooled: Pooled) -> Estimate:
    return Estimate(value=None, low=pooled.prediction_low, high=pooled.prediction_high)


def _span(estimates: list[Estimate]) -> tuple[float, float]:
    """The axis holds every value, and the intervals as far as they do not squeeze the values."""
    values = [each.value for each in estimates if each.value is not None] or [0.0, 1.0]
    ends = [end for each in estimates for end in (each.low, each.high) if end is not None]
    room = max(max(values) - min(values), 0.25)
    low = max(min(values + ends), min(values) - room)
    high = min(max(values + ends), max(values) + room)
    return (low, high) if high > low else (low - 0.05, high + 0.05)


def _left_out(context: Context, by_model: Mapping[str, Across], metric: str) -> list[str]:
    """A note for each cause of a dash, with the groups that it holds for."""
    say, by_cause = context.say, dict[str, dict[str, None]]()
    for across in by_model.values():
        for name, group in across.groups.items():
            if reason := group.metrics[metric].reason:
                by_cause.setdefault(reason, {})[context.names.group(name, 28)] = None
    return [
        say("across.no_value", groups=say.listed(names, 6), cause=say(f"common.reasons.{reason}"))
        for reason, names in by_cause.items()
    ]


# Every pooled metric.


def _table(context: Context, by_model: Mapping[str, Across], reported: list[str]) -> Table:
    say, first = context.say, next(iter(by_model.values()))
    known = [
        metric
        for metric in reported
        if any(context.result.estimate(model, metric).value is not None for model in by_model)
    ]
    metrics = [m for m in dict.fromkeys([*context.summary.headline, *known]) if m in first.pooled]
    is_random = first.pool == "random_effects"
    columns = [text_column(say("common.metric"))]
    for model in by_model:
        sub = shortened(model, 24) if context.lineup.several else ""
        second = say("across.new_group" if is_random else "across.all_rows")
        columns += [Column(say("across.pooled"), sub=sub), Column(second, sub=sub)]
        columns += [Column("I²", 7)] * is_random

    def cells(model: str, metric: str) -> list[Cell]:
        pooled = by_model[model].pooled[metric]
        value = anchored(
            estimate_cell(context, metric, pooled, strong=True), "pooled", model, metric
        )
        if not is_random:
            overall = context.result.estimate(model, metric).value
            return [value, Cell(context.format.number(metric, overall), muted=True)]
        interval, share = context.format.interval(metric, _prediction(pooled)), pooled.i_squared
        return [
            value,
            Cell(interval) if interval else dash_cell(context),
            dash_cell(context) if share is None else Cell(f"{share:.0%}"),
        ]

    def head(metric: str) -> Cell:
        used = min(each.pooled[metric].groups for each in by_model.values())
        fewer = say("across.of_groups", count=used, total=len(first.groups))
        is_headline = metric in context.summary.headline
        return Cell(
            context.names.metric(metric),
            fewer if 0 < used < len(first.groups) else "",
            strong=is_headline,
        )

    rows = [[head(m), *(cell for model in by_model for cell in cells(model, m))] for m in metrics]
    notes = [say("across.key")] * is_random + [say("across.cost")] * ("cost" in metrics)
    if any(each.pooled[metric].bias for each in by_model.values() for metric in metrics):
        notes.append(say("across.small_groups"))
    notes += context.caveats.undefined(
        (metric, each.pooled[metric]) for each in by_model.values() for metric in metrics
    )
    return Table(columns, rows, say("across.table"), notes, id="across-table")


# What page 1 says of the groups.


def across_notes(context: Context) -> list[str]:
    """What the values above are, and how the lead metric varies. Empty without `across`."""
    settings = context.config.across
    if not (settings and (across := context.models[context.lineup.focus].across)):
        return []
    say, metric, count = context.say, context.summary.lead_metric, len(across.groups)
    pooled = across.pooled.get(metric) or Pooled(value=None, groups=0)
    values = [own.value for each in across.groups.values() if (own := each.metrics.get(metric))]
    known = [value for value in values if value is not None and metric != "cost"]
    key, spread = "across.predicted", _prediction(pooled)
    if spread.low is None and known:
        key, spread = "across.ranges", Estimate(value=None, low=min(known), high=max(known))
    interval = context.format.interval(metric, spread)
    varies = say(key, metric=context.names.metric(metric), interval=interval)
    return [
        linked(
            say(f"across.note.{across.pool}", count=count, column=settings.column),
            block_id("across-forest", metric),
            "across-table",
        ),
        say("across.rests_on", count=pooled.groups) if 0 < pooled.groups < count else "",
        context.phrases.about(context.lineup.focus, varies) if interval else "",
        say("across.others"),
    ]
