"""PSI, worked by hand, and the coverage of its interval."""

import math

import numpy as np
import pytest
from scipy import stats

from reportgen.core.weights import WeightedCounts
from reportgen.inference.distributions import Confidence
from reportgen.metrics.psi import BinnedRows, psi, psi_estimate


def counted(*rows):
    return WeightedCounts(*[np.array(rows, dtype=float)] * 3)


def independent(rows):
    return BinnedRows(counted(*rows), lambda influence: float(rows @ influence**2))


def test_two_bins_by_hand():
    assert psi(counted(75, 25), counted(10, 10)) == pytest.approx(math.log(3) / 4)


def test_an_empty_bin_is_half_a_row_unless_both_are_empty():
    expected = 0.5 * math.log(2) + (0.05 - 0.5) * math.log(0.1)
    assert psi(counted(10, 0, 0), counted(50, 50, 0)) == pytest.approx(expected)


def test_equal_samples_keep_some_doubt():
    rows = independent(np.full(10, 20))
    estimate = psi_estimate(rows, rows, Confidence())
    assert estimate.value == estimate.low == 0
    assert estimate.high > 0.01


@pytest.mark.parametrize("shift", [0, 0.15, 0.33, 0.9])
@pytest.mark.parametrize("rows", [300, 5000])
def test_the_interval_covers_the_truth(shift, rows):
    rng, then = np.random.default_rng(0), np.full(10, 0.1)
    now = np.diff(stats.norm.cdf(stats.norm.ppf(np.linspace(0, 1, 11)) - shift))
    truth, covered = (now - then) @ np.log(now / then), []
    for _ in range(300):
        drawn = (independent(rng.multinomial(rows, shares)) for shares in (now, then))
        estimate = psi_estimate(*drawn, Confidence())
        covered.append(estimate.low - 1e-12 <= truth <= estimate.high)
    assert 0.92 <= np.mean(covered) < 1
