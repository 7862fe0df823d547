"""A query of a real DuckDB gives what DuckDB's own Parquet file of the table gives."""

import subprocess
import sys
from datetime import date

import pytest

from reportgen.core.errors import MachineError
from reportgen.sample.fields import PeriodStart
from tests.sources.helpers import ROWS, read, refusal, rows_of, values_of

pytestmark = pytest.mark.servers

TABLE = """
CREATE TABLE t AS SELECT y, s::FLOAT AS s, s::DECIMAL(4, 3) AS exact, s::FLOAT::DOUBLE AS wide,
    [1 - s, s]::FLOAT[] AS list, [1 - s, s]::FLOAT[2] AS pair, {'p': s::FLOAT, 'ok': true} AS out,
    MAP {'yes': s::FLOAT} AS by_class, [{'label': 'yes', 'p': s::FLOAT}] AS answers,
    TIMESTAMPTZ '2026-01-01 16:00:00+00' AS t, uuid() AS id, INTERVAL 1 DAY AS wait
FROM (VALUES ('yes', 0.9), ('no', 0.7), ('yes', 0.625), ('no', 0.3)) AS v (y, s)
"""
QUERY = {"file": None, "database": "duckdb:///d.duckdb", "query": "SELECT * FROM t"}


@pytest.fixture
def folder(tmp_path):
    import duckdb

    with duckdb.connect(tmp_path / "d.duckdb") as connection:
        connection.execute(TABLE)
        connection.sql("SELECT * EXCLUDE wait FROM t").write_parquet(str(tmp_path / "d.parquet"))
    return tmp_path


@pytest.mark.parametrize(
    "score", ["s", "exact", "list.1", "pair.1", "out.p", "answers.label=yes.p"]
)
def test_a_float_keeps_its_digits(folder, score):
    for labels in (QUERY, {"file": "d.parquet"}):
        assert rows_of(read(folder, {}, labels=labels, model={"score": score})) == ROWS


def test_a_map_and_a_vector(folder):
    assert rows_of(read(folder, {}, labels=QUERY, model={"score": "by_class.yes"})) == ROWS
    sample = read(folder, {}, labels=QUERY, model={"scores": "pair"}, classes=["no", "yes"])
    assert rows_of(sample) == ROWS


def test_a_double_is_not_rounded(folder):
    assert rows_of(read(folder, {}, labels=QUERY, model={"score": "wide"}))[1][1] < 0.7


def test_an_instant_falls_in_the_monitors_zone(folder):
    monitor = {"time": "t", "every": "day", "timezone": "Asia/Shanghai"}
    labels = QUERY | {"query": "SELECT * FROM t WHERE :as_of > DATE '2020-01-01'"}
    sample = read(folder, {}, labels=labels, monitor=monitor)
    assert set(map(PeriodStart.day, values_of(sample, PeriodStart()))) == {date(2026, 1, 2)}


def test_nothing_is_written(folder):
    assert "read-only" in refusal(folder, {}, labels=QUERY | {"query": "DROP TABLE t; COMMIT"})
    assert "no such DuckDB file" in refusal(folder, {}, labels=QUERY | {"database": "duckdb:///x"})


@pytest.mark.parametrize("is_reader", [True, False])
def test_only_a_writers_lock_stops_the_run(folder, is_reader):
    hold = f"import duckdb; c = duckdb.connect('d.duckdb', {is_reader}); print(flush=True); input()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", hold], cwd=folder, **pipes) as other:
        other.stdout.readline()
        if is_reader:
            assert rows_of(read(folder, {}, labels=QUERY)) == ROWS
        else:
            with pytest.raises(MachineError, match="Could not set lock"):
                read(folder, {}, labels=QUERY)
        other.communicate(b"\n")
