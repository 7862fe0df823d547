"""Fairness against Fairlearn, statsmodels and ProPublica's table."""

import numpy as np
import pytest
from fairlearn import metrics as fairlearn
from sklearn.metrics import precision_score, recall_score
from statsmodels.stats.proportion import confint_proportions_2indep

import reportgen
from reportgen.engines import bins
from reportgen.sources import limits
from tests.helpers import (
    config_for,
    from_counts,
    refusal,
    review,
    review_classes,
    simulated,
    simulated_classes,
)

DISPARITIES = ("selection_ratio", "recall_gap", "fpr_gap", "precision_gap")
BY_G = {"groups": ["g"], "reference": {"g": "a"}, "favourable": 1}
UNSTATED = {"groups": ["g"], "favourable": 1}
ROWS = simulated(0, rows=900) | {"g": np.tile(list("abc"), 300)}


def grouped(**counts):
    """Each group's rows from its TP, FN, FP and TN."""
    parts = [from_counts(*cells) | {"g": [name] * sum(cells)} for name, cells in counts.items()]
    return {key: np.concatenate([part[key] for part in parts]) for key in "ysg"}


def groups_of(result, column="g"):
    return result["models"]["m"]["fairness"][column]


def is_found(result):
    return "disparate-impact" in [finding["code"] for finding in result["findings"]]


@pytest.mark.parametrize("is_weighted", [False, True])
def test_values_are_fairlearn_s(is_weighted):
    weights = np.random.default_rng(1).gamma(2, size=900) if is_weighted else np.ones(900)
    groups = groups_of(review(ROWS | {"w": weights}, labels={"weight": "w"}, fairness=BY_G))
    rates = {
        "favourable_rate": fairlearn.selection_rate,
        "recall": fairlearn.true_positive_rate,
        "fpr": fairlearn.false_positive_rate,
        "precision": precision_score,
    }
    expected = fairlearn.MetricFrame(
        metrics=rates,
        y_true=ROWS["y"],
        y_pred=(ROWS["s"] >= 0.5).astype(int),
        sensitive_features=ROWS["g"],
        sample_params={name: {"sample_weight": weights} for name in rates},
    ).by_group
    for name, group in groups.items():
        own, reference = expected.loc[name], expected.loc["a"]
        assert [group["rates"][rate]["value"] for rate in rates] == pytest.approx(list(own))
        assert [group[metric]["value"] for metric in DISPARITIES] == pytest.approx(
            [own.iloc[0] / reference.iloc[0], *(own - reference).iloc[1:]]
        )


def test_propublica_s_table():
    """The counts of Larson and others (2016), How we analyzed the COMPAS recidivism algorithm."""
    rows = grouped(black=(1369, 532, 805, 990), white=(505, 461, 349, 1139))
    result = review(rows, fairness={"groups": "g", "reference": {"g": "White"}, "favourable": 0})
    rates = [groups_of(result)[name]["rates"] for name in ("black", "white")]
    assert [round(each["fpr"]["value"], 4) for each in rates] == [0.4485, 0.2345]
    assert [round(1 - each["recall"]["value"], 4) for each in rates] == [0.2799, 0.4772]
    assert is_found(result)


def test_intervals_are_statsmodels():
    group = groups_of(review(grouped(a=(40, 10, 20, 80), b=(9, 11, 3, 37)), fairness=BY_G))["b"]
    ratio = confint_proportions_2indep(12, 60, 60, 150, "score", "ratio", correction=False)
    gap = confint_proportions_2indep(9, 20, 40, 50, "newcomb")
    for metric, expected in (("selection_ratio", ratio), ("recall_gap", gap)):
        assert (group[metric]["low"], group[metric]["high"]) == pytest.approx(expected, abs=1e-6)


def test_copies_in_one_cluster_do_not_narrow_the_intervals():
    copies = {key: np.repeat(each, 5) for key, each in (ROWS | {"c": np.arange(900)}).items()}
    once = groups_of(review(ROWS, fairness=BY_G))["b"]
    copied = groups_of(review(copies, labels={"cluster": "c"}, fairness=BY_G))["b"]
    for metric in DISPARITIES:
        widths = [each[metric]["high"] - each[metric]["low"] for each in (once, copied)]
        assert 0.98 < widths[1] / widths[0] < 1.15


