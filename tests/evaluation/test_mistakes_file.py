"""mistakes.csv, the only output that holds rows."""

import csv
import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import reportgen
from reportgen.evaluation import mistakes
from reportgen.sources import limits
from tests.helpers import cli

DATA = """\
y,old,new,text,split
1,0.9,0.8,fine,test
1,0.4,0.7,"two
lines",test
0,0.2,0.99,=1+1,test
0,0.7,0.6,-5,test
0,1,1,set aside,train
"""
CONFIG = """\
positive_label: 1
labels: {file: d.csv, column: y, where: {split: test}}
models: {old: {score: old}, new: {score: new}}
document: {mistakes: [text]}
"""


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("d.csv").write_text(DATA)
    Path("c.yaml").write_text(CONFIG)


def listed(*options):
    ran = cli("build", "c.yaml", "--out", "out", "--format", "json,mistakes", *options)
    assert ran.exit_code == 0, ran.stderr
    with Path("out/mistakes.csv").open(encoding="utf-8-sig", newline="") as file:
        return [row[1:] for row in csv.reader(file)]


@pytest.mark.parametrize("most_in_memory", [2, 100])
def test_the_most_confident_come_first(most_in_memory, monkeypatch):
    monkeypatch.setattr(limits, "MAX_ROWS_IN_MEMORY", most_in_memory)
    assert listed()[1:] == [
        ["3", "5", "0", "0", "0.2", "1", "0.99", "broken", "'=1+1"],
        ["3", "6", "0", "1", "0.7", "1", "0.6", "", "-5"],
        ["3", "3", "1", "0", "0.4", "1", "0.7", "fixed", "two\nlines"],
    ]
    assert "lines" not in Path("out/report.json").read_text()


def test_past_the_limit_it_says_how_many_there_are(monkeypatch):
    monkeypatch.setattr(mistakes, "MOST_MISTAKES", 1)
    assert [row[:2] for row in listed()] == [["mistakes_in_all", "line"], ["3", "5"]]


def test_with_no_mistake_there_is_only_the_header():
    Path("d.csv").write_text('y,old,new,text,split\n1,1,1,"a",test\n0,0,0,b,test\n')
    assert len(listed()) == 1


def test_many_classes_with_invalid_answers_and_abstentions():
    Path("d.csv").write_text("id,y,p,c\n1,a,a,.9\n2,b,unsure,\n3,c,@b?,.7\n4,c,A,.8\n5,b,b,.3\n")
    Path("c.yaml").write_text(
        "labels: {file: d.csv, column: y, id: id}\n"
        "models: {m: {prediction: p, confidence: c, abstain: {answers: unsure, below: 0.5}}}"
    )
    assert [row[1:] for row in listed()] == [
        ["id", "label", "m answer", "m score"],
        ["4", "c", "a", "0.8"],
        ["3", "c", "'@b?", "0.7"],
        ["2", "b", "(abstained)", ""],
        ["5", "b", "(abstained)", "0.3"],
    ]


def test_ours_goes_stale_and_a_strangers_stays():
    listed()
    cli("build", "c.yaml", "--out", "out", "--format", "json")
    assert not Path("out/mistakes.csv").exists()
    Path("out/mistakes.csv").write_text(DATA)
    cli("build", "c.yaml", "--out", "out", "--format", "json")
    assert Path("out/mistakes.csv").read_text() == DATA


def test_it_never_replaces_an_input():
    Path("mistakes.csv").write_text(DATA)
    options = ("--out", ".", "--format", "mistakes", "--set", "labels.file=mistakes.csv")
    assert "is an input" in cli("build", "c.yaml", *options).stderr
    assert Path("mistakes.csv").read_text() == DATA


def test_a_saved_report_and_monitoring_refuse_it():
    listed()
    for command in (("render", "out/report.json"), ("monitor", "c.yaml")):
        ran = cli(*command, "--format", "mistakes")
        assert (ran.exit_code, "build CONFIG --format mistakes" in ran.stderr) == (2, True)


@pytest.mark.parametrize("most_in_memory", [2, 100])
def test_rows_with_an_id_are_listed_from_the_one_reading(most_in_memory, monkeypatch):
    monkeypatch.setattr(limits, "MAX_ROWS_IN_MEMORY", most_in_memory)
    Path("d.csv").write_text("id,y,p,text\nr1,a,a,one\nr2,b,a,two\nr3,c,c,three\n")
    Path("c.yaml").write_text(
        "labels: {file: d.csv, column: y, id: id}\nmodels: {m: {prediction: p}}\n"
        "document: {mistakes: [text]}"
    )
    report = reportgen.evaluate("c.yaml")
    Path("d.csv").unlink()
    (path,) = report.write("out", "mistakes")
    assert path.read_text("utf-8-sig").splitlines()[1:] == ["1,1,r2,b,a,two"]


