"""The Word file's styles and numbering. Changing a style in Word restyles the whole report."""

from docx.oxml.ns import nsdecls

from reportgen.document.blocks import STATUS_HUES
from reportgen.document.chart import GREY, INK, RED, SLATE, accent_for_text
from reportgen.writers.word.markup import KEEP_WITH_NEXT, aligned, hex_of, twips

GREEN, AMBER = "#17693a", "#8a5a00"
STATUS_COLOURS = {
    status: {"green": GREEN, "yellow": AMBER, "red": RED}[hue]
    for status, hue in STATUS_HUES.items()
}
HEADING_NUMBERS, BULLETS = 1, 2  # ids of numberings; the author's numbered lists follow
EAST_ASIAN = 'w:eastAsia="Microsoft YaHei"'
MONOSPACE = f'<w:rFonts w:ascii="Consolas" w:hAnsi="Consolas" {EAST_ASIAN}/>'
SHADED = '<w:shd w:val="clear" w:color="auto" w:fill="F3F5F8"/>'
BODY_SIZE, TABLE_SIZE = 9.5, 8.0
BLANK_STYLES = (
    f"<w:styles {nsdecls('w')}><w:docDefaults><w:rPrDefault><w:rPr>"
    f'<w:rFonts w:ascii="Arial" w:hAnsi="Arial" w:cs="Arial" {EAST_ASIAN}/>'
    f'<w:sz w:val="{round(BODY_SIZE * 2)}"/><w:lang w:val="en-GB" w:eastAsia="zh-CN"/>'
    "</w:rPr></w:rPrDefault></w:docDefaults>"
    '<w:style w:type="paragraph" w:default="1" w:styleId="Normal">'
    '<w:name w:val="Normal"/><w:qFormat/></w:style></w:styles>'
)
# A template's Normal may indent, justify and hyphenate, or fix a line height that crops a picture.
PLAIN = (
    '<w:suppressAutoHyphens/><w:wordWrap/><w:snapToGrid w:val="0"/>'
    '<w:spacing w:before="0" w:after="0" w:line="240" w:lineRule="auto"/>'
    '<w:ind w:firstLineChars="0" w:firstLine="0"/><w:jc w:val="left"/>'
)
PARENTS = {"Plain": "Normal", "BodyText": "Normal", "TOCHeading": "Heading1"}  # else Plain


def styles(accent: str, body_size: float, *, has_caption: bool) -> str:
    """The report's styles, for a file with text of that size, and perhaps its own captions."""
    paragraphs, parents = _paragraph_styles(accent, body_size / BODY_SIZE), dict(PARENTS)
    if has_caption:
        paragraphs["TableCaption"] = ("Table Caption", KEEP_WITH_NEXT + _spacing(8, 3), "")
        parents["TableCaption"] = "Caption"
    return "".join(
        [
            f"<w:styles {nsdecls('w')}>",
            *(
                _paragraph_style(id, parents.get(id, "Plain"), *parts)
                for id, parts in paragraphs.items()
            ),
            *_character_styles(accent_for_text(accent)),
            *_table_styles(),
            "</w:styles>",
        ]
    )


def _paragraph_styles(accent: str, scale: float) -> dict[str, tuple[str, str, str]]:
    """By id: the name, the paragraph's properties and the font's. Headings grow with `scale`."""
    keep = KEEP_WITH_NEXT
    rule = f"<w:pBdr>{_border('bottom', accent, 8, space=2)}</w:pBdr>"
    bar = f"<w:pBdr>{_border('left', GREY, 24, space=6)}</w:pBdr>"
    numbered = f'<w:numPr><w:numId w:val="{HEADING_NUMBERS}"/></w:numPr>'
    # Word knows its own styles by these names, in any language.
    return {
        "Plain": ("Report Plain", PLAIN, ""),
        "BodyText": ("Body Text", _spacing(0, 5), ""),
        "Title": ("Title", keep + rule + _spacing(0, 4), _font(18 * scale, bold=True)),
        "Subtitle": ("Subtitle", _spacing(0, 8), _font(8.5, SLATE)),
        "Heading1": (
            "heading 1",
            keep + numbered + rule + _spacing(18, 6) + _level(0),
            _font(13 * scale, bold=True),
        ),
        "Heading2": (
            "heading 2",
            keep + _spacing(10, 3) + _level(1),
            _font(10.5 * scale, bold=True),
        ),
        "Heading3": ("heading 3", keep + _spacing(8, 3) + _level(2), _font(9.5 * scale, bold=True)),
        "TOCHeading": (
            "TOC Heading",
            '<w:numPr><w:numId w:val="0"/></w:numPr><w:ind w:left="0" w:firstLine="0"/>'
            + _level(9),
            "",
        ),
        "TOC1": ("toc 1", _spacing(0, 2), ""),
        "Caption": ("caption", "<w:keepLines/>" + _spacing(3, 8), _font(8, SLATE)),
        "Header": ("header", aligned("right"), _font(8, SLATE)),
        "Footer": ("footer", aligned("right"), _font(8, SLATE)),
        "ListParagraph": ("List Paragraph", _spacing(0, 3), ""),
        "Quote": ("Quote", bar + _spacing(0, 5) + '<w:ind w:left="240"/>', ""),
        "TableCaption": ("Table Caption", keep + _spacing(8, 3), _font(9.5, bold=True)),
        "TableText": ("Table Text", _line(10.5), _font(TABLE_SIZE)),
        "TableHead": ("Table Head", keep + _line(10.5), _font(TABLE_SIZE, bold=True)),
        "TableDetail": ("Table Detail", _line(9), _font(7, SLATE)),
        "TableSmall": ("Table Small", _line(8.5), _font(6.5)),
        "AfterTable": ("After Table", _line(6), _font(2)),
        "Picture": ("Picture", _spacing(4, 0), ""),
        "Note": ("Note", _spacing(3, 6), _font(8, SLATE)),
        "Term": ("Term", _spacing(0, 3) + '<w:ind w:left="240" w:hanging="240"/>', ""),
        "Verdict": ("Verdict", keep + _spacing(4, 2), _font(12 * scale, bold=True)),
        "CodeBlock": ("Code Block", SHADED + _spacing(2, 6), MONOSPACE + _font(8)),
    }


