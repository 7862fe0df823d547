"""Reports from before a method or a rule changed, or before a check existed."""

import shutil
from pathlib import Path

import numpy as np
import polars as pl
import pytest

from reportgen.app.verify import judgement, verification
from reportgen.app.verify.claims import matches, objects_in
from reportgen.checks import verdict
from reportgen.checks.registry import CHECKS
from reportgen.result.corrections import CHECKS_SINCE, METHODS_REVISION, Correction
from reportgen.result.report import Result
from tests.app.verify.helpers import at, build, not_recomputed, read, remove, verified
from tests.helpers import cli


@pytest.fixture
def correct(monkeypatch):
    """Adds a line to the table, after which a report that is built now is an older one."""

    def add(*claims, **narrowed):
        line = Correction(METHODS_REVISION, "it has changed", claims, **narrowed)
        monkeypatch.setattr(verification, "CORRECTIONS", (*verification.CORRECTIONS, line))

    return add


@pytest.mark.parametrize(
    ("pattern", "named", "others"),
    [
        ("gates/*", [("gates", "a/b")], [("gates",), ("gates", "a", "passed")]),
        ("gates/**", [("gates",), ("gates", "a", "passed")], [("gates2",)]),
        ("**/low|high", [("low",), ("a", "b", "high")], [("slow",), ("low", "a")]),
        ("f/a.b*", [("f", "a.b, m")], [("f", "axb")]),
    ],
)
def test_what_a_pattern_names(pattern, named, others):
    assert all(matches(each, (pattern,)) for each in named)
    assert not any(matches(each, (pattern,)) for each in others)


def test_the_table_names_real_checks():
    assert set(" ".join(CHECKS_SINCE.values()).split()) <= set(CHECKS)


def test_changed_intervals_are_listed_and_no_others(released):
    done = cli("verify", "two.json")
    assert done.exit_code == 0, done.stdout
    assert done.stdout.startswith("Verified in part")
    assert "run `verify` in reportgen 0.1.0" in done.stdout
    listed = set(not_recomputed(done))
    assert {"models/new/metrics/roc_auc", "comparisons/new/brier"} <= listed
    assert not {"models/old/metrics/recall", "comparisons/new/roc_auc"} & listed
    listed = not_recomputed(cli("verify", "many.json"))
    changed = {"average_precision", "roc_auc", "calibration"}  # the last by its exact χ² tail
    assert {each.rpartition("/")[2] for each in listed} == changed


@pytest.mark.parametrize(
    ("name", "location", "key"),
    [
        ("two", "models/new/metrics/average_precision", "value"),
        ("two", "models/new/metrics/roc_auc", "se"),
        ("two", "models/old/metrics/recall", "low"),  # its threshold was stated
        ("two", "comparisons/new/roc_auc", "low"),
        ("two", "data/counts", "1"),
        ("two", "gates/2", "tested"),
        ("monitor", "monitor/reference/models/new/usual/recall", "value"),
        ("monitor", "monitor/periods/2026-W03/models/new/metrics/recall", "value"),
    ],
)
def test_what_no_correction_touches_is_checked_in_an_old_report(released, name, location, key):
    report = read(f"{name}.json")
    at(report, location)[key] -= 1 if location == "data/counts" else 1e-6
    done = verified(report, path=f"{name}.json")
    assert done.exit_code == 1
    assert f"/{key}: recorded" in done.stdout


def test_a_recorded_method_excuses_nothing(released):
    report = read("two.json")
    at(report, "models/old/metrics/recall").update(low=0.1, method="bootstrap-tuned")
    done = verified(report, path="two.json")
    assert "recall/method: recorded" in done.stdout
    assert "recall/low: recorded" in done.stdout


def test_a_corrected_interval_must_still_hold_its_value(released):
    report = read("two.json")
    at(report, "models/new/metrics/roc_auc").update(low=0.995, high=0.999)
    assert "roc_auc: the value lies outside" in verified(report, path="two.json").stdout


