"""Counts the distinct texts of a column, so that each is interpreted once, not once a row."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

import narwhals as nw

from reportgen.config.job import Job
from reportgen.engines.engine import Engine, Frame, reduce
from reportgen.engines.prepared import ROWS
from reportgen.errors import InputError
from reportgen.prepare.context import PrepareContext
from reportgen.prepare.plan import PlannedColumn
from reportgen.prepare.vocabulary import Spellings
from reportgen.sources import limits
from reportgen.sources.spelling import slice_key


@dataclass(frozen=True)
class ClassSpellings:
    """The texts in the columns of class names, with the number of rows that hold each."""

    labels: Spellings
    predictions: Mapping[str, Spellings]  # by model
    on_any_row: Collection[str]  # the labels, also those of rows that were left out since


def count_spellings(
    engine: Engine, frame: Frame, column: str, most: int | None = None
) -> dict[str, float] | None:
    """The number of rows with each distinct text; None past `most`, or MAX_SPELLINGS, texts."""
    most = most or limits.MAX_SPELLINGS
    groups = reduce(engine, frame, [column], {ROWS: ("sum", nw.col(ROWS))}, most=most)
    return None if groups.height > most else dict(groups.drop_nulls().rows())


def count_class_spellings(context: PrepareContext, frame: Frame) -> ClassSpellings:
    """Counts the texts of the label and prediction columns. Refuses a column with too many."""
    plan = context.plan
    counts: dict[PlannedColumn, Spellings] = {}
    for column in dict.fromkeys(plan.class_columns):
        most = limits.MAX_LABEL_SETS if column.lists_classes else None
        spellings = count_spellings(context.engine, frame, column.alias, most)
        if spellings is None:
            raise too_many_classes(context.job, column)
        counts[column] = spellings
    return ClassSpellings(
        labels=counts[plan.label],
        predictions={name: counts[m.prediction] for name, m in plan.models.items() if m.prediction},
        on_any_row=[t for t in counts[plan.label] if not context.vocabulary.is_no_label(t)],
    )


def by_slice_key(spellings: Spellings) -> dict[str, dict[str, float]]:
    """The spellings of each slice, fold or sample, by its key."""
    groups: dict[str, dict[str, float]] = {}
    for text, rows in spellings.items():
        groups.setdefault(slice_key(text), {})[text] = rows
    return groups


def is_among(column: str, texts: list[str]) -> nw.Expr:
    """Whether the column holds one of the texts; false where it is null."""
    return nw.col(column).is_in(texts).fill_null(False)


def too_many_classes(job: Job, column: PlannedColumn) -> InputError:
    """The error for a label or prediction column with too many distinct values."""
    return job.refusal(
        column.column.key,
        f"{column} has more values than the limit of {limits.MAX_CLASSES:,} classes. "
        "Is it an id, or a score? If its cells list several classes, state `task: multilabel`.",
    )
