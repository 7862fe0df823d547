"""What the columns that the config does not name give away."""

import numpy as np
import polars as pl
import pytest

from reportgen.prepare import hints
from reportgen.sources import limits
from tests.helpers import review, simulated
from tests.sources.helpers import read, refusal

CODES = {"training-rows-included", "groups-pooled", "rows-repeated"}
ONCE = simulated(0, 600)
TWICE = {name: np.tile(column, 2) for name, column in ONCE.items()}
FRESH = simulated(1, 1200)
ROW = np.arange(1200)
SPLIT = np.where(ROW < 1100, "holdout", "Train")  # past the rows that are seen first
HALF = np.where(ROW < 600, "a", "b")


@pytest.fixture(params=[1, 10_000], ids=["counted", "in memory"])
def engine(request, monkeypatch):
    monkeypatch.setattr(limits, "MAX_ROWS_IN_MEMORY", request.param)


def found(columns, **settings):
    findings = review(columns, intervals="off", **settings)["findings"]
    return {each["code"]: each for each in findings if each["code"] in CODES}


@pytest.mark.usefixtures("engine")
@pytest.mark.parametrize(
    ("name", "column", "value"),
    [("set", SPLIT, "Train"), ("whatever", SPLIT, "Train"), ("is_train", ROW >= 1100, "true")],
)
def test_training_rows(name, column, value):
    (finding,) = found(FRESH | {name: column}).values()
    assert (finding["code"], finding["severity"]) == ("training-rows-included", "error")
    assert finding["facts"]["rows"] == 100
    assert name in finding["message"]
    assert value in finding["message"]


@pytest.mark.usefixtures("engine")
def test_pooled_models_are_one_diagnosis():
    findings = found(TWICE | {"model": HALF, "row_id": ROW % 600})
    assert list(findings) == ["groups-pooled"]
    assert findings["groups-pooled"]["facts"]["values"] == ["a", "b"]


