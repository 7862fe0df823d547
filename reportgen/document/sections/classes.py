"""Each class against the rest, for a task of many classes."""

from reportgen.document import numbers
from reportgen.document.blocks import (
    Cell,
    Column,
    Section,
    Table,
    block_id,
    lead_in,
    present,
    text_column,
)
from reportgen.document.context import MOST_CLASSES, WEAKEST_CLASSES, Context
from reportgen.document.evidence import anchored
from reportgen.document.exhibits import estimate_cell, rows_column
from reportgen.document.locale import shortened
from reportgen.document.wanted import by_model, is_review, open_about

PLACE = 90
FINDINGS = ("average-hides-class", "class-never-predicted")
METRICS = ("precision", "recall", "f1", "roc_auc", "average_precision")
NO_RANKING = ("no-scores", "rows-gone")


def wanted(context: Context) -> bool:
    is_gated = any(gate.class_ for gate in context.result.gates)
    return is_review(context) or is_gated or bool(open_about(context, *FINDINGS))


def section(context: Context) -> Section | None:
    if context.data.positive_label or not context.models:  # the metrics are then that class's own
        return None
    total = len(context.data.classes)
    key = "classes.all" if total <= MOST_CLASSES else "classes.some"
    intro = context.say.joined(
        context.say(key, count=WEAKEST_CLASSES, total=total),
        context.caveats.only_models(context.lineup.detailed),
    )
    tables = {name: [_table(context, name)] for name in context.lineup.detailed}
    blocks = present(lead_in(intro, id="classes-intro"), *by_model(context, tables, *FINDINGS))
    return Section("classes", context.phrases.period_heading("classes.title"), blocks)


def _table(context: Context, name: str) -> Table:
    say, model = context.say, context.models[name]
    scored, labels = model.per_class, context.lineup.shown_classes(name)
    can_rank = any(each["roc_auc"].reason not in NO_RANKING for each in scored.values())
    metrics = METRICS if can_rank else METRICS[:3]

    def cell(label: str, metric: str) -> Cell:
        value = estimate_cell(context, metric, scored[label].get(metric), strong=metric == "f1")
        return anchored(value, "class", name, metric, label)

    rows = [
        [
            Cell(shortened(label)),
            Cell(numbers.amount(context.data.counts[label])),
            *(cell(label, metric) for metric in metrics),
        ]
        for label in labels
    ]
    columns = [
        text_column(say("common.class")),
        rows_column(context, 10),
        *(Column(context.names.metric(metric), 13) for metric in metrics),
    ]
    classes: dict[str, list[str]] = {}
    for label in labels:
        for note in context.caveats.undefined((m, scored[label].get(m)) for m in metrics):
            classes.setdefault(note, []).append(label)
    notes = [say("common.about", models=alike, sentence=note) for note, alike in classes.items()]
    return Table(
        columns,
        rows,
        context.phrases.titled(say("classes.table_title"), name),
        notes,
        id=block_id("classes-table", name),
    )
