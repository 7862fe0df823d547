"""One run of the monitor: read the history and the files, compute, then write the history once."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import partial
from typing import get_args

from reportgen.config.job import Job
from reportgen.config.monitor import Monitor
from reportgen.core.errors import InputError
from reportgen.core.estimate import Estimate, undefined
from reportgen.core.weights import WeightedCounts
from reportgen.evaluation.description import describe
from reportgen.evaluation.gates.cases import Decisions, stored_cases, with_gated_cases
from reportgen.evaluation.review import evaluate_models
from reportgen.evaluation.suitability import require_suitable
from reportgen.evaluation.summary import summarise
from reportgen.evaluation.unlabelled import with_unlabelled_rows
from reportgen.inference.intervals import proportion
from reportgen.metrics.registry import split_name
from reportgen.monitoring import periods
from reportgen.monitoring.blind_spots import BlindSpots, alert_in
from reportgen.monitoring.history.agreement import (
    cut_short,
    extended_schema,
    is_remainder,
    is_whole,
    means_all,
    named_periods,
    owner_of,
    read_with_known_classes,
    require_same_settings,
    rescored_models,
    why_not_owner,
)
from reportgen.monitoring.history.records import UNNAMED, History
from reportgen.monitoring.history.store import locked_history, read_history
from reportgen.monitoring.incidents import EarlierRuns, with_open_alerts
from reportgen.monitoring.monitored_task import MonitoredTask, monitored_task
from reportgen.monitoring.newest_gates import NewestPeriod
from reportgen.monitoring.overview import overview
from reportgen.monitoring.record import ModelRecord, PeriodRecord, PeriodSize, size_of
from reportgen.monitoring.recording import PeriodDetails, record_of
from reportgen.monitoring.reference import ReferenceRows
from reportgen.monitoring.stored_sample import STORED_MODEL
from reportgen.monitoring.timeline import Timeline
from reportgen.result.cases import Bound, GatedCases
from reportgen.result.data import Input, RowAccount
from reportgen.result.judgement import GateKind
from reportgen.result.model import ModelResult
from reportgen.result.monitoring import Monitoring
from reportgen.result.report import Evaluation
from reportgen.sample.facts import Facts
from reportgen.sample.fields import Field, IsLabelled, PeriodStart
from reportgen.sample.partition import Partition
from reportgen.sample.rows import (
    GroupedRows,
    Sample,
    judged_rows,
    reported_rows,
    scored_rows,
    tuning_rows,
    without_ignored,
)
from reportgen.sources.spelling import class_key
from reportgen.tasks.binary.decision_rule import BY_PREDICTION
from reportgen.tasks.designs import SampleView
from reportgen.tasks.registry import TASKS
from reportgen.tasks.task import Settings

# The evaluation of a period whose rows are gone: its stored metrics, with no curves or slices.


def evaluation_from_history(timeline: Timeline, start: date | None) -> Evaluation:
    """If the record cannot speak for the present config, this is empty and no gate passes."""
    schema, settings, config = timeline.schema, timeline.settings, timeline.settings.config
    record = timeline.records[start] if start else None
    own = record.models if record and record.level == settings.confidence.level else {}
    if not all(
        name in own and own[name].metrics and not timeline.threshold_differs(own[name], name)
        for name in config.models
    ):
        record, own = None, {}
    rows, labelled = (record.rows, record.labelled) if record else (0, 0)
    keys = {class_key(name): index for index, name in enumerate(schema.classes)}
    gated = [gate.class_ for gate in config.gates if gate.class_]
    # A class that the history does not list by name is pooled into the second of two.
    named = {name: keys.get(class_key(name), 1) for name in gated}

    def sample_of(*records: ModelRecord) -> Sample:
        stored = timeline.task.stored_sample(records)
        return replace(stored, facts=replace(stored.facts, named=named))

    sample = sample_of(*list(own.values())[:1])
    decisions = {name: Decisions(sample_of(own[name]), STORED_MODEL, BY_PREDICTION) for name in own}
    data = describe(sample, RowAccount(read=rows, unlabelled=rows - labelled), config)
    models = {name: _model(own[name], timeline.task) for name in config.models if own}
    summary = summarise(models, data, TASKS[schema.task], settings) if models else None
    return Evaluation(
        task=schema.task,
        data=data,
        baseline=config.baseline_model,
        summary=summary.replacing(runner_up=None) if summary else None,
        models=models,
        gated_cases=[
            _with_lost_rows(each, record, settings)
            for each in stored_cases(config, decisions)
            if record
        ],
    )


def _with_lost_rows(counted: GatedCases, record: PeriodRecord, settings: Settings) -> GatedCases:
    """Adds the worst cases over the period's unscored and unlabelled rows.

    The history has only their number. That bounds a rate of unweighted rows, and nothing else.
    """
    config, counts = settings.config, counted.counts
    gate, lost = config.gates[counted.gate], record.unscored
    unscored = 0 if "rows-unscored" in config.acknowledge else lost.labelled
    unlabelled = record.rows - record.labelled + lost.rows - lost.labelled
    is_weighted = record.models[counted.model].decisions.weight is not None

    def bounds(rows: int, in_all: int) -> dict[str, Bound] | None:
        worst: dict[str, Estimate | None] = dict.fromkeys(get_args(GateKind))
        if counts and counts.rows and not is_weighted:
            for kind, most in (("min", counts.counted), ("max", counts.counted + in_all)):
                sides = WeightedCounts.unweighted([most, counts.rows + in_all - most])
                worst[kind] = proportion(sides[0], sides[1], settings.confidence)
        limits = (kind for kind in worst if rows and getattr(gate, kind) is not None)
        return {kind: Bound(rows=rows, worst=worst[kind]) for kind in limits} or None

    if "labels-not-random" in config.acknowledge:
        unlabelled = 0
    return counted.replacing(
        unscored=bounds(unscored, unscored), unchecked=bounds(unlabelled, unscored + unlabelled)
    )


def _model(record: ModelRecord, task: MonitoredTask) -> ModelResult:
    measured = task.stored_sample([record]).measure(task.settings)
    result = measured.result()
    # Scores were measured exactly when the rows were there. Costs and beta may have changed since,
    # so what the counts give is worked out anew.
    kept = {
        name: each
        for name, each in record.metrics.items()
        if not task.settings.metrics[name].needs_costs
    }
    per_class = {
        label: {
            name: each
            if task.settings.metrics[name].needs == "predictions"
            else undefined("rows-gone")
            for name, each in metrics.items()
        }
        for label, metrics in result.per_class.items()
    }
    return result.replacing(
        scores=record.scores,
        threshold=record.threshold,
        metrics=kept | measured.count_estimates,
        per_class=per_class,
    )


MAX_PERIODS = 10_000


@dataclass(frozen=True)
class Monitored:
    evaluation: Evaluation
    inputs: tuple[Input, ...]
    monitoring: Monitoring


@dataclass(frozen=True)
class FilePeriods:
    """What the input files hold of the periods that had ended by `as_of`."""

    as_of: date
    sample: Sample
    by_period: Partition
    sizes: Mapping[date, PeriodSize]  # of those that have rows
    restated: Collection[date]  # those that replace the history's, whatever it holds
    restates_all: bool

    def part(self, start: date) -> Sample:
        return self.by_period.subset([PeriodStart.number(start)])


@dataclass(frozen=True)
class Intake:
    """Which of the files' periods to record. For the others, the history's record stays."""

    taken: dict[date, PeriodSize]
    restated: set[date]  # those of them that the user has put in place of the history's
    rescored: dict[date, list[str]]  # the models whose stored outputs the files contradict

    @classmethod
    def of(cls, files: FilePeriods, history: History, task: MonitoredTask) -> "Intake":
        stored, restated = history.periods, set(files.restated)
        if files.restates_all and files.sizes:
            first, *later = sorted(files.sizes)
            # A rolling log may begin in the middle of a period, which is then no replacement.
            is_cut = (
                bool(later) and first in stored and files.sizes[first].rows < stored[first].rows
            )
            is_cut = is_cut and is_remainder(files.part(first), stored[first], task)
            restated |= {*later} if is_cut else {first, *later}
        whole = [s for s, size in files.sizes.items() if is_whole(size, stored.get(s))]
        rescored = {
            start: models
            for start in whole
            if start in stored and start not in restated
            if (models := rescored_models(files.part(start), stored[start], task))
        }
        wanted = {*restated, *whole} - rescored.keys()
        return cls({s: size for s, size in files.sizes.items() if s in wanted}, restated, rescored)


def monitor_settings(job: Job) -> Monitor:
    """The config's monitor section, or a refusal that says how to add one."""
    if job.config.monitor is None:
        example = "monitor: {time: scored_at, every: week, reference: 4}"
        raise job.refusal((), f"there is no monitor section. Add one, such as `{example}`.")
    return job.config.monitor