@pytest.mark.parametrize(
    ("version", "sign"), [("0.2.0", "reportgen 0.2.0 made"), ("0.1.0", "the report holds")]
)
def test_claiming_an_older_revision_excuses_nothing(gated, version, sign):
    report = build()
    report["provenance"].update(methods_revision=1, checks=[], versions={"reportgen": version})
    at(report, "models/new/metrics/roc_auc")["low"] += 0.001
    done = verified(report)
    assert done.exit_code == 1
    assert f"provenance/methods_revision: recorded 1, but {sign}" in done.stdout
    assert "models/new/metrics/roc_auc/low: recorded" in done.stdout


def test_a_newer_revision_is_refused(gated):
    report = build()
    report["provenance"]["methods_revision"] += 1
    done = verified(report)
    assert done.exit_code == 2
    assert "Upgrade" in done.stderr


def test_a_correction_that_changes_nothing_here_leaves_the_report_verified(gated, correct):
    correct("models/**")
    assert verified(build()).stdout.startswith("Verified:")


@pytest.fixture
def with_a_narrower_interval(gated):
    """A report that passed only because AUC's interval was once narrower."""
    limit = at(build(), "models/old/metrics/roc_auc/low") + 0.001
    report = build(f"gates.0.min={limit}")
    assert report["verdict"] == "fail"
    at(report, "models/old/metrics/roc_auc")["low"] = limit + 0.001
    gate = report["gates"][0]
    gate.update(tested=limit + 0.001, low=limit + 0.001, passed=True, reason=None)
    del gate["outcome"], gate["cases"]  # which 0.2.0 did not record
    del report["conclusions"]
    return report | {"verdict": "pass"}


def test_one_line_retires_a_method_with_all_that_rests_on_it(with_a_narrower_interval, correct):
    report = with_a_narrower_interval
    assert verified(report).exit_code == 1
    correct("**/roc_auc/low", when=lambda saved, today: saved.data.weighted)
    assert verified(report).exit_code == 1
    correct("**/roc_auc/low")
    done = verified(report)
    assert done.exit_code == 0, done.stdout
    assert not_recomputed(done) == ["models/old/metrics/roc_auc", "gates/roc_auc, old, min"]
    assert "reaches the verdict fail" in done.stdout


def test_a_gate_must_follow_from_a_corrected_interval(with_a_narrower_interval, correct):
    correct("**/roc_auc/low")
    at(with_a_narrower_interval, "models/old/metrics/roc_auc")["low"] -= 0.01
    done = verified(with_a_narrower_interval)
    assert "gates/roc_auc, old, min/passed: recorded True, recomputed False" in done.stdout
    assert "verdict: recorded 'pass', recomputed 'fail'" in done.stdout


@pytest.fixture
def stricter_gates(gated, monkeypatch, correct):
    """From when it is called, no gate is shown to be met."""
    apply_gates = verdict.apply_gates

    def stricter(context):
        gates, skipped = apply_gates(context)
        unmet = {"passed": False, "tested": None, "reason": "rows-missing"}
        return [gate.replacing(**unmet) for gate in gates], skipped

    def tighten():
        monkeypatch.setattr(verdict, "apply_gates", stricter)
        correct("gates/*/passed|tested|reason")

    return tighten


def test_a_pass_under_a_looser_gate_rule_verifies_in_part(stricter_gates):
    report = build()
    stricter_gates()
    done = verified(report)
    assert done.exit_code == 0, done.stdout
    assert done.stdout.startswith("Verified in part")
    assert "reaches the verdict fail" in done.stdout


