"""The allowances for a tuned threshold, for missed rows and for few misranked rows."""

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import average_precision_score, roc_auc_score

import reportgen
from tests.helpers import (
    blurred,
    config_for,
    ends,
    review,
    review_classes,
    simulated,
    simulated_classes,
)
from tests.oracles.textbook import Z, on_logit_scale, wilson

AT_SPECIFICITY = {"rule": "max_fpr", "value": 0.1}
TWO = {"old": {"score": "old"}, "m": {"score": "s"}}


@pytest.fixture(scope="module")
def rows():
    drawn = simulated(3, 1600, rate=0.5)
    return {"y": drawn["y"], "s": drawn["s"], "old": blurred(drawn["s"], 1, 0.8)}


@pytest.fixture(scope="module")
def tuned(rows):
    gates = [{"metric": "recall", "class": 0, "max_drop": 0.1, "bound": "interval"}]
    columns = rows | {"half": np.arange(1600) % 2}
    return review(columns, models=TWO, threshold=AT_SPECIFICITY, slices=["half"], gates=gates)


@pytest.fixture(scope="module")
def recalls(rows):
    """Of each model, in a plain bootstrap of the rows that picks its threshold again."""
    rng, draws = np.random.default_rng(0), {"old": [], "s": []}
    for _ in range(1500):
        picked = rng.integers(1600, size=1600)
        positive = rows["y"][picked] == 1
        for name, found in draws.items():
            scores = rows[name][picked]
            found.append(np.mean(scores[positive] > np.quantile(scores[~positive], 0.9)))
    return {name: np.array(found) for name, found in draws.items()}


def width(estimate):
    return estimate["high"] - estimate["low"]


def test_recall_at_a_specificity_varies_as_in_a_bootstrap_that_tunes_again(tuned, recalls):
    recall = tuned["models"]["m"]["metrics"]["recall"]
    assert recall["method"] == "bootstrap-tuned"
    assert width(recall) == pytest.approx(2 * Z * recalls["s"].std(), rel=0.15)


def test_so_does_the_difference_of_two_tuned_models(tuned, recalls):
    found, se = tuned["comparisons"]["m"]["recall"], (recalls["s"] - recalls["old"]).std()
    assert width(found) == pytest.approx(2 * Z * se, rel=0.2)
    assert (found["p_value"] < 0.05) == (found["low"] > 0)


def test_the_constrained_rate_keeps_the_doubt_about_new_rows(rows, tuned):
    found = tuned["models"]["m"]["metrics"]["specificity"]
    assert ends(found) == pytest.approx(wilson(found["value"], (rows["y"] == 0).sum()), abs=0.004)


def test_slices_and_gates_on_a_class_allow_for_tuning_too(tuned):
    half = tuned["models"]["m"]["slices"]["half"]["0"]
    recall = half["metrics"]["recall"]
    low, high = wilson(recall["value"], half["counts"]["1"])
    assert width(recall) > 1.1 * (high - low)
    [gated] = tuned["gated_differences"]
    specificity = tuned["comparisons"]["m"]["specificity"]
    assert gated["difference"]["method"] == "bootstrap-tuned"
    assert ends(gated["difference"]) == pytest.approx(ends(specificity))


def test_copies_of_a_row_in_its_cluster_add_nothing_to_a_tuned_interval(rows, tuned):
    copies = {name: np.repeat(each, 4) for name, each in (rows | {"id": np.arange(1600)}).items()}
    found = review(copies, labels={"cluster": "id"}, models=TWO, threshold=AT_SPECIFICITY)
    for read in (lambda r: r["models"]["m"]["metrics"], lambda r: r["comparisons"]["m"]):
        assert width(read(found)["recall"]) == pytest.approx(width(read(tuned)["recall"]), rel=0.15)
    assert found["comparisons"]["m"]["roc_auc"]["cautious_low"] == pytest.approx(
        tuned["comparisons"]["m"]["roc_auc"]["cautious_low"], abs=5e-4
    )


def test_a_gate_on_auc_allows_for_positives_that_the_sample_lacks():
    """Two models that agree on all 50 positives can still differ on 6% of them."""
    drawn = simulated(4, 100, rate=0.5)
    gates = [{"metric": "roc_auc", "max_drop": 0.05, "bound": "interval"}]
    report = review(drawn | {"old": drawn["s"]}, models=TWO, gates=gates)
    found, [gate] = report["comparisons"]["m"]["roc_auc"], report["gates"]
    # One row that moves from the top to the bottom takes its whole share of the pairs with it.
    scarcer = np.bincount(drawn["y"]).min()
    assert found["cautious_low"] == pytest.approx(np.log(0.025) / scarcer, rel=0.1)
    assert (found["low"], gate["tested"], gate["passed"]) == (0, found["cautious_low"], False)


