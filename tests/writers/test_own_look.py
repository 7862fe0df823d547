"""A team's logo, accent and templates."""

import re
from dataclasses import replace

import pytest
from PIL import Image

from reportgen.app.saved import open_result
from reportgen.core.errors import InputError
from reportgen.document.outline import BLOCKS, SECTIONS
from reportgen.writers.draft import Draft
from tests.document.helpers import Parsed, pages_of, pdf_of, result_of, text_in
from tests.helpers import ROOT

EXTENDS = '{% extends "reportgen/report.html.j2" %}\n'
MANUAL = (ROOT / "docs" / "document.md").read_text("utf-8")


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


def with_section(folder, file_name, text):
    (folder / "sections").mkdir(exist_ok=True)
    (folder / "sections" / file_name).write_text(text)
    return folder


def test_a_file_replaces_the_built_in_one_of_its_name(result, folder):
    with_section(folder, "data.html.j2", "<p>See the data sheet.</p>")
    with_section(folder, "front.html.j2", "<p>A front of our own.</p>")
    with_section(folder, "folds.html.j2", "<p>There are no folds.</p>")
    html = text_in(result, "html", folder)
    assert "See the data sheet." in html and "Class balance" not in html
    assert "A front of our own." in html and "There are no folds." not in html


def test_every_section_has_a_block_and_a_file_that_replaces_it(result, folder):
    for name in BLOCKS:
        with_section(folder, f"{name}.html.j2", f"own {name}")
    blocks = (f"{{% block {name} %}}[{{{{ super() }}}}]{{% endblock %}}" for name in BLOCKS)
    (folder / "report.html.j2").write_text(EXTENDS + "".join(blocks))
    draft = Draft(result, folder)
    first = draft.document.sections[0]
    draft.document._built = [replace(first, id=name) for name in SECTIONS]
    assert re.findall(r"\[own (\w+)]", draft.page.html("screen")) == list(BLOCKS)


def test_a_sections_file_can_include_the_built_in_one(result, folder):
    text = 'Ours: {% include "reportgen/sections/errors.html.j2" %}'
    html = text_in(result, "html", with_section(folder, "errors.html.j2", text))
    assert html.replace("Ours: ", "") == text_in(result, "html") != html


@pytest.mark.parametrize(
    ("file_name", "advice"),
    [
        ("metric.html.j2", "Did you mean .metrics."),
        ("metrics.html", "Name it BLOCK.html.j2"),
        ("policy.html.j2", "Choose from .summary.*sign_off"),
    ],
)
def test_a_file_for_no_section_is_refused(result, folder, file_name, advice):
    with_block(folder, "appendix", f'{{# {{% include "sections/{file_name}" %}} #}}')
    with pytest.raises(InputError, match=f"mine/sections/{file_name} replaces no .*{advice}"):
        text_in(result, "html", with_section(folder, file_name, "Ours."))


@pytest.mark.parametrize(
    ("text", "is_shown"),
    [
        ('{% include "sections/on-screen.html.j2" %}', True),
        ("{% include 'sections/on-' ~ medium ~ '.html.j2' %}", True),
        ('{% if not title %}{% include "sections/on-screen.html.j2" %}{% endif %}', False),
    ],
)
def test_a_file_that_a_template_includes_needs_no_section(result, folder, text, is_shown):
    for file_name in ("on-screen.html.j2", ".DS_Store", "metrics.html.j2~"):
        with_section(folder, file_name, "Our policy.")
    html = text_in(result, "html", with_block(folder, "appendix", text))
    assert ("Our policy." in html) == is_shown


def test_the_manuals_templates_work(folder):
    report, metrics = re.findall("```jinja\n(.*?)```", MANUAL, re.DOTALL)
    (folder / "report.html.j2").write_text(report)
    with_section(folder, "metrics.html.j2", metrics)
    result = open_result(ROOT / "tests" / "stored" / "1" / "two.json")
    html = text_in(result, "html", folder)
    assert "Georgia" in html and f"on {result.data.rows} rows" in html
    assert 'id="usefulness"' in text_in(result, "html") and 'id="usefulness"' not in html
    assert re.search(r'<h2>Metrics</h2>\s*<div [^>]*id="metrics-table".*?</div>\s*<p', html, re.S)


def test_a_sections_file_reads_its_parts_by_kind_and_by_anchor(result, folder):
    text = "{{ [s.table.id, s.figure.id, s.figures | length, s.ranking is defined] | join('|') }}"
    with_section(folder, "data.html.j2", text)
    with_section(folder, "appendix.html.j2", "{{ ui.terms(s.definitions, 'ours') }}")
    html = text_in(result, "html", folder)
    assert "data-account|data-balance|1|False" in html and '<dl class="ours"><dt>' in html


def test_every_documented_variable_is_there(result, folder):
    text = "{{ [title, date, verdict, medium, document.ticket, result.data.rows] | join('|') }}"
    html = text_in(result, "html", with_block(folder, "styles", text + "{{ '*it*' | markdown }}"))
    assert f"|{result.provenance.created:%Y-%m-%d}|{result.verdict}|screen|REL-7|4<p><em>" in html


def test_the_manual_lists_every_block_in_order():
    table = MANUAL.split("## The other pages")[1].split("###")[0]
    assert re.findall(r"^\| `(\w+)` \|", table, re.MULTILINE) == list(BLOCKS)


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
