"""Whether the config and the files agree with the history, and when they replace a period of it."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date

import numpy as np

from reportgen.config.job import Job
from reportgen.config.monitor import Monitor
from reportgen.core.errors import InputError, listing, quoted
from reportgen.core.weights import Floats, Ints
from reportgen.monitoring import periods
from reportgen.monitoring.history.records import UNNAMED, Owner
from reportgen.monitoring.monitored_task import MonitoredTask, monitored_task
from reportgen.monitoring.record import (
    NEGATIVE,
    POSITIVE,
    UNKNOWN,
    HistorySchema,
    ModelRecord,
    PeriodRecord,
    PeriodSize,
    PooledCounts,
)
from reportgen.monitoring.timeline import Timeline
from reportgen.prepare.load import read_sample
from reportgen.sample.facts import Facts
from reportgen.sample.fields import PeriodStart
from reportgen.sample.partition import Partition
from reportgen.sample.rows import Sample
from reportgen.sources.spelling import class_key
from reportgen.tasks.binary.decision_rule import DecisionRule
from reportgen.tasks.registry import TASKS
from reportgen.tasks.task import Settings

# Checks the config against the history, and aligns the files' classes with the history's.


def _refusal(job: Job, key: str, was: object, now: object) -> InputError:
    return job.refusal(
        ("monitor", "history"),
        f"this history was made with {key} {quoted(was)}, and now it is {quoted(now)}. "
        "Change it back, or name a new history file.",
    )


def require_same_settings(job: Job, monitor: Monitor, schema: HistorySchema) -> None:
    for key in ("every", "timezone"):
        if getattr(schema, key) != getattr(monitor, key):
            raise _refusal(job, key, getattr(schema, key), getattr(monitor, key))
    stated, was = job.config.positive_label, schema.positive_class
    if was is not None and stated and class_key(stated) != class_key(was):
        raise _refusal(job, "positive_label", was, stated)


def owner_of(job: Job, monitor: Monitor) -> Owner:
    """What tells this monitor from another. Its files may change from run to run."""
    columns = {
        name: each.model_dump_json(include={"score", "scores", "prediction"})
        for name, each in job.config.models.items()
    }
    return Owner(
        name=monitor.name or UNNAMED,
        label_column=str(job.config.labels.column),
        models={name: hashlib.sha256(text.encode()).hexdigest() for name, text in columns.items()},
    )


def why_not_owner(job: Job, monitor: Monitor, owner: Owner | None) -> str | None:
    """Why the history is another monitor's, and what to do; None if it is this one's."""
    own = owner_of(job, monitor)
    if owner is None or monitor.name == owner.name:
        return None
    if owner.name != UNNAMED:
        return (
            f"this history belongs to the monitor {quoted(owner.name)}. Give this one a history of "
            "its own. To rename a monitor, name a new history and run once with --import-history."
        )
    shares_a_model = own.models.keys() & owner.models or {*own.models.values()} & {
        *owner.models.values()
    }
    if shares_a_model and own.label_column == owner.label_column:
        return None
    return (
        "this history belongs to a monitor with other labels or models. Give this one a history "
        f"of its own. If it is the same monitor, run it once with `name: {UNNAMED}`."
    )


def read_with_known_classes(job: Job, schema: HistorySchema | None, last: date) -> Sample:
    """Reads the files up to the period `last`, with the history's classes if they lack some."""
    if schema is None:
        return read_sample(job, last)

    def with_settings(**changes: object) -> Job:
        return replace(job, config=job.config.model_copy(update=changes))

    monitored = monitored_task(schema, Settings.of(job.config))
    task = job.config.task or monitored.read_as
    known = (schema.classes[0], *schema.pooled) if schema.pooled else tuple(schema.classes)
    try:
        sample = read_sample(with_settings(task=task), last)
    except InputError as error:
        if job.config.classes:
            raise
        try:
            return read_sample(with_settings(task=task, classes=known), last)
        except InputError:
            raise error from None
    # A class that no label of these files has is still a valid answer.
    found, keys = sample.facts.pooled or sample.facts.classes, set(map(class_key, known))
    lacking = keys - set(map(class_key, (*found, *sample.facts.classes)))
    if job.config.classes or not (lacking and monitored.needs_every_class(sample.facts)):
        return sample
    new = (name for name in found if class_key(name) not in keys)
    return read_sample(with_settings(task=task, classes=(*known, *new)), last)


