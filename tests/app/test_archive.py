"""The index of one model's periods, the page of many models, and `reportgen.monitor`."""

import re
import shutil
from datetime import UTC, datetime
from pathlib import Path

import polars as pl
import pytest

import reportgen
from tests.document.helpers import Parsed
from tests.helpers import cli
from tests.monitoring.helpers import monday, name, unlabelled, week, weeks


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def settings(frames, **more):
    return {
        "positive_label": 1,
        "labels": {"file": pl.concat(frames), "column": "y"},
        "models": {"m": {"score": "s"}},
        "threshold": {"value": 0.3, "reason": "Agreed."},
        "monitor": {"time": "t", "reference": 4},
    } | more


def publish(frames, folder="out", formats="html", **more):
    report = reportgen.monitor(settings(frames, **more), monday(len(frames)))
    report.write(folder, formats)
    return report.to_dict()


def lines(folder="out"):
    """The cells of each line of the index, by its first word."""
    rows = re.findall("<tr>(.*?)</tr>", Path(folder, "index.html").read_text("utf-8"), re.DOTALL)
    cells = [[Parsed(cell).text for cell in re.split("</t[hd]>", row)] for row in rows[1:]]
    return {row[0].split()[0]: row[1:] for row in cells}


def broken(number):
    return week(number).with_columns(pl.col("s").shuffle(0))


def test_each_period_has_its_own_alerts_and_a_report_that_labels_outdated_says_so():
    publish([*weeks(6), unlabelled(broken(6))])
    assert lines()[name(6)][:4] == ["1,000", "0", "0", "HTML"]
    publish([*weeks(6), broken(6), unlabelled(week(7))])
    assert list(lines()) == [name(number) for number in range(7, -1, -1)]
    assert lines()[name(7)][2:4] == [f"Open since {name(6)}", "HTML"]
    assert lines()[name(6)][2:4] == ["! New incident Performance", "HTMLOutdated by later labels"]
    assert lines()[name(5)][3] == "–"


def test_an_index_without_its_ledger_is_rebuilt_from_the_saved_reports():
    publish([*weeks(6), unlabelled(week(6))], formats="json")
    Path("out/index.html").write_text('<meta name="generator" content="reportgen">An earlier index')
    publish(weeks(8), formats="json")
    assert lines()[name(6)][3] == "JSONOutdated by later labels"


def test_a_run_for_a_mistyped_date_is_forgotten_with_its_archive():
    reportgen.monitor(settings(weeks(5)), monday(20)).write("out", "md")
    shutil.rmtree(f"out/archive/{name(19)}")
    publish(weeks(5))
    assert next(iter(lines())) == name(4)


def test_every_link_leads_to_a_file():
    for count in (6, 5):  # the second is a backfill
        publish(weeks(count), "site/a b#")
    assert cli("index", "site").exit_code == 0
    assert f"a%20b%23/archive/{name(5)}/report.html" in Path("site/index.html").read_text("utf-8")
    for page in Path("site").rglob("*.html"):
        links = [a["href"] for a in Parsed(page.read_text("utf-8")).all("a")]
        files = [link.replace("%20", " ").replace("%23", "#") for link in links if link[0] != "#"]
        assert files and all((page.parent / file).is_file() for file in files)


def test_many_models_come_worst_first_and_a_stopped_one_is_not_green():
    publish(weeks(7), "site/a", "md", title="Calm </script><b>")
    publish(weeks(6), "site/b", "md", title="Stopped ")
    publish([*weeks(6), broken(6)], "site/team/c", "md", title="Stormy ")
    assert cli("index", "site").exit_code == 1
    assert list(lines("site")) == ["Stormy", "Stopped", "Calm"]
    assert f"No run since {monday(6)}" in lines("site")["Stopped"][0]
    page = Parsed(Path("site/index.html").read_text("utf-8"))
    assert "Action needed: 1 of 3 models" in page.text and "Calm </script><b>" in page.text


def test_index_replaces_no_other_page_and_skips_no_unreadable_model():
    publish(weeks(5), "site/a", "json")
    assert "is left as it is" in cli("index", "site/a").stderr
    for path in [*Path("site").rglob("*.json"), Path("site/a/index.html")]:
        path.write_text("cut short")
    assert "cannot be read" in cli("index", "site").stderr
    Path("empty").mkdir()
    assert "No subfolder" in cli("index", "empty").stderr


def test_a_time_with_a_zone_counts_in_the_monitor_s_zone():
    config = settings(weeks(6), monitor={"time": "t", "timezone": "Asia/Shanghai"})
    sunday_evening = datetime(2026, 2, 15, 20, tzinfo=UTC)
    for as_of in (sunday_evening, "2026-02-16"):
        assert reportgen.monitor(config, as_of).to_dict()["monitor"]["current"] == name(5)
    with pytest.raises(reportgen.ReportgenError, match="not a date"):
        reportgen.monitor(config, "16/2/2026")


def test_a_review_says_that_it_passes_over_monitoring():
    with pytest.warns(UserWarning, match=r"use reportgen\.monitor\(\)"):
        reportgen.evaluate(settings(weeks(2)))
    week(0).write_csv("log.csv")
    Path("m.yaml").write_text(
        "positive_label: 1\nlabels: {file: log.csv, column: y}\n"
        "models: {m: {score: s}}\nmonitor: {time: t}\n"
    )
    done = cli("build", "m.yaml", "--format=json")
    assert "passes over the config's `monitor`" in done.stderr
    assert "all periods pooled" in done.stdout
