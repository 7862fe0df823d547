"""Delta tables, queries, globs and Spark's own files, on Spark."""

from datetime import date

import pytest
from deltalake import write_deltalake

from reportgen.sample.fields import PeriodStart
from tests.sources.helpers import CLEAN, ROWS, read, refusal, rows_of, values_of
from tests.sources.test_queries import query, stored
from tests.sources.test_real_tools import FRAME

pytestmark = [pytest.mark.spark, pytest.mark.usefixtures("spark")]


def on_spark(folder, files=None, **settings):
    return read(folder, files or {}, engine="spark", **settings)


@pytest.mark.parametrize("scheme", ["", "file://"])
def test_a_delta_table_is_read_by_its_log(tmp_path, scheme):
    table, rows = tmp_path / "t", FRAME.with_columns(g=FRAME["y"] + " 5%")
    write_deltalake(table, rows.with_columns(s=0.5), partition_by="g")
    write_deltalake(table, rows, mode="overwrite")
    sample = on_spark(tmp_path, labels={"file": f"{scheme}{table}"})
    assert sorted(rows_of(sample)) == sorted(ROWS)
    assert [(each.path, each.rows, each.version) for each in sample.facts.inputs] == [("t", 4, 1)]
    assert "Delta table 't'" in refusal(tmp_path, {}, engine="spark", labels={"file": "t/g=*"})


def test_an_iceberg_table_is_refused(tmp_path):
    FRAME.write_parquet(tmp_path / "t/data/a.parquet", mkdir=True)
    files = {"t/metadata/v1.metadata.json": "{}"}
    assert "Iceberg" in refusal(tmp_path, files, engine="spark", labels={"file": "t"})


def test_a_query(tmp_path):
    stored(tmp_path, ROWS)
    sample = on_spark(tmp_path, labels=query())
    assert sorted(rows_of(sample)) == sorted(ROWS)
    assert sample.facts.inputs == read(tmp_path, {}, labels=query()).facts.inputs


def test_partitions_under_a_glob_where_persisting_is_refused(spark, tmp_path, monkeypatch):
    from pyspark.errors import AnalysisException

    def refuse(*_):
        raise AnalysisException("[NOT_SUPPORTED_WITH_SERVERLESS] PERSIST TABLE")

    monkeypatch.setattr(type(spark.range(1)), "persist", refuse)
    files = {"t/r=a%3A b+/d.csv": CLEAN, "t/r=c/d.csv": "y,s\nno,0\n"}
    sample = on_spark(tmp_path, files, labels={"file": "t/r=*/*.csv", "where": {"r": "a: b+"}})
    assert sorted(rows_of(sample)) == sorted(ROWS)


def test_what_spark_writes_is_read_by_both_engines(spark, tmp_path):
    note = '15" screen, C:\\'
    rows = spark.createDataFrame([(y, s, note) for y, s in ROWS], ["y", "s", "note"]).coalesce(1)
    rows.write.csv(str(tmp_path / "csv"), header=True)
    for reader in (read, on_spark):
        sample = reader(tmp_path, {}, labels={"file": "csv", "where": {"note": note}})
        assert sorted(rows_of(sample)) == sorted(ROWS)
    rows.selectExpr("*", "timestamp'2026-01-01 16:00:00Z' AS t").write.parquet(str(tmp_path / "pq"))
    monitor = {"time": "t", "every": "day", "timezone": "Asia/Shanghai"}
    sample = read(tmp_path, {}, labels={"file": "pq"}, monitor=monitor)
    assert set(map(PeriodStart.day, values_of(sample, PeriodStart()))) == {date(2026, 1, 2)}
