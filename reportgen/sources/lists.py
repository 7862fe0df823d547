"""Lists of class names, as they are written in one cell."""

import json
import re
from collections.abc import Collection
from typing import NamedTuple

from reportgen.sources.spelling import PADDING, class_key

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
