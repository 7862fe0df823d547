"""Jinja, sandboxed, over the built-in templates and a user's folder."""

import base64
import mimetypes
import re
import traceback
from collections.abc import Callable, Mapping
from datetime import date
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING

from jinja2 import BaseLoader, Environment, StrictUndefined, TemplateNotFound, TemplateSyntaxError
from jinja2.sandbox import ImmutableSandboxedEnvironment
from markupsafe import Markup, escape

from reportgen.config.schema import DocumentSettings
from reportgen.core.errors import InputError, quoted, suggestion
from reportgen.document.blocks import SYMBOLS, Link
from reportgen.document.chart import BLUE, accent_for_text, legible_on_dark
from reportgen.document.document import Document
from reportgen.document.locale import Locale, OwnWords, Sentences, printable
from reportgen.document.outline import BLOCKS, SECTIONS
from reportgen.writers.column_widths import JOINT, LONG_WORD
from reportgen.writers.theme import PEN_RULES, depth_of, themed

if TYPE_CHECKING:
    from markdown_it import MarkdownIt


# The contents and the links to evidence, resolved on the finished page.
#
# Only the page can tell which sections there are, since a user's template may add and remove them.

CONTENTS = "<!-- contents -->"
HEADING = re.compile(r'<section id="([\w-]+)">\s*<h2>(.*?)</h2>', re.DOTALL)
EXPLORER = re.compile(r'<div id="(explorer)" hidden>\s*<h3>(.*?)</h3>')
ID = re.compile(r' id="([\w-]+)"')
CELL_ID = re.compile(r' data-cell="([\w-]+)"')
UNSETTLED = re.compile(r'<a data-targets="([^"]*)">(.*?)</a>', re.DOTALL)


def unsettled(link: Link, content: Markup) -> Markup:
    """An `<a>` that lists all the link's targets, for `with_links` to choose one from."""
    return Markup('<a data-targets="{}">{}</a>').format(" ".join(link.targets), content)


def with_links(page: str) -> str:
    """The page with each link pointed at the first of its targets that exists, or made text.

    Only the cells that a link leads to keep their id, since each is a destination in the PDF.
    """
    ids, reached = {*ID.findall(page), *CELL_ID.findall(page)}, set()

    def resolved(link: re.Match[str]) -> str:
        target = next((id for id in link[1].split() if id in ids), None)
        reached.add(target)
        return f'<a class="evidence" href="#{target}">{link[2]}</a>' if target else link[2]

    page = UNSETTLED.sub(resolved, page)
    return CELL_ID.sub(lambda cell: f' id="{cell[1]}"' if cell[1] in reached else "", page)


def with_contents(page: str) -> str:
    """The page with its table of contents filled in from its headings.

    The explorer and folded sections get no number, so that the HTML and the PDF number alike.
    """
    entries = []
    for heading in sorted([*HEADING.finditer(page), *EXPLORER.finditer(page)], key=re.Match.start):
        is_folded = page.startswith("</summary>", page.rfind("<", 0, heading.start()))
        look = ' class="unnumbered"' if heading.re is EXPLORER else ""
        look = ' class="unnumbered folded"' if is_folded else look
        entries.append(f'<li{look}><a href="#{heading[1]}">{heading[2]}</a></li>')
    half = (len(entries) + 1) // 2
    columns = (f"<ol>{''.join(part)}</ol>" for part in (entries[:half], entries[half:]) if part)
    return page.replace(CONTENTS, "".join(columns))


# The Markdown that an author may write.


def markdown_parser() -> "MarkdownIt":
    """CommonMark with tables, with no raw HTML and no images, and links only to the web or mail."""
    from markdown_it import MarkdownIt  # most reports have no prose

    parser = MarkdownIt("commonmark", {"html": False}).enable("table").disable("image")
    parser.validateLink = lambda url: url.lower().startswith(("https:", "http:", "mailto:"))  # type: ignore[method-assign]
    return parser


BUILT_IN = Path(str(files("reportgen.templates") / "report.html.j2")).parent
PREFIX = "reportgen/"
TEMPLATE_SUFFIXES = {".j2", ".jinja", ".jinja2", ".html"}
COMMENT = re.compile(r"{#.*?#}", re.DOTALL)
# A quoted path in sections/, up to the place where a variable completes it.
MENTION = re.compile(r"""["'](?:\./)?(sections/[^"'%{]*)""")
NAMED_BLOCK = re.compile(r"(?:{%[-+]?\s*block\s+|\bself\.)(\w+)")
LITTER = re.compile(r"\..*|.*~|Thumbs\.db|desktop\.ini")  # what editors and systems leave behind


def _file_in(folder: Path, name: str) -> Path | None:
    """The file of that name, or None if it is missing or `..` or a link leads outside."""
    path = (folder / name).resolve()
    return path if path.is_relative_to(folder.resolve()) and path.is_file() else None


