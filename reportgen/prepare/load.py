"""Reads a job's inputs into a Sample."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date
from functools import partial
from pathlib import Path

import narwhals as nw

from reportgen.config.job import Job
from reportgen.config.names import PSI
from reportgen.core.errors import InputError
from reportgen.engines.counting import CountingSample
from reportgen.engines.embedded import CountingEngine, InMemoryEngine, SpoolingEngine, allowed_bytes
from reportgen.engines.engine import LABEL, ROW, ROWS, WEIGHT, Engine, Frame, PreparedRows
from reportgen.engines.in_memory import InMemorySample
from reportgen.prepare.classes import named_classes
from reportgen.prepare.features import feature_rows
from reportgen.prepare.groupings import (
    SAMPLE,
    RowGroups,
    encode_across,
    encode_clusters,
    encode_folds,
    encode_samples,
    mark_tuning_rows,
    refuse_rows_of_no_sample,
    with_clusters_of_their_own,
)
from reportgen.prepare.hints import HintColumns, find_hints, plan_hint_columns
from reportgen.prepare.joins import JoinedRows, join_tables
from reportgen.prepare.label_sets import find_label_sets
from reportgen.prepare.labels import encode_answer_codes, find_classes, missing_spellings
from reportgen.prepare.lost_rows import (
    accounts_by_sample,
    count_lost_rows,
    judged_account,
    judged_rows,
    with_rows_set_aside,
    with_unmatched_rows,
    with_unseen_slices,
)
from reportgen.prepare.payoffs import encode_payoffs
from reportgen.prepare.plan import ColumnPlan
from reportgen.prepare.planning import plan_columns
from reportgen.prepare.scores import model_scores, with_probabilities
from reportgen.prepare.slices import encode_slices, with_named_segments
from reportgen.prepare.usable_rows import (
    account_for_rows,
    drop_unusable_rows,
    keeps_unlabelled,
    mark_missing,
    refuse_no_usable_rows,
    unscored_models,
    with_row_counts,
    with_unscored_marked,
)
from reportgen.prepare.vocabulary import (
    ClassVocabulary,
    PrepareContext,
    count_class_spellings,
    is_among,
    too_many_classes,
)
from reportgen.sample.facts import Facts
from reportgen.sample.fields import AnswerCode, Field, IsIgnored, IsMasked, IsUnmatched, PeriodStart
from reportgen.sample.rows import Sample
from reportgen.sources import limits
from reportgen.sources.formats.part import SourceRequest, TempFiles
from reportgen.sources.local_table import LocalTable
from reportgen.sources.times import PERIOD

# Picks the embedded engine for a job, by the memory that it needs and the machine allows.

# Bytes at the peak of a run, measured with `make bench`.
AT_START = 300 * limits.MEGABYTE
PER_ROW = 30
PER_VALUE = 20
PER_ID = 100
VALUES_PER_AMOUNT = 8  # a payoff's fields, and the arrays of its interval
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

    room = USABLE_SHARE * (allowed_bytes() or float("inf")) - AT_START
    class_scores = PER_VALUE * sum(len(model.scores) for model in plan.models.values())
    kept = _bytes_to_evaluate(plan)
    # The loaded tables are freed before the evaluation, unless mistakes or segments need them.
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
    others = [plan.label, plan.weight, plan.count, plan.time, plan.sample, plan.across, *plan.fold]
    values = (
        len(plan.context)
        + VALUES_PER_AMOUNT * len(plan.amounts)
        + sum(each is not None for each in others)
    )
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


# The steps from the joined rows to the numeric columns and the facts of a Sample, in order.


def prepare(context: PrepareContext, joined: JoinedRows, hint_columns: HintColumns) -> PreparedRows:
    """Leaves out and counts the unusable rows, finds the classes, and encodes each field."""
    job, plan = context.job, context.plan
    job.progress("Finding the classes")

    # Rows are marked first and dropped last, so that every one is accounted for.
    frame = with_row_counts(context, joined.frame)
    spellings = count_class_spellings(context, frame)
    frame = mark_missing(context, frame, spellings)
    frame, tuning = mark_tuning_rows(context, frame)
    frame, samples = encode_samples(context, frame)
    marked = joined.of_labels_file(frame)
    accounting = account_for_rows(context, marked, joined)
    account, others = judged_account(context, marked, joined, samples, accounting.account())
    judged = judged_rows(marked, samples)
    refuse_no_usable_rows(context, judged, account, tuning)
    account = account.replacing(missing_spellings=missing_spellings(context, spellings))
    usable, spellings = drop_unusable_rows(context, frame, accounting, spellings)
    has_unlabelled = keeps_unlabelled(context, usable, accounting.account())
    is_reported = samples.is_reported & nw.col("evaluated")
    unscored = unscored_models(context, usable, accounting)
    account = with_rows_set_aside(account, joined, others)

    refuse_rows_of_no_sample(context, usable)
    usable, folds = encode_folds(context, usable)
    usable, across = encode_across(context, usable, is_reported)
    if has_unlabelled or unscored:
        usable = with_clusters_of_their_own(context, usable)
    usable, clusters = encode_clusters(context, usable, is_reported)

    found = (find_label_sets if plan.label.lists_classes else find_classes)(context, spellings)
    classes, merged = found.classes, list(found.merged)
    named = named_classes(job, context.vocabulary, classes)
    usable = with_probabilities(context, usable, classes)

    # Each of these steps gives its fields as expressions on the frame.
    frame, predictions = found.encode(usable)
    outputs, scores = model_scores(context, usable, classes, named, predictions, unscored)
    frame, slices = encode_slices(context, frame)
    coded = encode_answer_codes(context, frame, classes, named, outputs, predictions | scores)
    frame, outputs = coded.frame, coded.outputs
    fields = _period(plan) | with_unscored_marked(context, coded.fields, unscored) | slices.fields
    frame, worths = encode_payoffs(context, frame, classes)
    fields |= worths | samples.fields | folds.fields | across.fields | clusters.fields
    if ignored := [*filter(context.vocabulary.is_ignored, spellings.labels)]:
        fields[IsIgnored()] = is_among(plan.label.alias, ignored)
    if joined.keeps_unmatched:
        fields[IsUnmatched()] = nw.col(ROW).is_null()

    lost = count_lost_rows(context, judged, account, classes, slices)
    periods = accounting.period_accounts() if plan.time else {}
    periods = {start: lost.added_to(each, start) for start, each in periods.items()}
    for mixed in slices.merged:
        if mixed not in merged:  # a column of classes may be a slice column too
            merged.append(mixed)
    scored = frame.filter(nw.col("scored")) if unscored else frame
    facts = Facts(
        task=classes.task,
        classes=classes.names,
        positive=classes.positive,
        outputs=outputs,
        inputs=tuple(joined.inputs.values()),
        account=with_unmatched_rows(context, lost.added_to(account), joined.unmatched_rows, slices),
        pooled=classes.pooled,
        merged=tuple(merged),
        slices=slices.names,
        ranged_slices=tuple(slices.ranged),
        invalid_answers=found.invalid_answers,
        placeholders=found.placeholders,
        answer_codes=frozenset(each for each in fields if isinstance(each, AnswerCode)),
        row_metrics=frozenset(job.config.metrics),
        named=named,
        unaveraged=frozenset(named[name] for name in context.job.config.average_without),
        has_unlabelled=has_unlabelled,
        masked_classes=tuple(
            index for index in range(len(classes.names)) if IsMasked(index) in fields
        ),
        has_ignored=IsIgnored() in fields,
        has_unmatched=joined.keeps_unmatched,
        unscored_models=unscored,
        tuned_models=tuple(tuning),
        folds=folds.names,
        across=across.names,
        samples=samples.names,
        sample_accounts=accounts_by_sample(context, marked, samples, classes, slices),
        judged_sample=samples.judged,
        reference_sample=samples.reference,
        clusters=clusters.count,
        cluster_groups=clusters.groups,
        hints=find_hints(
            context.engine,
            frame.filter(is_reported),
            hint_columns,
            classes.names if classes.are_exclusive else (),
            _other_gated_samples(job, frame, samples),
        ),
        features=feature_rows(context, scored, slices, plan.features, plan.version),
        gaps=accounting.gaps() if plan.time else {},
        period_accounts=with_unseen_slices(context, periods, joined.unmatched_rows, slices),
    )
    columns = {field: f"field_{at}" for at, field in enumerate(fields)}
    values = {columns[field]: value for field, value in fields.items()}
    weights = _sample_weights(plan)
    frame = frame.select(LABEL, *plan.carried, *tuning.values(), **values, **weights)
    return PreparedRows(
        frame,
        facts,
        columns,
        tuning,
        is_weighted=bool(weights),
        periods=accounting.periods,
        cluster_numbers=clusters.numbers,
    )


def _other_gated_samples(job: Job, frame: Frame, samples: RowGroups) -> dict[str, Frame]:
    """The rows of each sample but the judged one that a gate names, or takes a PSI against."""
    gates = job.config.gates
    return {
        name: frame.filter(nw.col(SAMPLE) == at)
        for at, name in enumerate(samples.names)
        if at != samples.judged
        and any(
            gate.names_sample(name) or (gate.metric == PSI and at == samples.reference)
            for gate in gates
        )
    }


def _period(plan: ColumnPlan) -> dict[Field, nw.Expr]:
    return {PeriodStart(): nw.col(PERIOD)} if plan.time else {}


def _sample_weights(plan: ColumnPlan) -> dict[str, nw.Expr]:
    if not (plan.weight or plan.count):
        return {}
    weight = nw.col(plan.weight.alias) if plan.weight else nw.lit(1.0)
    return {ROWS: nw.col(ROWS).cast(nw.Float64), WEIGHT: weight}


@dataclass(frozen=True)
class LoadedRows:
    """The prepared rows, with the engine that holds them and the columns that they came from."""

    plan: ColumnPlan
    engine: Engine
    prepared: PreparedRows

    def sample(self) -> Sample:
        """The rows as a Sample, without the columns that are carried for mistakes and segments."""
        prepared = replace(self.prepared, frame=self.prepared.frame.drop(*self.plan.carried))
        kind = InMemorySample if self.engine.keeps_rows else CountingSample
        return kind.of(prepared, self.engine)


def read_sample(job: Job, last: date | None = None) -> Sample:
    """Reads, joins and cleans the job's inputs, on the engine that suits their size.

    The Sample holds every usable row, tuning, unlabelled and unscored ones included; its `facts`
    account for the others. Monitoring gives `last`, the first day of the last period that counts.
    Bad input raises an InputError.
    """
    return load_rows(job, last).sample()


def load_rows(job: Job, last: date | None = None, *, for_mistakes: bool = False) -> LoadedRows:
    """As `read_sample`, but the rows stay with the engine.

    With `for_mistakes`, they also keep the columns that mistakes.csv shows as they were read.
    """
    plan, engine = open_inputs(job, last, for_mistakes=for_mistakes)
    hint_columns = plan_hint_columns(job.config, plan)
    joined = join_tables(job, plan, engine)
    vocabulary = ClassVocabulary(job, plan.classes_in_headers, monitoring=last is not None)
    context = PrepareContext(job, plan, engine, vocabulary, last)
    prepared = prepare(context, with_named_segments(context, joined), hint_columns)
    if isinstance(engine, CountingEngine) and engine.short_of_memory:
        prepared = replace(prepared, facts=replace(prepared.facts, short_of_memory=True))
    return LoadedRows(plan, engine, prepared)


def open_inputs(
    job: Job, last: date | None = None, *, for_mistakes: bool = False
) -> tuple[ColumnPlan, Engine]:
    """Opens the tables, finds the config's columns in them, and picks the engine."""
    plan_with = partial(plan_columns, job, monitoring=last is not None, for_mistakes=for_mistakes)
    if job.config.engine == "spark" or any(map(_is_on_cluster, job.frames.values())):
        from reportgen.engines.spark import SparkEngine
        from reportgen.sources.spark_table import SparkTable

        spark = SparkEngine.for_job(job)
        return plan_with(partial(SparkTable, spark.session), TempFiles()), spark

    tables: list[LocalTable] = []

    def open_table(request: SourceRequest) -> LocalTable:
        tables.append(LocalTable(request))
        return tables[-1]

    plan = plan_with(open_table, TempFiles())
    # An id or a score that was named as a class is refused before the whole file is read.
    for column in plan.plain_class_columns:
        if tables[column.table_plan.number].starts_with_too_many_values(column.column):
            raise too_many_classes(job, column)
    # The engine has temporary files of its own, since a table may outlive it.
    return plan, choose_engine(job, plan, TempFiles().new_file)


def _is_on_cluster(frame: object) -> bool:
    is_connected = nw.dependencies.is_pyspark_connect_dataframe(frame)
    return is_connected or nw.dependencies.is_pyspark_dataframe(frame)
