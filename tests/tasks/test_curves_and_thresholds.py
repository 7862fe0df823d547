"""Bands and tuned thresholds, against the same thing done again on each bootstrap of the rows."""

import numpy as np
import pytest
from scipy import stats

from tests.helpers import ends, review, simulated
from tests.oracles.definitions import BETA, COSTS, of_cells, sweep
from tests.oracles.resampling import redrawn
from tests.oracles.textbook import wilson_with_error

TAILS = [0.025, 0.975]


@pytest.fixture(scope="module")
def sweeps(two):
    return sweep(two.labels == 1, two.scores, redrawn(two.weights))


def assert_band(band, curve_at):
    """Away from the ends, where the report's imagined rows widen it on purpose."""
    x, low, high = (np.array(band[key]) for key in ("x", "low", "high"))
    middle = (x > 0.1) & (x < 0.8)
    expected = np.quantile([curve_at(each) for each in x[middle]], TAILS, axis=1)
    errors = (np.array([low, high])[:, middle] - expected) / (expected[1] - expected[0])
    assert middle.sum() > 15
    assert np.abs(errors).max() < 0.25
    assert np.abs(errors.mean(axis=1)).max() < 0.08
    assert abs(np.mean(errors[1] - errors[0])) < 0.07


def at_first(reached, values):
    return values[np.arange(len(values)), reached.argmax(axis=1)]


def test_the_band_of_the_roc_curve(two, sweeps):
    _, tp, fp = sweeps
    recall, fpr = tp / tp[:, -1:], fp / fp[:, -1:]
    assert_band(two.model["curves"]["roc"]["band"], lambda x: at_first(fpr >= x, recall))


def test_the_band_of_the_pr_curve(two, sweeps):
    _, tp, fp = sweeps
    recall, precision = tp / tp[:, -1:], tp / np.maximum(tp + fp, 1e-300)
    assert_band(two.model["curves"]["pr"]["band"], lambda x: at_first(recall >= x, precision))


@pytest.mark.parametrize(
    ("threshold", "merit"),
    [
        ({"rule": "youden"}, lambda at: at["balanced_accuracy"]),
        ({"rule": "f_beta"}, lambda at: at["f_beta"]),
        ({"rule": "cost"}, lambda at: -at["cost"]),
        ({"rule": "min_recall", "value": 0.8}, lambda at: at["recall"] >= 0.8),
        ({"rule": "max_fpr", "value": 0.2}, lambda at: at["recall"] * (at["fpr"] <= 0.2)),
    ],
    ids=["youden", "f_beta", "cost", "min_recall", "max_fpr"],
)
def test_the_interval_of_a_tuned_threshold(two, sweeps, threshold, merit):
    cuts, tp, fp = sweeps[0], sweeps[1][:1500], sweeps[2][:1500]
    with np.errstate(invalid="ignore"):
        picks = cuts[
            np.nanargmax(merit(of_cells(tp, tp[:, -1:] - tp, fp, fp[:, -1:] - fp)), axis=1)
        ]
    rows = {"y": two.labels, "s": two.scores, "w": two.weights}
    report = review(rows, labels={"weight": "w"}, threshold=threshold, beta=BETA, costs=COSTS)
    low, high = ends(report["models"]["m"]["threshold"])
    # The picks crowd on a few scores, so each end is judged by the share of picks beyond it.
    assert max(np.mean(picks < low), np.mean(picks > high)) < 0.05
    assert min(np.mean(picks <= low), np.mean(picks >= high)) > 0.008


def test_the_interval_of_a_capacitys_cut_is_that_of_an_order_statistic():
    rows = simulated(0, rows=2000)
    report = review(rows, threshold={"rule": "capacity", "value": 400})
    low, high = ends(report["models"]["m"]["threshold"])
    flagged = [np.sum(rows["s"] >= cut) for cut in (high, low)]
    # The report tries a grid of cuts, which are about ten rows apart this far from its own.
    assert flagged == pytest.approx(stats.binom.interval(0.95, 2000, 0.2), abs=12)


def test_each_rules_line_holds_the_interval_at_its_own_cut(two, sweeps):
    cuts, tp, fp = sweeps
    for rule in ("youden", "f_beta", "break_even", "min_recall", "max_fpr"):
        line = two.model["thresholds"][rule]
        place = np.flatnonzero(cuts >= line["value"])[-1]
        found, false = tp[:, place], fp[:, place]
        draws = of_cells(found, tp[:, -1] - found, false, fp[:, -1] - false)
        accuracy = line["metrics"]["accuracy"]
        low, high = wilson_with_error(accuracy["value"], draws["accuracy"].std())
        assert accuracy["method"] == "bootstrap-tuned"
        assert accuracy["low"] < low + 0.002
        assert accuracy["high"] > high - 0.002