def _generated_templates() -> dict[str, str]:
    """The templates that follow from the list of sections.

    Jinja needs each block's name in the source, so outline.html.j2 spells them out. A section with
    no file in templates/sections/ is written from its blocks.
    """
    outline = [
        '{% extends "base.html.j2" %}',
        "{% macro section(name) %}{% if name in outline %}{% with s = sections[name] %}",
        '{% include "sections/" ~ name ~ ".html.j2" %}{% endwith %}{% endif %}{% endmacro %}',
    ]
    block = "{% block NAME %}{{ section('NAME') }}{% endblock %}"
    outline += [block.replace("NAME", name) for name in SECTIONS]
    plain = "{% if 'NAME' in outline %}{{ layout.section(outline['NAME']) }}{% endif %}"
    return {"outline.html.j2": "".join(outline)} | {
        f"sections/{name}.html.j2": plain.replace("NAME", name) for name in SECTIONS
    }


class _Loader(BaseLoader):
    """Loads the user's file before the built-in one, unless the name starts with `reportgen/`."""

    def __init__(self, folder: Path | None) -> None:
        self.folder = folder
        self.generated = _generated_templates()

    def get_source(
        self, environment: Environment, template: str
    ) -> tuple[str, str, Callable[[], bool]]:
        own = self.folder and not template.startswith(PREFIX) and _file_in(self.folder, template)
        name = template.removeprefix(PREFIX)
        path = own or BUILT_IN / name
        if not own and not (
            ".." not in path.parts and path.is_relative_to(BUILT_IN) and path.is_file()
        ):
            if name in self.generated:
                return self.generated[name], str(path), lambda: True
            raise TemplateNotFound(template)
        try:
            return path.read_text("utf-8-sig"), str(path), lambda: True
        except UnicodeDecodeError:
            raise InputError(f"The template {quoted(template)} is not UTF-8. Save it so.") from None


def _refuse_unused_sections(folder: Path) -> None:
    """A file in the user's sections/ must replace a built-in one, or be named by a template.

    The templates are read rather than run, since one may include a file in some reports only.
    """
    known = [f"{name}.html.j2" for name in BLOCKS]
    unknown = [
        path
        for path in sorted((folder / "sections").glob("*"))
        if path.is_file()
        and path.name not in known
        and not (BUILT_IN / "sections" / path.name).is_file()
        and not LITTER.fullmatch(path.name)
    ]
    mentioned = _mentioned_paths(folder) if unknown else ()
    for path in unknown:
        if not f"sections/{path.name}".startswith(mentioned):
            nearest = suggestion(path.name.partition(".")[0], BLOCKS, len(BLOCKS))
            raise InputError(
                f"{folder.resolve().name}/sections/{printable(path.name)} replaces no section, and "
                "no template includes it. Name it BLOCK.html.j2, include it, or move it out of "
                f"sections/. {nearest}"
            )


def _mentioned_paths(folder: Path) -> tuple[str, ...]:
    """The paths in sections/, or their beginnings, that the user's templates hold in quotes."""
    return tuple(found for text in _sources(folder) for found in MENTION.findall(text))


def _sources(folder: Path) -> list[str]:
    """The text of each of the user's templates, without its comments."""
    names = (path.relative_to(folder).as_posix() for path in folder.rglob("*"))
    paths = (_file_in(folder, name) for name in names if Path(name).suffix in TEMPLATE_SUFFIXES)
    return [COMMENT.sub("", path.read_text("utf-8", "replace")) for path in paths if path]


def templated_blocks(folder: Path | None) -> set[str]:
    """The blocks that the user's templates override, call or replace with a file."""
    if folder is None:
        return set()
    named = {name for text in _sources(folder) for name in NAMED_BLOCK.findall(text)}
    return {b for b in BLOCKS if b in named or _file_in(folder, f"sections/{b}.html.j2")}


def _as_text(value: object) -> object:
    if isinstance(value, Markup) or not isinstance(value, str):
        return value
    if isinstance(value, Sentences):
        return _joined(value, _as_text)
    if isinstance(value, OwnWords) and "`" in value:
        return Markup(re.sub("`([^`]+)`", r"<code>\1</code>", str(escape(value))))
    return printable(value)


def _joined(text: Sentences, written: Callable[[str], object]) -> Markup:
    content = Markup().join(escape(written(part)) for part in text.parts)
    return unsettled(text, content) if isinstance(text, Link) else content


def _wrappable(text: str) -> object:
    """Lets a long_name break at its joints, where a narrow column would cut it anywhere."""
    if not LONG_WORD.search(text):
        return text
    if isinstance(text, Sentences):
        return _joined(text, lambda part: _as_text(_wrappable(part)))
    pieces = JOINT.split(printable(text))
    return Markup("<wbr>").join(pieces)


