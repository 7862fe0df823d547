"""Small files that are alike are scanned as one stack, since each scan costs milliseconds."""

from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass

import polars as pl

from reportgen.core.errors import InputError, quoted
from reportgen.engines.engine import ROW
from reportgen.sources.formats.part import PATH, TablePart
from reportgen.sources.spelling import PADDING

PART_SPAN = 1 << 40  # ROW is the part's number times this, plus the row within the part
# Numbering the rows of each part holds the whole stack in memory.
MAX_STACK_BYTES = 16_000_000
PartitionValues = Mapping[str, str | None]


@dataclass(frozen=True)
class Stack:
    """Consecutive parts with the same columns, by their numbers. Often there is only one."""

    parts: dict[int, TablePart]
    partitions: dict[int, PartitionValues]

    @property
    def first(self) -> int:
        return next(iter(self.parts))

    def count(self) -> int:
        if self.parts[self.first].is_sheet:
            return int(self._stored(()).select(pl.len()).collect().item())
        # Small Parquet files may hold more rows between them than Polars' 32 bits can count.
        return sum(part.stored_rows() for part in self.parts.values())

    def scan(self, floats: Collection[int] = ()) -> pl.LazyFrame:
        """ROW, the parts' own columns, and after them those that their folders' names add."""
        rows = self._stored(floats)
        if len(self.parts) == 1:
            start = pl.col(ROW).cast(pl.Int64) + self.first * PART_SPAN
            rows = rows.with_row_index(ROW).with_columns(start)
        else:
            starts = {str(part.path): number * PART_SPAN for number, part in self.parts.items()}
            start = pl.col(PATH).replace_strict(starts, return_dtype=pl.Int64)
            row = start + pl.int_range(pl.len(), dtype=pl.Int64).over(PATH)
            rows = rows.with_columns(row.alias(ROW)).drop(PATH)
        return rows.with_columns(self.partition_columns())

    def partition_columns(self) -> list[pl.Expr]:
        added = enumerate(self.partitions[self.first], len(self.parts[self.first].names))
        return [self._partition_column(name).alias(str(at)) for at, name in added]

    def _stored(self, floats: Collection[int]) -> pl.LazyFrame:
        first, *others = self.parts.values()
        return first.scan_with(others, floats) if others else first.scan(floats)

    def _partition_column(self, name: str) -> pl.Expr:
        values = {number: partition[name] for number, partition in self.partitions.items()}
        if len(set(values.values())) == 1:
            return pl.lit(values[self.first], pl.String)
        return (pl.col(ROW) // PART_SPAN).replace_strict(values, return_dtype=pl.String)


def stacked(parts: Mapping[int, TablePart], partitions: Sequence[PartitionValues]) -> list[Stack]:
    """The parts in their order, in as few stacks as they allow."""
    stacks: list[Stack] = []
    previous: Hashable = None
    size = 0
    for number, part in parts.items():
        own_size = part.path.stat().st_size if part.path else 0
        key = (part.layout_key(), *partitions[number]) if part.path else None
        if key is None or key != previous or size + own_size > MAX_STACK_BYTES:
            stacks.append(Stack({}, {}))
            size = 0
        stacks[-1].parts[number], stacks[-1].partitions[number] = part, partitions[number]
        previous, size = key, size + own_size
    return stacks


# Rows with nothing in them, which exports leave below and among the others.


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
