import numpy as np
import pytest
from sklearn.metrics import recall_score

import reportgen
from reportgen.checks.gates.apply import apply_gates
from reportgen.checks.registry import CheckContext
from reportgen.result.data import Binning
from reportgen.result.report import Result
from tests.helpers import (
    blurred,
    config_for,
    from_counts,
    refusal,
    review,
    review_classes,
    simulated,
    simulated_classes,
)

# Recall is 0.8, with Wilson's interval from 0.670 to 0.888. FPR is 0.1.
ROWS = from_counts(40, 10, 10, 90)
PAIR = {"old": {"score": "s"}, "new": {"score": "new"}}


def challenged(rows=600, noise=0.3):
    columns = simulated(0, rows=rows)
    return columns | {"new": blurred(columns["s"], 0, noise), "g": np.tile(["a", "b"], rows // 2)}


@pytest.mark.parametrize(
    ("gate", "verdict"),
    [
        ({"metric": "recall", "min": 0.8}, "pass"),
        ({"metric": "recall", "min": 0.8001}, "fail"),
        ({"metric": "recall", "min": 0.66, "bound": "interval"}, "pass"),
        ({"metric": "recall", "min": 0.68, "bound": "interval"}, "fail"),
        ({"metric": "fpr", "max": 0.1}, "pass"),
        ({"metric": "fpr", "max": 0.15, "bound": "interval"}, "fail"),
        ({"metric": "recall", "min": 0.85, "class": 0}, "pass"),
        ({"metric": "recall", "min": 0.85, "class": 1}, "fail"),
    ],
)
@pytest.mark.parametrize("intervals", ["on", "off"])
def test_limits(gate, verdict, intervals):
    assert review(ROWS, gates=[gate], intervals=intervals)["verdict"] == verdict


def test_an_undefined_value_never_passes():
    result = review(from_counts(0, 5, 0, 5), gates=[{"metric": "precision", "min": 0}])
    [gate] = result["gates"]
    assert (gate["value"], gate["reason"], gate["passed"]) == (None, "nothing-flagged", False)


def test_a_slice_gate_holds_in_every_value_and_lists_those_it_skips():
    parts = [from_counts(18, 2, 2, 18), from_counts(10, 10, 2, 18), from_counts(0, 2, 0, 2)]
    rows = {name: np.concatenate([part[name] for part in parts]) for name in ("y", "s")}
    rows["g"] = np.repeat(["good", "bad", "tiny"], [40, 40, 4])
    gate = {"metric": "recall", "min": 0.6, "slice": "g", "min_rows": 30}
    result = review(rows, gates=[gate])
    found = {each["slice_value"]: (each["value"], each["passed"]) for each in result["gates"]}
    assert found == {"good": (0.9, True), "bad": (0.5, False)}
    assert [each["slice_value"] for each in result["skipped_slices"]] == ["tiny"]
    assert review(rows, gates=[gate | {"min": 0, "min_rows": 100}])["verdict"] == "fail"


def test_a_stated_baseline_is_not_gated():
    def gated(**settings):
        gates = [{"metric": "recall", "min": 0.1}]
        return [
            g["model"] for g in review(challenged(), models=PAIR, gates=gates, **settings)["gates"]
        ]

    assert (gated(), gated(baseline="old")) == (["old", "new"], ["new"])


@pytest.mark.parametrize(
    ("metric", "end", "sign"), [("roc_auc", "cautious_low", -1), ("brier", "high", 1)]
)
def test_max_drop_on_the_interval_is_a_non_inferiority_test(metric, end, sign):
    rows = challenged(noise=0.6)
    difference = review(rows, models=PAIR)["comparisons"]["new"][metric]
    drop, at_worst = sign * difference["value"], sign * difference[end]
    assert 0 < drop < at_worst
    gates = [
        {"metric": metric, "max_drop": limit, "bound": bound}
        for bound in ("value", "interval")
        for limit in (drop * 0.99, drop * 1.01, at_worst * 1.01)
    ]
    passed = [each["passed"] for each in review(rows, models=PAIR, gates=gates)["gates"]]
    assert passed == [False, True, True, False, False, True]


@pytest.mark.parametrize("label", [1, 0])
def test_max_drop_within_a_class_and_a_slice(label):
    rows = challenged(noise=1.5)
    gates = [{"metric": "recall", "max_drop": 0.5, "slice": "g", "class": label}]
    found = {g["slice_value"]: g["value"] for g in review(rows, models=PAIR, gates=gates)["gates"]}

    def recall(column, value):
        inside = rows["g"] == value
        return recall_score(rows["y"][inside], rows[column][inside] >= 0.5, pos_label=label)

    assert found == pytest.approx({each: recall("new", each) - recall("s", each) for each in "ab"})


def test_among_many_classes_a_bare_name_means_the_configured_average():
    rows = {"y": list("aaaabbcc"), "p": list("aaaabaaa")}
    gates = [{"metric": "recall", "min": 0.6}, {"metric": "recall", "min": 0.6, "class": "b"}]
    settings = {"models": {"m": {"prediction": "p"}}, "gates": gates}
    found = {
        average: [g["value"] for g in review_classes(rows, average=average, **settings)["gates"]]
        for average in ("macro", "micro")
    }
    assert found == {"macro": [0.5, 0.5], "micro": [0.625, 0.5]}


@pytest.mark.parametrize(
    ("settings", "verdict"),
    [
        ({}, "none"),
        ({"fail_on": "error"}, "fail"),
        ({"gates": [{"metric": "recall", "min": 0.1}]}, "fail"),
        ({"gates": [{"metric": "recall", "min": 0.1}], "fail_on": "never"}, "pass"),
        ({"gates": [{"metric": "recall", "min": 0.9}], "fail_on": "never"}, "fail"),
        ({"fail_on": "error", "acknowledge": {"hard-labels-as-scores": "Known."}}, "pass"),
        ({"fail_on": "warning", "acknowledge": {"hard-labels-as-scores": "Known."}}, "fail"),
    ],
)
def test_findings_and_the_verdict(settings, verdict):
    result = review(ROWS | {"s": ROWS["s"].round()}, **settings)
    assert result["verdict"] == verdict
    [finding] = [each for each in result["findings"] if each["code"] == "hard-labels-as-scores"]
    assert finding["acknowledged"] == ("Known." if "acknowledge" in settings else None)


@pytest.mark.parametrize(
    ("rows", "settings", "cause"),
    [
        (ROWS, {"gates": [{"metric": "f1_macro", "min": 0.5}]}, "Write f1"),
        (ROWS, {"gates": [{"metric": "f1", "min": 0.5, "class": "cat"}]}, "'cat'"),
        (ROWS | {"s": ROWS["s"] * 9}, {"gates": [{"metric": "ece", "max": 1}]}, "probabilities"),
        (
            simulated_classes(0),
            {"models": {"m": {"scores": "p_{class}"}}, "gates": [{"metric": "fpr", "max": 0.5}]},
            "needs two classes",
        ),
    ],
)
def test_a_gate_that_the_data_cannot_serve_is_refused(rows, settings, cause):
    assert cause in refusal(rows, positive_label=None, **settings)


@pytest.mark.parametrize(
    ("metric", "error"), [("roc_auc", 0.001), ("gini", 0.002), ("average_precision", 0.004)]
)
def test_the_error_of_binned_scores_decides_no_gate(metric, error):
    config = config_for(simulated(0, 400))
    value = reportgen.evaluate(config).metrics()[f"m/{metric}"]
    gates = [{"metric": metric, "min": value + times * error} for times in (-1.1, -0.9, 0.9, 1.1)]
    result = Result.model_validate(reportgen.evaluate(config | {"gates": gates}).to_dict())
    binning = Binning(bins=1000, roc_auc_error=0.001, average_precision_error=0.004)
    binned = result.replacing(data=result.data.replacing(binning=binning))
    found, _ = apply_gates(CheckContext(binned, result.config))
    assert [gate.reason or gate.outcome for gate in found] == [
        "met",
        "scores-binned",
        "scores-binned",
        "not_met",
    ]
