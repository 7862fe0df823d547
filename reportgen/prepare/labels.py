"""Finds the classes, and turns labels and predictions into class indices."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial

import narwhals as nw
import polars as pl

from reportgen.config.inputs import Abstain
from reportgen.engines.engine import LABEL, Frame, reduce
from reportgen.engines.summaries import balanced_sum
from reportgen.prepare.classes import (
    ClassSet,
    FoundClasses,
    choose_task,
    commonest_invalid,
    merged_spellings,
    observed_classes,
)
from reportgen.prepare.plan import PlannedColumn
from reportgen.prepare.scores import (
    OF_BLANK_ANSWER,
    aliases_by_class,
    classes_without_rows,
    probability_column,
)
from reportgen.prepare.usable_rows import is_scored_by
from reportgen.prepare.vocabulary import (
    ClassSpellings,
    PrepareContext,
    Spellings,
    is_null_or_among,
    placeholder_labels,
)
from reportgen.result.data import MissingSpelling
from reportgen.sample.facts import ModelOutput
from reportgen.sample.fields import (
    CONFIDENCE_STEPS,
    NEVER_ANSWERED,
    OFF_SCALE,
    UNLABELLED,
    AnswerCode,
    Field,
    Prediction,
    Score,
)
from reportgen.sources.numbers import PROBABILITY_TOLERANCE
from reportgen.sources.spelling import folded, tidy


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
            answer = fields[Prediction(name)] = nw.col(f"prediction_{at}")
            if blanks := context.vocabulary.blank_answers(name, spellings.predictions[name]):
                is_blank = is_null_or_among(model.prediction, blanks)
                fields[Prediction(name)] = (
                    nw.when(is_blank).then(len(classes.names)).otherwise(answer).cast(nw.Int16)
                )
                fields[AnswerCode(name, "blank")] = is_blank.cast(nw.Int32)
    return frame, fields


def _invalid_answers(
    context: PrepareContext, spellings: ClassSpellings, classes: ClassSet
) -> Mapping[str, list[str]]:
    """The commonest invalid answers of each model that gave any."""
    vocabulary, valid = context.vocabulary, _indices(context, classes)
    found = {}
    for name, texts in spellings.predictions.items():
        answers = vocabulary.grouped_answers(name, texts)
        if blanks := vocabulary.blank_answers(name, texts):
            answers[""] = blanks
        if (commonest := commonest_invalid(answers, valid)) is not None:
            found[name] = commonest
    return found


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


# Texts such as `None` that were taken for missing values, and may have meant a class.

# A marker such as `\N` or `#N/A` is nobody's class.
COULD_BE_CLASSES = ("none", "na", "n/a", "null")


def missing_spellings(context: PrepareContext, spellings: ClassSpellings) -> list[MissingSpelling]:
    """The labels that were taken as missing, but could be the name of a class."""
    doubtful = set(COULD_BE_CLASSES) - set(map(folded, context.job.config.labels.ignore))
    rows: Counter[str] = Counter()
    for text, count in spellings.labels.items():
        if folded(text) in doubtful and context.vocabulary.is_missing(text):
            rows[tidy(text)] += round(count)
    return [MissingSpelling(model=None, spelling=text, rows=n) for text, n in sorted(rows.items())]


# Applies `abstain`, and finds where the true class ranks for `top_k`.
#
# Both are worked out row by row and kept as whole numbers, so every engine counts them exactly.


@dataclass
class AnswerCodes:
    """The frame, the outputs and the fields, as `abstain` and `top_k` change them."""

    context: PrepareContext
    classes: ClassSet
    frame: Frame
    outputs: dict[str, ModelOutput]
    fields: dict[Field, nw.Expr]

    def _column(self, value: nw.Expr) -> nw.Expr:
        """Computes the value once, however often it is used."""
        name = f"answer_code_{len(self.frame.collect_schema())}"
        self.frame = self.frame.with_columns(value.alias(name))
        return nw.col(name)

    def _add(self, code: AnswerCode, value: nw.Expr) -> None:
        self.fields[code] = value.cast(nw.Int32)

    def add_label_rank(self, model: str) -> None:
        count = len(self.classes.names)
        scores = [self.fields[Score(model, index)] for index in range(count)]
        of_each = (nw.when(nw.col(LABEL) == at).then(score) for at, score in enumerate(scores))
        own = self._column(nw.max_horizontal(*of_each))
        above = balanced_sum([(score > own).cast(nw.Int32) for score in scores])
        tied = balanced_sum([(score == own).cast(nw.Int32) for score in scores])
        self._add(AnswerCode(model, "label_rank"), (above * count + tied - 1).fill_null(0))

    def add_abstention(self, model: str, abstain: Abstain, named: Mapping[str, int]) -> None:
        self._refuse_unsuitable(model, abstain)
        confidence, implied = self._confidence_and_answer(model)
        if abstain.below and confidence is not None:
            self._refuse_off_scale(model, abstain.below, confidence)
        stated = self.fields.get(Prediction(model), implied)
        assert stated is not None, "a model has a prediction or a score"
        answer = self._column(stated)
        # A blank answer is invalid by now, so one that has no index is among `answers`.
        abstained = by_answer = answer == UNLABELLED
        if confidence is not None:
            if abstain.below is not None:
                abstained = by_answer | (confidence < abstain.below).fill_null(False)
            self._add(
                AnswerCode(model, "confidence"), _confidence_code(confidence, answer, by_answer)
            )
        instead = named[abstain.class_] if abstain.class_ else len(self.classes.names) + 1
        final = nw.when(abstained).then(instead).otherwise(answer)
        self.fields[Prediction(model)] = final.cast(nw.Int16)
        self._add(AnswerCode(model, "abstained"), abstained)
        if self.classes.positive is not None:
            self.outputs[model] = replace(self.outputs[model], has_prediction=True)

    def _confidence_and_answer(self, model: str) -> tuple[nw.Expr | None, nw.Expr | None]:
        """How sure the model is of each row, and the class that its scores choose."""
        job, plan, output = self.context.job, self.context.plan.models[model], self.outputs[model]
        settings, positive = job.config.models[model], self.classes.positive
        if settings.confidence and plan.score:
            return nw.col(plan.score.alias).fill_null(OF_BLANK_ANSWER), None
        if not settings.is_scored:
            return None, None
        if positive is not None:
            score, stated = self.fields[Score(model)], job.config.threshold_of(model)
            threshold = stated.value if stated and stated.value is not None else 0.5
            flagged = score >= (-threshold if output.reversed else threshold)
            # Rounded, since 1 - 0.1 must not fall short of a limit of 0.9.
            top = nw.max_horizontal(score.abs(), (1.0 - score.abs()).round(15))
            answer = nw.when(flagged).then(positive).otherwise(1 - positive)
            return self._column(top) if output.is_bounded else None, answer
        aliases = aliases_by_class(job, model, plan, self.context.vocabulary, self.classes)
        scores = {
            at: nw.col(probability_column(self.context, model, alias) if settings.logits else alias)
            for at, alias in aliases.items()
        }
        top = self._column(nw.max_horizontal(*scores.values()))
        return top, nw.min_horizontal(*(nw.when(s == top).then(at) for at, s in scores.items()))

    def _refuse_off_scale(self, model: str, below: float, confidence: nw.Expr) -> None:
        """Refuses a `below` that is not on the scores' scale: all rows would abstain, or none."""
        job, key = self.context.job, ("models", model, "abstain")
        highest = 1.0
        if not (self.outputs[model].is_bounded or job.config.models[model].confidence):
            own = self.frame.filter(is_scored_by(self.context, model))
            found = reduce(self.context.engine, own, [], {"top": ("max", confidence)}).item()
            highest = highest if found is None else found
        are_shares = 0 < highest <= 1 + PROBABILITY_TOLERANCE
        if are_shares and below > 1:
            raise job.refusal(key, "below is above every confidence. Write 60% as 0.6.")
        if not are_shares and 0 < below < 1:
            raise job.refusal(
                key,
                f"below is a probability, and these scores are not: the highest is {highest:.4g}. "
                "If they are logits, state `logits: true`. If not, give below on their scale.",
            )

    def _refuse_unsuitable(self, model: str, abstain: Abstain) -> None:
        job, output, key = self.context.job, self.outputs[model], ("models", model, "abstain")
        settings, stated = job.config.models[model], job.config.threshold_of(model)
        if self.classes.positive is None:
            return
        if stated and (settings.prediction or stated.rule != "fixed"):
            raise job.refusal(
                key,
                "a model that abstains is judged by its `prediction` or, with none, at a fixed "
                "threshold. Remove `threshold`, or state it only for the other models.",
            )
        if abstain.below is not None and not output.is_bounded:
            raise job.refusal(
                key,
                "with two classes, below needs probabilities, and these scores lie outside 0 to 1. "
                "If they are log-odds, state `logits: true`.",
            )


