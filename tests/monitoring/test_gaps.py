"""Rows that lack a score or a label weigh on a monitor's gates as they do on a review's."""

import sqlite3
from contextlib import closing
from pathlib import Path

import polars as pl
import pytest

from tests.helpers import cli
from tests.monitoring.helpers import (
    WITH_HISTORY,
    alerts,
    arguments,
    monitor,
    name,
    save,
    saved_report,
    unlabelled,
    week,
    weeks,
)

ROW = pl.int_range(pl.len())


def test_the_newest_period_must_hold_whatever_its_missing_scores_are():
    def halves(number):
        return week(number).with_columns(
            g=pl.when(ROW % 2 == 0).then(pl.lit("a")).otherwise(pl.lit("b"))
        )

    last = unlabelled(halves(5)).with_columns(s=pl.when(ROW >= 40).then("s"))
    flagged = (last["s"] >= 0.3).sum()
    save([*map(halves, range(5)), last])
    limit = (flagged + 20) / 1000
    gates = (
        f"gates=[{{metric: selection_rate, max: {limit}}}, {{metric: selection_rate, max: 0.5}},"
        "{metric: selection_rate, max: 0.5, slice: g},"
        "{metric: selection_ratio, min: 0.3, slice: g}]"
    )
    close, *others = monitor(6, gates, "fairness={groups: [g], favourable: 1}")["gates"]
    assert (close["outcome"], close["reason"]) == ("not_shown", "rows-missing")
    assert close["worst"] == pytest.approx((flagged + 40) / 1000)
    assert {gate["outcome"] for gate in others} == {"met"}


@pytest.mark.parametrize(("column", "reason"), [("s", "rows-missing"), ("y", "labels-not-random")])
def test_so_must_a_period_that_only_the_history_holds(column, reason):
    last = week(4).with_columns(pl.when(ROW >= 30).then(column))
    positives = last.drop_nulls().filter(y=1)
    found = (positives["s"] >= 0.3).sum()
    limit = found / (len(positives) + 15)
    gates = f"gates=[{{metric: recall, min: {limit}}}, {{metric: recall, min: 0.4}}]"
    save([*weeks(4), last])
    monitor(5, WITH_HISTORY)
    save([unlabelled(week(5))])
    close, far = monitor(6, WITH_HISTORY, gates)["gates"]
    assert (close["reason"], far["outcome"]) == (reason, "met")
    assert close["worst"] == pytest.approx(found / (len(positives) + 30))


def test_another_model_cannot_move_a_threshold():
    save(week(n).with_columns(other=pl.when(pl.col("s") > 0.2).then("s")) for n in range(5))
    rule = "threshold={rule: min_recall, value: 0.9}"
    alone, beside = monitor(5, rule), monitor(5, rule, "models.other={score: other}")
    assert alone["models"]["m"]["threshold"]["value"] == beside["models"]["m"]["threshold"]["value"]


def test_a_period_of_three_rows_keeps_only_its_size():
    few = week(5).head(3).with_columns(s=pl.lit(0.87654321))
    save([*weeks(5), few])
    cli(*arguments(6, WITH_HISTORY, "monitor.features=[s]", formats="json,html"))
    report = saved_report()
    period = report["monitor"]["periods"][name(5)]
    assert (period["rows"], period["models"]["m"]["metrics"]) == (3, {})
    assert (period["positive_rate"], period["models"]["m"]["flagged_share"]) == (None, None)
    assert "too_few_rows" in {alert["cause"] for alert in report["monitor"]["alerts"]}
    with closing(sqlite3.connect("history.sqlite")) as history:
        assert "87654" not in str(history.execute("SELECT json FROM records").fetchall())
    save([*weeks(5), few, week(6)])
    assert monitor(7, WITH_HISTORY)["verdict"] == "pass"


def test_page_one_tells_of_an_alert_on_young_labels_without_its_value():
    save([*weeks(5), unlabelled(week(5).with_columns(pl.col("s").shuffle(0)), 600)])
    cli(*arguments(6, formats="json,md"))
    assert "Action needed: early labels point to a fall" in Path("out/report.md").read_text()


def test_an_irregular_slice_may_miss_a_week_but_not_many():
    sizes = [8, 200, 120, 60, 0, 0, 0]
    save(week(n).with_columns(is_group=size > ROW) for n, size in enumerate(sizes))
    assert alerts(monitor(7, "slices=[is_group]")) == {(name(6), "volume")}
