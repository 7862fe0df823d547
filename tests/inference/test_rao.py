import numpy as np
import pytest
from scipy import optimize, stats
from statsmodels.stats.rates import confint_poisson

from reportgen.inference.paired import RaoTest

Z = stats.norm.ppf(0.975)


@pytest.mark.parametrize("count", [0, 1, 7, 5000])
def test_one_count_gets_the_poisson_score_interval(count):
    expected = confint_poisson(count, 1, method="score")
    assert RaoTest([count], [1]).interval(count, Z) == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize(("gained", "lost"), [(9, 3), (0, 6), (4, 4), (0, 0)])
def test_two_opposed_counts_get_mcnemars_chi_square(gained, lost):
    expected = stats.chi2.sf((gained - lost) ** 2 / max(gained + lost, 1), 1)
    assert RaoTest([gained, lost], [1, -1]).p_value(gained - lost) == pytest.approx(expected)


@pytest.mark.parametrize("rows", [[5, 2, 30], [5, 0, 30], [0, 0, 3]])
def test_at_each_end_pearsons_statistic_is_critical(rows):
    """The likeliest counts under each end are found by search."""
    rows, moves = np.array(rows), np.array([1.0, -2.0, 0.1])
    for end in RaoTest(rows.tolist(), moves.tolist()).interval(rows @ moves, Z):
        likeliest = optimize.minimize(
            lambda due: due.sum() - rows @ np.log(due),
            rows + 1.0,
            bounds=[(1e-12, None)] * 3,
            constraints={"type": "eq", "fun": lambda due, end=end: due @ moves - end},
            tol=1e-13,
        ).x
        assert np.sum((rows - likeliest) ** 2 / likeliest) == pytest.approx(Z**2, rel=1e-3)
