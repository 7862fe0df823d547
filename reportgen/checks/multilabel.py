"""Are several classes in a row being taken for one?"""

from reportgen.checks.context import CheckContext
from reportgen.checks.registry import ONE_CLASS_A_ROW, Evidence, Found, check
from reportgen.sources.lists import lists_among


@check(
    "looks-multilabel",
    item="average",
    severity="error",
    facts=("example", "lists", "total"),
    tasks=ONE_CLASS_A_ROW,
    explains=("few-examples", "imbalance", "prediction-not-a-class"),
)
def looks_multilabel(context: CheckContext) -> Found:
    """`lists` of the `total` classes list others. The commonest of them is the `example`."""
    data = context.data
    names = [data.classes[0], *data.pooled] if data.pooled else data.classes
    if context.config.classes:
        return
    if found := lists_among(names):
        example = max(found.names, key=lambda name: data.counts.get(name, 0))
        yield Evidence(facts={"example": example, "lists": len(found.names), "total": len(names)})
