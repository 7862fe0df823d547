"""Payoffs, formulas and functions, against numpy, scikit-learn and values worked by hand."""

import json
from itertools import product

import numpy as np
import polars as pl
import pytest
from scipy import stats
from sklearn.metrics import f1_score, log_loss, recall_score, roc_auc_score

import reportgen
from reportgen.sources import limits
from tests.helpers import (
    blurred,
    cli,
    config_for,
    ends,
    from_counts,
    metrics_of,
    refusal,
    review,
    review_classes,
    simulated,
    simulated_classes,
)

SAVED = {"saved": {"payoff": {"tp": "0.3 * amount - 15", "fp": -15}, "name": "Money saved"}}
TWO = {"models": {"old": {"score": "old"}, "m": {"score": "s"}}, "threshold": 0.4}
ANSWERS = {"models": {"m": {"prediction": "p"}}, "positive_label": None}


def with_amounts(rows=600, seed=0):
    rng, columns = np.random.default_rng([seed, 9]), simulated(seed, rows)
    return columns | {
        "old": blurred(columns["s"], seed),
        "amount": rng.lognormal(5, 0.7, rows).round(2),
        "w": rng.uniform(0.5, 2, rows),
        "g": rng.choice(["a", "b"], rows),
        "c": np.arange(rows) // 3,
    }


def worth(columns, is_flagged):
    return is_flagged * (0.3 * columns["amount"] * columns["y"] - 15)


def outcome(report):
    [gate] = report["gates"]
    return gate["outcome"], gate.get("reason")


@pytest.fixture(params=["in memory", "past memory"])
def engine(request, monkeypatch):
    if request.param == "past memory":
        monkeypatch.setattr(limits, "MAX_ROWS_IN_MEMORY", 10)


@pytest.mark.usefixtures("engine")
def test_a_payoff_is_a_weighted_mean_with_its_total_in_slices_and_differences():
    columns = with_amounts()
    report = review(columns, labels={"weight": "w"}, metrics=SAVED, slices=["g"], **TWO)
    old, new = (worth(columns, columns[name] >= 0.4) for name in ("old", "s"))
    weight, found = columns["w"], metrics_of(report)["saved"]
    mean = np.average(new, weights=weight)
    assert found["value"] == pytest.approx(mean)
    assert found["total"] == pytest.approx(new @ weight)
    se = np.linalg.norm(weight * (new - mean)) / weight.sum()
    assert found["se"] == pytest.approx(se, rel=5e-3)
    assert ends(found) == pytest.approx((mean - 1.96 * se, mean + 1.96 * se), abs=0.7 * se)
    change = report["comparisons"]["m"]["saved"]
    assert change["value"] == pytest.approx(np.average(new - old, weights=weight))
    assert (change["p_value"] < 0.05) == (change["low"] > 0)
    inside = columns["g"] == "a"
    in_slice = report["models"]["m"]["slices"]["g"]["a"]["metrics"]["saved"]
    assert in_slice["total"] == pytest.approx(new[inside] @ weight[inside])


def test_the_difference_is_tested_row_by_row():
    columns = with_amounts(6000)
    old, new = (worth(columns, columns[name] >= 0.4) for name in ("old", "s"))
    change = review(columns, metrics=SAVED, **TWO)["comparisons"]["m"]["saved"]
    paired = stats.ttest_rel(new, old).confidence_interval()
    assert ends(change) == pytest.approx(paired, abs=0.2 * change["se"])


@pytest.mark.usefixtures("engine")
def test_copies_in_one_cluster_are_worth_one_row():
    columns = with_amounts(400) | {"c": np.arange(400)}
    copied = {name: np.repeat(values, 4) for name, values in columns.items()}
    once = metrics_of(review(columns, metrics=SAVED, threshold=0.4))["saved"]
    report = review(copied, labels={"cluster": "c"}, metrics=SAVED, threshold=0.4)
    assert ends(metrics_of(report)["saved"]) == pytest.approx(ends(once), abs=0.2 * once["se"])