@pytest.mark.parametrize(
    ("edit", "problem"),
    [
        ({}, "verdict: recorded 'pass', recomputed 'fail'"),
        ({"passed": True}, "passed: True does not follow"),
        ({"passed": True, "tested": 0.995}, "0.995 is not the report's own number"),
        ({"passed": True, "limit": 0.1}, "limit: recorded 0.1"),
    ],
)
def test_a_corrected_gate_rule_lets_no_unearned_pass_through(stricter_gates, edit, problem):
    report = build("gates.0.min=0.99")
    stricter_gates()
    assert verified(report).exit_code == 0
    for gate in report["gates"][:2]:
        gate.update(edit)
    done = verified(report | {"verdict": "pass"})
    assert done.exit_code == 1
    assert problem in done.stdout


def test_a_correction_of_the_verdict_excuses_no_failed_gate(gated, correct):
    correct("verdict")
    assert verified(build("gates.0.min=0.99") | {"verdict": "pass"}).exit_code == 1


@pytest.fixture
def with_an_echo(released):
    """A report of 0.1.0 with a finding that today's version would leave out."""
    report = read("two.json")
    echo = {"code": "accuracy-trap", "severity": "warning", "model": "new", "blocks": False}
    assert echo["code"] not in [each["code"] for each in report["findings"]]
    report["findings"].append(echo)
    report["checklist"][CHECKS[echo["code"]].item]["status"] = "warn"
    return report


def test_a_finding_that_is_now_left_out_is_listed(with_an_echo):
    done = verified(with_an_echo, path="two.json")
    assert done.exit_code == 0, done.stdout
    assert "findings/accuracy-trap, new" in not_recomputed(done)


def test_an_old_report_may_not_lack_a_finding_or_misjudge_one(with_an_echo):
    with_an_echo["findings"][-1]["severity"] = "error"
    remove(with_an_echo, "findings/0")
    done = verified(with_an_echo, path="two.json")
    assert "missing from the report" in done.stdout
    assert "accuracy-trap, new/blocks: does not follow" in done.stdout


@pytest.fixture
def before_a_correction(tmp_path, monkeypatch):
    """One slice lacks one of three classes, which its macro recall once counted as 0."""
    monkeypatch.chdir(tmp_path)
    labels = np.array(list("ab" * 30 + "abc" * 30))
    columns = {"y": labels, "p": labels, "region": ["north"] * 60 + ["south"] * 90}
    pl.DataFrame(columns).write_csv("rows.csv")
    (tmp_path / "review.yaml").write_text(
        "labels: {file: rows.csv, column: y}\nmodels: {m: {prediction: p}}\nslices: [region]\n"
    )
    report = build()
    report["provenance"].update(methods_revision=1, checks=[], versions={"reportgen": "0.1.0"})
    remove(report, "models/m/metrics/invalid_rate")
    at(report, "models/m/slices/region/north/metrics/recall_macro").update(value=2 / 3, low=0.6)
    return report


def test_a_corrected_value_is_listed_and_not_blamed(before_a_correction):
    done = verified(before_a_correction)
    assert done.exit_code == 0, done.stdout
    assert "a class with no true rows no longer counts" in done.stdout


def test_a_correction_excuses_nothing_that_it_cannot_reach(before_a_correction):
    at(before_a_correction, "models/m/slices/region/north/metrics/accuracy")["value"] = 0.99
    assert verified(before_a_correction).exit_code == 1


@pytest.fixture
def before_a_check(gated, monkeypatch):
    """A passing report, as a version without `threshold-tuned-on-test` would have written it."""
    code = "threshold-tuned-on-test"
    report = build("threshold={rule: min_recall, value: 0.7}", "fail_on=warning")
    assert [each["code"] for each in report["findings"] if each["blocks"]].count(code) == 2
    others = {each["code"] for each in report["findings"]} - {code}
    report = build(
        "threshold={rule: min_recall, value: 0.7}",
        "fail_on=warning",
        *(f"acknowledge.{each}=Known." for each in others),
    )
    report["findings"] = [each for each in report["findings"] if each["code"] != code]
    report["checklist"]["threshold"]["status"] = report["verdict"] = "pass"
    report["provenance"]["checks"] = [each for each in CHECKS if each != code]
    monkeypatch.setitem(CHECKS_SINCE, 1, "")
    return report


