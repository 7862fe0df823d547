"""Workbooks, typed files, folders and data frames."""

import hashlib
import json
import subprocess
import sys
from datetime import datetime
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from reportgen.sample.fields import PeriodStart, Score, SliceValue
from reportgen.sources.paths import shown_path
from tests.sources.helpers import CLEAN, ROWS, read, refusal, rows_of, values_of

TABLE = {"y": [y for y, _ in ROWS], "s": [s for _, s in ROWS]}


def save_workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return {"file": path.name}


def test_a_workbook_keeps_every_digit(tmp_path):
    rows = [[], ["Title"], [], [None, "y", "s"], [None, "yes", 0.1234567890123], [1, "no", 4e-12]]
    labels = save_workbook(tmp_path / "d.xlsx", notes=[["Read me"]], data=rows)
    assert rows_of(read(tmp_path, {}, labels=labels)) == [("yes", 0.1234567890123), ("no", 4e-12)]


def test_a_workbook_names_the_row_as_excel_numbers_it(tmp_path):
    labels = save_workbook(tmp_path / "d.xlsx", data=[[], [], ["y", "s"], ["yes", 1], ["no", "x"]])
    assert "d.xlsx, row 5, column 's'" in refusal(tmp_path, {}, labels=labels)


def test_two_fitting_sheets_need_a_choice(tmp_path):
    labels = save_workbook(tmp_path / "d.xlsx", a=[["y", "s"], ["yes", 1]], b=[["y", "s"], *ROWS])
    assert "labels.sheet" in refusal(tmp_path, {}, labels=labels)
    assert rows_of(read(tmp_path, {}, labels=labels | {"sheet": "B"})) == ROWS


def test_a_workbooks_dates_and_booleans(tmp_path):
    rows = [["y", "s", "t"], [True, 0.9, datetime(1970 + 56, 1, 1, 23, 59)], [False, 0.1, 46024]]
    labels = save_workbook(tmp_path / "d.xlsx", data=rows)
    monitor = {"time": "t", "every": "day"}
    sample = read(tmp_path, {}, labels=labels, positive_label=None, monitor=monitor)
    assert rows_of(sample) == [("true", 0.9), ("false", 0.1)]
    assert values_of(sample, PeriodStart()) == [56 * 365 + 14, 56 * 365 + 15]


@pytest.mark.parametrize("orient", ["records", "columns", "index", "split", "table"])
def test_pandas_json(tmp_path, orient):
    text = pd.DataFrame(TABLE).to_json(orient=orient)
    assert rows_of(read(tmp_path, {"d.json": text}, labels={"file": "d.json"})) == ROWS


def test_json_lines_with_pythons_nan_and_a_late_fraction(tmp_path):
    rows = [{"y": "no", "s": 0}] * 200 + [{"y": "yes", "s": 0.4}]
    for extra in ([], [{"y": "no", "s": float("nan")}]):
        text = "\n".join(map(json.dumps, rows + extra))
        sample = read(tmp_path, {"d.jsonl": text}, labels={"file": "d.jsonl"})
        assert rows_of(sample)[199:] == [("no", 0), ("yes", 0.4)]
        assert sample.facts.account.unscored == len(extra)


def test_json_lines_name_the_line(tmp_path):
    text = '{"y": "yes", "s": 1}\n\n{"y": "no", "s": "x"}\n'
    assert "d.jsonl, line 3" in refusal(tmp_path, {"d.jsonl": text}, labels={"file": "d.jsonl"})


def test_single_precision_keeps_its_digits(tmp_path):
    pl.DataFrame(TABLE).cast({"s": pl.Float32}).write_parquet(tmp_path / "d.parquet")
    assert rows_of(read(tmp_path, {}, labels={"file": "d.parquet"})) == ROWS


def test_npy_matrix_in_the_order_of_classes(tmp_path):
    np.save(tmp_path / "y.npy", np.array(["yes", "no", "no"]))
    np.save(tmp_path / "p.npy", np.array([[0.25, 0.75], [np.nan, np.nan], [0.5, 0.5]]))
    labels, model = {"file": "y.npy", "column": None}, {"file": "p.npy", "scores": "*"}
    sample = read(tmp_path, {}, labels=labels, model=model, classes=["no", "yes"])
    assert rows_of(sample) == [("yes", 0.75), ("no", 0.5)]


def test_pickles_are_not_loaded(tmp_path):
    np.save(tmp_path / "y.npy", np.array(["yes", None], dtype=object))
    assert "never loaded" in refusal(tmp_path, {}, labels={"file": "y.npy", "column": None})


@pytest.mark.parametrize(
    "file", ["parts", "parts/*", "**/p*.csv", ["parts/p2.csv", "parts/p10.csv"]]
)
def test_parts_are_matched_by_name_in_natural_order(tmp_path, file):
    files = {"parts/p2.csv": CLEAN[:19], "parts/p10.csv": "S;y\n0,625;yes\n0,3;no\n"}
    sample = read(tmp_path, files | {"parts/_SUCCESS": ""}, labels={"file": file})
    assert rows_of(sample) == ROWS
    assert [(each.path, each.sha256, each.rows) for each in sample.facts.inputs] == [
        (name, hashlib.sha256(text.encode()).hexdigest(), 2) for name, text in files.items()
    ]


