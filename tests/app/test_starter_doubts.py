"""`quick` and `init` on files that invite a wrong guess."""

from pathlib import Path

import pytest
import yaml

from tests.app.test_starter import AUC, LABELS, OPPOSITE, SCORES, aucs, init, models_of, quick, save
from tests.helpers import cli

TRUTH, GUESS, WAS_RIGHT = list("00001111"), list("00011100"), list("11101100")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def value(report, model, metric):
    return report["models"][model]["metrics"][metric]["value"]


@pytest.mark.parametrize(
    ("columns", "words"),
    [
        ({"prob1": SCORES, "prob1_outcome": LABELS, "tie_outcome": list("0100")}, "prob1_outcome"),
        ({"label": TRUTH, "guess": GUESS, "prediction_correct": WAS_RIGHT}, "--prediction"),
        ({"label": TRUTH, "answer": GUESS, "pred_good": WAS_RIGHT}, "'answer', 'pred_good'"),
        ({"label": TRUTH, "correct": WAS_RIGHT}, "--prediction"),
        ({"label": LABELS, "age": ["31", "45", "27", "60"]}, "--score"),
        ({"prediction": GUESS, "is_correct": WAS_RIGHT}, "--label"),
        ({"labels": list("1110"), "1": SCORES, "0": OPPOSITE}, "--label"),
        ({"label": LABELS, "score": ["0.9", "0.7", "0.6", "0.8"]}, "--label"),
    ],
)
def test_quick_asks(columns, words):
    done = quick(columns)
    assert (done.exit_code, words in done.stderr) == (2, True)


def test_a_flag_beside_the_prediction_is_passed_over():
    models = models_of(quick({"label": TRUTH, "pred": GUESS, "pred_correct": WAS_RIGHT}))
    assert {name: m["metrics"]["accuracy"]["value"] for name, m in models.items()} == {
        "pred": 5 / 8
    }


def test_each_prediction_is_a_model():
    done = quick({"y": TRUTH, "a": GUESS, "b": TRUTH}, "--prediction", "a", "--prediction", "b")
    accuracies = {name: m["metrics"]["accuracy"]["value"] for name, m in models_of(done).items()}
    assert accuracies == {"a": 5 / 8, "b": 1}


@pytest.mark.parametrize("classes", [("cat", "dog"), ("false", "true"), ("true", "false")])
def test_lists_with_no_header_keep_their_first_row_in_either_order(classes):
    for name, rows in (("truth.txt", TRUTH), ("guess.txt", GUESS)):
        Path(name).write_text("".join(f"{classes[int(row)]}\n" for row in rows))
    said, _, report = init("guess.txt", "truth.txt", "--set", f"positive_label={classes[1]}")
    assert "The first row of truth.txt is data" in said
    assert (report["data"]["rows"], value(report, "guess", "recall")) == (8, 2 / 4)


def test_quick_keeps_a_first_row_of_data():
    Path("d.csv").write_text("yes,0.9\nno,0.7\nyes,0.6\nno,0.3\n")
    done = cli("quick", "d.csv", "--positive", "yes", "--format", "json")
    assert aucs(models_of(done)) == {"2": AUC}


def test_init_asks_which_of_two_like_files_is_the_truth():
    save({"y": GUESS}, "a.csv")
    save({"y": TRUTH}, "b.csv")
    assert "--set labels.file=" in cli("init", "a.csv", "b.csv").stderr
    _, _, report = init("a.csv", "b.csv", "--set", "labels.file=b.csv")
    assert value(report, "a", "recall") == 2 / 4


def test_a_confidence_may_be_under_a_half():
    # At a threshold of 0.3, the probabilities of 1 are 0.9, 0.35, 0.25 and 0.1.
    confidences = ["0.9", "0.35", "0.75", "0.9"]
    save({"y": LABELS, "prediction_label": list("1100"), "prediction_score": confidences})
    assert aucs(init("d.csv")[2]["models"]) == {"prediction_score": AUC}


def proposed(**columns):
    """What init sets, and what it sets once its comments are turned on."""
    rows = len(next(iter(columns.values())))
    save({"y": LABELS * (rows // 4), "p": SCORES * (rows // 4)} | columns)
    assert cli("init", "d.csv").exit_code == 0
    text = Path("reportgen.yaml").read_text("utf-8")
    turned_on = text.replace("\n  # ", "\n  ").replace("# samples:", "samples:")
    return yaml.safe_load(text), yaml.safe_load(turned_on)


def test_a_row_that_repeats_far_down_is_a_cluster():
    numbers = [str(number) for number in range(1200)]
    config, turned_on = proposed(rowIndex=numbers * 2, Resample=["a"] * 1200 + ["b"] * 1200)
    assert (config["labels"]["cluster"], "fold" in config["labels"]) == ("rowIndex", False)
    assert turned_on["labels"]["fold"] == "Resample"


def test_doubtful_settings_are_comments():
    config, turned_on = proposed(
        user=list("aabb"), model=["old", "new"] * 2, split=["Train", "Train", "test", "OOT"]
    )
    assert (set(config["labels"]), "samples" in config) == ({"file", "column"}, False)
    assert turned_on["labels"]["cluster"] == "user"
    assert turned_on["labels"]["where"] == {"model": "new"}
    assert turned_on["samples"] == {"column": "split", "judge": "OOT", "reference": "Train"}


def test_a_patient_who_comes_once_is_no_cluster():
    assert "cluster" not in proposed(patient_id=list("1234"))[1]["labels"]


def test_an_ignored_label_is_no_class():
    done = quick({"y": [*LABELS, "-100"], "p": [*SCORES, "0.5"]}, "--set", "labels.ignore=[-100]")
    assert "Classes (rows): '0' (2), '1' (2)\n" in done.stdout
