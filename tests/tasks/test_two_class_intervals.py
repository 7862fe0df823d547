import numpy as np
import pytest
from scipy import stats

from tests.helpers import ends, from_counts, metrics_of, review, simulated
from tests.oracles import definitions
from tests.oracles.resampling import Resampled, assert_matches_bootstrap
from tests.oracles.textbook import (
    Z,
    delong,
    kish,
    on_log_scale,
    on_logit_scale,
    wilson,
    wilson_with_error,
)


@pytest.mark.parametrize(
    ("found", "positives", "published"),
    [
        (81, 263, (0.2553, 0.3662)),
        (15, 148, (0.0624, 0.1605)),
        (0, 20, (0, 0.1611)),
        (1, 29, (0.0061, 0.1718)),
    ],
)
def test_wilsons_interval_is_as_published(found, positives, published):
    """Newcombe (1998), Two-sided confidence intervals for the single proportion, method 3."""
    recall = metrics_of(review(from_counts(found, positives - found, 5, 5)))["recall"]
    assert ends(recall) == pytest.approx(published, abs=5e-5)


@pytest.mark.parametrize("name", ["accuracy", "precision", "recall", "specificity", "fpr", "npv"])
def test_a_proportion_gets_wilsons_interval_at_its_effective_size(two, name):
    expected = wilson_with_error(two.oracle.values[name], two.oracle.se(name))
    assert ends(two.model["metrics"][name]) == pytest.approx(expected, abs=1e-6)


def test_a_weighted_proportion_of_one_has_kishs_size():
    rows = from_counts(4, 0, 1, 1) | {"w": [1, 1, 1, 5, 1, 1]}
    recall = metrics_of(review(rows, labels={"weight": "w"}))["recall"]
    assert ends(recall) == pytest.approx(wilson(1, 8**2 / 28))


def test_a_count_enlarges_the_sample_and_a_weight_does_not():
    rows = from_counts(1, 1, 1, 1) | {"n": [30, 10, 5, 55], "w": [7, 7, 2, 2]}
    recall = metrics_of(review(rows, labels={"count": "n", "weight": "w"}))["recall"]
    assert ends(recall) == pytest.approx(wilson(0.75, 40))


@pytest.mark.parametrize("name", ["balanced_accuracy", "f1", "f_beta", "mcc", "kappa", "cost"])
def test_other_metrics_of_the_matrix_match_a_row_bootstrap(two, name):
    assert_matches_bootstrap(two.model["metrics"][name], two.oracle.draws[name])


@pytest.mark.parametrize("level", [0.8, 0.95])
@pytest.mark.parametrize(("tp", "errors"), [(6, 0), (3, 2), (40, 20)])
def test_f1_on_few_rows_follows_jeffreys_posterior(tp, errors, level):
    """F1 is 2J / (1 + J), and J = TP / (TP + FN + FP) has a beta posterior."""
    report = review(from_counts(tp, errors, 0, 10), intervals={"level": level})
    f1 = np.array(ends(metrics_of(report)["f1"]))
    low, high = stats.beta(tp + 0.5, errors + 1).cdf(f1 / (2 - f1))
    tail = (1 - level) / 2
    chance = 3 * np.sqrt(tail * (1 - tail) / 2000)
    assert (low, high) == pytest.approx((tail, 1 - tail if errors else 1), abs=chance)


def test_auc_on_hanley_and_mcneils_ratings_has_delongs_error():
    """Hanley and McNeil (1982), table I, for which Stata's roctab gives 0.8932 ± 0.0307."""
    rows = {
        "y": [0] * 5 + [1] * 5,
        "s": [1, 2, 3, 4, 5] * 2,
        "n": [33, 6, 6, 11, 2, 3, 2, 2, 11, 33],
    }
    auc = metrics_of(review(rows, labels={"count": "n"}))["roc_auc"]
    assert (auc["value"], auc["se"]) == pytest.approx((0.8932, 0.0307), abs=5e-5)


@pytest.mark.parametrize("level", [0.8, 0.99])
def test_every_kind_of_interval_follows_the_level(level):
    rows, z = simulated(0, rows=200), stats.norm.ppf((1 + level) / 2)
    found = metrics_of(review(rows, intervals={"level": level}))
    [auc], variance = delong(rows["y"] == 1, rows["s"])
    losses, right = (rows["s"] - rows["y"]) ** 2, (rows["s"] >= 0.5) == rows["y"]
    assert ends(found["roc_auc"]) == pytest.approx(on_logit_scale(auc, z * np.sqrt(variance)))
    assert ends(found["accuracy"]) == pytest.approx(wilson(right.mean(), 200, level))
    margin = z * stats.sem(losses, ddof=0)
    assert ends(found["brier"]) == pytest.approx(on_log_scale(losses.mean(), margin))


@pytest.mark.parametrize("name", ["roc_auc", "average_precision", "ks", "brier", "log_loss"])
def test_a_standard_error_matches_the_jackknife(two, name):
    assert two.model["metrics"][name]["se"] == pytest.approx(two.oracle.se(name), rel=0.005)