def run_monitor(
    job: Job,
    as_of: date,
    *,
    record: bool,
    restate: Sequence[str] = (),
    repeating: Monitoring | None = None,
) -> Monitored:
    """Evaluates the periods that had ended by `as_of`, and looks for changes.

    Without `record`, the history is read but not written. The periods named in `restate` are taken
    from the files, whatever the history holds. `repeating` is an earlier run's result, which then
    says what had been told before it.
    """
    history = read_history(job)
    if record:
        _require_own(job, history)
    files = _read_files(job, history, as_of, restate)
    if not record:
        monitored, _ = compute_run(job, files, history, repeating)
        return monitored
    # The lock is not held while the files are read, so another run may have written meanwhile.
    with locked_history(job) as locked:
        _require_own(job, locked.history)
        monitored, updated = compute_run(job, files, locked.history)
        locked.write(updated)
    return monitored


def _require_own(job: Job, history: History) -> None:
    if problem := why_not_owner(job, monitor_settings(job), history.owner):
        raise job.refusal(("monitor", "history"), problem)


def _claimed(job: Job, history: History, intake: Intake) -> History:
    """The history as this monitor's. Other scores may be another monitor's, and claim nothing."""
    owner = owner_of(job, monitor_settings(job))
    if not intake.rescored:
        return replace(history, owner=owner)
    if history.owner and history.owner.name != owner.name:
        raise job.refusal(
            ("monitor", "history"),
            "this history holds other scores, from a monitor with no name. Give this one a history "
            f"of its own. If it is the same monitor, run it once with `name: {UNNAMED}` and "
            "--restate all.",
        )
    return history