def test_a_costly_outcome_that_no_row_had_still_widens_the_interval():
    found = metrics_of(review(from_counts(50, 0, 0, 50), metrics={"x": {"payoff": {"fn": -100}}}))
    assert found["x"]["value"] == 0
    assert found["x"]["low"] == pytest.approx(-100 * 1.96**2 / 100, rel=0.01)


@pytest.mark.usefixtures("engine")
def test_a_cost_matrix_charges_an_invalid_answer_as_the_worst_mistake():
    columns = {
        "y": ["none"] * 10 + ["mild"] * 5 + ["severe"] * 5,
        "p": ["none"] * 9 + ["severe"] + ["mild"] * 5 + ["severe"] * 2 + ["mild", "none", "eh"],
        "days": [None] * 15 + [1, 1, 4, 1, 90],
    }
    harm = {"severe": {"mild": "-days", "none": -50}, "none": {"severe": -2}}
    found = metrics_of(review(columns, metrics={"harm": {"payoff": harm}}, **ANSWERS))["harm"]
    assert (found["total"], found["value"]) == (-2 - 4 - 50 - 90, -146 / 20)


@pytest.mark.usefixtures("engine")
@pytest.mark.parametrize("payoff", [SAVED["saved"]["payoff"], {"fn": -40, "fp": -15}])
def test_the_rule_payoff_finds_the_best_threshold_and_allows_for_it(payoff):
    columns = with_amounts()
    gain = worth(columns, True) if "tp" in payoff else np.where(columns["y"], 40, -15)
    best = max(columns["s"], key=lambda cut: gain[columns["s"] >= cut].sum())
    settings = TWO | {"metrics": {"x": {"payoff": payoff}}}
    report = review(columns, **settings | {"threshold": "payoff"})
    model = report["models"]["m"]
    assert model["threshold"]["value"] == best
    assert model["threshold"]["low"] < best < model["threshold"]["high"]
    given = metrics_of(review(columns, **settings | {"threshold": best}))["x"]
    assert model["metrics"]["x"]["low"] < given["low"]
    assert report["comparisons"]["m"]["x"]["method"] == "bootstrap-tuned"
    totals = model["sweep"]["payoffs"]["x"]
    assert totals[1 + model["sweep"]["cuts"].index(best)] == pytest.approx(given["total"])
    assert max(totals) == pytest.approx(given["total"])


@pytest.mark.usefixtures("engine")
@pytest.mark.parametrize(("room", "expected"), [(-1e-6, "met"), (1e-6, "not_shown")])
def test_an_unscored_row_gets_the_answer_that_is_worth_least(room, expected):
    columns = with_amounts()
    columns["y"][:4], columns["amount"][:4] = [1, 1, 0, 0], [1000, 10, 50, 50]
    known = worth(columns, columns["s"] >= 0.4)[4:].sum()
    columns["s"][:4] = np.nan  # missing the first gains 0, and catching the second loses 12
    gate = {"metric": "saved", "min": (known + 0 - 12 - 15 - 15) / 600 + room}
    assert outcome(review(columns, metrics=SAVED, threshold=0.4, gates=[gate]))[0] == expected


@pytest.mark.parametrize(
    ("own", "expected"),
    [
        ({"formula": "recall + specificity"}, ("met", None)),
        ({"formula": "abs(fp - fn)"}, ("not_shown", "rows-missing")),
        ({"function": lambda y, s: s.mean()}, ("not_shown", "rows-missing")),
    ],
)
def test_with_no_known_worst_case_a_missing_row_leaves_the_gate_not_shown(own, expected):
    columns = simulated(0)
    columns["s"][0] = np.nan
    report = review(columns, metrics={"x": own}, gates=[{"metric": "x", "min": 0}])
    assert outcome(report) == expected


