"""Sentinels, logits, class scores that do not sum to 1, and labels that stand for none."""

import numpy as np
import pytest
from scipy import special
from sklearn import metrics

from tests.helpers import refusal, review, review_classes, simulated, simulated_classes, values
from tests.prepare.test_answers import ANSWERS, engine, finding  # noqa: F401


@pytest.mark.parametrize("sentinel", [-1, 999])
def test_a_sentinel_does_not_turn_probabilities_into_ranks(sentinel):
    rows = {"y": [1] * 10 + [0] * 95, "s": [0.4] * 10 + [0.1] * 90 + [sentinel] * 5}
    report = review(rows)
    model = report["models"]["m"]
    assert (model["scores"], model["threshold"]["value"]) == ("probabilities", 0.5)
    assert finding(report, "score-out-of-range")["facts"] == {"values": [str(sentinel)], "rows": 5}
    ignoring = review(rows, models={"m": {"score": "s", "ignore": sentinel}})
    assert (ignoring["data"]["rows"], ignoring["data"]["sentinels"]) == (100, {})


@pytest.mark.parametrize(
    "scores",
    [
        [0.2, 0.7] * 49 + [0.1, 2.07],
        [0, 1] * 47 + [-1] * 6,
        [0.2, 0.7] * 48 + [2, 3, 4, 5],
        [0, 1] * 49 + [2, 2],
        [1] * 98 + [-1, -1],
    ],
)
def test_scores_on_a_scale_of_their_own_are_sound(scores):
    report = review({"y": [0, 1] * 50, "s": np.array(scores, float)})
    assert (report["models"]["m"]["scores"], report["data"]["sentinels"]) == ("ranks", {})


@pytest.mark.parametrize(
    ("scores", "rows"),
    [([0.2, 0.7] * 10 + [-1] * 80, 80), ([0, 1] * 10 + [999] * 80, 80), ([999] * 100, 100)],
)
def test_a_sentinel_is_an_error_at_any_share(scores, rows):
    found = finding(review({"y": [0, 1] * 50, "s": np.array(scores, float)}), "score-out-of-range")
    assert (found["severity"], found["facts"]["rows"]) == ("error", rows)


def test_an_ignored_score_may_also_be_a_class():
    rows = {"y": [1, -1, -1], "p": [1, -1, -1], "c": [0.9, 0.8, -1.0]}
    models = {"m": {"prediction": "p", "confidence": "c", "ignore": -1}}
    assert review(rows, models=models)["data"]["counts"] == {"1": 1, "-1": 1}


def test_the_sigmoid_serves_only_the_model_that_asks_for_it():
    rows = simulated(1)
    models = {"m": {"score": "z", "logits": True}, "raw": {"score": "z"}}
    report = review(rows | {"z": special.logit(rows["s"])}, models=models)["models"]
    expected = metrics.log_loss(rows["y"], rows["s"])
    assert values(report["m"]["metrics"])["log_loss"] == pytest.approx(expected)
    assert report["raw"]["scores"] == "ranks"


def test_the_softmax_of_large_logits():
    rows = simulated_classes(2)
    logits = {name: np.log(p) + 900 for name, p in rows.items() if name != "y"} | {"y": rows["y"]}
    models = {"m": {"scores": "p_{class}", "logits": True}}
    report = review_classes(logits, models=models)
    expected = metrics.log_loss(rows["y"], np.column_stack([rows[f"p_{c}"] for c in "abc"]))
    assert values(report["models"]["m"]["metrics"])["log_loss"] == pytest.approx(expected)
    assert not finding(report, "scores-not-normalised")
    assert finding(review_classes(logits), "scores-not-normalised")
    pooled = review(logits, models=models, task="binary", positive_label="a")["models"]["m"]
    expected = metrics.log_loss(rows["y"] == "a", rows["p_a"])
    assert values(pooled["metrics"])["log_loss"] == pytest.approx(expected)
    lone = {"m": {"scores": {"a": "p_a"}, "logits": True}}
    assert "every class" in refusal(logits, models=lone, task="binary", positive_label="a")


def test_scores_that_do_not_sum_to_one_fail_a_gate_on_log_loss():
    rows = {name: p if name == "y" else p**0.1 for name, p in simulated_classes(3).items()}
    report = review_classes(rows, gates=[{"metric": "log_loss", "max": 5}])
    assert report["models"]["m"]["metrics"]["log_loss"]["value"] is None
    assert (report["verdict"], bool(finding(report, "scores-not-normalised"))) == ("fail", True)


@pytest.mark.parametrize("decimals", [1, 2, 3])
def test_rounded_probabilities_are_sound(decimals):
    rows = simulated_classes(4, rows=1000, shares=[1 / 8] * 8, strength=1)
    rounded = {name: p if name == "y" else p.round(decimals) for name, p in rows.items()}
    assert review_classes(rounded)["models"]["m"]["scores"] == "probabilities"


def test_a_placeholder_label_is_named_until_it_is_ignored_or_predicted():
    rows = {"y": [0, 1, 2, -100, -100], "p": [0, 1, 2, 0, 0]}
    report = review_classes(rows, models=ANSWERS)
    assert finding(report, "placeholder-label")["facts"] == {"label": "-100", "rows": 2}
    report = review_classes(rows, models=ANSWERS, labels={"ignore": "-100.0"})
    assert (report["data"]["rows"], report["data"]["account"]["unlabelled"]) == (3, 2)
    sentiment = review_classes({"y": [-1, 0, 1], "p": [-1, 0, 0]}, models=ANSWERS)
    assert not finding(sentiment, "placeholder-label")
    assert "labels.ignore" in refusal({"y": [-1, 0, 1], "s": [0.1, 0.2, 0.3]})


def test_a_positive_class_that_is_only_predicted_is_absent():
    rows = {"y": ["ok", "ok"], "p": ["ok", "fraud"]}
    report = review(rows, models=ANSWERS, positive_label="fraud")
    assert finding(report, "positive-label-absent")["facts"] == {"label": "fraud"}


def test_ignore_names_words_in_a_score_column():
    rows = {"y": [1, 1, 0, 0, 1, 0, 1], "s": ["0.9", "0.2", "0.1", "0.3", "ERROR ", "超时", "-1"]}
    assert "`ignore`" in refusal(rows)
    report = review(rows, models={"m": {"score": "s", "ignore": ["error", "超时", -1]}})
    assert (report["data"]["rows"], report["data"]["account"]["unscored"]) == (4, 3)
    assert report["models"]["m"]["metrics"]["roc_auc"]["value"] == 0.75
