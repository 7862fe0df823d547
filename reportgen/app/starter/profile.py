"""Opens files that no config describes yet, and finds what each column may hold."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import starmap
from pathlib import Path
from typing import Any

import narwhals as nw
import polars as pl

from reportgen.config.job import KeyPath
from reportgen.config.load import job_from_dict
from reportgen.config.yaml_text import apply_override
from reportgen.core.errors import InputError, listing
from reportgen.engines.embedded import InMemoryEngine
from reportgen.engines.engine import ROWS, one_per_row
from reportgen.prepare.plan import READING_OPTIONS, TablePlan
from reportgen.prepare.vocabulary import ClassVocabulary, count_spellings, too_many_classes
from reportgen.sources.formats.layout import VECTOR
from reportgen.sources.formats.part import SourceRequest, TempFiles
from reportgen.sources.limits import CommandLine, setting
from reportgen.sources.local_table import LocalTable
from reportgen.sources.numbers import decimal_mark, numbers_in, parse_numbers
from reportgen.sources.spelling import MISSING, as_number, class_key, commonest, folded, sort_key
from reportgen.sources.table import only_value
from reportgen.sources.words import HIT, ID, LABEL, PREDICTION, SCORE, TRUTH, mentions, words_of

# Profiles a table: what each column's name and first values suggest.

# The last key of a path that says only that it holds a class, and the keys above it that say whose.
ANSWER_KEYS = ("label", "labels", "class", "choices", "text", "content", "answer", "completion")
ANNOTATIONS = re.compile(rf"{TRUTH.pattern}|\bannotations?\b")
OUTPUTS_OF_A_MODEL = re.compile(rf"{PREDICTION.pattern}|\b(response|output|scores)\b")
ROLES = (TRUTH, LABEL, PREDICTION, SCORE)


def subject_of(name: str) -> set[str]:
    """The words of a name that tell no role.

    >>> subject_of("score_late_label")
    {'late'}
    """
    return {word for word in words_of(name).split() if not any(r.search(word) for r in ROLES)}


@dataclass(frozen=True, eq=False)
class ColumnProfile:
    name: str
    head: pl.Series
    is_path: bool = False

    @cached_property
    def words(self) -> str:
        """The words of its name. A path's would mislead: `scores.match.value` is no score."""
        if not self.is_path or self.is_fractional:
            return words_of(self.name)
        keys = [key for key in self.name.split(".") if not key.isdecimal()]
        above, last = " ".join(keys[:-1]), keys[-1]
        if last in ANSWER_KEYS and mentions(ANNOTATIONS, above):
            return "true"
        if last in ANSWER_KEYS and mentions(OUTPUTS_OF_A_MODEL, above):
            return "predicted"
        return words_of(last)

    def name_matches(self, *patterns: re.Pattern[str]) -> bool:
        """Whether any of them is found among the name's words."""
        return any(pattern.search(self.words) for pattern in patterns)

    def name_is(self, *patterns: re.Pattern[str]) -> bool:
        """Whether any of them matches all of the name's words."""
        return any(pattern.fullmatch(self.words) for pattern in patterns)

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
    def is_nested(self) -> bool:
        as_json = sum(text.lstrip().startswith(("{", "[")) for text in self.texts)
        return self.head.dtype.is_nested() or as_json > len(self.texts) / 2

    @property
    def is_vector(self) -> bool:
        vectors = sum(VECTOR.fullmatch(" ".join(text.split())) is not None for text in self.texts)
        are_bracketed = vectors > len(self.texts) / 2
        return self.head.dtype.is_nested() or (are_bracketed and not self.is_numeric)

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


MOST_PATHS = 300


def _unwrapped(head: pl.Series) -> pl.Series:
    """The values of lists that each hold at most one. Any other column stays as it is."""
    value, _, has_several = only_value(pl.first(), head.dtype)
    frame = head.to_frame()
    if not head.dtype.is_nested() or frame.select(has_several.any()).item():
        return head
    return frame.select(value).to_series()


def without_copies(columns: Sequence[ColumnProfile]) -> list[ColumnProfile]:
    """The columns, less each path that repeats another's values, as logs do with an answer."""
    return [
        column
        for at, column in enumerate(columns)
        if not (column.is_path and any(column.row_keys == c.row_keys for c in columns[:at]))
    ]


