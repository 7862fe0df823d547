"""When two texts mean the same class or the same column."""

import json
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from fractions import Fraction
from functools import cache, lru_cache
from typing import NamedTuple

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

    def paths(self) -> list[str]:
        """The paths into the nested columns."""
        return []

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


# Lists of class names, as they are written in one cell.

LIST_MARK = "\x1f"  # a real list comes as text, with this before each item
SEPARATORS = ("|", ";", ",", "；", "，", "、")  # those that are seldom part of a name
WEAK_SEPARATORS = (" ", "+", "/")
BRACKETS = ("[]", "()", "{}")
QUOTED = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\"""")
ESCAPE = re.compile(r"""((?:\\u[0-9a-fA-F]{4})+)|\\x([0-9a-f]{2})|\\(['"\\/])""")
NUMPY_SCALAR = re.compile(rf"np\.\w+\(({QUOTED.pattern}|[^()]*)\)")
PYTHON_SET = re.compile(r"(?:frozen)?set\((?:\{(.*)\})?\)", re.DOTALL)
DECIMAL = re.compile(r"\d+,(5|25|75)|\d+/\d")  # half marks, and fractions


class Lists(NamedTuple):
    """The cells that list several classes, and the separator that splits them."""

    names: list[str]
    separator: str | None  # None: they are in brackets


def names_in(text: str, separator: str | None) -> list[str]:
    """The class names in one cell, written as a bracketed list or split at `separator`.

    >>> names_in("['cat', 'dog']", None), names_in("cat | dog", "|")
    (['cat', 'dog'], ['cat', 'dog'])
    """
    text = text.strip(PADDING)
    if text.startswith(LIST_MARK):
        items = text.split(LIST_MARK)
    elif is_bracketed(text):
        items = _items(_without_types(text)[1:-1], separator)
    else:
        items = text.split(separator) if separator else [text]
    return [name for item in items if (name := item.strip(PADDING))]


def is_bracketed(text: str) -> bool:
    """Whether it is written as Python, JSON or SQL write a list."""
    text = _without_types(text)
    return text[:1] + text[-1:] in BRACKETS and not QUOTED.sub("", text[1:]).count(text[0])


def _without_types(text: str) -> str:
    """Rewrites Python's `set()` as `{}`, and NumPy's `np.int64(1)` as `1`."""
    if "(" not in text:
        return text
    if found := PYTHON_SET.fullmatch(text):
        text = f"{{{found[1] or ''}}}"
    return NUMPY_SCALAR.sub(r"\1", text) if text[0] in "[({" else text


def _items(inside: str, separator: str | None) -> list[str]:
    if not QUOTED.sub("", inside).strip(", \n"):
        return list(map(_unquoted, QUOTED.findall(inside)))
    if re.fullmatch(r"[\d.\s]+", inside):  # numpy prints numbers with only spaces between them
        return inside.split()
    # PostgreSQL quotes only the items that need it, and an apostrophe alone opens no quotes.
    mark = re.escape("," if "," in inside else separator or ",")
    items = re.findall(rf"(?s)\s*(?:({QUOTED.pattern})\s*|(.*?))(?:{mark}|$)", inside)
    return [_unquoted(quoted) if quoted else bare for quoted, bare in items]


def _unquoted(item: str) -> str:
    def meant(escape: re.Match[str]) -> str:
        if escape[1]:  # as JSON writes all but ASCII; half a surrogate pair stays as it is written
            return str(json.loads(f'"{escape[1]}"')).encode(errors="backslashreplace").decode()
        return chr(int(escape[2], 16)) if escape[2] else escape[3]

    return ESCAPE.sub(meant, item[1:-1])


def lists_among(names: Collection[str]) -> Lists | None:
    """Finds the labels that are lists of other labels, or None if there are none.

    Of the possible separators, it takes the one that gives the most such lists.

    >>> lists_among(["cat", "dog", "cat|dog"])
    Lists(names=['cat|dog'], separator='|')
    """
    found = []
    for separator in (None, *SEPARATORS, *WEAK_SEPARATORS):
        keys = {name: set(map(class_key, names_in(name, separator))) for name in names}
        alone = {key for each in keys.values() if len(each) == 1 for key in each}
        lists = [name for name, each in keys.items() if len(each) > 1 and each <= alone]
        is_enough = len(lists) > (2 if separator in WEAK_SEPARATORS else 0)
        if is_enough and not all(map(DECIMAL.fullmatch, lists)):
            found.append(Lists(lists, separator))
    return max(found, key=lambda each: len(each.names), default=None)


def multilabel_hint(names: Collection[str]) -> str:
    """A sentence that suggests `task: multilabel` if some names are lists, or else ""."""
    found = lists_among(names)
    if not found:
        return ""
    split = f' and labels.split: "{found.separator}"' if found.separator else ""
    return f" Some labels are lists of others. For those, state `task: multilabel`{split}."
