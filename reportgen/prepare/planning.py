"""Finds, in each table's header, the columns that the config names."""

from collections.abc import Callable, Iterator
from contextlib import suppress

from reportgen.config.inputs import GradeColumn
from reportgen.config.job import Job, KeyPath
from reportgen.config.schema import Config
from reportgen.core.errors import InputError, listing, quoted
from reportgen.engines.engine import ROW
from reportgen.metrics.user_defined import PayoffMetric
from reportgen.prepare.aggregated import refuse_unused_count
from reportgen.prepare.class_lists import plan_indicators
from reportgen.prepare.discovery import plan_search
from reportgen.prepare.plan import (
    CLUSTER_KEY,
    EVERY_COLUMN,
    MISTAKES_KEY,
    ColumnPlan,
    ModelColumns,
    PlannedColumn,
    TablePlan,
    source_requests,
    tune_on_key,
)
from reportgen.sources.formats.part import SourceRequest, TempFiles
from reportgen.sources.limits import setting
from reportgen.sources.numbers import numbers_in
from reportgen.sources.spelling import folded, pattern_of
from reportgen.sources.table import ColumnKind, SourceColumn, SourceTable


def plan_columns(
    job: Job,
    open_table: Callable[[SourceRequest], SourceTable],
    temp_files: TempFiles,
    *,
    monitoring: bool,
    for_mistakes: bool,
) -> ColumnPlan:
    """Opens each distinct table, and finds in its header the columns that the config names."""
    config = job.config
    if monitoring:
        _refuse_review_settings(job)
    requests, table_of = source_requests(job, temp_files)
    tables = []
    for number, request in enumerate(requests):
        table_plan = TablePlan(open_table(request), number)
        key = (*request.key, "id")
        table_plan.ids = [table_plan.take(name, "id", key).column for name in request.source.id]
        for name, values in (request.source.where or {}).items():
            column = table_plan.take(name, "text", (*request.key, "where"))
            table_plan.where.append((column, values))
        tables.append(table_plan)
    first, labels = tables[0], config.labels
    if labels.matrix and len(tables) > 1:
        problem = "a confusion matrix holds one model, and its rows cannot be paired with a file's."
        raise job.refusal(("labels", "matrix"), f"{problem} Keep only `prediction: predicted`.")
    kind = _kind_of_classes(job)
    label = None
    if not labels.columns:
        name = labels.column or _only_column(first, job)
        label = first.take(name, kind, ("labels", "column"))
    weight, count = (
        first.take(name, "number", ("labels", key)) if name else None
        for key, name in (("weight", labels.weight), ("count", labels.count))
    )
    context: dict[str, PlannedColumn] = {}
    for name, key in _context(config):
        if name in config.segments:
            context |= _segment_columns(job, tables, name)
        else:
            context[name] = _anywhere(tables, name, "text", key)
    time, version, features = None, None, {}
    if monitoring and config.monitor:
        time = _anywhere(tables, config.monitor.time, "time", ("monitor", "time"))
        for name in config.monitor.features:
            features[name] = _anywhere(tables, name, "feature", ("monitor", "features"))
        if config.monitor.version:
            version = _anywhere(tables, config.monitor.version, "text", ("monitor", "version"))
    # In monitoring, only the table with the times is sure to hold every row.
    timed_first = sorted(tables, key=lambda each: time is None or each is not time.table_plan)
    cluster = [_anywhere(timed_first, name, "id", CLUSTER_KEY) for name in labels.cluster]
    fold = [_anywhere(tables, name, "text", ("labels", "fold")) for name in labels.fold]
    sample = None
    if config.samples:
        sample = _anywhere(tables, config.samples.column, "text", ("samples", "column"))
    amounts = {
        column: _anywhere(tables, column, "number", ("metrics", name, "payoff"))
        for name, payoff in config.metric_set.of_kind(PayoffMetric).items()
        for column in payoff.columns
    }
    across = None
    if config.across:
        across = _anywhere(tables, config.across.column, "text", ("across", "column"))
    # A pattern takes only the columns that have no other role.
    label = label or plan_indicators(job, first, labels.columns or {}, kind, ("labels", "columns"))
    models = {name: _model_plan(job, name, tables[table_of[name]], kind) for name in config.models}
    plan = ColumnPlan(
        tables,
        label,
        weight,
        count,
        models,
        context,
        time,
        cluster,
        fold,
        sample,
        features,
        version,
        across=across,
        amounts=amounts,
    )
    refuse_unused_count(job, plan)
    if config.discover:
        plan.search = plan_search(job, plan)
        plan.carried = plan.search.aliases
    if for_mistakes:
        with suppress(InputError):  # a wrong name is refused only if the list is written
            plan.carried = list(dict.fromkeys([*plan.carried, *_carried(config, plan)]))
    return plan


