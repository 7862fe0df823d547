"""Page 1's metrics, the names of classes and metrics, and slices that can be read."""

import re

import numpy as np
import pytest

import reportgen
from reportgen.document.context import in_own_order
from tests.helpers import blurred, config_for, refusal, review, simulated, simulated_classes

ROWS = simulated(0, rows=2000)
PAIR = {"models": {"m": {"score": "s"}, "worse": {"score": "t"}}}
BOTH = ROWS | {"t": blurred(ROWS["s"], 0)}


def written(folder, columns, **settings):
    """The HTML and the Markdown, as one text."""
    reportgen.evaluate(config_for(columns, **settings)).write(folder, formats=["html", "md"])
    return (folder / "report.html").read_text("utf-8") + (folder / "report.md").read_text("utf-8")


def test_the_first_metric_with_a_direction_ranks_the_models():
    summary = review(BOTH, **PAIR, headline=["selection_rate", "brier", "ppv"])["summary"]
    assert summary["headline"] == ["selection_rate", "brier", "precision"]
    assert (summary["lead_metric"], summary["best_model"]) == ("brier", "m")


def test_another_name_is_shown_as_typed_and_stored_as_usual(tmp_path):
    gates = [{"metric": "sensitivity", "min": 0.2}]
    assert review(ROWS, gates=gates)["gates"][0]["metric"] == "recall"
    assert "Sensitivity at least 0.200" in written(tmp_path, ROWS, gates=gates)


def test_min_specificity_mirrors_max_fpr():
    one, other = (
        review(ROWS, threshold={"rule": rule, "value": value})["models"]["m"]["threshold"]["value"]
        for rule, value in (("min_specificity", 0.9), ("max_fpr", 0.1))
    )
    assert one == other


@pytest.mark.parametrize("classes", [2, 3])
def test_readers_never_see_a_class_that_has_a_name(tmp_path, classes):
    rows = simulated_classes(0, shares=(0.9, 0.1) if classes == 2 else (0.8, 0.15, 0.05))
    rows = {key.replace("p_", "p_zq"): each for key, each in rows.items()}
    rows |= {"y": np.char.add("zq", rows["y"]), "g": np.tile(["x", "y"], 150), "n": ["zqa"] * 300}
    text = written(
        tmp_path,
        rows,
        positive_label="zqb" if classes == 2 else None,
        models={"m": {"scores": "p_{class}"}, "lazy": {"prediction": "n"}},
        class_names={f"zq{letter}": f"kind <{letter}>" for letter in "abc"[:classes]},
        slices=["g"],
        fairness={"groups": ["g"], "favourable": "zqb"},
        gates=[{"metric": "recall", "class": "zqb", "min": 0.1}],
    )
    without_config = re.sub(r"<pre.*?</pre>", "", text, flags=re.DOTALL)
    assert re.findall(".{0,60}zq[abc].{0,20}", without_config) == []
    assert "kind &lt;b&gt;" in text


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"class_names": {2: "x"}}, "'2' is not a class"),
        ({"class_names": {0: "x", 1: "x"}}, "the same name"),
        ({"headline": ["f1_macro"]}, "has no f1_macro"),
        ({"headline": ["cost"]}, "needs costs"),
        ({"headline": ["sensitivty"]}, "Did you mean 'sensitivity'?"),
        ({"headline": ["pr_auc"]}, "Did you mean 'average_precision'?"),
        ({"headline": ["fdr"]}, "Choose from"),
        ({"headline": ["f2"]}, "Choose from"),
        ({"threshold": {"rule": "min_sensitivity", "value": 0.9}}, "Did you mean 'min_recall'?"),
        ({"threshold": {"rule": "max_fnr", "value": 0.1}}, "Choose from"),
        ({"threshold": {"rule": "max_recall", "value": 0.9}}, "Choose from"),
        ({"gates": [{"metric": "f1", "min_drop": 0.1}]}, "Choose from"),
        ({"negative_label": 0}, "Choose from"),
    ],
)
def test_a_refusal_never_leads_to_another_meaning(settings, message):
    assert message in refusal(ROWS, **settings)


@pytest.mark.parametrize(
    "order",
    [
        ["Less than 25", "25 - 45", "Greater than 45", ""],
        ["< -2", "[-2, 9)", "[9, 10.5)", "≥ 10.5"],
        ["500-1k", "1k-10k", "20,000+"],
        ["18岁以下", "18-40岁", "40岁以上"],
        ["low", "Medium", "high"],
        ["f × 5-9", "f × 10+", "m × 5-9"],
    ],
)
def test_ordered_values_keep_their_order(order):
    assert in_own_order(order[::-1]) == order


def test_other_values_stay_worst_first():
    assert in_own_order(["west", "east", "zone 2"]) == ["west", "east", "zone 2"]


def test_a_crossing_has_each_combination_that_occurs():
    rows = ROWS | {"a": np.repeat(["x", "y"], 1000), "b": np.repeat([1, 2], [400, 1600])}
    slices = review(rows, slices=[["a", "b"]])["models"]["m"]["slices"]["a × b"]
    sizes = {value: each["rows"] for value, each in slices.items()}
    assert sizes == {"x × 1": 400, "x × 2": 600, "y × 2": 1000}


def test_grades_do_not_fall_short_but_a_group_whose_scores_collapsed_does():
    def codes(rows, **settings):
        return [finding["code"] for finding in review(rows, slices=["g"], **settings)["findings"]]

    grades = np.digitize(ROWS["s"], [0.1, 0.3, 0.6])
    assert "slice-underperforms" not in codes(BOTH | {"g": grades}, **PAIR)
    is_broken = np.arange(2000) < 600
    broken = ROWS | {"g": is_broken, "s": np.where(is_broken, 0.0, ROWS["s"])}
    assert "slice-underperforms" in codes(broken)


def test_a_mild_imbalance_is_not_the_next_step():
    threshold = {"value": 0.3, "reason": "Agreed."}
    result = review(simulated(0, rows=2000, rate=0.15), threshold=threshold)
    assert [each["code"] for each in result["findings"] if each["severity"] != "info"] == [
        "imbalance"
    ]
    assert result["conclusions"]["next_step"]["action"] == "add_gates"


def test_an_average_at_the_head_of_the_headline_is_the_stated_one():
    models = {"m": {"scores": "p_{class}"}}
    settings = {"positive_label": None, "models": models, "headline": ["f1_micro", "recall"]}
    report = review(simulated_classes(0), **settings)
    assert report["summary"]["headline"] == ["f1_micro", "recall_micro"]
    assert "average-unstated" not in [finding["code"] for finding in report["findings"]]
