import numpy as np
import pytest
from sklearn import metrics as oracle

from reportgen.inference.clusters import hashed
from reportgen.sources import limits
from tests.helpers import blurred, review, review_classes, simulated, simulated_classes

COPIES = 6
BY_UNIT = {"cluster": "unit"}


def copied(columns):
    rows = len(columns["y"])
    return {name: np.tile(values, COPIES) for name, values in columns.items()} | {
        "unit": np.tile(np.arange(rows), COPIES)
    }


def widths(node, path=""):
    """Of every interval and band in a report."""
    if isinstance(node, dict) and node.get("low") is not None and node.get("high") is not None:
        yield path, float(np.mean(np.subtract(node["high"], node["low"])))
    children = (
        node.items()
        if isinstance(node, dict)
        else enumerate(node)
        if isinstance(node, list)
        else ()
    )
    for key, child in children:
        yield from widths(child, f"{path}/{key}")


def assert_as_wide(clustered, single):
    expected, found = dict(widths(single)), dict(widths(clustered))
    # A cost is a total, and a capacity a number of rows: both change with the copies.
    ratios = {
        path: found[path] / width
        for path, width in expected.items()
        if width and "cost" not in path and "capacity" not in path
    }
    assert len(ratios) > 100
    # Without clusters each would be 1 / √6 = 0.41.
    assert {path: ratio for path, ratio in ratios.items() if ratio < 0.75} == {}
    # A count that rests on two or three clusters gets a wider interval than it would need.
    assert np.quantile(list(ratios.values()), 0.9) < 1.3
    assert np.median(list(ratios.values())) == pytest.approx(1.02, abs=0.06)


@pytest.mark.parametrize("weighted", [False, True])
def test_copies_add_nothing_to_any_interval_of_two_classes(weighted):
    rows = simulated(3, 500)
    rows |= {"old": blurred(rows["s"], 3), "g": np.arange(500) % 2, "w": 1.0 + np.arange(500) % 3}
    labels = {"weight": "w"} if weighted else {}
    settings = {
        "models": {"old": {"score": "old"}, "new": {"score": "s", "threshold": "youden"}},
        "slices": ["g"],
        "expected_prevalence": 0.1,
        "gates": [{"metric": "recall", "class": 0, "max_drop": 0.1}],
    }
    single = review(rows, labels=labels, **settings)
    clustered = review(copied(rows), labels=labels | BY_UNIT, **settings)
    assert clustered["data"]["clusters"] == 500
    assert clustered["data"]["cluster_counts"] == single["data"]["counts"]
    assert_as_wide(clustered, single)


def test_copies_add_nothing_to_any_interval_of_many_classes():
    rows, other = (simulated_classes(4, 500, strength=each) for each in (1.5, 0.8))
    rows |= {f"q_{name}": other[f"p_{name}"] for name in "abc"} | {"g": np.arange(500) % 2}
    models = {"old": {"scores": "q_{class}"}, "new": {"scores": "p_{class}"}}
    single = review_classes(rows, models=models, slices=["g"])
    assert_as_wide(
        review_classes(copied(rows), labels=BY_UNIT, models=models, slices=["g"]), single
    )


@pytest.fixture(scope="module")
def sites():
    rng = np.random.default_rng(0)
    unit = np.repeat(np.arange(300), rng.integers(2, 20, 300))
    y = (rng.random(len(unit)) < rng.beta(1, 2, 300)[unit]).astype(int)
    s, old = (
        1 / (1 + np.exp(1 - 1.5 * y - rng.normal(size=300)[unit] - rng.normal(size=len(unit))))
        for _ in range(2)
    )
    return {"y": y, "s": s, "old": old, "unit": unit}


@pytest.mark.parametrize("in_memory", [True, False])
def test_intervals_are_those_of_a_bootstrap_of_whole_clusters(sites, in_memory, monkeypatch):
    monkeypatch.setattr(limits, "MAX_ROWS_IN_MEMORY", 10**6 if in_memory else 0)
    result = review(sites, labels=BY_UNIT, models={"old": {"score": "old"}, "m": {"score": "s"}})
    formulas = {
        "roc_auc": oracle.roc_auc_score,
        "brier": oracle.brier_score_loss,
        "f1": lambda y, s, sample_weight: oracle.f1_score(y, s >= 0.5, sample_weight=sample_weight),
    }
    draws = np.random.default_rng(1).multinomial(300, np.full(300, 1 / 300), 200)[:, sites["unit"]]
    for name, formula in formulas.items():
        new, old = (
            np.array([formula(sites["y"], sites[column], sample_weight=each) for each in draws])
            for column in ("s", "old")
        )
        for found, spread in (
            (result["models"]["m"]["metrics"][name], new.std()),
            (result["comparisons"]["m"][name], (new - old).std()),
        ):
            assert found["high"] - found["low"] == pytest.approx(2 * 1.96 * spread, rel=0.16), name


def test_large_clusters_that_share_nothing_hardly_widen_the_bands():
    rows = simulated(6, 3000, rate=0.15) | {"unit": np.arange(3000) % 40}
    plain, clustered = (
        dict(widths(review(rows, labels=labels)["models"]["m"]["curves"]))
        for labels in ({}, BY_UNIT)
    )
    assert clustered == pytest.approx(plain, rel=0.35)


def test_a_perfect_recall_in_five_clusters_is_five_observations():
    rows = {"y": np.tile([1, 0], 250), "s": np.tile([0.9, 0.1], 250), "unit": np.arange(500) // 100}
    metrics = review(rows, labels=BY_UNIT)["models"]["m"]["metrics"]
    wilson_of_five = 5 / (5 + 1.96**2)
    for name in ("recall", "f1", "roc_auc"):
        assert metrics[name]["low"] < wilson_of_five + 0.01


def test_within_one_cluster_its_rows_are_the_evidence(sites):
    rows = sites | {"unit": sites["unit"] % 12}
    rows["g"] = np.minimum(rows["unit"], 1)
    clustered = review(rows, labels=BY_UNIT, slices=["unit", "g"])["models"]["m"]["slices"]
    plain = review(rows, slices=["unit"])["models"]["m"]["slices"]["unit"]
    for value, each in clustered["unit"].items():
        assert each["metrics"] == plain[value]["metrics"]
        assert each["too_small"] == plain[value]["too_small"]
    assert clustered["g"]["0"]["too_small"]  # one cluster does not speak for a kind of them


def test_copies_do_not_make_chance_look_like_miscalibration():
    rows = copied(simulated(5, 150))
    p_values = [
        review(rows, labels=labels)["models"]["m"]["calibration"]["p_value"]
        for labels in ({}, BY_UNIT)
    ]
    assert p_values[0] < 0.001 and p_values[1] > 0.05


def test_hashing_scatters_neighbouring_clusters_as_chance_would():
    sizes = np.bincount(hashed(np.arange(200_000), 1024), minlength=1024)
    assert len(sizes) == 1024
    assert sizes.var() == pytest.approx(sizes.mean(), rel=0.2)
