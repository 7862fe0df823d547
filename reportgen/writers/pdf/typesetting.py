"""HTML to a tagged PDF/A-3a, through WeasyPrint.

It takes and gives plain data, and imports little, so that it can run in a second process.
"""

import logging
import sys
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass
from datetime import datetime
from hashlib import sha256
from importlib.metadata import version
from io import BytesIO, StringIO
from platform import machine
from typing import Any

from reportgen.core.errors import InputError, MachineError
from reportgen.writers.pdf.seal import SEAL_KEY, Making, blank_seal, sealed

# What to do when Pango is missing, after "First Steps" in WeasyPrint's manual.

ON_LINUX = (
    "On Debian or Ubuntu: apt install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0. "
    "Elsewhere, install the package pango."
)
STEPS = {
    # A Python that Homebrew did not install does not look among Homebrew's libraries.
    "darwin": (
        "Install it with Homebrew, and tell Python where it is, in this shell and in ~/.zshrc:\n"
        "  brew install pango\n"
        '  export DYLD_FALLBACK_LIBRARY_PATH="$(brew --prefix)/lib:$DYLD_FALLBACK_LIBRARY_PATH"'
    ),
    "win32": (
        "Install MSYS2 from msys2.org, and run this in its UCRT64 shell:\n"
        "  pacman -S mingw-w64-ucrt-x86_64-pango\n"
        "Then run this in PowerShell or cmd, with your own folder if MSYS2 is elsewhere, "
        "and open a new terminal:\n"
        "  setx WEASYPRINT_DLL_DIRECTORIES C:\\msys64\\ucrt64\\bin"
    ),
}


def missing_pango(platform: str = sys.platform) -> str:
    """The message, with the steps for this system."""
    return (
        "A PDF needs the Pango library, which was not found and which pip cannot install. "
        f"{STEPS.get(platform, ON_LINUX)}\n"
        "The other formats work without it: --format html,json."
    )


FRONT_END = "front-end"  # the id of the element that ends page 1
REPORT_END = "report-end"
STUB = 0.5  # a last page that is filled no further than this is worth avoiding
CLOSER = "<style>html { font-size: 8.5pt; }</style>"
VARIANT = {"pdf_variant": "pdf/a-3a", "pdf_tags": True}
CJK_SCRIPTS = ("CJK", "HIRAGANA", "KATAKANA", "HANGUL", "IDEOGRAPHIC", "FULLWIDTH", "BOPOMOFO")


@dataclass(frozen=True)
class Attachment:
    name: str
    description: str
    created: datetime
    content: bytes


@dataclass(frozen=True)
class Typeset:
    pdf: bytes
    missing_characters: list[str]
    failed_images: list[str]  # what WeasyPrint said of each


def warm_up() -> None:
    """Loads WeasyPrint, the fonts, and the C declarations that it parses on first use."""
    _laid_out("<p style='font-family: Liberation Sans'>a <b>b</b>").write_pdf(**VARIANT)
    import pypdf  # noqa: F401 (for the seal)


def front_fits(html: str) -> bool:
    """Whether the summary fits on one page, found by laying it out."""
    front = html[: html.index(">", html.index(f'id="{FRONT_END}"')) + 1]
    return not _overflows(_laid_out(front))


def typeset(
    html: str, attachment: Attachment, making: Making, *, only_if_front_fits: bool
) -> Typeset | None:
    """The PDF and its flaws. With `only_if_front_fits`, None if the summary overflows page 1."""
    with _log_records() as records:
        document = _laid_out(html)
        if only_if_front_fits and _overflows(document):
            return None
        if not making.has_templates:  # they may set a size of their own
            document = _without_stub(document, html)
        document.metadata.generator = "reportgen"
        attached = _weasyprint().Attachment(
            file_obj=BytesIO(attachment.content),
            url_fetcher=document.url_fetcher,
            name=attachment.name,
            description=attachment.description,
            created=attachment.created,
            modified=attachment.created,
            relationship="Data",
        )
        with _nothing_fetched():
            pdf = document.write_pdf(
                finisher=_finish,
                pdf_identifier=sha256(attachment.content).hexdigest()[:32].encode(),
                attachments=[attached],
                **VARIANT,
            )
    missing = (
        str(record.args[0])
        for record in records
        if str(record.msg).startswith(".notdef") and isinstance(record.args, tuple)
    )
    failed = (each for each in records if str(each.msg).startswith(("Failed to", "Relative URI")))
    pdf = sealed(pdf, making, _libraries())
    return Typeset(pdf, list(dict.fromkeys(missing)), [each.getMessage() for each in failed])


