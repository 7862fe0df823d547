"""Profiles a table: what each column's name and first values suggest."""

import re
from dataclasses import dataclass
from functools import cached_property

import polars as pl

from reportgen.engines.embedded import InMemoryEngine
from reportgen.engines.engine import one_per_row
from reportgen.engines.prepared import ROWS
from reportgen.errors import InputError
from reportgen.prepare.column_names import words_of
from reportgen.prepare.plan import TablePlan
from reportgen.prepare.spellings import count_spellings, too_many_classes
from reportgen.prepare.vocabulary import ClassVocabulary
from reportgen.sources.local_table import LocalTable
from reportgen.sources.numbers import numbers_in
from reportgen.sources.spelling import MISSING, class_key, commonest, folded, sort_key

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
