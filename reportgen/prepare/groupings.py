"""Gives each row its fold, sample, group and cluster, and marks the tuning rows."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import narwhals as nw
import numpy as np
import polars as pl
from numpy.typing import NDArray

from reportgen.config.job import Job
from reportgen.core.errors import InputError, listing, quoted
from reportgen.core.weights import BLOCK
from reportgen.engines.engine import ID, ROW, ROWS, Engine, Frame, one_per_row, reduce
from reportgen.prepare.plan import ColumnPlan, PlannedColumn, tune_on_key
from reportgen.prepare.vocabulary import PrepareContext, by_slice_key, count_spellings, is_among
from reportgen.sample.fields import AcrossGroup, Cluster, Field, Fold, SampleName
from reportgen.sources import limits
from reportgen.sources.numbers import with_id
from reportgen.sources.spelling import (
    MISSING,
    PADDING,
    class_key,
    commonest,
    folded,
    slice_key,
    sort_key,
)
from reportgen.sources.table import bad_cell

# Gives each row its fold, sample and group. Their values are matched as slices are.

MAX_FOLDS = MAX_GROUPS = 1_000
MAX_SAMPLES = 50
FOLD, SAMPLE, GROUP = "fold", "sample", "across_group"
STAGES = ("train", "dev", "val", "test", "hold", "oot")  # how names start, in a model's life


@dataclass(frozen=True)
class RowGroups:
    """The folds, the samples, or the groups of `across`."""

    fields: dict[Field, nw.Expr] = field(default_factory=dict)
    names: tuple[str, ...] = ()
    judged: int | None = None
    reference: int | None = None

    @property
    def is_reported(self) -> nw.Expr:
        """Whether the verdict rests on the row. A row of no known sample may be a judged one."""
        if self.judged is None:
            return ~nw.col("tuning")
        return (nw.col(SAMPLE) == self.judged).fill_null(True) & ~nw.col("tuning")


def encode_samples(context: PrepareContext, frame: Frame) -> tuple[Frame, RowGroups]:
    """Adds SAMPLE, null where the row names none. The reference sample comes first."""
    settings, column = context.job.config.samples, context.plan.sample
    if not (settings and column):
        return frame, RowGroups()
    names, texts = _values(context, frame, column, MAX_SAMPLES, "samples")
    for key, value in (("judge", settings.judge), ("reference", settings.reference)):
        if value is not None and slice_key(value) not in names:
            held = listing(names.values(), MAX_SAMPLES) if names else "no value"
            problem = f"no row has {quoted(value)} in {column}. It holds {held}."
            raise context.job.refusal(("samples", key), problem)
    reference = None if settings.reference is None else slice_key(settings.reference)
    order = sorted(names, key=lambda key: (key != reference, _stage(key), sort_key(names[key])))
    frame = _recoded(context.engine, frame, column, texts, order, SAMPLE)
    judged = order.index(slice_key(settings.judge))
    return frame, RowGroups(
        {SampleName(): nw.col(SAMPLE).fill_null(judged)},
        tuple(names[key] for key in order),
        judged=judged,
        reference=None if reference is None else order.index(reference),
    )


def refuse_rows_of_no_sample(context: PrepareContext, frame: Frame) -> None:
    """Raises an InputError for the first labelled row that `encode_samples` gave no sample."""
    if column := context.plan.sample:
        is_missing = nw.col(SAMPLE).is_null() & nw.col("labelled") & nw.col("scored")
        refuse_missing(context.engine, frame, column, is_missing, "sample")


def encode_folds(context: PrepareContext, frame: Frame) -> tuple[Frame, RowGroups]:
    """Adds FOLD, which an unlabelled or unscored row may lack.

    With several columns, a fold is a combination of their values.
    """
    engine, columns = context.engine, context.plan.fold
    if not columns:
        return frame, RowGroups()
    # One column at a time, so that the combinations so far always have small numbers.
    names: list[tuple[str, ...]] = [()]
    is_measured = nw.col("evaluated") & nw.col("scored")
    frame = frame.with_columns(nw.lit(0, nw.Int32).alias(FOLD))
    for column in columns:
        values, texts = _values(context, frame.filter(is_measured), column, MAX_FOLDS, "folds")
        order = sorted(values, key=lambda key: sort_key(values[key]))
        frame = _recoded(engine, frame, column, texts, order, "part")
        refuse_missing(engine, frame, column, nw.col("part").is_null() & is_measured, "fold")
        pair = (nw.col(FOLD) * len(order) + nw.col("part")).cast(nw.Int32)
        frame = frame.with_columns(pair=pair).drop(FOLD, "part")
        evaluated = frame.filter(is_measured)
        pairs = reduce(engine, evaluated, ["pair"], {ROWS: ("sum", nw.col(ROWS))})["pair"]
        if len(pairs) > MAX_FOLDS:
            raise _too_many(context, column, MAX_FOLDS, "folds")
        names = [(*names[at // len(order)], values[order[at % len(order)]]) for at in pairs]
        numbers = pl.Series(FOLD, range(len(pairs)), pl.Int32)
        frame = engine.recode(frame, "pair", pairs, numbers).drop("pair")
    fields: dict[Field, nw.Expr] = {Fold(): nw.col(FOLD).fill_null(len(names))}
    return frame, RowGroups(fields, tuple(" × ".join(name) for name in names))


def encode_across(
    context: PrepareContext, frame: Frame, is_reported: nw.Expr
) -> tuple[Frame, RowGroups]:
    """Adds GROUP. Every reported row needs one, and they may not all have the same."""
    engine, column = context.engine, context.plan.across
    if column is None:
        return frame, RowGroups()
    names, texts = _values(context, frame, column, MAX_GROUPS, "groups")
    order = sorted(names, key=lambda key: sort_key(names[key]))
    frame = _recoded(engine, frame, column, texts, order, GROUP)
    reported = frame.filter(is_reported & nw.col("scored"))
    refuse_missing(engine, reported, column, nw.col(GROUP).is_null(), "group")
    if len(reduce(engine, reported, [GROUP], {ROWS: ("sum", nw.col(ROWS))})) < 2:
        problem = f"the reported rows have only one value in {column}, so there is nothing to pool."
        raise context.job.refusal(column.column.key, f"{problem} Name another, or remove `across`.")
    fields: dict[Field, nw.Expr] = {AcrossGroup(): nw.col(GROUP).fill_null(len(order))}
    return frame, RowGroups(fields, tuple(names[key] for key in order))


def refuse_missing(
    engine: Engine, frame: Frame, column: PlannedColumn, is_missing: nw.Expr, what: str
) -> None:
    """Raises an InputError that names the first line on which the column names no `what`."""
    row = nw.col(column.table_plan.row_alias)
    lacking = frame.filter(is_missing)
    if engine.collect(lacking.select(row).head(1)).is_empty():
        return
    first = reduce(engine, lacking, [], {"first": ("min", row)}).item()
    if first is None:
        raise InputError(
            f"Some rows have no {what}, because {column.table.name} does not hold them yet. "
            f"Put the column {quoted(column.column.name)} in the file that has the times."
        )
    problem = (
        f"the {what} is missing ({{value}}). Give every row one, or leave such rows out with "
        "`where`."
    )
    raise bad_cell(column.table, column.column, first, problem)


def _values(
    context: PrepareContext, frame: Frame, column: PlannedColumn, most: int, what: str
) -> tuple[dict[str, str], dict[str, str]]:
    """The name of each value by its key, and the key of each text that is not a missing value."""
    spellings = count_spellings(context.engine, frame, column.alias)
    groups = by_slice_key({t: n for t, n in (spellings or {}).items() if folded(t) not in MISSING})
    if spellings is None or len(groups) > most:
        raise _too_many(context, column, most, what)
    names = {key: commonest(group.items()) for key, group in groups.items()}
    return names, {text: key for key, group in groups.items() for text in group}


def _recoded(
    engine: Engine,
    frame: Frame,
    column: PlannedColumn,
    keys: dict[str, str],
    order: Sequence[str],
    into: str,
) -> Frame:
    position = {key: at for at, key in enumerate(order)}
    indices = pl.Series(into, [position[key] for key in keys.values()], pl.Int32)
    return engine.recode(frame, column.alias, pl.Series(list(keys), dtype=pl.String), indices)


def _stage(name: str) -> int:
    return next((at for at, stage in enumerate(STAGES) if name.startswith(stage)), len(STAGES))


def _too_many(context: PrepareContext, column: PlannedColumn, most: int, what: str) -> InputError:
    problem = f"{column} makes more than the limit of {most:,} {what}. Is it the right column?"
    return context.job.refusal(column.column.key, problem)


# Numbers the clusters that `labels.cluster` names. They are matched as ids are.

# An engine that counts has a group for each cluster and bin, so it must keep the clusters few.
MAX_EXACT_CLUSTERS = 1_000
CLUSTER_GROUPS = 500
EMPTY_SLOT = np.iinfo(np.uint32).max
CLUSTER, FIRST, REPORTED = "cluster", "first", "reported"


@dataclass(frozen=True)
class Clusters:
    fields: dict[Field, nw.Expr] = field(default_factory=dict)
    count: int | None = None  # among the reported rows
    groups: int | None = None  # set if they were hashed
    numbers: int = 0  # how many values Cluster can take


def encode_clusters(
    context: PrepareContext, frame: Frame, is_reported: nw.Expr
) -> tuple[Frame, Clusters]:
    """Adds the number of each row's cluster, and counts those of the reported rows."""
    if not context.plan.cluster:
        return frame, Clusters()
    encode = _each_apart if context.engine.keeps_rows else _counted
    return encode(context, frame.with_columns(is_reported.alias(REPORTED)))


