from datetime import date

import polars as pl
import pytest
from sklearn.metrics import recall_score, roc_auc_score

from reportgen.monitoring import periods
from tests.helpers import cli, contents, simulated_classes
from tests.monitoring.helpers import arguments, metrics, monday, monitor, name, save, week, weeks


@pytest.mark.parametrize(
    ("as_of", "every", "last"),
    [
        (date(2026, 1, 1), "day", "2025-12-31"),
        (date(2026, 1, 5), "week", "2026-W01"),
        (date(2026, 1, 4), "week", "2025-W52"),
        (date(2027, 1, 4), "week", "2026-W53"),
        (date(2024, 3, 1), "month", "2024-02"),
        (date(2026, 1, 31), "month", "2025-12"),
    ],
)
def test_the_last_period_ended_before_the_day_began(as_of, every, last):
    assert periods.name_of(periods.last_ended(as_of, every), every) == last


def test_each_week_is_the_review_of_its_rows():
    save(weeks(7))
    found = metrics(monitor(6))
    assert list(found) == [name(number) for number in range(6)]
    for frame, own in zip(weeks(6), found.values(), strict=True):
        assert own["roc_auc"]["value"] == pytest.approx(roc_auc_score(frame["y"], frame["s"]))
        assert own["recall"]["value"] == pytest.approx(recall_score(frame["y"], frame["s"] >= 0.3))


@pytest.mark.parametrize(("zone", "rows"), [("UTC", [2000, 0]), ("Asia/Shanghai", [1000, 1000])])
def test_a_week_begins_at_midnight_in_the_stated_zone(zone, rows):
    times = ["2026-01-11T15:59:59Z", "2026-01-11T16:00:00Z"]
    save([week(n).with_columns(t=pl.lit(time)) for n, time in enumerate(times)])
    found = monitor(2, f"monitor.timezone={zone}")["monitor"]["periods"]
    assert [period["rows"] for period in found.values()] == rows


def test_the_reference_may_be_a_range_of_dates():
    save(weeks(6))
    report = monitor(6, "monitor.reference={from: 2026-01-12, to: 2026-01-25}")
    assert report["monitor"]["reference"]["periods"] == [name(1), name(2)]


def test_a_rule_is_tuned_once_on_the_reference():
    save([*weeks(4), week(4, noise=3)])
    report = monitor(5, "threshold={rule: min_recall, value: 0.8}")
    positives = pl.concat(weeks(4)).filter(y=1)["s"].sort(descending=True)
    strictest = positives[-(-len(positives) * 4 // 5) - 1]
    used = {each["models"]["m"]["threshold"] for each in report["monitor"]["periods"].values()}
    assert used == {strictest}


def test_many_classes_are_monitored_too():
    strengths = [2, 2, 2, 2, 2, 0.5]
    frames = [simulated_classes(n, 1000, strength=each) for n, each in enumerate(strengths)]
    save([pl.DataFrame(each).with_columns(t=monday(n)) for n, each in enumerate(frames)])
    report = monitor(6, "positive_label=", "threshold=", "models.m={scores: 'p_{class}'}")
    falls = {(a["period"], a["metric"]) for a in report["monitor"]["alerts"]}
    assert (name(5), "accuracy") in falls
    assert {period for period, _ in falls} == {name(5)}


def test_each_period_s_report_is_archived_and_listed(folder):
    save(weeks(6))
    for after in (5, 6):
        cli(*arguments(after, formats="html"))
    written = contents(folder / "out")
    archived = [f"archive/{name(number)}/report.html" for number in (4, 5)]
    assert sorted(written) == [".reportgen-owner", *archived, "index.html", "report.html"]
    assert written[archived[1]] != written[archived[0]]
    assert (
        written[archived[1]].replace(b"../../index.html", b"index.html") == written["report.html"]
    )
    assert all(f'href="{path}"'.encode() in written["index.html"] for path in archived)


@pytest.mark.parametrize(
    ("more", "cause"),
    [
        ("--as-of=2026-01-06", "No week with rows had ended"),
        ("--as-of=30/3/2026", "2026-03-30"),
        ("--set=monitor=", "no monitor section"),
        ("--set=monitor.reference={from: 2020-01-01, to: 2020-02-01}", "lies in this range"),
    ],
)
def test_a_run_with_nothing_to_report_on_is_refused(folder, more, cause):
    save(weeks(5))
    done = cli(*arguments(5), more)
    assert done.exit_code == 2
    assert cause in done.stderr
    assert not (folder / "out").exists()
