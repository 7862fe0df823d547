"""Simulated jobs on which every engine must give the report that the rows in memory give."""

from collections.abc import Callable, Iterator
from datetime import date
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import pytest
from sklearn import metrics

from reportgen import Report
from reportgen.app import pipeline
from reportgen.config.load import job_from_dict

ROWS = 900
ANIMALS = ["cat", "dog", "owl"]
Config = dict[str, Any]


def churn() -> pl.DataFrame:
    chance = np.random.default_rng(0)
    churned = chance.random(ROWS) < 0.3
    old, new = (1 / (1 + np.exp(1 - gap * churned - chance.normal(size=ROWS))) for gap in (1, 2))
    hours = np.sort(chance.integers(0, 6 * 7 * 24, ROWS)).astype("timedelta64[h]")
    return pl.DataFrame(
        {
            "id": np.arange(100_000, 100_000 + ROWS),
            "y": np.where(churned, "yes", "no"),
            "old": old.round(2),
            "new": new,
            "region": chance.choice(["north", "south", "NA", ""], ROWS),
            "age": chance.integers(18, 90, ROWS),
            "split": chance.choice(["tune", "test"], ROWS, p=[0.3, 0.7]),
            "w": chance.integers(0, 8, ROWS) / 4,
            "n": chance.integers(0, 4, ROWS),
            "at": np.datetime64("2026-01-05T00:30", "ms") + hours,
        }
    )


def animals() -> pl.DataFrame:
    chance = np.random.default_rng(1)
    actual = chance.choice(3, ROWS, p=[0.6, 0.3, 0.1])
    columns = {"y": np.array(ANIMALS)[actual], "region": chance.choice(["north", "south"], ROWS)}
    for prefix, gap in (("p", 1), ("q", 2)):
        odds = np.exp(chance.normal(size=(ROWS, 3)) + gap * np.eye(3)[actual])
        shares = odds / odds.sum(axis=1, keepdims=True)
        columns |= {f"{prefix}_{name}": shares[:, at] for at, name in enumerate(ANIMALS)}
    return pl.DataFrame(columns)


def binary(file: Any, labels: Config | None = None, **settings: Any) -> Config:
    return {
        "positive_label": "yes",
        "labels": {"file": file, "column": "y"} | (labels or {}),
        "models": {"new": {"score": "new"}},
    } | settings


def messy_csv_with_slices(folder: Path) -> Config:
    row = pl.int_range(ROWS)
    churn().with_columns(
        y=pl.when(row % 7 == 0)
        .then(pl.format(" {} ", pl.col("y").str.to_uppercase()))
        .when(row % 50 == 1)
        .then(pl.lit("NA"))
        .otherwise("y"),
        old=pl.when(row % 40 != 2).then(pl.col("old").cast(pl.String).str.replace(r"\.", ",")),
    ).write_csv(folder / "d.csv", separator=";")
    return binary("d.csv", models={"old": {"score": "OLD"}}, slices=["region", "age"])


def two_models_joined_by_id(folder: Path) -> Config:
    rows = churn()
    rows.select("id", "y", "old").head(ROWS - 10).write_parquet(folder / "labels.parquet")
    scores = rows.select(pl.col("id").cast(pl.Float64), "new").tail(ROWS - 20)
    scores.sample(fraction=1, shuffle=True, seed=0).write_csv(folder / "new.csv")
    models = {"old": {"score": "old"}, "new": {"file": "new.csv", "score": "new"}}
    gates = [{"metric": "roc_auc", "max_drop": 0.01}]
    return binary("labels.parquet", {"id": "id"}, models=models, gates=gates, threshold=0.37)


def weights_counts_and_a_tuned_threshold(folder: Path) -> Config:
    churn().write_parquet(folder / "d.parquet")
    return binary(
        "d.parquet",
        {"weight": "w", "count": "n"},
        threshold={"rule": "min_recall", "value": 0.8, "tune_on": {"split": "tune"}},
        costs={"false_positive": 1, "false_negative": 5},
    )


def a_reversed_score_and_hard_labels(folder: Path) -> Config:
    guess = pl.when(pl.col("old") > 0.4).then(pl.lit("yes")).otherwise(pl.lit("no"))
    rows = churn().select("y", points=(800 - 400 * pl.col("new")).round(), guess=guess)
    printed = pl.when(pl.int_range(ROWS) % 2 == 0).then(pl.format("[{}]", "points"))
    rows = rows.with_columns(points=printed.otherwise(pl.format("tensor({})", "points")))
    rows.write_ndjson(folder / "d.jsonl")
    card = {"score": "points", "score_for": "no", "threshold": 620}
    return binary("d.jsonl", models={"card": card, "rule": {"prediction": "guess"}})


def many_classes(folder: Path) -> Config:
    vector = pl.concat_list(f"q_{name}" for name in ANIMALS)
    animals().with_columns(vector=vector).write_parquet(folder / "d.parquet")
    return {
        "labels": {"file": "d.parquet", "column": "y"},
        "models": {"p": {"scores": "p_{class}"}, "q": {"scores": "vector"}},
        "classes": ANIMALS,
        "slices": ["region"],
    }


