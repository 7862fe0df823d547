import numpy as np
import pytest
from scipy import stats

from tests.helpers import ends, metrics_of, review_classes
from tests.oracles.resampling import assert_matches_bootstrap
from tests.oracles.textbook import Z, on_log_scale, on_logit_scale, wilson_with_error

MICRO = [f"{name}_micro" for name in ("precision", "recall", "f1", "f_beta")]
ACCURACIES = ["accuracy", "recall_weighted", *MICRO]
BOOTSTRAPPED = ["balanced_accuracy", "mcc", "kappa", "recall_macro"] + [
    f"{name}_{average}"
    for name in ("precision", "f1", "f_beta")
    for average in ("macro", "weighted")
]
AREAS = [
    f"{name}_{average}"
    for name in ("roc_auc", "average_precision")
    for average in ("macro", "micro", "weighted")
]


def test_accuracy_under_each_of_its_names_gets_wilsons_interval(many):
    for name in ACCURACIES:
        expected = wilson_with_error(many.oracle.values[name], many.oracle.se(name))
        assert ends(many.model["metrics"][name]) == pytest.approx(expected, abs=1e-6), name


@pytest.mark.parametrize("name", BOOTSTRAPPED)
def test_other_metrics_of_the_matrix_match_a_row_bootstrap(many, name):
    assert_matches_bootstrap(many.model["metrics"][name], many.oracle.draws[name])


@pytest.mark.parametrize("name", AREAS)
def test_an_averaged_area_matches_the_jackknife_and_a_row_bootstrap(many, name):
    found, se = many.model["metrics"][name], many.oracle.se(name)
    assert ends(found) == pytest.approx(on_logit_scale(many.oracle.values[name], Z * se), abs=1e-6)
    assert found["se"] == pytest.approx(many.oracle.draws[name].std(), rel=0.06)


@pytest.mark.parametrize("name", ["brier", "log_loss"])
def test_a_mean_loss_has_its_interval_on_the_log_scale(many, name):
    expected = on_log_scale(many.oracle.values[name], Z * many.oracle.se(name))
    assert ends(many.model["metrics"][name]) == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize(("index", "label"), list(enumerate("abc")))
def test_each_class_against_the_rest(many, index, label):
    found, oracle = many.model["per_class"][label], many.oracle
    for name in ("precision", "recall"):
        expected = wilson_with_error(oracle.values[index, name], oracle.se((index, name)))
        assert ends(found[name]) == pytest.approx(expected, abs=1e-6)
    for name in ("f1", "f_beta"):
        assert_matches_bootstrap(found[name], oracle.draws[index, name])
    for name in ("roc_auc", "average_precision"):
        value, se = oracle.values[index, name], oracle.se((index, name))
        assert found[name]["se"] == pytest.approx(se, rel=0.006)
        assert ends(found[name]) == pytest.approx(on_logit_scale(value, Z * se), abs=0.2 * se)


def test_small_classes_share_two_imagined_rows_whose_bias_is_removed():
    """Five classes of four rows, with one error in all. Each recall has a beta posterior."""
    labels = np.repeat(list("abcde"), 4)
    rows = {"y": labels, "said": np.append("b", labels[1:])}
    report = review_classes(rows, models={"m": {"prediction": "said"}})
    wrong = np.array([1, 0, 0, 0, 0])
    draws = stats.beta(4 - wrong + 0.2, wrong + 0.2).rvs((20_000, 5), random_state=0).mean(axis=1)
    centred = np.minimum(draws - draws.mean() + 0.95, 1)
    assert_matches_bootstrap(metrics_of(report)["balanced_accuracy"], centred)
