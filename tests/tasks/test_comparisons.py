"""The paired difference of two models, on rows enough for large-sample oracles."""

import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.contingency_tables import mcnemar

from tests.helpers import blurred, ends, review, simulated
from tests.oracles import definitions
from tests.oracles.resampling import Resampled
from tests.oracles.textbook import Z, delong, kish, tango
from tests.tasks.test_many_class_intervals import ACCURACIES, AREAS, BOOTSTRAPPED

MODELS = {"old": {"score": "old"}, "m": {"score": "s"}}


def assert_is_z_test(found, value, se, tolerance):
    assert found["value"] == pytest.approx(value)
    assert found["se"] == pytest.approx(se, rel=tolerance)
    assert ends(found) == pytest.approx((value - Z * se, value + Z * se), abs=tolerance * Z * se)
    assert stats.norm.isf(found["p_value"] / 2) == pytest.approx(abs(value) / se, rel=tolerance)


def assert_is_mcnemar_and_tango(found, before, after, weights):
    """Weighted rows count as the plain rows that would give the change the same variance."""
    moves, shares = after.astype(int) - before, weights / weights.sum()
    gained, lost = shares[moves > 0].sum(), shares[moves < 0].sum()
    deviations = moves - (gained - lost)
    rows = shares @ deviations**2 / (shares**2 @ deviations**2)
    assert ends(found) == pytest.approx(tango(gained * rows, lost * rows, rows), abs=1e-6)
    changed = round(kish(weights[moves != 0]))
    up = round(changed * gained / (gained + lost))
    assert found["p_value"] == pytest.approx(mcnemar([[0, up], [changed - up, 0]]).pvalue)
    assert found["se"] == pytest.approx(np.linalg.norm(shares * deviations), rel=0.08)


@pytest.mark.parametrize("name", ["accuracy", "recall", "specificity", "fpr"])
def test_the_four_rates(two, name):
    classes = {"accuracy": [0, 1], "recall": [1]}.get(name, [0])
    rows, counted = np.isin(two.labels, classes), 1 if name == "fpr" else two.labels
    before, after = (((s >= 0.5) == counted)[rows] for s in (two.old_scores, two.scores))
    assert_is_mcnemar_and_tango(two.comparison[name], before, after, two.weights[rows])


@pytest.mark.parametrize(
    "name", ["balanced_accuracy", "precision", "npv", "f1", "f_beta", "mcc", "kappa", "cost"]
)
def test_other_metrics_of_the_matrix_match_a_paired_row_bootstrap(two, name):
    found, value, se = two.comparison[name], two.change.values[name], two.change.draws[name].std()
    assert found["se"] == pytest.approx(se, rel=0.06)
    assert_is_z_test(found, value, se, 0.12)


@pytest.mark.parametrize("name", ["roc_auc", "average_precision", "ks", "brier", "log_loss"])
def test_metrics_of_the_scores_match_a_paired_jackknife(two, name):
    assert_is_z_test(two.comparison[name], two.change.values[name], two.change.se(name), 0.012)


@pytest.mark.parametrize(
    "name", ["roc_auc", "average_precision", "break_even", "brier", "log_loss"]
)
def test_metrics_of_the_scores_are_near_a_paired_row_bootstrap(two, name):
    se = two.change.draws[name].std()
    # The break-even point moves in jumps, so one sample's bootstrap of it is itself rough.
    tolerance = 0.2 if name == "break_even" else 0.08
    assert_is_z_test(two.comparison[name], two.change.values[name], se, tolerance)


def test_a_small_class_widens_every_test_by_students_t_but_delongs():
    rows = simulated(3, rows=60, rate=0.25)
    rows["old"], positive = blurred(rows["s"], 3), rows["y"] == 1
    found = review(rows, models=MODELS)["comparisons"]["m"]
    (old, new), covariance = delong(positive, rows["old"], rows["s"])
    se = np.sqrt(np.array([-1, 1]) @ covariance @ [-1, 1])
    assert_is_z_test(found["roc_auc"], new - old, se, 1e-9)
    changes = (rows["s"] - positive) ** 2 - (rows["old"] - positive) ** 2
    widening = stats.t.ppf(0.975, positive.sum() - 1) / Z
    assert widening > 1.06
    assert_is_z_test(found["brier"], changes.mean(), widening * stats.sem(changes, ddof=0), 0.012)


def test_a_difference_in_the_other_class(two):
    old, new = (
        Resampled(lambda w, s=s: definitions.of_flags(two.labels == 0, s < 0.5, w), two.weights)
        for s in (two.old_scores, two.scores)
    )
    [gated], change = two.report["gated_differences"], new - old
    assert_is_z_test(gated["difference"], change.values["precision"], change.se("precision"), 0.12)


def test_accuracy_among_many_classes_under_each_of_its_names(many):
    before, after = (s.argmax(axis=1) == many.labels for s in (many.old_scores, many.scores))
    for name in ACCURACIES:
        assert_is_mcnemar_and_tango(many.comparison[name], before, after, many.weights)


@pytest.mark.parametrize("name", BOOTSTRAPPED)
def test_the_matrix_of_many_classes_matches_a_paired_row_bootstrap(many, name):
    se = many.change.draws[name].std()
    assert_is_z_test(many.comparison[name], many.change.values[name], se, 0.06)


@pytest.mark.parametrize("name", [*AREAS, "brier", "log_loss"])
def test_the_scores_of_many_classes_match_a_paired_jackknife(many, name):
    assert_is_z_test(many.comparison[name], many.change.values[name], many.change.se(name), 1e-4)


def test_a_difference_in_one_of_many_classes(many):
    found = {each["metric"]: each["difference"] for each in many.report["gated_differences"]}
    for name, tolerance in {"roc_auc": 0.006, "average_precision": 0.02, "f1": 0.12}.items():
        value, se = many.change.values[2, name], many.change.se((2, name))
        assert_is_z_test(found[name], value, se, tolerance)
    rows = many.labels == 2
    before, after = (s[rows].argmax(axis=1) == 2 for s in (many.old_scores, many.scores))
    assert_is_mcnemar_and_tango(found["recall"], before, after, many.weights[rows])
