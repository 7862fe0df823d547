"""The formats of a report. Each module here is one, and its name is what `--format` takes.

A module has `FORMAT`, an `OutputFormat`, and `write(draft)`, which gives the bytes. Every run loads
them all, to find stale files, so each imports a slow or optional library only inside `write`.
`--help` loads this file alone.
"""

import gc
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from reportgen.result.report import Result

FORMAT_NAMES = sorted(module.name for module in iter_modules(__path__))
MISTAKES = "mistakes"  # its writer takes rows, which no Result holds, so `render` cannot make it
FIGURES = "figures"  # the format, and its folder; its writer gives many files by name
CAPTIONS = "captions.txt"
JSON_MARK = b'"generator": "reportgen"'
COMMENT_MARK = b"<!-- reportgen -->"


@dataclass(frozen=True)
class OutputFormat:
    file_name: str
    mark: bytes  # tells our file from a stranger's; in a PDF it is in the attached result
    extra: str = ""  # what a plain install lacks for it
    is_editable: bool = False  # people save their own changes in it


def output_format(name: str) -> OutputFormat:
    """The `FORMAT` of one of `FORMAT_NAMES`."""
    declared: OutputFormat = import_module(f"{__name__}.{name}").FORMAT
    return declared


def figure_mark(file_name: str) -> str:
    """The mark in a file of figures/. It names the file, so a renamed copy is the user's."""
    return f"{output_format(FIGURES).mark.decode()}{file_name}."


def render(
    result: "Result",
    formats: Sequence[str],
    templates: Path | None = None,
    *,
    index: str | None = None,
    saved_json: bytes | None = None,
    word_template: Path | None = None,
) -> dict[str, bytes]:
    """The result in each of these formats, all from one document. The HTML links to `index`.

    Each key is a format's name or, for a figure, a path such as figures/roc.svg.
    """
    from reportgen.writers.draft import Draft
    from reportgen.writers.pdf.typesetter import meanwhile

    draft = Draft(result, templates, index, saved_json=saved_json, word_template=word_template)
    written: dict[str, dict[str, bytes]] = {}
    # The PDF starts first, and the others are written while it is typeset.
    remaining = iter(sorted(formats, key=lambda name: name != "pdf"))

    def write_remaining() -> None:
        for name in remaining:
            content = import_module(f"{__name__}.{name}").write(draft)
            if name == FIGURES:
                written[name] = {f"{FIGURES}/{file}": each for file, each in content.items()}
            else:
                written[name] = {name: content}

    with _collector_paused(), meanwhile(write_remaining):
        write_remaining()
    return {key: content for name in formats for key, content in written[name].items()}


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Imports and layout make many objects that live to the end; scanning them is wasted time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
