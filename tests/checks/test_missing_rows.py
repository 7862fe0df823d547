"""A gate holds on every row, whatever the outputs and the labels that are missing.

The oracle tries every way to fill the gaps, and measures each with scikit-learn.
"""

from functools import partial
from itertools import product

import numpy as np
import polars as pl
import pytest
from sklearn import metrics

from tests.helpers import blurred, from_counts, review, review_classes, simulated, simulated_classes
from tests.prepare.test_answers import ANSWERS, engine, finding  # noqa: F401

PAIR = {"old": {"score": "t"}, "m": {"score": "s"}}
TAGS = {"task": "multilabel", "positive_label": None, "labels": {"split": "|"}}


def bound(report, kind="min", at=0):
    return report["gated_cases"][at]["unscored"][kind]["worst"]["value"]


def over_labels(report, kind="min"):
    return report["gated_cases"][0]["unlabelled"][kind]["value"]


def blanked(values, rows):
    return [None if at in rows else each for at, each in enumerate(np.asarray(values).tolist())]


def filled(values, rows, choices):
    """Every way to put the choices in those rows."""
    for chosen in product(choices, repeat=len(rows)):
        whole = np.array(values)
        whole[list(rows)] = chosen
        yield whole


def at_half(metric):
    return lambda y, s, **weights: metric(y, s >= 0.5, **weights)


OF_TWO_CLASSES = {
    "recall": at_half(metrics.recall_score),
    "precision": at_half(metrics.precision_score),
    "mcc": at_half(metrics.matthews_corrcoef),
    "roc_auc": metrics.roc_auc_score,
    "average_precision": metrics.average_precision_score,
}


@pytest.mark.parametrize("name", OF_TWO_CLASSES)
@pytest.mark.parametrize("is_weighted", [False, True])
def test_the_worst_of_two_classes(name, is_weighted):
    rows = simulated(1, rows=80)
    gaps = [*np.flatnonzero(rows["y"])[:2], np.flatnonzero(rows["y"] == 0)[0]]
    rows["w"] = np.where(is_weighted & (rows["y"] == 0), 2.5, 1.0)
    oracle = partial(OF_TWO_CLASSES[name], sample_weight=rows["w"])
    settings = {"gates": [{"metric": name, "min": 0.1}], "labels": {"weight": "w"}}
    report = review(rows | {"s": blanked(rows["s"], gaps)}, **settings)
    assert bound(report) == pytest.approx(
        min(oracle(rows["y"], s) for s in filled(rows["s"], gaps, [-2, -1, 2]))
    )
    report = review(rows | {"y": blanked(rows["y"], gaps)}, **settings)
    least = min(oracle(y, rows["s"]) for y in filled(rows["y"], gaps, [0, 1]))
    assert least - 0.002 < over_labels(report) <= least + 1e-4


@pytest.mark.parametrize(
    ("name", "oracle"),
    [
        ("f1_macro", partial(metrics.f1_score, average="macro")),
        ("precision_weighted", partial(metrics.precision_score, average="weighted")),
        ("precision_micro", partial(metrics.precision_score, average="micro")),
        ("accuracy", metrics.accuracy_score),
        ("mcc", metrics.matthews_corrcoef),
    ],
)
def test_the_worst_of_many_classes(name, oracle):
    rows, gaps = simulated_classes(2, rows=150), [0, 1, 2]
    said = np.array([*"abc"])[np.argmax([rows[f"p_{c}"] for c in "abc"], axis=0)]
    gates = [{"metric": name, "min": 0.1}]
    least = min(oracle(rows["y"], each) for each in filled(said, gaps, "abc"))
    unscored = review_classes(rows | {"p_a": blanked(rows["p_a"], gaps)}, gates=gates)
    blank = review_classes({"y": rows["y"], "p": blanked(said, gaps)}, gates=gates, models=ANSWERS)
    for report in (unscored, blank):
        assert least - 0.002 < bound(report) <= least + 1e-6
    least = min(oracle(each, said) for each in filled(rows["y"], gaps, "abc"))
    report = review_classes(rows | {"y": blanked(rows["y"], gaps)}, gates=gates)
    assert least - 0.004 < over_labels(report) <= least + 1e-6


def tagged(seed, rows=90):
    rng = np.random.default_rng(seed)
    true = rng.random((rows, 2)) < 0.5
    scores = 0.35 * true + 0.65 * rng.random((rows, 2))
    names = ["|".join(np.array(["a", "b"])[each]) for each in true]
    return true, scores, {"y": names, "p_a": scores[:, 0], "p_b": scores[:, 1]}


