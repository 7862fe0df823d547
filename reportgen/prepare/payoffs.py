"""Works out, on the engine, what each answer would be worth in each row."""

import operator
from collections.abc import Callable
from dataclasses import dataclass

import narwhals as nw

from reportgen.core.errors import InputError, listing, quoted, suggestion
from reportgen.engines.engine import LABEL, ROW, Frame, first_rows, one_per_row, reduce
from reportgen.metrics.arithmetic import Term, folded, names_in
from reportgen.metrics.user_defined import CELLS, PayoffMetric
from reportgen.prepare.classes import ClassSet
from reportgen.prepare.vocabulary import PrepareContext
from reportgen.sample.fields import Field, Gain, Stake, Worth
from reportgen.sources.numbers import INFINITY
from reportgen.sources.spelling import class_key
from reportgen.sources.table import bad_cell

MOST_ANSWERS_WITH_COLUMNS = 20

# Each gives null where it has no value, since Spark would raise or give NaN.
ON_COLUMNS: dict[str, Callable[..., nw.Expr]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": lambda a, b: a / nw.when(b != 0).then(b),
    "**": lambda a, b: nw.when(~(a + b).is_null()).then(a**b),
    "sqrt": lambda a: nw.when(a >= 0).then(a).sqrt(),
    "log": lambda a: nw.when(a > 0).then(a).log(),
    "abs": lambda a: a.abs(),
    "min": lambda a, b: nw.when(a <= b).then(a).otherwise(nw.when(a > b).then(b)),
    "max": lambda a, b: nw.when(a >= b).then(a).otherwise(nw.when(a < b).then(b)),
}
LARGEST = 1e60  # so that the sums of an amount's powers stay finite


@dataclass
class _Arithmetic:
    """Adds a column to the frame for each step, so that no expression is repeated."""

    context: PrepareContext
    frame: Frame
    steps: int = 0

    def column_of(self, term: Term) -> nw.Expr:
        return folded(term, self._leaf, lambda name, parts: self._kept(ON_COLUMNS[name](*parts)))

    def _leaf(self, leaf: float | str) -> nw.Expr:
        if isinstance(leaf, str):
            return self._kept(nw.col(self.context.plan.amounts[leaf].alias))
        return self._kept(nw.lit(leaf, nw.Float64))

    def _kept(self, value: nw.Expr) -> nw.Expr:
        self.steps += 1
        column = nw.col(name := f"payoff_{self.steps}")
        self.frame = self.frame.with_columns(value.alias(name)).with_columns(
            nw.when(column.is_between(-LARGEST, LARGEST)).then(column).alias(name)
        )
        return column


def encode_payoffs(
    context: PrepareContext, frame: Frame, classes: ClassSet
) -> tuple[Frame, dict[Field, nw.Expr]]:
    """The fields of the payoffs that use columns. Refuses a labelled row that has no worth."""
    arithmetic, fields = _Arithmetic(context, frame), dict[Field, nw.Expr]()
    for name, metric in context.job.config.metric_set.of_kind(PayoffMetric).items():
        if problem := _why_unsuitable(metric, classes):
            raise context.job.refusal(("metrics", name, "payoff"), problem)
        if not metric.columns:
            continue
        answers = metric.answers_with_columns(classes.names, classes.positive, class_key)
        if len(answers) > MOST_ANSWERS_WITH_COLUMNS:
            problem = f"at most {MOST_ANSWERS_WITH_COLUMNS} predicted classes can use columns."
            raise context.job.refusal(("metrics", name, "payoff"), problem)
        worth = dict.fromkeys(answers, nw.lit(0.0, nw.Float64))
        lacking: dict[Term, nw.Expr] = {}
        values = {term: arithmetic.column_of(term) for term in metric.terms.values()}
        for (actual, answer), term in metric.cells(
            classes.names, classes.positive, class_key
        ).items():
            if answer in answers:
                value, is_own = values[term], nw.col(LABEL) == actual
                worth[answer] = nw.when(is_own).then(value).otherwise(worth[answer])
                lacking[term] = lacking.get(term, nw.lit(False)) | (is_own & value.is_null())
        _refuse_rows_of_no_worth(context, arithmetic.frame, name, lacking)
        fields |= {Worth(name, answer): value for answer, value in worth.items()}
        fields |= _stakes(name, list(values.values()))
        if worth and classes.positive is not None:
            gain = worth[classes.positive] - worth[1 - classes.positive]
            fields |= {Gain(name): gain, Gain(name, squared=True): gain * gain}
    return arithmetic.frame, fields


