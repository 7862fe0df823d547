"""Whether a PDF's pages show the result that is attached to it.

Only typesetting them again can confirm them. Where this machine, this version or the templates at
hand cannot give the same pages, they are held to the PDF's own seal and to the result's verdict.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from html import unescape
from io import BytesIO
from pathlib import Path
from typing import Any

from pypdf import PdfReader

from reportgen.app.saved import open_result
from reportgen.config.job import templates_of
from reportgen.config.load import job_from_file
from reportgen.core.errors import InputError, ReportgenError, quoted
from reportgen.result.report import Result
from reportgen.writers.draft import Draft
from reportgen.writers.formats import pdf
from reportgen.writers.pdf.seal import Drawings, Seal, digest, seal_of

FIRST_SEALED_REVISION = 4
MOST_NAMED = 5

# Page 1's headline in every release, with no spaces, and the verdicts that it may stand for.
FAIL, PASS, NONE = frozenset({"fail"}), frozenset({"pass"}), frozenset({"none"})
HEADLINES = {
    r"✕(Fail:|Actionneeded:|未通过：|需要处理：)|Fail:(thegateis|[\d,]+of[\d,]+gate)": FAIL,
    r"✓(Pass:|通过：)|Pass:(thegateis|all[\d,]+gate|nofinding)"
    r"|(?<!未)通过：(门禁已|已达到|没有阻断)": PASS,
    r"Nogateswereset,sothereisno|未设置门禁，因此不判定": NONE,
    r"[✓!](Noalertin|[\dW-]+没有告警|Tolookinto:|需要关注：|\d+alerts?tolookinto|有\d+条告警需要)"
    r"|Stillcollectingthereference|参照期数据仍在积累": PASS | NONE,
}
MEASUREMENT = re.compile(r"\d+\.\d{2,}|\d+\.\d%", re.ASCII)  # and no page's or section's number
MARKUP = re.compile(r"<(style|script)\b.*?</\1>|<[^>]*>", re.DOTALL)


@dataclass(frozen=True)
class PageCheck:
    mismatches: list[str] = field(default_factory=list)
    unconfirmed: str | None = None  # completes "The pages were not confirmed, because …"
    notes: list[str] = field(default_factory=list)


def check_pages(report: Path, attached: bytes, config: Path | None) -> PageCheck:
    """Checks the pages of `report` against `attached`, its report.json."""
    try:
        reader = PdfReader(report)
        seal, drawn = seal_of(reader), Drawings(reader).pages()
    except Exception:  # pypdf meets a damaged file with errors of many kinds
        return PageCheck(["the pages cannot be read"])
    notes = []
    if annotated := pdf.annotated_pages(report):
        notes.append(
            f"annotations or signatures, which are not checked, lie on {_pages(annotated)}"
        )
    result = open_result(report)
    if seal and (broken := [*_against_seal(seal, drawn, attached)]):
        return PageCheck([*broken, *_other_verdict(reader, result, seal)], notes=notes)
    if seal is None and result.provenance.methods_revision < FIRST_SEALED_REVISION:
        found = PageCheck(unconfirmed="an earlier release made them. Only the verdict was read")
    else:
        draft = Draft(result, _templates(seal, result, config), saved_json=attached)
        found = _against_typeset(reader, drawn, seal, draft)
    mismatches = found.mismatches
    if found.unconfirmed or mismatches:
        mismatches = [*mismatches, *_other_verdict(reader, result, seal)]
    return PageCheck(mismatches, found.unconfirmed, [*found.notes, *notes])


def _against_seal(seal: Seal, drawn: list[str], attached: bytes) -> Iterator[str]:
    if seal.result != digest(attached):
        yield "the pages were made from another report.json than the attached one"
    yield from _differences(drawn, seal.pages, "as reportgen wrote it")


def _differences(drawn: list[str], due: list[str], how: str) -> Iterator[str]:
    if len(drawn) != len(due):
        yield f"the PDF has {len(drawn)} pages, and {len(due)} were written"
    for number, page in enumerate(drawn, 1):
        if page not in due:
            yield f"page {number} is not {how}"
        elif len(drawn) == len(due) and page != due[number - 1]:
            yield f"page {number} was written as page {due.index(page) + 1}"


def _templates(seal: Seal | None, result: Result, config: Path | None) -> Path | None:
    """The folder of the user's templates that the PDF was made with, if its config is at hand.

    Only a config says which templates are run, since a report may come from anyone.
    """
    path = config or Path(Path(result.provenance.config_file or "").name)
    if not (seal and seal.has_templates and path.is_file()):
        return None
    try:
        return templates_of(job_from_file(path))
    except InputError:
        return None


def _against_typeset(reader: Any, drawn: list[str], seal: Seal | None, draft: Draft) -> PageCheck:
    try:
        html = draft.page.html("paper")
    except InputError as error:
        return PageCheck(unconfirmed=f"the config's templates fail: {str(error).rstrip('.')}")
    own, why = pdf.making_of(draft, html), None
    if seal is None or seal.html == own.html:
        try:
            again = PdfReader(BytesIO(pdf.write(draft)))
        except ReportgenError as error:
            why = f"no PDF can be made here: {str(error).partition('. ')[0]}"
        else:
            own_seal, fonts = seal_of(again), Drawings(again).fonts()
            assert own_seal
            if drawn == own_seal.pages:
                return PageCheck()
            if seal is None:
                return PageCheck(["the PDF has lost its seal, and its pages are not the result's"])
            if seal.typesetter == own_seal.typesetter and fonts <= Drawings(reader).fonts():
                return PageCheck([*_differences(drawn, own_seal.pages, "what the result gives")])
            why = "they were set with other fonts or libraries than this machine's"
    foreign = list(_foreign_numbers(reader, html))
    if seal and seal.html != own.html:
        why = "another version of reportgen made them"
        if seal.has_templates:
            why = "their templates are not at hand. Name the config that has them with --config"
        if seal.has_templates or seal.program != own.program:  # it may well show more
            return PageCheck(unconfirmed=why, notes=foreign[:MOST_NAMED])
    return PageCheck(foreign, why)


def _foreign_numbers(reader: Any, html: str) -> Iterator[str]:
    """Names the numbers that the HTML lacks. No font or line break could add one."""
    due = "".join(unescape(MARKUP.sub("", html)).split())
    for number, page in enumerate(reader.pages, 1):
        shown = dict.fromkeys(found for text in _texts(page) for found in MEASUREMENT.findall(text))
        if foreign := [each for each in shown if each not in due]:
            named = ", ".join(foreign[:MOST_NAMED])
            yield f"page {number} shows {named}, which the result does not give here"


def _texts(page: Any) -> list[str]:
    texts: list[str] = []
    page.extract_text(visitor_text=lambda text, *_: texts.append(text))
    return texts


def _other_verdict(reader: Any, result: Result, seal: Seal | None) -> Iterator[str]:
    """Says so if page 1 shows another verdict than the result's, or is another page."""
    if not reader.pages:
        yield "the PDF has no page"
        return
    first, last = (reader.pages[at].extract_text() for at in (0, -1))
    text, authors = "".join(first.split()), "".join(result.config.model_dump_json().split())
    shown = [
        (found[0], verdicts)
        for pattern, verdicts in HEADLINES.items()
        for found in re.finditer(pattern, text)
        if found[0] not in authors
    ]
    if other := next((words for words, verdicts in shown if result.verdict not in verdicts), None):
        yield f"page 1 shows {quoted(other)}, but the attached verdict is {result.verdict}"
    # A user's templates may word the verdict otherwise, or start with a cover.
    has_templates = seal.has_templates if seal else result.config.document.templates
    is_numbered = re.search(r"\d+ / \d+\s*$", last)
    if is_numbered and not (shown or has_templates or re.search(r"(?<!\d)1 / \d+\s*$", first)):
        yield f"page 1 is not the report's, whose verdict is {result.verdict}"


def _pages(numbers: Iterable[int]) -> str:
    listed = list(map(str, numbers))
    return f"page{'s' * (len(listed) > 1)} {', '.join(listed)}"
