import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from unittest.mock import Mock
from zlib import crc32

import polars as pl
import pytest
from sklearn.metrics import roc_auc_score

import reportgen
from reportgen.core.errors import InputError
from reportgen.monitoring.history.sqlite import COLUMNS
from tests.helpers import cli, contents, run, start
from tests.monitoring.helpers import (
    CONFIG,
    WITH_HISTORY,
    arguments,
    metrics,
    monday,
    monitor,
    name,
    save,
    saved_report,
    unlabelled,
    week,
    weeks,
)


@pytest.fixture
def history(folder):
    """The file after five weeks."""
    save(weeks(5))
    monitor(5, WITH_HISTORY)
    return folder / "history.sqlite"


def sql(path, statement):
    with closing(sqlite3.connect(path, isolation_level=None)) as database:
        return database.execute(statement).fetchall()


def test_trends_and_alerts_outlive_the_files():
    log = [*weeks(5), week(5, noise=3), week(6)]
    rule = "threshold=youden"
    save(log)
    whole = monitor(7, rule)
    for after, window in [(4, log[:4]), (5, log[4:5]), (6, log[5:6]), (7, log[6:])]:
        save(window)
        rolling = monitor(after, rule, WITH_HISTORY)
    assert metrics(rolling) == metrics(whole)
    assert rolling["monitor"]["alerts"] == whole["monitor"]["alerts"] != []
    assert rolling["monitor"]["reference"] == whole["monitor"]["reference"]


def test_reruns_and_backfills_change_nothing(history):
    before = history.read_bytes()
    for after in (5, 2, 4):
        assert list(metrics(monitor(after, WITH_HISTORY)))[-1] == name(after - 1)
    assert history.read_bytes() == before


@pytest.mark.parametrize("lesser", [week(4).head(500), unlabelled(week(4), keeping=500)])
def test_a_period_is_not_replaced_by_a_part_of_it(history, lesser):
    before = metrics(saved_report())
    save([lesser, week(5)])
    assert metrics(monitor(6, WITH_HISTORY))[name(4)] == before[name(4)]


def test_history_does_not_grow_with_the_rows(folder):
    sizes = []
    for rows in (10_000, 100_000):
        save([week(0, rows)])
        monitor(1, f"monitor.history={rows}.sqlite")
        sizes.append((folder / f"{rows}.sqlite").stat().st_size)
    assert sizes[1] < 1.5 * sizes[0] < 100_000


def test_a_changed_threshold_is_marked_as_a_break(history):
    save([week(5)])
    periods = monitor(6, WITH_HISTORY, "threshold=0.6")["monitor"]["periods"].values()
    assert [each["models"]["m"]["threshold_differs"] for each in periods] == [True] * 5 + [False]
    assert not saved_report()["monitor"]["alerts"]


@pytest.mark.parametrize(
    "change", ["positive_label=0", "monitor.every=day", "monitor.timezone=Asia/Tokyo"]
)
def test_history_made_for_other_settings_is_refused(folder, history, change):
    before = contents(folder)
    done = cli(*arguments(5, WITH_HISTORY, change))
    assert done.exit_code == 2
    assert change.partition("=")[0].removeprefix("monitor.") in done.stderr
    assert contents(folder) == before


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda path: path.write_text("week,auc\n1,0.9\n" * 20), "damaged"),
        (lambda path: path.write_bytes(path.read_bytes()[:10_000]), "damaged"),
        (lambda path: path.write_bytes(path.read_bytes().replace(b":1000", b":1001")), "checksum"),
        (lambda path: sql(path, "PRAGMA application_id = 7"), "another program"),
        (lambda path: sql(path, "PRAGMA user_version = 3"), "newer format"),
    ],
)
def test_a_damaged_or_newer_file_is_refused_and_left_alone(folder, history, damage, cause):
    damage(history)
    before = contents(folder)
    done = cli(*arguments(5, WITH_HISTORY))
    assert done.exit_code == 2
    assert cause in done.stderr
    assert contents(folder) == before


