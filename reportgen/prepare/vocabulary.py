"""The classes that a config names, and which class a cell's text means."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import date
from functools import cache

import narwhals as nw
import polars as pl

from reportgen.config.job import Job, KeyPath
from reportgen.core.errors import InputError, listing, quoted
from reportgen.engines.engine import ROWS, Engine, Frame, reduce
from reportgen.metrics.user_defined import CELLS, PayoffMetric
from reportgen.prepare.plan import ColumnPlan, PlannedColumn
from reportgen.sources import limits
from reportgen.sources.spelling import MISSING, class_key, commonest, folded, slice_key, tidy

Spellings = Mapping[str, float]  # a column's distinct texts, with the rows that hold each


def class_names(job: Job) -> Iterator[tuple[KeyPath, str]]:
    """Each class name in the config, with the key that holds it."""
    config = job.config
    yield from ((("classes",), name) for name in config.classes)
    yield from ((("average_without",), name) for name in config.average_without)
    if config.positive_label:
        yield ("positive_label",), config.positive_label
    for name, model in config.models.items():
        if model.score_for:
            yield ("models", name, "score_for"), model.score_for
        if isinstance(model.scores, dict):
            yield from ((("models", name, "scores"), key) for key in model.scores)
        yield from ((("models", name, "map"), meant) for meant in model.map.values())
        if model.abstain and model.abstain.class_:
            yield ("models", name, "abstain", "class"), model.abstain.class_
        if (threshold := config.threshold_of(name)) and threshold.per_class:
            owner = ("models", name) if model.threshold else ()
            yield from (((*owner, "threshold", "per_class"), key) for key in threshold.per_class)
    for name, payoff in config.metric_set.of_kind(PayoffMetric).items():
        for cell in payoff.terms if payoff.is_by_class else ():
            labels = cell[:1] if cell[1] in CELLS else cell
            yield from ((("metrics", name, "payoff", cell[0]), each) for each in labels)
    for index, gate in enumerate(config.gates):
        if gate.class_:
            yield ("gates", index, "class"), gate.class_


class ClassVocabulary:
    """Tells which class a text means, or that it is missing, given the classes in the config."""

    def __init__(self, job: Job, in_headers: Iterable[str], *, monitoring: bool) -> None:
        self._job = job
        config = job.config
        self.stated = config.classes
        # History may hold a stand-in for the second class, from before any row showed it.
        if monitoring and self.stated == (config.positive_label, f"not {config.positive_label}"):
            self.stated = ()
        self._listed: dict[str, list[str]] = defaultdict(list)
        for name in self.stated:
            if tidy(name) in self._listed[class_key(name)]:
                raise job.refusal(("classes",), f"{quoted(tidy(name))} is listed twice. Keep one.")
            self._listed[class_key(name)].append(tidy(name))
        self.config_spelling: dict[str, str] = {}  # each class as the config first spells it
        for _, name in class_names(job):
            self.config_spelling.setdefault(self.key(name), tidy(name))
        named = {folded(name) for name in (*self.config_spelling.values(), *in_headers)}
        self._missing = set(MISSING) - named | {""}
        self._ignored_labels = set(map(class_key, config.labels.ignore))
        self._maps = {name: self._map_of(name) for name in config.models}
        self._abstentions = {
            name: set(map(class_key, model.abstain.answers if model.abstain else ()))
            for name, model in config.models.items()
        }

    def _map_of(self, model: str) -> dict[str, str]:
        meanings: dict[str, str] = {}
        for answer, meant in self._job.config.models[model].map.items():
            if self.key(meanings.setdefault(self.key(answer), meant)) != self.key(meant):
                problem = f"{quoted(answer)} is spelt twice, for two classes. Keep one."
                raise self._job.refusal(("models", model, "map"), problem)
        return meanings

    def is_missing(self, text: str | None) -> bool:
        return text is None or folded(text) in self._missing

    def is_no_label(self, text: str) -> bool:
        """Whether a label is missing, or one of `labels.ignore`."""
        return self.is_missing(text) or self.is_ignored(text)

    def is_ignored(self, label: str) -> bool:
        """Whether `labels.ignore` lists it, so that its row is meant to be out."""
        return class_key(label) in self._ignored_labels

    def meaning(self, model: str, answer: str) -> str:
        """The answer, or the class that the model's `map` gives for it."""
        return self._maps[model].get(self.key(answer), answer)

    def abstains(self, model: str, answer: str) -> bool:
        """Whether the answer is one of the model's `abstain.answers`."""
        return bool(self._abstentions[model]) and class_key(answer) in self._abstentions[model]

    def abstains_when_empty(self, model: str) -> bool:
        """Whether any missing answer abstains, since `abstain.answers` lists one, such as NA."""
        abstain = self._job.config.models[model].abstain
        return any(map(self.is_missing, abstain.answers if abstain else ()))

    def is_blank(self, model: str, answer: str) -> bool:
        """Whether an answer is empty or spelt as a missing value, and so invalid."""
        return self.is_missing(self.meaning(model, answer)) and not self.abstains_when_empty(model)

    def blank_answers(self, model: str, spellings: Spellings) -> dict[str, float]:
        """The model's blank answers, with the rows of each."""
        return {text: rows for text, rows in spellings.items() if self.is_blank(model, text)}

    def key(self, text: str) -> str:
        """The key that all spellings of a class share, unless `classes` lists them separately."""
        key = class_key(text)
        rivals = self._listed.get(key, ())
        if len(rivals) < 2:
            return key
        if tidy(text) not in rivals:
            raise self._job.refusal(
                ("classes",),
                f"{quoted(text)} could be any of {listing(rivals)}. Spell it as one of them.",
            )
        return f" ={tidy(text)}"

    def grouped(self, spellings: Spellings) -> dict[str, dict[str, float]]:
        """The spellings of each label, by its key. Those that are no label are left out."""
        groups: dict[str, dict[str, float]] = {}
        for text, rows in spellings.items():
            if not self.is_no_label(text):
                groups.setdefault(self.key(text), {})[text] = rows
        return groups

    def grouped_answers(self, model: str, spellings: Spellings) -> dict[str, dict[str, float]]:
        """The spellings of each answer, by its class's key. Blanks and abstentions are left out."""
        groups: dict[str, dict[str, float]] = {}
        for text, rows in spellings.items():
            if not (
                self.is_missing(meant := self.meaning(model, text)) or self.abstains(model, text)
            ):
                groups.setdefault(self.key(meant), {})[text] = rows
        return groups


