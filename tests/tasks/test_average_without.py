import numpy as np
import pytest
from sklearn import metrics as oracle

from tests.helpers import metrics_of, refusal, review, review_classes, simulated_classes, values

AVERAGES = ("macro", "micro", "weighted")
ANSWERS = {"positive_label": None, "models": {"m": {"prediction": "p"}}}
OF_ANSWERS = {
    "precision": oracle.precision_score,
    "recall": oracle.recall_score,
    "f1": oracle.f1_score,
}
OF_SCORES = {"roc_auc": oracle.roc_auc_score, "average_precision": oracle.average_precision_score}


def expected_averages(true, said, scores, weights):
    """From matrices that have a column for each averaged class."""
    return {
        f"{name}_{average}": score(true, outputs, average=average, sample_weight=weights)
        for scorers, outputs in ((OF_ANSWERS, said), (OF_SCORES, scores))
        for name, score in scorers.items()
        for average in AVERAGES
    }


def entities(background=850):
    times = [background, 40, 40, 35, 25, 10]
    return {
        "y": np.repeat(["none", "x", "x", "y", "y", "none"], times),
        "p": np.repeat(["none", "x", "none", "y", "none", "x"], times),
    }


def test_many_classes_agree_with_scikit_learn():
    rows = simulated_classes(0, shares=(0.6, 0.2, 0.1, 0.1), strength=1.5)
    weights = np.random.default_rng(0).lognormal(size=300)
    found = review_classes(rows | {"w": weights}, labels={"weight": "w"}, average_without="a")
    scores = np.column_stack([rows[f"p_{name}"] for name in "abcd"])
    true, said = rows["y"][:, None] == np.array(list("abcd")), np.eye(4)[scores.argmax(axis=1)]
    expected = expected_averages(true[:, 1:], said[:, 1:], scores[:, 1:], weights)
    expected["accuracy"] = oracle.accuracy_score(true, said, sample_weight=weights)
    assert {name: values(metrics_of(found))[name] for name in expected} == pytest.approx(expected)


def test_multilabel_equals_a_review_of_the_other_classes():
    rng = np.random.default_rng(1)
    true = rng.random((200, 3)) < [0.7, 0.3, 0.2]
    scores = {name: (0.3 * true + 0.7 * rng.random(true.shape)) for name in ("m", "n")}

    def reviewed(classes, **settings):
        columns = {
            f"{prefix}_{'abc'[at]}": matrix[:, at]
            for prefix, matrix in (scores | {"y": true.astype(int)}).items()
            for at in classes
        }
        return review(
            columns,
            task="multilabel",
            positive_label=None,
            labels={"column": None, "columns": "y_{class}"},
            models={name: {"scores": name + "_{class}"} for name in scores},
            **settings,
        )

    found, others = reviewed([0, 1, 2], average_without=["a"]), reviewed([1, 2])
    expected = expected_averages(true[:, 1:], scores["m"][:, 1:] >= 0.5, scores["m"][:, 1:], None)
    assert {name: values(metrics_of(found))[name] for name in expected} == pytest.approx(expected)
    for name in (*expected, "f1_samples"):
        assert metrics_of(found)[name] == pytest.approx(metrics_of(others)[name])
        own, other = (each["comparisons"]["n"][name]["se"] for each in (found, others))
        assert own == pytest.approx(other)
    assert metrics_of(found)["hamming_loss"] != metrics_of(others)["hamming_loss"]


def test_the_background_does_not_narrow_the_interval():
    f1 = metrics_of(review(entities(), average_without=["none"], **ANSWERS))["f1_micro"]
    assert f1["value"] == pytest.approx(2 / 3)
    # F1 is 2J / (1 + J), and J is 75 of 150, with Jeffreys' interval 0.421 to 0.579.
    assert (f1["low"], f1["high"]) == pytest.approx((0.592, 0.734), abs=0.01)


def test_a_difference_in_micro_f1_is_not_tested_as_one_in_accuracy():
    rows = entities()
    rows["q"] = np.where(np.arange(1000) % 2, rows["y"], rows["p"])
    models = {"m": {"prediction": "p"}, "n": {"prediction": "q"}}
    found = review(rows, positive_label=None, models=models, average_without=["none"])
    change = found["comparisons"]["n"]["f1_micro"]
    after = oracle.f1_score(rows["y"], rows["q"], labels=["x", "y"], average="micro")
    assert change["value"] == pytest.approx(after - 2 / 3)
    assert 0.1 < change["low"] < change["value"] < change["high"]


def test_a_slice_of_background_has_no_average_and_shows_no_gate():
    rows = simulated_classes(2)
    place = np.where(rows["y"] == "a", "empty", "full")
    place[np.flatnonzero(rows["y"] == "b")[:3]] = "few"
    place[np.flatnonzero(rows["y"] == "a")[:40]] = "few"
    found = review_classes(
        rows | {"g": place},
        models={name: {"scores": "p_{class}"} for name in "mn"},
        average_without=["a"],
        gates=[{"metric": "f1_micro", "min": 0, "max_drop": 0.1, "slice": "g", "model": "n"}],
    )
    empty = found["models"]["m"]["slices"]["g"]["empty"]["metrics"]
    assert empty["f1_macro"] == {"value": None, "reason": "no-positives"}
    assert empty["roc_auc_micro"]["value"] is None
    outcomes = {(gate["slice_value"], gate["outcome"]) for gate in found["gates"]}
    assert outcomes == {("empty", "not_shown"), ("few", "not_shown"), ("full", "met")}


def test_unscored_background_rows_could_all_be_false_alarms():
    rows = entities()
    rows["p"] = [None] * 100 + rows["p"][100:].tolist()
    gates = [{"metric": "f1_micro", "min": 0.6}]
    [gate] = review(rows, average_without=["none"], gates=gates, **ANSWERS)["gates"]
    assert (gate["outcome"], gate["worst"]) == ("not_shown", pytest.approx(150 / 325))


@pytest.mark.parametrize(
    ("without", "message"),
    [(["none", "z"], "is not one of the classes"), (["none", "x", "y"], "lists every class")],
)
def test_refusals(without, message):
    assert message in refusal(entities(), average_without=without, **ANSWERS)


def test_two_classes_have_no_average():
    assert "nothing is averaged" in refusal({"y": [0, 1], "s": [0.2, 0.7]}, average_without=[0])
