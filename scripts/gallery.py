"""Builds reports at the extremes, on simulated data, to be looked at page by page.

python scripts/gallery.py [NAME ...] [--out reports/gallery] [--huge]
"""

import argparse
from collections.abc import Callable
from datetime import date, timedelta
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from reportgen.app import pipeline
from reportgen.config.load import job_from_dict
from reportgen.result.report import Result
from reportgen.writers.formats import render

Settings = dict[str, Any]
FIRST_DAY = date(2026, 1, 5)
LONG = "customer_support_escalation_reason_after_second_contact_no_"


def scored(rows: int, rate: float, skills: dict[str, float], seed: int = 0) -> pl.DataFrame:
    """Labels, and a calibrated probability from each model; skill is the classes' distance."""
    random = np.random.default_rng(seed)
    positive = np.arange(rows) < max(1, round(rows * rate))
    random.shuffle(positive)
    shared = random.normal(size=rows)
    columns: dict[str, Any] = {
        "label": pl.Series(positive).replace_strict({True: "fraud", False: "ok"})
    }
    for name, skill in skills.items():
        evidence = skill * positive + 0.8 * shared + 0.6 * random.normal(size=rows)
        odds = rate / (1 - rate) * np.exp(skill * evidence - skill**2 / 2)
        columns[name] = odds / (1 + odds)
    return pl.DataFrame(columns)


def binary(frame: pl.DataFrame, **settings: Any) -> Settings:
    scores = [name for name, kind in frame.schema.items() if kind == pl.Float64]
    return {
        "positive_label": "fraud",
        "labels": {"file": frame, "column": "label"},
        "models": {name: {"score": name} for name in scores},
    } | settings


def multiclass(names: list[str], rows: int, models: int = 1, **settings: Any) -> Settings:
    random = np.random.default_rng(1)
    sizes = 1 / np.arange(2, len(names) + 2)
    actual = random.choice(len(names), rows, p=sizes / sizes.sum())
    columns: dict[str, Any] = {"label": np.array(names)[actual]}
    for model in range(models):
        skill = 1.5 + np.log(len(names)) / 3 + model / 5
        evidence = random.normal(size=(rows, len(names)))
        evidence[np.arange(rows), actual] += skill
        odds = sizes * np.exp(skill * evidence)
        columns[f"v{model + 1}"] = odds / odds.sum(axis=1, keepdims=True)
    return {
        "labels": {"file": pl.DataFrame(columns), "column": "label"},
        "classes": names,
        "models": {name: {"scores": name} for name in list(columns)[1:]},
    } | settings


def release(**settings: Any) -> Settings:
    frame = scored(48_000, 0.02, {"champion": 2.0, "challenger": 2.3})
    random = np.random.default_rng(2)
    regions = ["north", "south", "east", "west", "islands"]
    frame = frame.with_columns(
        region=random.choice(regions, 48_000, p=[0.3, 0.3, 0.2, 0.1996, 0.0004])
    )
    weaker = pl.when(pl.col("region") == "west").then(0.3).otherwise(1.0)
    return (
        binary(
            frame.with_columns(pl.col("challenger") * weaker),
            title="Card fraud model 4.2 (simulated)",
            baseline="champion",
            threshold={"value": 0.05, "reason": "A miss costs 19 times a review."},
            costs={"false_positive": 5, "false_negative": 95},
            expected_prevalence=0.005,
            slices=["region"],
            gates=[
                {"metric": "recall", "min": 0.8},
                {"metric": "precision", "min": 0.15, "bound": "interval"},
                {"metric": "average_precision", "max_drop": 0.01},
            ],
            acknowledge={"imbalance": "Expected. The decision rests on the PR curve."},
            document={
                "ticket": "REL-1042",
                "intended_use": "Ranks card payments for **manual review**. It declines none.",
                "limitations": "- The data is simulated.\n- Late chargebacks are not labelled.",
                "sign_off": ["Model owner", "Validator"],
            },
        )
        | settings
    )


def long_names() -> Settings:
    frame = scored(3_000, 0.08, {f"{LONG}{n}": 1.5 + n / 9 for n in range(3)})
    names = {"fraud": f"{LONG}A", "ok": f"{LONG}B"}
    frame = frame.with_columns(
        pl.col("label").replace(names), team=pl.format(LONG + "{}", pl.int_range(3_000) % 4)
    )
    return binary(
        frame,
        title="A title that goes on for long enough to need a second line on the first page " * 2,
        positive_label=names["fraud"],
        slices=["team"],
        gates=[{"metric": "recall", "min": 0.3, "slice": "team"}],
    )


def mixed_outputs() -> Settings:
    frame = scored(5_000, 0.3, {"forest": 1.6, "scorecard": 1.2, "rules": 1.0})
    frame = frame.with_columns(
        scorecard=(700 - 300 * pl.col("scorecard")).round(),
        rules=pl.when(pl.col("rules") > 0.4).then(pl.lit("fraud")).otherwise(pl.lit("ok")),
    )
    models = {
        "rules": {"prediction": "rules"},
        "scorecard": {"score": "scorecard", "score_for": "ok"},
        "forest": {"score": "forest", "threshold": {"rule": "min_recall", "value": 0.9}},
    }
    return binary(frame, models=models)


