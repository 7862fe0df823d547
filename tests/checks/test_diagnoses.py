"""Mistakes in predictions and thresholds: each gets its one finding, and sound data gets none."""

from graphlib import TopologicalSorter

import numpy as np
import pytest

import reportgen
from reportgen.checks.registry import CHECKS, MANY_CLASSES, Evidence, Link, check
from reportgen.checks.verdict import judge
from tests.helpers import (
    config_for,
    from_counts,
    review,
    review_classes,
    simulated,
    simulated_classes,
)

GOOD, CLASSES = simulated(0, rows=1000), simulated_classes(0, rows=600)
Y, S = GOOD["y"], GOOD["s"]
SAID = (S >= 0.5).astype(int)
TOP = np.array(list("abc"))[np.argmax([CLASSES[f"p_{name}"] for name in "abc"], axis=0)]
SHIFTED = np.array([{"a": "b", "b": "c", "c": "a"}[name] for name in TOP])
SHIFTED_SCORES = {"p_a": CLASSES["p_c"], "p_b": CLASSES["p_a"], "p_c": CLASSES["p_b"]}
ALONE = {"m": {"prediction": "p"}}
BOTH = {"m": {"score": "s", "prediction": "p"}}
BOTH_OF_MANY = {"m": {"scores": "p_{class}", "prediction": "p"}}
USUAL = {"imbalance", "threshold-default", "average-unstated"}


def diagnoses(result):
    return {each["code"] for each in result["findings"] if each["severity"] != "info"} - USUAL


def facts(result, code):
    [finding] = [each for each in result["findings"] if each["code"] == code]
    assert "{" not in finding["message"]
    return finding["facts"]


def every(step):
    return np.arange(1000) % step == 0


@pytest.mark.parametrize(
    ("changes", "settings", "expected"),
    [
        ({"p": SAID}, {"models": BOTH}, None),
        ({"p": 1 - SAID}, {"models": ALONE}, "predictions-inverted"),
        ({"p": 1 - SAID}, {"models": BOTH}, "predictions-inverted"),
        ({"p": SAID, "s": 1 - S}, {"models": BOTH}, "scores-inverted"),
        ({"p": 1 - SAID, "s": 1 - S}, {"models": BOTH}, "scores-inverted"),
        ({"s": 1 - S}, {}, "scores-inverted"),
        ({"s": 1 - S / 4}, {}, "scores-inverted"),
        ({"p": SAID, "s": 1 - S / 4}, {"models": BOTH}, "scores-inverted"),
        ({"p": SAID, "s": 0.5 + abs(S - 0.5)}, {"models": BOTH}, "score-is-confidence"),
        ({"p": SAID | every(10)}, {"models": BOTH}, "prediction-contradicts-score"),
        ({"p": SAID ^ every(100)}, {"models": BOTH}, None),
        ({"p": Y}, {"models": ALONE}, "too-good-to-be-true"),
        ({"p": Y}, {"models": BOTH}, "too-good-to-be-true"),
        ({"p": Y ^ every(100)}, {"models": ALONE}, None),
        ({}, {"threshold": 50}, "threshold-off-scale"),
        ({"s": 100 * S}, {"threshold": 50}, None),
        ({"s": 300 + 550 * S}, {"threshold": 0.5}, "threshold-off-scale"),
        ({"s": 100 * S}, {"threshold": 0.5}, "threshold-off-scale"),
        ({"s": np.log(S / (1 - S))}, {"threshold": 50}, "threshold-off-scale"),
        ({"s": np.log(S / (1 - S))}, {"threshold": 0.1}, None),
    ],
)
@pytest.mark.parametrize("language", ["en", "zh"])
def test_one_mistake_of_two_classes_gets_one_finding(changes, settings, expected, language):
    result = review(GOOD | changes, language=language, **settings)
    assert diagnoses(result) == {expected} - {None}


@pytest.mark.parametrize(
    ("changes", "models", "expected"),
    [
        ({"p": TOP}, BOTH_OF_MANY, None),
        ({"p": SHIFTED}, ALONE, "predictions-permuted"),
        ({"p": SHIFTED}, BOTH_OF_MANY, "predictions-permuted"),
        ({"p": TOP} | SHIFTED_SCORES, BOTH_OF_MANY, "score-columns-swapped"),
        ({"p": SHIFTED} | SHIFTED_SCORES, BOTH_OF_MANY, "score-columns-swapped"),
        (
            {"p": np.where(every(3)[:600], SHIFTED, TOP)},
            BOTH_OF_MANY,
            "prediction-contradicts-score",
        ),
        ({"p": CLASSES["y"]}, ALONE, "too-good-to-be-true"),
    ],
)
def test_one_mistake_of_many_classes_gets_one_finding(changes, models, expected):
    assert diagnoses(review_classes(CLASSES | changes, models=models)) == {expected} - {None}


def test_inverted_predictions_give_their_mcc():
    rows = from_counts(20, 40, 110, 10)
    result = review(rows | {"p": rows["s"].round().astype(int)}, models=ALONE)
    expected = (20 * 10 - 110 * 40) / np.sqrt(130 * 60 * 120 * 50)
    assert facts(result, "predictions-inverted")["mcc"] == pytest.approx(expected)


