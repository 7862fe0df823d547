"""The complete config that opens each guide runs as printed, and gives the right numbers."""

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

import reportgen
from tests.docs.test_docs import DOCS, example
from tests.helpers import ROOT

DATA = ROOT / "configs/data"


@pytest.fixture
def run(tmp_path):
    (tmp_path / "data").symlink_to(DATA)

    def evaluated(guide):
        (tmp_path / "review.yaml").write_text(example(DOCS / guide, "yaml"))
        report = reportgen.evaluate(tmp_path / "review.yaml")
        report.write(tmp_path / "out", "html")
        return report.to_dict()

    return evaluated


def value(report, model, metric):
    return report["models"][model]["metrics"][metric]["value"]


def test_a_release(run):
    report, rows = run("release.md"), pd.read_csv(DATA / "fraud.csv.gz")
    caught = metrics.recall_score(rows["label"] == "fraud", rows["challenger"] >= 0.05)
    assert report["gates"][0]["value"] == pytest.approx(caught)
    assert report["verdict"] == "pass"


def test_a_scorecard(run):
    report, rows = run("scorecards.md"), pd.read_csv(DATA / "three_samples.csv.gz")
    later = rows[rows["sample"] == "out-of-time"]
    auc = metrics.roc_auc_score(later["outcome"] == "default", later["scorecard"])
    assert value(report, "scorecard", "gini") == pytest.approx(2 * auc - 1)
    assert len(report["models"]["scorecard"]["bands"]) == 10
    assert report["verdict"] == "pass"


def test_a_clinical_study(run):
    report, rows = run("clinical.md"), pd.read_csv(DATA / "clinical.csv.gz")
    auc = metrics.roc_auc_score(rows["sepsis"], rows["with_lactate"])
    assert value(report, "with_lactate", "roc_auc") == pytest.approx(auc)
    hospitals = report["models"]["with_lactate"]["across"]["groups"]
    assert (report["data"]["rows"], len(hospitals)) == (3000, 40)


def test_a_comparison_of_prompts(run):
    report = run("text-models.md")
    rows = pd.read_csv(DATA / "llm_answers.csv.gz", keep_default_na=False)
    synonyms = {"delivery": "shipping", "cancellation": "cancel", "billing.": "billing"}
    for prompt in ("old", "new"):
        answers = rows[f"{prompt}_answer"].str.strip().str.lower().replace(synonyms)
        expected = {
            "accuracy": (answers == rows["team"]).mean(),
            "coverage": (answers != "unsure").mean(),
            "invalid_rate": (~answers.isin([*rows["team"], "unsure"])).mean(),
        }
        found = {name: value(report, f"{prompt} prompt", name) for name in expected}
        assert found == pytest.approx(expected)
    assert report["verdict"] == "pass"


def test_several_labels_a_row(run, tmp_path):
    rng, names = np.random.default_rng(0), np.array(["billing", "refund", "login"])
    scores = rng.random((200, 3))
    truth = rng.random((200, 3)) < scores
    rows = pd.DataFrame(scores, columns=names).add_prefix("p_")
    rows["tags"] = ["|".join(names[row]) for row in truth]
    rows.to_csv(tmp_path / "tagged.csv", index=False)
    expected = metrics.f1_score(truth, scores >= [0.5, 0.3, 0.4], average="macro")
    assert value(run("multilabel.md"), "tagger", "f1_macro") == pytest.approx(expected)
