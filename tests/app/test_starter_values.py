"""`quick` and `init` go by the values where the names mislead, or are missing."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from tests.app.test_starter import aucs, init, models_of
from tests.helpers import cli, simulated, simulated_classes

ROWS, MANY = simulated(0, rows=60), simulated_classes(0, rows=60)
Y, P = ROWS["y"], ROWS["s"].round(4)
NAMES, MATRIX = MANY["y"], np.column_stack([MANY[f"p_{name}"] for name in "abc"])
INDEX = np.searchsorted(["a", "b", "c"], NAMES)
ACCURACY = np.mean(MATRIX.argmax(axis=1) == INDEX)
NOISE = np.random.default_rng(0).random((2, 60))


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def quick(columns, *options):
    pd.DataFrame(columns).to_csv("d.csv", index=False)
    return cli("quick", "d.csv", "--format", "json", *options)


def accuracy(models):
    (model,) = models.values()
    return model["metrics"]["accuracy"]["value"]


@pytest.mark.parametrize(
    "columns",
    [
        {"R_Bad1": Y - P, "R_Bad0": P - Y, "EM_EVENTPROBABILITY": P},
        {"R_Bad1": Y - P, "R_Bad0": P - Y, "P_Bad1": P, "P_Bad0": 1 - P},
        {"score_gap": Y - P, "xgb": P},
        {"abs_error": abs(Y - P), "xgb": P},
        {"x0": NOISE[0], "x1": NOISE[1], "score": P},
        {"is_0": 1 - Y, "is_1": Y, "score": P},
        {"latency": NOISE[0], "xgb": P},
    ],
    ids=lambda columns: ",".join(columns),
)
def test_what_is_no_score_is_passed_over(columns):
    models = models_of(quick({"Bad": Y} | columns, "--label", "Bad"))
    assert list(aucs(models).values()) == [pytest.approx(roc_auc_score(Y, P))]


def test_a_score_is_judged_by_its_own_outcome():
    columns = {"score_late": P, "score_late_label": Y, "lost_score": NOISE[0]}
    done = quick(columns | {"lost_label": Y[::-1]}, "--score", "score_late")
    assert aucs(models_of(done)) == {"score_late": pytest.approx(roc_auc_score(Y, P))}


@pytest.mark.parametrize(
    ("columns", "options", "words"),
    [
        ({"y": Y, "gap": Y - P}, [], "--score"),
        (
            {"late_score": P, "lost_score": NOISE[0], "lost_label": Y},
            ["--score", "late_score"],
            "--label",
        ),
        ({"churned": Y, "class": (P > 0.5).astype(int), "score": P}, [], "'class', 'churned'"),
        ({"y": Y, "p_cat": P, "p_dog": 1 - P}, [], "the positive class's score"),
        ({"y": INDEX} | {f"p_{n}": MANY[f"p_{n}"] for n in "cab"}, [], "--set classes="),
    ],
)
def test_quick_asks(columns, options, words):
    done = quick(columns, *options)
    assert (done.exit_code, words in done.stderr) == (2, True)


@pytest.mark.parametrize("first", ["[invalid]", "[no answer]", "I cannot say"])
def test_an_odd_first_answer_is_only_wrong(first):
    assert accuracy(models_of(quick({"y": NAMES, "pred": [first, *NAMES[1:]]}))) == 59 / 60


@pytest.mark.parametrize("header", [False, True, ["V1", "V2", "V3"]])
@pytest.mark.parametrize("start", [0, 1])
def test_a_matrix_of_probabilities_is_one_model(header, start):
    np.savetxt("labels.txt", INDEX + start, fmt="%d")
    pd.DataFrame(MATRIX).to_csv("probs.csv", index=False, header=header)
    assert accuracy(init("probs.csv", "labels.txt")[2]["models"]) == ACCURACY


def test_the_order_of_named_classes_is_asked_for():
    np.savetxt("labels.txt", NAMES, fmt="%s")
    np.savetxt("logits.txt", np.log(MATRIX[:, ::-1]))
    assert "--set classes=" in cli("init", "labels.txt", "logits.txt").stderr
    report = init("labels.txt", "logits.txt", "--set", "classes=[c,b,a]")[2]
    assert accuracy(report["models"]) == ACCURACY


@pytest.mark.parametrize("line", ["img{}.png {}", "id_{}\tLABEL_{}", "{},{}"])
def test_two_lists_of_name_and_class_are_joined(line):
    answers = np.array(list("abc"))[MATRIX.argmax(axis=1)]
    for name, classes, order in (("gold.txt", NAMES, 1), ("answers.txt", answers, -1)):
        lines = [line.format(at, each) + "\n" for at, each in enumerate(classes)]
        Path(name).write_text("".join(lines[::order]))
    report = init("answers.txt", "gold.txt")[2]
    assert (report["data"]["rows"], accuracy(report["models"])) == (60, ACCURACY)


def test_each_fix_for_scores_of_only_some_classes_works():
    share = MATRIX[:, 0] / MATRIX[:, :2].sum(axis=1)
    columns, is_right = {"y": NAMES, "p_a": share, "p_b": 1 - share}, (share < 0.5) == INDEX
    message = quick(columns).stderr
    assert "`--set labels.ignore=['c']`" in message
    assert "a column of zeros" in message
    own = quick(columns, "--set", "labels.ignore=['c']", "--positive", "a")
    assert accuracy(models_of(own)) == is_right[INDEX < 2].mean()
    assert accuracy(models_of(quick(columns | {"p_c": 0}))) == is_right.mean()