def test_a_query_runs_once():
    with closing(sqlite3.connect("d.db")) as database:
        database.executescript("CREATE TABLE t (y, p); INSERT INTO t VALUES (1, 0), (0, 0);")
    Path("c.yaml").write_text(
        "positive_label: 1\nmodels: {m: {prediction: p}}\n"
        "labels: {database: 'sqlite:///d.db', query: SELECT * FROM t ORDER BY y, column: y}"
    )
    report = reportgen.evaluate("c.yaml")
    Path("d.db").unlink()
    (path,) = report.write("out", "mistakes")
    assert path.read_text("utf-8-sig").splitlines()[1:] == ["1,1,2,1,0"]


def test_copying_a_column_changes_no_finding():
    rows = (f"{row % 2},{row / 200},u{row // 5}" for row in range(200))
    Path("d.csv").write_text("\n".join(["y,s,user_id", *rows]))
    Path("c.yaml").write_text(
        "positive_label: 1\nlabels: {file: d.csv, column: y}\nmodels: {m: {score: s}}\n"
        "document: {mistakes: [user_id]}"
    )
    listed()
    findings = json.loads(Path("out/report.json").read_text())["findings"]
    assert "rows-repeated" in [finding["code"] for finding in findings]


def test_a_wrong_column_is_refused_only_when_the_list_is_written():
    Path("c.yaml").write_text(CONFIG.replace("[text]", "[txet]"))
    report = reportgen.evaluate("c.yaml")
    with pytest.raises(reportgen.ReportgenError, match=r"document\.mistakes.* has no column"):
        report.write("out", "mistakes")


def test_lines_are_not_counted_in_a_file_that_has_changed():
    report = reportgen.evaluate("c.yaml")
    Path("d.csv").write_text(DATA.replace("0.99", "0.01"))
    with pytest.raises(reportgen.ReportgenError, match="have changed"):
        report.write("out", "mistakes")


@pytest.mark.parametrize("most_in_memory", [2, 100])
def test_several_classes_a_row(most_in_memory, monkeypatch):
    monkeypatch.setattr(limits, "MAX_ROWS_IN_MEMORY", most_in_memory)
    rows = ["y,p,s_a,s_b", "a,a,.9,.1", "a|b,a|b,.4,.05", ",b,.1,.8", "b,,.2,.7"]
    Path("d.csv").write_text("\n".join(rows))
    Path("c.yaml").write_text(
        'task: multilabel\nlabels: {file: d.csv, column: y, split: "|"}\n'
        'models: {old: {scores: "s_{class}"}, new: {prediction: p}}'
    )
    assert [row[1:] for row in listed()[1:]] == [
        ["3", "a|b", "", "0.05", "a|b", "fixed"],
        ["4", "", "b", "0.8", "b", ""],
        ["5", "b", "b", "", "", "broken"],
    ]


def test_an_invented_name_among_several_is_shown_as_typed():
    Path("d.csv").write_text("y,p\na,a\na|b,a|b|so on\n")
    Path("c.yaml").write_text(
        'task: multilabel\nlabels: {file: d.csv, column: y, split: "|"}\n'
        "models: {m: {prediction: p}}"
    )
    assert [row[1:] for row in listed()[1:]] == [["3", "a|b", "a|b|so on"]]


def test_points_are_ordered_by_their_distance_from_the_threshold():
    Path("d.csv").write_text("y,s\n1,590\n0,900\n1,400\n0,605\n1,700\n0,300\n")
    Path("c.yaml").write_text(
        "positive_label: 1\nlabels: {file: d.csv, column: y}\n"
        "models: {m: {score: s}}\nthreshold: 600"
    )
    assert [row[-1] for row in listed()[1:]] == ["900", "400", "590", "605"]


def test_rows_in_no_fixed_order_need_an_id():
    with closing(sqlite3.connect("d.db")) as database:
        database.executescript("CREATE TABLE t (y, p); INSERT INTO t VALUES (1, 0), (0, 0);")
    Path("c.yaml").write_text(
        "positive_label: 1\nmodels: {m: {prediction: p}}\n"
        "labels: {database: 'sqlite:///d.db', query: SELECT * FROM t, column: y}"
    )
    assert "needs an id" in cli("build", "c.yaml", "--format", "mistakes").stderr