@dataclass(frozen=True)
class TableProfile:
    table: LocalTable

    @cached_property
    def columns(self) -> list[ColumnProfile]:
        """The table's columns, with the paths inside a nested one in its place."""
        header, columns = self.table.header, []
        paths = header.paths()[:MOST_PATHS]
        for name in dict.fromkeys(name for name in header.own.names if name):
            column = ColumnProfile(name, _unwrapped(self.table.head(name)))
            inside = [path for path in paths if path.startswith(f"{name}.")]
            if not (inside and column.is_nested):
                columns.append(column)
                continue
            for path in filter(header.matching, inside):
                columns.append(ColumnProfile(path, _unwrapped(self.table.head(path)), is_path=True))
        return columns

    def without(self, *names: str | None) -> list[ColumnProfile]:
        taken = {folded(name) for name in names if name}
        return [column for column in self.columns if folded(column.name) not in taken]

    def class_counts(self, label: str, count: str | None = None) -> dict[str, int]:
        """The rows of each class in the column `label`, over the whole file.

        `count` is the column that says how many rows each line stands for.
        """
        job, engine = self.table.request.job, InMemoryEngine()
        plan, rows = TablePlan(self.table, 0), one_per_row()
        column = plan.take(label, "text", ("labels", "column"))
        counts_in = plan.take(count, "number", ("labels", "count")).alias if count else None
        frame = self.table.load([*plan.columns.values()], engine.persist, by_position=False).frame
        if count and counts_in:
            mark = decimal_mark(self.table.head(count)) or "."
            frame = parse_numbers(engine, frame, {counts_in: mark})
            # The run refuses a count that is not one, and names its line.
            rows = nw.when(nw.col(counts_in).is_finite()).then(nw.col(counts_in)).otherwise(0)
        spellings = count_spellings(engine, frame.with_columns(rows.alias(ROWS)), column.alias)
        if spellings is None:
            raise too_many_classes(job, column)
        groups = ClassVocabulary(job, (), monitoring=False).grouped(spellings).values()
        if not groups:
            raise InputError(f"{self.table.name} has no usable row: {column} holds no label.")
        counts = {commonest(group.items()): int(sum(group.values())) for group in groups}
        ignored = set(map(class_key, job.config.labels.ignore))
        classes = [name for name in counts if class_key(name) not in ignored]
        return {name: counts[name] for name in sorted(classes, key=sort_key)}


def ambiguity_error(
    profile: TableProfile, what: str, among: Sequence[ColumnProfile], *keys: KeyPath
) -> InputError:
    """An InputError that asks which column is `what`, and shows the `keys` that would say.

    `among` are the candidates. With none, it lists all the columns.
    """
    names = [column.name for column in among or profile.columns]
    job, column = profile.table.request.job, among[0].name if among else "COLUMN"
    example = " or ".join(setting(job, key, column) for key in keys)
    doubt = f"{what} could be any of" if among else f"nothing looks like {what} among the columns"
    return InputError(f"{profile.table.name}: {doubt} {listing(names, 30)}. Say which: {example}.")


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
    labels["matrix"] = options.get("matrix")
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
    alike = [other.columns for other in others if len(other.columns) == len(columns)]

    def is_value(at: int, column: ColumnProfile) -> bool:
        if column.is_fractional:
            number = as_number(column.name)
            return number is not None and number.denominator > 1
        # In a wider table, another file's numbers may be this one's names of classes.
        is_comparable = len(columns) == 1 or not column.is_numeric
        elsewhere = [other[at].keys for other in alike if is_comparable]
        return any(class_key(column.name) in keys for keys in (column.keys, *elsewhere))

    def is_name(at: int, column: ColumnProfile) -> bool:
        # `true`, `LABEL_0` and `id_17` hold a role's word, and are values all the same.
        is_like_values = _shape(column.name) in map(_shape, column.texts) and "0" in _shape(
            column.name
        )
        is_class = bool(subject_of(column.name)) and is_value(at, column)
        if class_key(column.name) in ("0", "1") or is_like_values or is_class:
            return False
        return column.name_matches(*ROLES, ID)

    numbered = list(enumerate(columns))
    return any(starmap(is_value, numbered)) and not any(starmap(is_name, numbered))


def _shape(text: str) -> str:
    return re.sub(r"\d+", "0", text)


def starts_with_class_numbers(profile: TableProfile) -> bool:
    """Whether a first row 0, 1, 2, … above scores, which pandas writes, was taken for data."""
    table, columns = profile.table, profile.columns
    if table.has_header or table.request.source.header is not None or len(columns) < 2:
        return False
    first = [column.texts[:1] for column in columns]
    is_numbered = first == [[str(number)] for number in range(len(columns))]
    return table.is_sheet and is_numbered and all(column.is_fractional for column in columns)