# What every step of preparing the rows may need.


@dataclass(frozen=True)
class PrepareContext:
    job: Job
    plan: ColumnPlan
    engine: Engine
    vocabulary: ClassVocabulary
    last_period: date | None  # monitoring: the first day of the last period that counts

    @property
    def monitoring(self) -> bool:
        return self.last_period is not None


# Counts the distinct texts of a column, so that each is interpreted once, not once a row.


@dataclass(frozen=True)
class ClassSpellings:
    """The texts in the columns of class names, with the number of rows that hold each."""

    labels: Spellings
    predictions: Mapping[str, Spellings]  # by model; "" stands for the cells that are null too
    on_any_row: Collection[str]  # the labels, also those of rows that were left out since


def count_spellings(
    engine: Engine, frame: Frame, column: str, most: int | None = None
) -> dict[str, float] | None:
    """The number of rows with each distinct text; None past `most`, or MAX_SPELLINGS, texts."""
    most = most or limits.MAX_SPELLINGS
    groups = reduce(engine, frame, [column], {ROWS: ("sum", nw.col(ROWS))}, most=most)
    return None if groups.height > most else dict(groups.drop_nulls().rows())


def count_class_spellings(
    context: PrepareContext, frame: Frame, scored: Mapping[str, nw.Expr] | None = None
) -> ClassSpellings:
    """Counts the texts of the label and prediction columns. Refuses a column with too many.

    `scored` says, for the models that left some rows unscored, which rows hold their answers.
    """
    plan, scored = context.plan, scored or {}

    @cache
    def count(column: PlannedColumn, model: str | None) -> pl.DataFrame:
        most = limits.MAX_LABEL_SETS if column.lists_classes else limits.MAX_SPELLINGS
        rows = frame if model is None else frame.filter(scored[model])
        groups = reduce(
            context.engine, rows, [column.alias], {ROWS: ("sum", nw.col(ROWS))}, most=most
        )
        if groups.height > most:
            raise too_many_classes(context.job, column)
        return groups

    labels = dict(count(plan.label, None).drop_nulls().rows())
    predictions: dict[str, dict[str, float]] = {}
    for name, model in plan.models.items():
        if model.prediction:
            answers = predictions[name] = {}
            for text, rows in count(model.prediction, name if name in scored else None).rows():
                answers[text or ""] = answers.get(text or "", 0) + rows
    on_any_row = [text for text in labels if not context.vocabulary.is_no_label(text)]
    return ClassSpellings(labels, predictions, on_any_row)


