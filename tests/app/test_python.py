"""The Python interface, and the package as it is installed."""

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import reportgen
from tests.helpers import config_for, review, simulated


def test_only_the_documented_names_are_public():
    assert dir(reportgen) == ["Report", "ReportgenError", "evaluate", "monitor"]
    assert sorted(reportgen.__all__) == dir(reportgen)
    report = reportgen.evaluate(config_for(simulated(0)))
    public = [name for name in dir(report) if name[0] != "_"]
    assert public == ["metrics", "passed", "to_dict", "write"]


@pytest.mark.parametrize("frame", [pd.DataFrame, pa.table, pl.LazyFrame])
def test_any_frame_stands_for_a_file(frame):
    rows = simulated(0)
    assert review(rows, labels={"file": frame(rows)})["models"] == review(rows)["models"]


def test_a_report_writes_itself_and_shows_in_a_notebook(project):
    report = reportgen.evaluate("review.yaml")
    assert [path.as_posix() for path in report.write("out", ["md", "junit"])] == [
        "out/report.md",
        "out/report.xml",
    ]
    assert "Agreed with the business." in report._repr_html_()


@pytest.mark.parametrize("config", ["gone.yaml", {}, pl.DataFrame({"y": [1]})])
def test_every_refusal_is_the_one_exception(config):
    with pytest.raises(reportgen.ReportgenError):
        reportgen.evaluate(config)