def _confidence_code(confidence: nw.Expr, answer: nw.Expr, never: nw.Expr) -> nw.Expr:
    is_share = confidence.is_between(-PROBABILITY_TOLERANCE, 1 + PROBABILITY_TOLERANCE)
    step = (confidence.clip(0.0, 1.0) * CONFIDENCE_STEPS).round(9).cast(nw.Int32)
    code = step * 2 + (answer == nw.col(LABEL)).cast(nw.Int32)
    on_scale = nw.when(is_share).then(code).otherwise(OFF_SCALE)
    return nw.when(never).then(NEVER_ANSWERED).otherwise(on_scale)


def encode_answer_codes(
    context: PrepareContext,
    frame: Frame,
    classes: ClassSet,
    named: Mapping[str, int],
    outputs: Mapping[str, ModelOutput],
    fields: Mapping[Field, nw.Expr],
) -> AnswerCodes:
    """Adds each model's AnswerCodes to its predictions and scores, which are the `fields`."""
    coded = AnswerCodes(context, classes, frame, dict(outputs), dict(fields))
    for name, model in context.job.config.models.items():
        if model.abstain:
            coded.add_abstention(name, model.abstain, named)
        if context.job.config.top_ks and classes.positive is None and outputs[name].can_rank:
            coded.add_label_rank(name)
    return coded