@pytest.mark.parametrize(
    ("name", "oracle"),
    [
        ("f1_macro", at_half(partial(metrics.f1_score, average="macro"))),
        ("precision_micro", at_half(partial(metrics.precision_score, average="micro"))),
        ("subset_accuracy", at_half(metrics.accuracy_score)),
        ("roc_auc_macro", metrics.roc_auc_score),
        ("roc_auc_micro", partial(metrics.roc_auc_score, average="micro")),
    ],
)
def test_the_worst_of_several_classes_to_a_row(name, oracle):
    (true, scores, rows), gaps = tagged(3), [0, 1]
    settings = TAGS | {"gates": [{"metric": name, "min": 0.1}]}
    report = review_classes(rows | {"p_a": blanked(rows["p_a"], gaps)}, **settings)
    choices = list(product([-1, 2], repeat=2))
    assert bound(report) == pytest.approx(
        min(oracle(true, s) for s in filled(scores, gaps, choices))
    )
    report = review_classes(rows | {"y": ["NA", "NA", *rows["y"][2:]]}, **settings)
    least = min(oracle(y, scores) for y in filled(true, gaps, list(product([0, 1], repeat=2))))
    assert least - 0.002 < over_labels(report) <= least + 1e-4


def test_brier_has_a_worst_case_and_log_loss_has_none():
    rows = simulated(4)
    gates = [{"metric": "brier", "max": 0.5}, {"metric": "log_loss", "max": 5}]
    report = review(rows | {"s": blanked(rows["s"], [0])}, gates=gates)
    worst = max(metrics.brier_score_loss(rows["y"], s) for s in filled(rows["s"], [0], [0, 1]))
    assert bound(report, "max") == pytest.approx(worst)
    assert [gate["reason"] for gate in report["gates"]] == [None, "rows-missing"]
    report = review(rows | {"y": blanked(rows["y"], [0])}, gates=gates[1:])
    worst = max(metrics.log_loss(y, rows["s"]) for y in filled(rows["y"], [0], [0, 1]))
    assert over_labels(report, "max") == pytest.approx(worst)


def test_ks_gains_nothing_from_gaps_that_turn_the_ranking_over():
    rows = simulated(5, rows=1000)
    lost = rows | {"s": blanked(rows["s"], range(900))}
    assert not review(lost, gates=[{"metric": "ks", "min": 0.3}])["gates"][0]["passed"]


def test_the_gaps_of_both_models_count_against_a_limit_on_the_drop():
    rows = from_counts(90, 10, 10, 90)
    lost = rows | {"t": blanked(rows["s"], [98, 99]), "s": blanked(rows["s"], [0])}
    settings = {"models": PAIR, "gates": [{"metric": "recall", "max_drop": 0.02, "model": "m"}]}
    [gate] = review(lost, **settings)["gates"]
    assert (gate["value"], gate["worst"]) == (0, pytest.approx(-0.03))
    assert review(lost, acknowledge={"rows-unscored": "Known."}, **settings)["gates"][0]["passed"]


def test_a_missing_label_is_the_same_for_both_models():
    rows = from_counts(90, 10, 10, 90)
    gates = [{"metric": "recall", "max_drop": 0.01, "model": "m"}]
    lost = rows | {"t": rows["s"], "y": blanked(rows["y"], range(95, 100))}
    assert review(lost, models=PAIR, gates=gates)["gates"][0]["passed"]


def test_the_interval_is_that_of_all_the_rows():
    rows, gates = (
        from_counts(380, 20, 0, 100),
        [{"metric": "recall", "min": 0.93, "bound": "interval"}],
    )
    [whole] = review(rows, gates=gates)["gates"]
    [gate] = review(rows | {"s": blanked(rows["s"], range(380, 400))}, gates=gates)["gates"]
    assert (gate["passed"], gate["worst"]) == (False, pytest.approx(whole["tested"]))


def test_another_model_changes_no_gate_nor_the_threshold():
    rows = simulated(6, rows=600)
    rows |= {"t": blurred(rows["s"], 6), "g": np.arange(600) % 3, "age": np.arange(600) / 7}
    gates = [
        {"metric": "recall", "min": 0.5, "bound": "interval"},
        {"metric": "roc_auc", "min": 0.5, "slice": "g"},
        {"metric": "accuracy", "min": 0.5, "slice": "age"},
        {"metric": "selection_ratio", "min": 0.5, "slice": "g"},
    ]
    settings = {"models": PAIR, "threshold": {"rule": "youden"}}
    settings |= {"gates": [gate | {"model": "m"} for gate in gates]}
    settings |= {"fairness": {"groups": ["g"], "favourable": 1}}
    gaps = set(np.flatnonzero((rows["g"] == 0) | (rows["s"] < 0.2) | (rows["age"] < 9)))
    whole, lost = (
        review(each, **settings) for each in (rows, rows | {"t": blanked(rows["t"], gaps)})
    )
    assert sorted(map(str, lost["gates"])) == sorted(map(str, whole["gates"]))
    assert lost["models"]["m"]["threshold"] == whole["models"]["m"]["threshold"]
    assert (lost["verdict"], finding(lost, "rows-unscored")["model"]) == (whole["verdict"], "old")


