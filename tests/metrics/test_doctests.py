"""Runs the example on each formula. The examples make their inputs with the functions below."""

import doctest
import importlib
import pkgutil

import numpy as np
import pytest

import reportgen.metrics
from reportgen.metrics.count_formulas import ConfusionCounts, MetricParameters
from reportgen.metrics.forecast import Forecast
from reportgen.metrics.on_request import Answers
from reportgen.metrics.tally import Tally
from reportgen.weights import SampleWeights


def counts(tp=0, fn=0, fp=0, tn=0, **parameters):
    cells = np.broadcast_arrays(*(np.asarray(each, float) for each in (tp, fn, fp, tn)))
    return ConfusionCounts(*cells, MetricParameters(**parameters))


def tally(positives, negatives):
    scores = np.array([*positives, *negatives])
    return Tally.of(scores, np.arange(len(scores)) < len(positives), SampleWeights())


def ranked(positives, negatives):
    return tally(positives, negatives).steps


def forecast(positives, negatives):
    return Forecast(tally(positives, negatives))


def answers(**columns):
    """Rows of weight 1, among three classes."""
    rows = len(next(iter(columns.values())))
    unused = dict.fromkeys(("label", "answer", "abstained", "above", "tied"), np.zeros(rows, bool))
    given = {name: np.array(values) for name, values in columns.items()}
    return Answers(weight=np.ones(rows), classes=3, **unused | given)


INPUTS = {each.__name__: each for each in (counts, ranked, forecast, answers)}
EXAMPLES = [
    example
    for module in pkgutil.walk_packages(reportgen.metrics.__path__, "reportgen.metrics.")
    for example in doctest.DocTestFinder().find(
        importlib.import_module(module.name), extraglobs=INPUTS
    )
    if example.examples
]


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.name)
def test_the_example_holds(example):
    assert not doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(example).failed