def test_a_later_check_that_changes_the_verdict_is_named(before_a_check):
    done = verified(before_a_check)
    assert done.exit_code == 0, done.stdout
    assert done.stdout.startswith("Verified in part")
    assert "reaches the verdict fail" in done.stdout
    assert "the report's version lacked: 'threshold-tuned-on-test'" in done.stdout


def test_a_later_check_excuses_no_other_edit(before_a_check):
    assert verified(before_a_check | {"verdict": "none"}).exit_code == 1
    remove(before_a_check, "gates/0")
    assert verified(before_a_check).exit_code == 1


def test_a_check_that_the_report_ran_is_not_a_later_one(before_a_check):
    before_a_check["provenance"]["checks"] = list(CHECKS)
    assert verified(before_a_check).exit_code == 1


@pytest.fixture
def second_release(tmp_path, monkeypatch):
    """The working folder, with reports of 0.2.0. Gives a function that adds a line."""
    stored = Path(__file__).parents[2] / "stored" / "0.2.0"
    monkeypatch.chdir(shutil.copytree(stored, tmp_path / "stored"))

    def add(claims):
        line = Correction(3, "it has changed", claims)  # first, so that its reason is shown
        monkeypatch.setattr(verification, "CORRECTIONS", (line, *verification.CORRECTIONS))

    return add


def scaling(pattern, key):
    def change(report):
        for location, node in objects_in(report):
            if matches(location, (pattern,)) and node.get(key):
                node[key] *= 1 - 1e-4

    return change


def every_gate_fails(report):
    for gate in report["gates"]:
        gate.update(passed=False, tested=None, reason="rows-missing")
    report["verdict"] = "fail"


def a_finding_goes(report):
    report["findings"].pop()


def a_finding_comes(report):
    finding = {"code": "few-examples", "severity": "error", "model": "another", "blocks": True}
    report["findings"].insert(0, finding)
    report["verdict"] = "fail"


def an_alert_goes(report):
    report["monitor"]["alerts"].pop()


@pytest.mark.parametrize(
    ("name", "change", "claim"),
    [
        ("study", every_gate_fails, "gates/*/passed|tested|reason"),
        ("two", every_gate_fails, "gates/*/passed|tested|reason"),
        ("two", a_finding_goes, "findings/*"),
        ("two", a_finding_comes, "findings/few-examples*"),
        ("many", scaling("comparisons/**", "high"), "comparisons/**/low|high"),
        ("study", scaling("**/psi", "value"), "**/psi/**"),
        ("two", scaling("**/fairness/**", "low"), "**/fairness/**"),
        ("monitor", an_alert_goes, "monitor/alerts/*"),
    ],
)
def test_one_line_covers_a_later_change_of_any_kind(
    second_release, monkeypatch, name, change, claim
):
    recomputed, judged = verification._recomputed, judgement._judged

    def changed(saved, job, earlier):
        report = recomputed(saved, job, earlier).model_dump(mode="json")
        change(report)
        return type(saved).model_validate(report)

    def judged_by_the_new_rule(report, checks):
        report = judged(report, checks)
        if claim.startswith(("gates/", "findings/")):
            change(report)
        return Result.model_validate(report).model_dump(mode="json")

    monkeypatch.setattr(verification, "_recomputed", changed)
    monkeypatch.setattr(judgement, "_judged", judged_by_the_new_rule)
    command = (
        "verify",
        f"{name}.json",
        "--config",
        read(f"{name}.json")["provenance"]["config_file"],
    )
    second_release((claim,))
    done = cli(*command)
    assert done.exit_code == 0, done.stdout
    assert done.stdout.startswith("Verified in part")
    assert "Not recomputed, because it has changed" in done.stdout
