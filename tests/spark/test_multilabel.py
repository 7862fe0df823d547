"""Each layout of a multilabel task gives the same values on Spark."""

import polars as pl
import pytest

from tests.helpers import values
from tests.tasks.test_multilabel import NAMES, review, table

pytestmark = [pytest.mark.spark, pytest.mark.usefixtures("spark")]


@pytest.mark.parametrize(
    "labels",
    [{}, {"columns": None, "column": "listed"}, {"columns": None, "column": "text", "split": "|"}],
)
def test_the_same_values(labels, tmp_path):
    names = [pl.when(pl.col(f"y_{name}") == 1).then(pl.lit(str(name))) for name in NAMES]
    rows = table().with_columns(listed=pl.concat_list(names).list.drop_nulls())
    rows.with_columns(text=pl.col("listed").list.join("|")).write_parquet(tmp_path / "d.parquet")
    ours, theirs = (
        review(str(tmp_path / "d.parquet"), labels, engine=engine)["models"]["p"]
        for engine in ("spark", "embedded")
    )
    assert ours["class_confusion"] == theirs["class_confusion"]
    assert values(ours["metrics"]) == pytest.approx(values(theirs["metrics"]))
