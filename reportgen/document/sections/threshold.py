"""How the threshold was chosen, and what the other rules would choose."""

from itertools import pairwise

from reportgen.document import numbers
from reportgen.document.blocks import (
    Cell,
    Column,
    Figure,
    FigureRow,
    Group,
    Heading,
    Paragraph,
    Section,
    Table,
    block_id,
    lead_in,
    present,
    text_column,
)
from reportgen.document.chart import (
    BLUE,
    GREEN,
    INK,
    ORANGE,
    Area,
    Axis,
    Chart,
    Line,
    Pen,
    bar_outline,
    bar_readings,
    bin_names,
    span_of,
)
from reportgen.document.context import Context, f_metric
from reportgen.document.exhibits import count_width, figure
from reportgen.document.locale import shortened
from reportgen.document.wanted import by_model, folded, open_about
from reportgen.result.model import Histogram, ModelResult, RuleOutcome, Sweep

# Charts along the score: its distribution, and what each threshold would give.

RIGHT_AND_WRONG = ("errors.histogram.right", "errors.histogram.wrong")


def is_logarithmic(bins: Histogram | None) -> bool:
    """Whether the bins widen by a constant factor, after a first one that starts at 0."""
    if bins is None:
        return False
    return bins.edges[-1] - bins.edges[-2] > 2 * (bins.edges[1] - bins.edges[0])


def score_histogram(context: Context, model: ModelResult, bins: Histogram) -> Chart:
    say = context.say
    names = (
        (context.names.positive, context.names.negative)
        if context.data.positive_label
        else map(say, RIGHT_AND_WRONG)
    )
    edges, log, threshold = list(bins.edges), is_logarithmic(bins), model.threshold.value
    if log:  # 0 has no place on the axis, so the first bin is drawn as wide as the second
        edges[0] = edges[1] ** 2 / edges[2]
    lines, areas = [], []
    centres = [(low * high) ** 0.5 if log else (low + high) / 2 for low, high in pairwise(edges)]
    ranges = bin_names(bins.edges)
    pens = (Pen(BLUE, width=1.1), Pen(ORANGE, "dashed", width=1.1))
    for shares, pen, name in zip((bins.positives, bins.negatives), pens, names, strict=True):
        x, outline = bar_outline(edges, shares)
        readings = bar_readings(centres, ranges, shares)
        lines.append(Line(x, outline, pen, shortened(name), readings=readings))
        areas.append(Area(x, [0.0] * len(x), outline, pen.colour))
    _, top = span_of([*bins.positives, *bins.negatives], floor=0)
    if not log or (threshold or 0) > 0:
        lines += _in_use(context, model, top)
        edges += [] if threshold is None else [threshold]
    across = Axis(
        say("errors.histogram.log_axis" if log else "errors.histogram.axis"),
        *span_of(edges),
        format="threshold",
        log=log,
    )
    return Chart(across, Axis(say("errors.histogram.share"), 0, top, "percent"), lines, areas)


def trade_off_chart(context: Context, name: str, sweep: Sweep) -> Chart:
    model = context.models[name]
    series = (
        ("precision", sweep.precision, Pen(BLUE)),
        ("recall", sweep.recall, Pen(ORANGE, "dashed")),
        (f_metric(context), sweep.f_beta, Pen(GREEN, "dotted")),
    )
    lines = [
        Line(sweep.cuts, y, pen, context.names.metric(metric), steps=True)
        for metric, y, pen in series
    ]
    return Chart(
        _threshold_axis(context, name, sweep), Axis(), [*lines, *_in_use(context, model, 1)]
    )


def cost_chart(context: Context, name: str, sweep: Sweep, costs: list[float]) -> Chart:
    model = context.models[name]
    # Flagging everything can cost so much that the valley would be lost at the foot of the chart.
    in_use = context.result.estimate(name, "cost").value or 0.0
    ceiling = max(4 * min(costs), 1.3 * min(costs[0], costs[-1]), 1.3 * in_use)
    _, top = span_of([min(max(costs), ceiling)], floor=0)
    lines = [
        Line(sweep.cuts, costs, context.lineup.pens[name], steps=True),
        *_in_use(context, model, top),
    ]
    return Chart(
        _threshold_axis(context, name, sweep), Axis(context.names.metric("cost"), 0, top), lines
    )


