"""The output folder's rules, for the files that people edit and for one that is held open."""

from pathlib import Path

import openpyxl
import pytest

import reportgen
from reportgen.app import output
from reportgen.app.saved import open_result
from reportgen.core import errors
from reportgen.core.errors import InputError, MachineError
from reportgen.writers.formats import figure_mark
from reportgen.writers.pdf.typesetting import missing_pango
from tests.helpers import ROOT, cli, contents, run


def figure_files(folder, *names):
    return {folder / "figures" / name: figure_mark(name).encode() for name in names}


def test_the_same_bytes_and_then_no_stale_file(project):
    for seed, folder in enumerate(["first", "second"]):
        env = {"SOURCE_DATE_EPOCH": "1767225600", "PYTHONHASHSEED": str(seed), "TZ": f"UTC+{seed}"}
        run("build", "review.yaml", "--out", folder, "--format", "docx,xlsx,figures", env=env)
    first = contents(project / "first")
    assert {"report.docx", "report.xlsx", "figures/roc.png"} <= first.keys()
    assert first == contents(project / "second")

    (project / "second/figures/my-roc.svg").write_bytes(first["figures/roc.svg"])
    for folder in ("first", "second"):
        cli("build", "review.yaml", "--out", folder, "--format", "json")
    assert [path.name for path in (project / "first").iterdir()] == ["report.json"]
    assert contents(project / "second").keys() == {"report.json", "figures/my-roc.svg"}


def test_new_figures_replace_the_whole_set(tmp_path):
    output.replace_files(tmp_path, figure_files(tmp_path, "a.svg", "b.png", "captions.txt"))
    output.replace_files(tmp_path, figure_files(tmp_path, "a.svg", "captions.txt"))
    assert contents(tmp_path).keys() == {"figures/a.svg", "figures/captions.txt"}


def test_a_figure_of_the_users_is_not_overwritten(tmp_path):
    (tmp_path / "figures").mkdir()
    (tmp_path / "figures/roc.png").write_text("Mine.")
    with pytest.raises(InputError, match=r"roc\.png was edited"):
        output.replace_files(tmp_path, figure_files(tmp_path, "pr.png", "roc.png"))
    assert contents(tmp_path) == {"figures/roc.png": b"Mine."}


def test_an_edited_workbook_is_neither_removed_nor_overwritten(project):
    report = reportgen.evaluate("review.yaml")
    report.write("out", "xlsx")
    (path,) = report.write("out", "xlsx")
    openpyxl.load_workbook(path).save(path)
    edited = path.read_bytes()
    report.write("out", "json")
    with pytest.raises(InputError, match="Rename or delete it"):
        report.write("out", "xlsx,md")
    assert contents(project / "out").keys() == {"report.xlsx", "report.json"}
    assert path.read_bytes() == edited


@pytest.mark.parametrize("held", ["report.pdf", "report.md"])
def test_a_file_that_is_held_open_leaves_the_folder_as_it_was(tmp_path, monkeypatch, held):
    for name in ("report.html", "report.pdf", "report.xml", "report.md"):
        (tmp_path / name).write_text(f"Old {name}")
    monkeypatch.setattr(output, "_is_ours", lambda path, name: True)
    before = contents(tmp_path)

    def as_on_windows(method):
        def refusing(*paths, **options):
            if any(path.name == held for path in paths):
                raise PermissionError(13, "Access is denied")
            return method(*paths, **options)

        return refusing

    monkeypatch.setattr(Path, "replace", as_on_windows(Path.replace))
    monkeypatch.setattr(Path, "unlink", as_on_windows(Path.unlink))
    new = {tmp_path / name: b"New" for name in ("report.html", "report.json", "report.pdf")}
    with pytest.raises(MachineError, match=f"{held}: Access is denied.*Close it"):
        output.replace_files(tmp_path, new, [tmp_path / "report.xml", tmp_path / "report.md"])
    assert contents(tmp_path) == before


def test_monitoring_archives_its_figures(tmp_path):
    result = open_result(ROOT / "tests" / "stored" / "1" / "monitor.json")
    reportgen.Report(result, None).write(tmp_path, "figures")
    shelf = f"archive/{result.monitor.current}"
    assert contents(tmp_path / "figures") == contents(tmp_path / shelf / "figures") != {}
    assert f'href="{shelf}/figures/captions.txt"' in (tmp_path / "index.html").read_text("utf-8")


def test_a_missing_extra_is_named_before_any_work(monkeypatch):
    monkeypatch.setattr(errors, "find_spec", lambda name: None)
    assert output.chosen_formats("html,figures") == ["html", "figures"]
    with pytest.raises(MachineError, match=r"docx needs the extra reportgen\[office\]"):
        output.chosen_formats("html,docx")


@pytest.mark.parametrize(
    ("platform", "steps"),
    [
        ("linux", ["apt install libpango"]),
        ("darwin", ["brew install pango", "DYLD_FALLBACK_LIBRARY_PATH"]),
        ("win32", ["mingw-w64-ucrt-x86_64-pango", "WEASYPRINT_DLL_DIRECTORIES"]),
    ],
)
def test_the_steps_to_install_pango_suit_the_system(platform, steps):
    assert all(step in missing_pango(platform) for step in steps)
