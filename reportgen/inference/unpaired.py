"""The difference between two estimates from separate rows."""

import math

from reportgen.estimate import Estimate, undefined


def unpaired_difference(before: Estimate, after: Estimate) -> Estimate:
    """`after` minus `before`, with an interval made from their own two, whatever their method.

    It is undefined if either is, and has no interval if either has none.

    Zou and Donner (2008), Construction of confidence limits about effect measures.

    >>> before, after = Estimate(value=10, low=7, high=13), Estimate(value=30, low=26, high=34)
    >>> found = unpaired_difference(before, after)
    >>> found.low, found.high  # 20 ± √(3² + 4²)
    (15.0, 25.0)
    """
    if before.value is None or after.value is None:
        return undefined(after.reason or before.reason or "no-labels")
    value = after.value - before.value
    if before.low is None or before.high is None or after.low is None or after.high is None:
        return Estimate(value=value)
    return Estimate(
        value=value,
        low=value - math.hypot(after.value - after.low, before.high - before.value),
        high=value + math.hypot(after.high - after.value, before.value - before.low),
    )
