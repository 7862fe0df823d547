"""Loads the planned columns of one table, ready to be joined."""

from dataclasses import dataclass, replace

import narwhals as nw

from reportgen.config.job import Job
from reportgen.core.errors import listing, quoted
from reportgen.engines.engine import ID, ROW, Engine, Frame, first_rows, one_per_row, reduce
from reportgen.prepare.class_lists import with_empty_lists, with_indicated_classes
from reportgen.prepare.plan import CLUSTER_KEY, ColumnPlan, PlannedColumn, TablePlan
from reportgen.sources import limits, numbers
from reportgen.sources.limits import setting
from reportgen.sources.numbers import shown_id, with_id
from reportgen.sources.spelling import PADDING, as_number, folded, slice_key, sort_key
from reportgen.sources.table import LoadedTable, SourceColumn, bad_cell
from reportgen.sources.times import with_period

# Refuses a table's first bad number or id, and says how to mend it.

MAX_WEIGHT = 1e15  # also of a count; sums of squares then stay finite
MIN_WEIGHT = 1e-60  # other than 0; variances take its fourth power, which is still a float


def refuse_bad_numbers(
    job: Job, plan: ColumnPlan, table_plan: TablePlan, engine: Engine, rows: Frame
) -> None:
    """Raises an InputError for the first score, weight or count that cannot be one."""
    checks: list[tuple[SourceColumn, nw.Expr, str]] = [
        (column, nw.col(alias).abs() == numbers.INFINITY, "")
        for column in table_plan.columns.values()
        for alias in column.numbers
    ]
    for what, taken in (("weight", plan.weight), ("count", plan.count)):
        if taken and taken.table_plan is table_plan:
            value, column = nw.col(taken.alias), taken.column
            checks += [
                (column, value.is_null(), f"the {what} is missing. Give every row one."),
                (column, value < 0, f"the {what} {{value}} is negative. Give 0 or more."),
                (column, value > MAX_WEIGHT, f"the {what} {{value}} passes the limit of 1e15."),
            ]
            if what == "count":
                problem = "the count {value} is not a whole number. For weights, use `weight`."
                checks.append((column, value % 1 != 0, problem))
            else:
                problem = (
                    "the weight {value} is under the limit of 1e-60. Scale all the weights up, or "
                    "set the smallest to 0."
                )
                checks.append((column, value.is_between(0, MIN_WEIGHT, closed="none"), problem))
    for name, model in plan.models.items():
        if model.table_plan is table_plan and model.score and job.config.models[name].confidence:
            outside = ~nw.col(model.score.alias).is_between(
                -numbers.PROBABILITY_TOLERANCE, 1 + numbers.PROBABILITY_TOLERANCE
            )
            ignored = (as_number(text) for text in job.config.models[name].ignore)
            if allowed := [float(number) for number in ignored if number is not None]:
                outside &= ~nw.col(model.score.alias).is_in(allowed)
            problem = "the confidence {value} is not a probability. Give 0 to 1, or write `%`."
            checks.append((model.score.column, outside, problem))
    found = first_rows(engine, rows, {f"check{at}": check[1] for at, check in enumerate(checks)})
    if found:
        check = min(found, key=lambda check: found[check])
        column, _, problem = checks[int(check.removeprefix("check"))]
        problem = problem or _why_no_number(
            job, column, table_plan.table.cell(column, found[check])[1]
        )
        raise bad_cell(table_plan.table, column, found[check], problem)


def _why_no_number(job: Job, column: SourceColumn, text: str) -> str:
    if column.kind == "vector":
        return (
            f"{{value}} is not a vector of {column.size} finite numbers, one for each of "
            f"`classes` ({listing(job.config.classes, 5)})."
        )
    if folded(text) == folded(column.name):
        return (
            "the header is repeated among the rows, as in files that were appended to each other. "
            "Remove the repeats, or list the files separately in `file`."
        )
    if numbers.is_ambiguous(text):
        return (
            "{value} could have a decimal mark or a thousands separator. Save the numbers with a "
            "decimal point and no grouping."
        )
    if text.strip().lower().lstrip("+-") in ("inf", "infinity"):
        return "{value} is not a finite number. Correct it, or leave the cell empty."
    problem = "{value} is not a number. Correct it, or leave the cell empty."
    if column.key[0] == "models":
        problem += " If it means that the row was not scored, list it in the model's `ignore`."
    if column.key[-1] == "score":
        key = (*column.key[:-1], "scores" if text.startswith("[") else "prediction")
        what = "vectors" if text.startswith("[") else "classes"
        problem += f" For a column of {what}, use {setting(job, key, column.name)}."
    return problem


