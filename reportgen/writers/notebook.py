"""The report inside a notebook."""

from html import escape
from pathlib import Path

from reportgen.result.report import Result
from reportgen.writers.draft import Draft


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
