"""Finds the separator and the header from a file's first rows. Nothing else guesses at either."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import dropwhile, islice

import polars as pl

from reportgen.config.schema import Config
from reportgen.sources import limits
from reportgen.sources.formats.part import TablePart
from reportgen.sources.spelling import MISSING, PADDING, folded, tidy

# In the order of trust: a comma may be a decimal mark, and a space part of a name.
SEPARATORS = ("\t", ";", "|", ",", " ")
SAMPLE_ROWS = limits.MAX_TITLE_ROWS + 150
NUMBER = re.compile(r"[+-]?(\d[\d.,]*|[.,]\d+)(e[+-]?\d+)?\s?%?")
RULE = re.compile(r"[: ]*---[-+: ]*")  # below the header, in Markdown and from SQL clients
VECTOR = re.compile(r"\[+[-+.,; e\d]+\]+")

TextRows = list[list[str]]


@dataclass(frozen=True)
class TableLayout:
    names: list[str]
    first_row: int  # where the data starts
    has_header: bool
    matched: int = 0  # how many of the wanted names the header holds


def split(lines: Iterable[str], separator: str, *, strict: bool = False) -> Iterator[list[str]]:
    csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_LINE_CHARACTERS))
    if separator == " ":
        lines = (line.replace("\t", " ").strip(" \r\n") + "\n" for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def find_separator(
    text: str, wanted: Collection[str], header: bool | int | None, stated: str | None
) -> tuple[str, TableLayout, TextRows]:
    """The separator that best fits a file's first lines, with the layout and rows it gives."""
    declared = re.match(r'"?sep=(.)"?[,;\t]*\r?\n', text, re.IGNORECASE)
    if declared:
        text = "#" + text.replace('"', "", declared[0].count('"'))
    elif not stated and _holds_a_vector_a_line(text):
        stated = "|"  # one that no vector holds
    options = []
    for separator in [stated] if stated else [declared[1]] if declared else SEPARATORS:
        rows: TextRows = []
        with suppress(csv.Error):  # the sample may end inside a quoted cell
            rows.extend(islice(split(io.StringIO(text), separator), SAMPLE_ROWS))
        options.append((separator, find_header(rows, wanted, header, separator), rows))
    return max(options, key=lambda option: _separator_rank(*option))


def _holds_a_vector_a_line(text: str) -> bool:
    lines = [line for line in map(folded, text.splitlines()) if line and line[0] != "#"]
    vectors = sum(VECTOR.fullmatch(line) is not None for line in lines)
    return vectors > 0 and vectors >= len(lines) / 2


def _separator_rank(separator: str, layout: TableLayout, rows: TextRows) -> tuple[int, bool, int]:
    below = [row for row in rows[layout.first_row :] if _filled(row)]
    agreeing = sum(len(row) == len(layout.names) for row in below)
    titled = layout.first_row > _first_row(rows, separator) + layout.has_header
    is_table = len(layout.names) > 1 and agreeing >= len(below) / 2
    return layout.matched, is_table and not (titled and separator == " "), agreeing


def find_header(
    rows: TextRows, wanted: Collection[str], header: bool | int | None, separator: str = ""
) -> TableLayout:
    """Finds the header among the first rows: below any titles, or absent."""
    first = _first_row(rows, separator)
    if first == len(rows):
        return TableLayout([], 0, has_header=False)
    names = {folded(name) for name in wanted}
    positions = {str(number) for number in range(1, len(rows[first]) + 1)}
    is_by_position = header is False or (header is None and names and names <= positions)
    if not is_by_position and _follows_commented_header(rows, first, separator):
        first -= 1
    if header is False or (header is None and names <= positions and _all_numbers(rows[first])):
        width = len(rows[first])
        # In one column an empty line is a missing value, even the first.
        start = 0 if width == 1 and not any(map(_filled, rows[:first])) else first
        numbered = [str(number) for number in range(1, width + 1)]
        return TableLayout(numbered, start, False, len(names & positions))
    if header is None or header is True:
        # A name such as `1` may be a value too, and so cannot point to the header.
        at = _header_row(rows, first, {n for n in names if not NUMBER.fullmatch(n)}, header)
    else:
        at = min(header, len(rows)) - 1
    start = at + 1 + any(RULE.fullmatch("".join(row)) for row in rows[at + 1 : at + 2])
    cells = _fitted(_names(rows[at]), rows[start:], separator)
    return TableLayout(cells, start, True, len(names & set(map(folded, cells))))


