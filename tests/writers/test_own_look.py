"""A team's logo, accent and templates."""

import re

import pytest
from PIL import Image

from reportgen.errors import InputError
from tests.document.helpers import Parsed, pages_of, pdf_of, result_of, text_in
from tests.helpers import ROOT

EXTENDS = '{% extends "reportgen/report.html.j2" %}\n'


def small(**document):
    columns = {"y": [1, 1, 0, 0], "p": [1, 0, 0, 0]}
    return result_of(columns, models={"m": {"prediction": "p"}}, document=document)


@pytest.fixture(scope="module")
def result():
    return small(ticket="REL-7")


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "outside.txt").write_text("not for the report")
    (tmp_path / "mine").mkdir()
    return tmp_path / "mine"


def with_block(folder, name, text):
    (folder / "report.html.j2").write_text(f"{EXTENDS}{{% block {name} %}}{text}{{% endblock %}}")
    return folder


def test_a_block_adds_a_section_that_the_contents_list(result, folder):
    section = """{{ super() }}<section id="policy"><h2>Policy</h2>
    {{ document.ticket }}: recall {{ result.models.m.metrics.recall.value }}</section>"""
    html = text_in(result, "html", with_block(folder, "appendix", section))
    assert "REL-7: recall 0.5" in html and "Definitions" in html
    assert '<a href="#policy">Policy</a>' in html


def test_an_empty_block_removes_its_section(result, folder):
    assert "#errors" in text_in(result, "html")
    assert "#errors" not in text_in(result, "html", with_block(folder, "errors", ""))


def test_a_file_replaces_the_built_in_one_of_its_name(result, folder):
    (folder / "sections").mkdir()
    (folder / "sections" / "data.html.j2").write_text("<p>See the data sheet.</p>")
    html = text_in(result, "html", folder)
    assert "See the data sheet." in html and "Class balance" not in html


def test_the_manual_lists_every_block():
    templates = "".join(
        path.read_text("utf-8") for path in (ROOT / "reportgen" / "templates").glob("*.j2")
    )
    manual = (ROOT / "docs" / "document.md").read_text("utf-8")
    blocks = set(re.findall(r"{% block (\w+)", templates))
    assert len(blocks) > 20 and {name for name in blocks if f"`{name}`" not in manual} == set()


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("{{ title.__class__.__mro__ }}", "unsafe"),
        ("{{ t.__globals__ }}", "unsafe"),
        ("{{ result.clear() }}", "unsafe"),
        ("{% include '../outside.txt' %}", "there is no"),
        ("{% include 'reportgen/../pyproject.toml' %}", "there is no"),
        ("{{ asset('../outside.txt') }}", "there is no"),
        ("{{ source('link.txt') }}", "there is no"),
        ("{{ titel }}", "titel"),
        ("{% if %}", "Correct the template"),
    ],
)
def test_a_template_that_errs_or_reaches_out_is_refused_with_its_line(
    result, folder, text, problem
):
    (folder / "link.txt").symlink_to(folder.parent / "outside.txt")
    with pytest.raises(InputError, match=f"mine/report.html.j2, line 2: .*{problem}"):
        text_in(result, "html", with_block(folder, "appendix", text))


def test_the_pdf_opens_no_file_that_a_template_points_at(result, folder):
    link = f'<link rel="attachment" href="{(folder.parent / "outside.txt").as_uri()}">'
    with pytest.raises(InputError, match="outside the report"):
        pdf_of(result, with_block(folder, "body", link))


def test_the_logo_and_a_templates_image_are_embedded(folder):
    Image.new("RGB", (60, 20), "navy").save(folder.parent / "logo.png")
    Image.new("RGB", (9, 9), "red").save(folder / "seal.png")
    result = small(logo=str(folder.parent / "logo.png"))
    with_block(folder, "appendix", '<img src="{{ asset("seal.png") }}" alt="Seal"> Sealed')
    images = Parsed(text_in(result, "html", folder)).all("img")
    assert [image["src"][:22] for image in images] == ["data:image/png;base64,"] * 2
    pdf = pdf_of(result, folder)
    assert (60, 20) in [each.image.size for each in pdf.pages[0].images]
    assert b"/Interpolate" not in pdf.stream.getvalue()  # PDF/A forbids it
    assert "Sealed" in pages_of(pdf)[-1]


def test_a_damaged_logo_stops_the_pdf(tmp_path):
    (tmp_path / "logo.png").write_text("no picture")
    with pytest.raises(InputError, match="could not be drawn"):
        pdf_of(small(logo=str(tmp_path / "logo.png")))


def test_a_pale_accent_draws_the_rules_and_is_darkened_for_text():
    html = text_in(small(accent="#ffe000"), "html")
    assert "border-color: #ffe000" in html
    (colour,) = re.findall(r"dl.in-short dt { color: #(\w+)", html)
    assert max(bytes.fromhex(colour)) < 0x90