def test_a_group_cannot_become_the_reference_by_losing_its_refusals():
    scores = [0.9] * 80 + [0.1] * 20 + [0.9] * 45 + [0.1] * 5 + [None] * 50
    rows = {"y": [1, 0] * 100, "s": scores, "g": ["a"] * 100 + ["b"] * 100}
    gates = [{"metric": "selection_ratio", "min": 0.8, "slice": "g"}]
    found = review(rows, gates=gates, fairness={"groups": ["g"], "favourable": 1})["gates"]
    assert [(g["slice_value"], g.get("worst")) for g in found] == [
        ("a", None),
        ("b", pytest.approx(45 / 80)),
    ]


def test_psi_counts_the_unscored_rows_in_the_worst_bin():
    scores = np.tile(np.repeat([0.2, 0.8], 100), 2)
    rows = {"y": [1, 0] * 300, "s": [*scores, *[None] * 200], "part": ["old"] * 200 + ["new"] * 400}
    samples = {"column": "part", "judge": "new", "reference": "old"}
    [gate] = review(rows, samples=samples, gates=[{"metric": "psi", "max": 0.1}])["gates"]
    assert (gate["value"], gate["passed"]) == (0, False)
    assert gate["worst"] >= 0.25 * np.log(3) - 1e-9


def test_a_sentinel_is_no_hit():
    rows = from_counts(70, 30, 10, 90)
    rows["s"][70:100] = 999
    [gate] = review(rows, gates=[{"metric": "recall", "min": 0.8}], fail_on="never")["gates"]
    assert (gate["value"], gate["worst"], gate["passed"]) == (1, pytest.approx(0.7), False)


def test_a_row_that_the_model_s_file_lacks_is_unscored_and_an_empty_answer_is_invalid():
    answers = pl.DataFrame({"id": [0, 1, 2], "p": ["1", "0", None]})
    models = {"m": {"file": answers, "prediction": "p"}}
    report = review({"id": range(4), "y": [1, 0, 0, 1]}, labels={"id": "id"}, models=models)
    values = {name: each["value"] for name, each in report["models"]["m"]["metrics"].items()}
    assert (report["data"]["account"]["unscored"], values["fpr"]) == (1, 0.5)
    assert values["invalid_rate"] == values["selection_rate"] == pytest.approx(1 / 3)


def test_invented_tags_and_a_class_with_no_true_row_are_false_alarms():
    def precisions(said, **settings):
        rows = {"y": ["a", "a", "a", "b"], "p": said}
        found = review(rows, models=ANSWERS, **TAGS | settings)["models"]["m"]["metrics"]
        return [
            found[name]["value"] for name in ("precision_micro", "precision_macro", "recall_macro")
        ]

    assert precisions(["a|x|z", "a", "a|x", "b|w"]) == pytest.approx([0.5, 0.5, 1])
    assert precisions(["a|c", "a", "a", "b"], classes=[*"abc"]) == pytest.approx([0.8, 2 / 3, 1])
    assert precisions(["a", "a", "a", "b"], classes=[*"abc"]) == [1, 1, 1]


@pytest.mark.parametrize(
    ("gate", "model"),
    [
        ({"metric": "top_2_accuracy", "min": 0.5}, {}),
        ({"metric": "precision", "class": "c", "min": 0.3, "bound": "interval"}, {}),
        ({"metric": "roc_auc_macro", "max_drop": 0.1}, {}),
        ({"metric": "f1", "class": "b", "max_drop": 0.3}, {}),
        ({"metric": "brier", "max": 0.6, "slice": "g"}, {}),
        ({"metric": "coverage", "min": 0.5}, {"abstain": {"below": 0.5}}),
    ],
)
def test_a_few_gaps_cost_a_sound_model_little(gate, model):
    rows = simulated_classes(7, rows=400) | {"g": np.arange(400) % 2, "c": np.arange(400) // 4}
    rows |= {"p_a": blanked(rows["p_a"], [0, 1]), "y": blanked(rows["y"], [1, 2])}
    models = dict.fromkeys(("old", "m"), {"scores": "p_{class}"} | model)
    settings = {"models": models, "top_k": 2, "labels": {"cluster": "c"}}
    report = review_classes(rows, gates=[gate | {"model": "m"}], **settings)
    assert all(each["passed"] for each in report["gates"])
    assert report["gated_cases"][0]["unscored"]
