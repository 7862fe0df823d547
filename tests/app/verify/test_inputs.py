"""Honest reports whose files lie elsewhere, or have come and gone."""

from pathlib import Path

import pytest

from tests.app.verify.helpers import REPORT, at, build, not_recomputed, verified
from tests.helpers import cli
from tests.monitoring.helpers import CONFIG, WITH_HISTORY, monitor, week


@pytest.fixture
def outside(project, tmp_path_factory):
    path = (project / "rows.csv").rename(tmp_path_factory.mktemp("elsewhere") / "rows.csv")
    config = project / "review.yaml"
    config.write_text(config.read_text().replace("rows.csv", str(path)))
    build()
    return path


@pytest.mark.parametrize("options", [(), ("--config", "review.yaml")])
def test_an_absolute_path_is_found_through_the_config_despite_a_namesake(outside, options):
    assert cli("verify", REPORT, *options).exit_code == 0
    Path("rows.csv").write_text("y,old,new\n1,0.9,0.9\n0,0.1,0.1\n")
    assert cli("verify", REPORT, *options).exit_code == 0


def test_without_the_config_the_cause_is_named(outside):
    Path("review.yaml").unlink()
    done = cli("verify", REPORT)
    assert done.exit_code == 2
    assert "absolute path" in done.stderr


def test_a_renamed_file_is_paired_by_its_hash(project):
    build()
    Path("rows.csv").rename("moved.csv")
    config = project / "review.yaml"
    config.write_text(config.read_text().replace("rows.csv", "moved.csv"))
    done = cli("verify", REPORT, "--config", config)
    assert done.exit_code == 0
    assert "rows.csv is now moved.csv" in done.stdout


@pytest.fixture
def log(tmp_path, monkeypatch):
    """Six weekly files, the last from a broken model."""
    monkeypatch.chdir(tmp_path)
    gates = "gates: [{metric: roc_auc, min: 0.5}]\n"
    Path("m.yaml").write_text(CONFIG.replace("log.csv", '"week-*.csv"') + gates)
    for number in range(6):
        week(number, noise=4 * (number == 5)).write_csv(f"week-{number}.csv")


def roll(*numbers):
    for number in numbers:
        Path(f"week-{number}.csv").unlink()
        week(number + 6).write_csv(f"week-{number + 6}.csv")


def test_the_history_stands_in_for_a_deleted_file(log):
    report = monitor(6, WITH_HISTORY)
    roll(0)
    monitor(7, WITH_HISTORY)
    done = verified(report)
    assert done.exit_code == 0, done.stdout
    assert done.stdout.startswith("Verified in part")
    assert "'week-0.csv' can no longer be found" in done.stdout
    assert "is now" not in done.stdout
    at(report, "monitor/periods/2026-W02/models/m/metrics/recall")["value"] += 0.01
    done = verified(report)
    assert done.exit_code == 1
    assert done.stdout.startswith("Mismatch: 0 of the inputs and 1 values")


def test_the_history_stands_in_for_the_judged_period(log):
    report = monitor(6, WITH_HISTORY)
    roll(*range(6))
    done = verified(report)
    assert done.exit_code == 0, done.stdout + done.stderr
    listed = not_recomputed(done)
    assert "verdict" in listed
    assert any(each.startswith("models/m/per_class") for each in listed)
    assert verified(report | {"verdict": "pass"}).exit_code == 1


def test_without_a_history_the_deleted_file_is_named_and_nothing_is_blamed(log):
    report = monitor(6)
    roll(0)
    done = verified(report)
    assert done.exit_code == 2
    assert "week-0.csv" in done.stderr
    assert "week-6.csv" not in done.stderr


def test_a_deleted_alert_is_a_mismatch(log):
    report = monitor(6)
    assert report["verdict"] == "fail"
    report["monitor"]["alerts"], report["verdict"] = [], "pass"
    done = verified(report)
    assert "monitor/alerts/2026-W07, m, performance, roc_auc: missing" in done.stdout
    assert "verdict: recorded 'pass', recomputed 'fail'" in done.stdout
