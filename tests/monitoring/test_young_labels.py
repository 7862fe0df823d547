"""Labels that have not all come close no incident, pass no gate and stay off page 1."""

from datetime import timedelta
from pathlib import Path

import polars as pl
import pytest

from reportgen.monitoring.maturity import complete_periods
from reportgen.monitoring.record import PeriodSize
from tests.helpers import cli
from tests.monitoring.helpers import (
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


def positives_first(frame, negatives=20):
    """Every positive is known, and only a few of the negatives."""
    is_known = (pl.col("y") == 1) | (pl.int_range(pl.len()).over("y") < negatives)
    return frame.with_columns(y=pl.when(is_known).then("y"))


@pytest.mark.parametrize(
    ("percents", "is_fair", "complete"),
    [
        ([100, 99, 98, 93, 80, 57, 40], True, 3),
        ([10, 10, 11, 9, 10, 3], True, 5),  # an audit of a tenth of the rows
        ([100, 100, 70, 100, 60], False, 4),  # the third has had longer than the fourth
        ([100, 100, 100, 45, 45, 45], True, 3),
        ([100, 100, 100, 45, 45, 45, 45], True, 7),  # a new level
        ([100, 100, 20, 20, 20, 20, 20, 20], False, 2),  # one class, until the other is due
        ([70, 55, 40, 25], True, 0),  # a model that has just begun
    ],
)
def test_which_weeks_are_complete(percents, is_fair, complete):
    sizes = {monday(n): PeriodSize(1000, 10 * each) for n, each in enumerate(percents)}
    assert complete_periods(sizes, lambda _: None, lambda _: is_fair) == list(sizes)[:complete]


def test_days_on_a_slow_slope_are_no_new_level():
    labelled = [1000] * 20 + list(range(990, 0, -10))
    sizes = {monday(0) + timedelta(n): PeriodSize(1000, each) for n, each in enumerate(labelled)}
    complete = complete_periods(sizes, lambda _: None, lambda _: True)
    assert sizes[complete[-1]].labelled >= 900


def test_they_pass_no_gate_and_stay_off_page_one():
    save([*weeks(5), positives_first(week(5), negatives=400)])
    cli(*arguments(6, "gates=[{metric: precision, min: 0.75}]", formats="json,md"))
    report = saved_report()
    young = report["monitor"]["periods"][name(5)]
    precision = young["models"]["m"]["metrics"]["precision"]["value"]
    assert (precision > 0.75, young["labels_complete"]) == (True, False)
    assert (report["monitor"]["judged"], report["gates"][0]["passed"]) == (name(4), False)
    assert f"{precision:.3f}" not in Path("out/report.md").read_text()


def test_an_unfair_sample_raises_no_alert_and_does_not_sway_the_estimate():
    save([*weeks(5), positives_first(week(5))])
    report = monitor(6)
    estimate = report["monitor"]["periods"][name(5)]["models"]["m"]["estimated"]["precision"]
    in_the_end = week(5).filter(pl.col("s") >= 0.3)["y"].mean()
    assert report["monitor"]["alerts"] == []
    assert estimate["value"] == pytest.approx(in_the_end, abs=0.06)


def test_a_fair_sample_opens_an_incident_and_closes_none():
    bad = week(5).with_columns(pl.col("s").shuffle(0))
    save([*weeks(5), unlabelled(bad, 600)])
    assert monitor(6)["verdict"] == "fail"
    save([*weeks(5), bad, unlabelled(week(6), 800)])
    assert monitor(7)["verdict"] == "fail"
    save([*weeks(5), bad, week(6)])
    assert monitor(7)["verdict"] == "pass"
