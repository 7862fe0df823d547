"""What may be absent from a report or differ in it, and what may not."""

import pytest

from tests.app.verify.helpers import at, build, remove, verified

pytestmark = pytest.mark.usefixtures("gated")


def test_what_a_later_version_adds_is_noted_and_is_no_mismatch():
    report = build()
    for location in ("models/new/metrics/mcc", "comparisons/new/mcc", "models/old/calibration"):
        remove(report, location)
    done = verified(report)
    assert done.exit_code == 0
    assert "the report lacks" in done.stdout
    assert "mcc" in done.stdout


def test_plot_data_are_no_claim():
    report = build()
    at(report, "models/new/curves/roc").update(x=[0, 1], y=[0, 1])
    assert verified(report).exit_code == 0


@pytest.mark.parametrize(
    ("location", "named"),
    [
        ("gates/0", "gates/roc_auc, old, min"),
        ("findings/0", "findings/"),
        ("models/old", "models/old"),
        ("models/new/slices", "models/new/slices"),
        ("models/new/slices/region/0", "models/new/slices/region/0"),
        ("models/new/per_class/1", "models/new/per_class/1"),
        ("models/new/metrics/recall/low", "models/new/metrics/recall/low"),
        ("comparisons", "comparisons"),
        ("checklist/threshold", "checklist/threshold"),
    ],
)
def test_a_deletion_is_a_mismatch(location, named):
    report = build("threshold=youden")
    remove(report, location)
    done = verified(report)
    assert done.exit_code == 1
    assert any(named in line and "missing from" in line for line in done.stdout.splitlines())


def test_an_invented_metric_is_a_mismatch():
    report = build()
    at(report, "models/new/metrics")["lift"] = {"value": 3}
    assert "models/new/metrics/lift: recorded, but not found" in verified(report).stdout


def test_the_order_of_gates_is_no_claim():
    report = build()
    report["gates"].reverse()
    assert verified(report).exit_code == 0


def test_a_report_without_intervals_verifies_and_its_tests_are_checked():
    report = build("gates.0.bound=value", "intervals=off")
    assert verified(report).stdout.startswith("Verified:")
    at(report, "comparisons/new/brier")["p_value"] = 0.5
    assert verified(report).exit_code == 1


def test_another_configs_gates_and_settings_are_named():
    done = verified(build("gates.1.min=0.05", "beta=2"), "--config", "review.yaml")
    assert done.exit_code == 0
    assert "  gates: only the report has {metric: recall, min: 0.05}\n" in done.stdout
    assert "  gates: only the config has {metric: recall, min: 0.1}\n" in done.stdout
    assert "  beta: 2.0 in the report, 1.0 in the config\n" in done.stdout
    assert "roc_auc" not in done.stdout


def test_the_same_settings_are_said_to_be_so():
    assert "gates are those of review.yaml" in verified(build(), "--config", "review.yaml").stdout


def test_an_edited_conclusion_is_a_mismatch():
    report = build()
    report["conclusions"]["ranking"].reverse()
    assert "conclusions/ranking: recorded" in verified(report).stdout
