"""Recognises one model's scores in several columns, one for each class."""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import islice

import polars as pl

from reportgen.app.starter.profile import ColumnProfile, RawSettings, TableProfile, ambiguity_error
from reportgen.config.job import KeyPath
from reportgen.core.errors import InputError, listing
from reportgen.sources.limits import setting
from reportgen.sources.numbers import numbers_in
from reportgen.sources.spelling import class_key, pattern_of
from reportgen.sources.words import PREDICTION, SCORE

ROUNDING = 0.011  # of a probability that is written with two decimals
MOST_CLASSES_TRIED = 20
# What R, Polars and others call a column that has no name.
UNNAMED = re.compile(r"(v|x|c|col|column|var|field)? ?\d+")

Family = dict[str, ColumnProfile]  # by the class's key


def class_scores(
    profile: TableProfile,
    columns: Sequence[ColumnProfile],
    classes: Collection[str],
    positive: str | None,
    key: KeyPath,
    *,
    is_needed: bool,
) -> dict[str, RawSettings]:
    """Each model that has a column of scores for each class, by the columns' names or their order.

    If one `is_needed`, scores for only some classes are proposed too. The run then refuses them,
    and says what to do.
    """
    has_header = profile.table.has_header
    if has_header and (models := scores_per_class(columns, classes, positive, plausible_only=True)):
        return models
    fractions = [c for c in columns if c.is_numeric and (c.is_fractional or c.keys <= {"0", "1"})]
    are_unnamed = all(column.name_is(UNNAMED) for column in fractions)
    if (
        has_header
        and is_needed
        and len(classes) > 2
        and not (are_unnamed and len(fractions) == len(classes))
    ):
        for pattern, family in _families(columns, classes):
            if len(family.keys() & map(class_key, classes)) > 1 and _are_scores(pattern, family):
                return {_name_of(pattern): {"scores": pattern}}
    shares = [column for column in fractions if column.is_probability]
    matrix = next((each for each in (fractions, shares) if _add_up(each)), None)
    if matrix is None and not has_header and sum(c.is_fractional for c in fractions) > 1:
        if not len(fractions) == len(classes) > 2:  # logits, or several models?
            raise ambiguity_error(profile, "the score", fractions, (*key, "score"))
        matrix = fractions
    if matrix is None:
        return {}
    are_unnamed = all(column.name_is(UNNAMED) for column in matrix)
    if len(matrix) == 2 and not are_unnamed:
        if all(column.name_matches(SCORE, PREDICTION) for column in matrix):
            raise ambiguity_error(profile, "the positive class's score", matrix, (*key, "score"))
        return {}
    order = _order_of(profile, matrix, classes, are_unnamed=are_unnamed)
    return {"scores": {"scores": {name: c.name for name, c in zip(order, matrix, strict=True)}}}


def _order_of(
    profile: TableProfile,
    matrix: Sequence[ColumnProfile],
    classes: Collection[str],
    *,
    are_unnamed: bool,
) -> Sequence[str]:
    """The class of each column. Refuses unless `classes` is stated, or the classes are numbered."""
    job, by_key = profile.table.request.job, {class_key(name): name for name in classes}
    if len(job.config.classes) == len(matrix):
        return job.config.classes
    for start in (0, 1) if are_unnamed else ():
        keys = [str(start + number) for number in range(len(matrix))]
        # A class with no row leaves it open whether they count from 0 or from 1, unless 0 is there.
        if by_key.keys() == set(keys) or ("0" in by_key and by_key.keys() <= set(keys)):
            return [by_key.get(key, key) for key in keys]
    example = setting(job, ("classes",), f"[{','.join(islice(classes, 9))}]")
    raise InputError(
        f"{profile.table.name}: the {len(matrix):,} columns {listing(c.name for c in matrix)} seem "
        f"to be one model's scores, but not which class each is for. The labels have "
        f"{len(classes):,} classes. List one for each column, in their order, as in {example}."
    )


def _add_up(columns: Sequence[ColumnProfile]) -> bool:
    """Whether they are probabilities that sum to 1 in each row."""
    if len(columns) < 2 or not any(column.is_fractional for column in columns):
        return False
    rows = pl.DataFrame({c.name: numbers_in(c.head) for c in columns}).drop_nulls()
    tolerance = min(ROUNDING * len(columns) / 2, 0.1)
    are_near = (rows.sum_horizontal() - 1).abs() <= tolerance
    return rows.height > 0 and bool(are_near.all() and (rows.min_horizontal() > -ROUNDING).all())


def _families(
    columns: Sequence[ColumnProfile], classes: Collection[str]
) -> Iterator[tuple[str, Family]]:
    """Each pattern that a class's name makes of a column's, shortest first, and what it fits."""
    numeric = [column for column in columns if column.is_numeric]
    patterns = {
        f"{column.name[: found.start()]}{{class}}{column.name[found.end() :]}"
        for name in islice(classes, MOST_CLASSES_TRIED)
        for column in numeric
        for found in re.finditer(
            rf"(?<!\d)({re.escape(name)}|{re.escape(class_key(name))})(?!\d)", column.name, re.I
        )
    }
    for pattern in sorted(patterns, key=lambda pattern: (len(pattern), pattern)):
        matches = ((pattern_of(pattern).fullmatch(column.name), column) for column in numeric)
        yield pattern, {class_key(match[1]): column for match, column in matches if match}


def _are_scores(pattern: str, family: Family) -> bool:
    """Whether the names or the values say so. `x0` and `x1` beside 0 and 1 may be features."""
    members = list(family.values())
    is_named = pattern == "{class}" or all(c.name_matches(SCORE, PREDICTION) for c in members)
    return is_named or _add_up(members)


def _name_of(pattern: str) -> str:
    return (
        re.sub(r"(\.(\w+=)?(?=\{class\}\.))?\{class\}", "", pattern).strip("._- ()[]") or "scores"
    )


def scores_per_class(
    columns: Sequence[ColumnProfile],
    classes: Collection[str],
    positive: str | None,
    *,
    plausible_only: bool = False,
) -> dict[str, RawSettings]:
    """The settings of each model that has a column for every class, such as `p0` and `p1`."""
    keys, taken = set(map(class_key, classes)), set[ColumnProfile]()
    scored = [c for c in columns if c.is_probability or c.name_matches(SCORE, PREDICTION)]
    models: dict[str, RawSettings] = {}
    for pattern, every in _families(columns, classes):
        family = {name: column for name, column in every.items() if column not in taken}
        if len(keys) < 2 or not keys <= family.keys():
            continue
        # Scores for named classes need no more proof, if nothing else could be the model.
        is_alone = set(scored) <= set(family.values()) and not any(map(str.isdecimal, keys))
        if plausible_only and not (is_alone or _are_scores(pattern, family)):
            continue
        own = family.get(class_key(positive or ""))
        if own and len(family) == 2 and all(column.is_probability for column in family.values()):
            models[own.name] = {"score": own.name}
        else:
            models.setdefault(_name_of(pattern), {"scores": pattern})
        taken.update(family.values())
    return models
