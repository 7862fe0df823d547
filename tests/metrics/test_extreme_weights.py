"""Weights that are tiny, far apart or 0."""

import numpy as np
import pytest
from sklearn import metrics

import reportgen
from reportgen.sources import limits
from tests.helpers import (
    blurred,
    config_for,
    refusal,
    review,
    review_classes,
    simulated,
    simulated_classes,
)

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
ROWS = simulated(0, rows=200)
ROWS |= {"new": blurred(ROWS["s"], 0), "g": np.tile(["a", "b"], 100)}
SETTINGS = {
    "labels": {"weight": "w"},
    "slices": ["g"],
    "models": {"m": {"score": "s"}, "new": {"score": "new"}},
    "costs": {"false_positive": 1, "false_negative": 5},
}


@pytest.fixture(params=["in memory", "counted"])
def engine(request, monkeypatch):
    if request.param == "counted":
        monkeypatch.setattr(limits, "MAX_ROWS_IN_MEMORY", 10)


@pytest.mark.usefixtures("engine")
@pytest.mark.parametrize("heavy", [1e8, 1e15])
@pytest.mark.parametrize("count", [1, 6])
def test_a_few_heavy_rows(heavy, count):
    weights = np.where(np.arange(200) < count, heavy, 1.0)
    found = review(ROWS | {"w": weights}, **SETTINGS)["models"]["m"]["metrics"]
    y, s = ROWS["y"], ROWS["s"]
    expected = {
        "roc_auc": metrics.roc_auc_score(y, s, sample_weight=weights),
        "recall": metrics.recall_score(y, s >= 0.5, sample_weight=weights),
        "brier": metrics.brier_score_loss(y, s, sample_weight=weights),
    }
    assert {name: found[name]["value"] for name in expected} == pytest.approx(expected)


@pytest.mark.usefixtures("engine")
def test_tiny_weights_change_only_sums_and_costs(tmp_path):
    weights = np.random.default_rng(0).uniform(0.5, 2, 200)
    usual = review(ROWS | {"w": weights}, **SETTINGS)
    report = reportgen.evaluate(config_for(ROWS | {"w": weights * 2e-60}, **SETTINGS))
    report.write(tmp_path, formats=["html"])
    tiny = report.to_dict()
    for path in (lambda r: r["models"]["m"]["metrics"], lambda r: r["comparisons"]["new"]):
        for name, estimate in path(usual).items():
            unit = 2e-60 if name == "cost" else 1
            for end in ("value", "low", "high"):
                assert path(tiny)[name][end] / unit == pytest.approx(estimate[end], abs=1e-9)
    matrix = metrics.confusion_matrix(
        ROWS["y"], ROWS["s"] >= 0.5, labels=[1, 0], sample_weight=weights
    )
    assert np.array(tiny["models"]["m"]["confusion"]["matrix"]) / 2e-60 == pytest.approx(matrix)


def test_tiny_weights_among_many_classes():
    rows = simulated_classes(0)
    tiny = review_classes(rows | {"w": np.full(300, 1e-60)}, labels={"weight": "w"})
    for name, estimate in review_classes(rows)["models"]["m"]["metrics"].items():
        assert tiny["models"]["m"]["metrics"][name]["value"] == pytest.approx(estimate["value"])


@pytest.mark.usefixtures("engine")
def test_rows_of_no_weight_use_up_no_capacity():
    # Each of the scores 10 to 1 has two rows that weigh 1, and two that weigh nothing.
    rows = {"s": np.repeat(np.arange(10, 0, -1), 4), "y": [1, 1, 0, 0] * 10, "w": [1, 0] * 20}
    result = review(rows, labels={"weight": "w"}, threshold={"rule": "capacity", "value": 8})
    model = result["models"]["m"]
    assert (model["threshold"]["value"], model["flagged_rows"]) == (7, 8)


@pytest.mark.usefixtures("engine")
@pytest.mark.parametrize("light_rows", [1, 200])
def test_a_weight_under_the_limit_is_refused(light_rows):
    weights = np.where(np.arange(200) < light_rows, 9e-61, 1)
    assert "under the limit of 1e-60" in refusal(ROWS | {"w": weights}, **SETTINGS)


@pytest.mark.usefixtures("engine")
@pytest.mark.parametrize("is_light", [ROWS["y"] == 1, ROWS["g"] == "a"], ids=["class", "slice"])
def test_a_group_at_the_limit_is_measured(is_light):
    weights = np.where(is_light, 1e-60, 1)
    found = review(ROWS | {"w": weights}, **SETTINGS)["models"]["m"]["metrics"]["recall"]
    expected = metrics.recall_score(ROWS["y"], ROWS["s"] >= 0.5, sample_weight=weights)
    assert found["low"] < found["value"] == pytest.approx(expected)


def test_a_few_rows_that_weigh_next_to_nothing_count_for_nothing():
    is_light = np.arange(200) < 5
    report = review(ROWS | {"w": np.where(is_light, 1e-60, 1)}, **SETTINGS)
    expected = metrics.roc_auc_score(ROWS["y"][5:], ROWS["s"][5:])
    assert report["models"]["m"]["metrics"]["roc_auc"]["value"] == pytest.approx(expected)
