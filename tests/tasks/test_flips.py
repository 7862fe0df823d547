import numpy as np
import pytest
from statsmodels.stats.proportion import proportion_confint

from tests.helpers import ends, refusal, review

MODELS = {"old": {"prediction": "old"}, "new": {"prediction": "new"}}


def releases():
    """Of 400 rows, 12 are broken and 30 fixed. The first 200 hold 10 of the broken ones."""
    times = [190, 10, 2, 30, 168]
    columns = {
        "y": [1, 0, 1, 0, 0],
        "old": [1, 0, 1, 1, 0],
        "new": [1, 1, 0, 0, 0],
        "g": list("aabbb"),
    }
    return {name: np.repeat(values, times) for name, values in columns.items()}


def gated(rows, labels=None, models=MODELS, **gate):
    gates = [{"metric": "negative_flip_rate"} | gate]
    return review(rows, models=models, labels=labels, gates=gates)["gates"]


def rate_of(rows, **settings):
    return review(rows, **{"models": MODELS} | settings)["changes"]["new"]["negative_flip_rate"]


def test_the_rate_has_wilsons_interval():
    rate = rate_of(releases())
    assert rate["value"] == 12 / 400
    assert ends(rate) == pytest.approx(proportion_confint(12, 400, method="wilson"))


def test_weights_and_clusters():
    rows = releases()
    rows |= {"w": np.where(rows["g"] == "a", 3, 1), "c": np.arange(400) // 10}
    assert rate_of(rows, labels={"weight": "w"})["value"] == pytest.approx(32 / 800)
    assert rate_of(rows, labels={"cluster": "c"})["high"] > 2 * rate_of(rows)["high"]


def test_many_classes_and_sets_of_classes():
    rows = {"y": list("abca"), "old": list("abab"), "new": list("acbc")}
    assert rate_of(rows, positive_label=None)["value"] == 1 / 4
    rows = {
        "y": ["a;b", "a", "b", "a"],
        "old": ["a;b", "a", "a", "a"],
        "new": ["a", "a;b", "b", "a"],
    }
    assert (
        rate_of(rows, positive_label=None, task="multilabel", labels={"split": ";"})["value"]
        == 2 / 4
    )


@pytest.mark.parametrize(
    ("gate", "outcomes"),
    [
        ({"max": 0.04}, ["met"]),
        ({"max": 0.02}, ["not_met"]),
        ({"max": 0.04, "bound": "interval"}, ["not_shown"]),
        ({"max": 0.04, "slice": "g"}, ["met", "not_met"]),
    ],
)
def test_gates_test_only_the_challenger(gate, outcomes):
    found = gated(releases(), **gate)
    assert sorted((each["model"], each["outcome"]) for each in found) == [
        ("new", o) for o in outcomes
    ]


@pytest.mark.parametrize("model", MODELS)
def test_a_row_that_either_model_lacks_could_be_broken(model):
    rows = releases()
    rows |= {name: 0.2 + 0.6 * rows[name] for name in MODELS}
    rows[model][190:198] = np.nan
    [gate] = gated(rows, models={name: {"score": name} for name in MODELS}, max=0.02)
    assert gate["value"] == pytest.approx(4 / 392)
    assert (gate["outcome"], gate["worst"]) == ("not_shown", pytest.approx(12 / 400))


def test_an_unlabelled_row_could_be_broken_only_where_the_models_differ():
    rows = {name: values.tolist() for name, values in releases().items()}
    more = {"y": [None] * 100, "old": [1] * 100, "new": [1] * 80 + [0] * 20, "g": ["a"] * 100}
    [gate] = gated({name: rows[name] + more[name] for name in rows}, max=0.04)
    assert (gate["reason"], gate["worst"]) == ("labels-not-random", pytest.approx(32 / 500))


@pytest.mark.parametrize(
    ("models", "gate", "message"),
    [
        ({"new": MODELS["new"]}, {"max": 0.1}, "Add a model to compare with it."),
        (MODELS, {"max_drop": 0.1}, "already compares with the baseline"),
    ],
)
def test_refusals(models, gate, message):
    gates = [{"metric": "negative_flip_rate"} | gate]
    assert message in refusal(releases(), models=models, gates=gates)
