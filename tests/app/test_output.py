import getpass
import hashlib
import json
import shutil

import jsonschema
import pypdf
import pytest
from pypdf.annotations import FreeText

import reportgen
from reportgen.app import output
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


def test_a_repeated_format_option_adds_up(project):
    cli("build", "review.yaml", "--out", "out", "--format", "json", "--format", "md,junit")
    assert contents(project / "out").keys() == {"report.json", "report.md", "report.xml"}


@pytest.mark.parametrize("name", ["html", "pdf", "json", "md"])
def test_a_file_that_others_wrote_is_never_replaced(project, name):
    (project / f"report.{name}").write_text("Mine.")
    before = contents(project)
    done = cli("build", "review.yaml", "--out", ".", "--format", f"junit,{name}")
    assert (done.exit_code, contents(project)) == (2, before)
    assert f"report.{name}" in done.stderr


def test_an_annotated_pdf_is_the_users(project):
    cli("build", "review.yaml", "--out", "out", "--format", "pdf")
    pdf = pypdf.PdfWriter(clone_from="out/report.pdf")
    pdf.add_annotation(0, FreeText(text="Approved", rect=(50, 50, 150, 80)))
    pdf.write("out/report.pdf")
    before = contents(project / "out")
    assert cli("build", "review.yaml", "--out", "out", "--format", "pdf").exit_code == 2
    cli("build", "review.yaml", "--out", "out", "--format", "md")
    assert before.items() < contents(project / "out").items()


def test_an_input_that_reportgen_wrote_is_neither_removed_nor_replaced(project):
    (project / "out").mkdir()
    path = project / "out/mistakes.csv"
    path.write_text("mistake_rank,mistakes_in_all,y,s\n1,2,1,0.2\n2,2,0,0.7\n")
    rows = path.read_bytes()
    quick = ("quick", path, "--label", "y", "--score", "s", "--out", "out", "--format")
    assert cli(*quick, "json").exit_code == 0
    assert "is an input" in cli(*quick, "mistakes").stderr
    assert path.read_bytes() == rows


def test_render_spares_its_input_and_another_report(project):
    cli("build", "review.yaml", "--out", "out", "--format", "json,md")
    cli("build", "review.yaml", "--out", "other", "--format", "json", "--set", "fail_on=error")
    before = contents(project / "out")
    assert cli("render", "out/report.json", "--format", "json,md").exit_code == 0
    assert cli("render", "out/report.json", "--format", "json", "--language", "zh").exit_code == 2
    assert cli("render", "other/report.json", "--format", "md", "--out", "out").exit_code == 2
    assert contents(project / "out") == before


def test_two_configs_of_one_name_share_no_folder(project):
    (project / "churn").mkdir()
    for name in ("review.yaml", "rows.csv"):
        shutil.copy(name, "churn")
    for _ in range(2):
        assert cli("build", "review.yaml", "--format", "md").exit_code == 0
    before = contents(project / "reports")
    done = cli("build", "churn/review.yaml", "--format", "md")
    assert (done.exit_code, contents(project / "reports")) == (2, before)
    assert "--out" in done.stderr
    (project / "review.yaml").unlink()  # so it has moved
    assert cli("build", "churn/review.yaml", "--format", "md").exit_code == 0


@pytest.fixture
def monitor(tmp_path, monkeypatch):
    """Runs a monitor of simulated weeks into out/."""
    monkeypatch.chdir(tmp_path)
    rows = (f"{n % 2},{n % 7 / 7},2026-01-{1 + n % 28:02}\n" for n in range(400))
    (tmp_path / "two.csv").write_text("y,s,t\n" + "".join(rows))
    (tmp_path / "m.yaml").write_text(
        "positive_label: 1\nlabels: {file: two.csv, column: y}\nmodels: {m: {score: s}}\n"
        "monitor: {time: t, name: fraud, history: h.sqlite}\n"
    )
    options = ("--as-of", "2026-01-26", "--out", "out", "--format", "json")
    return lambda *more: cli("monitor", "m.yaml", *options, *more)


def test_a_monitor_spares_the_users_index_before_it_records_anything(monitor, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/index.html").write_text("Mine.")
    before = contents(tmp_path)
    assert (monitor().exit_code, contents(tmp_path)) == (2, before)


@pytest.mark.parametrize("has_record", [True, False])
def test_an_archive_is_one_monitors(monitor, tmp_path, has_record):
    assert monitor().exit_code in (0, 1)
    if not has_record:
        (tmp_path / "out/.reportgen-owner").unlink()
    before = contents(tmp_path / "out")
    assert "the monitor 'fraud'" in monitor("--set", "monitor.name=churn").stderr
    (tmp_path / "n.yaml").write_text((tmp_path / "m.yaml").read_text().replace("fraud", "churn"))
    with pytest.raises(reportgen.ReportgenError, match="the monitor 'fraud'"):
        reportgen.monitor("n.yaml", "2026-01-26").write("out", "json")
    assert contents(tmp_path / "out") == before


def test_a_kill_at_any_step_leaves_no_mix_of_two_runs(tmp_path, monkeypatch):
    def files(run, *names):
        return {tmp_path / name: run for name in names}

    output.replace_files(tmp_path, files(b"old", "a", "b", "stale", "c"))
    put, seen = output._put, []

    def watched(source, path):
        put(source, path)
        seen.append({each.read_bytes() for each in tmp_path.glob("[!.]*")})

    monkeypatch.setattr(output, "_put", watched)
    output.replace_files(tmp_path, files(b"new", "a", "b", "c"), [tmp_path / "stale"])
    assert seen == [{b"old"}] * 3 + [{b"new"}] * 3
