"""A review against the last release's report, and gates on a fall from it or from a sample."""

import hashlib
import json
import math
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from scipy import stats

import reportgen
from tests.helpers import (
    ROOT,
    cli,
    config_for,
    from_counts,
    refusal,
    review,
    simulated,
    simulated_classes,
)

THEN, NOW = from_counts(80, 20, 30, 270), from_counts(120, 80, 40, 360)
FALL = {"metric": "recall", "max_drop": 0.25, "against": "previous"}
CLASSES = {"positive_label": None, "models": {"m": {"scores": "p_{class}"}}}


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def released(rows=THEN, **settings):
    reportgen.evaluate(config_for(rows, **settings)).write("last", "json")
    return "last/report.json"


def outcome(report):
    [gate] = report["gates"]
    return gate["outcome"], gate["reason"]


def in_two_regions(rows):
    return rows | {"g": np.resize(["a", "b"], len(rows["y"]))}


@pytest.mark.parametrize("level_then", [0.95, 0.8])
def test_the_difference_has_newcombe_s_interval_at_today_s_level(level_then):
    report = review(NOW, previous=released(intervals={"level": level_then}))
    then, now = (
        stats.binomtest(*each).proportion_ci(method="wilson") for each in ((80, 100), (120, 200))
    )
    change = report["previous"]["models"]["m"]["recall"]
    assert (change["value"], change["outcome"]) == (pytest.approx(-0.2), "worse")
    expected = (
        -0.2 - math.hypot(0.6 - now.low, then.high - 0.8),
        -0.2 + math.hypot(now.high - 0.6, 0.8 - then.low),
    )
    error = 1e-9 if level_then == 0.95 else 0.004
    assert (change["low"], change["high"]) == pytest.approx(expected, abs=error)


def test_it_is_the_model_of_the_earlier_page_1_that_counts():
    models = {"best": {"score": "y"}, "shipped": {"score": "s"}}
    last = released(models=models, gates=[{"metric": "recall", "min": 0.5, "model": "shipped"}])
    previous = review(NOW, previous=last)["previous"]
    assert previous["earlier"]["model"] == "shipped"
    assert previous["earlier"]["sha256"] == hashlib.sha256(Path(last).read_bytes()).hexdigest()


@pytest.mark.parametrize(
    ("rows", "expected"), [(THEN, "same"), (THEN | {"s": THEN["s"] * 0.9}, "alike"), (NOW, "other")]
)
def test_whether_the_test_set_is_the_same(rows, expected):
    assert review(rows, previous=released())["previous"]["test_set"] == expected


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({}, ("met", None)),
        ({"max_drop": 0.19}, ("not_met", None)),
        ({"bound": "interval"}, ("not_shown", "too-few-rows")),
        ({"min_cases": 150}, ("not_shown", "too-few-rows")),  # the earlier report had 100
        ({"metric": "fpr", "max_drop": 0}, ("met", None)),
        ({"class": 0, "max_drop": 0}, ("met", None)),
    ],
)
def test_a_gate_on_the_fall(changes, expected):
    assert outcome(review(NOW, previous=released(), gates=[FALL | changes])) == expected


def test_unscored_rows_count_against_the_fall():
    rows = NOW | {"s": np.where(np.arange(600) < 30, np.nan, NOW["s"])}
    report = review(rows, previous=released(), gates=[FALL | {"max_drop": 0.3}])
    assert outcome(report) == ("not_shown", "rows-missing")
    assert report["gates"][0]["worst"] == pytest.approx(90 / 200 - 0.8)


def test_a_slice_is_compared_with_itself_and_a_new_one_is_not_shown():
    last = released(in_two_regions(THEN), slices=["g"])
    rows = NOW | {"g": np.resize(["a", "c"], 600)}
    gates = review(rows, previous=last, gates=[FALL | {"slice": "g"}])["gates"]
    assert {gate["slice_value"]: (gate["value"], gate["reason"]) for gate in gates} == {
        "a": (pytest.approx(-0.2), None),
        "c": (None, "not-in-previous"),
    }


@pytest.mark.parametrize(
    ("metric", "then", "now", "reason"),
    [
        ("f_beta", {"beta": 1}, {"beta": 2}, "defined-otherwise"),
        ("own", {"formula": "tp / (tp + fn)"}, {"formula": "tp / (tp + fp)"}, "defined-otherwise"),
        ("own", {"formula": "tp / (tp + fn)"}, {"formula": "tp/(tp+fn)", "name": "Ours"}, None),
        (
            "own",
            {"formula": "fpr"},
            {"formula": "fpr", "higher_is_better": False},
            "defined-otherwise",
        ),
    ],
)
def test_a_metric_is_compared_only_if_it_is_defined_alike(metric, then, now, reason):
    if metric == "own":
        then, now = ({"metrics": {"own": each}} for each in (then, now))
    gate = FALL | {"metric": metric, "max_drop": 0.9}
    report = review(NOW, previous=released(**then), gates=[gate], **now)
    assert report["previous"]["models"]["m"][metric].get("reason") == reason
    assert outcome(report) == ("not_shown" if reason else "met", reason)