def mistake_columns(
    config: Config, plan: ColumnPlan
) -> tuple[list[PlannedColumn], list[PlannedColumn]]:
    """Plans, as plain text, the ids and the other columns that mistakes.csv copies."""
    ids = [plan.tables[0].take(name, "id", MISTAKES_KEY) for name in config.labels.id]
    named = (_anywhere(plan.tables, name, "id", MISTAKES_KEY) for name in config.document.mistakes)
    others = (each for each in (plan.count, plan.weight, *named) if each and each not in ids)
    return ids, list(dict.fromkeys(others))


def _carried(config: Config, plan: ColumnPlan) -> list[str]:
    ids, others = mistake_columns(config, plan)
    outputs = (each for m in plan.models.values() for each in (m.prediction, m.score) if each)
    label = [plan.label] if config.labels.column else []
    return [ROW, *dict.fromkeys(each.alias for each in (*ids, *others, *outputs, *label))]


def _refuse_review_settings(job: Job) -> None:
    if job.config.samples:
        problem = "monitoring compares periods, not samples. Remove it, and pick rows with `where`."
        raise job.refusal(("samples",), problem)
    if job.config.discover:
        raise job.refusal(("discover",), "only `build` searches for segments. Remove it here.")
    if job.config.across:
        problem = (
            "monitoring compares periods, not groups. Remove it, and list the column in `slices`."
        )
        raise job.refusal(("across",), problem)
    if job.config.labels.fold:
        raise job.refusal(("labels", "fold"), "monitoring compares periods, not folds. Remove it.")


def _kind_of_classes(job: Job) -> ColumnKind:
    """How labels and predictions are read: as one name or as a list. Refuses what conflicts."""
    config = job.config
    if config.task != "multilabel":
        if config.labels.split:
            problem = "this lets a row have several classes. State `task: multilabel` too."
            raise job.refusal(("labels", "split"), problem)
        return "text"
    for name, model in config.models.items():
        if model.score or model.confidence:
            raise job.refusal(
                ("models", name, "score" if model.score else "confidence"),
                'a multilabel model has a score for each class. Use scores: "p_{class}".',
            )
    return "classes"


def _only_column(table_plan: TablePlan, job: Job) -> str:
    table = table_plan.table
    taken = {column.name for column in table_plan.columns.values()}  # by `id` and `where`
    names = [name for name in table.header.names if name not in taken]
    names = [name for name in names if name] or names
    if len(names) != 1:
        raise InputError(
            f"{table.name} has the columns {listing(names)}. Say which holds the true class with "
            f"{setting(job, ('labels', 'column'), 'NAME')}. If it is a confusion matrix, say "
            f"which axis does, as in {setting(job, ('labels', 'matrix'), 'rows')}."
        )
    values = map(folded, map(str, table.head(names[0]).to_list()))
    if table.has_header and job.config.labels.header is None and folded(names[0]) in set(values):
        raise InputError(
            f"{table.name} starts with {quoted(names[0])}, which could be the column's name or "
            f"its first label. Say which with {table.request.setting('header', 'false')} or true."
        )
    return names[0]


def _grouping_key(config: Config, name: str) -> KeyPath:
    if name in config.slice_columns or name in config.fairness_columns:
        return ("slices" if name in config.slice_columns else "fairness",)
    owners = (
        key for key, model in config.models.items() if model.bands == GradeColumn(column=name)
    )
    return next((("models", owner, "bands") for owner in owners), ("bands",))


def _context(config: Config) -> Iterator[tuple[str, KeyPath]]:
    for name, columns in config.groupings.items():
        yield from ((each, _grouping_key(config, name)) for each in columns)
    for name in config.models:
        threshold = config.threshold_of(name)
        if threshold and threshold.tune_on:
            yield from ((column, tune_on_key(config, name)) for column in threshold.tune_on)


