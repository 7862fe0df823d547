"""Marks the rows that lack a label or a model's output, and leaves out those of no use."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import date

import narwhals as nw
import polars as pl

from reportgen.core.errors import InputError, listing
from reportgen.engines.engine import ROW, ROWS, Aggregate, Frame, one_per_row, reduce
from reportgen.prepare.joins import JoinedRows
from reportgen.prepare.plan import tune_on_key
from reportgen.prepare.vocabulary import (
    ClassSpellings,
    PrepareContext,
    count_class_spellings,
    is_among,
    is_null_or_among,
)
from reportgen.result.data import RowAccount
from reportgen.sample.facts import Gap
from reportgen.sample.fields import (
    AnswerCode,
    Field,
    IsScored,
    PeriodStart,
    Prediction,
    PredictsClass,
    Score,
)
from reportgen.sources.spelling import LIST_MARK, as_number, class_key, names_in
from reportgen.sources.times import PERIOD

# Counts what became of every row.


@dataclass(frozen=True)
class RowAccounting:
    """Row counts by whether the rows are labelled, scored and tuning rows, and by period."""

    groups: pl.DataFrame  # labelled, scored, tuning, ROWS, weightless, and unscored_N by model
    models: list[str]
    rest: RowAccount  # what belongs to no period

    @property
    def periods(self) -> int:
        return self.groups[PERIOD].n_unique() if PERIOD in self.groups else 0

    def account(self) -> RowAccount:
        """The counts of all rows, whatever their period."""
        counts = self._counts(self.groups)
        whole = self.rest.model_dump(include={"totals", "unmatched", "paired_by_position"})
        return counts.model_copy(update=whole | {"read": counts.read + self.rest.totals})

    def period_accounts(self) -> dict[date, RowAccount]:
        """The counts of each period, by its first day."""
        shared = {"paired_by_position": self.rest.paired_by_position}
        return {
            PeriodStart.day(day): self._counts(groups).model_copy(update=shared)
            for (day,), groups in self.groups.drop_nulls(PERIOD).group_by(PERIOD)
        }

    def gaps(self) -> dict[date, Gap]:
        """The periods in which some model left rows unscored."""
        return {
            PeriodStart.day(day): Gap(
                read=(read := int(groups[ROWS].sum())),
                unlabelled=int(groups.filter(scored=False, labelled=False)[ROWS].sum()),
                absent=tuple(
                    model
                    for at, model in enumerate(self.models)
                    if groups[f"unscored_{at}"].sum() == read
                ),
            )
            for (day,), groups in self.groups.drop_nulls(PERIOD).group_by(PERIOD)
            if not groups["scored"].all()
        }

    def straddles(self, last: date) -> bool:
        """Whether there are periods both up to `last` and after it."""
        return (self.groups[PERIOD].drop_nulls() <= PeriodStart.number(last)).n_unique() == 2

    def _counts(self, groups: pl.DataFrame) -> RowAccount:
        labelled = groups.filter("labelled")
        usable = labelled.filter("scored")
        unscored_by = {
            model: int(labelled[f"unscored_{at}"].sum()) for at, model in enumerate(self.models)
        }
        return RowAccount(
            read=int(groups[ROWS].sum()),
            unlabelled=int(groups[ROWS].sum()) - int(labelled[ROWS].sum()),
            unscored=int(labelled[ROWS].sum()) - int(usable[ROWS].sum()),
            tuning=int(usable.filter("tuning")[ROWS].sum()),
            unscored_by={model: rows for model, rows in unscored_by.items() if rows},
            weightless=int(usable.filter(~pl.col("tuning"))["weightless"].sum()),
        )


def with_row_counts(context: PrepareContext, frame: Frame) -> Frame:
    """Adds ROWS: the `count` column, or 1. A count of 0 stands for no row, and is removed."""
    if count := context.plan.count:
        return frame.with_columns(nw.col(count.alias).alias(ROWS)).filter(nw.col(ROWS) > 0)
    return frame.with_columns(one_per_row().alias(ROWS))


def account_for_rows(context: PrepareContext, frame: Frame, joined: JoinedRows) -> RowAccounting:
    """Counts the marked rows, in one pass, before any is left out."""
    plan, engine = context.plan, context.engine

    def rows_if(test: nw.Expr) -> Aggregate:
        return "sum", nw.when(test).then(nw.col(ROWS)).otherwise(0)

    sums: dict[str, Aggregate] = {ROWS: ("sum", nw.col(ROWS))}
    sums["weightless"] = rows_if(nw.col(plan.weight.alias if plan.weight else ROWS) == 0)
    sums |= {f"unscored_{at}": rows_if(nw.col(f"unscored_{at}")) for at in range(len(plan.models))}
    keys = ["labelled", "scored", "tuning", *([PERIOD] if plan.time else [])]
    rest = RowAccount(
        read=0,
        totals=joined.totals,
        unmatched=joined.unmatched,
        paired_by_position=joined.paired_by_position,
    )
    return RowAccounting(reduce(engine, frame, keys, sums), list(plan.models), rest)


def mark_missing(context: PrepareContext, frame: Frame, spellings: ClassSpellings) -> Frame:
    """Adds the flags `labelled`, `footer`, `unscored_N` for the Nth model, and `scored` (by all).

    A footer has a label that no other row has, and comes after the last row with any output.
    """
    absent = [text for text in spellings.labels if context.vocabulary.is_no_label(text)]
    footer = nw.lit(False)
    if lone := _lone_labels(context, spellings):
        footer = is_among(context.plan.label.alias, lone) & _is_trailing(context, frame, spellings)
    unscored = {
        f"unscored_{at}": _is_unscored(context, name, spellings) | footer
        for at, name in enumerate(context.plan.models)
    }
    labelled = ~is_null_or_among(context.plan.label, absent)
    frame = frame.with_columns(labelled=labelled, footer=footer, **unscored)
    return frame.with_columns(scored=~nw.any_horizontal(*unscored, ignore_nulls=True))


def _lone_labels(context: PrepareContext, spellings: ClassSpellings) -> list[str]:
    """The labels of a single row, whose classes no other row, answer or setting names."""
    if 1 not in spellings.labels.values():
        return []
    plan, vocabulary = context.plan, context.vocabulary

    def names_of(text: str) -> list[str]:
        split = context.job.config.labels.split
        return names_in(text, split) if plan.label.lists_classes else [text]

    lists = {text: names_of(text) for text in spellings.labels if not vocabulary.is_no_label(text)}
    by_name: dict[str, float] = defaultdict(float)
    for text, names in lists.items():
        for name in names:
            by_name[name] += spellings.labels[text]
    named = [*vocabulary.config_spelling.values(), *plan.classes_in_headers]
    for model, answers in spellings.predictions.items():
        named += [vocabulary.meaning(model, name) for text in answers for name in names_of(text)]
    rows = defaultdict(float, dict.fromkeys(map(class_key, named), 1.0))
    for name, count in by_name.items():
        rows[class_key(name)] += count
    lone = {name for name, count in by_name.items() if count == rows[class_key(name)] == 1}
    return [text for text, names in lists.items() if names and lone.issuperset(names)]


def _is_trailing(context: PrepareContext, frame: Frame, spellings: ClassSpellings) -> nw.Expr:
    """Whether the row comes after the last one in which some model's column holds anything."""
    filled = []
    for name, model in context.plan.models.items():
        filled += [~nw.col(alias).is_null() for alias in model.score_aliases[:1]]
        if model.prediction:
            empty = [text for text in spellings.predictions[name] if text in ("", LIST_MARK)]
            filled.append(~is_null_or_among(model.prediction, empty))
    rows = frame.filter(nw.any_horizontal(*filled, ignore_nulls=True))
    last = reduce(context.engine, rows, [], {"last": ("max", nw.col(ROW))}).item()
    return nw.lit(False) if last is None else (nw.col(ROW) > last).fill_null(False)