def test_permuted_predictions_give_the_pairing():
    times = [45, 5, 40, 10, 50]
    rows = {"y": np.repeat(list("aabbc"), times), "p": np.repeat(list("baabc"), times)}
    assert facts(review_classes(rows, models=ALONE), "predictions-permuted") == {
        "classes": ["a", "b"],
        "answers": ["b", "a"],
        "before": pytest.approx(0.15),
        "after": pytest.approx(0.85),
    }


def test_a_weak_models_errors_are_no_permutation_though_they_form_a_chain():
    """Ten rows in 40 go to the next class, and the rest anywhere else."""
    labels = np.repeat(np.arange(77), 40)
    answers = (labels + np.tile([1] * 10 + list(range(2, 32)), 77)) % 77
    rows = {"y": [f"c{n}" for n in labels], "p": [f"c{n}" for n in answers]}
    assert "prediction_swap" not in review_classes(rows, models=ALONE)["models"]["m"]


def test_contradictions_are_counted_at_the_kindest_threshold():
    # Flagging 0.9 contradicts 12 + 15 predictions; the 40 rows at 0.5 may go either way.
    times = [50, 12, 20, 20, 15, 60]
    rows = {
        "y": np.repeat([1, 1, 1, 0, 0, 0], times),
        "s": np.repeat([0.9, 0.9, 0.5, 0.5, 0.1, 0.1], times),
        "p": np.repeat([1, 0, 1, 0, 1, 0], times),
    }
    assert facts(review(rows, models=BOTH), "prediction-contradicts-score")["rows"] == 27


@pytest.mark.parametrize("other", [300 + 550 * S, np.log(S / (1 - S))])
def test_a_baseline_must_not_inherit_a_threshold_of_another_scale(other):
    def found(**own):
        models = {"old": {"score": "other", **own}, "new": {"score": "s"}}
        result = review(GOOD | {"other": other}, models=models, threshold=0.35)
        return [
            each["model"] for each in result["findings"] if each["code"] == "threshold-off-scale"
        ]

    assert found() == ["old"]
    assert found(threshold=float(np.median(other))) == []


def test_an_echo_does_not_pass_its_item_and_returns_when_its_cause_is_acknowledged():
    settings = {"threshold": 50, "fail_on": "warning"}
    assert review(GOOD, **settings)["checklist"]["confusion_matrix"]["status"] == "not_applicable"
    result = review(GOOD, acknowledge={"threshold-off-scale": "Switched off."}, **settings)
    assert "class-never-predicted" in diagnoses(result)
    assert result["verdict"] == "fail"


def test_one_model_explains_nothing_about_another():
    models = {"m": {"score": "s", "threshold": 50}, "shy": {"score": "s", "threshold": 1}}
    findings = review(GOOD, models=models)["findings"]
    assert [each["model"] for each in findings if each["code"] == "accuracy-trap"] == ["shy"]


@pytest.mark.parametrize(("clusters", "is_found"), [(19, True), (20, False)])
def test_few_clusters(clusters, is_found):
    result = review(GOOD | {"site": np.arange(1000) % clusters}, labels={"cluster": "site"})
    assert ("few-clusters" in diagnoses(result)) == is_found


def test_every_cause_and_echo_is_a_check():
    linked = {link.code for each in CHECKS.values() for link in (*each.echoes, *each.explains)}
    assert linked <= CHECKS.keys()


def test_no_circle_of_checks_explains_itself_away():
    """Two checks may explain each other if exactly one of the links has a condition."""
    links = {(link.code, code): link for code, each in CHECKS.items() for link in each.echoes}
    links |= {(code, link.code): link for code, each in CHECKS.items() for link in each.explains}
    graph = TopologicalSorter()
    for (cause, echo), link in links.items():
        if reverse := links.get((echo, cause)):
            assert bool(link.when) != bool(reverse.when)
        if not (reverse and link.when):
            graph.add(echo, cause)
    assert next(graph.static_order())  # a circle raises CycleError


@pytest.mark.parametrize(("rows", "expected"), [(400, {"too-good-to-be-true"}), (120, set())])
def test_a_copy_of_many_small_classes(rows, expected):
    labels = np.arange(rows) % 20
    found = diagnoses(review_classes({"y": labels, "p": labels}, models=ALONE))
    assert found == expected | {"few-examples"}


def test_probabilities_are_called_off_even_when_a_graver_finding_explains_it():
    result = review({"y": Y, "s": 1 - S})
    assert diagnoses(result) == {"scores-inverted"}
    assert result["conclusions"]["models"]["m"]["calibration"] == "off"


@pytest.mark.parametrize(
    ("declared", "expected"),
    [
        ({}, {"scores-inverted", "new"}),
        ({"echoes": ["scores-inverted"]}, {"scores-inverted"}),
        ({"echoes": [Link("scores-inverted", when=lambda *_: False)]}, {"scores-inverted", "new"}),
        ({"explains": ["scores-inverted", "accuracy-trap", "miscalibrated"]}, {"new"}),
        ({"tasks": MANY_CLASSES}, {"scores-inverted"}),
    ],
)
def test_a_new_check_declares_its_tasks_and_echoes(declared, expected):
    result = reportgen.evaluate(config_for(GOOD | {"s": 1 - S}))._result
    check("new", item=None, severity="error", **declared)(lambda _: iter([Evidence("m")]))
    try:
        codes = {finding.code for finding in judge(result, result.config).findings}
    finally:
        del CHECKS["new"]
    assert codes & {"scores-inverted", "new", "accuracy-trap", "miscalibrated"} == expected
