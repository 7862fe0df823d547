"""Runs each config in docs/recipes.md on simulated files, laid out as its tool writes them."""

import json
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
LOGS = ["lm-evaluation-harness", "OpenAI batch output", "Inspect", "Label Studio"]
TOOLS = [name for name in SECTIONS if name not in LOGS]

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


def fasttext():
    names = np.array(["__label__ham", "__label__spam"])
    save("truth.txt", {"label": names[Y]}, header=False)
    save("predicted.txt", {"label": names[FLAGGED], "p": CONFIDENCE}, header=False, sep=" ")
    return P, FLAGGED


def save_lines(name, records):
    Path(name).write_text("".join(json.dumps(record) + "\n" for record in records))


def bigquery_ml():
    def row(y, p):
        probs = [{"label": "spam", "prob": p}, {"label": "ham", "prob": 1 - p}]
        probs.sort(key=lambda each: -each["prob"])
        return {
            "predicted_kind": probs[0]["label"],
            "predicted_kind_probs": probs,
            "kind": NAMES[y],
        }

    save_lines("predictions.jsonl", map(row, Y, P))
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


# The logs of language models. Of these 12 answers, 8 are right, and one is a refusal.
TARGETS, ANSWERS = list("ABC" * 4), [*"ABCABCABBCA", "I cannot say."]


def lm_evaluation_harness():
    def sample(at, name):
        answer = ANSWERS[at] if ANSWERS[at] in TARGETS else "[invalid]"
        return {
            "doc_id": at,
            "doc": {"question": f"Question {at}", "choices": ["x", "y", "z"], "answer": at % 3},
            "target": TARGETS[at],
            "arguments": {"gen_args_0": {"arg_0": "Question", "arg_1": {"until": ["\n"]}}},
            "resps": [[f"The answer is {ANSWERS[at]}"]],
            "filtered_resps": [answer],
            "filter": name,
            "metrics": ["exact_match"],
            "exact_match": float(answer == TARGETS[at]),
        }

    save_lines("samples.jsonl", (sample(at, "strict-match") for at in range(12)))


def openai_batch_output():
    def line(at):
        message = {"role": "assistant", "content": ANSWERS[at], "refusal": None}
        choice = {"index": 0, "message": message, "logprobs": None, "finish_reason": "stop"}
        body = {"id": f"chatcmpl-{at}", "object": "chat.completion", "choices": [choice]}
        response = {"status_code": 200, "request_id": f"r{at}", "body": body}
        return {"id": f"batch_req_{at}", "custom_id": f"q{at}", "response": response, "error": None}

    save("truth.csv", {"custom_id": [f"q{at}" for at in range(12)], "label": TARGETS})
    save_lines("output.jsonl", map(line, reversed(range(12))))


def inspect():
    def sample(at):
        answer, text = ANSWERS[at] if ANSWERS[at] in TARGETS else "", f"ANSWER: {ANSWERS[at]}"
        score = {"value": "C" if answer == TARGETS[at] else "I", "answer": answer}
        output = {"choices": [{"message": {"content": text}}], "completion": text, "time": 0.1 * at}
        own = {"id": at + 1, "epoch": 1, "target": TARGETS[at], "working_time": 0.01 * at}
        return own | {"output": output, "scores": {"choice": score}}

    log = {"version": 2, "status": "success", "results": {"scores": [{"name": "choice"}]}}
    log |= {"samples": list(map(sample, range(12))), "reductions": [{"scorer": "choice"}]}
    Path("log.json").write_text(json.dumps(log, indent=2))


def label_studio():
    def result(choice):
        return [{"from_name": "topic", "type": "choices", "value": {"choices": [choice]}}]

    tasks = [
        {
            "id": at,
            "data": {"text": f"Text {at}"},
            "annotations": [{"id": at, "result": result(TARGETS[at]), "lead_time": 0.05 * at}],
            "predictions": [{"model_version": "1", "result": result(ANSWERS[at])}],
        }
        for at in range(12)
    ]
    Path("export.json").write_text(json.dumps([*tasks, tasks[0] | {"id": 12, "annotations": []}]))


@pytest.mark.parametrize("tool", LOGS)
@pytest.mark.parametrize("config", ["review.yaml", "reportgen.yaml"])
def test_a_log_by_its_recipe_and_by_init(tool, config, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_files(tool)
    if config == "review.yaml":
        Path(config).write_text(code(tool, "yaml"))
    else:
        done = cli("init", *sorted(Path().iterdir()))
        assert done.exit_code == 0, done.stderr
    (model,) = reportgen.evaluate(config).to_dict()["models"].values()
    assert model["metrics"]["accuracy"]["value"] == 8 / 12


def test_the_log_likelihoods_of_multiple_choice(tmp_path):
    rng = np.random.default_rng(0)
    likelihoods, targets = np.log(rng.random((50, 4))), rng.integers(4, size=50)
    samples = (
        {"target": str(target), "filtered_resps": [[str(value), "False"] for value in row]}
        for target, row in zip(targets, likelihoods, strict=True)
    )
    save_lines(tmp_path / "samples.jsonl", samples)
    config = re.findall("```yaml\n(.*?)```", SECTIONS["lm-evaluation-harness"], re.DOTALL)[1]
    (tmp_path / "review.yaml").write_text(config)
    (model,) = reportgen.evaluate(tmp_path / "review.yaml").to_dict()["models"].values()
    assert model["metrics"]["accuracy"]["value"] == np.mean(likelihoods.argmax(axis=1) == targets)
