"""Turns the scores of a model with `logits: true` into probabilities."""

import narwhals as nw

from reportgen.engines.engine import Frame
from reportgen.engines.summaries import balanced_sum
from reportgen.prepare.classes import ClassSet
from reportgen.prepare.context import PrepareContext
from reportgen.prepare.score_columns import out_of_scope


def probability_column(context: PrepareContext, model: str, alias: str) -> str:
    """The name of a model's converted column. Another model may read the original as it is."""
    return f"probability_{list(context.plan.models).index(model)}_{alias}"


def with_probabilities(context: PrepareContext, frame: Frame, classes: ClassSet) -> Frame:
    """Adds the softmax of the scores of classes that exclude each other, or else the sigmoid."""
    for name, plan in context.plan.models.items():
        if not context.job.config.models[name].logits:
            continue
        if plan.score or not classes.are_exclusive:
            frame = frame.with_columns(
                (1.0 / (1.0 + (0.0 - nw.col(a)).exp())).alias(probability_column(context, name, a))
                for a in plan.score_aliases
            )
            continue
        by_key = {context.vocabulary.key(text): alias for text, (_, alias) in plan.scores.items()}
        aliases = [alias for key, alias in by_key.items() if key in classes.index]
        spared = out_of_scope(context.job, name, context.vocabulary, classes)
        lacking = [at for key, at in classes.index.items() if key not in by_key]
        if lacking and (lacking != [spared] or classes.positive is not None):
            raise context.job.refusal(
                ("models", name, "logits"),
                "the softmax needs a column of `scores` for every class. Name them all, or give "
                "the positive class's log-odds as `score`.",
            )
        frame = _with_softmax(frame, {a: probability_column(context, name, a) for a in aliases})
    return frame


def _with_softmax(frame: Frame, into: dict[str, str]) -> Frame:
    # Less the row's highest logit, nothing overflows.
    frame = frame.with_columns(highest_logit=nw.max_horizontal(*into))
    frame = frame.with_columns(
        (nw.col(alias) - nw.col("highest_logit")).exp().alias(name) for alias, name in into.items()
    )
    frame = frame.with_columns(softmax_sum=balanced_sum([nw.col(name) for name in into.values()]))
    return frame.with_columns(nw.col(name) / nw.col("softmax_sum") for name in into.values())
