"""Which classes got worse, in a sentence."""

from reportgen.document.context import Context
from reportgen.document.locale import shortened
from reportgen.result.class_changes import ClassChange

MOST_NAMED = 4


def fallen_classes(context: Context, name: str, changes: list[ClassChange]) -> str:
    """How many classes fell, and which of them by more than chance explains."""
    say = context.say
    fallen = sum((each.difference.value or 0) < 0 for each in changes)
    worse = [each.label for each in changes if each.difference.outcome == "worse"]
    named = (say("common.quoted", text=shortened(label, 24)) for label in worse)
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
            return fallen_classes(context, name, changes)
    return None
