"""Decides the task, the classes, their order and the positive class."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field

import narwhals as nw

from reportgen.config.job import Job
from reportgen.config.schema import TaskName
from reportgen.core.errors import InputError, listing, quoted, suggestion
from reportgen.core.privacy import FEWEST_ROWS
from reportgen.engines.engine import Frame
from reportgen.prepare.plan import ColumnPlan, PlannedColumn
from reportgen.prepare.vocabulary import (
    ClassSpellings,
    ClassVocabulary,
    PrepareContext,
    Spellings,
    class_names,
    ignore_hint,
    too_many_classes,
)
from reportgen.result.data import MergedSpellings
from reportgen.sample.fields import Field
from reportgen.sources import limits
from reportgen.sources.limits import setting
from reportgen.sources.spelling import as_number, commonest, folded, multilabel_hint, sort_key

# Reads a model's answers as classes. An answer that is no class is invalid, and adds none.

MOST_SHOWN = 3
LONGEST_SHOWN = 40  # an answer may be a whole essay, which a report must not hold
SHARE_OF_SCORES = 0.2  # a few numbers among the answers are only invalid answers


def commonest_invalid(
    answers: Mapping[str, Spellings], classes: Collection[str]
) -> list[str] | None:
    """The commonest of a model's grouped answers whose key is not among `classes`.

    Those that few rows share are left out. None if every answer is a class.
    """
    invalid = [
        (-sum(group.values()), commonest(group.items()))
        for key, group in answers.items()
        if key not in classes
    ]
    shown = [
        text if len(text) <= LONGEST_SHOWN else f"{text[: LONGEST_SHOWN - 1]}…"
        for rows, text in sorted(invalid)[:MOST_SHOWN]
        if -rows >= FEWEST_ROWS
    ]
    return shown if invalid else None


def refuse_implausible_answers(
    job: Job,
    plan: ColumnPlan,
    model: str,
    vocabulary: ClassVocabulary,
    labels: Mapping[str, Spellings],
    answers: Mapping[str, Spellings],
) -> None:
    """Raises an InputError if the column holds something other than answers to these labels."""
    key, label, column = ("models", model, "prediction"), plan.label, plan.models[model].prediction
    assert column is not None
    known = {*labels, *vocabulary.config_spelling}
    rows = {min(group): sum(group.values()) for name, group in answers.items() if name not in known}
    unknown = list(rows)
    numbers = {text: n for text in unknown if (n := as_number(text.replace(",", ".").rstrip("%")))}
    whole_labels = all((as_number(min(group)) or 0) % 1 == 0 for group in labels.values())
    has_fractions = whole_labels and any(number % 1 for number in numbers.values())
    total = sum(sum(group.values()) for group in answers.values())
    are_many = sum(rows[text] for text in numbers) > SHARE_OF_SCORES * total
    if are_many and (has_fractions or 0 < len(labels) <= 2 < len(numbers) / 5):
        raise job.refusal(
            key,
            f"{column} holds scores, such as {listing(unknown[:3])}, rather than classes. "
            f"Use {setting(job, ('models', model, 'score'), column.column.name)}.",
        )
    is_zero_one = {*labels, *answers} <= {"0", "1"}
    if labels and unknown and len(unknown) == len(answers) and not is_zero_one:
        raise job.refusal(
            key,
            f"{column} holds {listing(unknown)}, and shares no class with the labels, "
            f"{listing(min(group) for group in labels.values())}. Spell both alike, or say "
            "which class each answer means in the model's `map`.",
        )
    headers = vocabulary.key(label.column.name), vocabulary.key(column.column.name)
    repeats = headers[0] in labels.keys() - answers and headers[1] in answers.keys() - labels
    if repeats and label.table.has_header:
        raise InputError(
            f"{label.table.name} repeats its header among the rows, as joined files do. "
            "Remove the repeats, or list the files separately in `file`."
        )


POSITIVE_LABEL = ("positive_label",)
OPPOSITES = {"1": "0", "0": "1", "true": "false", "false": "true"}


@dataclass(frozen=True)
class ClassSet:
    """The task and its classes, in the order that every class index refers to."""

    task: TaskName
    names: tuple[str, ...]
    positive: int | None
    index: dict[str, int]  # by Vocabulary.key; pooled classes share an index
    pooled: tuple[str, ...] = ()

    @property
    def are_exclusive(self) -> bool:
        """Whether each row has exactly one class."""
        return self.task != "multilabel"


@dataclass(frozen=True)
class FoundClasses:
    """What the columns of labels and predictions hold, and how to turn them into fields."""

    classes: ClassSet
    merged: list[MergedSpellings]
    invalid_answers: Mapping[str, list[str]]  # see Facts
    # Adds LABEL to a frame, and gives the fields of the true and the predicted classes.
    encode: Callable[[Frame], tuple[Frame, dict[Field, nw.Expr]]]
    placeholders: Mapping[str, int] = field(default_factory=dict)  # see Data.placeholders


def observed_classes(context: PrepareContext, observed: ClassSpellings) -> dict[str, str]:
    """The key and the shown name of each class in `classes` or else in the labels, in order."""
    job, plan, vocabulary = context.job, context.plan, context.vocabulary
    labels = vocabulary.grouped(observed.labels)
    refuse_unlisted(job, vocabulary, labels, plan.label)
    found = {key: commonest(group.items()) for key, group in labels.items()}
    found = {vocabulary.key(name): name for name, _ in plan.label.indicators} | found
    # A feed whose labels have yet to come has only its answers to tell what the classes are.
    positive = [vocabulary.key(job.config.positive_label)] if job.config.positive_label else []
    awaits_labels = context.monitoring and len({*labels, *positive}) < 2
    for model, spellings in observed.predictions.items():
        answers = vocabulary.grouped_answers(model, spellings)
        refuse_implausible_answers(job, plan, model, vocabulary, labels, answers)
        if awaits_labels:
            found = {key: commonest(group.items()) for key, group in answers.items()} | found
    if vocabulary.stated:
        return {
            vocabulary.key(name): vocabulary.config_spelling[vocabulary.key(name)]
            for name in vocabulary.stated
        }
    return {key: vocabulary.config_spelling.get(key, name) for key, name in found.items()}


def choose_task(
    job: Job,
    plan: ColumnPlan,
    vocabulary: ClassVocabulary,
    observed: ClassSpellings,
    found: dict[str, str],
) -> ClassSet:
    """Decides between binary and multiclass, orders the classes, and picks the positive one."""
    config = job.config
    if len(found) > limits.MAX_CLASSES:
        raise too_many_classes(job, plan.label)
    positive = vocabulary.key(config.positive_label) if config.positive_label else None
    if positive is not None and positive not in found:
        somewhere = {vocabulary.key(text) for text in observed.on_any_row}
        has_room = len(found) < 2 or config.task == "binary"
        for model, answers in observed.predictions.items() if somewhere and has_room else ():
            somewhere.update(vocabulary.grouped_answers(model, answers))  # so it is no typo
        if vocabulary.stated or (somewhere and positive not in somewhere and not config.classes):
            raise job.refusal(
                POSITIVE_LABEL,
                f"{quoted(config.positive_label)} is not among the classes, "
                f"{listing(found.values())}. Correct it, or list it in `classes`.",
            )
        if has_room:
            found = {positive: vocabulary.config_spelling[positive]} | found
    if not vocabulary.stated:
        found = dict(sorted(found.items(), key=lambda item: sort_key(item[1])))
    if config.task == "multiclass" or (config.task is None and len(found) > 2):
        return _multiclass(job, plan, found)
    if positive is None:
        if not found or not found.keys() <= {"0", "1"}:
            example = setting(job, POSITIVE_LABEL, next(reversed(found.values()), "NAME"))
            which = f"is the positive one among {listing(found.values())}" if found else "to find"
            raise InputError(f"{plan.label.table.name}: say which class {which}, as in {example}.")
        positive = "1"
    return _binary(job, vocabulary, found, positive)


def _multiclass(job: Job, plan: ColumnPlan, found: dict[str, str]) -> ClassSet:
    for name, model in job.config.models.items():
        if model.score:
            raise job.refusal(
                ("models", name, "score"),
                f"one score cannot serve the {len(found):,} classes of {plan.label}: "
                f"{listing(found.values())}. Correct stray labels, give one score per class with "
                f"`scores`, or state {setting(job, ('task',), 'binary')} to score the positive "
                f"class against all others.{ignore_hint(found)}{multilabel_hint(found.values())}",
            )
    if len(found) < 2:
        raise job.refusal(
            ("task",), "the rows show fewer than two classes. List them in `classes`."
        )
    index = {key: at for at, key in enumerate(found)}
    return ClassSet("multiclass", tuple(found.values()), None, index)


def _binary(
    job: Job, vocabulary: ClassVocabulary, found: dict[str, str], positive: str
) -> ClassSet:
    if len(found) == 1:
        found = found | _second_class(job, vocabulary, found)
    others = {key: name for key, name in found.items() if key != positive}
    if len(others) != 1:
        index = {positive: 0} | dict.fromkeys(others, 1)
        names = (found[positive], f"not {found[positive]}")
        return ClassSet("binary", names, 0, index, tuple(others.values()))
    order = list(found) if vocabulary.stated else [positive, *others]
    index = {key: at for at, key in enumerate(order)}
    return ClassSet("binary", tuple(found[key] for key in order), index[positive], index)


def _second_class(job: Job, vocabulary: ClassVocabulary, found: dict[str, str]) -> dict[str, str]:
    ((key, name),) = found.items()
    if key in ("0", "1"):
        other = OPPOSITES.get(folded(name), OPPOSITES[key])
        other = other.upper() if name.isupper() else other.title() if name.istitle() else other
        return {OPPOSITES[key]: vocabulary.config_spelling.get(OPPOSITES[key], other)}
    pointed_to = (model.score_for for model in job.config.models.values() if model.score_for)
    other = next((text for text in pointed_to if vocabulary.key(text) != key), f"not {name}")
    return {vocabulary.key(other): other}


def named_classes(job: Job, vocabulary: ClassVocabulary, classes: ClassSet) -> dict[str, int]:
    """The index of each class that the config names. Refuses a name that is no class."""
    index = {vocabulary.key(name): at for at, name in enumerate(classes.names)} | classes.index
    named = {}
    for key, name in class_names(job):
        at = index.get(vocabulary.key(name))
        is_pooled = at == 1 and bool(classes.pooled) and vocabulary.key(name) in classes.index
        if at is None or (is_pooled and key[-1] in ("class", "score_for")):
            if key == ("classes",):  # the stand-in that Vocabulary set aside
                continue
            hint = suggestion(name, classes.names)
            raise job.refusal(key, f"{quoted(name)} is not one of the classes evaluated. {hint}")
        named[name] = at
    return named


def merged_spellings(
    column: PlannedColumn, groups: Mapping[str, Spellings], names: Mapping[str, str]
) -> list[MergedSpellings]:
    """A record of each class or slice that the column spells in more than one way."""
    return [
        MergedSpellings(
            file=column.table.name,
            column=column.column.name,
            label=names.get(key) or commonest(group.items()),
            spellings=sorted(group),
        )
        for key, group in groups.items()
        if len(group) > 1
    ]


def refuse_unlisted(
    job: Job, vocabulary: ClassVocabulary, groups: Mapping[str, Spellings], column: PlannedColumn
) -> None:
    """Raises an InputError if `classes` is stated, and lacks one of the column's."""
    listed = {vocabulary.key(name) for name in vocabulary.stated}
    if listed and (unknown := [min(group) for key, group in groups.items() if key not in listed]):
        raise job.refusal(
            ("classes",),
            f"{column} holds {listing(unknown)}, which is not among {listing(vocabulary.stated)}. "
            "Add it to `classes`, or correct the file.",
        )
