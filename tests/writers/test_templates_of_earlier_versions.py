"""A team that copied the templates of version 0.1.0 and edited them keeps its report."""

import re
import shutil
from datetime import date
from pathlib import Path

import pytest

from reportgen import pipeline
from reportgen.conclusions.conclude import conclusions_of
from reportgen.config.load import job_from_file
from reportgen.saved import open_result
from tests.document.helpers import text_in, three_models
from tests.helpers import ROOT

EARLIER = Path(__file__).parent / "templates_0_1_0"
FILES = sorted(path.relative_to(EARLIER).as_posix() for path in EARLIER.glob("sections/*"))
STYLES = ["styles/document.css", "styles/paper.css", "styles/screen.css"]
BLOCKS = re.findall(r"{% block (\w+)", (EARLIER / "report.html.j2").read_text("utf-8"))
LATER_TABLES = (
    r'(<div [^>]*id="calibration-table"|<h3 id="usefulness-[\w-]*benefit[\w-]*")'
    r'.*?</table></div>\s*(<p class="note">.*?</p>)?'
)
ADDED_SINCE = (
    r'<p class="(to-contents|to-summary|scroll-cue)">.*?</p>',
    r'<div class="controls">.*?(?=<script type)',
    r'<span class="aside">(<a [^>]*>)?Checklist item.*?</span>',
    r'<a class="evidence"[^>]*>|</a>',
    r' (data-label|id)="[^"]*"| style="--least-width[^"]*"| (stacked|long)(?=")',
    r"(?<=</code>)\s+|(?<=</span>) +(?=</h3>)",
)


@pytest.fixture(scope="module")
def results():
    _, review = three_models(
        rows=400,
        costs={"false_positive": 1, "false_negative": 4},
        expected_prevalence=0.05,
        gates=[{"metric": name, "min": 0.1} for name in ("recall", "precision", "f1", "mcc")],
        document={"limitations": "Simulated.", "sign_off": ["Owner"], "ticket": "REL-7"},
    )
    stored = ROOT / "tests" / "stored" / "1"
    # Version 0.1.0's files have no place for the tables of causes, slices and features.
    weeks = job_from_file(ROOT / "configs" / "monitoring.yaml", ["slices=", "monitor.features="])
    watched = pipeline.monitor(weeks, date(2026, 7, 1), record=False)
    watched = watched.model_copy(
        update={"monitor": watched.monitor.model_copy(update={"causes": []})}
    )
    return {
        "review": review,
        "monitor": watched.model_copy(update={"conclusions": conclusions_of(watched)}),
        **{name: open_result(stored / f"{name}.json") for name in ("two", "many")},
    }


def without_later_tables(html):
    """Copies of the earlier sections have no place for them."""
    return re.sub(LATER_TABLES, "", html, flags=re.DOTALL)


def tight(html):
    """The markup, without the anchors, links, labels and explorer parts added since."""
    for added in ADDED_SINCE:
        html = re.sub(added, "", html, flags=re.DOTALL)
    return re.sub(r">\s+<", "><", html)


@pytest.mark.parametrize("name", ["review", "two", "many", "monitor"])
def test_the_earlier_templates_give_the_page_that_the_built_in_ones_give(results, name):
    built_in = without_later_tables(text_in(results[name], "html"))
    assert tight(text_in(results[name], "html", EARLIER)) == tight(built_in)


@pytest.mark.parametrize("part", ["sections", "parts.html.j2", "report.html.j2"])
def test_earlier_files_work_among_the_built_in_ones(results, tmp_path, part):
    (shutil.copytree if part == "sections" else shutil.copy)(EARLIER / part, tmp_path / part)
    result = results["review"]
    built_in = text_in(result, "html")
    expected = without_later_tables(built_in) if part == "sections" else built_in
    assert tight(text_in(result, "html", tmp_path)) == tight(expected)


def test_every_file_name_still_replaces_the_built_in_one(results, tmp_path):
    for name in FILES + STYLES:
        assert (ROOT / "reportgen" / "templates" / name).is_file()
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(f"own {name}")
    pages = "".join(text_in(result, "html", tmp_path) for result in results.values())
    assert [name for name in FILES + STYLES if f"own {name}" not in pages] == []
    assert "<section" not in pages


def test_a_changed_macro_changes_every_section(results, tmp_path):
    parts = (EARLIER / "parts.html.j2").read_text("utf-8").replace("<h2>", "<h2>§ ")
    (tmp_path / "parts.html.j2").write_text(parts.replace("<figure>", "<figure lang>"), "utf-8")
    html = text_in(results["many"], "html", tmp_path)
    assert "<h2>§ Metrics</h2>" in html and "<figure lang>" in html and "<figure>" not in html


def test_every_block_and_documented_variable_is_still_there(results, tmp_path):
    blocks = [f"{{% block {name} %}}[{name}]{{{{ super() }}}}{{% endblock %}}" for name in BLOCKS]
    variables = (
        "{{ [title, date, verdict, medium, document.ticket, result.data.rows] | join('|') }}"
    )
    (tmp_path / "report.html.j2").write_text(
        '{% extends "reportgen/report.html.j2" %}'
        + "".join(blocks)
        + f"{{% block styles %}}{variables}{{{{ '*it*' | markdown }}}}{{% endblock %}}"
    )
    result = results["review"]
    html = text_in(result, "html", tmp_path)
    assert len(BLOCKS) == 22 and all(f"[{name}]" in html for name in BLOCKS)
    assert f"|{result.provenance.created:%Y-%m-%d}|{result.verdict}|screen|REL-7|400<p><em>" in html
