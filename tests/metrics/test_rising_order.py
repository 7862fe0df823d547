import numpy as np
import pytest

from reportgen.metrics.tally import MANY_SCORES, rising_order

ROWS = MANY_SCORES + 1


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
    order = rising_order(scores)
    assert np.array_equal(np.sort(order), np.arange(ROWS))
    assert np.array_equal(scores[order], np.sort(scores))