def extended_schema(
    job: Job, monitor: Monitor, stored: HistorySchema | None, facts: Facts
) -> HistorySchema:
    """The history's schema, with any class that is new added at the end."""
    classes = list(facts.classes)[:: -1 if facts.positive else 1]
    if stored is None:
        return HistorySchema(
            task=facts.task,
            classes=classes,
            pooled=list(facts.pooled),
            unaveraged=facts.unaveraged_classes or None,
            every=monitor.every,
            timezone=monitor.timezone,
        )
    require_same_settings(job, monitor, stored)
    if stored.task != facts.task:
        raise _refusal(job, "the classes", listing(stored.classes), listing(classes))
    was, now = stored.unaveraged or [], facts.unaveraged_classes
    if set(map(class_key, was)) != set(map(class_key, now)):
        raise _refusal(job, "average_without", f"[{', '.join(was)}]", f"[{', '.join(now)}]")
    if (positive := stored.positive_class) is not None:
        if class_key(classes[0]) != class_key(positive):
            raise _refusal(job, "positive_label", positive, classes[0])
        return stored
    # A class that these files spell as the history does cannot also stand for another spelling.
    taken = {class_key(name) for name in stored.classes if name in classes}
    respelt = set(map(class_key, stored.classes)) - taken
    new = [
        each for each in classes if each not in stored.classes and class_key(each) not in respelt
    ]
    return stored.replacing(classes=[*stored.classes, *new])


def class_numbers(schema: HistorySchema, facts: Facts) -> Ints:
    """The schema's number for each of the sample's classes; index -1 keeps "no label"."""
    if facts.positive is not None:
        return np.array([facts.positive, 1 - facts.positive, UNKNOWN])
    numbers = {class_key(name): n for n, name in enumerate(schema.classes)}
    exact = {name: n for n, name in enumerate(schema.classes)}
    return np.array(
        [*(exact.get(name, numbers[class_key(name)]) for name in facts.classes), UNKNOWN]
    )


# When the files replace a stored period, and when the two disagree.


def is_whole(size: PeriodSize, stored: PeriodRecord | None) -> bool:
    """Whether the files hold at least as many of the period's rows and labels as the history."""
    return stored is None or (size.rows >= stored.rows and size.labelled >= stored.labelled)


def means_all(name: str) -> bool:
    return name.strip().lower() == "all"


def named_periods(
    names: Sequence[str], in_files: Mapping[date, PeriodSize], monitor: Monitor
) -> set[date]:
    """The periods that `--restate` names, apart from `all`. Refuses one that the files lack."""
    names = [name for name in names if not means_all(name)]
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


# Whether the files still hold the outputs that a period was stored with.
#
# The history has no rows, only counts in bins of the score. So the files' rows are counted in the
# same bins: late rows and late labels can add to a count, but only other scores take from one.

BINS = 20
# Scores that were binned past memory, or saved with fewer digits, move a few rows across an edge.
TOLERATED = 0.01  # of the rows
ROUNDING = 1e-6  # relative; that of single precision


@dataclass(frozen=True)
class Recount:
    """One model's rows in like cells: as the history has them, and as the files do."""

    stored: Floats  # by label or outcome, with "no label" last, then by bin or answer
    now: Floats
    has_same_labels: bool  # as many of each class

    def lost(self) -> float:
        """The share of the stored rows that the files no longer have.

        >>> Recount(np.array([[5, 5]]), np.array([[9, 3]]), False).lost()
        0.2
        """
        # With other labels, a row's outcome may have changed though its score has not.
        change = self.stored - self.now
        lost = change if self.has_same_labels else change.sum(axis=0)
        return float(lost.clip(0).sum() / (self.stored.sum() or 1))

    def gained(self) -> float:
        """The share of the files' rows that the history never had."""
        return float((self.now - self.stored).sum(axis=0).clip(0).sum() / (self.now.sum() or 1))


