"""`reportgen index` on a folder of releases."""

import re
import shutil
from pathlib import Path

import pytest

import reportgen
from tests.helpers import cli, config_for, from_counts

DAY = 86_400


@pytest.fixture
def release(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(name, day, caught, formats="json", **settings):
        monkeypatch.setenv("SOURCE_DATE_EPOCH", str(day * DAY))
        usual = {"headline": ["recall"], "gates": [{"metric": "recall", "min": 0.7}]}
        config = config_for(from_counts(caught, 100 - caught, 30, 270), **usual | settings)
        reportgen.evaluate(config).write(f"releases/{name}", formats)

    return write


def indexed():
    run = cli("index", "releases")
    assert run.exit_code == 0, run.stderr
    return run.stdout, Path("releases/index.html").read_text("utf-8")


def test_releases_come_oldest_first_with_their_trend(release):
    release("a", 2, 80, title="<b>Second</b>", document={"ticket": "REL-2"})
    release("b", 1, 60, "json,html")
    printed, page = indexed()
    assert printed.splitlines()[:2] == ["✕ fail · b · 1970-01-02", "✓ pass · a · 1970-01-03"]
    assert re.findall(r"(0\.\d+) <small>(.*?)</small>", page) == [  # Wilson's intervals
        ("0.600", "0.502–0.691"),
        ("0.800", "0.711–0.867"),
    ]
    for text in ("&lt;b&gt;Second", "REL-2", "<svg", 'href="b/report.html"'):
        assert text in page
    assert indexed()[1] == page


def test_no_trend_runs_across_questions_or_definitions(release):
    release("1", 1, 60, headline=["f_beta"], beta=1)
    release("2", 2, 80, headline=["f_beta"], beta=2)
    release("3", 3, 80, positive_label=0)
    first, _ = indexed()[1].split('id="releases-2"')
    assert re.findall(r">(0\.\d+|–) <small>", first) == [
        "–",
        f"{5 * 80 / (5 * 80 + 4 * 20 + 30):.3f}",
    ]


def test_a_report_kept_under_another_name_counts_once(release):
    release("1", 1, 80)
    release("2", 2, 80)
    shutil.move("releases/1/report.json", "releases/4.1.json")
    shutil.copy("releases/2/report.json", "releases/2/signed.json")
    Path("releases/predictions.json").write_text("[1, 2]")
    Path("releases/minutes.pdf").write_bytes(b"%PDF-1.7")
    assert re.findall("· (.*) ·", indexed()[0]) == ["4.1", "2"]


def test_no_release_is_left_out_in_silence(release):
    release("1", 1, 80)
    release("2", 2, 60, "html")
    assert all("for want of a report.json or report.pdf: “2”" in text for text in indexed())
    Path("releases/2/report.json").write_text("{")
    assert cli("index", "releases").exit_code == 2


def test_a_1_in_another_column_is_another_question(release):
    release("1", 1, 80)
    rows = from_counts(80, 20, 30, 270)
    other = config_for(rows | {"churn": rows["y"]}, labels={"column": "churn"})
    reportgen.evaluate(other).write("releases/2", "json")
    assert 'id="releases-2"' in indexed()[1]
