"""mistakes.csv: the rows that a model gets wrong."""

import csv
import io
import re
from collections.abc import Sequence
from typing import Any

from reportgen.writers.formats import OutputFormat

FORMAT = OutputFormat("mistakes.csv", b"mistake_rank,mistakes_in_all,")
# A spreadsheet would run such a cell as a formula (OWASP, CSV Injection), unless it is a number.
FORMULA = re.compile(r"[\t\r\n]|\s*[-+=@\uff0d\uff0b\uff1d\uff20]")
NUMBER = re.compile(r"-[0-9]+(\.[0-9]+)?([eE][-+]?[0-9]+)?")


def write(columns: Sequence[tuple[str, Sequence[Any]]]) -> bytes:
    """CSV from (head, cells) pairs, in UTF-8 with the byte order mark that Excel needs."""
    text, heads = io.StringIO(), list[str]()
    for head, _ in columns:
        while head in heads:  # a copied column may be called `label`
            head += " (input)"
        heads.append(head)
    rows = zip(*(cells for _, cells in columns), strict=True)
    csv.writer(text).writerows(map(_as_text, row) for row in (heads, *rows))
    return text.getvalue().encode("utf-8-sig")


def _as_text(cell: object) -> object:
    if isinstance(cell, float):
        return f"{cell:.15g}"
    is_formula = isinstance(cell, str) and FORMULA.match(cell) and not NUMBER.fullmatch(cell)
    return f"'{cell}" if is_formula else cell
