"""Pooling over groups, against statsmodels and SciPy."""

import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.meta_analysis import combine_effects

from reportgen.inference.distributions import Confidence
from reportgen.inference.pooling import Scale, plain_mean, random_effects, random_effects_on

VALUES, ERRORS = np.array([0.1, 0.9, 0.35, 1.4, 0.6]), np.array([0.2, 0.1, 0.3, 0.25, 0.15])


def test_random_effects_are_those_of_statsmodels():
    expected = combine_effects(VALUES, ERRORS**2, method_re="dl")
    found = random_effects(VALUES, ERRORS)
    se = np.sqrt(max(expected.var_hksj_re, expected.var_eff_w_re))
    assert found.value == pytest.approx(expected.mean_effect_re)
    assert (found.tau_squared, found.i_squared) == pytest.approx((expected.tau2, expected.i2))
    assert found.margin(Confidence()) == pytest.approx(stats.t.ppf(0.975, 4) * se)
    new_group = stats.t.ppf(0.975, 3) * np.sqrt(expected.tau2 + se**2)
    assert found.prediction_margin(Confidence()) == pytest.approx(new_group)


def test_two_groups_predict_no_third():
    assert random_effects(VALUES[:2], ERRORS[:2]).prediction_margin(Confidence()) is None


def test_the_mean_of_separate_rows_is_tested_as_by_student():
    found, expected = plain_mean(VALUES, ERRORS), stats.ttest_1samp(VALUES, 0)
    assert found.p_value(found.value) == pytest.approx(expected.pvalue)
    low = found.value - found.margin(Confidence())
    assert low == pytest.approx(expected.confidence_interval().low)


@pytest.mark.parametrize(("correlation", "se"), [(0, 0.01), (1, 0.02)])
def test_groups_that_agree_keep_the_error_of_their_rows(correlation, se):
    found = plain_mean(np.full(4, 0.03), np.full(4, 0.02), correlation)
    assert found.margin(Confidence()) == pytest.approx(stats.norm.ppf(0.975) * se)
    assert found.p_value(0.03) == pytest.approx(2 * stats.norm.sf(0.03 / se))


def test_the_p_value_agrees_with_the_interval_where_rows_are_shared():
    found = plain_mean(VALUES, ERRORS, 0.6)
    assert found.p_value(found.margin(Confidence(level=0.9))) == pytest.approx(0.1)


def test_small_groups_do_not_draw_a_rate_towards_a_half():
    caught = np.random.default_rng(0).binomial(7, 0.9, 400)
    found = random_effects_on(Scale(0, 1), caught / 7, np.full(400, 7.0))
    assert Scale(0, 1).back(found.value) == pytest.approx(caught.mean() / 7, abs=0.003)


def test_rates_of_large_groups_are_pooled_as_their_logits_are():
    rates, rows = np.array([0.7, 0.8, 0.85, 0.9]), np.array([2000.0, 3000, 1000, 5000])
    expected = combine_effects(np.log(rates / (1 - rates)), 1 / (rows * rates * (1 - rates)), "dl")
    found = random_effects_on(Scale(0, 1), rates, rows)
    assert found.value == pytest.approx(expected.mean_effect_re, abs=0.002)
