"""A PDF's pages against the result that is attached to it."""

import json
import shutil
from dataclasses import asdict, replace
from pathlib import Path

import pypdf
import pytest
from pypdf.annotations import FreeText
from pypdf.generic import DecodedStreamObject, NameObject, RectangleObject

import reportgen
from reportgen.app.saved import open_result
from reportgen.writers.pdf.seal import SEAL_KEY, Drawings, digest, is_untouched, seal_of
from tests.helpers import ROOT, cli

CONFIG = """\
positive_label: 1
labels: {file: d.csv, column: y}
models: {m: {score: s}}
threshold: {value: 0.5, reason: Agreed.}
gates: [{metric: recall, min: 0.9}]
"""
ROWS = "y,s\n" + "1,0.9\n" * 40 + "1,0.2\n" * 10 + "0,0.1\n" * 40 + "0,0.7\n" * 10


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """Simulated rows with a recall of 0.8, and their report under a gate of 0.9 and one of 0.7."""
    folder = tmp_path_factory.mktemp("pages")
    (folder / "d.csv").write_text(ROWS)
    for name, limit in (("passed", "0.7"), ("failed", "0.9")):
        (folder / "c.yaml").write_text(CONFIG.replace("0.9", limit))
        reportgen.evaluate(folder / "c.yaml").write(folder / name, "pdf")
    return folder


@pytest.fixture
def failed(built, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(built, tmp_path / "copy"))
    return pypdf.PdfWriter(clone_from="failed/report.pdf")


def verified(pdf):
    pdf.write("edited.pdf")
    return cli("verify", "edited.pdf")


def stream(content):
    made = DecodedStreamObject()
    made.set_data(content)
    return made


def reseal(pdf, **changes):
    """Brings the seal up to date with the pages, as a forger would."""
    pdf.write("edited.pdf")
    reader = pypdf.PdfReader("edited.pdf")
    seal = replace(seal_of(reader), pages=Drawings(reader).pages(), **changes)
    content = stream(json.dumps(asdict(seal)).encode())
    pdf.root_object[NameObject(f"/{SEAL_KEY}")] = pdf._add_object(content)


def swap(pdf, at=0, other="passed/report.pdf"):
    pdf.remove_page(at)
    pdf.insert_page(pypdf.PdfReader(other).pages[at], at)


def draw(pdf, operations):
    page = pdf.pages[2]
    page.replace_contents(stream(page.get_contents().get_data() + b"\n" + operations))


def paint_over(pdf):
    draw(pdf, b"1 1 1 rg 50 50 200 200 re f")


def crop(pdf):
    pdf.pages[0].cropbox = RectangleObject([0, 0, 595, 600])


def test_an_annotated_and_recompressed_pdf_is_verified(failed):
    failed.add_annotation(1, FreeText(text="Seen", rect=(50, 50, 150, 80)))
    failed.add_metadata({"/Keywords": "filed"})
    failed.compress_identical_objects()
    done = verified(failed)
    assert (done.exit_code, done.stdout[:9]) == (0, "Verified:")
    assert "which are not checked, lie on page 2" in done.stdout


@pytest.mark.parametrize(
    ("edit", "said"),
    [
        (swap, "but the attached verdict is fail"),
        (paint_over, "page 3 is not as reportgen wrote it"),
        (crop, "page 1 is not"),
        (lambda pdf: pdf.remove_page(1), "were written"),
        (lambda pdf: pdf.add_blank_page(), "were written"),
    ],
)
def test_an_edited_page_is_a_mismatch(failed, edit, said):
    edit(failed)
    done = verified(failed)
    assert (done.exit_code, done.stdout[:9]) == (1, "Mismatch:")
    assert said in done.stdout


@pytest.mark.parametrize("cover", [reseal, lambda pdf: pdf.root_object.pop(f"/{SEAL_KEY}")])
def test_neither_a_new_seal_nor_none_hides_an_edit(failed, cover):
    paint_over(failed)
    cover(failed)
    assert verified(failed).exit_code == 1


def test_a_forger_who_claims_another_version_is_held_to_the_verdict(failed):
    swap(failed)
    reseal(failed, program="later", html="other")
    assert "but the attached verdict is fail" in verified(failed).stdout


@pytest.mark.parametrize("made", [{"program": "later", "html": "other"}, {"typesetter": "other"}])
def test_pages_that_cannot_be_made_here_are_neither_blamed_nor_confirmed(failed, made):
    paint_over(failed)  # stands for whatever is drawn otherwise there
    reseal(failed, **made)
    done = verified(failed)
    assert (done.exit_code, done.stdout[:17]) == (0, "Verified in part:")
    assert "The pages were not confirmed" in done.stdout


def test_the_users_templates_are_taken_from_the_config(failed):
    Path("own").mkdir()
    Path("own/report.html.j2").write_text("<title>Own</title><p id='front-end'>Our cover, 1.2345")
    Path("own.yaml").write_text(CONFIG + "document: {templates: own}\n")
    cli("build", "own.yaml", "--out", "out", "--format", "pdf")
    assert cli("verify", "out/report.pdf").stdout.startswith("Verified:")
    shutil.rmtree("own")
    assert cli("verify", "out/report.pdf").stdout.startswith("Verified in part:")


def test_an_earlier_releases_pdf_is_held_to_its_verdict(failed):
    shutil.copytree(ROOT / "tests/stored/1", ".", dirs_exist_ok=True)
    result = open_result(Path("two.json"))
    cli("render", "two.json", "--format", "pdf")
    old = pypdf.PdfWriter(clone_from="report.pdf")
    assert old.root_object.pop(f"/{SEAL_KEY}")
    assert verified(old).exit_code == 0
    swap(old, other=f"{'passed' if result.verdict == 'fail' else 'failed'}/report.pdf")
    assert f"but the attached verdict is {result.verdict}" in verified(old).stdout
    old.remove_page(0)
    assert "page 1 is not the report's" in verified(old).stdout


def test_the_seal_names_the_attached_result(failed):
    reseal(failed, result=digest(b"another"))
    assert "another report.json" in verified(failed).stdout


def test_a_report_that_was_rendered_in_chinese_is_verified(failed):
    cli("render", "failed/report.pdf", "--format", "pdf", "--language", "zh", "--out", "zh")
    assert cli("verify", "zh/report.pdf").stdout.startswith("Verified:")


def test_a_build_replaces_its_own_pdf_but_not_one_with_a_comment(failed):
    path = Path("failed/report.pdf")
    assert is_untouched(path.read_bytes())
    assert not is_untouched(path.read_bytes() + b"\n")
    failed.add_annotation(0, FreeText(text="Seen.", rect=(50, 50, 150, 80)))
    failed.write(path)
    commented = path.read_bytes()
    assert cli("build", "c.yaml", "--out", "failed", "--format", "pdf").exit_code == 2
    assert path.read_bytes() == commented
    assert cli("build", "c.yaml", "--out", "passed", "--format", "pdf").exit_code == 1
