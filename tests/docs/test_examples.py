"""Each example shows what configs/README.md says that it shows."""

import json

import pytest

import reportgen
from tests.helpers import ROOT, cli


def example(name):
    return reportgen.evaluate(ROOT / f"configs/{name}.yaml").to_dict()


@pytest.mark.parametrize(
    ("name", "verdict"),
    [
        ("breast_cancer", "none"),
        ("digits", "none"),
        ("multilabel", "pass"),
        ("churn", "none"),
        ("release", "pass"),
        ("clinical", "pass"),
        ("loans_zh", "pass"),
    ],
)
def test_a_sound_example_has_no_error(name, verdict):
    report = example(name)
    assert report["verdict"] == verdict
    assert "fail" not in {item["status"] for item in report["checklist"].values()}


def test_the_release_saves_more_than_the_last_and_keeps_its_gates():
    previous = example("release")["previous"]
    assert previous["models"]["challenger"]["saved"]["value"] > 0
    assert (previous["test_set"], previous["loosened"]) == ("other", [])


def test_the_classic_mistakes_are_all_found():
    assert {finding["code"] for finding in example("mistakes")["findings"]} >= {
        "positive-label-assumed",
        "accuracy-trap",
        "hard-labels-as-scores",
        "scores-inverted",
        "imbalance",
        "threshold-default",
    }


def test_both_planted_segments_are_discovered():
    found = [(each["kind"], each["name"]) for each in example("segments")["segments"]]
    assert found == [
        ("regression", "channel is marketplace and region is south"),
        ("weakness", "category is shoes and delivery_days ≥ 5"),
    ]


def test_the_half_year_is_quiet_until_its_incident(tmp_path):
    options = ("--as-of", "2026-07-06", "--out", tmp_path, "--format", "json")
    assert cli("monitor", ROOT / "configs/monitoring.yaml", *options).exit_code == 1
    alerts = json.loads((tmp_path / "report.json").read_bytes())["monitor"]["alerts"]
    assert min(alert["period"] for alert in alerts) == "2026-W25"


def test_repeated_cross_validation_counts_each_patient_once():
    report = example("cross_validation")
    assert (report["data"]["rows"], report["data"]["clusters"]) == (1200, 300)
    assert report["models"]["forest"]["folds"]["count"] == 20


def test_the_scorecard_ranks_well_and_understates_defaults():
    report = example("scorecard_zh")
    assert {gate["metric"] for gate in report["gates"] if not gate["passed"]} == {
        "observed_expected"
    }
    assert "miscalibrated" in {finding["code"] for finding in report["findings"]}
    assert [band["name"] for band in report["models"]["申请评分卡"]["bands"]] == list("GFEDCBA")


def test_of_three_samples_only_the_boosted_model_is_overfitted():
    report = example("three_samples")
    assert report["verdict"] == "pass"
    assert [f["model"] for f in report["findings"] if f["code"] == "overfit"] == ["boosted"]


def test_the_new_prompt_passes_and_is_worse_on_refunds():
    report = example("llm_answers")
    changes = report["models"]["new prompt"]["class_changes"]
    worse = [each["label"] for each in changes if each["difference"]["outcome"] == "worse"]
    assert (report["verdict"], worse) == ("pass", ["refund"])
