"""Spark must make of unlabelled rows what the embedded engine does."""

import numpy as np
import polars as pl
import pytest

from tests.engines.scenarios import assert_same_report, report
from tests.helpers import config_for, simulated

pytestmark = [pytest.mark.spark, pytest.mark.usefixtures("spark")]


def test_blank_labels_and_ids_that_the_labels_file_lacks(tmp_path):
    rows = pl.DataFrame(simulated(0, 600) | {"g": np.tile(["a", "b"], 300)}).with_row_index("id")
    is_miss, is_even = (pl.col("y") == 1) & (pl.col("s") < 0.5), pl.col("id") % 2 == 0
    labels = rows.filter(~(is_miss & is_even))
    labels.select("id", y=pl.when(~is_miss).then("y"), c=pl.col("id") // 2).write_csv(
        tmp_path / "l.csv"
    )
    rows.select("id", "g", pl.col("s").round(2)).write_csv(tmp_path / "m.csv")
    config = config_for(
        {},
        labels={"file": "l.csv", "id": "id", "cluster": "c"},
        models={"m": {"file": "m.csv", "score": "s"}},
        fairness={"groups": ["g"], "favourable": 1},
        gates=[{"metric": "recall", "min": 0.9}],
    )
    ours = report(config | {"engine": "spark"}, tmp_path)
    assert [gate["reason"] for gate in ours["gates"]] == ["labels-not-random"]
    assert [group["rows"] for group in ours["models"]["m"]["fairness"]["g"].values()] == [300, 300]
    assert_same_report(ours, report(config, tmp_path))
