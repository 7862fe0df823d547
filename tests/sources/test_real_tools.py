"""What Spark, Delta, Arrow and partitioning writers leave on disk."""

import json
import uuid
from datetime import UTC, date, datetime, timedelta

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from deltalake import DeltaTable, write_deltalake

from reportgen.sample.fields import PeriodStart
from reportgen.sources import limits
from reportgen.sources.formats.part import TempFiles
from reportgen.sources.formats.text import with_doubled_quotes
from reportgen.sources.formats.typed import SPARK_SCHEMA
from reportgen.sources.local_table import LocalTable
from reportgen.sources.paths import shown_path
from tests.sources.helpers import CLEAN, ROWS, read, refusal, rows_of, values_of

FRAME = pl.DataFrame(ROWS, schema=["y", "s"], orient="row")


def test_a_delta_table_is_read_by_its_log(tmp_path):
    write_deltalake(tmp_path / "t", FRAME.with_columns(s=0.5), partition_by="y")
    write_deltalake(tmp_path / "t", FRAME, mode="overwrite")
    DeltaTable(tmp_path / "t").delete("s = 0.7")
    sample = read(tmp_path, {}, labels={"file": "t"})
    assert sorted(rows_of(sample)) == [("no", 0.3), ("yes", 0.625), ("yes", 0.9)]
    assert [(each.path, each.version) for each in sample.facts.inputs] == [("t", 2)]
    parts = [str(file) for file in tmp_path.glob("t/*/*.parquet")]
    assert "Delta table 't'" in refusal(tmp_path, {}, labels={"file": "."})
    (tmp_path / "link").symlink_to(tmp_path / "t/y=no")
    for loose in ("t/*/*.parquet", "t/y=no", parts, parts[0], "link"):
        assert "Delta table 't'" in refusal(tmp_path, {}, labels={"file": loose})
    for file in (tmp_path / "t/y=yes").iterdir():
        file.unlink()
    assert "cannot be read at version 2" in refusal(tmp_path, {}, labels={"file": "t"})


@pytest.mark.parametrize("file", ["t", "t/data", "t/data/*.parquet", "t/data/a.parquet"])
@pytest.mark.parametrize(
    ("marker", "name"),
    [("metadata/v1.metadata.json", "Iceberg"), (".hoodie/hoodie.properties", "Hudi")],
)
def test_other_table_formats_are_refused(tmp_path, file, marker, name):
    FRAME.write_parquet(tmp_path / "t/data/a.parquet", mkdir=True)
    assert name in refusal(tmp_path, {f"t/{marker}": "{}"}, labels={"file": file})


@pytest.mark.parametrize("writer", ["spark", "offset"])
def test_instants_fall_in_the_monitors_zone(tmp_path, writer):
    # Midnight in Shanghai is 16:00 UTC.
    times = [datetime(2026, 1, 1, 15, tzinfo=UTC) + timedelta(minutes=30 * n) for n in range(4)]
    rows = FRAME.to_arrow().append_column("t", pa.array(times, pa.timestamp("us", "+05:30")))
    is_spark = writer == "spark"
    with pq.ParquetWriter(
        tmp_path / "d.csv",
        rows.schema,
        use_deprecated_int96_timestamps=is_spark,
        store_schema=not is_spark,
    ) as file:
        file.write_table(rows)
        if is_spark:
            fields = [{"name": "t", "type": "timestamp"}]
            file.add_key_value_metadata({SPARK_SCHEMA: json.dumps({"fields": fields})})
    monitor = {"time": "t", "every": "day", "timezone": "Asia/Shanghai"}
    days = map(PeriodStart.day, values_of(read(tmp_path, {}, monitor=monitor), PeriodStart()))
    assert list(days) == [date(2026, 1, 1)] * 2 + [date(2026, 1, 2)] * 2


