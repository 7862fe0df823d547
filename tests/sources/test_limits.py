import gzip

import openpyxl
import polars as pl

from reportgen.sample.fields import TopClass
from reportgen.sources import limits
from tests.sources.helpers import CLEAN, read, refusal, values_of


def test_a_thousand_classes_work(tmp_path):
    frame = pl.DataFrame({"y": range(1000)}).with_columns(
        (pl.col("y") == 999 - k).cast(pl.Float64).alias(f"p{k}") for k in range(1000)
    )
    sample = read(tmp_path, frame.write_csv(), model={"scores": "p{class}"}, positive_label=None)
    assert values_of(sample, TopClass("m")) == list(range(999, -1, -1))


def test_an_id_given_as_the_label(tmp_path):
    for rows in (limits.MAX_CLASSES + 1, 3 * limits.MAX_SPELLINGS):
        text = "y,s\n" + "".join(f"c{n},0.5\n" for n in range(rows))
        assert "limit of 2,000 classes" in refusal(tmp_path, text)


def test_an_id_given_as_a_slice(tmp_path):
    text = "y,s,c\n" + "".join(f"yes,0.5,c{n}\n" for n in range(limits.MAX_SLICE_VALUES + 1))
    assert "limit of 1,000 slices" in refusal(tmp_path, text, slices=["c"])


def test_a_line_with_no_end(tmp_path):
    assert "longer than the limit" in refusal(tmp_path, "x" * 2 * limits.MAX_LINE_CHARACTERS)


def test_too_many_columns(tmp_path):
    assert "more columns" in refusal(tmp_path, "y,s" + ",c" * limits.MAX_COLUMNS + "\n")


def test_gzip_that_unpacks_too_far(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_GZIP_BYTES", limits.MEGABYTE)
    assert "limit of 1 MB" in refusal(tmp_path, gzip.compress(CLEAN.encode() * 100_000))


def test_workbooks_that_unpack_too_far(tmp_path, monkeypatch):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = "y", "stray"
    book.save(tmp_path / "d.xlsx")
    assert "17,179,869,184 cells" in refusal(tmp_path, {}, labels={"file": "d.xlsx"})
    monkeypatch.setattr(limits, "MAX_WORKBOOK_BYTES", 1000)
    assert "unpacks to more" in refusal(tmp_path, {}, labels={"file": "d.xlsx"})


def test_json_nested_without_end(tmp_path):
    assert "too deeply" in refusal(tmp_path, {"d.json": "[" * 100_000}, labels={"file": "d.json"})
