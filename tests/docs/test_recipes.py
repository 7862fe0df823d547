"""Runs each config in docs/recipes.md on simulated files, laid out as its tool writes them."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from sklearn import metrics
from sklearn.linear_model import LogisticRegression

import reportgen
from tests.helpers import ROOT, cli, simulated

PAGE = (ROOT / "docs/recipes.md").read_text("utf-8")
SECTIONS = dict(section.split("\n", 1) for section in PAGE.split("\n## ")[1:])
TOOLS = [name for name in SECTIONS if not name.startswith(("An LLM", "Several labels"))]

ROWS = simulated(0, rows=200)
Y, P = ROWS["y"], ROWS["s"]
NAMES = np.array(["ham", "spam"])
FLAGGED = (P >= 0.5).astype(int)
CONFIDENCE = np.maximum(P, 1 - P)


def code(tool, language):
    return re.search(f"```{language}\n(.*?)```", SECTIONS[tool], re.DOTALL)[1]


def save(name, columns, **options):
    pd.DataFrame(columns).to_csv(name, index=False, **options)


# Each writes its tool's files, and gives the scores and the decisions that are in them.
def scikit_learn():
    features = P[:, None]
    model = LogisticRegression().fit(features, NAMES[Y])
    names = {"pd": pd, "model": model, "X_test": features, "y_test": NAMES[Y]}
    exec(code("scikit-learn", "python"), names)
    return model.predict_proba(features)[:, 1], model.predict(features) == "spam"


def tidymodels():
    columns = {".pred_class": NAMES[FLAGGED], ".pred_ham": 1 - P, ".pred_spam": P}
    save("predictions.csv", columns | {"truth": NAMES[Y]})
    return P, FLAGGED


def h2o():
    flagged = (P >= 0.31).astype(int)
    save("predictions.csv", {"label": Y, "predict": flagged, "p0": 1 - P, "p1": P})
    return P, flagged


def spark_ml():
    fields = {"type": pa.int8(), "size": pa.int32(), "indices": pa.list_(pa.int32())}
    kind = pa.struct(fields | {"values": pa.list_(pa.float64())})
    vectors = pa.array([{"type": 1, "values": [1 - p, p]} for p in P], kind)
    table = pa.table({"label": Y.astype(float), "probability": vectors})
    Path("predictions").mkdir()
    Path("predictions/_SUCCESS").touch()
    for part in range(2):
        pq.write_table(table.slice(100 * part, 100), f"predictions/part-{part:05}.snappy.parquet")
    return P, FLAGGED


def pycaret():
    columns = {"length": range(len(Y)), "target": NAMES[Y], "prediction_label": NAMES[FLAGGED]}
    save("predictions.csv", columns | {"prediction_score": CONFIDENCE})
    return P, FLAGGED


def hugging_face():
    answers = [{"label": NAMES[n], "score": s} for n, s in zip(FLAGGED, CONFIDENCE, strict=True)]
    of_shuffled_frame = pd.Series(NAMES[Y], index=np.random.default_rng(0).permutation(len(Y)))
    names = {"pd": pd, "classifier": lambda _: answers, "texts": [], "truths": of_shuffled_frame}
    exec(code("Hugging Face", "python"), names)
    return P, FLAGGED


def libsvm():
    Path("truth.txt").write_text("".join("+1\n" if y else "-1\n" for y in Y))
    save("svm.out", {"labels": 2 * FLAGGED - 1, "-1": 1 - P, "1": P}, sep=" ")
    return P, FLAGGED


def weka():
    names = np.array(["1:ham", "2:spam"])
    columns = {"inst#": range(1, len(Y) + 1), "actual": names[Y], "predicted": names[FLAGGED]}
    errors = np.where(Y == FLAGGED, "", "+")
    save("predictions.csv", columns | {"error": errors, "prediction": CONFIDENCE})
    return P, FLAGGED


def kaggle():
    ids = np.arange(len(Y))
    save("solution.csv", {"id": ids, "target": Y, "Usage": "Public"})
    save("submission.csv", {"id": ids[::-1], "target": P[::-1]})
    return P, FLAGGED


def sagemaker():
    save("test.csv", {"label": Y, "feature": range(len(Y))}, header=False)
    save("test.csv.out", {"score": P}, header=False)
    return P, FLAGGED


def write_files(tool):
    return globals()[re.sub(r"\W", "_", tool.lower())]()


def assert_reports(config, scores, flagged):
    (model,) = reportgen.evaluate(config).to_dict()["models"].values()
    auc = metrics.roc_auc_score(Y, scores)
    assert model["metrics"]["roc_auc"]["value"] == pytest.approx(auc)
    assert model["metrics"]["log_loss"]["value"] == pytest.approx(metrics.log_loss(Y, scores))
    assert model["metrics"]["f1"]["value"] == pytest.approx(metrics.f1_score(Y, flagged))


@pytest.mark.parametrize("tool", TOOLS)
def test_the_printed_config(tool, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("review.yaml").write_text(code(tool, "yaml"))
    assert_reports("review.yaml", *write_files(tool))


@pytest.mark.parametrize("tool", [tool for tool in TOOLS if tool != "SageMaker"])
def test_init_proposes_as_much(tool, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    expected = write_files(tool)
    assert cli("init", *sorted(Path().iterdir())).exit_code == 0
    assert_reports("reportgen.yaml", *expected)


def metrics_by(recipe, folder):
    (folder / "review.yaml").write_text(code(recipe, "yaml"))
    (model,) = reportgen.evaluate(folder / "review.yaml").to_dict()["models"].values()
    return {name: estimate["value"] for name, estimate in model["metrics"].items()}


def test_free_text_answers(tmp_path):
    teams = ["billing", "refund", "login", "login", "refund"]
    answers = ["Billing.", "Money back", " LOGIN", "N/A", "Happy to help!"]
    save(tmp_path / "answers.csv", {"text": "…", "team": teams, "answer": answers})
    ours = metrics_by("An LLM's free-text answers", tmp_path)
    names = ("accuracy", "coverage", "selective_accuracy", "invalid_rate")
    assert [ours[name] for name in names] == pytest.approx([3 / 5, 4 / 5, 3 / 4, 1 / 5])


def test_several_labels_a_row(tmp_path):
    rng, names = np.random.default_rng(0), np.array(["billing", "refund", "login"])
    scores = rng.random((200, 3))
    truth = rng.random((200, 3)) < scores
    columns = {f"p_{name}": scores[:, at] for at, name in enumerate(names)}
    save(tmp_path / "tagged.csv", columns | {"tags": ["|".join(names[row]) for row in truth]})
    expected = metrics.f1_score(truth, scores >= [0.5, 0.3, 0.4], average="macro")
    assert metrics_by("Several labels a row", tmp_path)["f1_macro"] == pytest.approx(expected)
