import numpy as np
import pytest
from scipy import special, stats
from sklearn.metrics import average_precision_score, f1_score
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import proportion_confint

from reportgen.inference.distributions import chi_square_tail
from reportgen.inference.unpaired import holm
from tests.helpers import from_counts, metrics_of, review, review_classes, simulated
from tests.oracles.textbook import delong


@pytest.mark.parametrize("level", [0.9, 0.95])
@pytest.mark.parametrize(("tp", "fn", "fp", "tn"), [(30, 10, 5, 155), (3, 0, 1, 4)])
def test_proportions_get_wilsons_interval(tp, fn, fp, tn, level):
    found = metrics_of(review(from_counts(tp, fn, fp, tn), intervals={"level": level}))
    parts = {"recall": (tp, fn), "precision": (tp, fp), "fpr": (fp, tn), "npv": (tn, fn)}
    for name, (counted, rest) in parts.items():
        expected = proportion_confint(counted, counted + rest, 1 - level, "wilson")
        assert (found[name]["low"], found[name]["high"]) == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("seed", range(4))
def test_auc_gets_delongs_error_on_the_logit_scale(seed):
    rows = simulated(seed, rows=200)
    y, s = rows["y"], rows["s"].round(1 + seed)
    found = metrics_of(review({"y": y, "s": s}))["roc_auc"]
    [auc], variance = delong(y == 1, s)
    half = stats.norm.ppf(0.975) * np.sqrt(variance) / (auc * (1 - auc))
    expected = [np.sqrt(variance), *special.expit(special.logit(auc) + np.array([-half, half]))]
    assert [found["se"], found["low"], found["high"]] == pytest.approx(expected, abs=1e-12)


def test_intervals_from_counts_match_a_bootstrap_of_the_rows():
    rows, rng = simulated(0, rows=1500), np.random.default_rng(0)
    y, s = rows["y"], rows["s"]
    draws = [
        (f1_score(y[pick], s[pick] >= 0.5), average_precision_score(y[pick], s[pick]))
        for pick in rng.integers(1500, size=(400, 1500))
    ]
    found = metrics_of(review(rows))
    for name, drawn in zip(("f1", "average_precision"), np.transpose(draws), strict=True):
        width = found[name]["high"] - found[name]["low"]
        assert width == pytest.approx(2 * 1.96 * drawn.std(), rel=0.12)


def test_a_perfect_model_on_little_data_gets_no_point_interval():
    two = metrics_of(review({"y": [1, 1, 0, 0], "s": [0.9, 0.9, 0.1, 0.1]}))
    eye = {f"p_{name}": row for name, row in zip("abc", np.eye(3) * 0.7 + 0.1, strict=True)}
    many = metrics_of(review_classes({"y": list("abc")} | eye))
    assert two["roc_auc"]["method"] == "wilson-conservative"
    assert two.pop("calibration_slope")["reason"] == "no-finite-fit"
    for name, each in [*two.items(), *many.items()]:
        assert each["high"] - each["low"] > 0.05, name


def test_the_seed_fixes_the_bootstrap():
    first, again, other = (
        metrics_of(review(simulated(0), intervals={"seed": seed}))["f1"] for seed in (1, 1, 2)
    )
    assert first == again != other


def test_without_intervals_the_checks_still_have_theirs():
    rows = simulated(0)
    result = review(rows | {"s": 1 - rows["s"]}, intervals="off")
    assert all(set(each) == {"value"} for each in metrics_of(result).values())
    assert result["findings"][0]["code"] == "scores-inverted"


def test_holm():
    p_values = [0.04, 0.001, 0.3, 0.012, 0.012]
    assert holm(p_values) == pytest.approx(multipletests(p_values, method="holm")[1])


@pytest.mark.parametrize("tail", [0.5, 0.05, 0.001])
def test_the_chi_square_tail_is_scipys(tail):
    for degrees in range(1, 12):
        for each in (tail, tail * 1e-12):
            found = chi_square_tail(stats.chi2.isf(each, degrees), degrees)
            assert found == pytest.approx(each, rel=1e-9, abs=0)
