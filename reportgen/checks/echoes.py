"""One diagnosis for one mistake: leaves out the findings that only follow from another.

Each check says what it `echoes` and what it `explains`, where it is registered.
"""

from collections import defaultdict
from collections.abc import Iterator
from graphlib import TopologicalSorter
from itertools import product

from reportgen.checks.context import CheckContext
from reportgen.checks.registry import CHECKS, SEVERITIES, Link
from reportgen.result.judgement import Finding


def is_error(context: CheckContext, cause: Finding) -> bool:
    return cause.severity == "error"


def _decides_by_score(context: CheckContext, cause: Finding) -> bool:
    settings = context.config.models[str(cause.model)]
    return not settings.prediction or context.config.threshold_of(str(cause.model)) is not None


# For the `echoes` of a check of the scores' quality, and of one of the confusion matrix.
CAUSES_OF_WRONG_SCORES = ("scores-inverted", "score-is-confidence", "score-columns-swapped")
CAUSES_OF_WRONG_DECISIONS: tuple[str | Link, ...] = (
    "looks-multilabel",
    "positive-label-absent",
    "threshold-off-scale",
    Link("prediction-not-a-class", when=is_error),
    Link("predictions-inverted", even_if_left_out=True),
    Link("predictions-permuted", even_if_left_out=True),
    *(Link(code, when=_decides_by_score) for code in CAUSES_OF_WRONG_SCORES),
)


def without_echoes(findings: list[Finding], context: CheckContext) -> list[Finding]:
    """Leaves out each finding that an open one, at least as grave, explains.

    So whatever fails the verdict is either shown, or explained by a finding that fails it too.
    Of two findings that explain each other, the one whose link has a `when` is the cause.
    """
    links = dict(_links_among(findings, context))
    causes: dict[int, list[int]] = {index: [] for index in range(len(findings))}
    for (cause, echo), link in links.items():
        if link.when or (echo, cause) not in links:
            causes[echo].append(cause)
    left_out: set[int] = set()
    for echo in TopologicalSorter(causes).static_order():
        if any(each not in left_out or links[each, echo].even_if_left_out for each in causes[echo]):
            left_out.add(echo)
    return [finding for index, finding in enumerate(findings) if index not in left_out]


def _links_among(
    findings: list[Finding], context: CheckContext
) -> Iterator[tuple[tuple[int, int], Link]]:
    """The index of each cause and of its echo, with the link that holds between them."""
    places = defaultdict(list)
    for index, finding in enumerate(findings):
        places[finding.code].append(index)
    declared = [
        *((link.code, code, link) for code in places for link in CHECKS[code].echoes),
        *((code, link.code, link) for code in places for link in CHECKS[code].explains),
    ]
    for cause_code, echo_code, link in declared:
        for first, second in product(places[cause_code], places[echo_code]):
            cause, echo = findings[first], findings[second]
            if (
                cause.is_open
                and cause.model in (None, echo.model)
                and SEVERITIES.index(cause.severity) >= SEVERITIES.index(echo.severity)
                and (link.when is None or link.when(context, cause))
            ):
                yield (first, second), link
