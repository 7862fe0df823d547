"""On Spark too, no loss or copying of evidence turns a failed gate into a met one."""

import polars as pl
import pytest

from tests.checks.test_gate_properties import (
    failing,
    passed,
    settings_for,
    without_outputs,
    without_slices,
)
from tests.engines.scenarios import assert_same_report, report
from tests.helpers import config_for

pytestmark = [pytest.mark.spark, pytest.mark.usefixtures("spark")]


def on_both_engines(rows, gates, folder):
    rows.drop("wrong").write_csv(folder / "rows.csv")
    config = config_for({}, labels={"file": "rows.csv"}, **settings_for("binary", gates, ["m"]))
    ours = report(config | {"engine": "spark"}, folder)
    assert_same_report(ours, report(config, folder))
    return ours["gates"]


def test_blanked_outputs_and_slices_earn_no_pass(tmp_path):
    rows, [whole, *_] = failing("binary", 0)
    _, [sliced, *_] = failing("binary", 0, "g")
    *_, rows = without_slices(next(without_outputs(rows, 0)), 1)
    found = on_both_engines(rows, [whole, sliced], tmp_path)
    assert not (passed(found[:1]) or passed(found[1:]))


def test_copies_that_lie_past_the_first_lines_earn_no_pass(tmp_path):
    rows, [gate, *_] = failing("binary", 0)
    fresh = rows.with_columns(pl.col("amount") + 0.005)
    rows = pl.concat([rows, fresh, fresh.filter(~pl.col("wrong"))])
    assert [each["reason"] for each in on_both_engines(rows, [gate], tmp_path)] == ["rows-repeated"]
