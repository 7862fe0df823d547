"""Text that leads to its evidence. It is a `str`, so it fits any cell, term, note or sentence."""

from collections.abc import Container, Iterator

from reportgen.document.locale import Sentences


class Link(Sentences):
    """Text that leads to a section or a block. A format without links writes it as any text."""

    targets: tuple[str, ...]  # ids, best first, since a report may leave any of them out

    def target_among(self, ids: Container[str]) -> str | None:
        """The id that the link leads to in a document with these ids; None if it has no target."""
        return next((target for target in self.targets if target in ids), None)


def linked(text: str, *targets: str) -> Link:
    """The text, leading to the first of these ids that the document has."""
    link = Link(text)
    link.parts, link.targets = [text], targets
    return link


def runs(text: str) -> Iterator[str]:
    """The pieces of a text in order. Each is either a whole `Link` or holds none."""
    if isinstance(text, Sentences) and not isinstance(text, Link):
        for part in text.parts:
            yield from runs(part)
    else:
        yield text
