"""Joins, weights, counts, slices and tuning rows."""

import polars as pl
import pytest

from reportgen.core.weights import SampleWeights
from reportgen.engines import embedded
from reportgen.sample.fields import SliceValue
from reportgen.sample.rows import reported_rows, tuning_rows
from tests.sources.helpers import CLEAN, read, refusal, rows_of, values_of

JOINED = {"labels": {"id": "id"}, "model": {"file": "m.csv", "score": "s"}}
SPLIT = "y,s,part\nyes,0.9,1\nno,0.8,1.0\nyes,0.7,2\nno,0.1,\n"


def test_a_join_accounts_for_every_row(tmp_path):
    labels = "id,y\n1e+05,yes\n007,no\n7,no\n8,\n9007199254740993,no\n"
    scores = "id,s\n9007199254740993.0,0.3\n7.0,0.2\n8,0.5\n100000,0.9\n9007199254740992,0.4\n"
    sample = read(tmp_path, {"d.csv": labels, "m.csv": scores}, **JOINED)
    assert rows_of(sample) == [("yes", 0.9), ("no", 0.2), ("no", 0.3)]
    account = sample.facts.account
    assert (account.read, account.unlabelled, account.unscored) == (5, 1, 1)
    assert account.unmatched == {"m.csv": 1}


def test_composite_ids_under_other_names(tmp_path):
    files = {"d.csv": "a,b,y\n1,11,yes\n11,1,no\n", "m.csv": "c,d,s\n11,1,0.1\n1,11,0.9\n"}
    model = {"file": "m.csv", "score": "s", "id": ["c", "d"]}
    sample = read(tmp_path, files, labels={"id": ["a", "b"]}, model=model)
    assert rows_of(sample) == [("yes", 0.9), ("no", 0.1)]


@pytest.mark.parametrize(
    ("scores", "words"),
    [
        ("id,s\n1,0.1\n2,0.2\n1.0,0.3\n", ["m.csv, line 4", "'1' is repeated", "line 2"]),
        ("id,s\n1,0.1\n,0.2\n", ["m.csv, line 3", "id is missing"]),
        ("id,s\nc1,0.1\n", ["share no id", "'c1'"]),
    ],
)
def test_bad_ids(tmp_path, scores, words):
    message = refusal(tmp_path, {"d.csv": "id,y\n1,yes\n2,no\n", "m.csv": scores}, **JOINED)
    assert all(word in message for word in words), message


def test_a_row_that_one_model_missed_is_left_out_for_all(tmp_path):
    models = {"m": {"score": "s"}, "other": {"score": "t"}}
    sample = read(tmp_path, "y,s,t\nyes,0.9,0.8\nno,0.5,NA\nno,0.1,0.2\n", models=models)
    assert rows_of(sample) == [("yes", 0.9), ("no", 0.1)]
    assert sample.facts.account.unscored_by == {"other": 1}


def test_counts_and_weights(tmp_path):
    assert read(tmp_path, CLEAN).grouped_rows().weights == SampleWeights()
    text = "y,s,n,w\nyes,0.9,3,2\nstray,7,0,1\nno,0.2,4,0\n,0.5,10,1\n"
    sample = read(tmp_path, text, labels={"count": "n", "weight": "w"})
    weights, account = sample.grouped_rows().weights, sample.facts.account
    assert [list(weights.rows), list(weights.weight), list(weights.squares)] == [
        [3, 4],
        [6, 0],
        [12, 0],
    ]
    assert (account.read, account.unlabelled, account.weightless) == (17, 10, 4)
    assert sample.facts.outputs["m"].scores == "probabilities"


@pytest.mark.parametrize(
    ("key", "cell", "word"),
    [
        ("weight", "-1", "negative"),
        ("weight", "", "missing"),
        ("weight", "0", "weight 0"),
        ("count", "1.5", "whole"),
        ("count", "0", "no usable row"),
    ],
)
def test_bad_amounts(tmp_path, key, cell, word):
    assert word in refusal(tmp_path, f"y,s,w\nyes,0.9,0\nno,0.1,{cell}\n", labels={key: "w"})


def test_only_an_empty_slice_cell_is_missing(tmp_path):
    text = "y,s,r\nyes,0.9,NA\nno,0.1,\nno,0.2, eu\nno,0.3,EU\nno,0.3,EU\nno,0.3, \n"
    sample = read(tmp_path, text, slices=["R"])
    assert sample.facts.slices == {"R": ("EU", "NA", "")}
    assert values_of(sample, SliceValue("R")) == [1, 2, 0, 0, 0, 2]


@pytest.mark.parametrize("rows", [100, 1000])
def test_many_numbers_are_split_into_fifths(tmp_path, rows):
    text = "y,s,age\nyes,0.9,\n" + "".join(f"no,0.1,{n * 100 / rows}\n" for n in range(rows))
    sample = read(tmp_path, text, slices=["age"])
    assert sample.facts.slices["age"] == ("< 20", "[20, 40)", "[40, 60)", "[60, 80)", "≥ 80", "")
    assert values_of(sample, SliceValue("age")) == [5] + [n * 5 // rows for n in range(rows)]


def test_ranges_never_name_an_extreme(tmp_path):
    cells = [0] * 500 + list(range(1, 30)) + [987654] * 500
    text = "y,s,x\n" + "".join(f"yes,0.1,{cell}\n" for cell in cells)
    sample = read(tmp_path, text, slices=["x"])
    assert sample.facts.slices["x"] == ("< 1", "[1, 29)", "≥ 29")


def test_tuning_rows_are_set_apart(tmp_path):
    sample = read(tmp_path, SPLIT, threshold={"rule": "youden", "tune_on": {"part": "01"}})
    assert rows_of(reported_rows(sample)) == [("yes", 0.7), ("no", 0.1)]
    assert rows_of(tuning_rows(sample, "m")) == [("yes", 0.9), ("no", 0.8)]
    assert sample.facts.account.tuning == 2
    assert tuning_rows(read(tmp_path, SPLIT), "m") is None


@pytest.mark.parametrize(
    ("tune_on", "word"),
    [({"part": 3}, "no row"), ({"part": 2, "y": "no"}, "no row"), ({"y": ["yes", "no"]}, "every")],
)
def test_tuning_needs_rows_on_both_sides(tmp_path, tune_on, word):
    assert word in refusal(tmp_path, SPLIT, threshold={"rule": "youden", "tune_on": tune_on})


def test_ids_whose_hashes_collide_are_still_told_apart(tmp_path, monkeypatch):
    monkeypatch.setitem(embedded.ID_HASHES, "key", pl.col("id").str.len_chars())
    files = {"d.csv": "id,y\na,yes\nb,no\ncc,no\n", "m.csv": "id,s\nb,0.25\ndd,0.5\na,0.75\n"}
    sample = read(tmp_path, files, labels={"id": "id"}, model={"file": "m.csv", "score": "s"})
    assert rows_of(sample) == [("yes", 0.75), ("no", 0.25)]