def refuse_bad_ids(
    job: Job, table_plan: TablePlan, engine: Engine, frame: Frame, *, is_joined: bool
) -> None:
    """Raises an InputError for an id that is repeated or, if a join needs it, missing."""
    table, column = table_plan.table, table_plan.ids[0]
    if is_joined and (found := first_rows(engine, frame, {"absent": nw.col(ID).is_null()})):
        empty = (c for c in table_plan.ids if not table.cell(c, found["absent"])[1].strip())
        problem = "the id is missing, so the row cannot be joined. Fill it in, or remove the row."
        raise bad_cell(table, next(empty, column), found["absent"], problem)
    repeated = engine.repeated_id(frame)
    if repeated is not None:
        alike = frame.filter(nw.col(ID) == repeated).select(ROW).sort(ROW).head(2)
        first, second = engine.collect(alike)[ROW]
        raise bad_cell(
            table,
            column,
            second,
            f"the id {quoted(shown_id(repeated))} is repeated (first in "
            f"{table.cell(column, first)[0]}). "
            + _fix_for_repeats(job, table_plan, is_joined=is_joined),
        )


def _fix_for_repeats(job: Job, table_plan: TablePlan, *, is_joined: bool) -> str:
    names = [column.name for column in table_plan.ids]
    unit = names[0] if len(names) == 1 else f"[{', '.join(names)}]"
    compound = table_plan.table.request.setting("id", "[customer, day]")
    join = f"name all the columns that tell rows apart, as in {compound}"
    if job.config.labels.cluster:
        return f"To join the files, {join}."
    return (
        "If these are several rows of one person or thing, they are not independent: state "
        f"{setting(job, CLUSTER_KEY, unit)}{f', and {join}' if is_joined else ''}. "
        "If not, remove the repeats, or pick the rows with `where`."
    )


# Keeps the rows that `where` selects. Its values are matched as slices are.

KEPT = "kept"


@dataclass(frozen=True)
class SelectedRows:
    """A table's rows, before and after `where`."""

    frame: Frame  # those that are kept
    rows: int
    whole: LoadedTable
    is_kept: nw.Expr | None = None  # on the whole frame; None without a `where`

    @property
    def left_out(self) -> int:
        return self.whole.rows - self.rows


def select_rows(
    job: Job, plan: ColumnPlan, table_plan: TablePlan, engine: Engine, whole: LoadedTable
) -> SelectedRows:
    """Applies the table's own `where`. Refuses one that selects nothing."""
    if not table_plan.where:
        return SelectedRows(whole.frame, whole.rows, whole)
    # In monitoring, one of several values may be still to come.
    tests = [
        _has_value(job, engine, whole.frame, column, values, needs_all=plan.time is None)
        for column, values in table_plan.where
    ]
    is_kept = nw.all_horizontal(*tests, ignore_nulls=True)
    frame = engine.persist(whole.frame.filter(is_kept))
    rows = _length(engine, frame)
    if not rows:
        problem = f"no row of {table_plan.table.name} has all these values at once."
        raise job.refusal((*table_plan.table.request.key, "where"), problem)
    return SelectedRows(frame, rows, whole, is_kept)


def following_labels(
    labels: SelectedRows, table_plan: TablePlan, engine: Engine, model: SelectedRows
) -> SelectedRows:
    """Drops from a model's table the rows whose labels were left out by `labels.where`."""
    if labels.is_kept is None or not labels.left_out:
        return model
    if table_plan.ids:
        left_out = labels.whole.frame.filter(~labels.is_kept).select(ID)
        frame = engine.without_ids(model.frame, engine.without_ids(left_out, labels.frame))
    elif model.rows == labels.whole.rows:
        marks = labels.whole.frame.select(labels.is_kept.alias(KEPT))
        frame = engine.pair_by_position(model.frame, marks).filter(nw.col(KEPT)).drop(KEPT)
        frame = engine.persist(frame)
    else:
        return model
    return SelectedRows(frame, _length(engine, frame), model.whole, model.is_kept)