def _is_unscored(context: PrepareContext, name: str, spellings: ClassSpellings) -> nw.Expr:
    """Whether the model's file lacks the row, a score is missing, or `ignore` lists an output."""
    vocabulary, model = context.vocabulary, context.plan.models[name]
    settings, aliases = context.job.config.models[name], model.score_aliases
    missing = [nw.col(alias).is_null() for alias in aliases]
    if numbers := [float(n) for n in map(as_number, settings.ignore) if n is not None]:
        missing += [nw.col(alias).is_in(numbers).fill_null(False) for alias in aliases]
    if column := model.prediction:
        answers, ignored = spellings.predictions[name], set(map(class_key, settings.ignore))
        if aliases:  # -1 may be a failed score, and also a class
            ignored -= vocabulary.grouped(spellings.labels).keys()
        empty = [text for text in answers if vocabulary.is_missing(vocabulary.meaning(name, text))]
        abstaining = [text for text in answers if vocabulary.abstains(name, text)]
        if settings.confidence:  # neither an empty answer nor an abstention need have one
            missing = [each & ~is_null_or_among(column, empty + abstaining) for each in missing]
        if vocabulary.abstains_when_empty(name):
            abstaining += empty
        else:
            missing.append(nw.col(column.table_plan.row_alias).is_null())
        if texts := [t for t in answers if class_key(t) in ignored and t not in abstaining]:
            missing.append(
                is_null_or_among(column, texts) if "" in texts else is_among(column.alias, texts)
            )
    return nw.any_horizontal(*missing, ignore_nulls=True) if missing else nw.lit(False)