def with_clusters_of_their_own(context: PrepareContext, frame: Frame) -> Frame:
    """Makes a cluster by itself of each row that names none, and is not evaluated or not scored."""
    if not context.plan.cluster:  # Spark Connect refuses to add no columns
        return frame
    own = nw.concat_str(nw.lit("unlabelled row "), nw.col(ROW).fill_null(0).cast(nw.String))
    return frame.with_columns(
        nw.when(~(nw.col("evaluated") & nw.col("scored")) & _names_no_cluster(column))
        .then(own)
        .otherwise(nw.col(column.alias))
        .alias(column.alias)
        for column in context.plan.cluster
    )


def _names_no_cluster(column: PlannedColumn) -> nw.Expr:
    text = nw.col(column.alias).str.strip_chars(PADDING).str.to_lowercase()
    return text.fill_null("").is_in(MISSING)


def _each_apart(context: PrepareContext, frame: Frame) -> tuple[Frame, Clusters]:
    """Numbers the distinct texts first, so that each is cleaned once and not once a row."""
    engine, columns = context.engine, context.plan.cluster
    parts = [column.alias for column in columns]
    frame = engine.persist(frame)
    lines = dict.fromkeys(column.table_plan.row_alias for column in columns)
    rows = engine.collect(frame.select(*lines, *parts, REPORTED))
    text_numbers, is_first = _numbered(rows.select(parts))
    distinct = nw.from_native(rows.filter(is_first).lazy())
    _refuse_missing_clusters(context, distinct)
    ids = engine.collect(with_id(engine, distinct.select(parts), parts))
    numbers, is_new = _numbered(ids)
    total = int(is_new.sum())
    if total <= MAX_EXACT_CLUSTERS:  # as an engine that counts does; sorting many texts is slow
        numbers = ids[ID].rank("dense") - 1
    cluster = numbers.cast(pl.Int32).gather(text_numbers).alias(CLUSTER)
    count = total if rows[REPORTED].all() else cluster.filter(rows[REPORTED]).n_unique()
    numbered = engine.pair_by_position(frame.drop(parts), nw.from_native(cluster.to_frame().lazy()))
    return numbered, Clusters({Cluster(): nw.col(CLUSTER)}, count, None, total)