# With a cache of one page, SQLite has already changed the file when it is killed.
KILLED_BEFORE_COMMIT = """
import signal, sqlite3
connect = sqlite3.connect
def doomed(*arguments, **options):
    database = connect(*arguments, **options)
    database.execute("PRAGMA cache_size = 1")
    database.set_trace_callback(lambda sql: sql == "COMMIT" and signal.raise_signal(signal.SIGKILL))
    return database
sqlite3.connect = doomed
"""
KILLED_WHILE_WRITING = "import os, signal; os.fsync = lambda _: signal.raise_signal(signal.SIGKILL)"


def full_disk(size):
    return f"import resource; resource.setrlimit(resource.RLIMIT_FSIZE, ({size}, {size}))"


@pytest.mark.parametrize("mishap", ["killed before commit", "killed while writing", "disk full"])
def test_a_run_that_dies_loses_nothing_and_tears_no_report(folder, history, mishap):
    code, status = {
        "killed before commit": (KILLED_BEFORE_COMMIT, -9),
        "killed while writing": (KILLED_WHILE_WRITING, -9),
        "disk full": (full_disk(history.stat().st_size), 3),
    }[mishap]
    report, known = contents(folder / "out"), metrics(saved_report())
    save(weeks(5, 8))
    assert run(*arguments(8, WITH_HISTORY), before=code).returncode == status
    assert report.items() <= contents(folder / "out").items()

    found = metrics(monitor(8, WITH_HISTORY))
    assert (len(found), {key: found[key] for key in known}) == (8, known)


def test_a_run_that_fails_after_recording_its_periods_stores_none(history, monkeypatch):
    before = history.read_bytes()
    save(weeks(5, 7))
    monkeypatch.setattr("reportgen.monitoring.run.overview", Mock(side_effect=InputError("No.")))
    assert cli(*arguments(7, WITH_HISTORY)).exit_code == 2
    assert history.read_bytes() == before


def test_two_runs_at_once_keep_each_other_s_periods(history):
    for number in (5, 6):
        week(number).write_csv(f"{number}.csv")
    runs = [start(*arguments(n + 1, WITH_HISTORY, f"labels.file={n}.csv")) for n in (5, 6)]
    assert [each.communicate()[1] for each in runs] == ["", ""]
    assert saved_report()["monitor"]["current"] in (name(5), name(6))
    assert list(metrics(monitor(7, WITH_HISTORY))) == [name(number) for number in range(7)]


def test_verify_reads_the_history_and_does_not_write_it(history):
    save([week(5)])
    monitor(6, WITH_HISTORY)
    before = history.read_bytes()
    assert cli("verify", "out/report.json").exit_code == 0
    assert history.read_bytes() == before


@pytest.mark.parametrize(
    "typed", ["host=db user=ann password=hunter2", "postgresql:/ann:hunter2@db/x", "$WAREHOUSE"]
)
def test_a_mistyped_server_does_not_become_a_file(folder, typed):
    save(weeks(5))
    before = set(folder.iterdir())
    done = cli(*arguments(5, f"monitor.history={typed}"))
    assert (done.exit_code, set(folder.iterdir())) == (2, before)
    assert "monitor.history" in done.stderr
    assert "hunter2" not in done.stderr


def causes(report):
    return {
        (a["period"], a["cause"], a["metric"]) for a in report["monitor"]["alerts"] if a["cause"]
    }


@pytest.mark.parametrize(
    "again",
    [
        week(1, noise=1),
        week(1, rows=1200, noise=3),
        week(1).with_columns(pl.col("s").shuffle(0)),  # the same scores, on other rows
    ],
)
def test_other_scores_replace_a_period_only_when_it_is_restated(history, again):
    before = saved_report()
    save([again, *weeks(2, 5)])  # the first week of the reference is only in the history
    for _ in range(2):
        report = monitor(5, WITH_HISTORY)
        assert (causes(report), report["verdict"]) == (
            {(name(1), "history_differs", "scores")},
            "fail",
        )
        assert metrics(report) == metrics(before)
    cli(*arguments(5, WITH_HISTORY), "--restate=all")
    reports = before, saved_report(), monitor(5, WITH_HISTORY)
    assert metrics(reports[1])[name(1)]["roc_auc"]["value"] == pytest.approx(
        roc_auc_score(again["y"], again["s"])
    )
    then, now, later = (
        r["monitor"]["reference"]["models"]["m"]["metrics"]["roc_auc"] for r in reports
    )
    assert (now["value"] < then["value"] - 0.005, later, causes(reports[2])) == (True, now, set())


