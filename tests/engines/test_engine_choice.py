import json

import numpy as np
import polars as pl
import pytest

from reportgen.app.pipeline import review
from reportgen.config.load import job_from_file
from reportgen.engines import embedded
from reportgen.engines.embedded import CountingEngine, InMemoryEngine, SpoolingEngine
from reportgen.prepare import load
from reportgen.prepare.load import open_inputs
from tests.helpers import cli

ROWS, CLASSES, MEGABYTE = 12_000, 12, 1_000_000


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Labels in one file, and two models' scores in another, in another order."""
    folder, rng = tmp_path_factory.mktemp("classes"), np.random.default_rng(0)
    label, ids = rng.integers(CLASSES, size=ROWS), np.arange(ROWS)
    columns = {"id": ids, "label": label, "site": ids % 2, "patient": ids // 30}
    pl.DataFrame(columns).write_parquet(folder / "labels.parquet")
    scores = {"id": ids}
    for model in "ab":
        odds = rng.random((ROWS, CLASSES)) + np.eye(CLASSES)[label] * rng.random((ROWS, 1))
        scores |= {f"{model}_{n}": each for n, each in enumerate(odds.T / odds.sum(axis=1))}
    pl.DataFrame(scores).reverse().write_parquet(folder / "scores.parquet")
    config = {
        "labels": {"file": "labels.parquet", "column": "label", "id": "id"},
        "models": {m: {"file": "scores.parquet", "scores": m + "_{class}"} for m in "ab"},
    }
    (folder / "c.yaml").write_text(json.dumps(config))
    return folder


def leave_room(monkeypatch, megabytes):
    allowed = (load.AT_START + megabytes * MEGABYTE) / load.USABLE_SHARE
    monkeypatch.setattr(load, "allowed_bytes", lambda: allowed)


# The 288,000 scores take 6 MB, and the rest of the evaluation 7 MB.
@pytest.mark.parametrize(
    ("megabytes", "engine"), [(100, InMemoryEngine), (10, SpoolingEngine), (3, CountingEngine)]
)
def test_the_engine_follows_the_memory(folder, monkeypatch, megabytes, engine):
    leave_room(monkeypatch, megabytes)
    assert type(open_inputs(job_from_file(folder / "c.yaml"))[1]) is engine


def test_many_scores_stay_on_disk_however_large_the_machine(folder, monkeypatch):
    monkeypatch.setattr(load, "MOST_FOR_CLASS_SCORES", 5 * MEGABYTE)
    assert type(open_inputs(job_from_file(folder / "c.yaml"))[1]) is SpoolingEngine


def numbers(node):
    if isinstance(node, dict | list | tuple):
        children = node.values() if isinstance(node, dict) else node
        return [each for child in children for each in numbers(child)]
    return [node] if isinstance(node, int | float) else []


def test_scores_on_disk_give_the_results_of_scores_in_memory(folder, monkeypatch):
    job = job_from_file(folder / "c.yaml", ["labels.cluster=patient", "slices=[site]"])
    in_memory = review(job).model_dump(exclude={"provenance"})
    leave_room(monkeypatch, 10)
    monkeypatch.setattr(embedded, "BATCH_CELLS", 50_000)
    monkeypatch.setattr(embedded, "JOINED_CELLS", 100_000)
    assert type(open_inputs(job)[1]) is SpoolingEngine
    on_disk = review(job).model_dump(exclude={"provenance"})
    assert numbers(on_disk) == pytest.approx(numbers(in_memory), rel=1e-9, abs=1e-12)


@pytest.mark.parametrize(("to_build", "to_verify"), [(3, 100), (100, 3)])
def test_a_report_verifies_on_a_machine_of_another_size(
    folder, tmp_path, monkeypatch, to_build, to_verify
):
    leave_room(monkeypatch, to_build)
    cli("build", folder / "c.yaml", "--out", tmp_path, "--format", "json")
    data = json.loads((tmp_path / "report.json").read_text())["data"]
    assert data.get("short_of_memory", False) is (to_build == 3)
    leave_room(monkeypatch, to_verify)
    done = cli("verify", tmp_path / "report.json", "--config", folder / "c.yaml")
    assert done.exit_code == 0, done.output


@pytest.mark.parametrize(
    ("own", "files"),
    [
        ("0::/", {"memory.max": "5000000"}),
        ("0::/pod/job", {"pod/memory.max": "5000000", "pod/job/memory.max": "max"}),
        ("4:memory:/docker/abc\n3:cpu,cpuacct:/", {"memory/memory.limit_in_bytes": "5000000"}),
    ],
)
def test_a_container_s_limit_is_found(tmp_path, monkeypatch, own, files):
    for name, text in (files | {"own": own}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    monkeypatch.setattr(embedded, "OWN_CGROUPS", tmp_path / "own")
    monkeypatch.setattr(embedded, "CGROUPS", tmp_path)
    assert embedded.allowed_bytes() == 5_000_000