def refuse_no_usable_rows(
    context: PrepareContext, frame: Frame, account: RowAccount, tuning: Mapping[str, str]
) -> None:
    """Raises an InputError if no row is left to evaluate, or to tune a model's threshold on."""
    job, plan, file = context.job, context.plan, context.plan.label.table.name
    usable = account.read - account.totals - account.unlabelled - account.unscored
    if not usable and context.monitoring:
        return
    if not usable:
        cause = "it has no rows below its header"
        if account.unscored:
            cause = f"no labelled row has an output from {listing(account.unscored_by)}"
        elif account.unlabelled:
            cause = f"{plan.label} holds no label"
            if job.config.samples:
                cause += " in the judged sample. Judge another, and give a gate on psi a `sample`"
        raise InputError(f"{file} has no usable row: {cause}.")
    if usable == account.tuning:
        key = tune_on_key(job.config, next(iter(tuning)))
        raise job.refusal(key, "this selects every row, which leaves none to evaluate.")
    if usable - account.tuning == account.weightless:
        raise job.refusal(("labels", "weight"), f"every usable row of {file} has the weight 0.")
    weight = nw.col(plan.weight.alias if plan.weight else ROWS)
    for model, mark in tuning.items():
        is_own = nw.col(mark) & nw.col("tuning") & is_scored_by(context, model)
        selected = frame.filter(is_own & (weight > 0))
        if context.engine.collect(selected.select(mark).head(1)).is_empty():
            key = tune_on_key(job.config, model)
            raise job.refusal(key, "this selects no row that has a label, a score and a weight.")


def drop_unusable_rows(
    context: PrepareContext, frame: Frame, accounting: RowAccounting, spellings: ClassSpellings
) -> tuple[Frame, ClassSpellings]:
    """The usable rows and their spellings. Footers go, and the rows that a review ignores.

    Rows stay that lack a label or an output, since gates are about them too.

    It adds the flag `evaluated`, which is false for a review's unlabelled rows.
    """
    last, account = context.last_period, accounting.account()
    frame = frame.with_columns(evaluated=nw.col("labelled") | context.monitoring)
    has_unlabelled = (account.unlabelled or account.unmatched) and not context.monitoring
    if has_unlabelled and (ignored := [*filter(context.vocabulary.is_ignored, spellings.labels)]):
        frame = frame.filter(~is_among(context.plan.label.alias, ignored))
    # A period that has not ended must not change the classes, or the kind of score.
    if last and accounting.straddles(last):
        frame = frame.filter(nw.col(PERIOD) <= PeriodStart.number(last))
    elif accounting.groups["scored"].all() and not has_unlabelled:
        return frame, spellings
    if not accounting.groups["scored"].all() or account.unmatched:
        is_kept = nw.col("labelled") | nw.col("scored")
        if context.monitoring:
            is_kept |= ~nw.col(PERIOD).is_null()
        else:
            is_kept |= ~_is_trailing(context, frame, spellings)
        frame = frame.filter(is_kept & ~nw.col("footer"))
    scored = {name: is_scored_by(context, name) for name in context.plan.models}
    recounted = count_class_spellings(context, frame, scored)
    return frame, replace(recounted, on_any_row=spellings.on_any_row)


def is_scored_by(context: PrepareContext, model: str) -> nw.Expr:
    return ~nw.col(f"unscored_{list(context.plan.models).index(model)}")


def unscored_models(context: PrepareContext, usable: Frame, rows: RowAccounting) -> tuple[str, ...]:
    """The models that lack an output in some usable row."""
    if rows.groups["scored"].all() and not rows.rest.unmatched:
        return ()
    lacks: dict[str, Aggregate] = {
        f"lacks_{at}": ("max", nw.col(f"unscored_{at}").cast(nw.Int32))
        for at in range(len(rows.models))
    }
    found = reduce(context.engine, usable, [], lacks).row(0)
    return tuple(model for model, lacking in zip(rows.models, found, strict=True) if lacking)


def with_unscored_marked(
    context: PrepareContext, fields: dict[Field, nw.Expr], models: tuple[str, ...]
) -> dict[Field, nw.Expr]:
    """Adds IsScored, and puts 0 in the fields of a row that these models did not score."""
    marked = dict(fields)
    for field, value in fields.items():
        is_output = isinstance(field, Score | Prediction | PredictsClass | AnswerCode)
        if is_output and (model := getattr(field, "model", "")) in models:
            marked[field] = nw.when(is_scored_by(context, model)).then(value).otherwise(0)
    if models:
        marked[IsScored()] = nw.col("scored")
        marked.update((IsScored(model), is_scored_by(context, model)) for model in models)
    return marked


def keeps_unlabelled(context: PrepareContext, usable: Frame, whole: RowAccount) -> bool:
    """Whether some of a review's usable rows have no label."""
    if context.monitoring or not (whole.unlabelled or whole.unmatched):
        return False
    unlabelled = usable.filter(~nw.col("labelled")).select("labelled")
    return not context.engine.collect(unlabelled.head(1)).is_empty()