@pytest.mark.parametrize(
    "same",
    [
        pl.concat([week(4), week(9, rows=100).with_columns(t=week(4)["t"][0])]),  # late rows
        week(4).with_columns(y=pl.when(pl.int_range(pl.len()) < 40).then(1).otherwise("y")),
        week(4).with_columns(pl.col("s").cast(pl.Float32).cast(pl.Float64)),
        week(4).reverse(),
    ],
)
def test_late_rows_corrected_labels_and_rounding_are_no_other_scores(history, same):
    save([*weeks(4), same])
    report = monitor(5, WITH_HISTORY)
    assert (causes(report), report["monitor"]["periods"][name(4)]["from_history"]) == (set(), False)


def test_other_answers_of_a_model_with_no_scores():
    settings = WITH_HISTORY, "models.m={prediction: p}", "threshold="
    answered = pl.concat(weeks(5)).with_columns(p=(pl.col("s") > 0.3).cast(int))
    for _ in range(2):
        save([answered])
        assert causes(monitor(5, *settings)) == set()
    save([answered.with_columns(p=(pl.col("s") > 0.6).cast(int))])
    assert len(causes(monitor(5, *settings))) == 5


def test_restating_all_keeps_the_period_that_a_rolling_log_cuts(history):
    save([week(3).tail(300), week(4, noise=1)])
    Path("m.yaml").write_text(CONFIG.replace("4}", "4, history: history.sqlite}"))
    periods = reportgen.monitor("m.yaml", monday(5), restate="all").to_dict()["monitor"]["periods"]
    assert [periods[name(n)]["from_history"] for n in (3, 4)] == [True, False]


@pytest.mark.parametrize(
    ("first", "second", "advice"),
    [
        (["monitor.name=fraud"], ["monitor.name=churn"], "'fraud'"),
        (["monitor.name=fraud"], [], "'fraud'"),
        ([], ["labels.column=z"], "name: default"),
        ([], ["models={other: {score: q}}"], "name: default"),
        ([], ["monitor.name=churn", "models.m.score=q"], "name: default"),
    ],
)
def test_another_monitor_is_refused(folder, first, second, advice):
    save([pl.concat(weeks(5)).with_columns(z=pl.col("y").shuffle(0), q=pl.col("s") ** 2)])
    monitor(5, WITH_HISTORY, *first)
    before = contents(folder)
    done = cli(*arguments(5, WITH_HISTORY, *second))
    assert (done.exit_code, advice in done.stderr, contents(folder)) == (2, True, before)


def test_a_monitor_may_take_a_name_and_change_it_by_importing(history):
    save([week(5)])
    assert len(metrics(monitor(6, WITH_HISTORY, "monitor.name=fraud"))) == 6
    renamed = arguments(6, "monitor.history=new.sqlite", "monitor.name=cards")
    shutil.rmtree("out")
    assert cli(*renamed, "--import-history=history.sqlite").exit_code == 0
    assert len(metrics(saved_report())) == 6


def test_format_1_goes_on_and_fails_only_on_what_its_runs_cannot_have_seen(folder):
    save([*weeks(5), week(5, noise=3), week(6), week(7, noise=3), week(8)])
    monitor(7, WITH_HISTORY)
    history, outcome = folder / "history.sqlite", b'{"period":"2026-02-16","is_failing":true}'
    sql(history, "DELETE FROM records WHERE kind IN ('owner', 'books')")
    sql(history, f"CREATE TABLE outcome {COLUMNS}")
    sql(
        history, f"INSERT INTO outcome VALUES ('outcome', '', {crc32(outcome)}, x'{outcome.hex()}')"
    )
    sql(history, "PRAGMA user_version = 1")
    found = monitor(9, WITH_HISTORY)["monitor"]["alerts"]
    assert {(each["period"], each["untold"]) for each in found} == {
        (name(5), False),
        (name(7), True),
    }
    assert monitor(9, WITH_HISTORY)["verdict"] == "pass"
    assert sql(history, "SELECT json FROM records WHERE kind = 'outcome'") == [(outcome,)]
    assert sql(history, "PRAGMA user_version") == [(2,)]