def test_a_gate_on_a_payoff_needs_the_floor_of_evidence():
    own = {"x": {"payoff": {"tp": 10}}}
    report = review(from_counts(5, 0, 0, 95), metrics=own, gates=[{"metric": "x", "min": 0.1}])
    assert outcome(report) == ("not_shown", "too-few-rows")


@pytest.mark.usefixtures("engine")
def test_each_operation_on_columns():
    text = "sqrt(abs(-a)) + log(`b c`) * min(a, 2, `b c`) / max(a, 3) - a ** 2"
    a, b = np.arange(1.0, 41), np.arange(41.0, 1, -1)
    own = {"x": {"payoff": dict.fromkeys(("tp", "fn", "fp", "tn"), text)}}
    report = review(from_counts(10, 10, 10, 10) | {"a": a, "b c": b}, metrics=own)
    expected = np.sqrt(a) + np.log(b) * np.minimum(a, 2) / np.maximum(a, 3) - a**2
    assert metrics_of(report)["x"]["total"] == pytest.approx(expected.sum())


@pytest.mark.parametrize(
    ("own", "message"),
    [
        ({"payoff": {"tp": "amont"}}, "amount"),
        ({"payoff": {"tp": "gappy"}}, "the amount is missing"),
        ({"payoff": {"tp": "min(1 / zero, 5)"}}, "division by zero"),
        ({"payoff": {"tp": "1 / 0"}}, "division by zero"),
        ({"payoff": {"tq": 1}}, "is none of"),
        ({"payoff": {"2": {"1": 1}}}, "not one of the classes"),
        ({"payoff": {"tp": 1, "1": {"0": 1}}}, "give either"),
        ({"formula": "recal - fpr"}, "Did you mean 'recall'"),
        ({"formula": "roc_auc"}, "neither a count"),
        ({"formula": "tp.real"}, "not allowed"),
        ({"formula": "__import__('os')"}, "not allowed"),
        ({"formula": "tp ^ 2"}, "not allowed"),
        ({"formula": "-" * 399 + "x"}, "metrics.x.formula"),
        ({"formula": "cost / tp"}, "needs costs"),
        ({"function": "numpy.mean"}, "never runs code"),
        ({"function": lambda y, s: s}, "must return one number"),
        ({"function": lambda y, s: s.oops}, "AttributeError"),
        ({"formula": "tp", "payoff": {"tp": 1}}, "exactly one"),
    ],
)
def test_what_is_refused(own, message):
    columns = from_counts(10, 10, 10, 10) | {"amount": [1] * 40, "zero": [0] * 40}
    assert message in refusal(columns | {"gappy": [None, *[1] * 39]}, metrics={"x": own})


@pytest.mark.parametrize("key", ["recall", "auc", "psi", "mine_macro", "My metric"])
def test_a_name_that_is_taken_or_unfit(key):
    assert f"metrics.{key}: " in refusal(simulated(0), metrics={key: {"formula": "tp"}})


def test_a_formula_is_measured_as_the_built_in_that_it_spells():
    own = {"x": {"formula": "2 * tp / (2 * tp + fp + fn)"}, "odd": {"formula": "tp / (fp - fp)"}}
    report = review(with_amounts(), metrics=own, **TWO)
    found, changes = metrics_of(report), report["comparisons"]["m"]
    assert ends(found["x"]) == pytest.approx(ends(found["f1"]))
    assert ends(changes["x"]) == pytest.approx(ends(changes["f1"]))
    assert found["odd"] == {"value": None, "reason": "no-finite-value"}


