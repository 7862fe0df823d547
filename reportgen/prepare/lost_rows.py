"""Counts the rows that were left out, by class and by gated slice.

It passes over the rows only if some were left out.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import date
from functools import partial

import narwhals as nw
import numpy as np
import polars as pl

from reportgen.config.inputs import CROSS
from reportgen.engines.engine import ROWS, WEIGHT, Aggregate, Frame, one_per_row, reduce
from reportgen.prepare.class_lists import lists_in
from reportgen.prepare.classes import ClassSet
from reportgen.prepare.groupings import SAMPLE, RowGroups
from reportgen.prepare.joins import JoinedRows
from reportgen.prepare.slices import NUMBER, RANGE, TEXT, SliceColumns, with_numbers, with_text
from reportgen.prepare.usable_rows import account_for_rows
from reportgen.prepare.vocabulary import PrepareContext
from reportgen.result.data import RowAccount
from reportgen.sample.fields import PeriodStart
from reportgen.sources.spelling import slice_key, tidy
from reportgen.sources.times import PERIOD

MOST_GROUPS = 2_000_000
CLASS, SLICE = "lost_class", "lost_slice"


@dataclass
class LostRows:
    """Tables of rows and weight, grouped by `labelled`, `scored`, CLASS (a list) and period.

    `by_slice` has one for each gated slice column, which is also grouped by SLICE.
    """

    classes: ClassSet
    by_class: pl.DataFrame | None = None
    by_slice: dict[str, pl.DataFrame] = field(default_factory=dict)
    models: tuple[str, ...] = ()  # the tables are grouped by `unscored_N` for each

    def added_to(self, account: RowAccount, period: date | None = None) -> RowAccount:
        """The account, of all rows or of one period, with the losses by class and by slice."""
        if self.by_class is None:
            return account
        inside = pl.col(PERIOD) == PeriodStart.number(period) if period else pl.lit(True)
        slices = {column: groups.filter(inside) for column, groups in self.by_slice.items()}
        whole = self.by_class.filter(inside)

        def by_class(scored: pl.Expr) -> dict[str, float]:
            return self._shares(whole.with_columns(scored=scored), pl.lit("")).get("", {})

        return account.replacing(
            unscored_share_by_class=by_class(pl.col("scored")),
            unscored_share_by_model={
                model: by_class(~pl.col(f"unscored_{at}"))
                for at, model in enumerate(self.models)
                if model in account.unscored_by and len(account.unscored_by) > 1
            },
            unscored_share_by_slice={
                column: shares
                for column, groups in slices.items()
                if (shares := self._shares(groups, pl.col(SLICE)))
            },
            unscored_by_slice=_rows_by_slice(slices, pl.col("labelled") & ~pl.col("scored")),
            unlabelled_by_slice=_rows_by_slice(slices, ~pl.col("labelled")),
        )

    def _shares(self, groups: pl.DataFrame, within: pl.Expr) -> dict[str, dict[str, float]]:
        def share(amount: str) -> pl.Expr:
            lost = pl.col(amount).filter(~pl.col("scored")).sum()
            return (lost / pl.col(amount).sum()).fill_nan(0.0)

        table = (
            groups.filter("labelled")
            .with_columns(within.alias(SLICE))
            .explode(CLASS)
            .drop_nulls(CLASS)
            .group_by(SLICE, CLASS)
            .agg(pl.col(ROWS).sum(), share=pl.max_horizontal(share(ROWS), share(WEIGHT)).round(12))
            .filter(pl.col("share") > 0)
            # A single unscored row with a label of its own is a footer, and no class.
            .filter(pl.col(CLASS).is_in(self.classes.names) | (pl.col(ROWS) > 1))
        )
        shares: dict[str, dict[str, float]] = defaultdict(dict)
        for value, label, _, lost in table.sort(SLICE, CLASS).rows():
            shares[value][label] = lost
        return dict(shares)


def _rows_by_slice(slices: dict[str, pl.DataFrame], lost: pl.Expr) -> dict[str, dict[str, int]]:
    return {
        column: dict(rows.sort(SLICE).rows())
        for column, groups in slices.items()
        if len(rows := groups.filter(lost).group_by(SLICE).agg(pl.col(ROWS).sum().cast(pl.Int64)))
    }


def count_lost_rows(
    context: PrepareContext,
    frame: Frame,
    account: RowAccount,
    classes: ClassSet,
    slices: SliceColumns,
) -> LostRows:
    """Counts the judged rows, usable or not, by class and by each gated slice column."""
    gated = context.job.config.gated_slices
    if not (account.unscored or (account.unlabelled and gated)):
        return LostRows(classes)
    frame = frame.filter(~nw.col("tuning"))
    count = partial(_count, context, classes)
    by_slice = {name: _count_by_slice(context, frame, slices, name, count) for name in gated}
    by_class = next(iter(by_slice.values())) if gated else count(frame, [])
    return LostRows(classes, by_class, by_slice, tuple(context.plan.models))


def with_unmatched_rows(
    context: PrepareContext,
    account: RowAccount,
    unmatched: Mapping[str, Frame],
    slices: SliceColumns,
) -> RowAccount:
    """Adds the rows that only a model's file holds to the unlabelled rows of their slices."""

    def count(frame: Frame, keys: list[str]) -> pl.DataFrame:
        return _groups(context, frame, keys, {ROWS: ("sum", one_per_row())})

    unlabelled = dict(account.unlabelled_by_slice)
    for name, frame in unmatched.items():
        rows = Counter(unlabelled.get(name, {}))
        groups = _count_by_slice(context, frame, slices, name, count)
        for value, lost in groups.select(SLICE, ROWS).rows():
            rows[value] += int(lost)
        unlabelled[name] = dict(sorted(rows.items()))
    return account.replacing(unlabelled_by_slice=unlabelled)


