"""Counts `monitor.features` and `monitor.version` by period and slice, through the engine."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from datetime import date
from math import prod

import narwhals as nw
import numpy as np
import polars as pl

from reportgen.config.job import Job
from reportgen.core import privacy
from reportgen.core.weights import Ints
from reportgen.engines.bins import BIN, HIGHEST, LOWEST, value_counts
from reportgen.engines.engine import ROWS, Aggregate, Engine, Frame, reduce
from reportgen.prepare.plan import PlannedColumn
from reportgen.prepare.slices import MAX_DISCRETE_VALUES, SliceColumns, feature_edges
from reportgen.prepare.vocabulary import PrepareContext, by_slice_key
from reportgen.sample.facts import MISSING, OTHER, FeatureCounts, FeatureRecord
from reportgen.sample.fields import PeriodStart, SliceValue
from reportgen.sources import numbers, spelling
from reportgen.sources.times import PERIOD

CATEGORIES = 30
FEWEST_ROWS = 10  # a value that fewer rows share is never named: it could single out a person
MAX_GROUPS = 1_000_000  # of period and text; past this a feature is taken for an id
JOINT_SLICES = 1_000  # combinations of slices that one pass may count
VALUE, TEXT, CELL = "feature_value", "feature_text", "feature_cell"
ROW_COUNT: dict[str, Aggregate] = {ROWS: ("sum", nw.col(ROWS))}


def feature_rows(
    context: PrepareContext,
    frame: Frame,
    slices: SliceColumns,
    features: Mapping[str, PlannedColumn],
    version: PlannedColumn | None,
) -> "EngineFeatures | None":
    """The features and the version of the usable rows; None if the config names neither."""
    if not (features or version):
        return None
    aliases = {name: f"of_slice_{at}" for at, name in enumerate(slices.names)}
    codes = {alias: slices.fields[SliceValue(name)] for name, alias in aliases.items()}
    columns = dict.fromkeys(each.alias for each in (*features.values(), version) if each)
    narrow = context.engine.persist(frame.select(PERIOD, ROWS, *columns, **codes))
    return EngineFeatures(
        context.job, context.engine, narrow, features, version, slices.names, aliases
    )


@dataclass(frozen=True)
class EngineFeatures:
    job: Job
    engine: Engine
    frame: Frame
    features: Mapping[str, PlannedColumn]
    version: PlannedColumn | None
    slices: Mapping[str, tuple[str, ...]]
    slice_aliases: Mapping[str, str]

    def versions(self) -> dict[date, dict[str, float]]:
        if self.version is None:
            return {}
        frame = self._texts(self.version, self.frame)
        groups = reduce(self.engine, frame, [PERIOD, TEXT], ROW_COUNT, most=MAX_GROUPS)
        if groups.height > MAX_GROUPS:
            problem = f"{self.version} has too many values to be a version. Is it an id?"
            raise self.job.refusal(self.version.column.key, problem)
        found: dict[date, dict[str, float]] = {}
        groups = groups.filter(pl.col(ROWS).sum().over(TEXT) >= privacy.FEWEST_ROWS)
        names = _names_of(groups)
        for day, text, rows in groups.rows():
            if name := names[text]:
                own = found.setdefault(PeriodStart.day(day), {})
                own[name] = own.get(name, 0) + rows
        return found

    def edges(self, feature: str, start: date) -> list[float] | None:
        column = self.features[feature]
        period = self.frame.filter(nw.col(PERIOD) == PeriodStart.number(start))
        frame = self.engine.persist(self._numbers(column, period).filter(~nw.col(VALUE).is_null()))
        finite = frame.filter(nw.col(VALUE).abs() < numbers.INFINITY)
        values, rows = value_counts(self.engine, finite, VALUE, ROWS)
        filled = reduce(self.engine, frame, [], ROW_COUNT).item() or 0
        is_numeric = len(values) > MAX_DISCRETE_VALUES and rows.sum() > filled / 2
        return feature_edges(values, rows) if is_numeric else None

    def records(
        self, feature: str, edges: list[float] | None, starts: Collection[date]
    ) -> dict[date, FeatureRecord]:
        column, days = self.features[feature], [PeriodStart.number(start) for start in starts]
        frame = self.frame.filter(nw.col(PERIOD).is_between(min(days), max(days)))
        names: list[str] = []
        named: dict[int, list[int]] = {}
        sums = dict(ROW_COUNT)
        if edges is None:
            frame, names, named = self._by_category(column, frame)
        else:
            frame = self._by_range(column, frame, edges)
            sums |= {LOWEST: ("min", nw.col(VALUE)), HIGHEST: ("max", nw.col(VALUE))}
        bins = {
            day: named.get(day, []) if edges is None else list(range(len(edges) + 1))
            for day in days
        }
        records: dict[int, FeatureRecord] = {}
        for columns in self._passes():
            sizes = {BIN: max(len(names), len(edges or ()) + 1) - OTHER}
            sizes |= {self.slice_aliases[name]: len(self.slices[name]) for name in columns}
            groups = self._grouped(frame, sizes, sums)
            for (day,), own in groups.partition_by(PERIOD, as_dict=True).items():
                if day not in bins:
                    continue
                categories = [names[code] for code in bins[day]] if edges is None else []
                if day not in records:
                    whole = _counts(own, np.zeros(own.height, np.intp), bins[day], categories)[0]
                    records[day] = FeatureRecord(
                        edges=edges, categories=categories, whole=whole, slices={}
                    )
                for name in columns:
                    codes = own[self.slice_aliases[name]].to_numpy()
                    counts = _counts(own, codes, bins[day], categories)
                    records[day].slices[name] = {self.slices[name][n]: c for n, c in counts.items()}
        return {PeriodStart.day(day): record for day, record in records.items()}

    def _grouped(
        self, frame: Frame, sizes: Mapping[str, int], sums: Mapping[str, Aggregate]
    ) -> pl.DataFrame:
        """Groups by period and the columns in `sizes`. Packing them into one key is much faster."""
        cell = nw.col(PERIOD).cast(nw.Int64)
        for name, size in sizes.items():
            cell = cell * size + nw.col(name).cast(nw.Int64)
        # BIN starts at OTHER, and the key must have no negative digit.
        offset = -OTHER * prod(sizes.values()) // sizes[BIN]
        groups = reduce(self.engine, frame.with_columns((cell + offset).alias(CELL)), [CELL], sums)
        for name, size in reversed(list(sizes.items())):
            groups = groups.with_columns((pl.col(CELL) % size).alias(name), pl.col(CELL) // size)
        return groups.with_columns(pl.col(BIN) + OTHER).rename({CELL: PERIOD})

    def _passes(self) -> Iterator[list[str]]:
        """The slice columns, as many at a time as keep the groups few."""
        together: list[str] = []
        for name in self.slices:
            if together and prod(len(self.slices[n]) for n in (*together, name)) > JOINT_SLICES:
                yield together
                together = []
            together.append(name)
        yield together

    def _texts(self, column: PlannedColumn, frame: Frame) -> Frame:
        text = nw.col(column.alias)
        if frame.collect_schema()[column.alias] != nw.Categorical:
            text = text.cast(nw.String)
        return frame.select(PERIOD, ROWS, *self.slice_aliases.values(), text.alias(TEXT))

    def _numbers(self, column: PlannedColumn, frame: Frame) -> Frame:
        mark = numbers.decimal_mark(column.table.head(column.column.name))
        value = nw.col(column.alias)
        if frame.collect_schema()[column.alias] != nw.Float64:
            value = value.cast(nw.String)
        frame = frame.select(PERIOD, ROWS, *self.slice_aliases.values(), value.alias(VALUE))
        return numbers.parse_numbers(self.engine, frame, {VALUE: mark})

    def _by_range(self, column: PlannedColumn, frame: Frame, edges: list[float]) -> Frame:
        value = nw.col(VALUE)
        frame = self._numbers(column, frame).with_columns(value.fill_null(0.0).alias(TEXT))
        frame = self.engine.bucket(frame, TEXT, np.array(edges), BIN)
        in_range = nw.when(value.abs() < numbers.INFINITY).then(nw.col(BIN)).otherwise(OTHER)
        return frame.with_columns(
            nw.when(value.is_null()).then(MISSING).otherwise(in_range).alias(BIN)
        )

    def _by_category(
        self, column: PlannedColumn, frame: Frame
    ) -> tuple[Frame, list[str], dict[int, list[int]]]:
        """Adds BIN, an index into the names. Each period has its own commonest of them."""
        frame = self._texts(column, frame)
        groups = reduce(self.engine, frame, [PERIOD, TEXT], ROW_COUNT, most=MAX_GROUPS)
        if groups.height > MAX_GROUPS:
            groups = groups.clear()
        groups = groups.drop_nulls().filter(pl.col(ROWS).sum().over(TEXT) >= FEWEST_ROWS)
        name_of = {"": ""} | dict.fromkeys(spelling.MISSING, "") | _names_of(groups)
        commonest = (
            groups.with_columns(pl.col(TEXT).replace_strict(name_of))
            .group_by(PERIOD, TEXT)
            .agg(pl.col(ROWS).sum())
            .filter(pl.col(TEXT) != "", pl.col(ROWS) >= FEWEST_ROWS)
            .sort(ROWS, TEXT, descending=[True, False])
            .group_by(PERIOD)
            .agg(pl.col(TEXT).head(CATEGORIES))
            .rows()
        )
        names = sorted({name for _, own in commonest for name in own})
        code_of = {name: code for code, name in enumerate(names)} | {"": MISSING}
        codes = {text: code_of[name] for text, name in name_of.items() if name in code_of}
        old, new = pl.Series(list(codes)), pl.Series(BIN, list(codes.values()), pl.Int32)
        frame = self.engine.recode(frame, TEXT, old, new)
        named = {day: [code_of[name] for name in own] for day, own in commonest}
        code = nw.when(nw.col(TEXT).is_null()).then(MISSING).otherwise(nw.col(BIN).fill_null(OTHER))
        return frame.with_columns(code.alias(BIN)), names, named


def _names_of(groups: pl.DataFrame) -> dict[str | None, str]:
    """For each text, the commonest spelling of its value; "" if it stands for none."""
    rows = dict(groups.group_by(TEXT).agg(pl.col(ROWS).sum()).drop_nulls().sort(TEXT).rows())
    names: dict[str | None, str] = {None: ""} if groups[TEXT].has_nulls() else {}
    for key, texts in by_slice_key(rows).items():
        name = "" if not key or key in spelling.MISSING else spelling.commonest(texts.items())
        names |= dict.fromkeys(texts, name)
    return names


def _counts(
    groups: pl.DataFrame, slice_of: Ints, bins: list[int], names: list[str]
) -> dict[int, FeatureCounts]:
    """One period's counts in each slice. What is in none of its `bins` is OTHER."""
    width = len(bins) + 2
    places = {code: place for place, code in enumerate(bins)} | {MISSING: width + MISSING}
    place = np.array([places.get(code, width + OTHER) for code in groups[BIN].to_list()])
    present, line = np.unique(slice_of, return_inverse=True)
    table = np.bincount(line * width + place, groups[ROWS].to_numpy(), len(present) * width)
    table = table.round().astype(np.int64).reshape(-1, width)
    counts = {}
    for at, (code, rows) in enumerate(zip(present.tolist(), table.tolist(), strict=True)):
        constant, most = None, max(rows[:OTHER], default=0)
        if most >= FEWEST_ROWS and most == sum(rows[:MISSING]):
            if names:
                constant = names[rows.index(most)]
            elif (own := groups.filter(line == at))[LOWEST].min() == own[HIGHEST].max():
                constant = f"{own[LOWEST][0] + 0.0:.15g}"
        counts[code] = FeatureCounts(rows=rows, constant=constant)
    return counts
