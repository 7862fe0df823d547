import json
import sqlite3
from contextlib import closing

import polars as pl
import pytest

from reportgen.config.load import job_from_dict
from reportgen.core.errors import InputError, MachineError
from reportgen.sources import database, dialects
from reportgen.sources.database import RowSpool
from reportgen.sources.formats.part import TempFiles
from reportgen.sources.formats.typed import read_frame
from tests.helpers import cli
from tests.sources.helpers import ROWS, read, refusal, rows_of


def stored(folder, rows):
    with closing(sqlite3.connect(folder / "rows.db")) as connection, connection:
        connection.execute("CREATE TABLE t (y, s)")
        connection.executemany("INSERT INTO t VALUES (?, ?)", rows)


def query(text="SELECT * FROM t", url="sqlite:///rows.db"):
    return {"file": None, "database": url, "query": text}


def test_a_columns_type_and_the_digest_do_not_depend_on_the_order(tmp_path, monkeypatch):
    monkeypatch.setattr(database, "BATCH_CELLS", 1)
    monkeypatch.setattr(database, "FEWEST_BATCH_ROWS", 2)
    rows = [("yes", None), ("no", None), ("yes", 1), ("no", 0), ("yes", 0.5), ("no", 0.25)]
    stored(tmp_path, rows)
    samples = [
        read(tmp_path, {}, labels=query(f"SELECT * FROM t ORDER BY {order}"))
        for order in ("rowid", "y", "rowid DESC")
    ]
    assert rows_of(samples[0])[-4:] == rows[2:]
    assert len({sample.facts.inputs for sample in samples}) == 1


@pytest.mark.parametrize("batch", [1, 2, 5])
def test_a_value_among_json_lists_is_a_list_of_one(batch):
    spool, values = RowSpool(TempFiles()), [None, ["a, b", 1], "c", [], [None]]
    for start in range(0, len(values), batch):
        spool.add(["y"], [[value] for value in values[start : start + batch]])
    assert spool.frame().collect()["0"].to_list() == [None, ["a, b", "1"], ["c"], [], [None]]


def test_the_digest_tells_which_rows_are_repeated(tmp_path):
    stored(tmp_path, ROWS)
    twice = "SELECT * FROM t UNION ALL SELECT y, s FROM t, (SELECT 1 UNION SELECT 2) WHERE s = "
    one, other = (read(tmp_path, {}, labels=query(twice + s)).facts.inputs for s in ("0.9", "0.7"))
    assert one[0].rows == other[0].rows == 6
    assert one[0].sha256 != other[0].sha256


def test_as_of_is_a_parameter_but_not_inside_quotes_or_comments(tmp_path):
    stored(tmp_path, ROWS)
    quoted = "SELECT * FROM t WHERE length(' :as_of') = 7 -- :as_of isn't :bound\n"
    assert read(tmp_path, {}, labels=query(quoted)).facts.inputs[0].as_of is None
    bound = read(tmp_path, {}, labels=query(quoted + "AND :as_of > '2020-01-01'"))
    assert rows_of(bound) == ROWS
    assert bound.facts.inputs[0].as_of is not None


@pytest.mark.parametrize(
    ("labels", "words"),
    [
        (query("DELETE FROM t RETURNING *"), "readonly"),
        (query("SELECT * FROM u"), "no such table: u"),
        (query("SELECT * FROM t WHERE 0"), "gave no rows"),
        (query(url="sqlite:///other.db"), "no such SQLite file"),
        (query(url="rows.db"), "not a database URL"),
        (query(None), "database needs query"),
        (query() | {"file": "d.csv"}, "file does not go with query"),
        (query() | {"separator": ";"}, "separator does not go with query"),
        ({"file": None}, "with file, or with database and query"),
    ],
)
def test_refusals(tmp_path, labels, words):
    stored(tmp_path, ROWS)
    assert words in refusal(tmp_path, {}, labels=labels)
    assert [path.name for path in tmp_path.iterdir()] == ["rows.db"]


def test_a_lock_is_no_fault_of_the_query(tmp_path):
    stored(tmp_path, ROWS)
    with closing(sqlite3.connect(tmp_path / "rows.db")) as writer:
        writer.execute("BEGIN EXCLUSIVE")
        with pytest.raises(MachineError, match="could not answer now: database is locked"):
            read(tmp_path, {}, labels=query(url="sqlite:///rows.db?timeout=0"))
    assert "no such column" in refusal(tmp_path, {}, labels=query("SELECT [timed out] FROM t"))


@pytest.mark.parametrize(
    ("message", "passes"),
    [
        ("[HYT00] Query timeout expired", True),
        ("HTTPSConnectionPool: Read timed out.", True),
        ('Binder Error: Referenced column "timed out" not found', False),
        ("Parser Error: syntax error\nLINE 1: SELECT lock timeout", False),
    ],
)
def test_an_error_with_no_code_is_judged_by_its_own_words(message, passes):
    assert dialects.will_pass(Exception(message), "other") is passes


@pytest.mark.parametrize("shape", [lambda v: v, lambda v: [v], lambda v: {"k": [v], "n": 1}])
def test_the_digest_of_a_frame_covers_its_bytes(shape):
    def digest(*labels):
        frame = pl.DataFrame({"y": list(map(shape, labels)), "s": [0.9, 0.1]})
        return read_frame(frame, "frame").digest()

    assert digest(b"yes", b"\xff") == digest(b"yes", b"\xff") != digest(b"\xff", b"yes")


def test_a_missing_driver_is_named(tmp_path):
    with pytest.raises(MachineError, match="No driver"):
        read(tmp_path, {}, labels=query(url="nosuch:///rows.db"))


@pytest.mark.parametrize(
    "text",
    [
        "SELECT s FROM t",
        "SELECT s FROM t -- order by rowid",
        "SELECT s FROM t /* it's\n order by rowid */",
        "SELECT s, 'order by', 1 AS `order by`, 2 AS [order by] FROM t",
        "SELECT s, rank() OVER (ORDER BY abs(s)) FROM t",
        "SELECT s FROM (SELECT * FROM t ORDER BY rowid)",
    ],
)
def test_rows_in_no_order_do_not_pair_by_position(tmp_path, text):
    stored(tmp_path, ROWS)
    labels, model = query("SELECT y FROM t ORDER BY rowid"), {"score": "s"}
    unordered = model | {"query": text}
    assert "no fixed order" in refusal(tmp_path, {}, labels=labels, model=unordered)
    ordered = model | {"query": "SELECT s, '(' FROM t -- )\norder\nby abs(rowid)"}
    assert rows_of(read(tmp_path, {}, labels=labels, model=ordered)) == ROWS


def test_a_mistake_in_the_config_shows_no_password():
    labels = query(url=["postgresql://ann:hunter2@127.0.0.1/x"])
    with pytest.raises(InputError, match=r"ann:\*\*\*@"):
        job_from_dict({"labels": labels, "models": {"m": {"score": "s"}}})


def test_verify_runs_no_query_that_only_the_report_holds(tmp_path, monkeypatch):
    stored(tmp_path, ROWS)
    monkeypatch.chdir(tmp_path)
    labels = query() | {"column": "y"}
    config = {"positive_label": "yes", "labels": labels, "models": {"m": {"score": "s"}}}
    (tmp_path / "c.yaml").write_text(json.dumps(config))
    cli("build", "c.yaml", "--out", "out", "--format", "json")
    (tmp_path / "c.yaml").rename("moved.yaml")
    assert "Name that config with --config" in cli("verify", "out/report.json").output
    assert cli("verify", "out/report.json", "--config", "moved.yaml").exit_code == 0
