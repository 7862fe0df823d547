"""The recipes of docs/architecture.md, followed to the letter in a copy of the package."""

import re
import shutil
import subprocess
import sys

import numpy as np
import polars as pl
import pytest
import yaml
from sklearn.metrics import f1_score

from tests.helpers import ROOT

RECIPES = (ROOT / "docs" / "architecture.md").read_text("utf-8").split("## Adding a section")[1]
SECTION, WORDS, FORMAT = re.findall(r"```\w+\n(.*?)```", RECIPES, re.DOTALL)[:3]
TRUTH, ANSWERS = np.random.default_rng(0).integers(0, 2, (2, 60, 3))
TRUTH[:, 0] |= TRUTH.sum(axis=1) == 0
ANSWERS[:, 1] |= ANSWERS.sum(axis=1) == 0


def tags(rows):
    return ["|".join(np.array(["a", "b", "c"])[row == 1]) for row in rows]


TASKS = {
    "binary": (TRUTH[:, 0], ANSWERS[:, 0], f1_score(TRUTH[:, 0], ANSWERS[:, 0])),
    "multiclass": (
        TRUTH.sum(axis=1),
        ANSWERS.sum(axis=1),
        f1_score(TRUTH.sum(axis=1), ANSWERS.sum(axis=1), average="macro"),
    ),
    "multilabel": (tags(TRUTH), tags(ANSWERS), f1_score(TRUTH, ANSWERS, average="macro")),
}


@pytest.fixture(scope="module")
def copy(tmp_path_factory):
    folder = tmp_path_factory.mktemp("copy")
    package = shutil.copytree(ROOT / "reportgen", folder / "reportgen")
    (package / "document/sections/agreement.py").write_text(SECTION, "utf-8")
    (package / "templates/locales/en/agreement.yaml").write_text(WORDS, "utf-8")
    (package / "writers/formats/txt.py").write_text(FORMAT, "utf-8")
    return folder


def python(folder, *arguments):
    done = subprocess.run([sys.executable, *arguments], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def build(copy, out, task, formats, **document):
    truth, answers, _ = TASKS[task]
    pl.DataFrame({"y": truth, "p": answers}).write_csv(out / "rows.csv")
    config = {
        "task": task,
        "labels": {"file": "rows.csv", "column": "y"},
        "models": {"m": {"prediction": "p"}},
        "document": document,
    }
    config |= {"positive_label": 1} if task == "binary" else {}
    config["labels"] |= {"split": "|"} if task == "multilabel" else {}
    (out / "config.yaml").write_text(yaml.safe_dump(config))
    python(copy, "-m", "reportgen", "build", out / "config.yaml", "--out", out, "--format", formats)
    return (out / "report.html").read_text("utf-8")


@pytest.mark.parametrize("task", TASKS)
def test_the_section_and_the_format_work_in_every_task(copy, tmp_path, task):
    html = build(copy, tmp_path, task, "html,txt", notes={"agreement": "Our note."})
    order = re.findall(r'<section id="([\w-]+)"', html)
    assert order.index("agreement") == order.index("metrics") + 1
    section = html.split('<section id="agreement">')[1].split("</section>")[0]
    assert "Our note." in section and f">{TASKS[task][2]:.3f} <" in section
    assert '<a href="#agreement">Agreement with the labels</a>' in html
    assert "\nAgreement with the labels\n" in (tmp_path / "report.txt").read_text("utf-8")


def test_the_section_has_a_block_and_a_template_and_the_format_goes_stale(copy, tmp_path):
    (tmp_path / "mine/sections").mkdir(parents=True)
    (tmp_path / "mine/sections/agreement.html.j2").write_text("own {{ s.table.id }}")
    (tmp_path / "mine/report.html.j2").write_text(
        '{% extends "reportgen/report.html.j2" %}{% block agreement %}[{{ super() }}]{% endblock %}'
    )
    (tmp_path / "report.txt").write_text("An earlier run. Written by reportgen.")
    assert "[own agreement-table]" in build(copy, tmp_path, "binary", "html", templates="mine")
    assert not (tmp_path / "report.txt").exists()


def test_the_help_names_the_format_and_finding_formats_loads_nothing_slow(copy):
    script = """
import sys
from reportgen.cli import app
app(["build", "--help"], standalone_mode=False)
assert not {"reportgen.document", "reportgen.writers.formats.txt", "numpy"} & sys.modules.keys()
from reportgen.writers.formats import FORMAT_NAMES, output_format
assert len({output_format(name).file_name for name in FORMAT_NAMES}) == len(FORMAT_NAMES)
assert not {"matplotlib", "jinja2", "weasyprint", "docx", "xlsxwriter"} & sys.modules.keys()
"""
    assert re.search(r"pdf,\s+txt,\s+xlsx", python(copy, "-c", script))
