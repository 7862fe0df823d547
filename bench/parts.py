"""The benchmarks. Each yields the rows of a Markdown table."""

import json
import sys
from pathlib import Path

import polars as pl

from bench import data
from bench.timing import in_turns

HERE = Path(__file__).parent.absolute()
REPORTGEN = Path(sys.executable).with_name("reportgen")
SCRIPT = [sys.executable, HERE / "script.py"]
FLOOR = [sys.executable, HERE / "floor.py"]
EVIDENTLY = [HERE.parent / ".venv-evidently/bin/python", HERE / "evidently_preset.py"]
MANY_CLASSES = {"positive_label": None, "models": {"m": {"scores": "p_{class}"}}}


def heading(*names):
    return [names, ["---"] * len(names)]


def scored(count):
    return {f"model {n}": {"score": f"score_{n}"} for n in range(count)}


def command(folder, name, frame=None, *, run=("build",), formats="html", labels=None, **settings):
    """Writes `name`.yaml, and `name`.csv if there is a frame; gives the command that reports."""
    if frame is not None:
        frame.write_csv(folder / f"{name}.csv", datetime_format="%Y-%m-%d %H:%M:%S")
    source = {"file": f"{name}.csv", "column": "label"} | (labels or {})
    config = {"positive_label": 1, "labels": source, "models": scored(1)} | settings
    (folder / f"{name}.yaml").write_text(json.dumps(config))
    return [REPORTGEN, *run, f"{name}.yaml", "--format", formats]


def peers(folder):
    yield from heading("rows", "reportgen", "script", "Evidently", "ratio to script", "HTML size")
    for rows, turns in ((10_000, 7), (1_000_000, 5), (10_000_000, 3)):
        commands = [command(folder, "rows", data.two_classes(rows))]
        commands += [[*peer, "rows.csv"] for peer in (SCRIPT, EVIDENTLY)]
        costs = in_turns(commands, folder, turns)
        size = (folder / "reports/rows/report.html").stat().st_size
        yield f"{rows:,}", *map(str, costs), f"{costs[0] / costs[1]:.2f}", f"{size // 1000} KB"


def targets(folder):
    """The four jobs that have a target, each against its yardstick. Files are made only once."""

    def job(name, make, **settings):
        frame = None if (folder / f"{name}.csv").exists() else make()
        return command(folder, name, frame, **settings)

    def row(name, ours, yardstick, theirs, target, turns):
        cost, least = in_turns([ours, theirs], folder, turns)
        return name, str(cost), yardstick, str(least), f"{cost / least:.2f}", target

    yield from heading("job", "cost", "against", "its cost", "ratio", "target")
    html = job("many", lambda: data.two_classes(10_000_000))
    yield row("HTML, 10 million rows", html, "the floor", [*FLOOR, "many.csv"], "2.5", 5)

    default = job("few", lambda: data.two_classes(10_000))[:-2]
    script = [*SCRIPT, "few.csv"]
    yield row("HTML, PDF and JSON, 10,000 rows", default, "the script", script, "1.15", 7)

    fifty = job("fifty", lambda: data.two_classes(100_000, 50), models=scored(50))
    one = command(folder, "one", labels={"file": "fifty.csv"})
    yield row("50 models on 100,000 rows", fifty, "one model", one, "4.5", 3)

    plain = job("visits", lambda: data.in_clusters(data.two_classes(10_000_000), 1_000_000))
    clustered = command(folder, "patients", labels={"file": "visits.csv", "cluster": "patient"})
    yield row("10 million rows in a million clusters", clustered, "no clusters", plain, "2.5", 3)