@pytest.mark.parametrize(
    ("cells", "standing"),
    [
        ((0, 10, 0, 19), "too_small"),
        ((8, 8, 4, 20), "uncertain"),
        ((80, 80, 40, 200), "disadvantaged"),
        ((0, 20, 0, 20), "disadvantaged"),
        ((240, 100, 80, 580), "within"),  # exactly four fifths
        ((100, 0, 50, 50), "favoured"),
    ],
)
def test_only_a_large_and_certain_shortfall_is_a_finding(cells, standing):
    result = review(grouped(a=(300, 100, 100, 500), b=cells), fairness=BY_G)
    assert groups_of(result)["b"]["standing"] == standing
    assert is_found(result) == (standing == "disadvantaged")


def test_a_reference_that_is_never_selected_gives_no_ratio_and_fails_the_gate():
    gates = [{"metric": "selection_ratio", "min": 0.8, "slice": "g"}]
    result = review(grouped(a=(0, 20, 0, 20), b=(9, 11, 3, 37)), fairness=BY_G, gates=gates)
    assert groups_of(result)["b"]["selection_ratio"]["value"] is None
    assert result["verdict"] == "fail"


def test_a_gate_tests_every_group_but_the_reference_and_the_skipped():
    rows = grouped(a=(40, 10, 20, 80), b=(9, 11, 3, 37), c=(1, 1, 1, 1))
    gates = [{"metric": "recall_gap", "min": -0.1, "slice": "g", "min_rows": 10}]
    result = review(rows, fairness=UNSTATED, gates=gates)
    [gate] = result["gates"]
    assert (gate["slice_value"], gate["value"]) == ("b", pytest.approx(-0.35))
    assert [each["slice_value"] for each in result["skipped_slices"]] == ["c"]


def test_unscored_rows_of_the_reference_count_against_every_group_of_a_crossing():
    scores = np.where((np.arange(900) % 6 == 0) & (np.arange(900) < 90), np.nan, ROWS["s"])
    result = review(
        ROWS | {"s": scores, "h": np.tile([0, 1], 450)},
        fairness={"groups": [["g", "h"]], "reference": {"g × h": "a × 0"}, "favourable": 1},
        gates=[{"metric": "selection_ratio", "min": 0.1, "slice": "g × h"}],
    )
    selected = np.nan_to_num(scores, nan=1.0)[::6] >= 0.5
    groups = result["models"]["m"]["fairness"]["g × h"]
    for each in result["gated_cases"]:
        rate = groups[each["slice_value"]]["rates"]["favourable_rate"]["value"]
        assert each["unscored"]["min"]["worst"]["value"] == pytest.approx(rate / selected.mean())
    assert len(result["gated_cases"]) == 5


def test_among_many_classes_the_favourable_one_is_the_positive_one():
    rows = simulated_classes(0) | {"g": np.tile(list("ab"), 150)}
    group = groups_of(review_classes(rows, fairness=BY_G | {"favourable": "b"}))["b"]
    said = np.argmax([rows[f"p_{name}"] for name in "abc"], axis=0)[1::2] == 1
    assert group["rates"]["favourable_rate"]["value"] == pytest.approx(said.mean())
    expected = recall_score(rows["y"][1::2] == "b", said)
    assert group["rates"]["recall"]["value"] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"fairness": {"groups": ["g"]}}, "add `favourable`"),
        ({"fairness": BY_G | {"favourable": "yes"}}, "'yes' is not a class"),
        ({"fairness": BY_G | {"reference": {"g": "z"}}}, "no evaluated row is in the group 'z'"),
        ({"fairness": BY_G | {"reference": {"h": "a"}}}, "not in fairness.groups"),
        ({"gates": [{"metric": "fpr_gap", "max": 0.1, "slice": "g"}]}, "needs `fairness`"),
        ({"fairness": BY_G, "gates": [{"metric": "fpr_gap", "max": 0.1}]}, "Set `slice`"),
    ],
)
def test_settings_that_cannot_be_served_are_refused(settings, message):
    assert message in refusal(ROWS, **settings)


def test_the_section_is_written_once_and_only_when_asked_for(tmp_path):
    for settings, times in (({}, 0), ({"fairness": BY_G, "language": "zh"}, 1)):
        reportgen.evaluate(config_for(ROWS, **settings)).write(tmp_path, formats=["html"])
        assert (tmp_path / "report.html").read_text("utf-8").count('id="fairness"') == times


