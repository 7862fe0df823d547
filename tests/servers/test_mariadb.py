"""Rows from a real MariaDB server, whose zone is 8 hours east of UTC."""

import uuid
from datetime import date

import pytest

from reportgen.core.errors import MachineError
from reportgen.sample.fields import PeriodStart
from tests.sources.helpers import read, refusal, rows_of, values_of

pytestmark = pytest.mark.servers

# The server itself would send 0.6999999 as 0.7.
ROWS = [("1", 0.9), ("0", 0.7), ("1", 0.6999999), ("0", 0.12345678)]


@pytest.fixture
def cursor(mariadb_server):
    import pymysql

    name = f"db_{uuid.uuid4().hex[:8]}"
    with pymysql.connect(host="127.0.0.1", port=mariadb_server, user="root") as connection:
        cursor = connection.cursor()
        cursor.execute(f"CREATE DATABASE {name}")
        cursor.execute(f"USE {name}")
        cursor.execute("CREATE TABLE t (id SERIAL, y BIT(1), s FLOAT, t TIMESTAMP(3), d DATETIME)")
        row = "(%s + 0, %s, '2026-01-02 07:00:00.5', '2026-01-02 07:00')"
        for values in ROWS:
            cursor.execute(f"INSERT INTO t (y, s, t, d) VALUES {row}", values)
        connection.commit()
        cursor.url = f"mysql+pymysql://root@127.0.0.1:{mariadb_server}/{name}"
        yield cursor


def query(cursor, text="SELECT * FROM t"):
    return {"labels": {"file": None, "database": cursor.url, "query": text}, "positive_label": 1}


@pytest.mark.parametrize(
    "text",
    [
        "SELECT * FROM t",
        "SELECT * FROM t WHERE ';' LIKE '%;' AND :as_of > '2020-01-01'; -- that's all",
        "SELECT a.*, b.id FROM t a JOIN t b ON a.id = b.id ORDER BY a.id # twice `id`",
        "WITH u AS (SELECT * FROM t) SELECT y, s FROM u ORDER BY s DESC LIMIT 9;",
        "SELECT y, s FROM t WHERE id < 3 UNION ALL SELECT y, s FROM t WHERE id > 2",
    ],
)
def test_a_bit_is_a_label_and_a_float_keeps_its_digits(cursor, tmp_path, text):
    assert rows_of(read(tmp_path, {}, **query(cursor, text))) == ROWS


def test_the_order_is_kept(cursor, tmp_path):
    assert rows_of(read(tmp_path, {}, **query(cursor, "SELECT * FROM t ORDER BY s"))) == ROWS[::-1]


@pytest.mark.parametrize(
    ("column", "zone", "day"), [("t", "UTC", 1), ("t", "Asia/Shanghai", 2), ("d", "UTC", 2)]
)
def test_a_timestamp_is_an_instant_and_a_datetime_is_local(cursor, tmp_path, column, zone, day):
    # The query's own dates stay in the server's zone.
    settings = query(cursor, "SELECT * FROM t WHERE t >= '2026-01-02'")
    monitor = {"time": column, "every": "day", "timezone": zone}
    sample = read(tmp_path, {}, **settings, monitor=monitor)
    assert set(map(PeriodStart.day, values_of(sample, PeriodStart()))) == {date(2026, 1, day)}


def test_a_lock_or_a_timeout_is_no_fault_of_the_query(cursor, tmp_path):
    slow = "SELECT seq FROM seq_1_to_999999999 WHERE md5(seq) = 1.5"
    slow = f"SET STATEMENT max_statement_time = 0.05 FOR {slow}"
    with pytest.raises(MachineError, match=r"could not answer now.*max_statement_time"):
        read(tmp_path, {}, **query(cursor, slow))
    cursor.execute("LOCK TABLES t WRITE")
    with pytest.raises(MachineError, match=r"could not answer now.*Lock wait timeout"):
        read(tmp_path, {}, **query(cursor))


@pytest.mark.parametrize("text", ["DROP TABLE t", "DELETE FROM t", "SELECT timeout FROM t"])
def test_a_bad_query_is_refused_and_changes_nothing(cursor, tmp_path, text):
    assert "the database refused the query" in refusal(tmp_path, {}, **query(cursor, text))
    assert cursor.execute("SELECT * FROM t") == 4