def weekly_monitoring_with_late_labels(folder: Path) -> Config:
    late = pl.when(pl.col("at") < date(2026, 2, 11)).then("y")
    churn().with_columns(y=late).write_csv(folder / "d.csv", datetime_format="%FT%TZ")
    return binary("d.csv", monitor={"time": "at", "timezone": "Asia/Shanghai", "reference": 2})


def clusters_and_folds_of_two_models(folder: Path) -> Config:
    row = pl.int_range(ROWS)
    churn().with_columns(who=row // 7, repeat=row % 2, fold=row % 3).write_csv(folder / "d.csv")
    labels = {"cluster": ["who", "split"], "fold": ["repeat", "fold"]}
    models = {"old": {"score": "old"}, "new": {"score": "new"}}
    return binary("d.csv", labels, models=models, slices=["region"])


def groups_that_share_clusters(folder: Path) -> Config:
    row = pl.int_range(ROWS)
    churn().with_columns(who=row // 7, site=row % 3).write_csv(folder / "d.csv")
    models = {"old": {"score": "old"}, "new": {"score": "new"}}
    across, gate = {"column": "site", "pool": "random_effects"}, {"metric": "auc", "max_drop": 0.1}
    return binary("d.csv", {"cluster": "who"}, models=models, across=across, gates=[gate])


def many_classes_in_clusters(folder: Path) -> Config:
    animals().with_columns(who=pl.int_range(ROWS) % 60).write_parquet(folder / "d.parquet")
    return {
        "labels": {"file": "d.parquet", "column": "y", "cluster": "who"},
        "models": {"p": {"scores": "p_{class}"}, "q": {"scores": "q_{class}"}},
    }


def samples_of_which_one_tunes(folder: Path) -> Config:
    part = pl.Series(["train", "valid", "test"] * (ROWS // 3))
    churn().with_columns(part=part).write_parquet(folder / "d.parquet")
    return binary(
        "d.parquet",
        samples={"column": "part", "judge": "test", "reference": "train"},
        threshold={"rule": "youden", "tune_on": {"part": "valid"}},
    )


def stacked_models_with_telling_columns(folder: Path) -> Config:
    part = pl.col("split").replace("tune", "train")
    rows = churn().with_columns(patient=pl.col("id") // 3, set=part)
    parts = (
        rows.select("id", "y", "region", "patient", "set", model=pl.lit(name), s=name)
        for name in ("old", "new")
    )
    pl.concat(parts).write_csv(folder / "d.csv")
    labels = {"id": "id", "where": {"model": "old", "region": ["north", "south"]}}
    models = {"old": {"score": "s"}, "new": {"score": "s", "where": {"model": "new"}}}
    return binary("d.csv", labels, models=models)


SCENARIOS: list[Callable[[Path], Config]] = [
    messy_csv_with_slices,
    two_models_joined_by_id,
    weights_counts_and_a_tuned_threshold,
    a_reversed_score_and_hard_labels,
    many_classes,
    weekly_monitoring_with_late_labels,
    clusters_and_folds_of_two_models,
    groups_that_share_clusters,
    many_classes_in_clusters,
    samples_of_which_one_tunes,
    stacked_models_with_telling_columns,
]


def report(config: Config, folder: Path) -> dict[str, Any]:
    job = job_from_dict(config, folder)
    result = (
        pipeline.monitor(job, date(2026, 2, 16)) if "monitor" in config else pipeline.review(job)
    )
    return Report(result, None).to_dict()


def assert_same_report(counted: dict[str, Any], in_memory: dict[str, Any]) -> None:
    # Among many classes, counts give wider intervals for AUC and AP.
    skipped = (
        {"low", "high", "cautious_low", "se", "p_value", "method"}
        if in_memory["task"] == "multiclass"
        else set()
    )
    sections = ["data", "inputs", "models", "samples", "comparisons", "gates", "verdict", "monitor"]
    ours, theirs = (
        dict(_leaves({key: each.get(key) for key in sections}, "", skipped))
        for each in (counted, in_memory)
    )
    close = {
        path: pytest.approx(value, rel=1e-9, abs=1e-12)
        for path, value in theirs.items()
        if isinstance(value, float)
    }
    assert ours == theirs | close
    assert [f["code"] for f in counted["findings"]] == [f["code"] for f in in_memory["findings"]]


def assert_within_bounds(result, labels, scores, threshold, weights=None) -> None:
    """The model `m` was binned, yet its counts are exact, and AUC and AP as near as it says."""
    model, binning = result["models"]["m"], result["data"]["binning"]
    flagged = (scores >= threshold).astype(int)
    matrix = metrics.confusion_matrix(labels, flagged, labels=[1, 0], sample_weight=weights)
    assert np.array(model["confusion"]["matrix"]) == pytest.approx(matrix, rel=1e-12)
    assert binning["bins"] < len(np.unique(scores)) / 2
    for name in ("roc_auc", "average_precision"):
        exact = getattr(metrics, f"{name}_score")(labels, scores, sample_weight=weights)
        assert abs(model["metrics"][name]["value"] - exact) <= binning[f"{name}_error"] <= 1e-4


def _leaves(value: Any, path: str, skipped: set[str]) -> Iterator[tuple[str, Any]]:
    if not isinstance(value, dict | list):
        yield path, value
        return
    for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
        if key not in skipped:
            yield from _leaves(inner, f"{path}/{key}", skipped)
