"""Thresholds and edges that are easy to read and to type."""

from decimal import ROUND_FLOOR, Decimal


def shortest_decimal(above: float, up_to: float) -> float:
    """The number with the fewest digits in (above, up_to].

    >>> shortest_decimal(0.4172, 0.4391)
    0.43
    """
    exact = Decimal(repr(up_to))
    for digits in range(1, 17):
        rounded = float(
            exact.quantize(Decimal(1).scaleb(exact.adjusted() - digits + 1), ROUND_FLOOR)
        )
        if rounded > above:
            return rounded + 0.0
    return up_to
