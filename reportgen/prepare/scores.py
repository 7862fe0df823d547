"""Tells probabilities from ranks and hard labels, and orients each model's scores."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import narwhals as nw

from reportgen.config.job import Job
from reportgen.engines.engine import Aggregate, Engine, Frame, reduce
from reportgen.engines.prepared import LABEL
from reportgen.engines.summaries import balanced_sum
from reportgen.facts import ModelOutput
from reportgen.fields import UNLABELLED, Field, Prediction, Score
from reportgen.prepare.classes import ClassSet
from reportgen.prepare.context import PrepareContext
from reportgen.prepare.logits import probability_column
from reportgen.prepare.score_columns import aliases_by_class
from reportgen.prepare.score_faults import (
    find_sentinels,
    is_outside,
    outside_value,
    rounding_explains,
    row_ends,
)
from reportgen.result.data import ScoreSums

LARGEST_SUM = 1e300  # finite scores may overflow when added


def model_scores(
    context: PrepareContext,
    frame: Frame,
    classes: ClassSet,
    named: Mapping[str, int],
    predictions: Mapping[Field, nw.Expr],
) -> tuple[dict[str, ModelOutput], dict[Field, nw.Expr]]:
    """What kind of output each model gave, and an expression for each of its Score fields."""
    outputs: dict[str, ModelOutput] = {}
    fields: dict[Field, nw.Expr] = {}
    for name in context.plan.models:
        predicted = predictions.get(Prediction(name))
        outputs[name], scores = _scores_of(context, frame, name, classes, named, predicted)
        fields.update(scores.items())
    return outputs, fields


def _scores_of(
    context: PrepareContext,
    frame: Frame,
    name: str,
    classes: ClassSet,
    named: Mapping[str, int],
    predicted: nw.Expr | None,
) -> tuple[ModelOutput, dict[Score, nw.Expr]]:
    job, engine, plan = context.job, context.engine, context.plan.models[name]
    by_class = aliases_by_class(job, name, plan, context.vocabulary, classes) if plan.scores else {}
    model, has_prediction = job.config.models[name], plan.prediction is not None
    if model.confidence and classes.pooled:
        raise job.refusal(
            ("models", name, "confidence"),
            "among more than two classes, a confidence says too little about the positive one. "
            "Give its probability as `score`, or remove confidence.",
        )
    # Among many classes, the metrics of scores need one for each: none is made up.
    if not model.is_scored or (classes.positive is None and len(by_class) < len(classes.names)):
        return ModelOutput("none", has_prediction), {}

    aliases = [plan.score.alias] if plan.score else list(by_class.values())
    column = {a: probability_column(context, name, a) if model.logits else a for a in aliases}
    values = {alias: nw.col(column[alias]) for alias in aliases}
    raw, is_many = list(values.values()), classes.positive is None and classes.are_exclusive
    lowest, highest, sums = _ends(engine, frame, raw, with_sums=is_many)
    sentinels = find_sentinels(engine, frame, raw, lowest, highest)
    if sentinels:  # the kind of score is that of the other rows
        frame = frame.filter(outside_value(raw).is_null())
        lowest, highest, sums = _ends(engine, frame, raw, with_sums=is_many)
    is_bounded = not (is_outside(lowest) or is_outside(highest))
    if is_bounded and (sentinels or lowest < 0 or highest > 1):
        values = {alias: value.clip(0.0, 1.0) for alias, value in values.items()}
    if sums and rounding_explains(engine, frame, raw, sums):
        sums = None

    is_reversed = bool(model.score_for) and named[model.score_for or ""] != classes.positive
    is_difference = False
    if classes.positive is None:
        scores = {Score(name, index): values[alias] for index, alias in by_class.items()}
    else:
        score = values[plan.score.alias if plan.score else by_class[classes.positive]]
        if model.confidence:
            assert predicted is not None, "the config requires a prediction beside a confidence"
            # Rounded, since 1 - 0.9 falls just short of a threshold of 0.1.
            opposite = (1.0 - score).round(15)
            is_false_alarm = (predicted >= len(classes.names)) & (nw.col(LABEL) != classes.positive)
            score = (
                nw.when((predicted == classes.positive) | is_false_alarm)
                .then(score)
                .otherwise(opposite)
            )
            if model.abstain and model.abstain.answers:  # such an answer leans to neither class
                score = nw.when(predicted == UNLABELLED).then(0.5).otherwise(score)
        elif len(aliases) == 2 and not is_bounded:
            other = values[by_class[1 - classes.positive]]
            if is_difference := _are_free_logits(engine, frame, score, other):
                _refuse_fixed_threshold(job, name)
                score = score - other
        scores = {Score(name): 0.0 - score if is_reversed else score}

    output = ModelOutput(
        "probabilities" if is_bounded and not sums else "ranks",
        has_prediction,
        is_reversed,
        is_difference,
        is_bounded=is_bounded,
        sentinels=sentinels,
        unnormalised=sums,
    )
    if {lowest, highest} <= {0, 1} and _only_zero_and_one(engine, frame, list(column.values())):
        output = replace(output, scores="hard-labels")
    return output, scores


def _ends(
    engine: Engine, frame: Frame, values: Sequence[nw.Expr], *, with_sums: bool = False
) -> tuple[float, float, ScoreSums | None]:
    """The lowest and the highest score and, from the same pass, those of the rows' sums."""
    low, high = row_ends(values)
    ends: dict[str, Aggregate] = {"lowest": ("min", low), "highest": ("max", high)}
    if with_sums:
        total = balanced_sum(list(values)).clip(-LARGEST_SUM, LARGEST_SUM)
        ends |= {"lowest_sum": ("min", total), "highest_sum": ("max", total)}
    lowest, highest, *sums = reduce(engine, frame, [], ends).row(0)
    if lowest is None:  # a stopped feed has no rows
        return 0.5, 0.5, None
    # Rounded, so that every engine reports the same.
    rounded = [round(total, 9) for total in sums]
    return lowest, highest, ScoreSums(lowest=rounded[0], highest=rounded[1]) if sums else None


def _only_zero_and_one(engine: Engine, frame: Frame, aliases: Sequence[str]) -> bool:
    between = (nw.col(alias).is_between(0, 1, closed="none") for alias in aliases)
    inside = frame.filter(nw.any_horizontal(*between, ignore_nulls=True))
    return engine.collect(inside.select(aliases[0]).head(1)).is_empty()


def _are_free_logits(engine: Engine, frame: Frame, own: nw.Expr, other: nw.Expr) -> bool:
    """Whether the sum of two classes' scores varies, so that only their difference ranks rows."""
    lowest, highest, _ = _ends(engine, frame, [own + other])
    return highest - lowest > 0.02 * abs(highest) + 1e-9


def _refuse_fixed_threshold(job: Job, name: str) -> None:
    if (threshold := job.config.threshold_of(name)) and threshold.rule == "fixed":
        raise job.refusal(
            ("models", name, "scores"),
            "these two scores are not probabilities, so a fixed threshold could apply to one of "
            "them or to their difference. Name one column with `score`, or use a rule.",
        )