def _threshold_axis(context: Context, name: str, sweep: Sweep) -> Axis:
    """The axis of thresholds, logarithmic when those that matter are crowded near 0."""
    model, cheapest = context.models[name], context.conclusions.models[name].cheapest
    in_use = model.threshold.value
    low, high = span_of([*sweep.cuts, in_use])
    recalls = list(zip(sweep.cuts, sweep.recall, strict=True))
    middle, nearly_all = (
        next((threshold for threshold, recall in recalls if (recall or 0) >= share), high)
        for share in (0.5, 0.99)
    )
    is_crowded = middle < high / 20 or is_logarithmic(model.histogram)
    if low >= 0 and middle > 0 and is_crowded and in_use != 0:
        # Once nearly every positive is caught, looser thresholds show nothing new.
        start = max(low, middle / 1000, min(nearly_all, high / 100))
        low = min(start, in_use or high, (cheapest.threshold if cheapest else 0) or high)
        return Axis(context.say("threshold.sweep.log_axis"), low, high, "threshold", log=True)
    return Axis(context.say("threshold.sweep.axis"), low, high, "threshold")


def _in_use(context: Context, model: ModelResult, top: float) -> list[Line]:
    threshold = model.threshold.value
    if threshold is None:
        return []
    return [
        Line(
            [threshold, threshold],
            [0, top],
            Pen(INK, width=0.7),
            context.say("threshold.sweep.in_use"),
        )
    ]


# How a model's threshold was chosen.


def tuning_rows(context: Context, name: str) -> str | None:
    """Which rows the threshold was tuned on, and what else rests on them."""
    say, tuned_on = context.say, context.models[name].threshold.tuned_on
    samples = context.result.samples or {}
    used = [label for label, sample in samples.items() if sample.models[name].tuning_rows]
    if tuned_on != "other-rows" or not used:
        return say(f"threshold.how.{tuned_on}") if tuned_on else None
    gates = sum(gate.sample in used or gate.against_sample in used for gate in context.result.gates)
    key = "in_gated_samples" if gates else "in_samples"
    return say(f"threshold.how.{key}", samples=used, count=gates)


def threshold_reason(context: Context, model: ModelResult, longest: int = 2000) -> str | None:
    given = model.threshold.reason
    return context.say("threshold.how.reason", reason=shortened(given, longest)) if given else None


def threshold_explanation(context: Context, name: str) -> str:
    """The threshold, its rule, the rows that tuned it, its interval and the author's reason."""
    say, model = context.say, context.models[name]
    threshold = model.threshold
    by_rule = threshold.rule not in ("default", "fixed", "prediction")
    return say.joined(
        context.wording.threshold_choice(name),
        say("threshold.how.of_difference") if threshold.of_difference else None,
        say("threshold.how.unstated") if by_rule and not threshold.stated else None,
        tuning_rows(context, name),
        None
        if threshold.low == threshold.high  # none, or one that would claim certainty
        else say(
            "threshold.how.interval",
            low=threshold.low,
            high=threshold.high,
            level=context.format.level,
        ),
        _implied(context, model),
        threshold_reason(context, model),
    )


def _implied(context: Context, model: ModelResult) -> str | None:
    implied = model.implied_cut
    if implied is None:
        return None
    if implied.follows_half:
        return context.say("threshold.implied.half")
    if implied.value is None:
        return context.say("threshold.implied.none")
    key = "nearest" if implied.disagreeing_rows else "exact"
    return context.say(
        f"threshold.implied.{key}", value=implied.value, rows=implied.disagreeing_rows
    )


PLACE = 170
WIDTHS = {"precision": 9.5, "cost": 11.0}


def section(context: Context) -> Section | None:
    if context.result.monitor or not any(model.sweep for model in context.models.values()):
        return None
    say = context.say
    parts = {
        name: [_of_model(context, name)]
        for name, model in context.lineup.detailed.items()
        if model.thresholds or model.sweep
    }
    intro = [lead_in(say("threshold.intro"), id="threshold-intro")] if parts else []
    if context.conclusions.next_step.operating_point or open_about(context, "threshold"):
        others = [*intro, *by_model(context, parts)]
    else:
        others = folded(say("folded.rules"), [*intro, *(each for [each] in parts.values())])
    return Section("threshold", Heading(say("threshold.title")), [*_accounts(context), *others])


