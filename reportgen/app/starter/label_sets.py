"""Recognises a truth that is not one name in one column: lists, or a column for each class."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from reportgen.app.starter.class_scores import scores_per_class
from reportgen.app.starter.profile import ColumnProfile, RawSettings, TableProfile, ambiguity_error
from reportgen.config.job import KeyPath
from reportgen.prepare.class_lists import is_indicator
from reportgen.sources.spelling import (
    SEPARATORS,
    class_key,
    folded,
    is_bracketed,
    lists_among,
    names_in,
    pattern_of,
)
from reportgen.sources.words import ID, LABEL, LISTS, PREDICTION, SCORE, TRUTH

TRUTH_PREFIX = re.compile(r"^(y|y.?true|true|truth|gold|labels?|target|actual)[_. -]", re.I)


@dataclass(frozen=True)
class ProposedTruth:
    labels: RawSettings  # `column` and `split`, or `columns`
    classes: list[str]  # those of the first rows
    columns: list[str]  # that it takes up
    task: RawSettings  # empty if the classes can be left to decide it


def propose_truth(
    profile: TableProfile, label: str | None, stated: RawSettings
) -> ProposedTruth | None:
    """Proposes labels that are lists in one column, or one 0/1 column for each class.

    None if each row seems to have one class, in one column.
    """
    labels, task = stated.get("labels") or {}, stated.get("task")
    if columns := labels.get("columns"):
        return _of_columns(profile, columns, task)
    named = [
        column
        for column in profile.columns
        if (folded(column.name) == folded(label) if label else _is_named_as_truth(column))
    ]
    is_stated = task == "multilabel"
    is_one_a_row = not is_stated and (task or stated.get("classes"))
    found = [
        truth
        for column in ([] if is_one_a_row else named)
        if (truth := _of_lists(column, labels.get("split"), is_stated=is_stated))
    ]
    if len(found) > 1:
        raise ambiguity_error(profile, "the true classes", named, ("labels", "column"))
    if found or label:
        return next(iter(found), None)
    patterns = dict.fromkeys(f"{m[0]}{{class}}" for c in named if (m := TRUTH_PREFIX.match(c.name)))
    for pattern in patterns:
        truth = _of_columns(profile, pattern, task)
        others = [c for c in named if c.name not in truth.columns]
        if len(truth.classes) > 1 and not others and _are_classes(truth.classes):
            return truth
    return _of_bare_columns(profile, task) if not named or is_stated else None


def _is_named_as_truth(column: ColumnProfile) -> bool:
    is_truth = column.name_matches(TRUTH, LABEL, LISTS) or TRUTH_PREFIX.match(column.name)
    is_output = column.name_matches(PREDICTION, SCORE) or column.is_probability
    return bool(is_truth) and not is_output


def _are_classes(names: list[str]) -> bool:
    """Whether these could be class names, and not the ends of `y_true`, `y_test` and the like."""
    return not any(re.fullmatch("true|test|train|val|old|new|v[0-9]+", folded(n)) for n in names)


def _cells(column: ColumnProfile) -> list[str]:
    """The column's values as text, with each real list written in brackets."""
    if column.head.dtype.is_nested():
        return [str(items) for items in column.head.to_list() if isinstance(items, list)]
    return column.texts


def _of_lists(column: ColumnProfile, split: str | None, *, is_stated: bool) -> ProposedTruth | None:
    cells = _cells(column)
    is_listed = bool(cells) and all(map(is_bracketed, cells))
    found = None if is_listed or column.is_numeric else lists_among(set(cells))
    if not (is_listed or found or is_stated or split):
        return None
    if not (split or is_listed):
        marks = (mark for mark in SEPARATORS if any(mark in cell for cell in cells))
        split = found.separator if found else next(marks, None)
    classes = list({class_key(n): n for cell in cells for n in names_in(cell, split)}.values())
    labels = {"column": column.name} | ({"split": split} if split else {})
    return ProposedTruth(labels, classes, [column.name], {"task": "multilabel"})


def _of_columns(
    profile: TableProfile, columns: str | dict[str, str], task: str | None
) -> ProposedTruth:
    by_name = {folded(column.name): column for column in profile.columns}
    if isinstance(columns, dict):
        taken = {str(c): by_name[folded(n)] for c, n in columns.items() if folded(n) in by_name}
    else:
        taken = dict(_family(profile.columns, columns))
        taken = {name: c for name, c in taken.items() if not c.name_matches(PREDICTION)}
    ones = Counter(
        row for c in taken.values() for row, key in enumerate(c.row_keys) if key in ("1", "yes")
    )
    rows = max((len(column.texts) for column in taken.values()), default=0)
    is_one_hot = len(ones) == rows and set(ones.values()) == {1}
    has_several = task == "multilabel" if task else not is_one_hot
    return ProposedTruth(
        {"columns": columns},
        list(taken),
        [column.name for column in taken.values()],
        {"task": "multilabel"} if has_several else {},
    )


def _of_bare_columns(profile: TableProfile, task: str | None) -> ProposedTruth | None:
    """Proposes 0/1 columns that are named after their classes, with no prefix, as the labels.

    It needs a stated task, a score column for each, or three such columns and no other numbers.
    """
    flags = dict(_family(profile.columns, "{class}"))
    flags = {n: c for n, c in flags.items() if not c.name_matches(PREDICTION, ID)}
    rest = [c for c in profile.without(*flags) if not c.name_matches(ID)]
    is_plain = len(flags) > 2 and not any(c.is_numeric or c.name_matches(PREDICTION) for c in rest)
    if len(flags) < 2 or not (task or is_plain or scores_per_class(rest, flags, None)):
        return None
    return _of_columns(profile, {name: name for name in flags}, task)


def _family(columns: Sequence[ColumnProfile], pattern: str) -> Iterator[tuple[str, ColumnProfile]]:
    for column in columns:
        match = pattern_of(pattern).fullmatch(column.name)
        if match and column.texts and is_indicator(column.head):
            yield match[1], column


def propose_models(
    profile: TableProfile, columns: Sequence[ColumnProfile], truth: ProposedTruth, key: KeyPath
) -> dict[str, RawSettings]:
    """Each model's settings by name, for labels that `propose_truth` found.

    A model is a score column for each class or, if there are no scores, a prediction: one column,
    or a 0/1 column for each class.
    """
    scores, predictions = {}, {}
    for name, model in scores_per_class(columns, truth.classes, None).items():
        family = [c for c in columns if pattern_of(model["scores"]).fullmatch(c.name)]
        if all(is_indicator(column.head) for column in family):
            predictions[name] = {"prediction": model["scores"]}
        else:
            scores[name] = model
    keys = set(map(class_key, truth.classes))
    for column in columns:
        names = (names_in(cell, truth.labels.get("split")) for cell in _cells(column))
        is_named = column.name_matches(PREDICTION, LABEL, LISTS) or len(columns) == 1
        if (
            is_named
            and not column.is_fractional
            and any(keys & set(map(class_key, n)) for n in names)
        ):
            predictions[column.name] = {"prediction": column.name}
    if len(scores) == 1 == len(predictions) and "columns" not in truth.labels:
        return {name: model | next(iter(predictions.values())) for name, model in scores.items()}
    if not (scores or predictions):
        settings = (*key, "scores"), (*key, "prediction")
        raise ambiguity_error(profile, "the scores or the predictions", [], *settings)
    return scores or predictions