def mistakes() -> Settings:
    frame = scored(2_000, 0.03, {"inverted": 1.5, "labels": 1.5})
    frame = frame.with_columns(inverted=1 - pl.col("inverted"), labels=(pl.col("labels") > 2) * 1.0)
    return binary(frame, fail_on="error")


def counted(settings: Settings, times: int) -> Settings:
    """Each row stands for many."""
    labels = settings["labels"]
    labels |= {"file": labels["file"].with_columns(n=times), "count": "n"}
    return settings


def monitoring(fall: int = 22, fed: int = 26, labelled: float = 25, **settings: Any) -> Settings:
    """Half a year: the week of a fall, and how many weeks have rows and how many have labels."""
    weeks = [
        scored(2_000, 0.1, {"model": 1.2 if week >= fall else 2.0}, week).with_columns(
            day=pl.lit(FIRST_DAY + timedelta(weeks=week)),
            label=pl.when(week + pl.int_range(2_000) / 2_000 < labelled).then("label"),
        )
        for week in range(fed)
    ]
    return (
        binary(
            pl.concat(weeks),
            title="Fraud model, weekly (simulated)",
            threshold={"value": 0.2, "reason": "The review team's capacity."},
            monitor={"time": "day", "reference": 8},
        )
        | settings
    )


def multiclass_monitoring(names: list[str], models: int) -> Settings:
    settings = multiclass(names, 12_000, models, average="macro")
    days = [FIRST_DAY + timedelta(weeks=14 + row // 1_000) for row in range(12_000)]
    settings["labels"]["file"] = settings["labels"]["file"].with_columns(day=pl.Series(days))
    return settings | {"monitor": {"time": "day"}}


def numbered(count: int) -> list[str]:
    return [f"class {index + 1}" for index in range(count)]


CASES: dict[str, Callable[[], Settings]] = {
    "one-model": lambda: binary(scored(10_000, 0.3, {"model": 1.5})),
    "release": release,
    "chinese": lambda: release(language="zh", title="信用卡反欺诈模型 4.2（模拟数据）"),
    "letter-no-intervals": lambda: release(
        intervals="off", document={"page_size": "Letter", "accent": "#e0a000"}
    ),
    "twelve-models": lambda: binary(
        scored(8_000, 0.15, {f"candidate {n + 1}": 1.0 + n / 12 for n in range(12)})
    ),
    "seven-rows": lambda: binary(scored(7, 0.4, {"model": 1.0})),
    "rare-positives": lambda: binary(scored(400_000, 0.0001, {"model": 3.2}), threshold="f_beta"),
    "long-names": long_names,
    "mixed-outputs": mixed_outputs,
    "mistakes": mistakes,
    "4-classes": lambda: multiclass(["猫", "dog", "bird", "fish"], 3_000, 2, average="macro"),
    "long-classes": lambda: multiclass([f"{LONG}{n}" for n in range(8)], 2_000),
    "20-classes": lambda: multiclass(numbered(20), 8_000, average="weighted"),
    "billions": lambda: counted(binary(scored(5_000, 0.1, {"old": 1.5, "new": 1.6})), 1_234_567),
    "billions-of-12-classes": lambda: counted(multiclass(numbered(12), 4_000), 1_234_567),
    "40-classes": lambda: multiclass(numbered(40), 8_000),
    "1000-classes": lambda: multiclass(numbered(1_000), 10_000),
    "monitoring": monitoring,
    "monitoring-chinese": lambda: monitoring(language="zh", title="反欺诈模型周报（模拟数据）"),
    "monitoring-stopped": lambda: monitoring(fall=26, fed=24),
    "monitoring-late-labels": lambda: monitoring(fall=26, labelled=24),
    "monitoring-some-labels": lambda: monitoring(fall=25, labelled=25.4),
    "monitoring-no-labels": lambda: monitoring(labelled=0, classes=["fraud", "ok"]),
    "monitoring-4-classes": lambda: multiclass_monitoring(["cat", "dog", "bird", "fish"], 2),
    "monitoring-40-classes": lambda: multiclass_monitoring(numbered(40), 1),
}
HUGE = {"10-million-rows": lambda: binary(scored(10_000_000, 0.02, {"model": 2.0}))}


def result_of(settings: Settings) -> Result:
    job = job_from_dict(settings)
    if "monitor" in settings:
        return pipeline.monitor(job, FIRST_DAY + timedelta(weeks=26))
    return pipeline.review(job)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("names", nargs="*", help=", ".join(CASES | HUGE))
    parser.add_argument("--out", type=Path, default=Path("reports/gallery"))
    parser.add_argument("--huge", action="store_true", help="add the case of 10 million rows")
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    for name in options.names or (CASES | HUGE if options.huge else CASES):
        result = result_of((CASES | HUGE)[name]())
        documents = render(result, ("html", "pdf", "md", "json"))
        for suffix, content in documents.items():
            (options.out / f"{name}.{suffix}").write_bytes(content)
        print(f"{options.out / name}.pdf  (HTML {len(documents['html']) // 1000} KB)")


if __name__ == "__main__":
    main()
