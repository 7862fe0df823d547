"""report.docx: the whole report, to be edited in Word. Its parts are in writers/word/."""

from reportgen.writers.draft import Draft, repacked
from reportgen.writers.formats import COMMENT_MARK, OutputFormat

FORMAT = OutputFormat("report.docx", COMMENT_MARK, extra="office", is_editable=True)


def write(draft: Draft) -> bytes:
    from reportgen.writers.word.document import word_document  # python-docx is an extra

    return repacked(word_document(draft))
