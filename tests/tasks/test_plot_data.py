"""The numbers behind the figures."""

import json

import numpy as np
import pytest
from scipy import integrate
from sklearn.calibration import calibration_curve
from sklearn.metrics import average_precision_score, roc_auc_score

from tests.helpers import review, simulated

ROWS = simulated(0, rows=1000)
Y, S = ROWS["y"], ROWS["s"]


@pytest.fixture(scope="module")
def model():
    return review(ROWS)["models"]["m"]


def test_thinned_curves_keep_their_areas_and_do_not_grow_with_the_rows():
    sizes = []
    for count in (20_000, 200_000):
        rows = simulated(1, rows=count)
        model = review(rows)["models"]["m"]
        for name, oracle in (("roc", roc_auc_score), ("pr", average_precision_score)):
            curve = model["curves"][name]
            area = integrate.trapezoid(curve["y"], curve["x"])
            assert area == pytest.approx(oracle(rows["y"], rows["s"]), abs=5e-4)
        sizes.append(len(json.dumps(model)))
    assert sizes[1] < 1.2 * sizes[0]


def test_a_thinned_curve_keeps_a_corner():
    y = np.repeat([1, 0, 1, 0], [3001, 2003, 1999, 2997])
    roc = review({"y": y, "s": -np.arange(10_000)})["models"]["m"]["curves"]["roc"]
    points = set(zip(roc["x"], roc["y"], strict=True))
    assert {(0, 0.6002), (0.4006, 0.6002), (0.4006, 1)} <= points


def test_the_sweep_has_the_counts_at_each_cut(model):
    flagged = np.array(model["sweep"]["cuts"])[:, None] <= S
    assert model["sweep"]["true_positives"] == (flagged @ Y).tolist()
    assert model["sweep"]["false_positives"] == (flagged @ (1 - Y)).tolist()


def test_the_histogram(model):
    counts, _ = np.histogram(S[Y == 1], model["histogram"]["edges"])
    assert model["histogram"]["positives"] == pytest.approx(counts / Y.sum(), abs=1e-5)


def test_scores_that_crowd_near_0_get_bins_on_a_log_scale():
    scores = S**12
    bins = review({"y": Y, "s": scores})["models"]["m"]["histogram"]
    edges = np.array(bins["edges"])
    assert (edges[0], edges[-1]) == (0, 1)
    assert edges[2:] / edges[1:-1] == pytest.approx(edges[2] / edges[1], rel=1e-3)
    counts, _ = np.histogram(scores[Y == 0], edges)
    assert bins["negatives"] == pytest.approx(counts / counts.sum(), abs=1e-5)


def test_the_reliability_diagram(model):
    observed, predicted = calibration_curve(Y, S, n_bins=10, strategy="quantile")
    bins = model["calibration"]["bins"]
    assert [each["predicted"] for each in bins] == pytest.approx(predicted)
    assert [each["observed"]["value"] for each in bins] == pytest.approx(observed)
    assert model["calibration"]["constant_brier"] == pytest.approx(Y.var())


def test_gains_and_lift(model):
    found = Y[np.argsort(-S)].reshape(10, 100).sum(axis=1)
    assert [each["gain"] for each in model["deciles"]] == pytest.approx(found.cumsum() / Y.sum())
    assert [each["lift"] for each in model["deciles"]] == pytest.approx(found / 100 / Y.mean())


def test_net_benefit(model):
    cuts = np.array(model["decision_curve"]["thresholds"])
    flagged = cuts[:, None] <= S
    expected = (flagged @ Y - flagged @ (1 - Y) * cuts / (1 - cuts)) / 1000
    assert model["decision_curve"]["model"] == pytest.approx(expected, abs=1e-5)


def test_a_prediction_column_gives_away_its_cut():
    rows = {"y": [1, 1, 0, 0], "s": [0.9, 0.31, 0.3, 0.1], "p": [1, 1, 0, 0]}
    model = review(rows, models={"m": {"score": "s", "prediction": "p"}})["models"]["m"]
    assert model["implied_cut"] == {"value": 0.31, "disagreeing_rows": 0, "follows_half": False}
