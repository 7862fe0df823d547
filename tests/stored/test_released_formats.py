"""What a release stored must open whole in every later one. Never rewrite the numbered folders."""

import json
import shutil
from pathlib import Path

import polars as pl
import pytest
import yaml

from tests.document.helpers import Parsed
from tests.helpers import cli

HERE = Path(__file__).parent


def stored(pattern):
    """Runs a test in a copy of each release's folder, once for each file that fits."""
    files = sorted(HERE.glob(f"[0-9]*/{pattern}"))
    names = [file.relative_to(HERE).as_posix() for file in files]
    return pytest.mark.parametrize("file", files, ids=names, indirect=True)


@pytest.fixture
def file(request, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(request.param.parent, tmp_path / "stored"))
    return Path(request.param.name)


def upgraded(config):
    """The options that take the steps of docs/upgrading.md, since the config is never rewritten."""
    fairness = yaml.safe_load(Path(config).read_bytes()).get("fairness")
    return ["--set=fairness.favourable=1"] if fairness and "favourable" not in fairness else []


def read(path):
    return json.loads(Path(path).read_bytes())


def leaves(node, path=()):
    if not isinstance(node, dict | list):
        return {path: node}
    children = node.items() if isinstance(node, dict) else enumerate(node)
    return {
        key: leaf for name, child in children for key, leaf in leaves(child, (*path, name)).items()
    }


@stored("*.json")
def test_a_stored_report_renders_and_loses_nothing(file):
    done = cli("render", file, "--out", "out", "--format", "html,json,md,junit")
    assert done.exit_code == (read(file)["verdict"] == "fail")
    assert leaves(read(file)).items() <= leaves(read("out/report.json")).items()


@stored("*.json")
def test_a_stored_config_and_report_still_verify(file):
    config = read(file)["provenance"]["config_file"]
    done = cli("verify", file, "--config", config)
    assert done.exit_code == 0, done.stdout


@stored("history.sqlite")
def test_a_stored_history_keeps_its_periods_and_takes_a_new_one(file):
    later = pl.read_csv("two.csv").head(80).with_columns(t=pl.lit("2026-02-02"))
    later.write_csv("two.csv")
    cli(
        "monitor",
        "two.yaml",
        "--as-of",
        "2026-02-09",
        "--out",
        "out",
        "--format",
        "json",
        *upgraded("two.yaml"),
    )
    before, after = (read(path)["monitor"] for path in ("monitor.json", "out/report.json"))
    assert list(after["periods"]) == [*before["periods"], "2026-W06"]
    for name, period in before["periods"].items():
        assert (
            after["periods"][name]["models"]["new"]["metrics"] == period["models"]["new"]["metrics"]
        )
    assert (
        after["reference"]["models"]["new"]["metrics"]
        == before["reference"]["models"]["new"]["metrics"]
    )


@stored("index.html")
def test_a_stored_index_keeps_its_periods(file):
    Path("history.sqlite").unlink()
    later = pl.read_csv("two.csv").with_columns(pl.col("t").str.to_date().dt.offset_by("4w"))
    later.write_csv("two.csv")
    Path("out/archive/2026-W05").mkdir(parents=True)
    Path("out/archive/2026-W05/report.html").touch()  # from which no period can be rebuilt
    shutil.move(file, "out")
    cli(
        "monitor",
        "two.yaml",
        "--as-of",
        "2026-03-02",
        "--out",
        "out",
        "--format",
        "html",
        *upgraded("two.yaml"),
    )
    page = Parsed(Path("out/index.html").read_text("utf-8")).text
    assert all(f"2026-W{week:02}" in page for week in range(2, 10))
