"""Reports built in memory, and read back as a reader would see them."""

import unicodedata
from html.parser import HTMLParser
from io import BytesIO

from pypdf import PdfReader

from reportgen.app import pipeline
from reportgen.config.load import job_from_dict
from reportgen.writers.formats import render
from tests.helpers import blurred, config_for, simulated


def result_of(columns, **settings):
    return pipeline.review(job_from_dict(config_for(columns, **settings)))


def three_models(rows=2000, **settings):
    """The columns, and the result for `old`, `new` and `other`, of which `new` is the best."""
    columns = simulated(1, rows)
    columns |= {"old": blurred(columns["s"], 1), "other": blurred(columns["s"], 2)}
    models = {"old": {"score": "old"}, "new": {"score": "s"}, "other": {"score": "other"}}
    return columns, result_of(columns, models=models, **settings)


def text_in(result, format, templates=None):
    return render(result, [format], templates)[format].decode()


def pdf_of(result, templates=None):
    return PdfReader(BytesIO(render(result, ["pdf"], templates)["pdf"]))


def pages_of(pdf):
    """Each page's text on one line, with ligatures undone."""
    texts = (unicodedata.normalize("NFKC", page.extract_text()) for page in pdf.pages)
    return [" ".join(text.split()) for text in texts]


class Parsed(HTMLParser):
    """The elements of a page, and the text that it shows."""

    def __init__(self, html):
        super().__init__()
        self.elements, self.text = [], ""
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.elements.append((tag, dict(attrs)))

    def handle_data(self, data):
        if self.cdata_elem not in ("script", "style"):
            self.text += data

    def all(self, tag):
        return [attributes for name, attributes in self.elements if name == tag]