def _accounts(context: Context) -> list[Paragraph]:
    """The threshold in use, told once if it is the same for all the models."""
    say, costs, models = context.say, context.config.costs, context.lineup.detailed
    texts = {name: threshold_explanation(context, name) for name in models}
    if len(set(texts.values())) == 1 and all(model.sweep for model in models.values()):
        accounts = {"threshold-account": texts[context.lineup.focus]}
    else:
        accounts = {
            block_id("threshold-model", name): context.phrases.about(name, text)
            for name, text in texts.items()
        }
    last = [*accounts][-1]
    accounts[last] = say.joined(
        accounts[last],
        say("threshold.costs", **costs.model_dump()) if costs else None,
        context.caveats.only_models(models),
    )
    return [Paragraph(text, id=id) for id, text in accounts.items()]


def _of_model(context: Context, name: str) -> Group:
    blocks = present(
        _rules(context, name) if context.models[name].thresholds else None,
        FigureRow(_figures(context, name)),
    )
    return Group(blocks, id=block_id("threshold-choices", name))


def _rules(context: Context, name: str) -> Table:
    say, model = context.say, context.models[name]
    metrics = [
        "precision",
        "recall",
        "fpr",
        "cost" if context.config.costs else f_metric(context),
    ]
    # An example that gives no threshold would illustrate nothing.
    lines = {r: x for r, x in model.thresholds.items() if not (x.target_is_example and x.no_cut)}
    rows = []
    for rule, line in lines.items():
        in_use = rule == model.threshold.rule
        no_threshold = say("common.nothing" if rule == "prediction" else "threshold.table.none")
        texts = [
            no_threshold if line.value is None else numbers.threshold(line.value),
            numbers.amount(line.flagged_rows),
            *(context.format.number(metric, line.metrics[metric].value) for metric in metrics),
        ]
        title = say(f"threshold.rules.{rule}.name")
        if in_use:
            title = say("common.aside", text=title, aside=say("threshold.table.in_use"))
        head = Cell(title, aside=_aim(context, rule, line), strong=in_use)
        rows.append([head, *(Cell(text, strong=in_use) for text in texts)])
    columns = [
        text_column(say("threshold.table.rule")),
        Column(say("threshold.table.cut"), 12),
        Column(say("threshold.table.flagged"), count_width(context, 11)),
        *(
            Column("FPR" if m == "fpr" else context.names.metric(m), WIDTHS.get(m, 8.5))
            for m in metrics
        ),
    ]
    notes = _rule_notes(context, lines, metrics)
    title = context.phrases.titled(say("threshold.rules_title"), name)
    return Table(columns, rows, title, notes, id=block_id("threshold-rules", name))


def _rule_notes(context: Context, lines: dict[str, RuleOutcome], metrics: list[str]) -> list[str]:
    say = context.say
    notes = [
        say(
            "threshold.table.no_cut",
            rule=say(f"threshold.rules.{rule}.name"),
            cause=say(f"threshold.no_cut.{line.no_cut}"),
        )
        for rule, line in lines.items()
        if line.no_cut
    ]
    notes += context.caveats.undefined(
        (metric, line.metrics[metric]) for line in lines.values() for metric in metrics
    )
    if context.data.account.tuning:
        notes.append(say("threshold.table.tuned_apart"))
    return [*notes, say("threshold.table.note")]


def _aim(context: Context, rule: str, line: RuleOutcome) -> str:
    if not context.say.has(f"threshold.rules.{rule}.aim"):
        return ""
    aim = context.wording.aim(rule, line.target)
    return context.say("threshold.table.example", aim=aim) if line.target_is_example else aim


def _figures(context: Context, name: str) -> list[Figure]:
    say, model = context.say, context.models[name]
    if (sweep := model.sweep) is None:
        return []
    title = context.phrases.titled(
        say("threshold.sweep.title", f=context.names.metric(f_metric(context))), name
    )
    chart = trade_off_chart(context, name, sweep)
    figures = [
        figure(block_id("threshold-trade-off", name), chart, title, say("threshold.sweep.caption"))
    ]
    if sweep.cost and (cheapest := context.conclusions.models[name].cheapest):
        cost = context.format.number("cost", cheapest.cost)
        figures.append(
            figure(
                block_id("threshold-cost", name),
                cost_chart(context, name, sweep, sweep.cost),
                context.phrases.titled(say("threshold.cost.title"), name),
                say("threshold.cost.caption", cut=cheapest.threshold, cost=cost),
            )
        )
    return figures