def _markdown(text: str) -> Markup:
    """A user's prose: no raw HTML and no images, and its headings stay below the section's."""

    return Markup(re.sub(r"<(/?)h\d>", r"<\1h4>", markdown_parser().render(printable(text))))


def _environment(folder: Path | None) -> Environment:
    def asset(name: str) -> str:
        path = _file_in(folder, name) if folder else None
        if path is None:
            raise TemplateNotFound(name)
        kind = mimetypes.guess_type(path.name)[0] or "application/octet-stream"
        return f"data:{kind};base64,{base64.b64encode(path.read_bytes()).decode()}"

    def source(name: str) -> Markup:
        """A style sheet or script as it is. It needs no compiling, which is slow."""
        return Markup(loader.get_source(environment, name)[0])

    loader = _Loader(folder)
    environment = ImmutableSandboxedEnvironment(
        loader=loader,
        autoescape=True,
        finalize=_as_text,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        optimized=False,
    )
    environment.policies["json.dumps_kwargs"] = {"sort_keys": True, "separators": (",", ":")}
    environment.filters |= {"markdown": _markdown, "wrappable": _wrappable, "themed": themed}
    environment.globals |= {"asset": asset, "source": source, "symbols": SYMBOLS}
    environment.globals |= {"pen_rules": PEN_RULES, "depth_of": depth_of}
    return environment


_built_in_environment = cache(lambda: _environment(None))


def variables_without_result(say: Locale, title: str, day: date) -> dict[str, object]:
    """What base.html.j2 needs: plain data, and a function that only looks up words."""

    def words(key: str, **facts: object) -> str:
        return say(key, **facts)

    return {
        "t": words,
        "title": title,
        "kind": title,
        "date": str(day),
        "created": str(day),
        "period": None,
        "index": None,  # the address of the monitoring folder's index
        "document": DocumentSettings().model_dump(mode="json"),
        "accent": Markup(BLUE),
        "accent_text": Markup(accent_for_text(BLUE)),
        "accent_on_dark": Markup(legible_on_dark(BLUE)),
        "accent_text_on_dark": Markup(legible_on_dark(BLUE)),
    }


def common_variables(document: Document) -> dict[str, object]:
    """What every template of a report is given."""
    result = document.result
    accent, monitor = result.config.document.accent or BLUE, result.monitor
    created = result.provenance.created
    return variables_without_result(document.say, document.title, created.date()) | {
        "kind": document.kind,
        "created": f"{created:%Y-%m-%dT%H:%M:%SZ}",
        "verdict": result.verdict,
        "period": monitor.current if monitor else None,
        "document": result.config.document.model_dump(mode="json"),
        "logo": result.logo if (result.logo or "").startswith("data:image/") else None,
        "accent": Markup(accent),
        "accent_text": Markup(accent_for_text(accent)),
        "accent_on_dark": Markup(legible_on_dark(accent)),
        "accent_text_on_dark": Markup(legible_on_dark(accent_for_text(accent))),
    }


def filler(folder: Path | None) -> Callable[[str, Mapping[str, object]], str]:
    """A function `fill(name, variables)` that renders a built-in template, or one of `folder`.

    A mistake in the user's templates raises an InputError with its file and line.
    """
    if folder:
        _refuse_unused_sections(folder)
    environment = _environment(folder) if folder else _built_in_environment()

    def fill(name: str, variables: Mapping[str, object]) -> str:
        try:
            parts = environment.get_template("parts.html.j2").make_module(dict(variables))
            layout = environment.get_template("blocks.html.j2").make_module(
                {**variables, "ui": parts}
            )
            return environment.get_template(name).render(variables, ui=parts, layout=layout)
        except Exception as error:
            if folder and not isinstance(error, InputError) and (place := _place(error, folder)):
                raise InputError(f"{place}: {_problem(error)}") from None
            raise

    return fill


def _place(error: Exception, folder: Path) -> str | None:
    """The last line of a user's template on the way to the error."""
    frames = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
    if isinstance(error, TemplateSyntaxError):
        frames.append((error.filename or "", error.lineno))
    root = folder.resolve()
    for name, line in reversed(frames):
        if (path := Path(name)).is_relative_to(root) and path.suffix != ".py":
            return f"{root.name}/{path.relative_to(root).as_posix()}, line {line}"
    return None


def _problem(error: Exception) -> str:
    if isinstance(error, TemplateNotFound):
        return f"there is no {quoted(error.name)} in the templates folder. Add it, or fix the name."
    if isinstance(error, RecursionError):
        return f'the template extends or includes itself. Built-in ones start with "{PREFIX}".'
    message = error.message if isinstance(error, TemplateSyntaxError) else str(error)
    return f"{printable(message or '').rstrip('.')}. Correct the template."