def _read_files(job: Job, history: History, as_of: date, restate: Sequence[str]) -> FilePeriods:
    monitor = monitor_settings(job)
    if history.schema:
        require_same_settings(job, monitor, history.schema)
    last = periods.last_ended(as_of, monitor.every)
    sample = read_with_known_classes(replace(job, as_of=as_of), history.schema, last)
    require_suitable(job, sample.facts)
    by_period = Partition(reported_rows(sample), PeriodStart())
    sizes = _ended_periods(by_period, last)
    if not history.periods:  # refuse before the lock makes an empty file
        _reference_of(sizes, job, as_of)
    restated = named_periods(restate, sizes, monitor)
    return FilePeriods(as_of, sample, by_period, sizes, restated, any(map(means_all, restate)))


def compute_run(
    job: Job, files: FilePeriods, history: History, repeating: Monitoring | None = None
) -> tuple[Monitored, History]:
    """The run's result, and the history as it should be afterwards. Stores and changes nothing."""
    schema = extended_schema(job, monitor_settings(job), history.schema, files.sample.facts)
    task = monitored_task(schema, Settings.of(job.config))
    intake = Intake.of(files, history, task)
    sample, taken = files.sample, intake.taken
    timeline, updated = _brought_up_to_date(job, files, history, intake, task)
    if repeating:
        earlier = EarlierRuns.in_report(repeating)
    else:
        updated = _claimed(job, updated, intake)
        earlier = EarlierRuns.in_history(history, timeline, intake.restated)
    judged = timeline.judged
    if judged in taken and all(m.metrics for m in timeline.records[judged].models.values()):
        evaluation = _evaluate_period(sample, judged, timeline, job)
    else:
        evaluation = evaluation_from_history(timeline, judged)
    newest, record = max(timeline.records.items())
    if newest != judged or (newest in taken and record.labelled < record.rows):
        rows = _rows_of(sample, newest) if newest in taken else None
        thresholds = {name: each.threshold for name, each in timeline.references.items()}
        evaluation = NewestPeriod(
            timeline.name(newest), rows, thresholds, evaluation, job
        ).added_to_review()
    if sample.facts.short_of_memory:  # even if the judged period came from the history
        evaluation = evaluation.replacing(data=evaluation.data.replacing(short_of_memory=True))
    job.progress("Looking for changes")
    overruled = {
        start: size
        for start, size in files.sizes.items()
        if start not in taken and start not in intake.rescored
    }
    tail = cut_short(files.by_period, files.sizes, overruled, timeline)
    unwatched = BlindSpots(timeline, overruled, tail, sample.facts.gaps)
    differs = {"cause": "history_differs", "metric": "scores", "current": True}
    rescored = [
        (start, alert_in(timeline, start, "no_data", model=model, **differs))
        for start, models in intake.rescored.items()
        for model in models
    ]
    is_new = timeline.monitor.history is not None and history.schema is None
    monitoring = overview(
        timeline, taken, evaluation.summary, unwatched, rescored, earlier
    ).replacing(new_history=is_new)
    updated = with_open_alerts(updated, monitoring, timeline)
    return Monitored(evaluation, sample.facts.inputs, monitoring), updated