def test_a_formula_is_averaged_over_many_classes_with_no_range():
    columns = simulated_classes(0)
    answers = np.array(list("abc"))[np.argmax([columns[f"p_{c}"] for c in "abc"], axis=0)]
    own = {"x": {"formula": "100 * f1 - 200"}, "cleared": {"formula": "tn"}}
    found = metrics_of(review_classes(columns, metrics=own))
    for average in ("macro", "micro", "weighted"):
        expected = 100 * f1_score(columns["y"], answers, average=average) - 200
        assert found[f"x_{average}"]["value"] == pytest.approx(expected)
    scaled = [100 * end - 200 for end in ends(found["f1_macro"])]
    assert ends(found["x_macro"]) == pytest.approx(scaled)
    low, high = ends(found["cleared_micro"])  # it is the rows plus the right answers
    assert high - low == pytest.approx(300 * np.ptp(ends(found["accuracy"])), rel=0.2)


def brier(labels, outputs, sample_weight=None):
    return np.average((labels - outputs) ** 2, weights=sample_weight)


@pytest.mark.parametrize("labels", [{}, {"weight": "w"}, {"cluster": "c"}])
def test_a_function_gets_the_interval_and_the_test_of_the_built_in(labels):
    own = {"x": {"function": brier, "higher_is_better": False}}
    report = review(with_amounts(), labels=labels, metrics=own, **TWO)
    for found in (metrics_of(report), report["comparisons"]["m"]):
        assert found["x"]["value"] == pytest.approx(found["brier"]["value"])
        assert ends(found["x"]) == pytest.approx(ends(found["brier"]), abs=0.004)
    assert report["comparisons"]["m"]["x"]["outcome"] == "better"
    assert report["config"]["metrics"]["x"]["function"] == "brier"


def test_a_function_that_ignores_the_weights_is_refused():
    own = {"x": {"function": lambda y, s: roc_auc_score(y, s)}}
    assert "sample_weight" in refusal(with_amounts(), labels={"weight": "w"}, metrics=own)


def test_a_function_of_many_classes_and_of_several(monkeypatch):
    monkeypatch.setattr("reportgen.tasks.function_metrics.RESAMPLES", 20)
    found = metrics_of(review_classes(simulated_classes(0), metrics={"x": {"function": log_loss}}))
    assert found["x"]["value"] == pytest.approx(found["log_loss"]["value"])
    sets = [";".join(filter(None, each)) or "c" for each in product(["a", ""], ["b", ""])]
    columns = {"y": sets * 20, "p": (sets + sets[::-1]) * 10}
    own = {"x": {"function": lambda y, said: recall_score(y, said, average="micro")}}
    report = review(columns, labels={"split": ";"}, task="multilabel", metrics=own, **ANSWERS)
    assert metrics_of(report)["x"]["value"] == metrics_of(report)["recall_micro"]["value"]


