"""Refuses a table's first bad number or id, and says how to mend it."""

import narwhals as nw

from reportgen.config.job import Job
from reportgen.engines.engine import ID, ROW, Engine, Frame, first_rows
from reportgen.errors import listing, quoted
from reportgen.prepare.plan import CLUSTER_KEY, ColumnPlan, TablePlan
from reportgen.sources import numbers
from reportgen.sources.ids import shown_id
from reportgen.sources.spelling import as_number, folded
from reportgen.sources.table import SourceColumn, bad_cell
from reportgen.sources.wording import setting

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
