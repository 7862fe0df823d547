"""Findings from the columns that the config does not name."""

from reportgen.checks.context import CheckContext
from reportgen.checks.registry import Evidence, Found, check


@check(
    "training-rows-included",
    item=None,
    severity="error",
    facts=("column", "value", "rows", "share", "others"),
)
def training_rows_included(context: CheckContext) -> Found:
    """`others` are the column's other values."""
    if training := context.data.hints.training:
        yield Evidence(facts=training.model_dump() | {"share": training.rows / context.data.rows})


@check("groups-pooled", item=None, severity="warning", facts=("column", "values", "count"))
def groups_pooled(context: CheckContext) -> Found:
    if pooled := context.data.hints.pooled:
        yield Evidence(facts=pooled.model_dump() | {"count": len(pooled.values)})


@check(
    "rows-repeated",
    item=None,
    severity="warning",
    facts=("column", "lines", "units"),
    echoes=("groups-pooled",),
)
def rows_repeated(context: CheckContext) -> Found:
    """The column has `units` distinct values on the `lines` that were looked at."""
    if repeated := context.data.hints.repeated:
        yield Evidence(facts=repeated.model_dump())
