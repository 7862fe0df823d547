"""For every finding: a review that must raise it, and a near one that must not."""

import numpy as np
import polars as pl
import pytest

from reportgen.checks.registry import CHECKS
from tests.helpers import ROOT, from_counts, review, review_classes, simulated, simulated_classes

GOOD, CLASSES = simulated(0, rows=1000), simulated_classes(0)
PREDICTED = {"m": {"prediction": "p"}}
WITH_PREDICTION = {"m": {"score": "s", "prediction": "p"}}
SAID = (GOOD["s"] >= 0.5).astype(int)


def two(rows=GOOD, **settings):
    return lambda: review(rows, **settings)


def many(rows=CLASSES, **settings):
    return lambda: review_classes(rows, **settings)


def perfect(positives):
    return two(from_counts(positives, 0, 0, 100))


def with_gap(column):
    return two(GOOD | {column: [None, *GOOD[column][1:].tolist()]})


def in_own_file(**join):
    rows = GOOD | {"id": np.arange(1000)}
    return two(rows, labels=join, models={"m": {"file": pl.DataFrame(rows), "score": "s"}})


def ranking(*places):
    """Scores for 10 positives, at these places from the top, and then for 190 negatives."""
    rest = [place for place in range(200) if place not in places]
    return 1 - np.array([*places, *rest]) / 200


def rivals(first, second):
    rows = {"y": np.repeat([1, 0], [10, 190]), "a": ranking(*first), "b": ranking(*second)}
    return two(rows, models={name: {"score": name} for name in "ab"})


def small_class_missed(average):
    rows = {
        "y": np.repeat(list("abc"), [90, 90, 20]),
        "p": np.repeat(list("abac"), [90, 90, 18, 2]),
    }
    return many(rows, models=PREDICTED, average=average)


def sliced(scores):
    return two(GOOD | {"s": scores, "g": np.repeat(["a", "b"], 500)}, slices=["g"])


TUNED_APART = {"rule": "youden", "tune_on": {"split": "a"}}
CASES = {
    "positive-label-assumed": (two(positive_label=None), two()),
    "positive-label-majority": (two(from_counts(70, 5, 5, 20)), two(from_counts(69, 5, 5, 21))),
    "positive-label-ignored": (many(positive_label="a"), many()),
    "scores-inverted": (
        two(GOOD | {"s": 1 - GOOD["s"]}),
        two({"y": [1, 0, 1, 0, 0, 1], "s": [0.6, 0.7, 0.3, 0.2, 0.5, 0.4]}),
    ),
    "score-columns-swapped": (
        many(CLASSES | {"p_a": CLASSES["p_b"], "p_b": CLASSES["p_a"]}),
        many(simulated_classes(1, strength=0.1)),
    ),
    "accuracy-trap": (two(from_counts(5, 5, 5, 85)), two(from_counts(5, 5, 4, 86))),
    "class-never-predicted": (two(from_counts(0, 10, 0, 90)), two(from_counts(0, 10, 1, 89))),
    "precision-recall-gap": (two(from_counts(20, 0, 20, 60)), two(from_counts(20, 0, 19, 61))),
    "hard-labels-as-scores": (two(GOOD | {"s": SAID}), two(from_counts(5, 5, 5, 5))),
    "no-scores": (
        two(GOOD | {"p": SAID}, models=PREDICTED),
        two(GOOD | {"p": SAID}, models=WITH_PREDICTION),
    ),
    "score-is-confidence": (
        two(GOOD | {"p": SAID, "s": 0.5 + abs(GOOD["s"] - 0.5)}, models=WITH_PREDICTION),
        two(GOOD | {"p": SAID, "s": 0.5 + GOOD["s"] / 2}, models=WITH_PREDICTION),
    ),
    "no-better-than-chance": (two(GOOD | {"s": GOOD["s"][::-1]}), two()),
    "pooling-distorts": (
        two(
            GOOD | {"f": np.arange(1000) % 2, "s": GOOD["s"] + np.arange(1000) % 2},
            labels={"fold": "f"},
        ),
        two(GOOD | {"f": np.arange(1000) % 2}, labels={"fold": "f"}),
    ),
    "too-good-to-be-true": (perfect(100), perfect(99)),
    "imbalance": (two(from_counts(15, 5, 5, 75)), two(from_counts(15, 5, 5, 74))),
    "roc-optimistic": (
        two(simulated(0, rows=5000, rate=0.02, auc=0.88)),
        two(simulated(0, rows=5000, rate=0.02, auc=0.99)),
    ),
    "roc-pr-disagree": (
        rivals(range(10, 20), [*range(7), 150, 160, 170]),
        rivals(range(10, 20), range(10)),
    ),
    "average-unstated": (many(), many(average="macro")),
    "average-hides-class": (small_class_missed("weighted"), small_class_missed("macro")),
    "threshold-default": (two(), two(threshold=0.5)),
    "threshold-tuned-on-test": (
        two(threshold="youden"),
        two(GOOD | {"split": ["a", "b"] * 500}, threshold=TUNED_APART),
    ),
    "threshold-without-costs": (two(threshold=0.3), two(threshold={"value": 0.3, "reason": "Why"})),
    "rows-dropped": (with_gap("y"), with_gap("s")),
    "rows-unscored": (with_gap("s"), with_gap("y")),
    "labels-merged": (
        two({"y": ["yes", "Yes ", "no"], "s": [0.9, 0.8, 0.1]}, positive_label="yes"),
        two({"y": ["Yes", "Yes", "no"], "s": [0.9, 0.8, 0.1]}, positive_label="yes"),
    ),
    "paired-by-position": (in_own_file(), in_own_file(id="id")),
    "few-examples": (two(from_counts(20, 9, 5, 50)), two(from_counts(20, 10, 5, 50))),
    "miscalibrated": (two(GOOD | {"s": np.sqrt(GOOD["s"])}), two()),
    "slice-underperforms": (sliced(GOOD["s"] * np.repeat([1, 0.5], 500)), sliced(GOOD["s"])),
}