def growth(folder):
    def with_rows(count):
        return command(folder, f"rows{count}", data.two_classes(count))

    def with_models(count):
        frame = data.two_classes(100_000, count)
        return command(folder, f"models{count}", frame, models=scored(count))

    def with_classes(count):
        return command(folder, f"classes{count}", data.many_classes(50_000, count), **MANY_CLASSES)

    def with_slices(count):
        frame = data.with_extras(data.two_classes(1_000_000), count)
        return command(folder, f"slices{count}", frame, slices=["region"])

    yield from heading("ten times the", "from", "cost", "to", "cost", "ratio")
    for what, count, make in (
        ("rows", 2_000_000, with_rows),
        ("models, on 100,000 rows", 5, with_models),
        ("classes, on 50,000 rows", 100, with_classes),
        ("slices, on 1 million rows", 100, with_slices),
    ):
        few, many = in_turns([make(count), make(10 * count)], folder)
        yield what, f"{count:,}", str(few), f"{10 * count:,}", str(many), f"{many / few:.1f}"


def features(folder):
    yield from heading("job", "plain `build`", "with the feature", "ratio")
    frame = data.with_extras(data.two_classes(1_000_000))
    statistics = {
        "labels": {"file": "plain.csv", "weight": "weight"},
        "threshold": {"rule": "f_beta", "tune_on": {"split": "validation"}},
        "expected_prevalence": 0.005,
        "slices": ["region"],
    }
    commands = [
        command(folder, "plain", frame, models=scored(2), intervals="off"),
        command(folder, "full", models=scored(2), **statistics),
    ]
    plain, full = in_turns(commands, folder)
    yield "all statistics, 1 million rows, two models", str(plain), str(full), f"{full / plain:.2f}"

    frame = data.over_weeks(data.two_classes(5_200_000), 52)
    weekly = {"labels": {"file": "log.csv"}, "monitor": {"time": "time"}, "fail_on": "never"}
    commands = [
        command(folder, "log", frame),
        command(folder, "weekly", run=("monitor", "--as-of", "2026-01-05"), **weekly),
    ]
    plain, full = in_turns(commands, folder)
    yield "`monitor`, 52 weeks of 100,000 rows", str(plain), str(full), f"{full / plain:.2f}"


def discover(folder):
    yield from heading("job", "plain `build`", "with `discover`", "ratio, at most 3")
    frame = data.with_features(data.two_classes(1_000_000, models=1))
    searching = command(folder, "search", labels={"file": "rows.csv"}, discover=True)
    plain, full = in_turns([command(folder, "rows", frame), searching], folder, 5)
    yield "1 million rows, 20 columns", str(plain), str(full), f"{full / plain:.2f}"


def large(folder):
    yield from heading("job", "cost")
    frame = data.two_classes(10_000_000).with_columns(id=pl.format("customer-{}", "id"))
    for seed, column in enumerate(["label", "score_0"]):
        shuffled = frame.select("id", column).sample(fraction=1, shuffle=True, seed=seed)
        shuffled.write_csv(folder / f"{column}.csv")
    del frame, shuffled
    model = {"m": {"file": "score_0.csv", "score": "score_0"}}
    data.write_in_chunks(folder / "huge.csv", 100_000_000)
    pl.scan_csv(folder / "huge.csv").sink_parquet(folder / "huge.parquet")
    data.write_many_classes(folder / "wide.csv", 1_500_000, 200)
    jobs = {
        "1.5 million rows of 200 classes": command(folder, "wide", **MANY_CLASSES),
        "two shuffled files of 10 million rows, joined by text id": command(
            folder, "label", labels={"id": "id"}, models=model
        ),
        "100 million rows of CSV": command(folder, "huge"),
        "100 million rows of Parquet": command(folder, "packed", labels={"file": "huge.parquet"}),
    }
    yield from zip(jobs, map(str, in_turns(jobs.values(), folder, 1)), strict=True)


def billion(folder):
    data.write_parquet_in_chunks(folder / "parts", 1_000_000_000)
    job = command(folder, "billion", labels={"file": "parts"})
    yield from heading("job", "cost")
    yield "a billion rows of Parquet", str(*in_turns([job], folder, 1))