def _numbered(texts: pl.DataFrame) -> tuple[pl.Series, pl.Series]:
    """A number from 0 that equal rows share, and whether each row is the first with its number."""
    first = _first_alike(texts)
    is_first = first == pl.int_range(len(first), dtype=pl.UInt32, eager=True)
    return (is_first.cum_sum() - 1).gather(first), is_first


def _first_alike(texts: pl.DataFrame) -> pl.Series:
    """For each row, the position of the first row with the same texts."""
    # A table with a slot for each hash is several times as fast as grouping the texts.
    table = np.full(1 << len(texts).bit_length(), EMPTY_SLOT, np.uint32)
    first, is_displaced = np.empty(len(texts), np.uint32), np.empty(len(texts), bool)
    check = _hashes(texts, seed=1)  # shows the few rows whose slot was taken by other texts
    for start in range(0, len(texts), BLOCK):
        block = slice(start, start + BLOCK)
        slot = _hashes(texts[block], seed=0).view(np.intp) & (len(table) - 1)
        new = np.flatnonzero(table.take(slot) == EMPTY_SLOT)[::-1]
        table[slot[new]] = start + new  # of the values for one slot, NumPy keeps the last
        first[block] = table.take(slot)
        is_displaced[block] = check.take(first[block]) != check[block]
    displaced = np.flatnonzero(is_displaced)
    others = texts[displaced].with_columns(pl.Series(FIRST, displaced))
    first[displaced] = others.select(pl.col(FIRST).first().over(texts.columns))[FIRST].to_numpy()
    return pl.Series(first)


