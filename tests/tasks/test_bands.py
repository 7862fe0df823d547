"""Score bands, against sums over the rows and SciPy's distributions."""

import html
import re

import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.proportion import proportion_confint

import reportgen
from reportgen.engines import bins
from reportgen.sources import limits
from tests.helpers import (
    config_for,
    from_counts,
    review,
    review_classes,
    simulated,
    simulated_classes,
)

EDGES = [0.1, 0.25, 0.5]


def bands(columns, **settings):
    return review(columns, **settings)["models"]["m"]["bands"]


def column(found, key):
    return [band[key] for band in found]


@pytest.mark.parametrize("by", [EDGES, {"column": "grade"}])
def test_every_column_by_hand(by):
    rows = simulated(0, 900)
    y, s = rows["y"], rows["s"].round(2)  # so that some scores lie on an edge
    grade = np.digitize(s, EDGES)
    model = review({"y": y, "s": s, "grade": grade}, bands=by)["models"]["m"]
    for band, place in zip(model["bands"], (3, 2, 1, 0), strict=True):
        inside, so_far = grade == place, grade >= place
        n, d = inside.sum(), y[inside].sum()
        recall, fpr = so_far[y == 1].mean(), so_far[y == 0].mean()
        expected = {
            "rows": n,
            "positives": d,
            "negatives": n - d,
            "rate": d / n,
            "mean_score": s[inside].mean(),
            "cumulative_recall": recall,
            "cumulative_fpr": fpr,
            "ks": recall - fpr,
            "lift": d / n / y.mean(),
            "cumulative_lift": y[so_far].mean() / y.mean(),
            "p_value": stats.beta.cdf(s[inside].mean(), d + 0.5, n - d + 0.5),
        }
        assert {key: band[key] for key in expected} == pytest.approx(expected)
        assert (band["low"], band["high"]) == pytest.approx(
            proportion_confint(d, n, method="wilson")
        )
    of_all = stats.beta.cdf(s.mean(), y.sum() + 0.5, (1 - y).sum() + 0.5)
    assert model["bands_total"]["p_value"] == pytest.approx(of_all)


@pytest.mark.parametrize("is_reversed", [False, True])
def test_equal_bands_hold_the_rows_that_their_printed_ranges_do(is_reversed):
    rows = simulated(1, 1000)
    points = 600 + (-100 if is_reversed else 100) * rows["s"]
    model = {"score": "s", "score_for": int(not is_reversed)}
    found = bands({"y": rows["y"], "s": points}, models={"m": model}, bands=5, threshold=600)
    assert column(found, "rows") == [200] * 5
    assert column(found, "p_value") == [None] * 5
    assert found[0]["rate"] > found[-1]["rate"]
    for band in found:
        inside = (points >= (band["from_score"] or 0)) & (points < (band["to_score"] or 1000))
        assert (inside.sum(), rows["y"][inside].sum()) == (200, band["positives"])


def test_on_points_that_fall_with_risk_an_edge_belongs_to_the_higher_points():
    columns = {"y": [1, 1, 0, 0, 0], "s": [500, 600, 600, 650, 700]}
    found = bands(
        columns, models={"m": {"score": "s", "score_for": 0}}, bands=[100, 600, 900], threshold=550
    )
    assert [(b["from_score"], b["to_score"], b["rows"]) for b in found] == [
        (100, 600, 1),
        (600, 900, 4),
    ]


def test_the_unit_of_the_weights_changes_no_test():
    rows = simulated(2, 500)
    plain = bands(rows, bands=EDGES)
    heavy = bands(rows | {"w": np.full(500, 1e12)}, labels={"weight": "w"}, bands=EDGES)
    assert column(heavy, "p_value") == pytest.approx(column(plain, "p_value"))
    assert column(heavy, "positives") == pytest.approx([1e12 * b["positives"] for b in plain])


def test_a_rate_out_of_order_is_tested():
    times = [60, 40, 10, 90, 40, 60]
    columns = {"y": np.repeat([1, 0] * 3, times), "s": np.repeat([0.7, 0.4, 0.1], 100)}
    found = bands(columns, bands=[0.25, 0.5])
    assert ["reversal_p_value" in band for band in found] == [False, False, True]
    table = [[10, 90], [40, 60]]
    two_sided = stats.chi2_contingency(table, lambda_="log-likelihood").pvalue
    assert found[2]["reversal_p_value"] == pytest.approx(two_sided / 2, rel=1e-6)


@pytest.mark.parametrize("by", [EDGES, {"column": "grade"}])
def test_past_memory_the_counts_are_exact_and_the_fits_close(by, monkeypatch):
    rows = simulated(3, 40_000, rate=0.1)
    rows["grade"] = np.digitize(rows["s"], EDGES)
    exact = review(rows, bands=by)["models"]["m"]
    monkeypatch.setattr(limits, "MAX_ROWS_IN_MEMORY", 10)
    monkeypatch.setattr(bins, "MAX_EXACT_VALUES", 1000)
    report = review(rows, bands=by)
    counted = report["models"]["m"]
    assert report["data"]["binning"]
    for key, close in (("rows", 0), ("positives", 0), ("mean_score", 5e-4)):
        expected = column(exact["bands"], key)
        assert column(counted["bands"], key) == pytest.approx(expected, abs=close)
    for name in ("observed_expected", "calibration_slope", "calibration_intercept"):
        assert counted["metrics"][name] == pytest.approx(exact["metrics"][name], abs=2e-3)


def test_edges_on_another_scale_are_pointed_out():
    report = reportgen.evaluate(config_for(simulated(0), bands=[10, 50]))
    assert "All rows fall in one band" in report._repr_html_()


def test_many_classes_have_no_bands():
    with pytest.raises(reportgen.ReportgenError, match=r"bands.*needs two classes"):
        review_classes(simulated_classes(0), bands=5)


def test_a_weighted_band_shows_the_weight_that_its_classes_add_up_to():
    rows = from_counts(300, 50, 55, 400) | {"w": np.repeat([2.0, 1, 1, 1], [300, 50, 55, 400])}
    config = config_for(rows, labels={"weight": "w"}, bands=[0.5])
    page = html.unescape(reportgen.evaluate(config)._repr_html_())
    text = " ".join(re.sub("<[^>]+>", " ", page).split())
    assert "Weight Positives Negatives" in text
    assert "655 600 55" in text


def test_a_model_has_its_own_bands():
    times = [60, 40, 20, 170, 10]
    columns = {
        "y": [1, 0, 1, 0, 1],
        "a": [0.7, 0.7, 0.2, 0.2, 0.2],
        "b": [0.7, 0.2, 0.7, 0.2, 0.2],
        "grade": list("HHLLL"),
        "grade_b": list("XYXYY"),
    }
    models = {
        "a": {"score": "a"},
        "b": {"score": "b", "bands": {"column": "grade_b"}},
        "c": {"score": "b", "bands": [0.5]},
    }
    rows = {name: np.repeat(values, times) for name, values in columns.items()}
    found = review(rows, models=models, bands={"column": "grade"})["models"]
    assert {name: [(b["name"], b["rows"]) for b in found[name]["bands"]] for name in models} == {
        "a": [("H", 100), ("L", 200)],
        "b": [("X", 80), ("Y", 220)],
        "c": [("1", 80), ("2", 220)],
    }
