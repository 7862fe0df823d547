"""`document.examples`: wrong rows in the report, and only where page 1 can say so."""

import json

import pytest

import reportgen
from reportgen.app.saved import open_result
from reportgen.app.verify.command import verify_report
from reportgen.core.errors import InputError
from reportgen.writers.formats import render
from tests.document.helpers import pages_of, pdf_of, text_in

ROWS = """\
y,old,new,text
1,0.9,0.3,a near miss
0,0.99,0.1,only the baseline errs
0,0.2,0.95,<b>a sure alarm</b>
1,0.1,0.2,both miss
"""
CONFIG = """\
positive_label: 1
labels: {file: d.csv, column: y}
models: {old: {score: old}, new: {score: new}}
threshold: 0.5
baseline: old
gates: [{metric: recall, min: 0.5}]
class_names: {1: fraud}
document: {mistakes: [text], examples: 2}
"""


@pytest.fixture
def build(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(config=CONFIG, rows=ROWS, formats="json"):
        (tmp_path / "d.csv").write_text(rows + "1,0.8,0.8,fine\n0,0.3,0.3,fine\n" * 30)
        (tmp_path / "c.yaml").write_text(config)
        reportgen.evaluate("c.yaml").write("out", formats)
        return tmp_path / "out" / "report.json"

    return run


def test_they_are_the_surest_errors_of_the_model_under_review(build):
    result = open_result(build())
    assert [(row.place, row.actual, row.predicted, row.score) for row in result.examples.rows] == [
        (["4"], "0", {"new": "1", "old": "0"}, 0.95),
        (["5"], "1", {"new": "0", "old": "0"}, 0.2),
    ]
    html = text_in(result, "html")
    assert "&lt;b&gt;a sure alarm" in html and "a near miss" not in html
    assert "fraud" in html.partition('id="examples-table"')[2].partition("</table>")[0]
    assert "This report holds 2 rows" in pages_of(pdf_of(result))[0]


def test_what_is_made_to_be_posted_holds_none(build):
    for content in render(open_result(build()), ["md", "card", "junit"]).values():
        assert b"sure alarm" not in content and b"holds 2 rows" not in content


@pytest.mark.parametrize(
    "case", [{"config": CONFIG.replace(", examples: 2", "")}, {"rows": "y,old,new,text\n"}]
)
def test_unasked_or_with_no_error_there_is_no_row_and_no_notice(build, case):
    result = open_result(build(**case))
    assert result.examples is None and "This report holds" not in text_in(result, "html")


def test_verify_checks_them(build):
    saved = build(formats="json,pdf")
    assert verify_report(saved.with_suffix(".pdf"), None)[0][0].startswith("Verified:")
    stored = json.loads(saved.read_text())
    saved.write_text(saved.read_text().replace("both miss", "something else"))
    assert not verify_report(saved, None)[1]
    del stored["examples"]
    saved.write_text(json.dumps(stored))
    assert not verify_report(saved, None)[1]


def test_a_wrong_column_and_a_monitor_are_refused(build, tmp_path):
    with pytest.raises(InputError, match="txet"):
        build(CONFIG.replace("[text]", "[txet]"))
    (tmp_path / "c.yaml").write_text(CONFIG + "monitor: {time: text, every: week}")
    with pytest.raises(InputError, match=r"document\.examples: a monitor's archive"):
        reportgen.monitor("c.yaml")