def rescored_models(part: Sample, stored: PeriodRecord, task: MonitoredTask) -> list[str]:
    """The models whose outputs in `part`, a whole period, are not those that were stored."""
    return [
        model
        for model, recounts in _recounts(part, stored, task).items()
        if recounts and all(each.lost() > TOLERATED for each in recounts)
    ]


def is_remainder(part: Sample, stored: PeriodRecord, task: MonitoredTask) -> bool:
    """Whether `part` has only outputs that were stored, as the end of a period in a rolling log."""
    return all(
        not recounts or any(each.gained() <= TOLERATED for each in recounts)
        for recounts in _recounts(part, stored, task).values()
    )


def _recounts(part: Sample, stored: PeriodRecord, task: MonitoredTask) -> dict[str, list[Recount]]:
    """For each model, the ways in which the files could agree with the history."""
    known = {name: [stored.models[name]] for name in part.facts.outputs if name in stored.models}
    # With no name in common, the first model must be one of the stored ones under a new name.
    candidates = known or {next(iter(part.facts.outputs)): list(stored.models.values())}
    return {
        model: [recount for own in records for recount in _of_model(part, model, own, task)]
        for model, records in candidates.items()
    }


def _of_model(part: Sample, model: str, own: ModelRecord, task: MonitoredTask) -> list[Recount]:
    has_scores = part.facts.outputs[model].scores != "none"
    if has_scores != (own.scores != "none"):
        return []
    numbers = class_numbers(task.schema, part.facts)
    if not has_scores:
        return [_of_answers(part, model, own, task, numbers)]
    then = PooledCounts.of([own.binned])
    if not len(then.value):
        return []
    threshold = DecisionRule.of(model, own.threshold).threshold
    rows, scores, is_positive = TASKS[part.facts.task].main_scores(part, model, threshold)
    outcome = np.where(rows.label == UNKNOWN, UNKNOWN, np.where(is_positive, POSITIVE, NEGATIVE))

    order = np.argsort(then.value)
    passed = np.cumsum(then.counts.rows[order])
    places = np.searchsorted(passed, np.arange(1, BINS) * passed[-1] / BINS)
    edges = np.unique(then.value[order][places])
    size = len(edges) + 1

    def table(cells: Ints) -> Floats:
        return rows.weights.by(outcome % 3 * size + cells, 3 * size).rows.reshape(3, size)

    cells = then.outcome % 3 * size + np.searchsorted(edges, then.value, "right")
    stored = then.counts.by(cells, 3 * size).rows.reshape(3, size)
    tables = (
        table(np.searchsorted(each, scores, "right"))
        for each in (edges, edges * (1 - ROUNDING * np.sign(edges)))
    )
    return [Recount(stored, now, _have_same_labels(stored, now)) for now in tables]


def _of_answers(
    part: Sample, model: str, own: ModelRecord, task: MonitoredTask, numbers: Ints
) -> Recount:
    decisions, sets = task.decisions(part, model, own.threshold, numbers)
    records = own, own.replacing(decisions=decisions, label_sets=sets)
    if sets is not None:  # each record numbers its sets anew, so only the classes compare
        stored, now = (task.answers([each]).rows[None] for each in records)
        return Recount(stored, now, has_same_labels=False)
    size = len(task.schema.classes) + 2
    tables = (PooledCounts.of([each.decisions]) for each in records)
    stored, now = (
        each.counts.by(
            each.outcome % size * size + each.value.astype(np.intp) % size, size**2
        ).rows.reshape(size, size)
        for each in tables
    )
    return Recount(stored, now, _have_same_labels(stored, now))


def _have_same_labels(stored: Floats, now: Floats) -> bool:
    return bool(np.array_equal(stored.sum(axis=1), now.sum(axis=1)))
