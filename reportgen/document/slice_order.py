"""The order of slice values that have one of their own, such as age bands."""

import re
from collections.abc import Collection

from reportgen.config.groups import CROSS

Place = tuple[float, ...]

# A dash after a digit is the "to" of a range, and no minus.
NUMBER = re.compile(r"(?:(?<![\w.])[-−])?\d+(?:,\d{3}(?!\d))*(?:\.\d+)?")
THOUSANDS = {"k": 1e3, "m": 1e6, "万": 1e4}
BELOW = re.compile(r"^\W*[<≤]|\b(less|under|below|up to|younger)\b|以下|小于|不足|低于|未满")
LEVELS = (
    *("very low", "low", "medium", "moderate", "high", "very high"),
    *("mild", "severe", "small", "large", "低", "中", "高"),
)
RANKS = dict(zip(LEVELS, (0, 1, 2, 2, 3, 4, 1, 3, 1, 3, 1, 2, 3), strict=True))


def in_own_order(values: Collection[str], *, are_grades: bool = False) -> list[str]:
    """The values in rising order, with empty cells last; as given if they have no order."""
    parts = [value.split(CROSS) for value in values]
    if len({len(each) for each in parts}) != 1:
        parts = [[value] for value in values]
    ordered = [all(_place(text) for text in column if text) for column in zip(*parts, strict=True)]
    if not (any(ordered) or are_grades):
        return list(values)
    keys = {
        value: [
            (not text, _place(text) if has_order else (), text.casefold())
            for text, has_order in zip(texts, ordered, strict=True)
        ]
        for value, texts in zip(values, parts, strict=True)
    }
    return sorted(values, key=keys.__getitem__)


def _place(text: str) -> Place:
    """The text's sort key, from a rank word or the numbers in it; empty if it has neither."""
    text = text.casefold()
    if text in RANKS:
        return (RANKS[text],)
    numbers = [
        float(found[0].replace(",", "").replace("−", "-"))
        * THOUSANDS.get(re.split(r"[^a-z万]", text[found.end() :])[0], 1)
        for found in NUMBER.finditer(text)
    ]
    return (numbers[0], 0 if BELOW.search(text) else 1, *numbers[1:]) if numbers else ()
