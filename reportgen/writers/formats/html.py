"""report.html: the page as it is laid out for the screen."""

from reportgen.writers.draft import Draft
from reportgen.writers.formats import OutputFormat

FORMAT = OutputFormat("report.html", b'<meta name="generator" content="reportgen">')


def write(draft: Draft) -> bytes:
    return draft.page.html("screen", index=draft.index).encode()
