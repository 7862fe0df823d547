"""Undefined estimates for metrics that need scores, or probabilities, which a model lacks."""

from collections.abc import Iterable

from reportgen.estimate import Estimate, Reason, undefined
from reportgen.facts import ModelOutput
from reportgen.result.model import Metrics

# By the kind of scores that it gave.
REASONS: dict[str, Reason] = {
    "none": "no-scores",
    "hard-labels": "hard-labels",
    "ranks": "not-probabilities",
}


def undefined_for(output: ModelOutput) -> Estimate:
    """An undefined estimate, whose reason is the kind of scores that the model lacks."""
    return undefined(REASONS[output.scores])


def completed(known: Metrics, names: Iterable[str], output: ModelOutput) -> Metrics:
    """The named metrics in order. Those not `known` are undefined for want of scores."""
    return {name: known[name] if name in known else undefined_for(output) for name in names}
