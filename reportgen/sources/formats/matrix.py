"""A confusion matrix, read as a table with a line and a count for each of its cells."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from os.path import commonprefix
from typing import Literal

import polars as pl

from reportgen.config.inputs import MATRIX_COLUMNS
from reportgen.core.errors import InputError, listing, quoted
from reportgen.engines.engine import UNREADABLE, first_line
from reportgen.result.data import Input
from reportgen.sources import limits
from reportgen.sources.formats.layout import CAPTION, NUMBER
from reportgen.sources.formats.part import SourceRequest, TablePart
from reportgen.sources.spelling import as_number, class_key, folded, tidy
from reportgen.sources.words import LABEL, PREDICTION, SCORE, TRUTH, mentions, words_of

Axis = Literal["rows", "columns"]
NO_ROWS = ("", "-", ".", "·")  # as pivot tables and printouts show 0
MOST_UNPAIRED = 3  # classes that only one axis has, since they never occur or are never predicted


@dataclass(frozen=True)
class Matrix:
    captions: tuple[str, str]  # what the file calls the rows, and the columns
    rows: list[str]  # the names, as they are written
    columns: list[str]
    cells: list[list[str]]
    positions: list[int]  # of each row, in the file's table

    @property
    def row_classes(self) -> list[str]:
        return _without_caption(self.rows)[1]

    @property
    def column_classes(self) -> list[str]:
        return _without_caption(self.columns)[1]

    @property
    def is_plausible(self) -> bool:
        """Whether both axes name much the same classes, each once, and most cells are numbers."""
        rows, columns = (set(map(class_key, n)) for n in (self.row_classes, self.column_classes))
        are_distinct = (len(rows), len(columns)) == (len(self.rows), len(self.columns))
        are_alike = len(rows & columns) >= 2 and len(rows ^ columns) <= MOST_UNPAIRED
        numbers = sum(_is_number(cell) for row in self.cells for cell in row)
        return are_distinct and are_alike and numbers > len(rows) * len(columns) / 2

    @property
    def true_axis(self) -> Axis | None:
        """The axis of the true classes, if the captions or the corner say which it is."""
        of_rows, of_columns = _without_caption(self.rows)[0], _without_caption(self.columns)[0]
        if not (of_rows or of_columns):
            of_rows, of_columns = self.captions
        says: dict[Axis, bool] = {
            "rows": mentions(TRUTH, of_rows) or mentions(PREDICTION, of_columns),
            "columns": mentions(TRUTH, of_columns) or mentions(PREDICTION, of_rows),
        }
        axes = [axis for axis, is_said in says.items() if is_said]
        return axes[0] if len(axes) == 1 else None


def _is_number(cell: str) -> bool:
    return NUMBER.fullmatch(folded(cell)) is not None


def _without_caption(names: list[str]) -> tuple[str, list[str]]:
    """A start such as `pred_` or `Actual ` that all the names share, and the names without it."""
    shared = commonprefix(names)  # noqa: RUF071 (these are no paths)
    start = re.sub(r"[A-Za-z0-9]+$", "", shared) or shared
    if (mentions(TRUTH, start) or mentions(PREDICTION, start)) and start not in names:
        return start, [name.removeprefix(start).strip(" :：") for name in names]
    return "", names


def _corner_captions(corner: str) -> tuple[str, str]:
    r"""What the corner calls the rows, and the columns.

    >>> _corner_captions("actual\\predicted"), _corner_captions("Predicted → Actual ↓")
    (('actual', 'predicted'), ('actual', 'predicted'))
    """
    found = [m[0] for m in re.finditer(f"{TRUTH.pattern}|{PREDICTION.pattern}", words_of(corner))]
    first, second = [*found, "", ""][:2]
    # Whichever of the two marks comes first belongs to the first word.
    mark = re.search(
        r"(→|->|\bcol(?:umn)?s?\b|\bacross\b|列)|↓|\brows?\b|\bdown\b|行", folded(corner)
    )
    return (second, first) if mark and mark[1] else (first, second)


def matrix_in(part: TablePart, classes: Sequence[str] = ()) -> Matrix | None:
    """The table taken for a matrix, without its totals; None if it has not the shape of one.

    `classes` name the rows and columns of a matrix that holds only numbers.
    """
    if not 2 <= len(part.names) <= limits.MAX_CLASSES + 2:
        return None
    most = len(part.names) + MOST_UNPAIRED + limits.MAX_TITLE_ROWS
    head = part.scan().head(most).collect()
    if head.height == most or any(kind.is_nested() for kind in head.dtypes):
        return None
    texts = [["" if cell is None else tidy(str(cell)) for cell in row] for row in head.rows()]
    positions = [at for at, row in enumerate(texts) if any(row)]
    names = list(map(tidy, part.names)) if part.has_header else [""] * head.width
    kept = [at for at, name in enumerate(names) if name or any(row[at] for row in texts)]
    names, body = [names[at] for at in kept], [[texts[row][at] for at in kept] for row in positions]
    if len(names) < 2 or len(body) < 2:
        return None
    if part.has_header:
        return _with_header(names, body, positions)
    names = list(classes) or [str(number) for number in range(len(names))]
    if len(body) == len(body[0]) + 1 and _are_in_sequence(body[0]):
        names, body, positions = body[0], body[1:], positions[1:]
    is_square = len(names) == len(body) == len(body[0])
    return Matrix(("", ""), names, names, _filled(body), positions) if is_square else None


def _with_header(names: list[str], body: list[list[str]], positions: list[int]) -> Matrix | None:
    above, beside = _lone_caption(names), ""
    if above:  # a line over the columns' names, as in a spreadsheet
        names, body, positions = body[0], body[1:], positions[1:]
    if body[0][0] and (beside := _lone_caption(body[0])):  # as pandas prints a crosstab
        above, body, positions = above or names[0], body[1:], positions[1:]
    elif not names[0] and (beside := _lone_caption([row[0] for row in body])):
        names, body = names[1:], [row[1:] for row in body]
    if len(names) < 2 or len(body) < 2:
        return None
    corner, first, columns = names[0], [row[0] for row in body], names[1:]
    has_row_names = (
        any(mentions(words, corner) for words in (TRUTH, PREDICTION, LABEL, SCORE))
        or not corner
        or any(as_number(cell) is None for cell in first)
        or set(map(class_key, first)) >= set(map(class_key, columns))
    )
    if not has_row_names:
        are_roles = any(mentions(words, n) for words in (LABEL, PREDICTION, SCORE) for n in names)
        is_square = len(body) == len(names) and not are_roles
        return (
            Matrix((beside, above), names, names, _filled(body), positions) if is_square else None
        )
    are_words = all(as_number(name) is None for name in _without_caption(columns)[1])
    if not corner and are_words and len(first) == len(columns) and _are_in_sequence(first):
        first = _without_caption(columns)[1]  # the rows' numbers, as pandas and R write them
    captions = (beside, above) if beside or above else _corner_captions(corner)
    cells = _filled([row[1:] for row in body])
    return _without_totals(Matrix(captions, first, columns, cells, positions))


def _lone_caption(cells: list[str]) -> str:
    """The only filled cell of a line or column, if it names an axis, and not the class `true`."""
    text, *others = [cell for cell in cells if cell] or [""]
    is_axis = mentions(TRUTH, text) or mentions(PREDICTION, text)
    return text if is_axis and not others and class_key(text) != "1" else ""


def _are_in_sequence(names: list[str]) -> bool:
    return any(names == [str(start + n) for n in range(len(names))] for start in (0, 1))


def _filled(cells: list[list[str]]) -> list[list[str]]:
    return [["0" if cell in NO_ROWS else cell for cell in row] for row in cells]


def _without_totals(matrix: Matrix) -> Matrix:
    def is_total(name: str, across: list[str], lines: Sequence[Sequence[str]]) -> bool:
        """Whether each line ends in its sum, under a name that is no class."""
        if CAPTION.fullmatch(folded(name)):
            return True
        is_class = folded(name) != "all" and class_key(name) in map(class_key, across)
        numbers = ([as_number(cell) or 0 for cell in line] for line in lines)
        return not is_class and all(line[-1] == sum(line[:-1]) for line in numbers)

    rows = matrix.row_classes
    if is_total(matrix.column_classes[-1], rows, matrix.cells):
        cells = [row[:-1] for row in matrix.cells]
        matrix = replace(matrix, columns=matrix.columns[:-1], cells=cells)
    if is_total(rows[-1], matrix.column_classes, list(zip(*matrix.cells, strict=True))):
        matrix = replace(matrix, rows=matrix.rows[:-1], cells=matrix.cells[:-1])
    return matrix


class MatrixCells(TablePart):
    """The cells of a matrix, under the MATRIX_COLUMNS."""

    def __init__(self, part: TablePart, request: SourceRequest) -> None:
        config, key = request.job.config, ("labels", "matrix")
        try:
            matrix = matrix_in(part, config.classes)
        except UNREADABLE as error:
            if not part.repair():
                raise InputError(f"{part.name} cannot be read: {first_line(error)}.") from None
            matrix = matrix_in(part, config.classes)
        if matrix is None or not matrix.is_plausible:
            raise request.job.refusal(
                key,
                f"{part.name} is not a confusion matrix. Name the same classes in its first row "
                "and its first column, or give only a square of counts, in the order of `classes`.",
            )
        self._part, self._matrix = part, matrix
        self._refuse_bad_cells()
        self._refuse_other_spellings()
        pairs = [(row, column) for row in matrix.row_classes for column in matrix.column_classes]
        axes = list(zip(*pairs, strict=True))[:: 1 if config.labels.matrix == "rows" else -1]
        counts = [cell for row in matrix.cells for cell in row]
        frame = pl.LazyFrame(dict(zip(MATRIX_COLUMNS, (*axes, counts), strict=True)))
        super().__init__(part.name, MATRIX_COLUMNS, frame)

    def _refuse_bad_cells(self) -> None:
        for position, row in zip(self._matrix.positions, self._matrix.cells, strict=False):
            for cell in row:
                if not _is_number(cell) or "%" in cell or (as_number(cell) or 0) % 1:
                    raise InputError(
                        f"{self._part.location(position)}: {quoted(cell)} is not a number of "
                        "rows. Give whole counts, in plain digits, and not shares."
                    )

    def _refuse_other_spellings(self) -> None:
        """Refuses a class that only the rows have beside one that only the columns have."""
        axes = self._matrix.row_classes, self._matrix.column_classes
        rows, columns = ({class_key(name): name for name in axis} for axis in axes)
        in_rows = [name for key, name in rows.items() if key not in columns]
        in_columns = [name for key, name in columns.items() if key not in rows]
        if in_rows and in_columns:
            raise InputError(
                f"{self._part.name}: only the rows have {listing(in_rows)}, and only the columns "
                f"{listing(in_columns)}. Spell each class alike in both, or add a line of zeros."
            )

    def _position(self, row: int) -> int:
        return self._matrix.positions[row // len(self._matrix.columns)]

    def location(self, row: int) -> str:
        return self._part.location(self._position(row))

    def lines(self, rows: Sequence[int]) -> list[int]:
        return self._part.lines(list(map(self._position, rows)))

    def as_input(self, digest: str, rows: int) -> Input:
        return self._part.as_input(digest, len(self._matrix.rows))