def _header_row(rows: TextRows, first: int, names: set[str], header: bool | None) -> int:
    top = rows[: max(first, limits.MAX_TITLE_ROWS) + 1]
    hits = [len(names & set(map(folded, _names(row)))) for row in top]
    if max(hits):
        # A comment may mention the columns too.
        return hits.index(max(hits), first if max(hits) in hits[first:] else 0)
    if header and _all_numbers(rows[first]):
        return first
    # Titles and export details fill fewer cells than the table's rows do.
    usual = Counter(_filled(row) for row in rows[first:] if _filled(row)).most_common(1)[0][0]
    for at, row in enumerate(top[first:], first):
        unnamed_index = len(row) > 1 and not row[0].strip()
        if _filled(row) + unnamed_index >= usual and not row[0].rstrip().endswith((":", "：")):
            holds_numbers = any(NUMBER.fullmatch(folded(cell)) for cell in row)
            above = max((n for n in range(first, at) if _filled(rows[n])), default=at)
            # A row of data: the header is the narrower row above it.
            return above if holds_numbers and not _is_title(rows, above, at) else at
    return first


def _is_title(rows: TextRows, above: int, at: int) -> bool:
    return above < at - 1 and _filled(rows[above]) == 1 < _filled(rows[at])


def _fitted(names: list[str], below: TextRows, separator: str) -> list[str]:
    """The header's names, adjusted for a trailing separator, R's row names or numpy's `#`."""
    below = [row for row in below if _filled(row)]
    if separator == " " and names[:1] == ["#"] and all(len(row) < len(names) for row in below):
        return names[1:]  # numpy's `#` is no column
    if below and all(len(row) == len(names) + 1 for row in below):
        if not any(row[-1].strip() for row in below):
            return [*names, ""]
        distinct = len({row[0] for row in below}) == len(below)
        if separator in ("\t", " ") and distinct and all(row[0].isdecimal() for row in below):
            return ["", *names]
    return names


def _names(row: list[str]) -> list[str]:
    """A header row's tidied cells, without the `# ` that numpy writes before the first."""
    names = [tidy(cell) for cell in row]
    return [names[0].removeprefix("# "), *names[1:]] if names else []


def _first_row(rows: TextRows, separator: str) -> int:
    """The first row that is neither empty nor a comment."""
    filled = [at for at, row in enumerate(rows) if _filled(row)]
    body = list(
        dropwhile(lambda row: row[0].startswith(("#", "```")), map(rows.__getitem__, filled))
    )
    if not body:
        return filled[0] if filled else len(rows)
    return next(at for at in filled if not _is_comment(rows[at], body, separator))


def _is_comment(row: list[str], body: TextRows, separator: str) -> bool:
    """Whether the row is a comment, and not data that starts with `#`, like `#N/A` or `#17`."""
    line = (separator or ",").join(row)
    if line.lower().startswith(("#sep=", "```")):
        return True
    if not line.startswith("#") or folded(row[0]) in MISSING:
        return False
    if len(row) != len(body[0]):
        return True
    if any(below[0].startswith("#") and folded(below[0]) not in MISSING for below in body):
        return False
    is_above_numbers = len(row) == 1 and _all_numbers(body[0]) and not line.endswith(("!", "?"))
    return f"{line} ".startswith(("# ", "##")) or is_above_numbers


def _follows_commented_header(rows: TextRows, first: int, separator: str) -> bool:
    """Whether the last comment names the columns, as numpy's header does."""
    above = rows[first - 1] if first else []
    if not above or not above[0].startswith("#") or above[0].lower().startswith("#sep="):
        return False
    widths = {len(above), len(above) - (separator == " " and above[0] == "#")}
    holds_numbers = any(NUMBER.fullmatch(folded(cell)) for cell in rows[first])
    return holds_numbers and len(rows[first]) in widths - {1}


def _filled(row: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


def _all_numbers(row: list[str]) -> bool:
    cells = [folded(cell) for cell in row]
    return bool(cells[0]) and all(
        NUMBER.fullmatch(cell) or VECTOR.fullmatch(cell) or cell in MISSING for cell in cells
    )


# The rows of totals that a spreadsheet puts below a table.

CAPTION = re.compile(
    r"((grand )?totals?|sum|average|mean|summe|gesamt|合计|总计|总和|平均值?|合計|總計):?"
)


def totals_rows(part: TablePart, config: Config) -> list[int]:
    """The indices of the last rows that are totals: numbers after a caption such as `Total`."""
    classes = {folded(name) for name in (*config.classes, config.positive_label or "")}
    found = []
    for row in reversed(part.last_rows()):
        filled = [(at, folded(cell)) for at, cell in enumerate(row) if folded(cell) not in MISSING]
        if not filled or not all(NUMBER.fullmatch(cell) for _, cell in filled[1:]):
            break
        at, caption = filled[0]
        if at >= len(part.names) or caption in classes or not CAPTION.fullmatch(caption):
            break
        cells = pl.col(str(at)).str.normalize("NFKC").str.strip_chars(PADDING).str.to_lowercase()
        alike = part.scan().with_row_index("row").filter(cells == caption).select("row").head(2)
        rows = alike.collect(engine="streaming")["row"].to_list()
        if len(rows) != 1:
            break
        found += rows
    return found
