"""Metrics over the folds, against scikit-learn on each fold's rows."""

import numpy as np
import pytest
from sklearn import metrics

import reportgen
from tests.helpers import config_for, review, review_classes, simulated, simulated_classes

FOLD = np.arange(400) % 5
ROWS = simulated(0) | {"fold": FOLD}
BY_FOLD = {"fold": "fold"}


def assert_spread(found, values):
    expected = np.mean(values), np.std(values, ddof=1), min(values), max(values)
    assert [found[key] for key in ("mean", "sd", "min", "max")] == pytest.approx(expected)


def test_each_fold_is_measured_at_the_pooled_threshold():
    model = review(ROWS, labels=BY_FOLD, threshold={"rule": "youden"})["models"]["m"]
    parts = [(ROWS["y"][at == FOLD], ROWS["s"][at == FOLD]) for at in range(5)]
    found, threshold = model["folds"]["metrics"], model["threshold"]["value"]
    assert model["folds"]["count"] == 5
    assert_spread(found["roc_auc"], [metrics.roc_auc_score(y, s) for y, s in parts])
    assert_spread(found["f1"], [metrics.f1_score(y, s >= threshold) for y, s in parts])


def test_many_classes():
    rows = simulated_classes(0, rows=400) | {"fold": FOLD}
    said = np.array(list("abc"))[np.argmax([rows[f"p_{name}"] for name in "abc"], axis=0)]
    parts = [(rows["y"][at == FOLD], said[at == FOLD]) for at in range(5)]
    found = review_classes(rows, labels=BY_FOLD)["models"]["m"]["folds"]["metrics"]
    assert_spread(found["f1_macro"], [metrics.f1_score(*part, average="macro") for part in parts])


def test_a_fold_with_no_positive_is_counted_and_left_out(tmp_path):
    rows = {"y": [1, 0, 1, 1, 0, 0], "s": [0.9, 0.1, 0.8, 0.2, 0.1, 0.3], "fold": list("aabbcc")}
    rows = {name: cells * 3 for name, cells in rows.items()}  # smaller folds show no values
    report = reportgen.evaluate(config_for(rows, labels=BY_FOLD))
    recall = report.to_dict()["models"]["m"]["folds"]["metrics"]["recall"]
    assert recall["values"] == [1, 0.5, None]
    assert (recall["mean"], recall["undefined_folds"]) == (0.75, 1)
    report.write(tmp_path, formats=["html"])
    page = (tmp_path / "report.html").read_text()
    assert "Of 3 folds, 1 is left out of" in page
    assert "not a retraining" in page


def test_there_are_no_folds_or_samples_unless_asked_for():
    report = review(ROWS)
    assert "folds" not in report["models"]["m"]
    assert "samples" not in report
