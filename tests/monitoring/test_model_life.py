"""Versions, known alerts, labels that fall due, and periods that are corrected."""

import sqlite3
from contextlib import closing

import polars as pl
import pytest

from tests.helpers import cli
from tests.monitoring.helpers import (
    WITH_HISTORY,
    alerts,
    arguments,
    monday,
    monitor,
    name,
    save,
    saved_report,
    unlabelled,
    week,
    weeks,
)


def current(report):
    return {(a["kind"], a["cause"]) for a in report["monitor"]["alerts"] if a["current"]}


def test_a_worse_version_is_held_to_the_old_reference_until_it_is_acknowledged():
    old = [each.with_columns(v=pl.lit("v1")) for each in weeks(4)]
    new = [each.with_columns(pl.col("s") / 2.5, v=pl.lit("v2")) for each in weeks(4, 10)]
    save([*old, *new])
    report = monitor(10, "monitor.version=v")
    kinds = ("performance", "flag_rate")
    assert alerts(report) == {(name(n), kind) for n in range(4, 10) for kind in kinds}
    version = report["monitor"]["versions"][1]
    assert (version["previous"], version["reference_periods"]) == ("v1", [*map(name, range(4, 8))])
    outcomes = {metric: each["outcome"] for metric, each in version["comparison"]["m"].items()}
    assert outcomes == {"roc_auc": "no_clear_change", "recall": "worse", "fpr": "better"}
    assert not version["accepted"]
    for until, is_accepted in ((6, False), (8, True)):
        known = f"monitor.acknowledge=[{{kind: performance, until: {monday(until)}, reason: A.}}]"
        report = monitor(10, "monitor.version=v", known)
        assert report["monitor"]["versions"][1]["accepted"] == is_accepted
        assert (report["verdict"] == "pass") == is_accepted


@pytest.mark.parametrize(
    ("setting", "verdict"),
    [
        (f"acknowledge=[{{kind: volume, until: {monday(5)}, reason: Sale.}}]", "pass"),
        (f"acknowledge=[{{kind: volume, until: {monday(4)}, reason: Sale.}}]", "fail"),
        (f"acknowledge=[{{kind: volume, until: {monday(5)}, reason: A., slice_value: x}}]", "fail"),
        (f"acknowledge=[{{kind: prevalence, until: {monday(5)}, reason: Sale.}}]", "fail"),
        ("alerts.act_on=performance", "pass"),
        ("alerts.act_on=[volume]", "fail"),
    ],
)
def test_a_known_alert_is_shown_and_does_not_fail(setting, verdict):
    save([*weeks(4), week(4, rows=3000)])
    report = monitor(5, f"monitor.{setting}")
    assert (alerts(report), report["verdict"]) == ({(name(4), "volume")}, verdict)


def test_labels_count_once_they_are_due():
    save([*weeks(5), unlabelled(week(5, noise=9), 300), week(6).pipe(unlabelled)])
    early = monitor(6, "monitor.labels_due=7")
    assert early["monitor"]["judged"] == name(4)
    assert "performance" not in {kind for _, kind in alerts(early)}
    late = monitor(7, "monitor.labels_due=7")
    assert ("no_data", "labels_overdue") in current(late)
    assert [late["monitor"]["periods"][name(n)]["provisional"] for n in (5, 6)] == [False, True]


def test_one_early_label_does_not_clear_a_failed_gate():
    hit = week(5).sort("y", "s", descending=True)
    save([*weeks(5), unlabelled(hit, 1)])
    report = monitor(6, "gates=[{metric: recall, min: 0.99}]")
    assert (report["monitor"]["judged"], report["gates"][0]["passed"]) == (name(4), False)


def test_a_doubled_week_can_be_undone():
    save([*weeks(5), week(4)])
    monitor(5, WITH_HISTORY)
    save(weeks(5))
    assert ("no_data", "history_differs") in current(monitor(5, WITH_HISTORY))
    assert cli(*arguments(5, WITH_HISTORY), "--restate", name(4)).exit_code == 0
    assert saved_report()["monitor"]["periods"][name(4)]["rows"] == 1000
    assert not current(monitor(5, WITH_HISTORY))
    refused = cli(*arguments(5, WITH_HISTORY), "--restate", name(9))
    assert (refused.exit_code, name(4) in refused.stderr) == (2, True)


def test_a_rolling_log_differs_only_if_its_first_week_was_changed():
    save(weeks(5))
    monitor(5, WITH_HISTORY)
    save([week(4).tail(600), week(5)])
    assert not current(monitor(6, WITH_HISTORY))
    save([week(4).tail(600).with_columns(s=0.9), week(5)])
    assert current(monitor(6, WITH_HISTORY)) == {("no_data", "history_differs")}


def test_another_program_s_database_is_called_that():
    with closing(sqlite3.connect("history.sqlite")) as database:
        database.execute("PRAGMA user_version = 42")
    save(weeks(5))
    assert "another program's database" in cli(*arguments(5, WITH_HISTORY)).stderr


@pytest.mark.parametrize(("rows", "is_blind"), [(40, True), (3000, False)])
def test_few_rows_leave_the_monitor_nearly_blind(rows, is_blind):
    save([week(number, rows) for number in range(5)])
    assert monitor(5)["monitor"]["reference"]["models"]["m"]["nearly_blind"] == is_blind


def test_the_labels_of_one_slice_are_overdue():
    shop = pl.when(pl.int_range(pl.len()) < 300).then(pl.lit("north")).otherwise(pl.lit("south"))
    log = pl.concat(each.with_columns(shop=shop) for each in weeks(6))
    has_stopped = (pl.col("shop") == "north") & (pl.col("t") >= monday(4))
    save([log.with_columns(y=pl.when(~has_stopped).then("y"))])
    settings = "monitor.labels_due=0", "slices=[shop]"
    assert monitor(4, *settings)["verdict"] == "pass"
    report = monitor(6, *settings)
    (alert,) = (each for each in report["monitor"]["alerts"] if each["current"])
    told = [alert[key] for key in ("cause", "slice_value", "since", "value", "reference")]
    assert told == ["labels_overdue", "north", name(4), 0, 300]
    assert report["verdict"] == "fail"
