"""report.json: the result itself."""

from reportgen.writers.draft import Draft
from reportgen.writers.formats import JSON_MARK, OutputFormat

FORMAT = OutputFormat("report.json", JSON_MARK)


def write(draft: Draft) -> bytes:
    return draft.json
