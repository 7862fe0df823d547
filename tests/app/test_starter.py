"""`quick` and `init`: which columns they take, and when they ask."""

import json
from pathlib import Path

import pytest
import yaml

import reportgen
from tests.helpers import cli

# Of the four pairs of a positive and a negative, 0.6 against 0.7 is the one in the wrong order.
LABELS, SCORES, AUC = ["1", "0", "1", "0"], ["0.9", "0.7", "0.6", "0.3"], 0.75
WORDS, OPPOSITE = ["fraud", "fine", "fraud", "fine"], ["0.1", "0.3", "0.4", "0.7"]
IDS, PREDICTED = ["a7", "b8", "c9", "d0"], ["1", "1", "1", "0"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def save(columns, name="d.csv", encoding="utf-8"):
    rows = [columns, *zip(*columns.values(), strict=True)]
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text("".join(",".join(row) + "\n" for row in rows), encoding)


def quick(columns, *options):
    save(columns)
    return cli("quick", "d.csv", "--format", "json", *options)


def models_of(done):
    assert done.exit_code == 0, done.stderr
    return json.loads(Path("reports/d/report.json").read_text("utf-8"))["models"]


def aucs(models):
    return {name: model["metrics"]["roc_auc"]["value"] for name, model in models.items()}


def init(*arguments, out="reportgen.yaml"):
    """What it says, the config that it writes, and that config's report."""
    done = cli("init", *arguments, "--out", out)
    assert done.exit_code == 0, done.stderr
    config = yaml.load(Path(out).read_text("utf-8"), yaml.BaseLoader)
    return done.stdout, config, reportgen.evaluate(out).to_dict()


@pytest.mark.parametrize(
    ("columns", "label", "model"),
    [
        ({"y_true": LABELS, "y_pred": PREDICTED, "y_proba": SCORES}, "y_true", "y_proba"),
        ({"customerId": IDS, "isFraud": LABELS, "xgb": SCORES}, "isFraud", "xgb"),
        ({"": list("0123"), "target": LABELS, "pred": SCORES}, "target", "pred"),
        ({"label": LABELS, "share": OPPOSITE, "score": SCORES}, "label", "score"),
        ({"Class": LABELS, "p0": OPPOSITE, "p1": SCORES}, "Class", "p1"),
        ({"actual": LABELS, "p0": OPPOSITE}, "actual", "p0"),
        ({"y": LABELS, "pred": [f"[{score}]" for score in SCORES]}, "y", "pred"),
        ({"y": LABELS, "logit": ["2.2", "0.8", "0.4", "-0.8"]}, "y", "logit"),
        ({"编号": IDS, "是否违约": LABELS, "违约概率": SCORES}, "是否违约", "违约概率"),
    ],
)
def test_quick_says_which_columns_it_took(columns, label, model):
    done = quick(columns)
    assert aucs(models_of(done)) == {model: AUC}
    assert f"True class: column '{label}'" in done.stdout
    assert "'0' (2), '1' (2)" in done.stdout


@pytest.mark.parametrize(
    ("columns", "words"),
    [
        ({"label": LABELS, "target": PREDICTED, "p": SCORES}, ["'label'", "'target'", "--label"]),
        ({"y": LABELS, "old": OPPOSITE, "new": SCORES}, ["'old'", "'new'", "--score"]),
        ({"y": WORDS, "p": SCORES}, ["'fine'", "'fraud'", "--positive"]),
        ({"y": LABELS, "note": IDS}, ["a score or a prediction", "--score"]),
        ({"a": SCORES, "b": OPPOSITE}, ["the true class", "--label"]),
    ],
)
def test_quick_asks_rather_than_guess(columns, words):
    done = quick(columns)
    assert done.exit_code == 2
    assert [word for word in words if word not in done.stderr] == []
    assert not Path("reports").exists()


def test_quick_compares_the_named_scores():
    options = ["--label", "y", "--score", "old", "--score", "new", "--positive", "fraud"]
    done = quick({"y": WORDS, "old": OPPOSITE, "new": SCORES}, *options)
    assert aucs(models_of(done)) == {"old": 1 - AUC, "new": AUC}


def test_quick_takes_hard_labels_alone():
    models = models_of(quick({"y": LABELS, "predicted": PREDICTED}))
    assert models["predicted"]["confusion"]["matrix"] == [[2, 0], [1, 1]]


def test_quick_takes_settings():
    models = models_of(quick({"y": LABELS, "p": SCORES}, "--set", "threshold=0.8"))
    assert models["p"]["confusion"]["matrix"] == [[1, 1], [0, 2]]


def test_quick_points_out_a_weight_that_it_does_not_use():
    done = quick({"y": LABELS, "p": SCORES, "sample_weight": ["1", "2", "3", "4"]})
    assert aucs(models_of(done)) == {"p": AUC}
    assert "'sample_weight' is not used" in done.stdout


def test_init_joins_files_and_names_models_after_them():
    save({"id": IDS[::-1], "score": SCORES[::-1]}, "data/forest.csv")
    save({"id": IDS, "outcome": LABELS}, "data/truth.csv")
    save({"id": IDS, "score": OPPOSITE}, "data/linear.csv")
    files = ["data/forest.csv", "data/truth.csv", "data/linear.csv"]
    _, config, report = init(*files, out="configs/review.yaml")
    assert config["labels"] == {"file": "../data/truth.csv", "column": "outcome", "id": "id"}
    assert aucs(report["models"]) == {"forest": AUC, "linear": 1 - AUC}


def test_init_says_when_rows_pair_by_position():
    save({"y": LABELS}, "y.csv")
    save({"p": SCORES}, "model.csv")
    said, _, report = init("y.csv", "model.csv")
    assert "paired by position" in said
    assert aucs(report["models"]) == {"model": AUC}


def test_init_counts_the_whole_file_and_proposes_the_rarer_class():
    save({"y": ["stayed"] * 1500 + ["left"] * 2, "p": ["0.25"] * 1500 + ["0.75"] * 2})
    said, config, _ = init("d.csv")
    assert "'left' (2), 'stayed' (1,500)" in said
    assert "Check positive_label" in said
    assert config["positive_label"] == "left"


def test_init_keeps_awkward_names_and_stated_settings():
    save({"标签": ["是", "否", "是", "否"], "score: #1": SCORES}, encoding="gbk")
    assert "--set labels.encoding=gbk" in cli("init", "d.csv").stderr
    _, _, report = init("d.csv", "--set", "labels.encoding=gbk")
    assert report["data"]["positive_label"] == "是"
    assert aucs(report["models"]) == {"score: #1": AUC}


def test_every_idea_in_the_config_runs_when_uncommented():
    save({"y": LABELS * 10, "p": SCORES * 10, "region": ["n", "n", "s", "s"] * 10})
    init("d.csv")
    settings, _, ideas = Path("reportgen.yaml").read_text("utf-8").partition("# Worth deciding:")
    Path("reportgen.yaml").write_text(settings + ideas.replace("\n# ", "\n"), "utf-8")
    report = reportgen.evaluate("reportgen.yaml").to_dict()
    assert report["verdict"] == "pass"
    assert report["models"]["p"]["metrics"]["cost"]["value"] == 10


def test_init_never_overwrites():
    save({"y": LABELS, "p": SCORES})
    Path("reportgen.yaml").write_text("mine")
    assert cli("init", "d.csv").exit_code == 2
    assert Path("reportgen.yaml").read_text() == "mine"


def test_init_writes_nothing_that_would_not_run():
    save({"y": LABELS, "p": [*SCORES[:3], "oops"]})
    done = cli("init", "d.csv")
    assert (done.exit_code, "d.csv, line 5" in done.stderr) == (2, True)
    assert not Path("reportgen.yaml").exists()
