"""An alert opens an incident, only a recovery closes it, and every alert is told once."""

import json
from pathlib import Path
from unittest.mock import Mock

import polars as pl
import pytest

from reportgen.core.errors import MachineError
from reportgen.monitoring.alerts import AlertRules
from reportgen.monitoring.incidents import incidents_of
from reportgen.result.monitoring import Alert
from tests.helpers import cli
from tests.monitoring.helpers import (
    WITH_HISTORY,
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


def broken(number, **options):
    return week(number, **options).with_columns(pl.col("s").shuffle(0))


def verdicts(*afters):
    return [monitor(after, WITH_HISTORY)["verdict"] for after in afters]


def spans(report):
    return [(each["opened"], each["closed"]) for each in report["monitor"]["incidents"]]


def test_a_week_that_shows_nothing_closes_nothing():
    log = [*weeks(5), broken(5), unlabelled(week(6)), broken(7), week(8)]
    save(log)
    assert [spans(monitor(after)) for after in (6, 7, 8)] == [[(name(5), None)]] * 3
    assert (spans(monitor(9)), saved_report()["verdict"]) == ([(name(5), name(8))], "pass")
    [incident], alerts = (saved_report()["monitor"][key] for key in ("incidents", "alerts"))
    assert incident["alerts"] == list(range(len(alerts)))
    assert {(each["since"], each["recovered"]) for each in alerts} == {(name(5), name(8))}


@pytest.mark.parametrize("fault", [broken(5), week(5).clear(), week(5, rows=300)])
def test_what_a_skipped_run_missed_fails_the_next_and_no_other(fault):
    save([*weeks(5), fault, *weeks(6, 8)])
    assert verdicts(5, 7, 7, 8) == ["pass", "fail", "pass", "pass"]


def test_labels_that_come_in_a_batch():
    log = [*weeks(5), broken(5), *weeks(6, 8)]
    save([*log[:5], *map(unlabelled, log[5:])])
    assert verdicts(7) == ["pass"]
    save(log)
    assert verdicts(7, 8) == ["fail", "pass"]


def test_a_first_run_and_one_with_no_history_fail_only_on_what_is_open():
    save([*weeks(5), broken(5), *weeks(6, 8)])
    assert verdicts(7, 8) == ["pass", "pass"]
    assert cli(*arguments(7, formats="md")).exit_code == 0
    assert "ends between two runs" in Path("out/report.md").read_text()


def test_a_run_that_wrote_no_report_has_told_nobody(monkeypatch):
    save([*weeks(5), broken(5), week(6)])
    verdicts(5)
    with monkeypatch.context() as patch:
        patch.setattr("reportgen.app.pipeline.publish", Mock(side_effect=MachineError("Full.")))
        assert cli(*arguments(6, WITH_HISTORY)).exit_code == 3
    assert verdicts(7) == ["fail"]


@pytest.mark.parametrize(("language", "words"), [("en", "no earlier run told"), ("zh", "未曾通报")])
def test_an_untold_incident_is_worded_once_and_verifies_after_it_is_told(language, words):
    save([*weeks(5), broken(5), broken(6), *weeks(7, 9)])
    verdicts(5)
    done = cli(*arguments(8, WITH_HISTORY, f"language={language}", formats="json,html,junit"))
    assert (done.exit_code, done.stdout.count(words)) == (1, 1)
    assert "<failure" in Path("out/report.xml").read_text()
    assert verdicts(9) == ["pass"]
    assert cli("verify", f"out/archive/{name(7)}/report.json").exit_code == 0
    index = Path("out/index.html").read_text()
    assert (index.count("New incident"), index.count(f"Open since {name(5)}")) == (1, 1)


def test_an_alert_that_is_no_longer_raised_stays_open_until_a_recovery(monkeypatch):
    save([*weeks(5), broken(5), broken(6), week(7)])
    assert verdicts(6) == ["fail"]
    monkeypatch.setattr(AlertRules, "alerts", lambda _: [])  # as if each p-value had drifted
    assert verdicts(7) == ["fail"]
    assert {(a["period"], a["kept"]) for a in saved_report()["monitor"]["alerts"]} == {
        (name(5), True)
    }
    assert cli("render", "out/report.json", "--out=again", "--format=html").exit_code == 1
    assert verdicts(8) == ["pass"]
    assert cli("verify", f"out/archive/{name(6)}/report.json").exit_code == 0


def test_an_alert_goes_when_corrected_labels_show_its_own_week_to_be_sound():
    save([*weeks(5), week(5).with_columns(pl.col("y").shuffle(0)).pipe(unlabelled, 990)])
    assert verdicts(6) == ["fail"]
    save(weeks(6))
    assert (verdicts(6), saved_report()["monitor"]["incidents"]) == (["pass"], [])


@pytest.mark.parametrize(("later", "is_over"), [(0, True), (1, False)])
def test_a_mild_fault_in_a_small_slice_ends_when_its_errors_do(later, is_over):
    def rows(number, errors):  # of the small slice's 6 negatives; its AUC stays 1
        large = [("large", n % 2, 0.9 if n % 2 != (n < 8) else 0.1) for n in range(400)]
        small = [("small", 1, 0.9)] * 28 + [("small", 0, 0.5 * (n < errors)) for n in range(6)]
        frame = pl.DataFrame(large + small, schema=["g", "y", "s"], orient="row")
        return frame.with_columns(t=monday(number))

    errors = [0] * 20 + [1] * 10 + [later] * 6
    save([rows(*each) for each in enumerate(errors)])
    report = monitor(len(errors), "slices=[g]", "monitor.reference=20", "intervals=off")
    assert [bool(closed) for _, closed in spans(report)] == [is_over]


def test_which_alerts_make_one_incident():
    def alert(period, kind="performance", model="m", **facts):
        facts = {"metric": None, "current": "recovered" not in facts} | facts
        return Alert(period=period, since=period, kind=kind, model=model, **facts)

    alerts = [
        alert("W1", recovered="W2"),
        alert("W4", slice="origin", slice_value="LGA"),
        alert("W4", "score_drift", recovered="W5"),
        alert("W5", slice="carrier", slice_value="DL"),  # may be the same rows
        alert("W5", slice="origin", slice_value="JFK"),  # cannot be
        alert("W5", model="other"),
        alert("W5", "volume", model=None),
    ]
    found = [(each.opened, each.closed, each.alerts) for each in incidents_of(alerts)]
    assert sorted(found, key=lambda each: each[2]) == [
        ("W1", "W2", [0]),
        ("W4", None, [1, 2, 3]),
        *(("W5", None, [index]) for index in (4, 5, 6)),
    ]


def test_a_report_from_before_incidents_is_given_them():
    save([*weeks(5), broken(5), week(6), broken(7)])
    report = monitor(8)
    del report["monitor"]["incidents"]
    for alert in report["monitor"]["alerts"]:
        del alert["recovered"]
    Path("old.json").write_text(json.dumps(report))
    assert cli("render", "old.json", "--out=again", "--format=html").exit_code == 1
    page = Path("again/report.html").read_text()
    assert f"open since {name(7)}" in page and f"lasted from {name(5)}" in page
