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


def shifted_folds(shift):
    """AUC is 0.96 in each of three folds, whose scores lie `shift` apart."""
    y, s = np.repeat([0, 0, 1, 1], [40, 10, 10, 40]), np.repeat([0, 1.3, 0.8, 2], [40, 10, 10, 40])
    fold = np.repeat([0, 1, 2], 100)
    return {"y": np.tile(y, 3), "s": np.tile(s, 3) + shift * fold - 4, "fold": fold}


def codes(report):
    return {finding["code"] for finding in report["findings"]}


def test_the_folds_mean_leads_where_pooling_distorts(tmp_path):
    rows = shifted_folds(3) | {"rival": shifted_folds(0)["s"] + np.arange(300) % 4 / 3}
    settings = {
        "models": {"rival": {"score": "rival"}, "m": {"score": "s"}},
        "gates": [{"metric": "roc_auc", "min": 0.9, "model": "m"}],
    }
    built = reportgen.evaluate(config_for(rows, labels=BY_FOLD, **settings))
    report, rival = built.to_dict(), metrics.roc_auc_score(rows["y"][:100], rows["rival"][:100])
    assert "pooling-distorts" in codes(report)
    assert report["models"]["m"]["metrics"]["roc_auc"]["value"] < 0.7 < rival
    assert (report["gates"][0]["value"], report["gates"][0]["passed"]) == (
        pytest.approx(0.96),
        True,
    )
    assert report["summary"]["best_model"] == "m"
    assert report["comparisons"]["m"]["roc_auc"]["value"] == pytest.approx(0.96 - rival)
    built.write(tmp_path, "md")
    assert "mean over the folds" in (tmp_path / "report.md").read_text()


def test_skill_that_only_pooling_shows_passes_no_gate():
    """Each fold has one score, which follows its share of positives."""
    y = np.concatenate([np.arange(100) < positives for positives in (10, 50, 90)]).astype(int)
    rows = {"y": y, "s": np.repeat([0.1, 0.5, 0.9], 100), "fold": np.repeat([0, 1, 2], 100)}
    report = review(rows, labels=BY_FOLD, gates=[{"metric": "roc_auc", "min": 0.7}])
    assert report["models"]["m"]["metrics"]["roc_auc"]["value"] > 0.8
    assert (report["gates"][0]["value"], report["verdict"]) == (0.5, "fail")


def test_sound_folds_leave_the_pooled_rows_in_the_lead():
    report = review(ROWS, labels=BY_FOLD, gates=[{"metric": "roc_auc", "min": 0.5}])
    assert "pooling-distorts" not in codes(report)
    assert report["gates"][0]["value"] == report["models"]["m"]["metrics"]["roc_auc"]["value"]


@pytest.mark.parametrize("rows_each", [1, 3])
@pytest.mark.parametrize("model", [{"score": "s"}, {"prediction": "p"}])
def test_leaving_one_out_is_not_taken_for_reversed_outputs(model, rows_each):
    """The model has no skill: its score is the share of positives among the other patients."""
    y = np.repeat(np.arange(60) % 2, rows_each)
    rows = {"y": y, "s": (30 - y) / 59, "p": 1 - y, "fold": np.repeat(np.arange(60), rows_each)}
    inverted = {"scores-inverted", "predictions-inverted"}
    assert codes(review(rows, models={"m": model})) & inverted
    found = codes(review(rows, labels=BY_FOLD, models={"m": model}))
    assert "pooling-distorts" in found and not found & inverted
