"""Opens files that no config describes yet, and finds what each column may hold."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import polars as pl

from reportgen.config.job import KeyPath
from reportgen.config.load import job_from_dict
from reportgen.config.yaml_text import apply_override
from reportgen.core.errors import InputError
from reportgen.engines.embedded import InMemoryEngine
from reportgen.engines.engine import ROWS, one_per_row
from reportgen.prepare.plan import READING_OPTIONS, TablePlan
from reportgen.prepare.vocabulary import ClassVocabulary, count_spellings, too_many_classes
from reportgen.sources.formats.part import SourceRequest, TempFiles
from reportgen.sources.limits import CommandLine
from reportgen.sources.local_table import LocalTable
from reportgen.sources.numbers import numbers_in
from reportgen.sources.spelling import MISSING, as_number, class_key, commonest, folded, sort_key
from reportgen.sources.words import words_of

# Profiles a table: what each column's name and first values suggest.

# Matched against a name's words, joined by single spaces.
TRUTH = re.compile(
    r"\b(true|truth|actual|actuals|gold|gt|obs|observed|ytrue|y test|y val)\b|真实|实际"
)
LABEL = re.compile(r"\b(labels?|target|outcome|class|response)\b|^y$|标签|类别|目标|是否|结果")
PREDICTION = re.compile(r"\b(preds?|predict|predicted|predictions?|y hat|yhat|ypred)\b|预测")
SCORE = re.compile(
    r"\b(scores?|probs?|probas?|probability|probabilities|logits?|confidence|propensity)\b"
    r"|^p\b|分数|得分|概率|评分|置信度"
)
CONFIDENCE = re.compile(r"^(prediction score|confidence|置信度)$")
ID = re.compile(r"\b(id|uuid|key|index|idx)$|^(row|id)\b|编号|序号|主键")
WEIGHT = re.compile(r"\b(weights?|count)\b|^n$|权重")
HIT = re.compile(
    r"\b(correct|incorrect|right|wrong|error|hit|match|matches|ok)$|^correct\b|正确|错误"
)


@dataclass(frozen=True, eq=False)
class ColumnProfile:
    name: str
    head: pl.Series

    def name_matches(self, *patterns: re.Pattern[str]) -> bool:
        """Whether any of them is found among the name's words."""
        words = words_of(self.name)
        return any(pattern.search(words) for pattern in patterns)

    @cached_property
    def texts(self) -> list[str]:
        every = (str(value) for value in self.head.to_list() if value is not None)
        return [text for text in every if folded(text) not in MISSING]

    @cached_property
    def values(self) -> set[str]:
        return set(self.texts)

    @cached_property
    def keys(self) -> set[str]:
        return {class_key(text) for text in self.values}

    @cached_property
    def row_keys(self) -> list[str]:
        """The class of each row, in step with the other columns."""
        return [class_key(str(value)) for value in self.head.to_list()]

    @cached_property
    def numbers(self) -> pl.Series:
        """The finite numbers among the first values; empty unless most of them are numbers."""
        values = numbers_in(self.head).drop_nulls()
        finite = values.filter(values.is_finite())
        return finite if len(finite) > len(values) / 2 else finite.clear()

    @property
    def is_vector(self) -> bool:
        is_bracketed = any(text.startswith("[") for text in self.texts[:1])
        return self.head.dtype.is_nested() or (is_bracketed and not self.is_numeric)

    @property
    def is_numeric(self) -> bool:
        return len(self.numbers) > 0

    @property
    def is_fractional(self) -> bool:
        return bool((self.numbers % 1 != 0).any())

    @property
    def is_probability(self) -> bool:
        return self.is_fractional and bool(self.numbers.is_between(-1e-4, 1 + 1e-4).all())

    @property
    def is_unique(self) -> bool:
        return 0 < len(self.values) == len(self.texts)

    @property
    def is_hit_flag(self) -> bool:
        """Whether it seems to say if the prediction was right."""
        return self.name_matches(HIT) and self.keys <= {"0", "1", "yes", "no", "y", "n", "是", "否"}

    @property
    def could_be_classes(self) -> bool:
        is_score = self.is_fractional and len(self.keys) > min(3, len(self.texts) / 2)
        return not (self.is_vector or is_score)


