"""Whatever becomes of the output, status 1 means a failed gate and nothing else."""

import os
from pathlib import Path
from xml.etree import ElementTree

import pytest

from tests.helpers import cli, run

BUILD = ("build", "review.yaml", "--out", "out", "--format", "json")
FAILING = (*BUILD, "--set", "gates=[{metric: recall, min: 0.999}]")
READER_LEFT = "import os; r, w = os.pipe(); os.close(r); os.dup2(w, 1)"
PANIC = """
import os, polars, reportgen.app.pipeline
def panic(*arguments):
    os.write(2, b"\\nthread 'polars-0' panicked at src/lib.rs:1:1:\\nindex out of bounds\\n")
    raise polars.exceptions.PanicException("index out of bounds")
os.write(2, b"a library's warning\\n")
reportgen.app.pipeline.evaluate_sample = panic
"""
needs_full_device = pytest.mark.skipif(not Path("/dev/full").exists(), reason="Linux only")


def full(stream):
    return f"import os; os.dup2(os.open('/dev/full', os.O_WRONLY), {stream})"


@pytest.mark.parametrize(
    ("arguments", "status"), [(["--help"], 0), (["schema", "config"], 0), (BUILD, 0), (FAILING, 1)]
)
def test_a_reader_that_leaves_changes_no_status(project, arguments, status):
    done = run(*arguments, before=READER_LEFT)
    assert (done.returncode, done.stderr) == (status, "")


def test_closed_streams_change_no_status(project):
    assert run(*BUILD, preexec_fn=lambda: os.closerange(0, 3)).returncode == 0
    assert (project / "out/report.json").read_bytes().startswith(b"{")


@needs_full_device
@pytest.mark.parametrize("arguments", [["--help"], ["--version"], BUILD])
def test_lost_output_is_status_3(project, arguments):
    done = run(*arguments, before=full(1))
    assert done.returncode == 3
    assert done.stderr == "Error: cannot print the output: No space left on device.\n"


@needs_full_device
@pytest.mark.parametrize("arguments", [["build"], ["build", "absent.yaml"]])
def test_a_refusal_that_cannot_be_printed_is_still_status_2(project, arguments):
    assert run(*arguments, before=full(2)).returncode == 2


def test_a_panic_is_told_in_plain_words(project):
    done = run(*BUILD, before=PANIC)
    assert done.returncode == 3
    assert "a library's warning" in done.stderr
    assert "stopped unexpectedly" in done.stderr
    assert not any(words in done.stderr for words in ("panicked", "out of bounds"))


def test_junit_names_stay_apart_when_shortened(project):
    slices = [f"{'a' * 100}{middle}{'z' * 100}" for middle in "123"]
    rows = "".join(f"{row},{name}\n" * 30 for name in slices for row in ("1,0.9", "0,0.1"))
    Path("d.csv").write_text("y,s,g\n" + rows)
    gates = "gates=[{metric: recall, min: 0.5, slice: g}]"
    cli(
        "quick", "d.csv", "--label=y", "--score=s", "--positive=1", "--format=junit", "--set", gates
    )
    suite = ElementTree.parse("reports/d/report.xml").find("testsuite[@name='gates']")
    assert len({case.get("name") for case in suite}) == len(suite) == 3
