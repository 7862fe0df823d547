"""`verify` and `render`."""

import json

import pytest

from tests.helpers import cli, contents

REPORT = "out/report.json"


@pytest.fixture
def built(project):
    cli("build", "review.yaml", "--out", "out", "--format", "json", "--set", "beta=2")
    return project


def edit(folder, change):
    report = json.loads((folder / REPORT).read_bytes())
    change(report)
    (folder / REPORT).write_text(json.dumps(report))


def test_an_untouched_report_is_verified_with_its_recorded_settings(built):
    done = cli("verify", REPORT, "--config", "review.yaml")
    assert done.exit_code == 0
    assert "no signature" in done.stdout


def test_a_pdf_is_verified_from_its_attachment(built):
    cli("render", REPORT, "--format", "pdf")
    (built / REPORT).unlink()
    assert cli("verify", "out/report.pdf").exit_code == 0


@pytest.mark.parametrize(("change", "status"), [(1e-12, 0), (1e-7, 1)])
def test_a_value_must_agree_to_nine_places(built, change, status):
    def raise_recall(report):
        report["models"]["new"]["metrics"]["recall"]["value"] += change

    edit(built, raise_recall)
    done = cli("verify", REPORT)
    assert done.exit_code == status
    assert ("models/new/metrics/recall/value" in done.stdout) == bool(status)


def test_a_changed_verdict_is_named(built):
    edit(built, lambda report: report.update(verdict="pass"))
    assert "verdict: recorded 'pass', recomputed 'none'" in cli("verify", REPORT).stdout


@pytest.mark.parametrize("addition", ["1,0.5,0.5\n", "\n", "1,high,low\n"])
def test_a_changed_input_is_named(built, addition):
    with (built / "rows.csv").open("a") as file:
        file.write(addition)
    done = cli("verify", REPORT)
    assert done.exit_code == 1
    assert "rows.csv" in done.stdout


def test_moved_inputs_are_found_through_a_config(built):
    (built / "moved").mkdir()
    for name in ("rows.csv", "review.yaml"):
        (built / name).rename(built / "moved" / name)
    lost = cli("verify", REPORT)
    assert lost.exit_code == 2
    assert "--config" in lost.stderr
    assert cli("verify", REPORT, "--config", "moved/review.yaml").exit_code == 0


def test_render_needs_no_input_and_gives_what_build_gave(project):
    formats = ("--format", "html,json,md,junit")
    cli("build", "review.yaml", "--out", "out", *formats)
    (project / "rows.csv").unlink()
    cli("render", REPORT, "--out", "again", *formats)
    assert len(contents(project / "again")) == 4
    assert contents(project / "again") == contents(project / "out")


def test_render_translates_and_removes_nothing(built):
    before = contents(built / "out")
    cli("render", REPORT, "--format", "md", "--language", "zh")
    after = contents(built / "out")
    assert "召回率" in after.pop("report.md").decode()
    assert after == before


@pytest.mark.parametrize("command", ["verify", "render"])
@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda report: report.update(schema_version=2), "Upgrade"),
        (lambda report: report.pop("models"), "damaged at models"),
        (lambda report: report.clear(), "not a report"),
    ],
)
def test_a_newer_or_damaged_report_is_refused(built, command, change, cause):
    edit(built, change)
    done = cli(command, REPORT)
    assert done.exit_code == 2
    assert cause in done.stderr


def test_a_changed_seed_is_a_mismatch(built):
    edit(built, lambda report: report["provenance"].update(seed=5))
    assert "provenance/seed" in cli("verify", REPORT).stdout


def test_other_wording_is_noted_but_is_no_mismatch(built):
    edit(built, lambda report: report["findings"][0].update(message="All is well."))
    done = cli("verify", REPORT)
    assert done.exit_code == 0
    assert "worded differently" in done.stdout


def test_inputs_from_elsewhere_may_share_a_name(project, tmp_path_factory):
    header, *lines = (project / "rows.csv").read_text().splitlines(keepends=True)
    paths = [tmp_path_factory.mktemp("elsewhere") / "part.csv" for _ in range(2)]
    for path, part in zip(paths, (lines[:100], lines[100:]), strict=True):
        path.write_text("".join([header, *part]))
    config = project / "review.yaml"
    config.write_text(config.read_text().replace("rows.csv", json.dumps(list(map(str, paths)))))
    cli("build", config, "--out", "out", "--format", "json")
    assert cli("verify", REPORT, "--config", config).exit_code == 0