@pytest.mark.usefixtures("engine")
@pytest.mark.parametrize(
    ("columns", "labels"),
    [
        (TWICE | {"rowIndex": ROW % 600}, {}),
        (FRESH | {"patient": ROW // 2}, {}),
        (FRESH | {"user_id": ROW // 2, "visit": ROW % 2}, {"id": ["user_id", "visit"]}),
    ],
)
def test_repeated_rows(columns, labels):
    facts = found(columns, labels=labels)["rows-repeated"]["facts"]
    assert (facts["lines"], facts["units"]) == (1200, 600)


@pytest.mark.parametrize(
    ("columns", "settings"),
    [
        ({"mode": np.array(["train", "bus", "car"])[ROW % 3]}, {}),
        ({"model": np.where(ROW < 500, "Golf", "Polo")}, {}),
        ({"subject": np.array(["law", "art", "math", "logic", "music", "physics"])[ROW % 6]}, {}),
        ({"store_id": ROW % 30, "id": ROW, "user_id": [[1]] * 1200}, {}),
        ({"index": ROW % 120}, {}),  # counted anew in each fold
        ({"user_id": np.where(ROW < 600, 0, ROW)}, {}),
        ({"patient": ROW // 2}, {"labels": {"cluster": "patient"}}),
        ({"model_id": HALF}, {"slices": ["model_id"]}),
        ({"set": SPLIT}, {"labels": {"where": {"set": "holdout"}}}),
        ({"set": SPLIT}, {"samples": {"column": "set", "judge": "holdout"}}),
        ({"set": SPLIT}, {"threshold": {"rule": "youden", "tune_on": {"set": "train"}}}),
    ],
)
def test_sound_rows_raise_nothing(columns, settings):
    assert not found(FRESH | columns, **settings)


def test_a_long_files_ids_are_read_only_if_its_first_rows_repeat(monkeypatch):
    monkeypatch.setattr(hints, "MAX_LINES_FOR_IDS", 100)
    assert found(FRESH | {"patient": ROW // 2})
    assert found(FRESH | {"patient": ROW % 1000})
    monkeypatch.setattr(hints, "IDS_SEEN", 1000)
    assert not found(FRESH | {"patient": ROW % 1000})


@pytest.mark.parametrize("name", ["patient", "amount"])
@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_under_a_gate_a_long_file_appended_to_itself_is_found(name, suffix, monkeypatch, tmp_path):
    monkeypatch.setattr(hints, "MAX_LINES_FOR_IDS", 300)
    monkeypatch.setattr(hints, "IDS_SEEN", 50)
    path, gates = tmp_path / f"rows.{suffix}", [{"metric": "recall", "min": 0.5}]
    for rows, codes in (
        (TWICE | {name: ROW % 600 * 37}, ["rows-repeated"]),
        (FRESH | {name: ROW * 37}, []),
    ):
        getattr(pl.DataFrame(rows), f"write_{suffix}")(path)
        assert list(found({}, labels={"file": str(path)}, gates=gates)) == codes


@pytest.mark.usefixtures("engine")
def test_a_long_file_whose_copies_lie_far_apart(monkeypatch):
    monkeypatch.setattr(hints, "MAX_LINES_FOR_IDS", 300)
    facts = found(TWICE | {"patient": ROW % 600})["rows-repeated"]["facts"]
    assert facts["lines"] == 2 * facts["units"] < 400
    assert found(FRESH | {"patient": ROW % 6})["rows-repeated"]["facts"]["units"] == 6
    assert not found(FRESH | {"patient": ROW})


@pytest.mark.parametrize(
    "settings",
    [
        {"slices": ["set"]},
        {"labels": {"fold": "set"}},
        {"labels": {"where": {"set": ["train", "holdout"]}}},
    ],
)
def test_naming_the_column_takes_no_training_row_out(settings):
    findings = found(FRESH | {"set": SPLIT}, **settings)
    assert findings["training-rows-included"]["facts"]["rows"] == 100


def test_a_column_that_one_part_lacks_is_passed_over(tmp_path):
    files = {"a.csv": "y,s,split\nyes,0.9,train\n", "b.csv": "y,s\nno,0.1\n"}
    assert read(tmp_path, files, labels={"file": list(files)}).facts.account.read == 2


def paired(name, ours, theirs):
    labels = "".join(f"{each},{'yes' if at % 2 else 'no'}\n" for at, each in enumerate(ours))
    scores = "".join(f"{each},0.5\n" for each in theirs)
    return {"d.csv": f"{name},y\n{labels}", "m.csv": f"{name},s\n{scores}"}


PHOTOS = [f"{n}.png" for n in range(30)]
MODEL = {"file": "m.csv", "score": "s"}


@pytest.mark.usefixtures("engine")
@pytest.mark.parametrize(
    ("name", "ours", "theirs", "line"),
    [
        ("case_id", range(1, 13), sorted(range(1, 13), key=str), 3),
        ("photo", PHOTOS, PHOTOS[::-1], 2),
        ("id", range(1200), [*range(1198), 1199, 1198], 1200),
    ],
)
def test_ids_prove_the_order_wrong(tmp_path, name, ours, theirs, line):
    message = refusal(tmp_path, paired(name, ours, theirs), model=MODEL)
    assert f"line {line})" in message
    assert f"id: {name}" in message


@pytest.mark.parametrize(
    ("name", "ours", "theirs"),
    [
        ("id", [3, 1, 2], ["3.0", "1.0", "2.0"]),
        ("id", range(30), range(1, 31)),
        ("id", [892, 17, 455], [1, 2, 3]),
        ("index", [2, 0, 3, 1], range(4)),
    ],
)
def test_ids_that_prove_nothing(tmp_path, name, ours, theirs):
    sample = read(tmp_path, paired(name, ours, theirs), model=MODEL)
    assert sample.facts.account.paired_by_position == ["m.csv"]
