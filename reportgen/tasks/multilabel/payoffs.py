"""A multilabel payoff: what a row's decisions about all the classes are worth together."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from reportgen.core.estimate import undefined
from reportgen.core.weights import Floats, ratio
from reportgen.inference.design import SamplingDesign
from reportgen.inference.means import MeanOfAmounts
from reportgen.inference.paired import PairedTest
from reportgen.metrics.arithmetic import evaluate
from reportgen.metrics.count_formulas import FP
from reportgen.metrics.user_defined import CELLS, PayoffMetric
from reportgen.result.model import Metrics
from reportgen.sample.facts import Facts
from reportgen.sources.spelling import class_key
from reportgen.tasks.binary.measurement import BinaryMeasurement
from reportgen.tasks.binary.payoff_tuning import Allowance
from reportgen.tasks.multilabel.outcomes import Outcomes
from reportgen.tasks.payoffs import estimate_of, paired_test_of
from reportgen.tasks.task import Settings


def class_worths(metric: PayoffMetric, facts: Facts) -> Floats:
    """What TP, FN, FP and TN are worth down the first axis; the classes along the second."""
    worths = np.zeros((len(CELLS), len(facts.classes)))
    for index, name in enumerate(facts.classes):
        for cell, term in metric.of_class(name, class_key).items():
            worths[CELLS.index(cell), index] = evaluate(term, {})
    return worths


def _mean(
    metric: PayoffMetric, facts: Facts, models: Sequence[Outcomes], design: SamplingDesign
) -> MeanOfAmounts | None:
    """Of one model, or of the second less the first. None if a class that counts has no label."""
    worths, first = class_worths(metric, facts), models[0]
    known = first.counts.weight.sum(axis=0) / float(first.total.weight)
    if worths[:, known == 0].any():
        return None
    invented = (np.min if metric.higher_is_better else np.max)(worths[FP])
    # The rows that have a label for a class stand for those that lack one.
    worths = np.nan_to_num(ratio(worths, known))
    amounts = np.zeros(len(first.true))
    for each in models:
        amounts = each.summed_by_row(worths) + each.invented * invented - amounts
    counts = first.weights.counts(len(amounts))
    # A row that no sample has had yet differs from the usual one in the decision that counts most.
    reach = float(np.ptp(worths, axis=0).max())
    usual = 0.0 if models[1:] else counts.weighted_sum(amounts) / float(first.total.weight)
    kinds = np.unique(amounts.round(9), return_inverse=True)[1]
    unseen = (usual - reach, usual + reach)
    return MeanOfAmounts.of(amounts, counts, kinds, unseen, design, is_difference=len(models) == 2)


def _allowances(classes: Sequence[BinaryMeasurement]) -> dict[str, Allowance]:
    """Each payoff's allowance for thresholds that were tuned on these rows, over all classes."""
    tuned = [each.own_tuning.for_payoffs(each) for each in classes if each.own_tuning]
    return {
        name: Allowance(
            math.hypot(*(each[name].margin for each in tuned)),
            sum(each[name].optimism for each in tuned),
        )
        for name in (tuned[0] if tuned else ())
    }


def payoff_estimates(
    outcomes: Outcomes,
    classes: Sequence[BinaryMeasurement],
    facts: Facts,
    design: SamplingDesign,
    settings: Settings,
) -> Metrics:
    """One model's mean and total in each payoff, with the interval of the mean."""
    estimates, allowances = {}, _allowances(classes)
    for name, metric in settings.metrics.of_kind(PayoffMetric).items():
        mean = _mean(metric, facts, [outcomes], design)
        found = estimates[name] = estimate_of(mean, settings) if mean else undefined("no-labels")
        if mean and name in allowances and found.low is not None and found.high is not None:
            ends = (mean.value, found.low, found.high)
            low, high = allowances[name].error(*ends).widened(*ends)
            estimates[name] = found.replacing(low=low, high=high, method="bootstrap-tuned")
    return estimates


def payoff_tests(
    outcomes: Sequence[Outcomes],
    classes: Sequence[Sequence[BinaryMeasurement]],
    facts: Facts,
    design: SamplingDesign,
    settings: Settings,
) -> dict[str, PairedTest]:
    """The paired test of each payoff. `outcomes` and `classes` are of two models, the old first."""
    tests, (old, new) = {}, map(_allowances, classes)
    for name, metric in settings.metrics.of_kind(PayoffMetric).items():
        if (mean := _mean(metric, facts, outcomes, design)) is None:
            continue
        test = tests[name] = paired_test_of(mean, settings)
        if name in old | new and test.interval:
            allowance = new.get(name, Allowance()).less(old.get(name, Allowance()))
            tests[name] = replace(test, tuning_error=allowance.error(mean.value, *test.interval))
    return tests
