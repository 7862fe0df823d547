"""Page 1 of a monitoring report tells what changed, since when and why, in both languages."""

from datetime import timedelta
from xml.etree.ElementTree import fromstring

import numpy as np
import polars as pl
import pytest

from reportgen.app import pipeline
from reportgen.config.load import job_from_dict
from tests.document.helpers import Parsed, pages_of, pdf_of, text_in
from tests.monitoring.helpers import monday, name, unlabelled


def week(number, rows=3000, shops=("a", "b", "c"), shift=2.0):
    """The score is the feature `x`, which is higher on positives."""
    rng = np.random.default_rng(number)
    y = (rng.random(rows) < 0.3) * 1
    x = np.round(rng.normal(size=rows) + shift * y + 5, 1)
    columns = {"y": y, "x": x, "z": rng.integers(0, 5, rows), "shop": rng.choice(shops, rows)}
    return pl.DataFrame(columns).with_columns(t=monday(number), v=pl.lit("v1"))


def healthy(count):
    return [week(number) for number in range(count)]


def dead_in_b(number):
    return week(number).with_columns(x=pl.when(pl.col("shop") != "b").then("x").otherwise(0.0))


def result_of(frames, language="en", **monitor):
    frame = pl.concat(frames).with_columns(s=1 / (1 + (12.85 - 2 * pl.col("x")).exp()))
    settings = {
        "language": language,
        "positive_label": 1,
        "labels": {"file": frame, "column": "y"},
        "models": {"m": {"score": "s"}},
        "threshold": {"value": 0.3, "reason": "Agreed."},
        "slices": ["shop"],
        "monitor": {"time": "t", "reference": 6, "features": ["z", "x"]} | monitor,
    }
    return pipeline.monitor(job_from_dict(settings), monday(len(frames)))


def box(result):
    return " ".join(line for line in text_in(result, "md").splitlines() if line.startswith(">"))


@pytest.fixture(scope="module")
def incident():
    return [*healthy(8), dead_in_b(8), dead_in_b(9)]


def test_many_alerts_with_one_cause_are_one_story_on_one_page(incident):
    result = result_of(incident)
    count = sum(alert.current for alert in result.monitor.alerts)
    first, second = pages_of(pdf_of(result))[:2]
    assert count > 2 and f"{count - 1} more alerts belong to the same incident." in first
    assert "Action needed: the feed of a feature broke where shop is b" in first
    assert f"where shop is b, since {name(8)}; there, x is now always 0" in first
    assert "evidence, not proof" in first and "Where the change lies" in first
    assert "| Recall · shop: b | 0.000 |" in text_in(result, "md")
    assert "sliding" not in first and "Contents" in second


def test_the_story_in_chinese(incident):
    text = Parsed(text_in(result_of(incident, "zh"), "html")).text
    assert "需要处理：特征的数据源在 shop 为 b 的样本上出了故障" in text and "x 现在恒为 0" in text


def test_junit_has_a_case_of_its_own_for_each_alert(incident):
    result = result_of(incident)
    suite = fromstring(text_in(result, "junit")).find("testsuite[@name='alerts']")
    names = {case.get("name") for case in suite}
    assert len(names) == sum(alert.current for alert in result.monitor.alerts)
    assert "performance m recall shop=b" in names


def test_acknowledged_alerts_give_their_reason_and_fail_no_test(incident):
    known = {"until": monday(12), "reason": "Ticket <b>7</b>."}
    kinds = ("performance", "flag_rate", "score_drift", "feature")
    result = result_of(incident, acknowledge=[known | {"kind": kind} for kind in kinds])
    assert "acknowledged alerts, and no other" in box(result)
    html = Parsed(text_in(result, "html")).text
    assert f"Acknowledged until {monday(12)} (“Ticket <b>7</b>.”)." in html
    assert fromstring(text_in(result, "junit")).get("failures") == "0"


def test_a_quiet_week_says_what_it_could_have_seen_and_has_no_checklist():
    result = result_of(healthy(8))
    text, fall = text_in(result, "md"), result.monitor.reference.models["m"].smallest_fall
    assert f"✓ No alert in {name(7)}" in text and "(usual 0." in text
    assert f"a fall of {fall['roc_auc']:.3f} in ROC AUC" in text
    assert "hecklist" not in text


def test_a_nearly_blind_monitor_is_not_green():
    result = result_of([week(number, rows=30) for number in range(8)])
    assert "but the monitor is nearly blind" in box(result) and "✓" not in box(result)


def test_a_new_version_is_compared_and_marked():
    newer = [week(number, shift=3.0).with_columns(v=pl.lit("v2")) for number in (8, 9)]
    text = Parsed(text_in(result_of([*healthy(8), *newer], version="v"), "html")).text
    assert f"v2 took over from v1 in {name(8)}." in text and "(better)" in text
    assert "new version: v2" in text and "not tested" in text


def test_a_fall_that_came_with_a_version_is_put_down_to_it():
    newer = [week(number, shift=0.8).with_columns(v=pl.lit("v2")) for number in (8, 9)]
    result = result_of([*healthy(8), *newer], version="v", features=[])
    assert "fell as v2 came in" in box(result)
    assert "Check that the threshold suits the scores of v2." in text_in(result, "md")


def test_a_fall_that_the_mix_accounts_for_is_not_laid_on_the_model():
    def with_hard_b(number, shops):
        is_hard = (pl.col("shop") == "b") & (pl.col("y") == 1)
        return week(number, shops=list(shops)).with_columns(x=pl.col("x") - 1.5 * is_hard)

    result = result_of([*(with_hard_b(n, "aaaab") for n in range(8)), with_hard_b(8, "abbbb")])
    assert "the mix of slices moved, and the model holds within them" in box(result)
    assert "as the mix of shop moved" in text_in(result, "md")


def test_names_from_the_data_stay_text(incident):
    odd = pl.col("shop").replace("b", "<i>b</i> | $x$")
    result = result_of([frame.with_columns(odd) for frame in incident])
    page = Parsed(text_in(result, "html"))
    assert "where shop is <i>b</i> | $x$" in page.text
    assert "<i>b" not in text_in(result, "html") + text_in(result, "md")


def test_slices_that_come_and_go_are_named():
    text = text_in(result_of([*healthy(8), week(8, shops=("a", "b", "d"))]), "md")
    assert f"No rows come any more where shop is c (since {name(8)};" in text
    assert f"no reference to test them against, where shop is d (since {name(8)};" in text


def test_labels_that_are_not_due_and_labels_that_are_overdue():
    waiting = [*healthy(8), unlabelled(week(8), keeping=10)]
    assert f"The labels of {name(8)} are not due yet" in text_in(
        result_of(waiting, labels_due=7), "md"
    )
    late = result_of([*waiting, unlabelled(week(9))], labels_due=3)
    assert f"The labels of {name(8)} are overdue: 10 of its 3,000 rows have one." in box(late)


def test_a_new_history_is_announced_once(tmp_path):
    history = str(tmp_path / "h.sqlite")
    first, second = (text_in(result_of(healthy(n), history=history), "md") for n in (7, 8))
    assert "started a new history" in first and "as dates" in first
    assert "new history" not in second
    dates = {"from": monday(0), "to": monday(6) - timedelta(1)}
    dated = result_of(healthy(7), history=str(tmp_path / "other.sqlite"), reference=dates)
    assert "as dates" not in text_in(dated, "md")
