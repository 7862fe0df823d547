"""Applies `abstain`, and finds where the true class ranks for `top_k`.

Both are worked out row by row and kept as whole numbers, so every engine counts them exactly.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import narwhals as nw

from reportgen.config.model import Abstain
from reportgen.engines.engine import Frame, reduce
from reportgen.engines.prepared import LABEL
from reportgen.engines.summaries import balanced_sum
from reportgen.facts import ModelOutput
from reportgen.fields import (
    CONFIDENCE_STEPS,
    NEVER_ANSWERED,
    OFF_SCALE,
    UNLABELLED,
    AnswerCode,
    Field,
    Prediction,
    Score,
)
from reportgen.prepare.classes import ClassSet
from reportgen.prepare.context import PrepareContext
from reportgen.prepare.logits import probability_column
from reportgen.prepare.score_columns import aliases_by_class
from reportgen.sources.numbers import PROBABILITY_TOLERANCE


@dataclass
class AnswerCodes:
    """The frame, the outputs and the fields, as `abstain` and `top_k` change them."""

    context: PrepareContext
    classes: ClassSet
    frame: Frame
    outputs: dict[str, ModelOutput]
    fields: dict[Field, nw.Expr]
    codes: set[AnswerCode] = field(default_factory=set)

    def _column(self, value: nw.Expr) -> nw.Expr:
        """Computes the value once, however often it is used."""
        name = f"answer_code_{len(self.frame.collect_schema())}"
        self.frame = self.frame.with_columns(value.alias(name))
        return nw.col(name)

    def _add(self, code: AnswerCode, value: nw.Expr) -> None:
        self.fields[code] = value.cast(nw.Int32)
        self.codes.add(code)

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
        # Rows with no answer are gone by now, so one that has no index is among `answers`.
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
            return nw.col(plan.score.alias), None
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
            found = reduce(self.context.engine, self.frame, [], {"top": ("max", confidence)}).item()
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