@dataclass(frozen=True)
class _PartlyLabelled(SampleView):
    """A period whose gates must allow for its unlabelled rows, as those of a review do."""

    @property
    def facts(self) -> Facts:
        return replace(self.whole.facts, has_unlabelled=True)

    def grouped_rows(self, *fields: Field) -> GroupedRows:
        return self.whole.grouped_rows(*fields)


def _rows_of(everything: Sample, start: date) -> Sample:
    """A period's rows, whatever they lack."""
    return judged_rows(everything).subset(PeriodStart(), [PeriodStart.number(start)])


def _evaluate_period(everything: Sample, start: date, timeline: Timeline, job: Job) -> Evaluation:
    period = _rows_of(everything, start)
    labelled, task = period.subset(IsLabelled(), [True]), TASKS[everything.facts.task]
    own = {
        name: task.measure(
            scored_rows(labelled, name),
            name,
            timeline.settings,
            threshold=reference.threshold,
            tuning=tuning_rows(everything, name),
        )
        for name, reference in timeline.references.items()
    }
    measured, shared = own, scored_rows(labelled)
    if everything.facts.unscored_models:
        measured = {name: each.on(shared) for name, each in own.items()}
    account = everything.facts.period_accounts[start]
    rows = _PartlyLabelled(without_ignored(period)) if account.unlabelled else period
    review = with_unlabelled_rows(evaluate_models(measured, rows, account, job), rows, measured)
    return with_gated_cases(review, rows, own, job)


def _ended_periods(by_period: Partition, last: date) -> dict[date, PeriodSize]:
    return {
        start: size
        for number, period in by_period.subsets()
        if (start := PeriodStart.day(number)) <= last and (size := size_of(period)).rows
    }


