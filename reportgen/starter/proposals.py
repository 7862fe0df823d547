"""Proposes the id and model columns. Between two equally good ones it asks."""

import re
from collections.abc import Collection, Mapping, Sequence

from reportgen.config.job import KeyPath
from reportgen.errors import InputError, quoted
from reportgen.sources.spelling import class_key, folded, pattern_of
from reportgen.sources.wording import setting
from reportgen.starter.confidence import is_confidence
from reportgen.starter.overrides import RawSettings
from reportgen.starter.profile import ID, PREDICTION, SCORE, WEIGHT, ColumnProfile, TableProfile
from reportgen.starter.questions import ambiguity_error
from reportgen.starter.truth import is_libsvm_prediction

ROWS_PAST_CHANCE = 8
AFFIRMATIVE = ("1", "yes", "y", "positive", "pos", "是", "阳性", "正")


def propose_ids(
    labels: TableProfile, model: TableProfile, *truth: str
) -> tuple[list[str], list[str]]:
    """The columns to join on, in the labels file and in the model's."""
    ours, theirs = (
        [c for c in side.without(*truth) if not c.is_fractional and not c.is_vector]
        for side in (labels, model)
    )
    names = {folded(column.name) for column in theirs} if model.table.has_header else set()
    shared = [column for column in ours if folded(column.name) in names]
    named = [column for column in shared if column.name_matches(ID)]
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
) -> dict[str, RawSettings]:
    """Each model that the columns seem to hold, named after its column."""
    columns = [c for c in columns if not c.name_matches(ID, WEIGHT)]
    predictions = [c for c in _predictions(columns, classes) if not c.is_hit_flag]
    rest = [column for column in columns if column not in predictions and not column.is_hit_flag]
    models = scores_per_class(rest, classes, positive) or _vectors(rest)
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
    vectors = [m["scores"] for m in models.values() if "{class}" not in m.get("scores", "{class}")]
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


def _predictions(columns: Sequence[ColumnProfile], classes: Collection[str]) -> list[ColumnProfile]:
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
    return [column for column in matching if column.keys <= keys and len(columns) == 1]


def _scores(
    columns: Sequence[ColumnProfile], predictions: Sequence[ColumnProfile], *, is_alone: bool
) -> list[ColumnProfile]:
    numeric = [column for column in columns if column.is_numeric]
    named = [c for c in numeric if c.name_matches(SCORE, PREDICTION)]
    shares = [column for column in numeric if column.is_probability]
    # Whole numbers with no telling name may be a row number, an age or a prediction.
    is_lone = len(numeric) == 1 and not predictions and (is_alone or numeric[0].is_fractional)
    return named or shares or (numeric if is_lone else [])


def scores_per_class(
    columns: Sequence[ColumnProfile], classes: Collection[str], positive: str | None
) -> dict[str, RawSettings]:
    """The settings of each model that has a column for every class, such as `p0` and `p1`."""
    numeric = [column.name for column in columns if column.is_numeric]
    keys, first = set(map(class_key, classes)), next(iter(classes), "")
    patterns = {
        f"{name[: found.start()]}{{class}}{name[found.end() :]}"
        for name in numeric
        for found in re.finditer(f"{re.escape(first)}|{re.escape(class_key(first))}", name, re.I)
    }
    models: dict[str, RawSettings] = {}
    for pattern in sorted(patterns, key=lambda pattern: (len(pattern), pattern)):
        matches = map(pattern_of(pattern).fullmatch, numeric)
        family = {class_key(match[1]): match[0] for match in matches if match}
        if len(keys) < 2 or not keys <= family.keys():
            continue
        own = family.get(class_key(positive or ""))
        members = [column for column in columns if column.name in family.values()]
        if own and len(family) == 2 and all(column.is_probability for column in members):
            models[own] = {"score": own}
        else:
            name = pattern.replace("{class}", "").strip("._- ()[]") or "scores"
            models.setdefault(name, {"scores": pattern})
        numeric = [name for name in numeric if name not in family.values()]
    return models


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
