"""Spark must find and gate the segments that the embedded engine does."""

import polars as pl
import pytest
import yaml

from reportgen.prepare.discovery import MOST_LINES
from tests.engines.scenarios import report
from tests.evaluation.test_segments import planted
from tests.helpers import config_for

pytestmark = [pytest.mark.spark, pytest.mark.usefixtures("spark")]


@pytest.mark.parametrize("labels", [{}, {"id": "id"}])
def test_a_sample_finds_the_segment_and_its_gate_fails(tmp_path, monkeypatch, labels):
    monkeypatch.setitem(MOST_LINES, False, 2000)
    rows = planted(lambda rows: (rows["age"] >= 61) & (rows["plan"] == "free"))
    pl.DataFrame(rows).with_row_index("id").write_csv(tmp_path / "d.csv")
    config = config_for({}, labels={"file": "d.csv"} | labels, engine="spark", discover=True)
    first = report(config, tmp_path)
    assert first["discovery"]["is_sample"]
    assert first["segments"][0]["columns"] == ["age", "plan"]
    gated = report(config | yaml.safe_load(first["segments"][0]["gate"]), tmp_path)
    assert gated["segments"][0]["errors"] == first["segments"][0]["errors"]
    assert [gate["outcome"] for gate in gated["gates"]] == ["not_met"]
