"""What the PDF and the Word file hold by default and on request, and what the HTML folds away."""

import re
from io import BytesIO

import docx
import pytest

from reportgen.app import pipeline
from reportgen.config.load import job_from_file
from reportgen.core.errors import InputError
from reportgen.document.blocks import Paragraph, walk
from reportgen.document.document import Document
from reportgen.writers.draft import Draft
from reportgen.writers.formats import render
from tests.document import test_monitoring_story as story
from tests.document.helpers import Parsed, pages_of, pdf_of, result_of, text_in, three_models
from tests.helpers import ROOT, simulated

CORE = ["summary", "data", "metrics", "curves", "errors", "threshold", "appendix"]
AGREED = {"value": 0.5, "reason": "Agreed."}
SCORES = [0.2] * 500 + [0.8] * 500
CALIBRATED = {"y": ([1] * 100 + [0] * 400) + ([1] * 400 + [0] * 100), "s": SCORES}


def review(columns=CALIBRATED, **settings):
    """By default, with no open finding."""
    settings = {"threshold": AGREED, "acknowledge": {"hard-labels-as-scores": "Two."}} | settings
    return result_of(columns, **settings)


def printed(result):
    return [each.id for each in Document(result).selection().on_paper if each.id != "findings"]


def paper(result, templates=None):
    return Draft(result, templates).page.html("paper")


def test_a_plain_review_prints_its_core_and_the_html_folds_the_rest():
    result = review()
    assert printed(result) == CORE
    html = text_in(result, "html")
    assert re.findall(r'</summary>\s*<section id="(\w+)"', html) == ["calibration", "usefulness"]
    for text in ("Youden", "Net benefit", "Cohen’s kappa", "Calibration slope"):
        assert text in Parsed(html).text and text not in Parsed(paper(result)).text


@pytest.mark.parametrize(
    ("settings", "section"),
    [
        ({"headline": ["brier"]}, "calibration"),
        ({"gates": [{"metric": "calibration_slope", "min": 0.8}]}, "calibration"),
        ({"document": {"notes": {"usefulness": "See the curve."}}}, "usefulness"),
        ({"bands": 2}, "bands"),
        ({"document": {"sign_off": ["Owner"]}}, "sign_off"),
    ],
)
def test_a_setting_a_gate_or_a_note_brings_its_section(settings, section):
    assert set(printed(review(**settings))) - set(CORE) == {section}


def test_a_finding_brings_its_section_until_it_is_answered():
    columns = CALIBRATED | {"s": [score - 0.15 for score in SCORES]}
    assert "calibration" in printed(review(columns))
    assert "calibration" not in printed(review(columns, acknowledge={"miscalibrated": "Ranks."}))


def test_a_threshold_in_question_brings_the_other_rules():
    assert "Youden" in Parsed(paper(result_of(simulated(1, 500)))).text


def test_a_gated_metric_is_in_the_table_and_the_appendix():
    html = paper(review(gates=[{"metric": "kappa", "min": 0.1}]))
    assert 'id="value--m--kappa"' in html and "<dt>Cohen’s kappa</dt>" in html
    assert "MCC" not in Parsed(html).text


def test_a_model_that_fails_a_gate_keeps_its_errors():
    gates = [{"metric": "recall", "min": 0.999, "model": name} for name in ("new", "other")]
    _, result = three_models(gates=gates, threshold=AGREED)
    assert re.findall(r'id="errors-matrix--(\w+)"', paper(result)) == ["new", "other"]
    assert 'id="errors-matrix--old"' in text_in(result, "html")


def test_listed_sections_come_whole_and_in_order_in_every_format():
    result = review(document={"sections": ["threshold", "contents", "data", "folds"]})
    order = r'<(?:section|h2) id="(\w+)"'
    assert re.findall(order, paper(result)) == ["threshold", "contents", "data"]
    assert "Youden" in paper(result)
    html = text_in(result, "html")
    assert re.findall(order, html)[:3] == ["contents", "threshold", "data"]
    assert re.search(r'</summary>\s*<section id="metrics"', html)
    word = docx.Document(BytesIO(render(result, ["docx"])["docx"]))
    styles = ("Heading 1", "TOC Heading")
    headings = [each.text for each in word.paragraphs if each.style.name in styles]
    assert headings == ["Threshold", "Contents", "Data"]
    bookmarks = word.element.xpath("//w:bookmarkStart/@w:name")
    assert set(word.element.xpath("//w:hyperlink/@w:anchor")) <= set(bookmarks)


