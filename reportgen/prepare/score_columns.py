"""Pairs the columns of `scores` with classes."""

import polars as pl

from reportgen.config.job import Job
from reportgen.errors import listing, quoted
from reportgen.prepare.classes import ClassSet
from reportgen.prepare.placeholders import ignore_hint
from reportgen.prepare.plan import ModelColumns
from reportgen.prepare.vocabulary import ClassVocabulary
from reportgen.sources.lists import multilabel_hint
from reportgen.sources.numbers import numbers_in

SUM_TOLERANCE = 0.02  # probabilities are often rounded to two or three decimals


def classes_without_rows(
    job: Job, name: str, plan: ModelColumns, vocabulary: ClassVocabulary, found: dict[str, str]
) -> dict[str, str]:
    """The classes that have a score column and no row. They count, since their score may win."""
    unknown = [text for text in plan.scores if vocabulary.key(text) not in found]
    if plan.is_pattern and unknown:
        unknown = _true_classes(job, name, plan, unknown)
    if unknown and vocabulary.stated:
        raise job.refusal(
            ("models", name, "scores"),
            f"there is a score for {listing(unknown)}, which `classes` does not list. Add it "
            "there, or name each column, as in scores: {cat: p_cat, dog: p_dog}.",
        )
    return {
        vocabulary.key(text): vocabulary.config_spelling.get(vocabulary.key(text), text)
        for text in unknown
    }


def _true_classes(job: Job, name: str, plan: ModelColumns, unknown: list[str]) -> list[str]:
    """Which of a pattern's `unknown` matches are classes: those that make the scores sum to 1."""
    head = pl.DataFrame(
        numbers_in(taken.table.head(taken.column.name)).alias(text)
        for text, (taken, _) in plan.scores.items()
    )
    known = [text for text in plan.scores if text not in unknown]
    filled = [text for text in unknown if head[text].count()]
    shares = [text for text in filled if head[text].is_between(0, 1).all()]
    if shares and _add_up(head, known + shares):
        return shares
    if _add_up(head, known):
        return []
    is_bare = str(job.config.models[name].scores).strip() == "{class}"
    doubtful = [text for text in filled if not (is_bare and (head[text] % 1 == 0).all())]
    if doubtful:
        columns = [plan.scores[text][0].column.name for text in doubtful]
        raise job.refusal(
            ("models", name, "scores"),
            f"the pattern fits {listing(columns)}, but no row has the class {listing(doubtful)}. "
            "If it is a class, list all of them in `classes`; if not, name each column, as in "
            "scores: {cat: p_cat, dog: p_dog}.",
        )
    return []


def _add_up(head: pl.DataFrame, names: list[str]) -> bool:
    if not names:
        return False
    sums = head[names].drop_nulls().sum_horizontal()
    return len(sums) > 0 and bool(((sums - 1).abs() <= SUM_TOLERANCE).all())


def aliases_by_class(
    job: Job, name: str, plan: ModelColumns, vocabulary: ClassVocabulary, classes: ClassSet
) -> dict[int, str]:
    """Each class's score column. Classes that are pooled need none."""
    key, aliases = ("models", name, "scores"), dict[int, str]()
    for text, (_, alias) in plan.scores.items():
        index = classes.index.get(vocabulary.key(text))
        if index is None or (classes.pooled and index != classes.positive):
            continue
        if index in aliases:
            problem = f"two columns score the class {quoted(classes.names[index])}. Keep one."
            raise job.refusal(key, problem)
        aliases[index] = alias
    needed = classes.names[:1] if classes.pooled else classes.names
    spared = None if classes.positive is not None else out_of_scope(job, name, vocabulary, classes)
    if lacking := [text for at, text in enumerate(needed) if at not in aliases and at != spared]:
        raise job.refusal(
            key,
            f"{plan.table_plan.table.name} has no score column for the class {listing(lacking)}; "
            f"it has one for {listing(plan.scores)}. Add it, or give a single `score`."
            + ignore_hint({vocabulary.key(text): text for text in classes.names})
            + multilabel_hint(classes.names),
        )
    return dict(sorted(aliases.items()))


def out_of_scope(job: Job, name: str, vocabulary: ClassVocabulary, classes: ClassSet) -> int | None:
    """The class that the model's abstentions predict, which needs no score column."""
    abstain = job.config.models[name].abstain
    return classes.index.get(vocabulary.key(abstain.class_)) if abstain and abstain.class_ else None
