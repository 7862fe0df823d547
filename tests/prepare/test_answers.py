"""Answers that are no class: always wrong, never a class, and no concern of other models."""

import numpy as np
import pytest
from sklearn import metrics

from reportgen.sources import limits
from tests.helpers import refusal, review, review_classes, values

ANSWERS = {"m": {"prediction": "p"}}


@pytest.fixture(autouse=True, params=["in memory", "counting"])
def engine(request, monkeypatch):
    if request.param == "counting":
        monkeypatch.setattr(limits, "MAX_ROWS_IN_MEMORY", 1)


def finding(report, code):
    return next((each for each in report["findings"] if each["code"] == code), None)


def chat(seed=0, rows=300):
    rng = np.random.default_rng(seed)
    y = rng.choice(list("abc"), rows, p=[0.5, 0.3, 0.2])
    tuned = np.where(rng.random(rows) < 0.8, y, rng.choice(list("abc"), rows))
    p = np.where(rng.random(rows) < 0.85, tuned, rng.choice(["Sorry", "a or b"], rows))
    return {"y": y, "p": p, "tuned": tuned, "w": rng.uniform(0.5, 2, rows)}


def test_many_classes_agree_with_scikit_learn():
    rows = chat()
    report = review_classes(rows, models=ANSWERS, labels={"weight": "w"})
    model, y, p, w = report["models"]["m"], rows["y"], rows["p"], rows["w"]
    is_invalid = ~np.isin(p, list("abc"))
    merged = np.where(is_invalid, "z", p)
    expected = {
        "accuracy": metrics.accuracy_score(y, p, sample_weight=w),
        "mcc": metrics.matthews_corrcoef(y, merged, sample_weight=w),
        "kappa": metrics.cohen_kappa_score(y, p, sample_weight=w),
        "invalid_rate": np.average(is_invalid, weights=w),
    }
    for average in ("macro", "micro", "weighted"):
        scores = metrics.precision_recall_fscore_support(
            y, p, labels=list("abc"), average=average, sample_weight=w
        )
        names = (f"{name}_{average}" for name in ("precision", "recall", "f1"))
        expected |= dict(zip(names, scores, strict=False))
    assert {name: values(model["metrics"])[name] for name in expected} == pytest.approx(expected)
    assert report["data"]["classes"] == ["a", "b", "c"]
    assert model["confusion"]["labels"] == ["a", "b", "c", "(invalid)"]
    matrix = metrics.confusion_matrix(y, merged, sample_weight=w)
    assert np.allclose(model["confusion"]["matrix"], matrix)


def test_no_number_depends_on_another_models_answers():
    tuned = {"tuned": {"prediction": "tuned"}}
    alone, beside = (review_classes(chat(), models=models) for models in (tuned, tuned | ANSWERS))
    assert beside["models"]["tuned"] == alone["models"]["tuned"]
    invalid = np.isin(chat()["p"], ["Sorry", "a or b"]).sum()
    change = beside["comparisons"]["m"]["invalid_rate"]
    assert (change["value"], change["outcome"]) == (pytest.approx(invalid / 300), "worse")
    assert change["p_value"] == pytest.approx(2 * 0.5**invalid)


def test_of_two_classes_an_invalid_answer_is_the_wrong_one():
    times = [30, 6, 4, 45, 5, 10]
    rows = {"y": np.repeat(list("111000"), times), "p": np.repeat(list("10x01x"), times)}
    report = review(rows, models=ANSWERS)
    assert report["models"]["m"]["confusion"]["matrix"] == [[30, 10], [15, 45]]
    found = finding(report, "prediction-not-a-class")
    assert (found["severity"], found["facts"]) == ("error", {"answers": ["x"], "share": 0.14})


def test_a_confidence_does_not_make_an_invalid_answer_right():
    rows = {"y": list("1100"), "p": list("1x0x"), "c": [0.9] * 4}
    report = review(rows, models={"m": {"prediction": "p", "confidence": "c"}}, threshold=0.5)
    assert report["models"]["m"]["confusion"]["matrix"] == [[1, 1], [1, 1]]


def test_among_many_classes_it_is_a_false_alarm_for_none():
    rows = {"y": list("aabbcc"), "old": list("aabbcc"), "p": list("axbxcx")}
    gates = [{"metric": m, "class": "c", "max_drop": 0.1} for m in ("precision", "recall")]
    report = review_classes(rows, models={"old": {"prediction": "old"}} | ANSWERS, gates=gates)
    assert [each["difference"]["value"] for each in report["gated_differences"]] == [0, -0.5]


def test_clusters_widen_the_interval_of_the_invalid_rate():
    rows = {name: np.repeat(column, 5) for name, column in chat().items()}
    rows["who"] = np.repeat(np.arange(300), 5)
    models = {"tuned": {"prediction": "tuned"}} | ANSWERS
    plain, clustered = (
        review_classes(rows, models=models, labels=labels)["models"]["m"]["metrics"]["invalid_rate"]
        for labels in ({}, {"cluster": "who"})
    )
    ratio = (clustered["high"] - clustered["low"]) / (plain["high"] - plain["low"])
    assert ratio == pytest.approx(5**0.5, rel=0.05)


def test_an_average_is_over_the_classes_that_have_true_rows():
    rows = {"y": list("aabbcc" * 2), "p": list("acbbcc" * 2), "g": list("xxxxyy" * 2)}
    model = review_classes(rows, models=ANSWERS, slices=["g"], classes=list("abcd"))["models"]["m"]
    assert values(model["metrics"])["f1_macro"] == pytest.approx((2 / 3 + 1 + 0.8) / 3)
    assert values(model["slices"]["g"]["x"]["metrics"])["f1_macro"] == pytest.approx(5 / 6)


def test_map_matches_as_class_names_do():
    rows = {"y": ["1", "1", "0", "0"], "p": [" YES. ", "1", "None", "0"]}
    report = review(rows, models={"m": {"prediction": "p", "map": {"Yes.": 1, "none": 0}}})
    assert report["models"]["m"]["confusion"]["matrix"] == [[2, 0], [0, 2]]
    assert report["data"]["merged"] == []


@pytest.mark.parametrize(
    ("meanings", "words"), [({"x": "2"}, "'2' is not one of"), ({"x": 1, "X": 0}, "spelt twice")]
)
def test_a_map_that_cannot_be_followed_is_refused(meanings, words):
    models = {"m": {"prediction": "p", "map": meanings}}
    assert words in refusal({"y": [1, 0], "p": ["1", "x"]}, models=models)


def test_one_number_among_many_answers_is_only_invalid():
    report = review({"y": [1, 0] * 20, "p": ["0.5", "0"] + ["1", "0"] * 19}, models=ANSWERS)
    assert finding(report, "prediction-not-a-class")["severity"] == "warning"


def test_a_long_answer_is_cut():
    report = review({"y": [1, 0] * 5, "p": ["1", "secret " * 50] * 5}, models=ANSWERS)
    assert len(report["data"]["invalid_answers"]["m"]["commonest"][0]) == 40


def test_missing_answers_can_count_against_their_own_model_alone():
    rows = {"y": list("aabbcc"), "p": list("aabbab"), "q": ["a", "a", "b", "", None, "N/A"]}
    models = ANSWERS | {"other": {"prediction": "q", "abstain": {"answers": ["NA"]}}}
    report = review_classes(rows, models=models)
    assert report["models"]["m"]["metrics"]["accuracy"]["value"] == pytest.approx(4 / 6)
    other = values(report["models"]["other"]["metrics"])
    assert (other["accuracy"], other["coverage"], other["selective_accuracy"]) == (0.5, 0.5, 1)