@pytest.mark.parametrize("lost", [3, 10, 30])
def test_the_cautious_bound_on_lost_positives_is_near_the_exact_binomial_one(lost):
    """The baseline is perfect, so the drop in AUC is the share of positives sent to the bottom."""
    labels = np.repeat([1, 0], 500)
    old = np.append(np.linspace(0.6, 0.9, 500), np.linspace(0.1, 0.4, 500))
    new = np.where(np.arange(1000) < lost, 0.01, old)
    found = review({"y": labels, "old": old, "s": new}, models=TWO)["comparisons"]["m"]["roc_auc"]
    exact = stats.binomtest(lost, 500).proportion_ci().high
    assert found["low"] == pytest.approx(found["value"] - Z * found["se"])
    assert -found["low"] < exact < -found["cautious_low"] < exact + 1 / 500


def test_the_cautious_bound_of_a_macro_average_rests_on_the_rarest_class():
    drawn = simulated_classes(5, 600, strength=0.5)  # weak, so that each class spans the ranks
    model = {"scores": "p_{class}"}
    report = review_classes(drawn, models={"old": model, "m": model})
    sizes = sorted(report["data"]["counts"].values())
    found = report["comparisons"]["m"]
    worst_row = (1 / sizes[0] + 1 / (600 - sizes[-1])) / 3
    assert found["roc_auc_macro"]["cautious_low"] == pytest.approx(
        np.log(0.025) * worst_row, rel=0.15
    )
    recall = found["recall_macro"]
    unseen = stats.binomtest(0, sizes[0]).proportion_ci().high / 3
    assert unseen < -recall["cautious_low"] < 1.6 * unseen


def test_the_cautious_bound_of_ap_is_the_cost_of_the_negatives_that_a_sample_can_lack():
    drawn = simulated(7, 5000, rate=0.1)
    found = review(drawn | {"old": drawn["s"]}, models=TWO)["comparisons"]["m"]
    y, s = np.append(drawn["y"], 0), np.append(drawn["s"], 1)
    none, most = (
        average_precision_score(y, s, sample_weight=np.append(np.ones(5000), rows))
        for rows in (0, -np.log(0.025))
    )
    assert found["average_precision"]["cautious_low"] == pytest.approx(most - none, rel=0.03)


@pytest.mark.parametrize("rows", [1, 40])
def test_a_gated_slice_of_one_class_among_many_shows_nothing(rows):
    drawn, column = simulated_classes(5), np.full(300, "rest")
    column[np.flatnonzero(drawn["y"] == "a")[:rows]] = "one"
    model = {"scores": "p_{class}"}
    gate = {"metric": "recall", "max_drop": 0.01, "slice": "g", "bound": "interval"}
    report = review_classes(drawn | {"g": column}, models={"old": model, "m": model}, gates=[gate])
    assert not next(each for each in report["gates"] if each["slice_value"] == "one")["passed"]


def test_a_perfect_f1_in_clusters_can_be_gated_and_saved():
    rows = {"y": list("abc") * 100, "p": list("abc") * 100, "c": np.arange(300) // 5}
    gates = [{"metric": "f1", "min": 0.8, "bound": "interval"}]
    config = config_for(
        rows, labels={"cluster": "c"}, positive_label=None, models={"m": {"prediction": "p"}}
    )
    result = reportgen.evaluate(config | {"gates": gates})._result
    assert type(result.estimate("m", "f1_macro").low) is float  # numpy's cannot be serialised
    assert result.model_dump(mode="json")["gates"][0]["passed"] is True


def test_auc_with_few_misranked_rows_takes_students_t():
    drawn = simulated(6, 1000, rate=0.04, auc=0.96)
    positive, scores = drawn["y"] == 1, drawn["s"]
    found, auc = review(drawn)["models"]["m"]["metrics"]["roc_auc"], roc_auc_score(positive, scores)
    outranks = scores[positive][:, None] > scores[~positive]
    parts = np.concatenate(
        [((outranks.mean(axis) - auc) / outranks.shape[1 - axis]) ** 2 for axis in (0, 1)]
    )
    t = stats.t.ppf(0.975, 2.3 * parts.sum() ** 2 / (parts**2).sum())
    se = np.sqrt(sum(outranks.mean(a).var(ddof=1) / outranks.shape[1 - a] for a in (0, 1)))
    assert found["se"] == pytest.approx(se)
    assert ends(found) == pytest.approx(on_logit_scale(auc, t * se))
