"""The names and values of what monitoring watches, and of its slices."""

from collections.abc import Callable

from reportgen.document import numbers
from reportgen.document.context import Context
from reportgen.document.locale import shortened

# How the quantities that are not metrics are written.
FORMATS: dict[str, Callable[[float], str]] = {
    "rows": numbers.amount,
    "labelled_share": numbers.percent,
    "positive_rate": numbers.percent,
    "class_share": numbers.percent,
    "flagged_share": numbers.percent,
    "psi": numbers.decimal,
}


def quantity_name(context: Context, name: str) -> str:
    return (
        context.say(f"monitor.quantity.{name}") if name in FORMATS else context.names.metric(name)
    )


def quantity_value(context: Context, name: str, value: float | None) -> str:
    if value is None:
        return context.say("common.nothing")
    if name == "rows":
        value = max(0, round(value))
    return FORMATS[name](value) if name in FORMATS else context.format.number(name, value)


def slice_name(context: Context, column: str, value: str | None, longest: int = 40) -> str:
    """A slice as a label, as in "origin: LGA"."""
    text = context.names.group(value or "", longest)
    return context.say("common.labelled", label=shortened(column, longest), text=text)


def slice_clause(context: Context, column: str, value: str | None) -> str:
    """A slice within a sentence, as in "origin is LGA"."""
    key = "monitor.where.value" if value else "monitor.where.empty"
    return context.say(key, column=shortened(column, 40), value=shortened(value or "", 40))
