"""Reads a job's inputs into a Sample."""

from dataclasses import dataclass, replace
from datetime import date
from functools import partial

import narwhals as nw

from reportgen.config.job import Job
from reportgen.engines.counting import CountingSample
from reportgen.engines.embedded import CountingEngine
from reportgen.engines.engine import Engine
from reportgen.engines.in_memory import InMemorySample
from reportgen.engines.prepared import PreparedRows
from reportgen.prepare.context import PrepareContext
from reportgen.prepare.engine_choice import choose_engine
from reportgen.prepare.hint_columns import plan_hint_columns
from reportgen.prepare.joins import join_tables
from reportgen.prepare.plan import ColumnPlan
from reportgen.prepare.planning import plan_columns
from reportgen.prepare.spellings import too_many_classes
from reportgen.prepare.steps import prepare
from reportgen.prepare.vocabulary import ClassVocabulary
from reportgen.sample import Sample
from reportgen.sources.formats.part import SourceRequest
from reportgen.sources.local_table import LocalTable
from reportgen.sources.temp_files import TempFiles


@dataclass(frozen=True)
class LoadedRows:
    """The prepared rows, with the engine that holds them and the columns that they came from."""

    plan: ColumnPlan
    engine: Engine
    prepared: PreparedRows

    def sample(self) -> Sample:
        """The rows as a Sample, without the columns that are carried for mistakes.csv."""
        prepared = replace(self.prepared, frame=self.prepared.frame.drop(*self.plan.carried))
        kind = InMemorySample if self.engine.keeps_rows else CountingSample
        return kind.of(prepared, self.engine)


def read_sample(job: Job, last: date | None = None) -> Sample:
    """Reads, joins and cleans the job's inputs, on the engine that suits their size.

    The Sample holds every usable row, tuning rows included; its `facts` account for the others.
    Monitoring gives `last`, the first day of the last period that counts. Rows with no label yet
    are then kept. Bad input raises an InputError.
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
    prepared = prepare(PrepareContext(job, plan, engine, vocabulary, last), joined, hint_columns)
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
