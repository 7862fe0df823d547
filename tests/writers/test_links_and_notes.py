"""Page 1 leads to its evidence, and the author's notes open their sections."""

import re

import numpy as np
import pytest

from reportgen.core.errors import InputError
from reportgen.document.outline import SECTIONS
from tests.document.helpers import Parsed, pages_of, pdf_of, result_of, text_in
from tests.helpers import simulated

NOTES = {
    "summary": "Fit for **triage** only. <b>x</b> ![a](https://example.com/a.png)",
    "curves": "The curves cross.",
    "folds": "No folds were run.",
}
# Rare positives, ranked well among many false alarms: two warnings about imbalance.
COUNTS = [45, 5, 300, 4650]
RARE = {"y": np.repeat([1, 1, 0, 0], COUNTS), "s": np.repeat([0.9, 0.1, 0.9, 0.1], COUNTS)}


@pytest.fixture(scope="module")
def result():
    limits = {"recall": 0.01, "precision": 0.02, "f1": 0.03, "accuracy": 0.6}
    gates = [{"metric": metric, "min": limit} for metric, limit in limits.items()]
    return result_of(simulated(1, 300), gates=gates, document={"notes": NOTES})


def links_on_page_1(html):
    front = html[html.index('id="summary"') : html.index('id="front-end"')]
    return {text: id for id, text in re.findall(r'href="#([\w-]+)">(.*?)</a>', front)}


def test_page_1_shows_the_closest_gate_and_every_link_lands(result):
    html = text_in(result, "html")
    ids = [attributes["id"] for _, attributes in Parsed(html).elements if "id" in attributes]
    assert len(ids) == len(set(ids))
    assert set(re.findall(r'href="#([^"]*)"', html)) <= set(ids)
    links = links_on_page_1(html)
    assert links["Accuracy at least 0.600"] == "value--m--accuracy"
    assert links["1 more check is met, and not listed here."].startswith("gate--")


def test_a_sentence_that_names_its_model_keeps_its_link():
    models = {"a": {"score": "s"}, "b": {"score": "s"}}
    html = text_in(result_of(RARE, models=models, acknowledge={"imbalance": "Expected."}), "html")
    assert re.search(r'<dd>For “a”, <a [^>]*href="#finding-[^>]*>(ROC|[a-z])', html)


def test_a_link_to_a_removed_section_becomes_text(result, tmp_path):
    template = '{% extends "reportgen/report.html.j2" %}{% block data %}{% endblock %}'
    (tmp_path / "report.html.j2").write_text(template)
    html = text_in(result, "html", tmp_path)
    assert "1. Positive label" in html and "#data" not in html and "data-targets" not in html


def test_an_accepted_finding_is_not_counted_among_the_others():
    html = text_in(result_of(RARE), "html")
    about_imbalance = {"finding-imbalance-warning", "finding-roc-optimistic-warning"}
    row = re.search(r"5\. Imbalance</a>.*?</tr>", html, re.DOTALL)[0]
    assert set(re.findall(r'href="#([\w-]+)"', row)) == about_imbalance and "(+1 more)" in row
    assert "Checklist item 5: Imbalance" in html
    html = text_in(result_of(RARE, acknowledge={"imbalance": "Expected."}), "html")
    assert "more)" not in re.search(r"5\. Imbalance</a>.*?</tr>", html, re.DOTALL)[0]


def test_the_pdf_holds_the_notes_and_its_links_land(result):
    pdf = pdf_of(result)
    pages, places = pages_of(pdf), pdf.named_destinations
    assert "Fit for triage only. <b>x</b>" in pages[0]
    targets = {link.get_object().get("/Dest") for link in pdf.pages[0]["/Annots"]} - {None}
    assert {"value--m--accuracy", "errors-matrix--m", "data-balance"} <= targets <= places.keys()
    assert "The curves cross." in pages[pdf.get_destination_page_number(places["curves"])]


@pytest.mark.parametrize("format", ["html", "md"])
def test_no_note_is_lost_and_none_brings_markup(result, format):
    text = text_in(result, format)
    assert "The curves cross." in text and "No folds were run." in text
    assert ("<strong>triage</strong>" if format == "html" else "**triage**") in text
    assert "<b>x" not in text and "![a]" not in text and "<img" not in text


def test_a_note_may_open_every_block_and_no_other():
    notes = {name: f"About {name}." for name in ("contents", *SECTIONS)}
    html = text_in(result_of(simulated(1, 50), document={"notes": notes}), "html")
    assert [name for name, note in notes.items() if html.count(note) != 1] == []
    with pytest.raises(InputError, match=r"no block .curve.*summary, contents, .*sign_off"):
        result_of(simulated(1, 50), document={"notes": {"curve": "Text."}})


def test_a_distorted_item_names_the_finding_that_distorts_it():
    columns = simulated(1, 400)
    html = text_in(result_of(columns | {"s": 1 - columns["s"]}), "html")
    link = re.search(r'href="#([\w-]+)">The finding “(.*?)” distorts', html)
    assert link[1].startswith("finding-scores-inverted")
    assert link[2] in html[html.index(f'id="{link[1]}"') :].partition("</h3>")[0]
