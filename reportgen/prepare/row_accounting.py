"""Counts what became of every row."""

from dataclasses import dataclass
from datetime import date

import narwhals as nw
import polars as pl

from reportgen.engines.engine import Aggregate, Frame, one_per_row, reduce
from reportgen.engines.prepared import ROWS
from reportgen.facts import Gap
from reportgen.fields import PeriodStart
from reportgen.prepare.context import PrepareContext
from reportgen.prepare.joins import JoinedRows
from reportgen.result.data import RowAccount
from reportgen.sources.times import PERIOD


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
