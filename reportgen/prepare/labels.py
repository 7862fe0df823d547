"""Finds the classes, and turns labels and predictions into class indices."""

from collections.abc import Mapping
from functools import partial

import narwhals as nw
import polars as pl

from reportgen.engines.engine import Frame
from reportgen.engines.prepared import LABEL
from reportgen.fields import UNLABELLED, Field, Prediction
from reportgen.prepare.answers import commonest_invalid
from reportgen.prepare.classes import (
    ClassSet,
    FoundClasses,
    choose_task,
    merged_spellings,
    observed_classes,
)
from reportgen.prepare.context import PrepareContext
from reportgen.prepare.placeholders import placeholder_labels
from reportgen.prepare.plan import PlannedColumn
from reportgen.prepare.score_columns import classes_without_rows
from reportgen.prepare.spellings import ClassSpellings
from reportgen.prepare.vocabulary import Spellings


def find_classes(context: PrepareContext, spellings: ClassSpellings) -> FoundClasses:
    """The classes that the labels and the score columns show, where each row has one."""
    job, plan, vocabulary = context.job, context.plan, context.vocabulary
    found = observed_classes(context, spellings)
    for name, model in plan.models.items():
        found |= classes_without_rows(job, name, model, vocabulary, found)
    classes = choose_task(job, plan, vocabulary, spellings, found)
    columns = {plan.label: vocabulary.grouped(spellings.labels)}
    for name, model in plan.models.items():
        if model.prediction:
            answers = spellings.predictions[name]
            unmapped = {t: rows for t, rows in answers.items() if vocabulary.meaning(name, t) == t}
            groups = vocabulary.grouped_answers(name, unmapped)
            columns[model.prediction] = {k: g for k, g in groups.items() if k in classes.index}
    merged = [
        mixed
        for column, groups in columns.items()
        for mixed in merged_spellings(column, groups, found)
    ]
    return FoundClasses(
        classes,
        merged,
        _invalid_answers(context, spellings, classes),
        partial(_encode_classes, context, spellings, classes),
        placeholder_labels(context, spellings),
    )


def _encode_classes(
    context: PrepareContext, spellings: ClassSpellings, classes: ClassSet, frame: Frame
) -> tuple[Frame, dict[Field, nw.Expr]]:
    """Adds LABEL, the true class's index or UNLABELLED, and the index of each prediction."""
    groups = context.vocabulary.grouped(spellings.labels)
    frame = _encode(context, frame, context.plan.label, groups, classes, LABEL)
    fields: dict[Field, nw.Expr] = {}
    for at, (name, model) in enumerate(context.plan.models.items()):
        if model.prediction:
            groups = context.vocabulary.grouped_answers(name, spellings.predictions[name])
            frame = _encode(context, frame, model.prediction, groups, classes, f"prediction_{at}")
            fields[Prediction(name)] = nw.col(f"prediction_{at}")
    return frame, fields


def _invalid_answers(
    context: PrepareContext, spellings: ClassSpellings, classes: ClassSet
) -> Mapping[str, list[str]]:
    """The commonest invalid answers of each model that gave any."""
    vocabulary, valid = context.vocabulary, _indices(context, classes)
    return {
        name: commonest
        for name, texts in spellings.predictions.items()
        if (commonest := commonest_invalid(vocabulary.grouped_answers(name, texts), valid))
    }


def _indices(context: PrepareContext, classes: ClassSet) -> dict[str, int]:
    """Each class's index, by its key. "not …", the name of the pooled classes, has one too."""
    named = {context.vocabulary.key(name): at for at, name in enumerate(classes.names)}
    return named | classes.index


def _encode(
    context: PrepareContext,
    frame: Frame,
    column: PlannedColumn,
    groups: Mapping[str, Spellings],
    classes: ClassSet,
    into: str,
) -> Frame:
    known, invalid = _indices(context, classes), len(classes.names)
    indices = {text: known.get(key, invalid) for key, group in groups.items() for text in group}
    small = len(classes.names) < 120  # with room for the answers that are no class
    codes = pl.Series(into, list(indices.values()), pl.Int8 if small else pl.Int16)
    texts = pl.Series(list(indices), dtype=pl.String)
    frame = context.engine.recode(frame, column.alias, texts, codes)
    return frame.with_columns(
        nw.col(into).fill_null(UNLABELLED).cast(nw.Int8 if small else nw.Int16)
    )
