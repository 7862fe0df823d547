"""Proposes the columns of the truth, the ids and the models. Between equally good ones it asks."""

import re
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from reportgen.app.starter.class_scores import ROUNDING, class_scores
from reportgen.app.starter.profile import (
    ColumnProfile,
    RawSettings,
    TableProfile,
    ambiguity_error,
    subject_of,
    without_copies,
)
from reportgen.config.job import KeyPath
from reportgen.core.errors import InputError, quoted
from reportgen.sources.limits import setting
from reportgen.sources.numbers import PROBABILITY_TOLERANCE, numbers_in
from reportgen.sources.spelling import class_key, folded
from reportgen.sources.words import (
    ANY_ID,
    CONFIDENCE,
    COUNT,
    ID,
    LABEL,
    MEASURE,
    PREDICTION,
    RESIDUAL,
    SCORE,
    SHARE,
    TRUTH,
    WEIGHT,
    words_of,
)

# Tells the probability of whichever class was predicted from the score of one class.


def is_confidence(score: ColumnProfile, prediction: ColumnProfile, classes: int) -> bool:
    """Whether `score` seems to be the predicted class's probability, not one fixed class's.

    The values decide where they rule out an ordinary score, and otherwise the name does.
    """
    if not score.numbers.is_between(0, 1 + PROBABILITY_TOLERANCE).all():
        return False
    if classes == 2 and _fits_only_a_confidence(score, prediction):
        return True
    is_hugging_face = (folded(score.name), folded(prediction.name)) == ("score", "label")
    is_named = score.name_matches(CONFIDENCE) or is_hugging_face or classes > 2
    # The class that won cannot have had less than an equal share.
    return is_named and bool((score.numbers >= 1 / max(classes, 2) - PROBABILITY_TOLERANCE).all())


def _fits_only_a_confidence(score: ColumnProfile, prediction: ColumnProfile) -> bool:
    """Whether, of two classes, the values can only be the predicted class's probability.

    The two classes' values overlap, so no threshold on them gives the predictions. Yet they fit a
    threshold t on a probability: one class's are all at least t, and the other's at least 1 - t.
    """
    by_class: dict[str, list[float]] = {key: [] for key in prediction.keys}
    for key, value in zip(prediction.row_keys, numbers_in(score.head), strict=True):
        if key in by_class and value is not None:
            by_class[key].append(value)
    ranges = sorted((min(values), max(values)) for values in by_class.values() if values)
    if len(ranges) != 2:
        return False
    (lowest, top_of_lower), (other_lowest, _) = ranges
    return top_of_lower > other_lowest and lowest + other_lowest >= 1 - PROBABILITY_TOLERANCE


# Proposes the file and the column that hold the true class. Between two that fit, it asks.

MAX_CLASSES_UNNAMED = 50
OUTCOME = re.compile(r"\b(outcome|actual|truth|true|observed|label|target)$")
ROWS_PAST_CHANCE = 8
TRUTH_FILE = re.compile(
    r"\b(true|truth|gold|gt|actuals?|solution|labels?)\b|^(y|test y)\b|真实|标签"
)
MODEL_FILE = re.compile(
    rf"{PREDICTION.pattern}|\b(guess|guesses|answers|submission|model|output|out)\b"
)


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
        and not column.name_matches(PREDICTION)
    ]
    found = outcomes + found
    if found:
        found = _fitting_the_scores(profile, found, taken)
    has_answers = any(c.name_matches(PREDICTION) and not c.is_fractional for c in profile.columns)
    if len(found) == 1 and found[0].is_hit_flag and has_answers:
        found = []
    if len(found) != 1:
        raise ambiguity_error(profile, "the true class", found, ("labels", "column"))
    return found[0].name


def _fitting_the_scores(
    profile: TableProfile, found: list[ColumnProfile], taken: Collection[str | None]
) -> list[ColumnProfile]:
    """Narrows the candidates to the named scores' own outcome, or adds those that cast doubt."""
    free, scores = profile.without(*taken), [c for c in profile.columns if c.is_fractional]
    named = [subject_of(c.name) for c in scores if c not in free]
    foreign = [subject_of(c.name) for c in scores if c in free and c.name_matches(SCORE)]
    own = [c for c in found if named and all(s and s == subject_of(c.name) for s in named)]
    found = own or found
    if len(found) > 1:
        return found
    # What a score cut at 0.5 gives is the model's decision, whatever the column is called.
    (label,), subject = found, subject_of(found[0].name)
    is_foreign = bool(named and subject) and not own and subject in foreign
    is_decision = not label.name_matches(TRUTH) and any(_is_cut(label, s) for s in scores)
    if not (is_foreign or is_decision):
        return found
    rivals = [c for c in free if c is not label and c.keys == label.keys and not c.is_hit_flag]
    rivals = [c for c in rivals if not c.name_matches(PREDICTION)]
    return [] if is_foreign and not rivals else [label, *rivals]


