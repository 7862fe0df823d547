"""Captions, whole words, the accent, and figures for a journal."""

import re
from itertools import pairwise
from xml.etree.ElementTree import fromstring

import pytest

from reportgen.app.saved import open_result
from reportgen.document.blocks import Cell, Column, Table, walk
from reportgen.document.chart import INK, accent_for_text
from reportgen.document.document import Document
from reportgen.writers.charts.canvas import own_style, wrapped
from reportgen.writers.column_widths import PAGE_TYPE, fitted
from reportgen.writers.draft import Draft
from reportgen.writers.formats import render
from tests.document.helpers import Parsed, result_of, text_in
from tests.helpers import ROOT, blurred, simulated

JOINTED = "customer_support_escalation_reason_after_second_contact"
STORED = sorted((ROOT / "tests" / "stored").glob("*/*.json"))


@pytest.fixture(scope="module")
def crowded():
    """Long words in narrow columns."""
    columns = simulated(1, 600)
    columns |= {"old": blurred(columns["s"], 1)}
    return result_of(
        columns | {"region": ["Niederösterreich", "Mecklenburgische", JOINTED] * 200},
        models={"Kreditwürdigkeitsmodell": {"score": "old"}, "challenger": {"score": "s"}},
        headline=["specificity", "precision", "balanced_accuracy", "mcc", "roc_auc", "recall"],
        slices=["region"],
        gates=[{"metric": "recall", "min": 0.1, "slice": "region"}],
        document={"sign_off": ["Risk"], "accent": "#c8102e", "sections": "all"},
    )


def broken_words(result):
    """The words that WeasyPrint sets on two lines."""
    from weasyprint import HTML
    from weasyprint.formatting_structure.boxes import LineBox, TextBox

    def text_of(line):
        return "".join(box.text for box in line.descendants() if isinstance(box, TextBox))

    html = Draft(result, None).page.html("paper")
    words, broken = set(re.findall(r"[^\W\u2e80-\uffef]+", re.sub("<[^>]*>", " ", html))), []
    for page in HTML(string=html).render().pages:
        for box in page._page_box.descendants():
            lines = [text_of(b) for b in getattr(box, "children", ()) if isinstance(b, LineBox)]
            for upper, lower in pairwise(lines):
                end, start = re.search(r"\w*$", upper)[0], re.match(r"\w*", lower)[0]
                if (
                    end
                    and start
                    and not {end, start} <= words
                    and end.isalpha()
                    and end <= "\u2e80"
                ):
                    broken.append(f"{end}/{start}")
    return broken


def test_no_word_breaks_in_the_pdf(crowded):
    assert broken_words(crowded) == []


def test_a_narrow_column_takes_room_from_the_others_and_then_the_type_shrinks():
    table = Table([Column("a", 90), Column("b", 10)], [[Cell("x"), Cell("0" * 20)]])
    assert fitted(table, 100, PAGE_TYPE).columns[1].width == pytest.approx(20 * 0.56 + 0.7)
    assert not fitted(table, 100, PAGE_TYPE).is_crowded and fitted(table, 12, PAGE_TYPE).is_crowded


def test_a_picture_wraps_between_words_and_at_joints():
    with own_style():
        assert wrapped("a Kreditwürdigkeitsmodell", 82) == ["a", "Kreditwürdigkeitsmodell"]
        assert wrapped("customer_support_escalation", 70) == ["customer_support_", "escalation"]


def test_every_table_has_a_caption(crowded):
    for result in (crowded, *map(open_result, STORED)):
        blocks = (block for each in Document(result).sections for block in walk(each.blocks))
        assert [each.id for each in blocks if isinstance(each, Table) and not each.title] == []
    page = Parsed(re.sub("<figure.*?</figure>", "", text_in(crowded, "html"), flags=re.S))
    in_explorer = text_in(crowded, "html").partition('id="explorer"')[2].partition("<section")[0]
    assert len(page.all("caption")) >= len(page.all("table")) - in_explorer.count("<table") > 10


@pytest.mark.parametrize("accent", ["#f00", "#c8102e", "#800020", "#ff6200", "#008542"])
def test_an_accent_that_could_be_read_as_a_status_colours_no_text(accent):
    assert accent_for_text(accent) == INK


def test_a_red_accent_keeps_its_rules(crowded):
    assert re.findall(r"([\w-]+): #c8102e", text_in(crowded, "html")) == ["border-color"]
    assert accent_for_text("#7a1f5c") == "#7a1f5c"


def test_figures_fill_a_journals_column_and_have_ticks(crowded):
    files = render(crowded, ["figures"])
    drawn = {name: fromstring(svg) for name, svg in files.items() if name.endswith(".svg")}
    millimetres = [float(each.get("width")[:-2]) / 72 * 25.4 for each in drawn.values()]
    assert min(millimetres) > 89.9

    def ticks(stem):
        (svg,) = (each for name, each in drawn.items() if name.startswith(f"figures/{stem}"))
        texts = (each.text for each in svg.iter("{http://www.w3.org/2000/svg}text"))
        return [text for text in texts if re.fullmatch(r"\d(\.\d\d?)?", text)]

    assert ticks("summary-roc") == ticks("roc") == ["0", "0.2", "0.4", "0.6", "0.8", "1"] * 2
    assert len(ticks("slices-plot")) >= 3
