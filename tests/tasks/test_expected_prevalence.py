"""Calibration and net benefit on a case-control sample, at the rate that production has."""

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import special
from sklearn import metrics as oracle

import reportgen
from tests.helpers import config_for, review, simulated, values

RATE = 0.04


def case_control(seed, cases=500, controls=500):
    """The scores are the exact probabilities where RATE of the rows are positive."""
    rng, labels = np.random.default_rng(seed), np.repeat([1, 0], [cases, controls])
    evidence = 1.2 * (rng.normal(size=len(labels)) + 1.2 * (labels - 0.5))
    return {"y": labels, "s": special.expit(special.logit(RATE) + evidence)}


def to_rate(labels, weights):
    positive = labels == 1
    sizes = weights[positive].sum() / RATE, weights[~positive].sum() / (1 - RATE)
    return weights / np.where(positive, *sizes)


def codes(report):
    return [finding["code"] for finding in report["findings"]]


@pytest.mark.parametrize("labels", [{}, {"weight": "w"}, {"cluster": "c"}])
def test_the_restated_values_are_those_of_reweighted_rows(labels):
    rows, rng = case_control(1), np.random.default_rng(2)
    rows |= {"w": rng.lognormal(0, 0.4, 1000), "c": rng.integers(0, 200, 1000)}
    model = review(rows, labels=labels, expected_prevalence=RATE)["models"]["m"]
    y, s = rows["y"], rows["s"]
    w = to_rate(y, rows["w"] if "weight" in labels else np.ones(1000))
    logits, fit = special.logit(s), {"family": sm.families.Binomial(), "var_weights": w}
    expected = {
        "observed_expected": RATE / (w @ s),
        "brier": oracle.brier_score_loss(y, s, sample_weight=w),
        "log_loss": oracle.log_loss(y, s, sample_weight=w),
        "calibration_slope": sm.GLM(y, sm.add_constant(logits), **fit).fit().params[1],
        "calibration_intercept": sm.GLM(y, np.ones(1000), offset=logits, **fit).fit().params[0],
    }
    found = values(model["at_expected_prevalence"])
    assert {name: found[name] for name in expected} == pytest.approx(expected, rel=1e-5)
    assert model["calibration"]["ece"] == pytest.approx(found["ece"])
    for point in model["decision_curve"]["points"]:
        odds = point["threshold"] / (1 - point["threshold"])
        gains = (s >= point["threshold"]) * np.where(y, 1, -odds)
        assert point["model"]["value"] == pytest.approx(w @ gains, abs=1e-12)
        assert point["flag_all"] == pytest.approx(RATE - (1 - RATE) * odds)


def test_only_what_happens_within_each_class_is_left_to_chance():
    rows = case_control(3)
    model = review(rows, expected_prevalence=RATE)["models"]["m"]

    def se(of_rows):
        cases, controls = np.split(of_rows, 2)
        return np.hypot(RATE * cases.std(), (1 - RATE) * controls.std()) / np.sqrt(500)

    brier = model["at_expected_prevalence"]["brier"]
    assert brier["se"] == pytest.approx(se((rows["y"] - rows["s"]) ** 2))
    [point] = [each for each in model["decision_curve"]["points"] if each["threshold"] == 0.1]
    gains = (rows["s"] >= 0.1) * np.where(rows["y"], 1, -1 / 9)
    assert point["model"]["se"] == pytest.approx(se(gains))


def test_a_model_is_judged_by_the_rate_that_it_will_meet():
    rows = case_control(4)
    assert "miscalibrated" in codes(review(rows))
    assert "miscalibrated" not in codes(review(rows, expected_prevalence=RATE))
    fitted_to_the_sample = simulated(4, 1000, rate=0.5)
    assert "miscalibrated" not in codes(review(fitted_to_the_sample))
    assert "miscalibrated" in codes(review(fitted_to_the_sample, expected_prevalence=RATE))


def test_bands_are_tested_at_that_rate_too():
    def too_low(**settings):
        bands = review(case_control(5), **settings)["models"]["m"]["bands"]
        return sum(band["p_value"] < 0.01 for band in bands)

    assert (too_low(), too_low(expected_prevalence=RATE)) == (10, 0)


def test_with_one_class_nothing_can_be_reweighted():
    rows = case_control(6, controls=0)
    model = review(rows, classes=[0, 1], expected_prevalence=RATE)["models"]["m"]
    assert model["at_expected_prevalence"]["observed_expected"]["reason"] == "one-class"


def test_the_page_names_the_rate():
    page = reportgen.evaluate(config_for(case_control(7), expected_prevalence=RATE))._repr_html_()
    assert "reweighted to the expected positive rate of 4" in page
    assert "is better than the 0.038" in page  # 0.04 × 0.96, of always forecasting 4%