def rows_left_out(plan: ColumnPlan, engine: Engine, labels: SelectedRows) -> int:
    """How many rows the labels' `where` left out. A line with no valid `count` is one row."""
    if labels.is_kept is None or not plan.count:
        return labels.left_out
    count = nw.col(plan.count.alias)
    rows = nw.when(count.is_between(0, MAX_WEIGHT)).then(count).otherwise(1.0)
    left_out = labels.whole.frame.filter(~labels.is_kept)
    return round(reduce(engine, left_out, [], {"rows": ("sum", rows)}).item() or 0)


def _has_value(
    job: Job,
    engine: Engine,
    frame: Frame,
    column: PlannedColumn,
    values: tuple[str, ...],
    *,
    needs_all: bool,
) -> nw.Expr:
    most, key = limits.MAX_SPELLINGS, column.column.key
    groups = reduce(engine, frame, [column.alias], {"rows": ("sum", one_per_row())}, most=most)
    if groups.height > most:
        problem = f"{column} has more values than the limit of {most:,}. Name a coarser column."
        raise job.refusal(key, problem)
    keys = {text: slice_key(text) for text in groups[column.alias].drop_nulls()}
    present, wanted = set(keys.values()), set(map(slice_key, values))
    absent = [value for value in values if slice_key(value) not in present]
    if absent and (needs_all or len(absent) == len(values)):
        held = listing(sorted(keys, key=sort_key), 20) if keys else "no value"
        raise job.refusal(key, f"no row has {quoted(absent[0])} in {column}. It holds {held}.")
    texts = [text for text in keys if keys[text] in wanted]
    return nw.col(column.alias).is_in(texts).fill_null(False)


def _length(engine: Engine, frame: Frame) -> int:
    return int(reduce(engine, frame, [], {"rows": ("sum", one_per_row())}).item() or 0)


def load_table(
    job: Job, plan: ColumnPlan, table_plan: TablePlan, engine: Engine, labels: SelectedRows | None
) -> SelectedRows:
    """Loads the rows to keep, with their numbers parsed, their ids as ID and their times as PERIOD.

    `labels` are those of the labels file, if this is another table.
    """
    table, columns = table_plan.table, list(table_plan.columns.values())
    job.progress(f"Reading {table.name}")
    marks = {
        alias: numbers.decimal_mark(table.head(column.name)) if column.kind == "number" else None
        for column in columns
        for alias in column.numbers
    }
    if plan.count and plan.count.table_plan is table_plan:  # a whole number: 14,390 has no decimals
        marks[plan.count.alias] = marks[plan.count.alias] or "."

    def cleaned(frame: Frame) -> Frame:
        frame = _without_ignored_texts(job, plan, table_plan, frame)
        frame = numbers.parse_numbers(engine, frame, marks)
        if table_plan.ids:
            frame = with_id(engine, frame, list(dict.fromkeys(c.alias for c in table_plan.ids)))
        return engine.persist(frame)

    is_joined = len(plan.tables) > 1
    loaded = table.load(columns, cleaned, by_position=is_joined and not table_plan.ids)
    selected = select_rows(job, plan, table_plan, engine, loaded)
    if labels:
        selected = following_labels(labels, table_plan, engine, selected)
    frame = selected.frame
    refuse_bad_numbers(job, plan, table_plan, engine, frame)
    frame = with_empty_lists(frame, table_plan)
    frame = with_indicated_classes(job, plan, table_plan, engine, frame)
    if table_plan.ids and (is_joined or not plan.cluster):
        refuse_bad_ids(job, table_plan, engine, frame, is_joined=is_joined)
    if plan.time and plan.time.table_plan is table_plan:
        frame = engine.persist(with_period(engine, frame, table, plan.time.column))
    return replace(selected, frame=frame)


def _without_ignored_texts(
    job: Job, plan: ColumnPlan, table_plan: TablePlan, frame: Frame
) -> Frame:
    """Empties each score that is a word in its model's `ignore`. Numbers are matched later."""
    for name, model in plan.models.items():
        ignore = job.config.models[name].ignore
        words = [text.strip().lower() for text in ignore if as_number(text) is None]
        if not words or model.table_plan is not table_plan:
            continue
        schema = frame.collect_schema()
        for alias in (alias for alias in model.score_aliases if schema[alias] == nw.String):
            is_ignored = nw.col(alias).str.strip_chars(PADDING).str.to_lowercase().is_in(words)
            frame = frame.with_columns(nw.when(~is_ignored).then(nw.col(alias)).alias(alias))
    return frame
