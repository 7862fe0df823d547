"""A history in PostgreSQL keeps the promises of one in SQLite."""

import json
import shutil
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import polars as pl
import pytest

from reportgen.monitoring.history.postgres import CREATE, TABLE, UPSERT, _lock, engine_for
from reportgen.monitoring.history.records import row_of
from tests.helpers import cli, contents, run, start
from tests.monitoring.helpers import (
    CONFIG,
    WITH_HISTORY,
    alerts,
    arguments,
    metrics,
    monday,
    monitor,
    name,
    save,
    saved_report,
    week,
    weeks,
)

pytestmark = pytest.mark.servers
ALL_ROWS = "SELECT * FROM reportgen_history ORDER BY 1, 2, 3"
WAITING = "SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND NOT granted"
KILLED_BEFORE_COMMIT = """
import signal, sqlalchemy
sqlalchemy.Connection.commit = lambda _: signal.raise_signal(signal.SIGKILL)
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch, postgres):
    (tmp_path / "m.yaml").write_text(CONFIG.replace("4}", '4, history: "${HISTORY}"}'))
    monkeypatch.setenv("HISTORY", postgres.url)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def stored(postgres):
    """The table's rows after five weeks, with a sixth week in the log."""
    save(weeks(5))
    monitor(5)
    save([week(5)])
    return postgres.run(ALL_ROWS)


def test_a_monitor_fed_from_postgres_runs_week_after_week_from_an_empty_folder(
    postgres, folder, monkeypatch
):
    log = [*weeks(5), week(5, noise=3), week(6)]
    postgres.run("CREATE TABLE log (y int, s float8, t date)")
    with postgres.connect() as database, database.cursor().copy("COPY log FROM STDIN") as copy:
        for row in pl.concat(log).select("y", "s", "t").iter_rows():
            copy.write_row(row)
    query = "SELECT * FROM log WHERE t >= :as_of - 7 AND t < :as_of"
    config = Path("m.yaml").read_text()
    config = config.replace("file: log.csv", f'database: "${{HISTORY}}", query: "{query}"')
    save(log)
    from_files = monitor(7, "monitor.history=files.sqlite")
    verdicts = []
    for after in range(1, 8):
        (empty := folder / f"container-{after}").mkdir()
        monkeypatch.chdir(empty)
        Path("m.yaml").write_text(config)
        verdicts.append(monitor(after)["verdict"])
        assert sorted(path.name for path in empty.iterdir()) == ["m.yaml", "out"]
    assert [each == "fail" for each in verdicts] == [False] * 5 + [True, False]
    assert alerts(saved_report()) == alerts(from_files)
    assert {key: each["roc_auc"]["value"] for key, each in metrics(saved_report()).items()} == (
        pytest.approx({key: each["roc_auc"]["value"] for key, each in metrics(from_files).items()})
    )
    assert cli("verify", "out/report.json").exit_code == 0


def test_reruns_backfills_and_verify_change_nothing(postgres, stored):
    save(weeks(5))
    for after in (2, 5):
        monitor(after)
    assert cli("verify", "out/report.json").exit_code == 0
    assert postgres.run(ALL_ROWS) == stored


def test_verify_contacts_no_server_that_only_the_report_names(stored):
    Path("m.yaml").unlink()
    done = cli("verify", "out/report.json")
    assert (done.exit_code, "--config" in done.stderr) == (2, True)


def test_monitors_share_a_database_and_never_a_history(postgres, stored):
    pl.concat(weeks(2, 7)).write_csv("other.csv")
    unnamed = cli(*arguments(7, "labels.file=other.csv"))
    assert (unnamed.exit_code, "name: default" in unnamed.stderr) == (2, True)
    assert postgres.run(ALL_ROWS) == stored

    shutil.rmtree("out")  # a folder belongs to one monitor too
    other = monitor(7, "labels.file=other.csv", "monitor.name=o'brien%s", "positive_label=0")
    assert list(metrics(other)) == [name(number) for number in range(2, 7)]
    shutil.rmtree("out")
    assert list(metrics(monitor(7, "monitor.name=default"))) == [name(n) for n in range(6)]


@pytest.mark.parametrize("names", [("a", "a"), ("a", "b")])
def test_two_first_runs_at_once_keep_each_other_s_periods(postgres, names):
    postgres.run(f"ALTER ROLE {postgres.user} SET default_transaction_isolation = serializable")
    engine = engine_for(postgres.url, Path())
    with engine.connect() as gate:  # holds both back until they have started
        _lock(gate, TABLE)
        runs = []
        for number, monitor_name in enumerate(names):
            week(number).write_csv(f"{number}.csv")
            settings = f"labels.file={number}.csv", f"monitor.name={monitor_name}"
            runs.append(start(*arguments(2, *settings), f"--out={monitor_name}"))
        while postgres.run(WAITING) != [(2,)] and all(each.poll() is None for each in runs):
            time.sleep(0.1)
    assert [each.communicate()[1] for each in runs] == ["", ""]
    periods = [(row[0], row[2]) for row in postgres.run(ALL_ROWS) if row[1] == "period"]
    assert periods == [(each, str(monday(number))) for number, each in enumerate(names)]


