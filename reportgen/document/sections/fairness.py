"""Each group's rates, and its ratio and gaps against the reference group."""

from reportgen.config.names import DISPARITIES
from reportgen.document import numbers
from reportgen.document.blocks import (
    Block,
    Cell,
    Column,
    Figure,
    Paragraph,
    Section,
    Table,
    Terms,
    block_id,
    lead_in,
    present,
    text_column,
)
from reportgen.document.chart import GREY, RED
from reportgen.document.context import Context, in_own_order
from reportgen.document.evidence import anchored
from reportgen.document.exhibits import SharedAxis, estimate_cell, rows_column
from reportgen.document.locale import shortened
from reportgen.document.wanted import by_model
from reportgen.evaluation.fairness import FOUR_FIFTHS, favourable_class
from reportgen.result.breakdowns import GroupFairness, Groups, groups_that_are, reference_of

PLACE = 230
MOST_GROUPS = 15
MOST_FIGURES = 8
RATES = ("base_rate", "favourable_rate", "recall", "fpr", "precision")
RATIO, *GAPS = DISPARITIES


def section(context: Context) -> Section | None:
    if not (context.config.fairness and any(model.fairness for model in context.models.values())):
        return None
    say, data = context.say, context.data
    favourable = favourable_class(
        context.config.fairness.favourable, data.classes, data.positive_label
    )
    words = {"favourable": favourable, "label": data.positive_label or favourable}
    found = (f.model for f in context.result.findings if f.code == "disparate-impact" and f.model)
    names = list(dict.fromkeys([*context.lineup.detailed, *found]))
    parts = [
        (name, column, groups)
        for column in context.config.fairness_columns
        for name in names
        if (groups := (context.models[name].fairness or {}).get(column))
    ]
    # Where not all fit, those with a disparity go first.
    disparate = [part for part in parts if groups_that_are(part[2], "disadvantaged", "favoured")]
    chosen = [*disparate, *(part for part in parts if part not in disparate)][:MOST_FIGURES]
    intro = say.joined(
        say("fairness.intro", **words),
        context.caveats.only_models(names),
        *context.caveats.only_first(len(chosen), len(parts)),
    )
    meanings = [(context.names.metric(m), say(f"fairness.means.{m}", **words)) for m in DISPARITIES]
    blocks: list[Block] = [
        lead_in(intro, id="fairness-intro"),
        Terms(meanings, "small", id="fairness-terms"),
        Paragraph(say("fairness.trade_off"), id="fairness-trade-off"),
    ]
    tables: dict[str, list[Block]] = {}
    for part in parts:
        if part in chosen:
            gaps = _disparities(context, *part) if len(part[2]) > 1 else None
            tables.setdefault(part[0], []).extend(present(_rates(context, *part, favourable), gaps))
    blocks += by_model(context, tables, "disparate-impact")
    if context.format.has_intervals:
        blocks.append(Paragraph(say("fairness.method"), "note", id="fairness-method"))
    return Section("fairness", context.phrases.period_heading("fairness.title"), blocks)


def _shown(groups: Groups) -> Groups:
    """The groups that fit: the reference, the disadvantaged and then the largest."""
    kept = list(dict.fromkeys([*groups_that_are(groups, "reference", "disadvantaged"), *groups]))
    order = in_own_order([name for name in groups if name in kept[:MOST_GROUPS]])
    return {name: groups[name] for name in order}


def _head(context: Context, name: str, group: GroupFairness) -> Cell:
    text = context.names.group(name)
    sub = "" if group.standing == "within" else context.say(f"fairness.standing.{group.standing}")
    return Cell(text, sub, status="warn" if group.standing == "disadvantaged" else None)


def _rates(context: Context, model: str, column: str, groups: Groups, favourable: str) -> Table:
    say, shown = context.say, _shown(groups)
    rows = [
        [
            _head(context, name, each),
            Cell(numbers.amount(each.rows)),
            *(estimate_cell(context, rate, each.rates[rate]) for rate in RATES),
        ]
        for name, each in shown.items()
    ]
    columns = [
        text_column(shortened(column)),
        rows_column(context, 8),
        Column(say("fairness.base_rate"), 13),
        Column(say("fairness.selection_rate"), 16, sub=say("fairness.given", label=favourable)),
        *(Column(context.names.metric(rate), 13) for rate in RATES[2:]),
    ]
    notes = context.caveats.undefined(
        (rate, each.rates[rate]) for each in shown.values() for rate in RATES[2:]
    )
    if unlabelled := sum(g.rows - g.labelled for g in shown.values() if g.labelled is not None):
        notes = [say("fairness.unlabelled", rows=unlabelled), *notes]
    return Table(
        columns,
        rows,
        context.phrases.titled(say("fairness.rates", column=column), model),
        [*notes, *context.caveats.only_first(len(shown), len(groups))],
        id=block_id("fairness-rates", model, column),
    )


def _disparities(context: Context, model: str, column: str, groups: Groups) -> Figure:
    say, reference = context.say, reference_of(groups)
    shown = {name: each for name, each in _shown(groups).items() if name != reference}
    axis = SharedAxis((each.selection_ratio for each in shown.values()), FOUR_FIFTHS - 0.1, 1.0)
    colours = {"disadvantaged": RED, "too_small": GREY, "uncertain": GREY}
    usual = context.lineup.pens[model].colour

    def cell(name: str, metric: str) -> Cell:
        estimate, is_ratio = getattr(groups[name], metric), metric == RATIO
        value = estimate_cell(context, metric, estimate, strong=is_ratio, signed=not is_ratio)
        return anchored(value, "slice", model, metric, column, name)

    rows = [
        [
            _head(context, name, each),
            cell(name, RATIO),
            axis.cell(each.selection_ratio, FOUR_FIFTHS, colours.get(each.standing, usual)),
            *(cell(name, gap) for gap in GAPS),
        ]
        for name, each in shown.items()
    ]
    columns = [
        text_column(shortened(column)),
        Column(context.names.metric(RATIO), 13),
        axis.column(context, 19),
        *(Column(context.names.metric(gap), 15.5) for gap in GAPS),
    ]
    notes = context.caveats.undefined(
        (metric, getattr(each, metric)) for each in shown.values() for metric in DISPARITIES
    )
    below, above = groups_that_are(groups, "disadvantaged"), groups_that_are(groups, "favoured")
    caption = say.joined(
        say("fairness.disadvantaged" if below else "fairness.none", count=len(below)),
        say("fairness.favoured", groups=above) if above else None,
        say("fairness.guide"),
    )
    key = "fairness.no_reference" if reference is None else "fairness.figure"
    return Figure(
        context.phrases.titled(say(key, column=column, reference=reference), model),
        caption,
        table=Table(columns, rows, notes=notes),
        id=block_id("fairness-gaps", model, column),
    )