def test_a_fault_in_a_part_names_that_part(tmp_path):
    files = {"p/1.csv": CLEAN, "p/2.csv": "", "p/3.csv": "y,s\nno,x\n"}
    assert "p/3.csv, line 2" in refusal(tmp_path, files, labels={"file": "p"})


def test_a_partitioned_folder_gives_its_column(tmp_path):
    files = {"p/region=north/0.csv": CLEAN, "p/region=far%20south/0.csv": "y,s\nno,0.1\n"}
    sample = read(tmp_path, files, labels={"file": "p"}, slices=["region"])
    assert sample.facts.slices == {"region": ("far south", "north")}
    assert values_of(sample, SliceValue("region")) == [0, 1, 1, 1, 1]


def test_a_file_is_read_once_and_never_counted_twice(tmp_path):
    sample = read(tmp_path, CLEAN, model={"file": "./d.csv", "score": "s"})
    assert (len(sample.facts.inputs), sample.facts.account.paired_by_position) == (1, [])
    assert "twice" in refusal(tmp_path, CLEAN, labels={"file": ["d.csv", "*.csv"]})


def test_a_url_is_refused(tmp_path):
    message = refusal(tmp_path, {}, labels={"file": "s3://me:secret@bucket.invalid/d.csv"})
    assert "URL" in message
    assert "secret" not in message


def test_shown_paths_tell_nothing_of_the_machine(tmp_path):
    assert shown_path("../data/d.csv", tmp_path) == "../data/d.csv"
    assert shown_path(str(tmp_path / "data" / "d.csv"), tmp_path) == "data/d.csv"
    assert shown_path("/home/ann/d.csv", tmp_path) == "d.csv"
    assert shown_path("~/data/d.csv", tmp_path) == "d.csv"
    assert shown_path(str(Path.home() / "d.csv"), Path("/")) == "d.csv"


def test_frames_of_any_library_have_one_hash(tmp_path):
    frames = [pd.DataFrame(TABLE), pl.DataFrame(TABLE), pl.LazyFrame(TABLE), pa.table(TABLE)]
    samples = [read(tmp_path, {}, labels={"file": frame}) for frame in frames]
    assert all(rows_of(sample) == ROWS for sample in samples)
    assert len({sample.facts.inputs[0].sha256 for sample in samples}) == 1
    changed = read(tmp_path, {}, labels={"file": pl.DataFrame(TABLE).reverse()})
    assert changed.facts.inputs[0].sha256 != samples[0].facts.inputs[0].sha256


def test_pandas_types_and_its_named_index(tmp_path):
    truth = pd.DataFrame(
        {"y": pd.Categorical(["yes", None, "no"]), "junk": [object(), 1, "a"]},
        index=pd.Index([7, 8, 9], name="id"),
    )
    scores = pd.DataFrame({"id": [9.0, 8.0, 7.0], "p": [np.array([0.75, 0.25]), None, [0.5, 0.5]]})
    labels, model = {"file": truth, "id": "id"}, {"file": scores, "scores": "p"}
    sample = read(tmp_path, {}, labels=labels, model=model, classes=["no", "yes"])
    assert rows_of(sample) == [("yes", 0.5), ("no", 0.25)]


def test_pandas_needs_no_pyarrow():
    script = """
import sys; sys.modules["pyarrow"] = None
import pandas as pd
from reportgen.config.load import job_from_dict
from reportgen.prepare.load import read_sample
frame = pd.DataFrame({"y": ["a", "b", None], "s": pd.array([0.9, 0.1, None], dtype="Float64")})
config = {"positive_label": "a", "labels": {"file": frame, "column": "y"}}
print(read_sample(job_from_dict(config | {"models": {"m": {"score": "s"}}})).grouped_rows().label)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout == "[0 1]\n", done.stderr


def test_spark_vectors_dense_and_sparse(tmp_path):
    vectors = [
        {"type": 1, "size": None, "indices": None, "values": [0.25, 0.75]},
        {"type": 0, "size": 2, "indices": [1], "values": [1.0]},
        {"type": 0, "size": 2, "indices": [0], "values": [1.0]},
    ]
    pl.DataFrame({"y": ["yes", "yes", "no"], "p": vectors}).write_parquet(tmp_path / "d.parquet")
    settings = {"labels": {"file": "d.parquet"}, "classes": ["no", "yes"]}
    sample = read(tmp_path, {}, model={"scores": "p"}, **settings)
    assert values_of(sample, Score("m")) == [0.75, 1, 0]
    assert "`scores`" in refusal(tmp_path, {}, model={"score": "p"}, **settings)
