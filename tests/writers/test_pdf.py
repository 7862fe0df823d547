"""The PDF, read back."""

import json
import re

import pytest

from reportgen.core.errors import MachineError
from reportgen.writers.pdf.typesetting import font_package
from scripts import gallery
from tests.document.helpers import pages_of, pdf_of, result_of, text_in
from tests.helpers import ROOT, contents, from_counts, run

SECTIONS = ["Findings", "Data", "Metrics", "Curves", "Errors", "Threshold"]


@pytest.fixture(scope="module")
def result():
    document = {"author": "Risk team", "ticket": "REL-7", "sign_off": ["Validator"]}
    gates = [{"metric": "recall", "min": 0.7}]
    return result_of(
        from_counts(60, 40, 20, 180), title="Churn 2.3", document=document, gates=gates
    )


@pytest.fixture(scope="module")
def pdf(result):
    return pdf_of(result)


@pytest.fixture(scope="module")
def pages(pdf):
    return pages_of(pdf)


def test_page_1_answers_alone(pages):
    for text in (
        "Fail: the gate is not met",
        "Recall is 0.600 (60 of 100); the gate asks for at least 0.700.",
        "misses 40, with 20 false alarms",
        "Next step",
        "False positive rate",  # an axis: the figures' text is text
        "7. Threshold",
    ):
        assert text in pages[0]
    assert "Contents" in pages[1]


def test_every_page_has_its_header_and_footer(pages):
    for number, text in enumerate(pages, 1):
        assert "Churn 2.3" in text and "REL-7" in text and f"{number} / {len(pages)}" in text


def test_bookmarks_and_contents_lead_to_the_sections(pdf, pages):
    _, children = pdf.outline
    marks = {mark.title: pdf.get_destination_page_number(mark) for mark in children}
    assert {*SECTIONS, "Appendix", "Sign-off"} <= marks.keys()
    for title in SECTIONS:
        assert re.search(rf"\d {title} ", pages[marks[title]])
    numbers = re.findall(r"\d+", pages[1].split("Contents")[1])
    assert {str(marks[title] + 1) for title in SECTIONS} <= set(numbers)


def test_figures_are_numbered_in_order(pages):
    numbers = [int(number) for number in re.findall(r"Figure (\d+)", " ".join(pages))]
    assert len(numbers) > 8 and sorted(numbers) == list(range(1, len(numbers) + 1))


def test_it_carries_the_result_and_its_metadata(pdf, result):
    (attached,) = pdf.attachments["report.json"]
    assert attached.decode() == text_in(result, "json")
    assert json.loads(attached)["verdict"] == "fail"
    assert (pdf.metadata.title, pdf.metadata.author) == ("Churn 2.3", "Risk team")
    assert (pdf.xmp_metadata.pdfaid_part, pdf.xmp_metadata.pdfaid_conformance) == ("3", "A")
    assert "/StructTreeRoot" in pdf.root_object
    assert round(pdf.pages[0].mediabox.height) == 842  # A4


def test_a_crowded_page_1_still_fits_on_letter():
    settings = gallery.long_names() | {"document": {"page_size": "Letter"}}
    settings["models"] = dict(list(settings["models"].items())[:2])
    pdf = pdf_of(gallery.result_of(settings))
    assert "7. Threshold" in pages_of(pdf)[0]
    assert (pdf.pages[0].mediabox.width, pdf.pages[0].mediabox.height) == (612, 792)


def test_chinese_is_searchable_and_has_no_english_sentence():
    columns = {"y": ["逾期", "正常", "正常"] * 20, "p": ["逾期", "逾期", "正常"] * 20}
    result = result_of(
        columns, positive_label="逾期", models={"m": {"prediction": "p"}}, language="zh"
    )
    text = " ".join(pages_of(pdf_of(result)))
    for term in ("逾期", "混淆矩阵", "召回率", "精确率", "提交前检查清单"):
        assert term in text
    assert re.search("[a-z]+ [a-z]+ [a-z]+", text.split("与默认值不同的设置")[0]) is None


def test_a_glyph_that_no_font_has_stops_the_pdf_but_not_the_html():
    unassigned = "\u0378"
    columns = {"y": [0, 1], "p": [0, 1]}
    result = result_of(columns, models={"m": {"prediction": "p"}}, title=f"A {unassigned}")
    with pytest.raises(MachineError, match=r"U\+0378.*apt install fonts-noto-core"):
        pdf_of(result)
    assert unassigned in text_in(result, "html")


@pytest.mark.parametrize(
    ("character", "package"),
    [("漢", "fonts-noto-cjk"), ("。", "fonts-noto-cjk"), ("✓", "fonts-dejavu-core")],
)
def test_the_package_suits_the_script(character, package):
    assert font_package(character) == package


def test_two_runs_give_the_same_bytes_in_every_format(tmp_path):
    for seed in "12":
        options = ("--out", tmp_path / seed, "--format", "html,pdf,json,md,junit")
        env = {"SOURCE_DATE_EPOCH": "1780000000", "PYTHONHASHSEED": seed}
        done = run("build", ROOT / "configs" / "loans_zh.yaml", *options, env=env)
        assert done.returncode == 0, done.stderr
    first = contents(tmp_path / "1")
    assert len(first) == 5 and first == contents(tmp_path / "2")
