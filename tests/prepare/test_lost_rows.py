"""The rows that were left out, by class, by slice and by spelling."""

import polars as pl
import pytest

from tests.helpers import review, review_classes
from tests.prepare.test_answers import ANSWERS, engine, finding  # noqa: F401

GATES = [{"metric": "recall", "min": 0.5, "slice": "g"}]


def test_few_rows_may_be_most_of_a_class():
    report = review({"y": [1] * 5 + [0] * 95, "s": [0.9] + [None] * 4 + [0.1] * 95})
    found = finding(report, "rows-unscored")
    assert (found["severity"], found["facts"]["class_share"]) == ("error", 0.8)


def test_few_rows_may_be_most_of_the_weight():
    rows = {"y": [1, 0] * 100, "s": [0.9, 0.1] * 99 + [0.9, None], "w": [1] * 199 + [9801]}
    assert finding(review(rows), "rows-unscored")["severity"] == "warning"
    weighted = review(rows, labels={"weight": "w"})
    assert weighted["data"]["account"]["unscored_share_by_class"] == {"0": 0.99}
    assert finding(weighted, "rows-unscored")["severity"] == "error"


def test_a_class_that_vanishes_counts_and_a_footer_does_not():
    rows = {"y": [*"abc" * 30, "d", "d", "Exported"], "p": [*"abc" * 30, None, None, None]}
    data = review_classes(rows, models=ANSWERS)["data"]
    assert (data["counts"], data["account"]["unscored"]) == ({"a": 30, "b": 30, "c": 30, "d": 2}, 1)
    rows["p"][-3:-1] = ["failed"] * 2
    data = review_classes(rows, models={"m": {"prediction": "p", "ignore": "failed"}})["data"]
    assert data["account"]["unscored_share_by_class"] == {"d": 1.0}


def test_slices_that_lost_some_rows_or_all():
    rows = {
        "y": [1, 1, 0, 1, 0, None],
        "s": [0.9, None, 0.1, None, None, 0.5],
        "g": ["East", "east", "East", "west", "west", None],
    }
    account = review({k: each * 10 for k, each in rows.items()}, gates=GATES)["data"]["account"]
    assert account["unscored_by_slice"] == {"g": {"East": 10, "west": 20}}
    assert account["unlabelled_by_slice"] == {"g": {"": 10}}
    shares = {"East": {"1": 0.5}, "west": {"0": 1.0, "1": 1.0}}
    assert account["unscored_share_by_slice"] == {"g": shares}


def test_a_lost_number_counts_in_its_range():
    rows = {"y": [1, 0] * 51, "s": [0.9, 0.1] * 50 + [None] * 2, "g": [*range(100), 500, None]}
    account = review(rows, gates=[GATES[0] | {"each": False}])["data"]["account"]
    assert account["unscored_by_slice"] == {"g": {"": 1, "≥ 81": 1}}


def sliced_in_the_model_s_file(labels, *, column="g", where=None, **settings):
    """Ids 0 to 3 are in the east and 4 to 6 in the west. Recall is 1 in the east."""
    scores = {"id": range(7), "s": [0.9, 0.1, 0.9, 0.1, 0.1, 0.1, 0.1], "h": ["x"] * 7}
    scores["g"] = ["east", "east", "east", "East", "west", "west", "west"]
    return review(
        labels,
        labels={"id": "id"} | ({"where": where} if where else {}),
        models={"m": {"file": pl.DataFrame(scores), "score": "s"}},
        gates=[GATES[0] | {"slice": column}],
        **settings,
    )


def have_rows(report):
    return {each["slice_value"]: each["reason"] != "rows-missing" for each in report["gates"]}


@pytest.mark.parametrize(
    ("column", "slices", "suffix"), [("g", ["g"], ""), ("g × h", [["g", "h"]], " × x")]
)
def test_a_slice_whose_ids_the_labels_file_lacks_fails_its_gate(column, slices, suffix):
    labels = {"id": [0, 1, 2, 4], "y": [1, 0, 1, None]}
    report = sliced_in_the_model_s_file(labels, column=column, slices=slices)
    east, west = f"east{suffix}", f"west{suffix}"
    assert report["data"]["account"]["unlabelled_by_slice"] == {column: {east: 1, west: 3}}
    assert have_rows(report) == {east: True, west: False}


def test_a_slice_with_no_row_in_the_labels_file_fails_unless_where_left_it_out():
    assert have_rows(sliced_in_the_model_s_file({"id": [0, 1], "y": [1, 0]})) == {
        "east": True,
        "west": False,
    }
    labels = {"id": [0, 1, 4, 5, 6], "y": [1, 0, 1, 1, 1], "part": ["new"] * 2 + ["old"] * 3}
    assert have_rows(sliced_in_the_model_s_file(labels, where={"part": "new"})) == {"east": True}


def test_rows_left_out_are_named_by_their_spelling():
    rows = {"y": ["a", "b", "c", "none", "a"], "p": ["a", "b", "c", "a", "NA"]}
    report = review_classes({name: each * 5 for name, each in rows.items()}, models=ANSWERS)
    assert "“none”" in finding(report, "rows-dropped")["message"]
    assert "“NA”" in finding(report, "prediction-not-a-class")["message"]
    kept = review_classes(rows, models=ANSWERS, classes=["a", "b", "c", "none", "NA"])
    assert (kept["data"]["rows"], kept["data"]["account"]["missing_spellings"]) == (5, [])