def font_package(character: str) -> str:
    """The Debian package of fonts that is likeliest to have this character."""
    if unicodedata.name(character, "").startswith(CJK_SCRIPTS) or "\u3000" <= character <= "\u303f":
        return "fonts-noto-cjk"
    if "\U0001f000" <= character <= "\U0001faff":
        return "fonts-noto-color-emoji"
    return "fonts-dejavu-core" if "\u2000" <= character <= "\u2bff" else "fonts-noto-core"


def _weasyprint() -> Any:
    try:
        with redirect_stdout(StringIO()):  # it prints advice of its own before it raises
            import weasyprint
    except OSError:
        raise MachineError(missing_pango()) from None
    return weasyprint


def _laid_out(html: str) -> Any:
    weasyprint = _weasyprint()
    data_only = weasyprint.URLFetcher(allowed_protocols=("data",), fail_on_errors=True)
    with _nothing_fetched():
        return weasyprint.HTML(string=html, url_fetcher=data_only).render(**VARIANT)


def _without_stub(document: Any, html: str) -> Any:
    """The document set a little closer, if that saves a last page that is half blank."""
    last = document.pages[-1]
    end = last.anchors.get(REPORT_END)  # its left, top, right and bottom
    if len(document.pages) <= 2 or end is None or end[1] > STUB * last.height:
        return document
    closer = _laid_out(html.replace("</head>", f"{CLOSER}</head>", 1))
    return closer if len(closer.pages) < len(document.pages) else document


def _overflows(document: Any) -> bool:
    return any(FRONT_END in later.anchors for later in document.pages[1:])


@contextmanager
def _nothing_fetched() -> Iterator[None]:
    try:
        yield
    except _weasyprint().urls.FatalURLFetchingError as error:
        raise InputError(
            f"The logo or a template refers to something outside the report ({error}). "
            "Embed it: in a template, with asset('name') for a file of the templates folder."
        ) from None


def _libraries() -> str:
    """All that could lay out the same HTML otherwise, but for the fonts."""
    from weasyprint.text.ffi import pango

    versions = [f"{name} {version(name)}" for name in ("weasyprint", "pydyf", "pillow")]
    return ", ".join([*versions, f"pango {pango.pango_version()}", sys.platform, machine()])


def _finish(document: Any, pdf: Any) -> None:
    """Makes room for the seal, and drops the request to smooth images, which PDF/A forbids."""
    from pydyf import Stream

    pdf.add_object(room := Stream([blank_seal(len(document.pages))], compress=False))
    pdf.catalog[SEAL_KEY] = room.reference
    for each in pdf.objects:
        getattr(each, "extra", {}).pop("Interpolate", None)


class _Recorder(logging.Handler):
    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.records: list[logging.LogRecord] = []

    def emit(self, record: logging.LogRecord) -> None:
        self.records.append(record)


@contextmanager
def _log_records() -> Iterator[list[logging.LogRecord]]:
    """Collects WeasyPrint's warnings, its only sign of a missing glyph or a broken image."""
    logger, recorder = logging.getLogger("weasyprint"), _Recorder()
    level = logger.level
    logger.addHandler(recorder)
    logger.setLevel(logging.WARNING)
    try:
        yield recorder.records
    finally:
        logger.removeHandler(recorder)
        logger.setLevel(level)