def with_unseen_slices(
    context: PrepareContext,
    periods: dict[date, RowAccount],
    unmatched: Mapping[str, Frame],
    slices: SliceColumns,
) -> dict[date, RowAccount]:
    """Monitoring: adds to each period the slices that only a model's file knows.

    Their rows have no time, so any period may be the one that lacks them.
    """
    if not (periods and unmatched):
        return periods
    strays = with_unmatched_rows(context, RowAccount(read=0), unmatched, slices).unlabelled_by_slice
    unseen = {
        name: {value: size for value, size in rows.items() if value not in slices.names[name]}
        for name, rows in strays.items()
    }

    def added_to(account: RowAccount) -> RowAccount:
        own = account.unlabelled_by_slice
        more = {name: rows | own.get(name, {}) for name, rows in unseen.items() if rows}
        return account.replacing(unlabelled_by_slice=own | more)

    return {start: added_to(account) for start, account in periods.items()}


def _groups(
    context: PrepareContext, frame: Frame, keys: list[str], sums: Mapping[str, Aggregate]
) -> pl.DataFrame:
    groups = reduce(context.engine, frame, keys, sums, most=MOST_GROUPS)
    if groups.height > MOST_GROUPS:
        raise context.job.refusal(
            ("gates",),
            f"a gated slice column has over {MOST_GROUPS:,} combinations with the labels, counting "
            "the rows that were left out. Group its values first.",
        )
    return groups


def _count(
    context: PrepareContext, classes: ClassSet, frame: Frame, keys: list[str]
) -> pl.DataFrame:
    plan, vocabulary = context.plan, context.vocabulary
    weight = nw.col(ROWS) * nw.col(plan.weight.alias) if plan.weight else nw.col(ROWS)
    sums: dict[str, Aggregate] = {ROWS: ("sum", nw.col(ROWS)), WEIGHT: ("sum", weight)}
    flags = ["labelled", "scored", *(f"unscored_{at}" for at in range(len(plan.models)))]
    keys = [*flags, plan.label.alias, *keys, *([PERIOD] if plan.time else [])]
    groups = _groups(context, frame, keys, sums)
    texts = groups[plan.label.alias].cast(pl.String)
    if not classes.are_exclusive:
        return groups.with_columns(_listed_classes(context, texts, classes))
    # A footer's label is not among the classes.
    shown = {key: classes.names[at] for key, at in classes.index.items()}
    names = {
        text: shown.setdefault(key, classes.names[1] if classes.pooled else tidy(text))
        for text in texts.drop_nulls().unique().sort()
        for key in ([] if vocabulary.is_no_label(text) else [vocabulary.key(text)])
    }
    return groups.with_columns(pl.concat_list(texts.replace(names)).alias(CLASS))


