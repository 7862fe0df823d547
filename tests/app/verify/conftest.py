import shutil
from pathlib import Path

import polars as pl
import pytest


@pytest.fixture
def gated(project):
    """The project, with a slice column, weights, and gates that pass."""
    rows = pl.read_csv("rows.csv").with_row_index("n")
    rows.with_columns(region=pl.col("n") % 2, w=1 + pl.col("n") % 3).write_csv("rows.csv")
    with (project / "review.yaml").open("a") as config:
        config.write(
            "slices: [region]\n"
            "gates:\n"
            "  - {metric: roc_auc, min: 0.6, bound: interval}\n"
            "  - {metric: recall, min: 0.1}\n"
        )
    return project


@pytest.fixture
def released(tmp_path, monkeypatch):
    """The working folder, with reports of the first revision."""
    stored = Path(__file__).parents[2] / "stored" / "1"
    monkeypatch.chdir(shutil.copytree(stored, tmp_path / "stored"))