def test_a_function_is_never_taken_for_the_same():
    metrics = {"own": {"function": lambda labels, outputs: float(np.mean(outputs))}}
    report = review(NOW, previous=released(metrics=metrics), metrics=metrics)
    assert report["previous"]["models"]["m"]["own"]["reason"] == "function-not-recorded"


def test_an_average_over_other_classes_is_not_compared():
    rows = simulated_classes(0)
    report = review(rows, previous=released(rows, **CLASSES), average_without=["a"], **CLASSES)
    changes = report["previous"]["models"]["m"]
    assert (changes["f1_macro"]["reason"], changes["accuracy"]["value"]) == ("defined-otherwise", 0)


def test_page_1_tells_of_another_column_of_labels():
    config = config_for(NOW | {"churn": NOW["y"]}, labels={"column": "churn"}, previous=released())
    [page] = reportgen.evaluate(config).write("out", "md")
    assert "The labels were “y” and are “churn”" in page.read_text("utf-8")


def test_a_total_cost_is_not_compared_across_test_sets():
    costs = {"costs": {"false_positive": 1, "false_negative": 5}}
    last = released(**costs)
    assert review(THEN, previous=last, **costs)["previous"]["models"]["m"]["cost"]["value"] == 0
    assert review(NOW, previous=last, **costs)["previous"]["models"]["m"]["cost"]["value"] is None


def test_a_pooled_value_is_not_compared_with_one_of_all_rows():
    rows = THEN | {"g": np.arange(len(THEN["y"])) % 3}
    now = review(rows, previous=released(), across={"column": "g", "pool": "mean"})
    assert now["previous"]["models"]["m"]["roc_auc"]["reason"] == "defined-otherwise"


def test_another_question_is_refused():
    assert "positive class" in refusal(NOW, previous=released(), positive_label=0)
    assert "binary task" in refusal(simulated_classes(0), previous=released(), **CLASSES)
    last = released(simulated_classes(0, shares=[0.25] * 4), **CLASSES)
    assert "other classes" in refusal(simulated_classes(0), previous=last, **CLASSES)


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ({"previous": "gone.pdf"}, "there is no file"),
        ({"previous": "."}, "is a folder"),
        ({"previous": ROOT / "README.md"}, "not a report"),
        ({"gates": [FALL]}, "Name its report in `previous`"),
        ({"gates": [FALL | {"against": "train"}]}, "{sample: NAME}"),
        ({"gates": [FALL | {"against": {"sample": "train"}}]}, "needs `samples`"),
        ({"gates": [FALL | {"max_drop": None, "min": 0.5}]}, "only applies to max_drop"),
    ],
)
def test_what_cannot_be_compared_is_refused(settings, said):
    assert said in refusal(NOW, **settings)


def test_the_last_release_is_not_overwritten():
    with pytest.raises(reportgen.ReportgenError, match="`previous` names"):
        reportgen.evaluate(config_for(NOW, previous=released())).write("last", "html")


RECALL = {"metric": "recall", "min": 0.5}
SLICED = RECALL | {"slice": "g"}


@pytest.mark.parametrize(
    ("then", "now", "how"),
    [
        (RECALL, RECALL | {"metric": "sensitivity", "min": 0.6, "bound": "interval"}, None),
        (RECALL | {"level": "warning"}, RECALL | {"model": "m", "class": 1}, None),
        (RECALL, RECALL | {"min_cases": 20}, None),
        (RECALL, {"metric": "recall", "max": 0.9}, "dropped"),
        (RECALL, RECALL | {"class": 0}, "dropped"),
        (RECALL, RECALL | {"min": 0.4}, "limit"),
        ({"metric": "fpr", "max": 0.2}, {"metric": "fpr", "max": 0.3}, "limit"),
        (RECALL, RECALL | {"level": "warning"}, "amber"),
        (RECALL, RECALL | {"min_cases": 5}, "min_cases"),
        (RECALL | {"min": 0.99}, RECALL | {"min": 0.99, "min_cases": 50}, "min_cases"),
        (RECALL | {"bound": "interval"}, RECALL, "bound"),
        (SLICED, RECALL, "other_rows"),
        (SLICED, SLICED | {"min_rows": 500}, "other_rows"),
    ],
)
def test_a_gate_that_asks_less_is_found(then, now, how):
    last = released(in_two_regions(THEN), gates=[then])
    report = review(in_two_regions(NOW), previous=last, gates=[now])
    assert [each["how"] for each in report["previous"]["loosened"]] == ([[how]] if how else [])
    assert ("gates-loosened" in {each["code"] for each in report["findings"]}) == bool(how)


@pytest.mark.parametrize(
    ("settings", "how"),
    [
        ({"labels": {"where": {"g": "a"}}}, "other_rows"),
        ({"intervals": {"level": 0.8}}, "bound"),
        ({"beta": 2}, "redefined"),
        ({"models": {name: {"score": "s"} for name in "mn"}, "baseline": "m"}, None),
    ],
)
def test_other_settings_can_loosen_a_gate(settings, how):
    gates = [{"metric": "f_beta", "min": 0.5, "bound": "interval"}]
    report = review(in_two_regions(NOW), previous=released(gates=gates), gates=gates, **settings)
    assert [each["how"] for each in report["previous"]["loosened"]] == ([[how]] if how else [])


