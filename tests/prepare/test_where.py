"""`where`, beside the labels and beside a model's file."""

import pytest

from reportgen.sample.fields import Score
from reportgen.sources import limits
from tests.sources.helpers import read, refusal, rows_of, values_of

TEST = {"where": {"part": "test"}}
LABELS = "id,y,part\n1,yes,train\n2,yes,Test\n3,no,train\n4,no,test\n"
OWN_FILE = {"file": "m.csv", "score": "s"}
STACKED = "model,row,y,s\na,1,yes,0.9\na,2,no,0.4\nb,2,no,0.2\nb,1,yes,0.8\n"
BOTH = {"m": {"score": "s"}, "b": {"score": "s", "where": {"model": "b"}}}


@pytest.fixture(autouse=True, params=[1, 1000], ids=["counted", "in memory"])
def engine(request, monkeypatch):
    monkeypatch.setattr(limits, "MAX_ROWS_IN_MEMORY", request.param)


def test_rows_that_are_left_out_are_counted_and_not_checked(tmp_path):
    text = "id,y,s,n,part\n1,yes,0.9,2,1.0\n2,no,0.1,1,2\n1,maybe,oops,5,3\n1,no,0.5,-1,\n"
    sample = read(tmp_path, text, labels={"id": "id", "count": "n", "where": {"part": [1, 2]}})
    assert sorted(rows_of(sample)) == [("no", 0.1), ("yes", 0.9)]
    account = sample.facts.account
    assert (account.read, account.filtered, account.unlabelled) == (9, 6, 0)


def test_a_bad_cell_that_is_kept_has_its_own_line(tmp_path):
    text = "y,s,part\nyes,bad,train\nno,0.1,test\nyes,worse,test\n"
    assert "line 4" in refusal(tmp_path, text, labels=TEST)


@pytest.mark.parametrize(
    ("scores", "ids", "left_out"),
    [
        ("id,s\n4,0.4\n3,oops\n3,0.3\n2,0.2\n", "id", {"m.csv": 2}),
        ("s\n0.1\n0.2\n0.3\n0.4\n", [], {"m.csv": 2}),
        ("s\n0.2\n0.4\n", [], {}),
    ],
)
def test_a_models_file_follows_the_labels(tmp_path, scores, ids, left_out):
    files = {"d.csv": LABELS, "m.csv": scores}
    sample = read(tmp_path, files, labels=TEST | {"id": ids}, model=OWN_FILE)
    assert sorted(rows_of(sample)) == [("no", 0.4), ("yes", 0.2)]
    account = sample.facts.account
    assert (account.filtered, account.filtered_by_file, account.unmatched) == (2, left_out, {})


def test_an_id_that_the_labels_never_had_is_still_unmatched(tmp_path):
    files = {"d.csv": LABELS, "m.csv": "id,s\n1,0.1\n2,0.2\n4,0.4\n9,0.9\n"}
    sample = read(tmp_path, files, labels=TEST | {"id": "id"}, model=OWN_FILE)
    assert sample.facts.account.unmatched == {"m.csv": 1}


def test_stacked_models(tmp_path):
    sample = read(tmp_path, STACKED, labels={"id": "row", "where": {"model": "a"}}, models=BOTH)
    assert sorted(values_of(sample, Score("m"))) == [0.4, 0.9]
    rows = sample.grouped_rows(Score("b"))
    assert rows[Score("b")][rows.label == sample.facts.positive].tolist() == [0.8]
    assert sample.facts.account.filtered_by_file == {"d.csv (b)": 2}


@pytest.mark.parametrize(
    ("where", "words"),
    [
        ({"part": "holdout"}, "It holds 'Test', 'test'"),
        ({"part": ["test", "tets"]}, "no row has 'tets'"),
        ({"part": "train", "id": 2}, "all these values at once"),
    ],
)
def test_a_where_that_matches_nothing(tmp_path, where, words):
    assert words in refusal(tmp_path, LABELS, labels={"where": where}, model={"score": "id"})


def test_a_repeated_id_offers_cluster(tmp_path):
    assert "cluster: row" in refusal(tmp_path, STACKED, labels={"id": "row"})


def test_stacked_models_pair_by_position_only_if_their_labels_agree(tmp_path):
    first, settings = "model,y,s\na,yes,0.9\na,no,0.4\n", {"models": BOTH}
    labels = {"where": {"model": "a"}}
    message = refusal(tmp_path, first + "b,no,0.2\nb,yes,0.8\n", labels=labels, **settings)
    assert "line 2)" in message
    assert "labels.id" in message
    sample = read(tmp_path, first + "b,yes,0.8\nb,no,0.2\n", labels=labels, **settings)
    assert sample.grouped_rows(Score("b"))[Score("b")].max() == 0.8
