"""Observed over expected, slope, intercept and the smooth curve, against statsmodels and SciPy."""

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import special, stats
from scipy.interpolate import CubicSpline

from reportgen.core.weights import SampleWeights
from reportgen.evaluation.summary import FALSE_ALARM_RATE
from reportgen.metrics.calibration import bias_p_value, g_test
from reportgen.metrics.forecast import FINE_BINS, Forecast
from reportgen.metrics.tally import Tally
from tests.helpers import review, simulated, values

NAMES = ("observed_expected", "calibration_slope", "calibration_intercept")


def model_of(columns, **settings):
    return review(columns, **settings)["models"]["m"]


def distorted(seed, rows):
    columns = simulated(seed, rows)
    return columns["y"], special.expit(1.3 * special.logit(columns["s"]) - 0.4)


def logistic(y, terms, **options):
    return sm.GLM(y, terms, sm.families.Binomial(), **options).fit(cov_type="HC0", tol=1e-12)


def codes(report):
    return {finding["code"] for finding in report["findings"]}


@pytest.mark.parametrize(("rows", "close"), [(300, 1e-7), (5 * FINE_BINS, 1e-5)])
@pytest.mark.parametrize("is_weighted", [False, True])
def test_the_coefficients_and_their_errors_are_statsmodels(rows, close, is_weighted):
    y, s = distorted(1, rows)
    w = np.random.default_rng(0).lognormal(size=rows) if is_weighted else np.ones(rows)
    found = model_of({"y": y, "s": s, "w": w}, labels={"weight": "w"} if is_weighted else {})
    logits = special.logit(s)
    fits = {
        "calibration_slope": logistic(y, sm.add_constant(logits), var_weights=w),
        "calibration_intercept": logistic(y, np.ones(rows), offset=logits, var_weights=w),
    }
    for name, fit in fits.items():
        assert found["metrics"][name]["value"] == pytest.approx(fit.params[-1], abs=close)
        assert found["metrics"][name]["se"] == pytest.approx(fit.bse[-1], rel=1e-4)
    # A Poisson regression on the expected count gives the logarithm of the ratio.
    ratio = sm.GLM(y, np.ones(rows), sm.families.Poisson(), exposure=s, var_weights=w)
    fit, estimate = ratio.fit(cov_type="HC0"), found["metrics"]["observed_expected"]
    assert estimate["value"] == pytest.approx(np.exp(fit.params[0]))
    assert estimate["se"] / estimate["value"] == pytest.approx(fit.bse[0], rel=1e-4)


def test_a_probability_of_the_other_class_gives_the_same():
    y, s = distorted(2, 600)
    plain = model_of({"y": y, "s": s})
    turned = model_of({"y": y, "s": 1 - s}, models={"m": {"score": "s", "score_for": 0}})
    for name in NAMES:
        assert turned["metrics"][name] == pytest.approx(plain["metrics"][name])
    curves = [each["calibration"]["smooth"]["curve"] for each in (plain, turned)]
    assert curves[1]["y"] == pytest.approx(curves[0]["y"], rel=1e-3)


@pytest.mark.parametrize(
    ("scores", "reason"),
    [
        ([0.1, 0.2, 0.7, 0.9], "no-finite-fit"),
        ([0.4, 0.4, 0.4, 0.4], "no-finite-fit"),
        ([0.1, 0.6, 0.0, 0.9], "certain-and-wrong"),
    ],
)
def test_a_slope_that_does_not_exist_has_a_reason(scores, reason):
    found = model_of({"y": [0, 0, 1, 1], "s": scores})["metrics"]
    assert found["calibration_slope"] == {"value": None, "reason": reason}
    assert values(found)["observed_expected"] == pytest.approx(2 / sum(scores))


def test_a_higher_slope_is_never_called_better():
    y, s = distorted(3, 3000)
    columns = {"y": y, "s": s, "t": special.expit(special.logit(s) / 4 - 1.5)}
    compared = review(columns, models={"m": {"score": "s"}, "t": {"score": "t"}})["comparisons"]
    for name in NAMES:
        assert compared["t"][name]["p_value"] < 0.001
        assert compared["t"][name]["outcome"] is None