def _hashes(texts: pl.DataFrame, seed: int) -> NDArray[np.uint64]:
    """A hash of each row. Column by column is five times as fast as `hash_rows`."""
    hashes = texts.to_series().hash(seed)
    for at, column in enumerate(texts.get_columns()[1:], 1):
        hashes ^= column.hash(seed + 2 * at)
    return hashes.to_numpy()


def _counted(context: PrepareContext, frame: Frame) -> tuple[Frame, Clusters]:
    engine, fields = context.engine, dict[Field, nw.Expr]({Cluster(): nw.col(CLUSTER)})
    _refuse_missing_clusters(context, frame)
    frame = engine.persist(with_id(engine, frame, [c.alias for c in context.plan.cluster]))
    reported = one_per_row() * nw.col(REPORTED).cast(nw.Int64)
    found = reduce(engine, frame, [ID], {REPORTED: ("sum", reported)}, most=MAX_EXACT_CLUSTERS)
    if found.height > MAX_EXACT_CLUSTERS:
        count = engine.count_ids(frame.filter(nw.col(REPORTED)))
        frame = engine.hash_ids(frame, CLUSTER_GROUPS, CLUSTER)
        return frame.drop(ID), Clusters(fields, count, CLUSTER_GROUPS, CLUSTER_GROUPS)
    numbers = pl.Series(CLUSTER, range(found.height), pl.Int32)
    frame = engine.recode(frame, ID, found[ID], numbers)
    return frame.drop(ID), Clusters(fields, int((found[REPORTED] > 0).sum()), None, found.height)


def _refuse_missing_clusters(context: PrepareContext, frame: Frame) -> None:
    for column in context.plan.cluster:
        refuse_missing(context.engine, frame, column, _names_no_cluster(column), "cluster")


# Marks the rows that `tune_on` selects.


def mark_tuning_rows(context: PrepareContext, frame: Frame) -> tuple[Frame, dict[str, str]]:
    """Adds a flag for each model's tuning rows, and `tuning` for any model's.

    Returns the frame and, by model, the name of its flag. Only labelled rows can tune. A review's
    flags also mark the unlabelled rows that `tune_on` selects, which are not reported either.
    """
    tests = _tuning_tests(context.job, context.plan, context.engine, frame)
    flags = {model: f"tuning_{at}" for at, model in enumerate(tests)}
    if not flags:
        return frame.with_columns(tuning=nw.lit(False)), flags
    labelled = nw.col("labelled")
    frame = frame.with_columns(
        (test & labelled if context.monitoring else test).alias(flags[model])
        for model, test in tests.items()
    )
    is_selected = nw.any_horizontal(*flags.values(), ignore_nulls=True)
    return frame.with_columns(tuning=is_selected & labelled), flags


def _tuning_tests(job: Job, plan: ColumnPlan, engine: Engine, frame: Frame) -> dict[str, nw.Expr]:
    """For each model that is tuned: whether a row has one of the values in each column."""
    tests: dict[str, nw.Expr] = {}
    known: dict[str, list[str]] = {}
    for model in job.config.models:
        threshold, key = job.config.threshold_of(model), tune_on_key(job.config, model)
        for name, values in (threshold.tune_on or {}).items() if threshold else ():
            column = plan.context[name]
            if name not in known:
                spellings = count_spellings(engine, frame, column.alias)
                if spellings is None:
                    limit = f"the limit of {limits.MAX_SPELLINGS:,}"
                    raise job.refusal(key, f"{column} has more values than {limit}. Name a split.")
                known[name] = list(spellings)
            present = set(map(class_key, known[name]))
            if absent := [value for value in values if class_key(value) not in present]:
                raise job.refusal(
                    key,
                    f"no row has {quoted(absent[0])} in {column}. It holds {listing(known[name])}.",
                )
            wanted = set(map(class_key, values))
            test = is_among(column.alias, [t for t in known[name] if class_key(t) in wanted])
            tests[model] = tests[model] & test if model in tests else test
    return tests
