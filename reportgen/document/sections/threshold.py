"""How the threshold was chosen, and what the other rules would choose."""

from reportgen.document import numbers
from reportgen.document.blocks import (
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
)
from reportgen.document.cells import Cell, Column, text_column
from reportgen.document.context import Context
from reportgen.document.figures import thresholds
from reportgen.document.figures.captioned import figure
from reportgen.document.sentences import threshold
from reportgen.document.shown_metrics import f_metric
from reportgen.document.tables.common import count_width
from reportgen.result.model import RuleOutcome

PLACE = 170
WIDTHS = {"precision": 9.5, "cost": 11.0}


def section(context: Context) -> Section | None:
    if context.result.monitor or not any(model.sweep for model in context.models.values()):
        return None
    say, costs = context.say, context.config.costs
    explanations = {name: threshold.explanation(context, name) for name in context.lineup.detailed}
    alike = len(set(explanations.values())) == 1 and all(
        m.sweep for m in context.lineup.detailed.values()
    )
    shared = explanations[context.lineup.focus] if alike else None
    intro = say.joined(
        say("threshold.intro"),
        say("threshold.costs", **costs.model_dump()) if costs else None,
        context.caveats.only_models(context.lineup.detailed),
    )
    # With no costs a model has one figure, so the models share a row.
    shared_row = (
        [] if costs else [f for name in context.lineup.detailed for f in _figures(context, name)]
    )
    # Those with no figure come first, or the shared row would stand under their heading.
    names = sorted(context.lineup.detailed, key=lambda name: bool(context.models[name].sweep))
    blocks = present(
        lead_in(intro, id="threshold-intro"),
        lead_in(shared or "", id="threshold-account"),
        *(_of_model(context, name, "" if shared else explanations[name]) for name in names),
        FigureRow(shared_row, in_pairs=True),
    )
    return Section("threshold", Heading(say("threshold.title")), blocks)


def _of_model(context: Context, name: str, explanation: str) -> Group:
    rules = _rules(context, name) if context.models[name].thresholds else None
    blocks = present(
        Heading(context.phrases.model_heading(name)) if context.lineup.several else None,
        lead_in(explanation) if rules else Paragraph(explanation),
        rules,
        FigureRow(_figures(context, name)) if context.config.costs else None,
    )
    return Group(blocks, id=block_id("threshold-model", name))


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
    return Table(columns, rows, notes=notes, id=block_id("threshold-rules", name))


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
    chart = thresholds.trade_off(context, name, sweep)
    figures = [
        figure(block_id("threshold-trade-off", name), chart, title, say("threshold.sweep.caption"))
    ]
    if sweep.cost and (cheapest := context.conclusions.models[name].cheapest):
        cost = context.format.number("cost", cheapest.cost)
        figures.append(
            figure(
                block_id("threshold-cost", name),
                thresholds.cost(context, name, sweep, sweep.cost),
                context.phrases.titled(say("threshold.cost.title"), name),
                say("threshold.cost.caption", cut=cheapest.threshold, cost=cost),
            )
        )
    return figures
