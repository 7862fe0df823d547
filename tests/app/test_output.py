import getpass
import hashlib
import json

import jsonschema

from tests.helpers import cli, contents, run

EVERY_FORMAT = ("--format", "html,pdf,json,md,junit")


def test_formats_not_asked_for_again_are_removed(project):
    cli("build", "review.yaml", "--out", "out", *EVERY_FORMAT)
    assert len(contents(project / "out")) == 5
    cli("build", "review.yaml", "--out", "out", "--format", "md")
    assert list(contents(project / "out")) == ["report.md"]
    cli("build", "review.yaml", "--out", "out", "--format", "json")
    assert list(contents(project / "out")) == ["report.json"]


def test_files_that_others_wrote_are_never_removed(project):
    for name in ("report.pdf", "report.md", "report.xml", "report.html", "report.docx"):
        (project / name).write_text("Mine.")
    before = contents(project)
    cli("build", "review.yaml", "--out", ".", "--format", "json")
    assert before.items() < contents(project).items()


def test_the_same_inputs_give_the_same_bytes(project):
    for seed, folder in enumerate(["first", "second"]):
        env = {"SOURCE_DATE_EPOCH": "1767225600", "PYTHONHASHSEED": str(seed), "TZ": f"UTC+{seed}"}
        run("build", "review.yaml", "--out", folder, *EVERY_FORMAT, env=env)
    first = contents(project / "first")
    assert json.loads(first["report.json"])["provenance"]["created"].startswith("2026-01-01T00:00")
    assert first == contents(project / "second")


def test_a_report_names_its_inputs_but_not_the_machine(project):
    absolute = f"labels.file={project / 'rows.csv'}"
    formats = ("--format", "html,json,md,junit")
    cli("build", project / "review.yaml", "--out", project / "out", "--set", absolute, *formats)
    written = contents(project / "out")
    (recorded,) = json.loads(written["report.json"])["inputs"]
    digest = hashlib.sha256((project / "rows.csv").read_bytes()).hexdigest()
    assert (recorded["path"], recorded["sha256"], recorded["rows"]) == ("rows.csv", digest, 300)
    for content in written.values():
        assert project.name.encode() not in content
        assert f"of-{getpass.getuser()}".encode() not in content


def test_report_json_is_strict_and_fits_its_schema(project):
    def not_json(constant):
        raise AssertionError(constant)

    cli("build", "review.yaml", "--out", ".", "--format", "json", "--set", "threshold=2")
    report = json.loads((project / "report.json").read_bytes(), parse_constant=not_json)
    assert report["models"]["new"]["metrics"]["precision"]["value"] is None
    jsonschema.validate(report, json.loads(cli("schema", "report").stdout))


def test_a_relative_path_through_a_home_folder_names_no_user(project, monkeypatch):
    (project / "home/someone").mkdir(parents=True)
    (project / "rows.csv").rename(project / "home/someone/rows.csv")
    (project / "srv").mkdir()
    monkeypatch.chdir(project / "srv")
    columns = ("--label", "y", "--score", "new")
    cli("quick", "../home/someone/rows.csv", *columns, "--out", ".", "--format", "json")
    assert "someone" not in (project / "srv/report.json").read_text()