@pytest.mark.parametrize("labels", [{"weight": "w"}, {"cluster": "c"}])
def test_past_memory_the_numbers_are_the_same(labels, monkeypatch):
    rows = ROWS | {"w": 1 + np.arange(900) % 4, "c": np.arange(900) // 7, "h": np.tile([0, 1], 450)}
    rows["grade"] = np.digitize(rows["s"], [0.2, 0.5])
    settings = {
        "labels": labels,
        "fairness": UNSTATED | {"groups": [["g", "h"]]},
        "slices": ["grade"],
    }
    exact = groups_of(review(rows, **settings), "g × h")
    monkeypatch.setattr(limits, "MAX_ROWS_IN_MEMORY", 10)
    monkeypatch.setattr(bins, "MAX_EXACT_VALUES", 100)
    counted = review(rows, **settings)
    for name, group in groups_of(counted, "g × h").items():
        for metric in DISPARITIES:
            assert group[metric] == pytest.approx(exact[name][metric])
    assert counted["models"]["m"]["slices"]["grade"]["0"]["is_score_range"]


def test_numbered_groups_stay_apart_but_ages_are_ranges():
    # Of each code's 40 rows, 20 are selected if it is even, and 10 if it is odd.
    rows = grouped(**{str(n): (5, 5, 5, 25) if n % 2 else (10, 5, 10, 15) for n in range(30)})
    fairness = {"groups": ["g", "age"], "reference": {"g": "0"}, "favourable": 1}
    gates = [{"metric": "selection_ratio", "min": 0.8, "slice": "g"}]
    result = review(rows | {"age": rows["g"]}, fairness=fairness, gates=gates)
    ratios = [each["selection_ratio"]["value"] for each in groups_of(result).values()]
    assert sorted(ratios) == [0.5] * 15 + [1] * 15
    assert result["verdict"] == "fail"
    assert result["data"]["ranged_slices"] == ["age"]


def test_the_default_reference_is_the_best_treated_group_of_thirty_rows():
    rows = grouped(a=(20, 180, 20, 180), b=(40, 60, 40, 60), c=(15, 0, 14, 0))
    gates = [{"metric": "selection_ratio", "slice": "g", "min": 0.8}]
    result = review(rows, fairness=UNSTATED, gates=gates)
    (found,) = (f for f in result["findings"] if f["code"] == "disparate-impact")
    facts = found["facts"]
    assert (facts["group"], facts["reference"], facts["ratio"]) == ("a", "b", pytest.approx(0.25))
    assert {gate["slice_value"]: gate["outcome"] for gate in result["gates"]}["a"] == "not_met"
    assert not is_found(review(rows, fairness=BY_G))


def test_the_finding_allows_for_having_picked_the_reference():
    """40 against 55 of 100 has z = 2.12 and p = 0.017: under 2.5%, but not under half of it."""
    rows = grouped(a=(30, 20, 25, 25), b=(20, 30, 20, 30))
    assert groups_of(review(rows, fairness=BY_G))["b"]["standing"] == "disadvantaged"
    assert groups_of(review(rows, fairness=UNSTATED))["b"]["standing"] == "uncertain"


@pytest.mark.parametrize("labels", [{}, {"cluster": "c"}])
def test_selection_rates_count_unlabelled_rows_and_error_rates_do_not(labels):
    rows = ROWS | {"c": np.arange(900) // 2}
    is_kept = (rows["s"] >= 0.5) | (rows["g"] == "a") | (np.arange(900) < 90)
    lacking = rows | {"y": np.where(is_kept, rows["y"], np.nan)}
    kept = {key: each[is_kept] for key, each in rows.items()}
    found, whole, labelled = (
        groups_of(review(each, labels=labels, fairness=BY_G))["b"] for each in (lacking, rows, kept)
    )
    assert (found["rows"], found["labelled"]) == (300, labelled["rows"])
    assert found["selection_ratio"] == pytest.approx(whole["selection_ratio"], rel=0.02)
    assert found["selection_ratio"]["value"] == pytest.approx(whole["selection_ratio"]["value"])
    for rate in ("base_rate", "recall", "fpr"):
        assert found["rates"][rate]["value"] == pytest.approx(labelled["rates"][rate]["value"])
