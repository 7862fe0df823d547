"""A report holds no value that few rows share, and only the size of a group of few rows."""

import sqlite3

import polars as pl
import pytest

import reportgen
from tests.helpers import contents

Y = [1] * 100 + [0] * 100
S = [0.9] * 90 + [0.2] * 10 + [0.2] * 95 + [0.7] * 5


def review(rare, *, labels=(), models=None, **settings):
    """Of 200 rows in the group `a`, and `rare` positive ones, scored 0.85, in `b`."""
    rows = {"y": Y + [1] * rare, "s": S + [0.85] * rare, "g": ["a"] * 200 + ["b"] * rare}
    config = {
        "positive_label": 1,
        "labels": {"file": pl.DataFrame(rows), "column": "y", **dict(labels)},
        "models": models or {"m": {"score": "s"}},
        "threshold": 0.5,
    }
    return reportgen.evaluate(config | settings)


def values(estimates):
    return {each["value"] for each in estimates.values()}


@pytest.mark.parametrize("rows", [4, 5])
def test_an_answer_is_quoted_only_if_five_rows_share_it(tmp_path, rows):
    frame = pl.DataFrame({"y": Y + [1] * rows, "p": [*map(str, Y), *["Claim ZQ7731"] * rows]})
    config = {"labels": {"file": frame, "column": "y"}, "models": {"m": {"prediction": "p"}}}
    report = reportgen.evaluate(config)
    report.write(tmp_path, "html,json,md,junit")
    assert report.to_dict()["data"]["invalid_answers"]["m"]["rows"] == rows
    assert {b"ZQ7731" in each for each in contents(tmp_path).values()} == {rows == 5}


def test_a_stray_score_or_split_is_not_quoted(tmp_path):
    split = ["train"] * 100 + ["test"] * 99 + ["ZQ name"]
    frame = pl.DataFrame({"y": Y, "s": [*S[:-1], 90412777.0], "split": split})
    config = {"labels": {"file": frame, "column": "y"}, "models": {"m": {"score": "s"}}}
    report = reportgen.evaluate(config)
    report.write(tmp_path, "html,json")
    codes = {each["code"] for each in report.to_dict()["findings"]}
    assert {"score-out-of-range", "training-rows-included"} <= codes
    assert not any(b"90412777" in each or b"ZQ n" in each for each in contents(tmp_path).values())


def test_a_slice_of_five_rows_is_measured():
    own = review(5, slices=["g"]).to_dict()["models"]["m"]["slices"]["g"]["b"]
    assert (own["counts"], own["metrics"]["recall"]["value"]) == ({"1": 5}, 1)


@pytest.mark.parametrize("limit", [{"min": 0.5}, {"max_drop": 0.1}, {"min": 0.5, "min_rows": 3}])
def test_a_gate_on_four_rows_neither_passes_nor_tells(tmp_path, limit):
    gate = {"metric": "recall", "slice": "g", "model": "m", "min_cases": 1} | limit
    models = {"old": {"score": "s"}, "m": {"score": "s"}}
    report = review(4, models=models, slices=["g"], gates=[gate])
    report.write(tmp_path, "html,md,junit")
    result = report.to_dict()
    own = result["models"]["m"]["slices"]["g"]["b"]
    assert (own["rows"], own["counts"], values(own["metrics"])) == (4, {}, {None})
    (tested,) = (each for each in result["gates"] if each["slice_value"] == "b")
    assert (result["verdict"], tested["value"], tested["reason"]) == ("fail", None, "too-few-rows")
    assert not (tested.get("counts") or tested.get("cases"))
    for each in (*result["gated_cases"], *result["gated_differences"]):
        if each["slice_value"] == "b":
            assert not each.get("cases")
            assert each.get("difference", {}).get("value") is None


@pytest.mark.parametrize("reference", ["a", "b"])
def test_a_small_group_shows_in_no_rate_ratio_or_gap(tmp_path, reference):
    report = review(2, fairness={"groups": ["g"], "favourable": 1, "reference": {"g": reference}})
    report.write(tmp_path, "html")
    groups = report.to_dict()["models"]["m"]["fairness"]["g"]
    assert (groups["b"]["rows"], values(groups["b"]["rates"])) == (2, {None})
    assert groups["a"]["rates"]["recall"]["value"] == 0.9
    other = groups["b" if reference == "a" else "a"]
    assert other["selection_ratio"]["value"] is other["recall_gap"]["value"] is None


@pytest.mark.parametrize("reference", [{}, {"reference": "b"}])
def test_a_small_sample_shows_only_its_size(tmp_path, reference):
    report = review(2, samples={"column": "g", "judge": "a"} | reference)
    report.write(tmp_path, "html")
    own = report.to_dict()["samples"]["b"]
    assert (own["rows"], own["counts"], values(own["models"]["m"]["metrics"])) == (2, {}, {None})
    assert not any("psi_bins" in s["models"]["m"] for s in report.to_dict()["samples"].values())


def test_a_small_fold_has_neither_a_name_nor_values(tmp_path):
    report = review(2, labels={"fold": "g"})
    report.write(tmp_path, "html")
    folds = report.to_dict()["models"]["m"]["folds"]
    assert folds["rows"] == {"a": 200, "#2": 2}
    assert folds["metrics"]["recall"]["values"] == [0.9, None]


def test_a_small_grade_joins_its_neighbour():
    (band,) = review(1, bands={"column": "g"}).to_dict()["models"]["m"]["bands"]
    assert (band["name"], band["rows"], band["positives"]) == ("b + a", 201, 101)
    assert band["mean_score"] == pytest.approx((sum(S) + 0.85) / 201)


def test_the_folder_of_an_sqlite_file_is_not_recorded(tmp_path):
    pytest.importorskip("sqlalchemy")
    path = tmp_path / "someone" / "d.db"
    path.parent.mkdir()
    database = sqlite3.connect(path)
    database.executescript("CREATE TABLE t (y, s); INSERT INTO t VALUES (1, 0.9), (0, 0.2)")
    database.close()
    labels = {"database": f"sqlite:///{path}", "query": "SELECT * FROM t", "column": "y"}
    result = reportgen.evaluate({"labels": labels, "models": {"m": {"score": "s"}}}).to_dict()
    assert result["config"]["labels"]["database"] == "sqlite:///d.db"
    assert "someone" not in str(result)
