"""What every writer is given. Work that several formats share is done once, on first use."""

from functools import cached_property
from html import escape
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from reportgen.document.document import Document
from reportgen.result.report import Result
from reportgen.writers.formats import COMMENT_MARK

if TYPE_CHECKING:
    from reportgen.writers.page import HtmlPage


class Draft:
    """A result's document, with its JSON and HTML page made on demand."""

    def __init__(
        self,
        result: Result,
        templates: Path | None,
        index: str | None = None,
        *,
        saved_json: bytes | None = None,
        word_template: Path | None = None,
    ) -> None:
        self.document = Document(result)
        self.templates, self.word_template = templates, word_template
        self.index = index  # the address of an index to link back to
        self._saved_json = saved_json

    @cached_property
    def json(self) -> bytes:
        return self.document.result.to_json()

    @property
    def attached_json(self) -> bytes:
        """What a PDF carries. A saved report stays as written: today's defaults are no claims."""
        return self._saved_json or self.json

    @cached_property
    def page(self) -> "HtmlPage":
        from reportgen.writers.page import HtmlPage  # Jinja is slow to import

        return HtmlPage(self.document, self.templates)


# What the Word and Excel files share: each is a zip archive.


def repacked(content: bytes) -> bytes:
    """The archive with no time of writing, and marked as ours.

    The mark is the archive's comment, which an editor drops on saving: the file is then the user's.
    """
    packed = BytesIO()
    with ZipFile(BytesIO(content)) as source, ZipFile(packed, "w") as target:
        for name in source.namelist():
            target.writestr(ZipInfo(name), source.read(name), ZIP_DEFLATED)
        target.comment = COMMENT_MARK
    return packed.getvalue()


# The report inside a notebook.


def inline_html(result: Result, templates: Path | None) -> str:
    """The HTML report in an `<iframe>`, which keeps its styles and the notebook's apart."""
    draft = Draft(result, templates)
    # Without this base, a link to a section would load the notebook itself into the frame.
    page = draft.page.html("screen")
    page = page.replace("<head>", '<head><base href="about:srcdoc">', 1)
    title = escape(draft.document.title)
    return (
        f'<iframe title="{title}" sandbox="allow-scripts" srcdoc="{escape(page)}" '
        'style="width:100%;height:56rem;border:1px solid #dde2e7;background:#fff"></iframe>'
    )
