"""Each class's difference from the baseline, worst first."""

from reportgen.document import numbers
from reportgen.document.blocks import (
    Cell,
    Column,
    Figure,
    Section,
    Table,
    block_id,
    lead_in,
    linked,
    present,
    text_column,
)
from reportgen.document.context import Context
from reportgen.document.evidence import anchored, cell_id
from reportgen.document.exhibits import (
    difference_gauge,
    estimate_cell,
    farthest_from_zero,
    rows_column,
    status_cell,
)
from reportgen.document.locale import shortened
from reportgen.result.comparison import ClassChange

# Which classes got worse, in a sentence.

MOST_NAMED = 4


def fallen_classes(context: Context, name: str, changes: list[ClassChange]) -> str:
    """How many classes fell, and which of them by more than chance explains."""
    say = context.say
    fallen = sum((each.difference.value or 0) < 0 for each in changes)
    worse = [each.label for each in changes if each.difference.outcome == "worse"]
    named = (say("common.quoted", text=shortened(label)) for label in worse)
    return say(
        f"class_changes.{'worse' if worse else 'by_chance' if fallen else 'none_fell'}",
        model=name,
        metric=context.names.metric(changes[0].metric),
        fallen=fallen,
        total=len(changes),
        classes=say.listed(named, MOST_NAMED),
    )


def worse_classes(context: Context) -> str | None:
    """Page 1's sentence on the classes that got worse, for the foremost model that has any."""
    if not context.models:
        return None
    for name in dict.fromkeys([context.lineup.focus, *context.lineup.ranked]):
        changes = context.models[name].class_changes
        if changes and changes[0].difference.outcome == "worse":
            gravest = cell_id("class-change", name, changes[0].metric, changes[0].label)
            return linked(fallen_classes(context, name, changes), gravest)
    return None


PLACE = 130
MOST_MODELS = 3
MOST_CLASSES = 20
FEWEST_CLASSES = 10


def wanted(context: Context) -> bool:
    is_gated = any(gate.class_ and gate.is_paired for gate in context.result.gates)
    return is_gated or worse_classes(context) is not None


def section(context: Context) -> Section | None:
    by_model = context.lineup.those_with(lambda model: model.class_changes, MOST_MODELS)
    if not by_model:
        return None
    say = context.say
    tests = sum(len(model.class_changes or ()) for model in context.models.values())
    intro = say.joined(
        *(fallen_classes(context, name, changes) for name, changes in by_model.items()),
        say("class_changes.corrected", tests=tests),
        context.caveats.only_models([context.result.baseline, *by_model]),
    )
    blocks = present(
        lead_in(intro, id="class-changes-intro"),
        *(_figure(context, name, changes) for name, changes in by_model.items()),
    )
    return Section("class_changes", context.phrases.period_heading("class_changes.title"), blocks)


def _figure(context: Context, name: str, changes: list[ClassChange]) -> Figure:
    say, metric, baseline = context.say, changes[0].metric, context.result.baseline
    fallen = sum((each.difference.value or 0) < 0 for each in changes)
    shown = changes[: min(max(fallen, FEWEST_CLASSES), MOST_CLASSES)]
    reach = farthest_from_zero(each.difference for each in shown)
    colour, rows = context.lineup.pens[name].colour, []
    for each in shown:
        values = (context.models[m].per_class[each.label][metric].value for m in (baseline, name))
        change = estimate_cell(context, metric, each.difference, strong=True, signed=True)
        rows.append(
            [
                Cell(shortened(each.label, 40)),
                Cell(numbers.amount(context.data.counts[each.label])),
                *(Cell(context.format.number(metric, own)) for own in values),
                anchored(change, "class-change", name, metric, each.label),
                Cell(gauge=difference_gauge(each.difference, reach, colour)),
                status_cell(context, each.difference.outcome),
            ]
        )
    columns = [
        text_column(say("common.class")),
        rows_column(context, 8),
        Column(say("class_changes.before"), 9),
        Column(say("class_changes.after"), 9),
        Column(say("comparison.difference"), 17),
        Column(say("comparison.scale"), 20),
        Column(say("comparison.outcome"), 15.5),
    ]
    title = say(
        "class_changes.of_model", metric=context.names.metric(metric), model=name, baseline=baseline
    )
    caption = say.joined(
        context.format.about_intervals("class_changes.caption"),
        say("class_changes.shown", count=len(shown), total=len(changes))
        if len(shown) < len(changes)
        else None,
    )
    return Figure(title, caption, table=Table(columns, rows), id=block_id("class-changes", name))
