"""The Sample that leaves the rows with its engine, and brings back only counts."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

import narwhals as nw
import numpy as np
import polars as pl

from reportgen.core.errors import InputError
from reportgen.core.weights import Floats, SampleWeights
from reportgen.engines import summaries
from reportgen.engines.bins import (
    BIN,
    OF_CLASS,
    SCORE,
    BinCounts,
    ScoreBins,
    balanced_edges,
    bin_scores,
    coarser_edges,
    count_bins,
    long_scores,
)
from reportgen.engines.engine import (
    LABEL,
    ROWS,
    WEIGHT,
    Aggregate,
    Engine,
    Frame,
    PreparedRows,
    reduce,
)
from reportgen.engines.summaries import as_two_classes, count
from reportgen.result.data import Binning
from reportgen.sample.facts import Facts
from reportgen.sample.fields import (
    UNLABELLED,
    Category,
    Cluster,
    Field,
    HasClass,
    IsLabelled,
    IsTuningRow,
    PayoffField,
    PredictedClasses,
    Score,
    ScoreSummary,
    Stake,
    TrueClasses,
    Worth,
)
from reportgen.sample.rows import GroupedRows

# How finely one pass may bin its fields, so that its groups still fit in the driver's memory.

MAX_GROUPS = 2_000_000
MOST_GROUPS_OF_AMOUNTS = 5 * MAX_GROUPS
MAX_BINS = 400_000
MIN_BINS = 200
MIN_BINS_IN_A_CLUSTER = 16  # of all the binned fields together


def most_bins(classes: int) -> int:
    """The most bins for one model's scores, when it has a score for each of `classes` classes."""
    return min(MAX_BINS, MAX_GROUPS // classes)


@dataclass(frozen=True)
class GroupBudget:
    """Chooses bin edges that keep one group-by to about MAX_GROUPS groups.

    It groups by `labels` labels, the integer fields `codes`, and the bins of the fields `binned`.
    """

    prepared: PreparedRows
    labels: int
    codes: Sequence[Field]
    binned: Sequence[Score | ScoreSummary]

    def score_edges(self, bins: ScoreBins, threshold: float | None, weight: str) -> Floats | None:
        """Edges for one score, merged from its fine `bins`; None keeps each distinct value.

        No bin straddles `threshold`. `weight` names the column of weights in `bins`.
        """
        if self._is_small:
            return coarser_edges(bins, MAX_GROUPS, threshold)
        if Cluster() in self.codes:
            most = self._bins_in_a_cluster(len(self.binned))
            return balanced_edges(bins, most, threshold, weight)
        most = max(int((MAX_GROUPS / self._groups_per_bin) ** (1 / len(self.binned))), MIN_BINS)
        return coarser_edges(bins, most, threshold)

    def summary_edges(self, summary: ScoreSummary) -> Floats | None:
        if self._is_small:
            return None
        if Cluster() in self.codes:
            # The sum of squares is only ever averaged, and so takes no share of the bins.
            sharing = sum(isinstance(b, Score) or b.kind != "sum_of_squares" for b in self.binned)
            return summaries.coarse_edges(summary, self._bins_in_a_cluster(sharing or 1))
        most = max(MAX_GROUPS // self._groups_per_bin, MIN_BINS)
        return summaries.edges(summary, len(self.binned), most)

    @property
    def _groups_per_bin(self) -> int:
        return self.labels * self.prepared.combinations(self.codes)

    @property
    def _is_small(self) -> bool:
        """Whether even a group for each row and class would be far under MAX_GROUPS."""
        facts = self.prepared.facts
        return facts.account.read * (len(facts.classes) - 1) <= MAX_GROUPS // 10

    def _bins_in_a_cluster(self, fields: int) -> int:
        return int(max(MAX_GROUPS / self._groups_per_bin, MIN_BINS_IN_A_CLUSTER) ** (1 / fields))


TOTAL, SQUARES, WEIGHTLESS = "total", "squares", "weightless"


@dataclass
class CountingSample:
    """A Sample whose grouped rows are counts by label and bin, from a pass over the rows."""

    facts: Facts
    _engine: Engine
    _prepared: PreparedRows
    _frame: Frame
    # Shared with the samples made from this one, so that the worst of them all is reported.
    _binnings: list[Binning]
    _bins: dict[str, ScoreBins] = field(default_factory=dict)
    _joint_results: dict[tuple[Field, ...], GroupedRows] = field(default_factory=dict)
    _by_class: dict[tuple[Field, ...], BinCounts] = field(default_factory=dict)
    _one_class: dict[HasClass, "CountingSample"] = field(default_factory=dict)

    in_memory = False

    @classmethod
    def of(cls, prepared: PreparedRows, engine: Engine) -> "CountingSample":
        """Persists the prepared rows on the engine, with the score summaries of many classes."""
        frame, columns = summaries.with_summaries(prepared)
        return cls(
            prepared.facts, engine, replace(prepared, columns=columns), engine.persist(frame), []
        )

    @property
    def binning(self) -> Binning | None:
        if not self._binnings:
            return None
        return Binning(
            bins=min(each.bins for each in self._binnings),
            roc_auc_error=max(each.roc_auc_error for each in self._binnings),
            average_precision_error=max(each.average_precision_error for each in self._binnings),
        )

    def subset(self, category: Category, values: Collection[int]) -> "CountingSample":
        inside = self._category(category).cast(nw.Int32).is_in([int(value) for value in values])
        frame = self._frame.filter(inside)
        return replace(self, _frame=frame, _bins={}, _joint_results={}, _by_class={}, _one_class={})

    def _category(self, category: Category) -> nw.Expr:
        if isinstance(category, IsLabelled):
            return nw.col(LABEL) != UNLABELLED
        if isinstance(category, IsTuningRow):
            tuning = self._prepared.tuning
            marks = [mark for model, mark in tuning.items() if category.model in (None, model)]
            return nw.any_horizontal(*marks, ignore_nulls=True)
        return nw.col(self._column(category))

    def grouped_rows(self, *fields: Field) -> GroupedRows:
        fields = tuple(dict.fromkeys(fields))
        if any(isinstance(each, HasClass) for each in fields):
            return self._of_one_class(fields)
        if any(isinstance(each, TrueClasses | PredictedClasses) for each in fields):
            if fields not in self._joint_results:
                self._joint_results[fields] = self._with_label_sets(fields)
            return self._joint_results[fields]
        if any(isinstance(each, PayoffField) for each in fields):
            if fields not in self._joint_results:
                self._joint_results[fields] = self._with_amounts(fields)
            return self._joint_results[fields]
        scores = [each for each in fields if isinstance(each, Score)]
        codes = [each for each in fields if not isinstance(each, Score | ScoreSummary)]
        if len(scores) == 1 == len(fields) - len(codes):
            return self._with_one_score(scores[0], codes)
        if fields not in self._joint_results:
            self._joint_results[fields] = self._with_joint_bins(fields, codes)
        return self._joint_results[fields]

    def _of_one_class(self, fields: tuple[Field, ...]) -> GroupedRows:
        """Multilabel: groups the rows as two classes, with the HasClass field as the label."""
        [own] = (each for each in fields if isinstance(each, HasClass))
        if own not in self._one_class:
            prepared = as_two_classes(self._prepared, own.index)
            frame = self._frame.with_columns(nw.col(self._column(own)).alias(LABEL))
            self._one_class[own] = CountingSample(
                prepared.facts, self._engine, prepared, frame, self._binnings
            )
        asked = {f: replace(f, of_class=None) if isinstance(f, Score) else f for f in fields}
        del asked[own]
        rows = self._one_class[own].grouped_rows(*asked.values())
        values = {wanted: rows[source] for wanted, source in asked.items()}
        return GroupedRows(np.minimum(rows.label, 0), values | {own: rows.label}, rows.weights)

    def _with_label_sets(self, fields: tuple[Field, ...]) -> GroupedRows:
        prepared = replace(self._prepared, frame=self._frame)
        groups, values = count(self._engine, prepared, fields, self._sums, MAX_GROUPS)
        return self._grouped_rows(groups, values)

    def _with_one_score(self, score: Score, codes: Sequence[Field]) -> GroupedRows:
        """Groups by a binned score and `codes`. One cached pass serves all the model's classes."""
        key = (replace(score, of_class=None), *codes)
        if key not in self._by_class:
            bins = self._score_bins(score.model)
            counts = bins.counts
            has_weightless = self.facts.account.weightless > 0
            if codes or has_weightless or _straddles(counts, score.threshold):
                columns = [self._column(code) for code in codes]
                rows = self._long(score.model, columns)
                labels = 2 * len(self._class_columns(score.model))
                edges = self._score_edges(
                    score, GroupBudget(self._prepared, labels, codes, [score])
                )
                keys = [OF_CLASS, LABEL, *columns]
                if has_weightless:  # a tally leaves them out, so they share no group with others
                    rows = rows.with_columns((nw.col(WEIGHT) == 0).alias(WEIGHTLESS))
                    keys.append(WEIGHTLESS)
                counts = count_bins(self._engine, rows, SCORE, edges, keys, self._sums)
            self._by_class[key] = counts
        counts = self._by_class[key]
        groups = counts.groups
        if score.of_class is not None:
            groups = groups.filter(pl.col(OF_CLASS) == score.of_class)
        values = {code: groups[self._column(code)].to_numpy() for code in codes}
        return self._grouped_rows(groups, values | {score: counts.lowest[groups[BIN].to_numpy()]})

    def _with_joint_bins(self, fields: tuple[Field, ...], codes: Sequence[Field]) -> GroupedRows:
        frame, sums = self._frame, self._sums
        keys = [LABEL, *dict.fromkeys(map(self._column, codes))]
        binned = [each for each in fields if isinstance(each, Score | ScoreSummary)]
        budget = GroupBudget(self._prepared, len(self.facts.classes), codes, binned)
        weight = self._sums[self._weight][1]
        for at, each in enumerate(binned):
            column, into = self._column(each), f"bin_{at}"
            if isinstance(each, Score):
                edges = self._score_edges(each, budget)
                sums |= {f"value_{at}": ("min", nw.col(column))}
            else:
                edges = budget.summary_edges(each)
                sums |= {f"value_{at}": ("sum", nw.col(column) * weight)}
                sums |= {f"least_{at}": ("min", nw.col(column))}
                sums |= {f"most_{at}": ("max", nw.col(column))}
            if edges is None:
                frame = frame.with_columns(nw.col(column).alias(into))
            else:
                frame = self._engine.bucket(frame, column, edges, into)
            keys.append(into)
        groups = reduce(self._engine, frame, keys, sums)
        values = {code: groups[self._column(code)].to_numpy() for code in codes}
        for at, each in enumerate(binned):
            value = pl.col(f"value_{at}").min().over(f"bin_{at}")
            if isinstance(each, ScoreSummary):
                value = summaries.mean(each, at, self._weight)
            values[each] = groups.select(value).to_series().to_numpy()
        return self._grouped_rows(groups, values)

    def _with_amounts(self, fields: tuple[Field, ...]) -> GroupedRows:
        """Gives each amount's exact mean. Rows are grouped by the size of each Worth."""
        amounts = [each for each in fields if isinstance(each, PayoffField)]
        scores = [each for each in fields if isinstance(each, Score)]
        codes = [each for each in fields if not isinstance(each, PayoffField | Score)]
        worths = [nw.col(self._column(each)) for each in amounts if isinstance(each, Worth)]
        # A cluster's variance needs only its sum, so there the signs are enough.
        size_of = _sign if Cluster() in codes else _size_class
        sizes = [*worths, *(a - b for a, b in pairwise(worths))]
        bins = {f"size_{at}": size_of(each) for at, each in enumerate(sizes)}
        stakes = [nw.col(self._column(each)) for each in amounts if isinstance(each, Stake)]
        bins |= {f"stake_{at}": _size_class(each) for at, each in enumerate(stakes)}
        frame, sums = self._frame.with_columns(**bins) if bins else self._frame, self._sums
        for at, score in enumerate(scores):
            edges: Floats | None = np.array([score.threshold or 0.0])
            if not worths:
                edges = self._score_edges(score, GroupBudget(self._prepared, 2, codes, scores))
            bins[into := f"bin_{at}"] = column = nw.col(self._column(score))
            sums[f"score_{at}"] = ("min", column)
            if edges is None:
                frame = frame.with_columns(column.alias(into))
            else:
                frame = self._engine.bucket(frame, self._column(score), edges, into)
        weight = nw.col(ROWS) * nw.col(WEIGHT) if self._prepared.is_weighted else 1
        for at, each in enumerate(amounts):
            sums[f"amount_{at}"] = ("sum", nw.col(self._column(each)) * weight)
        keys = [LABEL, *dict.fromkeys(map(self._column, codes)), *bins]
        groups = reduce(self._engine, frame, keys, sums, most=MOST_GROUPS_OF_AMOUNTS)
        if groups.height > MOST_GROUPS_OF_AMOUNTS:
            raise InputError(
                f"The payoff {amounts[0].payoff} gives more than {MOST_GROUPS_OF_AMOUNTS:,} groups "
                "of rows, which is too many past memory. Use fewer columns in it, or fewer slices."
            )
        values: dict[Field, pl.Expr] = {code: pl.col(self._column(code)) for code in codes}
        for at, score in enumerate(scores):
            values[score] = pl.col(f"score_{at}").min().over(f"bin_{at}")
        for at, each in enumerate(amounts):
            values[each] = (pl.col(f"amount_{at}") / pl.col(self._weight)).fill_nan(0.0)
        arrays = {key: groups.select(value).to_series().to_numpy() for key, value in values.items()}
        return self._grouped_rows(groups, arrays)

    def _score_edges(self, score: Score, budget: GroupBudget) -> Floats | None:
        return budget.score_edges(self._score_bins(score.model), score.threshold, self._weight)

    def _score_bins(self, model: str) -> ScoreBins:
        if model not in self._bins:
            most = most_bins(len(self._class_columns(model)))
            # The default threshold is an edge from the start, which saves a pass.
            thresholds = [-0.5 if self.facts.outputs[model].reversed else 0.5]
            rows = self._long(model, [])
            bins = bin_scores(self._engine, rows, self._sums, self._weight, thresholds, most)
            self._bins[model] = bins
            if bins.binning:
                self._binnings.append(bins.binning)
        return self._bins[model]

    def _long(self, model: str, others: list[str]) -> Frame:
        columns = self._class_columns(model)
        amounts = [ROWS, WEIGHT] if self._prepared.is_weighted else []
        narrow = self._frame.select(LABEL, *amounts, *others, *columns.values())
        return long_scores(narrow, columns)

    def _class_columns(self, model: str) -> dict[int, str]:
        if self.facts.positive is not None:
            return {self.facts.positive: self._column(Score(model))}
        return {at: self._column(Score(model, at)) for at in range(len(self.facts.classes))}

    def _column(self, wanted: Field) -> str:
        return self._prepared.columns[
            replace(wanted, threshold=None) if isinstance(wanted, Score) else wanted
        ]

    @property
    def _weight(self) -> str:
        return TOTAL if self._prepared.is_weighted else ROWS

    @property
    def _sums(self) -> dict[str, Aggregate]:
        if not self._prepared.is_weighted:
            return {ROWS: ("sum", (nw.col(LABEL) >= UNLABELLED).cast(nw.Int64))}
        rows, weight = nw.col(ROWS), nw.col(WEIGHT)
        amounts = {ROWS: rows, TOTAL: rows * weight, SQUARES: rows * weight * weight}
        return {name: ("sum", amount) for name, amount in amounts.items()}

    def _grouped_rows(self, groups: pl.DataFrame, values: dict[Field, Floats]) -> GroupedRows:
        names = (ROWS, TOTAL, SQUARES) if self._prepared.is_weighted else (ROWS,) * 3
        weights = SampleWeights(*(groups[name].cast(pl.Float64).to_numpy() for name in names))
        return GroupedRows(groups[LABEL].to_numpy(), values, weights)


def _sign(amount: nw.Expr) -> nw.Expr:
    return (amount > 0).cast(nw.Int32) - (amount < 0).cast(nw.Int32)


def _size_class(amount: nw.Expr) -> nw.Expr:
    """A number that amounts share if they lie within 13%, so a group hides 0.1% of a variance."""
    return _sign(amount) * ((amount.abs() + 1e-30).log() * 8 + 1000).round(0).cast(nw.Int32)


def _straddles(counts: BinCounts, threshold: float | None) -> bool:
    return threshold is not None and bool(
        np.any((counts.lowest < threshold) & (counts.highest >= threshold))
    )
