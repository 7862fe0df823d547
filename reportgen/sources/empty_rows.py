"""Rows with nothing in them, which exports leave below and among the others."""

import polars as pl

from reportgen.engines.engine import ROW
from reportgen.errors import InputError, quoted
from reportgen.sources.formats.part import TablePart
from reportgen.sources.spelling import PADDING
from reportgen.sources.stacks import PART_SPAN, Stack


def without_empty_rows(
    rows: pl.LazyFrame, stack: Stack, used: set[int], *, by_position: bool
) -> pl.LazyFrame:
    """Drops the rows of `rows`, a scan of `stack`, in which every cell is empty.

    `used` has the positions of the columns that are read. Empty rows stay where they stand for
    missing values: in a table of one column (in a sheet, up to its last value), and in a typed file
    whose rows are paired `by_position`.
    """
    part = stack.parts[stack.first]
    everything = rows.collect_schema()
    schema = {name: everything[name] for name in map(str, range(len(part.names)))}
    filled = [
        pl.col(name).str.strip_chars(PADDING).ne("").fill_null(False)
        if kind == pl.String
        else pl.col(name).is_not_null()
        for name, kind in schema.items()
    ]
    is_filled = pl.any_horizontal(filled)
    if part.is_sheet and len(filled) == 1:  # an empty line above the last value is a missing one
        if len(stack.parts) > 1:
            last = pl.col(ROW).filter(is_filled).max()
            return rows.filter(pl.col(ROW) <= last.over(pl.col(ROW) // PART_SPAN))
        end = rows.filter(is_filled).select(pl.col(ROW).max()).collect(engine="streaming").item()
        return rows.filter(pl.lit(False) if end is None else pl.col(ROW) <= end)
    if part.is_sheet:
        # This reads every column, without which Polars overlooks over-long rows, and drops
        # the rows between two stray quotes.
        plainly = [pl.col(name).is_not_null() for name, kind in schema.items() if kind.is_float()]
        if plainly:  # which spares nearly all rows the search for padding
            is_filled = pl.when(plainly[0]).then(True).otherwise(is_filled)
        return rows.filter(is_filled)
    if by_position or len(filled) == 1:
        return rows
    in_use = [filled[position] for position in used if position < len(filled)]
    suspects = rows.filter(~pl.any_horizontal(in_use or filled)).select(pl.len())
    return rows.filter(is_filled) if suspects.collect(engine="streaming").item() else rows


def refuse_note_below(part: TablePart) -> None:
    """Refuses a table of several columns whose last line has a single cell.

    For multilabel tables, where a footnote would otherwise be read as a row that lists no class.
    """
    for row in part.last_rows()[-1:]:
        if len(row) == 1 < len(part.names):
            raise InputError(
                f"{part.name} ends with {quoted(row[0])} alone on a line. If it is a note, remove "
                "it. If it is a row with no class, give it all its separators."
            )