def by_slice_key(spellings: Spellings) -> dict[str, dict[str, float]]:
    """The spellings of each slice, fold or sample, by its key."""
    groups: dict[str, dict[str, float]] = {}
    for text, rows in spellings.items():
        groups.setdefault(slice_key(text), {})[text] = rows
    return groups


def is_among(column: str, texts: list[str]) -> nw.Expr:
    """Whether the column holds one of the texts; false where it is null."""
    return nw.col(column).is_in(texts).fill_null(False)


def is_null_or_among(column: PlannedColumn, texts: Collection[str]) -> nw.Expr:
    is_null = nw.col(column.alias).is_null()
    return is_null | is_among(column.alias, list(texts)) if texts else is_null


def too_many_classes(job: Job, column: PlannedColumn) -> InputError:
    """The error for a label or prediction column with too many distinct values."""
    return job.refusal(
        column.column.key,
        f"{column} has more values than the limit of {limits.MAX_CLASSES:,} classes. "
        "Is it an id, or a score? If its cells list several classes, state `task: multilabel`.",
    )


# Labels that look as if they stood for no label.

USUAL_NUMBERS = {"-1", "-100"}  # scikit-learn's unlabelled row, and PyTorch's ignore_index


def placeholder_keys(keys: Collection[str]) -> list[str]:
    """Of these class keys: -1 or -100 beside classes numbered from 0, and Weka's `?` or `1:?`."""
    others = set(keys) - USUAL_NUMBERS
    are_numbered = len(others) > 1 and "0" in others and all(map(str.isdigit, others))
    return [
        key
        for key in keys
        if key.rpartition(":")[2] == "?" or (are_numbered and key in USUAL_NUMBERS)
    ]


def ignore_hint(names: Mapping[str, str]) -> str:
    """For a refusal: a sentence on the first placeholder among these names, given by key."""
    keys = placeholder_keys(names)
    return (
        f" If {quoted(names[keys[0]])} means no label, list it in `labels.ignore`." if keys else ""
    )


def placeholder_labels(context: PrepareContext, spellings: ClassSpellings) -> dict[str, int]:
    """The rows of each placeholder that no model predicts or scores, and the config never names."""
    vocabulary, models = context.vocabulary, context.plan.models
    labels = vocabulary.grouped(spellings.labels)
    meant = set(vocabulary.config_spelling)
    meant.update(vocabulary.key(text) for model in models.values() for text in model.scores)
    for name, texts in spellings.predictions.items():
        meant.update(vocabulary.grouped_answers(name, texts))
    return {
        commonest(labels[key].items()): round(sum(labels[key].values()))
        for key in placeholder_keys(labels)
        if key not in meant
    }