def _segment_columns(job: Job, tables: list[TablePlan], name: str) -> dict[str, PlannedColumn]:
    """The columns of a named segment's conditions, and its own, which no table holds."""
    key, segments = ("segments", name), job.config.segments
    if holder := next((each.table for each in tables if each.table.header.matching(name)), None):
        raise job.refusal(key, f"{holder.name} has a column of this name. Choose another.")
    parts = {part: _anywhere(tables, part, "text", (*key, part)) for part in segments[name]}
    last = max((each.table_plan for each in parts.values()), key=lambda each: each.number)
    own = SourceColumn(name, "text", f"segment_{list(segments).index(name)}", key)
    return parts | {name: PlannedColumn(last, own)}


def _anywhere(tables: list[TablePlan], name: str, kind: ColumnKind, key: KeyPath) -> PlannedColumn:
    holders = (table_plan for table_plan in tables if table_plan.table.header.matching(name))
    return next(holders, tables[0]).take(name, kind, key)


def _model_plan(job: Job, name: str, table_plan: TablePlan, kind: ColumnKind) -> ModelColumns:
    model, plan = job.config.models[name], ModelColumns(table_plan)
    key = ("models", name)
    if model.prediction and "{class}" in model.prediction:
        plan.prediction = plan_indicators(
            job, table_plan, model.prediction, kind, (*key, "prediction")
        )
    elif model.prediction:
        plan.prediction = table_plan.take(model.prediction, kind, (*key, "prediction"))
    if column := model.score or model.confidence:
        plan.score = table_plan.take(
            column, "number", (*key, "score" if model.score else "confidence")
        )
    if model.scores:
        plan.is_pattern = isinstance(model.scores, str) and "{class}" in model.scores
        plan.scores = _class_scores(job, model.scores, table_plan, (*key, "scores"))
    return plan


def _class_scores(
    job: Job, scores: str | dict[str, str], table_plan: TablePlan, key: KeyPath
) -> dict[str, tuple[PlannedColumn, str]]:
    classes = job.config.classes
    if isinstance(scores, dict):
        columns = scores
    elif "{class}" in scores:
        columns = _matching(job, scores, table_plan, key)
    elif scores == EVERY_COLUMN:
        names = _unused(table_plan)
        if len(names) != len(classes):
            raise job.refusal(
                key,
                f"{table_plan.table.name} has {len(names):,} score columns, and `classes` lists "
                f"{len(classes):,}. List one class for each, in the columns' order.",
            )
        columns = dict(zip(classes, names, strict=True))
    else:
        vector = table_plan.take(scores, "vector", key, len(classes))
        if not classes:
            raise job.refusal(
                key,
                f"{quoted(scores)} is taken for a vector column, whose order `classes` must give, "
                'as in classes: [0, 1]. For one score use `score`; for a pattern, "p_{class}".',
            )
        return {name: (vector, a) for name, a in zip(classes, vector.column.numbers, strict=True)}
    taken = {name: table_plan.take(column, "number", key) for name, column in columns.items()}
    if len({column.alias for column in taken.values()}) < len(taken):
        raise job.refusal(key, "two classes have the same column. Give each its own.")
    return {name: (column, column.alias) for name, column in taken.items()}


def _unused(table_plan: TablePlan) -> list[str]:
    """The columns that hold no id, class, slice, time, weight, count or amount."""
    used = {
        c.name for c in table_plan.columns.values() if c.kind != "number" or c.key[0] != "models"
    }
    return [name for name in table_plan.table.header.names if name and name not in used]


def _matching(job: Job, scores: str, table_plan: TablePlan, key: KeyPath) -> dict[str, str]:
    pattern, table, columns = pattern_of(scores), table_plan.table, {}
    for name in _unused(table_plan):
        if match := pattern.fullmatch(name):
            numbers = numbers_in(table.head(name)).drop_nulls()
            if numbers.is_empty() or numbers.is_finite().any():  # `pred` fits `p{class}` too
                columns[match[1]] = name
    if not columns:
        raise job.refusal(
            key,
            f"no column of numbers in {table.name} fits {quoted(scores)}. "
            f"Its columns are {listing(table.header.names, 30)}.",
        )
    if not table.has_header:
        raise job.refusal(
            key,
            f"{table.name} seems to have no header. If its first row names the classes, state "
            f'{table.request.setting("header", "true")}; if not, write scores: "*" and list '
            "`classes` in the columns' order.",
        )
    return columns
