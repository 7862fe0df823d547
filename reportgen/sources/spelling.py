"""When two texts mean the same class or the same column."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from functools import cache, lru_cache

# Spaces, and the invisible characters that copying and fixed-width exports leave behind.
PADDING = " \t\r\n\x00\u00a0\u2009\u200b\u202f\u3000\ufeff"
MISSING = ("", "na", "n/a", "nan", "none", "null", "#n/a", "<na>", "\\n")

_NUMBER = re.compile(r"[+-]?([0-9]{1,40}\.?[0-9]{0,40}|\.[0-9]{1,40})(e[+-]?[0-9]{1,2})?")
_TRUTH = {"true": "1", "false": "0"}


def tidy(text: str) -> str:
    """The text as it is shown: composed (NFC), with no padding."""
    return unicodedata.normalize("NFC", text).strip(PADDING)


@lru_cache(maxsize=1 << 16)
def folded(text: str) -> str:
    """The text for comparing: with no padding, letter case or full-width forms."""
    return unicodedata.normalize("NFKC", text).strip(PADDING).casefold()


def as_number(text: str) -> Fraction | None:
    """The exact number that the text spells, or None."""
    plain = re.sub(r",(0{1,2})$", r".\1", folded(text))
    return Fraction(plain) if _NUMBER.fullmatch(plain) else None


@lru_cache(maxsize=1 << 16)
def class_key(text: str) -> str:
    """A key that is equal for all spellings of one class, such as `1`, `1.0` and `TRUE`."""
    number = as_number(text)
    if number is None:
        return _TRUTH.get(folded(text), folded(text))
    # The space keeps 0.5 apart from a class that is called `1/2`.
    return str(number) if number.denominator == 1 else f" {number}"


def slice_key(text: str) -> str:
    """A key that is equal for all spellings of one slice value, such as `1` and `1.0`.

    It is stricter than `class_key`: versions 2.1 and 2.10, or stores 01 and 1, are two slices.
    """
    return re.sub(r"^(-?[0-9]+)[.,]0+$", r"\1", folded(text))


def sort_key(name: str) -> tuple[bool, Fraction, str, str]:
    """Sorts numbers by value, then other names alphabetically."""
    number = as_number(name)
    return number is None, number or Fraction(), folded(name), name


def commonest(spellings: Iterable[tuple[str, float]]) -> str:
    """The spelling with the most rows, from pairs of a spelling and its rows."""
    rows: Counter[str] = Counter()
    for spelling, count in spellings:
        rows[tidy(spelling)] += int(count)
    return min(rows, key=lambda spelling: (-rows[spelling], spelling))


class TableHeader:
    """Column names, looked up despite letter case and surrounding spaces.

    `are_twins` says whether the columns at two positions hold the same values in every row.
    """

    def __init__(
        self, names: Sequence[str], are_twins: Callable[[int, int], bool] = lambda *_: False
    ) -> None:
        self._are_twins = cache(are_twins)
        self.names = [tidy(name) for name in names]
        self._positions: dict[str, list[int]] = {}
        for position, name in enumerate(self.names):
            self._positions.setdefault(folded(name), []).append(position)

    def matching(self, name: str) -> list[int]:
        """The positions of the columns with this name, from 0.

        Exact matches hide those that differ in case. If all hold the same values, only the first is
        given.
        """
        alike = self._positions.get(folded(name), [])
        found = [position for position in alike if self.names[position] == tidy(name)] or alike
        return found[:1] if all(self._are_twins(found[0], at) for at in found[1:]) else found


def pattern_of(scores: str) -> re.Pattern[str]:
    """A regular expression that captures the class from a name like `p_{class}`.

    >>> pattern_of("p_{class}").fullmatch("P_cat")[1]
    'cat'
    """
    before, _, after = scores.strip().partition("{class}")
    return re.compile(f"{re.escape(before)}(.+){re.escape(after)}", re.IGNORECASE)
