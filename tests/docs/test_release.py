"""The recipes of docs/release.md for the last release, pytest and MLflow work as printed."""

import json
import re
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import polars as pl
import pytest
import yaml

import reportgen
from tests.docs.test_docs import FAILING_GATE, shell
from tests.helpers import ROOT, config_for, from_counts

PAGE = (ROOT / "docs/release.md").read_text("utf-8")


def recipe(heading):
    return re.search(rf"# {heading}\n.*?```\w+\n(.*?)```", PAGE, re.DOTALL)[1]


def test_the_fall_in_money_saved_is_gated(project):
    settings = yaml.safe_load(recipe("Since the last release"))
    then, now = (from_counts(tp, 100 - tp, 50, 850) | {"amount": [105] * 1000} for tp in (80, 78))
    first = {key: settings[key] for key in ("metrics", "headline")}
    reportgen.evaluate(config_for(then, **first)).write("releases/4.1", "pdf")
    gates = reportgen.evaluate(config_for(now, **settings)).to_dict()["gates"]
    assert [(gate["value"], gate["outcome"]) for gate in gates] == [
        (pytest.approx(-2 * 100 / 1000), "not_met"),
        (pytest.approx(-0.02), "met"),
    ]


@pytest.mark.parametrize(("gates", "status"), [("", 0), (FAILING_GATE, 1)])
def test_pytest_fails_when_the_verdict_does(project, gates, status):
    with Path("review.yaml").open("a") as config:
        config.write(gates)
    Path("test_model.py").write_text(recipe("pytest"))
    run = subprocess.run([sys.executable, "-m", "pytest", "-q"], capture_output=True, text=True)
    assert (run.returncode, "See reports/review" in run.stdout) == (status, bool(status))


def test_mlflow_stores_every_value_whatever_the_models_are_called(project):
    config = yaml.safe_load(Path("review.yaml").read_text())
    names = {"a+b": "a_b_", "a_b": "a_b", "org/模型 v1.2": "org/模型 v1.2", "../x:y/": "_./x_y_"}
    config["models"] = {name: {"score": "new"} for name in names}
    Path("review.yaml").write_text(yaml.safe_dump(config))
    Path("log.py").write_text(recipe("MLflow"))
    run = shell(f"'{sys.executable}' log.py", MLFLOW_DISABLE_TELEMETRY="true")
    assert run.returncode == 0, run.stderr

    [artifact] = Path("mlruns").rglob("report.json")
    expected = {
        f"{names[name]}/{metric}": estimate["value"]
        for name, model in json.loads(artifact.read_bytes())["models"].items()
        for metric, estimate in model["metrics"].items()
        if estimate["value"] is not None
    }
    with closing(sqlite3.connect("mlflow.db")) as store:
        assert dict(store.execute("SELECT key, value FROM metrics")) == expected
    rows = pl.read_csv("rows.csv").filter(y=1)
    assert expected["a_b/recall"] == pytest.approx((rows["new"] >= 0.4).mean())