def _listed_classes(context: PrepareContext, texts: pl.Series, classes: ClassSet) -> pl.Series:
    vocabulary = context.vocabulary
    shown = {key: classes.names[at] for key, at in classes.index.items()}
    labels = [text for text in texts.drop_nulls().unique() if not vocabulary.is_no_label(text)]
    names = {
        text: sorted({shown.setdefault(vocabulary.key(name), name) for name in listed})
        for text, listed in lists_in(context.job, context.plan.label, sorted(labels)).items()
    }
    return pl.Series(CLASS, [names.get(text, []) for text in texts], pl.List(pl.String))


def _count_by_slice(
    context: PrepareContext,
    frame: Frame,
    slices: SliceColumns,
    name: str,
    count: Callable[[Frame, list[str]], pl.DataFrame],
) -> pl.DataFrame:
    engine, keys = context.engine, {}
    for at, part in enumerate(context.job.config.groupings[name]):
        column, text, bucket = context.plan.context[part], f"{TEXT}_{at}", f"{RANGE}_{at}"
        frame = with_text(frame, column)
        keys[part] = [text]
        if (edges := slices.edges.get(part)) is not None:
            frame = with_numbers(engine, frame, column)
            frame = engine.bucket(frame, NUMBER, np.array(edges), bucket)
            keys[part].append(bucket)
        frame = frame.with_columns(nw.col(TEXT).alias(text))
    groups = count(frame, [key for own in keys.values() for key in own])
    values = [_slice_name(groups, slices.values[part], *own) for part, own in keys.items()]
    return groups.with_columns(pl.concat_str(values, separator=CROSS).alias(SLICE))


def _slice_name(
    groups: pl.DataFrame, names: tuple[str, ...], text: str, bucket: str | None = None
) -> pl.Expr:
    shown = {slice_key(value): value for value in names}
    texts = groups[text].drop_nulls().unique().sort()
    value = pl.col(text).replace({t: shown.setdefault(slice_key(t), tidy(t)) for t in texts})
    return (
        value.fill_null(pl.col(bucket).replace_strict(dict(enumerate(names)))) if bucket else value
    )


# Accounts for the rows that the verdict is about, and for those that the config sets aside.


def judged_rows(frame: Frame, samples: RowGroups) -> Frame:
    """The rows of the judged sample, and those of any sample that tune a threshold."""
    if samples.judged is None:
        return frame
    is_judged = (nw.col(SAMPLE) == samples.judged).fill_null(True)
    return frame.filter(is_judged | (nw.col("tuning") & nw.col("scored")))


def judged_account(
    context: PrepareContext, frame: Frame, joined: JoinedRows, samples: RowGroups, whole: RowAccount
) -> tuple[RowAccount, int]:
    """The account of the judged rows alone, and how many other rows `whole` counts."""
    if samples.judged is None:
        return whole, 0
    account = account_for_rows(context, judged_rows(frame, samples), joined).account()
    return account, whole.read - account.read


def accounts_by_sample(
    context: PrepareContext,
    marked: Frame,
    samples: RowGroups,
    classes: ClassSet,
    slices: SliceColumns,
) -> tuple[RowAccount, ...]:
    """The account of each sample's own rows. Those that tune a threshold count as any other."""
    accounts = []
    for at in range(len(samples.names)):
        rows = marked.filter((nw.col(SAMPLE) == at).fill_null(at == samples.judged))
        rows = rows.with_columns(tuning=nw.lit(False))
        account = account_for_rows(context, rows, JoinedRows(rows, totals=0)).account()
        accounts.append(count_lost_rows(context, rows, account, classes, slices).added_to(account))
    return tuple(accounts)


def with_rows_set_aside(account: RowAccount, joined: JoinedRows, other_samples: int) -> RowAccount:
    """Adds the rows that `where` left out, and those of the samples that are not judged."""
    return account.model_copy(
        update={
            "read": account.read + joined.filtered + other_samples,
            "filtered": joined.filtered,
            "filtered_by_file": joined.filtered_by_file,
            "other_samples": other_samples,
        }
    )
