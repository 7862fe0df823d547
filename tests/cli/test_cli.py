"""Exit statuses, and what the commands print."""

import os
import pty
import signal
import subprocess
import sys
import tomllib

import pytest

from tests.helpers import ROOT, cli, contents, run

BUILD = ("build", "review.yaml", "--out", "out", "--format", "json,md")


def test_build_prints_the_metrics_and_the_default_paths(project):
    done = cli("build", "review.yaml")
    assert done.exit_code == 0
    written = [
        "reports/review/report.html",
        "reports/review/report.json",
        "reports/review/report.pdf",
    ]
    owner = "reports/review/.reportgen-owner"
    assert sorted(contents(project)) == [owner, *written, "review.yaml", "rows.csv"]
    assert all(word in done.stdout for word in ["old", "new", "AUC", *written])


def test_a_failed_gate_is_status_1_with_a_report(project):
    assert cli(*BUILD, "--set", "gates=[{metric: recall, min: 0.999}]").exit_code == 1
    assert b'"verdict": "fail"' in (project / "out/report.json").read_bytes()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--set", "models.new.score=nwe"], "nwe"),
        (["--set", "labels.file=gone.csv"], "gone.csv"),
        (["--set", "document.logo=gone.png"], "gone.png"),
        (["--format", "pfd"], "pdf"),
        (["--no-such-flag"], "--no-such-flag"),
    ],
)
def test_bad_input_is_status_2_and_touches_nothing(project, arguments, cause):
    cli(*BUILD)
    before = contents(project)
    done = cli(*BUILD, *arguments)
    assert (done.exit_code, done.stdout) == (2, "")
    assert cause in done.stderr
    assert "Traceback" not in done.stderr
    assert contents(project) == before


def test_an_unwritable_folder_is_status_3(project):
    done = cli(*BUILD, "--out", "rows.csv/out")
    assert done.exit_code == 3
    assert "--out" in done.stderr


@pytest.mark.parametrize("error", [ZeroDivisionError, MemoryError, SystemExit(1)])
def test_a_crash_never_looks_like_a_failed_gate(project, monkeypatch, error):
    def crash(*arguments):
        raise error

    monkeypatch.setattr("reportgen.app.pipeline.evaluate_sample", crash)
    assert cli(*BUILD).exit_code == 3
    assert not (project / "out").exists()


@pytest.mark.parametrize(("number", "status"), [(signal.SIGINT, 3), (signal.SIGKILL, -9)])
def test_a_run_stopped_while_writing_leaves_the_previous_report(project, number, status):
    cli(*BUILD)
    before = contents(project / "out")
    stop = (  # a shell's background job would ignore Ctrl-C
        "import os, signal; signal.signal(signal.SIGINT, signal.default_int_handler); "
        f"os.fsync = lambda file: signal.raise_signal({int(number)})"
    )
    assert run(*BUILD, "--set", "title=Later", before=stop).returncode == status
    assert before.items() <= contents(project / "out").items()
    cli(*BUILD)
    assert contents(project / "out").keys() == before.keys()


def with_fake_weasyprint(project, code):
    """What to run first, so that importing WeasyPrint runs this code in either process."""
    (project / "fake").mkdir()
    (project / "fake/weasyprint.py").write_text(code)
    return f"import sys; sys.path.insert(0, {str(project / 'fake')!r})"


def test_a_typesetter_that_dies_is_no_verdict(project):
    killed = with_fake_weasyprint(project, "import os; os._exit(9)")
    done = run(*BUILD, "--format", "html,pdf", before=killed)
    assert done.returncode == 3
    assert "lays out the PDF stopped with status 9" in done.stderr
    assert "Traceback" not in done.stderr
    assert not (project / "out").exists()


def test_both_processes_typeset_the_same_bytes(project, monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1700000000")
    for folder, before in (("second", ""), ("first", "import weasyprint")):
        run("build", "review.yaml", "--out", folder, "--format", "pdf", before=before)
    assert (project / "first/report.pdf").read_bytes() == (
        project / "second/report.pdf"
    ).read_bytes()


def test_without_pango_html_works_and_pdf_says_what_to_install(project):
    no_pango = with_fake_weasyprint(project, "raise OSError('cannot load library pango')")
    refused = run(*BUILD, "--format", "html,pdf", before=no_pango)
    assert refused.returncode == 3
    assert "libpango" in refused.stderr
    assert "Traceback" not in refused.stderr
    assert not (project / "out").exists()
    assert run(*BUILD, "--format", "html", before=no_pango).returncode == 0


def test_help_imports_no_heavy_library():
    at_exit = "import atexit, sys; atexit.register(lambda: print(*sys.modules, file=sys.stderr))"
    done = run("--help", before=at_exit)
    assert "reportgen quick" in done.stdout
    assert not {"numpy", "polars", "pydantic", "matplotlib"} & set(done.stderr.split())


def test_version_is_the_package_s():
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    assert cli("--version").stdout == f"reportgen {version}\n"


def test_explain_offers_the_nearest_code():
    done = cli("explain", "acuracy-trap")
    assert done.exit_code == 2
    assert "accuracy-trap" in done.stderr


def test_a_pipe_gets_no_progress_and_no_colour(project):
    done = run(*BUILD)
    assert done.stderr == ""
    assert "\x1b" not in done.stdout


def on_a_terminal(**env):
    ours, theirs = pty.openpty()
    usual = {key: value for key, value in os.environ.items() if "COLOR" not in key}
    command = [sys.executable, "-m", "reportgen", *BUILD]
    with subprocess.Popen(command, stdout=theirs, stderr=theirs, env=usual | env):
        os.close(theirs)
        shown = b""
        with os.fdopen(ours, "rb", buffering=0) as terminal:
            try:
                while chunk := terminal.read(4096):
                    shown += chunk
            except OSError:  # how Linux says that the other end has closed
                pass
    return shown


def test_a_terminal_gets_progress_and_no_color_is_honoured(project):
    green = b"\x1b[32m"
    assert green in on_a_terminal(TERM="xterm")
    plain = on_a_terminal(TERM="xterm", NO_COLOR="1")
    assert b"Writing json" in plain
    assert green not in plain
