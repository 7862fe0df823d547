"""Tells probabilities from ranks and hard labels, and orients each model's scores."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import narwhals as nw
import polars as pl

from reportgen.config.job import Job
from reportgen.core.errors import listing, quoted
from reportgen.core.privacy import FEWEST_ROWS
from reportgen.engines.engine import LABEL, ROWS, Aggregate, Engine, Frame, reduce
from reportgen.engines.summaries import balanced_sum
from reportgen.prepare.classes import ClassSet
from reportgen.prepare.plan import ModelColumns
from reportgen.prepare.usable_rows import is_scored_by
from reportgen.prepare.vocabulary import ClassVocabulary, PrepareContext, ignore_hint
from reportgen.result.data import ScoreSums, Sentinels
from reportgen.sample.facts import ModelOutput
from reportgen.sample.fields import UNLABELLED, AnswerCode, Field, Prediction, Score
from reportgen.sources.limits import setting
from reportgen.sources.numbers import PROBABILITY_TOLERANCE, numbers_in
from reportgen.sources.spelling import multilabel_hint

# Pairs the columns of `scores` with classes.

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
            f"it has one for {listing(plan.scores)}. "
            + _fixes_for_unscored(job, name, lacking, classes)
            + ignore_hint({vocabulary.key(text): text for text in classes.names})
            + multilabel_hint(classes.names),
        )
    return dict(sorted(aliases.items()))


def _fixes_for_unscored(job: Job, name: str, lacking: list[str], classes: ClassSet) -> str:
    if classes.positive is not None:
        return "Add it, or give a single `score`."
    if not classes.are_exclusive:
        return "Add a column for each such class: zeros, if the model never predicts it."
    ignored = ",".join(map(quoted, (*job.config.labels.ignore, *lacking)))
    stated = setting(job, ("labels", "ignore"), f"[{ignored}]")
    fix = f"To judge the model on its own classes, state {stated}"
    fix += ", and list only the others in `classes`. " if job.config.classes else ". "
    zeros = "add a column of zeros for each such class"
    if job.config.models[name].prediction:
        return f"{fix}To count the other rows as errors, remove `scores`, or {zeros}."
    return f"{fix}To count the other rows as errors, {zeros}."


def out_of_scope(job: Job, name: str, vocabulary: ClassVocabulary, classes: ClassSet) -> int | None:
    """The class that the model's abstentions predict, which needs no score column."""
    abstain = job.config.models[name].abstain
    return classes.index.get(vocabulary.key(abstain.class_)) if abstain and abstain.class_ else None


# Scores that are nearly probabilities: sentinels among them, or rows that do not sum to 1.

MOST_SENTINELS = 3
MOST_SHARE_AMONG_FLAGS = 0.05  # more of -1 among 0 and 1 make a scale of three steps
FAR_OUT = 9  # no count or scale leaps from 1 to this
MOST_ROUNDING = 0.5  # of a sum, however many classes there are
ROUNDED_DECIMALS = (1, 2, 3, 4)


def row_ends(values: Sequence[nw.Expr]) -> tuple[nw.Expr, nw.Expr]:
    """The lowest and the highest of each row's values."""
    if len(values) == 1:  # Spark takes no least or greatest of one
        return values[0], values[0]
    return nw.min_horizontal(*values), nw.max_horizontal(*values)


def is_outside(score: float) -> bool:
    """Whether the score lies outside 0 to 1, by more than rounding."""
    return not -PROBABILITY_TOLERANCE <= score <= 1 + PROBABILITY_TOLERANCE


def outside_value(values: Sequence[nw.Expr]) -> nw.Expr:
    """One of the row's values that is no probability, or null."""
    low, high = row_ends(values)
    above = nw.when(high > 1 + PROBABILITY_TOLERANCE).then(high)
    return nw.when(low < -PROBABILITY_TOLERANCE).then(low).otherwise(above)


def find_sentinels(
    engine: Engine, frame: Frame, values: Sequence[nw.Expr], lowest: float, highest: float
) -> Sentinels | None:
    """The few whole numbers, such as -1, that alone keep these scores from being probabilities."""
    ends = [end for end in (lowest, highest) if is_outside(end)]
    if not ends or any(end % 1 for end in ends):
        return None
    low, high = row_ends(values)
    aggregates: dict[str, Aggregate] = {
        ROWS: ("sum", nw.col(ROWS)),
        "low": ("min", low),
        "high": ("max", high),
        "fraction": ("max", ((high > 0) & (high < 1)).cast(nw.Int32)),
    }
    marked = frame.with_columns(outside=outside_value(values))
    groups = reduce(engine, marked, ["outside"], aggregates, most=MOST_SENTINELS + 1)
    stray, inside = groups.drop_nulls("outside"), groups.filter(pl.col("outside").is_null())
    if stray.height > MOST_SENTINELS or (stray["outside"] % 1 != 0).any():
        return None
    rows = float(stray[ROWS].sum())
    codes, shared = stray["outside"].to_list(), stray.filter(pl.col(ROWS) >= FEWEST_ROWS)
    found = Sentinels(values=shared["outside"].to_list(), rows=round(rows))
    if inside.is_empty():  # scoring failed in every row
        is_code = all(value == -1 or abs(value) >= FAR_OUT for value in codes)
        return found if is_code and lowest == highest and rows > 1 else None
    if inside["fraction"][0]:
        return found
    if (inside["low"][0], inside["high"][0]) != (0, 1):  # the hard labels -1 and 1 are sound
        return None
    # So is a count of 0, 1 and seldom 2.
    are_few = rows <= MOST_SHARE_AMONG_FLAGS * float(groups[ROWS].sum())
    is_code = all(abs(value) >= FAR_OUT or (value < 0 and are_few) for value in codes)
    return found if is_code else None