def test_a_killed_run_loses_nothing(postgres, stored):
    assert run(*arguments(6), before=KILLED_BEFORE_COMMIT).returncode == -9
    assert postgres.run(ALL_ROWS) == stored
    assert len(metrics(monitor(6))) == 6


def test_a_connection_killed_midway_is_named_and_gives_no_report(postgres, stored, folder):
    postgres.run(
        """CREATE FUNCTION die() RETURNS trigger LANGUAGE plpgsql AS
            'BEGIN PERFORM pg_terminate_backend(pg_backend_pid()); RETURN NEW; END';
        CREATE TRIGGER die AFTER INSERT ON reportgen_history EXECUTE FUNCTION die()"""
    )
    before = contents(folder)
    done = cli(*arguments(6))
    assert done.exit_code == 3
    assert "connection to the history ${HISTORY} was lost" in done.stderr
    assert (postgres.run(ALL_ROWS), contents(folder)) == (stored, before)


@pytest.mark.parametrize(
    "right",
    ["SELECT ON reportgen_history", "INSERT ON reportgen_history", "USAGE ON SCHEMA public"],
)
def test_a_revoked_right_is_named_and_gives_no_report(postgres, stored, folder, right):
    postgres.run(f"REVOKE {right} FROM {postgres.user}, PUBLIC, pg_database_owner", admin=True)
    before = contents(folder)
    done = cli(*arguments(6))
    assert (done.exit_code, "Its user needs" in done.stderr) == (3, True)
    assert (postgres.run(ALL_ROWS, admin=True), contents(folder)) == (stored, before)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        ("crc32 = 1 WHERE kind = 'period'", "checksum"),
        ("json = '3' WHERE key = 'format'", "newer format"),
    ],
)
def test_a_damaged_or_newer_history_is_refused(postgres, stored, damage, cause):
    postgres.run(f"UPDATE reportgen_history SET {damage}")
    done = cli(*arguments(6))
    assert (done.exit_code, cause in done.stderr) == (2, True)


def test_an_sqlite_file_is_moved_whole_and_only_once(folder):
    save(weeks(5))
    known = metrics(monitor(5, WITH_HISTORY))
    file = (folder / "history.sqlite").read_bytes()
    save([week(5)])
    importing = [*arguments(6), "--import-history=history.sqlite"]
    assert cli(*importing).exit_code == 0
    found = metrics(saved_report())
    assert (len(found), {key: found[key] for key in known}) == (6, known)
    assert "already has periods" in cli(*importing).stderr
    assert (folder / "history.sqlite").read_bytes() == file


@pytest.mark.parametrize("typed", [True, False])
def test_no_output_holds_the_password(postgres, folder, typed):
    if typed:
        Path("m.yaml").write_text(Path("m.yaml").read_text().replace("${HISTORY}", postgres.url))
    save(weeks(5))
    done = cli(*arguments(5, formats="json,html,md"))
    assert (done.exit_code, cli("verify", "out/report.json").exit_code) == (0, 0)
    postgres.run(f"ALTER ROLE {postgres.user} PASSWORD 'another'")
    refused = cli(*arguments(5))
    assert (refused.exit_code, "Cannot connect to the history" in refused.stderr) == (3, True)
    shown = [done.output, refused.output, contents(folder / "out")]
    shown.append(postgres.run(ALL_ROWS, admin=True))
    assert postgres.password not in str(shown)
    assert typed or postgres.user not in str(shown)


@pytest.mark.parametrize("release", ["1", "0.2.0"])
def test_a_released_history_goes_on_whole_in_format_2(postgres, folder, release):
    shutil.copytree(Path(__file__).parents[1] / "stored" / release, folder, dirs_exist_ok=True)
    with closing(sqlite3.connect("history.sqlite")) as file, postgres.connect() as database:
        rows = [*file.execute("SELECT * FROM records"), row_of("header", "format", b"1")]
        database.execute(CREATE)
        database.cursor().executemany(UPSERT, [("default", *row) for row in rows])
    pl.read_csv("two.csv").head(80).with_columns(t=pl.lit("2026-02-02")).write_csv("two.csv")
    settings = (
        "--as-of=2026-02-09",
        "--out=out",
        "--format=json",
        "--set=monitor.history=${HISTORY}",
    )
    required_since = ["--set=fairness.favourable=1"] if release == "0.2.0" else []
    assert cli(
        "monitor", "two.yaml", *settings, "--set=monitor.name=default", *required_since
    ).exit_code in (0, 1)
    before = json.loads(Path("monitor.json").read_bytes())["monitor"]["periods"]
    assert list(saved_report()["monitor"]["periods"]) == [*before, "2026-W06"]
    stored = {row[1:3]: row[4] for row in postgres.run(ALL_ROWS)}
    assert (stored["header", "format"], ("books", "") in stored) == (b"2", True)
    assert all(stored[row[:2]] == row[3] for row in rows if row[0] == "period")


def test_what_was_told_is_remembered():
    save([*weeks(5), week(5, noise=3), week(6)])
    assert [monitor(after)["verdict"] for after in (5, 7, 7)] == ["pass", "fail", "pass"]
