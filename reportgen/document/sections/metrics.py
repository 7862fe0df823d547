"""Every metric of every model, beside the question that it answers."""

from dataclasses import replace

from reportgen.document.blocks import (
    Block,
    Cell,
    Column,
    Heading,
    Paragraph,
    Section,
    Table,
    Terms,
    block_id,
    lead_in,
    present,
)
from reportgen.document.context import Context, is_informative, reported_metrics
from reportgen.document.evidence import anchored
from reportgen.document.exhibits import estimate_cell, model_column
from reportgen.document.key_results import (
    averages_sentence,
    first_column,
    metric_cell,
    no_skill_cell,
    of_one_model,
    ranking,
    undefined_notes,
)
from reportgen.document.wanted import by_model, is_review, main_metrics, open_about
from reportgen.metrics.registry import AVERAGES, split_name

PLACE = 80
MODELS_ACROSS = 3
MOST_RANKED = 40


def wanted(context: Context) -> bool:
    cited = open_about(context, "precision_recall", "average")
    return is_review(context) or bool(context.result.gates or cited)


def section(context: Context) -> Section | None:
    if not context.models:
        return None
    say, names = context.say, context.lineup.foremost(MODELS_ACROSS)
    metrics = reported_metrics(context)
    intro = say.joined(
        say.if_any("performance.intro", label=context.names.positive),
        say("performance.no_skill"),
        say("across.metrics") if context.models[context.lineup.focus].pooled else None,
    )
    is_crowded = len(context.models) > MODELS_ACROSS
    ranked = ranking(context, MOST_RANKED, id="metrics-ranking") if is_crowded else None
    brief = replace(_table(context, names, main_metrics(context)), title=say("folded.main_metrics"))
    blocks = present(
        lead_in(intro, id="metrics-intro"),
        ranked and replace(ranked, title=say("performance.ranking_title")),
        replace(_table(context, names, metrics), title=say("performance.table_title"), brief=brief),
        *_averages(context),
    )
    return Section("metrics", context.phrases.period_heading("performance.title"), blocks)


def _table(context: Context, names: list[str], metrics: list[str]) -> Table:
    if context.lineup.several:
        return _side_by_side(context, names, metrics)
    return of_one_model(context, metrics, context.result.estimate, id="metrics-table")


def _side_by_side(context: Context, names: list[str], metrics: list[str]) -> Table:
    say = context.say

    def cell(name: str, metric: str) -> Cell:
        estimate = context.result.estimate(name, metric)
        value = estimate_cell(context, metric, estimate, strong=True, with_total=True)
        return anchored(value, "value", name, metric)

    rows = [
        [
            metric_cell(context, metric),
            *(cell(name, metric) for name in names),
            no_skill_cell(context, metric),
        ]
        for metric in metrics
    ]
    columns = [
        first_column(context, 41),
        *(model_column(context, name) for name in names),
        Column(say("summary.no_skill"), 10),
    ]
    return Table(
        columns,
        rows,
        notes=[
            *undefined_notes(context, names, metrics, context.result.estimate),
            context.caveats.only_models(names),
        ],
        id="metrics-table",
    )


def _averages(context: Context) -> list[Block]:
    say = context.say
    if "f1_macro" not in context.models[context.lineup.focus].metrics:
        return []
    meanings = [
        (say(f"common.average.{each}"), say(f"common.average_means.{each}")) for each in AVERAGES
    ]
    tables = {name: [_averages_table(context, name)] for name in context.lineup.detailed}
    return [
        Heading(say("performance.averages.title")),
        lead_in(averages_sentence(context), id="metrics-why-averages-differ"),
        *by_model(context, tables, "average"),
        Terms(meanings, look="small", id="metrics-meanings"),
        Paragraph(say("performance.averages.undefined"), "note"),
    ]


def _averages_table(context: Context, name: str) -> Table:
    result = context.result

    def cell(base: str, average: str) -> Cell:
        metric = f"{base}_{average}"
        is_leading = metric == result.reported_name(base)
        value = estimate_cell(context, metric, result.estimate(name, metric), strong=is_leading)
        return anchored(value, "average", name, metric)

    rows = [
        [Cell(context.names.metric(base), strong=True), *(cell(base, each) for each in AVERAGES)]
        for base, average in map(split_name, context.models[context.lineup.focus].metrics)
        if average == "macro"
        and is_informative(context, base)
        and result.estimate(name, f"{base}_macro").reason != "no-scores"
    ]
    columns = [
        first_column(context, 34),
        *(Column(context.say(f"common.average.{average}")) for average in AVERAGES),
    ]
    title = context.phrases.titled(context.say("performance.averages_title"), name)
    return Table(columns, rows, title, id=block_id("metrics-averages", name))