def severities(result):
    return {finding["code"]: finding["severity"] for finding in result["findings"]}


def statuses(result):
    return {item: each["status"] for item, each in result["checklist"].items()}


@pytest.mark.parametrize("code", CASES)
def test_fires_with_its_facts(code):
    [finding] = [each for each in CASES[code][0]()["findings"] if each["code"] == code]
    assert finding["severity"] == CHECKS[code].severity
    assert set(finding["facts"]) == set(CHECKS[code].facts)
    assert finding["message"]
    assert "{" not in finding["message"]


@pytest.mark.parametrize("code", CASES)
def test_stays_silent(code):
    assert code not in severities(CASES[code][1]())


def test_every_check_is_named_in_a_test():
    tests = " ".join(path.read_text("utf-8") for path in (ROOT / "tests").rglob("test_*.py"))
    assert [code for code in CHECKS if f'"{code}"' not in tests] == []


def test_a_trade_made_on_purpose_is_only_a_note():
    threshold = {"value": 0.5, "reason": "A miss is dear."}
    result = review(from_counts(10, 0, 30, 60), threshold=threshold)
    found = severities(result)
    assert found["accuracy-trap"] == found["precision-recall-gap"] == "info"
    assert statuses(result)["precision_recall"] == "pass"


@pytest.mark.parametrize(("missing", "severity"), [(5, "warning"), (6, "error")])
def test_unscored_rows_are_an_error_above_five_percent(missing, severity):
    rows = from_counts(80, 20, 100, 800)  # the 100 positives come first
    scores = np.where(np.arange(1000) < missing, np.nan, rows["s"])
    assert severities(review(rows | {"s": scores}))["rows-unscored"] == severity


def test_an_item_takes_the_status_of_its_worst_finding():
    rows = from_counts(15, 5, 5, 75)
    result = review(rows | {"s": rows["s"].round()}, acknowledge={"imbalance": "Expected."})
    assert statuses(result) == {
        "positive_label": "pass",
        "confusion_matrix": "pass",
        "precision_recall": "pass",
        "scores": "fail",
        "imbalance": "acknowledged",
        "average": "not_applicable",
        "threshold": "warn",
    }


def test_an_item_that_cannot_apply_does_not_pass():
    found = statuses(review(GOOD | {"p": SAID}, models=PREDICTED))
    assert found["scores"] == found["threshold"] == "not_applicable"
