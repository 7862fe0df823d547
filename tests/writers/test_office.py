"""The Word file, the workbook and the figures, read back without the programs that open them."""

import re
from io import BytesIO
from xml.etree.ElementTree import fromstring
from zipfile import ZipFile

import docx
import numpy as np
import openpyxl
import pytest
from PIL import Image

from reportgen.app.saved import open_result
from reportgen.core.errors import MachineError
from reportgen.document.blocks import Figure, Table, walk
from reportgen.document.document import Document
from reportgen.writers.charts.canvas import families_for
from reportgen.writers.formats import render
from reportgen.writers.formats.xlsx import sheet_name
from tests.document import test_monitoring_story as story
from tests.document.helpers import result_of
from tests.helpers import ROOT, blurred, simulated

TITLE = 'A <b> & "c" </w:t>'
MODEL = "$x^2$ <i> `c`"
GROUPS = ["=1+1", "0.5", "<r><t>x</t></r>", "bell\a", "http://127.0.0.1/"]
PROSE = "For **triage** <u>only</u>.\n\n3. first\n4. second\n\n[Policy](mailto:a?b&c)"
W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"


@pytest.fixture(scope="module")
def result():
    columns = simulated(1, 500)
    columns |= {"y": np.where(columns["y"], "007", "1"), "old": blurred(columns["s"], 1)}
    return result_of(
        columns | {"group": GROUPS * 100},
        title=TITLE,
        positive_label="007",
        models={"old": {"score": "old"}, MODEL: {"score": "s"}},
        slices=["group"],
        document={
            "intended_use": PROSE,
            "author": "Risk",
            "notes": {"curves": "They cross."},
            "sections": "all",
        },
    )


@pytest.fixture(scope="module")
def files(result):
    return render(result, ["docx", "xlsx", "figures"])


@pytest.fixture(scope="module")
def word(files):
    return docx.Document(BytesIO(files["docx"]))


@pytest.fixture(scope="module")
def book(files):
    return openpyxl.load_workbook(BytesIO(files["xlsx"]))


def blocks_of(result, kind):
    sections = Document(result).sections
    return [b for section in sections for b in walk(section.blocks) if isinstance(b, kind)]


def text_of(word):
    return "".join(word.element.xpath("//w:t/text()"))


def sheet_with(book, *heads):
    """The rows of the first sheet with these heads, by their first cell."""
    for first, *rows in (list(sheet.values) for sheet in book):
        if set(heads) <= set(first):
            return {row[0]: dict(zip(first, row, strict=True)) for row in rows}
    raise AssertionError(heads)


def test_word_has_a_heading_for_each_section_but_the_explorer(result, word):
    sections = [s for s in Document(result).sections if s.heading and s.id != "explorer"]
    headings = [each.text for each in word.paragraphs if each.style.name == "Heading 1"]
    assert [text.split(" · ")[0] for text in headings] == [s.heading.text for s in sections]


def test_word_has_every_table_and_numbers_every_figure(result, word):
    text, figures = text_of(word), blocks_of(result, Figure)
    tables = [*blocks_of(result, Table), *(each.table for each in figures if each.table)]
    assert all(cell.text in text for table in tables for row in table.rows for cell in row)
    for number, figure in enumerate(figures, 1):
        assert f"Figure {number}\u2002{figure.title}." in text
    with_header = word.element.xpath("//w:tbl[w:tr[1]/w:trPr/w:tblHeader]")
    assert len(with_header) == len(tables) + sum(bool(each.matrix) for each in figures)
    described = word.element.xpath("//wp:docPr[@descr != '']")
    assert len(described) == sum(bool(each.panels) for each in figures)


def test_word_refers_to_no_missing_bookmark_or_style(word):
    bookmarks = word.element.xpath("//w:bookmarkStart/@w:name")
    assert len(set(bookmarks)) == len(bookmarks) and max(map(len, bookmarks)) <= 40
    assert set(word.element.xpath("//w:hyperlink/@w:anchor")) <= set(bookmarks)
    assert word.element.xpath("//w:tbl//w:hyperlink[@w:anchor]")
    used = word.element.xpath("(//w:pStyle | //w:rStyle | //w:tblStyle)/@w:val")
    assert set(used) <= {style.style_id for style in word.styles}
    assert not word.element.xpath("//w:tc[not(*[last()][self::w:p])]")  # Word would refuse it


def test_word_keeps_names_as_text_and_applies_the_authors_markdown(word):
    for text in (TITLE, MODEL, GROUPS[2], "bell\\x07", "<u>only</u>", "author’s noteThey cross."):
        assert text in text_of(word)
    assert (word.core_properties.title, word.core_properties.author) == (TITLE, "Risk")
    assert word.element.xpath("//w:r[w:rPr/w:b][w:t = 'triage']")
    assert len(word.element.xpath("//w:p[w:pPr/w:numPr]")) == 2
    addresses = [link.address for each in word.paragraphs for link in each.hyperlinks]
    assert list(filter(None, addresses)) == ["mailto:a?b&c"]


