"""Names and prose stay text in every format."""

import re
from xml.etree.ElementTree import fromstring

import numpy as np
import pytest
from markdown_it import MarkdownIt

from reportgen.cli.terminal import print_summary
from tests.document.helpers import Parsed, pages_of, pdf_of, result_of, text_in
from tests.helpers import from_counts, simulated

TITLE = '<blink>Q3</blink> & "more" {{ 7*7 }}'
POSITIVE = "</script><kbd>$x^2$"
MODEL = "_a|b_ `c` [d](e) [red]"
SLICE = "<!-- ]]> **z** @team"
REASON = "<mark>Agreed</mark> ![i](logo.png)"


def review(**gate):
    columns = simulated(1, 300)
    columns |= {"y": np.where(columns["y"], POSITIVE, "no"), "group": [SLICE, "bell\a"] * 150}
    return result_of(
        columns,
        title=TITLE,
        positive_label=POSITIVE,
        models={MODEL: {"score": "s"}, "plain": {"score": "s"}},
        threshold={"value": 0.4, "reason": REASON},
        slices=["group"],
        gates=[{"metric": "recall", "min": 0.99, "slice": "group", **gate}],
    )


@pytest.fixture(scope="module")
def result():
    return review()


def assert_only_text(page):
    assert not {"blink", "kbd", "mark", "img"} & {tag for tag, _ in page.elements}
    for text in (TITLE, POSITIVE, MODEL, SLICE, REASON, "bell\\x07"):
        assert text in page.text


def test_html(result):
    page = Parsed(text_in(result, "html"))
    assert_only_text(page)
    assert len(page.all("script")) == 6  # the page's four, the explorer and its data


def test_svg(result):
    drawings = re.findall("<svg.*?</svg>", text_in(result, "html"), re.DOTALL)
    assert any(POSITIVE in "".join(drawing.itertext()) for drawing in map(fromstring, drawings))


def test_pdf(result):
    text = "".join(pages_of(pdf_of(result))).replace(" ", "")
    for name in (TITLE, POSITIVE, MODEL, SLICE, REASON):
        assert name.replace(" ", "") in text


def test_markdown():
    # Under a Fail the checklist is one row, without the threshold's reason.
    source = text_in(review(level="warning"), "md")
    html = MarkdownIt("commonmark").enable("table").render(source)
    page = Parsed(html.replace("\u2060", ""))
    assert_only_text(page)
    assert not page.all("a") and not page.all("em") and "@team" not in source
    assert "<code>c</code>" not in html


def test_junit(result):
    root = fromstring(text_in(result, "junit"))
    failed = [
        case.get("name") for case in root.iter("testcase") if case.find("failure") is not None
    ]
    assert root.get("name") == TITLE
    assert f"{MODEL}: Recall where “group” is “{SLICE}” at least 0.990" in failed
    assert (root.get("tests"), root.get("failures")) == ("11", "4")  # 4 gate checks and 7 items


def test_terminal(result, capsys):
    print_summary(result, [])
    printed = capsys.readouterr().out
    assert TITLE in printed and MODEL in printed and "\a" not in printed


def test_prose_takes_markdown_but_no_html_image_or_odd_link():
    prose = (
        "# Scope\n**Thin** data, see [the card](https://example.org/card).\n\n"
        '<iframe src="labels.csv"></iframe> ![chart](chart.png) [run](javascript:print())'
    )
    result = result_of(
        from_counts(5, 5, 5, 5),
        document={"limitations": prose},
        acknowledge={"few-examples": prose},
    )
    html = text_in(result, "html")
    page = Parsed(html)
    assert html.count("<strong>Thin</strong>") == html.count("<h4>Scope</h4>") == 2
    assert not page.all("iframe") and not page.all("img")
    links = {link["href"] for link in page.all("a") if not link["href"].startswith("#")}
    assert links == {"https://example.org/card"}
