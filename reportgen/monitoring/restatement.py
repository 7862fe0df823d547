"""When the files replace a stored period, and when the two disagree."""

from collections.abc import Mapping, Sequence
from datetime import date

from reportgen.config.monitor import Monitor
from reportgen.errors import InputError, listing, quoted
from reportgen.fields import PeriodStart
from reportgen.monitoring import periods
from reportgen.monitoring.history_schema import class_numbers
from reportgen.monitoring.record import PeriodRecord, PeriodSize
from reportgen.monitoring.timeline import Timeline
from reportgen.subsets import Partition


def is_whole(size: PeriodSize, stored: PeriodRecord | None) -> bool:
    """Whether the files hold at least as many of the period's rows and labels as the history."""
    return stored is None or (size.rows >= stored.rows and size.labelled >= stored.labelled)


def named_periods(
    names: Sequence[str], in_files: Mapping[date, PeriodSize], monitor: Monitor
) -> set[date]:
    """The periods that `--restate` names. Refuses one that the files do not hold."""
    starts = {periods.name_of(start, monitor.every): start for start in sorted(in_files)}
    for name in names:
        if name.strip().upper() not in starts:
            held = f"They hold {listing(list(starts)[::-1], 6)}." if starts else "They hold none."
            raise InputError(
                f"--restate {quoted(name)} names no {monitor.every} that has ended and has rows "
                f"in the files. {held} The history was left untouched."
            )
    return {starts[name.strip().upper()] for name in names}


def cut_short(
    by_period: Partition,
    in_files: Mapping[date, PeriodSize],
    overruled: Mapping[date, PeriodSize],
    timeline: Timeline,
) -> date | None:
    """The files' first period, if it looks like the tail of a stored one, as in a rolling log."""
    if len(in_files) < 2 or (first := min(in_files)) not in overruled:
        return None
    part = by_period.subset([PeriodStart.number(first)])
    numbers = class_numbers(timeline.schema, part.facts)
    fits = (
        timeline.task.could_be_part_of(part, model, stored, numbers)
        for model, stored in timeline.records[first].models.items()
        if model in timeline.references and not timeline.threshold_differs(stored, model)
    )
    return first if all(fits) else None
