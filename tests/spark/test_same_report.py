"""Spark must give the report that the embedded engine gives."""

import numpy as np
import polars as pl
import pytest

import reportgen
from tests.engines.scenarios import (
    SCENARIOS,
    assert_same_report,
    assert_within_bounds,
    binary,
    churn,
    report,
)
from tests.helpers import config_for, simulated

pytestmark = [pytest.mark.spark, pytest.mark.usefixtures("spark")]


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_files(scenario, tmp_path):
    config = scenario(tmp_path)
    assert_same_report(report(config | {"engine": "spark"}, tmp_path), report(config, tmp_path))


def test_a_frame_of_spark_ml_vectors_and_the_folder_that_it_writes(spark, tmp_path):
    from pyspark.ml.linalg import Vectors

    rows = [
        (1.0, Vectors.dense(0.25, 0.75), "a"),
        (1.0, Vectors.sparse(2, {1: 1.0}), "a"),
        (1.0, Vectors.dense(0.875, 0.125), "b"),
        (0.0, Vectors.dense(0.5, 0.5), "b"),
        (0.0, Vectors.sparse(2, {0: 1.0}), "a"),
        (0.0, None, "b"),
    ]
    frame = spark.createDataFrame(rows, ["y", "the.probability", "part"])
    frame.write.partitionBy("part").parquet(str(tmp_path / "out"))
    models = {"m": {"scores": "the.probability"}}
    settings = {"positive_label": 1, "classes": [0, 1], "models": models, "slices": ["part"]}
    ours = reportgen.evaluate(binary(frame, **settings)).to_dict()
    assert ours["models"]["m"]["confusion"]["matrix"] == [[1, 1], [1, 2]]
    assert ours["models"]["m"]["metrics"]["roc_auc"]["value"] == pytest.approx(5 / 6)
    assert ours["data"]["account"]["unscored"] == 1
    theirs = report(binary("out", **settings), tmp_path)
    assert_same_report(ours | {"inputs": theirs["inputs"]}, theirs)


def test_a_slice_whose_ids_the_labels_file_lacks_fails_its_gate(tmp_path):
    labels = [f"{row},{row % 2}" for row in range(200)]
    east = [f"{row},{0.1 + 0.7 * (row % 2) + row / 2000},east" for row in range(200)]
    west = [f"{row},0.1,west" for row in range(200, 210)]
    (tmp_path / "l.csv").write_text("\n".join(["id,y", *labels]))
    (tmp_path / "m.csv").write_text("\n".join(["id,s,g", *east, *west]))
    config = config_for(
        {},
        labels={"file": "l.csv", "id": "id"},
        models={"m": {"file": "m.csv", "score": "s"}},
        gates=[{"metric": "recall", "min": 0.5, "slice": "g"}],
        engine="spark",
    )
    gates = report(config, tmp_path)["gates"]
    assert [each["slice_value"] for each in gates if not each["passed"]] == ["west"]


def test_a_frames_instants_fall_in_the_configs_zone(spark, tmp_path):
    rows = churn().select("y", "new", pl.col("at").dt.replace_time_zone("UTC"))
    rows.write_parquet(tmp_path / "d.parquet")
    monitor = {"time": "at", "timezone": "Asia/Kathmandu", "reference": 2}
    frame = spark.read.parquet(str(tmp_path / "d.parquet"))
    ours, theirs = (report(binary(file, monitor=monitor), tmp_path) for file in (frame, rows))
    assert_same_report(ours | {"inputs": theirs["inputs"]}, theirs)


def test_only_counts_reach_the_driver(spark, tmp_path, monkeypatch):
    rows = simulated(0, 400_000, rate=0.02)
    ids = {"id": np.arange(len(rows["y"]))}
    pl.DataFrame(rows | ids).write_parquet(tmp_path / "d.parquet")
    frame = spark.read.parquet(str(tmp_path / "d.parquet"))
    fetched = []

    def watched(fetch):
        def fetch_and_count(self):
            answer = fetch(self)
            fetched.append(len(answer))
            return answer

        return fetch_and_count

    for name in ("collect", "toArrow"):
        monkeypatch.setattr(type(frame), name, watched(getattr(type(frame), name)))
    for name in ("toPandas", "toLocalIterator"):
        monkeypatch.setattr(type(frame), name, None)
    config = config_for({}, labels={"file": frame, "id": "id"}, threshold=0.0371)
    assert_within_bounds(reportgen.evaluate(config).to_dict(), rows["y"], rows["s"], 0.0371)
    assert 0 < max(fetched) < 60_000


def test_many_clusters_are_hashed_and_counted_exactly(tmp_path):
    rows = simulated(0, 6_000) | {"who": np.arange(6_000) // 3}
    pl.DataFrame(rows).write_parquet(tmp_path / "d.parquet")
    config = config_for({}, labels={"file": "d.parquet", "cluster": "who"})
    ours, theirs = report(config | {"engine": "spark"}, tmp_path), report(config, tmp_path)
    assert (ours["data"]["clusters"], ours["data"]["cluster_groups"]) == (2_000, 500)
    hashed, exact = (each["models"]["m"]["metrics"]["roc_auc"] for each in (ours, theirs))
    assert hashed["value"] == pytest.approx(exact["value"])
    assert hashed["se"] == pytest.approx(exact["se"], rel=0.15)
