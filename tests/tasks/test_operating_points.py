import numpy as np
import pytest
from sklearn import metrics as oracle

from reportgen.core.weights import WeightedCounts
from reportgen.metrics.partial_roc import partial_auc
from reportgen.metrics.tally import ScoreCounts
from tests.helpers import (
    blurred,
    ends,
    metrics_of,
    refusal,
    review,
    review_classes,
    simulated,
    simulated_classes,
)

CAUGHT = {"metric": "recall", "threshold": {"rule": "max_fpr", "value": 0.05}}
TOP = {"metric": "precision", "threshold": {"rule": "capacity", "value": 0.2}}
EARLY = {"metric": "roc_auc", "max_fpr": 0.1}
OWN = {"caught": CAUGHT, "top": TOP, "early": EARLY}


def expected(y, s, w=None):
    fpr, recall, _ = oracle.roc_curve(y, s, sample_weight=w, drop_intermediate=False)
    lowest = min(each for each in s if (s >= each).sum() <= len(s) // 5)
    return {
        "caught": recall[fpr <= 0.05].max(),
        "top": oracle.precision_score(y, s >= lowest, sample_weight=w),
        "early": oracle.roc_auc_score(y, s, sample_weight=w, max_fpr=0.1),
    }


def own_values(metrics):
    return {name: metrics[name]["value"] for name in OWN}


def test_values_with_ties_and_weights_in_all_rows_and_in_each_slice():
    rows = simulated(0)
    y, s, w = rows["y"], rows["s"].round(2), np.random.default_rng(0).lognormal(size=400)
    columns = {
        "y": y,
        "s": s,
        "w": w,
        "g": np.where(y & (np.arange(400) < 20), "c", ["a", "b"] * 200),
    }
    found = review(columns, labels={"weight": "w"}, metrics=OWN, slices="g")
    assert own_values(metrics_of(found)) == pytest.approx(expected(y, s, w))
    slices, inside = found["models"]["m"]["slices"]["g"], columns["g"] == "a"
    own = expected(y[inside], s[inside], w[inside])
    assert own_values(slices["a"]["metrics"]) == pytest.approx(own)
    assert slices["c"]["metrics"]["caught"]["reason"] == "one-class"


def test_a_reversed_score_and_a_fixed_threshold():
    rows = simulated(1)
    y, s = rows["y"], rows["s"]
    own = OWN | {"strict": {"metric": "ppv", "threshold": 0.2}}
    models = {"m": {"score": "s", "score_for": 0}}
    found = metrics_of(review({"y": y, "s": 1 - s}, models=models, metrics=own))
    assert own_values(found) == pytest.approx(expected(y, s))
    assert found["strict"]["value"] == pytest.approx(oracle.precision_score(y, 1 - s <= 0.2))
    assert (1 - s <= found["top"]["threshold"]).sum() == 80


def test_partial_auc_has_averages():
    rows = simulated_classes(0)
    each = [oracle.roc_auc_score(rows["y"] == c, rows[f"p_{c}"], max_fpr=0.1) for c in "abc"]
    found = metrics_of(review_classes(rows, metrics={"early": EARLY}))
    assert found["early_macro"]["value"] == pytest.approx(np.mean(each))


def test_the_influence_on_partial_auc_is_its_derivative():
    def statistic(table):
        return partial_auc(
            0.3, ScoreCounts(-np.arange(5.0), *map(WeightedCounts.unweighted, table))
        )

    table = np.array([[4.0, 3, 0, 5, 2], [0, 2, 1, 6, 11]])
    steps = 1e-6 * np.eye(10).reshape(10, 2, 5)
    found = statistic(table)
    slopes = [(statistic(table + step).value - found.value) / 1e-6 for step in steps]
    assert np.append(found.on_positives, found.on_negatives) == pytest.approx(slopes, abs=1e-6)


def test_the_interval_and_the_paired_test_match_a_bootstrap_of_the_rows():
    rows, rng = simulated(2, rows=3000, rate=0.7), np.random.default_rng(2)
    y, scores = rows["y"], {"m": rows["s"], "n": blurred(rows["s"], 2)}

    def caught(at, s):
        return np.mean(s[at][y[at] == 1] > np.quantile(s[at][y[at] == 0], 0.95))

    resamples = rng.integers(3000, size=(500, 3000))
    old, new = (np.array([caught(at, s) for at in resamples]) for s in scores.values())
    models = {name: {"score": name} for name in scores}
    found = review({"y": y} | scores, models=models, metrics={"caught": CAUGHT})
    assert ends(metrics_of(found)["caught"]) == pytest.approx(
        np.quantile(old, [0.025, 0.975]), abs=0.015
    )
    assert found["comparisons"]["n"]["caught"]["se"] == pytest.approx(np.std(new - old), rel=0.2)


def test_a_gate_needs_enough_negatives_to_find_the_threshold():
    rows = {"y": [1] * 50 + [0] * 15, "s": np.linspace(1, 0, 65)}
    gates = [{"metric": "caught", "min": 0.5}, {"metric": "caught", "min": 0.5, "min_cases": 15}]
    found = review(rows, metrics={"caught": CAUGHT}, gates=gates)["gates"]
    assert [gate["outcome"] for gate in found] == ["not_shown", "met"]
    assert found[1]["counts"] == {"counted": 50, "rows": 50}


def test_unscored_negatives_could_use_up_the_false_alarms():
    rows = simulated(3)
    rows["s"][np.flatnonzero(rows["y"] == 0)[:30]] = np.nan
    [gate] = review(rows, metrics={"caught": CAUGHT}, gates=[{"metric": "caught", "min": 0.2}])[
        "gates"
    ]
    assert (gate["outcome"], gate["worst"]) == ("not_shown", 0)


@pytest.mark.parametrize(
    ("own", "message"),
    [
        ({"metric": "recall", "max_fpr": 0.1}, "max_fpr goes with `metric: roc_auc`"),
        ({"metric": "brier", "threshold": 0.3}, "not a metric of the four counts"),
        (TOP | {"threshold": {"rule": "capacity", "value": 1.5}}, "a share of them"),
        (TOP | {"threshold": "cost"}, "needs costs"),
        (TOP | {"threshold": {"rule": "youden", "tune_on": {"y": 1}}}, "top-level threshold"),
        (TOP | {"higher_is_better": False}, "a higher precision is better"),
    ],
)
def test_refusals(own, message):
    assert message in refusal(simulated(0, rows=40), metrics={"own": own})


def test_many_classes_have_no_threshold():
    models = {"m": {"scores": "p_{class}"}}
    problem = refusal(
        simulated_classes(0), positive_label=None, models=models, metrics={"top": TOP}
    )
    assert "needs two classes" in problem