def _stakes(name: str, worths: list[nw.Expr]) -> dict[Field, nw.Expr]:
    is_known = ~nw.any_horizontal(*(each.is_null() for each in worths), ignore_nulls=True)
    least, most = nw.min_horizontal(*worths), nw.max_horizontal(*worths)
    return {
        Stake(name, is_least=True): nw.when(is_known).then(least.clip(None, 0.0)).otherwise(1.0),
        Stake(name, is_least=False): nw.when(is_known).then(most.clip(0.0, None)).otherwise(0.0),
    }


def _why_unsuitable(metric: PayoffMetric, classes: ClassSet) -> str | None:
    is_of_sets = not classes.are_exclusive
    if is_of_sets and (metric.columns or any(key[-1] not in CELLS for key in metric.terms)):
        return (
            "for multilabel, give tp, fp, fn and tn as numbers: for all classes, or by class, as "
            "in {toxic: {fn: -10, fp: -1}}."
        )
    if not metric.is_by_class:
        if is_of_sets or classes.positive is not None:
            return None
        return (
            f"tp, fp, fn and tn need two classes, but the data has {listing(classes.names, 6)}. "
            "Give the worth by actual and predicted class, as in {cat: {dog: -5}}."
        )
    keys = set(map(class_key, classes.names))
    for name in (name for cell in metric.terms for name in cell[: 2 - is_of_sets]):
        if class_key(name) not in keys:
            hint = suggestion(name, classes.names)
            return f"{quoted(name)} is not one of the classes evaluated. {hint}"
    if is_of_sets:
        cells = sum(len(metric.of_class(name, class_key)) for name in classes.names)
    else:
        cells = len(metric.cells(classes.names, classes.positive, class_key))
    if cells < len(metric.terms):
        return "two spellings name the same cell. Keep one."
    return None


def _refuse_rows_of_no_worth(
    context: PrepareContext, frame: Frame, name: str, lacking: dict[Term, nw.Expr]
) -> None:
    tests = {f"term_{at}": test for at, test in enumerate(lacking.values())}
    if not (found := first_rows(context.engine, frame, tests)):
        return
    first = min(found, key=found.__getitem__)
    term = dict(zip(tests, lacking, strict=True))[first]
    columns = [context.plan.amounts[each] for each in names_in(term)]
    key = ("metrics", name, "payoff")
    if not columns:
        raise context.job.refusal(key, f"a worth is past the limit of {LARGEST:g}.")
    at_fault = frame.filter(nw.any_horizontal(*tests.values(), ignore_nulls=True))
    count = reduce(context.engine, at_fault, [], {"count": ("sum", one_per_row())}).item()
    row = context.engine.collect(frame.filter(nw.col(ROW) == found[first])).row(0, named=True)
    empty = [each for each in columns if row[each.alias] in (None, INFINITY)]
    column = (empty or columns)[0]
    problem = (
        f"the amount is missing, and the payoff {name} needs it. Fill it in, with 0 if nothing "
        "is at stake."
        if empty
        else f"with {{value}}, the payoff {name} has no value, as after a division by zero."
    )
    problem += f" {count:,} rows have no payoff." * (count > 1)
    if (line := row[column.table_plan.row_alias]) is None:
        raise InputError(f"{column} lacks the ids of some labelled rows: {problem}")
    raise bad_cell(column.table, column.column, line, problem)