def rounding_explains(
    engine: Engine, frame: Frame, values: Sequence[nw.Expr], sums: ScoreSums
) -> bool:
    """Whether the rows' sums differ from 1 by no more than rounding the scores would cause."""
    gap = max(1 - sums.lowest, sums.highest - 1) - 1e-6
    if gap <= SUM_TOLERANCE:
        return True
    fitting = [d for d in ROUNDED_DECIMALS if gap <= min(len(values) * 0.5 / 10**d, MOST_ROUNDING)]
    if not fitting:
        return False
    scale = 10 ** max(fitting)
    excess = balanced_sum([(v * scale - (v * scale).round(0)).abs() for v in values])
    finer = frame.filter(excess > 1e-3 * len(values))
    return engine.collect(finer.select(ROWS).head(1)).is_empty()


# Turns the scores of a model with `logits: true` into probabilities.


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


OF_BLANK_ANSWER = 1.0  # its confidence, if it has none: leaving it out must not soften the error
LARGEST_SUM = 1e300  # finite scores may overflow when added


def model_scores(
    context: PrepareContext,
    frame: Frame,
    classes: ClassSet,
    named: Mapping[str, int],
    predictions: Mapping[Field, nw.Expr],
    unscored: tuple[str, ...],
) -> tuple[dict[str, ModelOutput], dict[Field, nw.Expr]]:
    """What kind of output each model gave in its own rows, and the fields of its scores."""
    outputs: dict[str, ModelOutput] = {}
    fields: dict[Field, nw.Expr] = {}
    for name in context.plan.models:
        predicted = predictions.get(Prediction(name))
        own = frame.filter(is_scored_by(context, name)) if name in unscored else frame
        outputs[name], scores = _scores_of(context, own, name, classes, named, predicted)
        fields.update(scores.items())
    return outputs, fields


def _scores_of(
    context: PrepareContext,
    frame: Frame,
    name: str,
    classes: ClassSet,
    named: Mapping[str, int],
    predicted: nw.Expr | None,
) -> tuple[ModelOutput, dict[Field, nw.Expr]]:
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
    raw, is_many = list(values.values()), classes.positive is None
    lowest, highest, sums = _ends(engine, frame, raw, with_sums=is_many)
    sentinels = find_sentinels(engine, frame, raw, lowest, highest)
    if sentinels:  # the kind of score is that of the other rows
        frame = frame.filter(outside_value(raw).is_null())
        lowest, highest, sums = _ends(engine, frame, raw, with_sums=is_many)
    is_bounded = not (is_outside(lowest) or is_outside(highest))
    if is_bounded and (sentinels or lowest < 0 or highest > 1):
        values = {alias: value.clip(0.0, 1.0) for alias, value in values.items()}
    sums_to_one = bool(sums and rounding_explains(engine, frame, raw, sums))
    if sums_to_one or not classes.are_exclusive:
        sums = None

    is_reversed = bool(model.score_for) and named[model.score_for or ""] != classes.positive
    is_difference = False
    scores: dict[Field, nw.Expr]
    if classes.positive is None:
        scores = {Score(name, index): values[alias] for index, alias in by_class.items()}
    else:
        score = values[plan.score.alias if plan.score else by_class[classes.positive]]
        if model.confidence:
            assert predicted is not None, "the config requires a prediction beside a confidence"
            score = score.fill_null(OF_BLANK_ANSWER)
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

    if sentinels:
        scores[AnswerCode(name, "sentinel")] = (~outside_value(raw).is_null()).cast(nw.Int32)
    output = ModelOutput(
        "probabilities" if is_bounded and not sums else "ranks",
        has_prediction,
        is_reversed,
        is_difference,
        is_bounded=is_bounded,
        sentinels=sentinels,
        unnormalised=sums,
        is_softmax=sums_to_one and is_bounded and not classes.are_exclusive,
    )
    if {lowest, highest} <= {0, 1} and _only_zero_and_one(engine, frame, list(column.values())):
        output = replace(output, scores="hard-labels", is_softmax=False)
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