def test_the_smooth_curve_is_a_regression_on_a_natural_spline():
    y, s = distorted(4, 1000)
    curve = model_of({"y": y, "s": s})["calibration"]["smooth"]["curve"]
    logits, balanced = special.logit(s), np.where(y, 1 / y.sum(), 1 / (1 - y).sum())
    knots = np.quantile(logits, [0.05, 0.35, 0.65, 0.95], weights=balanced, method="inverted_cdf")
    spline = CubicSpline(knots, np.eye(4), bc_type="natural")

    def terms(x):
        inside = np.clip(x, knots[0], knots[-1])
        return spline(inside) + spline(inside, 1) * (x - inside)[:, None]

    expected = logistic(y, terms(logits)).get_prediction(terms(special.logit(curve["x"])))
    low, high = expected.conf_int().T
    assert curve["y"] == pytest.approx(expected.predicted_mean, abs=2e-4)
    assert np.all(np.array(curve["band"]["low"]) <= low + 2e-4)
    assert np.all(np.array(curve["band"]["high"]) >= high - 2e-4)
    assert curve["band"]["high"] == pytest.approx(high, abs=0.03)


def test_the_test_of_the_total_is_the_binomial_one():
    found = model_of({"y": [1] * 30 + [0] * 170, "s": [0.1] * 200})["calibration"]
    assert found["bias_p_value"] == pytest.approx(2 * stats.binom.sf(29, 200, 0.1))


@pytest.mark.parametrize(("factor", "is_found"), [(0.82, True), (0.93, False), (1, False)])
def test_an_overall_bias_is_found_when_it_matters(factor, is_found):
    rows = simulated(5, 20_000, rate=0.1)
    report = review({"y": rows["y"], "s": rows["s"] * factor})
    assert ("miscalibrated" in codes(report)) == is_found


def test_uneven_weights_raise_few_false_alarms():
    rng, alarms = np.random.default_rng(0), []
    for seed in range(200):
        rows, w = simulated(seed, 1000, rate=0.05), rng.lognormal(size=1000)
        weights = SampleWeights(np.ones(1000), w, w**2)
        forecast = Forecast(Tally.of(rows["s"], rows["y"] == 1, weights))
        p_value = min(g_test(forecast, 1), bias_p_value(forecast, 1))
        alarms.append(p_value < FALSE_ALARM_RATE)
    assert np.mean(alarms) <= 0.05


def test_copies_within_a_cluster_narrow_nothing():
    y, s = distorted(6, 800)
    copied = {"y": np.tile(y, 4), "s": np.tile(s, 4), "c": np.tile(np.arange(800), 4)}

    def widths(model):
        band = model["calibration"]["smooth"]["curve"]["band"]
        spans = [model["metrics"][name] for name in NAMES] + model["bands"]
        spans += [point["model"] for point in model["decision_curve"]["points"]]
        spans += [{"low": band["low"][at], "high": band["high"][at]} for at in (20, 40)]
        return [span["high"] - span["low"] for span in spans]

    alone, together = model_of({"y": y, "s": s}), model_of(copied, labels={"cluster": "c"})
    ratios = np.divide(widths(together), widths(alone))
    # A band with a few positives has few degrees of freedom, and is wider.
    assert ratios.min() > 0.95
    assert np.median(ratios) < 1.1


def test_net_benefit_is_a_mean_over_the_rows():
    y, s = distorted(7, 500)
    points = model_of({"y": y, "s": s})["decision_curve"]["points"]
    assert {0.1, 0.5, 0.9} <= {point["threshold"] for point in points}
    for point in points:
        at = point["threshold"]
        gains = (s >= at) * np.where(y, 1, -at / (1 - at))
        assert point["model"]["value"] == pytest.approx(gains.mean())
        assert point["model"]["se"] == pytest.approx(stats.sem(gains, ddof=0))
