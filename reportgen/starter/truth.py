"""Proposes the file and the column that hold the true class. Between two that fit, it asks."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from reportgen.prepare.column_names import words_of
from reportgen.sources.spelling import class_key, folded
from reportgen.starter.profile import (
    ID,
    LABEL,
    PREDICTION,
    SCORE,
    TRUTH,
    WEIGHT,
    ColumnProfile,
    TableProfile,
)
from reportgen.starter.questions import ambiguity_error

MAX_CLASSES_UNNAMED = 50
OUTCOME = re.compile(r"\b(outcome|actual|truth|observed)$")
TRUTH_FILE = re.compile(
    r"\b(true|truth|gold|gt|actuals?|solution|labels?)\b|^(y|test y)\b|真实|标签"
)
MODEL_FILE = re.compile(rf"{PREDICTION.pattern}|\b(guess|guesses|submission|model|output|out)\b")


def label_files(profiles: Mapping[Path, TableProfile], column: str | None) -> list[Path]:
    """The files that are most likely to hold the labels: more than one if nothing tells."""

    def unlikeness(file: Path) -> tuple[bool, ...]:
        profile, words = profiles[file], words_of(file.name)
        named = _named_labels(profile.columns)
        is_model_file = MODEL_FILE.search(words) is not None
        return (
            not profile.table.header.matching(column) if column else False,
            not any(each.name_matches(TRUTH) for each in named),
            is_model_file or not TRUTH_FILE.search(words),
            not named,
            any(c.is_probability or c.name_matches(SCORE) for c in profile.columns),
            any(c.name_matches(PREDICTION) for c in profile.columns),
            is_model_file,
        )

    ranks = {file: unlikeness(file) for file in profiles}
    return [file for file, rank in ranks.items() if rank == min(ranks.values())]


def propose_label(profile: TableProfile, *taken: str | None) -> str:
    """The name of the column of true classes. Raises an InputError unless exactly one fits."""
    free = profile.without(*taken)
    columns = [column for column in free if not _is_answer(column, profile.columns)]
    found = _named_labels(columns)
    # A label's name on what may be an answer leaves too much doubt to take an unnamed column.
    if not found and columns == free:
        found = _unnamed_labels(columns)
    # `prob1_outcome` is named like a score, and is the truth of one.
    outcomes = [
        column
        for column in columns
        if column not in found
        and column.could_be_classes
        and column.name_matches(OUTCOME)
        and column.name_matches(SCORE)
    ]
    found = outcomes + found
    has_answers = any(c.name_matches(PREDICTION) and not c.is_fractional for c in profile.columns)
    if len(found) == 1 and found[0].is_hit_flag and has_answers:
        found = []
    if len(found) != 1:
        raise ambiguity_error(profile, "the true class", found, ("labels", "column"))
    return found[0].name


def is_libsvm_prediction(column: ColumnProfile, columns: Sequence[ColumnProfile]) -> bool:
    """Whether this is libsvm's prediction: `labels`, beside a numeric column for each class."""
    scored = {class_key(other.name) for other in columns if other.is_numeric}
    return column.name == "labels" and bool(column.keys) and column.keys <= scored


def _is_answer(column: ColumnProfile, columns: Sequence[ColumnProfile]) -> bool:
    """Whether a column with a label's name holds what the model said."""
    if is_libsvm_prediction(column, columns):
        return True
    # Hugging Face calls its prediction `label`, beside that label's `score`.
    score = next((other for other in columns if folded(other.name) == "score"), None)
    if folded(column.name) != "label" or score is None:
        return False
    is_winning = score.is_probability and bool((score.numbers >= 0.5).all())
    return is_winning or any(c.could_be_classes and c.name_matches(TRUTH) for c in columns)


def _named_labels(columns: Sequence[ColumnProfile]) -> list[ColumnProfile]:
    matching = [
        column
        for column in columns
        if column.could_be_classes
        and not column.name_matches(PREDICTION, SCORE)
        and not _is_answer(column, columns)
    ]
    truths = [column for column in matching if column.name_matches(TRUTH)]
    return truths + [c for c in matching if c.name_matches(LABEL) and c not in truths]


def _unnamed_labels(columns: Sequence[ColumnProfile]) -> list[ColumnProfile]:
    is_alone = len(columns) == 1
    return [
        column
        for column in columns
        if column.could_be_classes
        and not column.name_matches(PREDICTION, SCORE, ID, WEIGHT)
        and (is_alone or not column.is_unique or len(column.keys) <= 2)
        and (is_alone or 0 < len(column.keys) <= MAX_CLASSES_UNNAMED)
    ]
