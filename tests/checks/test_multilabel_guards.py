"""Swapped columns, a softmax in place of the sigmoid, and logits cut at 0.5."""

import numpy as np
import pytest
from scipy import special

from tests import helpers
from tests.tasks.test_multilabel import family, review, simulated, table

_, SCORES, _ = simulated(rows=1500)
LOGITS = special.logit(SCORES.clip(0.001, 0.999))


def findings(scores, **settings):
    report = review(table(rows=1500).with_columns(**family("p", scores)), **settings)
    return {each["code"]: each for each in report["findings"]}


def test_a_sound_model_raises_none_of_them():
    codes = {"score-columns-swapped", "softmax-on-multilabel", "threshold-off-scale"}
    assert not codes & set(findings(SCORES, threshold=0.5))
    assert not codes & set(findings(LOGITS, threshold=0))
    assert not codes & set(findings(np.random.default_rng(0).random(SCORES.shape)))


@pytest.mark.parametrize("threshold", [0.5, 0.99, "youden"])
@pytest.mark.parametrize(
    ("order", "columns"), [([1, 0, 2, 3], "ba"), ([1, 2, 3, 0], "dabc")], ids=["pair", "shifted"]
)
def test_swapped_columns_are_named_whatever_the_threshold(order, columns, threshold):
    true, _, _ = simulated(rows=1500)
    scores = special.expit(3 * true - 2 + np.random.default_rng(0).normal(size=true.shape))
    facts = findings(scores[:, order], threshold=threshold)["score-columns-swapped"]["facts"]
    assert (facts["classes"], facts["columns"]) == (sorted(columns), list(columns))


def test_swapped_predictions_are_named():
    true, _, _ = simulated(rows=1500)
    found = findings(1 * true[:, [1, 0, 2, 3]], models={"p": {"prediction": "p_{class}"}})
    assert found["predictions-permuted"]["facts"]["answers"] == ["b", "a"]


@pytest.mark.parametrize("decimals", [2, 15])
def test_a_softmax_is_seen_through_rounding(decimals):
    assert "softmax-on-multilabel" in findings(special.softmax(LOGITS, axis=1).round(decimals))


def test_logits_cut_at_a_half():
    assert "threshold-off-scale" in findings(LOGITS, threshold=0.5)
    declared = {"p": {"scores": "p_{class}", "logits": True}}
    assert "threshold-off-scale" not in findings(LOGITS, threshold=0.5, models=declared)


@pytest.mark.parametrize(("threshold", "is_raised"), [(0.5, True), (0, False), (0.7, False)])
def test_logits_of_two_classes_cut_at_a_half(threshold, is_raised):
    rows = helpers.simulated(0)
    report = helpers.review(rows | {"s": special.logit(rows["s"])}, threshold=threshold)
    assert ("threshold-off-scale" in {each["code"] for each in report["findings"]}) == is_raised