def _reference_of(sizes: Mapping[date, PeriodSize], job: Job, as_of: date) -> list[date]:
    monitor = monitor_settings(job)
    if not sizes:
        raise InputError(
            f"No {monitor.every} with rows had ended by {as_of}. "
            f"Check the times in {monitor.time!r}, or give a later --as-of."
        )
    first, last = min(sizes), max(sizes)
    if (as_of - first).days / periods.length(first, monitor.every) > MAX_PERIODS:
        raise job.refusal(
            ("monitor", "time"),
            f"from {first} to {as_of} is past the limit of {MAX_PERIODS:,} periods. "
            "Correct that earliest time, or choose a longer `every`.",
        )
    reference = periods.reference_periods(sorted(sizes), monitor)
    if not reference:
        raise job.refusal(
            ("monitor", "reference"),
            f"no {monitor.every} with rows lies in this range. "
            f"The periods that have ended start from {first} to {last}.",
        )
    return reference


def _brought_up_to_date(
    job: Job, files: FilePeriods, history: History, intake: Intake, task: MonitoredTask
) -> tuple[Timeline, History]:
    """The periods up to `as_of`, and the whole history with the files' periods in it."""
    monitor, schema, facts = monitor_settings(job), task.schema, files.sample.facts
    last, taken = periods.last_ended(files.as_of, monitor.every), intake.taken
    sizes = {start: each.size for start, each in history.periods.items() if start <= last} | taken
    fresh = {start: files.part(start) for start in taken}
    starts = _reference_of(sizes, job, files.as_of)
    if intake.restated.intersection(starts):  # its size may be the same, though its scores are not
        stale = {name: each.replacing(basis="") for name, each in history.references.items()}
        history = replace(history, references=stale)
    reference = ReferenceRows(
        job,
        files.sample,
        files.by_period,
        history,
        schema,
        {start: sizes[start] for start in starts},
        {start: fresh[start] for start in starts if start in fresh},
    )
    thresholds = {name: task.threshold(reference, name) for name in job.config.models}
    records = dict(history.periods)
    for start, part in fresh.items():
        job.progress(f"Evaluating {periods.name_of(start, monitor.every)}")
        record = record_of(start, part, sizes[start], thresholds, task)
        records[start] = _with_retired_models(record, history.periods.get(start))
    records |= PeriodDetails(records, fresh, starts, facts, monitor, task).added()
    references = {}
    for name, threshold in thresholds.items():
        own = [records[start].models[name] for start in starts if name in records[start].models]
        pooled = partial(task.pooled_metrics, own, threshold)
        references[name] = reference.record(name, threshold, pooled)
    updated = replace(history, schema=schema, periods=records)
    # A backfill from inside the reference must not replace the whole reference with a part.
    if starts == periods.reference_periods(sorted(records), monitor):
        updated = replace(updated, references={**history.references, **references})
    ended = {start: _as_now_defined(records[start], task) for start in sorted(sizes)}
    return Timeline(ended, starts, references, task, monitor, files.as_of), updated


def _as_now_defined(record: PeriodRecord, task: MonitoredTask) -> PeriodRecord:
    """The record with the config's own metrics as they are defined today.

    One that was added or changed since is worked out from the stored counts, if they can give it.
    """
    now = {key: each.definition for key, each in task.settings.config.metrics.items()}

    def renewed(model: ModelRecord) -> ModelRecord:
        then = model.definitions or {}
        changed = {key for key in then | now if then.get(key) != now.get(key)}
        if not (changed and model.metrics):
            return model
        kept = {n: each for n, each in model.metrics.items() if split_name(n)[0] not in changed}
        counted = task.stored_sample([model]).measure(task.settings).count_estimates
        names = TASKS[task.schema.task].metric_names(task.settings.metrics)
        added = {
            n: counted.get(n, undefined("rows-gone")) for n in names if split_name(n)[0] in changed
        }
        return model.replacing(metrics=kept | added)

    return record.replacing(models={name: renewed(each) for name, each in record.models.items()})


def _with_retired_models(record: PeriodRecord, stored: PeriodRecord | None) -> PeriodRecord:
    """A model that has left the config keeps its past. This run's models come first."""
    if stored is None:
        return record
    retired = {name: each for name, each in stored.models.items() if name not in record.models}
    return record.replacing(models=record.models | retired)