def test_the_workbook_has_a_listed_sheet_for_each_table_and_matrix(result, book):
    figures = [each for each in blocks_of(result, Figure) if not each.panels]
    assert len(book.sheetnames) == 1 + len(blocks_of(result, Table)) + len(figures)
    assert [row[0] for row in book["Contents"].values][4:] == book.sheetnames[1:]


def test_numbers_are_unrounded_and_intervals_have_columns(result, book):
    auc = result.models["old"].metrics["roc_auc"]
    row = sheet_with(book, "old · baseline", "old · baseline · low")["ROC AUC"]
    found = [row[f"old · baseline{end}"] for end in ("", " · low", " · high")]
    assert found == pytest.approx([auc.value, auc.low, auc.high], abs=1e-14)


def test_names_that_look_like_numbers_or_formulas_stay_text(result, book):
    balance = sheet_with(book, "Class", "Rows", "Share")
    for label in ("007", "1"):
        assert balance[label]["Rows"] == result.data.counts[label]
        assert balance[label]["Share"] == pytest.approx(result.data.counts[label] / 500)
    cells = [cell for sheet in book for row in sheet.iter_rows() for cell in row]
    assert not [cell for cell in cells if cell.data_type == "f"]
    assert {*GROUPS[:3], "bell\\x07", GROUPS[4]} <= {cell.value for cell in cells}
    assert {cell.parent.title for cell in cells if cell.hyperlink} == {"Contents"}


def test_the_matrix_is_counts(result, book):
    confusion, rows = result.models["old"].confusion, []
    for sheet in book:
        if "old" in sheet.title and "Predicted" in sheet["A1"].value:
            rows = [list(row) for row in sheet.iter_rows(max_row=3, values_only=True)]
    assert rows[0][1:] == [row[0] for row in rows[1:]] == list(confusion.labels)
    assert [row[1:] for row in rows[1:]] == confusion.matrix


def test_sheet_names_are_what_excel_allows():
    assert sheet_name(3, "a/b: [c]*?\\ 'd'") == "3 a b c d"
    assert sheet_name(12, "😀" * 40) == "12 " + "😀" * 14


def test_each_figure_is_an_svg_and_a_png_of_300_dpi(result, files):
    svgs = [name for name in files if name.endswith(".svg")]
    assert len(svgs) == len(blocks_of(result, Figure))
    for name in svgs:
        image = Image.open(BytesIO(files[name.removesuffix("svg") + "png"]))
        points = float(fromstring(files[name]).get("width").removesuffix("pt"))
        assert image.info["dpi"] == pytest.approx((300, 300), abs=0.01)
        assert image.width == pytest.approx(points * 300 / 72, abs=1)
        assert name.removeprefix("figures/") in files["figures/captions.txt"].decode()


def test_figures_hold_their_legends_and_counts_as_text(result, files):
    def texts(name):
        drawn = fromstring(files[f"figures/{name}.svg"])
        return [each.text for each in drawn.iter("{http://www.w3.org/2000/svg}text")]

    for name in ("roc", "summary-roc"):
        assert any(MODEL in text for text in texts(name))
    counts = [f"{count:.0f}" for row in result.models["old"].confusion.matrix for count in row]
    assert {"007", "Predicted", *counts} <= set(texts("errors-matrix--old"))


def test_a_character_that_no_font_has_is_refused():
    with pytest.raises(MachineError, match="U\\+13080"):
        families_for("eye \U00013080")


@pytest.mark.parametrize("name", ["many", "monitor"])
def test_stored_reports_in_chinese(name):
    stored = open_result(ROOT / "tests" / "stored" / "1" / f"{name}.json")
    config = stored.config.model_copy(update={"language": "zh"})
    files = render(stored.model_copy(update={"config": config}), ["docx", "xlsx"])
    assert re.search("图 1", text_of(docx.Document(BytesIO(files["docx"]))))
    styles = fromstring(ZipFile(BytesIO(files["docx"])).read("word/styles.xml"))
    assert styles.find(f".//{W}rFonts").get(f"{W}eastAsia") == "Microsoft YaHei"
    assert openpyxl.load_workbook(BytesIO(files["xlsx"])).sheetnames[:2] == ["目录", "1 主要结果"]


def test_a_matrix_of_many_classes_has_zeros_for_its_dots():
    labels = list("aabbcc")
    columns = {"y": labels, "p": labels}
    result = result_of(columns, positive_label=None, models={"m": {"prediction": "p"}})
    sheets = openpyxl.load_workbook(BytesIO(render(result, ["xlsx"])["xlsx"]))
    assert list(sheet_with(sheets, "a", "b", "c")["a"].values()) == ["a", 2, 0, 0]


def test_a_monitoring_workbook_keeps_the_marks_and_the_usual_ranges():
    result = story.result_of([*story.healthy(10), story.dead_in_b(10)])
    sheets = openpyxl.load_workbook(BytesIO(render(result, ["xlsx"])["xlsx"]))
    reference = "Reference · 2026-01-05 to 02-15"  # the first six weeks
    row = sheet_with(sheets, f"{reference} · low")["Row count"]
    assert row[f"{reference} · low"] < row[reference] < row[f"{reference} · high"]
    periods = sheet_with(sheets, "Alerts · status")
    assert periods[result.monitor.current]["Alerts · status"] == "alert"