def _character_styles(text_accent: str) -> list[str]:
    characters = {
        "Strong": "<w:b/>",
        "Hyperlink": f'<w:color w:val="{hex_of(text_accent)}"/>',
        # A link to evidence keeps the colour of its sentence, which may tell a status.
        "Evidence": f'<w:u w:val="single" w:color="{hex_of(GREY)}"/>',
        "Label": f'<w:b/><w:color w:val="{hex_of(text_accent)}"/>',
        "Aside": f'<w:color w:val="{hex_of(SLATE)}"/>',
        "Code": MONOSPACE,
    }
    return [_character_style(id, font) for id, font in characters.items()]


def _table_styles() -> list[str]:
    lines = _border("bottom", GREY, 4) + _border("insideH", "#dde2e8", 4)
    gaps = _border("insideH", "#ffffff", 8) + _border("insideV", "#ffffff", 8)
    head_rule = (
        '<w:tblStylePr w:type="firstRow"><w:tcPr>'
        f"<w:tcBorders>{_border('bottom', INK, 6)}</w:tcBorders></w:tcPr></w:tblStylePr>"
    )
    return [
        _table_style("ReportTable", lines, 3, head_rule),
        _table_style("Matrix", gaps, 1),
        _table_style("Layout", "", 4),
        _table_style("VerdictBox", _border("left", SLATE, 24), 8),
    ]


def numbering(list_starts: list[int]) -> str:
    """The part numbering.xml, with a numbering for each list that starts at one of these."""
    heading = (
        '<w:lvl w:ilvl="0"><w:start w:val="1"/><w:numFmt w:val="decimal"/>'
        '<w:pStyle w:val="Heading1"/><w:lvlText w:val="%1"/>'
        '<w:pPr><w:ind w:left="440" w:hanging="440"/></w:pPr></w:lvl>'
    )
    kinds = list(enumerate([heading, _list_levels(None), *map(_list_levels, list_starts)], 1))
    return "".join(
        [
            f"<w:numbering {nsdecls('w')}>",
            *(f'<w:abstractNum w:abstractNumId="{n}">{kind}</w:abstractNum>' for n, kind in kinds),
            *(f'<w:num w:numId="{n}"><w:abstractNumId w:val="{n}"/></w:num>' for n, _ in kinds),
            "</w:numbering>",
        ]
    )


def _list_levels(start: int | None) -> str:
    return "".join(
        f'<w:lvl w:ilvl="{level}"><w:start w:val="{start or 0}"/>'
        f'<w:numFmt w:val="{"bullet" if start is None else "decimal"}"/>'
        f'<w:lvlText w:val="{"•" if start is None else f"%{level + 1}."}"/>'
        f'<w:pPr><w:ind w:left="{360 * (level + 1)}" w:hanging="300"/></w:pPr></w:lvl>'
        for level in range(9)
    )


def _paragraph_style(id: str, parent: str, name: str, layout: str, font: str) -> str:
    return (
        f'<w:style w:type="paragraph" w:styleId="{id}"><w:name w:val="{name}"/>'
        f'<w:basedOn w:val="{parent}"/><w:next w:val="BodyText"/><w:qFormat/>'
        f"<w:pPr>{layout}</w:pPr><w:rPr>{font}</w:rPr></w:style>"
    )


def _character_style(id: str, font: str) -> str:
    return (
        f'<w:style w:type="character" w:styleId="{id}"><w:name w:val="{id}"/>'
        f"<w:rPr>{font}</w:rPr></w:style>"
    )


def _table_style(id: str, borders: str, padding: float, special_rows: str = "") -> str:
    sides = {"top": 1.5, "left": padding, "bottom": 1.5, "right": padding}
    margins = "".join(f'<w:{side} w:w="{twips(w)}" w:type="dxa"/>' for side, w in sides.items())
    return (
        f'<w:style w:type="table" w:styleId="{id}"><w:name w:val="{id}"/><w:tblPr>'
        f"<w:tblBorders>{borders}</w:tblBorders><w:tblCellMar>{margins}</w:tblCellMar>"
        f"</w:tblPr>{special_rows}</w:style>"
    )


def _font(points: float, colour: str = "", *, bold: bool = False) -> str:
    coloured = f'<w:color w:val="{hex_of(colour)}"/>' if colour else ""
    return f'{"<w:b/>" * bold}{coloured}<w:sz w:val="{round(points * 2)}"/>'


def _spacing(before: float, after: float) -> str:
    return f'<w:spacing w:before="{twips(before)}" w:after="{twips(after)}"/>'


def _line(height: float) -> str:
    """A fixed height, since East Asian fonts ask for far taller lines than they need."""
    return f'<w:spacing w:line="{twips(height)}" w:lineRule="exact"/>'


def _level(level: int) -> str:
    return f'<w:outlineLvl w:val="{level}"/>'


def _border(side: str, colour: str, eighths: int, space: int = 0) -> str:
    return (
        f'<w:{side} w:val="single" w:sz="{eighths}" w:space="{space}" w:color="{hex_of(colour)}"/>'
    )
