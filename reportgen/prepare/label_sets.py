"""Multilabel: finds the classes, and whether each row has, and is predicted to have, each."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial

import narwhals as nw
import polars as pl

from reportgen.core.errors import listing, quoted
from reportgen.engines.engine import LABEL, Frame
from reportgen.engines.summaries import WORD
from reportgen.prepare.class_lists import MASK_MARK, lists_in
from reportgen.prepare.classes import (
    ClassSet,
    FoundClasses,
    commonest_invalid,
    merged_spellings,
    refuse_unlisted,
)
from reportgen.prepare.plan import PlannedColumn
from reportgen.prepare.vocabulary import (
    ClassSpellings,
    PrepareContext,
    Spellings,
    is_null_or_among,
    too_many_classes,
)
from reportgen.sample.fields import (
    UNLABELLED,
    AnswerCode,
    Field,
    HasClass,
    IsMasked,
    Prediction,
    PredictsClass,
)
from reportgen.sources import limits
from reportgen.sources.spelling import commonest, sort_key

SpellingsByClass = dict[str, dict[str, float]]  # the rows of each spelling, by the class's key


def find_label_sets(context: PrepareContext, spellings: ClassSpellings) -> FoundClasses:
    """The classes that the labels and the score columns show, where a row may have several."""
    job, plan, vocabulary = context.job, context.plan, context.vocabulary
    labels = {t: rows for t, rows in spellings.labels.items() if not vocabulary.is_no_label(t)}
    listed: dict[str | None, dict[str, set[str]]] = {}
    groups: dict[PlannedColumn, SpellingsByClass] = {}
    listed[None], groups[plan.label] = _read(context, plan.label, labels, None)
    refuse_unlisted(job, vocabulary, groups[plan.label], plan.label)
    found = _named(context, groups[plan.label])
    blanks: dict[str, dict[str, float]] = {}
    is_closed = bool(vocabulary.stated or plan.label.indicators)
    awaits_labels = context.monitoring and len(found) < 2
    for name in () if is_closed else plan.models:
        found = _scored_classes(context, name, found) | found
    for name, model in plan.models.items():
        if column := model.prediction:
            texts = spellings.predictions[name]
            blanks[name] = vocabulary.blank_answers(name, texts)
            answers = {text: rows for text, rows in texts.items() if text not in blanks[name]}
            listed[name], said = _read(context, column, answers, name)
            _refuse_unknown(context, column, said, found, is_closed=is_closed)
            # A column for a class, like a score's, declares it. An answer does only in a feed
            # whose labels have yet to come.
            if not is_closed and (column.indicators or awaits_labels):
                found = _named(context, said) | found
            groups[column] = said
    if vocabulary.stated:
        found = {
            key: vocabulary.config_spelling[key] for key in map(vocabulary.key, vocabulary.stated)
        }
    elif not plan.label.indicators:
        found = dict(sorted(found.items(), key=lambda item: sort_key(item[1])))
    if len(found) > limits.MAX_CLASSES:
        raise too_many_classes(job, plan.label)
    if len(found) < 2:
        problem = "the rows show fewer than two classes. List them in `classes`."
        raise job.refusal(("task",), problem)
    if not (context.monitoring or any(listed[None].values())):
        raise job.refusal(plan.label.column.key, f"no row has any class in {plan.label}.")
    index = {key: at for at, key in enumerate(found)}
    merged = [m for column, each in groups.items() for m in merged_spellings(column, each, found)]
    invalid = {
        name: commonest_names
        for name, model in plan.models.items()
        if model.prediction
        for empty in [{"": blanks[name]} if blanks[name] else {}]
        if (commonest_names := commonest_invalid(groups[model.prediction] | empty, index))
        is not None
    }
    classes = ClassSet("multilabel", tuple(found.values()), None, index)
    return FoundClasses(
        classes, merged, invalid, _SetEncoder(context, classes, listed, invalid, blanks).encode
    )


def _read(
    context: PrepareContext, column: PlannedColumn, texts: Spellings, model: str | None
) -> tuple[dict[str, set[str]], SpellingsByClass]:
    """The keys of the classes that each text lists, and how each class is spelt."""
    vocabulary = context.vocabulary
    heads = {text: text.partition(MASK_MARK)[0] if column.indicators else text for text in texts}
    by_head = lists_in(context.job, column, list(dict.fromkeys(heads.values())))
    lists = {text: by_head[head] for text, head in heads.items() if head in by_head}
    rows: Counter[str] = Counter({name: 0 for name, _ in column.indicators})
    for text, names in lists.items():
        for name in names:
            rows[name] += round(texts[text])
    keys, groups = {}, defaultdict[str, dict[str, float]](dict)
    for name, count in rows.items():
        meant = vocabulary.meaning(model, name) if model else name
        keys[name] = vocabulary.key(meant)
        groups[keys[name]][meant] = count
    return {text: {keys[name] for name in names} for text, names in lists.items()}, dict(groups)


def _named(context: PrepareContext, groups: SpellingsByClass) -> dict[str, str]:
    spelt = context.vocabulary.config_spelling
    return {key: spelt.get(key) or commonest(group.items()) for key, group in groups.items()}


def _scored_classes(context: PrepareContext, model: str, found: dict[str, str]) -> dict[str, str]:
    """The classes that only the model's scores name. Refuses those that a pattern matched."""
    plan, key = context.plan.models[model], context.vocabulary.key
    unknown = {key(text): text for text in plan.scores if key(text) not in found}
    if unknown and plan.is_pattern and not context.monitoring:
        raise context.job.refusal(
            ("models", model, "scores"),
            f"there is a score for {listing(unknown.values())}, but no row has such a class. If "
            "it is one, list all of them in `classes`; if not, name each column, as in "
            "scores: {cat: p_cat, dog: p_dog}.",
        )
    return unknown