def test_a_segment_that_was_redrawn_is_other_rows():
    gates = [RECALL | {"slice": "key"}]
    last = released(in_two_regions(THEN), segments={"key": {"g": "a"}}, gates=gates)
    for value, how, reason in (("a", [], None), ("b", [["other_rows"]], "not-in-previous")):
        now = {"segments": {"key": {"g": value}}, "gates": [*gates, FALL | {"slice": "key"}]}
        report = review(in_two_regions(NOW), previous=last, **now)
        assert [each["how"] for each in report["previous"]["loosened"]] == how
        assert report["gates"][1]["reason"] == reason


def test_another_expected_prevalence_redefines_a_gate_on_calibration():
    gates = [RECALL, {"metric": "brier", "max": 0.2}]
    report = review(NOW, previous=released(gates=gates), gates=gates, expected_prevalence=0.01)
    [loosened] = report["previous"]["loosened"]
    assert (loosened["gate"], loosened["how"]) == (1, ["redefined"])


def test_a_gate_that_now_spares_the_new_model_is_found():
    now = {"models": {name: {"score": "s"} for name in "mn"}, "baseline": "m"}
    report = review(NOW, previous=released(gates=[RECALL]), gates=[RECALL | {"model": "m"}], **now)
    assert report["previous"]["loosened"][0]["how"] == ["other_models"]


@pytest.mark.parametrize("intervals", ["on", "off"])
def test_render_and_verify_need_no_earlier_file(intervals):
    last = Path(released(gates=[RECALL]))
    pl.DataFrame(NOW).write_csv("now.csv")
    config = config_for(NOW, labels={"file": "now.csv"}, previous=last, gates=[FALL])
    reportgen.evaluate(config | {"intervals": intervals}).write("out", "json")
    assert cli("verify", "out/report.json").stdout.startswith("Verified:")

    forged = json.loads(Path("out/report.json").read_bytes())
    forged["previous"]["earlier"]["config"]["gates"], forged["previous"]["loosened"] = [], []
    Path("forged.json").write_text(json.dumps(forged))
    assert "previous/earlier/config/gates" in cli("verify", "forged.json").stdout

    last.unlink()
    checked = cli("verify", "out/report.json")
    assert (checked.exit_code, "previous/earlier" in checked.stdout) == (0, True)
    for language, title in (("en", "Since the last release"), ("zh", "与上一版本相比")):
        cli("render", "out/report.json", "--format", "html,md", "--language", language)
        assert title in Path("out/report.html").read_text("utf-8")
    printed = cli("render", "out/report.json", "--format", "md").stdout
    assert "from 0.800 to 0.600" in " ".join(printed.split())
    assert "1 gate was dropped or loosened" in Path("out/report.md").read_text("utf-8")


# A fall from another sample.

SAMPLES = {"samples": {"column": "part", "judge": "test"}}
SINCE_TRAINING = FALL | {"against": {"sample": "Train"}}


def parts(train=THEN, test=NOW):
    rows = {key: np.concatenate([train[key], test[key]]) for key in "ys"}
    return rows | {"part": np.repeat(["train", "test"], [len(train["y"]), len(test["y"])])}


def test_a_fall_from_a_sample():
    report = review(parts(), gates=[SINCE_TRAINING | {"min": 0.7}], **SAMPLES)
    assert [(gate["kind"], gate["value"], gate["outcome"]) for gate in report["gates"]] == [
        ("min", pytest.approx(0.6), "not_met"),
        ("max_drop", pytest.approx(-0.2), "met"),
    ]


def test_the_other_sample_needs_its_cases_too():
    report = review(parts(train=from_counts(2, 4, 30, 270)), gates=[SINCE_TRAINING], **SAMPLES)
    assert outcome(report) == ("not_shown", "too-few-rows")


@pytest.mark.parametrize(("column", "reason"), [("s", "rows-missing"), ("y", "labels-not-random")])
def test_what_the_other_sample_lacks_counts_at_its_best(column, reason):
    train = THEN | {column: np.where(np.arange(400) < 60, np.nan, THEN[column])}
    report = review(parts(train), gates=[SINCE_TRAINING | {"max_drop": 0.1}], **SAMPLES)
    assert outcome(report) == ("not_shown", reason)
    [gate] = report["gates"]
    assert (gate["value"], gate["worst"]) == pytest.approx((0.6 - 0.5, 0.6 - 0.8))


def test_a_sample_of_a_few_rows_is_not_given_away():
    report = review(parts(train=simulated(1, rows=4, rate=0.5)), gates=[SINCE_TRAINING], **SAMPLES)
    assert "against_value" not in report["gates"][0]
    assert report["gated_cases"][0]["against"]["estimate"]["value"] is None
