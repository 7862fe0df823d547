"""The seal in a PDF: a digest of what each page draws, and of what the pages were made from.

Annotations and signatures lie outside a page's content, and change no digest. The seal is no proof
by itself, since anyone can write another: `verify` also typesets the pages again.
"""

import json
import re
from dataclasses import asdict, dataclass
from hashlib import sha256
from io import BytesIO
from typing import Any

SEAL_KEY = "ReportgenSeal"  # in the document's catalog
ROOM, ROOM_PER_PAGE = 1024, 70
BLANK = b"reportgen seal"
CHECKSUM = re.compile(
    rb'"checksum": "([0-9a-f]{64})"'
)  # of the whole file, with zeros in its place
NO_CHECKSUM = "0" * 64
NAME = re.compile(rb"/[^\s/\[\]<>()]+")
NOT_DRAWN = {"/Length", "/Parent", "/StructParent", "/StructParents", "/Metadata", "/Resources"}


@dataclass(frozen=True)
class Making:
    """What a PDF's pages were made from."""

    result: str  # the digest of the attached report.json
    html: str  # that of the HTML for paper, which no font changes
    program: str  # that of reportgen's own files
    has_templates: bool


@dataclass(frozen=True)
class Seal(Making):
    typesetter: str  # the libraries that laid the pages out
    pages: list[str]


def digest(content: bytes) -> str:
    return sha256(content).hexdigest()


def blank_seal(pages: int) -> bytes:
    """Holds the seal's place in the file, so that filling it in moves no other byte."""
    return BLANK.ljust(ROOM + ROOM_PER_PAGE * pages)


def sealed(pdf: bytes, making: Making, typesetter: str) -> bytes:
    """The PDF with its blank seal filled in."""
    from pypdf import PdfReader

    pages = Drawings(PdfReader(BytesIO(pdf))).pages()
    seal, blank = Seal(**asdict(making), typesetter=typesetter, pages=pages), blank_seal(len(pages))
    text = json.dumps(asdict(seal) | {"checksum": NO_CHECKSUM}).encode().ljust(len(blank))
    checksum = digest(pdf.replace(blank, text, 1))
    return pdf.replace(blank, text.replace(NO_CHECKSUM.encode(), checksum.encode()), 1)


def is_untouched(pdf: bytes) -> bool:
    """Whether no byte has changed since it was sealed. This is far quicker than parsing it."""
    found = CHECKSUM.search(pdf)
    if found is None:
        return False
    return digest(pdf.replace(found[1], NO_CHECKSUM.encode(), 1)) == found[1].decode()


def seal_of(reader: Any) -> Seal | None:
    """The seal of the PDF that pypdf has opened; None if it has none that this version can read."""
    try:
        stored = json.loads(reader.root_object[f"/{SEAL_KEY}"].get_data())
        return Seal(**{name: stored[name] for name in Seal.__dataclass_fields__})
    except (KeyError, ValueError, TypeError, AttributeError):
        return None


class Drawings:
    """Digests of what a PDF draws, which stay the same when a tool renumbers or recompresses it."""

    def __init__(self, reader: Any) -> None:
        self._reader = reader
        self._known: dict[int, str] = {}

    def pages(self) -> list[str]:
        """For each page: its content, the fonts and pictures that it uses, and its visible area."""
        return [self._page(page) for page in self._reader.pages]

    def fonts(self) -> set[str]:
        """For each font: its outlines, widths and characters."""
        tables = (_entry(_entry(page, "/Resources"), "/Font") for page in self._reader.pages)
        return {self._of(font) for table in tables for font in table.values()}

    def _page(self, page: Any) -> str:
        contents = _entry(page, "/Contents")
        streams = contents if isinstance(contents, list) else [contents] if contents else []
        content = b" ".join(each.get_object().get_data() for each in streams)
        frame = [page.mediabox, page.cropbox, page.rotation, page.user_unit, _entry(page, "/Group")]
        return self._of([frame, self._content(content, _entry(page, "/Resources"))])

    def _content(self, content: bytes, resources: Any) -> str:
        # Some tools wrap a page's content in q … Q when they annotate it.
        operations = b" ".join(content.split()).lstrip(b"q ").rstrip(b"Q ")
        names = {name.decode("latin-1") for name in set(NAME.findall(content))}
        used = {
            f"{kind}{name}": entry
            for kind in resources
            if isinstance(table := _entry(resources, kind), dict)
            for name, entry in table.items()  # which follows no reference
            if name in names or name.startswith("/Default")
        }
        return self._of([digest(operations), used])

    def _of(self, node: Any) -> str:
        if hasattr(node, "idnum"):  # a reference
            if node.idnum not in self._known:
                self._known[node.idnum] = ""  # ends a cycle
                self._known[node.idnum] = self._of(node.get_object())
            return self._known[node.idnum]
        if isinstance(node, dict):
            return self._dictionary(node)
        if isinstance(node, list):
            return digest(" ".join(map(self._of, node)).encode())
        return f"{node:.3f}" if isinstance(node, int | float) else ascii(str(node))

    def _dictionary(self, node: Any) -> str:
        from pypdf.generic import StreamObject

        entries = {key: each for key, each in node.items() if key not in NOT_DRAWN}
        if isinstance(node, StreamObject) and node.get("/Subtype") == "/Image":
            entries["data"] = digest(StreamObject.get_data(node))  # as stored: decoding is slow
        elif isinstance(node, StreamObject):
            entries = {
                k: each for k, each in entries.items() if k not in ("/Filter", "/DecodeParms")
            }
            entries["data"] = (
                self._content(node.get_data(), node["/Resources"])
                if "/Resources" in node
                else digest(node.get_data())
            )
        return self._of([[key, entries[key]] for key in sorted(entries)])


def _entry(dictionary: Any, key: str) -> Any:
    """The entry, with its reference followed; empty if there is none."""
    return dictionary[key] if key in dictionary else {}  # noqa: SIM401 (`get` follows none)
