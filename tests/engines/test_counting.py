"""Past the rows that fit in memory, the embedded engine counts."""

import numpy as np
import pytest
from scipy import special
from sklearn import metrics

from reportgen.engines import bins, counting, embedded
from reportgen.sources import limits
from tests.engines.scenarios import SCENARIOS, assert_same_report, assert_within_bounds, report
from tests.helpers import blurred, refusal, review, review_classes, simulated, simulated_classes

ROWS = 120_000
# A transformation of probabilities, and a threshold inside the crowd that it makes.
SHAPES = {
    "spread": (lambda p: p, 0.0371),
    "crowded near 0": (lambda p: 1e-9 * p**6, 3e-18),
    "crowded near 1": (lambda p: 1 - 1e-7 * (1 - p), 1 - 9.7e-8),
    "crowded around a half": (lambda p: 0.5 + 1e-6 * p, 0.5 + 4e-8),
    "logits": (lambda p: 9 * special.logit(p), -31.7),
    "points far from 0": (lambda p: 1e6 + special.logit(p), 1e6 - 3.3),
    "half of them tied": (lambda p: np.maximum(p, np.median(p)), 0.0371),
}


@pytest.fixture
def counted(monkeypatch):
    """Scales the limits down, so that these few rows are batched and binned as billions are."""
    monkeypatch.setattr(limits, "MAX_ROWS_IN_MEMORY", 10)
    monkeypatch.setattr(bins, "MAX_EXACT_VALUES", 1000)
    monkeypatch.setattr(counting, "MAX_GROUPS", 500_000)
    monkeypatch.setattr(embedded, "BATCH_CELLS", 300_000)


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_counts_give_the_report_that_rows_give(scenario, tmp_path, monkeypatch):
    config = scenario(tmp_path)
    in_memory = report(config, tmp_path)
    monkeypatch.setattr(limits, "MAX_ROWS_IN_MEMORY", 10)
    monkeypatch.setattr(embedded, "IDS_AT_ONCE", 300)
    assert_same_report(report(config, tmp_path), in_memory)


@pytest.mark.usefixtures("counted")
@pytest.mark.parametrize("shape", SHAPES)
def test_binned_scores_keep_their_promises(shape):
    reshape, threshold = SHAPES[shape]
    rows = simulated(0, ROWS, rate=0.02)
    labels, scores = rows["y"], reshape(rows["s"])
    result = review({"y": labels, "s": scores}, threshold=threshold, intervals="off")
    assert 1000 < (scores >= threshold).sum() < ROWS / 2
    assert_within_bounds(result, labels, scores, threshold)


@pytest.mark.usefixtures("counted")
def test_binned_weights_and_a_reversed_score():
    rows, weights = simulated(1, ROWS), np.random.default_rng(1).exponential(size=ROWS)
    columns = {"y": rows["y"], "s": -rows["s"], "w": weights}
    model = {"score": "s", "score_for": 0, "threshold": -0.3217}
    result = review(columns, labels={"weight": "w"}, models={"m": model}, intervals="off")
    assert_within_bounds(result, rows["y"], rows["s"], 0.3217, weights)


@pytest.mark.usefixtures("counted")
def test_a_rule_picks_an_observed_score_whose_counts_are_exact():
    rows = simulated(2, ROWS)
    result = review(rows, threshold={"rule": "min_recall", "value": 0.9}, intervals="off")
    model = result["models"]["m"]
    assert model["threshold"]["value"] in rows["s"]
    assert 0.9 <= model["metrics"]["recall"]["value"] < 0.901
    assert_within_bounds(result, rows["y"], rows["s"], model["threshold"]["value"])
    for name, oracle in (("brier", metrics.brier_score_loss), ("log_loss", metrics.log_loss)):
        expected = oracle(rows["y"], rows["s"])
        assert model["metrics"][name]["value"] == pytest.approx(expected, abs=1e-4)


def test_binned_slices_and_comparisons_agree_with_the_rows(request):
    rows = simulated(3, ROWS)
    rows |= {"t": blurred(rows["s"], 3, noise=0.1), "part": np.arange(ROWS) % 3}
    models = {"m": {"score": "s"}, "n": {"score": "t"}}
    settings = {"models": models, "slices": ["part"], "threshold": 0.3217}
    in_memory = review(rows, **settings)
    request.getfixturevalue("counted")
    binned = review(rows, **settings)
    assert in_memory["data"]["binning"] is None
    assert binned["data"]["binning"]["bins"] < ROWS / 2
    for value, exact in in_memory["models"]["n"]["slices"]["part"].items():
        ours = binned["models"]["n"]["slices"]["part"][value]["metrics"]
        assert ours["recall"] == exact["metrics"]["recall"]
        assert ours["roc_auc"]["value"] == pytest.approx(
            exact["metrics"]["roc_auc"]["value"], abs=1e-4
        )
    ours, exact = binned["comparisons"]["n"], in_memory["comparisons"]["n"]
    assert ours["recall"] == exact["recall"]
    for end in ("value", "low", "high"):
        assert ours["roc_auc"][end] == pytest.approx(exact["roc_auc"][end], abs=2e-5)


@pytest.mark.usefixtures("counted")
def test_binned_classes():
    rows = simulated_classes(4, ROWS)
    scores = np.column_stack([rows[f"p_{name}"] for name in "abc"])
    is_class = rows["y"][:, None] == np.array(list("abc"))
    result = review_classes(rows, intervals="off")
    model = result["models"]["m"]
    matrix = metrics.confusion_matrix(is_class.argmax(axis=1), scores.argmax(axis=1))
    assert result["data"]["binning"]["bins"] < ROWS
    assert model["confusion"]["matrix"] == matrix.tolist()
    expected = {
        "roc_auc_macro": metrics.roc_auc_score(is_class, scores),
        "roc_auc_micro": metrics.roc_auc_score(is_class, scores, average="micro"),
        "average_precision_macro": metrics.average_precision_score(is_class, scores),
        "log_loss": metrics.log_loss(rows["y"], scores),
        "brier": metrics.brier_score_loss(rows["y"], scores),
    }
    ours = {name: model["metrics"][name]["value"] for name in expected}
    assert ours == pytest.approx(expected, abs=1e-4)


@pytest.mark.usefixtures("counted")
def test_faults_are_still_found_and_placed(monkeypatch):
    monkeypatch.setattr(embedded, "IDS_AT_ONCE", 10)
    rows = {"y": [0, 1] * 100, "s": ["0.5"] * 200, "id": list(range(200))}
    assert "row 200, column 's'" in refusal(rows | {"s": [*rows["s"][1:], "high"]})
    assert "'7' is repeated" in refusal(rows | {"id": [*range(199), 7]}, labels={"id": "id"})