def test_all_folds_nothing():
    result = review(document={"sections": "all"})
    assert "<details" not in text_in(result, "html")
    assert all(text in paper(result) for text in ("Youden", "Net benefit", "Cohen’s kappa"))


def test_page_1_stays_when_nothing_is_listed():
    result = review(gates=[{"metric": "recall", "min": 0.9}], document={"sections": []})
    [page] = pages_of(pdf_of(result))
    assert "Fail" in page and "0.900" in page
    assert render(result, ["docx"])["docx"]


def test_findings_that_page_1_has_no_room_for_are_printed_unasked():
    columns = {"y": [1] * 4 + [0] * 96, "s": [(at * 37 % 100) / 250 for at in range(100)]}
    result = result_of(columns, positive_label=None, document={"sections": ["data"]})
    codes = {each.code for each in result.findings if each.is_open}
    assert len(codes) > 3 and all(f'id="finding-{code}-' in paper(result) for code in codes)


def test_a_note_on_a_section_that_is_not_listed_is_not_lost():
    document = {"sections": ["data"], "notes": {"curves": "They cross.", "explorer": "Try it."}}
    html = paper(review(document=document))
    assert "They cross." in html and "Try it." not in html


@pytest.mark.parametrize(
    ("sections", "problem"),
    [
        (["data", "metric"], "no block .metric.. Did you mean .metrics."),
        ("everything", "no block .everything."),
        (["data", "data"], "listed twice"),
        (["all", "data"], "stands alone"),
    ],
)
def test_a_wrong_list_is_refused(sections, problem):
    with pytest.raises(InputError, match=problem):
        review(document={"sections": sections})


def test_a_section_that_a_template_works_on_is_printed_whole(tmp_path):
    (tmp_path / "sections").mkdir()
    (tmp_path / "sections" / "threshold.html.j2").write_text("{{ ui.table(s.table) }}")
    (tmp_path / "report.html.j2").write_text(
        '{% extends "reportgen/report.html.j2" %}'
        "{% block usefulness %}{{ super() }}Our policy.{% endblock %}"
    )
    html = paper(review(), tmp_path)
    assert all(text in html for text in ("Youden", "Net benefit", "Our policy."))


def test_the_methods_are_one_paragraph_about_what_is_shown():
    result = review(headline=["recall", "roc_auc"], document={"sections": ["appendix"]})
    blocks = walk(Document(result).selection().on_paper[-1].blocks)
    text = next(block.text for block in blocks if isinstance(block, Paragraph))
    assert text.startswith("We evaluated 1 model on 1,000 labelled rows.")
    assert re.search("recall[^;]*, with Wilson’s score interval", text)
    assert "for ROC AUC, with DeLong’s" in text and "specificity" not in text.lower()


@pytest.mark.parametrize(("name", "most"), [("churn", 5), ("release", 6)])
def test_the_examples_keep_to_their_pages_and_fill_them(name, most):
    pdf = pdf_of(pipeline.review(job_from_file(ROOT / "configs" / f"{name}.yaml")))
    assert len(pdf.pages) <= most
    for page in pdf.pages[:-1]:
        heights = []
        page.extract_text(
            visitor_text=lambda text, cm, tm, *_, seen=heights: seen.append(tm[5] * cm[3] + cm[5])
        )
        assert any(60 < height < 280 for height in heights)  # the lowest third, above the footer
    for link in (each.get_object() for page in pdf.pages for each in page.annotations or ()):
        assert link["/Dest"] in pdf.named_destinations


def test_a_quiet_week_prints_no_review_and_keeps_to_four_pages():
    result = story.result_of(story.healthy(10))
    assert not {"alerts", "metrics", "curves", "errors"} & set(printed(result))
    assert len(pdf_of(result).pages) <= 4
