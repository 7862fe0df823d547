"""Whether a model is overfitted, and whether it holds on later data, as far as its samples tell.

Only a sample's name says what its rows are. Where no name does, neither question is answered.
"""

import re
from collections.abc import Mapping

from reportgen.checks.data import FALL_THAT_MATTERS
from reportgen.checks.registry import ROUNDING
from reportgen.inference.unpaired import unpaired_difference
from reportgen.result.judgement import Carryover, CarryoverOutcome, CarryoverQuestion
from reportgen.result.report import Result, SampleResult
from reportgen.sources.words import words_of

# Not "dev": a scorecard is fitted on those rows, but a language model is only checked on them.
TRAINING = re.compile(
    r"\b(train(ing)?|develop(ment)?|derivation|build|fit|in sample)(\b|\d)|训练|开发|建模"
)
LATER = re.compile(
    r"\b(oot|out of time|later|recent|future|temporal|prospective)(\b|\d)"
    "|跨时|跨期|时间外|时点外|近期"
)
DATE = re.compile(r"(?<!\d)(?:19|20)\d\d.*")

Step = tuple[CarryoverQuestion, str, str]  # from one sample to another


def carryovers(result: Result, model: str) -> list[Carryover]:
    """The model's change over each step between samples that answers a question."""
    samples = {name: each for name, each in (result.samples or {}).items() if each.rows}
    if not (result.summary and (steps := steps_between(samples))):
        return []
    metrics = result.config.metric_set
    measured = {name: samples[name].models[model].metrics for _, *ends in steps for name in ends}
    # A fall of FALL_THAT_MATTERS means nothing on a scale such as that of money.
    comparable = (
        metric
        for metric in (result.summary.lead_metric, *result.summary.headline, "roc_auc", "accuracy")
        if all(metric in each and each[metric].value is not None for each in measured.values())
        and metrics[metric].has_direction
        and not metrics[metric].has_own_scale
    )
    if (metric := next(comparable, None)) is None:
        return []
    found = []
    for question, start, end in steps:
        pair = measured[start][metric], measured[end][metric]
        fall = unpaired_difference(*(pair[::-1] if metrics[metric].higher_is_better else pair))
        outcome = outcome_of(fall.value or 0.0, fall.low, fall.high)
        found.append(
            Carryover(question=question, metric=metric, start=start, end=end, outcome=outcome)
        )
    return found


def outcome_of(fall: float, low: float | None, high: float | None) -> CarryoverOutcome:
    """A model holds only if the interval of its fall rules out one that matters.

    >>> outcome_of(0.1, 0.07, 0.13), outcome_of(0.1, -0.02, 0.22)
    ('falls', 'may_fall')
    >>> outcome_of(0.01, -0.01, 0.03), outcome_of(0.01, -0.1, 0.12)
    ('holds', 'unsure')
    """
    if fall >= FALL_THAT_MATTERS - ROUNDING:
        return "falls" if low is not None and low > 0 else "may_fall"
    return "holds" if high is not None and high < FALL_THAT_MATTERS else "unsure"


def steps_between(samples: Mapping[str, SampleResult]) -> list[Step]:
    """From the training rows to held-out ones, and from those to later ones, where there are any.

    Of several samples of one kind, the judged one is taken, then the reference, then one on which
    no threshold was tuned.
    """

    def precedence(name: str) -> tuple[bool, ...]:
        role, models = samples[name].role, samples[name].models.values()
        return role != "judged", role is None, any(each.tuning_rows for each in models)

    names = sorted(samples, key=precedence)
    trained = [name for name in names if TRAINING.search(words_of(name))]
    others = [name for name in names if name not in trained]
    dates = [date for name in trained or names[1:2] if (date := _date(name))]
    later = [n for n in others if LATER.search(words_of(n)) or (dates and _date(n) > max(dates))]
    held_out = [name for name in others if name not in later]
    steps: list[Step] = []
    if trained and held_out:
        steps.append(("overfit", trained[0], held_out[0]))
    if later and held_out:
        steps.append(("later", held_out[0], later[0]))
    elif later and trained:
        steps.append(("both", trained[0], later[0]))
    return steps or [("other", start, names[0]) for start in names[1:2]]


def _date(name: str) -> list[int]:
    """The year in a name, and the numbers after it. Empty if it has no year.

    >>> _date("2024 Q3"), _date("site 7")
    ([2024, 3], [])
    """
    found = DATE.search(name)
    return [int(number) for number in re.findall(r"\d+", found[0])] if found else []