def _is_cut(column: ColumnProfile, score: ColumnProfile) -> bool:
    """Whether the column's two classes are just the two sides of 0.5."""
    rows = zip(column.row_keys, numbers_in(score.head), strict=True)
    sides = {(key, value > 0.5) for key, value in rows if value not in (None, 0.5)}
    return (
        score.is_probability
        and len(sides) == len(dict(sides)) == len(set(dict(sides).values())) == 2
    )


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
    return without_copies(
        truths + [c for c in matching if c.name_matches(LABEL) and c not in truths]
    )


def _unnamed_labels(columns: Sequence[ColumnProfile]) -> list[ColumnProfile]:
    is_alone = len(columns) == 1
    return [
        column
        for column in columns
        if column.could_be_classes
        and not column.name_matches(PREDICTION, SCORE, ID, WEIGHT)
        and not column.name_is(COUNT)
        and (is_alone or not column.is_unique or len(column.keys) <= 2)
        and (is_alone or 0 < len(column.keys) <= MAX_CLASSES_UNNAMED)
    ]


# Proposes the id and model columns. Between two equally good ones it asks.

AFFIRMATIVE = ("1", "yes", "y", "positive", "pos", "是", "阳性", "正")


def propose_ids(
    labels: TableProfile, model: TableProfile, *truth: str
) -> tuple[list[str], list[str]]:
    """The columns to join on, in the labels file and in the model's."""
    ours, theirs = (
        [c for c in side.without(*own) if not c.is_fractional and not c.is_vector]
        # With no header, a name is only a position, and says nothing of the other file.
        for side, own in ((labels, truth), (model, truth if model.table.has_header else ()))
    )
    names = {folded(column.name) for column in theirs} if model.table.has_header else set()
    shared = [column for column in ours if folded(column.name) in names]
    named = [column for column in shared if column.name_matches(ID) or column.name_is(ANY_ID)]
    by_values = _ids_by_values(labels, model, ours, theirs)
    # Both files may have an `id` of their own, as a batch of requests has beside its `custom_id`.
    if by_values and not any((c.name, c.name) in by_values for c in shared):
        return [by_values[0][0]], [by_values[0][1]]
    unique = [
        c
        for c in (*named, *shared)
        if (c.is_unique and len(c.texts) > 2) or (c in named[:1] and c.is_unique)
    ]
    if unique or named:
        ids = [unique[0].name] if unique else [column.name for column in named]
        return ids, ids
    left, right = ([c.name for c in side if c.name_matches(ID)] for side in (ours, theirs))
    return (left, right) if len(left) == len(right) == 1 else ([], [])


IDS_SEEN = 200_000
MOST_ID_COLUMNS = 4
SHARED_IDS = 0.5  # of those of the shorter file


def _ids_by_values(
    labels: TableProfile,
    model: TableProfile,
    ours: Sequence[ColumnProfile],
    theirs: Sequence[ColumnProfile],
) -> list[tuple[str, str]]:
    """The pairs of columns whose values are distinct, and mostly the same in both files."""

    def ids(side: TableProfile, columns: Sequence[ColumnProfile]) -> dict[str, set[str]]:
        # Whole numbers overlap by chance, as a row's number does with anything that counts from 1.
        unique = [
            c
            for c in columns
            if c.is_unique and len(c.texts) > 2 and not c.head.dtype.is_nested()
            if not (c.is_numeric and side.table.has_header) or c.name_matches(ID)
        ]
        first = (side.table.first_values(c.name, IDS_SEEN) for c in unique[:MOST_ID_COLUMNS])
        return {
            column.name: set(map(str, values.drop_nulls()))
            for column, values in zip(unique, first, strict=False)
        }

    left, right = ids(labels, ours), ids(model, theirs)
    return [
        (one, other)
        for one, values in left.items()
        for other, others in right.items()
        if len(values & others) > SHARED_IDS * min(len(values), len(others))
    ]


