"""On Spark, too, a folder is read whole or refused."""

import bz2
import shutil

import pytest

from reportgen.sample.fields import Score
from tests.sources.helpers import CLEAN, ROWS, read, refusal, rows_of
from tests.sources.test_folders import REFUSED, WHOLE, parts

pytestmark = [pytest.mark.spark, pytest.mark.usefixtures("spark")]


def rows_on_spark(folder, files, **labels):
    """Every row, though Spark gives those that are alike as one group."""
    sample = read(folder, files, engine="spark", labels=labels)
    counts = sample.grouped_rows(Score("m")).weights.rows
    groups = zip(rows_of(sample), counts, strict=True)
    return sorted(row for row, count in groups for _ in range(int(count)))


@pytest.mark.parametrize("case", WHOLE)
def test_a_folder_is_read_whole(tmp_path, case):
    files, path, where, copies = WHOLE[case]
    assert rows_on_spark(tmp_path, files, file=path, where=where) == sorted(ROWS * copies)


@pytest.mark.parametrize("case", REFUSED)
def test_or_else_it_is_refused(tmp_path, case):
    files, words = REFUSED[case]
    assert words in refusal(tmp_path, files, engine="spark", labels={"file": "t"})


def test_a_linked_partition_of_bzip2(tmp_path):
    (tmp_path / "t").mkdir()
    (tmp_path / "t/k=1").symlink_to("../elsewhere")
    files = parts(CLEAN, "a.csv")
    assert "leads nowhere" in refusal(tmp_path, files, engine="spark", labels={"file": "t"})
    packed = {"elsewhere/a.csv.bz2": bz2.compress(CLEAN.encode())}
    assert rows_on_spark(tmp_path, packed, file="t") == sorted(ROWS * 2)


def test_a_real_stream_that_was_moved_is_read_by_both_engines(spark, tmp_path, monkeypatch):
    from reportgen.sources import spark_files

    (tmp_path / "in").mkdir()
    (tmp_path / "in/a.csv").write_text(CLEAN)
    rows = spark.readStream.csv(str(tmp_path / "in"), "y STRING, s DOUBLE", header=True)
    writer = rows.selectExpr("*", "'a: b' AS `my col`").writeStream.partitionBy("my col")
    writer = writer.option("checkpointLocation", str(tmp_path / "checkpoint"))
    writer.trigger(availableNow=True).start(str(tmp_path / "first")).awaitTermination()
    table = (tmp_path / "first").rename(tmp_path / "t")
    labels = {"file": "t", "where": {"my col": "a: b"}}
    assert rows_on_spark(tmp_path, {}, **labels) == sorted(ROWS)
    [part] = table.glob("*/part-*.parquet")
    shutil.copy(part, part.with_name("part-00000-failed.c000.snappy.parquet"))
    assert rows_on_spark(tmp_path, {}, **labels) == sorted(ROWS)
    assert rows_of(read(tmp_path, {}, labels=labels)) == ROWS
    # As where only the cluster can reach the files.
    monkeypatch.setattr(spark_files, "_storage", spark_files.ClusterStorage)
    for file in ("t", "t/*/*.parquet"):
        assert rows_on_spark(tmp_path, {}, file=file) == sorted(ROWS)
