"""Picks the embedded engine for a job, by the memory that it needs and the machine allows."""

from collections.abc import Callable
from pathlib import Path

from reportgen.config.job import Job
from reportgen.engines import memory
from reportgen.engines.embedded import CountingEngine, InMemoryEngine, SpoolingEngine
from reportgen.errors import InputError
from reportgen.prepare.plan import ColumnPlan
from reportgen.sources import limits

# Bytes at the peak of a run, measured with `make bench`.
AT_START = 300 * limits.MEGABYTE
PER_ROW = 30
PER_VALUE = 20
PER_ID = 100
PER_MODEL_OF_MANY_CLASSES = 250  # each row's part in the averages, and the pooled ranking
PER_CLASS_OF_A_SET = 6
# Past this, the scores of many classes stay on disk even if there is room for them.
MOST_FOR_CLASS_SCORES = 1_500 * limits.MEGABYTE
USABLE_SHARE = 0.8
FEWEST_ROWS_TO_SPOOL = 10_000


def choose_engine(job: Job, plan: ColumnPlan, new_file: Callable[[], Path]) -> InMemoryEngine:
    """The quickest engine that fits. Only the one that counts gives other results."""

    def is_longer_than(rows: float) -> bool:
        rows = min(max(rows, FEWEST_ROWS_TO_SPOOL), limits.MAX_ROWS_IN_MEMORY)
        return any(each.table.is_longer_than(int(rows)) for each in plan.tables)

    room = USABLE_SHARE * (memory.allowed_bytes() or float("inf")) - AT_START
    class_scores = PER_VALUE * sum(len(model.scores) for model in plan.models.values())
    kept = _bytes_to_evaluate(plan)
    # The loaded tables are freed before the evaluation, unless mistakes are listed from them.
    evaluating, loading = kept + class_scores, _bytes_to_load(plan)
    whole = evaluating + loading if plan.carried else max(evaluating, loading)
    fitting = min(room / whole, MOST_FOR_CLASS_SCORES / max(class_scores, 1))
    if not (job.short_of_memory or is_longer_than(fitting)):
        return InMemoryEngine()
    if is_longer_than(limits.MAX_ROWS_IN_MEMORY):
        _refuse_too_many_rows(plan)
        return CountingEngine(new_file, job.progress)
    if job.short_of_memory or (job.short_of_memory is None and is_longer_than(room / kept)):
        return CountingEngine(new_file, job.progress, short_of_memory=True)
    return SpoolingEngine(new_file, job.progress)


def _bytes_to_load(plan: ColumnPlan) -> int:
    """Of each row, to read and join the tables in memory."""
    columns = (column for each in plan.tables for column in each.columns.values())
    return PER_ROW + sum(
        PER_ID if column.kind == "id" else PER_VALUE * (column.size or 1) for column in columns
    )


def _bytes_to_evaluate(plan: ColumnPlan) -> int:
    """Of each row, without the scores of many classes, which are needed only one at a time."""
    others = [plan.label, plan.weight, plan.count, plan.time, plan.sample, *plan.fold]
    values = len(plan.context) + sum(each is not None for each in others)
    total = PER_ROW + PER_VALUE * values + PER_ID * len(plan.cluster)
    for model in plan.models.values():
        total += PER_MODEL_OF_MANY_CLASSES if model.scores else PER_VALUE
    if plan.label.lists_classes:
        total += PER_CLASS_OF_A_SET * len(plan.classes_in_headers)
    return total


def _refuse_too_many_rows(plan: ColumnPlan) -> None:
    for table in (each.table for each in plan.tables):
        if table.is_longer_than(limits.MAX_ROWS):
            raise InputError(
                f"{table.name} has more rows than the limit of {limits.MAX_ROWS:,} for one "
                "machine. Use `engine: spark`."
            )