def likely_positive(counts: dict[str, int], columns: Sequence[ColumnProfile]) -> str:
    """Guesses the positive class: one like `1` or `yes`, a score's namesake, or the rarer."""
    affirmative = [name for name in counts if class_key(name) in AFFIRMATIVE]
    scores = [column for column in columns if column.is_probability]
    mentioned = [name for name in counts if any(_mentions(column, name) for column in scores)]
    if len(affirmative) == 1 or len(mentioned) == 1:
        return (affirmative or mentioned)[0]
    return min(counts, key=lambda name: counts[name])


def propose_models(
    profile: TableProfile,
    columns: Sequence[ColumnProfile],
    classes: Collection[str],
    positive: str | None,
    key: KeyPath,
    label: str | None = None,
) -> dict[str, RawSettings]:
    """Each model that the columns seem to hold, named after its column.

    `label` is the column of true classes, if it is in the same table.
    """
    truth = next((c for c in profile.columns if c not in profile.without(label)), None)
    has_counts = any(column.name_is(COUNT) for column in columns)
    columns = [
        c
        for c in columns
        if not (c.name_matches(ID, WEIGHT) or c.name_is(COUNT) or (has_counts and c.name_is(SHARE)))
        and not _is_residual(c, truth, columns)
    ]
    matching = _predictions(columns, classes, has_header=profile.table.has_header)
    predictions = without_copies([column for column in matching if not column.is_hit_flag])
    rest = [column for column in columns if column not in predictions and not column.is_hit_flag]
    models = class_scores(profile, rest, classes, positive, key, is_needed=not predictions)
    models = models or _vectors(rest)
    if not models:
        scores = _scores(rest, predictions, is_alone=len(profile.columns) == 1)
        models = {column.name: {"score": column.name} for column in scores}
        for column in rest:
            others = [name for name in classes if class_key(name) != class_key(positive or "")]
            if column.name in models and len(others) == 1 and _is_for(column, others[0], positive):
                models[column.name]["score_for"] = others[0]
    if len(models) == 1 and len(predictions) == 1:
        ((name, settings),) = models.items()
        scored = next((column for column in rest if column.name == settings.get("score")), None)
        if scored and is_confidence(scored, predictions[0], len(classes)):
            settings = {"confidence": name}
        return {name: {"prediction": predictions[0].name} | settings}
    if len(classes) > 2 and not positive and predictions:
        models = {name: settings for name, settings in models.items() if "score" not in settings}
    if not (models or predictions):
        keys = (*key, "score"), (*key, "prediction")
        raise ambiguity_error(profile, "a score or a prediction", [], *keys)
    return models or {column.name: {"prediction": column.name} for column in predictions}


def _is_residual(
    column: ColumnProfile, truth: ColumnProfile | None, columns: Sequence[ColumnProfile]
) -> bool:
    """Whether it was worked out from the truth, as the label less the probability is."""
    is_named_score = column.name_matches(SCORE, PREDICTION)
    if column.is_fractional and column.name_matches(RESIDUAL) and not is_named_score:
        return True
    if truth is None or not column.is_fractional or column.is_probability:
        return False
    values = numbers_in(column.head)
    signs = {
        (k, v > 0) for k, v in zip(truth.row_keys, values, strict=True) if v and k in truth.keys
    }
    if len(signs) != len(dict(signs)) or len(set(dict(signs).values())) < 2:
        return False  # its sign does not give the class away
    gaps = (values.abs() - numbers_in(c.head) for c in columns if c.is_probability)
    complements = (values.abs() + numbers_in(c.head) - 1 for c in columns if c.is_probability)
    return not is_named_score or any(
        ((gap.abs() < ROUNDING) | (complement.abs() < ROUNDING)).all()
        for gap, complement in zip(gaps, complements, strict=True)
    )


def ask_if_hit_flag(profile: TableProfile, label: str, model: RawSettings, key: KeyPath) -> None:
    """Raises an InputError if the proposed prediction could be a "was right" flag instead.

    With two classes, the values cannot tell a prediction from the column that says whether it was
    right, so the user must choose.
    """
    by_name = {folded(column.name): column for column in profile.columns}
    truth, taken = by_name.get(folded(label)), by_name.get(folded(model.get("prediction", "")))
    if truth is None or taken is None or len(taken.keys) != 2:
        return
    for other in profile.without(label, taken.name):
        if other.keys != truth.keys or other.is_hit_flag:
            continue
        rows = zip(truth.row_keys, other.row_keys, taken.row_keys, strict=True)
        pairs = [(actual == answer, flag) for actual, answer, flag in rows]
        is_flag = len(set(pairs)) == len({is_right for is_right, _ in pairs}) == 2
        if is_flag and len(pairs) >= ROWS_PAST_CHANCE:
            raise ambiguity_error(profile, "the prediction", [other, taken], (*key, "prediction"))


