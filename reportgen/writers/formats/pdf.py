"""report.pdf: the page as it is laid out for paper, with report.json attached."""

import logging
from functools import cache
from pathlib import Path

from reportgen.core.errors import InputError, MachineError, quoted
from reportgen.writers.draft import Draft
from reportgen.writers.formats import JSON_MARK, OutputFormat
from reportgen.writers.pdf.seal import Making, digest
from reportgen.writers.pdf.typesetter import call
from reportgen.writers.pdf.typesetting import Attachment, Typeset, font_package, front_fits, typeset

# Reads back the result that is attached to a PDF report.

ATTACHMENT_NAME = "report.json"


def attached_result(path: Path) -> bytes:
    """The bytes of the report.json that is attached to the PDF."""
    from pypdf import PdfReader

    logging.getLogger("pypdf").addHandler(logging.NullHandler())
    name = quoted(path.name)
    try:
        attached = PdfReader(path).attachments.get(ATTACHMENT_NAME)
    except OSError as error:
        raise InputError(f"{name} cannot be read: {error.strerror}.") from None
    except Exception:  # pypdf meets a damaged file with errors of many kinds
        raise InputError(f"{name} is damaged, or is no PDF. Use the original file.") from None
    if not attached:
        raise InputError(
            f"{name} has no {ATTACHMENT_NAME} attached. Use the PDF as reportgen wrote it: "
            "printing it to a new PDF drops the attachment."
        )
    return attached[0]


def annotated_pages(path: Path) -> list[int]:
    """The numbers of the pages that bear a comment, a stamp or a signature. Links are our own."""
    from pypdf import PdfReader

    try:
        return [
            number
            for number, page in enumerate(PdfReader(path).pages, 1)
            if any(each.get_object().get("/Subtype") != "/Link" for each in page.annotations or ())
        ]
    except Exception:  # as above
        raise InputError(f"{quoted(path.name)} is damaged. Use the original file.") from None


FORMAT = OutputFormat("report.pdf", JSON_MARK)
MOST_SQUEEZE = 3


def write(draft: Draft) -> bytes:
    html, document = draft.page.html("paper"), draft.document
    description, created = document.say("appendix.attachment"), document.result.provenance.created
    attachment = Attachment(ATTACHMENT_NAME, str(description), created, draft.attached_json)
    making = making_of(draft, html)
    done = call(typeset, html, attachment, making, only_if_front_fits=True)
    done = done or call(typeset, _squeezed(draft), attachment, making, only_if_front_fits=False)
    assert done is not None
    _refuse_flaws(done, draft)
    return done.pdf


def making_of(draft: Draft, html: str) -> Making:
    """What the seal says of a PDF of this draft, whose HTML for paper is `html`."""
    return Making(
        digest(draft.attached_json), digest(html.encode()), _program(), bool(draft.templates)
    )


@cache
def _program() -> str:
    """The digest of reportgen's own files. One version number can stand for many commits."""
    root = Path(__file__).parents[2]
    paths = (p for p in root.rglob("*.*") if p.suffix in (".py", ".j2", ".css", ".yaml"))
    return digest(b"".join(path.read_bytes() for path in sorted(paths)))


def _squeezed(draft: Draft) -> str:
    """The HTML for paper, with the summary shrunk just enough to fit on one page."""
    for squeeze in range(1, MOST_SQUEEZE):
        if call(front_fits, html := draft.page.html("paper", squeeze)):
            return html
    return draft.page.html("paper", MOST_SQUEEZE)


def _refuse_flaws(done: Typeset, draft: Draft) -> None:
    if missing := done.missing_characters:
        shown = ", ".join(f"{quoted(c)} (U+{ord(c):04X})" for c in missing[:5])
        packages = " ".join(dict.fromkeys(map(font_package, missing)))
        raise MachineError(
            f"No installed font has {shown}, so the PDF would show boxes. On Debian or Ubuntu: "
            f"apt install {packages}. Elsewhere, install the fonts of that name. "
            "The other formats work without them: --format html,json."
        )
    if done.failed_images:
        problem = quoted(done.failed_images[0], 160)
        if draft.templates or draft.document.result.logo:
            raise InputError(f"The logo or a template could not be drawn: {problem}. Check it.")
        raise RuntimeError(f"A figure could not be drawn: {problem}")
