"""The usual spread, on series whose true spread is known."""

from datetime import date, timedelta

import numpy as np
import pytest
from scipy import stats

from reportgen.core.estimate import Estimate
from reportgen.core.weights import WeightedCounts
from reportgen.metrics.registry import built_in_metrics
from reportgen.monitoring.control_limits import Observation, Scale, Series
from reportgen.monitoring.drift import DriftSeries
from reportgen.monitoring.falls import shape_of
from reportgen.tasks.registry import TASKS


def day(number):
    return date(2026, 1, 1) + timedelta(number)


def series(positions, variance=1e-4):
    seen = {day(n): Observation(0.5, each, variance) for n, each in enumerate(positions)}
    return Series(seen, Observation(0.5, 0, variance / 4), [*map(day, range(4))])


def test_the_spread_is_learnt_from_later_periods_and_not_from_a_step():
    positions = np.append(np.zeros(4), np.random.default_rng(0).normal(0, 0.05, 1000))
    positions[500:] += 1
    limits = series(positions).limits_before(date.max)
    assert (limits.excess_variance + 1e-4) ** 0.5 == pytest.approx(0.05, rel=0.1)


@pytest.mark.parametrize(
    ("later", "shape"),
    [([0, 0, 5, 5, 5, 5], "step"), ([0, 3, 6, 6], "step"), ([1, 2, 3, 4, 5, 6, 7, 8], "slide")],
)
def test_a_step_is_not_called_a_slide(later, shape):
    fall = series(-0.02 * np.array([0, 0, 0, 0, *later]))
    assert shape_of(fall, fall.limits_before(day(4)), date.max) == shape


def test_a_signed_metric_is_observed_as_the_share_of_its_range():
    share = stats.binomtest(60, 200).proportion_ci(method="wilson")
    estimate = Estimate(value=-0.4, low=2 * share.low - 1, high=2 * share.high - 1)
    seen = Scale(-1, 1).observation(estimate, 0.95)
    assert (seen.value, seen.rows) == (-0.4, pytest.approx(200))
    assert Scale(-1, 1).value_at(seen.position) == pytest.approx(-0.4, abs=0.002)


def test_an_unbounded_metric_has_the_variance_of_its_interval():
    scale, (low, high) = Scale(0, np.inf), stats.norm.interval(0.95, 8, 0.5)
    seen = scale.observation(Estimate(value=8, low=low, high=high), 0.95)
    assert (scale.value_at(seen.position), seen.variance) == (8, pytest.approx(0.25))
    assert scale.value_at(-1) == 0


@pytest.mark.parametrize("task", TASKS)
def test_watched_metrics_are_shares_as_the_records_of_slices_require(task):
    watched = [built_in_metrics()[name] for name in TASKS[task].watched_metrics]
    assert {(each.lowest, each.highest) for each in watched} == {(0, 1)}


def test_with_no_excess_drift_is_the_chi_square_test():
    usual, now = [300, 400, 300], [330, 400, 270]
    drifts = DriftSeries(
        {day(0): WeightedCounts.unweighted(usual), day(1): WeightedCounts.unweighted(now)}, [day(0)]
    )
    expected = stats.chi2_contingency([usual, now]).pvalue
    assert drifts.p_value(drifts.drift(day(1)), day(1)) == pytest.approx(expected, rel=0.01)