def test_verify_recomputes_all_but_a_function(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pl.DataFrame(with_amounts(300)).write_csv("rows.csv")
    config = config_for(
        {},
        labels={"file": "rows.csv"},
        metrics=SAVED | {"mine": {"function": brier, "higher_is_better": False}},
        headline=["mine", "saved"],
        slices=["g"],
        gates=[{"metric": "mine", "max": 0.5}, {"metric": "mine", "max_drop": 0.1, "slice": "g"}],
        **TWO,
    )
    report, path = reportgen.evaluate(config).to_dict(), tmp_path / "report.json"
    path.write_text(json.dumps(report))
    done = cli("verify", path)
    assert done.exit_code == 0, done.stdout
    assert "Not recomputed, because they come from a Python function" in done.stdout
    assert "but was not recomputed" in done.stdout
    assert cli("render", path, "--out", "again", "--format", "html").exit_code == 0
    page = (tmp_path / "again" / "report.html").read_text()
    assert "TP: 0.3 * amount - 15; FP: -15" in page
    report["models"]["m"]["metrics"]["saved"]["total"] += 1
    path.write_text(json.dumps(report))
    assert cli("verify", path).exit_code == 1


def partly_labelled(is_unlabelled, columns):
    return columns | {
        "y": [None if u else int(y) for y, u in zip(columns["y"], is_unlabelled, strict=True)]
    }


@pytest.mark.usefixtures("engine")
def test_a_payoff_does_not_pass_while_the_large_amounts_lack_labels():
    columns, lost = with_amounts(2000), {"lost": {"payoff": {"fn": "-amount"}}}
    is_missed = (columns["y"] == 1) & (columns["s"] < 0.4)
    gates = [{"metric": "lost", "min": float(-1.5 * np.mean(is_missed * columns["amount"]))}]
    settings = {"metrics": lost, "gates": gates, "threshold": 0.4}
    at_random = np.random.default_rng(1).random(2000) < 0.1
    assert outcome(review(partly_labelled(at_random, columns), **settings)) == ("met", None)

    is_large = columns["amount"] > np.quantile(columns["amount"], 0.9)
    report = review(partly_labelled(is_large, columns), **settings)
    assert outcome(report) == ("not_shown", "labels-not-random")
    worst = -np.mean((is_missed | is_large) * columns["amount"])
    assert report["gates"][0]["worst"] == pytest.approx(worst)
    [finding] = (each for each in report["findings"] if each["code"] == "labels-not-random")
    assert "or more at stake in “lost”" in finding["message"]

    giants = columns | {"amount": columns["amount"].copy()}
    giants["amount"][np.flatnonzero(at_random)[:4]] = 1e6
    assert outcome(review(partly_labelled(at_random, giants), **settings))[0] == "not_shown"


@pytest.mark.usefixtures("engine")
def test_a_multilabel_payoff_sums_over_the_classes():
    rng = np.random.default_rng(3)
    true, chances = rng.random((300, 2)) < 0.3, rng.random((2, 300, 2))
    scores = dict(zip(("old", "m"), (chances + 0.6 * true) / 1.6, strict=True))
    columns = {f"y_{c}": 1 * true[:, at] for at, c in enumerate("ab")}
    columns |= {f"{m}_{c}": scores[m][:, at] for m in scores for at, c in enumerate("ab")}
    own = {"all": {"payoff": {"tp": 5, "fp": -1}}, "harm": {"payoff": {"b": {"fn": -10}}}}
    settings = {
        "task": "multilabel",
        "positive_label": None,
        "labels": {"column": None, "columns": "y_{class}"},
        "models": {name: {"scores": name + "_{class}"} for name in scores},
        "metrics": own,
    }
    report = review(columns, threshold=0.5, **settings)
    old, new = (((each >= 0.5) * (6 * true - 1)).sum(axis=1) for each in scores.values())
    found = report["models"]["m"]["metrics"]
    assert found["all"]["total"] == new.sum()
    assert found["all"]["se"] == pytest.approx(stats.sem(new, ddof=0))
    assert found["harm"]["total"] == -10 * (true & (scores["m"] < 0.5))[:, 1].sum()
    assert report["comparisons"]["m"]["all"]["se"] == pytest.approx(stats.sem(new - old, ddof=0))

    tuned = review(columns, threshold={"rule": "payoff", "metric": "all"}, **settings)
    best = sum(
        max((6 * true[scores["m"][:, at] >= cut, at] - 1).sum() for cut in scores["m"][:, at])
        for at in (0, 1)
    )
    assert tuned["models"]["m"]["metrics"]["all"]["total"] == best

    # A row with no scores misses its classes, and raises a false alarm for the others.
    gaps = columns | {f"m_{c}": [None] * 5 + columns[f"m_{c}"][5:].tolist() for c in "ab"}
    worst = (new[5:].sum() - (~true[:5]).sum()) / 300
    gates = [{"metric": "all", "min": float(worst) + 0.001, "model": "m"}]
    [gate] = review(gaps, threshold=0.5, gates=gates, **settings)["gates"]
    assert (gate["outcome"], gate["worst"]) == ("not_shown", pytest.approx(worst))
    assert "as numbers" in refusal(
        columns, **settings | {"metrics": {"x": {"payoff": {"a": {"b": 1}}}}}
    )
