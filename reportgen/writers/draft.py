"""What every writer is given. Work that several formats share is done once, on first use."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from reportgen.document.blocks import Figure
from reportgen.document.document import Document
from reportgen.result.report import Result

if TYPE_CHECKING:
    from reportgen.writers.canvas import Canvas
    from reportgen.writers.page import HtmlPage


class Draft:
    """A result's document, with its JSON, HTML page and pictures made on demand."""

    def __init__(self, result: Result, templates: Path | None, index: str | None = None) -> None:
        self.document = Document(result)
        self.templates = templates
        self.index = index  # the address of an index to link back to
        self._pictures: dict[str, Canvas] = {}

    @cached_property
    def json(self) -> bytes:
        return self.document.result.to_json()

    @cached_property
    def page(self) -> "HtmlPage":
        from reportgen.writers.page import HtmlPage  # Jinja is slow to import

        return HtmlPage(self.document, self.templates)

    def picture(self, figure: Figure) -> "Canvas":
        from reportgen.writers.pictures import picture_of

        if figure.id not in self._pictures:
            self._pictures[figure.id] = picture_of(figure, self.document.say)
        return self._pictures[figure.id]