@dataclass(frozen=True)
class TableProfile:
    table: LocalTable

    @cached_property
    def columns(self) -> list[ColumnProfile]:
        names = dict.fromkeys(name for name in self.table.header.names if name)
        return [ColumnProfile(name, self.table.head(name)) for name in names]

    def without(self, *names: str | None) -> list[ColumnProfile]:
        taken = {folded(name) for name in names if name}
        return [column for column in self.columns if folded(column.name) not in taken]

    def class_counts(self, label: str) -> dict[str, int]:
        """The rows of each class in the column `label`, counted over the whole file."""
        job, engine = self.table.request.job, InMemoryEngine()
        column = TablePlan(self.table, 0).take(label, "text", ("labels", "column"))
        frame = self.table.load([column.column], engine.persist, by_position=False).frame
        spellings = count_spellings(
            engine, frame.with_columns(one_per_row().alias(ROWS)), column.alias
        )
        if spellings is None:
            raise too_many_classes(job, column)
        groups = ClassVocabulary(job, (), monitoring=False).grouped(spellings).values()
        if not groups:
            raise InputError(f"{self.table.name} has no usable row: {column} holds no label.")
        counts = {commonest(group.items()): int(sum(group.values())) for group in groups}
        ignored = set(map(class_key, job.config.labels.ignore))
        classes = [name for name in counts if class_key(name) not in ignored]
        return {name: counts[name] for name in sorted(classes, key=sort_key)}


# What the user has already stated with `--set`, and so needs no guess.

RawSettings = dict[str, Any]
OUTPUTS = ("score", "scores", "prediction", "confidence")


def stated_settings(overrides: Sequence[str]) -> RawSettings:
    stated: RawSettings = {}
    for override in overrides:
        apply_override(stated, override)
    return stated


def section(settings: Mapping[str, Any], key: str) -> RawSettings:
    value = settings.get(key)
    return value if isinstance(value, dict) else {}


def has_outputs(stated: RawSettings) -> bool:
    models = section(stated, "models")
    return any(key in section(models, name) for name in models for key in OUTPUTS)


def read_options(options: Mapping[str, Any]) -> RawSettings:
    return {key: options[key] for key in READING_OPTIONS if options.get(key) is not None}


# Opens files that no config describes yet, and tells a header from a first row of data.


def open_profile(
    file: Path,
    key: KeyPath,
    options: RawSettings,
    stated: RawSettings,
    origin: CommandLine,
    wanted: Sequence[str],
) -> TableProfile:
    """Opens a file that has no config yet. `wanted` are column names that help find the header."""
    # A config that is just valid enough to open the file with.
    labels = {"file": str(file), "column": options.get("column")} | read_options(options)
    draft = {name: stated.get(name) for name in ("classes", "positive_label")} | {
        "labels": labels | {"ignore": section(stated, "labels").get("ignore", ())},
        "models": {"draft": {"prediction": "draft"}},
    }
    job = replace(job_from_dict(draft), origin=origin)
    return TableProfile(
        LocalTable(SourceRequest(job, key, job.config.labels, list(map(str, wanted)), TempFiles()))
    )


def starts_with_data(profile: TableProfile, others: Collection[TableProfile] = ()) -> bool:
    """Whether the row that was taken for the header is really the first row of data.

    It is if no cell reads like the name of a label, score or id, and one looks like a value of its
    column. `others` are the other files, whose classes count as values too.
    """
    table, columns = profile.table, profile.columns
    if not (table.is_sheet and table.has_header) or table.request.source.header is not None:
        return False
    if any(table.header.matching(name) for name in table.request.wanted):
        return False
    # A list of `true` and `false` starts with a word that also names the truth.
    named = [column for column in columns if class_key(column.name) not in ("0", "1")]
    if any(column.name_matches(TRUTH, LABEL, PREDICTION, SCORE, ID) for column in named):
        return False
    lists = [other.columns[0] for other in others if len(other.columns) == len(columns) == 1]
    elsewhere = {key for column in lists for key in column.keys}
    for column in columns:
        number = as_number(column.name)
        if column.is_fractional and number is not None and number.denominator > 1:
            return True
        if not column.is_fractional and class_key(column.name) in column.keys | elsewhere:
            return True
    return False