def vector_order(
    profile: TableProfile,
    models: Mapping[str, RawSettings],
    counts: dict[str, int],
    stated: RawSettings,
) -> RawSettings:
    """The setting `classes`, if a model's scores are a vector and it is not stated."""
    named = (model["scores"] for model in models.values() if isinstance(model.get("scores"), str))
    vectors = [name for name in named if "{class}" not in name]
    if not vectors or stated.get("classes"):
        return {}
    return {"classes": _vector_classes(profile, vectors[0], counts)}


def _vector_classes(profile: TableProfile, vector: str, classes: Collection[str]) -> list[str]:
    """The classes in the order of a vector's scores. Refuses unless they are 0, 1, 2, …."""
    if {class_key(name) for name in classes} == {str(n) for n in range(len(classes))}:
        return sorted(classes, key=lambda name: int(class_key(name)))
    example = setting(profile.table.request.job, ("classes",), f"[{','.join(list(classes)[:9])}]")
    raise InputError(
        f"{profile.table.name}: the order of the scores in {quoted(vector)} cannot be seen from "
        f"the file. List the classes in that order, as in {example}."
    )


def _predictions(
    columns: Sequence[ColumnProfile], classes: Collection[str], *, has_header: bool
) -> list[ColumnProfile]:
    keys = set(map(class_key, classes))
    matching = [c for c in columns if c.could_be_classes and not c.is_fractional and c.keys & keys]
    named = [c for c in matching if c.name_matches(PREDICTION) or is_libsvm_prediction(c, columns)]
    if named or any(column.name_matches(SCORE) for column in matching):
        return [column for column in named if not column.name_matches(SCORE)]
    scores = [column for column in columns if column.is_probability]
    if [folded(column.name) for column in scores] == ["score"]:  # Hugging Face
        return [
            c
            for c in matching
            if folded(c.name) == "label" and is_confidence(scores[0], c, len(keys))
        ]
    # With no name to go by, it must be alone or, as in fastText's output, beside its probability.
    is_alone = len(columns) == 1 or (len(columns) == 2 and len(scores) == 1 and not has_header)
    return [column for column in matching if is_alone and _are_mostly_classes(column, keys)]


def _are_mostly_classes(column: ColumnProfile, keys: set[str]) -> bool:
    if column.is_numeric:  # points from 0 to 10 start as the classes 0 and 1 do
        return column.keys <= keys
    return sum(class_key(text) in keys for text in column.texts) > len(column.texts) / 2


def _scores(
    columns: Sequence[ColumnProfile], predictions: Sequence[ColumnProfile], *, is_alone: bool
) -> list[ColumnProfile]:
    numeric = [column for column in columns if column.is_numeric]
    named = [c for c in numeric if c.name_matches(SCORE, PREDICTION)]
    named = [c for c in named if not (c.is_path and c.name_matches(MEASURE))]
    numeric = [c for c in numeric if not (c.is_path or c.name_matches(MEASURE))]
    shares = [column for column in numeric if column.is_probability]
    # Whole numbers with no telling name may be a row number, an age or a prediction.
    is_lone = len(numeric) == 1 and not predictions and (is_alone or numeric[0].is_fractional)
    return named or shares or (numeric if is_lone else [])


def _vectors(columns: Sequence[ColumnProfile]) -> dict[str, RawSettings]:
    vectors = [column for column in columns if column.is_vector]
    named = [column for column in vectors if column.name_matches(SCORE)]
    return {c.name: {"scores": c.name} for c in named or (vectors if len(columns) == 1 else [])}


def _mentions(column: ColumnProfile, name: str) -> bool:
    if class_key(name).isdecimal():  # `score_0` may be a first model; `p0` is a class's probability
        return (
            re.fullmatch(rf"(p|proba?|probability)[_. ]?{class_key(name)}", folded(column.name))
            is not None
        )
    words = " ".join(re.findall(r"[^\W_]+", folded(name)))
    return bool(words) and column.name_matches(re.compile(rf"\b{re.escape(words)}$"))


def _is_for(column: ColumnProfile, other: str, positive: str | None) -> bool:
    return positive is not None and _mentions(column, other) and column.is_probability