@pytest.mark.parametrize("store_schema", [True, False])
def test_parquet_uuids_join_with_their_text(tmp_path, store_schema):
    ids = [uuid.UUID(int=number) for number in range(4)]
    scores = pa.table({"id": pa.array([i.bytes for i in ids], pa.uuid()), "s": FRAME["s"]})
    pq.write_table(scores.take([3, 1, 0, 2]), tmp_path / "s.parquet", store_schema=store_schema)
    labels = pl.DataFrame({"id": map(str, ids), "y": FRAME["y"]}).write_csv()
    model = {"file": "s.parquet", "score": "s"}
    assert rows_of(read(tmp_path, labels, labels={"id": "id"}, model=model)) == ROWS


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        (r'1,"15\" screen, black"', '1,"15"" screen, black"'),
        (r'C:\a,"\"x\" in C:\\"', r'C:\a,"""x"" in C:\"'),
        ('"a\\"",1\n"two\n\\"lines\\"",2', '"a""",1\n"two\n""lines""",2'),
        (r'"C:\folder\","D:\"', None),
        (r'1,"{""a"": ""x\""y""}"', None),
    ],
)
def test_backslashes_are_escapes_only_where_nothing_else_fits(tmp_path, written, meant):
    (tmp_path / "d.csv").write_text(written)
    temp_files = TempFiles()
    assert with_doubled_quotes(tmp_path / "d.csv", temp_files).read_text() == (meant or written)


def test_a_glob_adds_the_partitions_that_the_config_names(tmp_path):
    files = {"t/r=a%20b/n=1/d.csv": CLEAN, "t/r=c/n=1/d.csv": "y,s\nno,0\n"}
    labels = {"file": "t/*/*/*.csv", "where": {"r": "a b"}}
    assert rows_of(read(tmp_path, files, labels=labels)) == ROWS
    files = {"run=1/y.csv": FRAME.select("y").write_csv(), "d.csv": CLEAN}
    labels, model = {"file": "run=*/y.csv", "column": None}, {"file": "d.csv", "score": "s"}
    assert rows_of(read(tmp_path, files, labels=labels, model=model)) == ROWS


def test_small_files_keep_their_order_their_counts_and_their_lines(tmp_path):
    files = {f"t/{n}.csv": "y,s\n" + f"yes,{n}\n\nno,-1\n" * (n % 3) for n in range(30)}
    files |= {"t/7.csv": "s;y\n7;yes\n-1;no\n", "t/10.csv": "y,s\nyes,10\nno,-1\nTotal,9\n"}
    sample = read(tmp_path, files, labels={"file": "t"})
    assert [s for _, s in rows_of(sample)[::2]] == [n for n in range(30) for _ in range(n % 3)]
    assert [each.rows for each in sample.facts.inputs][:3] == [0, 2, 4]
    message = refusal(tmp_path, {"t/20.csv": "y,s\nno,1\nno,high\n"}, labels={"file": "t"})
    assert "t/20.csv, line 3" in message


def test_small_files_of_one_column_lose_only_their_last_empty_lines(tmp_path):
    files = {
        "d.csv": "y\nyes\nno\nno\nyes\nno\n",
        "s/1.csv": "s\n1\n\n0\n\n",
        "s/2.csv": "s\n1\n0\n",
    }
    sample = read(tmp_path, files, model={"file": "s", "score": "s"})
    assert [each.rows for each in sample.facts.inputs] == [5, 3, 2]


def test_more_rows_than_polars_can_count_are_refused(tmp_path, monkeypatch):
    monkeypatch.delattr(LocalTable, "load")  # a wrong count must not fill the memory
    rows = 2**24
    same = pl.select(y=pl.repeat(True, rows), s=pl.repeat(True, rows))
    same.write_parquet(tmp_path / "t/0.parquet", mkdir=True, row_group_size=rows)
    for copy in range(1, limits.MAX_ROWS // rows + 2):
        (tmp_path / f"t/{copy}.parquet").hardlink_to(tmp_path / "t/0.parquet")
    assert "limit of 4,294,967,294" in refusal(tmp_path, {}, labels={"file": "t"})


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("s3://key:a/b+c@bucket/d.csv", "s3://bucket/d.csv"),
        ("az://box/d.csv?sv=1&sig=x", "az://box/d.csv"),
        ("s3://bucket/part-?.csv", "s3://bucket/part-?.csv"),
        ("abfss://box@account/d.csv", "abfss://box@account/d.csv"),
    ],
)
def test_a_url_is_recorded_without_credentials(tmp_path, url, shown):
    assert shown_path(url, tmp_path) == shown
