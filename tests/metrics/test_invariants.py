"""What must hold for every metric, and what is undefined."""

import numpy as np
import pytest

from reportgen.metrics.registry import built_in_metrics
from tests.helpers import metrics_of, review, review_classes, simulated, simulated_classes, values

TASKS = pytest.mark.parametrize(
    ("rows", "run"),
    [(simulated(0, rows=90), review), (simulated_classes(0, rows=90), review_classes)],
    ids=["binary", "multiclass"],
)


def all_numbers(result):
    return [each[end] for each in metrics_of(result).values() for end in ("value", "low", "high")]


def taken(rows, which):
    return {name: column[which] for name, column in rows.items()}


@TASKS
def test_order_is_irrelevant(rows, run):
    shuffled = taken(rows, np.random.default_rng(0).permutation(90))
    assert all_numbers(run(shuffled)) == pytest.approx(all_numbers(run(rows)), abs=1e-12)


@TASKS
def test_a_weight_of_two_is_the_row_twice_and_of_zero_no_row(rows, run):
    times = np.arange(90) % 3
    weighted = run(rows | {"w": times}, labels={"weight": "w"})
    repeated = run(taken(rows, np.repeat(np.arange(90), times)))
    assert values(metrics_of(weighted)) == pytest.approx(values(metrics_of(repeated)), abs=1e-12)


@TASKS
def test_a_count_stands_for_rows_in_the_intervals_too(rows, run):
    times = 1 + np.arange(90) % 3
    counted = run(rows | {"n": times}, labels={"count": "n"})
    repeated = run(taken(rows, np.repeat(np.arange(90), times)))
    assert counted["data"]["rows"] == 180
    assert all_numbers(counted) == pytest.approx(all_numbers(repeated), abs=1e-9)


@TASKS
def test_scaling_all_weights_changes_no_interval(rows, run):
    weights = np.random.default_rng(0).lognormal(size=90)
    small, large = (run(rows | {"w": weights * k}, labels={"weight": "w"}) for k in (1, 1000))
    assert all_numbers(small) == pytest.approx(all_numbers(large), abs=1e-9)


@TASKS
def test_every_interval_holds_its_value_and_keeps_to_the_range(rows, run):
    for name, each in metrics_of(run(rows)).items():
        metric = built_in_metrics()[name]
        assert metric.lowest <= each["low"] <= each["value"] <= each["high"] <= metric.highest, name


def test_a_score_for_the_other_class_gives_the_same_metrics():
    rows = simulated(2)
    models = {"m": {"score": "s", "score_for": 0}}
    mirrored = review(rows | {"s": 1 - rows["s"]}, models=models, threshold=0.7)
    assert all_numbers(mirrored) == pytest.approx(
        all_numbers(review(rows, threshold=0.3)), abs=1e-9
    )


@pytest.mark.parametrize(
    ("y", "s", "reasons"),
    [
        ([1, 0, 0], [0.4, 0.3, 0.2], {"precision": "nothing-flagged"}),
        ([1, 0, 0], [0.9, 0.8, 0.7], {"npv": "everything-flagged"}),
        (
            [0, 0, 0],
            [0.9, 0.3, 0.2],
            {"recall": "no-positives", "average_precision": "no-positives", "roc_auc": "one-class"},
        ),
        ([1, 0, 0], [1, 1, 0], {"roc_auc": "hard-labels", "average_precision": "hard-labels"}),
        ([1, 0, 0], [3, -1, 2], dict.fromkeys(["brier", "log_loss", "ece"], "not-probabilities")),
    ],
)
def test_undefined_is_null_with_its_cause(y, s, reasons):
    found = metrics_of(review({"y": y, "s": s}, classes=[1, 0]))
    assert {name: found[name] for name in reasons} == {
        name: {"value": None, "reason": reason} for name, reason in reasons.items()
    }


def test_a_class_with_no_rows_is_left_out_of_the_averages():
    columns = {"y": ["a", "b"], "p_a": [0.8, 0.1], "p_b": [0.1, 0.8], "p_c": [0.1, 0.1]}
    found = values(metrics_of(review_classes(columns, classes=["a", "b", "c"])))
    assert found["f1_macro"] == 1
    assert found["roc_auc_macro"] == 1
