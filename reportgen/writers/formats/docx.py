"""report.docx: the whole report, to be edited in Word. Its parts are in writers/word/."""

from reportgen.writers.draft import Draft
from reportgen.writers.formats import COMMENT_MARK, OutputFormat
from reportgen.writers.office_file import repacked

FORMAT = OutputFormat("report.docx", COMMENT_MARK, extra="office", is_editable=True)


def write(draft: Draft) -> bytes:
    from reportgen.writers.word.document import word_document  # python-docx is an extra

    return repacked(word_document(draft))
