"""`document.word_template`: the organisation's own file, as Word saves it in other languages."""

from io import BytesIO
from zipfile import ZipFile

import docx
import pytest
from docx.enum.section import WD_ORIENT
from docx.enum.style import WD_STYLE_TYPE
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.shared import Mm
from PIL import Image

import reportgen
from reportgen.core.errors import InputError
from reportgen.writers.formats import render
from tests.document.helpers import result_of
from tests.helpers import config_for, simulated

SECRET = "Project Nightjar"
IDS = {
    "en": {},
    "de": {"Normal": "Standard", "Heading1": "berschrift1", "Caption": "Beschriftung"},
    "zh": {"Normal": "a", "Heading1": "1", "Caption": "a3", "BodyText": "a4", "Title": "a5"},
}


@pytest.fixture(scope="module")
def result():
    columns = {"y": [1, 0, 1, 0] * 20, "p": [1, 0, 0, 0] * 20}
    document = {"intended_use": "3. first\n4. second"}
    return result_of(columns, models={"m": {"prediction": "p"}}, document=document)


def saved(file, path, *replacements):
    content = BytesIO()
    file.save(content)
    with ZipFile(content) as source, ZipFile(path, "w") as target:
        for name in source.namelist():
            part = source.read(name)
            for old, new in replacements:
                part = part.replace(old.encode(), new.encode())
            target.writestr(name, part)
    return path


def house_file():
    """A cover, a body that inherits its header, and a landscape annex."""
    file, picture = docx.Document(), BytesIO()
    file.styles["Heading 1"].font.name = "Georgia"
    file.styles.add_style("Note", WD_STYLE_TYPE.CHARACTER)  # the report's is for paragraphs
    file.sections[0].header.paragraphs[0].text = "Model risk, form 12"
    file.core_properties.subject = SECRET
    file.add_comment(file.add_paragraph(SECRET).runs, SECRET)
    file.add_table(1, 1).cell(0, 0).text = SECRET
    Image.new("RGB", (4, 4)).save(picture, "JPEG", comment=SECRET)
    file.add_picture(picture)
    body = file.add_section()
    body.page_width, body.left_margin, body.right_margin = Mm(210), Mm(30), Mm(30)
    body.footer.is_linked_to_previous = False
    body.footer.paragraphs[0].text = "Internal"
    annex = file.add_section()
    annex.orientation, annex.page_width, annex.page_height = WD_ORIENT.LANDSCAPE, Mm(297), Mm(210)
    annex.header.is_linked_to_previous = False
    annex.header.paragraphs[0].text = SECRET
    return file


def written(result, template):
    content = BytesIO(render(result, ["docx"], word_template=template)["docx"])
    return docx.Document(content), ZipFile(content)


def assert_references_hold(word):
    ids = word.styles.element.xpath("w:style/@w:styleId")
    names = [style.name.lower() for style in word.styles]
    assert len(set(ids)) == len(ids) and len(set(names)) == len(names)
    assert set(word.element.xpath("(//w:pStyle | //w:rStyle | //w:tblStyle)/@w:val")) <= set(ids)
    assert set(word.styles.element.xpath("//w:basedOn/@w:val")) <= set(ids)
    lists = word.part.numbering_part.element
    (id,) = set(word.element.xpath("//w:numId/@w:val"))
    (kind,) = lists.xpath(f"w:num[@w:numId = {id}]/w:abstractNumId/@w:val")
    assert lists.xpath(f"w:abstractNum[@w:abstractNumId = {kind}]/w:lvl[1]/w:start/@w:val") == ["3"]
    assert not lists.xpath("w:num/following-sibling::w:abstractNum")


@pytest.mark.parametrize("language", IDS)
def test_its_styles_page_header_and_footer_are_used_and_its_body_is_not(result, tmp_path, language):
    renamed = [
        (f'<w:{tag} w:val="{old}"', f'<w:{tag} w:val="{new}"')
        for old, new in IDS[language].items()
        for tag in ("basedOn", "next", "link", "pStyle")
    ]
    renamed += [(f'styleId="{old}"', f'styleId="{new}"') for old, new in IDS[language].items()]
    word, archive = written(result, saved(house_file(), tmp_path / "bank.docx", *renamed))
    (page,) = word.sections
    assert page.header.paragraphs[0].text == "Model risk, form 12"
    assert [each.text for each in page.footer.paragraphs] == ["Internal"]
    headings = [each for each in word.paragraphs if each.style.name == "Heading 1"]
    assert headings and {each.style.font.name for each in headings} == {"Georgia"}
    for table in word.tables:
        assert sum(column.width for column in table.columns) <= Mm(150.2)
    assert not [name for name in archive.namelist() if SECRET.encode() in archive.read(name)]
    assert_references_hold(word)


def test_a_dotx_with_no_list_and_no_heading_gains_the_reports(result, tmp_path):
    file = docx.Document()
    for style in list(file.styles):
        if style.name != "Normal":
            style.delete()
    (id,) = (k for k, r in file.part.rels.items() if r.reltype == RELATIONSHIP_TYPE.NUMBERING)
    del file.part.rels[id]
    word, _ = written(result, saved(file, tmp_path / "a.dotx", ("document.main", "template.main")))
    assert word.styles["Heading 2"].font.size > docx.shared.Pt(11)  # the size of its body text
    assert "PAGE" in word.sections[0].footer.part.element.xml
    assert_references_hold(word)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (None, "there is no file"),
        (b"\xd0\xcf\x11\xe0", "is no .docx or .dotx file"),
        (("wordprocessingml.document.main", "macroEnabled.main"), "has macros"),
        (("wordprocessingml.document.main", "spreadsheetml.sheet.main"), "is not a Word document"),
        (("</w:body>", ""), "is damaged"),
    ],
)
def test_a_bad_file_is_refused(tmp_path, change, message):
    path = tmp_path / "bank.docx"
    if isinstance(change, bytes):
        path.write_bytes(change)
    elif change:
        saved(docx.Document(), path, change)
    config = config_for(simulated(1, 100), document={"word_template": path})
    with pytest.raises(InputError, match=message):
        reportgen.evaluate(config).write(tmp_path / "out", "docx")
    assert not (tmp_path / "out").exists()
