"""Rows that count more than once: a file that is there twice, and copies of whole lines."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
import polars as pl

from reportgen.config.job import Job
from reportgen.prepare.plan import ColumnPlan, PlannedColumn, TablePlan
from reportgen.result.data import Input

# Refuses two files of one source that have the same bytes.

# What tells equal files apart: a partition's value, and the number that Spark gives each part.
PLACE_IN_TABLE = re.compile(r"[^/]*=[^/]*/|part-\d{5}")


def refuse_copied_files(job: Job, tables: Sequence[Sequence[Input]]) -> None:
    """Raises an InputError if a file of the labels, the first of `tables`, is a copy of another.

    Files that are paired by position are copies only if their partners are too, since two folds
    may well have the same labels. Files of one row may be equal by chance.
    """
    if len({len(files) for files in tables}) > 1:
        return
    seen: dict[object, str] = {}
    for file, *partners in zip(*tables, strict=True):
        if file.sha256 is None or file.rows < 2:
            continue
        key = (*(each.sha256 for each in (file, *partners)), *PLACE_IN_TABLE.findall(file.path))
        if key in seen:
            raise job.refusal(
                ("labels", "file"),
                f"{seen[key]} and {file.path} have the same content, so every row in them would "
                "count twice. Remove one, or leave it out of `file`.",
            )
        seen[key] = file.path


# Picks the columns by which a copy of a line is told from a line that is merely like it.

MAX_COLUMNS_SEEN = 50
MAX_OTHER_COLUMNS = 3
MIN_VALUES, MIN_WHOLE_VALUES = 10, 100
MIN_STEPS_PER_VALUE = 20  # on so fine a scale, under 3% of the rows tie by chance


@dataclass(frozen=True)
class LineColumns:
    """The columns that stand for a whole line."""

    continuous: PlannedColumn
    aliases: list[str]  # that one, the outputs, and those of the others that vary most
    label: str  # its alias


# Whether these columns of a table may repeat between them, so that it is worth a search.
MayRepeat = Callable[[Sequence[tuple[TablePlan, str]]], bool]


def plan_line_columns(plan: ColumnPlan, may_repeat: MayRepeat) -> LineColumns | None:
    """Plans the columns by which copies of whole lines are recognised.

    None if no column besides the outputs is continuous, so that equal lines prove nothing.
    """
    if plan.tables[0].ids:  # these are refused if they repeat
        return None
    outputs = [
        *(each for each in (plan.label, plan.weight, plan.count) if each),
        *(each for m in plan.models.values() for each in (m.prediction, m.score) if each),
        *(column for m in plan.models.values() for column, _ in m.scores.values()),
    ]
    used = {(each.table_plan, each.column.name) for each in outputs}
    used |= {(each.table_plan, column.name) for each in outputs for _, column in each.indicators}
    unused = (
        (table_plan, name)
        for table_plan in plan.tables
        for name in table_plan.table.header.names
        if (table_plan, name) not in used
    )
    heads = {
        (table_plan, name): table_plan.table.head(name)
        for table_plan, name in islice(unused, MAX_COLUMNS_SEEN)
        if table_plan.table.is_in_every_part(name)
    }
    by_variety = sorted(heads, key=lambda column: -heads[column].n_unique())
    continuous = next((column for column in by_variety if is_continuous(heads[column])), None)
    if continuous is None:
        return None
    others = [column for column in by_variety if column != continuous][:MAX_OTHER_COLUMNS]
    scores = [(m.score.table_plan, m.score.column.name) for m in plan.models.values() if m.score]
    if not may_repeat([continuous, *scores[:1], *others]):
        return None
    taken = [each.take(name, "id", ("labels", "hint")) for each, name in (continuous, *others)]
    answers = [m.prediction.alias for m in plan.models.values() if m.prediction]
    answers += [alias for m in plan.models.values() for alias in m.score_aliases[:2]]
    aliases = dict.fromkeys([*(each.alias for each in taken), *answers])
    aliases.pop(plan.label.alias, None)  # a prediction column may be the label's own
    return LineColumns(taken[0], list(aliases), plan.label.alias)


def is_continuous(head: pl.Series) -> bool:
    """Whether these are numbers on so fine a scale that two rows seldom have the same one.

    >>> [is_continuous(pl.Series(np.arange(20) * step)) for step in (37.13, 0.1)]
    [True, False]
    """
    if head.dtype == pl.String:
        head = head.str.strip_chars().str.replace(",", ".", literal=True)
    elif not head.dtype.is_numeric():
        return False
    values = np.unique(head.cast(pl.Float64, strict=False).drop_nulls().to_numpy())
    values = values[np.abs(values) < 1e15]
    if len(values) < MIN_VALUES:
        return False
    decimals = next((d for d in range(9) if np.allclose(values.round(d), values, 1e-12, 0)), 9)
    steps = np.ptp(values) * 10.0**decimals
    is_code = not decimals and len(values) < MIN_WHOLE_VALUES
    return bool(steps >= MIN_STEPS_PER_VALUE * len(values)) and not is_code


def sample_has_copies(columns: Sequence[tuple[TablePlan, str]], lines: int) -> bool:
    """Whether some lines agree in the first two of these columns, in a sample of all the table."""
    table_plan = columns[0][0]
    names = [n for each, n in columns if each is table_plan and each.table.is_in_every_part(n)]
    return bool(table_plan.table.lowest_hashes(names[:2], lines).is_duplicated().any())


def start_with_copies(columns: Sequence[tuple[TablePlan, str]], lines: int) -> bool:
    """Whether some of the first lines agree in all these columns. It reads as few as it can."""
    first: dict[str, pl.Series] = {}
    for at, (table_plan, name) in enumerate(columns):
        first[str(at)] = table_plan.table.first_values(name, lines)
        shortest = min(map(len, first.values()))
        frame = pl.DataFrame({key: values.head(shortest) for key, values in first.items()})
        if not frame.filter(pl.col("0").is_not_null()).is_duplicated().any():
            return False
    return True