@pytest.mark.parametrize(
    "name", ["roc_auc", "average_precision", "break_even", "brier", "log_loss"]
)
def test_an_interval_from_a_standard_error_is_near_a_row_bootstraps(two, name):
    found, draws = two.model["metrics"][name], two.oracle.draws[name]
    assert found["se"] == pytest.approx(draws.std(), rel=0.08)
    assert ends(found) == pytest.approx(np.quantile(draws, [0.025, 0.975]), abs=0.6 * draws.std())


@pytest.mark.parametrize("name", ["brier", "log_loss"])
def test_a_mean_loss_has_its_interval_on_the_log_scale(two, name):
    expected = on_log_scale(two.oracle.values[name], Z * two.oracle.se(name))
    assert ends(two.model["metrics"][name]) == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize(("name", "spread"), [("average_precision", 0), ("roc_auc", 0.5)])
def test_ap_and_weighted_auc_use_students_t(name, spread):
    """Satterthwaite's degrees, from each row's share of the variance, with 1.7 in place of 2."""
    rows = simulated(5, rows=70, rate=0.5, auc=0.75)
    weights = np.random.default_rng(5).lognormal(0, spread, 70)
    oracle = Resampled(lambda w: definitions.areas(rows["y"] == 1, rows["s"], w), weights)
    parts = oracle.influence[name] ** 2
    t = stats.t.ppf(0.975, 1.7 * kish(parts))
    found = metrics_of(review(rows | {"w": weights}, labels={"weight": "w"}))[name]
    assert t > 1.02 * Z
    assert found["se"] == pytest.approx(oracle.se(name), rel=0.025)
    narrow, wide = (on_logit_scale(found["value"], k * t * found["se"]) for k in (0.99, 1.01))
    assert wide[0] < found["low"] < narrow[0] < narrow[1] < found["high"] < wide[1]


def test_break_even_and_ks_get_wilsons_interval_at_their_variance(two):
    even, ks = (two.model["metrics"][name] for name in ("break_even", "ks"))
    assert ends(even) == pytest.approx(
        wilson_with_error(two.oracle.values["break_even"], even["se"])
    )
    low, high = wilson_with_error(two.oracle.values["ks"], two.oracle.se("ks"))
    bias = two.oracle.se("ks") * kish(two.weights[two.labels == 1]) ** (-1 / 6)
    assert ends(ks) == pytest.approx((low - bias, high), abs=5e-4)
    assert bias > two.oracle.draws["ks"].mean() - ks["value"] > 0


def test_a_value_with_no_spread_gets_wilsons_interval_on_the_smaller_class():
    found = metrics_of(review({"y": [1] * 8 + [0] * 32, "s": [0.9] * 8 + [0.1] * 32}))
    for name in ("roc_auc", "average_precision", "break_even", "ks"):
        assert ends(found[name]) == pytest.approx(wilson(1, 8)), name
    # Every loss is 0.01. A share of rows too small to have been met could lose 0, or 1.
    _, unseen = wilson(0, 40)
    assert ends(found["brier"]) == pytest.approx((0.01 * (1 - unseen), 0.01 + 0.99 * unseen))


def test_the_other_class_has_intervals_of_its_own(two):
    def measure(w):
        flags = definitions.of_flags(two.labels == 0, two.scores < 0.5, w)
        return flags | definitions.areas(two.labels == 0, -two.scores, w)

    found, oracle = two.model["per_class"]["0"], Resampled(measure, two.weights)
    for name in ("precision", "recall"):
        expected = wilson_with_error(oracle.values[name], oracle.se(name))
        assert ends(found[name]) == pytest.approx(expected, abs=1e-6)
    for name in ("f1", "f_beta"):
        assert_matches_bootstrap(found[name], oracle.draws[name])
    for name in ("roc_auc", "average_precision"):
        expected = on_logit_scale(oracle.values[name], Z * oracle.se(name))
        assert ends(found[name]) == pytest.approx(expected, abs=0.2 * oracle.se(name))


def test_metrics_restated_at_another_prevalence(two):
    def measure(w):
        positive = two.labels == 1
        sizes = np.where(positive, (w @ positive / 0.1)[:, None], (w @ ~positive / 0.9)[:, None])
        return definitions.of_two_classes(two.labels, two.scores, w / sizes)

    oracle, found = Resampled(measure, two.weights), two.model["at_expected_prevalence"]
    assert found["precision"]["value"] == pytest.approx(oracle.values["precision"])
    assert_matches_bootstrap(found["precision"], oracle.draws["precision"])
    value, se = oracle.values["average_precision"], oracle.se("average_precision")
    assert found["average_precision"]["se"] == pytest.approx(se, rel=0.005)
    expected = on_logit_scale(value, Z * se)
    assert ends(found["average_precision"]) == pytest.approx(expected, abs=0.3 * se)
