"""Numbers as text. Rounding may blur a value, but never changes what it seems to say."""

from collections.abc import Callable
from functools import wraps
from itertools import combinations
from math import ceil, floor, log10
from typing import Concatenate, ParamSpec

DECIMALS = 3
MINUS = "−"
Options = ParamSpec("Options")


class Number(str):
    """A printed number that keeps its value, so that a spreadsheet can tell it from a name."""

    value: float
    spread: str  # the number after its ±, if it has one


class Range(str):
    """A printed interval or range that keeps its ends."""

    ends: tuple[str, str]


def printed(text: str, value: float, spread: str = "") -> str:
    """The text, as a `Number` with this value."""
    number = Number(text)
    number.value, number.spread = value, spread
    return number


def printed_range(text: str, low: str, high: str) -> str:
    """The text, as a `Range` between two printed numbers."""
    both = Range(text)
    both.ends = low, high
    return both


def _keeping_value(
    text_of: Callable[Concatenate[float, Options], str],
) -> Callable[Concatenate[float, Options], str]:
    @wraps(text_of)
    def number_of(value: float, /, *args: Options.args, **kwargs: Options.kwargs) -> str:
        return printed(text_of(value, *args, **kwargs), value)

    return number_of


@_keeping_value
def decimal(value: float, digits: int = DECIMALS) -> str:
    """The value to `digits` decimals, or more where it would otherwise round to 0 or 1.

    >>> decimal(0.71428), decimal(0.9997), decimal(-0.00004)
    ('0.714', '0.9997', '−0.00004')
    """
    if 0 < abs(value) < 1e-7:
        return _with_minus(f"{value:.0e}")
    while digits < 17 and round(abs(value), digits) in (0, 1) and abs(value) not in (0, 1):
        if abs(abs(value) - 1) < 1e-12:  # the noise of floating point, not a shortfall
            break
        digits += 1
    return _with_minus(f"{value + 0.0:,.{digits}f}")


@_keeping_value
def percent(share: float) -> str:
    digits = 1
    while digits < 10 and round(share * 100, digits) in (0, 100) and 1e-12 < share < 1 - 1e-12:
        digits += 1
    return _with_minus(f"{share * 100:,.{0 if share in (0, 1) else digits}f}%")


@_keeping_value
def amount(value: float) -> str:
    """A count, a sum of weights or a cost: whole numbers exactly, others to about four figures."""
    if value == round(value) or abs(value) >= 1000:
        return _with_minus(f"{round(value):,}")
    return _significant(value, 4)


@_keeping_value
def ratio(value: float) -> str:
    return amount(round(value, 1) if 1 <= value < 100 else float(f"{value:.3g}"))


@_keeping_value
def exact(value: float) -> str:
    """A number that the author typed, such as a limit."""
    return _with_minus(f"{value:,.12g}")


@_keeping_value
def threshold(value: float) -> str:
    """In full when it is short, else to four figures that stay clear of 1."""
    if float(f"{value:.6g}") == value:
        return exact(value)
    if 0.99 < value < 1:
        return decimal(value, min(16, 2 - floor(log10(1 - value))))
    return _significant(value, 6 if abs(value) >= 100 else 4)


@_keeping_value
def p_value(value: float) -> str:
    return "<0.001" if value < 0.001 else decimal(value, digits_apart(value, 0.05))


@_keeping_value
def about(value: float) -> str:
    """An estimate of a count, to two figures."""
    return amount(float(f"{value:.2g}"))


@_keeping_value
def compact(value: float) -> str:
    """An amount in about four characters: 987, 1.3k, 45k, 120M."""
    if value < 999.5:
        return amount(round(value) if value >= 10 else float(f"{value:.2g}"))
    for suffix in "kMBT":
        value /= 1000
        if value < 999.5:
            return (f"{value:.1f}" if value < 9.95 else f"{value:.0f}") + suffix
    return f"{value:.0f}T"


def at_most(bound: float) -> str:
    """An upper bound, rounded up to two figures so that it still holds."""
    if bound <= 0:
        return "0"
    step = 10.0 ** (floor(log10(bound)) - 1)
    return _significant(ceil(bound / step - 1e-9) * step, 2)


def with_sign(text: str, value: float) -> str:
    return printed(f"+{text}", value) if value > 0 else text


def digits_apart(*values: float | None, least: int = DECIMALS) -> int:
    """The fewest decimals at which the values that differ also look different."""
    pairs = list(combinations({value for value in values if value is not None}, 2))
    for digits in range(least, 17):
        if all(round(a, digits) != round(b, digits) for a, b in pairs):
            return digits
    return 17


def digits_against(value: float, limit: float, *, passed: bool, least: int = DECIMALS) -> int:
    """The fewest decimals at which a value is seen to be on its own side of a limit."""
    for digits in range(least, 17):
        shown = round(value, digits)
        if (shown - limit) * (value - limit) > 0 or (shown == limit and passed):
            return digits
    return 17


def _significant(value: float, figures: int) -> str:
    if abs(value) < 1e-6:
        return _with_minus(f"{value:.{figures}g}")
    digits = max(0, figures - 1 - floor(log10(abs(value))))
    text = f"{value:,.{digits}f}"
    return _with_minus(text.rstrip("0").rstrip(".") if digits else text)


def _with_minus(text: str) -> str:
    return MINUS + text[1:] if text.startswith("-") else text
