"""Simulated input files."""

from datetime import datetime, timedelta

import numpy as np
import polars as pl
from scipy import special

PREVALENCE = 0.02
CHUNK = 5_000_000
WIDE_CHUNK = 100_000


def two_classes(rows, models=2, seed=0):
    """id, label and score_0, score_1 …: probabilities to six decimals, with an AUC near 0.9."""
    rng = np.random.default_rng(seed)
    labels = rng.random(rows) < PREVALENCE
    columns = {"id": np.arange(rows) + seed * rows, "label": labels.astype(np.int8)}
    for model in range(models):
        evidence = 1.8 * (rng.normal(size=rows) + 1.8 * (labels - 0.5))
        columns[f"score_{model}"] = special.expit(special.logit(PREVALENCE) + evidence).round(6)
    return pl.DataFrame(columns)


def with_extras(frame, slices=10):
    rng, rows = np.random.default_rng(1), len(frame)
    return frame.with_columns(
        region=pl.format("region {}", pl.Series(rng.integers(slices, size=rows))),
        weight=rng.lognormal(0, 0.5, rows).round(3),
        split=pl.Series(["validation", "test"]).gather((rng.random(rows) > 0.2).astype(int)),
    )


def with_features(frame):
    """f0 to f19: ten columns of 2 to 29 values, and ten of numbers. One segment is planted."""
    rng, rows = np.random.default_rng(3), len(frame)
    texts = {
        f"f{n}": pl.format("v{}", pl.Series(rng.integers(2 + 3 * n, size=rows))) for n in range(10)
    }
    numbers = {f"f{n}": rng.lognormal(3, 1, rows).round(n % 3) for n in range(10, 20)}
    is_planted = (pl.col("f3") == "v0") & (pl.col("f10") > 40) & pl.Series(rng.random(rows) < 0.05)
    return frame.with_columns(**texts, **numbers).with_columns(
        label=pl.when(is_planted).then(1).otherwise("label")
    )


def over_weeks(frame, weeks):
    """From Monday 6 January 2025, to the second."""
    seconds = pl.int_range(pl.len()) * int(timedelta(weeks=weeks).total_seconds()) // pl.len()
    return frame.with_columns(time=pl.lit(datetime(2025, 1, 6)) + pl.duration(seconds=seconds))


def in_clusters(frame, clusters):
    numbers = np.random.default_rng(2).integers(clusters, size=len(frame))
    return frame.with_columns(patient=pl.format("P{}", pl.Series(numbers)))


def many_classes(rows, classes, seed=0):
    rng = np.random.default_rng(seed)
    labels, evidence = rng.integers(classes, size=rows), rng.normal(size=(rows, classes))
    evidence[np.arange(rows), labels] += 3
    scores = special.softmax(3 * evidence, axis=1).round(6)
    return pl.DataFrame(scores, [f"p_{n}" for n in range(classes)]).with_columns(label=labels)


def write_in_chunks(path, rows):
    with path.open("wb") as file:
        for seed in range(rows // CHUNK):
            two_classes(CHUNK, seed=seed).write_csv(file, include_header=not seed)


def write_many_classes(path, rows, classes):
    with path.open("wb") as file:
        for seed in range(rows // WIDE_CHUNK):
            many_classes(WIDE_CHUNK, classes, seed).write_csv(file, include_header=not seed)


def write_parquet_in_chunks(folder, rows):
    folder.mkdir()
    for seed in range(rows // CHUNK):
        two_classes(CHUNK, models=1, seed=seed).write_parquet(folder / f"{seed}.parquet")