def _refuse_unknown(
    context: PrepareContext,
    column: PlannedColumn,
    said: SpellingsByClass,
    found: Mapping[str, str],
    *,
    is_closed: bool,
) -> None:
    known = {*found, *map(context.vocabulary.key, context.vocabulary.stated)}
    unknown = [min(group) for key, group in said.items() if key not in known]
    shares_none = bool(known) and len(unknown) == len(said) and not context.monitoring
    if unknown and (shares_none or (is_closed and column.indicators)):
        raise context.job.refusal(
            column.column.key,
            f"{column} holds {listing(unknown)}, which is not among the classes, "
            f"{listing(context.vocabulary.stated or found.values())}. Say what it means with "
            f"map: {{{quoted(unknown[0])}: CLASS}}, or list every class in `classes`.",
        )


@dataclass(frozen=True)
class _SetEncoder:
    context: PrepareContext
    classes: ClassSet
    # For the labels (None) and each model's predictions, the keys that each text lists.
    listed: Mapping[str | None, Mapping[str, set[str]]]
    invalid: Mapping[str, list[str]]  # by model, the commonest names that are no class
    blanks: Mapping[str, Spellings]  # by model, the answers that are missing values

    def encode(self, frame: Frame) -> tuple[Frame, dict[Field, nw.Expr]]:
        """Adds LABEL, which only says whether a row has a label, and gives each class's fields."""
        plan = self.context.plan
        frame = frame.with_columns(
            nw.when(nw.col("labelled")).then(0).otherwise(UNLABELLED).cast(nw.Int8).alias(LABEL)
        )
        frame, fields = self._memberships(frame, plan.label, None, HasClass)
        fields |= self._masks(fields)
        for name, model in plan.models.items():
            if column := model.prediction:
                frame, said = self._memberships(frame, column, name, partial(PredictsClass, name))
                fields |= said
                if name in self.invalid:
                    frame, marks = self._mark_invalid(frame, column, name)
                    fields |= marks
        return frame, fields

    def _masks(self, has: Mapping[Field, nw.Expr]) -> dict[Field, nw.Expr]:
        """The IsMasked fields, and HasClass again for the classes that have such a field."""
        label, texts = self.context.plan.label, self.listed[None]
        names = {name for text in texts for name in text.split(MASK_MARK)[1:]}
        if not (label.indicators and names):
            return {}
        masks = nw.concat_str(nw.col(label.alias).fill_null(""), nw.lit(MASK_MARK))
        fields: dict[Field, nw.Expr] = {
            IsMasked(): nw.col(label.alias).str.contains(MASK_MARK, literal=True).fill_null(False)
        }
        for name in sorted(names):
            index = self.classes.index[self.context.vocabulary.key(name)]
            is_masked = masks.str.contains(MASK_MARK + name + MASK_MARK, literal=True)
            fields[IsMasked(index)] = is_masked
            own = nw.when(is_masked).then(UNLABELLED).otherwise(has[HasClass(index)])
            fields[HasClass(index)] = own.cast(nw.Int8)
        return fields

    def _mark_invalid(
        self, frame: Frame, column: PlannedColumn, model: str
    ) -> tuple[Frame, dict[Field, nw.Expr]]:
        """Counts each answer's names that are no class. A missing value is one such name."""
        listed, into = self.listed[model], f"invalid_{list(self.listed).index(model)}"
        valid, size = self.classes.index.keys(), len(self.classes.names)
        counts = pl.Series(into, [len(keys - valid) for keys in listed.values()], pl.Int32)
        texts = pl.Series(list(listed), dtype=pl.String)
        frame = self.context.engine.recode(frame, column.alias, texts, counts)
        invented = nw.col(into).fill_null(1)
        fields: dict[Field, nw.Expr] = {
            Prediction(model): nw.when(invented > 0).then(size).otherwise(0).cast(nw.Int16),
            AnswerCode(model, "invented"): invented,
        }
        if blanks := self.blanks[model]:
            fields[AnswerCode(model, "blank")] = is_null_or_among(column, blanks).cast(nw.Int32)
        return frame, fields

    def _memberships(
        self,
        frame: Frame,
        column: PlannedColumn,
        model: str | None,
        field_of: Callable[[int], Field],
    ) -> tuple[Frame, dict[Field, nw.Expr]]:
        """A field of 0 and 1 for each class. One look-up serves WORD classes, as bits."""
        listed, size = self.listed[model], len(self.classes.names)
        texts = pl.Series(list(listed), dtype=pl.String)
        bit_of = {key: 1 << index for key, index in self.classes.index.items()}
        sets = [sum(bit_of.get(key, 0) for key in keys) for keys in listed.values()]
        fields: dict[Field, nw.Expr] = {}
        for first in range(0, size, WORD):
            into = f"set_{list(self.listed).index(model)}_{first}"
            words = pl.Series(into, [(bits >> first) % (1 << WORD) for bits in sets], pl.Int32)
            frame = self.context.engine.recode(frame, column.alias, texts, words)
            for index in range(first, min(first + WORD, size)):
                bit = nw.col(into) // (1 << (index - first)) % 2
                fields[field_of(index)] = bit.fill_null(0 if model else UNLABELLED).cast(nw.Int8)
        return frame, fields
