"""A folder is read whole, or refused. The object stores and Spark are given the same cases."""

import bz2
import io
import json
import os
import tomllib
from pathlib import Path

import polars as pl
import pytest

from tests.sources.helpers import CLEAN, ROWS, read, refusal, rows_of

OTHER = "y,s\nno,0.99\n"
FRAME = pl.DataFrame(ROWS, schema=["y", "s"], orient="row")
FRAME.write_parquet(_content := io.BytesIO())
PARQUET = _content.getvalue()


def batch(*files):
    """A file of a streaming sink's log, as written before the folder was moved."""
    entries = ({"path": f"hdfs:///old/t/{file}", "action": "add"} for file in files)
    return "\n".join(["v1", *map(json.dumps, entries)])


def parts(content, *names):
    return {f"t/k={number}/{name}": content for number, name in enumerate(names)}


STREAM = parts(CLEAN, "a.csv", "a b.csv") | {
    "t/k=1/a.csv": OTHER,
    "t/_spark_metadata/8": batch("k=9/compacted-away.csv"),
    "t/_spark_metadata/9.compact": batch("k=0/a.csv"),
    "t/_spark_metadata/10": batch("k=1/a%20b.csv"),
    "t/_spark_metadata/.11.tmp": batch("k=1/a.csv"),
}
NO_DATA = ("README", "README.txt", "notes.md", "plot.PNG", "_SUCCESS", "_temporary/0/a.csv")
# The files, the path, `where`, and how many copies of ROWS that gives.
WHOLE = {
    "Hive's parts": (parts(CLEAN, "part-0.csv", "part-00000-1b2c.c000"), "t", None, 2),
    "Parquet by other names": (parts(PARQUET, "a.c000", "000000_0"), "t", None, 2),
    "a codec's suffix": (parts(PARQUET, "a.parquet.snappy", "a.parquet"), "t", None, 2),
    "JSON by another name": (parts(FRAME.write_ndjson(), "a.c000"), "t", None, 1),
    "no data": ({f"t/{name}": OTHER for name in NO_DATA} | {"t/a.csv": CLEAN}, "t", None, 1),
    "plain subfolders": ({"t/part-0.csv": CLEAN, "t/more/part-1.csv": CLEAN + "\n"}, "t", None, 2),
    "any depth": (parts(CLEAN, "a.csv", "j=1/a.csv"), "t/**/*.csv", None, 2),
    "a job's leavings": (parts(CLEAN, "a.csv") | {"t/_tmp/a.csv": OTHER}, "t/*/*.csv", None, 1),
    "an underscore": ({"t/_dt=1/a.csv": CLEAN, "t/_dt=2/a.csv": OTHER}, "t", {"_dt": "1"}, 1),
    "an underscore in a glob": ({"t/_dt=1/a.csv": CLEAN}, "t/*", {"_dt": "1"}, 1),
    "an escaped name": (
        {"t/my%20col=a%2Fb/a.csv": CLEAN, "t/my%20col=c/a.csv": OTHER},
        "t",
        {"my col": "a/b"},
        1,
    ),
    "a stream": (STREAM, "t", None, 2),
    "a glob in a stream": (STREAM, "t/*/*.csv", None, 2),
    "a partition of a stream": (STREAM, "t/k=1", None, 1),
}
REFUSED = {
    "an unknown suffix": (parts(CLEAN, "a.csv", "a.pred"), "'k=1/a.pred', which may be data"),
    "a backup": (parts(CLEAN, "a.csv", "a.csv.bak"), "a.csv.bak"),
    "a committed file is lost": (
        {name: text for name, text in STREAM.items() if name != "t/k=0/a.csv"},
        "lacks 'a.csv'",
    ),
    "a batch is lost": (STREAM | {"t/_spark_metadata/12": batch()}, "lacks a batch"),
    "a damaged log": (STREAM | {"t/_spark_metadata/10": 'v1\n{"pa'}, "is damaged"),
    "nothing committed": ({"t/a.csv": CLEAN, "t/_spark_metadata/0": batch()}, "has committed"),
}


@pytest.mark.parametrize("case", WHOLE)
def test_a_folder_is_read_whole(tmp_path, case):
    files, path, where, copies = WHOLE[case]
    assert rows_of(read(tmp_path, files, labels={"file": path, "where": where})) == ROWS * copies


@pytest.mark.parametrize("case", REFUSED)
def test_or_else_it_is_refused(tmp_path, case):
    files, words = REFUSED[case]
    assert words in refusal(tmp_path, files, labels={"file": "t"})


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("a.csv.bz2", bz2.compress(CLEAN.encode()), "packed with bzip2"),
        ("a.csv._COPYING_", CLEAN, "which may be data"),
    ],
)
def test_a_part_that_cannot_be_read_is_named(tmp_path, name, content, words):
    files = parts(CLEAN, "a.csv") | {f"t/k=1/{name}": content}
    message = refusal(tmp_path, files, labels={"file": "t"})
    assert name in message
    assert words in message


def test_a_stream_that_has_not_yet_committed(tmp_path):
    (tmp_path / "t/_spark_metadata").mkdir(parents=True)
    assert "has committed" in refusal(tmp_path, {"t/a.csv": CLEAN}, labels={"file": "t"})


@pytest.mark.parametrize("path", ["t", "t/*", "t/*/*.csv", "t/**/*.csv"])
def test_links_are_followed_or_refused(tmp_path, path):
    (tmp_path / "t").mkdir()
    (tmp_path / "t/k=1").symlink_to("../elsewhere")
    labels = {"file": path}
    assert "k=1 is a link that leads nowhere" in refusal(
        tmp_path, parts(CLEAN, "a.csv"), labels=labels
    )
    assert rows_of(read(tmp_path, {"elsewhere/a.csv": CLEAN}, labels=labels)) == ROWS * 2
    (tmp_path / "t/latest").symlink_to("k=0")
    assert "would count twice" in refusal(tmp_path, {}, labels=labels)


def test_a_loop_of_links(tmp_path):
    (tmp_path / "t").mkdir()
    (tmp_path / "t/again").symlink_to(".")
    assert "are one folder" in refusal(tmp_path, {"t/a.csv": CLEAN}, labels={"file": "t"})


def test_a_link_into_a_stream(tmp_path):
    (tmp_path / "u").mkdir()
    (tmp_path / "u/k=1").symlink_to("../t/k=1")
    assert rows_of(read(tmp_path, STREAM, labels={"file": "u"})) == ROWS


@pytest.mark.parametrize("path", ["t", "t/*/*.csv"])
def test_a_partition_that_may_not_be_read(tmp_path, monkeypatch, path):
    access = os.access  # root may read any folder, so its mode would not show this
    monkeypatch.setattr(os, "access", lambda at, how: Path(at).name != "k=1" and access(at, how))
    files = parts(CLEAN, "a.csv", "a.csv")
    assert "k=1 may not be read" in refusal(tmp_path, files, labels={"file": path})


def test_the_lowest_versions_that_are_tested_are_the_bounds_of_the_extra():
    root = Path(__file__).parents[2]
    project = tomllib.loads((root / "pyproject.toml").read_text())["project"]
    bounds = [each.split(",")[0] for each in project["optional-dependencies"]["cloud"]]
    tested = (root / "requirements/lowest.txt").read_text().split()
    assert tested == [bound.replace(">=", "==") for bound in bounds]
