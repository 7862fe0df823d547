"""The document model: what a new section or a new writer can rely on."""

import pickle
import re
import subprocess
import sys

import pytest

from reportgen.app.saved import open_result
from reportgen.document.blocks import Figure, Table, block_id, walk
from reportgen.document.document import Document
from reportgen.document.locale import texts
from reportgen.document.outline import SECTIONS
from reportgen.metrics.count_formulas import COUNT_METRICS
from reportgen.metrics.registry import AVERAGES
from tests.document.helpers import text_in
from tests.helpers import ROOT

STORED = ROOT / "tests" / "stored" / "1"


@pytest.fixture(scope="module", params=["two", "many", "monitor"])
def result(request):
    return open_result(STORED / f"{request.param}.json")


def ids_in(result):
    sections = Document(result).sections
    blocks = walk(block for section in sections for block in section.blocks)
    return [section.id for section in sections] + [
        block.id for block in blocks if isinstance(block, Table | Figure)
    ]


def test_sections_tables_and_figures_have_ids_of_their_own_in_any_language(result):
    ids = ids_in(result)
    assert len(set(ids)) == len(ids) > 20
    assert all(re.fullmatch("[a-z0-9_-]+", id) for id in ids)
    for language in ("en", "zh"):
        config = result.config.model_copy(update={"language": language})
        assert ids_in(result.model_copy(update={"config": config})) == ids
    assert {section.id for section in Document(result).sections} <= SECTIONS.keys()


def test_names_that_look_alike_get_different_ids():
    names = ["a b", "a-b", "A b", "a--b", "模型", "基线", "x" * 50 + "1", "x" * 50 + "2"]
    ids = [block_id("t", name) for name in names] + [block_id("t", "a", "b")]
    assert len(set(ids)) == len(ids) and ids[1] == "t--a-b"


def test_blocks_are_plain_data(result):
    sections = Document(result).sections
    stored = pickle.dumps(sections)
    assert pickle.loads(stored) == sections and b"<svg" not in stored


def test_a_metric_that_is_registered_late_is_shown_with_its_averages(monkeypatch):
    result = open_result(STORED / "many.json")
    monkeypatch.setitem(COUNT_METRICS, "late", COUNT_METRICS["recall"])
    for part in ("name", "question", "definition"):
        monkeypatch.setitem(texts("en", "metrics"), f"metrics.late.{part}", f"Late {part}")
    for model in result.models.values():
        model.metrics.update({f"late_{a}": model.metrics[f"recall_{a}"] for a in AVERAGES})
    html = text_in(result, "html")
    assert "Late question" in html and "Late definition" in html
    assert ">Late name</th>" in html.split("Macro, micro and weighted</h3>")[1]


def test_formats_without_charts_load_no_drawing_library():
    script = f"""
import sys, pathlib
from reportgen.document.document import Document
from reportgen.app.saved import open_result
from reportgen.cli import terminal
from reportgen.writers import formats
result = open_result(pathlib.Path({str(STORED / "two.json")!r}))
formats.render(result, ["md", "junit", "json"])
terminal.print_summary(result, [])
assert Document(result).sections
assert not {{"matplotlib", "jinja2", "weasyprint"}} & sys.modules.keys()
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
