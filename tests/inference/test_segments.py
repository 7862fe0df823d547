"""The sums and tests of the search for segments, against brute force and statsmodels."""

import numpy as np
import pytest
import statsmodels.api as sm

from reportgen.core.weights import WeightedCounts
from reportgen.inference.discovery import CodedColumn, Conditions, Stratified


def test_the_sums_are_those_of_a_matrix_of_conditions():
    rng = np.random.default_rng(0)
    columns = [
        CodedColumn(rng.integers(codes, size=500).astype(np.uint8), rng.random((codes, 4)) < 0.5)
        for codes in (3, 11, 7, 200, 2, 128)
    ]
    meets, values = np.hstack([each.meets[each.codes] for each in columns]), rng.normal(size=500)
    conditions = Conditions(columns)
    [sums] = conditions.pair_sums(np.arange(500), [values])
    assert sums == pytest.approx(np.triu((meets.T * values) @ meets))
    assert (conditions.rows_of([5, 22]) == meets[:, 5] & meets[:, 22]).all()


def test_the_excess_is_a_weighted_regression_s_coefficient():
    rng = np.random.default_rng(1)
    stratum, weight = rng.integers(10, size=2000), rng.lognormal(0, 0.5, 2000)
    cluster = rng.integers(200, size=2000)
    inside = cluster < 60
    values = 0.1 * inside + stratum / 10 + rng.normal(size=200)[cluster] + rng.normal(size=2000)
    model = sm.WLS(values, np.column_stack([inside, np.eye(10)[stratum]]), weight)
    fit = model.fit(cov_type="cluster", cov_kwds={"groups": cluster})
    rows = Stratified(
        [(values, stratum)], WeightedCounts(np.ones(2000), weight, weight**2), cluster
    )
    assert rows.excess(inside).value == pytest.approx(fit.params[0])
    assert rows.excess(inside).se == pytest.approx(fit.bse[0], rel=0.03)


def test_the_cost_weighs_each_stratum_by_the_segment_s_rows():
    # One row that is 1 above the others in its stratum, and three that are 0 above.
    values, stratum = np.array([1, 0, 0, 0, 1, 1, 1, 1]), np.repeat([0, 1], 4)
    rows = Stratified([(values, stratum)], WeightedCounts.unweighted(np.ones(8)), None)
    inside = np.array([1, 0, 0, 0, 1, 1, 1, 0], bool)
    assert rows.excess(inside, as_cost=True).value == pytest.approx(1 / 4)
