import numpy as np
import pytest

from reportgen.core.weights import BLOCK, SampleWeights
from reportgen.metrics.tally import MANY_SCORES, Tally, rising_order

ROWS = max(MANY_SCORES, BLOCK) + 1


@pytest.mark.parametrize(
    "make",
    [
        lambda rng: rng.normal(size=ROWS),
        lambda rng: rng.random(ROWS).round(2),
        lambda rng: 1 - rng.random(ROWS) * 1e-12,  # they differ only in their last bits
        lambda rng: rng.choice([-np.inf, -1e308, -5e-324, -0.0, 0.0, 5e-324, np.inf], ROWS),
    ],
)
def test_it_orders_every_row_as_a_plain_sort_does(make):
    scores = make(np.random.default_rng(0))
    order, rising = rising_order(scores)
    assert np.array_equal(np.sort(order), np.arange(ROWS))
    assert np.array_equal(scores[order], np.sort(scores))
    assert np.array_equal(rising, np.sort(scores))


@pytest.mark.parametrize("thresholds", [1, 10, 100, 3000])  # each way of finding a bin
def test_a_score_is_in_the_first_bin_whose_threshold_it_reaches(thresholds):
    rng = np.random.default_rng(0)
    scores = rng.random(MANY_SCORES).round(4)
    bins = Tally.of(scores, scores > 0.5, SampleWeights()).bins(scores[:thresholds])
    expected = (scores[:, None] >= bins.thresholds).argmax(axis=1)
    assert np.array_equal(bins.locate(scores), expected)
