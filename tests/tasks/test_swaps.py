"""The swap test of averages over the classes, against every way to swap the answers."""

from itertools import product

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import f1_score, precision_score

from tests.helpers import review, review_classes

MODELS = {name: {"prediction": name} for name in ("old", "m")}


def compared(y, old, new, **settings):
    rows = {"y": list(y), "old": list(old), "m": list(new)}
    return review_classes(rows, models=MODELS, **settings)["comparisons"]["m"]


def exact_p_value(metric, y, old, new):
    y, old, new = (np.array(list(each)) for each in (y, old, new))

    def difference(swaps):
        is_swapped = np.zeros(len(y), bool)
        is_swapped[old != new] = swaps
        first, second = (
            metric(y, np.where(is_swapped, *pair), average="macro", zero_division=0)
            for pair in ((new, old), (old, new))
        )
        return abs(second - first)

    seen, *others = map(difference, product([False, True], repeat=(old != new).sum()))
    return np.mean(np.array([seen, *others]) >= seen - 1e-12)


@pytest.mark.parametrize(
    ("name", "metric"), [("f1_macro", f1_score), ("precision_macro", precision_score)]
)
@pytest.mark.parametrize(
    "rows", [("aaabbbcc", "bbabbbbb", "aaabbbcc"), ("aaaabbbbcccc", "bcaaabbbabbc", "aaaabbbccccc")]
)
def test_the_p_value_is_the_share_of_swaps_that_differ_as_much(rows, name, metric):
    found = compared(*rows)[name]
    exact = exact_p_value(metric, *rows)
    assert found["p_value"] == pytest.approx(exact, abs=0.025)
    assert (found["outcome"] == "better") == (found["low"] > 0) == (exact < 0.05)


def test_no_metric_shows_a_lead_on_four_rows():
    found = compared("aaabbbcc", "bbabbbbb", "aaabbbcc")
    assert min(each["p_value"] for each in found.values() if each["value"]) >= 0.125 - 1e-12


@pytest.mark.parametrize("wrong", ["c", "c|made up|also made up", "d"])
def test_nor_does_one_of_sets_of_classes(wrong):
    tags = ["a|b", "b", "c", "a|c"] * 2
    rows = {"y": tags, "old": [wrong, "a", "b", "b", *tags[4:]], "m": tags}
    report = review_classes(
        rows, task="multilabel", labels={"split": "|"}, models=MODELS, classes=list("abcd")
    )
    found = report["comparisons"]["m"]
    assert found["f1_macro"]["value"] > 0.4
    assert min(each["p_value"] for each in found.values() if each["value"]) >= 0.125 - 1e-12


@pytest.mark.parametrize("changed", [100, 2000])
def test_two_rows_of_a_rare_class_prove_no_lead_among_many(changed):
    y = "a" * 5000 + "b" * 5000 + "cc"
    old, new = "b" * changed + y[changed:-2] + "aa", y[changed:5000] + "b" * changed + y[5000:]
    found = compared(y, old, new)["recall_macro"]
    assert found["value"] == pytest.approx(1 / 3)
    assert found["p_value"] > 0.2


def test_a_real_lead_is_still_found():
    y = "abc" * 20
    found = compared(y, "bca" * 4 + y[12:], y)["f1_macro"]
    assert found["outcome"] == "better"
    assert stats.binomtest(0, 12).pvalue <= found["p_value"] < 0.01


def test_fixed_and_broken_rows_are_weighted():
    times = [130, 150, 300, 400]
    lines = {"y": [1, 0, 1, 0], "old": [0, 0, 1, 0], "m": [1, 1, 1, 0], "w": [2.5, 1, 1, 3]}
    rows = {name: np.repeat(column, times) for name, column in lines.items()}
    changes = review(rows, models=MODELS, labels={"weight": "w"})["changes"]["m"]
    assert (changes["fixed"], changes["broken"]) == (325, 150)
    assert changes["fixed_by_class"] == {"0": 0, "1": 325}
